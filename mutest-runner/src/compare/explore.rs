//! Runs both programs on the same inputs: those that exercise either version's mutants, and others near them.

use super::{
    CompareEvent,
    coverage::{Evidence, Sites},
    subject::{NEW, OLD, Sides, Subject, Subjects},
};
use crate::{
    error::Result,
    events::Frontend,
    search::{self, Input, Kill, Outcome, Panic, Plan, Program, Run, Search, Source},
};
use mutest_core::mutant::{Id, Mutant};
use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

/// A round lets each side's search try so many inputs, and then compares so many more. Counting inputs, and
/// not time, makes the result the same on every machine that is fast enough.
const TRIES_PER_ROUND: u64 = 600;
const VARIATIONS_PER_ROUND: usize = 600;
const VARIATIONS_PER_FUNCTION: usize = 300;
const MOST_VARIATIONS_PER_ROUND: usize = 9_000;
/// A function gets variations until it has agreed on so many inputs, even if it leaves no doubt.
const LEAST_INPUTS: u64 = 2_000;
const SEQUELS_PER_ROUND: usize = 400;
const SLOW_VARIATIONS_PER_ROUND: usize = 10;
const NEWS_PERIOD: Duration = Duration::from_secs(5);
/// For each function. More would only slow down the search for their causes.
const MOST_DIFFERING: u64 = 100;
const SUSPECTS_PER_WAY: usize = 8;
/// The order of two items in a hash map seldom stays the same so often.
const RERUNS: usize = 8;
/// Each version runs in a mirror and a sandbox of its own, whose paths hold one of these.
const OWN_FOLDERS: [&str; 2] = ["/mutest-", "/mutest/"];

/// After how many rounds that bring nothing the search ends.
#[derive(Clone, Copy)]
pub struct Patience {
    /// When each function differs, or its changed lines have run and their mutants are told apart.
    pub settled: u32,
    pub unsettled: u32,
}

pub struct Exploration<'a> {
    pub plan: &'a Plan,
    pub programs: Sides<&'a Program<'a>>,
    pub subjects: &'a [Subject],
    test_data: &'a [String],
    /// By subject.
    pub sites: Vec<Sides<Option<Sites<'a>>>>,
    /// By subject: through how many inputs the versions agree.
    pub agreeing: Vec<u64>,
    pub disagreeing: Vec<u64>,
    /// By subject.
    pub unsteady: Vec<Unsteady>,
    pub evidence: Sides<Evidence>,
    pub differing: Vec<PairedRun>,
    /// By digest, the inputs that were tried, and whether the versions agree on each.
    seen: HashMap<u64, bool>,
}

/// The paths of the facts that differed between the versions, but that no test could pin.
#[derive(Clone, Default)]
pub struct Unsteady {
    /// On some input, the old code differs from itself there.
    pub noisy: HashSet<String>,
    /// On some input, the old code always gives the same there, unless its clock or its variables are changed.
    pub kept_by_old_code: HashSet<String>,
}

/// One input, run on both versions.
#[derive(Clone)]
pub struct PairedRun {
    pub input: Input,
    pub reached: Sides<HashSet<u64>>,
    pub outcomes: Sides<Outcome>,
    /// The subjects that it enters.
    pub entered: Vec<usize>,
}

/// Only repeats show which parts of a result rest on the clock, on chance or on hash order.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeats {
    None,
    Several,
}

impl PairedRun {
    pub fn differs(&self) -> bool {
        self.outcomes[OLD].difference(&self.outcomes[NEW]).is_some()
    }

    /// A result of which nothing can be seen is no agreement, and nor is a mock that refuses the call.
    fn agrees(&self, old_source: &Source) -> bool {
        match &self.outcomes {
            [Outcome::Value(old), Outcome::Value(new)] => old.iter().any(|fact| fact.holds_among(new)),
            [Outcome::Panic(Panic { file, line, .. }), Outcome::Panic(_)] => {
                file.is_empty() || old_source.function_at(file, *line).is_some_and(|it| !it.scope.test_only)
            }
            _ => false,
        }
    }
}

/// Without the facts that rest on the folder or, with repeats, on the process: its addresses and its id.
fn steady_runs(
    program: &Program,
    inputs: &[Input],
    repeats: Repeats,
    deadline: Instant,
) -> Result<Vec<Option<Run>>> {
    let jobs = Vec::from_iter(inputs.iter().map(|input| (input.clone(), &[][..])));
    let mut runs = program.run_each(&jobs, &[], repeats == Repeats::Several, deadline)?;
    if repeats == Repeats::Several {
        for (run, other) in runs.iter_mut().zip(program.run_each(&jobs, &[], false, deadline)?) {
            match (run.as_mut().map(|it| &mut it.outcome), other) {
                (Some(Outcome::Value(facts)), Some(other)) => {
                    facts.retain(|it| it.holds_among(other.outcome.facts()))
                }
                (_, None) => *run = None,
                _ => {}
            }
        }
    }
    for run in runs.iter_mut().flatten() {
        if let Outcome::Value(facts) = &mut run.outcome {
            facts.retain(|fact| !OWN_FOLDERS.iter().any(|folder| fact.value.contains(folder)));
        }
    }
    Ok(runs)
}

