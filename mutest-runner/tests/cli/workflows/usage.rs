use super::*;
use crate::support::Outcome;

#[test]
fn wrong_input_is_named_and_exits_with_1() {
    let project = shop();
    project.write("tests/outer.rs", "");
    for (arguments, name) in [
        (&["--frobnicate"][..], "--frobnicate"),
        (&["--operators", "sums"], "sums"),
        (&["src/absent.rs"], "src/absent.rs"),
        (&["reslts"], "`reslts`; did you mean `cargo mutest results`?"),
        (&["--lib", "results"], "a command comes before any flag"),
        (&["--function", "discountd"], "no function matches `discountd`"),
        (&["list", "--function", "larger", "--function", "discountd"], "no function matches `discountd`"),
        (&["list", "tests/outer.rs"], "tests/outer.rs"),
        (&["--mutant", "0000000"], "0000000"),
        (&["--survivors"], "no report"),
        (&["results"], "no report"),
        (&["--baseline", "Cargo.toml"], "Cargo.toml"),
        (&["--in-diff", "absent.diff"], "absent.diff"),
        (&["--out", "Cargo.toml/out"], "Cargo.toml/out"),
    ] {
        project.mutest(arguments).exits(1).says(name);
    }
    project.mutest(&["--help"]).exits(0).says("cargo mutest");
    project.mutest(&["--version"]).exits(0).says(env!("CARGO_PKG_VERSION"));
}

#[test]
fn list_builds_nothing_and_gives_the_mutants_of_a_run() {
    let project = shop();
    let listed = project.mutest(&["list", "--json", "--operators", "comparison,logic"]).exits(0).stdout;
    assert!(!project.root.join("target").exists());
    let mut listed: Vec<serde_json::Value> = serde_json::from_str(&listed).unwrap();
    listed.sort_by_key(|mutant| mutant["id"].to_string());

    project.mutest(&["--operators", "comparison,logic"]).exits(0);
    let mut judged = project.report().mutants();
    judged.sort_by_key(|mutant| mutant.id.clone());
    assert_eq!(listed.len(), judged.len());
    for (listed, judged) in listed.iter().zip(&judged) {
        assert!(
            ["id", "location", "replacement", "mutatorName"]
                .iter()
                .all(|key| listed[key] == judged.json[key])
        );
    }
    project.mutest(&["--exclude", "*.rs"]).exits(4).says("nothing to mutate");

    // A harness's report is the last one where the command has none.
    std::fs::rename(project.root.join("target/mutest"), project.root.join("target/moved")).unwrap();
    for name in ["report.json", "report.html"] {
        project
            .write(format!("target/mutest/sample-lib/{name}"), project.read(&format!("target/moved/{name}")));
    }
    let survivor = judged.iter().find(|mutant| mutant.status == "Survived").unwrap();
    project.mutest(&["results"]).exits(0).says(&survivor.id);
    let elsewhere = project.root.join("target/moved/report.json");
    Project::empty()
        .mutest(&["show", &survivor.id, "--report", elsewhere.to_str().unwrap()])
        .exits(0)
        .says(survivor.after.trim());
}

#[test]
fn a_reader_that_has_left_is_no_fault() {
    let project = shop();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = project.command(env!("CARGO_BIN_EXE_cargo-mutest"));
    Outcome::of(command.arg("list").stdout(writer.try_clone().unwrap()).stderr(writer)).exits(0);
}
