//! Builds the sketches into the test programs, less each part that does not compile.

use crate::{
    build::{
        Build,
        additions::{Addition, AdditionDiagnostic, Additions},
    },
    campaign::Suite,
    output,
    search::{
        Place, Plan, Source, code,
        sketch::{Function, Part, Sketch},
    },
};
use mutest_core::{mutant::Digest, switch::trial::world::WATCHED};
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    ops::Range,
};

/// Each repair costs a build, so a sketch that needs more is given up.
const MOST_REPAIRS: u32 = 3;

/// A test for each module, which serves the sketches that stand there.
pub struct Hosts<'a>(Vec<Host<'a>>, Repairs);

/// By the digest of a sketch, what was left out of it. `None` if it was given up.
pub type Repairs = BTreeMap<u64, Option<HashSet<Part>>>;

struct Host<'a> {
    place: Place,
    /// It also holds the crate's stand-ins for functions of the C library.
    watches_world: bool,
    /// By the sketch's number.
    guests: BTreeMap<usize, Guest<'a>>,
}

pub struct Guest<'a> {
    sketch: &'a Sketch,
    name: String,
    preamble: String,
    /// Of its whole code, by which its repairs are kept.
    digest: u64,
    repairs: u32,
    pub left_out: HashSet<Part>,
    pub function: Function,
}

/// A sketch as one program has it.
pub struct Hosted<'a> {
    /// The number of its host among the build's tests.
    pub test: usize,
    pub place: Place,
    pub guest: Guest<'a>,
}

impl<'a> Guest<'a> {
    fn new(number: usize, sketch: &'a Sketch, place: &Place, source: &Source) -> Self {
        let (name, left_out) = (format!("__mutest_sketch_{number}"), HashSet::new());
        let preamble =
            source.standard_imports(&place.scope, &Function::of(sketch, "f", "", &left_out).text).concat();
        let function = Function::of(sketch, &name, &preamble, &left_out);
        let digest = Digest::of([&place.scope.file, &function.text.replace(&name, "")]).bits();
        Self { sketch, name, preamble, digest, repairs: 0, left_out, function }
    }

    fn leave_out(&mut self, parts: impl IntoIterator<Item = Part>) {
        self.left_out.extend(parts);
        self.function = Function::of(self.sketch, &self.name, &self.preamble, &self.left_out);
    }

    /// Takes out the parts around these bytes. False if it cannot do without one of them.
    fn repair(&mut self, bytes: &[usize]) -> bool {
        let parts = bytes.iter().map(|&byte| self.function.blame(byte, self.sketch));
        let Some(parts) = parts.collect::<Option<Vec<_>>>() else { return false };
        self.leave_out(parts);
        self.subjects() > 0
    }

    pub fn subjects(&self) -> usize {
        let subjects = &self.sketch.subjects;
        (0..subjects.ways.len())
            .filter(|&way| self.function.offers.contains(&Part::Way(subjects.hole, way)))
            .count()
    }

    fn do_without(&mut self, is_unwanted: impl Fn(&str) -> bool) -> bool {
        loop {
            let words = code::words(&self.function.text);
            match words
                .iter()
                .find(|word| !word.is_member && is_unwanted(word.name))
                .map(|word| word.bytes.start)
            {
                Some(byte) if self.repair(&[byte]) => {}
                found => return found.is_none(),
            }
        }
    }
}

impl<'a> Hosts<'a> {
    /// It starts from the `known` repairs, each of which took a build.
    pub fn new(plan: &'a Plan, source: &Source, known: &Repairs) -> Self {
        let mut repairs = Repairs::new();
        let changed = plan.helpers_changed_in(source);
        let (mut hosts, mut places) = (BTreeMap::new(), BTreeMap::new());
        for (number, sketch) in plan.sketches.iter().enumerate() {
            let place =
                places.entry(&sketch.place.scope).or_insert_with(|| plan.place_in(&sketch.place, source));
            let Some(place) = place else { continue };
            let target = &source.crates[place.scope.krate].target;
            let mut guest = Guest::new(number, sketch, place, source);
            repairs.insert(guest.digest, None);
            match known.get(&guest.digest) {
                Some(None) => continue,
                Some(Some(parts)) if !parts.is_empty() => guest.leave_out(parts.iter().copied()),
                _ => {}
            }
            if changed.is_empty() || guest.do_without(|name| changed.contains(&(target.clone(), name.into())))
            {
                let host = || Host { place: place.clone(), watches_world: false, guests: BTreeMap::new() };
                hosts.entry(place.scope.clone()).or_insert_with(host).guests.insert(number, guest);
            }
        }
        let mut crates = BTreeSet::new();
        hosts.values_mut().for_each(|host| host.watches_world = crates.insert(host.place.scope.krate));
        Self(hosts.into_values().collect(), repairs)
    }

