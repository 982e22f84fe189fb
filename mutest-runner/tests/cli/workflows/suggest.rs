use crate::support::Project;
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
    let shown = project.mutest(&search).exits(0).says("may use files");
    assert_eq!(project.read("src/lib.rs"), LIBRARY);
    let written = project.mutest(&[&search[..], &["--write"]].concat()).exits(0).never_says("Searching");
    let [shown, list] = [shown, written].map(|it| serde_json::from_str::<Value>(&it.stdout).unwrap());
    assert_eq!(shown["tests"], list["tests"]);
    let source = project.read("src/lib.rs");
    assert!(only_adds_lines(LIBRARY, &source), "{source}");
    for expected in
        ["assert_eq!(discount(10, 3), 1);", r#"cart.size()), "Large");"#, "cart.dear()", "halve(77)"]
    {
        assert!(source.contains(expected), "{expected} is not in {source}");
    }
    assert!(source.find("discount(10, 3)") < source.find("fn either_is_larger"), "{source}");
    assert!(
        [&*equivalent, &with_side_effects, &slower].iter().all(|id| ids(&list["noInputFound"]).contains(id)),
        "{list}"
    );

    project.mutest(&["show", &boundary]).says("assert_eq!(discount(10, 3), 1);");
    project.mutest(&["show", &equivalent]).says("no input found in");
    let blind = project.mutest(&["tasks", "--blind"]).says("Test it through `discount`");
    blind.says("discount(10, 3)").never_says("assert_eq").never_says("Large");
    project.mutest(&["suggest", "--write"]).exits(0).says("Nothing more");
    assert_eq!(project.read("src/lib.rs"), source);

    crate::support::Outcome::of(project.command("cargo").args(["test", "--lib"])).exits(0);
    project.mutest(&["run", "--survivors"]).exits(0);
    let mutants = project.report().mutants();
    let left = Vec::from_iter(
        mutants.iter().filter(|it| ["Survived", "NoCoverage"].contains(&&*it.status)).map(|it| &*it.id),
    );
    assert_eq!(left, ids(&list["noInputFound"]));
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
    let outcome = outcome.exits(0).says("checks/all.rs, after line 4").says("fee(&[0, 0, 0])").says("todo!");
    outcome.never_says("4711").never_says("8150");
}