/// When one of so many equal parts of the remaining time ends.
fn share_of(deadline: Instant, parts: u32) -> Instant {
    let now = Instant::now();
    now + deadline.saturating_duration_since(now) / parts
}

impl<'a> Exploration<'a> {
    pub fn new(
        plan: &'a Plan,
        programs: Sides<&'a Program<'a>>,
        subjects: &'a Subjects,
        sites: Vec<Sides<Option<Sites<'a>>>>,
    ) -> Self {
        Self {
            plan,
            programs,
            subjects: &subjects.functions,
            test_data: &subjects.test_data,
            sites,
            disagreeing: vec![0; subjects.functions.len()],
            agreeing: vec![0; subjects.functions.len()],
            unsteady: vec![Default::default(); subjects.functions.len()],
            evidence: Default::default(),
            differing: Vec::new(),
            seen: HashMap::new(),
        }
    }

    /// Gives how many subjects were still open if the time ran out.
    pub fn run(
        &mut self,
        seed: u64,
        patience: Patience,
        deadline: Instant,
        frontend: &Frontend,
    ) -> Result<usize> {
        let mutants = [OLD, NEW].map(|side| Vec::from_iter(self.mutants(side).map(|(mutant, _)| mutant)));
        let mut searches = [OLD, NEW].map(|side| Search::new(self.programs[side], &mutants[side], seed));
        for body in self.subjects.iter().flat_map(|subject| &subject.bodies).flatten() {
            searches.iter_mut().for_each(|search| search.add_words(&body.text));
        }
        let mut said = Instant::now();
        let (mut quiet_rounds, mut near) = (0, Vec::new());
        for round in 0.. {
            let known = self.knowledge();
            let mut found = Vec::new();
            for search in &mut searches {
                // Half of the time is kept for running what it finds on both versions.
                search.run(share_of(deadline, 4), search.tries + TRIES_PER_ROUND)?;
                found.extend(search.corpus());
            }
            let (mut sleeping, quick): (Vec<_>, Vec<_>) =
                found.into_iter().partition(|it| self.plan.sketch(it).sleeps);
            let earlier = near.len();
            near.extend(self.compare(quick, deadline)?);
            [OLD, NEW].into_iter().for_each(|side| self.count_detected(side, &searches[side]));
            // A call that sleeps is worth its time only while the others leave a doubt.
            sleeping.retain(|input| !self.seen.contains_key(&input.digest()));
            sleeping.sort_by_cached_key(|input| !self.shows_more(input, &searches));
            sleeping.truncate(if self.has_doubt() { SLOW_VARIATIONS_PER_ROUND } else { 0 });
            near.extend(self.compare(sleeping, deadline)?);
            [OLD, NEW].into_iter().for_each(|side| self.count_detected(side, &searches[side]));
            let varied = self.variations(&mut searches[round % 2], &near);
            let agreeing = self.compare(varied, share_of(deadline, 4))?;
            let sequels = self.sequels(near[earlier..].iter().chain(&agreeing).map(|(input, _)| input));
            self.compare(sequels, share_of(deadline, 4))?;
            if said.elapsed() > NEWS_PERIOD {
                frontend.tell(CompareEvent::Tried(self.seen.len()));
                said = Instant::now();
            }
            frontend.cancellation.check()?;
            quiet_rounds = if self.knowledge() == known { quiet_rounds + 1 } else { 0 };
            let limit = if self.open_subjects().is_empty() { patience.settled } else { patience.unsettled };
            if quiet_rounds >= limit {
                break;
            }
            if Instant::now() >= deadline {
                return Ok(self.open_subjects().len());
            }
        }
        Ok(0)
    }

