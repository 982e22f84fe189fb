//! The tasks as Markdown.

use super::{List, Survivor, Task};
use crate::report::{
    Report,
    diff::Limits,
    markdown::{block, code, prose},
    words::count,
};

const TESTS_NAMED: usize = 10;

/// The tasks, most useful first. A blind list shows no code but signatures.
pub fn markdown(report: &Report, blind: bool) -> String {
    let list = super::list(report, blind, Limits::BRIEF);
    let mut blocks = vec!["# Tests to write".to_owned()];
    blocks.extend(list.warnings.iter().map(|warning| format!("**Warning:** {}", prose(warning))));
    blocks.push(introduction(&list));
    for (index, task) in list.tasks.iter().enumerate() {
        blocks.extend(section(index + 1, task));
    }
    blocks.iter().map(|block| block.trim_end()).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn introduction(list: &List) -> String {
    if list.tasks.is_empty() {
        return "No tasks: the report has no undetected mutant.".into();
    }
    let mutants = count(list.tasks.iter().map(|task| task.mutants.len()).sum(), "undetected mutant");
    let sources = if list.blind {
        "Take expected values from the documentation and the specification. Do not read or run the code to get them."
    } else {
        "Take expected values from the specification, not from what the code returns today."
    };
    format!(
        "{mutants} in {}, most useful first. Each task asks for one test, and is done when its command passes.\n\
         Change only tests. {sources}",
        count(list.tasks.len(), "task"),
    )
}

fn section(number: usize, task: &Task) -> Vec<String> {
    let mut blocks = vec![
        format!("## {number}. {} in {}", code(task.function), code(task.file)),
        format!("**{}**, {}. {}", task.kind.label(), count(task.mutants.len(), "mutant"), task.advice),
    ];
    if !task.signature.is_empty() {
        blocks.push(declaration(task.docs, task.signature));
    }
    for (index, caller) in task.public_callers.iter().enumerate() {
        let lead = if index == 0 { "It is private. Test it through" } else { "Or through" };
        blocks.push(format!("{lead} {} in {}:", code(caller.function), code(caller.file)));
        blocks.push(declaration(caller.docs, caller.signature));
    }
    if !task.inputs.is_empty() {
        let inputs: Vec<_> = task.inputs.iter().map(|input| prose(input)).collect();
        blocks.push(format!("Try: {}", inputs.join("; ")));
    }
    if !task.hints.is_empty() {
        blocks.push(Vec::from_iter(task.hints.iter().copied()).join(" "));
    }
    let survivors: Vec<_> = task.mutants.iter().map(survivor).collect();
    blocks.push(survivors.join("\n"));
    for found in &task.suggestions {
        let (place, mutants) = (code(&format!("{}:{}", found.file, found.line)), found.kills.len());
        blocks.push(format!(
            "Input found for {mutants} of these: {}. Its test goes after {place}:",
            code(found.input)
        ));
        blocks.push(block("rust", found.code.trim_end()));
    }
    if !task.tests.is_empty() {
        let mut names: Vec<_> = task.tests.iter().take(TESTS_NAMED).map(|name| code(name)).collect();
        if task.tests.len() > TESTS_NAMED {
            names.push(format!("and {} more", task.tests.len() - TESTS_NAMED));
        }
        blocks.push(format!("Reached by: {}", names.join(", ")));
    }
    blocks.extend(["Prove it:".into(), block("sh", &task.command)]);
    blocks
}

fn declaration(docs: &str, signature: &str) -> String {
    let docs: String = docs.lines().map(|line| format!("/// {line}").trim_end().to_owned() + "\n").collect();
    block("rust", &(docs + signature))
}

fn survivor(survivor: &Survivor) -> String {
    let search = survivor.no_input_found.map(|search| format!(" ({})", search.message())).unwrap_or_default();
    let heading = format!("Mutant `{}` at {}{search}", survivor.id, code(&survivor.place));
    let Some(change) = &survivor.change else { return format!("- {heading}") };
    let message = change.diagnosis.map_or(change.description, |diagnosis| &diagnosis.message);
    format!("{heading}: {}\n\n{}", prose(message), block("diff", &change.diff))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    #[test]
    fn lists_each_task_with_its_diffs_and_command() {
        assert_eq!(markdown(&sample::shop(), false), include_str!("fixtures/tasks.md"));
    }

    #[test]
    fn says_when_there_is_nothing_to_do() {
        assert!(markdown(&sample::Draft::of("").report(), false).contains("No tasks"));
    }
}
