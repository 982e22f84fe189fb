//! `compare`: says whether a change altered what the code does.

use super::{arguments::CompareOptions, open_for_change};
use crate::{
    compare::{Compared, Comparison, Difference, FunctionResult},
    error::{Error, Result},
    output::{self, BAD, GOOD, NOTE, STEP, say},
    report::count,
};
use serde_json::{Value, json};
use std::process::ExitCode;

/// The exit code where nothing differs, but something could not be compared.
const INCOMPLETE: u8 = 3;
/// Of the functions with the same result. `--json` has them all.
const MOST_LISTED: usize = 12;

pub fn compare(options: &CompareOptions) -> Result<ExitCode> {
    let mut engine = open_for_change(&options.selection)?;
    engine.settings.jobs = options.jobs.or(engine.settings.jobs);
    engine.cancellation().catch_signals();
    let (changeset, comparison) = engine.compare(&options.since, &options.files, options.time.0)?;
    let page = engine.write_differences(comparison.for_report())?;
    if options.json {
        let functions = Vec::from_iter(comparison.functions.iter().map(|it| json_of(it, &comparison)));
        output::data(&format!("{:#}", json!({ "formatVersion": 1, "functions": functions })))?;
    } else {
        print(&comparison);
        page.iter().for_each(|page| say(STEP, "Report", page.display()));
    }
    if options.write {
        for (file, name) in comparison.write_tests(&engine.workspace.root)? {
            output::note(&format!("added `{name}` to {file}; it fails until the old behaviour is back"));
        }
    }

    let commit = &changeset.commit;
    let differences = comparison.reproduced().count();
    let open = comparison.functions.iter().filter(|it| !it.has_no_difference()).count();
    if differences > 0 {
        return Err(Error::Gate(format!("the code has {} from {commit}", count(differences, "difference"))));
    }
    if open > 0 {
        let changes = count(open, "change");
        output::warning(&format!(
            "no difference from {commit} was found, but {changes} could not be compared"
        ));
        return Ok(ExitCode::from(INCOMPLETE));
    }
    if !options.json {
        match comparison.functions.len() {
            0 => say(GOOD, "Compared", format_args!("nothing, as no function of {commit} has changed")),
            number => say(
                GOOD,
                "Compared",
                format_args!("{} with {commit}: no difference found", count(number, "function")),
            ),
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn print(comparison: &Comparison) {
    for difference in comparison.reproduced() {
        say(BAD, "Differs", describe(difference));
    }
    let (mut same, mut open) = (Vec::new(), Vec::new());
    for Compared { file, function, location, result, .. } in &comparison.functions {
        let place = format!("{file}:{} `{function}`", location.start.line);
        match result {
            FunctionResult::Differs(_) => {}
            FunctionResult::NotCompared(reason) => open.push(format!("{place}: {reason}")),
            FunctionResult::NoDifference { inputs, detected, mutants } => same.push(format!(
                "{place}: in {}, which ran every changed line and detect {detected} of its {}",
                count(*inputs as usize, "input"),
                count(*mutants, "mutant")
            )),
        }
    }
    for (style, label, lines) in [(NOTE, "Not compared", open), (GOOD, "Same", same)] {
        lines.iter().take(MOST_LISTED).for_each(|line| say(style, label, line));
        if lines.len() > MOST_LISTED {
            say(STEP, "", format_args!("and {} more, which `--json` lists", lines.len() - MOST_LISTED));
        }
    }
}

fn describe(difference: &Difference) -> String {
    let Difference { file, line, function, input, before, after, .. } = difference;
    let places = difference.lines.iter().map(|(file, lines)| {
        format!("{file}:{}", Vec::from_iter(lines.iter().map(u32::to_string)).join(", "))
    });
    let mut text =
        format!("{file}:{line} `{function}`\ninput:   {input}\nbefore:  {before}\nafter:   {after}");
    text.extend(places.map(|place| format!("\nthrough: {place}")));
    text
}

fn json_of(Compared { file, function, location, result, .. }: &Compared, comparison: &Comparison) -> Value {
    let mut entry = match result {
        FunctionResult::Differs(at) => {
            let difference = &comparison.differences[*at];
            let Difference { input, before, after, lines, .. } = difference;
            json!({
                "result": "differs", "input": input, "before": before, "after": after,
                "lines": lines, "test": difference.test(),
            })
        }
        FunctionResult::NoDifference { inputs, detected, mutants } => {
            json!({ "result": "no-difference", "inputs": inputs, "detected": detected, "mutants": mutants })
        }
        FunctionResult::NotCompared(reason) => json!({ "result": "not-compared", "reason": reason }),
    };
    entry["file"] = json!(file);
    entry["function"] = json!(function);
    entry["line"] = json!(location.start.line);
    entry
}
