//! Tests find around them what `cargo test` gives them.

use super::*;
use crate::support::Outcome;
use std::{
    fs::{self, File},
    os::{
        fd::{AsRawFd, FromRawFd},
        unix::process::CommandExt,
    },
    process::Command,
    ptr,
};

/// Gives the command a terminal of its own, and a stack as `ulimit -s 8192` does. Gives both ends of the terminal.
fn as_in_a_shell(command: &mut Command) -> [File; 2] {
    let (mut outer, mut inner) = (0, 0);
    // SAFETY: the pointers are null or to live values, and the closure only makes system calls.
    unsafe {
        assert_eq!(libc::openpty(&mut outer, &mut inner, ptr::null_mut(), ptr::null(), ptr::null()), 0);
        command.pre_exec(move || {
            libc::setsid();
            libc::ioctl(inner, libc::TIOCSCTTY, 0);
            libc::setrlimit(libc::RLIMIT_STACK, &libc::rlimit { rlim_cur: 8 << 20, rlim_max: 8 << 20 });
            Ok(())
        });
        [File::from_raw_fd(outer), File::from_raw_fd(inner)]
    }
}

fn is_raw(terminal: &File) -> bool {
    // SAFETY: zeroes are a valid record, and the descriptor is open.
    unsafe {
        let mut modes: libc::termios = std::mem::zeroed();
        assert_eq!(libc::tcgetattr(terminal.as_raw_fd(), &mut modes), 0);
        modes.c_lflag & libc::ICANON == 0
    }
}

#[test]
fn sockets_stacks_memory_programs_sources_and_the_terminal_are_as_under_cargo_test() {
    let project = Project::among("workspaces", "surroundings");
    let temporary = project.root.with_file_name("t".repeat(30));
    fs::create_dir(&temporary).unwrap();
    let run = |arguments: &[&str], variables: &[(&str, &std::path::Path)]| {
        let mut command = project.mutest_command(arguments);
        let [_outer, inner] =
            as_in_a_shell(command.env("TMPDIR", &temporary).envs(variables.iter().copied()));
        let outcome = project.leaves_all_as_it_was(|| Outcome::of(&mut command)).exits(0);
        assert!(!is_raw(&inner));
        outcome
    };
    run(&[ONLY_COMPARISONS], &[]).never_says("warning");
    let report = project.report();
    for function in
        ["address_space", "temporary_socket", "package_socket", "terminal", "program", "sources", "stack"]
    {
        assert_eq!(report.statuses_in(function), ["Killed"], "{function}");
    }
    assert!(project.read("target/CACHEDIR.TAG").starts_with("Signature: 8a477f597d28d172789f06886806bc55"));
    run(&["verify", "--sample=1"], &[]).says("1 agree");

    // The user's own program has no mutants in it.
    project.write("target/debug/ages", "");
    run(
        &[ONLY_COMPARISONS, "--function=program", "--", "program"],
        &[("CARGO_TARGET_DIR", &project.root.join("target"))],
    );
    assert_eq!(project.report().statuses_in("program"), ["Killed"]);
}

#[test]
fn only_an_unconfined_test_may_gain_privileges() {
    // Whatever runs these tests may have given that up already.
    if fs::read_to_string("/proc/self/status").unwrap().contains("NoNewPrivs:\t1") {
        return;
    }
    let project = Project::case("workspaces/no-new-privs");
    project.mutest(&[ONLY_COMPARISONS, "--no-doctests"]).exits(0);
    assert_eq!(project.report().statuses_in("is_adult"), ["Killed"]);
    project.mutest(&["verify", "--sample=1"]).exits(0);

    project.write("mutest.toml", "");
    project.mutest(&[ONLY_COMPARISONS, "--no-doctests"]).exits(0).says("`confine = false`");
    assert_eq!(project.report().statuses_in("is_adult"), ["Ignored"]);
}

#[test]
fn a_test_that_may_reserve_any_memory_is_still_stopped_when_its_child_uses_too_much() {
    let test = r#"#[test]
    fn reserves() {
        std::hint::black_box(Vec::<u8>::with_capacity(512 << 20));
        if probe(10) {
            std::process::Command::new("sh").args(["-c", "ulimit -d 1000000; tail /dev/zero"]).status().unwrap();
        }
    }"#;
    let project = Project::library(&[PROBE, test].concat());
    project.write("mutest.toml", "memory = 64\ntimeout = 60");
    project.mutest(&[ONLY_COMPARISONS, "--no-doctests"]).exits(0);
    let report = project.report();
    let statuses = [report.mutant("> 10", ">= 10").status, report.mutant("> 10", "< 10").status];
    assert_eq!(statuses, ["Killed", "Survived"]);
}
