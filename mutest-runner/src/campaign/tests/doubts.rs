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
fn a_failure_that_comes_and_goes_under_one_mutant_is_a_kill_by_chance() {
    let result = |act: Behaviour| {
        let mutant = Script::single(&[(Sees::ADifference, act)]).boundary();
        (mutant.status, mutant.by_chance)
    };
    assert_eq!(result(KILLS), (Status::Killed, false));
    assert_eq!(
        result(|turn| if turn.run % 3 == 1 { KILLS(turn) } else { Act::Pass }),
        (Status::Killed, true)
    );
    assert_eq!(result(|turn| if turn.run == 1 { FAIL } else { Act::Pass }), (Status::Survived, false));
}

#[test]
fn a_former_kill_must_survive_many_times() {
    let rarely: Behaviour = |turn| if turn.run % 7 == 6 { KILLS(turn) } else { Act::Pass };
    let script = Script::single(&[(Sees::ADifference, rarely)]);
    let former_kills = &HashSet::from([script.catalog.mutants[0].id]);
    let report = script.judge(Request { takes: &|_| true, audit: false, earlier: None, former_kills });
    let mutant = report.unwrap().results().next().unwrap().1.clone();
    assert_eq!((mutant.status, mutant.by_chance), (Status::Killed, true));
}

#[test]
fn no_detection_stands_without_a_passing_control_after_it() {
    let endings: [Behaviour; 3] = [
        |turn| if turn.run > 0 { FAIL } else { Act::Pass },
        |turn| if turn.run > 0 { Act::End(Ending::OutOfSteps) } else { Act::Pass },
        |turn| if turn.run > 0 { Act::Print("memory allocation of 8 bytes failed") } else { Act::Pass },
    ];
    assert_eq!(endings.map(status), [Status::Survived; 3]);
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
        // It is refused if the run with no mutant on takes longer, as on a busy machine.
        script.settings.timeout = Some(Seconds(Duration::from_millis(500)));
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
    let late = report(|turn| if turn.run < 5 { FAIL } else { Act::Pass }).unwrap();
    assert_eq!(late.tests().next().unwrap().1.finding, Some(Finding::Flaky));
    assert_eq!(report(|_| FAIL).unwrap_err().exit_code(), 4);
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
