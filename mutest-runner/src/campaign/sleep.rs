//! Lets a function take its plain body for the rest of a trace, once all of its sites have recorded enough.
//! Such sites record nothing more, so the trace is the same whenever that happens.

use mutest_core::{
    mutant::Catalog,
    switch::{function_of, shared_memory::SharedMemory},
};
use std::collections::{HashMap, HashSet};

/// By function, the sites that a trace must not miss.
pub struct Sites(HashMap<u64, HashSet<u64>>);

impl Sites {
    pub fn of(catalogs: &[Catalog]) -> Self {
        let mut sites = HashMap::<_, HashSet<_>>::new();
        let all = catalogs.iter().flat_map(|catalog| &catalog.mutants).map(|mutant| &mutant.switching);
        for key in all.flat_map(|switching| [switching.site, switching.observed_at.0]) {
            sites.entry(function_of(key)).or_default().insert(key);
        }
        Self(sites)
    }

    pub fn let_sleep(&self, shared: SharedMemory) {
        self.finished(shared.sites_reached()).for_each(|function| shared.header.put_to_sleep(function));
    }

    fn finished(&self, reached: impl Iterator<Item = (u64, bool)>) -> impl Iterator<Item = u64> {
        let (mut full, mut recording) = (HashSet::new(), HashSet::new());
        for (key, is_full) in reached {
            _ = if is_full { full.insert(key) } else { recording.insert(function_of(key)) };
        }
        let functions: HashSet<_> = full.iter().copied().map(function_of).collect();
        functions.into_iter().filter(move |function| {
            !recording.contains(function) && self.0.get(function).is_none_or(|sites| sites.is_subset(&full))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mutest_core::instrument::{Facts, Options, instrument};

    #[test]
    fn a_function_stays_awake_while_any_site_is_unreached_or_still_records() {
        let source = "fn f(a: u8, b: u8) -> u8 { if a < b { a + b } else { a - b } }";
        let catalog = instrument(source, &Options::new("a.rs", "switch", &Facts::default())).unwrap().catalog;
        let sites = Sites::of(&[catalog]);
        let (&function, keys) = sites.0.iter().next().unwrap();
        let full = || keys.iter().map(|&key| (key, true));
        assert_eq!(Vec::from_iter(sites.finished(full())), [function]);
        for &key in keys {
            assert_eq!(sites.finished(full().filter(|it| it.0 != key)).count(), 0);
            assert_eq!(sites.finished(full().map(|it| (it.0, it.0 != key))).count(), 0);
        }
    }
}
