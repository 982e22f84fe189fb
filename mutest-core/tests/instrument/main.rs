//! Snippets in, edits out.

mod compiling;
mod ids;
mod limits;
mod noise;
mod operators;
mod parentheses;
mod properties;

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

/// Asserts all that a family makes of the code between `«` and `»`, whatever the order and spacing.
#[track_caller]
fn check(family: Operator, snippet: &str, expected: &[&str]) {
    let (before, rest) = snippet.split_once('«').unwrap();
    let (code, after) = rest.split_once('»').unwrap();
    let source = [before, code, after].concat();
    let mut edits = Vec::new();
    for mutant in
        mutants(&source).iter().filter(|mutant| mutant.operator == family && mutant.skipped.is_none())
    {
        let edited = edited(&source, mutant);
        syn::parse_file(&edited).expect(&edited);
        let inside = edited.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        edits.extend(inside.map(|code| code.split_whitespace().collect::<Vec<_>>().join(" ")));
    }
    let mut expected = expected.to_vec();
    expected.sort_unstable();
    edits.sort_unstable();
    assert_eq!(edits, expected, "in {snippet}");
}
