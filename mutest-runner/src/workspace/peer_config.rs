//! `.cargo/mutants.toml`, so that cargo-mutants' users keep their configuration.

use super::{
    Selection,
    selection::{names, split_flag},
};
use crate::name_filter::{Pattern, PeerPatterns};
use crate::{
    error::{Context, Error, Result},
    events::{Frontend, Note, Warning},
};
use cargo_metadata::Package;
use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, de::IgnoredAny};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

const FILE: &str = ".cargo/mutants.toml";

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct PeerConfig {
    examine_globs: Globs,
    exclude_globs: Globs,
    examine_re: Vec<Pattern>,
    exclude_re: Vec<Pattern>,
    features: Vec<String>,
    all_features: bool,
    no_default_features: bool,
    profile: Option<String>,
    additional_cargo_args: Vec<String>,
    additional_cargo_test_args: Vec<String>,
    test_workspace: bool,
    test_package: Vec<String>,
    test_tool: String,
    pub skip_calls: Vec<String>,
    #[serde(flatten)]
    unhonoured: BTreeMap<String, IgnoredAny>,
    #[serde(skip)]
    exists: bool,
    #[serde(skip)]
    pub arguments: Arguments,
}

/// The additional arguments, sorted by whom they are for.
#[derive(Clone, Default)]
pub struct Arguments {
    selection: Selection,
    excluded_packages: Vec<String>,
    pub nextest_profile: Option<String>,
    pub nextest_filters: Vec<String>,
    unknown: BTreeSet<String>,
}

/// These change how a run prints or when it ends, and no verdict.
const IDLE_FLAGS: [&str; 7] =
    ["--no-fail-fast", "--fail-fast", "--quiet", "-q", "--verbose", "-v", "--no-capture"];

impl Arguments {
    fn read(&mut self, words: &[String], is_for_nextest: bool) {
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            if word == "--" {
                self.selection.test_arguments.extend(words.by_ref().cloned());
            } else if !word.starts_with('-') {
                self.selection.test_arguments.push(word.clone());
            } else if !IDLE_FLAGS.contains(&&**word) && !self.selection.set_switch(word) {
                let (flag, attached) = split_flag(word);
                let value = attached.or_else(|| Some(words.next_if(|next| !next.starts_with('-'))?));
                self.set_option(flag, value.unwrap_or_default(), is_for_nextest);
            }
        }
    }

    fn set_option(&mut self, flag: &str, value: &str, is_for_nextest: bool) {
        match flag {
            "--package" | "-p" => _ = self.unknown.insert("--package".into()),
            "--exclude" => self.excluded_packages.push(value.into()),
            "--cargo-profile" => self.selection.profile = Some(value.into()),
            "--profile" | "-P" if is_for_nextest => self.nextest_profile = Some(value.into()),
            "-E" | "--filterset" | "--filter-expr" => self.nextest_filters.push(value.into()),
            "--test-threads" => self.selection.test_arguments.push(format!("{flag}={value}")),
            "--run-ignored" if value == "all" => {
                self.selection.test_arguments.push("--include-ignored".into())
            }
            _ if self.selection.set_option(flag, value) => {}
            _ => _ = self.unknown.insert(flag.into()),
        }
    }
}

/// What to use in place of a key that is not honoured.
fn advice(key: &str) -> &'static str {
    match key {
        "timeout_multiplier" | "minimum_test_timeout" | "timeout" => {
            ". Each test gets a budget from its own trace, which the `timeout` setting overrides"
        }
        "output" => ". The `out` setting says where reports go",
        "--package" => ". Its `test_package` key and `--test-package` say whose tests judge",
        "--config" => ". Cargo's own `.cargo/config.toml` applies",
        "jobs" | "--jobs" | "-j" => ". The `jobs` setting says how many tests run at once",
        "sharding" => ". `--shard` always deals the mutants out in turn",
        "error_values" => ". The `error` operator takes its errors from the code",
        "skip_calls_defaults" => ". The `allow_noise` setting switches off the rules that withhold mutants",
        "cap_lints" => ". Lints are always capped",
        "copy_vcs" | "copy_target" | "gitignore" => {
            ". The copy always has every file, and starts from the dependencies that you have built"
        }
        "build_timeout" | "build_timeout_multiplier" => ". There is one build for all mutants, with no limit",
        _ => "",
    }
}

