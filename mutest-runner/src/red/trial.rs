//! Runs one target's new tests on the earlier production code.

use super::{Subject, blame, graft, past::Past};
use crate::{
    doctest_name::DoctestName,
    error::Result,
    index::Kind,
    index::syntax,
    process::{self, Protection},
    rebuild::{Build, Cargo, End, Failure, Finished},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    time::Duration,
};

pub enum RedResult {
    /// With the reason that the test gave.
    Fails(String),
    Passes,
    Inconclusive(String),
}

/// A test to run on the earlier code.
pub struct Candidate {
    pub name: String,
    pub form: Form,
    pub novelty: Novelty,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Novelty {
    /// It is new, or has a new assertion, so it should fail.
    Added,
    /// The edit need have nothing to do with the fix, so only a failure tells something.
    Edited,
}

pub enum Form {
    Function,
    /// With its fenced block.
    Doctest(String),
    /// All of a target whose harness lists no tests.
    Target,
}

pub struct Trial<'a> {
    cargo: &'a Cargo<'a>,
    subject: &'a Subject<'a>,
    files: BTreeMap<PathBuf, String>,
    /// The files that hold no production code.
    test_files: BTreeSet<PathBuf>,
    /// The errors for which test code was taken out, each with its test's name if it had one.
    errors: Vec<(Option<String>, String)>,
    /// Why nothing of this target can run.
    obstacle: Option<String>,
    listed: Vec<String>,
}

impl<'a> Trial<'a> {
    /// Builds the target, less the test code that does not compile there.
    pub fn prepare(cargo: &'a Cargo, past: &Past, subject: &'a Subject, tests: &[Candidate]) -> Result<Self> {
        let (files, test_files) = sources(subject, tests);
        let mut trial =
            Self { cargo, subject, files, test_files, errors: vec![], obstacle: None, listed: vec![] };
        if subject.old.modules.is_empty() && !subject.is_all_tests() {
            trial.obstacle = Some(format!("`{}` does not exist there", subject.target));
        }
        while trial.obstacle.is_none() {
            past.restore(cargo, &trial.files)?;
            match cargo.build(&subject.part, Duration::MAX)? {
                Build::Failed(failure) => trial.take_out(&failure),
                Build::Done(_) => {
                    trial.listed = cargo.list(&subject.part, &[])?.unwrap_or_default();
                    break;
                }
            }
        }
        Ok(trial)
    }

    pub fn run(&self, past: &Past, index: usize, test: &Candidate, limit: Duration) -> Result<RedResult> {
        if let Some(obstacle) = &self.obstacle {
            return Ok(RedResult::Inconclusive(obstacle.clone()));
        }
        let arguments = match test.form {
            Form::Function if !self.listed.contains(&test.name) => {
                return Ok(RedResult::Inconclusive(self.why_missing(&test.name)));
            }
            Form::Function => vec!["--exact".into(), test.name.clone()],
            Form::Doctest(_) => vec![doctest_holder(index)],
            Form::Target => vec![],
        };
        let mut finished = self.cargo.test(&self.subject.part, &arguments, limit)?;
        let may_be_unseen = !Protection::of_system().watch || !finished.effects.unanswered.is_empty();
        if !finished.effects.refused.is_empty() || (may_be_unseen && finished.end != End::Passed) {
            let control = self.run_on_working_tree(past, test, limit)?;
            if control.end != End::Passed {
                let advice =
                    process::advice(&control.effects, &control.effects, &self.cargo.settings.workspace);
                let advice = advice.unwrap_or_else(|| reason(&control));
                return Ok(RedResult::Inconclusive(format!(
                    "it fails on the working tree too, confined. {advice}"
                )));
            }
            // The control may have shown that the test needs the system's temporary folder.
            finished = self.cargo.test(&self.subject.part, &arguments, limit)?;
            let mut refused =
                finished.effects.refused.iter().filter(|it| !control.effects.refused.contains(it));
            if let Some(request) = refused.next().filter(|_| finished.end == End::Passed) {
                return Ok(RedResult::Inconclusive(format!(
                    "it passes there, but the old code was refused {request}"
                )));
            }
        }
        Ok(match finished.end {
            End::Passed if finished.ran_nothing() => RedResult::Inconclusive("it is ignored".into()),
            End::Passed if finished.output.contains(") - compile ... ok") => {
                RedResult::Inconclusive("it is only compiled, never run".into())
            }
            End::Passed => RedResult::Passes,
            End::TimedOut => RedResult::Fails(format!("still running after {} s", limit.as_secs_f64())),
            End::Failed if finished.output.contains("Couldn't compile the test.") => {
                let error = finished.output.lines().find(|line| line.starts_with("error"));
                RedResult::Inconclusive(does_not_compile(
                    error.and_then(|it| it.split_once(": ")).map_or("", |it| it.1),
                ))
            }
            End::Failed => RedResult::Fails(reason(&finished)),
        })
    }

