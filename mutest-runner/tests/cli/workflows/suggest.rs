use crate::support::{Outcome, Project};
use serde_json::Value;

const LIBRARY: &str = r#"#![deny(warnings)]

/// A tenth off from the third year.
pub fn discount(total: u64, years: u32) -> u64 {
    if is_loyal(years) { total / 10 } else { 0 }
}

fn is_loyal(years: u32) -> bool {
    years >= 3
}

pub fn larger<T: PartialOrd + Copy>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

#[derive(Debug)]
pub enum Size {
    Small,
    Large,
}

#[derive(Default)]
pub struct Cart {
    prices: Vec<u8>,
}

impl Cart {
    pub fn add(&mut self, price: u8) -> bool {
        self.prices.push(price);
        true
    }

    pub fn size(&self) -> Size {
        if self.prices.len() >= 2 { Size::Large } else { Size::Small }
    }

    pub fn dear(&self) -> impl Iterator<Item = u8> {
        self.prices.iter().copied().filter(|price| *price > 200)
    }
}

/// Never returns for 4, and ends the process for 5.
pub fn halve(number: u8) -> Result<u8, String> {
    match number {
        4 => loop {},
        5 => stop(),
        _ if number < 77 => Ok(number / 2),
        _ => Err("too large".into()),
    }
}

extern "C" fn stop() -> ! {
    panic!()
}

/// Without its short cut it only takes longer.
pub fn count_to(end: u32) -> u32 {
    if end >= 300_000_000 {
        return end;
    }
    let mut count = 0;
    for _ in 0..end {
        count += 1;
    }
    count
}

pub fn forget(name: &str) -> bool {
    name.len() > 1 && std::fs::remove_file(name).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(total: u64, years: u32, expected: u64) {
        assert_eq!(discount(total, years), expected);
    }

    #[test]
    fn discounts() {
        check(7310, 5, 731);
        check(7310, 1, 0);
    }

    #[test]
    fn either_is_larger() {
        const TWO: usize = 2;
        assert_eq!(larger([1; TWO], [0; TWO]), [1, 1]);
        assert_eq!(larger(2, 7), 7);
    }

    #[test]
    fn a_cart_takes_prices() {
        let mut cart = Cart::default();
        assert!(cart.add(3));
        assert!(matches!(cart.size(), Size::Small));
    }
}
"#;

fn ids(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it.as_str().or(it["id"].as_str()).unwrap()).collect()
}

/// Each line of `old` is in `new`, in order.
fn only_adds_lines(old: &str, new: &str) -> bool {
    let mut lines = new.split_inclusive('\n');
    old.split_inclusive('\n').all(|line| lines.any(|it| it == line))
}

