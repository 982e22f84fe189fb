//! Odd but legal programs still compile, and pass their own assertions, once instrumented.

use crate::instrument_with;
use std::{fs, path::Path, process::Command};
use tempfile::TempDir;

/// Each with its edition.
const CASES: [(&str, &str); 4] =
    [("borrows", "2024"), ("inference", "2021"), ("places", "2024"), ("first_edition", "2015")];

/// A folder in which programs can link the switch.
pub struct Workbench(TempDir);

impl Workbench {
    pub fn new() -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        let switch = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/switch/mod.rs");
        succeed(bench.rustc("2024").args(["--crate-type=rlib", "--crate-name=switch"]).arg(switch));
        bench
    }

    #[track_caller]
    pub fn build_and_run(&self, name: &str, edition: &str, source: &str) {
        let file = format!("{name}.rs");
        fs::write(self.0.path().join(&file), source).unwrap();
        succeed(self.rustc(edition).args([&file, "--extern=switch=libswitch.rlib"]));
        succeed(&mut Command::new(self.0.path().join(name)));
    }

    fn rustc(&self, edition: &str) -> Command {
        let mut command = Command::new("rustc");
        command.current_dir(&self.0).args([
            "--cap-lints=allow",
            "--error-format=short",
            "--edition",
            edition,
        ]);
        command
    }
}

#[track_caller]
fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn odd_programs_work_in_both_forms() {
    let (cases, bench) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"), Workbench::new());
    for (name, edition) in CASES {
        let source = fs::read_to_string(cases.join(format!("{name}.rs"))).unwrap();
        for plain_copy in [false, true] {
            let instrumented = instrument_with(&source, |options| {
                (options.plain_copy, options.edition_2015) = (plain_copy, edition == "2015");
            });
            bench.build_and_run(name, edition, &instrumented.unwrap().text());
        }
    }
}