    /// Shows whether the test can pass confined at all.
    fn run_on_working_tree(&self, past: &Past, test: &Candidate, limit: Duration) -> Result<Finished> {
        let arguments = match (&test.form, DoctestName::parse(&test.name)) {
            (Form::Function, _) => vec!["--exact".into(), test.name.clone()],
            // rustdoc splits a filter at its spaces.
            (Form::Doctest(_), Some(name)) => vec![format!("{})", name.line)],
            _ => Vec::new(),
        };
        self.cargo.undo_edits()?;
        self.cargo.build(&self.subject.part, Duration::MAX)?;
        let finished = self.cargo.test(&self.subject.part, &arguments, limit)?;
        past.restore(self.cargo, &self.files)?;
        self.cargo.build(&self.subject.part, Duration::MAX)?;
        Ok(finished)
    }

    /// Blanks what the errors point at. Other code keeps its place, so every error's offsets hold.
    fn take_out(&mut self, failure: &Failure) {
        let parse = |(path, text): (&PathBuf, &String)| Some((path.clone(), syntax::parse(path, text).ok()?));
        let parsed: BTreeMap<_, _> = self.files.iter().filter_map(parse).collect();
        let known = self.errors.len();
        for error in &failure.errors {
            let found = blame::places(error).into_iter().find_map(|span| {
                let path = self.cargo.original(&span.file_name);
                let in_tests = self.test_files.contains(&path);
                Some((blame::culprit(&parsed.get(&path)?.items, span.byte_start as usize, in_tests)?, path))
            });
            if let Some((culprit, path)) = found
                && let Some(text) = self.files.get_mut(&path)
            {
                text.replace_range(culprit.bytes.clone(), &" ".repeat(culprit.bytes.len()));
                self.errors.push((culprit.name, error.message.clone()));
            }
        }
        if self.errors.len() == known {
            self.obstacle =
                Some(format!("`{}` does not compile there: {}", self.subject.target, failure.headline()));
        }
    }

    fn why_missing(&self, test: &str) -> String {
        let is_its = |name: &Option<String>| test.split("::").any(|part| name.as_deref() == Some(part));
        let error = self.errors.iter().find(|(name, _)| is_its(name));
        let error = error.or_else(|| self.errors.iter().find(|(name, _)| name.is_none()));
        error.map_or("its module does not exist there".into(), |(_, message)| does_not_compile(message))
    }
}

/// The target's own files for the trial, and which of them are tests through and through.
fn sources(subject: &Subject, tests: &[Candidate]) -> (BTreeMap<PathBuf, String>, BTreeSet<PathBuf>) {
    let Subject { old, new, .. } = subject;
    if subject.target.kind == Kind::Doc {
        let holder = |(index, test): (usize, &Candidate)| match &test.form {
            Form::Doctest(block) => {
                format!("\n#[cfg(doctest)] #[doc = {block:?}] mod {} {{}}", doctest_holder(index))
            }
            _ => String::new(),
        };
        let holders: String = tests.iter().enumerate().map(holder).collect();
        let root =
            old.modules.first().map(|root| (root.file.clone(), old.texts[&root.file].clone() + &holders));
        return (root.into_iter().collect(), BTreeSet::new());
    }
    if subject.is_all_tests() {
        // A test may mount a production file with `#[path]`.
        let mut files = new.texts.clone();
        files.retain(|path, _| !subject.production_files.contains(path));
        let test_files = files.keys().cloned().collect();
        return (files, test_files);
    }
    (graft::graft(old, new), graft::test_files(new).map(PathBuf::from).collect())
}

/// A doctest's own item may not exist yet, so an empty module holds it.
fn doctest_holder(index: usize) -> String {
    format!("added_doctest_{index}_")
}

fn does_not_compile(error: &str) -> String {
    format!("it does not compile there: {error}")
}

/// The start of the panic message, so that a reader can tell the bug from a broken set-up.
fn reason(finished: &Finished) -> String {
    let is_panic = |line: &str| line.starts_with("thread '") && line.contains("panicked at");
    let message = finished.output.lines().skip_while(|line| !is_panic(line)).skip(1);
    let lines = message.take_while(|line| !line.is_empty() && !line.starts_with("note: ")).take(3);
    lines.map(|line| line.chars().take(200).collect::<String>()).collect::<Vec<_>>().join("\n")
}