#[test]
fn written_tests_kill_the_survivors_that_have_an_input() {
    let project = Project::library(LIBRARY);
    project.mutest(&["suggest"]).exits(1).says("run `cargo mutest`");
    project.mutest(&["--operators", "comparison", "--no-doctests"]).exits(0);
    let first = project.report();
    let edits =
        [("years >= 3", "years > 3"), ("a > b", "a >= b"), ("len() > 1", "len() >= 1"), (">= 300", "> 300")];
    let [boundary, equivalent, with_side_effects, slower] = edits.map(|(old, new)| first.mutant(old, new).id);

    let search = ["suggest", "--json", "--time", "600", "--tries", "3000"];
    let shown = project.mutest(&search).exits(0);
    assert_eq!(project.read("src/lib.rs"), LIBRARY);
    let written = project.mutest(&[&search[..], &["--write"]].concat()).exits(0).never_says("Searching");
    let [shown, list] = [shown, written].map(|it| serde_json::from_str::<Value>(&it.stdout).unwrap());
    assert_eq!(shown["tests"], list["tests"]);
    let source = project.read("src/lib.rs");
    assert!(only_adds_lines(LIBRARY, &source), "{source}");
    for expected in [
        "assert_eq!(discount(7310, 3), 731);",
        "matches!(cart.size(), Size::Large)",
        "cart.dear()",
        "halve(77)",
    ] {
        assert!(source.contains(expected), "{expected} is not in {source}");
    }
    assert!(source.find("discount(7310, 3)") < source.find("fn either_is_larger"), "{source}");
    assert!(
        [&*equivalent, &with_side_effects, &slower].iter().all(|id| ids(&list["noInputFound"]).contains(id)),
        "{list}"
    );

    assert_eq!(list["panics"][0]["input"], "halve(4)");

    project.mutest(&["show", &boundary]).says("assert_eq!(discount(7310, 3), 731);");
    project.mutest(&["show", &equivalent]).says("no input found in");
    let blind = project.mutest(&["tasks", "--blind"]).says("Test it through `discount`");
    blind.says("discount(7310, 3)").never_says("assert_eq").never_says("Large");
    project.mutest(&["suggest", "--write"]).exits(0).says("Nothing more");
    assert_eq!(project.read("src/lib.rs"), source);

    Outcome::of(project.command("cargo").args(["test", "--lib"])).exits(0);
    project.mutest(&["run", "--survivors"]).exits(0);
    let mutants = project.report().mutants();
    let left = Vec::from_iter(
        mutants.iter().filter(|it| ["Survived", "NoCoverage"].contains(&&*it.status)).map(|it| &*it.id),
    );
    assert_eq!(left, ids(&list["noInputFound"]));
}

