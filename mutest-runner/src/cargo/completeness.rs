//! Compares what a build should hold with what it does, so that nothing is left out in silence.

use super::{
    Workspace,
    invoke::Output,
    sources::{Sources, folder_of, rust_files},
    suite::target_name,
};
use crate::{
    error::{Error, Result},
    output,
    report::count,
    settings::Settings,
};
use cargo_metadata::{Artifact, Package, Target};
use mutest_core::{mutant::Catalog, paths::normalize};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

/// A message names this many of its kind, and `-v` all.
const MOST_NAMED: usize = 8;

impl Workspace {
    pub(super) fn artifacts_of_members<'a>(
        &'a self,
        mirror: &Path,
        output: &'a Output,
    ) -> Vec<(&'a Package, &'a Artifact)> {
        let in_mirror =
            |member: &Package| normalize(&mirror.join(self.name_of(member.manifest_path.as_ref())));
        let member_of =
            |it: &Artifact| self.members.iter().find(|member| it.manifest_path == in_mirror(member));
        output.artifacts.iter().filter_map(|artifact| Some((member_of(artifact)?, artifact))).collect()
    }

    pub(super) fn check_completeness(
        &self,
        sources: &Sources,
        catalogs: &[Catalog],
        mirror: &Path,
        output: &Output,
        started: &BTreeSet<PathBuf>,
        settings: &Settings,
    ) -> Result<()> {
        let built = self.artifacts_of_members(mirror, output);
        let mutated = || self.mutated.iter().map(|&member| &self.members[member]);
        let is_original = |member: &&Package| output.artifacts.iter().any(|it| it.package_id == member.id);
        tell(
            "package",
            "also built from the original folder, whose code has no mutants. Depend on it by a relative path",
            mutated().filter(is_original).map(|member| member.name.to_string()),
        );
        let root_of = |it: &Artifact| {
            mutest_core::paths::relative(&normalize(it.target.src_path.as_ref()), &normalize(mirror))
        };
        let roots = built.iter().map(|(_, artifact)| root_of(artifact)).collect();
        self.check_files(sources, catalogs, &roots, settings)?;
        self.check_tests(&built, output, started, settings)?;
        let macros =
            mutated().filter(|member| !settings.rebuild && member.targets.iter().any(Target::is_proc_macro));
        tell(
            "proc-macro crate",
            "not mutated without `--rebuild`, as no switch reaches into the compiler",
            macros.map(|it| it.name.to_string()),
        );
        crate::metadata::warn_of_unseeded_proptest(mirror);
        Ok(())
    }

    fn check_files(
        &self,
        sources: &Sources,
        catalogs: &[Catalog],
        built_roots: &BTreeSet<String>,
        settings: &Settings,
    ) -> Result<()> {
        let found: BTreeSet<_> = catalogs.iter().map(|catalog| &catalog.file).collect();
        let absent =
            sources.files.iter().filter(|(name, _)| !found.contains(name) && !settings.excludes_file(name));
        let (lost, unbuilt): (Vec<_>, Vec<_>) =
            absent.partition(|(_, file)| file.always_in.iter().any(|root| built_roots.contains(root)));
        // An attribute macro may drop a module, but nothing can drop a crate's root.
        if let Some((root, _)) = lost.iter().find(|(name, file)| file.always_in.contains(name)) {
            return Err(Error::Internal(format!(
                "{root} was compiled, but the compiler did not say which of its mutants it holds. \
                 mutest reads that from deprecation warnings, which a wrapper of the compiler must pass on"
            )));
        }
        let unbuilt = lost.into_iter().chain(unbuilt).map(|(name, _)| name.clone());
        tell("file", "not compiled for these tests, features and platform, and so not mutated", unbuilt);
        tell(
            "file",
            "not mutated, as no `mod` declaration outside a macro leads there",
            self.undeclared_files(sources).into_iter().filter(|name| !settings.excludes_file(name)),
        );
        Ok(())
    }

    fn undeclared_files(&self, sources: &Sources) -> BTreeSet<String> {
        let mutated = || self.mutated.iter().map(|&member| &self.members[member]);
        let present = mutated().flat_map(|member| rust_files(&folder_of(member).join("src")));
        let mut files: BTreeSet<_> = present.map(|file| self.name_of(&file)).collect();
        for target in mutated().flat_map(|member| &member.targets) {
            sources
                .modules(self, target)
                .iter()
                .for_each(|module| _ = files.remove(&self.name_of(&module.file)));
        }
        files
    }

    fn check_tests(
        &self,
        built: &[(&Package, &Artifact)],
        output: &Output,
        started: &BTreeSet<PathBuf>,
        settings: &Settings,
    ) -> Result<()> {
        let programs = || built.iter().filter(|(_, artifact)| artifact.profile.test);
        let is_lost =
            |it: &Artifact| it.executable.as_ref().is_some_and(|it| !started.contains(it.as_std_path()));
        if let Some((package, artifact)) = programs().find(|(_, artifact)| is_lost(artifact)) {
            let target = target_name(package, &artifact.target);
            return Err(Error::Internal(format!(
                "`{target}` was built, but cargo did not start it through mutest"
            )));
        }
        if !self.selection.target_arguments().is_empty() {
            return Ok(());
        }
        let tested = || self.members.iter().filter(|member| programs().any(|(it, _)| it.id == member.id));
        let targets = || tested().flat_map(|member| member.targets.iter().map(move |it| (member, it)));
        let is_built = |member: &Package, target: &Target| {
            programs().any(|(it, built)| target_name(it, &built.target) == target_name(member, target))
        };
        let unbuilt = targets().filter(|(member, target)| target.test && !is_built(member, target));
        tell(
            "test target",
            "left out for want of features",
            unbuilt.map(|(member, it)| target_name(member, it)),
        );
        let documented = targets().filter(|(_, target)| target.doctest && settings.doctests);
        let unsought = documented.filter(|(_, target)| !output.sought_doctests_of(target));
        tell(
            "package",
            "judged without doctests, which cargo did not run",
            unsought.map(|(it, _)| it.name.to_string()),
        );
        Ok(())
    }
}

/// Such as "2 files are not compiled: a.rs, b.rs". It says nothing of none.
pub(super) fn tell(noun: &str, fate: &str, names: impl Iterator<Item = String>) {
    let names: Vec<_> = names.collect();
    let (named, more) = names.split_at(names.len().min(MOST_NAMED));
    if !named.is_empty() {
        let verb = if names.len() == 1 { "is" } else { "are" };
        let rest = if more.is_empty() { String::new() } else { format!(" and {} more (-v)", more.len()) };
        output::note(&format!("{} {verb} {fate}: {}{rest}", count(names.len(), noun), named.join(", ")));
    }
    more.iter().for_each(|name| output::log(format_args!("{name} is {fate}")));
}
