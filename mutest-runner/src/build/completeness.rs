//! Compares what a build should hold with what it does, so that nothing is left out in silence.

use super::{
    invoke::{Invocation, Output},
    sources::{Sources, rust_files},
    suite::target_name,
};
use crate::{
    error::{Error, Result},
    events::{LeftOut, Note},
    index::Crate,
    workspace::{Workspace, folder_of},
};
use cargo_metadata::{Artifact, Package, Target};
use mutest_core::{
    instrument::is_generated,
    mutant::Catalog,
    paths::{normalize, relative},
};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

pub fn artifacts_of_members<'a>(
    workspace: &'a Workspace,
    mirror: &Path,
    output: &'a Output,
) -> Vec<(&'a Package, &'a Artifact)> {
    let in_mirror =
        |member: &Package| normalize(&mirror.join(workspace.name_of(member.manifest_path.as_ref())));
    let member_of =
        |it: &Artifact| workspace.members.iter().find(|member| it.manifest_path == in_mirror(member));
    output.artifacts.iter().filter_map(|artifact| Some((member_of(artifact)?, artifact))).collect()
}

/// `started` are the test programs that cargo started.
pub fn check(
    cargo: Invocation,
    sources: &Sources,
    catalogs: &[Catalog],
    output: &Output,
    started: &BTreeSet<PathBuf>,
) -> Result<()> {
    let Invocation { workspace, settings, mirror, .. } = cargo;
    let built = artifacts_of_members(workspace, mirror, output);
    let mutated = || workspace.mutated.iter().map(|&member| &workspace.members[member]);
    let is_original = |member: &&Package| output.artifacts.iter().any(|it| it.package_id == member.id);
    tell(workspace, LeftOut::BuiltFromOriginal, mutated().filter(is_original).map(|it| it.name.to_string()));
    let roots =
        built.iter().map(|(_, it)| relative(&normalize(it.target.src_path.as_ref()), &normalize(mirror)));
    check_files(cargo, sources, catalogs, &roots.collect())?;
    check_tests(cargo, &built, output, started)?;
    let macros =
        mutated().filter(|member| !settings.rebuild && member.targets.iter().any(Target::is_proc_macro));
    tell(workspace, LeftOut::ProcMacro, macros.map(|it| it.name.to_string()));
    crate::metadata::warn_of_unseeded_proptest(mirror, &workspace.frontend);
    Ok(())
}

fn check_files(
    cargo: Invocation,
    sources: &Sources,
    catalogs: &[Catalog],
    built_roots: &BTreeSet<String>,
) -> Result<()> {
    let Invocation { workspace, settings, .. } = cargo;
    let found: BTreeSet<_> = catalogs.iter().map(|catalog| &catalog.file).collect();
    let absent =
        || sources.files.iter().filter(|(name, _)| !found.contains(name) && !settings.excludes_file(name));
    // An attribute macro may drop a module, but nothing can drop a crate's root.
    if let Some((root, _)) =
        absent().find(|(name, file)| file.always_in.contains(name) && built_roots.contains(*name))
    {
        return Err(Error::Internal(format!(
            "{root} was compiled, but the compiler did not say which of its mutants it holds. \
             mutest reads that from deprecation warnings, which a wrapper of the compiler must pass on"
        )));
    }
    tell(workspace, LeftOut::NotCompiled, absent().map(|(name, _)| name.clone()));
    let generated = catalogs.iter().filter(|it| it.mutants.is_empty() && is_generated(&it.source));
    let generated = generated.map(|it| it.file.clone()).filter(|name| !settings.excludes_file(name));
    tell(workspace, LeftOut::Generated, generated);
    let present =
        workspace.mutated.iter().flat_map(|&it| rust_files(&folder_of(&workspace.members[it]).join("src")));
    let declared: BTreeSet<_> =
        workspace.mutated_crates().flat_map(Crate::modules).map(|it| &it.file).collect();
    let undeclared = present.filter(|file| !declared.contains(file)).map(|file| workspace.name_of(&file));
    tell(workspace, LeftOut::NotDeclared, undeclared.filter(|name| !settings.excludes_file(name)));
    Ok(())
}

fn check_tests(
    cargo: Invocation,
    built: &[(&Package, &Artifact)],
    output: &Output,
    started: &BTreeSet<PathBuf>,
) -> Result<()> {
    let Invocation { workspace, settings, .. } = cargo;
    let programs = || built.iter().filter(|(_, artifact)| artifact.profile.test);
    let is_lost =
        |it: &Artifact| it.executable.as_ref().is_some_and(|it| !started.contains(it.as_std_path()));
    if let Some((package, artifact)) = programs().find(|(_, artifact)| is_lost(artifact)) {
        let target = target_name(package, &artifact.target);
        return Err(Error::Internal(format!(
            "`{target}` was built, but cargo did not start it through mutest"
        )));
    }
    if !workspace.selection.target_arguments().is_empty() {
        return Ok(());
    }
    let tested =
        || workspace.index.crates.iter().filter(|krate| programs().any(|(it, _)| it.name == krate.package));
    let labels: BTreeSet<_> = programs().map(|(package, it)| target_name(package, &it.target)).collect();
    let unbuilt =
        tested().filter(|krate| krate.target.test).map(Crate::label).filter(|it| !labels.contains(it));
    tell(workspace, LeftOut::LacksFeatures, unbuilt);
    let unsought = tested()
        .filter(|it| settings.doctests && it.target.doctest && !output.sought_doctests_of(&it.target));
    tell(workspace, LeftOut::WithoutDoctests, unsought.map(|krate| krate.package.clone()));
    Ok(())
}

/// Of those whose tests the user's selection holds.
pub fn tell_of_unrelated(Invocation { workspace, mirror, unrelated, .. }: Invocation, output: &Output) {
    let built = artifacts_of_members(workspace, mirror, output);
    let programs = built.iter().filter(|(_, artifact)| artifact.profile.test);
    let selected = BTreeSet::from_iter(programs.map(|(package, _)| package.name.to_string()));
    tell(workspace, LeftOut::Unrelated, selected.intersection(&unrelated.untested).cloned());
}

fn tell(workspace: &Workspace, why: LeftOut, names: impl Iterator<Item = String>) {
    let names = Vec::from_iter(names);
    if !names.is_empty() {
        workspace.frontend.tell(Note::LeftOut(why, names));
    }
}
