//! The flags that mutest shares with `cargo test`.

use crate::{
    error::{Error, Result},
    report::Scope,
};
use cargo_metadata::Package;
use std::{borrow::Borrow, mem, path::PathBuf};

/// Each field is the flag of its name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    pub manifest_path: Option<PathBuf>,
    /// The packages to mutate.
    pub packages: Vec<String>,
    pub workspace: bool,
    /// The packages whose tests judge, in place of the mutated packages' own.
    pub test_packages: Vec<String>,
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    pub lib: bool,
    pub bins: bool,
    pub bin: Vec<String>,
    pub tests: bool,
    pub test: Vec<String>,
    pub examples: bool,
    pub example: Vec<String>,
    pub benches: bool,
    pub bench: Vec<String>,
    pub all_targets: bool,
    pub doc: bool,
    pub target: Option<String>,
    pub release: bool,
    pub profile: Option<String>,
    pub target_dir: Option<PathBuf>,
    pub locked: bool,
    pub offline: bool,
    pub frozen: bool,
    pub test_arguments: Vec<String>,
}

impl Selection {
    /// Reads words as `cargo test` does. The error is the first that it cannot take.
    pub fn parse(words: &[String]) -> Result<Self, &str> {
        let mut selection = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if word == "--" {
                selection.test_arguments.extend(words.by_ref().cloned());
            } else if !selection.set_switch(word) {
                let (flag, attached) = split_flag(word);
                let value = attached.or_else(|| Some(words.next()?));
                if !value.is_some_and(|value| selection.set_option(flag, value)) {
                    return Err(word);
                }
            }
        }
        Ok(selection)
    }

    /// Takes a flag that has no value. Gives whether it is known.
    pub(super) fn set_switch(&mut self, flag: &str) -> bool {
        match flag {
            "--workspace" | "--all" => self.workspace = true,
            "--all-features" => self.all_features = true,
            "--no-default-features" => self.no_default_features = true,
            "--lib" => self.lib = true,
            "--bins" => self.bins = true,
            "--tests" => self.tests = true,
            "--examples" => self.examples = true,
            "--benches" => self.benches = true,
            "--all-targets" => self.all_targets = true,
            "--doc" => self.doc = true,
            "--release" | "-r" => self.release = true,
            "--locked" => self.locked = true,
            "--offline" => self.offline = true,
            "--frozen" => self.frozen = true,
            _ => return false,
        }
        true
    }

    /// Takes a flag that has a value. Gives whether it is known.
    pub(super) fn set_option(&mut self, flag: &str, value: &str) -> bool {
        match flag {
            "--manifest-path" => self.manifest_path = Some(value.into()),
            "--package" | "-p" => self.packages.push(value.into()),
            "--test-package" => self.test_packages.extend(value.split(',').map(String::from)),
            "--features" | "-F" => self.features.push(value.into()),
            "--bin" => self.bin.push(value.into()),
            "--test" => self.test.push(value.into()),
            "--example" => self.example.push(value.into()),
            "--bench" => self.bench.push(value.into()),
            "--target" => self.target = Some(value.into()),
            "--profile" => self.profile = Some(value.into()),
            "--target-dir" => self.target_dir = Some(value.into()),
            _ => return false,
        }
        true
    }

    /// The packages, features and targets of the run that recorded this scope.
    pub fn recorded(scope: &Scope) -> Result<Self> {
        let mut selection = Self::parse(&scope.cargo_arguments).map_err(|flag| {
            Error::Usage(format!("the report was made with {flag:?}, which this mutest does not know"))
        })?;
        if !scope.mutated_packages.is_empty() {
            selection.test_packages = mem::replace(&mut selection.packages, scope.mutated_packages.clone());
        }
        Ok(selection)
    }

    /// Without the packages and features that these members lack.
    pub fn known_to(&self, members: &[Package]) -> Self {
        let mut known = self.clone();
        let is_member = |spec: &String| matching(std::slice::from_ref(spec), members).is_ok();
        known.packages.retain(is_member);
        known.test_packages.retain(is_member);
        let is_known = |name: &&str| is_feature_of(members, name);
        known.features = self.feature_names().filter(is_known).map(String::from).collect();
        known
    }

    pub fn chooses_features(&self) -> bool {
        self.all_features || self.no_default_features || !self.features.is_empty()
    }

    pub fn is_judged_by_others(&self) -> bool {
        self.workspace || !self.test_packages.is_empty()
    }

    /// With what the user has not decided taken from `defaults`. Doing that twice changes nothing more.
    pub fn or(mut self, defaults: Self) -> Self {
        let added =
            Vec::from_iter(defaults.features.iter().filter(|it| !self.features.contains(it)).cloned());
        self.features.extend(added);
        self.all_features |= defaults.all_features;
        self.no_default_features |= defaults.no_default_features;
        self.locked |= defaults.locked;
        self.offline |= defaults.offline;
        self.frozen |= defaults.frozen;
        self.target = self.target.or(defaults.target.clone());
        if !self.release && self.profile.is_none() {
            (self.release, self.profile) = (defaults.release, defaults.profile.clone());
        }
        if self.test_packages.is_empty() {
            self.workspace |= defaults.workspace;
            self.test_packages.clone_from(&defaults.test_packages);
        }
        if !self.test_arguments.ends_with(&defaults.test_arguments) {
            self.test_arguments.extend_from_slice(&defaults.test_arguments);
        }
        if self.target_arguments().is_empty() { self.with_targets_of(defaults) } else { self }
    }

    pub fn with_targets_of(self, other: Self) -> Self {
        let Self { lib, bins, bin, tests, test, examples, example, benches, bench, all_targets, doc, .. } =
            other;
        Self { lib, bins, bin, tests, test, examples, example, benches, bench, all_targets, doc, ..self }
    }

    /// With the packages, features and test arguments of an earlier run, unless this gives others.
    pub fn or_recorded(&self, scope: &Scope) -> Self {
        let given = self.cargo_arguments();
        let gives_others =
            (!given.is_empty() && given != scope.cargo_arguments) || !self.test_packages.is_empty();
        let (false, Ok(recorded)) = (gives_others, Self::recorded(scope)) else { return self.clone() };
        let test_arguments =
            if self.test_arguments.is_empty() { &scope.test_arguments } else { &self.test_arguments };
        Self {
            manifest_path: self.manifest_path.clone(),
            target_dir: self.target_dir.clone(),
            locked: self.locked,
            offline: self.offline,
            frozen: self.frozen,
            test_arguments: test_arguments.clone(),
            ..recorded
        }
    }

    /// What a report records of it.
    pub fn scope(&self) -> Scope {
        Scope {
            cargo_arguments: self.cargo_arguments(),
            test_arguments: self.test_arguments.clone(),
            mutated_packages: if self.is_judged_by_others() { self.packages.clone() } else { Vec::new() },
            ..Scope::default()
        }
    }

    pub fn tests_whole_workspace(&self) -> bool {
        self.workspace && self.test_packages.is_empty()
    }

    /// The specs of the packages whose tests judge, unless the whole workspace's do.
    pub fn tested_packages(&self) -> &[String] {
        if self.is_judged_by_others() { &self.test_packages } else { &self.packages }
    }

    /// For `cargo test`: all that decides which tests run and how they are built.
    pub fn cargo_arguments(&self) -> Vec<String> {
        let packages = arguments(
            &[(self.tests_whole_workspace(), "--workspace")],
            &[("--package", self.tested_packages())],
        );
        let building = arguments(
            &[
                (self.all_features, "--all-features"),
                (self.no_default_features, "--no-default-features"),
                (self.release, "--release"),
            ],
            &[
                ("--features", &self.features),
                ("--target", self.target.as_slice()),
                ("--profile", self.profile.as_slice()),
            ],
        );
        [packages, building, self.target_arguments()].concat()
    }

    /// For `cargo tree`, which knows no profiles and no test targets.
    pub fn package_arguments(&self) -> Vec<String> {
        Self { release: false, profile: None, ..self.clone() }
            .with_targets_of(Self::default())
            .cargo_arguments()
    }

    pub fn target_arguments(&self) -> Vec<String> {
        arguments(
            &[
                (self.lib, "--lib"),
                (self.bins, "--bins"),
                (self.tests, "--tests"),
                (self.examples, "--examples"),
                (self.benches, "--benches"),
                (self.all_targets, "--all-targets"),
                (self.doc, "--doc"),
            ],
            &[
                ("--bin", &self.bin),
                ("--test", &self.test),
                ("--example", &self.example),
                ("--bench", &self.bench),
            ],
        )
    }

    pub fn network_arguments(&self) -> Vec<String> {
        arguments(&[(self.locked, "--locked"), (self.offline, "--offline"), (self.frozen, "--frozen")], &[])
    }

    pub fn profile_name(&self) -> &str {
        self.profile.as_deref().unwrap_or(if self.release { "release" } else { "test" })
    }

    pub fn profile_folder(&self) -> &str {
        match self.profile_name() {
            "test" | "dev" => "debug",
            "bench" => "release",
            name => name,
        }
    }

    pub fn feature_names(&self) -> impl Iterator<Item = &str> {
        self.features.iter().flat_map(|list| list.split([',', ' '])).filter(|name| !name.is_empty())
    }
}

