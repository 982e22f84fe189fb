//! Tells an argument that a test can pass from a value that only arises inside the code.

use crate::campaign::test_text::words_in;
use mutest_core::mutant::{Catalog, LineIndex, Mutant};

pub fn can_be_passed(catalogs: &[Catalog], mutant: &Mutant, expression: &str) -> bool {
    let lines_up_to_mutant = || {
        let catalog = catalogs.iter().find(|catalog| catalog.file == mutant.file)?;
        let function = catalog.functions.iter().find(|function| function.name == mutant.function)?;
        let mut bytes = LineIndex::new(&catalog.source)
            .bytes(mutest_core::mutant::Location { end: mutant.location.start, ..function.location })?;
        bytes.start = catalog.source[..bytes.start].rfind('\n').map_or(0, |end| end + 1);
        Some(&catalog.source[bytes])
    };
    lines_up_to_mutant()
        .is_some_and(|code| is_public_argument(code, &mutant.function, expression.trim_start_matches('*')))
}

/// `code` runs from the function's first line to the place where `name` is read. In doubt it says no.
fn is_public_argument(code: &str, function: &str, name: &str) -> bool {
    let Some((signature, body)) = code.split_once('{') else { return false };
    let is_public = signature.contains("pub ") || function.contains(" as ");
    let is_parameter = signature
        .split(['(', ','])
        .any(|part| part.split_once(':').is_some_and(|(own, _)| own.trim() == name));
    let names_it = |text: &str| words_in(text).any(|word| word == name);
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
