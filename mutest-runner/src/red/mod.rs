//! `cargo mutest red`: the tests that were added since a commit must fail on that commit's code.

mod added;
mod blame;
mod graft;
mod manifest;
mod past;
mod trial;

use crate::{
    change::{Changed, Changeset, Versions, git::Commit},
    error::{Error, Result},
    index::{Kind, Target, tree::SyntaxTree},
    process::Protection,
    rebuild::{Build, Cargo, Part},
    settings::Settings,
    workspace::Workspace,
};
use cargo_metadata::Package;
use past::Past;
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};
pub use trial::RedResult;
use trial::{Candidate, Form, Novelty, Trial};

const DEFAULT_LIMIT: Duration = Duration::from_secs(60);

/// A test target, before the change and after it.
struct Subject<'a> {
    target: Target,
    part: Part<'a>,
    old: SyntaxTree,
    new: SyntaxTree,
    /// The files of its package's library and binaries.
    production_files: BTreeSet<PathBuf>,
}

impl Subject<'_> {
    fn is_all_tests(&self) -> bool {
        matches!(self.target.kind, Kind::Test(_) | Kind::Bench(_))
    }
}

pub enum RedEvent<'a> {
    Running { tests: usize, target: &'a Target, commit: &'a Commit },
    Ran { test: &'a str, result: &'a RedResult },
}

/// What each test that the change adds or edits does on the code of the merge base.
pub fn red(
    workspace: &Workspace,
    changeset: &Changeset,
    filters: &[String],
    tell: impl Fn(RedEvent),
) -> Result<Vec<RedResult>> {
    let settings = workspace.settings()?;
    Protection::announce(&settings, &workspace.frontend);
    let cargo = Cargo::new("red", workspace, &workspace.selection, &settings)?;
    let past = Past::before(changeset, &cargo)?;

    let mut subjects = Vec::new();
    let takes_all = workspace.selection.tested_packages().is_empty();
    for package in cargo.members.iter().filter(|&it| takes_all || workspace.selection.names_tests_of(it)) {
        let folder = cargo.original(package.manifest_path.join(".."));
        if past.changed_files().any(|path| path.starts_with(&folder)) {
            subjects.extend(subjects_of(package, &cargo, &past)?);
        }
    }
    subjects.retain(|subject| subject.old.texts != subject.new.texts);
    let present =
        subjects.iter().map(|subject| present_tests(subject, &cargo)).collect::<Result<Vec<_>>>()?;
    let vanished = vanished_functions(&subjects, &past);
    let edited = Versions::new(&workspace.index, &changeset.files).impact_on_tests().after;
    let mut outcomes = Vec::new();
    for (subject, names) in subjects.iter().zip(present) {
        let mut tests = candidates(subject, names, &vanished, &edited, &cargo, &past)?;
        tests.retain(|test| filters.is_empty() || filters.iter().any(|filter| test.name.contains(filter)));
        if tests.is_empty() {
            continue;
        }
        tell(RedEvent::Running { tests: tests.len(), target: &subject.target, commit: &changeset.commit });
        let trial = Trial::prepare(&cargo, &past, subject, &tests)?;
        for (index, test) in tests.iter().enumerate() {
            let outcome = trial.run(&past, index, test, limit(&settings))?;
            if test.novelty == Novelty::Added || matches!(outcome, RedResult::Fails(_)) {
                tell(RedEvent::Ran { test: &test.name, result: &outcome });
                outcomes.push(outcome);
            }
        }
    }
    Ok(outcomes)
}

/// What these tests of the working tree, each a target's label and a name, do on the code of the merge base.
pub fn on_earlier_code(
    workspace: &Workspace,
    changeset: &Changeset,
    tests: &[(&str, &str)],
) -> Result<Vec<RedResult>> {
    let settings = workspace.settings()?;
    let cargo = Cargo::new("red", workspace, &workspace.selection, &settings)?;
    let past = Past::before(changeset, &cargo)?;
    let mut outcomes =
        Vec::from_iter(tests.iter().map(|_| RedResult::Inconclusive("it was not found".into())));
    let is_asked = |package: &&Package| tests.iter().any(|it| it.0.split(' ').next() == Some(&package.name));
    for package in cargo.members.iter().filter(is_asked) {
        for subject in subjects_of(package, &cargo, &past)? {
            let candidate = |(position, &(target, name)): (usize, &(&str, &str))| {
                let form = match subject.target.kind {
                    _ if subject.target.to_string() != target => return None,
                    Kind::Doc => Form::Doctest(added::doctest(name, |path| cargo.original(path))?.block),
                    _ => Form::Function,
                };
                Some((position, Candidate { name: name.into(), form, novelty: Novelty::Edited }))
            };
            let (positions, candidates): (Vec<_>, Vec<_>) =
                tests.iter().enumerate().filter_map(candidate).unzip();
            if candidates.is_empty() {
                continue;
            }
            let trial = Trial::prepare(&cargo, &past, &subject, &candidates)?;
            for (index, test) in candidates.iter().enumerate() {
                outcomes[positions[index]] = trial.run(&past, index, test, limit(&settings))?;
            }
        }
    }
    Ok(outcomes)
}

