use super::*;
use crate::{
    policy::samples::{judged, report},
    report::Status,
};
use mutest_core::mutant::Operator;

/// How many mutants are lost, surplus, hidden and unfollowed.
fn counts(before: &Report, after: &Report) -> [usize; 4] {
    let Comparison { lost, surplus, hidden, unfollowed, .. } = compare(before, after).unwrap();
    [lost.len(), surplus.len(), hidden.len(), unfollowed.len()]
}

#[track_caller]
fn check(before: &str, after: &str, expected: [usize; 4]) {
    assert_eq!(counts(&report(before), &report(after)), expected);
}

const HOLDS: [usize; 4] = [0; 4];
const LOST: [usize; 4] = [1, 0, 0, 0];
const SURPLUS: [usize; 4] = [0, 1, 0, 0];
const HIDDEN: [usize; 4] = [0, 0, 1, 0];

#[test]
fn a_lost_kill_names_the_mutant_and_its_former_killer() {
    let (before, after) = (report("a.rs f: x=timeout"), report("b.rs g: x=unreached"));
    let failures = compare(&before, &after).unwrap().failures().concat();
    let id = |report: &Report| report.results().next().unwrap().1.id.to_string();
    for part in [&id(&before), &id(&after), "b.rs:2:1", "mutate `x`", "`tests::guard`"] {
        assert!(failures.contains(part), "{part} is not in {failures}");
    }
}

#[test]
fn a_gain_offsets_no_loss() {
    check("a.rs f: x=killed y=survived", "a.rs f: x=survived y=killed", LOST);
    check("a.rs f: 1=killed 1=survived", "b.rs f: 1=survived 1=killed", LOST);
    check("a.rs f: 1@a=killed 1@b=survived", "b.rs g: 1@a=survived 1@b=killed", LOST);
    check("a.rs f: x=killed; a.rs g: x=survived", "b.rs f: x=survived; b.rs g: x=killed", LOST);
    check(
        "a.rs A::f: x=killed; a.rs B::f: x=survived",
        "b.rs b::A::f: x=survived; b.rs b::B::f: x=killed",
        LOST,
    );
    check("a.rs f: x=killed", "a.rs f: x=survived y=killed; a.rs g: x=killed", LOST);
}

#[test]
fn reordering_and_extracting_code_that_looks_alike_holds() {
    check("a.rs f: 1@a=killed 1@b=survived", "a.rs f: 1@b=survived 1@a=killed", HOLDS);
    check("a.rs f: 1@a=killed 1@b=survived", "a.rs f: 1@c=survived; b.rs g: 1@d=killed", HOLDS);
}

#[test]
fn changed_code_may_not_have_more_undetected_mutants() {
    check("a.rs f: x=killed", "a.rs f: x=killed y=survived", SURPLUS);
    check("a.rs f: x=killed", "a.rs f: x=killed; b.rs g: y=unreached", SURPLUS);
    check("a.rs f: x=killed", "a.rs f: y=survived", [0, 1, 0, 1]);
    check("a.rs f: x=killed; a.rs g: y=survived", "a.rs f: x=killed z=survived; a.rs g: w=killed", SURPLUS);
    check("a.rs f: x=survived", "a.rs f: x=killed; a.rs g: y=survived", SURPLUS);
    check("a.rs f: x=ill-typed", "a.rs f: x=survived", HOLDS);
}

#[test]
fn a_survivor_may_be_renamed_extracted_or_inlined() {
    check("a.rs f: x=survived", "a.rs f: y=survived", HOLDS);
    check("a.rs f: x=accepted", "b.rs f: y=survived", HOLDS);
    check("a.rs f: k=killed x=survived", "a.rs f: k=killed; a.rs g: y=survived", HOLDS);
    check("a.rs f: k=killed; a.rs g: y=survived", "a.rs f: k=killed x=survived", HOLDS);
}

#[test]
fn former_kills_that_cannot_be_followed_are_listed_and_pass() {
    let comparison = compare(&report("a.rs f: x=killed y=killed"), &report("a.rs f: y=not-asked")).unwrap();
    assert_eq!(comparison.failures(), [""; 0]);
    let notices = comparison.notices();
    assert!(notices[0].contains("mutate `x`") && notices[1].contains("1 former kill"), "{notices:?}");
}

#[test]
fn new_skips_acceptances_and_exclusions_fail() {
    for hiding in ["skipped", "accepted", "excluded", "operator"] {
        check("a.rs f: x=survived", &format!("a.rs f: x={hiding}"), HIDDEN);
        check("a.rs f: x=killed", &format!("b.rs g: x={hiding}"), HIDDEN);
        check(&format!("a.rs f: x={hiding}"), &format!("b.rs f: x={hiding}"), HOLDS);
        check(&format!("a.rs f: x={hiding}"), "a.rs f: x=survived", HOLDS);
    }
    for hiding in ["skipped", "accepted", "excluded"] {
        check("a.rs f: x=skipped", &format!("a.rs f: x=skipped; a.rs g: y={hiding}"), HIDDEN);
    }
}

