//! Odd but legal programs still compile, and pass their own assertions, once instrumented.

use crate::instrument_with;
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::TempDir;

/// Each with its edition.
const CASES: [(&str, &str); 7] = [
    ("borrows", "2024"),
    ("effects", "2021"),
    ("inference", "2021"),
    ("neighbours", "2021"),
    ("places", "2024"),
    ("first_edition", "2015"),
    ("foreign", "2024"),
];

/// A folder in which programs can link the switch.
pub struct Workbench(TempDir);

impl Workbench {
    pub fn new() -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        bench.build_library("switch", "src/switch/mod.rs");
        bench.build_library("dep", "tests/cases/other_crate.rs");
        bench
    }

    fn build_library(&self, name: &str, file: &str) {
        succeed(self.rustc("2024").args(["--crate-type=rlib", "--crate-name", name]).arg(in_package(file)));
    }

    #[track_caller]
    pub fn build_and_run(&self, name: &str, edition: &str, source: &str) {
        let file = format!("{name}.rs");
        fs::write(self.0.path().join(&file), source).unwrap();
        let kind = if source.contains("#[test]") { "--test" } else { "--crate-type=bin" };
        let crates = ["--extern=switch=libswitch.rlib", "--extern=dep=libdep.rlib"];
        succeed(self.rustc(edition).args([&file, kind]).args(crates));
        succeed(Command::new(self.0.path().join(name)).current_dir(&self.0));
    }

    #[track_caller]
    fn try_both_forms(&self, name: &str, edition: &str, file: &str) {
        let source = fs::read_to_string(in_package(file)).unwrap();
        for in_macro in [false, true] {
            let instrumented = instrument_with(&source, |options| {
                (options.in_macro, options.edition_2015) = (in_macro, edition == "2015");
            });
            self.build_and_run(name, edition, &instrumented.unwrap().text());
        }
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

fn in_package(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[test]
fn odd_programs_work_in_both_forms() {
    let bench = Workbench::new();
    for (name, edition) in CASES {
        bench.try_both_forms(name, edition, &format!("tests/cases/{name}.rs"));
    }
    bench.build_library("dep", "../tests/cases/unknown-types/builds/dep/src/lib.rs");
    for name in ["builds", "borrowed-result"] {
        bench.try_both_forms(name, "2024", &format!("../tests/cases/unknown-types/{name}/src/lib.rs"));
    }
}
