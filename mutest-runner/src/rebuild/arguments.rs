//! Cargo's flags, sorted by what they select, so that one target can be run at a time.

use crate::{
    index::Kind,
    workspace::selection::{knows, names},
};
use cargo_metadata::Package;

#[derive(Debug, Default, PartialEq)]
pub struct Arguments {
    packages: Vec<String>,
    workspace: bool,
    excluded: Vec<String>,
    features: Vec<String>,
    /// Such as `--lib` and `--test=cli`.
    pub targets: Vec<String>,
    others: Vec<String>,
}

impl Arguments {
    pub fn parse(arguments: &[String]) -> Self {
        let mut parsed = Self::default();
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let (flag, attached) =
                argument.split_once('=').map_or((&**argument, None), |(a, b)| (a, Some(b)));
            let mut value = || attached.or_else(|| Some(arguments.next()?)).unwrap_or_default().to_owned();
            match flag {
                "-p" | "--package" => parsed.packages.push(value()),
                "--workspace" | "--all" => parsed.workspace = true,
                "--exclude" => parsed.excluded.push(value()),
                "-F" | "--features" => parsed
                    .features
                    .extend(value().split([',', ' ']).filter(|name| !name.is_empty()).map(String::from)),
                "--bin" | "--test" | "--example" | "--bench" => {
                    parsed.targets.push(format!("{flag}={}", value()));
                }
                "--lib" | "--bins" | "--tests" | "--examples" | "--benches" | "--all-targets" | "--doc" => {
                    parsed.targets.push(flag.into());
                }
                "--manifest-path" | "--target-dir" => drop(value()),
                // The copy's lock file is ours to update.
                "--locked" => {}
                "--frozen" => parsed.others.push("--offline".into()),
                _ => parsed.others.push(argument.clone()),
            }
        }
        parsed
    }

    pub fn names_packages(&self) -> bool {
        self.workspace || !self.packages.is_empty()
    }

    pub fn selects(&self, package: &Package) -> bool {
        let matches = |spec: &String| names(spec, package);
        self.packages.iter().any(matches) || self.workspace && !self.excluded.iter().any(matches)
    }

    /// `by_default` says whether `cargo test` without flags tests it.
    pub fn selects_target(&self, kind: &Kind, by_default: bool) -> bool {
        let picks = |flag: &String| match (&**flag, kind) {
            ("--tests", _) => by_default && *kind != Kind::Doc,
            ("--all-targets", _) => *kind != Kind::Doc,
            ("--bins", Kind::Bin(_)) | ("--examples", Kind::Example(_)) | ("--benches", Kind::Bench(_)) => {
                true
            }
            _ => glob::Pattern::new(flag).is_ok_and(|flag| flag.matches(&kind.flag())),
        };
        self.targets.iter().any(picks) || self.targets.is_empty() && by_default
    }

    /// Every flag but the targets', with only the features that these packages know.
    pub fn for_packages(&self, packages: &[&Package]) -> Vec<String> {
        let features =
            self.features.iter().filter(|name| packages.iter().any(|package| knows(package, name)));
        let own = if let [only] = packages { format!("{}/", only.name) } else { String::new() };
        let features = features.map(|name| name.strip_prefix(&own).unwrap_or(name));
        // A bare name is ambiguous where a dependency has it too, and an older commit has another version.
        let spec = |package: &&Package| {
            let place = package.id.repr.rsplit_once('#').map_or("", |(place, _)| place);
            format!("--package={place}#{}", package.name)
        };
        let flags = packages.iter().map(spec).chain(features.map(|name| format!("--features={name}")));
        flags.chain(self.others.iter().cloned()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_may_be_attached_or_follow() {
        let parse = |line: &str| Arguments::parse(&line.split(' ').map(String::from).collect::<Vec<_>>());
        let parsed = parse("-p shop --features a,b --test cli --lib --profile ci --locked");
        assert_eq!(parsed, parse("--package=shop -F a --features=b --test=cli --lib --profile ci"));
        assert_eq!(parsed.targets, ["--test=cli", "--lib"]);
        assert_eq!(parsed.others, ["--profile", "ci"]);
    }
}
