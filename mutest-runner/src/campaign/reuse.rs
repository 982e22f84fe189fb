//! Keeps verdicts between runs, each with a digest of all that it rests on.
//!
//! A test does again what it did, if it starts from the same inputs and every function that it entered
//! is unchanged: it cannot get into other code but through code that differs.

use super::{
    Campaign, diagnosis,
    judge::{Judge, Outcome, Passes, Verdict},
    trace::Sight,
};
use crate::{
    output,
    report::{Diagnosis, IgnoredAs, KilledHow, MutantResult, Report, Status, count},
};
use mutest_core::{
    mutant::{Digest, Id, Mutant},
    switch::board::Entry,
};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs, io,
    path::PathBuf,
};

const CHANGES_NAMED: usize = 3;

/// Digests of all that decides what the tests do, cut so that a run's own part can be told.
#[derive(Default)]
pub struct Fingerprints {
    /// What any test may rest on, by a name that a user knows it by.
    pub inputs: BTreeMap<String, Digest>,
    /// The bodies that matter only to the runs that enter them.
    pub functions: HashMap<Entry, Digest>,
    /// By test: which one it is, and the code that is its alone.
    pub tests: Vec<Digest>,
    /// Where the verdicts are kept.
    pub file: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    inputs: BTreeMap<String, Digest>,
    verdicts: BTreeMap<String, Kept>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Kept {
    basis: Digest,
    /// Its fingerprint. A verdict without one rests on every test that reaches the mutant.
    killer: Option<Digest>,
    detours: BTreeSet<Entry>,
    /// Of a survivor, each by a digest of what that one test's pass rests on.
    #[serde(default)]
    passes: Vec<(Digest, Sight)>,
    status: Status,
    reason: Option<String>,
    ignored_as: Option<IgnoredAs>,
    killed_how: Option<KilledHow>,
    diagnosis: Option<Diagnosis>,
    tests_completed: u32,
    duration: Option<u64>,
}

pub struct Memory<'a> {
    judge: &'a Judge<'a>,
    /// Otherwise it only keeps verdicts for later.
    reuses: bool,
    fingerprints: &'a Fingerprints,
    /// By test: its fingerprint, with the functions of its trace.
    traces: Vec<Digest>,
    tests: HashMap<Digest, usize>,
    verdicts: BTreeMap<String, Kept>,
    /// Of this run's survivors.
    passes: HashMap<Id, Passes>,
}

impl<'a> Memory<'a> {
    pub fn open(judge: &'a Judge<'a>, fingerprints: &'a Fingerprints, reuses: bool) -> Self {
        let stored = fingerprints.load().inspect_err(|why| {
            if reuses {
                output::note(&format!("no verdict is reused, as {why}"));
            }
        });
        let trace = |(test, own): (usize, &Digest)| {
            combined(fingerprints.of_functions(&judge.campaign.pool.ledger.traced(test)).chain([*own]))
        };
        Self {
            judge,
            reuses,
            fingerprints,
            traces: fingerprints.tests.iter().enumerate().map(trace).collect(),
            tests: fingerprints.tests.iter().copied().zip(0..).collect(),
            verdicts: stored.unwrap_or_default(),
            passes: HashMap::new(),
        }
    }

    /// The kept verdict, if it holds with what is known of the tests by now.
    pub(super) fn recall(&self, mutant: &Mutant) -> Option<&Kept> {
        self.kept(mutant).filter(|kept| self.basis(mutant, kept) == Some(kept.basis))
    }

    /// Of a former survivor: the tests that nothing has changed for.
    pub(super) fn recall_passes(&self, mutant: &Mutant) -> Passes {
        let Some(kept) = self.kept(mutant).filter(|it| !it.passes.is_empty()) else { return Passes::new() };
        let (passes, basis) =
            (HashMap::<_, _>::from_iter(kept.passes.clone()), self.pass_basis(mutant, &kept.detours));
        let visits = self.judge.campaign.trace.visits(mutant.switching.site).iter();
        visits.filter_map(|visit| Some((visit.test, *passes.get(&basis(visit.test))?))).collect()
    }

