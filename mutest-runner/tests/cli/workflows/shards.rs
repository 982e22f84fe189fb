use super::*;

#[test]
fn only_all_the_shards_of_one_source_pass_a_gate() {
    let project = shop();
    project.write("mutest.toml", "break = 50\n");
    project.mutest(&[]).exits(0);
    project.mutest(&["--shard", "1/2", "--out", "target/1"]).exits(0);
    project.mutest(&["--shard", "2/2", "--out", "target/2"]).exits(0);
    let size = |shard| project.report_at(&format!("target/{shard}/report.json")).mutants().len();
    assert!(size(1).abs_diff(size(2)) <= 1);

    let merge = |words: &[&str]| project.mutest(&[&["merge", "--out", "target/all"], words].concat());
    merge(&["target/2/report.json", "target/1", "--baseline", "target/mutest/report.json"]).exits(0);
    let verdicts = |report: Report| {
        report
            .mutants()
            .into_iter()
            .map(|it| (it.id, it.status))
            .collect::<std::collections::BTreeMap<_, _>>()
    };
    assert_eq!(verdicts(project.report_at("target/all/report.json")), verdicts(project.report()));
    merge(&["target/1", "target/2", "--break", "100"]).exits(2).says("below");

    merge(&["target/1", "--break", "0"]).exits(2).says("shard 2/2 is missing");
    assert_eq!(project.report_at("target/all/report.json").0["mutest"]["complete"], false);
    merge(&["target/1", "target/1"]).exits(1).says("duplicate shard");
    project.mutest(&["--shard", "1/2", "--break", "0"]).exits(1).says("merge");

    project.write("mutest.toml", "memory = 1000\n");
    project.mutest(&["--shard", "2/2", "--out", "target/2"]).exits(0);
    merge(&["target/1", "target/2"]).exits(1).says("different sources").says("`memory`");
}
