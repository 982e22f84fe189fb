//! What a test's process is given, and what is made of its output.

use super::*;
use std::{fs, process::Command};

fn supervisor() -> Supervisor {
    Supervisor::new(1, &Settings { seed: 7, ..Settings::default() }, &Default::default()).unwrap()
}

fn output_of(supervisor: &Supervisor, script: &str) -> String {
    supervisor.reset((0, 0), Budget::UNMUTATED, Default::default(), Default::default()).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).env("UPDATE_EXPECT", "1");
    // This test inherits it when mutest runs on itself.
    shell.env_remove("PROPTEST_DISABLE_FAILURE_PERSISTENCE");
    supervisor.run(shell).unwrap();
    supervisor.output().unwrap()
}

#[test]
fn a_test_can_update_no_snapshot_and_save_no_case() {
    let script = "echo $PROPTEST_RNG_SEED $INSTA_UPDATE $INSTA_FORCE_PASS $SNAPSHOTS ${UPDATE_EXPECT-unset} \
        ${PROPTEST_DISABLE_FAILURE_PERSISTENCE-replays}";
    let supervisor = supervisor();
    assert_eq!(
        supervisor.test_libraries.replaying(|| output_of(&supervisor, script)),
        "7 no 0 verify unset replays\n"
    );
    assert_eq!(output_of(&supervisor, script), "7 no 0 verify unset 1\n");
}

#[test]
fn a_sweep_empties_the_temporary_directory() {
    let supervisor = supervisor();
    assert_eq!(output_of(&supervisor, "cd ${TMPDIR:?} && mkdir a && touch a/b c && ls"), "a\nc\n");
    supervisor.sandbox.empty_temporary_folder().unwrap();
    assert_eq!(output_of(&supervisor, "ls ${TMPDIR:?}"), "");
}

#[test]
fn a_replay_kills_only_by_a_saved_case() {
    let with = |saved_in: &str, act: Behaviour| {
        let workspace = tempfile::tempdir().unwrap();
        let saved = workspace.path().join(saved_in);
        fs::create_dir_all(saved.parent().unwrap()).unwrap();
        fs::write(saved, "").unwrap();
        let mut script = Script::single(&[(Sees::ADifference, act)]);
        script.settings.workspace = workspace.path().into();
        script.boundary().status
    };
    let by_saved_case: Behaviour =
        |turn| if turn.mutated && turn.own_process { Act::Print("minimal failing input") } else { Act::Pass };
    for saved_in in ["tests/it.proptest-regressions", "proptest-regressions/it.txt"] {
        assert_eq!(with(saved_in, by_saved_case), Status::Killed);
        assert_eq!(
            with(saved_in, |turn| if turn.mutated && turn.own_process { FAIL } else { Act::Pass }),
            Status::Survived
        );
    }
    assert_eq!(with("tests/other.proptest-regressions", by_saved_case), Status::Survived);
}

#[test]
fn a_serial_test_runs_alone() {
    let mut script = Script::new(&[(Sees::TheSame, PASSES); 3]);
    script.tests[0].serial = true;
    script.settings.serial = vec!["test1".parse().unwrap(), "other".parse().unwrap()];
    let pool = pool::Pool::new(
        std::sync::Arc::new(script.clone()),
        &[],
        &script.settings,
        &crate::events::Frontend::new(drop),
    )
    .unwrap();
    assert_eq!([0, 1, 2].map(|test| pool.states[test].runs_alone()), [true, true, false]);
}
