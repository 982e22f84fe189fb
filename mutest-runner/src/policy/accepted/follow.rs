//! The mutants that acceptances stand for, once their code has been refactored.

use super::Acceptance;
use crate::{
    policy::{
        bare_name,
        identity::{
            file::Files,
            files_of,
            fingerprint::{Host, hosts},
            words::Kind,
        },
    },
    report::{MutantResult, Report},
};
use mutest_core::mutant::{Digest, Id};
use std::{cell::LazyCell, fs, path::Path};

/// For each entry, the ids of its mutants in the report. `None` if its logic is not found there.
pub fn all(entries: &[Acceptance], report: &Report, root: &Path) -> Vec<Option<Vec<Id>>> {
    let files = LazyCell::new(|| files_of(report));
    let follow = |entry: &Acceptance| {
        if entry.fingerprint.as_ref().is_some_and(|it| it.has_changed_value(&files)) {
            return None;
        }
        if is_where_it_was(entry, report, root) {
            return Some(vec![entry.id]);
        }
        Search { entry, report, files: &files }.ids()
    };
    entries.iter().map(follow).collect()
}

/// Whether its function is unchanged, or else still exists in a file that the report does not hold.
fn is_where_it_was(entry: &Acceptance, report: &Report, root: &Path) -> bool {
    if let Some(file) = report.files.get(&entry.file) {
        return file.function_tokens(&entry.function) == Some(entry.function_tokens);
    }
    let left_out: Vec<_> = report.mutest.omitted.iter().filter(|it| it.file == entry.file).collect();
    if left_out.is_empty() {
        return fs::read_to_string(root.join(&entry.file)).is_ok_and(|source| entry.is_named_in(&source));
    }
    left_out.iter().any(|omitted| omitted.function == entry.function)
}

struct Search<'a> {
    entry: &'a Acceptance,
    report: &'a Report,
    files: &'a Files<'a>,
}

impl<'a> Search<'a> {
    fn ids(&self) -> Option<Vec<Id>> {
        let Self { entry, files, .. } = *self;
        let own =
            hosts(files).find(|(path, host)| *path == entry.file && host.function.name == entry.function);
        // While the function is there, a copy of it is other code.
        let candidates: Vec<_> = own.map_or_else(|| hosts(files).collect(), |own| vec![own]);
        let Some(fingerprint) = &entry.fingerprint else {
            let (path, host) = candidates.into_iter().find(|(_, host)| self.has_same_tokens(*host))?;
            return Some(
                self.mutants(path, host).filter(|it| self.had_the_id(path, it)).map(|it| it.id).collect(),
            );
        };
        let mut found = Vec::new();
        for &(path, host) in candidates.iter().filter(|(_, host)| fingerprint.may_be_in(*host)) {
            let is_it = |it: &&MutantResult| fingerprint.matches(host, it, &|name| self.is_declared(name));
            found.extend(self.mutants(path, host).filter(is_it).map(|it| it.id));
        }
        if found.is_empty() {
            let rest =
                own.or_else(|| hosts(files).find(|(_, host)| host.name() == bare_name(&entry.function)))?;
            let helper = hosts(files).find(|(_, helper)| fingerprint.is_split_into(rest.1, *helper))?;
            for (path, host) in [rest, helper] {
                found.extend(
                    self.mutants(path, host)
                        .filter(|it| fingerprint.has_expression(host, it))
                        .map(|it| it.id),
                );
            }
            // Nothing tells which of two that look alike was meant.
            return (found.len() == 1).then_some(found);
        }
        Some(found)
    }

    fn mutants(&self, path: &str, host: Host<'a>) -> impl Iterator<Item = &'a MutantResult> + use<'a> {
        self.report.files[path].mutants.iter().filter(move |mutant| mutant.function == host.function.name)
    }

    fn is_declared(&self, name: &str) -> bool {
        hosts(self.files).any(|(_, host)| host.name() == name)
            || self.report.mutest.omitted.iter().any(|omitted| bare_name(&omitted.function) == name)
    }

    /// Whether the function would have the entry's `function_tokens` under the entry's name.
    fn has_same_tokens(&self, host: Host) -> bool {
        let mut words = host.words().to_vec();
        words.dedup_by_key(|word| word.start);
        let mut tokens = Vec::new();
        for word in words.iter().filter(|word| !matches!(word.text, "," | ";" | "{" | "}")) {
            let is_mark = |byte: u8| byte.is_ascii_punctuation() && !b"\"'_".contains(&byte);
            if matches!(word.kind, Kind::Call | Kind::Method) && word.text == host.name() {
                tokens.push(bare_name(&self.entry.function));
            } else if word.text.bytes().all(is_mark) {
                tokens.extend(word.text.split_inclusive(|_| true));
            } else {
                tokens.extend(word.text.lines());
            }
        }
        host.function.tokens == self.entry.function_tokens || Digest::of(tokens) == self.entry.function_tokens
    }

    /// Whether the mutant would have the entry's id in the entry's place.
    fn had_the_id(&self, path: &str, mutant: &MutantResult) -> bool {
        const MOST_ALIKE: usize = 1000;
        let id = |file, function, occurrence| Id::of_mutant(file, function, mutant.tokens, occurrence, None);
        let occurrence = (0..MOST_ALIKE).find(|&number| id(path, &mutant.function, number) == mutant.id);
        occurrence.is_some_and(|number| id(&self.entry.file, &self.entry.function, number) == self.entry.id)
    }
}

