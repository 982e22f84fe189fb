//! What changed tests reach now, and what they reached at the merge base.

use super::{
    asked::Change,
    project::{Project, current_folder},
};
use crate::{
    campaign::{Campaign, Suite, Test},
    cargo::{Build, Selection, Workspace},
    change::git::{Commit, Repository},
    change::still_there,
    error::{Context, Error, Result},
    output,
};
use mutest_core::mutant::{Catalog, Id, Mutant};
use std::{collections::HashSet, fs, path::PathBuf};

pub fn reached_now(change: &Change, campaign: &Campaign, build: &Build) -> HashSet<Id> {
    let reached = reached_by(campaign, build, |test| change.tests.now.contains(test));
    reached.iter().map(|mutant| mutant.id).collect()
}

/// If the merge base cannot be traced, any code may have lost a test.
pub fn reached_before(change: &Change, project: &Project, now: &Build) -> Result<HashSet<Id>> {
    let Some((repository, commit)) = change.base.as_ref().filter(|_| change.tests.need_base()) else {
        return Ok(HashSet::new());
    };
    output::note(&format!("tests were changed or deleted; tracing what they reached at {commit}"));
    match trace_base(change, project, now, repository, commit) {
        Err(Error::Usage(cause) | Error::Unmutated(cause)) => {
            let cause = cause.lines().next().unwrap_or_default();
            output::warning(&format!(
                "taking all the code, as the tests at {commit} cannot be traced: {cause}"
            ));
            Ok(mutants(&now.catalogs).map(|mutant| mutant.id).collect())
        }
        traced => traced,
    }
}

fn trace_base(
    change: &Change,
    project: &Project,
    now: &Build,
    repository: &Repository,
    commit: &Commit,
) -> Result<HashSet<Id>> {
    let workspace = exported(project, repository, commit)?;
    let build = workspace.build(&project.settings)?;
    if build.suite.tests().is_empty() {
        return Ok(HashSet::new());
    }
    let campaign = Campaign::trace(&build.suite, &build.catalogs, &project.settings)?;
    let present: HashSet<_> = now.suite.tests().iter().map(Test::identity).collect();
    let is_changed = |test: &Test| change.tests.before.contains(test) || !present.contains(&test.identity());
    Ok(still_there(&reached_by(&campaign, &build, is_changed), &now.catalogs))
}

/// The workspace as it was at `commit`.
pub fn exported(project: &Project, repository: &Repository, commit: &Commit) -> Result<Workspace> {
    let [source, target] = project.workspace.base_directories();
    let root = repository.export(commit, &source)?;
    // A lock file that git ignores still decides which dependencies are at hand.
    let [lock, own_lock] = [&root, &project.workspace.root].map(|folder| folder.join("Cargo.lock"));
    if !lock.exists() && own_lock.exists() && root.exists() {
        fs::copy(own_lock, lock).to("copy Cargo.lock")?;
    }
    let mut selection = project.workspace.selection.clone();
    selection.manifest_path = Some(root.join(manifest_from_root(project)?));
    // Its own build output, kept between runs, leaves that of the present source as it is.
    selection.target_dir = Some(target);
    // A package or a feature that is asked for may be new.
    let mut workspace = Workspace::load(&selection).or_else(|_| {
        let (packages, test_packages, features) = Default::default();
        Workspace::load(&Selection { packages, test_packages, features, ..selection })
    })?;
    workspace.configured_root.clone_from(&project.workspace.root);
    Ok(workspace)
}

fn manifest_from_root(project: &Project) -> Result<PathBuf> {
    let current = current_folder()?;
    let nearest = || current.ancestors().map(|folder| folder.join("Cargo.toml")).find(|path| path.is_file());
    let inside = || {
        let manifest =
            project.workspace.selection.manifest_path.clone().or_else(nearest)?.canonicalize().ok()?;
        Some(manifest.strip_prefix(project.workspace.root.canonicalize().ok()?).ok()?.to_owned())
    };
    Ok(inside().unwrap_or_else(|| "Cargo.toml".into()))
}

fn reached_by<'a>(
    campaign: &Campaign,
    build: &'a Build,
    is_changed: impl Fn(&Test) -> bool,
) -> Vec<&'a Mutant> {
    let changed: HashSet<_> =
        build.suite.tests().iter().filter(|test| is_changed(test)).map(Test::id).collect();
    let is_reached =
        |mutant: &&Mutant| campaign.tests_reaching(mutant).any(|test| changed.contains(&test.id()));
    mutants(&build.catalogs).filter(|_| !changed.is_empty()).filter(is_reached).collect()
}

fn mutants(catalogs: &[Catalog]) -> impl Iterator<Item = &Mutant> {
    catalogs.iter().flat_map(|catalog| &catalog.mutants)
}
