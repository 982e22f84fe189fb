//! Which mutants a run takes, and why it leaves the others out.

use super::shard::Shard;
use crate::{
    name_filter::admits_function,
    rebuildable::rebuildable,
    report::{Omission, Omitted, OmittedMutant, Shards, count},
    settings::Settings,
};
use mutest_core::mutant::{Catalog, Digest, Id, Mutant};
use std::{
    collections::{BTreeMap, HashSet},
    fmt,
};

pub struct Plan {
    taken: HashSet<Id>,
    pub omitted: Vec<Omitted>,
    /// Its caller knows the sources.
    pub shards: Option<Shards>,
    /// Whether no shard takes any mutant, not even a skipped one.
    pub is_empty: bool,
    /// How many mutants all the shards together try, which the skipped ones are not.
    pub tried: usize,
    /// How many more they would try with `--rebuild`.
    pub need_rebuild: usize,
    /// A gate would count these as lost if they survived.
    pub former_kills: HashSet<Id>,
}

impl Plan {
    pub fn new(
        catalogs: &[Catalog],
        settings: &Settings,
        is_asked: &dyn Fn(&Mutant) -> bool,
        shard: Option<Shard>,
    ) -> Self {
        let (mut taken, mut omitted, mut need_rebuild) = (Vec::new(), Vec::new(), 0);
        for catalog in catalogs {
            let is_excluded = settings.excludes_file(&catalog.file);
            let omission = |mutant: &Mutant| {
                if is_excluded || !is_chosen_by_name(settings, catalog, mutant) {
                    Some(Omission::Excluded)
                } else if !settings.operators.contains(&mutant.operator) {
                    Some(Omission::Operator)
                } else {
                    (!is_asked(mutant)).then_some(Omission::NotAsked)
                }
            };
            let waiting =
                rebuildable(catalog).into_iter().filter(|it| !settings.rebuild && it.skipped.is_none());
            need_rebuild += waiting.filter(|mutant| omission(mutant).is_none()).count();
            let mut left_out: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for mutant in &catalog.mutants {
                let Some(reason) = omission(mutant) else {
                    taken.push(mutant);
                    continue;
                };
                let entry =
                    OmittedMutant { id: mutant.id, tokens: mutant.tokens, line: mutant.location.start.line };
                left_out.entry((&mutant.function, reason)).or_default().push(entry);
            }
            let functions: BTreeMap<_, _> =
                catalog.functions.iter().map(|it| (&it.name, it.tokens)).collect();
            omitted.extend(left_out.into_iter().map(|((function, reason), mutants)| Omitted {
                file: catalog.file.clone(),
                function: function.clone(),
                function_tokens: functions.get(function).copied().unwrap_or_default(),
                reason,
                mutants,
            }));
        }
        taken.sort_by_key(|mutant| mutant.id);
        let digest = Digest::of(taken.iter().map(|mutant| mutant.id.bits().to_le_bytes()));
        let tried = taken.iter().filter(|mutant| mutant.skipped.is_none()).count();
        let is_empty = taken.is_empty();
        let shards = shard.map(|Shard { index, count }| Shards {
            held: vec![index],
            count,
            mutants: digest,
            sources: Digest::default(),
        });
        if let Some(shard) = shard {
            taken = shard.of(taken);
        }
        Self {
            taken: taken.iter().map(|mutant| mutant.id).collect(),
            omitted,
            shards,
            is_empty,
            tried,
            need_rebuild,
            former_kills: HashSet::new(),
        }
    }

    pub fn takes(&self, mutant: &Mutant) -> bool {
        self.taken.contains(&mutant.id)
    }
}

pub fn is_chosen_by_name(settings: &Settings, catalog: &Catalog, mutant: &Mutant) -> bool {
    admits_function(&settings.function, &settings.exclude_function, &mutant.file, &mutant.function)
        && settings.peer_patterns.admit(catalog, mutant)
}

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let omitted: usize = self.omitted.iter().map(|omitted| omitted.mutants.len()).sum();
        write!(
            formatter,
            "{} ({omitted} more are excluded or not asked for)",
            count(self.taken.len(), "mutant")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::samples::catalogs;

    #[test]
    fn what_is_left_out_is_recorded_with_the_reason_but_other_shards_are_not() {
        let catalogs = catalogs("a.rs f: x=killed y=killed z=skipped; b.rs g: x=killed; c.rs h: x=killed");
        let settings = Settings { exclude: vec!["b.rs".parse().unwrap()], ..Settings::default() };
        let plan = Plan::new(&catalogs, &settings, &|mutant| mutant.file == "a.rs", "2/3".parse().ok());
        let omitted: Vec<_> = plan.omitted.iter().map(|it| (&*it.function, it.reason)).collect();
        assert_eq!(omitted, [("g", Omission::Excluded), ("h", Omission::NotAsked)]);
        assert_eq!((plan.tried, plan.taken), (2, [catalogs[0].mutants[1].id].into()));
    }
}