/// Parts `--features=a` or `-Fa` into the flag and its value.
pub(super) fn split_flag(word: &str) -> (&str, Option<&str>) {
    if word.len() > 2 && (word.starts_with("-F") || word.starts_with("-p")) {
        return (&word[..2], Some(word[2..].trim_start_matches('=')));
    }
    word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)))
}

fn arguments(flags: &[(bool, &str)], options: &[(&str, &[String])]) -> Vec<String> {
    let flags = flags.iter().filter(|(is_given, _)| *is_given).map(|(_, flag)| flag.to_string());
    let options =
        options.iter().flat_map(|(name, values)| values.iter().map(move |value| format!("{name}={value}")));
    flags.chain(options).collect()
}

/// The indices of the members that these `--package` values name.
pub fn matching(specs: &[String], members: &[Package]) -> Result<Vec<usize>> {
    if let Some(spec) = specs.iter().find(|spec| !members.iter().any(|member| names(spec, member))) {
        let known: Vec<_> = members.iter().map(|member| member.name.as_str()).collect();
        return Err(Error::Usage(format!(
            "unknown package `{spec}`; the workspace has {}",
            known.join(", ")
        )));
    }
    Ok((0..members.len()).filter(|&index| specs.iter().any(|spec| names(spec, &members[index]))).collect())
}

