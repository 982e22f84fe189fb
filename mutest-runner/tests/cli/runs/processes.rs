//! Signals, other runs, and the processes that tests start.

use super::*;
use std::process::{Child, Stdio};

fn start(project: &Project, arguments: &[&str]) -> Child {
    let mut command = project.command(env!("CARGO_BIN_EXE_cargo-mutest"));
    command.arg("mutest").args(arguments).env("HELD", project.root.join("held"));
    command.env("MUTEST_WRITABLE", ".");
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[cfg(unix)]
#[test]
fn sigterm_stops_every_test_and_leaves_an_incomplete_report() {
    use std::{
        fs::{self, File},
        thread::sleep,
        time::Duration,
    };
    let project = Project::library(PROBE);
    // The lock is free again only when the test's process is gone.
    let waits = r#"
        #[test]
        fn waits_under_a_mutant() {
            if probe(10) {
                let mut held = std::fs::File::create(std::env::var("HELD").unwrap()).unwrap();
                held.lock().unwrap();
                std::io::Write::write_all(&mut held, b"held").unwrap();
                std::thread::sleep(std::time::Duration::from_secs(120));
            }
        }"#;
    append(&project, LIBRARY, waits);
    let mut run = start(&project, &["--timeout=600", "--jobs=1"]);
    let held = project.root.join("held");
    while fs::read(&held).unwrap_or_default().is_empty() {
        assert_eq!(run.try_wait().unwrap(), None);
        sleep(Duration::from_millis(20));
    }
    let held = File::open(held).unwrap();
    // SAFETY: it takes no pointer, and the process is our own child.
    unsafe { libc::kill(run.id() as libc::pid_t, libc::SIGTERM) };
    assert_eq!(run.wait().unwrap().code(), Some(143));
    held.try_lock().unwrap();
    let report = project.report();
    assert_eq!(report.0["mutest"]["complete"], false);
    assert_eq!(report.mutant("> 10", ">= 10").status, "Pending");
    project.mutest(&["run", "--survivors", "--function", "absent"]).exits(2).says("incomplete");
}

#[cfg(target_os = "linux")]
#[test]
fn a_deadlock_does_not_wait_for_the_timeout_and_a_long_wait_is_no_deadlock() {
    let project = Project::library(
        "pub fn is_big(n: u8) -> bool { n > 3 }
        #[test]
        fn waits() {
            let (_sender, receiver) = std::sync::mpsc::channel::<()>();
            if !is_big(9) {
                receiver.recv().unwrap();
            } else if is_big(3) {
                receiver.recv_timeout(std::time::Duration::from_millis(300)).unwrap_err();
            }
        }",
    );
    project.mutest(&["--timeout=86400", "--operators=comparison", "--no-doctests"]).exits(0);
    let status = |new| project.report().mutant("> 3", new).status;
    assert_eq!([status("== 3"), status(">= 3")], ["Timeout", "Survived"]);
}

#[test]
fn two_runs_at_once_both_give_right_verdicts() {
    let project = probed();
    let runs = ["--out=target/one", "--out=target/two"].map(|out| start(&project, &[out]));
    assert_eq!(runs.map(|mut run| run.wait().unwrap().code()), [Some(0); 2]);
    assert_probe_is_judged(&project.report_at("target/one/report.json"));
    assert_probe_is_judged(&project.report_at("target/two/report.json"));
}

#[test]
fn a_child_with_a_cleared_environment_runs_the_mutant() {
    let project = Project::library(PROBE);
    project.write("src/main.rs", "fn main() { print!(\"{:?}\", [10, 20].map(sample::probe)) }");
    project.write(
        "tests/cli.rs",
        r#"#[test]
        fn prints() {
            let output = std::process::Command::new(env!("CARGO_BIN_EXE_sample")).env_clear().output();
            assert_eq!(output.unwrap().stdout, b"[false, true]");
        }"#,
    );
    project.mutest(&[]).exits(0);
    assert_probe_is_judged(&project.report());
}
