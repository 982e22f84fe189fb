//! Whenever full runs of both sides show a lost kill, the gate fails.

use super::*;

const CODE: &str = r#"
pub const LIMIT: u32 = 18;
pub fn is_adult(age: u32) -> bool { age >= LIMIT }
pub fn fee(items: u32) -> u32 { items * 3 }
pub fn total(items: u32) -> u32 { fee(items) + 5 }
pub mod v1 { pub fn tax(net: u32) -> u32 { net / 5 } }
pub mod v2 { pub fn tax(net: u32) -> u32 { net - 80 } }

#[cfg(test)]
mod tests {
    use super::{v1::*, *};
    fn check(found: u32, expected: u32) { assert_eq!(found, expected); }
    #[test]
    fn ages() {
        for line in std::fs::read_to_string("data/ages.txt").unwrap().lines() {
            let (age, expected) = line.split_once(' ').unwrap();
            assert_eq!(is_adult(age.parse().unwrap()).to_string(), expected);
        }
    }
    #[test]
    fn totals() { check(total(7), 26); }
    #[test]
    #[cfg(feature = "taxes")]
    fn taxes() { assert_eq!(tax(100), 20); }
}
"#;

/// Each leaves the tests passing, in any combination. Some lose kills.
const EDITS: [(&str, &str, &str); 12] = [
    (LIBRARY, "fee(items) + 5", "fee(items).clamp(21, 21) + 5"),
    (LIBRARY, "items * 3", "3 * items"),
    (LIBRARY, "pub fn is_adult", "/// By law.\npub fn is_adult"),
    (LIBRARY, "v1::*", "v2::*"),
    (LIBRARY, "assert_eq!(found, expected)", "assert!(found <= expected)"),
    (LIBRARY, "fn totals", "#[ignore] fn totals"),
    (LIBRARY, "tax(100), 20", "tax(100) / 30, 0"),
    ("data/ages.txt", "18 true\n", ""),
    ("data/ages.txt", "40 true\n", "41 true\n"),
    ("Cargo.toml", "default = ['taxes']", "default = []"),
    ("Cargo.toml", "0.1.0", "0.1.1"),
    ("Cargo.toml", "doctest = false", "doctest = false\ntest = true"),
];

#[test]
fn no_random_edit_loses_a_kill_unseen() {
    let project = Project::library(CODE);
    let manifest = "[lib]\ndoctest = false\n[features]\ndefault = ['taxes']\ntaxes = []\n";
    project.write("Cargo.toml", project.read("Cargo.toml") + manifest);
    project.write("data/ages.txt", "17 false\n18 true\n40 true\n");
    project.write(".gitignore", "target\nCargo.lock\n");
    project.commit();
    project.mutest(&[]).exits(0);
    let before = project.report().verdicts();

    let mut with_losses = 0;
    for seed in 0..rounds(5) {
        project.git(&["checkout", "."]);
        let mut random = fastrand::Rng::with_seed(seed);
        let number = random.usize(1..=2);
        let edits = random.choose_multiple(EDITS, number);
        edits.iter().for_each(|(path, old, new)| project.replace(path, old, new));
        project.mutest(&[]).exits(0);
        let is_lost = |(id, status): (&String, &String)| {
            before.get(id).is_some_and(|was| was == "Killed")
                && ["Survived", "NoCoverage"].contains(&&**status)
        };
        if project.report().verdicts().iter().any(is_lost) {
            with_losses += 1;
            let outcome = project.mutest(&["gate", "--since", "main"]);
            assert_eq!(outcome.code, Some(2), "{edits:?}\n{}", outcome.text());
        }
    }
    assert!(with_losses >= 2);
}
