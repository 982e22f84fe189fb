//! Which runs are left out, and which never are.

use super::*;
use mutest_core::mutant::Switching;

#[test]
fn equal_values_spare_a_test_only_if_they_are_all_that_the_mutant_changes() {
    let with = |sees, adjust: fn(&mut Switching)| {
        let mut script = Script::single(&[(sees, KILLS)]);
        adjust(&mut script.catalog.mutants[0].switching);
        script.boundary().status
    };
    assert_eq!(with(Sees::TheSame, |_| {}), Status::Survived);
    assert_eq!(with(Sees::TheSame, |switching| switching.only_changes_value = false), Status::Killed);
    assert_eq!(with(Sees::TheSame, |switching| switching.probed = true), Status::Killed);
    assert_eq!(with(Sees::TheSame, |switching| switching.observed_at.0 += 1 << 8), Status::Killed);
    assert_eq!(with(Sees::NoEnd, |_| {}), Status::Killed);
}

#[test]
fn a_mutant_that_is_not_in_the_build_is_never_run() {
    let with = |adjust: fn(&mut Mutant)| {
        let mut script = Script::single(&[(Sees::ADifference, KILLS)]);
        adjust(&mut script.catalog.mutants[0]);
        let mutant = script.boundary();
        assert_eq!(script.runs(0), 1);
        (mutant.status, mutant.ignored_as)
    };
    assert_eq!(with(|it| it.skipped = Some("why".into())), (Status::Ignored, Some(IgnoredAs::Skipped)));
    assert_eq!(with(|it| it.switching.withdrawn = true), (Status::Ignored, Some(IgnoredAs::Withdrawn)));
    assert_eq!(with(|it| it.switching.ill_typed = true), (Status::CompileError, None));
}

#[test]
fn an_excluded_test_is_never_run() {
    let mut script = Script::single(&[(Sees::ADifference, KILLS), (Sees::ADifference, PASSES)]);
    script.settings.exclude_tests = vec!["test0".parse().unwrap()];
    assert_eq!((script.boundary().status, script.runs(0)), (Status::Survived, 0));
}

#[test]
fn a_former_killer_goes_first() {
    let earlier = Script::single(&[(Sees::ADifference, PASSES), (Sees::ADifference, KILLS)]).report(false);
    let mut script = Script::single(&[(Sees::ADifference, KILLS), (Sees::TheSame, KILLS)]);
    script.catalog.mutants[0].switching.only_changes_value = false;
    let request = Request {
        takes: &|_| true,
        audit: false,
        earlier: Some(&earlier.unwrap()),
        former_kills: &HashSet::new(),
    };
    let report = script.judge(request).unwrap();
    assert_eq!(report.results().next().unwrap().1.killed_by, [script.tests[1].id()]);
}

#[test]
fn a_test_makes_way_only_for_a_much_lighter_one() {
    let cost = |steps| Cost { steps, time: Duration::ZERO };
    let patience = |(heavy, light)| cost(heavy).patience_beside(cost(light));
    assert_eq!(
        [(5_000, 10), (8_000_000, 10), (3_000, 10), (5_000, 2_000)].map(patience),
        [Some(10_000_000), Some(16_000_000), None, None]
    );
}

#[test]
fn an_audit_accuses_no_test_for_mutants_that_could_not_run() {
    let ill_typed = |turn: Turn| if turn.mutated { Act::End(Ending::IllTyped) } else { Act::Pass };
    assert_eq!(findings(&Script::single(&[(Sees::ADifference, ill_typed)]).report(true).unwrap()), [None]);
    let script = Script::single(&[(Sees::ADifference, PASSES)]);
    assert_eq!(findings(&script.report(true).unwrap()), [Some(Finding::ChecksNothing)]);
    assert_eq!(script.runs(0), 2);
}