    pub(super) fn note_passes(&mut self, verdicts: &[(&Mutant, Option<Verdict>)]) {
        for (mutant, verdict) in verdicts {
            if let Some(Verdict { outcome: Outcome::Survived(survival), .. }) = verdict {
                self.passes.insert(mutant.id, diagnosis::passes(self.judge.campaign, mutant, survival));
            }
        }
    }

    fn kept(&self, mutant: &Mutant) -> Option<&Kept> {
        self.verdicts.get(&mutant.id.to_string()).filter(|_| self.reuses)
    }

    /// By test.
    fn pass_basis(&self, mutant: &Mutant, detours: &BTreeSet<Entry>) -> impl Fn(usize) -> Digest {
        let edit = [mutant.id, Digest::of([&mutant.replacement])];
        let shared = combined(edit.into_iter().chain(self.fingerprints.of_functions(detours)));
        move |test| combined([shared, self.traces[test]])
    }

    /// Fills in the verdicts that the report lacks, and keeps those that it has.
    pub fn exchange_with(self, report: &mut Report, mutants: &[&Mutant]) {
        let mut judged: HashMap<_, _> = mutants.iter().map(|mutant| (mutant.id, *mutant)).collect();
        let results = report.files.values_mut().flat_map(|file| &mut file.mutants);
        for result in results.filter(|result| result.status == Status::Pending) {
            if let Some(kept) = judged.remove(&result.id).and_then(|mutant| self.recall(mutant)) {
                self.restore(kept, result);
            }
        }
        self.save(report, &judged);
    }

    fn restore(&self, kept: &Kept, result: &mut MutantResult) {
        let killer = kept.killer.and_then(|killer| self.tests.get(&killer));
        result.killed_by = Vec::from_iter(killer.map(|&test| self.judge.campaign.pool.tests[test].id()));
        (result.status, result.ignored_as, result.killed_how) =
            (kept.status, kept.ignored_as, kept.killed_how);
        (result.status_reason, result.diagnosis) = (kept.reason.clone(), kept.diagnosis.clone());
        (result.tests_completed, result.duration, result.reused) =
            (kept.tests_completed, kept.duration, true);
    }

    /// Stores the verdicts of `judged`, beside the older ones of the other mutants that still exist.
    fn save(mut self, report: &Report, judged: &HashMap<Id, &Mutant>) {
        let pool = &self.judge.campaign.pool;
        let tests: HashMap<_, _> = pool.tests.iter().map(|test| test.id()).zip(0..).collect();
        for (result, mutant) in report.results().filter_map(|(_, it)| Some((it, judged.get(&it.id)?))) {
            let killer = result.killed_by.first().and_then(|id| tests.get(id).copied());
            let mut detours = pool.ledger.detours(mutant.id, killer);
            // The tests that did not run again take the detours that they took.
            if killer.is_none() && !self.recall_passes(mutant).is_empty() {
                detours.extend(self.kept(mutant).into_iter().flat_map(|kept| &kept.detours));
            }
            let passes = self.passes.remove(&mutant.id).unwrap_or_default().into_iter();
            let kept = Kept {
                basis: Digest::default(),
                passes: {
                    let basis = self.pass_basis(mutant, &detours);
                    passes.map(|(test, sight)| (basis(test), sight)).collect()
                },
                killer: killer.map(|test| self.fingerprints.tests[test]),
                detours,
                status: result.status,
                reason: result.status_reason.clone(),
                ignored_as: result.ignored_as,
                killed_how: result.killed_how,
                diagnosis: result.diagnosis.clone(),
                tests_completed: result.tests_completed,
                duration: result.duration,
            };
            match self.basis(mutant, &kept) {
                Some(basis) => self.verdicts.insert(mutant.id.to_string(), Kept { basis, ..kept }),
                None => self.verdicts.remove(&mutant.id.to_string()),
            };
        }
        let present = self.judge.campaign.catalogs.iter().flat_map(|catalog| &catalog.mutants);
        let verdicts =
            present.filter_map(|mutant| self.verdicts.remove_entry(&mutant.id.to_string())).collect();
        if let Err(error) = self.fingerprints.store(verdicts) {
            let file = self.fingerprints.file.display();
            output::warning(&format!("cannot keep the verdicts for `--incremental` in {file}: {error}"));
        }
    }

