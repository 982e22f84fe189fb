//! Annotations and a job summary on GitHub Actions.

use super::{
    Finding, MutantResult, Report, defused,
    diff::{Differ, Limits},
    markdown::{block, cell, code, prose},
    summary,
    tally::Tally,
    tasks,
    words::{count, harmless, place},
};
use crate::error::{Context, Result};
use std::{
    collections::HashMap,
    env,
    fs::OpenOptions,
    io::{self, Write},
    path::{Path, PathBuf},
};

/// GitHub drops a step's summary that is over 1 MiB, and one step may hold several runs.
const SECTION_BYTES: usize = 64 * 1024;

/// An undetected mutant, ready to be shown.
struct Survivor<'a> {
    file: &'a str,
    mutant: &'a MutantResult,
    diff: String,
}

/// Annotates each undetected mutant and adds to the job's summary. Does nothing off GitHub Actions.
pub fn publish(report: &Report, workspace_root: &Path) -> Result<()> {
    if env::var_os("GITHUB_ACTIONS").is_none_or(|value| value != "true") {
        return Ok(());
    }
    let survivors = survivors(report);
    let folder = folder_in_repository(workspace_root, env::var_os("GITHUB_WORKSPACE").map(PathBuf::from));
    let annotations: String = survivors.iter().map(|survivor| annotation(survivor, &folder)).collect();
    match io::stdout().write_all(annotations.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        written => written.to("print annotations")?,
    }
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(job_summary(report, &survivors).as_bytes()))
        .when_asked_to(format_args!("write the job summary to {} (GITHUB_STEP_SUMMARY)", path.display()))
}

/// GitHub shows only a step's first ten warnings, so every task gets one before any gets a second.
fn survivors(report: &Report) -> Vec<Survivor<'_>> {
    let differs: HashMap<_, _> =
        report.files.iter().map(|(path, file)| (&**path, Differ::new(&file.source))).collect();
    let mut ranked = Vec::new();
    for group in tasks::groups(report) {
        for (rank, mutant) in group.mutants.into_iter().enumerate() {
            let diff = differs[group.file].text(mutant, Limits::BRIEF);
            ranked.push((rank, Survivor { file: group.file, mutant, diff }));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, survivor)| survivor).collect()
}

/// Annotations name files from the repository's root, which may lie above the workspace's.
fn folder_in_repository(workspace_root: &Path, checkout: Option<PathBuf>) -> PathBuf {
    let repository = workspace_root.ancestors().find(|folder| folder.join(".git").exists());
    let root = repository.or(checkout.as_deref());
    root.and_then(|root| workspace_root.strip_prefix(root).ok()).map(Path::to_owned).unwrap_or_default()
}

fn annotation(Survivor { file, mutant, diff }: &Survivor, folder: &Path) -> String {
    let (start, end) = (mutant.location.start, mutant.location.end);
    // GitHub takes columns only within one line.
    let columns = if start.line == end.line {
        format!(",col={},endColumn={}", start.column, end.column)
    } else {
        "".into()
    };
    let diagnosis = mutant.diagnosis.as_ref().map(|diagnosis| &*diagnosis.message);
    let lines: Vec<_> =
        [&*mutant.description].into_iter().chain(diff.lines()).chain(diagnosis).map(harmless).collect();
    format!(
        "::warning file={},line={},endLine={}{columns},title={}::{}\n",
        property(&folder.join(file).to_string_lossy()),
        start.line,
        end.line,
        property(&format!("Mutant {} {}", mutant.id, mutant.status.label().to_lowercase())),
        data(&defused(&lines.join("\n"))),
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&defused(text)).replace(':', "%3A").replace(',', "%2C")
}

