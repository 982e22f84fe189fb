//! What the campaign has learnt of one test.

use super::budget::Waiting;
use crate::{
    process::{DiskQuota, Rights},
    report::Finding,
};
use parking_lot::{Mutex, MutexGuard};

/// What a test's process must be given for it to pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Needs {
    pub rights: Rights,
    /// It reserves more address space than it uses, as many threads, a JVM or a sanitizer do.
    pub address_space: bool,
    /// It puts a socket in its temporary folder, and the path must fit.
    pub short_temporary: bool,
    /// It reads the source files.
    pub plain_sources: bool,
    /// It looks at line numbers, which the command's plain bodies do not keep.
    pub true_lines: bool,
    pub disk: DiskQuota,
}

impl Needs {
    pub fn excludes_others(self) -> bool {
        self.plain_sources || self.rights == Rights::Unwatched
    }
}

/// Orders the runs of all workers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(pub u64);

#[derive(Default)]
pub struct TestState(Mutex<Facts>);

#[derive(Clone, Default)]
pub struct Facts {
    /// It must not run beside any other test.
    pub is_serial: bool,
    pub writes_shared_files: bool,
    pub uses_service: bool,
    pub waiting: Option<Waiting>,
    pub changes_real_files: bool,
    pub needs: Needs,
    /// With the evidence.
    pub finding: Option<(Finding, String)>,
    /// It has passed many times in a row, alone and with no mutant on.
    pub is_cleared: bool,
    /// It has both passed and failed under one mutant.
    pub kills_by_chance: bool,
    /// It stopped passing because of something outside its processes.
    pub is_spoiled: bool,
    /// Goes up whenever its kills so far come into doubt.
    pub epoch: u32,
    /// When its latest passing run with no mutant on began.
    pub last_good_control: Moment,
    pub kills: u32,
    pub passes: u32,
}

impl TestState {
    pub fn new(is_serial: bool, uses_service: bool) -> Self {
        Self(Mutex::new(Facts { is_serial, uses_service, ..Facts::default() }))
    }

    /// Never hold it while a test runs.
    pub fn lock(&self) -> MutexGuard<'_, Facts> {
        self.0.lock()
    }

    pub fn runs_alone(&self) -> bool {
        let facts = self.lock();
        facts.is_serial || facts.writes_shared_files || facts.needs.excludes_others()
    }

    /// Whether its result rests on something that a run does not get afresh.
    pub fn reaches_outside(&self) -> bool {
        let facts = self.lock();
        facts.uses_service || facts.changes_real_files
    }

    pub fn needs(&self) -> Needs {
        self.lock().needs
    }

    pub fn judges(&self) -> bool {
        !matches!(self.lock().finding, Some((Finding::Flaky | Finding::Confined | Finding::SetAside, _)))
    }

    pub fn is_unconfinable(&self) -> bool {
        matches!(self.lock().finding, Some((Finding::Confined | Finding::SetAside, _)))
    }

    /// It fails only under mutest, so its trace may end early.
    pub fn is_set_aside(&self) -> bool {
        matches!(self.lock().finding, Some((Finding::SetAside, _)))
    }

    pub fn epoch(&self) -> u32 {
        self.lock().epoch
    }

    /// The share of its runs under mutants that failed, starting from one half.
    pub fn kill_rate(&self) -> f64 {
        let facts = self.lock();
        f64::from(facts.kills + 1) / f64::from(facts.kills + facts.passes + 2)
    }

    pub fn mark_serial(&self) {
        let mut facts = self.lock();
        if !facts.is_serial {
            facts.is_serial = true;
            facts.epoch += 1;
        }
    }

    pub fn mark_kills_by_chance(&self) {
        let mut facts = self.lock();
        if !facts.kills_by_chance {
            facts.kills_by_chance = true;
            facts.epoch += 1;
        }
    }

    /// `account` tells of one of the failures.
    pub fn mark_flaky(&self, failures: usize, passes: usize, account: &[String]) {
        let runs = failures + passes;
        let evidence =
            format!("With no mutant on, it failed {failures} of {runs} runs: {}", account.join(" "));
        let mut facts = self.lock();
        facts.finding = Some((Finding::Flaky, evidence));
        facts.epoch += 1;
    }

    /// Its kills so far may have been for want of these.
    pub fn revise_needs(&self, needs: Needs) {
        let mut facts = self.lock();
        facts.needs = needs;
        facts.epoch += 1;
    }
}
