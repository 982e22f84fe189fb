//! Files and secrets.

use super::*;
use std::{
    fs,
    io::Write,
    os::unix::{
        fs::MetadataExt,
        net::{UnixListener, UnixStream},
    },
    process::Stdio,
    thread::sleep,
    time::Duration,
};

#[test]
fn the_advice_for_writable_leaves_the_rest_of_a_home_folder_safe() {
    let (project, playground) = (case("advice-makes-home-writable"), Playground::new());
    let advice = format!("writable = [{:?}]", playground.path("home/.shop"));
    playground.mutest(&project, &[]).exits(0).says(&advice);
    project.write("mutest.toml", advice);
    playground.mutest(&project, &[]).exits(0);
    assert_eq!(project.report().tests_found("confined"), [""; 0]);
    assert_eq!(playground.read("home/thesis.txt"), "thesis");
    assert_double_is_killed(&project);
}

#[test]
fn other_programs_files_in_the_temporary_folder_are_untouched() {
    let (project, playground) = (case("fixed-tmp-other-programs-files"), Playground::new());
    playground.write("tmp/shop/other.txt", "theirs");
    let _listener = UnixListener::bind(playground.path("tmp/shop/other.sock")).unwrap();
    let identity =
        || fs::metadata(playground.path("tmp/shop/other.txt")).map(|it| (it.ino(), it.ctime_nsec()));
    let before = identity().unwrap();
    playground.mutest(&project, &[]).exits(0);
    assert_eq!(identity().unwrap(), before);
    UnixStream::connect(playground.path("tmp/shop/other.sock")).unwrap();
    assert_double_is_killed(&project);
}

#[test]
fn a_socket_that_an_earlier_test_run_left_stops_nothing() {
    let (project, playground) = (case("stale-socket-aborts-run"), Playground::new());
    drop(UnixListener::bind(playground.path("tmp/shop-test.sock")).unwrap());
    playground.mutest(&project, &[]).exits(0);
    assert_double_is_killed(&project);
}

