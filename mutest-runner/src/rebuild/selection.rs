//! What cargo's flags select, so that one target can be run at a time.

use crate::{
    index::Kind,
    workspace::{
        Selection,
        selection::{is_feature_of, names},
    },
};
use cargo_metadata::Package;

impl Selection {
    /// Whether the flags ask for this package's tests. Cargo's default packages do not count.
    pub fn names_tests_of(&self, package: &Package) -> bool {
        self.tests_whole_workspace() || self.tested_packages().iter().any(|spec| names(spec, package))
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
        let flags = self.target_arguments();
        if flags.is_empty() { by_default } else { flags.iter().any(picks) }
    }

    /// Every flag but the targets', with only the features that these packages know.
    /// `--locked` is not among them, as the copy's lock file is ours to update.
    pub(super) fn arguments_for_packages(&self, packages: &[&Package]) -> Vec<String> {
        let known = self.feature_names().filter(|name| is_feature_of(packages, name));
        let own = if let [only] = packages { format!("{}/", only.name) } else { String::new() };
        // A bare name is ambiguous where a dependency has it too, and an older commit has another version.
        let spec = |package: &&Package| {
            let place = package.id.repr.rsplit_once('#').map_or("", |(place, _)| place);
            format!("{place}#{}", package.name)
        };
        let narrowed = Self {
            workspace: false,
            test_packages: Vec::new(),
            packages: packages.iter().map(spec).collect(),
            features: known.map(|name| name.strip_prefix(&own).unwrap_or(name).into()).collect(),
            ..self.clone()
        };
        narrowed.with_targets_of(Self::default()).cargo_arguments()
    }
}