    /// Each function that wants them gets its own, as it would otherwise go short in a large change.
    fn variations(&self, search: &mut Search, near: &[(Input, Vec<usize>)]) -> Vec<Input> {
        let open = self.open_subjects();
        let has_few = |at: usize| self.disagreeing[at] == 0 && self.agreeing[at] < LEAST_INPUTS;
        let entering = |at: usize| {
            let own = near.iter().filter(|(_, entered)| entered.contains(&at));
            Vec::from_iter(own.map(|(input, _)| input.clone()))
        };
        let wanting = (0..self.subjects.len()).filter(|at| open.contains(at) || has_few(*at));
        let mut groups = Vec::from_iter(wanting.map(entering).filter(|inputs| !inputs.is_empty()));
        if groups.is_empty() {
            groups.push(near.iter().map(|(input, _)| input.clone()).collect());
        }
        let total =
            (groups.len() * VARIATIONS_PER_FUNCTION).clamp(VARIATIONS_PER_ROUND, MOST_VARIATIONS_PER_ROUND);
        let count = total.div_ceil(groups.len());
        let is_new = |digest| !self.seen.contains_key(&digest);
        let mut varied = Vec::from_iter(groups.iter().flat_map(|it| search.variations(it, count, is_new)));
        // Where a call sleeps, the time is better spent on the searches, which aim. No function comes first.
        varied.sort_by_cached_key(Input::digest);
        let mut slow = 0;
        varied.retain(|input| {
            let is_slow = self.plan.sketch(input).is_slow;
            slow += usize::from(is_slow);
            !is_slow || slow <= SLOW_VARIATIONS_PER_ROUND
        });
        varied
    }