    /// `None` if the verdict needs no test, or if its killer is gone or no longer judges this mutant.
    fn basis(&self, mutant: &Mutant, kept: &Kept) -> Option<Digest> {
        let Campaign { pool, trace, .. } = self.judge.campaign;
        if self.judge.without_running(mutant).is_some() {
            return None;
        }
        let site = mutant.switching.site;
        let judges = |test: usize| pool.standings[test].judges();
        let witnesses = match kept.killer {
            Some(killer) => {
                let test = *self.tests.get(&killer)?;
                trace.visit(site, test).filter(|_| judges(test)).map(|_| vec![test])?
            }
            None => trace.visits(site).iter().map(|visit| visit.test).collect(),
        };
        // A diagnosis that names a place is stale once that has moved.
        let names = |file: &str| kept.diagnosis.as_ref().is_some_and(|it| it.message.contains(file));
        let witness = |test: usize| {
            let place = Some(&pool.tests[test]).filter(|it| names(&it.file)).map(|it| it.location);
            let doubts = kept.killer.map(|_| pool.standings[test].doubts());
            Digest::of([format!("{} {} {doubts:?} {place:?}", self.traces[test], judges(test))])
        };
        let witnesses = BTreeSet::from_iter(witnesses.into_iter().map(witness));
        let place = format!("{:?}", names(&mutant.file).then_some(mutant.location));
        let edit = Digest::of([&mutant.replacement, &place]);
        let detours = self.fingerprints.of_functions(&kept.detours);
        Some(combined([mutant.id, edit].into_iter().chain(witnesses).chain(detours)))
    }
}

impl Fingerprints {
    /// A function that is not listed is a part of the inputs.
    fn of_functions(&self, entered: &BTreeSet<Entry>) -> impl Iterator<Item = Digest> {
        entered.iter().map(|entry| self.functions.get(entry).copied().unwrap_or_default())
    }

    /// The verdicts that were made from the same inputs, or why there are none.
    fn load(&self) -> Result<BTreeMap<String, Kept>, String> {
        let unreadable = || format!("{} cannot be read", self.file.display());
        let stored: Stored = match fs::read(&self.file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err("none is kept yet".into()),
            read => {
                read.ok().and_then(|json| serde_json_wasm::from_slice(&json).ok()).ok_or_else(unreadable)?
            }
        };
        let names = self.inputs.keys().chain(stored.inputs.keys());
        let changed = names.filter(|name| self.inputs.get(*name) != stored.inputs.get(*name));
        let changed = Vec::from_iter(BTreeSet::from_iter(changed.map(String::as_str)));
        let (named, more) = changed.split_at(changed.len().min(CHANGES_NAMED));
        match (named.join(", "), more.len()) {
            _ if changed.is_empty() => Ok(stored.verdicts),
            (named, 0) => Err(format!("any of them may rest on what changed: {named}")),
            (named, more) => Err(format!(
                "any of them may rest on what changed: {named} and {}",
                count(more, "other input")
            )),
        }
    }

    fn store(&self, verdicts: BTreeMap<String, Kept>) -> io::Result<()> {
        let json = serde_json_wasm::to_vec(&Stored { inputs: self.inputs.clone(), verdicts });
        let draft = self.file.with_extension("draft");
        fs::write(&draft, json.map_err(|error| io::Error::other(error.to_string()))?)?;
        fs::rename(draft, &self.file)
    }
}

/// One digest for several, in their order.
pub fn combined(digests: impl IntoIterator<Item = Digest>) -> Digest {
    Digest::of(digests.into_iter().map(|digest| digest.bits().to_le_bytes()))
}