fn limit(settings: &Settings) -> Duration {
    settings.timeout.map_or(DEFAULT_LIMIT, |seconds| seconds.0)
}

fn subjects_of<'a>(package: &'a Package, cargo: &Cargo, past: &Past) -> Result<Vec<Subject<'a>>> {
    let present = |root: &Path| SyntaxTree::load(root, &|path| fs::read_to_string(path).ok());
    let mut subjects = Vec::new();
    let mut production_files = BTreeSet::new();
    for target in package.targets.iter().filter(|it| matches!(Kind::of(it), Some(Kind::Lib | Kind::Bin(_)))) {
        let modules = present(&cargo.original(&target.src_path))?.modules.into_iter();
        production_files.extend(modules.filter(|module| !module.test_only).map(|module| module.file));
    }
    for target in &package.targets {
        let root = cargo.original(&target.src_path);
        let kinds = Kind::of(target).map(|kind| (kind, target.test));
        let kinds = kinds.into_iter().chain(target.doctest.then_some((Kind::Doc, true)));
        for (kind, _) in kinds.filter(|(kind, by_default)| cargo.selection.selects_target(kind, *by_default))
        {
            let (old, new) = (SyntaxTree::load(&root, &|path| past.read(path))?, present(&root)?);
            let part = Part { packages: vec![package], targets: vec![kind.flag()] };
            let target = Target { package: package.name.to_string(), kind };
            subjects.push(Subject { target, part, old, new, production_files: production_files.clone() });
        }
    }
    Ok(subjects)
}

/// `None` for a harness that lists no tests.
fn present_tests(subject: &Subject, cargo: &Cargo) -> Result<Option<Vec<String>>> {
    match cargo.build(&subject.part, Duration::MAX)? {
        Build::Done(_) => cargo.list(&subject.part, &[]),
        Build::Failed(failure) => {
            Err(Error::Unmutated(format!("the working tree does not build:\n{}", failure.text)))
        }
    }
}

/// The tokens of the test functions that are no longer where they were.
fn vanished_functions(subjects: &[Subject], past: &Past) -> BTreeSet<String> {
    let mut vanished = BTreeSet::new();
    for subject in subjects {
        let present = added::functions(&subject.new);
        let earlier = added::functions(&subject.old).into_iter();
        vanished.extend(earlier.filter(|(path, _)| !present.contains_key(path)).map(|(_, tokens)| tokens));
    }
    // A deleted file may have been a whole target.
    for path in
        past.changed_files().filter(|path| !path.exists() && path.extension().is_some_and(|it| it == "rs"))
    {
        let alone = SyntaxTree::load(path, &|other| past.read(other).filter(|_| other == path));
        vanished.extend(alone.iter().flat_map(|file| added::functions(file).into_values()));
    }
    vanished
}

fn candidates(
    subject: &Subject,
    names: Option<Vec<String>>,
    vanished: &BTreeSet<String>,
    edited: &Changed,
    cargo: &Cargo,
    past: &Past,
) -> Result<Vec<Candidate>> {
    let is_new_target = subject.old.modules.is_empty();
    let Some(names) = names else {
        let whole =
            Candidate { name: subject.target.to_string(), form: Form::Target, novelty: Novelty::Added };
        return Ok(is_new_target.then_some(whole).into_iter().collect());
    };
    let mut earlier = Some(Vec::new());
    if !is_new_target && !names.is_empty() {
        past.restore(cargo, &subject.old.texts)?;
        let builds = matches!(cargo.build(&subject.part, Duration::MAX)?, Build::Done(_));
        earlier = if builds { cargo.list(&subject.part, &[])? } else { None };
    }
    let (old_functions, functions) = (added::functions(&subject.old), added::functions(&subject.new));
    let examine = |name: &String| {
        if subject.target.kind == Kind::Doc {
            let doctest = added::doctest(name, |path| cargo.original(path))?;
            let novelty = doctest.novelty([earlier.as_deref().unwrap_or_default(), &names], &subject.old)?;
            return Some((Form::Doctest(doctest.block), novelty));
        }
        let (old, new) = (added::function_of(name, &old_functions), added::function_of(name, &functions));
        // Where the commit's own tests do not build, only its source can say what they were.
        if earlier.as_ref().map_or(old.is_some(), |it| it.contains(name)) {
            let of_own_code = old.zip(new).and_then(|(old, new)| added::novelty_of_edit(old, new));
            // A table of its cases or a helper may have changed.
            let is_edited = edited.holds_test_named(&subject.target.to_string(), name);
            return Some((Form::Function, of_own_code.or(is_edited.then_some(Novelty::Edited))?));
        }
        let has_moved = new.is_some_and(|tokens| vanished.contains(tokens));
        // The harness's mutation run is no test of the user's.
        let is_harness = name == "mutants" && !functions.contains_key(name);
        (!has_moved && !is_harness).then_some((Form::Function, Novelty::Added))
    };
    let candidate =
        |name: &String| examine(name).map(|(form, novelty)| Candidate { name: name.clone(), form, novelty });
    Ok(names.iter().filter_map(candidate).collect())
}
