//! `--shard K/N`: one of N equal parts of a run.

use mutest_core::mutant::Mutant;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    /// From 1.
    pub index: u32,
    pub count: u32,
}

impl Shard {
    /// Deals the mutants out like cards: neighbours cost about the same, so the shards do too.
    pub fn of(self, mut mutants: Vec<&Mutant>) -> Vec<&Mutant> {
        mutants.sort_by_key(|mutant| (mutant.skipped.is_some(), &mutant.file, mutant.location, mutant.id));
        mutants.into_iter().skip(self.index as usize - 1).step_by(self.count as usize).collect()
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("a shard is K/N with K from 1 to N, such as 1/4".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::samples::catalogs;

    #[test]
    fn shards_count_from_one() {
        assert_eq!("4/4".parse(), Ok(Shard { index: 4, count: 4 }));
        for text in ["0/4", "5/4", "1/0", "1", "1/2/3", "-1/2", "a/b", ""] {
            assert!(text.parse::<Shard>().unwrap_err().contains("from 1 to N"));
        }
    }

    #[test]
    fn shards_are_an_even_partition_whatever_the_order() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mutants = "x=killed y=skipped z=killed ".repeat(random.usize(..15));
            let catalogs = catalogs(&format!("a.rs f: {mutants}w=killed; b.rs g: x=killed"));
            let mut all: Vec<_> = catalogs.iter().flat_map(|catalog| &catalog.mutants).collect();
            let count = random.u32(1..9);
            let deal = |index| {
                random.shuffle(&mut all);
                Shard { index, count }.of(all.clone())
            };
            let shards: Vec<_> = (1..=count).map(deal).collect();
            let sizes = shards.iter().map(|shard| shard.iter().filter(|it| it.skipped.is_none()).count());
            assert!(sizes.clone().max().unwrap() - sizes.min().unwrap() <= 1, "seed {seed}");
            let mut dealt = shards.concat();
            dealt.sort_by_key(|mutant| mutant.id);
            all.sort_by_key(|mutant| mutant.id);
            assert_eq!(dealt, all, "seed {seed}");
        }
    }
}
