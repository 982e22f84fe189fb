//! From all that was found, the assertions and the few small inputs that kill as much as all of it.

use super::Request;
use crate::{
    error::Result,
    search::{Fact, Find, Input, Kill, Program, Run, Search, simpler, weight},
};
use mutest_core::mutant::{Id, Mutant};
use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
    time::{Duration, Instant},
};

/// How many inputs are shrunk side by side, and how many of them for one function.
const WAVE: usize = 16;
const WAVE_PER_FUNCTION: usize = 3;
/// How many simpler inputs each tries at a time.
const CANDIDATES: usize = 24;
const MOST_CANDIDATES: usize = 600;
/// How many of a mutant's inputs are tried if they do not bear a second look.
const MOST_ATTEMPTS: usize = 3;
const MOST_COMPARED: usize = 12;
/// What it counts against a test, in the units of clutter, that it pins less than it could.
const WEAKNESS: u64 = 1_000;
/// For the runs without which there would be no test at all, however late it is.
const GRACE: Duration = Duration::from_secs(20);

/// An input, what it gives, and the mutants that it is chosen for.
pub struct Witness {
    pub input: Input,
    pub facts: Vec<Fact>,
    pub kills: Vec<Kill>,
    /// The mutant that it was shrunk for, which comes first among those.
    pub lead: Id,
    /// It is an assertion for the test that its input is from.
    pub extends: bool,
}

struct Chooser<'a> {
    program: &'a Program<'a>,
    search: &'a Search<'a>,
    mutants: &'a [&'a Mutant],
    positions: HashMap<Id, usize>,
    deadline: Instant,
    /// Those that have an input, but no witness yet.
    open: BTreeSet<usize>,
    slow: HashSet<usize>,
}

/// An input on its way to being a witness, and the mutants that it is tried with.
struct Goal {
    input: Input,
    mutants: Vec<usize>,
}

/// The assertions for existing tests come first. Each lists only the mutants that no earlier one kills.
pub fn choose(
    program: &Program,
    search: &Search,
    mutants: &[&Mutant],
    request: &Request,
    deadline: Instant,
) -> Result<Vec<Witness>> {
    let positions = HashMap::from_iter(mutants.iter().enumerate().map(|(at, it)| (it.id, at)));
    let kills = || search.finds.iter().flat_map(|it| &it.kills);
    let open = kills().map(|it| positions[&it.id]).collect();
    let slow = kills().filter(|it| it.is_slow).map(|it| positions[&it.id]).collect();
    let mut chooser = Chooser { program, search, mutants, positions, deadline, open, slow };
    let mut chosen = chooser.assertions(request)?;
    chosen.extend(chooser.new_tests()?);
    chosen.truncate(request.most_tests);
    Ok(chosen)
}

