//! From all that was found, a few small inputs that kill as much as all of them.

use super::{
    Find, Search,
    batch::{Aim, Job},
    fits,
    simplify::{simpler, weight},
};
use crate::{error::Result, suggest::test::viewed};
use mutest_core::switch::trial::View;
use std::{cmp::Reverse, collections::BTreeSet, sync::Arc, time::Instant};

/// How many simpler inputs one find tries at a time.
const CANDIDATES: usize = 100;

/// Those that kill the most come first. Each lists only the mutants that no earlier one kills.
pub fn choose(search: &Search, most: usize, deadline: Instant) -> Result<Vec<Find>> {
    let found =
        Arc::new(Vec::from_iter(BTreeSet::from_iter(search.finds.iter().flat_map(|it| it.kills.clone()))));
    let mut finds = search.finds.clone();
    // The search stops trying a mutant once it has inputs, so it does not know all that each kills.
    let halfway = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
    finds.sort_by_key(|find| Reverse(find.kills.len()));
    complete(search, &mut finds, &found, halfway)?;
    let mut chosen = cover(search, &finds, most);
    shrink(search, &mut chosen, deadline)?;
    complete(search, &mut chosen, &found, deadline)?;
    Ok(cover(search, &chosen, most))
}

fn job(find: &Find, mutants: &Arc<Vec<u64>>) -> Job {
    Job { sketch: find.sketch, view: Some(find.view), input: find.input.clone(), mutants: mutants.clone() }
}

fn complete(search: &Search, finds: &mut [Find], mutants: &Arc<Vec<u64>>, deadline: Instant) -> Result<()> {
    let jobs = Vec::from_iter(finds.iter().map(|find| job(find, mutants)));
    for (find, outcome) in finds.iter_mut().zip(search.runner.run(&jobs, Aim::EveryKill, deadline)?) {
        find.kills.extend(outcome.unwrap_or_default().kills);
        find.kills.sort_unstable();
        find.kills.dedup();
    }
    Ok(())
}

/// Greedily, and then without those that the later choices made needless.
fn cover(search: &Search, finds: &[Find], most: usize) -> Vec<Find> {
    let greedy = |finds: Vec<&Find>, most| {
        let (mut killed, mut chosen) = (BTreeSet::new(), Vec::new());
        while chosen.len() < most {
            let news =
                |find: &Find| Vec::from_iter(find.kills.iter().copied().filter(|it| !killed.contains(it)));
            let best = finds.iter().min_by_key(|find| (Reverse(news(find).len()), clutter(search, find)));
            let Some((best, kills)) =
                best.map(|&best| (best, news(best))).filter(|(_, kills)| !kills.is_empty())
            else {
                break;
            };
            killed.extend(kills.iter().copied());
            chosen.push((best.clone(), kills));
        }
        chosen
    };
    let mut chosen =
        Vec::from_iter(greedy(finds.iter().collect(), most * 2).into_iter().map(|(find, _)| find));
    for at in (0..chosen.len()).rev() {
        let is_shared = |mutant: &u64| chosen.iter().filter(|find| find.kills.contains(mutant)).count() > 1;
        if chosen[at].kills.iter().all(is_shared) {
            chosen.remove(at);
        }
    }
    greedy(chosen.iter().collect(), most).into_iter().map(|(find, kills)| Find { kills, ..find }).collect()
}

/// How hard a test would be to read. The `Debug` of a struct also shows what is private.
fn clutter(search: &Search, find: &Find) -> u64 {
    let shows_fields = find.view == View::Debug && find.observed.0.contains(" { ");
    let code =
        search.sketches[&find.sketch].length() + viewed("", find.view, "").len() + find.observed.0.len();
    weight(&find.input) + 8 * code as u64 + 2_000 * u64::from(shows_fields)
}

fn shrink(search: &Search, finds: &mut [Find], deadline: Instant) -> Result<()> {
    let candidates = |find: &Find| {
        let all = simpler(&find.input).into_iter().filter(|input| fits(input, &search.shapes[&find.sketch]));
        Vec::from_iter(all.rev())
    };
    let mut untried = Vec::from_iter(finds.iter().map(candidates));
    while untried.iter().any(|all| !all.is_empty()) {
        let mut jobs = Vec::new();
        for (at, all) in untried.iter_mut().enumerate() {
            let mutants = Arc::new(finds[at].kills.clone());
            let next = all.drain(all.len().saturating_sub(CANDIDATES)..).rev();
            jobs.extend(next.map(|input| (at, Job { input, ..job(&finds[at], &mutants) })));
        }
        let (owners, jobs): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
        let mut improved = BTreeSet::new();
        for ((at, job), outcome) in
            owners.into_iter().zip(&jobs).zip(search.runner.run(&jobs, Aim::FirstToKillAll, deadline)?)
        {
            let Some(outcome) = outcome else { return Ok(()) };
            let Some(smaller) = Find::of(job, outcome).filter(|it| it.kills == finds[at].kills) else {
                continue;
            };
            if improved.insert(at) {
                untried[at] = candidates(&smaller);
                finds[at] = smaller;
            }
        }
    }
    Ok(())
}
