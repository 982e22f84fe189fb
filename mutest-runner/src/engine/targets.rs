//! `--mutant` and `--survivors`: new verdicts for a few mutants, within the last report.

use crate::{
    baseline::known_functions,
    error::{Error, Result},
    report::{IgnoredAs, MutantResult, Report, SourceFile, Status},
};
use mutest_core::mutant::{Catalog, Digest, Id, Mutant};
use std::collections::{HashMap, HashSet};

/// A mutant to judge again, as it was when it was first reported.
#[derive(Clone, Debug)]
pub struct Target {
    pub id: Id,
    pub file: String,
    pub function: String,
    pub function_tokens: Option<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rejudged {
    Judged(Status),
    /// Why nothing that the tests do can count as a kill.
    Evaded(&'static str),
}

impl Target {
    pub fn reported(report: &Report, file: &str, mutant: &MutantResult) -> Self {
        let function_tokens = report.files.get(file).and_then(|it| it.function_tokens(&mutant.function));
        Self { id: mutant.id, file: file.into(), function: mutant.function.clone(), function_tokens }
    }

    pub fn listed(catalog: &Catalog, mutant: &Mutant) -> Self {
        let function_tokens = function_tokens(catalog, &mutant.function);
        Self { id: mutant.id, file: mutant.file.clone(), function: mutant.function.clone(), function_tokens }
    }

    /// False for a file that these catalogs do not have, which may be of another package.
    pub fn is_edited(&self, catalogs: &[Catalog]) -> bool {
        catalogs
            .iter()
            .any(|it| it.file == self.file && function_tokens(it, &self.function) != self.function_tokens)
    }

    /// How the code has got out of this mutant's way, if it has.
    pub fn evasion(&self, catalogs: &[Catalog]) -> Option<&'static str> {
        let Some(catalog) = catalogs.iter().find(|catalog| catalog.file == self.file) else {
            return Some("its file was removed, or is no longer built");
        };
        match (function_tokens(catalog, &self.function), catalog.mutants.iter().find(|it| it.id == self.id)) {
            (_, Some(mutant)) if mutant.skipped.is_some() => Some("it is skipped"),
            (None, _) => Some("its function was edited, moved or removed since the last report"),
            (tokens, _) if tokens != self.function_tokens => {
                Some("its function was edited since the last report")
            }
            (_, None) => Some("it is no longer built"),
            (_, Some(_)) => None,
        }
    }

    pub fn outcome(&self, catalogs: &[Catalog], judged: Option<&Report>) -> Rejudged {
        if let Some(evasion) = self.evasion(catalogs) {
            return Rejudged::Evaded(evasion);
        }
        let file = judged.and_then(|report| report.files.get(&self.file));
        match file.and_then(|file| file.mutants.iter().find(|mutant| mutant.id == self.id)) {
            None => Rejudged::Judged(Status::Pending),
            Some(mutant) => match (mutant.status, mutant.ignored_as) {
                (Status::Ignored, Some(IgnoredAs::Accepted)) => Rejudged::Evaded("it is accepted"),
                (Status::Ignored, _) => Rejudged::Evaded("it cannot be switched on"),
                (Status::CompileError, _) => Rejudged::Evaded("it does not compile"),
                (status, _) => Rejudged::Judged(status),
            },
        }
    }
}

fn function_tokens(catalog: &Catalog, name: &str) -> Option<Digest> {
    catalog.functions.iter().find(|function| function.name == name).map(|function| function.tokens)
}

/// The one mutant of the present source whose id starts with `prefix`.
pub fn find_listed<'a>(catalogs: &'a [Catalog], prefix: &str) -> Result<(&'a Catalog, &'a Mutant)> {
    let all = catalogs.iter().flat_map(|catalog| catalog.mutants.iter().map(move |mutant| (catalog, mutant)));
    let found: Vec<_> = all.filter(|(_, mutant)| starts_with(mutant.id, prefix)).collect();
    match found[..] {
        [only] => Ok(only),
        [] => {
            Err(Error::Usage(format!("no mutant has the id `{prefix}`; `cargo mutest list` shows the ids")))
        }
        _ => Err(Error::Usage(format!(
            "`{prefix}` starts the ids of {} mutants; give more of it",
            found.len()
        ))),
    }
}

pub fn starts_with(id: Id, prefix: &str) -> bool {
    !prefix.is_empty() && id.to_string().starts_with(&prefix.to_ascii_lowercase())
}

/// Puts the new verdicts into the last report. A mutant that was evaded keeps its old one.
pub fn update(last: &mut Report, judged: &Report, catalogs: &[Catalog]) {
    let outgrown = HashSet::<_>::from_iter(unreported(last, catalogs).into_iter().map(|it| &it.file));
    for catalog in catalogs {
        // A baseline would take the functions of the present text for judged.
        let is_current = !outgrown.contains(&catalog.file)
            && last.files.get_mut(&catalog.file).is_none_or(|file| relocate(file, catalog));
        let Some(new) = judged.files.get(&catalog.file) else { continue };
        for result in new.mutants.iter().filter(|it| it.status.is_detected() || it.status.is_undetected()) {
            if !is_current && !last.files.contains_key(&catalog.file) {
                break;
            }
            let file = last.files.entry(catalog.file.clone());
            let mutants =
                &mut file.or_insert_with(|| SourceFile { mutants: Vec::new(), ..new.clone() }).mutants;
            if let Some(old) = mutants.iter_mut().find(|old| old.id == result.id) {
                *old = MutantResult {
                    location: old.location,
                    replacement: old.replacement.clone(),
                    ..result.clone()
                };
            } else if is_current {
                mutants
                    .insert(mutants.partition_point(|old| old.location <= result.location), result.clone());
            }
        }
    }
    let reported: HashSet<_> = last.results().map(|(_, mutant)| mutant.id).collect();
    for omitted in &mut last.mutest.omitted {
        omitted.mutants.retain(|mutant| !reported.contains(&mutant.id));
    }
    update_tests(last, judged);
    last.mutest.complete &= judged.mutest.complete;
}

