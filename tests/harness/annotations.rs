//! Annotating changes nothing about the code but its mutants.

use crate::{
    package::{Package, SETUP, file_module},
    support::{Outcome, Project, Report},
};
use std::collections::BTreeSet;

fn functions(report: &Report, status: impl Fn(&str) -> bool) -> String {
    let mutants = report.mutants().into_iter().filter(|mutant| status(&mutant.status));
    let name = |function: &str| function.rsplit("::").next().unwrap().to_owned();
    let names: BTreeSet<_> = mutants.map(|mutant| name(mutant.json["function"].as_str().unwrap())).collect();
    Vec::from_iter(names).join(" ")
}

const ITEMS: &str = r#"//! Docs.
#![deny(warnings, missing_docs, unused_qualifications, unused_results, trivial_casts, clippy::pedantic)]
#![forbid(unsafe_code)]
#![allow(clippy::must_use_candidate)]

/// A counter.
pub struct Counter(pub u32);

#[cfg_attr(test, mutest::mutate)]
impl Counter {
    /// In an impl.
    pub fn next(&self) -> u32 { self.0 + 1 }
    /// Skipped.
    #[cfg_attr(test, mutest::skip)]
    pub fn skipped(&self) -> u32 { self.0 + 2 }
    /// Not built.
    #[cfg(not(unix))]
    pub fn unbuilt(&self) -> u32 { self.0 + 3 }
}

impl Counter {
    /// A method alone.
    #[cfg_attr(test, mutest::mutate)]
    pub fn method<'a>(&'a self, other: &'a u32) -> &'a u32 {
        #![allow(clippy::items_after_statements)]
        let größer: &'a u32 = if self.0>=*other+ONE { &self.0 } else { other };
        /// Größe 🦀
        const ONE: u32 = 1;
        größer
    }
    /// Not annotated.
    pub fn plain(&self) -> u32 { self.0 + 4 }
}

/// A trait.
#[cfg_attr(test, mutest::mutate)]
pub trait Sides {
    /// Required.
    fn side(&self) -> u32;
    /// Provided.
    fn around(&self) -> u32 { self.side() * 4 }
}

/// Annotations nest.
#[cfg_attr(test, mutest::mutate)]
pub mod outer {
    /// Twice annotated.
    #[cfg_attr(test, mutest::mutate)]
    pub fn nested(n: u32) -> (u32, u32) { (n - 1, line!()) }
}

macro_rules! make {
    ($name:ident) => {
        /// Made by a macro.
        #[cfg_attr(test, mutest::mutate)]
        pub fn $name(n: u32) -> u32 { n + 5 }
    };
}
make!(made);

#[test]
fn all() {
    let counter = Counter(7);
    assert_eq!((counter.next(), counter.method(&3), made(1)), (8, &7, 6));
    assert_eq!(outer::nested(3), (2, 49));
}
"#;

#[test]
fn the_attribute_takes_just_its_item_and_trips_no_lint() {
    let package = items("items");
    package.test("").exits(0);
    let report = package.report();
    assert_eq!(functions(&report, |status| status != "Ignored"), "around method nested next");
    assert!(functions(&report, |status| status == "Ignored").contains("skipped"));
    assert_eq!(report.mutant("n - 1", "n + 1").status, "Killed");
    let ids: BTreeSet<_> = report.mutants().into_iter().map(|mutant| mutant.id).collect();
    assert_eq!(ids.len(), report.mutants().len());
}

#[test]
fn a_lint_may_be_forbidden_on_the_item_around_it_or_in_the_manifest() {
    let source = "//! Docs.\n#[cfg_attr(test, mutest::mutate)]\npub fn f(n: u32) -> u32 { n + 1 }\n\
                  #[test] fn t() { assert_eq!(f(1), 2); }";
    let package = Package::library("forbidding", source);
    let is_judged = || {
        package.test("").exits(0);
        assert_eq!(package.report().mutant("n + 1", "n - 1").status, "Killed");
    };
    let on_item = "#[forbid(unused, reason = \"tidy\")] pub fn";
    let around = "#![forbid(unreachable_code, static_mut_refs, unexpected_cfgs)]";
    for (old, new) in [("pub fn", on_item), ("//! Docs.", around)] {
        package.replace("src/lib.rs", old, new);
        is_judged();
        package.replace("src/lib.rs", new, old);
    }
    package.add_to_manifest("[lints.rust]\nunused_parens = 'forbid'\n");
    is_judged();
}

