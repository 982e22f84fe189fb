use super::*;

#[test]
fn only_a_test_with_an_assertion_kills_a_survivor() {
    let project = shop();
    project.mutest(&[]).exits(0);
    let first = project.report();
    let (id, equivalent) = (first.mutant(">= 3", "> 3").id, first.mutant("a > b", "a >= b").id);
    project
        .mutest(&["tasks"])
        .exits(0)
        .says(&format!("--mutant {id}"))
        .says("years >= 3")
        .says("loyal_customer");
    let blind = project.mutest(&["tasks", "--json", "--blind"]).exits(0).says("from the third year");
    let blind = blind.says("years = 3").never_says("total / 10").never_says("years >= 3");
    assert!(serde_json::from_str::<serde_json::Value>(&blind.stdout).is_ok());

    add_test(&project, "third_year", "discount(7310, 3);");
    project.mutest(&["run", "--mutant", &id[..6]]).exits(2).says(&format!("{id} survived")).says("years > 3");

    project.replace(LIBRARY, "discount(7310, 3);", "assert_eq!(discount(7310, 3), 1);");
    project.mutest(&["run", "--mutant", &id, "--blind"]).exits(4).says("third_year").never_says("731");

    project.replace(LIBRARY, "assert_eq!(discount(7310, 3), 1);", THIRD_YEAR);
    project.replace(LIBRARY, "/// A tenth", "//! The shop.\n\n/// A tenth");
    project.write("mutest.toml", "break = 100\n");
    assert_eq!(
        project.mutest(&["run", "--mutant", &id, "--blind"]).exits(0).stdout,
        format!("{id} killed\n")
    );
    assert_eq!(project.report().mutant(">= 3", "> 3").status, "Killed");
    assert_eq!(project.report().mutants().len(), first.mutants().len());
    project.mutest(&["show", &id]).exits(0).says("third_year");
    project.mutest(&["tasks"]).exits(0).says(&equivalent).never_says(&id);

    project.mutest(&["run", "--survivors"]).exits(0).says(&format!("{equivalent} survived")).never_says(&id);
    assert_eq!(project.report().mutant(">= 3", ">= 4").status, "Killed");

    project.replace(LIBRARY, "//! The shop.", "pub fn untested(n: u32) -> u32 { n + 1 }");
    let none_left = ["run", "--survivors", "--function", "absent", "--break", "1"];
    project.mutest(&none_left).exits(2).says("`untested` in src/lib.rs was added");
}

#[test]
fn editing_or_skipping_the_function_is_no_kill() {
    let project = shop();
    project.mutest(&["--operators", "comparison"]).exits(0);
    let id = project.report().mutant(">= 3", "> 3").id;
    add_test(&project, "third_year", THIRD_YEAR);

    project.replace(LIBRARY, "total / 10", "total * 10 / 100");
    project.mutest(&["run", "--mutant", &id]).exits(2).says("no kill").says("edited");
    project.mutest(&["run", "--survivors"]).exits(2).says(&format!("{id} no kill"));

    project.replace(LIBRARY, "total * 10 / 100", "total / 10");
    project.replace(LIBRARY, "pub fn discount", "#[cfg_attr(any(), mutest::skip)]\npub fn discount");
    project.mutest(&["run", "--mutant", &id]).exits(2).says("no kill").says("skipped");
    assert_eq!(project.report().mutant(">= 3", "> 3").status, "Survived");
}
