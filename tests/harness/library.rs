//! The interface for embedding.

use crate::package::Package;

const OWN_MAIN: &str = r#"
#[cfg_attr(test, mutest::mutate)]
pub fn is_adult(age: u32) -> bool { age >= 18 }

#[cfg(test)]
#[mutest::test]
fn ages() { assert!(is_adult(30) && !is_adult(5)); }

#[cfg(test)]
fn main() -> std::process::ExitCode {
    let outcome = mutest::run();
    let report = outcome.report().unwrap();
    assert!(report.score().unwrap() < 100.0 && report.to_json().contains("schemaVersion"));
    let verdicts = report.verdicts();
    assert_eq!(verdicts.len(), mutest::mutants().len());
    for verdict in verdicts.iter().filter(|verdict| verdict.status() != mutest::Status::CompileError) {
        let passes = mutest::with_mutant(verdict.mutant(), || is_adult(30) && !is_adult(5));
        assert_eq!(passes, verdict.status() == mutest::Status::Survived);
        assert_eq!(passes, verdict.diagnosis().is_some());
        if passes {
            println!("own main saw {} at line {}", verdict.mutant().function(), verdict.mutant().line());
        }
    }
    outcome.exit_code()
}
"#;

#[test]
fn ones_own_main_gets_the_report_as_a_value() {
    let package = Package::library("own-main", "");
    package.write("src/lib.rs", OWN_MAIN);
    package.test("").exits(0).says("own main saw is_adult at line 3");
}

#[mutest::mutate]
fn area(width: u32, height: u32) -> u32 {
    width * height
}

#[test]
fn a_mutant_is_on_for_just_its_closure() {
    let mutants = mutest::mutants();
    let find = |symbol: char| mutants.iter().find(|mutant| mutant.replacement().contains(symbol)).unwrap();
    assert_eq!((find('+').file(), find('+').function()), ("tests/harness/library.rs", "area"));
    let nested =
        mutest::with_mutant(find('+'), || [mutest::with_mutant(find('/'), || area(6, 3)), area(6, 3)]);
    assert_eq!(nested, [2, 9]);
    assert!(std::panic::catch_unwind(|| mutest::with_mutant(find('/'), || area(6, 0))).is_err());
    assert_eq!(area(6, 3), 18);
}
