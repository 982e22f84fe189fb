//! The last search's outcome, so that `--write` adds the very tests that were shown, and at once.

use crate::{
    cargo::Workspace,
    error::{Context, Result},
    settings::Settings,
    suggest::{Outcome, Request},
};
use mutest_core::mutant::Digest;
use std::{fs, path::PathBuf};

pub struct Kept {
    file: PathBuf,
    /// What was searched, in which code, and with what limits.
    key: Digest,
}

impl Kept {
    pub fn new(workspace: &Workspace, settings: &Settings, request: &Request) -> Self {
        let Request { report, survivors, crates, time, most_tries, most_tests } = request;
        let ids = Vec::from_iter(survivors.iter().map(|(_, mutant)| mutant.id));
        let run = (&report.mutest.scope, &report.mutest.milliseconds);
        let terms = format!("{:?}", (run, ids, settings.seed, time, most_tries, most_tests));
        let texts = crates.iter().flat_map(|it| &it.files).flat_map(|file| [&file.name, &file.text]);
        Self {
            file: workspace.build_directory().join("suggested.json"),
            key: Digest::of(texts.chain([&terms])),
        }
    }

    /// A file that is damaged, or of another search, is as good as none.
    pub fn recall(&self) -> Option<Outcome> {
        let (key, outcome): (Digest, _) = serde_json::from_slice(&fs::read(&self.file).ok()?).ok()?;
        (key == self.key).then_some(outcome)
    }

    pub fn keep(&self, outcome: &Outcome) -> Result<()> {
        let text = serde_json::to_vec(&(self.key, outcome)).expect("it has only text and integers");
        fs::write(&self.file, text).to("keep the suggested tests")
    }
}
