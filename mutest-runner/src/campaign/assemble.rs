//! Puts verdicts and findings into a report.

use super::{
    audit::Unchecking,
    diagnosis,
    judge::{MutantOutcome, Verdict},
    suite::Caller,
    traced::Campaign,
};
use crate::report::{
    FORMAT_VERSION, Finding, IgnoredAs, KilledHow, Language, MutantResult, Report, Run, SourceFile, Status,
    TestFile, TestId, TestResult,
};
use mutest_core::mutant::Mutant;
use std::collections::{BTreeMap, HashMap, HashSet};

pub fn report(
    campaign: &Campaign,
    verdicts: Vec<(&Mutant, Option<Verdict>)>,
    unchecking: &[Unchecking],
) -> Report {
    let ids: Vec<_> = campaign.pool.tests.iter().map(|test| test.id()).collect();
    let mutants = campaign.catalogs.iter().flat_map(|catalog| &catalog.mutants);
    let reached = mutants.filter(|mutant| !campaign.trace.visits(mutant.switching.site).is_empty());
    let reached_functions: HashSet<_> = reached.map(|mutant| (&mutant.file, &mutant.function)).collect();

    let unreached = verdicts.iter().filter(|(_, verdict)| {
        verdict.as_ref().is_some_and(|verdict| matches!(verdict.outcome, MutantOutcome::NotReached))
    });
    let unreached = Vec::from_iter(unreached.map(|(mutant, _)| *mutant));
    let set_aside = Vec::from_iter((0..ids.len()).filter(|&test| campaign.pool.states[test].is_set_aside()));
    let callers = campaign.pool.suite.possible_callers(&unreached, &set_aside);

    let mut results: HashMap<&str, Vec<MutantResult>> = HashMap::new();
    for (mutant, mut verdict) in verdicts {
        let caller = callers.get(&mutant.id);
        if let (Some(verdict), Some(Caller::SetAside(test))) = (&mut verdict, caller) {
            verdict.outcome = MutantOutcome::OutOfBounds(*test);
        }
        let function_is_reached = reached_functions.contains(&(&mutant.file, &mutant.function));
        results.entry(&mutant.file).or_default().push(result(
            campaign,
            &ids,
            mutant,
            verdict,
            function_is_reached,
            caller,
        ));
    }
    let files = campaign.catalogs.iter().filter_map(|catalog| {
        let is_all_unmutated = catalog.mutants.is_empty() && !catalog.unmutated.is_empty();
        let file = SourceFile {
            mutants: results.remove(&*catalog.file).or(is_all_unmutated.then(Vec::new))?,
            language: Language::Rust,
            source: catalog.source.clone(),
            functions: catalog.functions.clone(),
            not_mutated: catalog.unmutated.clone(),
        };
        Some((catalog.file.clone(), file))
    });
    Report::new(files.collect(), test_files(campaign, unchecking), run(campaign))
}

