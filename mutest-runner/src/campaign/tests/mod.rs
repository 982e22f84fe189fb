//! The campaign against scripted tests.

mod doubts;
mod pruning;
mod reuse;
mod script;
mod surroundings;

use super::{
    budget::{Budget, Cost},
    *,
};
use crate::{
    error::Error,
    report::Report,
    report::{DiagnosisKind, Finding, IgnoredAs, KilledHow, Status},
    settings::Seconds,
    settings::Settings,
};
use mutest_core::{mutant::Mutant, switch::shared_memory::Ending};
use script::*;
use std::{collections::HashSet, time::Duration};

fn findings(report: &Report) -> Vec<Option<Finding>> {
    report.tests().map(|(_, test)| test.finding).collect()
}

#[test]
fn a_test_runs_only_if_it_could_kill() {
    let script = Script::new(&[(Sees::Nothing, KILLS), (Sees::TheSame, KILLS), (Sees::OpaqueValues, PASSES)]);
    let mutant = script.boundary();
    assert_eq!((mutant.status, mutant.tests_completed), (Status::Survived, 1));
    assert_eq!(mutant.covered_by, [script.tests[1].id(), script.tests[2].id()]);
    assert_eq!([0, 1, 2].map(|test| script.runs(test)), [1, 1, 5]);
}

#[test]
fn the_diagnosis_follows_from_what_was_seen() {
    for (seen, status, kind) in [
        (&[Sees::Nothing][..], Status::NoCoverage, DiagnosisKind::NotReached),
        (&[Sees::TheSame], Status::Survived, DiagnosisKind::Boundary),
        (&[Sees::TheSame, Sees::OpaqueValues], Status::Survived, DiagnosisKind::Unknown),
        (&[Sees::OpaqueValues, Sees::ADifference], Status::Survived, DiagnosisKind::Masked),
    ] {
        let mutant = Script::new(&Vec::from_iter(seen.iter().map(|&sees| (sees, PASSES)))).boundary();
        assert_eq!((mutant.status, mutant.diagnosis.unwrap().kind), (status, kind));
    }
}

#[test]
fn a_result_is_unchecked_only_if_it_differs_and_the_test_makes_the_call() {
    for (names, results, kind) in [
        (&["less"], ["true", "false"], DiagnosisKind::Unchecked),
        (&["less"], ["true", "true"], DiagnosisKind::Masked),
        (&["sort"], ["true", "false"], DiagnosisKind::Masked),
    ] {
        let mut script = Script::new(&[(Sees::ADifference, PASSES)]);
        script.names = names;
        script.results = results;
        assert_eq!(script.boundary().diagnosis.unwrap().kind, kind, "{names:?}");
    }
}

#[test]
fn each_way_of_ending_has_its_verdict() {
    macro_rules! check {
        ($act:expr => $status:ident, $how:expr) => {{
            let act = |turn: Turn| if turn.mutated { $act } else { Act::Pass };
            let mutant = Script::new(&[(Sees::ADifference, act)]).boundary();
            assert_eq!((mutant.status, mutant.killed_how), (Status::$status, $how));
            mutant
        }};
    }
    check!(FAIL => Killed, Some(KilledHow::Assertion));
    check!(Act::Print("Error: it returned an error") => Killed, Some(KilledHow::Assertion));
    check!(Act::Print("thread 'it' panicked at src/lib.rs:2:5:\noverflow") => Killed, Some(KilledHow::Panic));
    check!(Act::Print("thread 'it' panicked at src/lib.rs:9:5:\nin a test") => Killed, Some(KilledHow::Assertion));
    check!(Act::Print("thread 'it' panicked at /rustc/1/library/core/src/x.rs:9:5:\n") => Killed, Some(KilledHow::Panic));
    check!(Act::Crash => Killed, Some(KilledHow::Crash));
    check!(Act::End(Ending::OutOfSteps) => Timeout, Some(KilledHow::Timeout));
    check!(Act::End(Ending::IllTyped) => CompileError, None);
    let unswitchable = check!(Act::End(Ending::Unswitchable) => Ignored, None);
    assert_eq!(unswitchable.ignored_as, Some(IgnoredAs::Unswitchable));
}

