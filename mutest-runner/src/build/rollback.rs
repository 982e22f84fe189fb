//! The safety net: what to take out when instrumented code does not compile.

use super::builder::MirrorFile;
use crate::{
    cache::CacheFile,
    events::{Frontend, Warning},
    workspace::Workspace,
};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use mutest_core::{instrument::CompileTime, mutant::Digest, paths::normalize};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeSet, path::Path};

/// It is kept between runs, so that the same sources do not fail to build twice.
#[derive(Default, Serialize, Deserialize)]
pub struct Rollback {
    #[serde(skip)]
    file: CacheFile,
    pub rebuilds: u32,
    pub withdrawn: BTreeSet<u64>,
    /// The entry sites of the functions that have been blamed.
    blamed: BTreeSet<u64>,
    needed_const: BTreeSet<String>,
    /// Crates that take a panic handler from elsewhere, so that only their tests can link std.
    pub without_std: BTreeSet<String>,
    /// Even those that only benchmarks seem to need.
    pub builds_every_package: bool,
    pub without_copies: bool,
}

impl Rollback {
    pub fn load(workspace: &Workspace, sources: Digest, compile_time: &mut CompileTime) -> Self {
        let file = CacheFile::new(workspace.build_directory().join("rollback"), sources);
        let saved: Self = file.read().unwrap_or_default();
        saved.needed_const.iter().for_each(|function| _ = compile_time.require(function));
        Self { file, ..saved }
    }

    pub fn save(&self, workspace: &Workspace) {
        self.file.write(self, &workspace.frontend);
    }

    /// Gives their `const` back to the functions that the compiler asks for. False if there are none.
    pub fn restore_const(&mut self, complaint: &str, compile_time: &mut CompileTime) -> bool {
        let named = complaint.lines().filter_map(|line| line.split_once("non-const ")?.1.split('`').nth(1));
        let mut restored = false;
        for function in named.map(function_name) {
            restored |= compile_time.require(&function);
            self.needed_const.insert(function);
        }
        restored
    }

    /// False if none of these crates is news.
    pub fn keep_from_std(&mut self, crates: &BTreeSet<String>) -> bool {
        crates.iter().filter(|&name| self.without_std.insert(name.clone())).count() > 0
    }

    /// The last resort, for errors that point at no site. False if it has been tried.
    pub fn give_up_copies(&mut self, errors: &[Diagnostic], frontend: &Frontend) -> bool {
        let Some((error, span)) = errors.iter().find_map(|it| Some((it, outermost(it.spans.first()?))))
        else {
            return false;
        };
        let is_news = !std::mem::replace(&mut self.without_copies, true);
        if is_news {
            let (file, line, error) = (span.file_name.clone(), span.line_start, error.message.clone());
            frontend.tell(Warning::Withdrawn { file, line, error });
        }
        is_news
    }

    /// Withdraws the site that each error points at, or its function on a second offence.
    /// False if the errors point at nothing of ours.
    pub fn withdraw(
        &mut self,
        errors: &[Diagnostic],
        files: &[MirrorFile],
        mirror: &Path,
        frontend: &Frontend,
    ) -> bool {
        let (before, mut blamed) = (self.withdrawn.len(), BTreeSet::new());
        for error in errors {
            let mut spans: Vec<_> = error.spans.iter().map(outermost).collect();
            spans.sort_by_key(|span| !span.is_primary);
            // A future that is not `Send` is refused where it is used, with a note on where it was made.
            spans.extend(error.children.iter().flat_map(|note| &note.spans).map(outermost));
            let found: Vec<_> =
                spans.iter().filter_map(|span| Some((*span, sites_around(span, files, mirror)?))).collect();
            let Some((span, [site, function])) =
                found.iter().find(|(_, [site, function])| site != function).or(found.first())
            else {
                continue;
            };
            if self.withdrawn.insert(if self.blamed.contains(function) { *function } else { *site }) {
                frontend.tell(Warning::Withdrawn {
                    file: span.file_name.clone(),
                    line: span.line_start,
                    error: error.message.clone(),
                });
            }
            blamed.insert(*function);
        }
        self.blamed.extend(blamed);
        self.rebuilds += 1;
        self.withdrawn.len() > before
    }
}

/// The `new` of `Stack::<u8>::new::<T>`.
fn function_name(path: &str) -> String {
    let mut depth = 0;
    let outside_generics = path.chars().filter(|&character| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        depth == 0 && character != '>'
    });
    outside_generics.collect::<String>().trim_end_matches(':').rsplit(':').next().unwrap_or_default().into()
}

fn outermost(span: &DiagnosticSpan) -> &DiagnosticSpan {
    span.expansion.as_ref().map_or(span, |expansion| outermost(&expansion.span))
}

/// The innermost site around a span, and that of the outermost function.
fn sites_around(span: &DiagnosticSpan, files: &[MirrorFile], mirror: &Path) -> Option<[u64; 2]> {
    let path = normalize(&mirror.join(&span.file_name));
    let file = files.iter().find(|file| normalize(&mirror.join(&file.catalog.file)) == path)?;
    let mut around = file
        .sites
        .iter()
        .filter(|(_, bytes)| bytes.start <= span.byte_start as usize && span.byte_end as usize <= bytes.end);
    let innermost = around.next()?.0;
    Some([innermost, around.next_back().map_or(innermost, |(site, _)| *site)])
}
