//! Runs on kernels that offer less. Without the watch, the campaign takes the path of macOS and Windows.

use super::*;
use crate::support::store::Store;
use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, sock_filter};
use std::os::unix::process::CommandExt;

/// Takes seccomp's one listener, as WSL2's mirrored networking does. The calls of `missing` do not exist.
fn on_lesser_kernel(mut command: Command, missing: &[libc::c_long]) -> Outcome {
    let step = |code: u32, k: u32, jf: u8| sock_filter { code: code as u16, jt: 0, jf, k };
    let mut filter = vec![step(BPF_LD | BPF_W | BPF_ABS, 0, 0)];
    for &call in missing {
        filter.push(step(BPF_JMP | BPF_JEQ | BPF_K, call as u32, 1));
        filter.push(step(BPF_RET | BPF_K, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0));
    }
    filter.push(step(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0));
    let install = move || {
        let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
        // SAFETY: the program outlives the call. The copy of the listener stays open across `exec`.
        let listener = unsafe {
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize);
            let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
            libc::dup(libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) as i32)
        };
        if listener < 0 { Err(std::io::Error::last_os_error()) } else { Ok(()) }
    };
    // SAFETY: the closure only makes system calls.
    Outcome::of(unsafe { command.pre_exec(install) })
}

fn without_watch(command: Command) -> Outcome {
    on_lesser_kernel(command, &[])
}

fn without_confinement(command: Command) -> Outcome {
    on_lesser_kernel(command, &[libc::SYS_landlock_create_ruleset, libc::SYS_seccomp])
}

#[test]
fn without_the_watch_no_mutant_gets_the_systems_temporary_folder() {
    let (project, playground) = (case("blind-temporary"), Playground::new());
    playground.write("tmp/other-programs.txt", "theirs");
    without_watch(playground.mutest_command(&project, &[])).exits(0).says("`writable`");
    assert_eq!(playground.read("tmp/other-programs.txt"), "theirs");
    assert_double_is_killed(&project);
}

#[test]
fn without_the_watch_each_run_still_finds_the_files_that_the_build_left() {
    let project = Project::among("files", "cleanup-skipped");
    project.leaves_all_as_it_was(|| without_watch(project.mutest_command(&[])).exits(0));
    let edits = [("count > 2", "count < 2"), ("price * count", "price + count")];
    assert_eq!(edits.map(|(old, new)| project.report().mutant(old, new).status), ["Survived", "Killed"]);
}

#[test]
fn on_lesser_kernels_no_mutant_reaches_a_service_unasked() {
    let (project, store) = (case("deletes-unrelated-rows"), Store::seeded());
    for run in [without_watch, without_confinement] {
        let mut command = project.mutest_command(&["--break=90"]);
        command.envs(store.found());
        run(command).exits(2);
        assert!(store.is_as_seeded());
        assert_eq!(project.report().statuses_in("purge"), ["Ignored"]);
        assert_double_is_killed(&project);
    }
}

#[test]
fn without_the_watch_reset_still_gives_the_verdicts_of_a_fresh_store() {
    let (project, store) = (case("shared-database"), Store::seeded());
    let mut command = project.mutest_command(&[]);
    command.envs(store.allowed_and_reset());
    without_watch(command).exits(0);
    let verdicts = project.report().verdicts();
    project.mutest_with(&store.allowed_and_reset(), &[]).exits(0);
    assert_eq!(verdicts, project.report().verdicts());
}

#[test]
fn without_confinement_hazards_are_withheld_until_the_user_allows_them() {
    let project = Project::among("files", "wipes-package");
    let run = || without_confinement(project.mutest_command(&["--operators=literal,comparison"])).exits(0);
    let wiper = || project.report().mutant("\"cache\"", "\"\"");
    run().says("confine = false");
    assert_eq!(wiper().json["ignoredAs"], "hazardous");
    without_confinement(project.mutest_command(&["suggest"])).says("cannot keep");
    project.write("mutest.toml", "confine = false");
    run();
    assert_eq!(wiper().status, "Survived");
}
