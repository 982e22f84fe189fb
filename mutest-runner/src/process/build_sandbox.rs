//! Confines the build of code that is not the user's own: a mutant, or an earlier revision.
//!
//! It limits only writes, as macros may ask a database and cargo may download.

use super::{Access, Process, Request, Rights, Sandbox, Scratch, Slot, Terms, services::AllowedServices};
use crate::{
    error::{Context, Result},
    settings::Settings,
};
use mutest_core::system::canonical;
use std::{
    env, io,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

/// The default one confines nothing, and is for the user's own code.
#[derive(Default)]
pub struct BuildSandbox(Option<Sandbox>);

impl BuildSandbox {
    /// For a build that keeps its files in these folders of ours.
    pub fn new(settings: &Settings, folders: &[&Path]) -> Result<Self> {
        if !settings.confine {
            return Ok(Self::default());
        }
        let mut access = Access::new(settings, &Scratch::default())?;
        access.services = AllowedServices::Any;
        let workspace = canonical(&settings.workspace).unwrap_or_default();
        let caches = caches().flat_map(canonical).filter(|cache| !workspace.starts_with(cache));
        for folder in caches.chain(folders.iter().map(PathBuf::from)) {
            access = access.sparing(&folder);
        }
        let sandbox = Sandbox::new(&Arc::new(access)).context("create a temporary folder")?;
        sandbox.begin(Terms {
            rights: Rights::SystemTemporary,
            is_mutated: true,
            is_alone: true,
            slot: Some(Slot(0)),
            has_short_temporary: false,
        });
        Ok(Self(Some(sandbox)))
    }

    pub fn start(&self, mut command: Command) -> io::Result<Process> {
        let Some(sandbox) = &self.0 else { return Process::start(&mut command) };
        // A server that starts here is confined for life, so the user's next build must not find it.
        command.env("SCCACHE_IDLE_TIMEOUT", "2");
        // Its temporary files may be anywhere.
        command.env("CCACHE_DISABLE", "1");
        sandbox.start(command)
    }

    /// Gives the paths that the build was refused, where the system tells.
    pub fn finish(self) -> io::Result<Vec<PathBuf>> {
        let Some(sandbox) = self.0 else { return Ok(Vec::new()) };
        Ok(sandbox.finish()?.refused.iter().filter_map(Request::path).map(PathBuf::from).collect())
    }
}

/// Where cargo, compiler caches and build scripts keep what they could get again.
fn caches() -> impl Iterator<Item = PathBuf> {
    let named = ["CARGO_HOME", "XDG_CACHE_HOME", "SCCACHE_DIR"].into_iter().filter_map(env::var_os);
    let usual = [".cargo", ".cache", "Library/Caches"].map(|name| Some(env::home_dir()?.join(name)));
    named.map(PathBuf::from).chain(usual.into_iter().flatten())
}
