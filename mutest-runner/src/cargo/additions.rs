//! Test code that is built into the mirror without being in the sources, and the crates that can take it.

use super::{Workspace, invoke::Output, modules, suite::target_name};
use crate::error::{Context, Result};
use cargo_metadata::{
    Package, Target,
    diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan},
};
use std::{
    collections::BTreeMap,
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

/// Each addition is a file of its own, so that editing it rebuilds only tests.
const PREFIX: &str = "__mutest_addition_";
/// A test that sets one of these off would break a build that denies warnings.
pub const LINTS: &str =
    "unused_mut,unused_must_use,unused_variables,unused_imports,unused_assignments,unused_parens";

pub trait Additions {
    fn list(&self) -> Vec<Addition>;
    /// Changes what the compiler spoke of. If it does, the build is repeated.
    fn mend(&mut self, remarks: &[Remark]) -> bool;
}

impl Additions for () {
    fn list(&self) -> Vec<Addition> {
        Vec::new()
    }

    fn mend(&mut self, _: &[Remark]) -> bool {
        false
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
pub struct Remark {
    pub addition: usize,
    /// In the addition's text.
    pub bytes: Range<usize>,
    /// Absent from an error.
    pub lint: Option<String>,
    pub message: String,
}

/// A library, binary or integration test of the workspace.
pub struct Crate {
    /// As a report names its tests' target.
    pub target: String,
    pub package: String,
    /// As code names it.
    pub name: String,
    pub is_library: bool,
    pub is_integration_test: bool,
    pub edition: &'static str,
    /// Those that can be parsed.
    pub files: Vec<CrateFile>,
}

pub struct CrateFile {
    pub name: String,
    /// From the crate's root, with `::` after each name.
    pub module: String,
    pub text: String,
    pub test_only: bool,
}

impl Workspace {
    pub fn crates(&self) -> Vec<Crate> {
        let describe = |package: &Package, target: &Target| {
            let modules = modules::of_crate(target.src_path.as_ref(), &|file| self.name_of(file));
            let files = modules.into_iter().filter(|module| module.error.is_none()).map(|module| CrateFile {
                name: self.name_of(&module.file),
                module: module.prefix,
                test_only: module.attributes.test_only,
                text: module.text,
            });
            Crate {
                target: target_name(package, target),
                package: package.name.to_string(),
                name: target.name.replace('-', "_"),
                is_library: !(target.is_bin() || target.is_test()),
                is_integration_test: target.is_test(),
                edition: target.edition.as_str(),
                files: files.collect(),
            }
        };
        let is_apart =
            |it: &Target| it.is_bench() || it.is_example() || it.is_custom_build() || it.is_proc_macro();
        let targets =
            self.members.iter().flat_map(|package| package.targets.iter().map(move |it| (package, it)));
        targets.filter(|(_, target)| !is_apart(target)).map(|(package, it)| describe(package, it)).collect()
    }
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
            None => fs::read(root.join(&file)).to(format_args!("read {}", file.display()))?,
        };
        let lines = host.split_inclusive(|&byte| byte == b'\n');
        let at = lines.take(*after_line as usize).map(<[u8]>::len).sum();
        let gap = if host[..at].ends_with(b"\n") { "" } else { "\n" };
        host.splice(at..at, format!("{gap}#[cfg(test)] include!({name:?}); ").into_bytes());
        texts.insert(file.with_file_name(name), text.clone().into_bytes());
        texts.insert(file, host);
    }
    Ok(())
}

pub(super) fn remarks(output: &Output) -> Vec<Remark> {
    let remark = |said: &Diagnostic| {
        let mut spans: Vec<_> = said.spans.iter().collect();
        spans.sort_by_key(|span| !span.is_primary);
        let lint = said.code.as_ref().filter(|_| said.level == DiagnosticLevel::Warning);
        spans.extend(said.children.iter().filter(|_| lint.is_none()).flat_map(|note| &note.spans));
        let (addition, span) = spans.into_iter().find_map(in_addition)?;
        (said.level != DiagnosticLevel::Warning || lint.is_some()).then(|| Remark {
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