#[test]
fn new_code_under_an_old_skip_or_exclusion_holds_unless_it_moved_there() {
    check("a.rs f: x=skipped", "a.rs f: y=skipped z=skipped", HOLDS);
    check("a.rs f: x=excluded", "a.rs f: x=excluded; a.rs g: y=excluded", HOLDS);
    check("a.rs f: x=excluded; b.rs g: y=killed", "a.rs f: x=excluded; a.rs g: y=excluded", HIDDEN);
}

#[test]
fn fewer_operators_or_features_hide_mutants() {
    let (before, mut after) = (report("a.rs f: x=killed"), report("a.rs f: x=killed; a.rs g: y=operator"));
    assert_eq!(counts(&before, &after), HOLDS);
    after.mutest.scope.operators = vec![Operator::Comparison];
    assert_eq!(counts(&before, &after), HIDDEN);

    let mut after = before.clone();
    after.files.get_mut("a.rs").unwrap().mutants.clear();
    after.mutest.scope.cargo_arguments = vec!["--no-default-features".into()];
    assert_eq!(counts(&before, &after), HIDDEN);
}

#[test]
fn a_baseline_from_other_test_targets_is_refused() {
    let error = check_comparable(&report(""), &["sample test/cli".into()]).unwrap_err();
    assert_eq!(error.exit_code(), 1);
    assert!(
        error.to_string().contains("only in the baseline: sample lib\n  only in this run: sample test/cli")
    );
}

#[test]
fn any_move_holds_and_any_move_that_loses_a_kill_fails() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut mutants: Vec<_> = (0..random.usize(1..12))
            .map(|_| {
                (random.u8(..3), random.u8(..3), random.choice(["killed", "survived", "skipped"]).unwrap())
            })
            .collect();
        mutants[0].2 = "killed";
        let mut arranged = |mutants: &[(u8, u8, &str)], file: &str| {
            let mut functions = vec![Vec::new(); 4];
            for (tokens, context, state) in mutants {
                functions[random.usize(..4)].push(format!("{tokens}@{context}={state}"));
            }
            let functions = functions.iter().enumerate().filter(|(_, mutants)| !mutants.is_empty());
            let notation = functions.map(|(index, it)| format!("{file}.rs {file}{index}: {};", it.join(" ")));
            report(&notation.collect::<String>())
        };
        let before = arranged(&mutants, "a");
        assert_eq!(counts(&before, &arranged(&mutants, "b")), HOLDS, "seed {seed}");
        mutants[0].2 = "survived";
        assert_eq!(counts(&before, &arranged(&mutants, "b")), LOST, "seed {seed}");
    }
}

#[test]
fn a_baseline_of_some_files_guards_new_files_and_code_that_moved_out() {
    let baseline = report("a.rs f: x=killed y=killed z=killed; b.rs g: y=not-asked");
    let now =
        "a.rs f: x=killed; b.rs g: y=killed; b.rs moved: y=killed; b.rs other: w=killed; c.rs new: v=killed";
    let catalogs = crate::policy::samples::catalogs(now);
    let functions: Vec<_> = guarded(&baseline, &catalogs).map(|mutant| &*mutant.function).collect();
    assert_eq!(functions, ["f", "moved", "new"]);
}

#[test]
fn kills_are_followed_through_renamed_functions_and_variables() {
    let before = "fn fee(items: u32, rate: u32) -> u32 { let sum = items * rate; if sum > rate { sum } else { rate } }";
    let after = before.replace("fee", "cost").replace("items", "n").replace("rate", "r").replace("sum", "s");
    let run = |file, source: &str, status| judged(&[(file, source)], |_| status).1;
    let baseline = run("a.rs", before, Status::Killed);
    assert_eq!(counts(&baseline, &run("b.rs", &after, Status::Killed)), HOLDS);
    assert_eq!(
        counts(&baseline, &run("b.rs", &after, Status::Survived)),
        [baseline.results().count(), 0, 0, 0]
    );
}

#[test]
fn extracting_a_function_that_has_survivors_holds() {
    let before = "fn fee(items: u32) -> u32 { let sum = items * 3; if sum > 9 { sum } else { 0 } }";
    let after = "fn fee(items: u32) -> u32 { let sum = triple(items); if is_large(sum) { sum } else { 0 } }
        fn triple(n: u32) -> u32 { n * 3 } fn is_large(n: u32) -> bool { n > 9 }";
    let run = |source: &str| judged(&[("a.rs", source)], |_| Status::Survived).1;
    assert_eq!(counts(&run(before), &run(after)), HOLDS);
    assert_ne!(counts(&run(before), &run(&after.replace("n * 3", "n * 3 + 1"))), HOLDS);
}

#[test]
fn only_the_families_that_the_baseline_knew_are_compared() {
    let (mut before, after) = (report("a.rs f: x=killed"), report("a.rs f: x=killed; a.rs g: y=survived"));
    assert_eq!(counts(&before, &after), SURPLUS);
    before.mutest.scope.operators = vec![Operator::Body];
    assert_eq!(compare(&before, &after).unwrap().failures(), [""; 0]);
}