    pub fn repairs(&self) -> Repairs {
        let guests = self.0.iter().flat_map(|host| host.guests.values());
        self.1.clone().into_iter().chain(guests.map(|it| (it.digest, Some(it.left_out.clone())))).collect()
    }

    /// By the number of the sketch.
    pub fn in_build(self, build: &Build) -> BTreeMap<usize, Hosted<'a>> {
        let mut all = BTreeMap::new();
        for (number, Host { place, guests, .. }) in self.0.into_iter().enumerate() {
            let Some(test) = test_named(build, &name(number)) else { continue };
            all.extend(
                guests
                    .into_iter()
                    .map(|(sketch, guest)| (sketch, Hosted { test, place: place.clone(), guest })),
            );
        }
        all
    }
}

pub fn test_named(build: &Build, name: &str) -> Option<usize> {
    build.suite.tests().iter().position(|test| test.name.rsplit("::").next() == Some(name))
}

fn name(host: usize) -> String {
    format!("__mutest_search_{host}")
}

/// A program's own definition of a symbol prevails over the C library's.
fn stand_ins() -> String {
    let stand_in = |(number, name): (usize, &&str)| {
        format!(
            "#[unsafe(export_name = {name:?})] unsafe extern \"C\" fn f{number}\
             (a: usize, b: usize, c: usize, d: usize, e: usize, f: usize, g: usize) \
             -> usize {{ unsafe {{ __mutest::trial::world::call({number}, [a, b, c, d, e, f, g]) }} }} "
        )
    };
    let condition = r#"all(target_os = "linux", target_env = "gnu", not(target_feature = "crt-static"))"#;
    format!(
        "#[cfg({condition})] mod __mutest_world {{ {} }}\n",
        String::from_iter(WATCHED.iter().enumerate().map(stand_in))
    )
}

impl Host<'_> {
    fn opening(&self, number: usize) -> String {
        let module =
            self.place.new_module.as_ref().map(|_| format!("mod {} {{ use super::*;\n", name(number)));
        module.unwrap_or_default() + &if self.watches_world { stand_ins() } else { String::new() }
    }

    fn repair(&mut self, number: usize, errors: &[&AdditionDiagnostic]) {
        let opening = self.opening(number).len();
        let (mut start, mut is_explained) = (opening, false);
        self.guests.retain(|_, guest| {
            let own = start..start + guest.function.text.len();
            start = own.end;
            let within = |bytes: Range<usize>| {
                Vec::from_iter(errors.iter().filter(|it| bytes.contains(&it.bytes.start)))
            };
            let in_steps = within(own.start..own.start + guest.function.end_of_steps);
            let errors = if in_steps.is_empty() { within(own.clone()) } else { in_steps };
            let bytes = Vec::from_iter(errors.iter().map(|it| it.bytes.start - own.start));
            for (error, &byte) in errors.iter().zip(&bytes) {
                let code = String::from_iter(guest.function.text[byte..].chars().take(120));
                output::log(format_args!("left out of {}, as {}: {code}", guest.name, error.message));
            }
            guest.repairs += u32::from(!errors.is_empty());
            is_explained |= !errors.is_empty();
            errors.is_empty() || guest.repairs <= MOST_REPAIRS && guest.repair(&bytes)
        });
        // An error in no sketch may only follow from one in a sketch.
        if self.watches_world && errors.iter().any(|it| it.bytes.start < opening) {
            self.watches_world = false;
        } else if !is_explained && let Some(error) = errors.first() {
            output::log(format_args!(
                "left out the calls in {}, as {}",
                self.place.scope.file, error.message
            ));
            self.guests.clear();
        }
    }
}

impl Additions for Hosts<'_> {
    fn list(&self) -> Vec<Addition> {
        let addition = |(number, host): (usize, &Host)| {
            let table = String::from_iter(
                host.guests.iter().map(|(number, it)| format!("({number}, {}), ", it.name)),
            );
            let text = format!(
                "{}{}#[test] fn {}() {{ __mutest::trial::serve(&[{table}]) }}\n{}",
                host.opening(number),
                String::from_iter(host.guests.values().map(|it| &*it.function.text)),
                name(number),
                if host.place.new_module.is_some() { "}" } else { "" },
            );
            Addition { number, file: host.place.scope.file.clone(), after_line: host.place.after_line, text }
        };
        self.0
            .iter()
            .enumerate()
            .filter(|(_, host)| !host.guests.is_empty() || host.watches_world)
            .map(addition)
            .collect()
    }

    fn fix(&mut self, diagnostics: &[AdditionDiagnostic]) -> bool {
        let errors = Vec::from_iter(diagnostics.iter().filter(|it| it.lint.is_none()));
        for (number, host) in self.0.iter_mut().enumerate() {
            let own = Vec::from_iter(errors.iter().copied().filter(|it| it.addition == number));
            let was_empty = host.guests.is_empty();
            host.repair(number, &own);
            host.watches_world &= own.is_empty() || !was_empty;
        }
        !errors.is_empty()
    }
}
