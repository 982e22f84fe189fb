//! Keeps each test's trace in a file of its own, so that no more than one is ever in cache.

use super::{Fingerprints, combined};
use crate::{cache::CacheFile, campaign::budget::Cost, events::Frontend, secrets};
use mutest_core::{
    mutant::Digest,
    switch::{record::Record, shared_memory::FunctionIndex},
};
use std::{collections::HashSet, fs, path::PathBuf, time::Duration};

/// What one test did with no mutant on.
pub struct Traced {
    pub cost: Cost,
    /// In order.
    pub entered: Vec<FunctionIndex>,
    pub records: Vec<(u64, Record)>,
}

pub struct TraceCache<'a> {
    fingerprints: &'a Fingerprints,
    inputs: Digest,
}

impl<'a> TraceCache<'a> {
    pub fn new(fingerprints: &'a Fingerprints) -> Self {
        let named = fingerprints.inputs.iter().flat_map(|(name, digest)| [Digest::of([name]), *digest]);
        Self { fingerprints, inputs: combined(named) }
    }

    /// `None` unless the test would do the same again.
    pub fn recall(&self, test: usize) -> Option<Traced> {
        let bytes = CacheFile::new(self.file(test), self.inputs).read_bytes()?;
        let (functions, bytes) = bytes.split_first_chunk()?;
        Traced::from_bytes(bytes).filter(|traced| self.functions_of(traced) == *functions)
    }

    pub fn keep(&self, test: usize, traced: &Traced, frontend: &Frontend) {
        let bytes = [&self.functions_of(traced), &traced.to_bytes()[..]].concat();
        // It holds samples of the test's values.
        if !secrets::has_part(&bytes) {
            CacheFile::new(self.file(test), self.inputs).write_bytes(&bytes, frontend);
        }
    }

    pub fn forget(&self, test: usize) {
        _ = fs::remove_file(self.file(test));
    }

    /// Of the tests that have changed or are gone.
    pub fn forget_others(&self) {
        let present: HashSet<_> = (0..self.fingerprints.tests.len()).map(|test| self.file(test)).collect();
        let files = fs::read_dir(&self.fingerprints.traces).into_iter().flatten().flatten();
        files
            .filter(|file| !present.contains(&file.path()))
            .for_each(|file| _ = fs::remove_file(file.path()));
    }

    fn file(&self, test: usize) -> PathBuf {
        self.fingerprints.traces.join(self.fingerprints.tests[test].to_string())
    }

    fn functions_of(&self, traced: &Traced) -> [u8; 8] {
        self.fingerprints.of_functions(&traced.entered).bits().to_le_bytes()
    }
}

impl Traced {
    /// Most words of a record are zero, so it has a mask of the others, and then only those.
    fn to_bytes(&self) -> Vec<u8> {
        let mut words = vec![self.cost.steps, self.cost.time.as_nanos() as u64, self.entered.len() as u64];
        words.extend(self.entered.iter().copied().map(u64::from));
        for (key, record) in &self.records {
            let all = record.to_words();
            words.extend([*key, all.iter().rfold(0, |mask, &word| mask << 1 | u64::from(word != 0))]);
            words.extend(all.into_iter().filter(|&word| word != 0));
        }
        words.into_iter().flat_map(u64::to_le_bytes).collect()
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut words = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
        let cost = Cost { steps: words.next()?, time: Duration::from_nanos(words.next()?) };
        let functions = words.next()? as usize;
        let entered = words.by_ref().take(functions).map(|entry| entry as FunctionIndex).collect();
        let mut records = Vec::new();
        while let (Some(key), Some(mask)) = (words.next(), words.next()) {
            let word = |at| if mask >> at & 1 == 1 { words.next().unwrap_or_default() } else { 0 };
            records.push((key, Record::from_words(std::array::from_fn(word))));
        }
        Some(Self { cost, entered, records })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fingerprints(folder: &tempfile::TempDir, [input, entered, other]: [&str; 3]) -> Fingerprints {
        Fingerprints {
            inputs: [("data".into(), Digest::of([input]))].into(),
            functions: [(7, Digest::of([entered])), (8, Digest::of([other]))].into(),
            tests: vec![Digest::of(["test"])],
            traces: folder.path().into(),
            ..Fingerprints::default()
        }
    }

    #[test]
    fn a_trace_comes_back_whole_unless_it_is_damaged_or_what_it_rests_on_has_changed() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(3));
        let mut word = |_| if random.bool() { random.u64(..) } else { 0 };
        let records =
            Vec::from_iter((0..20).map(|key| (key, Record::from_words(std::array::from_fn(&mut word)))));
        let traced =
            Traced { cost: Cost { steps: 5, time: Duration::from_micros(9) }, entered: vec![7], records };
        let parts = |it: &Traced| {
            let records = Vec::from_iter(it.records.iter().map(|(key, record)| (*key, record.to_words())));
            (it.cost.steps, it.cost.time, it.entered.clone(), records)
        };
        let recalled = |codes| TraceCache::new(&fingerprints(&folder, codes)).recall(0).as_ref().map(parts);
        let same = fingerprints(&folder, ["a"; 3]);
        let kept = TraceCache::new(&same);
        kept.keep(0, &traced, &Frontend::new(drop));
        assert_eq!(recalled(["a", "a", "b"]), Some(parts(&traced)));
        assert_eq!([recalled(["a", "b", "a"]), recalled(["b", "a", "a"])], [None, None]);

        let whole = fs::read(kept.file(0)).unwrap();
        for _ in 0..50 {
            let (mut flipped, at) = (whole.clone(), random.usize(..whole.len()));
            flipped[at] ^= 1;
            for damaged in [&flipped, &whole[..at]] {
                fs::write(kept.file(0), damaged).unwrap();
                assert!(kept.recall(0).is_none(), "at {at}");
            }
        }
        TraceCache::new(&Fingerprints { tests: Vec::new(), ..same }).forget_others();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    }
}
