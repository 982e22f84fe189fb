//! The order in which mutants are judged.

use super::{judge::Judge, traced::Campaign};
use mutest_core::mutant::{Digest, Mutant};

/// 2⁶⁴ divided by the golden ratio. However many of its multiples are taken, they lie evenly.
const GOLDEN_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// Takes and gives indices into `mutants`.
pub fn arrange(judge: &Judge, mutants: &[&Mutant], mut indices: Vec<usize>) -> Vec<usize> {
    let Campaign { pool, trace, .. } = judge.campaign;
    if pool.settings.time.is_none() {
        // What may take long goes first, so that no core sits idle at the end.
        indices.sort_by_cached_key(|&index| {
            let site = mutants[index].switching.site;
            let needs_slot =
                trace.visits(site).iter().any(|visit| pool.states[visit.test].lock().uses_service);
            std::cmp::Reverse((needs_slot, mutants[index].switching.function.loops, trace.most_steps(site)))
        });
        return indices;
    }
    let (free, mut costly): (Vec<_>, _) =
        indices.iter().partition(|&&index| judge.without_running(mutants[index]).is_some());
    spread(&mut costly, mutants, pool.settings.seed);
    [free, costly].concat()
}

/// Wherever it is cut, the first part is a fair sample: every mutant has the same chance to be in it,
/// and each file and function gets close to its share.
fn spread(indices: &mut Vec<usize>, mutants: &[&Mutant], seed: u64) {
    let draw = |bits: u64| Digest::of([seed.to_le_bytes(), bits.to_le_bytes()]).bits();
    // Shuffled within each function, so that no step falls in with the order of the operators.
    indices.sort_by_cached_key(|&index| {
        let Mutant { file, function, id, .. } = mutants[index];
        (file, function, draw(id.bits()))
    });
    let turns = std::iter::successors(Some(draw(0) << 16), |turn| Some(turn.wrapping_add(GOLDEN_STEP)));
    let mut by_turn: Vec<_> = turns.zip(indices.drain(..)).collect();
    by_turn.sort_unstable();
    indices.extend(by_turn.into_iter().map(|(_, index)| index));
}

#[cfg(test)]
mod tests {
    use super::*;
    use mutest_core::instrument::{Facts, Options, instrument};

    #[test]
    fn any_first_part_gives_each_file_its_share_and_follows_the_seed() {
        let file = |(name, functions): (&str, usize)| {
            let function = |number| format!("fn f{number}(a: u8, b: u8) -> bool {{ a + 1 < b }}\n");
            let source: String = (0..functions).map(function).collect();
            instrument(&source, &Options::new(name, "switch", &Facts::default())).unwrap().catalog
        };
        let catalogs = [("a.rs", 40), ("b.rs", 5), ("c.rs", 15)].map(file);
        let mutants: Vec<_> = catalogs.iter().flat_map(|catalog| &catalog.mutants).collect();
        let order = |seed| {
            let mut indices = (0..mutants.len()).collect();
            spread(&mut indices, &mutants, seed);
            indices
        };
        assert!(order(1) == order(1) && order(1) != order(2));
        for (seed, taken) in (0..20).flat_map(|seed| [(seed, 12), (seed, 60), (seed, 200)]) {
            let first: Vec<_> = order(seed)[..taken].iter().map(|&index| mutants[index]).collect();
            for catalog in &catalogs {
                let held = first.iter().filter(|mutant| mutant.file == catalog.file).count();
                let share = taken * catalog.mutants.len() / mutants.len();
                assert!(held.abs_diff(share) <= 3, "{held} of {} for a share of {share}", catalog.file);
            }
            let functions =
                std::collections::HashSet::<_>::from_iter(first.iter().map(|it| (&it.file, &it.function)));
            assert!(functions.len() * 4 >= taken.min(60) * 3, "{} in {taken}", functions.len());
        }
    }
}