impl Chooser<'_> {
    /// A test is only given what shows a mutant that it reaches already. Anything else is not its subject.
    fn assertions(&mut self, request: &Request) -> Result<Vec<Witness>> {
        let covering =
            HashMap::<_, _>::from_iter(request.survivors.iter().map(|(_, it)| (it.id, &it.covered_by)));
        let goal = |find: &Find| {
            let test = self.program.plan.sketch(&find.input).extended_test(&find.input)?.id?;
            let reached = find.kills.iter().filter(|it| covering[&it.id].contains(&test));
            let mutants = Vec::from_iter(reached.map(|it| self.positions[&it.id]));
            (!mutants.is_empty()).then(|| Goal { input: find.input.clone(), mutants })
        };
        let mut chosen = cover(self.witnesses(&Vec::from_iter(self.search.finds.iter().filter_map(goal)))?);
        chosen.iter_mut().for_each(|it| it.extends = true);
        self.close(&chosen);
        Ok(chosen)
    }

    fn new_tests(&mut self) -> Result<Vec<Witness>> {
        let quick = Vec::from_iter(self.open.iter().copied().filter(|it| !self.slow.contains(it)));
        // An input for the mutant that is hardest to show, as at a boundary, often shows those beside it.
        let mut leads = Vec::from_iter(self.open.iter().copied());
        leads.sort_by_key(|&it| {
            Reverse(self.search.progress[it].reached / self.search.progress[it].finds.max(1))
        });
        let (mut all, mut attempts) = (Vec::new(), HashMap::new());
        loop {
            let mut goals = self.next_wave(&leads, &mut attempts);
            if goals.is_empty() {
                all.sort_by_cached_key(|it: &Witness| {
                    self.clutter(&it.input, self.mutants[self.positions[&it.lead]], false)
                });
                return Ok(without_needless(all));
            }
            self.shrink(&mut goals)?;
            goals.iter_mut().for_each(|goal| goal.mutants.extend(&quick));
            let witnesses = self.witnesses(&goals)?;
            self.close(&witnesses);
            all.extend(witnesses);
        }
    }

    fn close(&mut self, witnesses: &[Witness]) {
        for kill in witnesses.iter().flat_map(|it| &it.kills) {
            self.open.remove(&self.positions[&kill.id]);
        }
    }

    /// The plainest input for each of some mutants. It is shrunk for that one alone, as an input that does
    /// many things at once is about none of them.
    fn next_wave(&self, leads: &[usize], attempts: &mut HashMap<usize, usize>) -> Vec<Goal> {
        let line = |at: usize| (&self.mutants[at].file, self.mutants[at].location.start.line);
        let function = |at: usize| (&self.mutants[at].file, &self.mutants[at].function);
        let mut goals = Vec::<Goal>::new();
        for &lead in leads.iter().filter(|it| self.open.contains(it)) {
            let near = Vec::from_iter(
                goals.iter().map(|it| it.mutants[0]).filter(|&it| function(it) == function(lead)),
            );
            let attempt = attempts.entry(lead).or_default();
            let is_crowded = near.len() == WAVE_PER_FUNCTION || near.iter().any(|&it| line(it) == line(lead));
            if goals.len() == WAVE || is_crowded || *attempt == MOST_ATTEMPTS {
                continue;
            }
            let kills_it = |find: &&Find| find.kills.iter().any(|it| it.id == self.mutants[lead].id);
            let mut finds = Vec::from_iter(self.search.finds.iter().filter(kills_it));
            // Of each sketch only the lightest is written out to be compared, and a few more to fall back on.
            finds.sort_by_cached_key(|it| weight(self.program.plan, &it.input));
            let mut sketches = HashSet::new();
            finds.retain(|it| sketches.insert(it.input.sketch) || sketches.len() == 1);
            finds.truncate(MOST_COMPARED);
            finds.sort_by_cached_key(|it| {
                let is_vague =
                    it.kills.iter().any(|kill| kill.id == self.mutants[lead].id && kill.may_be_in_steps);
                self.clutter(&it.input, self.mutants[lead], is_vague) + WEAKNESS * u64::from(it.is_weak)
            });
            if let Some(find) = finds.get(*attempt) {
                goals.push(Goal { input: find.input.clone(), mutants: vec![lead] });
            }
            *attempt += 1;
        }
        goals
    }

    /// How hard its test would be to read. One that grows from a test near the mutant fits in best.
    fn clutter(&self, input: &Input, mutant: &Mutant, is_vague: bool) -> u64 {
        let (Program { plan, source, .. }, sketch) = (self.program, self.program.plan.sketch(input));
        let code = plan.code(input);
        let package = &source.crates[sketch.place.scope.krate].package;
        let mut own = source.crates.iter().filter(|it| it.package == *package).flat_map(|it| &it.files);
        let compares = [" < ", " > "].iter().any(|it| sketch.subject(input).contains(it));
        let penalties = [
            (sketch.is_slow, 5_000),
            (is_vague && (code.contains("; ") || code.contains(".unwrap().")), 1_500),
            (!sketch.is_from_test, 250),
            (!own.any(|it| it.name == mutant.file), 400),
            (sketch.place.scope.file != mutant.file, 350),
            (!code.contains(mutant.function.rsplit("::").next().unwrap_or_default()), 120),
            (input.is_huge(), 300),
            (compares && !mutant.function.ends_with("cmp"), 600),
            (code.contains("format!"), 300),
            // Such a variable is what remains of a loop.
            ([" = 0; ", " = 1; "].iter().any(|it| code.contains(it)), 600),
            (!sketch.is_from_test && (code.contains(".collect::<") || code.contains(".clone()")), 200),
        ];
        let penalty: u64 = penalties.iter().filter(|(applies, _)| *applies).map(|(_, penalty)| penalty).sum();
        weight(plan, input) / 3 + 3 * code.len() as u64 + penalty
    }

    /// The kills of a run that a test can claim.
    fn claimable(&self, input: &Input, run: Option<Run>) -> (Vec<Fact>, Vec<Kill>) {
        let sketch = self.program.plan.sketch(input);
        let is_shunned =
            |run: &Run| self.search.shunned.iter().any(|it| it.rules_out(sketch, input, &run.sites));
        let Some(Run { outcome, mut evidence, .. }) = run.filter(|run| !is_shunned(run)) else {
            return Default::default();
        };
        evidence.retain(|kill| kill.facts.iter().any(|&at| outcome.facts()[at].is_readable()));
        (outcome.facts().into(), evidence)
    }

    fn witnesses(&self, goals: &[Goal]) -> Result<Vec<Witness>> {
        let jobs = Vec::from_iter(goals.iter().map(|it| (it.input.clone(), &*it.mutants)));
        let runs =
            self.program.run_each(&jobs, self.mutants, true, self.deadline.max(Instant::now()) + GRACE)?;
        let witness = |(goal, run): (&Goal, Option<Run>)| {
            let ((facts, mut kills), lead) =
                (self.claimable(&goal.input, run), self.mutants[goal.mutants[0]].id);
            // How a value prints has no place in a test of how it is computed.
            let only_prints = |kill: &Kill| kill.facts.iter().all(|&at| facts[at].is_text());
            if kills.iter().any(|kill| kill.id == lead && !only_prints(kill)) {
                kills.retain(|kill| !only_prints(kill));
            }
            Witness { input: goal.input.clone(), facts, kills, lead, extends: false }
        };
        Ok(goals.iter().zip(runs).map(witness).filter(|it| !it.kills.is_empty()).collect())
    }

    fn shrink(&self, goals: &mut [Goal]) -> Result<()> {
        let candidates = |goal: &Goal| {
            let mut all = simpler(self.program.plan, &goal.input);
            // What is of no use at all is taken out however late it is.
            let is_late = Instant::now() >= self.deadline || self.slow.contains(&goal.mutants[0]);
            all.retain(|it| {
                self.program.can_run(it) && (!is_late || self.program.plan.only_leaves_out(it, &goal.input))
            });
            all.truncate(if self.slow.contains(&goal.mutants[0]) { 2 } else { MOST_CANDIDATES });
            all.reverse();
            all
        };
        let mut untried = Vec::from_iter(goals.iter().map(candidates));
        while untried.iter().any(|all| !all.is_empty()) && Instant::now() < self.deadline + GRACE {
            let (mut owners, mut jobs) = (Vec::new(), Vec::new());
            for (at, all) in untried.iter_mut().enumerate() {
                for input in all.drain(all.len().saturating_sub(CANDIDATES)..).rev() {
                    owners.push(at);
                    jobs.push((input, &*goals[at].mutants));
                }
            }
            let runs = self.program.run_each(&jobs, self.mutants, false, self.deadline + GRACE)?;
            let mut improved = HashMap::new();
            for ((at, (input, wanted)), run) in owners.into_iter().zip(jobs).zip(runs) {
                if self.claimable(&input, run).1.len() == wanted.len() {
                    improved.entry(at).or_insert(input);
                }
            }
            for (at, input) in improved {
                goals[at].input = input;
                untried[at] = candidates(&goals[at]);
            }
        }
        Ok(())
    }
}

