//! `mutest-accepted.toml`: the mutants that a person has declared equivalent to the original.

mod follow;

use super::{
    bare_name,
    identity::{
        file::File,
        files_of,
        fingerprint::{Fingerprint, hosts},
        words::name_parts,
    },
};
use crate::{
    error::{Error, Result},
    reading,
    report::{IgnoredAs, MutantResult, Omission, Report, Status},
};
use mutest_core::mutant::{Catalog, Digest, Id};
use serde::Deserialize;
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

pub const FILE_NAME: &str = "mutest-accepted.toml";
pub const VERSION: u32 = 1;

pub struct Accepted {
    root: PathBuf,
    pub entries: Vec<Acceptance>,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    accepted: Vec<Acceptance>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    pub id: Id,
    pub file: String,
    pub function: String,
    /// The function as it was when someone reasoned about it.
    pub function_tokens: Digest,
    /// The edit in words, for reviewers.
    pub mutant: String,
    pub reason: String,
    /// An entry without one follows only a move and a renaming of its function.
    pub fingerprint: Option<Fingerprint>,
}

impl Accepted {
    pub fn load(workspace_root: &Path) -> Result<Self> {
        Ok(Self { root: workspace_root.into(), entries: parse(&read(workspace_root)?)? })
    }

    /// Turns the undetected mutants that are accepted into ignored ones. Returns a notice for each
    /// entry that has lapsed.
    pub fn apply(&self, report: &mut Report) -> Vec<String> {
        let followed = follow::all(&self.entries, report, &self.root);
        let notice = |(entry, followed): (&Acceptance, Option<Vec<Id>>)| {
            let cause = match followed {
                Some(ids) => entry.apply_to(&ids, report),
                None => self.lapse(entry, report),
            }?;
            let Acceptance { id, file, function, .. } = entry;
            Some(format!(
                "the acceptance of {id} ({file}, `{function}`) has lapsed: {cause}. Remove it from {FILE_NAME}"
            ))
        };
        self.entries.iter().zip(followed).filter_map(notice).collect()
    }

    /// Why an entry that stands for nothing in the report has lapsed, if the report can tell.
    fn lapse(&self, entry: &Acceptance, report: &Report) -> Option<&'static str> {
        let file = report.files.get(&entry.file);
        if file.is_some_and(|file| file.function_tokens(&entry.function).is_some()) {
            return Some("its function has changed, or a value that it uses");
        }
        // It may have moved to code that this run did not take.
        if report.mutest.omitted.iter().any(|omitted| omitted.reason == Omission::NotAsked) {
            return None;
        }
        match file {
            // A harness knows only the functions that are annotated.
            Some(file) => (!entry.is_named_in(&file.source)).then_some("its function is gone"),
            None => (!self.root.join(&entry.file).exists()).then_some("its file is gone"),
        }
    }
}

impl Acceptance {
    /// `others` are the files that the report may lack, in which the function may have callers.
    pub fn new(
        report: &Report,
        file: &str,
        mutant: &MutantResult,
        reason: &str,
        others: &[Catalog],
    ) -> Option<Self> {
        let mut files = files_of(report);
        for Catalog { file, source, functions, .. } in others {
            files.entry(file).or_insert_with(|| File::new(source, functions, &[]));
        }
        let (_, host) =
            hosts(&files).find(|(path, it)| *path == file && it.function.name == mutant.function)?;
        let callers = hosts(&files).filter(|(_, it)| it.name() != host.name() && it.calls(host.name()));
        let callers: BTreeSet<_> = callers.map(|(_, caller)| caller.name().to_owned()).collect();
        Some(Self {
            id: mutant.id,
            file: file.into(),
            function: mutant.function.clone(),
            function_tokens: host.function.tokens,
            mutant: mutant.description.clone(),
            reason: reason.into(),
            fingerprint: Fingerprint::of(host, &files, mutant, callers.into_iter().collect()),
        })
    }

