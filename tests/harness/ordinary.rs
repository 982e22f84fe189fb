//! Ordinary tests behave as under libtest.

use crate::{package::Package, support::Outcome};

const TESTS: &str = r#"
#[cfg_attr(test, mutest::mutate)]
pub fn half(n: u32) -> u32 { n / 2 }

#[cfg(test)]
mod good {
    use super::*;
    #[test] fn halves() { println!("quiet unless asked\n::error::a ##[error]"); assert_eq!(half(8), 4); }
    #[test] fn r#try() -> Result<(), String> { Ok(()) }
    #[test] fn named() { assert_eq!(std::thread::current().name(), Some("good::named")); }
    #[test] #[should_panic(expected = "too big")] fn panics() { panic!("{} is too big", 9) }
    #[should_panic] #[mutest::test] fn panics_anyhow() { std::panic::panic_any(1) }
    #[test] #[ignore = "takes a day"] fn slow() {}
    #[test] #[cfg_attr(all(), ignore)] fn idle() {}
    #[test] #[cfg(any())] fn absent() {}
}

#[cfg(test)]
mod bad {
    #[test] fn asserts() { println!("out"); eprintln!("err"); assert_eq!(1, 2); }
    #[test] fn errs() -> Result<(), String> { Err("no luck".into()) }
    #[test] #[should_panic] fn calm() {}
    #[test] #[should_panic = "apples"] fn wrong_message() { panic!("pears\n::error::b ##[error]") }
    #[test] fn aborts() { std::process::abort() }
}
"#;

#[test]
fn tests_are_selected_run_and_shown_as_libtest_does_it() {
    let package = Package::library("ordinary", TESTS);
    package
        .test("good")
        .exits(0)
        .says("test good::r#try ... ok")
        .says("test good::slow ... ignored (takes a day)")
        .says("5 passed; 0 failed; 2 ignored; 0 measured; 6 filtered out")
        .never_says("quiet unless asked")
        .never_says("warning");
    package
        .test("halves named --test-threads=1")
        .exits(0)
        .says("2 passed; 0 failed; 0 ignored; 0 measured; 11 filtered");
    package.test("--skip bad --skip mutants --include-ignored").exits(0).says("7 passed").never_says("Score");
    package.test("--ignored").exits(0).says("2 passed");
    package.test("good::halves --exact --show-output").exits(0).says("1 passed").says("quiet unless asked");
    package.test("good::halves --exact --nocapture").exits(0).says("1 passed").says("quiet unless asked");
    package.test("good --no-capture").exits(0).says("quiet unless asked");
    package.test("--test-threads 0").exits(101).says("not a number above 0");
    assert_eq!(
        package.test("--list --format terse --ignored").exits(0).stdout,
        "good::idle: test\ngood::slow: test\n"
    );

    package
        .test("bad")
        .exits(101)
        .says("0 passed; 5 failed")
        .says("---- bad::asserts ----\nout\nerr\n")
        .says("Error: \"no luck\"")
        .says("did not panic as expected at src/lib.rs:22:")
        .says("expected substring: \"apples\"")
        .says("SIGABRT");
    package.test("mutants").exits(101).says("bad::asserts").says("bad::aborts").never_says("Score");
    package.test("--skip bad").exits(0).says("test mutants ... ok").says("Score");
    for line in ["bad", "mutants", "good --show-output"] {
        package.test(line).never_says("##[").never_says("\n::error::");
    }
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_lists_and_runs_the_tests() {
    let package = Package::library("under-nextest", TESTS);
    let nextest = |line: &str| Outcome::of(&mut package.cargo(&format!("nextest run {line}")));
    nextest("good mutants").exits(0).says("5 tests run: 5 passed");
    nextest("--no-fail-fast bad").exits(100).says("5 failed");
}

#[test]
fn serial_tests_run_alone() {
    let test = |name| {
        format!(
            "#[test] fn {name}() {{
                let lock = std::env::current_dir().unwrap().join(\"in use\");
                std::fs::create_dir(&lock).unwrap();
                std::thread::sleep(std::time::Duration::from_millis(50));
                std::fs::remove_dir(lock).unwrap();
            }}"
        )
    };
    let package =
        Package::library("serial-setting", &["shared_a", "shared_b", "shared_c"].map(test).join("\n"));
    package.write("mutest.toml", "serial = ['shared_*']");
    package.test("shared --test-threads 3").exits(0).says("3 passed");
}

#[test]
fn tests_register_beside_a_prelude_that_is_imported_by_hand() {
    let tests = "mod a { use std::prelude::v1::*; #[test] fn boxes() { assert_eq!(*Box::new(1), 1) } }
        mod b { use core::{prelude::rust_2021::*}; #[test] #[should_panic] fn panics() { None::<u8>.unwrap(); } }";
    let package = Package::library("preludes", tests);
    package.test("--skip mutants").exits(0).says("2 passed");
    package.write(
        "src/lib.rs",
        format!("#![no_std]\n{}\n#[macro_use] extern crate std;", package.read("src/lib.rs")),
    );
    package.test("--skip mutants").exits(0).says("2 passed");
}

#[test]
fn a_test_that_would_be_lost_is_an_error_with_its_remedy() {
    let package =
        Package::library("strays", "mod a { mod b; }\n#[cfg(any())] #[std::prelude::v1::test] fn off() {}");
    package.write("src/a/b.rs", "\n#[std::prelude::v1::test]\nfn by_prelude() {}\n#[test]\nfn plain() {}");
    package
        .test("")
        .exits(101)
        .says("`by_prelude` (src/a/b.rs:3): write `#[mutest::test]`")
        .never_says("`off`")
        .never_says("`plain`");
    package.replace("src/lib.rs", "#[macro_use]", "");
    package.test("").exits(101).says("`plain` (src/a/b.rs:5): add `#[macro_use] extern crate mutest;`");
    package.replace("Cargo.toml", "harness = false", "");
    package.test("").exits(101).says("needs `harness = false`");
}
