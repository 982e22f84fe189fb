//! `run --mutant` and `run --survivors`.

pub mod target;

use super::{
    arguments::{Part, RunOptions},
    asked::Asked,
    project::Project,
};
use crate::{
    cargo::Selection,
    error::{Error, Result},
    name_filter::admits_function,
    output,
    pipeline::{Judged, unless_interrupted, unless_spoiled},
    policy::{self, plan::Plan},
    report::{Report, Status, count, terminal},
    settings::Settings,
};
use clap::Parser;
use mutest_core::mutant::Catalog;
use std::collections::HashSet;
use target::{Outcome, Target};

pub fn run(mut options: RunOptions) -> Result<()> {
    let open =
        |options: &RunOptions| Ok::<_, Error>(Project::open(&options.selection)?.judging(&options.judging));
    let mut project = open(&options)?;
    project.prepare_out()?;
    let _lock = project.workspace.lock()?;
    let last = match options.survivors {
        true => Some(project.last_report(options.report.as_deref())?),
        false => project.last_report_if_any(options.report.as_deref())?,
    };
    if let Some(selection) = last.as_ref().and_then(|last| recorded_selection(last, &options.selection)) {
        options.selection = selection;
        project = open(&options)?;
    }
    // Only the mutants that are asked for are judged, and some of them may need it.
    project.settings.rebuild = true;
    let targets = match &last {
        Some(last) if options.survivors => survivors(last, &project, &options)?,
        _ => named(&options.mutants, last.as_ref(), &project)?,
    };
    if let Some(last) = last.as_ref().filter(|_| targets.is_empty()) {
        output::data("The last report has no survivors to judge again.")?;
        return policy::gates(last, options.gates.break_at, None);
    }

    let mut pipeline = project.pipeline()?;
    pipeline.earlier = last.as_ref();
    let build = project.workspace.build(&project.settings)?;
    let ids: HashSet<_> =
        targets.iter().filter(|it| it.evasion(&build.catalogs).is_none()).map(|it| it.id).collect();
    // A mutant that is named is judged whatever the settings leave out.
    let plan = Plan::new(&build.catalogs, &Settings::default(), &|it| ids.contains(&it.id), None);
    let judged = (!ids.is_empty()).then(|| pipeline.run((&build).into(), |_| Ok(plan))).transpose();
    let judged =
        if options.blind { judged.map_err(without_test_output) } else { judged }?.map(Judged::announce);
    let outcomes: Vec<_> =
        targets.iter().map(|it| (it, it.outcome(&build.catalogs, judged.as_ref()))).collect();
    let updated = match (last, &judged) {
        (Some(mut last), Some(judged)) => {
            target::update(&mut last, judged, &build.catalogs);
            Some(last)
        }
        (_, judged) => judged.clone(),
    };
    if let Some(updated) = &updated {
        updated.write(&project.out())?;
        let formats = options.formats.or(&project.settings.format);
        output::styled(&updated.export(&formats, &project.out(), &project.workspace.root)?)?;
    }
    print(&outcomes, judged.as_ref(), updated.as_ref(), &options)?;
    judged.iter().try_for_each(unless_interrupted)?;
    judged.iter().try_for_each(|report| unless_spoiled(report, false))?;
    check(&outcomes, options.survivors)?;
    // The `break` setting is for whole runs: it must not fail the proof of one kill.
    updated.map_or(Ok(()), |updated| policy::gates(&updated, options.gates.break_at, None))
}

/// The packages, features and test arguments of the last run, unless the user gives others.
pub(super) fn recorded_selection(last: &Report, given: &Selection) -> Option<Selection> {
    #[derive(Parser)]
    #[command(no_binary_name = true)]
    struct Recorded {
        #[command(flatten)]
        selection: Selection,
    }

    let scope = &last.mutest.scope;
    let are_others = |given: &[String], recorded: &[String]| !given.is_empty() && given != recorded;
    if are_others(&given.cargo_arguments(), &scope.cargo_arguments) || !given.test_packages.is_empty() {
        return None;
    }
    let mut selection = Selection {
        manifest_path: given.manifest_path.clone(),
        target_dir: given.target_dir.clone(),
        locked: given.locked,
        offline: given.offline,
        frozen: given.frozen,
        test_arguments: if given.test_arguments.is_empty() {
            &scope.test_arguments
        } else {
            &given.test_arguments
        }
        .clone(),
        ..Recorded::try_parse_from(&scope.cargo_arguments).ok()?.selection
    };
    if !scope.mutated_packages.is_empty() {
        selection.test_packages = std::mem::replace(&mut selection.packages, scope.mutated_packages.clone());
    }
    (selection.cargo_arguments() != given.cargo_arguments()
        || selection.packages != given.packages
        || selection.test_arguments != given.test_arguments)
        .then_some(selection)
}

