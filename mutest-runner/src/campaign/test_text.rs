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
    let (own, others): (Vec<_>, Vec<_>) = match test.location {
        Some(place) if test.is_doctest() => {
            (doctest_lines(&source, place.start.line).zip(1..).collect(), Vec::new())
        }
        place => code.partition(|(_, line)| place.is_none_or(|place| place.spans_line(*line))),
    };
    let [own, others] = [own, others].map(|lines| Vec::from_iter(lines.into_iter().map(|(text, _)| text)));
    with_helpers(&own, &others).into_iter().map(Into::into).collect()
}

/// A helper is taken to end where the next function or macro begins.
fn with_helpers<'a>(own: &[&'a str], others: &[&'a str]) -> HashSet<&'a str> {
    let declared =
        |line: &'a str| words_in(line).skip_while(|word| !matches!(*word, "fn" | "macro_rules")).nth(1);
    let mut helpers = Vec::from_iter(others.chunk_by(|_, next| declared(next).is_none()));
    let mut words = HashSet::from_iter(own.iter().copied().flat_map(callable_words));
    while let Some(named) =
        helpers.iter().position(|lines| declared(lines[0]).is_some_and(|it| words.contains(it)))
    {
        words.extend(helpers.swap_remove(named).iter().copied().flat_map(callable_words));
    }
    words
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
