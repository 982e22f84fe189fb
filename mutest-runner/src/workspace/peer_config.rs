//! `.cargo/mutants.toml`, so that cargo-mutants' users keep their configuration.

use crate::name_filter::{Pattern, PeerPatterns};
use crate::{
    error::{Context, Error, Result},
    events::{Frontend, Note, Warning},
};
use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, de::IgnoredAny};
use std::{collections::BTreeMap, fs, path::Path};

const FILE: &str = ".cargo/mutants.toml";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PeerConfig {
    examine_globs: Globs,
    exclude_globs: Globs,
    examine_re: Vec<Pattern>,
    exclude_re: Vec<Pattern>,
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
        let text = fs::read_to_string(path).input_context(format_args!("read {FILE}"))?;
        let config: Self = toml::from_str(&text).map_err(|error| Error::Usage(format!("{FILE}: {error}")))?;
        Ok(Self { exists: true, ..config })
    }

    pub fn announce(&self, frontend: &Frontend) {
        if self.exists {
            frontend.tell(Note::UsingPeerConfig);
        }
        self.unhonoured.keys().for_each(|key| frontend.tell(Warning::PeerKeyIgnored(key.clone())));
    }

    pub fn patterns(&self) -> PeerPatterns {
        PeerPatterns { examine_re: self.examine_re.clone(), exclude_re: self.exclude_re.clone() }
    }

    pub fn filters_files(&self) -> bool {
        !(self.examine_globs.0.is_empty() && self.exclude_globs.0.is_empty())
    }

    pub fn examines(&self, file: &str) -> bool {
        let (Globs(examined), Globs(excluded)) = (&self.examine_globs, &self.exclude_globs);
        (examined.is_empty() || examined.is_match(file)) && !excluded.is_match(file)
    }
}

/// With a `/`, a pattern matches a file's whole path. Without one, it matches any name in the path.
#[derive(Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
struct Globs(GlobSet);

impl TryFrom<Vec<String>> for Globs {
    type Error = globset::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, globset::Error> {
        let mut set = GlobSet::builder();
        for pattern in patterns {
            let at_any_depth = [format!("**/{pattern}"), format!("**/{pattern}/**")];
            for form in if pattern.contains('/') { vec![pattern] } else { at_any_depth.into() } {
                set.add(GlobBuilder::new(&form).literal_separator(true).build()?);
            }
        }
        set.build().map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_they_mean_to_cargo_mutants() {
        let excludes = |pattern| {
            let config: PeerConfig = toml::from_str(&format!("exclude_globs = ['{pattern}']")).unwrap();
            !config.examines("src/db/pool.rs")
        };
        for pattern in
            ["src/{db,io}/*.rs", "{a,pool}.rs", "db", "src/**", "**/p[^x]ol.rs", r"pool\.rs", "p**l.rs"]
        {
            assert!(excludes(pattern), "{pattern}");
        }
        for pattern in ["src/db", "src/*", "src/db/", "./src/db/pool.rs", "db/pool.rs", "pool"] {
            assert!(!excludes(pattern), "{pattern}");
        }
    }
}
