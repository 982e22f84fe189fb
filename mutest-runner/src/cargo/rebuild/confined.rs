//! Runs cargo where an edited program can harm nothing, and leaves nothing for the next run to find.

use super::{Finished, process};
use crate::{
    cargo::mirror,
    error::{Context, Result},
    process::{Access, Rights, Sandbox, Snapshot, Terms},
    settings::Settings,
};
use std::{
    cell::Cell,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
    time::Duration,
};

pub struct Confined {
    access: Arc<Access>,
    sandbox: Sandbox,
    folders: Vec<PathBuf>,
    rights: Cell<Rights>,
    /// Until then, runs show what the tests need.
    pub is_edited: Cell<bool>,
}

impl Confined {
    /// For the copy in `into`, which cargo builds in `target`.
    pub fn new(settings: &Settings, into: &Path, target: &Path) -> Result<Self> {
        let folders = mirror::fresh_folders(into, target)?;
        let access = Arc::new(Access::new(settings, &folders)?.sparing(target));
        let sandbox = Sandbox::new(&access).to("create a temporary folder")?;
        Ok(Self { access, sandbox, folders, rights: Cell::default(), is_edited: false.into() })
    }

    pub fn run(&self, command: impl Fn() -> Command, limit: Duration) -> Result<Finished> {
        let is_blind = !Sandbox::sees_writes();
        let snapshot =
            is_blind.then(|| Snapshot::take(&self.folders)).transpose().to("save the tests' files")?;
        self.sandbox.begin(Terms {
            rights: self.rights.get(),
            is_mutated: self.is_edited.get(),
            is_alone: true,
        });
        let finished = process::run(command(), limit, |command| self.sandbox.start(command));
        let restore = || {
            snapshot.as_ref().map(Snapshot::restore).transpose()?;
            let writes = self.sandbox.finish()?;
            self.sandbox.empty_temporary_folder().map(|()| writes)
        };
        let (writes, finished) = (restore().to("take back what the tests wrote")?, finished?);
        let wants_temporary = writes.refused.iter().any(|path| self.access.is_system_temporary(path))
            || (is_blind && finished.end == super::End::Failed);
        if wants_temporary
            && !self.is_edited.get()
            && self.rights.replace(Rights::SystemTemporary) == Rights::Usual
        {
            return self.run(command, limit);
        }
        Ok(finished)
    }
}
