use super::*;
use crate::report::Scope;
use crate::report::{Observed, Status, SuggestedTest, Suggestions, sample};
use serde_json::{Value, json};

#[test]
fn a_task_has_all_that_is_needed_to_do_it() {
    let list: Value = serde_json::from_str(&super::json(&sample::shop(), false)).unwrap();
    let task = &list["tasks"][0];
    let ids = [0, 1].map(|index| task["mutants"][index]["id"].as_str().unwrap());
    assert_eq!(task["command"], format!("cargo mutest run --mutant {} --mutant {}", ids[0], ids[1]));
    assert_eq!(task["signature"], "pub fn discount(total: u64, years: u32) -> u64");
    assert_eq!(task["inputs"], json!(["years = 3"]));
    assert_eq!(task["tests"], json!(["tests::saves_a_tenth"]));
    let first = &task["mutants"][0];
    assert_eq!(first["place"], "src/lib.rs:3:14");
    assert_eq!(first["change"]["diagnosis"]["kind"], "boundary");
    assert_eq!(
        first["change"]["diff"],
        "- if years >= 3 { total / 10 } else { 0 }\n+ if years > 3 { total / 10 } else { 0 }"
    );
}

#[test]
fn a_blind_list_gives_the_specification_and_hides_the_code() {
    let report = sample::shop();
    for text in [super::json(&report, true), markdown(&report, true)] {
        for given in
            ["pub fn discount(total: u64", "A tenth off from the third year.", "years = 3", "--blind"]
        {
            assert!(text.contains(given), "{given} is not in {text}");
        }
        for hidden in
            [">=", "total / 10", "% off", "replace `", "0 and 5", "observed\"", "mutest show", "days >"]
        {
            assert!(!text.contains(hidden), "{hidden} is in {text}");
        }
    }
}

#[test]
fn a_blind_task_with_no_input_still_says_what_to_try() {
    let mut draft = sample::Draft::of("x");
    draft.mutant("x", "y", Status::Survived);
    let report = draft.report();
    let task = &list(&report, true, Limits::BRIEF).tasks[0];
    assert!(task.inputs.is_empty() && markdown(&report, true).contains(task.hints.first().unwrap()));
}

#[test]
fn a_blind_list_drops_the_inputs_that_give_the_code_away() {
    let inputs_for = |input: &str, blind| {
        let mut draft = sample::Draft::of("x");
        let observed =
            vec![Observed { expression: "n".into(), values: vec!["1".into(), "1056".into()], more: false }];
        let diagnosis = sample::diagnosis(DiagnosisKind::WeakData, "", Some(input));
        draft.mutant("x", "y", Status::Survived).diagnosis = Some(Diagnosis { observed, ..diagnosis });
        list(&draft.report(), blind, Limits::BRIEF).tasks[0].inputs.len()
    };
    for kept in ["n = -3", "self.items.len() = *from", "n other than 1", "data that makes `coupon` false"] {
        assert_eq!(inputs_for(kept, true), 1, "{kept}");
    }
    for dropped in
        ["a * b other than 1", "a - b = 0", "tax(n) = 5", "data that makes `n==3` true", "n other than 1056"]
    {
        assert_eq!((inputs_for(dropped, true), inputs_for(dropped, false)), (0, 1), "{dropped}");
    }
}

#[test]
fn the_command_builds_and_tests_as_the_run_did() {
    let scope = Scope {
        cargo_arguments: vec!["--features".into(), "a b".into()],
        test_arguments: vec!["--skip".into(), "it's $(slow)".into()],
        ..Scope::default()
    };
    assert_eq!(
        command::rerun(&scope, &[], false),
        r"cargo mutest run --features 'a b' -- --skip 'it'\''s $(slow)'"
    );
}

#[test]
fn a_task_carries_the_found_input_and_a_blind_one_keeps_the_result_back() {
    let mut report = sample::shop();
    let undetected =
        Vec::from_iter(report.results().filter(|(_, it)| it.status.is_undetected()).map(|(_, it)| it.id));
    report.mutest.suggestions = Suggestions {
        tests: vec![SuggestedTest {
            extends: false,
            name: "late_of_31".into(),
            file: "src/lib.rs".into(),
            line: 9,
            input: "late(31)".into(),
            code: "assert!(late(31));".into(),
            blind_code: "let _result = late(31);".into(),
            kills: vec![undetected[undetected.len() - 1]],
        }],
        no_input_found: vec![NoInputFound { id: undetected[0], tries: 90, reached: 40, reason: None }],
        panics: Vec::new(),
    };
    assert_eq!(list(&report, false, Limits::BRIEF).tasks[0].suggestions[0].input, "late(31)");
    for text in [markdown(&report, false), super::json(&report, false)] {
        assert!(text.contains("assert!(late(31));"), "{text}");
    }
    for text in [markdown(&report, true), super::json(&report, true)] {
        assert!(text.contains("let _result = late(31);") && !text.contains("assert!"), "{text}");
    }
    assert!(markdown(&report, true).contains("no input found in 40 tries"));
}

/// The released `cargo mutest tasks --json` wrote the list from the report.
#[test]
fn format_1_keeps_every_field() {
    fn holds(new: &Value, old: &Value) -> bool {
        match (new, old) {
            (Value::Object(new), Value::Object(old)) => {
                // The advice is prose, and may be improved.
                old.iter()
                    .all(|(key, old)| new.get(key).is_some_and(|new| key == "advice" || holds(new, old)))
            }
            (Value::Array(new), Value::Array(old)) => {
                new.len() == old.len() && old.iter().all(|old| new.iter().any(|new| holds(new, old)))
            }
            _ => new == old,
        }
    }
    let report: Report = serde_json::from_str(include_str!("fixtures/report-1.json")).unwrap();
    for (blind, old) in
        [(false, include_str!("fixtures/tasks-1.json")), (true, include_str!("fixtures/blind-tasks-1.json"))]
    {
        let [new, old] =
            [&super::json(&report, blind), old].map(|text| serde_json::from_str::<Value>(text).unwrap());
        assert!(holds(&new, &old), "{new}\nlacks some of\n{old}");
    }
}
