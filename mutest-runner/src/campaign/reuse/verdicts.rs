//! Keeps each verdict, and what each test showed of a survivor.

use super::{Fingerprints, combined};
use crate::{
    campaign::{
        Campaign,
        diagnosis::{self, Look},
        judge::{Judge, Known, Outcome, Verdict},
        trace::Sight,
    },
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
};

const CHANGES_NAMED: usize = 3;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    inputs: BTreeMap<String, Digest>,
    verdicts: BTreeMap<String, Kept>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Kept {
    basis: Digest,
    /// Its fingerprint. A verdict without one rests on every test that reaches the mutant.
    killer: Option<Digest>,
    /// Those of its killer.
    detours: BTreeSet<Entry>,
    #[serde(default)]
    encounters: Vec<Encounter>,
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
struct Encounter {
    /// Its fingerprint.
    test: Digest,
    basis: Digest,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    detours: BTreeSet<Entry>,
    pass: Option<Sight>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    look: Option<Box<Look>>,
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
    survivors: HashMap<Id, Known>,
}

impl<'a> Memory<'a> {
    pub fn open(judge: &'a Judge<'a>, fingerprints: &'a Fingerprints) -> Self {
        let reuses = judge.campaign.pool.settings.incremental;
        let stored = fingerprints.load().inspect_err(|why| {
            if reuses {
                output::note(&format!("no verdict is reused, as {why}"));
            }
        });
        let trace = |(test, own): (usize, &Digest)| {
            combined([fingerprints.of_functions(&judge.campaign.pool.ledger.traced(test)), *own])
        };
        Self {
            judge,
            reuses,
            fingerprints,
            traces: fingerprints.tests.iter().enumerate().map(trace).collect(),
            tests: fingerprints.tests.iter().copied().zip(0..).collect(),
            verdicts: stored.unwrap_or_default(),
            survivors: HashMap::new(),
        }
    }

    /// Whether the kept verdict holds with what is known of the tests by now.
    pub fn holds(&self, mutant: &Mutant) -> bool {
        self.recall(mutant).is_some()
    }

    fn recall(&self, mutant: &Mutant) -> Option<&Kept> {
        self.kept(mutant).filter(|kept| self.basis(mutant, kept) == Some(kept.basis))
    }

    /// Of a former survivor: what the tests showed that nothing has changed for.
    pub fn known(&self, mutant: &Mutant) -> Known {
        let survived = self.kept(mutant).is_some_and(|kept| kept.status == Status::Survived);
        let mut known = Known { survived, ..Known::default() };
        for (test, encounter) in self.lasting_encounters(mutant) {
            known.passes.extend(encounter.pass.map(|sight| (test, sight)));
            known.looks.extend(encounter.look.clone().map(|look| (test, *look)));
        }
        known
    }

    pub fn note_survivors(&mut self, verdicts: &mut [(&Mutant, Option<Verdict>)]) {
        for (mutant, verdict) in verdicts {
            if let Some(Verdict { outcome: Outcome::Survived(survival), .. }) = verdict {
                let passes = diagnosis::passes(self.judge.campaign, mutant, survival);
                let looks = std::mem::take(&mut survival.calls.looks);
                self.survivors.insert(mutant.id, Known { survived: true, passes, looks });
            }
        }
    }

    fn kept(&self, mutant: &Mutant) -> Option<&Kept> {
        self.verdicts.get(&mutant.id.to_string()).filter(|_| self.reuses)
    }

    /// Each with its test.
    fn lasting_encounters(&self, mutant: &Mutant) -> impl Iterator<Item = (usize, &Encounter)> {
        let encounters = self.kept(mutant).into_iter().flat_map(|kept| &kept.encounters);
        let by_test = encounters.filter_map(|encounter| Some((*self.tests.get(&encounter.test)?, encounter)));
        by_test.filter(|(test, it)| self.encounter_basis(mutant, *test, &it.detours) == it.basis)
    }

    fn encounter_basis(&self, mutant: &Mutant, test: usize, detours: &BTreeSet<Entry>) -> Digest {
        let (edit, detours) = (Digest::of([&mutant.replacement]), self.fingerprints.of_functions(detours));
        combined([mutant.id, edit, self.traces[test], detours])
    }

    fn encounters(&self, mutant: &Mutant, Known { passes, mut looks, .. }: Known) -> Vec<Encounter> {
        let Campaign { pool, trace, .. } = self.judge.campaign;
        let lasting = HashMap::<_, _>::from_iter(self.lasting_encounters(mutant));
        let encounter = |test: usize| {
            let (pass, look) = (passes.get(&test).copied(), looks.remove(&test).map(Box::new));
            let mut detours = pool.ledger.detours(mutant.id, test);
            // A test that did not run again takes the detours that it took.
            detours.extend(lasting.get(&test).into_iter().flat_map(|it| &it.detours));
            let basis = self.encounter_basis(mutant, test, &detours);
            let is_news = pass.is_some() || look.is_some() || !detours.is_empty();
            is_news.then(|| Encounter { test: self.fingerprints.tests[test], basis, detours, pass, look })
        };
        trace.visits(mutant.switching.site).iter().map(|visit| visit.test).filter_map(encounter).collect()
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
            let encounters = if killer.is_none() { self.encounters(mutant, known) } else { Vec::new() };
            let kept = Kept {
                basis: Digest::default(),
                killer: killer.map(|test| self.fingerprints.tests[test]),
                detours: killer.map(|test| pool.ledger.detours(mutant.id, test)).unwrap_or_default(),
                encounters,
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
                Some(basis) => self.verdicts.insert(mutant.id.to_string(), Kept { basis, ..kept }),
                None => self.verdicts.remove(&mutant.id.to_string()),
            };
        }
        let present = self.judge.campaign.catalogs.iter().flat_map(|catalog| &catalog.mutants);
        let verdicts =
            present.filter_map(|mutant| self.verdicts.remove_entry(&mutant.id.to_string())).collect();
        if let Err(error) = self.fingerprints.store(verdicts) {
            let file = self.fingerprints.verdicts.display();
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
        let detours = kept.encounters.iter().flat_map(|encounter| &encounter.detours);
        let detours = self.fingerprints.of_functions(detours.chain(&kept.detours));
        Some(combined([mutant.id, edit, detours].into_iter().chain(witnesses)))
    }
}

impl Fingerprints {
    /// The verdicts that were made from the same inputs, or why there are none.
    fn load(&self) -> Result<BTreeMap<String, Kept>, String> {
        let unreadable = || format!("{} cannot be read", self.verdicts.display());
        let stored: Stored = match fs::read(&self.verdicts) {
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
        let draft = self.verdicts.with_extension("draft");
        fs::write(&draft, json.map_err(|error| io::Error::other(error.to_string()))?)?;
        fs::rename(draft, &self.verdicts)
    }
}
