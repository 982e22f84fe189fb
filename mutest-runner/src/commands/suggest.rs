//! What `suggest` prints, for people and for programs.

use super::{arguments::LastReport, open_for_report};
use crate::{
    engine::SuggestRequest,
    error::{Error, Result},
    output,
    report::{NoInputFound, Report, command::quoted, count, terminal::escape_control},
    settings::Seconds,
    suggest::SearchResult,
};
use mutest_core::mutant::Id;
use serde::Serialize;
use std::{
    collections::{BTreeMap, HashMap},
    num::NonZeroUsize,
    path::PathBuf,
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
    /// Suggest at most this many tests
    #[arg(long, value_name = "N", default_value = "25")]
    pub max_tests: NonZeroUsize,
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    format_version: u32,
    blind: bool,
    written: bool,
    interrupted: bool,
    tries: u64,
    search_milliseconds: u64,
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
    input: &'a str,
    code: &'a str,
    kills: &'a [Id],
}

pub fn suggest(options: &SuggestOptions) -> Result<()> {
    let engine = open_for_report(&options.last)?;
    engine.lock()?;
    let path = options.last.report.clone().map_or_else(|| engine.required_report_path(), Ok)?;
    let mut report = Report::read(&path)?;
    let mut engine = engine.for_search(&report)?;
    engine.settings.jobs = options.jobs.or(engine.settings.jobs);
    let request = SuggestRequest {
        files: &options.files,
        time: options.time.0,
        most_tries: options.tries.unwrap_or(u64::MAX),
        most_tests: options.max_tests.get(),
        reuses: options.write,
    };
    engine.cancellation().catch_signals();
    let Some(found) = engine.suggest(&mut report, &request)? else {
        engine.accepted()?.apply(&mut report);
        return nothing(&report, options);
    };
    report.write(&if path.is_dir() { path } else { path.with_file_name("") })?;
    let written = if options.write { engine.add_tests(&found, options.blind) } else { Ok(()) };
    print(&report, &found, options, options.write && written.is_ok())?;
    written?;
    found.cancelled.map_or(Ok(()), |cause| Err(Error::Cancelled(cause)))
}

fn nothing(report: &Report, options: &SuggestOptions) -> Result<()> {
    let is_all_detected = report.results().all(|(_, mutant)| !mutant.status.is_undetected());
    match (options.json, is_all_detected) {
        (true, _) => print(report, &SearchResult::default(), options, false),
        (false, true) => output::data("The last run has no undetected mutants to write tests for."),
        (false, false) => output::data("Nothing more to suggest until the next run."),
    }
}

fn print(report: &Report, outcome: &SearchResult, options: &SuggestOptions, written: bool) -> Result<()> {
    let tests = outcome.tests.iter().map(|proven| {
        let test = &proven.test;
        let (name, code) =
            if options.blind { (&proven.blind_name, &test.blind_code) } else { (&test.name, &test.code) };
        Test { name, file: &test.file, line: test.line, input: &test.input, code, kills: &test.kills }
    });
    let list = List {
        format_version: FORMAT_VERSION,
        blind: options.blind,
        written,
        interrupted: outcome.cancelled.is_some(),
        tries: outcome.tries,
        search_milliseconds: outcome.search_time.as_millis() as u64,
        tests: tests.collect(),
        without_test: &outcome.without_test,
        gone: &outcome.gone,
        no_input_found: &outcome.no_input_found,
    };
    if options.json {
        return output::data(&serde_json::to_string(&list).expect("it has only text and integers"));
    }
    output::styled(&Vec::from_iter(text(report, &list).lines().map(escape_control)).join("\n"))
}

fn text(report: &Report, list: &List) -> String {
    let mut blocks = Vec::from_iter(
        list.tests.iter().map(|test| format!("// {}, after line {}\n{}", test.file, test.line, test.code)),
    );
    blocks.push(summary(list));
    blocks.extend((!list.no_input_found.is_empty()).then(|| not_found(report, list.no_input_found)));
    blocks.push(match (list.tests.is_empty(), list.written, list.blind) {
        (true, ..) => "Next: `cargo mutest tasks`".into(),
        (_, true, true) => "Next: fill in the expected values, then `cargo mutest`".into(),
        (_, true, false) => "Next: check the expected values, then `cargo mutest`".into(),
        (_, false, _) => format!("Next: `cargo mutest {} --write` adds them", given_arguments()),
    });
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
    let (tests, verb) = (count(list.tests.len(), "test"), if list.written { "Added" } else { "Found" });
    let seconds = list.search_milliseconds as f64 / 1000.0;
    let mut lines =
        vec![format!("{verb} {tests} for {killed} of {all}, after {} tries in {seconds:.1} s.", list.tries)];
    lines.extend((!list.tests.is_empty()).then(|| match list.blind {
        true => "Each input tells its mutants from the original. Take the expected values from the specification.".into(),
        false => "Each passed on your code and failed under the mutants that it lists.\n\
                  They pin present behaviour, which may be a bug: check each observed value."
            .into(),
    }));
    if !list.without_test.is_empty() {
        let mutants = count(list.without_test.len(), "more mutant");
        lines.push(format!(
            "An input was found for {mutants}, whose tests are past --max-tests or failed their proof."
        ));
    }
    if !list.gone.is_empty() {
        lines.push(format!("The code of {} has changed since the run.", count(list.gone.len(), "mutant")));
    }
    lines.join("\n")
}

fn not_found(report: &Report, searches: &[NoInputFound]) -> String {
    let mutants =
        HashMap::<_, _>::from_iter(report.results().map(|(file, mutant)| (mutant.id, (file, mutant))));
    let mut groups = BTreeMap::<_, Vec<&NoInputFound>>::new();
    for search in searches {
        let (file, mutant) = mutants[&search.id];
        let own = (searches.len() <= LISTED_SINGLY).then_some((mutant.location.start.line, search.id));
        groups.entry((file, &mutant.function, search.reached == 0, own)).or_default().push(search);
    }
    let line = |((file, function, _, own), all): ((_, _, _, Option<_>), Vec<&NoInputFound>)| {
        let least = all.iter().min_by_key(|search| search.reached).map(|it| it.message()).unwrap_or_default();
        match own {
            Some((line, id)) => format!("  {id}  {file}:{line}  {function}: {least}\n"),
            None => format!("  {file}  {function}, {}: {least}\n", count(all.len(), "mutant")),
        }
    };
    let heading = "These may be equivalent, or need an input that the search did not think of:\n";
    heading.to_owned() + &String::from_iter(groups.into_iter().map(line))
}
