//! The functions whose results no test should pin, although they would be the same in any run on this machine.
//! What a run does show, such as a variable or the clock, is found by watching it.

use crate::{
    report::Report,
    search::{
        Program, Source, code,
        source::{Function, Ty},
    },
};
use std::collections::HashSet;

/// What the compiler or the build fills in.
const OF_THE_BUILD: [&str; 8] =
    ["env!(", "file!(", "line!(", "column!(", "Location::caller", "type_name", "consts::OS", "consts::ARCH"];
/// They give other numbers on another platform, or with another release of Rust.
const OF_THE_PLATFORM: [&str; 7] = [
    "size_of::<usize>",
    "size_of::<isize>",
    "usize::BITS",
    "usize::MAX >>",
    "usize::MAX /",
    "DefaultHasher",
    ".capacity()",
];
/// They change what all the tests of a process share.
const OF_THE_PROCESS: [&str; 4] = ["set_var(", "remove_var(", "set_current_dir(", "set_hook("];
const OVERWRITING: [&str; 6] = ["store", "swap", "lock", "write", "set", "replace"];

/// The sites of those functions.
pub fn bound_sites(program: &Program, report: &Report) -> HashSet<u64> {
    let source = program.source;
    let mut sites = HashSet::new();
    for function in source.functions.iter().filter(|it| !it.scope.test_only) {
        let is_inside = |file: &str, line: u32| function.lines.contains(&line) && file == function.scope.file;
        // Tests that share it already can bear one more.
        let is_shared_by_tests = || {
            report
                .results()
                .any(|(file, it)| is_inside(file, it.location.start.line) && it.covered_by.len() > 2)
        };
        if gives_machines_value(function) || changes_shared_state(function, source) && !is_shared_by_tests() {
            let mutants = program.catalogs().iter().flat_map(|catalog| &catalog.mutants);
            let own = mutants.filter(|it| is_inside(&it.file, it.location.start.line));
            sites.extend(own.map(|it| it.switching.site));
        }
    }
    sites
}

fn gives_machines_value(function: &Function) -> bool {
    let names = |all: &[&str]| all.iter().any(|it| function.body.contains(it));
    let mut result: Ty = function.result().pointee().clone();
    while ["Option", "Result"].contains(&&*result.name) {
        result = result.argument(0).pointee().clone();
    }
    let is_text = ["String", "str", "Cow"].contains(&&*result.name);
    let joins_paths = names(&["Path"]) && names(&[".join(", ".push("]) || names(&["MAIN_SEPARATOR"]);
    let is_value = result.is_plain() && !["", "bool"].contains(&&*result.name);
    names(&OF_THE_BUILD) && (is_value || is_text || result.name == "PathBuf")
        || names(&OF_THE_PLATFORM) && is_value
        || joins_paths && is_text
}

/// A counter is not among them. What rests on it differs from run to run, and so is never pinned.
fn changes_shared_state(function: &Function, source: &Source) -> bool {
    let words = code::words(&function.body);
    let overwrites = |(at, word): (usize, &code::Word)| {
        let Some(declaration) = source.statics.iter().find(|it| it.name == word.name) else { return false };
        let mut calls = words[at + 1..].iter().take(3).filter(|it| it.is_member);
        declaration.content.starts_with("static mut") || calls.any(|it| OVERWRITING.contains(&it.name))
    };
    OF_THE_PROCESS.iter().any(|it| function.body.contains(it)) || words.iter().enumerate().any(overwrites)
}
