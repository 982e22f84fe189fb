//! Joins the reports of a run's shards.

use crate::policy::gap;
use crate::{
    error::{Error, Result},
    report::{Finding, Report, Run, SourceFile, Status},
};
use std::collections::{BTreeMap, HashSet};

/// Each report comes with the name by which its user knows it.
/// The result is incomplete unless every shard is there and ran to its end.
pub fn merge(reports: Vec<(String, Report)>) -> Result<Report> {
    let never_started =
        |(_, report): &&(String, Report)| !report.mutest.complete && report.mutest.targets.is_empty();
    if let Some((name, _)) = reports.iter().find(never_started).filter(|(_, it)| held(&it.mutest).len() == 1)
    {
        return Err(Error::Usage(format!("{name} is incomplete and holds no verdict; run that shard again")));
    }
    let mut reports = reports.into_iter();
    let (first, mut merged) =
        reports.next().ok_or_else(|| Error::Usage("there is no report to merge".into()))?;
    let mut holders: BTreeMap<_, _> =
        held(&merged.mutest).into_iter().map(|it| (it, first.clone())).collect();
    let mut is_complete = ran_to_its_end(&merged);
    for (name, report) in reports {
        if let Some(difference) = difference(&merged, &report) {
            return Err(Error::Usage(format!("cannot merge {name} with {first}: they {difference}")));
        }
        for index in held(&report.mutest) {
            if let Some(other) = holders.insert(index, name.clone()) {
                let count = shard_count(&report.mutest);
                return Err(Error::Usage(format!(
                    "duplicate shard: {other} and {name} both hold {index}/{count}"
                )));
            }
        }
        is_complete &= ran_to_its_end(&report);
        add(&mut merged, report);
    }
    let mut ids = HashSet::new();
    if let Some((_, twice)) = merged.results().find(|(_, mutant)| !ids.insert(mutant.id)) {
        return Err(Error::Usage(format!("mutant {} is in more than one of the reports", twice.id)));
    }
    merged.mutest.complete = is_complete && holders.len() == shard_count(&merged.mutest) as usize;
    if let Some(shards) = &mut merged.mutest.shards {
        shards.held = holders.into_keys().collect();
    }
    Ok(merged)
}

fn held(run: &Run) -> Vec<u32> {
    run.shards.as_ref().map_or(vec![1], |shards| shards.held.clone())
}

fn shard_count(run: &Run) -> u32 {
    run.shards.as_ref().map_or(1, |shards| shards.count)
}

/// An earlier merge that lacks shards can still be completed.
fn ran_to_its_end(report: &Report) -> bool {
    let is_partial_merge = held(&report.mutest).len() > 1 && gap(report).is_some();
    report.mutest.complete
        || (is_partial_merge && report.results().all(|(_, it)| it.status != Status::Pending))
}

fn difference(one: &Report, other: &Report) -> Option<String> {
    let is_edited = |(path, file): &(&String, &SourceFile)| {
        other.files.get(*path).is_some_and(|counterpart| counterpart.source != file.source)
    };
    if let Some((path, _)) = one.files.iter().find(is_edited) {
        return Some(format!("come from different sources ({path} differs)"));
    }
    let (left, right) = (&one.mutest, &other.mutest);
    let shards = left.shards.as_ref().zip(right.shards.as_ref());
    let (scope, other_scope) = (&left.scope, &right.scope);
    let settings = [
        ("mutest's version", one.framework != other.framework),
        ("the number of shards", shard_count(left) != shard_count(right)),
        ("`operators`", scope.operators != other_scope.operators),
        ("`exclude`", scope.exclude != other_scope.exclude),
        ("`exclude_tests`", scope.exclude_tests != other_scope.exclude_tests),
        ("`skip_calls`", scope.skip_calls != other_scope.skip_calls),
        ("`timeout`", scope.timeout_milliseconds != other_scope.timeout_milliseconds),
        ("`seed`", left.seed != right.seed),
        ("cargo's flags", scope.cargo_arguments != other_scope.cargo_arguments),
        ("the test arguments", scope.test_arguments != other_scope.test_arguments),
        ("the test targets", left.targets != right.targets),
    ];
    if let Some((setting, _)) = settings.iter().find(|(_, differs)| *differs) {
        return Some(format!("were made with different settings ({setting})"));
    }
    if shards.is_some_and(|(one, other)| one.sources != other.sources) {
        let sources = "code, tests, their data, a manifest, the lock file or the accepted mutants";
        let settings = "`confine`, `memory`, `serial`, `allow_noise` or the compiler's flags";
        return Some(format!("come from different sources ({sources}) or settings ({settings})"));
    }
    let selects_differently =
        scope != other_scope || shards.is_some_and(|(one, other)| one.mutants != other.mutants);
    selects_differently.then(|| "were made with different settings (the files or lines to mutate)".into())
}

