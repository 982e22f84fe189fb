//! The safety net of the macros: a function whose instrumented body does not compile stays as it is written.
//!
//! A macro never hears of the errors in what it gives back. So the first one to expand runs the whole
//! compilation as a child, reads its errors, and runs it again without the mutants that they point at.

use crate::{compiler::Compiler, file_module::Overlay};
use mutest_core::{
    instrument::{Body, Instrumented},
    mutant::LineIndex,
};
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeSet,
    env,
    io::{self, Write},
    iter,
    path::{Path, PathBuf},
    process::{self, Output, Stdio},
};

/// Set for the child, to its [`Withdrawn`].
const VARIABLE: &str = "__MUTEST_WITHDRAWN";

/// An annotated module comes from a macro, which would trip this lint on its exported macros.
const ALLOW_EXPORTED_MACROS: &str = "-Amacro_expanded_macro_exports_accessed_by_absolute_paths";

/// The functions to leave alone.
#[derive(Serialize, Deserialize)]
enum Withdrawn {
    Around(BTreeSet<Line>),
    All,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Line {
    file: PathBuf,
    number: u32,
}

/// Ends this process as the last compilation ended. It returns in the child, and if none can be started.
pub fn supervise() {
    let Some(compiler) = Compiler::mutating().filter(|_| env::var_os(VARIABLE).is_none()) else { return };
    if let Ok(output) = last_compilation(compiler) {
        _ = io::stderr().write_all(&output.stderr);
        process::exit(output.status.code().unwrap_or(101));
    }
}

fn last_compilation(compiler: &Compiler) -> io::Result<Output> {
    let mut blamed = BTreeSet::new();
    let mut output = compile(compiler, &Withdrawn::Around(blamed.clone()))?;
    if output.status.success() {
        return Ok(output);
    }
    // Most often the error is the user's own, and the plain code tells it best.
    let plain = compile(compiler, &Withdrawn::All)?;
    if !plain.status.success() {
        return Ok(plain);
    }
    while !output.status.success() {
        let lines = lines_of_errors(compiler, &output);
        if lines.is_subset(&blamed) {
            return compile(compiler, &Withdrawn::All);
        }
        blamed.extend(lines);
        output = compile(compiler, &Withdrawn::Around(blamed.clone()))?;
    }
    Ok(output)
}

fn compile(compiler: &Compiler, withdrawn: &Withdrawn) -> io::Result<Output> {
    let withdrawn = serde_json_wasm::to_string(withdrawn).map_err(io::Error::other)?;
    let mut command = compiler.command();
    command.args(env::args_os().skip(1)).arg(ALLOW_EXPORTED_MACROS);
    command.env(VARIABLE, withdrawn).stdout(Stdio::inherit()).output()
}

#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    spans: Vec<Span>,
    children: Vec<Diagnostic>,
}

#[derive(Deserialize)]
struct Span {
    file_name: PathBuf,
    line_start: u32,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

fn lines_of_errors(compiler: &Compiler, output: &Output) -> BTreeSet<Line> {
    let text = String::from_utf8_lossy(&output.stderr);
    let errors =
        text.lines().flat_map(serde_json_wasm::from_str::<Diagnostic>).filter(|it| it.level == "error");
    let mut lines = BTreeSet::new();
    for error in errors {
        // A future that is not `Send` is refused where it is used, with a note on where it was made.
        for span in error.spans.iter().chain(error.children.iter().flat_map(|note| &note.spans)) {
            let with_calls = iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span));
            lines.extend(with_calls.map(|it| Line {
                file: Overlay::of(compiler).original(&it.file_name),
                number: it.line_start,
            }));
        }
    }
    lines
}

/// The sites of this file that the compilation is to do without.
pub fn withdrawn_sites(file: &Path, Instrumented { catalog, bodies, .. }: &Instrumented) -> BTreeSet<u64> {
    let Some(withdrawn) = env::var(VARIABLE).ok().and_then(|it| serde_json_wasm::from_str(&it).ok()) else {
        return BTreeSet::new();
    };
    let index = LineIndex::new(&catalog.source);
    let is_withdrawn = |body: &&Body| {
        let Withdrawn::Around(lines) = &withdrawn else { return true };
        // An error may point at the signature alone.
        let place = index.location(body.bytes.clone());
        let function = catalog.functions.iter().map(|it| it.location).rfind(|it| it.contains(place));
        lines.iter().any(|line| line.file == file && function.unwrap_or(place).spans_line(line.number))
    };
    bodies.iter().filter(is_withdrawn).flat_map(Body::sites).collect()
}
