//! What `suggest` prints, for people and for programs.

use super::{arguments::LastReport, open_for_report};
use crate::{
    engine::SuggestRequest,
    error::{Error, Result},
    output,
    report::{
        FoundPanic, NoInputFound, Report,
        command::quoted,
        count,
        terminal::{self, escape_control},
    },
    settings::Seconds,
    suggest::SearchResult,
};
use mutest_core::mutant::Id;
use serde::Serialize;
use std::{
    collections::{BTreeMap, BTreeSet},
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
pub struct SuggestOptions {
    /// Take only the mutants in these source files or folders
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Give only the calls, and leave the expected values to the specification
    #[arg(long)]
    pub blind: bool,
    /// Add the tests to the sources
    #[arg(long)]
    pub write: bool,
    /// How long to search at most. Building and proving come on top
    #[arg(long, value_name = "SECONDS", default_value = "60", allow_negative_numbers = true)]
    pub time: Seconds,
    /// Stop after about this many inputs, which unlike a time gives the same tests on every machine
    #[arg(long, value_name = "N")]
    pub tries: Option<u64>,
    /// Suggest at most this many tests [default: as many as are found]
    #[arg(long, value_name = "N")]
    pub max_tests: Option<NonZeroUsize>,
    /// How many processes search at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub last: LastReport,
}

/// The version of the JSON that lists suggestions.
const FORMAT_VERSION: u32 = 1;
/// More mutants with no input than this are listed by function.
const LISTED_SINGLY: usize = 12;
const MOST_PANICS_SHOWN: usize = 8;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    format_version: u32,
    blind: bool,
    written: bool,
    interrupted: bool,
    tries: u64,
    search_milliseconds: u64,
    panics: &'a [FoundPanic],
    tests: Vec<Test<'a>>,
    without_test: &'a [Id],
    gone: &'a [Id],
    no_input_found: &'a [NoInputFound],
}

/// A blind list has no other name or code, so no format can leak a result.
#[derive(Serialize)]
struct Test<'a> {
    name: &'a str,
    file: &'a str,
    line: u32,
    extends: bool,
    input: &'a str,
    code: &'a str,
    kills: &'a [Id],
}

pub fn suggest(options: &SuggestOptions) -> Result<()> {
    let engine = open_for_report(&options.last)?;
    engine.lock()?;
    let path = options.last.report.clone().map_or_else(|| engine.required_report_path(), Ok)?;
    let mut report = Report::read(&path)?;
    let folder = if path.is_dir() { path } else { path.with_file_name("") };
    let mut engine = engine.for_search(&report)?;
    engine.settings.jobs = options.jobs.or(engine.settings.jobs);
    let request = SuggestRequest {
        files: &options.files,
        time: options.time.0,
        most_tries: options.tries.unwrap_or(u64::MAX),
        most_tests: options.max_tests.map_or(usize::MAX, NonZeroUsize::get),
        is_for_writing: options.write,
    };
    engine.cancellation().catch_signals();
    let Some(found) = engine.suggest(&mut report, &request)? else {
        engine.accepted()?.apply(&mut report);
        return nothing(&report, &folder, options);
    };
    report.write(&folder)?;
    let written = if options.write { engine.add_tests(&found, options.blind) } else { Ok(()) };
    print(&report, &folder, &found, options, options.write && written.is_ok())?;
    written?;
    found.cancelled.map_or(Ok(()), |cause| Err(Error::Cancelled(cause)))
}

fn nothing(report: &Report, folder: &Path, options: &SuggestOptions) -> Result<()> {
    let is_all_detected = report.results().all(|(_, mutant)| !mutant.status.is_undetected());
    if is_all_detected && !report.mutest.complete {
        return Err(Error::Usage(
            "the last run ended before it found a survivor; run `cargo mutest` again".into(),
        ));
    }
    match (options.json, is_all_detected) {
        (true, _) => print(report, folder, &SearchResult::default(), options, false),
        (false, true) => output::data("The last run has no undetected mutants to write tests for."),
        (false, false) => output::data("Nothing more to suggest until the next run."),
    }
}

fn print(
    report: &Report,
    folder: &Path,
    outcome: &SearchResult,
    options: &SuggestOptions,
    written: bool,
) -> Result<()> {
    let tests = outcome.tests.iter().map(|proven| {
        let test = &proven.test;
        let (name, code) =
            if options.blind { (&proven.blind_name, &test.blind_code) } else { (&test.name, &test.code) };
        Test {
            name,
            file: &test.file,
            line: test.line,
            extends: test.extends,
            input: &test.input,
            code,
            kills: &test.kills,
        }
    });
    let list = List {
        format_version: FORMAT_VERSION,
        blind: options.blind,
        written,
        interrupted: outcome.cancelled.is_some(),
        tries: outcome.tries,
        search_milliseconds: outcome.search_time.as_millis() as u64,
        panics: &outcome.panics,
        tests: tests.collect(),
        without_test: &outcome.without_test,
        gone: &outcome.gone,
        no_input_found: &outcome.no_input_found,
    };
    if options.json {
        return output::data(&serde_json::to_string(&list).expect("it has only text and integers"));
    }
    output::styled(&Vec::from_iter(text(report, folder, &list).lines().map(escape_control)).join("\n"))
}

