//! Everyday code of services: newtypes, decimals, macros and `async`.

use crate::{
    runs::diagnosis::assert_expected_rows,
    support::{Mutant, Project},
};
use serde_json::Value;

#[test]
fn each_mutant_that_compiles_is_judged_and_truly_explained() {
    let project = Project::case("domain-code");
    project.mutest(&["--all-features"]).exits(0);
    assert_expected_rows(&project);
    let report = project.report();
    assert_eq!(report.0["mutest"]["rollbacks"], 0);
    let with =
        |is_wanted: &dyn Fn(&Mutant) -> bool| Vec::from_iter(report.mutants().into_iter().filter(is_wanted));
    assert!(with(&|it| it.status == "Ignored").is_empty());
    assert_eq!(report.statuses_in("plus"), ["CompileError"]);
    for file in ["assertion_helper", "cfg_macro_feature", "impossible_advice"] {
        let is_in_file = |mutant: &Mutant| mutant.file.contains(file);
        assert!(!with(&is_in_file).is_empty());
        let undetected = with(&|it| is_in_file(it) && it.status != "Killed");
        assert!(undetected.is_empty(), "{undetected:#?}");
    }
    let is_noise = |it: &Mutant| {
        let only_logs = it.file.contains("logging") || it.json["function"] == "timed";
        (only_logs && it.json["mutatorName"] != "body") || it.after.contains(r#"Err("".into())"#)
    };
    assert!(with(&is_noise).is_empty(), "{:#?}", with(&is_noise));

    let tasks = project.mutest(&["tasks", "--blind"]).exits(0).text();
    assert!(tasks.contains("through `route`") && !tasks.contains("through `Service::cancel`"), "{tasks}");

    // The compiler's answers outlive the build that gave them.
    project.mutest(&["--all-features", "--function=^(total|order_of_drops|fence)$"]).exits(0);
    let again = project.report().verdicts();
    assert!(again.len() > 10 && again.iter().all(|(id, status)| report.verdicts()[id] == *status));
    project.mutest(&["verify", "--sample=6"]).exits(0).says(" 0 differences");

    // After an edit, the compiler is asked only about the file that is named, and later about the others too.
    project.write("src/lib.rs", &(project.read("src/lib.rs") + "// Edited.\n"));
    for file in ["src/newtype_arithmetic.rs", "src/real_bugs.rs"] {
        project.mutest(&["--all-features", file]).exits(0);
        let expected = with(&|it| it.file == file).len();
        let verdicts = project.report().verdicts();
        assert_eq!(verdicts.len(), expected);
        assert!(verdicts.iter().all(|(id, status)| report.verdicts()[id] == *status), "{file}");
    }
}

#[test]
fn a_list_names_the_guesses_that_only_a_run_can_settle() {
    let project = Project::case("domain-code");
    let descriptions = |arguments: &[&str]| {
        let outcome = project.mutest(&[&["list", "--json", "src/newtype_arithmetic.rs"], arguments].concat());
        let listed: Vec<Value> = serde_json::from_str(&outcome.exits(0).stdout).unwrap();
        Vec::from_iter(listed.iter().map(|it| it["description"].as_str().unwrap_or_default().to_owned()))
    };
    assert!(descriptions(&[]).contains(&"drop `min` from `coupon.min(subtotal)`".into()));
    assert!(descriptions(&["--withheld"]).contains(&"replace `discount` with `coupon`".into()));
}
