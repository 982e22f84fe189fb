//! `.cargo/mutants.toml`, so that cargo-mutants' users keep their configuration.

use crate::{
    error::{Context, Error, Result},
    output::progress,
    settings::Glob,
};
use serde::{Deserialize, de::IgnoredAny};
use std::{collections::BTreeMap, fs, path::Path};

const FILE: &str = ".cargo/mutants.toml";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PeerConfig {
    pub examine_globs: Vec<Glob>,
    pub exclude_globs: Vec<Glob>,
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    pub skip_calls: Vec<String>,
    #[serde(flatten)]
    unhonoured: BTreeMap<String, IgnoredAny>,
    #[serde(skip)]
    exists: bool,
}

impl PeerConfig {
    pub fn load(workspace_root: &Path) -> Result<Self> {
        let path = workspace_root.join(FILE);
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = fs::read_to_string(path).when_asked_to(format_args!("read {FILE}"))?;
        let config: Self = toml::from_str(&text).map_err(|error| Error::Usage(format!("{FILE}: {error}")))?;
        Ok(Self { exists: true, ..config })
    }

    pub fn announce(&self) {
        if self.exists {
            progress(
                "Note",
                format_args!(
                    "using {FILE}. Unlike in cargo-mutants, survivors fail a run only with `--break`"
                ),
            );
        }
        for key in self.unhonoured.keys() {
            progress("Warning", format_args!("{FILE}: mutest does not honour `{key}`"));
        }
    }

    pub fn examines(&self, file: &str) -> bool {
        self.examine_globs.iter().any(|glob| glob.matches_file(file))
    }
}