#[cfg(test)]
mod tests {
    use super::super::Accepted;
    use crate::{
        policy::{accepted::Acceptance, samples::judged},
        report::{IgnoredAs, Status},
    };

    const BEFORE: &str =
        "fn larger(a: u32, b: u32) -> u32 { let m = if a > b { a } else { b }; fee(m).min(9) }
        fn fee(n: u32) -> u32 { n * 2 } fn tax(n: u32) -> u32 { n * 3 }
        fn user(p: u32, q: u32) -> u32 { larger(p, q) }";

    /// The function in which `>` for `>=` is accepted after these edits to the source and to its file's name.
    fn accepted_in(edits: &[(&str, &str)], has_fingerprint: bool) -> Option<String> {
        let before = judged(&[("a.rs", BEFORE)], |_| Status::Survived).1;
        let (file, mutant) = before.results().find(|(_, it)| it.description.contains("with `>=`")).unwrap();
        let mut entry = Acceptance::new(&before, file, mutant, "a tie", &[]).unwrap();
        entry.fingerprint.take_if(|_| !has_fingerprint);
        let edit = |text: &str| edits.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        let mut after = judged(&[(&edit("a.rs"), &edit(BEFORE))], |_| Status::Survived).1;
        let notices = Accepted { root: "nowhere".into(), entries: vec![entry] }.apply(&mut after);
        let accepted: Vec<_> =
            after.results().filter(|(_, it)| it.ignored_as == Some(IgnoredAs::Accepted)).collect();
        assert_eq!(accepted.len() + notices.len(), 1, "{edits:?}");
        accepted.first().map(|(_, it)| {
            assert!(it.description.contains("with `>=`"));
            it.function.clone()
        })
    }

    const CHOICE: &str = "if a > b { a } else { b }";
    const RENAMED: (&str, &str) = (CHOICE, "if x > b { x } else { b }");

    #[test]
    fn an_acceptance_follows_a_refactoring() {
        let inlined = "let m = if p > q { p } else { q }; fee(m).min(9) }";
        let extracted =
            "pick(a, b); fee(m).min(9) } fn pick(x: u32, y: u32) -> u32 { if x > y { x } else { y } }";
        for (edits, function) in [
            (&[("a.rs", "b.rs")][..], "larger"),
            (&[("a.rs", "b.rs"), ("larger", "most"), ("(a:", "(x:"), RENAMED], "most"),
            (&[("let m", "let top"), ("(m)", "(top)"), ("fee", "charge")], "larger"),
            (&[("if a > b { a } else { b }; fee(m).min(9) }", extracted)], "pick"),
            (&[(BEFORE.lines().next().unwrap(), ""), ("larger(p, q) }", inlined)], "user"),
            (
                &[(
                    "fn fee",
                    &format!("fn copy(a: u32, b: u32) -> u32 {{ let m = {CHOICE}; fee(m).min(9) }} fn fee"),
                )],
                "larger",
            ),
        ] {
            assert_eq!(accepted_in(edits, true).as_deref(), Some(function), "{edits:?}");
        }
        assert_eq!(accepted_in(&[("a.rs", "b.rs"), ("larger", "most")], false).as_deref(), Some("most"));
    }

    #[test]
    fn it_lapses_with_a_value_that_made_the_mutant_equivalent() {
        let source =
            "const BASE: u8 = 9; const CAP: u8 = BASE; const OTHER: u8 = 1; fn most() -> u8 { 4 + 5 }
            fn pay(n: u8) -> u8 { if n > CAP { most() } else { n } }";
        let before = judged(&[("a.rs", source)], |_| Status::Survived).1;
        let (file, mutant) = before.results().find(|(_, it)| it.description.contains("with `>=`")).unwrap();
        let entries = vec![Acceptance::new(&before, file, mutant, "a tie", &[]).unwrap()];
        let accepted = Accepted { root: "nowhere".into(), entries };
        for (old, new, lapses) in
            [("= 9", "= 8", true), ("4 +", "4 *", true), ("= 1", "= 2", false), ("BASE", "TOP", false)]
        {
            let mut after = judged(&[("a.rs", &source.replace(old, new))], |_| Status::Survived).1;
            assert_eq!(accepted.apply(&mut after).len(), usize::from(lapses), "{new}");
        }
    }

    #[test]
    fn it_lapses_when_the_logic_around_it_changes() {
        for edit in [
            ("{ a } else { b }", "{ b } else { a }"),
            ("min(9)", "max(9)"),
            ("min(9)", "min(9) + 1"),
            ("fee(m)", "tax(m)"),
            ("let m", "if a == 0 { return 1; } let m"),
            ("u32", "f64"),
        ] {
            for has_fingerprint in [true, false] {
                assert_eq!(accepted_in(&[edit], has_fingerprint), None, "{edit:?}");
                assert_eq!(accepted_in(&[edit, ("larger", "most")], has_fingerprint), None, "{edit:?}");
            }
        }
    }
}