fn job_summary(report: &Report, survivors: &[Survivor]) -> String {
    let tally = report.tally();
    let mut text = match tally.scored() {
        0 => "\n## mutest: no mutant was scored\n\n".to_owned(),
        scored => format!(
            "\n## mutest: score {}\n\nTests detect {} of {}, and reach {}.\n\n",
            tally.score(),
            tally.detected(),
            count(scored, "mutant"),
            tally.reached(),
        ),
    };
    text.extend(
        summary::warnings(report).iter().map(|warning| format!("**Warning:** {}\n\n", prose(warning))),
    );
    text.extend(summary::notes(report).iter().map(|note| format!("{}\n\n", prose(note))));
    let head = "| File | Score | Reached | Killed | Survived | Not reached | Timed out |\n|---|--:|--:|--:|--:|--:|--:|\n";
    text += &section(head, report.neediest_files().iter().map(|(path, tally)| row(path, tally)));
    text += &section("### Undetected mutants\n", survivors.iter().map(entry));
    let flaky = report.tests_with(Finding::Flaky);
    let flaky = flaky.iter().map(|(_, test)| {
        format!(
            "- {} {}\n",
            code(&test.name),
            prose(&test.evidence.as_deref().unwrap_or_default().replace('\n', " "))
        )
    });
    text + &section("### Flaky tests\n\n", flaky)
}

/// As many of the items as fit.
fn section(head: &str, mut items: impl ExactSizeIterator<Item = String>) -> String {
    if items.len() == 0 {
        return String::new();
    }
    let mut text = head.to_owned();
    while let Some(item) = items.next() {
        if text.len() + item.len() > SECTION_BYTES {
            text += &format!("\nAnd {} more, which `report.html` shows.\n", items.len() + 1);
            break;
        }
        text += &item;
    }
    text + "\n"
}

fn row(path: &str, tally: &Tally) -> String {
    let Tally { killed, survived, not_reached, timed_out, .. } = tally;
    let (path, score, reached) = (cell(path), tally.score(), tally.reached());
    format!("| {path} | {score} | {reached} | {killed} | {survived} | {not_reached} | {timed_out} |\n")
}

fn entry(Survivor { file, mutant, diff }: &Survivor) -> String {
    let message = mutant.diagnosis.as_ref().map_or(&mutant.description, |diagnosis| &diagnosis.message);
    let (status, place) = (mutant.status.label(), code(&place(file, mutant.location.start)));
    format!("\n**{status}** {place} `{}`: {}\n\n{}", mutant.id, prose(message), block("diff", diff))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Status, sample};

    #[test]
    fn an_annotation_is_one_line_whatever_it_quotes() {
        let mut draft = sample::Draft::of("a % 2\n");
        let mutant = draft.mutant("%", "/", Status::Survived);
        mutant.description = "x\n::error::y".into();
        let id = mutant.id;
        assert_eq!(
            annotation(&survivors(&draft.report())[0], Path::new("a,b:\nc")),
            format!(
                "::warning file=a%2Cb%3A%0Ac/src/lib.rs,line=1,endLine=1,col=3,endColumn=4,\
                 title=Mutant {id} survived::x\\n::error::y%0A- a %25 2%0A+ a / 2\n"
            )
        );
    }

    #[test]
    fn an_annotation_over_several_lines_has_no_columns() {
        let mut draft = sample::Draft::of("a\nb");
        draft.mutant("a\nb", "0", Status::NoCoverage);
        let line = annotation(&survivors(&draft.report())[0], Path::new(""));
        assert!(line.starts_with("::warning file=src/lib.rs,line=1,endLine=2,title="), "{line}");
    }

    #[test]
    fn paths_start_at_the_repository() {
        let checkout = tempfile::tempdir().unwrap();
        let workspace = checkout.path().join("clone/backend");
        let folder = || folder_in_repository(&workspace, Some(checkout.path().into()));
        std::fs::create_dir_all(checkout.path().join(".git")).unwrap();
        assert_eq!(folder(), Path::new("clone/backend"));
        std::fs::create_dir_all(checkout.path().join("clone/.git")).unwrap();
        assert_eq!(folder(), Path::new("backend"));
    }

    #[test]
    fn the_summary_has_the_score_the_files_and_one_mutant_of_each_task_first() {
        let report = sample::shop();
        assert_eq!(job_summary(&report, &survivors(&report)), include_str!("expected/summary.md"));
    }

    #[test]
    fn a_long_section_is_cut_and_says_so() {
        let text = section("", std::iter::repeat_n("x".repeat(SECTION_BYTES / 4), 10));
        assert!(text.len() < SECTION_BYTES + 100 && text.contains("And 6 more"));
    }
}