#[test]
fn a_library_without_std_or_with_a_crate_type_can_hold_the_harness() {
    let source = "#![no_std]\n#![crate_type = \"lib\"]\n\
                  #[cfg_attr(test, mutest::mutate)]\npub fn f(n: u32) -> u32 { n + 1 }\n\
                  #[test] fn t() { assert_eq!(f(1), 2); }";
    let package = Package::library("without-std", source);
    package.test("").exits(0);
    assert_eq!(package.report().mutant("n + 1", "n - 1").status, "Killed");
}

#[test]
#[ignore = "needs clippy"]
fn the_attribute_trips_none_of_clippys_lints() {
    Outcome::of(&mut items("linted-items").cargo("clippy --all-targets")).exits(0);
}

fn items(name: &str) -> Package {
    let package = Package::library(name, "");
    package.write("src/lib.rs", format!("\u{feff}{ITEMS}{SETUP}").replace('\n', "\r\n"));
    package
}

const SHOP: &str = r#"//! A shop.
#![allow(clippy::all)]
pub mod stock;
#[path = "../elsewhere/größe rules.rs"]
pub mod rules;
#[cfg_attr(any(), mutest::skip)]
pub mod skipped;
#[cfg(test)]
mod tests;
pub mod inline { pub mod deep; pub fn inline(n: u32) -> u32 { n + 2 } }
macro_rules! declare { ($name:ident) => { pub mod $name; } }
declare!(by_macro);
#[macro_export]
macro_rules! twice { ($n:expr) => { $n * 2 } }
pub fn place() -> (&'static str, u32, u32, &'static str) { (file!(), line!(), column!(), module_path!()) }
pub fn limit() -> usize { include_str!("../data/limit.txt").len() + crate::twice!(1) }
pub fn fail(n: u32) { assert!(n < 3, "too many"); }
"#;

#[test]
fn a_file_module_keeps_its_place_its_submodules_and_its_files() {
    let package = Package::library("file-module", &format!("#![deny(warnings)]\n{}", file_module("shop")));
    package.write("src/shop.rs", format!("\u{feff}{}", SHOP.replace('\n', "\r\n")));
    package.write("src/shop/stock/mod.rs", file_module("count"));
    package.write("src/shop/stock/count.rs", "pub fn count(n: u32) -> u32 { n + 1 } // no line end");
    package.write(
        "src/shop/inline/deep.rs",
        "#[cfg_attr(test, mutest::mutate)]\npub fn deep(n: u32) -> u32 { n + 3 }",
    );
    package.write("src/shop/skipped.rs", "pub fn skipped(n: u32) -> u32 { n + 4 }");
    package.write("src/shop/by_macro.rs", "");
    package.write("elsewhere/größe rules.rs", "pub fn rule(n: u32) -> u32 { n + 5 }");
    package.write("data/limit.txt", "abc");
    package.write(
        "src/shop/tests.rs",
        r#"use super::*;
        fn helper(n: u32) -> u32 { n + 6 }
        #[test] fn places() { assert_eq!(place(), ("src/shop.rs", 15, 79, "file_module::shop")); }
        #[test] fn sums() { assert_eq!([stock::count::count(1), rules::rule(1), helper(1), limit() as u32], [2, 6, 7, 5]); }
        #[test] #[ignore] fn fails() { fail(3); }"#,
    );
    let before = package.files();
    package.test("").exits(0).says("test shop::tests::places ... ok");
    let report = package.report();
    assert_eq!(functions(&report, |status| status != "Ignored"), "count deep inline limit place rule");
    assert_eq!(functions(&report, |status| status == "Ignored"), "skipped");
    assert_eq!(report.mutant("n + 5", "n - 5").file, "elsewhere/größe rules.rs");
    assert_eq!(package.files(), before);

    package.test("--ignored").exits(101).says("panicked at src/shop.rs:17:23").never_says("Compiling");
    package.replace("src/shop/stock/count.rs", "n + 1", "n + 2");
    package.test("sums").exits(101).says("left: [3, 6, 7, 5]");
    package.replace("src/shop/stock/count.rs", "n + 2", "n + missing");
    package.test("").exits(101).says("--> src/shop/stock/count.rs:1:");
}

