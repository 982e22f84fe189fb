//! Tests that kill the last run's undetected mutants.

use super::{Asked, Engine};
use crate::{
    cache::CacheFile,
    error::{Error, Result},
    events::Note,
    report::{Report, command::quoted},
    search::Source,
    suggest::{self, Request, SearchResult, write},
    workspace::Selection,
};
use mutest_core::mutant::{Digest, Id};
use std::{collections::HashSet, path::PathBuf, time::Duration};

pub struct SuggestRequest<'a> {
    pub files: &'a [PathBuf],
    pub time: Duration,
    pub most_tries: u64,
    pub most_tests: usize,
    /// Keep only the tests with which the whole suite passes. Those of the last search are taken, if that
    /// was the same search and found some.
    pub is_for_writing: bool,
}

impl Engine {
    /// With the run's packages and features. Its test filters would hide the new tests, which are never doctests.
    pub fn for_search(self, last: &Report) -> Result<Self> {
        let given = Selection {
            manifest_path: self.workspace.selection.manifest_path.clone(),
            ..Selection::default()
        };
        let selection =
            Selection { test_arguments: Vec::new(), doc: false, ..given.or_recorded(&last.mutest.scope) };
        let mut engine = self.reopen(&selection)?;
        engine.settings.doctests = false;
        Ok(engine)
    }

    /// Notes in the report what it found. `None` if there is nothing to search for.
    pub fn suggest(&self, stored: &mut Report, request: &SuggestRequest) -> Result<Option<SearchResult>> {
        let frontend = &self.workspace.frontend;
        let mut report = stored.clone();
        self.accepted()?.apply(&mut report);
        let asked = Asked::resolve(self, request.files, None)?;
        let results = Vec::from_iter(report.results().filter(|(file, it)| asked.names(file, it.location)));
        if let Some(file) = request.files.first().filter(|_| results.is_empty()) {
            let name = file.to_string_lossy();
            return Err(Error::Usage(format!(
                "the last run has no mutants in `{name}`; run `cargo mutest {}` first",
                quoted(&name)
            )));
        }

        let source = Source::of(&self.workspace);
        let suggested = report.mutest.suggestions.tests.iter();
        let added = Vec::from_iter(suggested.filter(|test| write::is_added(test, &source)));
        let has_test = |id: Id| added.iter().any(|test| test.kills.contains(&id));
        let undetected = results.into_iter().filter(|(_, it)| it.status.is_undetected());
        let (rebuilt, switched): (Vec<_>, Vec<_>) = undetected.partition(|(_, mutant)| mutant.rebuilt);
        if !rebuilt.is_empty() {
            frontend.tell(Note::RebuiltNotSearched(rebuilt.len()));
        }
        let (waiting, mut survivors): (Vec<_>, Vec<_>) =
            switched.into_iter().partition(|(_, it)| has_test(it.id));
        if !waiting.is_empty() {
            frontend.tell(Note::SuggestionsAwaitRun { tests: added.len(), mutants: waiting.len() });
        }
        let waiting_tests =
            added.iter().filter(|test| waiting.iter().any(|(_, it)| test.kills.contains(&it.id)));
        let most_tests = request.most_tests.saturating_sub(waiting_tests.count());
        // Searching again for what was not found would add to the tests by chance alone.
        let is_repeat = !waiting.is_empty()
            && (most_tests == 0 || survivors.iter().all(|(_, it)| report.no_input_found(it).is_some()));
        if survivors.is_empty() || is_repeat {
            return Ok(None);
        }
        let killed = self.killed_since(&report, &survivors)?;
        if !killed.is_empty() {
            frontend.tell(Note::KilledSinceRun(killed.len()));
        }
        survivors.retain(|(_, mutant)| !killed.contains(&mutant.id));
        if survivors.is_empty() {
            return Ok(None);
        }

        let SuggestRequest { time, most_tries, is_for_writing, .. } = *request;
        let request = Request {
            report: &report,
            survivors: &survivors,
            time,
            most_tries,
            most_tests: most_tests.max(1),
        };
        let cache = self.cached_search(&request, &source);
        let mut found = match cache.read().filter(|it: &SearchResult| is_for_writing && !it.tests.is_empty())
        {
            Some(shown) => shown,
            None => suggest::suggest(&self.workspace.for_search(), &self.settings, &request)?,
        };
        cache.write(&found, frontend);
        if is_for_writing {
            suggest::keep_passing(&mut found, &self.workspace, &self.settings, &report)?;
        }
        record(stored, &found, survivors.iter().map(|(_, mutant)| mutant.id).collect());
        Ok(Some(found))
    }

    pub fn add_tests(&self, found: &SearchResult, blind: bool) -> Result<()> {
        write::add(&found.tests, blind, &Source::of(&self.workspace), &self.workspace.root)
    }

    fn cached_search(&self, request: &Request, source: &Source) -> CacheFile {
        let Request { report, survivors, time, most_tries, most_tests } = request;
        let ids = Vec::from_iter(survivors.iter().map(|(_, mutant)| mutant.id));
        let run = (&report.mutest.scope, &report.mutest.milliseconds, &self.workspace.toolchain.description);
        let terms = format!("{:?}", (run, ids, self.settings.seed, time, most_tries, most_tests));
        let texts = source.crates.iter().flat_map(|it| &it.files).flat_map(|file| [&file.name, &file.text]);
        CacheFile::new(self.workspace.build_directory().join("suggested"), Digest::of(texts.chain([&terms])))
    }
}

/// What an earlier search found for other mutants stays.
fn record(report: &mut Report, outcome: &SearchResult, searched: HashSet<Id>) {
    let known = &mut report.mutest.suggestions;
    known.tests.retain(|test| !test.kills.iter().any(|id| searched.contains(id)));
    known.tests.extend(outcome.tests.iter().map(|proven| proven.test.clone()));
    known.no_input_found.retain(|search| !searched.contains(&search.id));
    known.no_input_found.extend(&outcome.no_input_found);
    known
        .panics
        .retain(|old| outcome.panics.iter().all(|new| (&new.file, new.line) != (&old.file, old.line)));
    known.panics.extend_from_slice(&outcome.panics);
}
