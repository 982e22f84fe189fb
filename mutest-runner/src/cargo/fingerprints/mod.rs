//! Digests of all that the verdicts of a build rest on, for `--incremental`.

mod code;
mod files;
mod surroundings;
#[cfg(test)]
mod tests;
mod tokens;
mod vocabulary;

pub use surroundings::Surroundings;

use crate::{
    campaign::{Fingerprints, Test, combined},
    doctest_name::DoctestName,
    output,
    settings::Settings,
};
use mutest_core::{
    instrument,
    mutant::{Catalog, Digest, LineIndex},
    paths,
    switch::board::{Entry, entry_of},
};
use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs,
    ops::Range,
    path::Path,
};
use tokens::Tokens;
use vocabulary::Vocabulary;

/// An outermost rewrite. The functions' bodies are among these.
pub struct Body {
    key: u64,
    /// In the source.
    bytes: Range<usize>,
    /// Which sites it holds also follows from other code, and a trace must know them all.
    sites: Digest,
}

impl From<&instrument::Body> for Body {
    fn from(body: &instrument::Body) -> Self {
        let sites = Digest::of(body.sites().map(u64::to_le_bytes));
        Self { key: body.site(), bytes: body.bytes.clone(), sites }
    }
}

/// By file.
pub type Bodies = HashMap<String, Vec<Body>>;

impl Surroundings {
    /// It reads the mirror, which holds what was built even if the user has edited on.
    /// `idle` are the names of the doctests that never run, unless they are among the tests.
    pub fn fingerprints(
        &self,
        catalogs: &[Catalog],
        tests: &[Test],
        idle: &[String],
        settings: &Settings,
    ) -> Option<Fingerprints> {
        let Some(present) = files::under(self.folders.iter()) else {
            let limit = format!("no verdict is kept or reused among {} files or more", files::MOST_FILES);
            if settings.incremental {
                output::note(&limit)
            } else {
                output::log(limit)
            }
            return None;
        };
        let sources: HashMap<_, _> =
            catalogs.iter().map(|catalog| (&*catalog.file, &catalog.source)).collect();
        let (mut code, mut inputs) = (BTreeMap::new(), self.facts(settings));
        for path in present.iter().chain(self.compiled.keys()).collect::<BTreeSet<_>>() {
            let name = paths::relative(path, &self.mirror);
            let is_module = self.compiled.contains_key(path) && name.ends_with(".rs");
            let tokens = match sources.get(&*name) {
                Some(source) => Tokens::of(source),
                None if is_module => fs::read_to_string(path).ok().and_then(|text| Tokens::of(&text)),
                None => None,
            };
            match tokens {
                Some(tokens) => _ = code.insert(name, tokens),
                None => _ = inputs.insert(name, files::digest(path)),
            }
        }
        let vocabulary = Vocabulary::of(code.values());
        inputs.extend(surroundings::variables(&vocabulary));
        let mut gathered = Gathered { inputs, ..Gathered::default() };
        for (name, file) in &code {
            let path = paths::normalize(&self.mirror.join(name));
            let is_data_too =
                Path::new(name).file_name().is_some_and(|it| vocabulary.quotes(&it.to_string_lossy()));
            if is_data_too || self.runs_in_the_compiler(&path) {
                gathered.inputs.insert(name.clone(), Digest::of([&file.text]));
                continue;
            }
            let targets =
                self.compiled.get(&path).and_then(Option::as_ref).filter(|_| !sources.contains_key(&**name));
            let bodies = self.bodies.get(name).filter(|_| sources.contains_key(&**name));
            gathered.add(name, file, bodies.map_or(&[], Vec::as_slice), tests, targets, &vocabulary);
        }
        Some(Fingerprints {
            tests: gathered.of_tests(tests, idle),
            functions: gathered.functions,
            inputs: gathered.inputs,
            verdicts: self.verdicts.clone(),
            traces: self.traces.clone(),
        })
    }
}

#[derive(Default)]
struct Gathered<'a> {
    inputs: BTreeMap<String, Digest>,
    functions: HashMap<Entry, Digest>,
    /// By the file and start of a test's function.
    test_functions: BTreeMap<(&'a str, usize, usize), Digest>,
    /// By target: the code that is compiled into integration tests alone.
    helpers: HashMap<&'a str, Vec<Digest>>,
    docs: Vec<Digest>,
}

