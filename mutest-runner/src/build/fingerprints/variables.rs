//! The environment variables that tests may read. Most, such as the number of a CI job, are read by none.

use crate::{
    campaign::combined,
    index::{Code, Graph},
};
use mutest_core::{mutant::Digest, paths, source::on_deep_stack};
use std::{
    collections::{BTreeSet, HashSet},
    env,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

/// The compiler, cargo, the standard library and test libraries read these without the code naming them.
const READ_BY_TOOLS: &str = "RUSTFLAGS RUSTDOCFLAGS RUST_MIN_STACK RUST_LOG CARGO_ENCODED_ CARGO_PROFILE_ CARGO_BUILD_ CARGO_TARGET_ \
     PROPTEST_ QUICKCHECK_ INSTA_ TZ LANG LC_ CFLAGS CXXFLAGS";
/// A shell, a terminal or a CI system gives these another value in each run. One that ends in `_` is a prefix.
const VOLATILE: &str = "PWD OLDPWD SHLVL TERM TERM_ SSH_ XDG_SESSION_ TMUX TMUX_ WINDOWID GITHUB_ RUNNER_ ACTIONS_ \
    INVOCATION_ID JOURNAL_STREAM HOSTNAME MUTEST_ CI_BUILD_ CI_BUILDS_DIR CI_COMMIT_ CI_CONCURRENT_ \
    CI_DEPENDENCY_PROXY_ CI_ENVIRONMENT_ CI_EXTERNAL_PULL_REQUEST_ CI_JOB_ CI_MERGE_REQUEST_ CI_NODE_ \
    CI_OPEN_MERGE_REQUESTS CI_PAGES_ CI_PIPELINE_ CI_PREV_ CI_PROJECT_ CI_REGISTRY_ CI_REPOSITORY_URL \
    CI_RUNNER_ CI_SERVER_ CI_STEP_ CI_UPSTREAM_ CI_WORKFLOW_";
const SCRIPT_EXTENSIONS: [&str; 10] = ["sh", "bash", "py", "pl", "rb", "js", "mjs", "ps1", "bat", "cmd"];

/// What is known of the code that may read variables.
#[derive(Default)]
pub struct Readers {
    /// The words of the strings in Rust code.
    quoted: HashSet<String>,
    script_words: HashSet<String>,
    computes_names: bool,
}

impl Readers {
    pub fn in_graph(graph: &Graph) -> Self {
        let quoted = graph.quoted().into_iter().map(Into::into).collect();
        Self { quoted, computes_names: graph.computes_variable_names(), ..Self::default() }
    }

    /// For a file that the compiler read and that is no module of a member.
    pub fn add_code(&mut self, file: &Path) {
        let Some(text) = fs::read_to_string(file).ok().filter(|text| text.contains("env")) else { return };
        if let Some(code) = on_deep_stack(|| text.parse().ok().map(Code::of)) {
            self.quoted.extend(code.quoted);
            self.computes_names |= code.computes_variable_names;
        }
    }

    /// Takes the scripts that code or another such script names, by their file or their folder.
    pub fn add_scripts(&mut self, files: &BTreeSet<PathBuf>, root: &Path) {
        let mut others = Vec::from_iter(files.iter().map(|file| (paths::relative(file, root), file)));
        loop {
            let is_known = |name: &str| self.quoted.contains(name) || self.script_words.contains(name);
            let named = others.extract_if(.., |(path, _)| path.rsplit('/').take(2).any(is_known));
            let scripts = Vec::from_iter(named.map(|(_, file)| file).filter(|file| is_script(file)));
            if scripts.is_empty() {
                return;
            }
            for text in scripts.into_iter().flat_map(fs::read_to_string) {
                let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
                let file_names = text.split(|it| !is_in_name(it) && !"-.".contains(it));
                self.script_words.extend(text.split(|it| !is_in_name(it)).chain(file_names).map(Into::into));
            }
        }
    }

    /// By a name that a user knows each by.
    pub fn variables(&self) -> Vec<(String, Digest)> {
        let mut variables = self.named_variables();
        if self.computes_names {
            let others = environment().filter(|(name, _)| !self.names(name) && !is_volatile(name));
            let others = combined(BTreeSet::from_iter(others.map(|(_, digest)| digest)));
            variables.push(("the environment, as the code computes names of variables".into(), others));
        }
        variables
    }

    pub fn named_variables(&self) -> Vec<(String, Digest)> {
        let named = environment().filter(|(name, _)| self.names(name));
        named.map(|(name, digest)| (format!("the variable {name}"), digest)).collect()
    }

    /// Libraries for settings take the first words of their variables' names as a prefix.
    fn names(&self, variable: &str) -> bool {
        let starts = variable.match_indices('_').filter(|(at, _)| *at > 0).map(|(at, _)| &variable[..=at]);
        let first_word = variable.split('_').next().filter(|word| word.len() > 1);
        starts.chain(first_word).chain([variable]).any(|part| self.quoted.contains(part))
            || starts_with_any(variable, READ_BY_TOOLS)
            || (self.script_words.contains(variable) && !is_volatile(variable))
    }
}

/// The variables that cargo adds follow from the manifests and its configuration.
fn environment() -> impl Iterator<Item = (String, Digest)> {
    // A shell sets `_` to the program that it starts, and much code quotes that character.
    env::vars_os().filter(|(name, _)| name != "_").map(|(name, value)| {
        let name = name.to_string_lossy().into_owned();
        let digest = Digest::of([name.as_bytes(), value.as_encoded_bytes()]);
        (name, digest)
    })
}

fn is_volatile(variable: &str) -> bool {
    VOLATILE.split(' ').any(|it| variable == it || (it.ends_with('_') && variable.starts_with(it)))
}

fn is_script(file: &Path) -> bool {
    let Some(extension) = file.extension() else {
        let mut start = [0; 2];
        return File::open(file).and_then(|mut it| it.read_exact(&mut start)).is_ok() && start == *b"#!";
    };
    SCRIPT_EXTENSIONS.iter().any(|it| extension == *it)
}

pub fn starts_with_any(name: &str, starts: &str) -> bool {
    starts.split(' ').any(|start| name.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_counts_if_included_code_or_a_script_that_it_starts_names_it() {
        let root = tempfile::tempdir().unwrap();
        let files = [
            ("code.in", r#"fn f() { env::var("IN_CODE"); start("first.sh") }"#),
            ("first.sh", "echo $IN_FIRST $PWD; ./second"),
            ("second", "#!/bin/sh\necho ${IN_SECOND:-0}"),
            ("release.sh", "echo $BUILD_NUMBER"),
        ];
        let paths = files.map(|(name, text)| {
            fs::write(root.path().join(name), text).unwrap();
            root.path().join(name)
        });
        let mut readers = Readers::default();
        readers.add_code(&paths[0]);
        readers.add_scripts(&paths.into(), root.path());
        let named = ["IN_CODE", "IN_FIRST", "IN_SECOND", "PWD", "BUILD_NUMBER"].map(|it| readers.names(it));
        assert_eq!(named, [true, true, true, false, false]);
    }

    #[test]
    fn a_variable_is_not_volatile_for_starting_like_one_that_is() {
        assert_eq!(["TERM", "CI_JOB_ID", "TERMINAL_N", "CI_N"].map(is_volatile), [true, true, false, false]);
    }
}
