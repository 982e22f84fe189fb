//! The functions whose results no test should pin, although they would be the same in any run on this machine.
//! What a run does show, such as a variable or the clock, is found by watching it.

use crate::{
    report::Report,
    search::{
        OF_CHANCE, Program, Shunned, Source, code,
        source::{Function, Ty},
    },
};
use std::collections::HashSet;

/// What the compiler or the build fills in.
const OF_THE_BUILD: [&str; 9] = [
    "cfg!(debug_assertions",
    "env!(",
    "file!(",
    "line!(",
    "column!(",
    "Location::caller",
    "type_name",
    "consts::OS",
    "consts::ARCH",
];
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

/// A number of the platform's matters only where it is given out: a private function may use one to lay
/// out memory, and show nothing of it.
pub fn shunned(program: &Program, report: &Report) -> Shunned {
    let source = program.source;
    let mut shunned = Shunned { functions: platform_numbers(source), ..Shunned::default() };
    let with_blocks = source.functions.iter().filter(|it| it.is_public && source.shows_pointer_width(it));
    shunned.functions.extend(with_blocks.map(|it| it.name.clone()));
    let most_tests_in = |function: &Function| {
        let own = report.results().filter(|(file, it)| function.holds(file, it.location.start.line));
        own.map(|(_, it)| it.covered_by.len()).max().unwrap_or_default()
    };
    let functions = Vec::from_iter(source.functions.iter().map(|it| (it, overwritten_statics(it, source))));
    let mut overwritten_by_tests = HashSet::<&str>::new();
    for (function, statics) in &functions {
        if !statics.is_empty() && (function.scope.test_only || most_tests_in(function) > 0) {
            overwritten_by_tests.extend(statics);
        }
    }
    for (function, statics) in functions.iter().filter(|(it, _)| !it.scope.test_only) {
        // Tests that share it already can bear one more.
        let is_shared_by_tests = || most_tests_in(function) > 2;
        let gives_out_number = function.is_public
            && gives_number(function)
            && names_any(function, &OF_THE_PLATFORM)
            && !shunned.functions.contains(&function.name);
        let gives_chance =
            names_any(function, &OF_CHANCE) && (gives_number(function) || success(function).name == "bool");
        let uses_shared_state = names_any(function, &OF_THE_PROCESS)
            || !statics.is_empty()
            || code::words(&function.body).iter().any(|word| overwritten_by_tests.contains(word.name));
        if gives_out_number
            || gives_chance
            || gives_machines_text(function)
            || uses_shared_state && !is_shared_by_tests()
        {
            shunned.sites.extend(program.sites_in(function));
        }
    }
    shunned
}

/// The functions that give such a number, or one that they take from another that does.
fn platform_numbers(source: &Source) -> HashSet<String> {
    let numeric = Vec::from_iter(source.functions.iter().filter(|it| gives_number(it)));
    let direct = numeric.iter().filter(|it| names_any(it, &OF_THE_PLATFORM));
    // A common name such as `len` would take too much with it.
    let is_unique = |name: &String| source.named(name).count() == 1;
    let are_all_bound = |name: &String| source.named(name).all(|it| names_any(it, &OF_THE_PLATFORM));
    let mut names = HashSet::from_iter(direct.map(|it| it.name.clone()).filter(are_all_bound));
    names.extend(Some("capacity".to_owned()).filter(|name| are_all_bound(name) && source.says(name)));
    loop {
        let passes_on = |it: &&&Function| {
            !names.contains(&it.name)
                && is_unique(&it.name)
                && code::words(&it.body)
                    .iter()
                    .any(|word| names.contains(word.name) && it.body[word.bytes.end..].starts_with('('))
        };
        let Some(next) = numeric.iter().find(passes_on) else { return names };
        names.insert(next.name.clone());
    }
}

fn names_any(function: &Function, all: &[&str]) -> bool {
    all.iter().any(|it| function.body.contains(it))
}

/// What it gives if it succeeds.
fn success(function: &Function) -> Ty {
    let mut result = function.result().pointee().clone();
    while ["Option", "Result"].contains(&&*result.name) {
        result = result.argument(0).pointee().clone();
    }
    result
}

fn gives_number(function: &Function) -> bool {
    let result = success(function);
    result.is_plain() && result.name.starts_with(['u', 'i', 'f'])
}

fn gives_machines_text(function: &Function) -> bool {
    let (names, result) = (|all: &[&str]| names_any(function, all), success(function).name);
    let is_text = ["String", "str", "Cow"].contains(&&*result);
    let joins_paths = names(&["Path"]) && names(&[".join(", ".push("]) || names(&["MAIN_SEPARATOR"]);
    names(&OF_THE_BUILD) && (gives_number(function) || is_text || result == "PathBuf")
        || joins_paths && is_text
}

/// A counter is not among them. What rests on it differs from run to run, and so is never pinned.
fn overwritten_statics<'a>(function: &'a Function, source: &Source) -> Vec<&'a str> {
    let words = code::words(&function.body);
    let is_overwritten = |&(at, word): &(usize, &code::Word)| {
        let Some(declaration) = source.statics.iter().find(|it| it.name == word.name) else { return false };
        let mut calls = words[at + 1..].iter().take(3).filter(|it| it.is_member);
        declaration.content.starts_with("static mut") || calls.any(|it| OVERWRITING.contains(&it.name))
    };
    words.iter().enumerate().filter(is_overwritten).map(|(_, word)| word.name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_call_of_the_very_function_passes_a_capacity_on() {
        let source = Source::of_library(
            "pub fn room(a: &Bag) -> usize { a.0.capacity() } pub fn twice(a: &Bag) -> usize { 2 * room(a) }
            pub fn distance(a: &str) -> usize { let seen = Vec::with_capacity(64); ballroom(a) }",
        );
        assert_eq!(platform_numbers(&source), ["capacity", "room", "twice"].map(String::from).into());
    }
}
