//! Tests written with other libraries.

use crate::{
    package::{Form, Package, file_module},
    support::Outcome,
};

const PROPERTIES: &str = r#"
pub fn clamp(n: u32) -> u32 { if n > 100 { 100 } else { n } }

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn clamps(n in 0..1000u32) { prop_assert_eq!(clamp(n), n.min(100)); }
    }
}
"#;

const TABLES: &str = r#"
#[cfg(test)]
mod tables {
    use crate::rules::clamp;
    use rstest::{fixture, rstest};
    use test_case::test_case;

    #[fixture]
    fn limit() -> u32 {
        100
    }

    #[rstest]
    #[case(101)]
    #[case::huge(9999)]
    fn capped(limit: u32, #[case] n: u32) { assert_eq!(clamp(n), limit); }

    #[rstest]
    #[case(7)]
    #[tokio::test]
    async fn awaited(#[case] n: u32) { assert_eq!(async { clamp(n) }.await, n); }

    #[test_case(0 => 0; "zero")]
    #[test_case(500 => panics "no"; "refused")]
    fn cased(n: u32) -> u32 { assert!(n < 500, "no"); clamp(n) }

    #[tokio::test]
    #[mutest::test]
    async fn marked_twice() { assert_eq!(core::cmp::min(clamp(1), 2), 1); }
}
"#;

const TOKIO: &str = "tokio = { version = \"1\", features = [\"io-util\", \"macros\", \"net\", \"rt\"] }\n";

#[test]
fn proptest_rstest_test_case_and_tokio_tests_run_and_judge() {
    let package =
        Package::library("libraries", &format!("#![deny(warnings)]\n{}{TABLES}", file_module("rules")));
    package.write("src/rules.rs", PROPERTIES);
    package.add_to_manifest(TOKIO);
    package.add_to_manifest(
        "proptest = { version = \"1\", default-features = false, features = [\"std\"] }\n\
         rstest = { version = \"0.29\", default-features = false }\ntest-case = \"3\"\n",
    );
    let before = package.files();
    package.test("").exits(0).says("8 passed").says("zero ... ok").says("awaited::case_1 ... ok");
    package.test_with(&[("MUTEST_EXCLUDE_TESTS", "tables::*")], "mutants").exits(0);
    assert_eq!(package.report().mutant("n > 100", "n < 100").status, "Killed");
    assert_eq!(package.files(), before);

    // A real failure leaves its regression where it would without mutest.
    package.replace("src/rules.rs", "{ 100 }", "{ 99 }");
    package.test("clamps").exits(101);
    assert!(package.read("proptest-regressions/rules.txt").contains("n = 101"));

    // With no new cases, only replaying that one can kill.
    package.replace("src/rules.rs", "{ 99 }", "{ 100 }");
    let before = package.files();
    package.test_with(&[("MUTEST_EXCLUDE_TESTS", "tables::*"), ("PROPTEST_CASES", "0")], "mutants").exits(0);
    assert_eq!(package.report().mutant("n > 100", "n < 100").status, "Killed");
    assert_eq!(package.files(), before);
}

#[test]
fn tests_that_no_name_or_module_shows_are_not_lost() {
    let source = "macro_rules! cases { ($($name:ident)*) => { $(#[case] async fn $name() { panic!() })* } }\n\
                  #[cfg(test)] use tokio::test as case;\n\
                  #[cfg(test)] cases!(one two);\n\
                  #[cfg(test)] include!(\"more.rs\");";
    let package = Package::library("stamped", source);
    package.write("src/more.rs", "#[::core::prelude::v1::test] fn three() { panic!() }");
    package.add_to_manifest(TOKIO);
    package.test("--skip mutants").exits(101).says("0 passed; 3 failed");
    package.replace(
        "src/lib.rs",
        "#[cfg(test)] cases",
        "#[no_implicit_prelude] mod bare { #[test] fn four() {} }\n#[cfg(test)] cases",
    );
    package.test("--skip mutants").exits(101).says("cannot register the test `four`");
}

#[test]
fn a_service_loses_no_test_earns_no_false_kill_and_gains_no_file() {
    for (name, form) in [("service", Form::File), ("service-inline", Form::Attribute)] {
        let package = service(name, form);
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let before = package.files();

        let variables = [("SERVICE_PORT", &*port.to_string()), ("MUTEST_JOBS", "4")];
        let outcome =
            package.test_with(&variables, "--test-threads 4").exits(0).never_says("(lib test) generated");
        for test in [
            "quotes_over_tcp",
            "refuses_over_tcp",
            "receipt_reads_well",
            "prices_in_the_background",
            "prints_a_quote",
        ] {
            assert!(outcome.stdout.contains(&format!("{test} ... ok")), "{}", outcome.text());
        }
        let report = package.report();
        assert_eq!(
            report.0["mutest"]["targetsLeftOut"],
            serde_json::json!([format!("{name} bin/quote"), format!("{name} test/cli")])
        );
        assert_eq!(report.mutant("items * UNIT", "items + UNIT").status, "Killed");
        assert_eq!(report.mutant("cents % 100", "cents / 100").status, "Killed");
        // Both tests on the port reach this function and neither looks at its result.
        let mut unchecked =
            report.mutants().into_iter().filter(|mutant| mutant.before.contains("bytes > 64")).peekable();
        assert!(
            unchecked.peek().is_some()
                && unchecked.all(|mutant| !["Killed", "Timeout"].contains(&&*mutant.status))
        );
        assert_eq!(report.tests_found("flaky"), [""; 0]);
        assert_eq!(package.files(), before);
    }
}

#[test]
#[ignore = "needs clippy"]
fn a_service_trips_none_of_clippys_lints() {
    for (name, form) in [("linted-service", Form::File), ("linted-service-inline", Form::Attribute)] {
        Outcome::of(&mut service(name, form).cargo("clippy --all-targets -- -D warnings")).exits(0);
    }
}

fn service(name: &str, form: Form) -> Package {
    let package = Package::case("service", name, form);
    package.replace("Cargo.toml", "[lib]\n", "[lib]\nname = \"service\"\n");
    package.add_to_manifest("insta = \"1\"\nserial_test = { version = \"4\", default-features = false, features = [\"async\"] }\n");
    package.add_to_manifest(&format!(
        "[dependencies]\n{TOKIO}[[bin]]\nname = \"quote\"\npath = \"src/main.rs\"\n"
    ));
    package
}
