//! Builds the tests as they will be shown, and runs each with no mutant on and under each that it claims.

use super::{SuggestEvent, test::Draft};
use crate::{
    build::{
        Builder,
        additions::{Addition, AdditionDiagnostic, Additions},
    },
    error::Result,
    output,
    search::{Ending, Launchers, Surroundings, test_named},
    settings::Settings,
    workspace::Workspace,
};
use mutest_core::mutant::Mutant;
use std::time::{Duration, Instant};

/// A test that is still taking steps after this long has shown nothing.
const PATIENCE: Duration = Duration::from_secs(60);
/// What depends on the order of a hash map or on an address seldom passes this often.
const CLEAN_RUNS: [Surroundings; 4] =
    [Surroundings::Usual, Surroundings::Other, Surroundings::Usual, Surroundings::Other];

struct Proof<'a> {
    drafts: Vec<Draft<'a>>,
    /// The position of a draft that ignores results, and that of one which is the same but for asserting them.
    stricter: Vec<(usize, usize)>,
}

/// Takes back every kill that a run does not bear out, and each test that does not pass.
pub fn prove<'a>(
    drafts: Vec<Draft<'a>>,
    workspace: &Workspace,
    settings: &Settings,
    mutants: &[&Mutant],
) -> Result<Vec<Draft<'a>>> {
    if drafts.is_empty() {
        return Ok(drafts);
    }
    workspace.frontend.tell(SuggestEvent::Proving(drafts.len()));
    let mut proof = Proof { drafts, stricter: Vec::new() };
    let is_wanted = |mutant: &Mutant| mutants.iter().any(|it| it.id == mutant.id);
    let builder = Builder::new(workspace, settings, &is_wanted)?.with_additions(&mut proof);
    let launchers = Launchers::new(builder.build()?, settings, &workspace.frontend)?;
    let (Proof { mut drafts, stricter }, mut runs) = (proof, Vec::new());
    for (number, draft) in drafts.iter_mut().enumerate() {
        let Some(test) = test_named(&launchers.build, &name(number)) else {
            output::log(format_args!("left out, as it is not compiled: {}", draft.lines().join(" ")));
            draft.kills.clear();
            continue;
        };
        let claimed = mutants.iter().filter(|mutant| draft.kills.iter().any(|it| it.id == mutant.id));
        runs.extend(CLEAN_RUNS.map(|surroundings| (number, test, None, surroundings)));
        runs.extend(claimed.map(|mutant| (number, test, Some(*mutant), Surroundings::Usual)));
    }
    let endings = launchers.each(&runs, |launcher, &(_, test, mutant, surroundings)| {
        launcher.run(test, mutant.map(|it| &it.switching), surroundings, Instant::now() + PATIENCE)
    })?;
    workspace.frontend.cancellation.check()?;
    for ((number, _, mutant, _), ending) in runs.into_iter().zip(endings) {
        let draft = &mut drafts[number];
        match (mutant, ending) {
            (None, Ending::Passed) | (Some(_), Ending::Failed | Ending::OutOfSteps) => {}
            (None, _) => {
                output::log(format_args!("left out, as it does not pass: {}", draft.lines().join(" ")));
                draft.kills.clear();
            }
            (Some(mutant), _) => {
                output::log(format_args!(
                    "that this does not kill {}: {}",
                    mutant.id,
                    draft.lines().join(" ")
                ));
                draft.kills.retain(|it| it.id != mutant.id);
            }
        }
    }
    for (lax, strict) in stricter {
        if drafts[strict].kills.len() >= drafts[lax].kills.len() {
            drafts.swap(lax, strict);
        }
        drafts[strict].kills.clear();
    }
    drafts.retain(|draft| !draft.kills.is_empty());
    Ok(drafts)
}

fn name(number: usize) -> String {
    format!("__mutest_proof_{number}")
}

fn text(number: usize, draft: &Draft) -> String {
    let function = draft.whole_test(&name(number));
    match draft.place.new_module {
        Some(_) => format!("mod {} {{\n{function}}}", name(number)),
        None => function,
    }
}

impl Proof<'_> {
    /// Only the compiler tells which steps give a result, and only a run whether they succeed.
    fn add_stricter_drafts(&mut self) {
        for lax in 0..self.drafts.len() {
            if self.stricter.iter().any(|(one, other)| [one, other].contains(&&lax)) {
                continue;
            }
            for method in ["unwrap", "unwrap_err"] {
                let Some(strict) = self.drafts[lax].asserting_steps(method) else { continue };
                self.stricter.push((lax, self.drafts.len()));
                self.drafts.push(strict);
            }
        }
    }
}

impl Additions for Proof<'_> {
    /// A test that sets one of these off would break a build that denies warnings.
    fn lints(&self) -> &'static str {
        "unused_mut,unused_must_use,unused_variables,unused_imports,unused_assignments,unused_parens,\
         unused_extern_crates,deprecated"
    }

    fn list(&self) -> Vec<Addition> {
        let addition = |(number, draft): (usize, &Draft)| Addition {
            number,
            file: draft.place.scope.file.clone(),
            after_line: draft.place.after_line,
            text: text(number, draft),
        };
        self.drafts.iter().enumerate().filter(|(_, draft)| !draft.kills.is_empty()).map(addition).collect()
    }

    fn fix(&mut self, diagnostics: &[AdditionDiagnostic]) -> bool {
        let mut is_fixed = false;
        for (number, draft) in self.drafts.iter_mut().enumerate().filter(|(_, it)| !it.kills.is_empty()) {
            let before = text(number, draft);
            let own = Vec::from_iter(diagnostics.iter().filter(|it| it.addition == number));
            let line_of = |it: &AdditionDiagnostic| {
                let start = before[..it.bytes.start].rfind('\n').map_or(0, |at| at + 1);
                (before[start..].lines().next().unwrap_or_default(), it.bytes.start - start)
            };
            match own.iter().find(|it| it.lint.is_none()) {
                Some(error) => {
                    output::log(format_args!(
                        "to write otherwise, as {}: {}",
                        error.message,
                        line_of(error).0
                    ));
                    let (line, _) = line_of(error);
                    let open_type = error.message.strip_prefix("type annotations needed for `");
                    if !open_type.is_some_and(|it| draft.annotate(line, it.trim_end_matches('`'))) {
                        draft.avoid(line);
                    }
                    is_fixed = true;
                }
                // From the right, so that each column still holds.
                None => own
                    .iter()
                    .rev()
                    .for_each(|it| draft.quieten(it.lint.as_deref().unwrap_or_default(), line_of(it))),
            }
            is_fixed |= text(number, draft) != before;
        }
        self.add_stricter_drafts();
        is_fixed
    }
}
