//! Faults that must not become verdicts.

use super::*;
use std::{fs, os::unix::process::CommandExt, process::Stdio, thread::sleep, time::Duration};

#[test]
fn a_refused_write_is_a_finding_even_if_the_test_passes() {
    let (project, playground) = (case("refused-write-in-silence"), Playground::new());
    let advice = format!("writable = [{:?}]", playground.path("home/cache/shop"));
    playground.mutest(&project, &[]).exits(0).says(&advice);
    project.write("mutest.toml", advice);
    playground.mutest(&project, &[]).exits(0);
    assert_eq!(project.report().mutant("known - 1", "known + 1").status, "Killed");
}

#[test]
fn a_killed_run_leaves_nothing_that_the_next_one_trusts() {
    let project = case("kill9-poisons-build-output");
    let arguments = ["--operators=arithmetic"];
    project.mutest(&arguments).exits(0);
    let verdicts = project.report().verdicts();
    let mut files = walkdir::WalkDir::new(project.root.join("target")).into_iter().flatten();
    let rate = files.find(|entry| entry.file_name() == "rate.txt").unwrap().into_path();
    let mut run = project.mutest_command(&arguments).stderr(Stdio::null()).spawn().unwrap();
    while fs::read_to_string(&rate).unwrap_or_default() != "0" {
        assert_eq!(run.try_wait().unwrap(), None);
        sleep(Duration::from_millis(2));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    project.mutest(&arguments).exits(0);
    assert_eq!(project.report().verdicts(), verdicts);
}

#[test]
#[ignore = "needs unshare"]
fn a_nearly_full_temporary_folder_is_an_error() {
    let project = case("nearly-full-tmp-wrong-verdicts");
    project.mutest(&[]).exits(0);
    for size in ["64k", "256k"] {
        with_small_disk(&project, size, r#"TMPDIR="$SMALL" "$MUTEST" mutest"#).exits(70);
    }
}

#[test]
fn a_kill_by_chance_is_marked_and_never_lost() {
    let project = case("hashmap-order-flaky-gate");
    project.write(".gitignore", "target\n");
    project.mutest(&["--operators=statement"]).exits(0);
    let killed = project.report().mutants().into_iter().filter(|mutant| mutant.status == "Killed");
    assert!(killed.into_iter().all(|mutant| mutant.json["byChance"] == true));
    project.commit();
    project.write("src/lib.rs", project.read("src/lib.rs").replace("_are_sorted", "_are_in_order"));
    for _ in 0..3 {
        _ = fs::remove_file(project.root.join("target/mutest-base/verdicts.json"));
        project.mutest(&["gate", "--since=HEAD"]).exits(0);
    }
}

#[test]
fn a_mutant_that_is_only_slower_is_not_detected() {
    let project = case("slower-counted-as-timeout");
    project.mutest(&["--operators=arithmetic,statement"]).exits(0);
    let edits = [("d * d", "d + d"), ("break", "continue"), ("d += 1;", "")];
    let report = project.report();
    assert_eq!(edits.map(|(old, new)| report.mutant(old, new).status), ["Survived", "Survived", "Timeout"]);
}

#[test]
fn a_process_that_the_watch_cannot_read_counts_as_writing() {
    const CAP_SYS_PTRACE: usize = 19;
    let project = case("not-dumpable");
    let mut command = project.mutest_command(&[]);
    let lose_right_to_read = || {
        // SAFETY: the call takes numbers. It fails for a user who has no such right anyway.
        unsafe { libc::prctl(libc::PR_CAPBSET_DROP, CAP_SYS_PTRACE) };
        Ok(())
    };
    // SAFETY: the closure only makes a system call.
    Outcome::of(unsafe { command.pre_exec(lose_right_to_read) }).exits(0);
    assert_eq!(project.report().tests_found("flaky"), [""; 0]);
    assert_eq!(project.report().statuses_in("is_adult"), ["Survived"]);
    assert_double_is_killed(&project);
}

#[test]
fn the_end_of_the_time_hides_no_failing_test() {
    let project = case("time-hides-failure");
    project.mutest(&["--", "--skip=sleeps"]).exits(4);
    project.mutest(&["--time=10", "--jobs=2"]).exits(4).says("fails");
}

#[test]
fn an_incremental_run_sees_a_computed_variable_and_an_empty_folder() {
    let project = case("incremental-env-and-empty-folder");
    let statuses = || ["fee", "per_folder"].map(|function| project.report().statuses_in(function));
    project.mutest_with(&[("SHOP_SLOW", "1".into())], &["--lib"]).exits(0);
    assert_eq!(statuses(), [["Killed"], ["NoCoverage"]]);
    project.mutest(&["--lib", "--incremental"]).exits(0);
    assert_eq!(statuses(), [["NoCoverage"], ["NoCoverage"]]);
    fs::create_dir(project.root.join("fixtures/empty")).unwrap();
    project.mutest(&["--lib", "--incremental"]).exits(0);
    assert_eq!(statuses(), [["NoCoverage"], ["Killed"]]);
}
