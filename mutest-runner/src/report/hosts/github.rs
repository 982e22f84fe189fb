//! Annotations and a job summary on GitHub Actions.

use super::{Survivor, checkout, folder_in_repository, survivors};
use crate::{
    error::{Context, Result},
    report::{
        Finding, Report, escape_ci_commands,
        markdown::{block, cell, code, prose, prose_lines},
        summary,
        tally::Tally,
        words::{count, escape_control, place},
    },
};
use std::{
    env,
    fs::OpenOptions,
    io::{self, Write},
    path::Path,
};

/// GitHub drops a step's summary that is over 1 MiB, and one step may hold several runs.
const SECTION_BYTES: usize = 64 * 1024;

/// Annotates each undetected mutant and adds to the job's summary. Does nothing off GitHub Actions.
pub fn publish(report: &Report, workspace_root: &Path) -> Result<()> {
    if !is_on_github() {
        return Ok(());
    }
    let survivors = survivors(report, &folder_in_repository(workspace_root, checkout()));
    let annotations: String = survivors.iter().map(annotation).collect();
    send(&annotations, &job_summary(report, &survivors))
}

pub fn is_on_github() -> bool {
    env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

pub fn send(annotations: &str, summary: &str) -> Result<()> {
    match io::stdout().write_all(annotations.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        written => written.context("print annotations")?,
    }
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(summary.as_bytes()))
        .input_context(format_args!("write the job summary to {} (GITHUB_STEP_SUMMARY)", path.display()))
}

fn annotation(Survivor { file, mutant, diff }: &Survivor) -> String {
    let (start, end) = (mutant.location.start, mutant.location.end);
    // GitHub takes columns only within one line.
    let columns = if start.line == end.line {
        format!(",col={},endColumn={}", start.column, end.column)
    } else {
        "".into()
    };
    let diagnosis = mutant.diagnosis.as_ref().map(|diagnosis| &*diagnosis.message);
    let lines: Vec<_> = [&*mutant.description].into_iter().chain(diff.lines()).chain(diagnosis).collect();
    let place = format!("line={},endLine={}{columns}", start.line, end.line);
    let title = format!("Mutant {} {}", mutant.id, mutant.status.label().to_lowercase());
    workflow_command("warning", file, &place, &title, &lines)
}

/// The line that makes an annotation. `place` holds the properties for its lines and columns.
pub fn workflow_command(level: &str, file: &str, place: &str, title: &str, lines: &[&str]) -> String {
    let message = Vec::from_iter(lines.iter().map(|line| escape_control(line))).join("\n");
    format!("::{level} file={},{place},title={}::{}\n", property(file), property(title), data(&message))
}

fn data(text: &str) -> String {
    escape_ci_commands(text).replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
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
        summary::warnings(report).iter().map(|warning| format!("**Warning:** {}\n\n", prose_lines(warning))),
    );
    let notes = summary::unjudged(report).into_iter().chain(summary::notes(report));
    text.extend(notes.map(|note| format!("{}\n\n", prose(&note))));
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
pub fn section(head: &str, mut items: impl ExactSizeIterator<Item = String>) -> String {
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
            annotation(&survivors(&draft.report(), Path::new("a,b:\nc"))[0]),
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
        let line = annotation(&survivors(&draft.report(), Path::new(""))[0]);
        assert!(line.starts_with("::warning file=src/lib.rs,line=1,endLine=2,title="), "{line}");
    }

    #[test]
    fn the_summary_has_the_score_the_files_and_one_mutant_of_each_task_first() {
        let report = sample::shop();
        assert_eq!(
            job_summary(&report, &survivors(&report, Path::new(""))),
            include_str!("../expected/summary.md")
        );
    }

    #[test]
    fn a_long_section_is_cut_and_says_so() {
        let text = section("", std::iter::repeat_n("x".repeat(SECTION_BYTES / 4), 10));
        assert!(text.len() < SECTION_BYTES + 100 && text.contains("And 6 more"));
    }
}
