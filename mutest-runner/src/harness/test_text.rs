//! What a test's own code names. No parser is linked into users' tests, so it goes by lines and words.

use crate::policy::identity::words::name_parts;
use std::collections::HashSet;

/// Those of the test that starts at this line, and of the helpers beside it that it comes to name.
pub fn words(source: &str, line: u32) -> HashSet<String> {
    let code = Vec::from_iter(
        source.lines().map(|text| if text.trim_start().starts_with("//") { "" } else { text }),
    );
    let (before, rest) = code.split_at(code.len().min(line as usize - 1));
    // Helpers stand in the tests' own module, if there is one.
    let module = before.iter().rposition(|text| text.contains("#[cfg(test)]")).unwrap_or(before.len());
    with_helpers(first_item(rest), &code[module..]).into_iter().map(Into::into).collect()
}

fn with_helpers<'a>(own: &[&'a str], file: &[&'a str]) -> HashSet<&'a str> {
    let declared =
        |at: usize| name_parts(file[at]).skip_while(|it| !matches!(*it, "fn" | "macro_rules")).nth(1);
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
    name_parts(line).filter(|word| {
        let is_handed_on =
            |(at, _): (usize, &str)| line[..at].ends_with("::") && line[at + word.len()..].starts_with(')');
        !line.match_indices(word).all(is_handed_on)
    })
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
