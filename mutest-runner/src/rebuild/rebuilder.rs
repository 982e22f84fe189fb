//! What the real `cargo test` says of one edit.

use super::{Build, Cargo, End, Finished, Part, edits::Edit, filters};
use crate::{
    error::{Error, Result},
    index::{Kind, Target},
    process::Protection,
    report::{Finding, Report, Status},
    settings::Glob,
};
use cargo_metadata::Package;
use parking_lot::Mutex;
use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    fmt,
    path::Path,
    time::{Duration, Instant},
};

/// Tests that draw random data can contradict a sound verdict several times in a row.
const REPEATS_OF_A_DIFFERENCE: usize = 12;

pub enum Found {
    CompileError(String),
    /// The report calls the edit ill typed.
    Compiles,
    Agreement,
    /// Only with each test alone. This is what the tests say together.
    AgreementAlone(Answer),
    /// The same edited program answers both ways. This is the answer against the report.
    Chance(Answer),
    Difference(Answer),
}

#[derive(PartialEq)]
pub enum Answer {
    Pass,
    /// In this test, or else this target.
    Failure(String),
    Overrun(String),
}

impl fmt::Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pass => write!(formatter, "every test passes"),
            Self::Failure(test) => write!(formatter, "`{test}` fails"),
            Self::Overrun(test) => write!(formatter, "`{test}` times out"),
        }
    }
}

/// The report's targets that one of cargo's flags selects.
struct Group<'a> {
    kind: Kind,
    part: Part<'a>,
    /// The arguments that run its tests together.
    arguments: Vec<String>,
    /// Excluded and flaky tests, and those that cannot pass under mutest.
    left_out: Vec<String>,
    /// The tests that judge. `None` for a harness that lists none.
    names: Option<Vec<String>>,
    /// Unmutated, its tests pass only when each runs alone.
    shares_state: bool,
    took: Duration,
}

pub struct Rebuilder<'a> {
    cargo: &'a Cargo<'a>,
    report: &'a Report,
    /// Workers build side by side but test in turn, since tests may share a port or a file.
    testing: &'a Mutex<()>,
    whole: Part<'a>,
    groups: Vec<Group<'a>>,
    /// A test may start a binary or an example that its own target does not rebuild.
    has_programs: bool,
    build_limit: Duration,
    /// What the tests that ran last printed.
    pub output: RefCell<String>,
    /// A run since the last control may have left something in a service or in real files.
    has_reached_outside: Cell<bool>,
}

impl<'a> Rebuilder<'a> {
    /// Builds and tests the unedited copy.
    pub fn new(cargo: &'a Cargo<'a>, report: &'a Report, testing: &'a Mutex<()>) -> Result<Self> {
        let find = |label: &String| {
            let missing = || Error::Usage(format!("the workspace lacks the report's test target `{label}`"));
            Target::find(label, &cargo.members).ok_or_else(missing)
        };
        let targets = report.mutest.targets.iter().map(find).collect::<Result<Vec<_>>>()?;
        let is_tested = |package: &Package| targets.iter().any(|target| package.name == target.package);
        let packages: Vec<_> =
            cargo.members.iter().filter(|&it| cargo.selection.names_tests_of(it) || is_tested(it)).collect();
        let kinds: BTreeSet<_> = targets.iter().map(|target| &target.kind).collect();
        let is_harness = !report.mutest.targets_left_out.is_empty();
        let flags = if is_harness {
            kinds.iter().map(|kind| kind.flag()).collect()
        } else {
            cargo.selection.target_arguments()
        };
        let whole = Part { packages: packages.clone(), targets: flags };

        let start = Instant::now();
        let has_programs = match cargo.build(&whole, Duration::MAX)? {
            Build::Done(built) => built.iter().any(|it| it.executable.is_some() && !it.profile.test),
            Build::Failed(failure) => return Err(Error::Unbuildable(failure.text)),
        };
        let build_limit = Duration::from_secs(300) + start.elapsed() * 5;
        let mut rebuilder = Self {
            cargo,
            report,
            testing,
            whole,
            groups: Vec::new(),
            has_programs,
            build_limit,
            output: RefCell::default(),
            has_reached_outside: Cell::new(false),
        };
        for kind in kinds {
            // Packages without such a target stay selected, or their features would change.
            let stays = |package: &&Package| {
                !kind.is_in(package)
                    || targets.iter().any(|it| it.kind == *kind && package.name == it.package)
            };
            let part = Part {
                packages: packages.iter().copied().filter(stays).collect(),
                targets: vec![kind.flag()],
            };
            if let Some(group) = rebuilder.group(kind.clone(), part)? {
                rebuilder.groups.push(rebuilder.baseline(group)?);
            }
        }
        rebuilder.has_reached_outside.set(false);
        cargo.limit_disk();
        Ok(rebuilder)
    }

    pub fn needs_control(&self) -> bool {
        self.has_reached_outside.get()
    }

