use super::*;
use crate::support::Mutant;
use std::collections::BTreeMap;

const COMPARE: [&str; 4] = ["compare", "--since", "main", "--json"];

/// By function.
fn results(outcome: &Outcome) -> BTreeMap<String, Value> {
    let functions = json(outcome)["functions"].as_array().unwrap().clone();
    functions.into_iter().map(|it| (it["function"].as_str().unwrap().to_owned(), it)).collect()
}

const CART: &str = r#"
use std::{collections::HashMap, time::Instant};

const FREE_FROM: u32 = 50;

#[derive(Debug, Default)]
pub struct Cart {
    sum: u32,
}

impl Cart {
    pub fn add(&mut self, price: u32) {
        self.sum += price;
    }

    pub fn total(&self) -> u32 {
        self.sum + shipping(self.sum)
    }
}

fn shipping(net: u32) -> u32 {
    if net >= FREE_FROM { 0 } else { 5 }
}

pub fn share(total: u32, people: u32) -> u32 {
    assert!(people > 0, "nobody pays");
    total / people
}

pub fn stock(count: u32) -> (u32, Vec<u32>, Instant, u32, u32) {
    let shelves = HashMap::<_, _>::from_iter((0..9).map(|shelf| (shelf, count)));
    (count / 2, shelves.into_keys().collect(), Instant::now(), line!(), std::process::id())
}

pub fn is_lucky(code: u64) -> bool {
    code % 2 == 0
}

pub fn label(code: u8) -> u8 {
    code / 3
}

fn rebate(points: u8) -> u8 {
    if points < 200 {
        return 0;
    }
    points / 4
}

pub fn due(points: u8) -> u8 {
    100 - rebate(points)
}

#[derive(Debug, PartialEq, PartialOrd)]
pub enum Tier { Basic, Silver, Gold }

pub fn is_top(tier: Tier) -> bool {
    tier >= Tier::Gold
}

fn audit(amount: u8) {
    std::hint::black_box(amount);
}

pub fn pay(amount: u8) -> u8 {
    audit(amount);
    amount / 2
}

pub fn notify(note: &mut dyn FnMut(u8), amount: u8) -> u8 {
    note(amount / 7);
    amount / 3
}

pub fn aisles(count: u8) -> Vec<u8> {
    std::collections::BTreeSet::from_iter(0..count % 16).into_iter().collect()
}

pub fn link(id: u8) -> (bool, String) {
    (id > 3, format!("{}/orders", std::env::var("SHOP_HOST").unwrap_or_default()))
}

pub fn header() -> String {
    format!("Bearer {}", option_env!("SHOP_TOKEN").unwrap_or_default())
}

#[derive(PartialEq, PartialOrd)]
pub struct Release { pub major: u8, pub minor: u8 }

mod up { pub fn part(n: u8) -> u8 { n.div_ceil(3) } }
mod down { pub fn part(n: u8) -> u8 { n / 3 } }
pub use up::part as third;

pub trait Priced {
    fn price(&self, sum: u32) -> u32;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds_shipping() {
        let mut cart = Cart::default();
        cart.add(10);
        assert_eq!(cart.total(), 15);
        assert_eq!(notify(&mut drop, 9), 3);
    }
}
"#;

fn cart() -> Project {
    let project = Project::library(CART);
    project.commit();
    project
}

