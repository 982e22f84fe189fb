//! What each run took, and which functions it entered.

use mutest_core::{mutant::Id, switch::shared_memory::FunctionIndex};
use parking_lot::Mutex;
use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

pub struct RunStats(Mutex<Accounts>);

struct Accounts {
    is_tracing: bool,
    tests: Vec<TestAccount>,
    mutants: HashMap<Id, MutantAccount>,
}

#[derive(Clone, Default)]
struct TestAccount {
    traced: BTreeSet<FunctionIndex>,
    judging: Duration,
}

#[derive(Default)]
struct MutantAccount {
    time: Duration,
    /// Each function that the mutant led a test into, and that this test's trace did not enter.
    detours: BTreeSet<(usize, FunctionIndex)>,
}

impl RunStats {
    pub fn new(tests: usize) -> Self {
        let tests = vec![TestAccount::default(); tests];
        Self(Mutex::new(Accounts { is_tracing: true, tests, mutants: HashMap::new() }))
    }

    pub fn note(&self, test: usize, mutant: Option<Id>, time: Duration, entered: &[FunctionIndex]) {
        let mut accounts = self.0.lock();
        if accounts.is_tracing {
            return accounts.tests[test].traced.extend(entered);
        }
        accounts.tests[test].judging += time;
        if let Some(mutant) = mutant {
            accounts.note_detours(test, mutant, entered).time += time;
        }
    }

    /// For a run that only explains the mutant.
    pub fn note_detours(&self, test: usize, mutant: Id, entered: &[FunctionIndex]) {
        self.0.lock().note_detours(test, mutant, entered);
    }

    pub fn end_tracing(&self) {
        self.0.lock().is_tracing = false;
    }

    pub fn traced(&self, test: usize) -> BTreeSet<FunctionIndex> {
        self.0.lock().tests[test].traced.clone()
    }

    pub fn detours(&self, mutant: Id, test: usize) -> BTreeSet<FunctionIndex> {
        let (accounts, own) = (self.0.lock(), (test, FunctionIndex::MIN)..=(test, FunctionIndex::MAX));
        let detours = accounts.mutants.get(&mutant).map(|account| account.detours.range(own));
        detours.into_iter().flatten().map(|(_, entry)| *entry).collect()
    }

    /// `None` if no test ran with it on.
    pub fn milliseconds_under(&self, mutant: Id) -> Option<u64> {
        self.0.lock().mutants.get(&mutant).map(|account| milliseconds(account.time))
    }

    pub fn milliseconds_judging(&self, test: usize) -> u64 {
        milliseconds(self.0.lock().tests[test].judging)
    }
}

impl Accounts {
    fn note_detours(&mut self, test: usize, mutant: Id, entered: &[FunctionIndex]) -> &mut MutantAccount {
        let account = self.mutants.entry(mutant).or_default();
        let detours = entered.iter().filter(|entry| !self.tests[test].traced.contains(entry));
        account.detours.extend(detours.map(|&entry| (test, entry)));
        account
    }
}

/// Rounded up, so that what ran never shows as free.
fn milliseconds(time: Duration) -> u64 {
    time.as_micros().div_ceil(1000) as u64
}
