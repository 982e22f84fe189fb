//! From all that was found, the assertions and the few small inputs that kill as much as all of it.

use super::Request;
use crate::{
    error::Result,
    output,
    search::{
        Fact, Find, Input, Kill, Program, Run, Search, code, more_direct, one_step_from, simpler, weight,
    },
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
const SLOW_CANDIDATES: usize = 2;
const MOST_CANDIDATES: usize = 600;
/// How many of a mutant's inputs are tried if they do not bear a second look.
const MOST_ATTEMPTS: usize = 3;
/// How many of them are shrunk side by side, since shrinking can get stuck.
const RIVALS: usize = 3;
/// So much more clutter is better than one more test.
const BEARABLE_CLUTTER: u64 = 500;
const MOST_REPEATED_MESSAGES: usize = 4;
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
    half_time: Instant,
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
    let half_time = deadline - deadline.saturating_duration_since(Instant::now()) / 2;
    let mut chooser = Chooser { program, search, mutants, positions, deadline, half_time, open, slow };
    let mut chosen = chooser.assertions(request)?;
    chosen.extend(chooser.new_tests()?);
    chosen.truncate(request.most_tests);
    spare_common_messages(&mut chosen);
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
        let mut all = self.witnesses(&Vec::from_iter(self.search.finds.iter().filter_map(goal)))?;
        all.iter_mut().for_each(|it| self.keep_to_the_test(it));
        all.retain(|it| !it.kills.is_empty());
        let mut chosen = cover(all);
        chosen.iter_mut().for_each(|it| it.extends = true);
        self.close(&chosen);
        Ok(chosen)
    }

    /// Takes away what would repeat one of the test's assertions, or bring printing into a test of values.
    fn keep_to_the_test(&self, Witness { input, facts, kills, .. }: &mut Witness) {
        let sketch = self.program.plan.sketch(input);
        let Some((test, _)) = sketch.extended_function(input, self.program.source) else { return };
        let body = code::on_one_line(&test.body);
        let prints = ["to_string()", "format!"].iter().any(|it| body.contains(it));
        let is_compared = body.contains(&format!("assert_eq!({},", sketch.subject(input)));
        // With several values of its own, a call is about something else.
        let known = code::numbers(&body);
        if code::numbers(&sketch.subject(input)).iter().filter(|it| !known.contains(it)).count() > 1 {
            return kills.clear();
        }
        let fits = |fact: &Fact| if fact.is_text() { prints } else { !is_compared };
        for kill in kills.iter_mut() {
            kill.facts.retain(|&at| fits(&facts[at]));
        }
        kills.retain(|kill| kill.is_readable(facts));
    }

    fn new_tests(&mut self) -> Result<Vec<Witness>> {
        let quick = Vec::from_iter(self.open.iter().copied().filter(|it| !self.slow.contains(it)));
        // An input for the mutant that is hardest to show, as at a boundary, often shows those beside it.
        let mut leads = Vec::from_iter(self.open.iter().copied());
        leads.sort_by_key(|&it| {
            Reverse(self.search.progress[it].reached / self.search.progress[it].finds.max(1))
        });
        // A huge number may be a size, at which one input takes the time of all the others.
        let (costly, cheap): (Vec<_>, Vec<_>) =
            leads.into_iter().partition(|&lead| self.slow.contains(&lead) || self.has_only_huge_inputs(lead));
        let mut all = self.tests_for(&cheap, &quick)?;
        all.extend(self.tests_for(&costly, &quick)?);
        all.sort_by_cached_key(|it| self.reading_cost(&it.input, self.positions[&it.lead]));
        Ok(without_needless(all))
    }

    /// Each is also tried with the `quick` mutants.
    fn tests_for(&mut self, leads: &[usize], quick: &[usize]) -> Result<Vec<Witness>> {
        let (mut all, mut attempts) = (Vec::new(), HashMap::new());
        loop {
            let mut goals = self.next_wave(leads, &mut attempts);
            if goals.is_empty() {
                return Ok(all);
            }
            self.shrink(&mut goals)?;
            goals.sort_by_cached_key(|it| (it.mutants[0], self.reading_cost(&it.input, it.mutants[0])));
            goals.dedup_by_key(|it| it.mutants[0]);
            goals.iter_mut().for_each(|goal| goal.mutants.extend(quick));
            let mut witnesses = self.witnesses(&goals)?;
            witnesses.iter_mut().for_each(|it| self.leave_to_plainer_tests(it));
            self.close(&witnesses);
            for Goal { input, mutants } in goals.iter().filter(|it| self.open.contains(&it.mutants[0])) {
                let (id, code) = (self.mutants[mutants[0]].id, self.program.plan.code(input));
                output::log(format_args!("that on a second look this does not kill {id}: {code}"));
            }
            let across = self.across_limits(&witnesses, quick)?;
            self.close(&across);
            all.extend(witnesses.into_iter().chain(across));
        }
    }

    /// The same inputs with a number one step on, where that shows more of the same line. The two sides of a
    /// limit then differ in nothing else.
    fn across_limits(&self, witnesses: &[Witness], quick: &[usize]) -> Result<Vec<Witness>> {
        let is_open_beside = |mutant: usize, lead: &Id| {
            self.open.contains(&mutant) && self.share_a_line(mutant, self.positions[lead])
        };
        let mut goals = Vec::new();
        for Witness { input, lead, .. } in witnesses {
            let Some(&first) = quick.iter().find(|&&it| is_open_beside(it, lead)) else { continue };
            let goal = |input| Goal { input, mutants: [&[first], quick].concat() };
            goals.extend(one_step_from(self.program.plan, input).into_iter().map(goal));
        }
        let with_own_lead = |mut witness: Witness| {
            let kill =
                witness.kills.iter().find(|it| is_open_beside(self.positions[&it.id], &witness.lead))?;
            let mutant = self.positions[&kill.id];
            let weakness = self.search.weakness(&witness.input, kill, &witness.facts);
            let is_plain =
                self.search.clutter(&witness.input, mutant) + weakness <= self.most_clutter(mutant);
            witness.lead = kill.id;
            self.leave_to_plainer_tests(&mut witness);
            is_plain.then_some(witness)
        };
        Ok(self.witnesses(&goals)?.into_iter().filter_map(with_own_lead).collect())
    }

    fn share_a_line(&self, one: usize, other: usize) -> bool {
        let (one, other) = (self.mutants[one], self.mutants[other]);
        one.file == other.file && one.location.start.line == other.location.start.line
    }

    fn most_clutter(&self, mutant: usize) -> u64 {
        self.search.least_clutter(mutant).unwrap_or_default() + BEARABLE_CLUTTER
    }

    /// Gives up the mutants that it kills in passing, if they have a much plainer input.
    fn leave_to_plainer_tests(&self, Witness { input, kills, lead, .. }: &mut Witness) {
        kills.retain(|kill| {
            let mutant = self.positions[&kill.id];
            kill.id == *lead || self.search.clutter(input, mutant) <= self.most_clutter(mutant)
        });
    }

    fn close(&mut self, witnesses: &[Witness]) {
        for kill in witnesses.iter().flat_map(|it| &it.kills) {
            self.open.remove(&self.positions[&kill.id]);
        }
    }

    /// The plainest input for each of some mutants. It is shrunk for that one alone, as an input that does
    /// many things at once is about none of them.
    fn next_wave(&self, leads: &[usize], attempts: &mut HashMap<usize, usize>) -> Vec<Goal> {
        let function = |at: usize| (&self.mutants[at].file, &self.mutants[at].function);
        let (mut goals, mut chosen) = (Vec::new(), Vec::<usize>::new());
        for &lead in leads.iter().filter(|it| self.open.contains(it)) {
            let near = Vec::from_iter(chosen.iter().copied().filter(|&it| function(it) == function(lead)));
            let attempt = attempts.entry(lead).or_default();
            let is_crowded =
                near.len() == WAVE_PER_FUNCTION || near.iter().any(|&it| self.share_a_line(it, lead));
            if chosen.len() == WAVE || is_crowded || *attempt == MOST_ATTEMPTS {
                continue;
            }
            let has_time = Instant::now() < self.half_time && !self.slow.contains(&lead);
            let mut inputs = self.plainest_inputs(lead);
            if *attempt > 0 {
                // What spoilt one input is likely to spoil all of its sketch.
                let mut sketches = HashSet::new();
                inputs.sort_by_cached_key(|it| !sketches.insert(it.sketch));
            }
            let rivals =
                inputs.into_iter().skip(*attempt).take(if has_time && *attempt == 0 { RIVALS } else { 1 });
            goals.extend(rivals.map(|input| Goal { input: input.clone(), mutants: vec![lead] }));
            chosen.push(lead);
            *attempt += 1;
        }
        goals
    }

    /// Each with its clutter.
    fn inputs_of(&self, mutant: usize) -> impl Iterator<Item = (&Input, u64)> {
        let id = self.mutants[mutant].id;
        self.search.finds.iter().filter_map(move |it| Some((&it.input, *it.clutter.get(&id)?)))
    }

    fn has_only_huge_inputs(&self, mutant: usize) -> bool {
        self.inputs_of(mutant).all(|(input, _)| input.is_huge())
    }

    fn plainest_inputs(&self, mutant: usize) -> Vec<&Input> {
        let mut finds = Vec::from_iter(self.inputs_of(mutant));
        if !self.has_only_huge_inputs(mutant) {
            finds.retain(|(input, _)| !self.search.has_huge_size(input));
        }
        finds.sort_by_cached_key(|(input, clutter)| clutter + self.weight(input));
        finds.into_iter().map(|(input, _)| input).collect()
    }

    fn reading_cost(&self, input: &Input, mutant: usize) -> u64 {
        self.search.clutter(input, mutant) + self.weight(input)
    }

    /// The values count for less than the form, as they are still to be shrunk.
    fn weight(&self, input: &Input) -> u64 {
        let literals = code::length_of_literals(&self.program.plan.code(input)) as u64;
        weight(self.program.plan, input) / 3 + 3 * literals
    }

    /// The kills of a run that a test can claim.
    fn claimable(&self, input: &Input, run: Option<Run>) -> (Vec<Fact>, Vec<Kill>) {
        let sketch = self.program.plan.sketch(input);
        let is_shunned =
            |run: &Run| self.search.shunned.iter().any(|it| it.rules_out(sketch, input, &run.sites));
        let Some(Run { outcome, mut evidence, .. }) = run.filter(|run| !is_shunned(run)) else {
            return Default::default();
        };
        evidence.retain(|kill| kill.is_readable(outcome.facts()));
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

    /// A simpler input must not pin less than that.
    fn weakness_of_find(&self, Goal { input, mutants }: &Goal) -> u64 {
        let find = self.search.finds.iter().filter(|it| it.input == *input);
        let clutter = find.filter_map(|it| it.clutter.get(&self.mutants[mutants[0]].id)).next();
        clutter.map_or(u64::MAX, |clutter| clutter - self.search.clutter(input, mutants[0]))
    }

    fn shrink(&self, goals: &mut [Goal]) -> Result<()> {
        let candidates = |goal: &Goal| {
            let mut all = simpler(self.program.plan, &goal.input);
            // What is of no use at all is taken out however late it is.
            let is_slow = self.slow.contains(&goal.mutants[0]);
            let is_late = Instant::now() >= if is_slow { self.half_time } else { self.deadline };
            all.retain(|it| {
                self.program.can_run(it) && (!is_late || self.program.plan.only_leaves_out(it, &goal.input))
            });
            all.truncate(if is_slow && is_late { SLOW_CANDIDATES } else { MOST_CANDIDATES });
            all.reverse();
            all
        };
        let mut untried = Vec::from_iter(goals.iter().map(candidates));
        // These may be heavier, so they are tried only once, and first.
        for (goal, all) in
            goals.iter().zip(&mut untried).filter(|(it, _)| !self.slow.contains(&it.mutants[0]))
        {
            let (Program { plan, source, .. }, lead) = (self.program, self.mutants[goal.mutants[0]]);
            all.extend(more_direct(plan, source, &goal.input, lead).into_iter().rev());
        }
        let mut bearable = Vec::from_iter(goals.iter().map(|goal| self.weakness_of_find(goal)));
        while untried.iter().any(|all| !all.is_empty()) && Instant::now() < self.deadline + GRACE {
            let (mut owners, mut jobs) = (Vec::new(), Vec::new());
            for (at, all) in untried.iter_mut().enumerate() {
                let is_slow = self.slow.contains(&goals[at].mutants[0]);
                let count = if is_slow { SLOW_CANDIDATES } else { CANDIDATES };
                if is_slow && Instant::now() >= self.deadline {
                    all.drain(..all.len().saturating_sub(count));
                }
                for input in all.drain(all.len().saturating_sub(count)..).rev() {
                    owners.push(at);
                    jobs.push((input, &*goals[at].mutants));
                }
            }
            let runs = self.program.run_each(&jobs, self.mutants, false, self.deadline + GRACE)?;
            let mut improved = HashMap::new();
            for ((at, (input, wanted)), run) in owners.into_iter().zip(jobs).zip(runs) {
                let (facts, kills) = self.claimable(&input, run);
                if improved.contains_key(&at) || kills.len() < wanted.len() {
                    continue;
                }
                let weakness = self.search.weakness(&input, &kills[0], &facts);
                if weakness <= bearable[at] {
                    bearable[at] = weakness;
                    improved.insert(at, input);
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

/// A message that many inputs get tells nothing of each, so it is enough that they fail.
fn spare_common_messages(all: &mut [Witness]) {
    let message = |facts: &[Fact]| facts.iter().position(|it| it.is_text() && it.path.contains("err()"));
    let mut counts = HashMap::<String, usize>::new();
    for Witness { facts, .. } in all.iter() {
        message(facts).into_iter().for_each(|at| *counts.entry(facts[at].value.clone()).or_default() += 1);
    }
    for Witness { facts, kills, .. } in all {
        let Some(text) = message(facts).filter(|&at| counts[&facts[at].value] > MOST_REPEATED_MESSAGES)
        else {
            continue;
        };
        for kill in kills.iter_mut().filter(|kill| kill.facts.iter().any(|&at| facts[at].is_presence())) {
            kill.facts.retain(|&at| at != text);
        }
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
