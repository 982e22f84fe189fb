//! Keeps each verdict, and what each test showed of a survivor.

use super::{Fingerprints, combined};
use crate::{
    campaign::{
        diagnosis::{self, CallComparison},
        judge::{Judge, Known, MutantOutcome, Verdict},
        trace::ValueDiff,
        traced::Campaign,
    },
    events::Note,
    report::{Diagnosis, IgnoredAs, KilledHow, MutantResult, Report, Status},
};
use mutest_core::{
    mutant::{Digest, Id, Mutant},
    switch::shared_memory::FunctionIndex,
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    inputs: BTreeMap<String, Digest>,
    verdicts: BTreeMap<String, CachedVerdict>,
}

#[derive(Clone, Serialize, Deserialize)]
struct CachedVerdict {
    basis: Digest,
    /// Its fingerprint. A verdict without one rests on every test that reaches the mutant.
    killer: Option<Digest>,
    /// Those of its killer.
    detours: BTreeSet<FunctionIndex>,
    #[serde(default)]
    test_runs: Vec<CachedTestRun>,
    status: Status,
    reason: Option<String>,
    ignored_as: Option<IgnoredAs>,
    killed_how: Option<KilledHow>,
    by_chance: bool,
    diagnosis: Option<Diagnosis>,
    tests_completed: u32,
    duration: Option<u64>,
}

/// What one test showed of a survivor. It outlasts the verdict if only other tests are affected.
#[derive(Clone, Serialize, Deserialize)]
struct CachedTestRun {
    /// Its fingerprint.
    test: Digest,
    basis: Digest,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    detours: BTreeSet<FunctionIndex>,
    pass: Option<ValueDiff>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    comparison: Option<Box<CallComparison>>,
}

pub struct VerdictCache<'a> {
    judge: &'a Judge<'a>,
    /// Otherwise it only keeps verdicts for later.
    reuses: bool,
    fingerprints: &'a Fingerprints,
    /// By test: its fingerprint, with the functions of its trace.
    traces: Vec<Digest>,
    tests: HashMap<Digest, usize>,
    verdicts: BTreeMap<String, CachedVerdict>,
    /// Of this run's survivors.
    survivors: HashMap<Id, Known>,
}

impl<'a> VerdictCache<'a> {
    pub fn open(judge: &'a Judge<'a>, fingerprints: &'a Fingerprints) -> Self {
        let reuses = judge.campaign.pool.settings.incremental;
        let stored = fingerprints.load().unwrap_or_else(|why| {
            if reuses {
                judge.campaign.pool.frontend.tell(why);
            }
            BTreeMap::new()
        });
        let trace = |(test, own): (usize, &Digest)| {
            combined([fingerprints.of_functions(&judge.campaign.pool.run_stats.traced(test)), *own])
        };
        Self {
            judge,
            reuses,
            fingerprints,
            traces: fingerprints.tests.iter().enumerate().map(trace).collect(),
            tests: fingerprints.tests.iter().copied().zip(0..).collect(),
            verdicts: stored,
            survivors: HashMap::new(),
        }
    }

    /// Whether the kept verdict holds with what is known of the tests by now.
    pub fn holds(&self, mutant: &Mutant) -> bool {
        self.recall(mutant).is_some()
    }

    fn recall(&self, mutant: &Mutant) -> Option<&CachedVerdict> {
        self.kept(mutant).filter(|kept| self.basis(mutant, kept) == Some(kept.basis))
    }

    /// Of a former survivor: what the tests showed that nothing has changed for.
    pub fn known(&self, mutant: &Mutant) -> Known {
        let survived = self.kept(mutant).is_some_and(|kept| kept.status == Status::Survived);
        let mut known = Known { survived, ..Known::default() };
        for (test, test_run) in self.valid_test_runs(mutant) {
            known.passes.extend(test_run.pass.map(|value_diff| (test, value_diff)));
            known.comparisons.extend(test_run.comparison.clone().map(|comparison| (test, *comparison)));
        }
        known
    }

    pub fn note_survivors(&mut self, verdicts: &mut [(&Mutant, Option<Verdict>)]) {
        for (mutant, verdict) in verdicts {
            if let Some(Verdict { outcome: MutantOutcome::Survived(survival), .. }) = verdict {
                let passes = diagnosis::passes(self.judge.campaign, mutant, survival);
                let comparisons = std::mem::take(&mut survival.calls.comparisons);
                self.survivors.insert(mutant.id, Known { survived: true, passes, comparisons });
            }
        }
    }

    fn kept(&self, mutant: &Mutant) -> Option<&CachedVerdict> {
        self.verdicts.get(&mutant.id.to_string()).filter(|_| self.reuses)
    }

    /// Each with its test.
    fn valid_test_runs(&self, mutant: &Mutant) -> impl Iterator<Item = (usize, &CachedTestRun)> {
        let test_runs = self.kept(mutant).into_iter().flat_map(|kept| &kept.test_runs);
        let by_test = test_runs.filter_map(|test_run| Some((*self.tests.get(&test_run.test)?, test_run)));
        by_test.filter(|(test, it)| self.test_run_basis(mutant, *test, &it.detours) == it.basis)
    }

