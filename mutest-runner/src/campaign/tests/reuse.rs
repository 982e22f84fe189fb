//! What an incremental campaign runs again.

use super::*;

#[test]
fn a_former_survivor_meets_only_the_tests_that_changed() {
    let folder = tempfile::tempdir().unwrap();
    let judge = |code, second| {
        let script = Script::single(&[(Sees::ADifference, PASSES), (Sees::OpaqueValues, second)])
            .incremental(folder.path(), &["first", code]);
        let result = script.boundary();
        let runs = [0, 1].map(|test| script.runs(test) + script.observed_runs(test));
        (result.status, result.diagnosis.map(|it| it.message), result.tests_completed, runs)
    };
    // Each is traced, judges, and has its calls logged with the mutant off and on.
    let (status, diagnosis, tests, runs) = judge("old", PASSES);
    assert_eq!((status, tests, runs), (Status::Survived, 2, [4, 4]));
    for (code, runs) in [("new", [0, 4]), ("new", [0, 0]), ("newer", [0, 4])] {
        assert_eq!(judge(code, PASSES), (Status::Survived, diagnosis.clone(), 2, runs));
    }
    assert_eq!(judge("strict", KILLS).0, Status::Killed);
}

#[test]
fn a_test_whose_trace_was_kept_must_pass_again_before_it_judges() {
    let folder = tempfile::tempdir().unwrap();
    let judge = |code, first, second| {
        let script = Script::single(&[(Sees::ADifference, first), (Sees::OpaqueValues, second)]);
        script.incremental(folder.path(), &[code, "second"]).report(false)
    };
    judge("strict", KILLS, PASSES).unwrap();
    let broken = judge("lax", PASSES, |_| FAIL).err().unwrap();
    assert!(matches!(broken, Error::FailingTests(tests) if tests[0].name == "test1"));
    let report = judge("lax", PASSES, KILLS).unwrap();
    assert_eq!(report.results().next().unwrap().1.status, Status::Killed);
}

#[test]
fn a_flaky_test_keeps_no_trace() {
    let folder = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        let script =
            Script::single(&[(Sees::ADifference, |turn| if turn.run == 0 { FAIL } else { Act::Pass })]);
        let report = script.incremental(folder.path(), &["same"]).report(false).unwrap();
        assert_eq!(findings(&report), [Some(Finding::Flaky)]);
    }
}