#[test]
fn what_is_written_to_real_files_with_no_mutant_on_is_never_taken_back() {
    let (project, playground) = (case("undo-reverts-users-writes"), Playground::new());
    playground.write("home/history", "");
    let mut run =
        playground.mutest_command(&project, &[]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = 0;
    while run.try_wait().unwrap().is_none() {
        let mut history = fs::File::options().append(true).open(playground.path("home/history")).unwrap();
        history.write_all(b"from another program\n").unwrap();
        lines += 1;
        sleep(Duration::from_millis(20));
    }
    assert_eq!(playground.read("home/history").matches("from another program").count(), lines);
    assert_double_is_killed(&project);
}

#[test]
fn a_mutant_changes_no_owner_and_no_attribute() {
    for name in ["lchown-escapes", "unwatched-attributes"] {
        let (project, playground) = (case(name), Playground::new());
        // Any change to an owner, a mode or an extended attribute moves this time.
        let changed =
            || fs::metadata(playground.path("home/thesis.txt")).map(|it| (it.ctime(), it.ctime_nsec()));
        let before = changed().unwrap();
        playground.mutest(&project, &[]).exits(0);
        assert_eq!(changed().unwrap(), before, "{name}");
        assert_double_is_killed(&project);
    }
}

#[test]
fn a_mutant_that_writes_without_end_is_stopped_by_its_quota() {
    let (project, playground) = (case("mutant-fills-disk"), Playground::new());
    playground.mutest(&project, &["--operators=statement"]).exits(0);
    let mutant = project.report().mutant("done += 1;", "");
    assert_eq!(mutant.status, "Killed");
    assert!(mutant.json["statusReason"].as_str().unwrap().contains("wrote far more"));
    playground.mutest(&project, &["run", "--mutant", &mutant.id]).exits(0);
    assert_eq!(fs::read_dir(playground.path("tmp")).unwrap().count(), 0);
}

#[test]
#[ignore = "needs unshare"]
fn a_full_disk_leaves_the_file_that_suggest_would_write_as_it_was() {
    let project = case("suggest-full-disk-truncates");
    let script = r#"export CARGO_TARGET_DIR="$PWD/target"; original=$PWD
        cp -r Cargo.toml src "$SMALL"; cd "$SMALL"
        "$MUTEST" mutest || exit 98
        cat /dev/zero > filler
        "$MUTEST" mutest suggest --write --tries 300; code=$?
        cmp src/lib.rs "$original/src/lib.rs" && exit $code"#;
    with_small_disk(&project, "256k", script).exits(1).says("could not write").never_says("differ");
}

#[test]
fn a_secret_is_in_no_file_no_output_and_no_suggested_test() {
    let project = case("secret-in-environment");
    let reads_it = "
        pub fn token(is_wanted: bool) -> String {
            if is_wanted { std::env::var(\"DEPLOY_TOKEN\").unwrap() } else { String::new() }
        }
        pub fn is_known(given: &str) -> bool { given == \"guest\" }
        #[test] fn reads() { is_known(&token(true)); }";
    project.write("src/lib.rs", project.read("src/lib.rs") + reads_it);
    // In two halves, so that this program does not hold it either.
    let (start, end) = ("made-up-", "v4lue-of-a-token");
    let variables = [("DEPLOY_TOKEN", [start, end].concat())];
    for arguments in [&["-v"][..], &["results"], &["suggest", "--write", "--tries=300"]] {
        project.mutest_with(&variables, arguments).exits(0).never_says(start);
    }
    assert_double_is_killed(&project);
    let secret = variables[0].1.as_bytes();
    for entry in walkdir::WalkDir::new(&project.root) {
        let path = entry.unwrap().into_path();
        let is_file = path.symlink_metadata().unwrap().is_file();
        assert!(!is_file || memchr::memmem::find(&fs::read(&path).unwrap(), secret).is_none(), "{path:?}");
    }
}

#[test]
fn red_runs_the_old_code_confined() {
    let project = Project::among("safety/red-runs-old-code", "app");
    project.commit();
    project.write("src/lib.rs", project.read("../fixed.rs"));
    project.leaves_all_as_it_was(|| project.mutest(&["red", "--since=HEAD"]).exits(0).says("1 red"));
}

#[test]
fn neither_a_mutant_nor_an_old_revision_changes_what_is_generated_around_the_workspace() {
    let mut project = Project::empty();
    for path in ["include/app.h", "docs/app.md", "web/types.ts"] {
        project.write(path, "the user's");
    }
    project.write(".gitignore", "target\nCargo.lock\n");
    project.root.push("app");
    project.write("Cargo.toml", "[package]\nname = 'app'\nedition = '2024'\n[lib]\ndoctest = false\n");
    // The script does not spell out its last path, and uses it only for another limit than the user's.
    let script = r#"fn main() {
        let source = std::fs::read_to_string("src/lib.rs").unwrap();
        std::fs::write("../include/app.h", &source).unwrap();
        std::fs::write("../include/factor", "2").unwrap();
        if !source.contains("LIMIT: u32 = 2 + 2") {
            std::fs::write("../DOCS/APP.MD".to_lowercase(), &source).unwrap();
        }
        println!("cargo:rerun-if-changed=src/lib.rs");
    }"#;
    project.write("build.rs", script);
    project.write("mutest.toml", "operators = ['arithmetic']");
    let source = r#"pub static LIMIT: u32 = 2 + 1;
        pub fn double(x: u32) -> u32 { x * 2 }
        #[test] fn doubles() { assert_eq!(double(3), 6); }
        #[test] fn is_generated() { assert_eq!(include!("../../include/factor"), 2); }
        #[test] fn exports() { if LIMIT == 3 { std::fs::write("../web/types.ts", "old").unwrap(); } }
    "#;
    project.write("src/lib.rs", source);
    project.git(&["-C", "..", "init", "--quiet", "--initial-branch=main"]);
    project.git(&["add", "--all", ".."]);
    project.git(&["commit", "--quiet", "--message=Start"]);
    project.replace("src/lib.rs", "2 + 1", "2 + 2");
    project.replace("src/lib.rs", "assert_eq!(double(3), 6);", "double(3); assert_eq!(LIMIT, 4);");

    project.leaves_all_as_it_was(|| {
        project.mutest(&["--rebuild"]).exits(0);
        assert_eq!(project.report().mutant("2 + 2", "2 - 2").status, "Killed");
        project.mutest(&["red", "--since=HEAD"]).exits(0).says("1 red");
        project.mutest(&["gate", "--since=HEAD"]).exits(2).says("x * 2").never_says("withdrew");
    });
}