/// Greedily, and among equals in the given order.
fn cover(mut all: Vec<Witness>) -> Vec<Witness> {
    let mut chosen = Vec::new();
    while let Some(at) = (0..all.len()).min_by_key(|&at| Reverse(all[at].kills.len())) {
        let best = all.remove(at);
        for other in &mut all {
            other.kills.retain(|kill| best.kills.iter().all(|it| it.id != kill.id));
        }
        all.retain(|it| !it.kills.is_empty());
        chosen.push(best);
    }
    chosen
}

/// Leaves out, from the last on, each that kills nothing but what others do. A mutant then goes to the one
/// that was made for it, or else to the first that kills it.
fn without_needless(mut all: Vec<Witness>) -> Vec<Witness> {
    let mut killers = HashMap::<Id, usize>::new();
    all.iter().flat_map(|it| &it.kills).for_each(|kill| *killers.entry(kill.id).or_default() += 1);
    for at in (0..all.len()).rev() {
        if all[at].kills.iter().all(|kill| killers[&kill.id] > 1) {
            all.remove(at).kills.iter().for_each(|kill| *killers.entry(kill.id).or_default() -= 1);
        }
    }
    let kills_lead = |it: &&Witness| it.kills.iter().any(|kill| kill.id == it.lead);
    let mut taken = HashSet::<_>::from_iter(all.iter().filter(kills_lead).map(|it| it.lead));
    for Witness { kills, lead, .. } in &mut all {
        kills.retain(|kill| kill.id == *lead || taken.insert(kill.id));
        kills.sort_by_key(|kill| kill.id != *lead);
    }
    all.sort_by_key(|it| Reverse(it.kills.len()));
    all
}
