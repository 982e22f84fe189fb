//! Keeps the compiler's answers between runs. An answer holds for as long as its function and all that is
//! declared around it stay as they are.

use super::Answers;
use crate::cache::CacheFile;
use mutest_core::{
    mutant::{Catalog, Digest, Id, LineIndex, questions::Answer},
    rustc::Arguments,
};
use std::{
    cmp::Reverse,
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

/// A gate needs those of two versions.
const MOST_VERSIONS: usize = 3;

/// By mutant, a digest of it with the functions that it is in.
pub type Contexts = BTreeMap<Id, Digest>;

pub fn contexts(catalog: &Catalog) -> Contexts {
    let lines = LineIndex::new(&catalog.source);
    // A function's own digest leaves out braces, and those decide what is in scope.
    let text = |location| &catalog.source[lines.bytes(location).unwrap_or(0..catalog.source.len())];
    let functions =
        Vec::from_iter(catalog.functions.iter().map(|it| (it.location, Digest::of([text(it.location)]))));
    let context = |id: Id, line: u32| {
        let around = functions.iter().filter(|(location, _)| location.spans_line(line));
        Digest::of(around.map(|(_, digest)| digest.to_string()).chain([id.to_string()]))
    };
    catalog.mutants.iter().map(|it| (it.id, context(it.id, it.location.start.line))).collect()
}

/// The folder for the answers that rest on these declarations. The oldest others are removed.
pub fn folder_for(declarations: Digest, parent: &Path) -> PathBuf {
    let own = parent.join(declarations.to_string());
    let mut others = Vec::from_iter(fs::read_dir(parent).into_iter().flatten().flatten());
    others.retain(|entry| entry.path() != own);
    others.sort_by_cached_key(|entry| Reverse(entry.metadata().and_then(|it| it.modified()).ok()));
    others.iter().skip(MOST_VERSIONS - 1).for_each(|entry| _ = fs::remove_dir_all(entry.path()));
    own
}

/// Those for one way of compiling one crate.
pub struct KeptAnswers {
    file: CacheFile,
    by_context: BTreeMap<Digest, Answer>,
}

impl KeptAnswers {
    /// `root` names the crate's root within the mirror.
    pub fn open(folder: &Path, root: &Path, given: &Arguments) -> Self {
        let options =
            ["--cfg", "--target", "--crate-type"].into_iter().flat_map(|option| given.values(option));
        let root = root.to_string_lossy();
        let variant = Digest::of(options.chain([&*root, if given.has("--test") { "test" } else { "" }]));
        let file = CacheFile::new(folder.join(variant.to_string()), variant);
        Self { by_context: file.read().unwrap_or_default(), file }
    }

    pub fn recall(&self, contexts: &Contexts) -> Answers {
        contexts.iter().filter_map(|(id, context)| Some((*id, *self.by_context.get(context)?))).collect()
    }

    /// A failure costs only time, and the compiler's wrapper has nobody to tell.
    pub fn keep(mut self, answers: &Answers, contexts: &Contexts) {
        self.by_context.extend(answers.iter().filter_map(|(id, answer)| Some((*contexts.get(id)?, *answer))));
        _ = self.file.try_write(&self.by_context);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mutest_core::instrument::{Facts, Options, instrument};

    #[test]
    fn a_context_follows_its_own_functions_braces_and_no_other_function() {
        let context = |source: &str| {
            let catalog =
                instrument(source, &Options::new("src/lib.rs", "s", &Facts::default())).unwrap().catalog;
            let sum = catalog.mutants.iter().find(|it| it.replacement == "-").unwrap();
            contexts(&catalog)[&sum.id]
        };
        let first = context("fn f() { { let a = g(); } a + b }\nfn g() { one() }");
        assert_eq!(first, context("\nfn f() { { let a = g(); } a + b }\nfn g() { other() }"));
        assert_ne!(first, context("fn f() { { let a = g(); a + b } }\nfn g() { one() }"));
    }
}
