//! Test code that is built into the mirror without being in the sources.

use super::{invoke::Output, switch};
use crate::error::{Context, Result};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use std::{
    collections::BTreeMap,
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

/// Each addition is a file of its own, so that editing it rebuilds only tests.
pub(super) const PREFIX: &str = "__mutest_addition_";

pub trait Additions {
    fn list(&self) -> Vec<Addition>;
    /// Changes what the compiler spoke of. If it does, the build is repeated.
    fn fix(&mut self, diagnostics: &[AdditionDiagnostic]) -> bool;
    /// Those that the build is to report although all are capped, separated by commas.
    fn lints(&self) -> &'static str {
        ""
    }
}

/// Items that stand after a line of a file, under `cfg(test)`.
pub struct Addition {
    /// Tells it from the others, in every build.
    pub number: usize,
    pub file: String,
    pub after_line: u32,
    pub text: String,
}

/// An error or a warning about an addition.
pub struct AdditionDiagnostic {
    pub addition: usize,
    /// In the addition's text.
    pub bytes: Range<usize>,
    /// Absent from an error.
    pub lint: Option<String>,
    pub message: String,
}

/// Every line keeps its number.
pub(super) fn insert(
    additions: &[Addition],
    root: &Path,
    texts: &mut BTreeMap<PathBuf, Vec<u8>>,
) -> Result<()> {
    for Addition { number, file, after_line, text } in additions {
        let (file, name) = (PathBuf::from(file), format!("{PREFIX}{number}"));
        let mut host = match texts.remove(&file) {
            Some(instrumented) => instrumented,
            None => fs::read(root.join(&file)).context(format_args!("read {}", file.display()))?,
        };
        let lines = host.split_inclusive(|&byte| byte == b'\n');
        let at = lines.take(*after_line as usize).map(<[u8]>::len).sum();
        let gap = if host[..at].ends_with(b"\n") { "" } else { "\n" };
        host.splice(at..at, format!("{gap}#[cfg(test)] include!({name:?}); ").into_bytes());
        texts.insert(file.with_file_name(name), (text.clone() + &switch::stamp()).into_bytes());
        texts.insert(file, host);
    }
    Ok(())
}

pub(super) fn diagnostics(output: &Output) -> Vec<AdditionDiagnostic> {
    let remark = |said: &Diagnostic| {
        let mut spans: Vec<_> = said.spans.iter().collect();
        spans.sort_by_key(|span| !span.is_primary);
        let lint = said.code.as_ref().filter(|_| said.level == DiagnosticLevel::Warning);
        spans.extend(said.children.iter().filter(|_| lint.is_none()).flat_map(|note| &note.spans));
        let (addition, span) = spans.into_iter().find_map(in_addition)?;
        (said.level != DiagnosticLevel::Warning || lint.is_some()).then(|| AdditionDiagnostic {
            addition,
            bytes: span.byte_start as usize..span.byte_end as usize,
            lint: lint.map(|lint| lint.code.clone()),
            message: said.message.clone(),
        })
    };
    output.errors.iter().chain(&output.warnings).filter_map(remark).collect()
}

/// The span, or the macro call that it came from, that lies in an addition.
fn in_addition(span: &DiagnosticSpan) -> Option<(usize, &DiagnosticSpan)> {
    match span.file_name.rsplit_once(PREFIX) {
        Some((_, number)) => Some((number.parse().ok()?, span)),
        None => in_addition(&span.expansion.as_ref()?.span),
    }
}
