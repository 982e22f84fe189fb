//! Odd but legal programs still compile, and pass their own assertions, once instrumented.

use crate::instrument_with;
use std::{fs, path::Path, process::Command};

/// Each with its edition.
const CASES: [(&str, &str); 4] =
    [("borrows", "2024"), ("inference", "2021"), ("places", "2024"), ("first_edition", "2015")];

#[track_caller]
fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn odd_programs_work_in_both_forms() {
    let (package, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    let rustc = |edition: &str| {
        let mut command = Command::new("rustc");
        command.current_dir(&folder).args([
            "--cap-lints=allow",
            "--error-format=short",
            "--edition",
            edition,
        ]);
        command
    };
    succeed(
        rustc("2024")
            .args(["--crate-type=rlib", "--crate-name=switch"])
            .arg(package.join("src/switch/mod.rs")),
    );
    for (name, edition) in CASES {
        let file = format!("{name}.rs");
        let source = fs::read_to_string(package.join("tests/cases").join(&file)).unwrap();
        for plain_copy in [false, true] {
            let instrumented = instrument_with(&source, |options| {
                (options.plain_copy, options.edition_2015) = (plain_copy, edition == "2015");
            });
            fs::write(folder.path().join(&file), instrumented.unwrap().text()).unwrap();
            succeed(rustc(edition).args([&file, "--extern=switch=libswitch.rlib"]));
            succeed(&mut Command::new(folder.path().join(name)));
        }
    }
}
