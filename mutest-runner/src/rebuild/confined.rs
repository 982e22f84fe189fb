//! Runs cargo where an edited program can harm nothing, and leaves nothing for the next run to find.

use super::{End, Finished, process};
use crate::{
    error::{Context, Result},
    events::Frontend,
    process::{
        Access, Cancellation, DirtyBuild, DiskQuota, Protection, Request, Rights, Sandbox, Scratch, Slot,
        Snapshot, Terms,
    },
    settings::Settings,
    workspace::mirror,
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
    cancellation: Cancellation,
    scratch: Scratch,
    target: PathBuf,
    rights: Cell<Rights>,
    /// The most that a run of the unedited copy was seen to write.
    peak_bytes: Cell<u64>,
    quota: Cell<DiskQuota>,
    /// While it is not, runs show what the tests need.
    pub is_edited: Cell<bool>,
    /// The tests get a short temporary folder and all the address space. With `confine = false` they are not watched.
    pub is_lenient: Cell<bool>,
    is_confined: bool,
}

impl Confined {
    /// For the copy in `into`, which cargo builds in `target`.
    pub fn new(settings: &Settings, into: &Path, target: &Path, frontend: &Frontend) -> Result<Self> {
        DirtyBuild::discard_if_marked(target, frontend).context("discard the last build")?;
        // Cargo itself writes to its output, so only what a build script left there is put back.
        let scratch = Scratch { build_output: None, ..mirror::fresh_scratch(into, target)? };
        let access = Arc::new(Access::new(settings, &scratch)?.sparing(target));
        Ok(Self {
            sandbox: Sandbox::new(&access).context("create a temporary folder")?,
            access,
            cancellation: frontend.cancellation.clone(),
            scratch,
            target: target.into(),
            rights: Cell::default(),
            peak_bytes: 0.into(),
            quota: DiskQuota::LARGE.into(),
            is_edited: false.into(),
            is_lenient: false.into(),
            is_confined: settings.confine,
        })
    }

    /// From now on a run may write only a multiple of what the unedited copy did.
    pub fn limit_disk(&self) {
        self.quota.set(DiskQuota::for_mutant(self.peak_bytes.get()));
    }

    /// Also puts back these folders of build scripts.
    pub fn run_tests(
        &self,
        command: impl Fn() -> Command,
        limit: Duration,
        out: &[PathBuf],
    ) -> Result<Finished> {
        let scratch = Scratch { folders: out.into(), build_output: Some(self.target.clone()) };
        let _restored = (!out.is_empty())
            .then(|| Snapshot::take(&scratch))
            .transpose()
            .context("save the build's files")?;
        self.run(command, limit)
    }

    pub fn run(&self, command: impl Fn() -> Command, limit: Duration) -> Result<Finished> {
        let is_blind = !Protection::of_system().watch;
        let snapshot = is_blind.then(|| Snapshot::take(&self.scratch));
        let snapshot = snapshot.transpose().context("save the tests' files")?;
        let is_mutated = self.is_edited.get();
        self.sandbox.begin(Terms {
            rights: if self.is_lenient.get() && !self.is_confined {
                Rights::Unwatched
            } else {
                self.rights.get()
            },
            has_short_temporary: self.is_lenient.get(),
            is_mutated,
            is_alone: true,
            slot: Some(Slot(0)),
        });
        let is_over_quota = || self.sandbox.peak_bytes() > self.quota.get().bytes();
        let finished = process::run(
            command(),
            limit,
            &self.cancellation,
            |command| self.sandbox.start(command),
            is_over_quota,
        );
        let room = self.sandbox.require_some_room();
        let restore = || {
            snapshot.as_ref().map(Snapshot::restore).transpose()?;
            let effects = self.sandbox.finish()?;
            self.sandbox.empty_temporary_folder().map(|()| effects)
        };
        let effects = restore().context("take back what the tests wrote")?;
        let finished = Finished { effects, ..finished? };
        if finished.end != End::Passed {
            room.context("run the tests")?;
        }
        if is_mutated {
            return Ok(finished);
        }
        self.peak_bytes.set(self.peak_bytes.get().max(finished.effects.peak_bytes));
        let mut refused_paths = finished.effects.refused.iter().filter_map(Request::path);
        if refused_paths.any(|path| self.access.is_system_temporary(path))
            && self.rights.replace(Rights::SystemTemporary) == Rights::Usual
        {
            return self.run(command, limit);
        }
        Ok(finished)
    }
}