fn result(
    campaign: &Campaign,
    ids: &[TestId],
    mutant: &Mutant,
    verdict: Option<Verdict>,
    function_is_reached: bool,
    caller: Option<&Caller>,
) -> MutantResult {
    let mut result = MutantResult {
        id: mutant.id,
        operator: mutant.operator,
        location: mutant.location,
        replacement: mutant.replacement.clone(),
        description: mutant.description.clone(),
        function: mutant.function.clone(),
        tokens: mutant.tokens,
        status: Status::Pending,
        status_reason: None,
        ignored_as: None,
        covered_by: campaign
            .trace
            .visits(mutant.switching.site)
            .iter()
            .map(|visit| ids[visit.test])
            .collect(),
        killed_by: Vec::new(),
        tests_completed: verdict.as_ref().map_or(0, |verdict| verdict.tests_run),
        killed_how: None,
        by_chance: false,
        rebuilt: false,
        diagnosis: None,
        duration: campaign.pool.run_stats.milliseconds_under(mutant.id).filter(|_| verdict.is_some()),
        reused: false,
    };
    let Some(verdict) = verdict else { return result };
    let mut ignored = |kind, reason: &str| {
        (result.ignored_as, result.status_reason) = (Some(kind), Some(reason.into()));
        Status::Ignored
    };
    result.status = match verdict.outcome {
        MutantOutcome::Skipped => ignored(IgnoredAs::Skipped, mutant.skipped.as_deref().unwrap_or_default()),
        MutantOutcome::Withdrawn => ignored(IgnoredAs::Withdrawn, "its instrumented code did not compile"),
        MutantOutcome::InBuild => ignored(
            IgnoredAs::Unswitchable,
            "no test reaches it, but it may run at build time, in a build script or a procedural macro",
        ),
        MutantOutcome::Unswitchable => {
            ignored(IgnoredAs::Unswitchable, "it cannot be switched on for these types or values")
        }
        MutantOutcome::Hazardous => ignored(
            IgnoredAs::Hazardous,
            "it could redirect a write, a deletion or a connection, and this system cannot confine it",
        ),
        MutantOutcome::OutOfBounds(test) => {
            let name = &campaign.pool.tests[test].name;
            let reason = if campaign.pool.states[test].is_set_aside() {
                format!("only tests that are set aside may reach it, such as `{name}`")
            } else {
                format!("only tests that cannot pass confined reach it, such as `{name}`")
            };
            ignored(IgnoredAs::Confined, &reason)
        }
        MutantOutcome::Refused(request) => {
            ignored(IgnoredAs::Confined, &format!("a test passed, but was refused {request}"))
        }
        MutantOutcome::Undecided => Status::Pending,
        MutantOutcome::IllTyped => Status::CompileError,
        MutantOutcome::NotReached => {
            let mut diagnosis = diagnosis::not_reached(mutant, function_is_reached);
            if let Some(hint) = caller.filter(|_| !function_is_reached).and_then(how_to_run) {
                diagnosis.message = format!("No test that ran calls `{}`. {hint}", mutant.function);
            }
            result.diagnosis = Some(diagnosis);
            Status::NoCoverage
        }
        MutantOutcome::Survived(survival) => {
            result.diagnosis = Some(diagnosis::survivor(campaign, mutant, &survival));
            Status::Survived
        }
        MutantOutcome::Detected(kill) => {
            (result.killed_by, result.killed_how) = (vec![ids[kill.test]], Some(kill.how));
            let by_chance = || "by chance: the test also passes under it".into();
            result.status_reason = kill.reason.or(kill.by_chance.then(by_chance));
            result.by_chance = kill.by_chance;
            if kill.how == KilledHow::Timeout { Status::Timeout } else { Status::Killed }
        }
    };
    result
}

fn how_to_run(caller: &Caller) -> Option<String> {
    match caller {
        Caller::SetAside(_) => None,
        Caller::Ignored { name } => {
            Some(format!("The ignored test `{name}` may: `-- --include-ignored` runs it."))
        }
        Caller::Elsewhere { name, package } => Some(format!(
            "The test `{name}` of `{package}` may: `--workspace` or `--test-package {package}` runs it."
        )),
    }
}

fn test_files(campaign: &Campaign, unchecking: &[Unchecking]) -> BTreeMap<String, TestFile> {
    let unchecking: HashMap<_, _> =
        unchecking.iter().map(|unchecking| (unchecking.test, unchecking.mutants_tried)).collect();
    let untraced = HashSet::<_>::from_iter(campaign.catalogs.iter().flat_map(|it| &it.untraced_names));
    let mut files: BTreeMap<String, TestFile> = BTreeMap::new();
    for (index, test) in
        campaign.pool.tests.iter().enumerate().filter(|(index, _)| campaign.trace.costs[*index].is_some())
    {
        let (finding, evidence) =
            match (campaign.pool.states[index].lock().finding.clone(), unchecking.get(&index)) {
                (Some(finding), _) => Some(finding),
                (_, Some(tried)) => Some((
                    Finding::ChecksNothing,
                    format!("No mutant that it reaches makes an assertion fail ({tried} tried)."),
                )),
                _ if campaign.trace.reaches_code[index]
                    || campaign.pool.suite.names_in(index).iter().any(|name| untraced.contains(name)) =>
                {
                    None
                }
                _ => Some((Finding::ReachesNothing, "It calls no function that mutest instruments.".into())),
            }
            .unzip();
        let (name, target) = (test.name.clone(), test.target.clone());
        let (location, judging_milliseconds) =
            (test.location, campaign.pool.run_stats.milliseconds_judging(index));
        let result =
            TestResult { id: test.id(), name, target, location, finding, evidence, judging_milliseconds };
        files.entry(test.file.clone()).or_default().tests.push(result);
    }
    files
}

fn run(campaign: &Campaign) -> Run {
    let mut targets = campaign.pool.suite.targets();
    targets.sort();
    Run { format_version: FORMAT_VERSION, complete: !campaign.pool.is_cancelled(), targets, ..Run::default() }
}
