//! The weak suite of `checkout`, whose verdicts and their reasons are known.

use crate::support::{Mutant, Project, Report};

/// The mutants that turn the first `before` of a file into `after`, where `…` is any text and ` OR ` parts
/// alternatives.
fn find(project: &Project, report: &Report, [file, before, after]: [&str; 3]) -> Vec<Mutant> {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let source = project.read(file);
    let (head, tail) = source.split_once(before).unwrap();
    let is_it = |mutant: &Mutant| {
        let line = mutant.json["location"]["start"]["line"].as_u64().unwrap() as usize;
        let start: usize = source.split_inclusive('\n').take(line - 1).map(str::len).sum();
        let edited = [&source[..start], &mutant.after, &source[start + mutant.before.len()..]].concat();
        after.split(" OR ").any(|after| {
            let parts = squeezed(&[head, after, tail].concat());
            let parts: Vec<_> = parts.split('…').map(glob::Pattern::escape).collect();
            glob::Pattern::new(&parts.join("*")).unwrap().matches(&squeezed(&edited))
        })
    };
    report.mutants().into_iter().filter(|mutant| mutant.file == file).filter(is_it).collect()
}

#[track_caller]
pub fn assert_expected_rows(project: &Project) {
    let report = project.report();
    for row in project.read("expected.tsv").lines().skip(1) {
        let [file, before, after, status, kinds] = Vec::from_iter(row.split('\t')).try_into().unwrap();
        let found = find(project, &report, [file, before, after]);
        let mutant = found.iter().find(|mutant| status.split(" OR ").any(|it| mutant.status == it));
        let mutant = mutant.unwrap_or_else(|| panic!("{row}: {found:#?}"));
        let kind = &mutant.json["diagnosis"]["kind"];
        assert!(kinds == "-" || kinds.split(" OR ").any(|expected| kind == expected), "{row}: {kind}");
    }
}

#[test]
fn checkout_gives_its_expected_verdicts_diagnoses_and_audit() {
    let project = Project::case("checkout");
    project.mutest(&[]).exits(0).says("src/orders.rs:");
    assert_expected_rows(&project);

    project.mutest(&["audit", "--strict"]).exits(2);
    let report = project.report_at("target/mutest/audit/report.json");
    assert_eq!(report.tests_found("reaches-nothing"), ["orders::tests::refund_halves_after_a_month"]);
    assert_eq!(report.tests_found("checks-nothing"), ["tiers::tests::label_is_produced"]);
}

#[test]
fn swapped_arguments_are_not_said_to_change_a_result() {
    let project = Project::library(
        "fn gap(a: u8, b: u8) -> u8 { if a > b { a - b } else { b - a } }
        pub fn margin(net: u8, tax: u8) -> u8 { gap(net, tax) }
        #[test] fn subtracts() { assert_eq!(margin(2, 3), 1) }",
    );
    let outcome = project.mutest(&["--operators=argument", "--no-doctests"]).exits(0);
    outcome.says("with `net` other than `tax`").never_says("another result");
}

#[test]
fn a_random_result_is_not_blamed_on_the_mutant() {
    let tests =
        String::from_iter((0..12).map(|number| format!("#[test] fn rolls{number}() {{ roll(); }}\n")));
    let project = Project::library(&format!(
        "use std::hash::{{BuildHasher, RandomState}};
        fn gap(a: u64, b: u64) -> u64 {{ if a > b {{ a - b }} else {{ b - a }} }}
        fn side(noise: u64, middle: u64) -> u64 {{ gap(noise, middle) % 3 }}
        pub fn roll() -> u64 {{ side(RandomState::new().hash_one(0), 7) }}
        {tests}"
    ));
    let outcome = project.mutest(&["--operators=argument", "--function=side", "--no-doctests"]).exits(0);
    outcome.says("Survived").never_says("under the mutant, and the test passed");
}

#[test]
fn a_site_that_runs_more_often_than_a_trace_records_gets_no_guessed_diagnosis() {
    let project = Project::library(
        "pub fn never(n: u32) -> u32 { if n > 900_000 { 0 } else { n } }
        pub fn late(n: u32) -> u32 { if n > 50_000 { 50_000 } else { n } }
        #[test] fn many() { for n in 0..60_000 { assert_eq!((never(n), late(n)), (n, n.min(50_000))) } }",
    );
    project.mutest(&["--operators=comparison", "--no-doctests"]).exits(0);
    // The test does get to 50,000, but later than its trace tells.
    let late = project.report().mutant("> 50", ">= 50");
    assert_eq!(late.status, "Survived");
    assert_ne!(late.json["diagnosis"]["kind"], "boundary");
}
