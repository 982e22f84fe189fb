//! What makes a run quick must leave its verdicts as they are.

use crate::support::Project;

#[cfg(target_os = "linux")]
const NOTES: &str = r#"
use std::fs;

pub fn save(name: &str, count: u32) {
    fs::write(name, (count * 2).to_string()).unwrap();
}

pub fn has_notes(least: usize) -> bool {
    let names = fs::read_dir(".").unwrap().flatten().map(|entry| entry.file_name());
    names.filter(|name| name.to_string_lossy().ends_with(".note")).count() > least
}

pub fn cached_or(count: u32) -> u32 {
    fs::read_to_string("fixed.note").map_or(count + 1, |text| text.parse().unwrap())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip(name: &str) -> String {
        save(name, 3);
        std::thread::sleep(std::time::Duration::from_millis(30));
        let text = fs::read_to_string(name).unwrap();
        fs::remove_file(name).unwrap();
        text
    }

    #[test]
    fn saves_under_one_name() {
        assert_eq!(round_trip("fixed.note"), "6");
    }

    #[test]
    fn saves_under_its_own_name() {
        assert!(!round_trip(&format!("{}.note", std::process::id())).is_empty());
    }

    #[test]
    fn finds_no_notes() {
        assert!(!has_notes(0));
        assert!(cached_or(1) < 4);
    }
}
"#;

#[cfg(target_os = "linux")]
#[test]
fn tests_that_add_files_give_the_same_verdicts_beside_those_that_look_for_them() {
    let project = Project::library(NOTES);
    project.mutest(&["--jobs=1", "--no-doctests"]).exits(0);
    let alone = project.report();
    assert_eq!(alone.mutant("count * 2", "count + 2").status, "Killed");
    assert_eq!(alone.mutant("count + 1", "count - 1").status, "Survived");
    project.mutest(&["--jobs=6", "--no-doctests", "-v"]).exits(0).says("run beside others");
    assert_eq!(project.report().verdicts(), alone.verdicts());
    assert_eq!(project.report().tests_found("flaky"), [""; 0]);
}

const PROGRAM: &str = "fn main() {
    let count = std::env::args().count();
    let code = if count > 5 { 3 } else { 0 };
    std::process::exit(code + i32::from(count > 7));
}
";
const STARTS_IT: &str = r#"#[test]
fn exits_well() {
    assert!(std::process::Command::new(env!("CARGO_BIN_EXE_sample")).status().unwrap().success());
}
"#;

#[test]
fn survivors_show_at_once_on_a_terminal_and_one_in_a_child_may_need_no_run() {
    use std::{fs::File, io::Read, os::fd::FromRawFd, process::Stdio, ptr::null_mut};
    let project = Project::library("");
    project.write("src/main.rs", PROGRAM);
    project.write("tests/program.rs", STARTS_IT);
    let arguments = ["--operators=comparison", "--no-doctests"];
    assert!(!project.mutest(&arguments).exits(0).stderr.contains("Survived"));
    let report = project.report();
    let [open, accepted] = [("> 5", ">= 5"), ("> 7", ">= 7")].map(|(old, new)| report.mutant(old, new).id);
    let mut results = report.0["files"]["src/main.rs"]["mutants"].as_array().unwrap().iter();
    assert_eq!(results.find(|it| it["id"] == *open).unwrap()["testsCompleted"], 0);
    project.mutest(&["accept", &accepted, "--reason", "Nobody passes six"]).exits(0);

    let (mut ours, mut theirs) = (0, 0);
    // SAFETY: the pointers are to live numbers, which are then open descriptors that nothing else owns.
    let (mut screen, terminal) = unsafe {
        assert_eq!(libc::openpty(&mut ours, &mut theirs, null_mut(), null_mut(), null_mut()), 0);
        // Other tests start processes meanwhile, which must not hold the terminal open.
        _ = [ours, theirs].map(|it| libc::fcntl(it, libc::F_SETFD, libc::FD_CLOEXEC));
        (File::from_raw_fd(ours), File::from_raw_fd(theirs))
    };
    let mut command = project.command(env!("CARGO_BIN_EXE_cargo-mutest"));
    let mut run =
        command.arg("mutest").args(arguments).stdout(Stdio::null()).stderr(terminal).spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    // The end of a terminal's output is an error.
    _ = screen.read_to_end(&mut shown);
    assert!(run.wait().unwrap().success());
    let shown = String::from_utf8_lossy(&shown);
    assert!(shown.contains(&format!("{open} src/main.rs:3")) && !shown.contains(&accepted), "{shown}");
}

#[test]
fn a_sleeper_that_a_mutant_makes_compute_still_gets_all_its_steps() {
    let project = Project::library(
        "pub fn count(turns: u32) -> u32 {
            let mut done = 0;
            for _ in 0..if turns > 3 { 200_000 } else { turns } { done += 1; }
            done
        }
        #[test]
        fn sleeps() {
            std::thread::sleep(std::time::Duration::from_millis(100));
            assert!(count(3) >= 3);
        }",
    );
    project.mutest(&["--no-doctests", "--operators=comparison"]).exits(0);
    assert_eq!(project.report().mutant("> 3", ">= 3").status, "Survived");
}

const MONEY: &str = "#[derive(Debug, PartialEq)]
pub struct Money(pub u32);
impl std::ops::Add for Money { type Output = Self; fn add(self, other: Self) -> Self { Self(self.0 + other.0) } }
pub fn total(net: Money, tax: Money) -> Money { net + tax }
pub fn fee(price: u32) -> u32 { let (low, high) = (price, 2); low + high }
#[test]
fn totals() {
    std::thread::sleep(std::time::Duration::from_millis(60));
    assert_eq!((total(Money(5), Money(2)), fee(5)), (Money(7), 7));
}
";

#[test]
fn what_the_compiler_said_is_kept_only_while_it_holds() {
    let project = Project::library(MONEY);
    let status = |old: &str, new: &str| {
        project.mutest(&["--no-doctests"]).exits(0);
        project.report().mutant(old, new).status
    };
    crate::support::Outcome::of(project.command("cargo").args(["generate-lockfile", "--offline"])).exits(0);
    assert_eq!(status("net + tax", "net - tax"), "CompileError");

    project.replace("src/lib.rs", "(price, 2); low + high", "(Money(price), Money(2)); (low + high).0");
    assert_eq!(status("low + high", "low - high"), "CompileError");
    assert_eq!(project.report().mutant("net + tax", "net - tax").status, "CompileError");

    let subtraction =
        "impl std::ops::Sub for Money { type Output = Self; fn sub(self, _: Self) -> Self { self } }";
    project.replace("src/lib.rs", "#[test]", &format!("{subtraction}\n#[test]"));
    assert_eq!(status("net + tax", "net - tax"), "Killed");

    let beside_sleepers = project.report().verdicts();
    project.mutest(&["--no-doctests", "--jobs=1"]).exits(0);
    assert_eq!(project.report().verdicts(), beside_sleepers);
}