#[test]
fn a_lengthy_test_makes_way_for_a_light_one_and_keeps_its_whole_budget() {
    let endless: Behaviour = |turn| Act::Take(if turn.mutated { u64::MAX } else { 1_000_000 });
    let lengthy: Behaviour = |turn| Act::Take(if turn.mutated { 100_000_000 } else { 1_000_000 });
    // As the former killer, the heavy test goes first.
    let earlier = Script::new(&[(Sees::ADifference, KILLS)]).report(false).unwrap();
    for (heavy, light, status, heavy_runs) in [
        (endless, KILLS, Status::Killed, 2),
        // It also has a forecast and a control.
        (endless, PASSES, Status::Timeout, 5),
        (lengthy, PASSES, Status::Survived, 3),
    ] {
        let script = Script::single(&[(Sees::ADifference, heavy), (Sees::ADifference, light)]);
        let request = Request {
            takes: &|_| true,
            audit: false,
            earlier: Some(&earlier),
            former_kills: &HashSet::new(),
        };
        let report = script.judge(request).unwrap();
        assert_eq!((report.results().next().unwrap().1.status, script.runs(0)), (status, heavy_runs));
    }
}

#[test]
fn a_lengthy_test_makes_way_for_every_light_one() {
    let endless: Behaviour = |turn| Act::Take(if turn.mutated { u64::MAX } else { 1_000_000 });
    let earlier = Script::new(&[(Sees::ADifference, KILLS)]).report(false).unwrap();
    let script = Script::single(&[
        (Sees::ADifference, endless),
        (Sees::ADifference, PASSES),
        (Sees::OpaqueValues, KILLS),
    ]);
    let report = script
        .judge(Request {
            takes: &|_| true,
            audit: false,
            earlier: Some(&earlier),
            former_kills: &HashSet::new(),
        })
        .unwrap();
    assert_eq!((report.results().next().unwrap().1.status, script.runs(0)), (Status::Killed, 2));
}

#[test]
fn a_flaky_test_earns_no_kill_whenever_it_shows_itself() {
    let flakes: [Behaviour; 4] = [
        |turn| if turn.run == 0 { FAIL } else { Act::Pass },
        |turn| if turn.run % 2 == 1 { FAIL } else { Act::Pass },
        |turn| if turn.run > 0 { FAIL } else { Act::Pass },
        // By now it has killed once.
        |turn| {
            if turn.mutated && turn.run < 3 || turn.run % 2 == 0 && turn.run > 3 { FAIL } else { Act::Pass }
        },
    ];
    for flake in flakes {
        let report = Script::new(&[(Sees::ADifference, flake)]).report(false).unwrap();
        assert_eq!(findings(&report), [Some(Finding::Flaky)]);
        assert!(report.results().all(|(_, mutant)| mutant.status == Status::Survived));
    }
}

#[test]
fn a_clash_over_a_port_is_neither_a_kill_nor_flakiness() {
    let clashes: [Behaviour; 2] = [
        |turn| if turn.run == 0 { Act::Print("AddrInUse") } else { Act::Pass },
        |turn| if (1..3).contains(&turn.run) && turn.mutated { Act::Print("AddrInUse") } else { Act::Pass },
    ];
    for clash in clashes {
        let report = Script::new(&[(Sees::ADifference, clash)]).report(false).unwrap();
        assert_eq!(findings(&report), [None]);
        assert!(report.results().all(|(_, mutant)| mutant.status == Status::Survived));
    }
}

#[test]
fn a_full_disk_is_an_error_and_no_verdict() {
    let fills = |turn: Turn| if turn.run > 0 { Act::Print("No space left on device") } else { Act::Pass };
    assert!(matches!(Script::new(&[(Sees::ADifference, fills)]).report(false), Err(Error::System { .. })));
}

