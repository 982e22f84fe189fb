//! The crates that can take a suggested test.

use crate::{
    index::Crate as Indexed,
    workspace::{Workspace, conditions::Conditions},
};
use mutest_core::source::modules::Module;

/// A library, binary or integration test of the workspace.
pub struct Crate {
    /// As a report names its tests' target.
    pub target: String,
    pub package: String,
    /// As code names it.
    pub name: String,
    pub is_library: bool,
    pub is_integration_test: bool,
    /// `cargo test` runs its tests.
    pub runs_tests: bool,
    /// The crates that its tests can name.
    pub dependencies: Vec<String>,
    pub edition: &'static str,
    /// Those that can be parsed.
    pub files: Vec<CrateFile>,
}

pub struct CrateFile {
    pub name: String,
    /// From the crate's root, with `::` after each name.
    pub module: String,
    pub text: String,
    pub test_only: bool,
}

pub fn of(workspace: &Workspace) -> Vec<Crate> {
    let conditions = Conditions::of(workspace).ok();
    let describe = |krate: &Indexed| {
        let conditions = conditions.as_ref().map(|it| it.of_member(krate.member, &[]));
        // Helpers that are not built would be taken for those of the same names that are.
        let is_unbuilt_helper = |module: &Module| {
            let fails = |predicate: &String| conditions.as_ref().is_some_and(|it| !it.hold(predicate));
            (module.attributes.test_only || krate.target.is_test())
                && module.attributes.conditions.iter().any(fails)
        };
        let modules =
            krate.modules().iter().filter(|module| module.error.is_none() && !is_unbuilt_helper(module));
        let files = modules.map(|module| CrateFile {
            name: krate.name_of(&module.file),
            module: module.prefix.clone(),
            test_only: module.attributes.test_only,
            text: module.text.clone(),
        });
        let package = &workspace.members[krate.member];
        let others = package.dependencies.iter().map(|it| it.rename.as_ref().unwrap_or(&it.name));
        let own = package.targets.iter().filter(|it| is_library(it)).map(|it| &it.name);
        Crate {
            runs_tests: krate.target.test,
            dependencies: others.chain(own).map(|name| name.replace('-', "_")).collect(),
            target: krate.label(),
            package: krate.package.clone(),
            name: krate.target.name.replace('-', "_"),
            is_library: is_library(&krate.target),
            is_integration_test: krate.target.is_test(),
            edition: krate.target.edition.as_str(),
            files: files.collect(),
        }
    };
    let takes_tests =
        |it: &&Indexed| (it.is_production() || it.target.is_test()) && !it.target.is_proc_macro();
    workspace.index.crates.iter().filter(takes_tests).map(describe).collect()
}

fn is_library(target: &cargo_metadata::Target) -> bool {
    crate::index::Kind::of(target) == Some(crate::index::Kind::Lib)
}