/// A spec is a name or a glob, perhaps with `@version`, or a whole package id.
pub fn names(spec: &str, package: &Package) -> bool {
    let name = spec.rsplit('#').next().and_then(|end| end.split('@').next()).unwrap_or(spec);
    spec == package.id.repr || glob::Pattern::new(name).is_ok_and(|glob| glob.matches(&package.name))
}

/// Which features another package has is left for cargo to check.
pub fn is_feature_of(packages: &[impl Borrow<Package>], name: &str) -> bool {
    let mut packages = packages.iter().map(Borrow::borrow);
    let Some((owner, feature)) = name.split_once('/') else {
        return packages.any(|package| package.features.contains_key(name));
    };
    let owner = owner.trim_end_matches('?');
    if let Some(package) = packages.clone().find(|package| package.name == owner) {
        return feature == "default" || package.features.contains_key(feature);
    }
    packages.flat_map(|it| &it.dependencies).any(|to| to.rename.as_ref().unwrap_or(&to.name) == owner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_selection_is_reused_unless_another_is_given() {
        let cargo_arguments = vec!["--package=judge".into(), "--features=a b".into()];
        let scope = Scope { cargo_arguments, mutated_packages: vec!["rules".into()], ..Scope::default() };
        let reused = Selection { offline: true, ..Selection::default() }.or_recorded(&scope);
        assert_eq!([reused.packages, reused.test_packages, reused.features], [["rules"], ["judge"], ["a b"]]);
        assert!(reused.offline);
        let other = Selection { lib: true, ..Selection::default() };
        assert_eq!(other.or_recorded(&scope), other);
    }

    #[test]
    fn a_value_may_be_attached_or_follow() {
        let parse = |line: &str| Selection::parse(&Vec::from_iter(line.split(' ').map(String::from))).ok();
        let parsed = parse("-p shop --features a --test cli --lib --profile ci --locked").unwrap();
        assert_eq!(parse("--package=shop -Fa --test=cli --lib --profile=ci --locked"), Some(parsed.clone()));
        assert_eq!(parsed.target_arguments(), ["--lib", "--test=cli"]);
        assert_eq!([parse("--lib=a"), parse("--test"), parse("--jobs 2")], [None, None, None]);
    }
}
