//! Libtest arguments that run just the tests that are meant.

/// Flags of libtest that take a value.
const WITH_VALUE: [&str; 7] =
    ["--skip", "--test-threads", "--format", "--color", "--logfile", "--shuffle-seed", "-Z"];

/// The user's arguments without their filters, which a list of names replaces.
pub fn options(arguments: &[String]) -> Vec<String> {
    let mut options = Vec::new();
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        let value = WITH_VALUE.contains(&&**argument).then(|| arguments.next()).flatten();
        if argument.starts_with('-') && !argument.starts_with("--skip") && argument != "--exact" {
            options.extend([argument].into_iter().chain(value).cloned());
        }
    }
    options
}

/// The word of a doctest's name that the fewest of `others` hold, and whether none does.
/// Rustdoc splits its arguments at spaces, so a whole name cannot be given.
pub fn rarest_word<'a>(name: &'a str, others: &[String]) -> (&'a str, bool) {
    let holders = |word: &str| others.iter().filter(|&other| other != name && other.contains(word)).count();
    let words = name.split_whitespace().filter(|word| !word.starts_with('-'));
    let word = words.min_by_key(|word| holders(word)).unwrap_or(name);
    (word, holders(word) == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_go_and_options_stay() {
        let arguments = ["a", "--skip", "b", "--exact", "--test-threads", "1", "--skip=c", "--ignored"];
        assert_eq!(options(&arguments.map(String::from)), ["--test-threads", "1", "--ignored"]);
    }

    #[test]
    fn a_doctest_is_named_by_its_rarest_word() {
        let names = ["a.rs - f (line 3)", "a.rs - f (line 13)", "a.rs - g (line 20)"].map(String::from);
        let words = names.each_ref().map(|name| rarest_word(name, &names));
        assert_eq!(words, [("f", false), ("13)", true), ("g", true)]);
    }
}
