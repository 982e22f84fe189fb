//! The packages in `tests/cases`, in both forms of annotation.

use crate::{
    package::{Form, Package},
    support::{Mutant, Outcome, Project, Report},
};
use std::{collections::BTreeSet, process::Stdio, thread, time::Duration};

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().skip(1).map(|row| row.split('\t').collect())
}

/// In `pattern`, `…` is any text.
fn fits(text: &str, pattern: &str) -> bool {
    match pattern.split_once('…') {
        None => text == pattern,
        Some((head, tail)) => text.strip_prefix(head).is_some_and(|rest| {
            (0..=rest.len()).filter_map(|skipped| rest.get(skipped..)).any(|rest| fits(rest, tail))
        }),
    }
}

/// The mutant that turns `before` into one of the alternatives in `after`, whatever its parentheses.
#[track_caller]
fn edit<'a>(mutants: &'a [Mutant], before: &str, after: &str) -> &'a Mutant {
    let bare = |text: &str| text.replace([' ', '\n', '(', ')'], "");
    let is_it = |mutant: &&Mutant| {
        let expected = |after| bare(&mutant.before.replacen(before, after, 1));
        mutant.before.contains(before)
            && after.split(" OR ").any(|after| fits(&bare(&mutant.after), &expected(after)))
    };
    mutants.iter().find(is_it).unwrap_or_else(|| panic!("no mutant turns `{before}` into `{after}`"))
}

fn statuses(report: &Report) -> Vec<(String, String)> {
    report.mutants().into_iter().map(|mutant| (mutant.id, mutant.status)).collect()
}

fn checkout(name: &str, form: Form) {
    let package = Package::case("checkout", name, form);
    let under = |isolation| {
        package.test_with(&[("MUTEST_ISOLATION", isolation)], "").exits(0).says("13 passed");
        let report = package.report();
        let mutants = report.mutants();
        for row in rows(&package.read("expected.tsv")) {
            let mutant = edit(&mutants, row[1], row[2]);
            let kind = mutant.json["diagnosis"]["kind"].as_str().unwrap_or("-");
            assert_eq!(mutant.status, row[3], "{isolation}: {row:?}");
            assert!(
                row[4] == "-" || row[4].split(" OR ").any(|other| other == kind),
                "{isolation}: {row:?} is {kind}"
            );
        }
        statuses(&report)
    };
    let forked = under("fork");
    assert_eq!(under("none"), forked);
    assert_eq!(under("process"), forked);
}

#[test]
fn checkout_in_file_modules() {
    checkout("checkout-files", Form::File);
}

#[test]
fn checkout_in_inline_modules() {
    checkout("checkout-inline", Form::Attribute);
}

fn tricky_rust(name: &str, form: Form) {
    let package = Package::case("tricky-rust", name, form);
    let files = package.files().into_values();
    let tests: usize = files.map(|text| String::from_utf8(text).unwrap().matches("#[test]").count()).sum();
    package.test("").exits(0).says(&format!("{} passed", tests + 1));
    let killed = package.report().mutants().into_iter().filter(|mutant| mutant.status == "Killed");
    let module = |mutant: Mutant| match form {
        Form::File => mutant.file,
        Form::Attribute => mutant.json["function"].as_str().unwrap().split("::").next().unwrap().into(),
    };
    let modules: BTreeSet<_> = killed.map(module).collect();
    assert_eq!(modules.len(), 10, "{modules:?}");
}

#[test]
fn tricky_rust_in_file_modules() {
    tricky_rust("tricky-files", Form::File);
}

#[test]
fn tricky_rust_in_inline_modules() {
    tricky_rust("tricky-inline", Form::Attribute);
}

fn is_detected(mutant: &Mutant) -> bool {
    ["Killed", "Timeout"].contains(&&*mutant.status)
}

fn stateful(name: &str, form: Form, isolation: &str) -> Package {
    let package = Package::case("stateful", name, form);
    let variables = [("MUTEST_ISOLATION", isolation), ("MUTEST_MEMORY", "512")];
    package.test_with(&variables, "").exits(0).never_says("phantom").never_says("panicked");
    let mutants = package.report().mutants();
    for row in rows(&package.read("expected.tsv")) {
        assert_eq!(edit(&mutants, row[0], row[1]).status, row[2], "{row:?}");
    }
    let is_canary = |mutant: &&Mutant| mutant.json["function"].as_str().unwrap().contains("canary");
    let canaries: Vec<_> = mutants.iter().filter(is_canary).collect();
    assert!(canaries.len() > 10 && !canaries.iter().any(|mutant| is_detected(mutant)), "{canaries:#?}");
    let program = format!("deps/{}-", name.replace('-', "_"));
    for process in std::fs::read_dir("/proc").unwrap().flatten() {
        let line = std::fs::read_to_string(process.path().join("cmdline")).unwrap_or_default();
        assert!(!line.contains(&program), "{line} is still running");
    }
    package
}

#[test]
fn stateful_in_inline_modules() {
    let package = stateful("stateful-inline", Form::Attribute, "process");
    package
        .test_with(&[("MUTEST_ISOLATION", "none")], "")
        .exits(101)
        .says("tickets_start_at_one")
        .never_says("Score");
}

#[test]
fn stateful_in_file_modules_agrees_with_rebuilds() {
    let mutants = stateful("stateful-files", Form::File, "fork").report().mutants();
    // Without a step budget or a memory cap, the runaway ones are left to the table.
    let mild = mutants.iter().filter(|mutant| {
        ["Killed", "Survived"].contains(&&*mutant.status) && mutant.file != "src/runaway.rs"
    });
    for mutant in mild.step_by(9) {
        let project = Project::case("stateful");
        project.replace(&mutant.file, &mutant.before, &mutant.after);
        assert_eq!(some_test_fails(&project), is_detected(mutant), "{mutant:#?}");
    }
}

/// Builds with the compiler alone, and runs each test in a process of its own.
fn some_test_fails(project: &Project) -> bool {
    let arguments = ["--test", "--edition=2021", "--cap-lints=allow", "src/lib.rs", "-o", "tests"];
    Outcome::of(project.command("rustc").args(arguments)).exits(0);
    let tests = || project.command(project.root.join("tests"));
    let list = Outcome::of(tests().args(["--list", "--format=terse"])).exits(0).stdout;
    list.lines().filter_map(|line| line.strip_suffix(": test")).any(|name| {
        let mut test = tests();
        test.args(["--exact", name]).env("TMPDIR", &project.root).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = test.spawn().unwrap();
        for _ in 0..10_000 {
            if child.try_wait().unwrap().is_some() {
                break;
            }
            thread::sleep(Duration::from_millis(2));
        }
        child.kill().unwrap();
        !child.wait().unwrap().success()
    })
}
