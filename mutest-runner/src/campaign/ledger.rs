//! What each run took, and which functions it entered.

use mutest_core::{mutant::Id, switch::board::Entry};
use parking_lot::Mutex;
use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

pub struct Ledger(Mutex<Accounts>);

struct Accounts {
    is_tracing: bool,
    tests: Vec<TestAccount>,
    mutants: HashMap<Id, MutantAccount>,
}

#[derive(Clone, Default)]
struct TestAccount {
    traced: BTreeSet<Entry>,
    judging: Duration,
}

#[derive(Default)]
struct MutantAccount {
    time: Duration,
    /// Each function that the mutant led a test into, and that this test's trace did not enter.
    detours: BTreeSet<(usize, Entry)>,
}

impl Ledger {
    pub fn new(tests: usize) -> Self {
        let tests = vec![TestAccount::default(); tests];
        Self(Mutex::new(Accounts { is_tracing: true, tests, mutants: HashMap::new() }))
    }

    pub fn note(&self, test: usize, mutant: Option<Id>, time: Duration, entered: Vec<Entry>) {
        let Accounts { is_tracing, tests, mutants } = &mut *self.0.lock();
        let account = &mut tests[test];
        if *is_tracing {
            return account.traced.extend(entered);
        }
        account.judging += time;
        if let Some(mutant) = mutant.map(|id| mutants.entry(id).or_default()) {
            mutant.time += time;
            let detours = entered.into_iter().filter(|entry| !account.traced.contains(entry));
            mutant.detours.extend(detours.map(|entry| (test, entry)));
        }
    }

    pub fn end_tracing(&self) {
        self.0.lock().is_tracing = false;
    }

    pub fn traced(&self, test: usize) -> BTreeSet<Entry> {
        self.0.lock().tests[test].traced.clone()
    }

    /// Under this test, or else under any.
    pub fn detours(&self, mutant: Id, test: Option<usize>) -> BTreeSet<Entry> {
        let accounts = self.0.lock();
        let all = accounts.mutants.get(&mutant).into_iter().flat_map(|account| &account.detours);
        all.filter(|(under, _)| test.is_none_or(|test| test == *under)).map(|(_, entry)| *entry).collect()
    }

    /// `None` if no test ran with it on.
    pub fn milliseconds_under(&self, mutant: Id) -> Option<u64> {
        self.0.lock().mutants.get(&mutant).map(|account| milliseconds(account.time))
    }

    pub fn milliseconds_judging(&self, test: usize) -> u64 {
        milliseconds(self.0.lock().tests[test].judging)
    }
}

/// Rounded up, so that what ran never shows as free.
fn milliseconds(time: Duration) -> u64 {
    time.as_micros().div_ceil(1000) as u64
}