    /// Returns why it has lapsed, if it has.
    fn apply_to(&self, ids: &[Id], report: &mut Report) -> Option<&'static str> {
        let mutants = report.files.values_mut().flat_map(|file| &mut file.mutants);
        let mut is_killed = false;
        for mutant in mutants.filter(|mutant| ids.contains(&mutant.id)) {
            is_killed |= mutant.status.is_detected();
            if mutant.status.is_undetected() {
                mutant.status = Status::Ignored;
                mutant.ignored_as = Some(IgnoredAs::Accepted);
                mutant.status_reason = Some(format!("accepted: {}", self.reason));
                mutant.diagnosis = None;
            }
        }
        is_killed.then_some("a test kills the mutant")
    }

    fn is_named_in(&self, source: &str) -> bool {
        let words: Vec<_> = name_parts(source).collect();
        words.windows(2).any(|pair| pair == ["fn", bare_name(&self.function)])
    }
}

pub fn read(workspace_root: &Path) -> Result<String> {
    reading::text_or_empty(&workspace_root.join(FILE_NAME))
}

pub fn invalid(problem: impl std::fmt::Display) -> Error {
    Error::Usage(format!("{FILE_NAME}: {problem}"))
}

pub fn parse(text: &str) -> Result<Vec<Acceptance>> {
    if toml::from_str::<toml::Table>(text).map_err(invalid)?.is_empty() {
        return Ok(Vec::new());
    }
    let Header { version } = toml::from_str(text).map_err(invalid)?;
    if version != VERSION {
        return Err(invalid(format_args!(
            "it has version {version}, and this mutest reads version {VERSION}"
        )));
    }
    let Contents { accepted, .. } = toml::from_str(text).map_err(invalid)?;
    match accepted.iter().find(|entry| entry.reason.trim().is_empty()) {
        Some(entry) => Err(invalid(format_args!("{} has no reason", entry.id))),
        None => Ok(accepted),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::samples::report;

    const STORED: &str = include_str!("../fixtures/accepted-1.toml");

    /// The status of the stored entry's mutant once the entry is applied, and the notices.
    fn applied(text: &str, status: &str, function_tokens: &str) -> (Status, Vec<String>) {
        let mut report = report(&format!("src/lib.rs larger: a>b={status}"));
        let file = report.files.get_mut("src/lib.rs").unwrap();
        file.mutants[0].id = "0123456789ab".parse().unwrap();
        file.functions[0].tokens = function_tokens.parse().unwrap();
        let notices = Accepted { root: PathBuf::new(), entries: parse(text).unwrap() }.apply(&mut report);
        (report.files["src/lib.rs"].mutants[0].status, notices)
    }

    #[test]
    fn a_stored_version_1_file_is_honoured_whatever_its_line_ends() {
        for text in [STORED.to_owned(), format!("\u{feff}{}", STORED.replace('\n', "\r\n"))] {
            assert_eq!(applied(&text, "survived", "ba9876543210"), (Status::Ignored, vec![]));
        }
    }

    #[test]
    fn an_entry_lapses_when_its_function_changes_or_a_test_kills_it() {
        let (status, notices) = applied(STORED, "survived", "000000000000");
        assert_eq!(status, Status::Survived);
        assert!(notices[0].contains("0123456789ab") && notices[0].contains("has changed"), "{notices:?}");
        let (status, notices) = applied(STORED, "killed", "ba9876543210");
        assert_eq!(status, Status::Killed);
        assert!(notices[0].contains("a test kills"), "{notices:?}");
    }

    #[test]
    fn an_entry_lapses_when_its_function_or_file_is_gone() {
        let accepted = Accepted { root: "nowhere".into(), entries: parse(STORED).unwrap() };
        assert!(accepted.apply(&mut report("src/lib.rs other: x=killed"))[0].contains("function is gone"));
        assert!(accepted.apply(&mut report("src/a.rs larger: x=killed"))[0].contains("file is gone"));
    }

    #[test]
    fn a_bad_file_is_refused_with_the_cause() {
        for (old, new, cause) in [
            ("version = 1", "version = 2\nnovelty = true", "version 2"),
            ("version = 1", "", "version"),
            ("reason =", "raeson =", "raeson"),
            ("Equal values give the same result", " ", "no reason"),
            ("0123456789ab", "0123", "12 hexadecimal digits"),
        ] {
            let message = parse(&STORED.replace(old, new)).unwrap_err().to_string();
            assert!(message.contains(FILE_NAME) && message.contains(cause), "{message}");
        }
    }
}