/// The instrumenter misjudges each of the first three. Their errors come in different passes of the compiler.
const MISJUDGED: &str = r#"
pub fn moved(list: &mut Vec<u32>, c: bool) -> usize { if c { let own = list; own.push(1); return 0; } list.len() }
pub fn indexed<T: std::ops::Index<std::ops::Range<usize>, Output = [u8]>>(all: &T) -> usize { all[1..2].len() }
pub async fn sent(c: bool) -> u32 {
    let result: Result<u32, Box<dyn std::error::Error>> = Ok(1);
    if !c || result.is_ok_and(|n| n > 1) { return 1; }
    async {}.await;
    2
}
pub fn sound(n: u32) -> u32 { n + 1 }
"#;

#[test]
fn a_function_whose_mutants_do_not_compile_is_left_alone_and_listed() {
    let tests = "fn is_send(_: impl Send) {}
        #[test] fn works() { is_send(odd::sent(true)); assert_eq!(odd::moved(&mut vec![7], false), 1); assert_eq!(odd::sound(1), 2); }";
    let inline = format!("#[cfg_attr(test, mutest::mutate)] pub mod odd {{ {MISJUDGED} }}\n");
    for (name, module) in [("misjudged-inline", inline), ("misjudged-file", file_module("odd"))] {
        let package = Package::library(name, &(module + tests));
        package.write("src/odd.rs", MISJUDGED);
        package.test("").exits(0).says("withdrawn").never_says("error");
        let report = package.report();
        assert_eq!(functions(&report, |status| status == "Ignored"), "indexed moved sent", "{name}");
        assert_eq!(functions(&report, |status| status != "Ignored"), "sound", "{name}");

        package.replace("src/lib.rs", "sound(1), 2", "sound(1), \"2\"");
        package.test("").exits(101).says("due to 1 previous error").never_says("moved value");
    }
}

#[test]
fn skip_calls_reach_the_macros() {
    let source = "#[cfg_attr(test, mutest::mutate)]\npub fn f(n: u32) -> u32 { std::hint::black_box(n + 1) }\n\
                  #[test] fn one() { assert_eq!(f(1), 2); }";
    let package = Package::library("skip-calls", source);
    package.write("mutest.toml", "");
    let judged =
        || package.report().mutants().iter().any(|it| it.after.contains("n - 1") && it.status == "Killed");
    package.test("").exits(0);
    assert!(judged());
    package.write("mutest.toml", "skip_calls = ['black_box']");
    package.test("").exits(0);
    assert!(!judged());
}

#[test]
fn edition_2015_works_in_both_forms() {
    let package = Package::with_manifest(Project::empty(), "edition-2015", "2015");
    package.write("src/limits.rs", "pub fn low(async: u32) -> bool { async < 3 }");
    let rest = "#[cfg_attr(test, mutest::mutate)]\npub fn sum(dyn: u32) -> u32 { ::std::cmp::max(dyn, 1) + 2 }\n\
                #[test] fn both() { assert!(limits::low(1)); assert_eq!(sum(4), 6); }";
    package.write("src/lib.rs", format!("{SETUP}{}{rest}", file_module("limits")));
    package.test("").exits(0);
    assert_eq!(functions(&package.report(), |status| status == "Killed"), "low sum");
}

#[test]
fn a_workspace_member_names_its_files_from_the_workspace_root() {
    let package = Package::library("member", &file_module("rules"));
    package.write(
        "crates/member/Cargo.toml",
        package.read("Cargo.toml").replace("[workspace]\n\n[profile.dev]\ndebug = false", ""),
    );
    package.write("crates/member/src/lib.rs", package.read("src/lib.rs"));
    package.write(
        "Cargo.toml",
        "[workspace]\nmembers = ['crates/member']\nresolver = '3'\n[profile.dev]\ndebug = false",
    );
    package.write(
        "crates/member/src/rules.rs",
        "pub fn f(n: u32) -> u32 { n + 1 }\n#[test] fn t() { assert_eq!(f(1), 2); }",
    );
    package.write("mutest.toml", "out = 'reports'");
    package.test("").exits(0);
    assert_eq!(
        package.report_at("reports/report.json").mutant("n + 1", "n - 1").file,
        "crates/member/src/rules.rs"
    );
}