/// The mutants of the functions that were added or edited since the report.
pub fn unreported<'a>(last: &Report, catalogs: &'a [Catalog]) -> Vec<&'a Mutant> {
    let known: HashSet<_> = known_functions(last).collect();
    let of_catalog = |catalog: &'a Catalog| {
        let new =
            catalog.functions.iter().filter(|it| !known.contains(&(&catalog.file, &it.name, it.tokens)));
        let new = HashSet::<_>::from_iter(new.map(|function| &function.name));
        catalog.mutants.iter().filter(move |mutant| new.contains(&mutant.function))
    };
    catalogs.iter().flat_map(of_catalog).collect()
}

/// Moves a file's mutants to its present text. If a function of theirs was edited, the file keeps
/// the text that they were judged on, and this returns false.
fn relocate(file: &mut SourceFile, catalog: &Catalog) -> bool {
    let present: HashMap<_, _> = catalog.mutants.iter().map(|mutant| (mutant.id, mutant)).collect();
    let functions: HashSet<_> = file.mutants.iter().map(|mutant| &mutant.function).collect();
    let is_intact = file.mutants.iter().all(|mutant| present.contains_key(&mutant.id))
        && functions.iter().all(|name| file.function_tokens(name) == function_tokens(catalog, name));
    if is_intact {
        for mutant in &mut file.mutants {
            mutant.location = present[&mutant.id].location;
            mutant.replacement.clone_from(&present[&mutant.id].replacement);
        }
        file.mutants.sort_by_key(|mutant| mutant.location.start);
        file.source.clone_from(&catalog.source);
        file.functions.clone_from(&catalog.functions);
        file.not_mutated.clone_from(&catalog.unmutated);
    }
    is_intact
}

/// A test that is gone stays only while an older verdict names it.
fn update_tests(last: &mut Report, judged: &Report) {
    let present: HashSet<_> = judged.tests().map(|(_, test)| test.id).collect();
    let named: HashSet<_> = last
        .results()
        .flat_map(|(_, mutant)| mutant.covered_by.iter().chain(&mutant.killed_by))
        .copied()
        .collect();
    for (path, file) in std::mem::replace(&mut last.test_files, judged.test_files.clone()) {
        for test in file.tests.into_iter().filter(|it| !present.contains(&it.id) && named.contains(&it.id)) {
            last.test_files.entry(path.clone()).or_default().tests.push(test);
        }
    }
    last.mutest.targets.extend_from_slice(&judged.mutest.targets);
    last.mutest.targets.sort();
    last.mutest.targets.dedup();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::samples::{catalogs, report};

    const LAST: &str = "a.rs f: x=survived; a.rs g: y=survived; b.rs h: z=killed";

    /// The outcome for `x`, and the updated report, once the code and its verdicts are `now`.
    fn rejudge(now: &str) -> (Rejudged, Report) {
        let (mut last, mut judged, catalogs) = (report(LAST), report(now), catalogs(now));
        let target = Target::reported(&last, "a.rs", &last.files["a.rs"].mutants[0]);
        let is_taken = |mutant: &MutantResult| mutant.id == target.id && target.evasion(&catalogs).is_none();
        judged.files.values_mut().for_each(|file| file.mutants.retain(is_taken));
        update(&mut last, &judged, &catalogs);
        (target.outcome(&catalogs, Some(&judged)), last)
    }

    #[test]
    fn a_kill_lands_in_the_last_report_which_follows_moved_lines() {
        let (outcome, updated) = rejudge("a.rs g: y=killed; a.rs f: x=killed; b.rs h: z=survived");
        assert_eq!(outcome, Rejudged::Judged(Status::Killed));
        assert_eq!(updated, report("a.rs g: y=survived; a.rs f: x=killed; b.rs h: z=killed"));
    }

    #[test]
    fn a_file_with_another_function_edited_keeps_the_text_that_was_judged() {
        let (outcome, updated) = rejudge("a.rs g: w=killed y=killed; a.rs f: x=killed");
        assert_eq!(outcome, Rejudged::Judged(Status::Killed));
        assert_eq!(updated, report(&LAST.replace("x=survived", "x=killed")));
    }

    #[test]
    fn a_function_that_was_added_does_not_pass_for_judged() {
        let now = format!("{LAST}; a.rs new: v=survived; c.rs other: u=survived");
        let (_, updated) = rejudge(&now.replace("x=survived", "x=killed"));
        assert_eq!(updated, report(&LAST.replace("x=survived", "x=killed")));
        assert_eq!(unreported(&updated, &catalogs(&now)).len(), 2);
    }

    #[test]
    fn editing_skipping_accepting_or_removing_is_no_kill_however_often_it_is_tried() {
        for (now, reason) in [
            ("a.rs f: x=killed w=killed", "edited"),
            ("a.rs f: x=skipped", "skipped"),
            ("a.rs f: x=accepted", "accepted"),
            ("a.rs f: x=ill-typed", "compile"),
            ("a.rs e: x=killed", "removed"),
            ("c.rs f: x=killed", "removed"),
        ] {
            let (outcome, updated) = rejudge(now);
            assert!(matches!(outcome, Rejudged::Evaded(why) if why.contains(reason)), "{now}: {outcome:?}");
            assert_eq!(updated, report(LAST), "{now}");
        }
    }
}