    /// Fails unless the unedited copy still passes. Only then do the answers up to `last` stand.
    pub fn control(&self, last: &Edit) -> Result<()> {
        self.cargo.undo_edits()?;
        self.build(&self.groups, true)?;
        let answer = first_failure(&self.groups, |group| self.together(group, self.limit(group, true)))?;
        self.has_reached_outside.set(false);
        if answer == Answer::Pass {
            return Ok(());
        }
        Err(Error::Unmutated(format!(
            "{answer} with no mutant on, after the mutant {} or one before it, so no verdict of a rebuild stands. \
             If the tests use a service, put its data back, and set `reset` to a command that does so",
            last.mutant.id
        )))
    }

    pub fn check(&self, edit: &Edit) -> Result<Found> {
        self.cargo.edit([(Path::new(edit.file), Some(edit.text().as_bytes()))])?;
        let expects_detection = edit.mutant.status.is_detected();
        // The reported killer confirms a kill soonest, and needs only its own target built.
        let killer = self.killer(edit).filter(|_| expects_detection);
        if let Some((group, name)) = killer {
            if let Some(error) = self.build(std::slice::from_ref(group), self.has_programs)? {
                return Ok(Found::CompileError(error));
            }
            let is_hang = edit.mutant.status == Status::Timeout;
            if self.one(group, name, self.limit(group, !is_hang))? != Answer::Pass {
                return Ok(Found::Agreement);
            }
        }
        if let Some(error) = self.build(&self.groups, true)? {
            return Ok(Found::CompileError(error));
        }
        if edit.mutant.status == Status::CompileError {
            return Ok(Found::Compiles);
        }
        let is_patient = edit.mutant.status != Status::Timeout;
        let agrees = |answer: &Answer| (*answer != Answer::Pass) == expects_detection;
        let run_together =
            || first_failure(&self.groups, |group| self.together(group, self.limit(group, is_patient)));
        let together = run_together()?;
        if agrees(&together) {
            return Ok(Found::Agreement);
        }
        let alone = first_failure(&self.groups, |group| self.alone(group, self.limit(group, true)))?;
        if agrees(&alone) {
            return Ok(Found::AgreementAlone(together));
        }
        let repeats = if matches!(alone, Answer::Overrun(_)) { 0 } else { REPEATS_OF_A_DIFFERENCE };
        for _ in 0..repeats {
            if agrees(&run_together()?) {
                return Ok(Found::Chance(alone));
            }
        }
        Ok(Found::Difference(alone))
    }

    /// What the tests say of an edit that has no verdict yet, or why it does not compile.
    pub fn judge(&self, edit: &Edit) -> Result<Result<Answer, String>> {
        self.cargo.edit([(Path::new(edit.file), Some(edit.text().as_bytes()))])?;
        if let Some(error) = self.build(&self.groups, true)? {
            return Ok(Err(error));
        }
        first_failure(&self.groups, |group| self.together(group, self.limit(group, true))).map(Ok)
    }

    /// Builds ahead of the tests, so that their time and memory limits never fall on the compiler.
    /// Gives the first error, if the copy does not compile.
    fn build(&self, groups: &[Group], with_whole: bool) -> Result<Option<String>> {
        let is_in_whole = |part: &Part| with_whole && part.packages.len() == self.whole.packages.len();
        let parts = groups.iter().map(|group| &group.part).filter(|part| !is_in_whole(part));
        for part in with_whole.then_some(&self.whole).into_iter().chain(parts) {
            if let Build::Failed(failure) = self.cargo.build(part, self.build_limit)? {
                return Ok(Some(failure.headline().into()));
            }
        }
        Ok(None)
    }