/// Each module of the case has a way of its own to tempt a test that would not stay true, or to hide a value.
#[cfg(target_os = "linux")]
#[test]
fn added_tests_reach_real_code_and_stay_true_anywhere() {
    let (project, secret) = (Project::case("suggest"), [("SHOP_TOKEN", "hunter2-x".to_owned())]);
    let before = project.files();
    project.mutest_with(&secret, &["--no-doctests"]).exits(0);
    let search = ["suggest", "--write", "--json", "--time=600", "--tries=9000"];
    let list: Value = serde_json::from_str(&project.mutest_with(&secret, &search).exits(0).stdout).unwrap();
    let added = |module: &str| {
        let tests = list["tests"].as_array().unwrap().iter();
        let own = tests.filter(|it| it["file"].as_str().unwrap().contains(module));
        String::from_iter(own.map(|it| it["code"].as_str().unwrap()))
    };
    for (module, never) in [
        ("", &["{:?}", "hunter2", "0.1.0", "mutest"][..]),
        ("environment", &["absolute(", "banner(", "fixture("]),
        ("secret", &["auth_header("]),
        ("shared_static", &["set_discount(", "ticket(", "next_id(", "allowance("]),
        (
            "platform",
            &["workers(", "greeting(", "index_bytes(", "mask(", "child(", "bucket(", "here(", "version("],
        ),
        ("vec_growth", &["room()"]),
        ("private_field", &["~", "Unknown"]),
        ("clock", &["day_issued"]),
    ] {
        let code = added(module);
        assert!(never.iter().all(|it| !code.contains(it)), "{code}");
    }
    assert!(added("private_field").is_ascii());
    assert!(added("debug_text").contains(r#"assert_eq!(tax_rate("FR"), dec!(0.20));"#));
    assert!(added("clock").contains("assert_eq!(voucher.cents, 500);"));
    assert!(added("program").contains(r#".arg("--express")"#), "{}", added("program"));
    let panic = &list["panics"][0];
    assert_eq!((&panic["input"], &panic["file"]), (&"seat(3)".into(), &"src/hidden_panic.rs".into()));
    assert!(panic["message"].as_str().unwrap().contains("out of bounds") && panic["line"] == 7);
    assert!(!ids(&panic["notUnder"]).is_empty());
    for (path, old) in &before {
        let new = project.read(path.to_str().unwrap());
        assert!(only_adds_lines(std::str::from_utf8(old).unwrap(), &new), "{new}");
    }

    project.mutest(&["run", "--survivors"]).exits(0);
    let mutants = project.report().mutants();
    for (code, edit, count) in [
        ("minutes >= 50", "`>=` with `>`", 6),
        ("total > 1000", "`>` with `>=`", 1),
        ("line.quantity >= 10", "`>=` with `>`", 1),
        ("line.price >=", "`>=` with `>`", 1),
        ("items >= 12", "`>=` with `>`", 1),
        ("weights.len() >= 4", "`>=` with `>`", 1),
        ("copy.gaps += 1", "delete", 1),
    ] {
        let those = mutants.iter().filter(|it| {
            [code, edit].iter().all(|part| it.json["description"].as_str().unwrap().contains(part))
        });
        let statuses = Vec::from_iter(those.map(|it| &*it.status));
        assert_eq!(statuses, vec!["Killed"; count], "{code}");
    }

    project.replace("Cargo.toml", "0.1.0", "7.7.7");
    project.replace("src/private_field.rs", "{name}~", "{name:.3}~");
    project.replace("src/debug_text.rs", "=> dec!(0.20)", "=> dec!(0.2)");
    let mut elsewhere = project.command("cargo");
    elsewhere.args([
        "test",
        "--tests",
        "--target-dir=target/mutest-verify-0/target",
        "--",
        "--test-threads=1",
    ]);
    Outcome::of(elsewhere.env("SHOP_TOKEN", "another")).exits(0);
}

#[test]
fn an_unseen_effect_is_not_called_equivalent_and_neither_chance_nor_a_warning_is_written() {
    let project = Project::library(
        "use std::{cell::Cell, hash::{BuildHasher, RandomState}};
        pub fn tell(to: &Cell<u8>, n: u8) -> bool { to.set(n / 2); true }
        pub fn jitter(n: u64) -> u64 { n / 2 + u64::from(RandomState::new().hash_one(1) % 9999 == 0) }
        #[derive(Debug, PartialEq)] pub enum Plan { #[deprecated] Old(u8) }
        #[allow(deprecated)] pub fn plan(n: u8) -> Plan { Plan::Old(n / 2) }
        #[test] fn tells() { assert!(tell(&Cell::new(0), 8)); }
        #[test] fn plans() {
            let chosen = plan(8);
            assert_eq!(chosen, chosen);
        }\n",
    );
    project.mutest(&["--no-doctests", "--operators", "arithmetic"]).exits(0);
    let found = super::json(
        &project.mutest(&["suggest", "--write", "--json", "--time=600", "--tries=3000"]).exits(0),
    );
    let reasons = Vec::from_iter(found["noInputFound"].as_array().unwrap().iter().map(|it| &it["reason"]));
    assert!(
        reasons.iter().any(|it| *it == "hidden") && reasons.iter().all(|it| *it != "not-told-apart"),
        "{found:#}"
    );
    let added = found["tests"].to_string();
    assert!(added.contains("Plan::Old(") && !added.contains("jitter("), "{added}");
    Outcome::of(project.command("cargo").args(["test", "--lib"])).exits(0).never_says("use of deprecated");
}

#[test]
fn a_test_that_breaks_another_is_not_written() {
    // No rule knows that the two functions share their state.
    let project = Project::library(
        "use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
        static SOLD: AtomicU32 = AtomicU32::new(0);
        pub fn sell(items: u32) -> bool { SOLD.fetch_add(1, SeqCst); items >= 5 }
        pub fn is_late(minutes: u32) -> bool { minutes >= 50 }
        #[test]
        fn z_nothing_is_sold() {
            std::thread::sleep(std::time::Duration::from_millis(200));
            assert_eq!(SOLD.load(SeqCst), 0);
        }\n",
    );
    project.mutest(&["--operators", "comparison", "--no-doctests"]).exits(0);
    project.mutest(&["suggest", "--write", "--time=600", "--tries=1500"]).exits(0).says("left out");
    let source = project.read("src/lib.rs");
    assert!(source.contains("is_late(50)") && !source.contains("sell(5)"), "{source}");
}

#[test]
fn a_private_value_is_written_with_the_tests_own_helper() {
    let project = Project::library(
        r#"#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Money { cents: u32, currency: &'static str }
#[derive(Debug)]
pub struct Bill { pub net: Money, pub fee: Money }
pub fn bill(net: Money) -> Bill {
    Bill { net, fee: Money { cents: if net.cents >= 5000 { 0 } else { 495 }, ..net } }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usd(dollars: u32) -> Money { Money { cents: dollars * 100, currency: "USD" } }
    fn cents(cents: u32) -> Money { Money { cents, currency: "USD" } }

    #[test]
    fn the_net_stays() {
        assert_eq!(bill(usd(10)).net, cents(1000));
    }
}
"#,
    );
    project.mutest(&["--operators", "comparison", "--no-doctests"]).exits(0);
    project.mutest(&["suggest", "--time=600", "--tries=1500"]).exits(0).says(".fee, cents(495));");
}

#[test]
fn a_helpers_result_is_not_compared_with_itself() {
    let project = Project::library(
        r#"#[derive(Debug, PartialEq)]
pub struct Floor(u8);
impl Floor {
    pub fn new(level: u8) -> Option<Self> { (level <= 40).then_some(Self(level)) }
    pub fn is_ground(&self) -> bool { self.0 == 0 }
}
impl std::fmt::Display for Floor {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { write!(f, "{}", self.0) }
}
#[cfg(test)]
mod tests {
    use super::*;
    fn floor(level: u8) -> Floor { Floor::new(level).unwrap() }

    #[test]
    fn floors_differ() {
        assert_ne!(floor(2), floor(3));
    }
}
"#,
    );
    project.mutest(&["--no-doctests"]).exits(0);
    let found = project.mutest(&["suggest", "--time=600", "--tries=1500"]).exits(0);
    found.says("(40)").never_says("assert_eq!(floor(40), floor(40))");
}

#[test]
fn a_library_that_only_doctests_reach_is_not_said_to_have_changed() {
    let project = Project::library(
        "/// ```\n/// assert!(!shop::is_late(1));\n/// ```\npub fn is_late(minutes: u32) -> bool { minutes >= 50 }\n",
    );
    project.write("Cargo.toml", project.read("Cargo.toml") + "\n[lib]\nname = \"shop\"\ntest = false\n");
    project.mutest(&["--operators", "comparison"]).exits(0);
    let found = project.mutest(&["suggest", "--json"]).exits(0).says("`test = false`");
    let list: Value = serde_json::from_str(&found.stdout).unwrap();
    assert!(ids(&list["gone"]).is_empty() && list["noInputFound"][0]["reason"] == "not-reached", "{list}");
}

#[test]
fn a_mutant_that_damages_its_process_takes_no_other_with_it() {
    // Without `leave`, any later call crashes, as it might after a write out of bounds.
    let project = Project::library(
        "use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
        thread_local!(static DEPTH: AtomicU32 = AtomicU32::new(0));
        #[cfg_attr(any(), mutest::skip)]
        fn enter() { if DEPTH.with(|it| it.fetch_add(1, SeqCst)) > 0 { std::process::abort() } }
        #[cfg_attr(any(), mutest::skip)]
        fn leave() { DEPTH.with(|it| it.fetch_sub(1, SeqCst)); }
        pub fn is_late(minutes: u32) -> bool {
            enter();
            leave();
            minutes >= 50
        }
        #[test]
        fn one_minute_is_in_time() { assert!(!is_late(1)); }\n",
    );
    project.mutest(&["--no-doctests"]).exits(0);
    let report = project.report();
    let found = project.mutest(&["suggest", "--json", "--time=600", "--tries=1500"]).exits(0);
    let list: Value = serde_json::from_str(&found.stdout).unwrap();
    let killed = Vec::from_iter(list["tests"].as_array().unwrap().iter().flat_map(|it| ids(&it["kills"])));
    for edit in ["minutes > 50", "minutes >= 49", "minutes >= 51"] {
        assert!(killed.contains(&&*report.mutant("minutes >= 50", edit).id), "{edit}: {list}");
    }
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn code_that_waits_between_its_tries_is_searched_and_sees_the_time_pass() {
    // A run that really waited so long would be given up as stuck.
    let project = Project::library(
        "use std::time::{Duration, Instant};
        #[cfg_attr(any(), mutest::skip)]
        fn has_waited() -> bool {
            let start = Instant::now();
            std::thread::sleep(Duration::from_millis(900));
            start.elapsed() >= Duration::from_millis(900)
        }
        pub fn retries(status: u16) -> bool { status == 503 && has_waited() }
        #[test]
        fn a_success_is_not_retried() { assert!(!retries(200)); }\n",
    );
    project.mutest(&["--no-doctests"]).exits(0);
    let found = project.mutest(&["suggest", "--json", "--time=600", "--tries=500"]).exits(0);
    assert!(found.stdout.contains("assert!(retries(503));"), "{}", found.stdout);
}

#[test]
fn a_written_test_names_the_default_feature_that_it_needs() {
    let project = Project::library(
        r#"pub fn is_late(minutes: u32) -> bool { minutes >= 50 }
pub fn is_heavy(kilos: u32) -> bool { cfg!(feature = "scales") && kilos >= 30 }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_late_or_heavy() {
        assert!(!is_late(1));
        assert!(!is_heavy(1));
    }
}
"#,
    );
    let features = "\n[features]\ndefault = [\"colour\", \"scales\"]\ncolour = []\nscales = []\n";
    project.write("Cargo.toml", project.read("Cargo.toml") + features);
    project.mutest(&["--operators", "comparison", "--no-doctests"]).exits(0);
    project.mutest(&["suggest", "--write", "--time=600", "--tries=1500"]).exits(0);
    let source = project.read("src/lib.rs");
    let gate_of = |call: &str| {
        let test = source.split("#[test]").find(|it| it.contains(call)).expect(&source);
        test.lines().map(str::trim).find(|line| line.starts_with("#[cfg"))
    };
    assert_eq!(
        [gate_of("is_late(50)"), gate_of("is_heavy(30)")],
        [None, Some(r#"#[cfg(feature = "scales")]"#)]
    );
    Outcome::of(project.command("cargo").args(["test", "--lib", "--no-default-features"])).exits(0);
}

#[test]
fn a_library_without_std_gets_tests_that_do_not_repeat_its_one_message() {
    let project = Project::library(
        r#"#![no_std]
#[derive(Debug)]
pub struct Invalid(());
impl core::fmt::Display for Invalid {
    fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result { f.write_str("invalid time") }
}
pub fn check(day: u8, hour: u8, minute: u8) -> Result<(), Invalid> {
    if day == 0 { return Err(Invalid(())); }
    if day >= 32 { return Err(Invalid(())); }
    if day == 13 { return Err(Invalid(())); }
    if hour >= 24 { return Err(Invalid(())); }
    if hour == 2 { return Err(Invalid(())); }
    if minute >= 60 { return Err(Invalid(())); }
    Ok(())
}
pub fn order(a: u8, b: u8) -> core::cmp::Ordering {
    if a == 7 { return core::cmp::Ordering::Less; }
    a.cmp(&b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noon_is_valid() {
        assert!(check(5, 12, 30).is_ok());
    }
}
"#,
    );
    project.mutest(&["--no-doctests"]).exits(0);
    project.mutest(&["suggest", "--write", "--time=600", "--tries=4000"]).exits(0);
    let source = project.read("src/lib.rs");
    assert!(source.contains("assert!(check(32, 12, 30).is_err());"), "{source}");
    assert!(source.matches("invalid time").count() <= 2 && source.contains("order(7, "), "{source}");
}

#[test]
#[ignore = "needs clippy"]
fn a_test_that_sets_off_a_lint_is_not_written() {
    let project = Project::library(
        "pub fn is_late(minutes: u32) -> bool { minutes >= 50 }
pub fn is_long(name: &str) -> bool { name.len() >= 5 }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[allow(clippy::needless_borrow)]
    fn a_letter_is_short() {
        let name = \"a\";
        assert!(!is_long(&name));
    }
}
",
    );
    project.mutest(&["--operators", "comparison", "--no-doctests"]).exits(0);
    project.mutest(&["suggest", "--write", "--time=600", "--tries=1500"]).exits(0).says("left out");
    assert!(project.read("src/lib.rs").contains("is_late(50)"));
    Outcome::of(project.command("cargo").args(["clippy", "--tests", "--", "-Dwarnings"])).exits(0);
}

#[cfg(unix)]
#[test]
fn an_interrupted_search_gives_what_it_found() {
    use std::{
        io::{BufRead, BufReader},
        process::Stdio,
    };
    let project = Project::library(
        "pub fn is_adult(age: u8) -> bool { age >= 18 }
        pub fn larger(a: u8, b: u8) -> u8 { if a > b { a } else { b } }
        #[test] fn old() { assert!(is_adult(40)); assert_eq!(larger(1, 2), 2) }",
    );
    project.mutest(&["--operators", "comparison", "--no-doctests"]).exits(0);
    // The equivalent mutant keeps it searching.
    let mut command = project.command(env!("CARGO_BIN_EXE_cargo-mutest"));
    command.args(["mutest", "suggest", "-v", "--jobs=1", "--time=3600"]).stdout(Stdio::piped());
    let mut search = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(search.stderr.take().unwrap()).lines().map(Result::unwrap);
    log.find(|line| line.contains("Searching")).unwrap();
    log.by_ref().filter(|line| line.contains("Running")).nth(20).unwrap();
    // SAFETY: it takes no pointer, and the process is our own child.
    unsafe { libc::kill(search.id() as libc::pid_t, libc::SIGINT) };
    assert_eq!(log.filter(|line| line.contains("proving what was found")).count(), 1);
    let ended = search.wait_with_output().unwrap();
    let printed = String::from_utf8(ended.stdout).unwrap();
    assert!(ended.status.code() == Some(130) && printed.contains("is_adult(18)"), "{printed}");
}

#[test]
fn a_blind_suggestion_for_an_old_bare_library_gives_no_result() {
    let project = Project::empty();
    let manifest = "[package]\nname = \"old\"\nversion = \"0.1.0\"\nautotests = false\n";
    project.write(
        "Cargo.toml",
        format!("{manifest}[lib]\ntest = false\n[[test]]\nname = \"all\"\npath = \"checks/all.rs\"\n"),
    );
    project.write(
        "src/lib.rs",
        "#![no_std]\n/// ```\n/// assert_eq!(old::fee(&[1, 2]), 4711);\n/// ```\n\
         pub fn fee(items: &[u8]) -> u32 {\n    if items.len() < 3 { 4711 } else { 8150 }\n}\n",
    );
    project.write("checks/all.rs", "extern crate old;\r\n\r\n#[test]\r\nfn nothing() {}\r\n");
    project.mutest(&["--operators", "comparison"]).exits(0);
    let outcome = project
        .leaves_all_as_it_was(|| project.mutest(&["suggest", "--blind", "--time", "600", "--tries", "3000"]));
    let outcome =
        outcome.exits(0).says("checks/all.rs, after line 4").says("let _result = old::fee(").says("todo!");
    outcome.never_says("4711").never_says("8150");
}
