//! Gives the catalog all that a campaign needs to know of the source, which it does not read.

use super::analysis::syntax::is_name_character;
use crate::{
    mutant::{Catalog, Function, FunctionTraits, Location, Watch},
    source::Source,
};
use std::collections::HashMap;

const DESTRUCTIVE: [&str; 6] =
    ["remove_dir_all", "remove_dir", "remove_file", "OpenOptions", "set_permissions", "set_current_dir"];
const DESTRUCTIVE_PATHS: [[&str; 2]; 6] = [
    ["fs", "rename"],
    ["fs", "write"],
    ["fs", "copy"],
    ["File", "create"],
    ["File", "options"],
    ["Command", "new"],
];

pub fn describe(source: &Source, catalog: &mut Catalog) {
    let bytes = |location| source.lines.bytes(location).unwrap_or_default();
    let described = catalog.functions.iter().map(|function| {
        let traits = traits_of(function, source.words(&bytes(function.location)));
        (&function.name, (function.location.start, traits))
    });
    let functions: HashMap<_, _> = described.collect();
    for mutant in &mut catalog.mutants {
        let Some(&(start, traits)) = functions.get(&mutant.function) else { continue };
        mutant.switching.function = traits;
        if let Watch::Comparison { left, right, turns_at: Some(turn), .. } = &mut mutant.switching.watch {
            let before = bytes(Location { start, end: mutant.location.start });
            let line_start = source.text[..before.start].rfind('\n').map_or(0, |end| end + 1);
            let name = if turn.left { left } else { right }.trim_start_matches('*');
            turn.is_argument =
                is_public_argument(&source.text[line_start..before.end], &mutant.function, name);
        }
        if mutant.skipped.is_some() {
            catalog.untraced_names.push(mutant.function_name().into());
        }
    }
    for code in &catalog.unmutated {
        let start = bytes(code.location).start;
        let lines = source.text[..start].rfind('\n').unwrap_or(0)..bytes(code.location).end;
        let words = Vec::from_iter(source.words(&lines).filter(|word| *word != "!"));
        let declarations =
            words.windows(2).filter(|pair| ["fn", "const", "static", "macro_rules"].contains(&pair[0]));
        catalog.untraced_names.extend(declarations.filter(|pair| pair[1] != "fn").map(|pair| pair[1].into()));
    }
    catalog.untraced_names.dedup();
}

fn traits_of<'a>(function: &Function, words: impl Iterator<Item = &'a str>) -> FunctionTraits {
    let words = Vec::from_iter(words.filter(|word| *word != ":"));
    let has = |is_wanted: fn(&str) -> bool| words.iter().any(|word| is_wanted(word));
    let is_text = |word: &str| ["str", "String", "Path"].iter().any(|name| word.contains(name));
    FunctionTraits {
        loops: has(|word| word == "loop" || word == "while"),
        destroys: has(|word| DESTRUCTIVE.contains(&word))
            || words.array_windows().any(|pair| DESTRUCTIVE_PATHS.contains(pair)),
        connects: has(FunctionTraits::names_connection),
        has_paths: has(|word| {
            word.contains("Path")
                || word.ends_with("_dir")
                || ["join", "with_extension", "with_file_name"].contains(&word)
        }),
        has_text: has(is_text),
        returns_text: function.signature.rsplit_once("->").is_some_and(|(_, result)| is_text(result)),
        may_run_in_build: false,
    }
}

/// `code` runs from the function's first line to the place where `name` is read. In doubt it says no.
fn is_public_argument(code: &str, function: &str, name: &str) -> bool {
    let Some((signature, body)) = code.split_once('{') else { return false };
    let is_public = signature.contains("pub ") || function.contains(" as ");
    let is_parameter = signature
        .split(['(', ','])
        .any(|part| part.split_once(':').is_some_and(|(own, _)| own.trim() == name));
    let names_it = |text: &str| text.split(|it| !is_name_character(it)).any(|word| word == name);
    let rebinds = |line: &str| {
        let patterns = [("let ", "="), ("for ", " in "), ("|", "|"), ("", "=>")];
        let pattern =
            |(start, end): (&str, &str)| Some(names_it(line.split_once(start)?.1.split_once(end)?.0));
        patterns.into_iter().any(|marks| pattern(marks) == Some(true))
    };
    is_public && is_parameter && !body.lines().any(rebinds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_untouched_parameter_of_a_public_function_can_be_passed() {
        let passes = |code| is_public_argument(code, "f", "n");
        assert!(passes("pub fn f(a: u8,\n n: u8) -> u8 {\n let m = n + 1; if "));
        for code in [
            "fn f(n: u8) { if ",
            "pub(crate) fn f(n: u8) { if ",
            "pub fn f(mut n: u8) { if ",
            "pub fn f(a: u8) { let n = a * 2; if ",
            "pub fn f(n: u8) { let n = n * 2; if ",
            "pub fn f(n: &[u8]) { n.iter().any(|n| ",
            "pub fn f(n: Option<u8>) { match n {\n Some(n) => ",
        ] {
            assert!(!passes(code), "{code}");
        }
    }
}