    /// `None` if all its tests are left out.
    fn group(&self, kind: Kind, part: Part<'a>) -> Result<Option<Group<'a>>> {
        let scope = &self.report.mutest.scope;
        let globs = scope.exclude_tests.iter().map(|glob| glob.parse());
        let globs: Vec<Glob> = globs.collect::<Result<_, _>>().map_err(Error::Usage)?;
        let reported =
            || self.report.tests().map(|(_, test)| test).filter(|test| self.is_of(&kind, &test.target));
        let unfit = reported().filter(|test| {
            matches!(test.finding, Some(Finding::Flaky | Finding::Confined | Finding::SetAside))
        });
        let unfit: Vec<_> = unfit.map(|test| &test.name).collect();
        self.cargo.build(&part, Duration::MAX)?;
        let listed = {
            let _turn = self.testing.lock();
            self.cargo.list(&part, &scope.test_arguments)?
        };
        let is_filtered = self.cargo.nextest.is_some() && kind != Kind::Doc;
        let is_left_out = |name: &String| {
            unfit.contains(&name)
                || globs.iter().any(|it| it.matches_test(name))
                || (is_filtered && reported().all(|test| test.name != *name))
        };
        let (left_out, judges): (Vec<_>, Vec<_>) = listed.iter().flatten().cloned().partition(is_left_out);
        let may_be_left_out = !globs.is_empty() || !unfit.is_empty() || is_filtered;
        if judges.is_empty() && (listed.is_some() || may_be_left_out && reported().count() == unfit.len()) {
            return Ok(None);
        }
        let mut arguments = scope.test_arguments.clone();
        if kind == Kind::Doc || mutest_core::system::is_too_long(&judges) {
            // One that cannot be skipped apart from the others runs, and its failure is passed over.
            let words = left_out.iter().map(|name| filters::rarest_word(name, &judges));
            arguments
                .extend(words.filter(|(_, is_unique)| *is_unique).map(|(word, _)| format!("--skip={word}")));
        } else if !left_out.is_empty() {
            arguments = [filters::options(&arguments), vec!["--exact".into()], judges.clone()].concat();
        }
        let names = listed.map(|_| judges);
        Ok(Some(Group { kind, part, arguments, left_out, names, shares_state: false, took: Duration::ZERO }))
    }

    fn baseline(&self, mut group: Group<'a>) -> Result<Group<'a>> {
        let finished = self.test(&group, &group.arguments, Duration::MAX)?;
        group.took = finished.took;
        group.shares_state = answer(&group, &finished, None) != Answer::Pass;
        if group.shares_state
            && let failure @ (Answer::Failure(_) | Answer::Overrun(_)) = self.alone(&group, Duration::MAX)?
        {
            return Err(Error::Unmutated(format!("{failure} in the unmutated copy:\n{}", finished.output)));
        }
        Ok(group)
    }

    fn killer(&self, edit: &Edit) -> Option<(&Group<'a>, &'a str)> {
        let (_, test) = self.report.tests().find(|(_, test)| edit.mutant.killed_by.contains(&test.id))?;
        let group = self.groups.iter().find(|group| self.is_of(&group.kind, &test.target))?;
        // A harness that lists no tests may fail for being given a name, which would pass for a kill.
        group.names.as_ref()?.contains(&test.name).then_some((group, &test.name))
    }

    fn is_of(&self, kind: &Kind, label: &str) -> bool {
        Target::find(label, &self.cargo.members).is_some_and(|target| target.kind == *kind)
    }

    /// A hang that the report foretold needs less proof than one that would overturn a verdict.
    fn limit(&self, group: &Group, is_patient: bool) -> Duration {
        let asked = Duration::from_millis(self.report.mutest.scope.timeout_milliseconds.unwrap_or(0));
        let limit = group.took * 3 + asked.max(Duration::from_secs(2));
        if is_patient { limit * 5 } else { limit }
    }

    fn together(&self, group: &Group, limit: Duration) -> Result<Answer> {
        if group.shares_state {
            return self.alone(group, limit);
        }
        Ok(answer(group, &self.test(group, &group.arguments, limit)?, None))
    }

    fn alone(&self, group: &Group, limit: Duration) -> Result<Answer> {
        match &group.names {
            Some(names) if group.kind != Kind::Doc => {
                first_failure(names, |name| self.one(group, name, limit))
            }
            // Each doctest has a process of its own in any case.
            _ => Ok(answer(group, &self.test(group, &group.arguments, limit)?, None)),
        }
    }

    fn one(&self, group: &Group, name: &str, limit: Duration) -> Result<Answer> {
        let mut arguments = filters::options(&self.report.mutest.scope.test_arguments);
        if group.kind == Kind::Doc {
            arguments.push(filters::rarest_word(name, group.names.as_deref().unwrap_or_default()).0.into());
        } else {
            arguments.extend(["--exact".into(), name.into()]);
        }
        Ok(answer(group, &self.test(group, &arguments, limit)?, Some(name)))
    }

    fn test(&self, group: &Group, arguments: &[String], limit: Duration) -> Result<Finished> {
        let _turn = self.testing.lock();
        let finished = self.cargo.test(&group.part, arguments, limit)?;
        let settings = self.cargo.settings;
        let may_be_unseen = !Protection::of_system().watch && !settings.connect.is_empty();
        let is_put_back = settings.reset.is_some() && !finished.effects.changed_real_files;
        if (finished.effects.reach_outside() || may_be_unseen)
            && !(is_put_back && finished.end == End::Passed)
        {
            self.has_reached_outside.set(true);
        }
        self.output.replace(finished.output.clone());
        Ok(finished)
    }
}

fn answer(group: &Group, finished: &Finished, only: Option<&str>) -> Answer {
    let whole = || only.map_or_else(|| format!("cargo test {}", group.kind.flag()), String::from);
    let counts = |name: &&str| !group.left_out.iter().any(|other| other == name);
    match finished.end {
        End::Passed => Answer::Pass,
        End::TimedOut => Answer::Overrun(whole()),
        End::Failed if finished.failed_tests().next().is_none() => Answer::Failure(whole()),
        End::Failed => {
            finished.failed_tests().find(counts).map_or(Answer::Pass, |it| Answer::Failure(it.into()))
        }
    }
}

fn first_failure<T>(items: &[T], run: impl Fn(&T) -> Result<Answer>) -> Result<Answer> {
    items.iter().map(run).find(|answer| !matches!(answer, Ok(Answer::Pass))).unwrap_or(Ok(Answer::Pass))
}
