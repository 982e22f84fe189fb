use super::*;

#[test]
fn an_acceptance_is_no_kill_and_lapses_with_a_kill_or_an_edit() {
    let project = shop();
    let run = ["--operators", "comparison", "--break", "100"];
    project.mutest(&run).exits(2).says("below");
    let report = project.report();
    let (real, equivalent) = (report.mutant(">= 3", "> 3").id, report.mutant("a > b", "a >= b").id);
    project
        .mutest(&["accept", &report.mutant(">= 3", "< 3").id, "--reason", "x"])
        .exits(1)
        .says("not equivalent");
    project.mutest(&["accept", &real, "--reason", " "]).exits(1).says("--reason");

    let mut files = project.files();
    project.mutest(&["accept", &equivalent, "--reason", "Equal values give the same result"]).exits(0);
    project.mutest(&["accept", &real, "--reason", "Too hard"]).exits(0);
    files.insert("mutest-accepted.toml".into(), project.read("mutest-accepted.toml").into());
    assert_eq!(project.files(), files);
    project.mutest(&["tasks"]).exits(0).never_says(&equivalent);
    project.mutest(&["run", "--mutant", &real]).exits(2).says("no kill").says("accepted");

    add_test(&project, "third_year", THIRD_YEAR);
    project.mutest(&run).exits(0).says(&format!("acceptance of {real}")).says("a test kills");
    let accepted = project.report().mutant("a > b", "a >= b");
    assert_eq!(accepted.status, "Ignored");
    assert_eq!(accepted.json["statusReason"], "accepted: Equal values give the same result");

    project.replace(LIBRARY, "{ a } else", "{ return a; } else");
    project.mutest(&run).exits(2).says(&format!("acceptance of {equivalent}")).says("function has changed");
}