fn add(merged: &mut Report, report: Report) {
    for (path, mut file) in report.files {
        let mutants = std::mem::take(&mut file.mutants);
        let all = &mut merged.files.entry(path).or_insert(file).mutants;
        all.extend(mutants);
        all.sort_by_key(|mutant| (mutant.location, mutant.id));
    }
    for (path, file) in report.test_files {
        let all = &mut merged.test_files.entry(path).or_default().tests;
        let known: BTreeMap<_, _> = all.iter().enumerate().map(|(index, test)| (test.id, index)).collect();
        for test in file.tests {
            match known.get(&test.id) {
                // One sighting proves a test flaky.
                Some(&index) if test.finding == Some(Finding::Flaky) => all[index] = test,
                Some(&index) => {
                    let time = &mut all[index].judging_milliseconds;
                    *time = time.saturating_add(test.judging_milliseconds);
                }
                None => all.push(test),
            }
        }
    }
    let (total, part) = (&mut merged.mutest, report.mutest);
    total.spoiled = total.spoiled.take().or(part.spoiled);
    total.rollbacks = total.rollbacks.max(part.rollbacks);
    total.milliseconds.build = total.milliseconds.build.saturating_add(part.milliseconds.build);
    total.milliseconds.trace = total.milliseconds.trace.saturating_add(part.milliseconds.trace);
    total.milliseconds.judge = total.milliseconds.judge.saturating_add(part.milliseconds.judge);
    // Shards that stopped at different points are no fair sample together.
    total.time_limit_milliseconds = None;
    merged.set_timings(merged.mutest.milliseconds);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{policy::samples::report, report::Shards};
    use mutest_core::mutant::Digest;

    fn whole() -> Report {
        report("a.rs f: x=killed y=survived z=killed; b.rs g: x=unreached")
    }

    fn shard(index: u32) -> (String, Report) {
        let mut report = whole();
        let mut turn = (1..=3).cycle();
        report.files.values_mut().for_each(|file| file.mutants.retain(|_| turn.next() == Some(index)));
        let digest = Digest::default();
        report.mutest.shards = Some(Shards { held: vec![index], count: 3, mutants: digest, sources: digest });
        (format!("part{index}"), report)
    }

    #[test]
    fn all_shards_give_the_whole_report_in_any_order_and_in_steps() {
        let partial = merge(vec![shard(3), shard(1)]).unwrap();
        assert_eq!((partial.mutest.complete, gap(&partial).unwrap()), (false, "shard 2/3 is missing".into()));
        for reports in [vec![shard(2), shard(3), shard(1)], vec![("partial".into(), partial), shard(2)]] {
            let merged = merge(reports).unwrap();
            assert_eq!(gap(&merged), None);
            assert_eq!((merged.files, merged.test_files), (whole().files, whole().test_files));
        }
    }

    #[test]
    fn an_interrupted_shard_leaves_the_whole_incomplete() {
        let mut second = shard(2);
        second.1.mutest.complete = false;
        assert!(!merge(vec![shard(1), second, shard(3)]).unwrap().mutest.complete);
    }

    #[test]
    fn reports_that_do_not_belong_together_are_refused() {
        let refusal = |edit: fn(&mut Report)| {
            let mut second = shard(2);
            edit(&mut second.1);
            let error = merge(vec![shard(1), second]).unwrap_err();
            assert_eq!(error.exit_code(), 1);
            error.to_string()
        };
        fn shards(report: &mut Report) -> &mut Shards {
            report.mutest.shards.as_mut().unwrap()
        }
        assert!(refusal(|it| it.files.get_mut("b.rs").unwrap().source += " ").contains("b.rs differs"));
        assert!(refusal(|it| shards(it).sources = Digest::of(["other"])).contains("different sources"));
        assert!(refusal(|it| shards(it).mutants = Digest::of(["other"])).contains("files or lines"));
        assert!(refusal(|it| shards(it).count = 2).contains("number of shards"));
        assert!(refusal(|it| it.mutest.scope.operators.clear()).contains("`operators`"));
        assert!(refusal(|it| it.mutest = Run::default()).contains("holds no verdict"));
        assert!(refusal(|it| it.mutest.targets.clear()).contains("test targets"));
        assert!(refusal(|it| shards(it).held = vec![1]).contains("part1 and part2 both hold 1/3"));
        assert!(refusal(|it| it.files = shard(1).1.files).contains("more than one"));
    }
}