impl<'a> Gathered<'a> {
    /// `targets` are the integration tests that hold the file, if nothing else does.
    fn add(
        &mut self,
        name: &'a str,
        file: &Tokens,
        bodies: &[Body],
        tests: &[Test],
        targets: Option<&'a BTreeSet<String>>,
        vocabulary: &Vocabulary,
    ) {
        let lines = LineIndex::new(&file.text);
        let own = tests.iter().filter(|test| test.file == name && !test.is_doctest());
        let places: BTreeMap<_, _> =
            own.filter_map(|it| Some((start_of(it)?, lines.bytes(it.location?)?))).collect();
        let braces: Vec<_> = bodies.iter().map(|body| body.bytes.clone()).collect();
        let parts = code::cut(file, &braces, &Vec::from_iter(places.values().cloned()), vocabulary);
        let mut rest = parts.rest;
        for (body, code) in bodies.iter().zip(parts.bodies) {
            let shared = code.map_or(&mut rest, |_| self.functions.entry(entry_of(body.key)).or_default());
            *shared = combined([*shared, body.sites, code.unwrap_or_default()]);
        }
        let cut_out = places
            .keys()
            .zip(parts.tests)
            .filter_map(|(&(line, column), it)| Some(((name, line, column), it?)));
        self.test_functions.extend(cut_out);
        self.docs.extend((!bodies.is_empty()).then_some(parts.docs));
        match targets {
            Some(targets) => targets.iter().for_each(|it| self.helpers.entry(it).or_default().push(rest)),
            None => _ = self.inputs.insert(format!("{name} (outside its functions and tests)"), rest),
        }
    }

    fn of_tests(&self, tests: &[Test], idle: &[String]) -> Vec<Digest> {
        let (all_tests, docs) =
            (combined(self.test_functions.values().copied()), combined(self.docs.clone()));
        let mut doctest_lines: HashMap<&str, BTreeSet<u32>> = HashMap::new();
        let names = tests.iter().filter(|test| test.is_doctest()).map(|test| &test.name).chain(idle);
        for DoctestName { file, line, .. } in names.filter_map(|name| DoctestName::parse(name)) {
            doctest_lines.entry(file).or_default().insert(line);
        }
        let fingerprint = |test: &Test| {
            let (name, code) =
                match (DoctestName::parse(&test.name).filter(|_| test.is_doctest()), start_of(test)) {
                    // Its name holds a line number, which any edit above it changes.
                    (Some(DoctestName { file, line, .. }), _) => {
                        let number = doctest_lines[file].range(..line).count();
                        (test.name.replace(&format!("(line {line})"), &format!("(number {number})")), docs)
                    }
                    (None, Some((line, column))) if !test.is_doctest() => {
                        let own = self.test_functions.get(&(&test.file, line, column));
                        (test.name.clone(), own.copied().unwrap_or_default())
                    }
                    // A macro made it, perhaps of any of the others.
                    (None, _) => (test.name.clone(), combined([all_tests, docs])),
                };
            let helpers = self.helpers.get(&*test.target).into_iter().flatten().copied();
            combined([Digest::of([&test.target, &name]), code].into_iter().chain(helpers))
        };
        made_distinct(tests.iter().map(fingerprint).collect())
    }
}

/// Two tests that cannot be told apart may differ all the same, so no later run is to know either.
fn made_distinct(mut fingerprints: Vec<Digest>) -> Vec<Digest> {
    let mut counts = HashMap::<_, usize>::new();
    fingerprints.iter().for_each(|&fingerprint| *counts.entry(fingerprint).or_default() += 1);
    for shared in fingerprints.iter_mut().filter(|fingerprint| counts[fingerprint] > 1) {
        *shared = Digest::of([fastrand::u64(..).to_le_bytes()]);
    }
    fingerprints
}

fn start_of(test: &Test) -> Option<(usize, usize)> {
    test.location.map(|it| (it.start.line as usize, it.start.column as usize))
}
