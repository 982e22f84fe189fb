//! A user can learn why a line has no mutant.

use crate::support::Project;
use serde_json::{Value, json};

const SOURCE: &str = "pub fn sizes() -> impl Sized {
    let total: u8;
    total = limit();
    (total, Vec::<u8>::with_capacity(8))
}
#[cfg_attr(any(), mutest::skip)]
fn limit() -> u8 { 0 }
macro_rules! twice { ($n:expr) => { $n * 2 } }
#[cfg(any())]
fn absent() { g().expect(1) }
";

#[test]
fn list_shows_each_withheld_mutant_with_its_reason() {
    let project = Project::library(SOURCE);
    let listed =
        project.mutest(&["list", "--withheld", "--operators=statement,literal,body"]).exits(0).stdout;
    let listed = Vec::from_iter(listed.lines());
    assert_eq!(
        listed,
        [
            "src/lib.rs:4:38  replace `8` with `9`: it is a hint of capacity (rule `capacity`)",
            "src/lib.rs:4:38  replace `8` with `7`: it is a hint of capacity (rule `capacity`)",
            "src/lib.rs:7:20  replace the body of `limit` with `0`: it would do just what the original does (rule `equivalent`)",
            "src/lib.rs:7:20  replace the body of `limit` with `1`: skipped by an attribute",
            "src/lib.rs:8:42  replace `2` with `3` in `$n * 2`: it is in the body of a macro",
            "src/lib.rs:8:42  replace `2` with `1` in `$n * 2`: it is in the body of a macro",
        ]
    );
    let listed = project.mutest(&["list", "--withheld", "--json", "--operators=literal"]).exits(0).stdout;
    let listed: Vec<Value> = serde_json::from_str(&listed).unwrap();
    let fields = |entry: &Value| json!([entry["file"], entry["replacement"], entry["rule"], entry["reason"]]);
    assert_eq!(fields(&listed[0]), json!(["src/lib.rs", "9", "capacity", "it is a hint of capacity"]));
    assert_eq!(
        fields(listed.last().unwrap()),
        json!(["src/lib.rs", "1", null, "it is in the body of a macro"])
    );
}
