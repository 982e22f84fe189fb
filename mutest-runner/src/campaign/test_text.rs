//! What a test's own code names. An outermost call is not always the test's: std or a macro may have made it.

use super::Campaign;
use std::collections::HashSet;

/// std's functions that hand on the result of a trait's method as it is.
const CALLED_THROUGH: [(&str, &str); 3] = [("from_str", "parse"), ("from", "into"), ("try_from", "try_into")];

pub fn calls(words: &HashSet<String>, function: &str) -> bool {
    words.contains(function)
        || CALLED_THROUGH.iter().any(|(method, caller)| *method == function && words.contains(*caller))
}

/// Those of a doctest, or of all the code in a test's file that is not production code, as helpers make calls too.
pub fn words(campaign: &Campaign, test: usize) -> HashSet<String> {
    let test = &campaign.pool.tests[test];
    let source =
        std::fs::read_to_string(campaign.pool.settings.workspace.join(&test.file)).unwrap_or_default();
    let catalog = campaign.catalogs.iter().find(|catalog| catalog.file == test.file);
    let is_production =
        |line| catalog.is_some_and(|it| it.functions.iter().any(|it| it.location.spans_line(line)));
    let lines: Vec<_> = match test.location {
        Some(location) if test.is_doctest() => doctest_lines(&source, location.start.line).collect(),
        _ => {
            let code = source
                .lines()
                .zip(1..)
                .filter(|(text, line)| !text.trim_start().starts_with("//") && !is_production(*line));
            code.map(|(text, _)| text).collect()
        }
    };
    lines.into_iter().flat_map(callable_words).map(Into::into).collect()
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
    fn a_method_that_is_only_handed_on_is_not_called() {
        let words = super::callable_words("all.sort_by(V::order); check(V::new(é), parse);");
        assert_eq!(Vec::from_iter(words), ["all", "sort_by", "V", "check", "V", "new", "é", "parse"]);
    }
}
