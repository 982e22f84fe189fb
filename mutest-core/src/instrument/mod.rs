//! Source text in, mutants and instrumented text out. Nothing here does I/O.

mod analysis;
mod copies;
mod emit;
mod macro_bodies;
mod noise;
mod operators;
mod site;
mod traits;
mod visit;
mod walk;
mod withheld;

pub use crate::source::{Error, MAX_BYTES, MAX_CHAIN, MAX_NESTING};
pub use analysis::{Capitals, CompileTime, Facts};
pub use emit::{Body, Piece, Rendered};
pub use noise::is_generated;

use crate::{
    mutant::{Catalog, Noise, questions::Questions},
    source::{Source, editions},
};
use std::{collections::BTreeSet, ops::Range};

pub struct Options<'a> {
    /// Relative to the workspace root, with `/`.
    pub file: &'a str,
    /// The path by which generated code reaches the switch.
    pub switch: &'a str,
    pub facts: &'a Facts,
    pub skip_calls: &'a [String],
    /// The rules against noise that are switched off.
    pub allowed_noise: &'a [Noise],
    /// Whether to fill [`Catalog::withheld`], which is slow for large constant tables.
    pub list_withheld: bool,
    /// Whether the compiler will be asked about edits, so that a copy of a function can hold one. It needs `list_withheld`.
    pub copies: bool,
    pub edition_2015: bool,
    /// The code is for a build that also runs ordinary tests, so lints are silenced and a plain body counts no
    /// turns. Only a macro can keep the lines of both bodies.
    pub in_macro: bool,
    /// Whether the declaration of this file's module says to skip it.
    pub skipped: bool,
    /// If given, a `const fn` whose name is not here loses its `const` and is mutated.
    pub keep_const: Option<&'a BTreeSet<String>>,
    /// Of the whole workspace. Without them, a public table may have users that cannot be seen.
    pub capitals: Option<&'a Capitals>,
    /// Sites to leave as they are. A function's own site stands for the whole function.
    pub withdrawn: &'a BTreeSet<u64>,
}

impl<'a> Options<'a> {
    pub fn new(file: &'a str, switch: &'a str, facts: &'a Facts) -> Self {
        static NONE: BTreeSet<u64> = BTreeSet::new();
        Self {
            file,
            switch,
            facts,
            skip_calls: &[],
            allowed_noise: &[],
            list_withheld: false,
            copies: false,
            edition_2015: false,
            in_macro: false,
            skipped: false,
            keep_const: None,
            capitals: None,
            withdrawn: &NONE,
        }
    }
}

pub struct Instrumented {
    pub catalog: Catalog,
    /// In source order.
    pub bodies: Vec<Body>,
    pub questions: Questions,
    tokens: Vec<Range<usize>>,
}

/// Takes a file's text as it was saved.
pub fn instrument(source: &str, options: &Options) -> Result<Instrumented, Error> {
    Source::with(source, options.file, |source, tokens| {
        let syntax = editions::parse(tokens, options.edition_2015).map_err(|error| source.error(&error))?;
        let (at, mut output) = walk::walk(&source, &syntax, options);
        let questions = copies::plan(&at, &mut output);
        let emit::Output { mut catalog, rewrites, needed_places, .. } = output;
        let bodies = emit::bodies(rewrites);
        emit::withhold_unplaced(&mut catalog, &bodies, &needed_places, options);
        if options.list_withheld {
            macro_bodies::withhold(&source, &syntax, options, &mut catalog);
        }
        traits::describe(&source, &mut catalog);
        Ok(Instrumented { catalog, bodies, questions, tokens: source.tokens })
    })
}
