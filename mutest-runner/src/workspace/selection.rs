//! The flags that mutest shares with `cargo test`.

use crate::{
    error::{Error, Result},
    report::Scope,
};
use cargo_metadata::Package;
use std::path::PathBuf;

#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Packages, features and test targets")]
pub struct Selection {
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Package to mutate
    #[arg(short, long = "package", value_name = "NAME")]
    pub packages: Vec<String>,
    /// Run the tests of every member, and without -p mutate them all
    #[arg(long, alias = "all")]
    pub workspace: bool,
    /// Package whose tests judge, in place of the mutated packages' own
    #[arg(long = "test-package", value_name = "NAME", value_delimiter = ',')]
    pub test_packages: Vec<String>,
    /// Features to turn on, separated by commas or spaces
    #[arg(short = 'F', long, value_name = "FEATURES")]
    pub features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    pub no_default_features: bool,
    /// Judge by the library's unit tests
    #[arg(long)]
    pub lib: bool,
    /// Judge by the unit tests of all binaries
    #[arg(long)]
    pub bins: bool,
    /// Judge by the unit tests of this binary
    #[arg(long, value_name = "NAME")]
    pub bin: Vec<String>,
    /// Judge by every target that has `test = true`
    #[arg(long)]
    pub tests: bool,
    /// Judge by this integration test
    #[arg(long, value_name = "NAME")]
    pub test: Vec<String>,
    /// Judge by the tests of all examples
    #[arg(long)]
    pub examples: bool,
    /// Judge by the tests of this example
    #[arg(long, value_name = "NAME")]
    pub example: Vec<String>,
    /// Judge by all benchmarks, run as tests
    #[arg(long)]
    pub benches: bool,
    /// Judge by this benchmark, run as a test
    #[arg(long, value_name = "NAME")]
    pub bench: Vec<String>,
    /// Judge by every target but the doctests
    #[arg(long)]
    pub all_targets: bool,
    /// Judge by the doctests alone
    #[arg(long)]
    pub doc: bool,
    /// Build for this target, whose programs must run on this machine
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// Build with the release profile
    #[arg(short, long, conflicts_with = "profile")]
    pub release: bool,
    /// Build with this profile
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Directory for all that mutest and cargo generate
    #[arg(long, value_name = "DIR")]
    pub target_dir: Option<PathBuf>,
    /// Require that Cargo.lock stays as it is
    #[arg(long)]
    pub locked: bool,
    /// Run without the network
    #[arg(long)]
    pub offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    pub frozen: bool,
    /// Arguments for the test programs, such as filters
    #[arg(last = true, value_name = "TEST_ARGUMENTS")]
    pub test_arguments: Vec<String>,
}

#[derive(clap::Parser)]
#[command(no_binary_name = true, args_override_self = true)]
struct Flags {
    #[command(flatten)]
    selection: Selection,
}

impl Selection {
    pub fn parse(words: &[String]) -> Result<Self, clap::Error> {
        <Flags as clap::Parser>::try_parse_from(words).map(|flags| flags.selection)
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
        let (false, Ok(recorded)) = (gives_others, Self::parse(&scope.cargo_arguments)) else {
            return self.clone();
        };
        let test_arguments =
            if self.test_arguments.is_empty() { &scope.test_arguments } else { &self.test_arguments };
        let mut selection = Self {
            manifest_path: self.manifest_path.clone(),
            target_dir: self.target_dir.clone(),
            locked: self.locked,
            offline: self.offline,
            frozen: self.frozen,
            test_arguments: test_arguments.clone(),
            ..recorded
        };
        if !scope.mutated_packages.is_empty() {
            selection.test_packages =
                std::mem::replace(&mut selection.packages, scope.mutated_packages.clone());
        }
        selection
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

    /// For `cargo test`: all that decides which tests run and how they are built.
    pub fn cargo_arguments(&self) -> Vec<String> {
        let whole_workspace = self.workspace && self.test_packages.is_empty();
        let tested = if self.test_packages.is_empty() { &self.packages } else { &self.test_packages };
        let packages = arguments(
            &[(whole_workspace, "--workspace")],
            &[("--package", if whole_workspace { &[] } else { tested })],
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

/// Which features a dependency has is left for cargo to check.
pub fn knows(package: &Package, feature: &str) -> bool {
    let Some((owner, _)) = feature.split_once('/') else { return package.features.contains_key(feature) };
    let mut dependencies = package.dependencies.iter().map(|to| to.rename.as_ref().unwrap_or(&to.name));
    package.name == owner || dependencies.any(|name| name == owner.trim_end_matches('?'))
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
}