    /// A call may give what it gave, and yet leave something else behind. Only a later call shows that.
    fn sequels<'i>(&self, inputs: impl Iterator<Item = &'i Input>) -> Vec<Input> {
        let mut inputs = Vec::from_iter(inputs.filter(|it| !self.plan.sketch(it).is_slow));
        inputs.sort_by_cached_key(|input| search::weight(self.plan, input));
        let all = inputs.into_iter().flat_map(|input| search::sequels(self.plan, input));
        all.filter(|it| !self.seen.contains_key(&it.digest())).take(SEQUELS_PER_ROUND).collect()
    }

    /// Whether a search has found that this input kills a mutant which is not yet detected.
    fn shows_more(&self, input: &Input, searches: &Sides<Search>) -> bool {
        [OLD, NEW].into_iter().any(|side| {
            let is_open = |kill: &Kill| {
                self.mutants(side)
                    .any(|(it, id)| it.id == kill.id && !self.evidence[side].detected.contains(&id))
            };
            searches[side].finds.iter().any(|find| find.input == *input && find.kills.iter().any(is_open))
        })
    }

    fn mutants(&self, side: usize) -> impl Iterator<Item = (&'a Mutant, Id)> {
        let edited = self.sites.iter().zip(self.subjects).filter(|(_, subject)| subject.is_edited);
        edited.flat_map(move |(sites, _)| &sites[side]).flat_map(|sites| sites.mutants.iter().copied())
    }

    /// It grows with whatever a round finds.
    fn knowledge(&self) -> usize {
        let differing = self.disagreeing.iter().filter(|&&inputs| inputs > 0).count();
        let lines = (0..self.subjects.len()).filter(|&subject| self.is_covered(subject)).count();
        differing + lines + self.evidence.iter().map(|it| it.detected.len()).sum::<usize>()
    }

    /// Gives the new ones on which the versions agree, each with the subjects that it enters.
    fn compare(&mut self, mut inputs: Vec<Input>, deadline: Instant) -> Result<Vec<(Input, Vec<usize>)>> {
        inputs.retain(|input| {
            let is_new = !self.seen.contains_key(&input.digest());
            self.seen.entry(input.digest()).or_default();
            is_new
        });
        let quick = self.run_both(&inputs, Repeats::None, deadline)?.into_iter().flatten();
        let (suspects, mut runs): (Vec<_>, Vec<_>) = quick.partition(PairedRun::differs);
        let suspects = self.worth_repeating(suspects);
        let inputs = Vec::from_iter(suspects.iter().map(|run| run.input.clone()));
        let repeated = self.run_both(&inputs, Repeats::Several, deadline)?;
        let faded = suspects
            .iter()
            .zip(&repeated)
            .filter(|(_, again)| again.as_ref().is_some_and(|it| !it.differs()));
        self.note_unsteady(&Vec::from_iter(faded.map(|(first, _)| first)), deadline)?;
        runs.extend(repeated.into_iter().flatten());
        let mut agreeing = Vec::new();
        for run in runs {
            if run.differs() {
                run.entered.iter().for_each(|&subject| self.disagreeing[subject] += 1);
                self.differing.push(run);
            } else if run.agrees(self.programs[OLD].source) && !run.entered.is_empty() {
                run.entered.iter().for_each(|&subject| self.agreeing[subject] += 1);
                for (known, sites) in self.evidence.iter_mut().zip(run.reached) {
                    sites.into_iter().for_each(|site| *known.reached.entry(site).or_default() += 1);
                }
                self.seen.insert(run.input.digest(), true);
                agreeing.push((run.input, run.entered));
            }
        }
        Ok(agreeing)
    }

    /// These runs differ, and their repeats do not. That is noise only where the old code differs from itself.
    fn note_unsteady(&mut self, runs: &[&PairedRun], deadline: Instant) -> Result<()> {
        let inputs = Vec::from_iter(runs.iter().flat_map(|run| vec![run.input.clone(); RERUNS]));
        let reruns = steady_runs(self.programs[OLD], &inputs, Repeats::None, deadline)?;
        for (run, reruns) in runs.iter().zip(reruns.chunks(RERUNS)) {
            let [old, new] = run.outcomes.each_ref().map(Outcome::facts);
            for fact in old.iter().filter(|fact| !fact.holds_among(new)) {
                let is_kept = reruns
                    .iter()
                    .all(|it| it.as_ref().is_some_and(|it| fact.holds_among(it.outcome.facts())));
                for &subject in &run.entered {
                    let Unsteady { noisy, kept_by_old_code } = &mut self.unsteady[subject];
                    let paths = if is_kept { kept_by_old_code } else { noisy };
                    paths.insert(fact.path.clone());
                }
            }
        }
        Ok(())
    }

    /// A few for each way through the subjects, the simplest first.
    fn worth_repeating(&self, mut suspects: Vec<PairedRun>) -> Vec<PairedRun> {
        suspects.retain(|run| !self.has_other_arguments(run));
        suspects.sort_by_cached_key(|run| search::weight(self.plan, &run.input));
        let mut counts = HashMap::new();
        suspects.retain(|run| {
            let count = counts.entry((run.input.sketch, run.entered.clone())).or_insert(0);
            *count += 1;
            *count <= SUSPECTS_PER_WAY
                && run.entered.iter().any(|&subject| self.disagreeing[subject] < MOST_DIFFERING)
        });
        suspects
    }

    /// Whether the versions may differ only in what the input reads, or its set-up does, before the call.
    fn has_other_arguments(&self, run: &PairedRun) -> bool {
        let code = if self.test_data.is_empty() { String::new() } else { self.plan.code(&run.input) };
        let reads_data =
            self.test_data.iter().any(|path| path.rsplit('/').take(2).any(|name| code.contains(name)));
        let fails_first = |side: usize| {
            let is_avoided = |(subject, sites): (&Subject, &Sides<Option<Sites>>)| {
                subject.is_edited
                    && sites[side].iter().all(|it| it.is_traced() && !it.is_entered(&run.reached[side]))
            };
            matches!(run.outcomes[side], Outcome::Panic(_))
                && self.subjects.iter().zip(&self.sites).all(is_avoided)
        };
        reads_data || fails_first(OLD) || fails_first(NEW)
    }

    /// `None` for an input that one of them cannot run.
    pub fn run_both(
        &self,
        inputs: &[Input],
        repeats: Repeats,
        deadline: Instant,
    ) -> Result<Vec<Option<PairedRun>>> {
        let old = steady_runs(self.programs[OLD], inputs, repeats, share_of(deadline, 2))?;
        let new = steady_runs(self.programs[NEW], inputs, repeats, deadline)?;
        let pair = |((input, old), new): ((&Input, Option<Run>), Option<Run>)| {
            let runs = [old?, new?];
            let reached = runs.each_ref().map(|run| HashSet::from_iter(run.sites.iter().copied()));
            let entered = (0..self.subjects.len()).filter(|&at| self.enters(at, &reached)).collect();
            let mut run =
                PairedRun { input: input.clone(), reached, outcomes: runs.map(|run| run.outcome), entered };
            // Some code has no sites, and a difference must not be lost for want of a cause.
            if run.entered.is_empty() && run.differs() {
                let untraced = Vec::from_iter((0..self.subjects.len()).filter(|&at| !self.is_traced(at)));
                run.entered = if untraced.is_empty() { (0..self.subjects.len()).collect() } else { untraced };
            }
            Some(run)
        };
        Ok(inputs.iter().zip(old).zip(new).map(pair).collect())
    }

    fn enters(&self, subject: usize, reached: &Sides<HashSet<u64>>) -> bool {
        self.sites[subject]
            .iter()
            .zip(reached)
            .any(|(sites, reached)| sites.iter().any(|it| it.is_entered(reached)))
    }

    /// A mutant counts only if an input on which the versions agree tells it apart.
    fn count_detected(&mut self, side: usize, search: &Search) {
        let finds = search.finds.iter().filter(|find| self.seen.get(&find.input.digest()) == Some(&true));
        let kills: HashSet<_> = finds.flat_map(|find| &find.kills).map(|kill| kill.id).collect();
        let detected = Vec::from_iter(self.mutants(side).filter(|(mutant, _)| kills.contains(&mutant.id)));
        self.evidence[side].detected.extend(detected.into_iter().map(|(_, id)| id));
    }
}
