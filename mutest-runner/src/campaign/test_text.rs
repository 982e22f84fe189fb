//! What a test's own code names. An outermost call is not always the test's: std or a macro may have made it.

use super::Campaign;
use std::collections::HashSet;

/// std's functions that hand on the result of a trait's method as it is.
const CALLED_THROUGH: [(&str, &str); 3] = [("from_str", "parse"), ("from", "into"), ("try_from", "try_into")];

pub fn calls(words: &HashSet<String>, function: &str) -> bool {
    words.contains(function)
        || CALLED_THROUGH.iter().any(|(method, caller)| *method == function && words.contains(*caller))
}

/// Those of a test, and of the helpers in its file that it comes to name. A test that a macro made may name any.
pub fn words(campaign: &Campaign, test: usize) -> HashSet<String> {
    let test = &campaign.pool.tests[test];
    let source =
        std::fs::read_to_string(campaign.pool.settings.workspace.join(&test.file)).unwrap_or_default();
    let catalog = campaign.catalogs.iter().find(|catalog| catalog.file == test.file);
    let is_production =
        |line| catalog.is_some_and(|it| it.functions.iter().any(|it| it.location.spans_line(line)));
    let is_code = |(text, line): &(&str, u32)| !text.trim_start().starts_with("//") && !is_production(*line);
    let code = source.lines().zip(1..).filter(is_code);
    let from = |first: u32| Vec::from_iter(code.clone().filter(|it| it.1 >= first).map(|(text, _)| text));
    let words: HashSet<_> = match test.location.map(|place| place.start.line) {
        Some(fence) if test.is_doctest() => doctest_lines(&source, fence).flat_map(callable_words).collect(),
        Some(first) => with_helpers(first_item(&from(first)), &from(1)),
        None => from(1).into_iter().flat_map(callable_words).collect(),
    };
    words.into_iter().map(Into::into).collect()
}

fn with_helpers<'a>(own: &[&'a str], file: &[&'a str]) -> HashSet<&'a str> {
    let declared =
        |at: usize| words_in(file[at]).skip_while(|it| !matches!(*it, "fn" | "macro_rules")).nth(1);
    let mut helpers = Vec::from_iter((0..file.len()).filter_map(|at| Some((declared(at)?, at))));
    let mut words = HashSet::from_iter(own.iter().copied().flat_map(callable_words));
    while let Some(named) = helpers.iter().position(|(name, _)| words.contains(name)) {
        words.extend(
            first_item(&file[helpers.swap_remove(named).1..]).iter().copied().flat_map(callable_words),
        );
    }
    words
}

/// Up to the line that closes its braces.
fn first_item<'a, 'b>(lines: &'b [&'a str]) -> &'b [&'a str] {
    let (mut opened, mut closed) = (0, 0);
    let last = lines.iter().position(|line| {
        opened += line.matches('{').count();
        closed += line.matches('}').count();
        opened > 0 && closed >= opened
    });
    &lines[..last.map_or(lines.len(), |last| last + 1)]
}

/// Leaves out a method that is only handed on, as in `sort_by(Version::cmp)`: the test never sees its result.
fn callable_words(line: &str) -> impl Iterator<Item = &str> {
    words_in(line).filter(|word| {
        let is_handed_on =
            |(at, _): (usize, &str)| line[..at].ends_with("::") && line[at + word.len()..].starts_with(')');
        !line.match_indices(word).all(is_handed_on)
    })
}

/// Of a doctest only the line of its opening fence is known.
pub fn doctest_lines(source: &str, fence: u32) -> impl Iterator<Item = &str> {
    source.lines().skip(fence as usize).take_while(|line| !line.contains("```"))
}

pub fn words_in(line: &str) -> impl Iterator<Item = &str> {
    line.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_test_has_the_words_of_only_the_helpers_that_it_comes_to_name() {
        let others = [
            "fn inner() { sum() }",
            "macro_rules! check {",
            "() => { inner() } }",
            "fn other() {",
            "size_hint() }",
        ];
        let words = super::with_helpers(&["fn it() { check!(all.collect()) }"], &others);
        assert_eq!(["collect", "sum", "size_hint"].map(|word| words.contains(word)), [true, true, false]);
    }

    #[test]
    fn a_method_that_is_only_handed_on_is_not_called() {
        let words = super::callable_words("all.sort_by(V::order); check(V::new(é), parse);");
        assert_eq!(Vec::from_iter(words), ["all", "sort_by", "V", "check", "V", "new", "é", "parse"]);
    }
}
