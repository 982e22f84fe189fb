//! Changes to which packages, features and configuration are judged at all.

use super::*;

const GATE: [&str; 4] = ["gate", "--since", "main", "--json"];
const IS_ODD: &str = "pub fn is_odd(n: u8) -> bool { n % 2 == 1 }\n";
const CHECK: &str = "assert!(is_odd(1) && !is_odd(2));";

fn add_package(project: &Project, name: &str, settings: &str, source: &str) {
    let manifest = format!("[package]\nname = '{name}'\nedition = '2021'\n{settings}");
    project.write(format!("{name}/Cargo.toml"), manifest);
    project.write(format!("{name}/src/lib.rs"), source);
}

fn commit(project: &Project) {
    // The mutants of whole bodies are enough here, and few.
    project.write("mutest.toml", "operators = ['body']\n");
    project.write(".gitignore", "target\nCargo.lock\n");
    project.commit();
}

fn test_of(package: &str) -> String {
    format!("use {package}::*;\n#[test] fn odd() {{ {CHECK} }}\n")
}

#[test]
fn no_package_leaves_judgement_unseen_and_a_helper_needs_no_tests() {
    let project = Project::empty();
    let uses = "[dependencies]\nfar.path = '../far'\n[dev-dependencies]\nkit.path = '../kit'\n";
    add_package(&project, "app", uses, "#[test] fn runs() {}\n");
    add_package(&project, "kit", "publish = false\n", "");
    add_package(&project, "extra", "", IS_ODD);
    project.write("extra/tests/odd.rs", test_of("extra"));
    for name in ["far", "demoted", "expelled", "marked"] {
        add_package(&project, name, "", "");
    }
    let root = "[workspace]\nresolver = '2'\nmembers = ['app', 'extra', 'demoted', 'marked', 'expelled']\n\
        default-members = ['app', 'demoted']\nexclude = ['far']\n";
    project.write("Cargo.toml", root);
    commit(&project);

    project.replace("Cargo.toml", "['app', 'demoted']", "['app']");
    project.replace("Cargo.toml", ", 'expelled']", "]");
    project.replace("marked/Cargo.toml", "edition", "metadata.cargo-fuzz = true\nedition");
    project.git(&["rm", "extra/tests/odd.rs"]).exits(0);
    project.write("far/src/lib.rs", DISCOUNT);
    project.write("app/src/rates.rs", DISCOUNT);
    let by_macro = "macro_rules! module { ($name:ident) => { pub mod $name; } }\nmodule!(rates);\n";
    project.replace("app/src/lib.rs", "#[test]", &format!("{by_macro}#[test]"));
    project.write("kit/src/lib.rs", LARGER);
    let expected = [
        "lost-kill extra/src/lib.rs",
        "exemption demoted/Cargo.toml",
        "exemption expelled/Cargo.toml",
        "exemption marked/Cargo.toml",
        "not-judged app/src/rates.rs",
        "not-judged far/src/lib.rs",
    ];
    assert_eq!(findings(&project.mutest(&GATE).exits(2)), expected);
}

#[test]
fn a_new_root_has_a_base_with_the_configuration_that_it_had() {
    let project = Project::empty();
    add_package(&project, "app", "", IS_ODD);
    project.write("app/tests/odd.rs", test_of("app").replace("#[test]", "#[cfg(not(quick))] #[test]"));
    project.write("app/tests/other.rs", "#[test] fn runs() {}\n");
    commit(&project);
    project.write("Cargo.toml", "[workspace]\nresolver = '2'\nmembers = ['app']\n");
    project.write(".cargo/config.toml", "[build]\nrustflags = ['--cfg', 'quick']\n");
    let mut gate = project.mutest_command(&GATE);
    let outcome = Outcome::of(gate.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS"));
    assert_eq!(findings(&outcome.exits(2)), ["lost-kill app/src/lib.rs"]);
}

#[test]
fn a_feature_is_switched_on_for_a_deleted_test_file_for_data_and_for_a_doctest() {
    let modules = ["file", "data"].map(|it| format!("#[cfg(feature = \"{it}\")] pub mod {it};\n"));
    let project = Project::library(&(modules.concat() + "pub mod docs;\n#[test] fn runs() {}\n"));
    project.write("Cargo.toml", project.read("Cargo.toml") + "[features]\nfile = []\ndata = []\ndocs = []\n");
    project.write("src/file.rs", IS_ODD);
    project.write("tests/file.rs", format!("#![cfg(feature = \"file\")]\n{}", test_of("sample::file")));
    let reader = format!("#[test] fn odd() {{ if include_str!(\"../cases.txt\") == \"all\" {{ {CHECK} }} }}");
    project.write("src/data.rs", [IS_ODD, &reader].concat());
    project.write("cases.txt", "all");
    let example = format!("/// ```\n/// use sample::docs::*;\n/// {CHECK}\n/// ```\n");
    project.write("src/docs.rs", format!("{example}#[cfg(feature = \"docs\")]\n{IS_ODD}"));
    commit(&project);

    project.git(&["rm", "tests/file.rs"]).exits(0);
    project.write("cases.txt", "none");
    project.replace("src/docs.rs", CHECK, "is_odd(1);");
    let expected = ["lost-kill src/data.rs", "lost-kill src/docs.rs", "lost-kill src/file.rs"];
    assert_eq!(findings(&project.mutest(&GATE).exits(2)), expected);
}