fn text(report: &Report, folder: &Path, list: &List) -> String {
    let test = |test: &Test| {
        let within = if test.extends { format!(", in `{}`", test.name) } else { String::new() };
        let kills = Vec::from_iter(test.kills.iter().map(Id::to_string)).join(" ");
        format!("// {}, after line {}{within}\n// Kills {kills}\n{}", test.file, test.line, test.code)
    };
    let mut blocks = panics(report, list);
    blocks.extend(list.tests.iter().map(test));
    blocks.push(summary(list));
    let reasons = BTreeSet::from_iter(list.no_input_found.iter().map(NoInputFound::reason));
    for reason in reasons {
        let ids = list.no_input_found.iter().filter(|it| it.reason() == reason).map(|it| it.id);
        blocks.push(left_over(report, &Vec::from_iter(ids), reason.explanation()));
    }
    if !list.without_test.is_empty() {
        let why = "an input was found, but its test is past --max-tests or failed its proof";
        blocks.push(left_over(report, list.without_test, why));
    }
    let next = match (list.tests.is_empty(), list.written, list.blind) {
        (true, ..) => "Next: `cargo mutest tasks`".to_owned(),
        (_, true, true) => "Next: fill in the expected values, then `cargo mutest`".into(),
        (_, true, false) => "Next: check the expected values, then `cargo mutest`".into(),
        (_, false, _) => format!("Next: `cargo mutest {} --write` adds them", given_arguments()),
    };
    blocks.push(terminal::written(&folder.join("report.html")) + &next);
    Vec::from_iter(blocks.iter().map(|block| block.trim_end())).join("\n\n")
}

/// From the subcommand on.
fn given_arguments() -> String {
    let all = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    Vec::from_iter(all.skip_while(|it| it != "suggest").map(|it| quoted(&it))).join(" ")
}

fn summary(list: &List) -> String {
    let killed: usize = list.tests.iter().map(|test| test.kills.len()).sum();
    let all = count(killed + list.without_test.len() + list.no_input_found.len(), "undetected mutant");
    let extended =
        BTreeSet::from_iter(list.tests.iter().filter(|it| it.extends).map(|it| (it.file, it.name))).len();
    let mut tests = count(list.tests.iter().filter(|it| !it.extends).count(), "test");
    if extended > 0 {
        tests += &format!(", and assertions in {},", count(extended, "existing test"));
    }
    let verb = if list.written { "Added" } else { "Found" };
    let seconds = list.search_milliseconds as f64 / 1000.0;
    let mut lines =
        vec![format!("{verb} {tests} for {killed} of {all}, after {} tries in {seconds:.1} s.", list.tries)];
    lines.extend((!list.tests.is_empty()).then(|| match list.blind {
        true => "Each input tells its mutants from the original. Take the expected values from the specification.".into(),
        false => "Each passed on your code and failed under the mutants that it lists.\n\
                  They pin present behaviour, which may be a bug: check each observed value."
            .into(),
    }));
    if !list.panics.is_empty() {
        lines
            .push(format!("The code panics or hangs at {}, shown first.", count(list.panics.len(), "place")));
    }
    if !list.gone.is_empty() {
        lines.push(format!("The code of {} has changed since the run.", count(list.gone.len(), "mutant")));
    }
    lines.join("\n")
}

fn panics(report: &Report, list: &List) -> Vec<String> {
    let block = |panic: &FoundPanic| {
        let FoundPanic { input, message, file, line, not_under, .. } = panic;
        let mut text = format!(
            "// Possible bug at {file}:{line}: {}\n//     {input}",
            message.lines().next().unwrap_or_default()
        );
        let fixes = report.results().filter(|(_, it)| not_under.contains(&it.id) && !list.blind);
        for (_, mutant) in fixes.take(2) {
            text += &format!(
                "\n// It does not panic under {}, which may be the fix: {}",
                mutant.id, mutant.description
            );
        }
        text
    };
    let (huge, plain): (Vec<_>, Vec<_>) = list.panics.iter().partition(|it| it.needs_huge_number);
    let mut blocks = Vec::from_iter(plain.iter().copied().take(MOST_PANICS_SHOWN).map(block));
    if !huge.is_empty() {
        let places =
            Vec::from_iter(huge.iter().take(MOST_PANICS_SHOWN).map(|it| format!("{}:{}", it.file, it.line)));
        blocks.push(format!("// Huge numbers make it overflow or panic at {}.", places.join(", ")));
    }
    if !huge.is_empty() || plain.len() > MOST_PANICS_SHOWN {
        blocks
            .last_mut()
            .into_iter()
            .for_each(|last| *last += "\n// --json gives every place, with its input.");
    }
    blocks
}

fn left_over(report: &Report, ids: &[Id], why: &str) -> String {
    let mut groups = BTreeMap::<_, usize>::new();
    for (file, mutant) in report.results().filter(|(_, it)| ids.contains(&it.id)) {
        let own = (ids.len() <= LISTED_SINGLY).then_some((mutant.location.start.line, mutant.id));
        *groups.entry((file, own, &mutant.function)).or_default() += 1;
    }
    let line = |((file, own, function), mutants): ((_, Option<_>, _), usize)| match own {
        Some((line, id)) => format!("  {id}  {file}:{line}  {function}\n"),
        None => format!("  {file}  {function}, {}\n", count(mutants, "mutant")),
    };
    format!("No test for {}. For each, {why}:\n", count(ids.len(), "mutant"))
        + &String::from_iter(groups.into_iter().map(line))
}
