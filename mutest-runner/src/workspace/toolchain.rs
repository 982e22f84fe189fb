//! The compiler that cargo uses for the project, which need not be the one that built mutest.

use super::{Selection, configuration::Configuration};
use crate::{
    error::{Error, Result},
    metadata,
};
use cargo_metadata::{cargo_platform::Cfg, semver::Version};
use std::{path::PathBuf, process::Command};

/// The first whose rustdoc lets another program start its doctests.
const OLDEST: (u64, u64) = (1, 88);

#[derive(Clone)]
pub struct Toolchain {
    pub configuration: Configuration,
    pub rustc: PathBuf,
    pub host: String,
    /// What the compiler says of its version.
    pub description: String,
}

impl Toolchain {
    pub fn find() -> Result<Self> {
        let configuration = Configuration::load();
        let rustc = configuration.tool("rustc").unwrap_or("rustc".into());
        let about = ask(Command::new(&rustc).arg("-vV"))?;
        let field = |name| about.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
        let (release, (major, minor)) = (field("release: "), OLDEST);
        if !release.parse().is_ok_and(|found: Version| (found.major, found.minor) >= OLDEST) {
            return Err(Error::Usage(format!(
                "this project is built with Rust {release}, and `cargo mutest` needs {major}.{minor} or later. \
                 With rustup, `cargo +stable mutest` overrides a pinned toolchain"
            )));
        }
        Ok(Self { host: field("host: ").into(), configuration, rustc, description: about })
    }

    /// What the tests are built for. There is always at least one.
    pub fn targets(&self, selection: &Selection) -> Vec<String> {
        let mut targets =
            selection.target.clone().map_or_else(|| self.configuration.targets(), |it| vec![it]);
        targets.retain(|target| target != "host-tuple");
        targets.push(self.host.clone());
        targets
    }

    /// The `cfg` names and pairs that hold in every crate, with those that rustflags set.
    pub fn conditions(&self, selection: &Selection) -> Result<Vec<Cfg>> {
        let target = &self.targets(selection)[0];
        let under = |flags: &[String]| {
            let mut rustc = Command::new(&self.rustc);
            rustc.args(["--print=cfg", "--target", target]);
            rustc.args(matches!(selection.profile_name(), "release" | "bench").then_some("-Copt-level=3"));
            Ok::<Vec<Cfg>, _>(ask(rustc.args(flags))?.lines().flat_map(str::parse).collect())
        };
        // Which rustflags apply may itself depend on conditions.
        let bare = under(&[])?;
        let flags = self.configuration.rustflags(target, &bare);
        if flags.is_empty() { Ok(bare) } else { under(&flags) }
    }

    pub fn runner(&self, selection: &Selection) -> Result<Vec<String>> {
        Ok(self.configuration.runner(&self.targets(selection)[0], &self.conditions(selection)?))
    }
}

fn ask(rustc: &mut Command) -> Result<String> {
    let program = rustc.get_program().display().to_string();
    Ok(String::from_utf8_lossy(&metadata::ask(rustc, program)?).into())
}
