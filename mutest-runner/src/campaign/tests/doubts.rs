//! Failures that may not be the mutant's doing.

use super::*;

fn status(act: Behaviour) -> Status {
    Script::single(&[(Sees::ADifference, act)]).boundary().status
}

#[test]
fn a_failure_before_the_mutant_is_reached_is_no_kill() {
    assert_eq!(status(|turn| if turn.mutated { Act::Stumble } else { Act::Pass }), Status::Survived);
}

#[test]
fn a_test_that_looks_at_line_numbers_judges_with_the_true_ones() {
    assert_eq!(status(|turn| if turn.true_lines { Act::Pass } else { FAIL }), Status::Survived);
    assert_eq!(status(|turn| if turn.true_lines { KILLS(turn) } else { FAIL }), Status::Killed);
}

#[test]
fn a_doubted_kill_stands_if_one_of_three_runs_alone_repeats_it() {
    fn fails_again_from<const RUN: usize>(turn: Turn) -> Act {
        if turn.mutated && (turn.run == 1 || turn.run >= RUN) { FAIL } else { Act::Pass }
    }
    // The trace, the failure, its repeat and ten unmutated runs come before them.
    assert_eq!(status(fails_again_from::<15>), Status::Killed);
    assert_eq!(status(fails_again_from::<16>), Status::Survived);
}

#[test]
fn kills_are_judged_again_once_their_test_must_run_alone() {
    let clashes_late = |turn: Turn| match turn.run {
        1 | 2 => FAIL,
        4 => Act::Print("AddrInUse"),
        _ => Act::Pass,
    };
    let report = Script::new(&[(Sees::ADifference, clashes_late)]).report(false).unwrap();
    assert!(report.results().all(|(_, mutant)| mutant.status == Status::Survived));
}

#[test]
fn running_out_of_memory_or_stack_is_a_kill_at_once() {
    let endings: [Behaviour; 2] = [
        |turn| if turn.run == 1 { Act::Print("memory allocation of 8 bytes failed") } else { Act::Pass },
        |turn| if turn.run == 1 { Act::Print("thread 'it' has overflowed its stack") } else { Act::Pass },
    ];
    assert_eq!(endings.map(status), [Status::Killed; 2]);
}

#[test]
fn the_clock_must_ring_twice_for_a_timeout() {
    let with = |act: Behaviour| {
        let mut script = Script::single(&[(Sees::ADifference, act)]);
        script.settings.timeout = Some(Seconds(Duration::from_millis(1)));
        script.boundary().status
    };
    assert_eq!(with(|turn| if turn.mutated { Act::Block } else { Act::Pass }), Status::Timeout);
    assert_eq!(with(|turn| if turn.run == 1 { Act::Block } else { Act::Pass }), Status::Survived);
}

#[test]
fn a_test_that_passes_once_in_five_runs_is_flaky_and_not_failing() {
    let report = |act: Behaviour| Script::single(&[(Sees::ADifference, act)]).report(false);
    let flaky = report(|turn| if turn.run < 4 { FAIL } else { Act::Pass }).unwrap();
    let evidence = flaky.tests().next().unwrap().1.evidence.clone().unwrap();
    assert!(evidence.contains("failed 4 of 5 runs") && evidence.contains("assertion failed"), "{evidence}");
    assert_eq!(report(|turn| if turn.run < 5 { FAIL } else { Act::Pass }).unwrap_err().exit_code(), 4);
}

#[test]
fn sharing_a_process_is_refused_for_a_test_that_shows_it() {
    let refusal = |act: Behaviour| {
        let mut script = Script::single(&[(Sees::ADifference, act)]);
        script.shares_processes = true;
        script.report(false).err().map(|error| error.to_string())
    };
    assert_eq!(refusal(KILLS), None);
    let second_use = refusal(|turn| if turn.run == 2 && !turn.own_process { FAIL } else { Act::Pass });
    assert!(second_use.unwrap().contains("`test0` fails when its process has run tests before"));
}