#[test]
fn checking_kills_costs_a_sound_test_few_runs() {
    let mut script = Script::new(&[(Sees::ADifference, KILLS)]);
    script.catalog.mutants = script.catalog.mutants.iter().cycle().take(40).cloned().collect();
    assert!(script.report(false).unwrap().results().all(|(_, mutant)| mutant.status == Status::Killed));
    let (trace, repeats, unmutated) = (1, 7, 3);
    assert_eq!(script.runs(0), 40 + trace + repeats + unmutated);
}

#[test]
fn failing_tests_are_named_and_no_tests_is_an_error() {
    let failure =
        Script::new(&[(Sees::TheSame, PASSES), (Sees::TheSame, |_| FAIL)]).report(false).unwrap_err();
    assert_eq!(failure.exit_code(), 4);
    let message = failure.to_string();
    assert!(
        message.lines().next().unwrap().ends_with(": test1") && message.contains("assertion failed"),
        "{message}"
    );
    assert_eq!(Script::new(&[]).report(false).unwrap_err().exit_code(), 4);
}

#[test]
fn an_audit_tries_the_tests_that_an_earlier_kill_spared() {
    let only_crashes = |turn: Turn| if turn.mutated { Act::Crash } else { Act::Pass };
    let differs = Sees::ADifference;
    let script = Script::new(&[
        (differs, KILLS),
        (differs, KILLS),
        (differs, PASSES),
        (differs, only_crashes),
        (Sees::Nothing, PASSES),
    ]);
    let unchecking = Some(Finding::ChecksNothing);
    assert_eq!(
        findings(&script.report(true).unwrap()),
        [None, None, unchecking, unchecking, Some(Finding::ReachesNothing)]
    );
}

#[test]
fn budgets_are_generous_unless_a_timeout_is_set() {
    let seconds = Duration::from_secs_f64;
    let limits = |budget: Budget| (budget.steps, budget.stall, budget.total);
    let (small, large) = (Cost { steps: 0, time: Duration::ZERO }, Cost { steps: 5000, time: seconds(2.0) });
    let settings = Settings::default();
    assert_eq!(limits(Budget::for_mutant(small, &settings)), (10_000_000, seconds(0.5), seconds(5.0)));
    assert_eq!(
        limits(Budget::for_mutant(large, &settings).relaxed(&settings)),
        (50_000_000, seconds(42.0), seconds(50.0))
    );
    let optimised = Cost { steps: 100_000_000, time: seconds(0.2) };
    assert_eq!(Budget::for_mutant(optimised, &settings).total, seconds(45.0));
    let settings = Settings { timeout: Some(Seconds(seconds(3.0))), ..settings };
    assert_eq!(
        limits(Budget::for_mutant(large, &settings).relaxed(&settings)),
        (50_000_000, seconds(3.0), seconds(3.0))
    );
}

#[test]
fn a_slow_machine_does_not_time_out_a_test_that_is_within_its_least_steps() {
    let budget = Budget::for_mutant(Cost::default(), &Settings::default());
    let is_late = |(steps, seconds, stalled)| {
        budget
            .is_out_of_time(Cost { steps, time: Duration::from_secs(seconds) }, Duration::from_secs(stalled))
    };
    assert_eq!([(1, 4, 0), (7_000_000, 20, 0)].map(is_late), [false; 2]);
    assert_eq!([(1, 1, 1), (5000, 6, 0), (11_000_000, 6, 0)].map(is_late), [true; 3]);
}

#[test]
fn a_test_of_code_that_leaves_no_trace_is_not_accused() {
    let finding = |names| {
        let mut script = Script::new(&[(Sees::Nothing, PASSES)]);
        script.catalog.untraced_names = vec!["double".into()];
        script.names = names;
        findings(&script.report(false).unwrap())[0]
    };
    assert_eq!([finding(&["double"]), finding(&["other"])], [None, Some(Finding::ReachesNothing)]);
}