#[test]
fn chance_wording_and_private_names_are_no_difference_and_what_was_not_run_is_no_comfort() {
    let project = cart();
    assert!(results(&project.mutest(&COMPARE).exits(0).never_says("Building")).is_empty());

    let renamed = CART.replace("sum", "net").replace("shipping(self.net)", "fee(self.net, 5)");
    project.write(LIBRARY, format!("\u{feff}{}", renamed.replace('\n', "\r\n")));
    project.replace(LIBRARY, "fn shipping(net: u32)", "fn fee(net: u32, flat: u32)");
    project.replace(LIBRARY, "net >= FREE_FROM { 0 } else { 5 }", "net < FREE_FROM { flat } else { 0 }");
    project.replace(LIBRARY, "const FREE_FROM", "extern crate alloc; const FREE_FROM");
    project.replace(LIBRARY, "nobody pays", "someone must pay");
    project.replace(LIBRARY, "count / 2", "\ncount >> 1");
    project.replace(
        LIBRARY,
        "pub fn label(code: u8) -> u8 {\r\n    code / 3\r\n}",
        "mod moved;\npub use moved::label;",
    );
    project.write("src/moved.rs", "pub fn label(number: u8) -> u8 {\n    number / 3\n}\n");
    let same = results(&project.mutest(&COMPARE).exits(0));
    for function in ["Cart::add", "Cart::total", "fee", "label", "share", "stock"] {
        let number = |key: &str| same[function][key].as_u64().unwrap();
        assert!(number("inputs") > 0 && (1..=number("mutants")).contains(&number("detected")), "{same:#?}");
    }

    std::fs::remove_file(project.root.join("src/moved.rs")).unwrap();
    project.write(LIBRARY, CART);
    let hidden = "if code.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(17) == 0x1234_5678_9abc {\n        return false;\n    }";
    project.replace(LIBRARY, "code % 2", &format!("{hidden}\n    code % 2"));
    project.replace(LIBRARY, "label(code: u8) -> u8", "label(code: u16) -> u16");
    project.replace(LIBRARY, "    audit(amount);\n", "");
    project.replace(LIBRARY, "/orders", "/users");
    project.replace(LIBRARY, "amount / 7", "amount / 8");
    project.replace(LIBRARY, "BTreeSet::from", "HashSet::<_>::from");
    project.replace(LIBRARY, "pub major: u8, pub minor: u8", "pub minor: u8, pub major: u8");
    project.replace(LIBRARY, "pub use up::", "pub use down::");
    project.write(
        LIBRARY,
        project.read(LIBRARY) + "thread_local!(static A: u8 = 1);\nthread_local!(static B: u8 = 2);",
    );
    let open = results(&project.mutest(&COMPARE).exits(3));
    for (name, reason) in [
        ("is_lucky", "no input ran line"),
        ("thread_local!", "no input can be aimed"),
        ("pay", "may be gone"),
        ("label", "public signature"),
        ("notify", "no result shows what the change"),
        ("aisles", "hash order"),
        ("link", "or a variable"),
        ("Release", "another order"),
        ("third", "names other code"),
    ] {
        assert!(open[name]["reason"].as_str().is_some_and(|it| it.contains(reason)), "{name}: {open:#?}");
    }
}

#[test]
fn a_difference_is_found_whatever_the_tests_say_and_write_pins_the_old_behaviour() {
    let project = cart();
    project.replace(LIBRARY, "= 50;", "= 51;");
    project.replace(LIBRARY, "code / 3", "code / 3 + u8::from(code == 200)");
    project.replace(LIBRARY, "points / 4", "points / 5");
    project.replace(LIBRARY, "100 - rebate(points)", "100_u8.wrapping_sub(rebate(points))");
    project.replace(LIBRARY, "Silver, Gold", "Gold, Silver");
    project.replace(LIBRARY, "total(), 15", "total(), 16");
    project.replace(LIBRARY, "Bearer", "Token");
    let secret = [("SHOP_TOKEN", "hunter2-x".to_owned())];
    let found = results(&project.mutest_with(&secret, &[&COMPARE[..], &["--write"]].concat()).exits(2));
    assert_eq!(found["header"]["before"], "\"Bearer [secret]\"");
    assert!(
        [LIBRARY, "target/mutest/compare/report.json"].iter().all(|it| !project.read(it).contains("hunter2"))
    );
    let shown = |function: &str| ["before", "after"].map(|key| found[function][key].as_str().unwrap());
    assert_eq!([shown("shipping"), shown("label")], [["50", "55"], ["66", "67"]], "{found:#?}");
    // Its caller is changed too, and is entered by the same inputs.
    assert!(found["rebate"]["before"].is_string() && found["due"]["before"].is_null(), "{found:#?}");
    assert!(found["label"]["input"].as_str().unwrap().contains("label(200)"));
    // The input reaches nothing new in either version, so no search keeps it.
    assert_eq!(found["is_top"]["input"], "is_top(Tier::Silver)");

    assert!(project.read("target/mutest/compare/report.json").contains("label(200)"));

    let pinned = || Outcome::of(project.command("cargo").args(["test", "--lib", "keeps_its"]));
    pinned().exits(101).says("0 passed; 4 failed").never_says("_2_keeps");
    project.replace(LIBRARY, "= 51;", "= 50;");
    project.replace(LIBRARY, " + u8::from(code == 200)", "");
    project.replace(LIBRARY, "points / 5", "points / 4");
    project.replace(LIBRARY, "Gold, Silver", "Silver, Gold");
    pinned().exits(0).says("4 passed");
}

