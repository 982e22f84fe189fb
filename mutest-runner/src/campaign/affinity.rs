//! Which tests seem to be about the code around a mutant.
//!
//! Every test of a program may pass through its parser of flags, but few take the branch for one flag, or give
//! it an unusual value. Those few are the likely killers of the mutants near that branch.

use super::{trace::Visit, traced::Campaign};
use mutest_core::mutant::Mutant;
use std::collections::{HashMap, HashSet};

/// How many sites count as near.
const NEIGHBOURS: usize = 16;
/// By how much each further one counts less.
const FADING: f64 = 0.3;

/// By test, a factor up to 1 on its chance to kill this mutant. It has each test that reaches the mutant.
pub fn of_tests(campaign: &Campaign, mutant: &Mutant) -> HashMap<usize, f64> {
    let sites = nearest_sites(campaign, mutant);
    from_visits(sites.into_iter().map(|site| campaign.trace.visits(site)))
}

/// Its own comes first.
fn nearest_sites(campaign: &Campaign, mutant: &Mutant) -> Vec<u64> {
    let catalog = campaign.catalogs.iter().find(|catalog| catalog.file == mutant.file);
    let all = catalog.map_or(&[][..], |catalog| &catalog.mutants);
    let (before, after) = all.split_at(all.partition_point(|other| other.location < mutant.location));
    // A site has several mutants.
    let most = NEIGHBOURS * 4;
    let mut near = Vec::from_iter(before.iter().rev().take(most).chain(after.iter().take(most)));
    near.sort_by_key(|other| other.location.start.line.abs_diff(mutant.location.start.line));
    let mut seen = HashSet::new();
    let sites = [mutant].into_iter().chain(near).map(|it| it.switching.site);
    sites.filter(|&site| seen.insert(site)).take(NEIGHBOURS).collect()
}

/// At each site, the tests that saw the same share one point.
fn from_visits<'a>(nearest_first: impl Iterator<Item = &'a [Visit]>) -> HashMap<usize, f64> {
    let mut points = HashMap::<usize, f64>::new();
    for (rank, visits) in nearest_first.enumerate() {
        let mut alike = HashMap::<_, u32>::new();
        for visit in visits {
            *alike.entry(visit.sight()).or_default() += 1;
        }
        for visit in visits {
            if rank == 0 || points.contains_key(&visit.test) {
                let share = 1.0 / f64::from(alike[&visit.sight()]);
                *points.entry(visit.test).or_default() += share / (1.0 + rank as f64 * FADING);
            }
        }
    }
    let most = points.values().copied().fold(0.0, f64::max);
    // The root leaves a test's time and its record their say.
    points.into_iter().map(|(test, points)| (test, (points / most).sqrt())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use mutest_core::switch::record::Record;

    fn visits(results: &[(usize, u64)]) -> Vec<Visit> {
        results
            .iter()
            .map(|&(test, results)| Visit::new(test, &Record { results, ..Record::default() }))
            .collect()
    }

    #[test]
    fn a_test_leads_that_saw_something_unusual_or_is_alone_in_a_branch_nearby() {
        let own = visits(&[(0, 5), (1, 5), (2, 5), (3, 6), (4, 5)]);
        let branch = visits(&[(1, 5), (9, 6)]);
        let affinity = from_visits([&own[..], &branch].into_iter());
        assert!(affinity[&1] > affinity[&0] && affinity[&3] > affinity[&0], "{affinity:?}");
        assert_eq!((affinity[&0], affinity.get(&9)), (affinity[&4], None));
        assert!(affinity.values().all(|it| (0.1..=1.0).contains(it)));
    }
}
