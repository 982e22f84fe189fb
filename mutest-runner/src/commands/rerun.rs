//! `run --mutant` and `run --survivors`.

use super::{arguments::RunOptions, open};
use crate::{
    engine::{Asked, Engine, Rejudged, Rerun, Target},
    error::{Error, Result},
    name_filter::admits_function,
    output,
    pipeline::{unless_interrupted, unless_spoiled},
    policy,
    report::{Report, Status, count, terminal},
};

pub fn run(options: &RunOptions) -> Result<()> {
    let mut engine = open(&options.selection)?;
    options.judging.apply(&mut engine.settings);
    engine.prepare_out()?;
    engine.lock()?;
    let holder = options.mutants.first().and_then(|id| engine.report_path_with(id));
    let last = match options.survivors {
        true => Some(engine.last_report(options.report.as_deref())?),
        false => engine.last_report_if_any(options.report.as_deref().or(holder.as_deref()))?,
    };
    // The report of a check stays apart from that of the last run.
    let of_check =
        holder.filter(|path| options.report.is_none() && Some(path) != engine.run_report_path().as_ref());
    let out = of_check.map_or_else(|| engine.out(), |path| path.with_file_name(""));
    if let Some(last) = &last {
        engine = engine.reopen_as_in_run(last, &options.selection.to_selection())?;
        options.judging.apply(&mut engine.settings);
    }
    // Only the mutants that are asked for are judged, and some of them may need it.
    engine.settings.rebuild = true;
    let targets = match &last {
        Some(last) if options.survivors => survivors(last, &engine, options)?,
        _ => engine.named(&options.mutants, last.as_ref())?,
    };
    if let Some(gap) = last.as_ref().filter(|_| targets.is_empty()).and_then(policy::gap) {
        return Err(Error::Gate(format!("the last report has no survivors, but is incomplete: {gap}")));
    }

    engine.cancellation().catch_signals();
    let unreported = match (&last, options.gates.break_at) {
        (Some(last), Some(_)) => engine.unreported_function(last)?,
        _ => None,
    };
    // The `break` setting is for whole runs: it must not fail the proof of one kill.
    let gates = |report: &Report| match &unreported {
        Some(function) => Err(Error::Gate(format!(
            "the last report passes no gate, as {function} was added or edited since; run `cargo mutest`"
        ))),
        None => policy::gates(report, options.gates.break_at),
    };
    if let Some(last) = last.as_ref().filter(|_| targets.is_empty()) {
        output::data("The last report has no survivors to judge again.")?;
        return gates(last);
    }
    let rerun = engine.rerun(targets, last);
    let Rerun { outcomes, judged, updated } =
        if options.blind { rerun.map_err(without_test_output) } else { rerun }?;
    if let Some(updated) = &updated {
        updated.write(&out)?;
        let formats = options.formats.or(&engine.settings.format);
        output::styled(&updated.export(&formats, &out, &engine.workspace.root)?)?;
    }
    print(&outcomes, judged.as_ref(), updated.as_ref(), options)?;
    if let Some(judged) = &judged {
        unless_interrupted(judged, engine.cancellation())?;
        unless_spoiled(judged, false)?;
    }
    check(&outcomes, options.survivors)?;
    updated.as_ref().map_or(Ok(()), gates)
}

fn survivors(last: &Report, engine: &Engine, options: &RunOptions) -> Result<Vec<Target>> {
    let filter = &options.filter;
    let asked = Asked::resolve(engine, &filter.files, None)?;
    let survivors = last.results().filter(|(file, mutant)| {
        mutant.status.is_undetected()
            && asked.names(file, mutant.location)
            && admits_function(&filter.function, &filter.exclude_function, file, &mutant.function)
            && !filter.exclude.iter().any(|glob| glob.matches_file(file))
            && (filter.operators.is_empty() || filter.operators.contains(&mutant.operator))
    });
    Ok(survivors.map(|(file, mutant)| Target::reported(last, file, mutant)).collect())
}

/// What a failing test printed holds the computed results that `--blind` keeps back.
fn without_test_output(mut error: Error) -> Error {
    if let Error::FailingTests(tests) = &mut error {
        tests.iter_mut().for_each(|test| test.account.clear());
    }
    error
}

fn print(
    outcomes: &[(Target, Rejudged)],
    judged: Option<&Report>,
    updated: Option<&Report>,
    options: &RunOptions,
) -> Result<()> {
    let mut text = String::new();
    for (target, outcome) in outcomes {
        let shows_details = !options.blind && !options.survivors && matches!(outcome, Rejudged::Judged(_));
        if let Some(judged) = judged.filter(|_| shows_details) {
            let (file, mutant) = judged.find(&target.id.to_string())?;
            text += &format!("{}\n", terminal::mutant(judged, file, mutant));
        }
    }
    if let Some(updated) = updated.filter(|_| options.survivors && !options.blind) {
        text += &format!("{}\n", terminal::summary(updated));
    }
    for (target, outcome) in outcomes {
        text += &match outcome {
            Rejudged::Judged(Status::Killed) => format!("{} killed\n", target.id),
            Rejudged::Judged(Status::Timeout) => format!("{} timed out\n", target.id),
            Rejudged::Judged(Status::Survived) => format!("{} survived\n", target.id),
            Rejudged::Judged(Status::NoCoverage) => format!("{} not reached\n", target.id),
            Rejudged::Judged(_) => format!("{} not judged\n", target.id),
            Rejudged::Evaded(reason) => format!("{} no kill: {reason}\n", target.id),
        };
    }
    output::styled(&text)
}

fn check(outcomes: &[(Target, Rejudged)], allows_survivors: bool) -> Result<()> {
    let number = |is: fn(Rejudged) -> bool| outcomes.iter().filter(|(_, outcome)| is(*outcome)).count();
    let evaded = number(|outcome| matches!(outcome, Rejudged::Evaded(_)));
    let undetected = number(|outcome| matches!(outcome, Rejudged::Judged(status) if !status.is_detected()));
    if evaded > 0 {
        return Err(Error::Gate(format!(
            "no kill for {}. Only a test that fails on the mutant of the unchanged function counts; \
             a full run starts afresh",
            count(evaded, "mutant")
        )));
    }
    if undetected > 0 && !allows_survivors {
        return Err(Error::Gate(format!("{} still undetected", count(undetected, "mutant"))));
    }
    Ok(())
}
