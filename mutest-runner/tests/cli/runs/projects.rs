//! Configuration that real workspaces have. Faults that do not disturb each other share a package.

use super::*;
use crate::support::Outcome;

const CONFIG: &str = ".cargo/config.toml";
const DOUBLE: &str = "pub fn double(x: u32) -> u32 {\n    x * 2\n}\n";
const DOUBLES: &str = "#[test]\nfn doubles() { assert_eq!(double(3), 6) }\n";

pub fn member(project: &Project, name: &str, manifest: &str, source: &str) {
    let package = format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    project.write(format!("{name}/Cargo.toml"), package + manifest);
    project.write(format!("{name}/src/lib.rs"), source);
}

fn script(project: &Project, path: &str, text: &str) {
    project.write(path, format!("#!/usr/bin/env bash\n{text}\n"));
    #[cfg(unix)]
    std::fs::set_permissions(project.root.join(path), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
}

#[track_caller]
fn assert_doubling_is_checked(report: &Report) {
    assert_eq!(report.mutant("x * 2", "x + 2").status, "Killed");
    assert_eq!(report.0["mutest"]["rollbacks"], 0);
}

#[test]
fn nothing_is_left_out_in_silence() {
    let project = Project::library(&[DOUBLE, DOUBLES, "#[cfg(any())]\nmod elsewhere;\n"].concat());
    project.write("src/elsewhere.rs", PROBE);
    project.write("src/included.rs", PROBE);
    project.write("tests/gated.rs", "");
    let more = "[features]\nextra = []\n[[test]]\nname = 'gated'\nrequired-features = ['extra']\n\
        [workspace]\nmembers = ['strict', 'derive']\n";
    append(&project, "Cargo.toml", more);
    member(
        &project,
        "strict",
        "[lints.rust]\ndeprecated = 'forbid'\n",
        "pub fn untested(x: u32) -> u32 { x + 1 }",
    );
    member(&project, "derive", "[lib]\nproc-macro = true\n", "fn _twice(n: u32) -> u32 { n * 2 }");
    let outcome = project.mutest(&["--workspace", "--break=100"]).exits(2);
    outcome
        .says("src/elsewhere.rs")
        .says("src/included.rs")
        .says("sample test/gated")
        .says("1 proc-macro crate");
    assert_eq!(project.report().mutant("x + 1", "x - 1").status, "NoCoverage");

    project.mutest(&["list", "-p", "st*t"]).exits(0).says("strict/src/lib.rs").never_says("x * 2");
}

#[test]
fn a_crate_whose_markers_are_lost_stops_the_run() {
    let project = probed();
    script(&project, "silent", "exec \"$@\" 2> >(grep -v deprecated >&2)");
    project.write(CONFIG, "build.rustc-wrapper = './silent'");
    project.mutest(&[]).exits(70).says("src/lib.rs was compiled");
}

#[test]
fn doctests_judge_although_their_output_is_not_to_be_captured() {
    let project =
        Project::library(&format!("/// ```\n/// assert_eq!(sample::double(3), 6);\n/// ```\n{DOUBLE}"));
    project.replace("Cargo.toml", "2024", "2021");
    project.write(
        CONFIG,
        "env.RUST_TEST_NOCAPTURE = '1'\nbuild.rustdocflags = ['--test-args', '--nocapture -q']",
    );
    project.mutest(&[]).exits(0);
    assert_doubling_is_checked(&project.report());
}

#[test]
fn each_crate_overflows_as_it_was_compiled_to() {
    let source = |a| format!("pub fn is_large({a}: u32, b: u32) -> bool {{\n    {a} + b > 10\n}}\n");
    let test = "#[test]\nfn large() { assert!(is_large(5, 20) && wraps::is_large(5, 20)) }";
    let project = Project::library(&(source("a") + test));
    member(&project, "wraps", "", &source("w"));
    let more = "[dependencies]\nwraps.path = 'wraps'\n[workspace]\n[profile.dev.package.wraps]\noverflow-checks = false\n";
    append(&project, "Cargo.toml", more);
    let statuses = || {
        project.mutest(&["--workspace", "--no-doctests", "--operators=arithmetic"]).exits(0);
        [project.report().mutant("a + b", "a - b").status, project.report().mutant("w + b", "w - b").status]
    };
    assert_eq!(statuses(), ["Killed", "Survived"]);
    project.write(CONFIG, "build.rustflags = ['-C', 'overflow-checks=off']");
    assert_eq!(statuses(), ["Survived", "Survived"]);
}

/// The test exists only if the build script saw `DEBUG`, and the wrapper and rustflags applied. It passes
/// only under the runner.
#[test]
fn cargos_configuration_applies_to_a_run_and_to_its_check() {
    let project = Project::empty();
    project.write("Cargo.toml", "[workspace]\nmembers = ['doubler', 'app']\nresolver = '2'\n");
    member(&project, "doubler", "", &format!("#[cfg(flagged)]\n{DOUBLE}"));
    let test = "#[cfg(all(checked, wrapped))]\n#[test]\nfn doubles() {
        assert_eq!(std::env::var(\"STARTED_BY\").unwrap(), \"the runner\");
        assert_eq!(doubler::double(3), 6);
    }";
    member(&project, "app", "[dependencies]\ndoubler = '0.1'\n", test);
    let build = "fn main() { if std::env::var(\"DEBUG\").unwrap() == \"true\" { println!(\"cargo::rustc-cfg=checked\") } }";
    project.write("app/build.rs", build);
    // Like sccache, it knows only the real compiler, and refuses `CARGO_INCREMENTAL=1`.
    script(
        &project,
        "cache",
        "[[ ${1##*/} = rustc && $CARGO_INCREMENTAL != 1 ]] && exec \"$@\" --cfg=wrapped",
    );
    project.write(
        CONFIG,
        "net.offline = true\npatch.crates-io.doubler.path = 'doubler'\nbuild.rustc-wrapper = './cache'\n\
         [target.'cfg(all())']\nrunner = ['env', 'STARTED_BY=the runner']\nrustflags = ['--cfg', 'flagged']\n",
    );
    project.mutest(&["list"]).exits(0).says("x * 2");
    project.mutest(&["--no-doctests", "--operators=arithmetic"]).exits(0).never_says("original folder");
    assert_doubling_is_checked(&project.report());
    project.mutest(&["verify", "--sample=1"]).exits(0).says("1 agree");
}

#[test]
fn the_switch_is_found_wherever_cargo_puts_dependencies() {
    let project = Project::library(&[DOUBLE, DOUBLES].concat());
    // From 1.100 on, cargo names no folder of dependencies to a crate that has none.
    let drop_own_folder = r#"kept=()
        while (($#)); do
          if [[ $1 = -L && $2 = dependency=*/deps ]]; then shift; else kept+=("$1"); fi; shift
        done
        exec "${kept[@]}""#;
    script(&project, "layout", drop_own_folder);
    project.write(CONFIG, "build.rustc-wrapper = './layout'");
    project.mutest(&[]).exits(0);
    assert_doubling_is_checked(&project.report());
}

#[test]
fn a_crate_without_std_may_have_a_panic_handler_of_its_own_or_of_a_dependency() {
    let handler = "#[panic_handler]\nfn panic(_: &core::panic::PanicInfo) -> ! { loop {} }\n";
    let without_std = "#![cfg_attr(not(test), no_std)]\n#[cfg(not(test))]\n";
    let project = Project::library(&[without_std, handler, DOUBLE, DOUBLES].concat());
    append(&project, "Cargo.toml", "[workspace]\nmembers = ['firmware']\nexclude = ['halt']\n");
    member(&project, "halt", "", &["#![no_std]\n", handler].concat());
    let firmware = [without_std, "use halt as _;\n", PROBE, PROBE_TEST].concat();
    member(&project, "firmware", "[dependencies]\nhalt.path = '../halt'\n", &firmware);
    project.mutest(&["--workspace"]).exits(0);
    assert_doubling_is_checked(&project.report());
    assert_probe_is_judged(&project.report());
}

#[test]
fn checkouts_that_share_a_target_directory_keep_their_own_builds_and_reports() {
    let project = Project::empty();
    project.write(CONFIG, "build.target-dir = 'cache'");
    member(&project, "one", "", &[PROBE, PROBE_TEST].concat());
    member(&project, "two", "", &[DOUBLE, DOUBLES].concat());
    project.replace("two/Cargo.toml", "two", "one");
    let within = |folder, command| {
        let mut mutest = project.command(env!("CARGO_BIN_EXE_cargo-mutest"));
        Outcome::of(mutest.current_dir(project.root.join(folder)).arg(command))
    };
    within("one", "run").exits(0);
    within("two", "results").exits(1).says("there is no report");
    within("two", "run").exits(0);
    assert_doubling_is_checked(&project.report_at("cache/mutest/report.json"));
    within("one", "results").exits(0).says("n > 11");
    within("two", "results").exits(0).never_says("n > 11");
    within("one", "run").exits(0);
    assert_probe_is_judged(&project.report_at("cache/mutest/report.json"));
}

#[test]
fn braces_in_cargo_mutants_patterns_are_alternatives() {
    let project = Project::library(&[DOUBLE, "pub mod a;\npub mod b;\n"].concat());
    ["src/a.rs", "src/b.rs"].iter().for_each(|file| project.write(file, PROBE));
    project.write(".cargo/mutants.toml", "exclude_globs = ['src/{a,b}.rs']");
    project.mutest(&["list"]).exits(0).says(LIBRARY).never_says("src/a.rs").never_says("src/b.rs");
}

#[test]
fn a_compiler_that_is_too_old_is_refused_at_once() {
    let project = probed();
    script(&project, "old", "printf 'host: x86_64-unknown-linux-gnu\\nrelease: 1.87.0\\n'");
    let outcome = Outcome::of(project.command(env!("CARGO_BIN_EXE_cargo-mutest")).env("RUSTC", "./old"));
    outcome.exits(1).says("Rust 1.87.0").says("1.88 or later");
    assert!(!project.root.join("target").exists());
}

#[test]
fn tests_keep_their_threads_stack_variables_and_tagged_folders() {
    let test = r#"#[test]
    fn doubles() {
        let threads = Vec::from_iter((0..150).map(|n| std::thread::spawn(move || double(n))));
        assert_eq!(threads.into_iter().map(|thread| thread.join().unwrap()).sum::<u32>(), 150 * 149);
        assert_eq!(std::fs::read_to_string(std::env::var("FIXTURE").unwrap()).unwrap(), "kept");
    }
    #[test]
    fn deep() { std::hint::black_box(&[std::hint::black_box(0u8); 20 << 20]); }"#;
    let project = Project::library(&[DOUBLE, test].concat());
    project.write("cache/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55");
    project.write("cache/data", "kept");
    project.write(
        CONFIG,
        "[env]\nRUST_MIN_STACK = '25000000'\nFIXTURE = { value = 'cache/data', relative = true }",
    );
    project.mutest(&["--no-doctests", "--operators=arithmetic"]).exits(0);
    assert_doubling_is_checked(&project.report());
}