#[test]
fn a_private_function_that_no_input_reaches_is_called_directly_and_can_only_agree() {
    let project = Project::library(
        "#![allow(dead_code)]
        fn is_digit(c: u8) -> bool { c >= b'0' && c <= b'9' }
        struct Limit(u8);
        impl Limit { fn allows(&self, n: u8) -> bool { !(n > self.0) } }
        #[test] fn runs() {}\n",
    );
    project.commit();
    project.replace(LIBRARY, "c >= b'0' && c <= b'9'", "(b'0'..=b'9').contains(&c)");
    project.replace(LIBRARY, "!(n > self.0)", "n <= self.0");
    project.mutest(&["gate", "--since", "main", "--no-doctests"]).exits(0);

    project.replace(LIBRARY, "..=", "..");
    let open = results(&project.mutest(&COMPARE).exits(3));
    assert!(open["is_digit"]["reason"].as_str().unwrap().contains("is_digit(57)"), "{open:#?}");
    assert_eq!(open["Limit::allows"]["result"], "no-difference");
}

/// A line of code, and another spelling of it.
fn random_function(name: &str, random: &mut fastrand::Rng) -> [String; 2] {
    let mut term = || random.choice(["a", "b", "3", "7", "10", "(a + b)", "(b * 2)"]).unwrap();
    let [left, right, one, other, last] = [(); 5].map(|()| term());
    let (holds, fails) = random.choice([("<", ">="), (">", "<="), ("==", "!=")]).unwrap();
    let [then, otherwise] = [format!("{one} + {other}"), format!("{last} * a - b")];
    let head = format!("pub fn {name}(a: u8, b: u8) -> i32 {{ let (a, b) = (i32::from(a), i32::from(b));");
    [
        format!("{head} if a + {left} {holds} {right} + b {{ {then} }} else {{ {otherwise} }} }}\n"),
        format!("{head} if {left} + a {fails} b + {right} {{ return {otherwise}; }} {then} }}\n"),
    ]
}

/// The functions whose versions differ on any input below 16, by a program that shares nothing with mutest.
fn exhaustively_different(project: &Project, [old, new]: [&str; 2], names: &[String]) -> Vec<String> {
    let check = |name: &String| {
        let run = |side| format!("std::panic::catch_unwind(|| {side}::{name}(n / 16, n % 16)).ok()");
        format!("if (0..=255u8).any(|n| {} != {}) {{ println!(\"{name}\"); }}", run("old"), run("new"))
    };
    let checks = String::from_iter(names.iter().map(check));
    project.write(
        "target/oracle.rs",
        format!("mod old {{ {old} }} mod new {{ {new} }} fn main() {{ {checks} }}"),
    );
    let flags = ["--edition=2021", "--cap-lints=allow", "--out-dir=target", "target/oracle.rs"];
    Outcome::of(project.command("rustc").args(flags)).exits(0);
    let printed = Outcome::of(project.command(project.root.join("target/oracle")).env("RUST_BACKTRACE", "0"));
    printed.exits(0).stdout.lines().map(Into::into).collect()
}

#[test]
fn every_random_mutant_that_differs_on_small_inputs_is_found_and_no_respelling_is() {
    const MUTATED: usize = 8;
    for seed in 0..rounds(1) {
        let mut random = fastrand::Rng::with_seed(seed);
        let names = Vec::from_iter((0..MUTATED + 4).map(|number| format!("rule_{number}")));
        let functions = Vec::from_iter(names.iter().map(|name| random_function(name, &mut random)));
        let old = String::from_iter(functions.iter().map(|[original, _]| &**original));
        let project = Project::library(&format!("{old}#[test]\nfn runs() {{}}\n"));
        project.commit();
        project.mutest(&["--no-doctests", "--operators", "comparison,arithmetic,literal,logic"]).exits(0);
        let mutants = project.report().mutants();
        let mut edited = |(number, [original, respelt]): (usize, &[String; 2])| {
            let is_its =
                |mutant: &&Mutant| mutant.before == original.trim_end() && mutant.status == "NoCoverage";
            let chosen = random.choice(Vec::from_iter(mutants.iter().filter(is_its))).unwrap();
            if number < MUTATED { format!("{}\n", chosen.after) } else { respelt.clone() }
        };
        let new = String::from_iter(functions.iter().enumerate().map(&mut edited));
        project.write(LIBRARY, format!("{new}#[test]\nfn runs() {{}}\n"));

        let expected = exhaustively_different(&project, [&old, &new], &names);
        let found = results(&project.mutest(&COMPARE).exits(2));
        for (number, name) in names.iter().enumerate() {
            let differs = found[name]["result"] == "differs";
            assert!(
                differs || !expected.contains(name),
                "seed {seed} misses {name}:\n{old}\n{new}\n{found:#?}"
            );
            assert!(!differs || number < MUTATED, "seed {seed} accuses {name}: {found:#?}");
        }
    }
}
