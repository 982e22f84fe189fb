//! `--rebuild`: gives a verdict to each mutant that the switch could not turn on.

use super::Engine;
use crate::{
    campaign::how_it_panicked,
    error::{Error, Result},
    events::{Note, Stage, Step},
    output,
    rebuild::{
        Answer, Rebuilder,
        edits::{self, Edit},
        workers,
    },
    report::{Diagnosis, DiagnosisKind, IgnoredAs, KilledHow, MutantResult, Report, Status},
};
use std::collections::HashMap;

impl Engine {
    /// If it is cancelled, the rest are pending and the report is incomplete.
    pub(super) fn judge_by_rebuilding(
        &self,
        report: &mut Report,
        is_wanted: impl Fn(&MutantResult) -> bool,
    ) -> Result<()> {
        let Self { workspace, settings, .. } = self;
        if report.results().any(|(_, it)| it.ignored_as == Some(IgnoredAs::Hazardous)) {
            workspace.frontend.tell(Note::NotRebuiltUnconfined);
            return Ok(());
        }
        let awaits = |it: &MutantResult| it.needs_rebuild() && is_wanted(it);
        let (edits, mut results) = (edits::edits(report, awaits)?, HashMap::new());
        if !edits.is_empty() && report.mutest.complete {
            workspace.frontend.tell(Step::Rebuilding { mutants: edits.len() });
            let judge = |rebuilder: &Rebuilder, edit: &Edit| result(rebuilder, edit, report);
            match workers::each(Stage::Rebuilding, workspace, settings, report, &edits, judge, |_, it| {
                _ = results.insert(it.id, it)
            }) {
                Ok(()) => {}
                // They have had no control.
                Err(Error::Cancelled(_)) => {
                    results.retain(|_, it: &mut MutantResult| !it.status.is_detected())
                }
                Err(error) => return Err(error),
            }
        }
        for file in report.files.values_mut() {
            for mutant in file.mutants.iter_mut().filter(|mutant| awaits(mutant)) {
                *mutant = results.remove(&mutant.id).unwrap_or_else(|| pending(mutant));
                report.mutest.complete &= mutant.status != Status::Pending;
            }
            let rebuilt = || file.mutants.iter().filter(|it| it.rebuilt).map(|it| it.location.start);
            file.not_mutated
                .retain(|code| !rebuilt().any(|at| code.location.start <= at && at < code.location.end));
        }
        Ok(())
    }
}

fn pending(mutant: &MutantResult) -> MutantResult {
    MutantResult { status: Status::Pending, status_reason: None, ignored_as: None, ..mutant.clone() }
}

fn result(rebuilder: &Rebuilder, edit: &Edit, report: &Report) -> Result<MutantResult> {
    let mut result = MutantResult { rebuilt: true, covered_by: Vec::new(), ..pending(edit.mutant) };
    let mut reason = String::from("judged by a rebuild");
    match rebuilder.judge(edit)? {
        Err(error) => (result.status, reason) = (Status::CompileError, format!("{reason}: {error}")),
        Ok(Answer::Overrun(_)) => {
            (result.status, result.killed_how) = (Status::Timeout, Some(KilledHow::Timeout))
        }
        Ok(Answer::Failure(name)) => {
            let killer = report.tests().map(|(_, test)| test).find(|test| test.name == name);
            result.killed_by.extend(killer.map(|test| test.id));
            result.covered_by.clone_from(&result.killed_by);
            let how = killed_how(&rebuilder.output.borrow(), &name, report);
            (result.status, result.killed_how) = (Status::Killed, Some(how));
        }
        Ok(Answer::Pass) => {
            let message = "Every test passes with this edit. It was judged by a rebuild, which observes no \
                values and does not tell whether a test reaches it. Read the diff.";
            result.status = Status::Survived;
            result.diagnosis = Some(Diagnosis {
                kind: DiagnosisKind::Unknown,
                message: message.into(),
                observed: Vec::new(),
                input: None,
            });
        }
    }
    output::log(format_args!("{} is {:?} after a rebuild", result.id, result.status));
    Ok(MutantResult { status_reason: Some(reason), ..result })
}

fn killed_how(output: &str, test: &str, report: &Report) -> KilledHow {
    let own = output.split_once(&format!("---- {test} stdout ----")).map_or(output, |(_, rest)| rest);
    if own.len() == output.len() && output.contains("(signal: ") {
        return KilledHow::Crash;
    }
    let functions = |file: &str| report.files.get(file).map(|it| &it.functions[..]);
    let is_doctest = crate::doctest_name::DoctestName::parse(test).is_some();
    how_it_panicked(own.split("\n---- ").next().unwrap_or(own), is_doctest, false, functions)
}