impl PeerConfig {
    pub fn load(workspace_root: &Path) -> Result<Self> {
        let path = workspace_root.join(FILE);
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = fs::read_to_string(path).input_context(format_args!("read {FILE}"))?;
        let config: Self = toml::from_str(&text).map_err(|error| Error::Usage(format!("{FILE}: {error}")))?;
        let mut arguments = Arguments::default();
        for words in [&config.additional_cargo_args, &config.additional_cargo_test_args] {
            arguments.read(words, config.test_tool == "nextest");
        }
        Ok(Self { exists: true, arguments, ..config })
    }

    /// The user's flags, with those of the file.
    pub fn apply(&self, given: &Selection, members: &[Package]) -> Result<Selection> {
        let Arguments { selection: added, excluded_packages, .. } = &self.arguments;
        let mut keys = Selection {
            features: self.features.clone(),
            all_features: self.all_features,
            no_default_features: self.no_default_features,
            profile: self.profile.clone(),
            workspace: self.test_workspace,
            test_packages: if self.test_workspace { Vec::new() } else { self.test_package.clone() },
            ..Selection::default()
        }
        .or(added.clone());
        if keys.tests_whole_workspace() && !excluded_packages.is_empty() {
            let tested = members.iter().filter(|it| !excluded_packages.iter().any(|spec| names(spec, it)));
            keys.test_packages = tested.map(|member| member.name.to_string()).collect();
        }
        super::selection::matching(&keys.test_packages, members)
            .map_err(|error| Error::Usage(format!("{FILE}: {error}")))?;
        Ok(given.clone().or(keys))
    }

    pub fn announce(&self, frontend: &Frontend) {
        if self.exists {
            frontend.tell(Note::UsingPeerConfig);
        }
        for key in self.unhonoured.keys().chain(&self.arguments.unknown) {
            frontend.tell(Warning::PeerKeyIgnored { key: key.clone(), advice: advice(key) });
        }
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
#[derive(Clone, Default, Deserialize)]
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

    fn words(line: &str) -> Vec<String> {
        line.split_whitespace().map(String::from).collect()
    }

    #[test]
    fn additional_arguments_go_to_whom_they_are_for_and_no_value_becomes_a_filter() {
        let mut arguments = Arguments::default();
        arguments.read(&words("--features a --config net.offline=true --locked --all-targets"), false);
        arguments.read(&words("--no-fail-fast unit -F b --profile=ci -j 2 -- --skip live_"), false);
        let expected = "-F a -F b --locked --all-targets --profile ci -- unit --skip live_";
        assert_eq!(arguments.selection, Selection::parse(&words(expected)).unwrap());
        assert_eq!(Vec::from_iter(arguments.unknown), ["--config", "-j"]);

        let mut arguments = Arguments::default();
        arguments.read(&words("--profile ci --cargo-profile=fast -E test(=a) --run-ignored all"), true);
        assert_eq!(
            (arguments.nextest_profile.unwrap(), arguments.nextest_filters),
            ("ci".into(), words("test(=a)"))
        );
        assert_eq!(
            arguments.selection,
            Selection::parse(&words("--profile fast -- --include-ignored")).unwrap()
        );
    }

    #[test]
    fn the_users_flags_prevail_and_a_recorded_selection_gains_nothing_more() {
        let parse = |line| Selection::parse(&words(line)).unwrap();
        let file = parse("--workspace --tests --release -F a -- --skip live_");
        let merged = parse("--lib --profile ci --test-package judge -F b -- unit").or(file.clone());
        assert_eq!(merged, parse("--lib --profile ci --test-package judge -F b -F a -- unit --skip live_"));
        assert_eq!(merged.clone().or(file.clone()), merged);
        assert_eq!(Selection::default().or(file.clone()), file);
    }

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
