//! Snippets in, edits out.

mod attributes;
mod bodies;
mod borrowing;
mod compiling;
mod constants;
mod editions;
mod ids;
mod limits;
mod macro_bodies;
mod mistakes;
mod noise;
mod noise_rules;
mod observation;
mod operators;
mod outlines;
mod parentheses;
mod properties;
mod switching;
mod typed;
mod withheld;

use mutest_core::{
    instrument::{Error, Facts, Instrumented, Options, instrument},
    mutant::{LineIndex, Mutant, Operator},
};

fn instrument_with(source: &str, adjust: impl FnOnce(&mut Options)) -> Result<Instrumented, Error> {
    let mut facts = Facts::default();
    facts.learn(source);
    let mut options = Options::new("src/lib.rs", "switch", &facts);
    adjust(&mut options);
    instrument(source, &options)
}

fn mutants(source: &str) -> Vec<Mutant> {
    instrument_with(source, |_| {}).unwrap().catalog.mutants
}

fn edited(source: &str, mutant: &Mutant) -> String {
    LineIndex::new(source).splice(mutant.location, &mutant.replacement).unwrap()
}

/// Each mutant that changes only the code between `«` and `»`, with what it makes of that code.
fn marked(snippet: &str) -> Vec<(String, Mutant)> {
    let (before, rest) = snippet.split_once('«').unwrap();
    let (code, after) = rest.split_once('»').unwrap();
    let source = [before, code, after].concat();
    let with_edit = |mutant: Mutant| {
        let edited = edited(&source, &mutant);
        syn::parse_file(&edited).expect(&edited);
        let inside = edited.strip_prefix(before)?.strip_suffix(after)?;
        Some((inside.split_whitespace().collect::<Vec<_>>().join(" "), mutant))
    };
    mutants(&source).into_iter().filter(|mutant| mutant.skipped.is_none()).filter_map(with_edit).collect()
}

/// The mutant that turns the marked code into `edit`.
fn becoming(snippet: &str, edit: &str) -> Option<Mutant> {
    marked(snippet).into_iter().find(|(code, _)| code == edit).map(|(_, mutant)| mutant)
}

/// Asserts all that a family makes of the marked code, whatever the order and spacing.
#[track_caller]
fn check(family: Operator, snippet: &str, expected: &[&str]) {
    let of_family = marked(snippet).into_iter().filter(|(_, mutant)| mutant.operator == family);
    let mut edits: Vec<_> = of_family.map(|(code, _)| code).collect();
    let mut expected = expected.to_vec();
    expected.sort_unstable();
    edits.sort_unstable();
    assert_eq!(edits, expected, "in {snippet}");
}

/// Asserts that `holds` is true of each snippet in `yes`, and false of each in `no`.
#[track_caller]
fn tells_apart(holds: impl Fn(&str) -> bool, yes: &[&str], no: &[&str]) {
    let wrong =
        yes.iter().filter(|snippet| !holds(snippet)).chain(no.iter().filter(|snippet| holds(snippet)));
    assert_eq!(Vec::from_iter(wrong), [&""; 0]);
}
