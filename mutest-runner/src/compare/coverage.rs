//! One version of a changed function in the program that was built, and what inputs have shown of it.

use super::{
    probes::{ProbedLines, Probes},
    subject::Body,
};
use crate::policy::identity::{spelling::shape, words::words};
use mutest_core::mutant::{Catalog, Digest, Id, Location, Mutant, Operator, Position};
use std::collections::{BTreeSet, HashMap, HashSet};

pub struct Sites<'a> {
    /// Those that can be switched on, each with the id that it has in a build without probes.
    pub mutants: Vec<(&'a Mutant, Id)>,
    /// Also those that do not compile, whose sites still show which tests enter the function.
    pub listed: Vec<Id>,
    pub pieces: Vec<Piece>,
    /// The function's entry first, each with its changed lines. One that cannot be traced has no site.
    probes: Vec<(Option<u64>, BTreeSet<u32>)>,
}

/// Code that a mutant replaces.
pub struct Piece {
    pub line: u32,
    pub words: Digest,
    pub is_changed: bool,
    /// The mutants that lie within it.
    pub mutants: Vec<Id>,
}

/// What the inputs on which both versions agree have shown of one program.
#[derive(Default)]
pub struct Evidence {
    /// By site, how many of them reached it.
    pub reached: HashMap<u64, u64>,
    /// By the ids without probes.
    pub detected: HashSet<Id>,
}

/// One version's mutants, with the probes and without.
pub struct Catalogs<'a> {
    pub built: &'a [Catalog],
    pub listed: &'a [Catalog],
    pub probes: &'a Probes,
}

impl<'a> Sites<'a> {
    pub fn of(body: &Body, lines: ProbedLines, catalogs: &Catalogs<'a>) -> Self {
        let in_file =
            |all: &'a [Catalog]| all.iter().filter(|it| it.file == body.file).flat_map(|it| &it.mutants);
        let listed = in_file(catalogs.listed).filter(|it| body.owns(it, catalogs.listed));
        let ids: HashMap<_, _> =
            listed.map(|it| ((it.location, &it.function, &it.replacement), it.id)).collect();
        let (mut mutants, mut probe_sites, mut placed) = (Vec::new(), HashMap::new(), Vec::new());
        for mutant in in_file(catalogs.built).filter(|mutant| is_switched(mutant)) {
            let location = catalogs.probes.original(&body.file, mutant.location);
            if location.start == location.end {
                probe_sites.insert(location.start, mutant.switching.site);
            } else if let Some(&id) = ids.get(&(location, &mutant.function, &mutant.replacement)) {
                mutants.push((mutant, id));
                placed.push((location, mutant.operator, id));
            }
        }
        let probes = lines.into_iter().map(|(position, lines)| (probe_sites.get(&position).copied(), lines));
        Self {
            mutants,
            listed: ids.into_values().collect(),
            pieces: pieces(body, &placed),
            probes: probes.collect(),
        }
    }

    /// False for code that gets no mutants, such as a skipped function.
    pub fn is_traced(&self) -> bool {
        matches!(self.probes.first(), Some((Some(_), _)))
    }

    pub fn is_entered(&self, reached: &HashSet<u64>) -> bool {
        matches!(self.probes.first(), Some((Some(site), _)) if reached.contains(site))
    }

    pub fn on_changed_lines(&self) -> impl Iterator<Item = &(&'a Mutant, Id)> {
        let is_changed = |line| self.probes.iter().any(|(_, lines)| lines.contains(&line));
        self.mutants.iter().filter(move |(mutant, _)| is_changed(mutant.location.start.line))
    }

    /// The probes of changed lines that a run has passed, each with those lines.
    pub fn passed(&self, reached: &HashSet<u64>) -> impl Iterator<Item = (u64, &BTreeSet<u32>)> {
        let traced = self.probes.iter().filter_map(|(site, lines)| Some(((*site)?, lines)));
        traced.filter(|(site, lines)| !lines.is_empty() && reached.contains(site))
    }

    pub fn lines_not_run(&self, has_run: impl Fn(u64) -> bool) -> BTreeSet<u32> {
        let missed = self.probes.iter().filter(|(site, _)| !site.is_some_and(&has_run));
        missed.flat_map(|(_, lines)| lines).copied().collect()
    }
}

fn pieces(body: &Body, mutants: &[(Location, Operator, Id)]) -> Vec<Piece> {
    // Few inputs bring on a failure, and two variables are often equal.
    let is_telling =
        |operator| !matches!(operator, Operator::Error | Operator::Variable | Operator::Argument);
    let places = mutants.iter().filter(|(place, operator, _)| body.holds(*place) && is_telling(*operator));
    let words = words(&body.text);
    let positions = Vec::from_iter(words.iter().map(|word| body.position(word.start)));
    let piece = |(start, end): (Position, Position)| {
        let [first, last] = [start, end].map(|bound| positions.partition_point(|it| *it < bound));
        let own = &words[first..last];
        let within = mutants.iter().filter(|(place, ..)| start <= place.start && place.end <= end);
        Piece {
            line: start.line,
            words: shape(own, &|_| None),
            is_changed: own.iter().any(|word| body.changed_words.contains(&word.start)),
            mutants: within.map(|(.., id)| *id).collect(),
        }
    };
    BTreeSet::from_iter(places.map(|(place, ..)| (place.start, place.end))).into_iter().map(piece).collect()
}

fn is_switched(mutant: &Mutant) -> bool {
    mutant.skipped.is_none() && !mutant.switching.withdrawn && !mutant.switching.ill_typed
}
