//! Builds the tests as they will be shown, and runs each with no mutant on and under each that it claims.

use super::{
    code,
    hosts::test_named,
    launch::{Ending, Launchers},
    test::Draft,
};
use crate::{
    build::{
        Build,
        additions::{Addition, AdditionDiagnostic, Additions},
    },
    error::Result,
    output,
    suggest::crates::Crate,
};
use mutest_core::mutant::Mutant;
use std::time::{Duration, Instant};

/// A test that is still taking steps after this long has shown nothing.
const PATIENCE: Duration = Duration::from_secs(60);
/// What depends on the order of a hash map or on an address seldom passes this often.
const CLEAN_RUNS: usize = 6;

pub struct Claim<'a> {
    pub draft: Draft,
    pub kills: Vec<&'a Mutant>,
}

pub struct Proof<'a> {
    pub claims: Vec<Claim<'a>>,
    pub crates: &'a [Crate],
}

impl Proof<'_> {
    /// Takes back every kill that a run does not bear out, and all those of a test that does not pass.
    pub fn run(&mut self, build: &Build, launchers: &Launchers) -> Result<()> {
        let mut runs = Vec::new();
        for (number, claim) in self.claims.iter_mut().enumerate() {
            let Some(test) = test_named(build, &claim.draft.name) else {
                claim.kills.clear();
                continue;
            };
            let mutants = [None; CLEAN_RUNS].into_iter().chain(claim.kills.iter().copied().map(Some));
            runs.extend(mutants.map(|mutant| (number, test, mutant)));
        }
        let endings = launchers.each(&runs, |launcher, &(_, test, mutant)| {
            launcher.run(test, mutant.map(|it| &it.switching), &[], Instant::now() + PATIENCE)
        })?;
        for ((number, _, mutant), ending) in runs.into_iter().zip(endings) {
            let Claim { draft, kills } = &mut self.claims[number];
            match (mutant, ending) {
                (None, Ending::Passed) | (Some(_), Ending::Failed | Ending::OutOfSteps) => {}
                (None, _) => {
                    output::log(format_args!(
                        "left out, as it does not pass with no mutant on: {}",
                        draft.code()
                    ));
                    kills.clear();
                }
                (Some(mutant), _) => kills.retain(|it| it.id != mutant.id),
            }
        }
        self.claims.retain(|claim| !claim.kills.is_empty());
        Ok(())
    }
}

impl Additions for Proof<'_> {
    /// A test that sets one of these off would break a build that denies warnings.
    fn lints(&self) -> &'static str {
        "unused_mut,unused_must_use,unused_variables,unused_imports,unused_assignments,unused_parens"
    }

    fn list(&self) -> Vec<Addition> {
        let addition = |(number, Claim { draft, .. }): (usize, &Claim)| {
            let closing = if draft.place.new_module.is_some() { "}" } else { "" };
            let text = format!("{}{}{closing}", opening(number, draft), draft.code());
            Addition {
                number,
                file: draft.place.scope.file.clone(),
                after_line: draft.place.after_line,
                text,
            }
        };
        self.claims.iter().enumerate().filter(|(_, claim)| !claim.kills.is_empty()).map(addition).collect()
    }

    fn fix(&mut self, diagnostics: &[AdditionDiagnostic]) -> bool {
        let mut is_fixed = false;
        for (number, claim) in self.claims.iter_mut().enumerate() {
            let (draft, own) =
                (&mut claim.draft, Vec::from_iter(diagnostics.iter().filter(|it| it.addition == number)));
            let before = draft.code();
            match own.iter().find(|remark| remark.lint.is_none()) {
                Some(error) if draft.assertions.len() == 1 => {
                    output::log(format_args!("left out, as {}: {before}", error.message));
                    claim.kills.clear();
                    is_fixed = true;
                }
                Some(_) => {
                    draft.assertions.remove(0);
                    draft.import_for(&self.crates[draft.place.scope.krate]);
                }
                None => quieten(draft, &own, opening(number, draft).len()),
            }
            is_fixed |= draft.code() != before;
        }
        is_fixed
    }
}

/// Removes the causes of the warnings where that is simple, and otherwise allows them.
fn quieten(draft: &mut Draft, warnings: &[&AdditionDiagnostic], offset: usize) {
    let (text, mut edits) = (draft.code(), Vec::new());
    for AdditionDiagnostic { bytes, lint, .. } in warnings {
        let (lint, start) = (lint.clone().unwrap_or_default(), bytes.start.saturating_sub(offset));
        let line_start = text[..start].rfind("\n    ").map_or(0, |at| at + "\n    ".len());
        let (line, column) = (text[line_start..].lines().next().unwrap_or_default(), start - line_start);
        let is_step = draft.snippet.setup.iter().any(|statement| statement.code == line);
        match &*lint {
            "unused_mut" if is_step => edits.push((line, column..column + "mut ".len(), "")),
            "unused_must_use" if is_step && !line.starts_with("for ") => edits.push((line, 0..0, "let _ = ")),
            "unused_imports" if !line.contains('{') => edits.push((line, 0..line.len(), "")),
            _ if draft.allowed.contains(&lint) => {}
            _ => draft.allowed.push(lint),
        }
    }
    edits.dedup();
    draft.edit_setup(|statement| {
        let own = edits.iter().filter(|(line, ..)| *line == statement);
        code::edited(statement, own.map(|(_, bytes, new)| (bytes.clone(), new.to_string())).collect())
    });
}

fn opening(number: usize, draft: &Draft) -> String {
    draft.place.new_module.iter().map(|_| format!("mod __mutest_proof_{number} {{\n")).collect()
}