fn survivors(last: &Report, project: &Project, options: &RunOptions) -> Result<Vec<Target>> {
    let filter = &options.filter;
    let asked = Asked::resolve(project, &filter.files, &Part::default())?;
    let survivors = last.results().filter(|(file, mutant)| {
        mutant.status.is_undetected()
            && asked.names(file, mutant.location)
            && admits_function(&filter.function, &filter.exclude_function, file, &mutant.function)
            && !filter.exclude.iter().any(|glob| glob.matches_file(file))
            && (filter.operators.is_empty() || filter.operators.contains(&mutant.operator))
    });
    Ok(survivors.map(|(file, mutant)| Target::reported(last, file, mutant)).collect())
}

/// An id that the last report does not have may come from `list`.
fn named(prefixes: &[String], last: Option<&Report>, project: &Project) -> Result<Vec<Target>> {
    let mut listed: Option<Vec<Catalog>> = None;
    let mut targets: Vec<Target> = Vec::new();
    for prefix in prefixes {
        let target =
            match last.filter(|last| last.results().any(|(_, it)| target::starts_with(it.id, prefix))) {
                Some(last) => last.find(prefix).map(|(file, mutant)| Target::reported(last, file, mutant))?,
                None => {
                    let catalogs = match &mut listed {
                        Some(catalogs) => catalogs,
                        unlisted => unlisted.insert(project.workspace.list(&project.settings)?),
                    };
                    target::find_listed(catalogs, prefix)
                        .map(|(catalog, mutant)| Target::listed(catalog, mutant))?
                }
            };
        if targets.iter().all(|other| other.id != target.id) {
            targets.push(target);
        }
    }
    Ok(targets)
}

/// What a failing test printed holds the computed results that `--blind` keeps back.
fn without_test_output(error: Error) -> Error {
    match error {
        Error::Unmutated(message) => {
            // Each test's output is indented below its name.
            let names: Vec<_> = message.lines().filter(|line| !line.starts_with("    ")).collect();
            Error::Unmutated(names.join("\n"))
        }
        other => other,
    }
}

fn print(
    outcomes: &[(&Target, Outcome)],
    judged: Option<&Report>,
    updated: Option<&Report>,
    options: &RunOptions,
) -> Result<()> {
    let mut text = String::new();
    for (target, outcome) in outcomes {
        let shows_details = !options.blind && !options.survivors && matches!(outcome, Outcome::Judged(_));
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
            Outcome::Judged(Status::Killed) => format!("{} killed\n", target.id),
            Outcome::Judged(Status::Timeout) => format!("{} timed out\n", target.id),
            Outcome::Judged(Status::Survived) => format!("{} survived\n", target.id),
            Outcome::Judged(Status::NoCoverage) => format!("{} not reached\n", target.id),
            Outcome::Judged(_) => format!("{} not judged\n", target.id),
            Outcome::Evaded(reason) => format!("{} no kill: {reason}\n", target.id),
        };
    }
    output::styled(&text)
}

fn check(outcomes: &[(&Target, Outcome)], allows_survivors: bool) -> Result<()> {
    let number = |is: fn(Outcome) -> bool| outcomes.iter().filter(|(_, outcome)| is(*outcome)).count();
    let evaded = number(|outcome| matches!(outcome, Outcome::Evaded(_)));
    let undetected = number(|outcome| matches!(outcome, Outcome::Judged(status) if !status.is_detected()));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_selection_is_reused_unless_another_is_given() {
        let mut last = Report::new(Default::default(), Default::default(), Default::default());
        last.mutest.scope.cargo_arguments = vec!["--package=judge".into(), "--features=a b".into()];
        last.mutest.scope.mutated_packages = vec!["rules".into()];
        let reused = recorded_selection(&last, &Selection { offline: true, ..Selection::default() }).unwrap();
        assert_eq!([reused.packages, reused.test_packages, reused.features], [["rules"], ["judge"], ["a b"]]);
        assert!(reused.offline);
        assert!(recorded_selection(&last, &Selection { lib: true, ..Selection::default() }).is_none());
    }
}