    fn test_run_basis(&self, mutant: &Mutant, test: usize, detours: &BTreeSet<FunctionIndex>) -> Digest {
        let (edit, detours) = (Digest::of([&mutant.replacement]), self.fingerprints.of_functions(detours));
        combined([mutant.id, edit, self.traces[test], detours])
    }

    fn test_runs(&self, mutant: &Mutant, Known { passes, mut comparisons, .. }: Known) -> Vec<CachedTestRun> {
        let Campaign { pool, trace, .. } = self.judge.campaign;
        let lasting = HashMap::<_, _>::from_iter(self.valid_test_runs(mutant));
        let test_run = |test: usize| {
            let (pass, comparison) = (passes.get(&test).copied(), comparisons.remove(&test).map(Box::new));
            let mut detours = pool.run_stats.detours(mutant.id, test);
            // A test that did not run again takes the detours that it took.
            detours.extend(lasting.get(&test).into_iter().flat_map(|it| &it.detours));
            let basis = self.test_run_basis(mutant, test, &detours);
            let is_news = pass.is_some() || comparison.is_some() || !detours.is_empty();
            is_news.then(|| CachedTestRun {
                test: self.fingerprints.tests[test],
                basis,
                detours,
                pass,
                comparison,
            })
        };
        trace.visits(mutant.switching.site).iter().map(|visit| visit.test).filter_map(test_run).collect()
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

    fn restore(&self, kept: &CachedVerdict, result: &mut MutantResult) {
        let killer = kept.killer.and_then(|killer| self.tests.get(&killer));
        result.killed_by = Vec::from_iter(killer.map(|&test| self.judge.campaign.pool.tests[test].id()));
        (result.status, result.ignored_as, result.killed_how) =
            (kept.status, kept.ignored_as, kept.killed_how);
        result.by_chance = kept.by_chance;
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
            let known = self.survivors.remove(&mutant.id).unwrap_or_default();
            let test_runs = if killer.is_none() { self.test_runs(mutant, known) } else { Vec::new() };
            let kept = CachedVerdict {
                basis: Digest::default(),
                killer: killer.map(|test| self.fingerprints.tests[test]),
                detours: killer.map(|test| pool.run_stats.detours(mutant.id, test)).unwrap_or_default(),
                test_runs,
                status: result.status,
                reason: result.status_reason.clone(),
                ignored_as: result.ignored_as,
                killed_how: result.killed_how,
                by_chance: result.by_chance,
                diagnosis: result.diagnosis.clone(),
                tests_completed: result.tests_completed,
                duration: result.duration,
            };
            match self.basis(mutant, &kept) {
                Some(basis) => self.verdicts.insert(mutant.id.to_string(), CachedVerdict { basis, ..kept }),
                None => self.verdicts.remove(&mutant.id.to_string()),
            };
        }
        let present = self.judge.campaign.catalogs.iter().flat_map(|catalog| &catalog.mutants);
        let verdicts =
            present.filter_map(|mutant| self.verdicts.remove_entry(&mutant.id.to_string())).collect();
        self.fingerprints
            .verdicts
            .write(&Stored { inputs: self.fingerprints.inputs.clone(), verdicts }, &pool.frontend);
    }

    /// `None` if the verdict needs no test, or if its killer is gone or no longer judges this mutant.
    fn basis(&self, mutant: &Mutant, kept: &CachedVerdict) -> Option<Digest> {
        let Campaign { pool, trace, .. } = self.judge.campaign;
        if self.judge.without_running(mutant).is_some() {
            return None;
        }
        let site = mutant.switching.site;
        let judges = |test: usize| pool.states[test].judges();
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
            let doubts = kept.killer.map(|_| pool.states[test].epoch());
            Digest::of([format!("{} {} {doubts:?} {place:?}", self.traces[test], judges(test))])
        };
        let witnesses = BTreeSet::from_iter(witnesses.into_iter().map(witness));
        let place = format!("{:?}", names(&mutant.file).then_some(mutant.location));
        let edit = Digest::of([&mutant.replacement, &place]);
        let detours = kept.test_runs.iter().flat_map(|test_run| &test_run.detours);
        let detours = self.fingerprints.of_functions(detours.chain(&kept.detours));
        Some(combined([mutant.id, edit, detours].into_iter().chain(witnesses)))
    }
}

impl Fingerprints {
    /// The verdicts that were made from the same inputs, or why there are none.
    fn load(&self) -> Result<BTreeMap<String, CachedVerdict>, Note> {
        let stored: Stored = self.verdicts.read().ok_or(Note::NothingCached)?;
        let names = self.inputs.keys().chain(stored.inputs.keys());
        let changed =
            BTreeSet::from_iter(names.filter(|name| self.inputs.get(*name) != stored.inputs.get(*name)));
        if changed.is_empty() {
            return Ok(stored.verdicts);
        }
        Err(Note::InputsChanged(changed.into_iter().cloned().collect()))
    }
}
