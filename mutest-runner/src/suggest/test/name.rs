//! Names a test for what it calls, with what, and what comes of it.

use crate::suggest::{code, literal, sketch::Snippet, value::Value};
use mutest_core::switch::trial::View;

/// What is called to get at a result, and says nothing of the behaviour.
const PLUMBING: [&str; 19] = [
    "unwrap",
    "expect",
    "err",
    "ok",
    "Some",
    "Ok",
    "to_string",
    "to_owned",
    "collect",
    "into",
    "into_iter",
    "clone",
    "format",
    "vec",
    "as_str",
    "as_ref",
    "as_deref",
    "map",
    "cloned",
];
const LONGEST_PART: usize = 26;
const MARKS: [(char, &str); 16] = [
    ('\0', "nul"),
    ('\n', "newline"),
    ('\t', "tab"),
    (' ', "space"),
    ('"', "quote"),
    ('\'', "apostrophe"),
    ('\\', "backslash"),
    ('/', "slash"),
    ('.', "dot"),
    (',', "comma"),
    (':', "colon"),
    ('-', "dash"),
    ('+', "plus"),
    ('*', "star"),
    ('_', "underscore"),
    ('#', "hash"),
];

/// Without the result, such as `discount_of_100_and_3`.
pub fn of_call(snippet: &Snippet) -> String {
    let (subject, steps) =
        (&snippet.subject, snippet.setup.iter().rev().filter(|it| !it.code.starts_with("use ")));
    let mut pieces = [subject].into_iter().chain(steps.map(|statement| &statement.code));
    let main = pieces
        .clone()
        .find_map(|code| callee(code))
        .or_else(|| code::words(subject).last().and_then(|word| slug(word.name)))
        .unwrap_or("value".into());
    let (source, arguments) =
        pieces.find_map(|code| Some((code, arguments(code)?))).unwrap_or((subject, String::new()));
    match callee(source).filter(|step| *step != main) {
        _ if arguments.is_empty() => main,
        Some(step) => format!("{main}_after_{step}_{arguments}"),
        None => format!("{main}_of_{arguments}"),
    }
}

/// Such as `is_10`.
pub fn of_result(view: View, observed: &str) -> String {
    let inner = ["Ok(", "Some("]
        .iter()
        .find_map(|it| observed.strip_prefix(it)?.strip_suffix(')'))
        .unwrap_or(observed);
    let words = match inner.parse::<f64>() {
        Ok(number) if inner.contains('.') && inner.len() > 6 => slug(&format!("about {number:.2}")),
        _ if matches!(inner, "" | "\"\"" | "[]") => Some("empty".into()),
        _ => slug(inner).or_else(|| first_words(inner)),
    };
    match (view, words) {
        (View::Error, Some(words)) => format!("fails_with_{words}"),
        (View::Error, None) => "explains_its_error".into(),
        (View::IsOk, _) if observed == "true" => "succeeds".into(),
        (View::IsOk, _) => "fails".into(),
        (View::IsSome, _) => if observed == "true" { "is_some" } else { "is_none" }.into(),
        _ if observed == "Ok(())" => "succeeds".into(),
        _ if let Some(error) = observed.strip_prefix("Err(") => {
            let kind = error.split(['(', ')', '{']).next().and_then(slug);
            kind.map_or("fails".into(), |kind| format!("fails_with_{kind}"))
        }
        (View::Display | View::Success, Some(words)) => format!("reads_{words}"),
        (View::Items, Some(words)) => format!("yields_{words}"),
        (_, Some(words)) => format!("is_{words}"),
        (_, None) => "is_as_observed".into(),
    }
}

/// The last function that is called outside any argument.
fn callee(code: &str) -> Option<String> {
    let is_call = |word: &code::Word| {
        ["(", "::<"].iter().any(|it| code[word.bytes.end..].starts_with(it)) && !PLUMBING.contains(&word.name)
    };
    let depth = |word: &code::Word| {
        code[..word.bytes.start]
            .matches('(')
            .count()
            .saturating_sub(code[..word.bytes.start].matches(')').count())
    };
    let word = code::words(code).into_iter().rev().filter(is_call).min_by_key(depth)?;
    let owner =
        word.qualifier.filter(|_| matches!(word.name, "new" | "from" | "default" | "parse")).and_then(slug);
    Some(
        owner.map(|owner| owner + "_").unwrap_or_default()
            + &slug(word.name).unwrap_or(word.name.to_lowercase()),
    )
}

fn arguments(code: &str) -> Option<String> {
    let describe = |(_, value)| match value {
        Value::Text(text) if text.is_empty() => "empty".into(),
        Value::Text(text) if !text.is_ascii() => "non_ascii_text".into(),
        Value::Text(text) if text.trim().is_empty() => "whitespace".into(),
        Value::Text(text) => {
            spelt(&text).or(slug(&text)).filter(|it| it.len() <= 14).unwrap_or("text".into())
        }
        Value::Char(letter) => spelt(&letter.to_string()).unwrap_or("symbol".into()),
        Value::Integer(number) if number > 999_999 => "large_number".into(),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => slug(&number.to_string()).unwrap_or("fraction".into()),
        Value::Bool(truth) => truth.to_string(),
        Value::List(_) | Value::Tuple(_) => "bytes".into(),
    };
    let literals = code::literals(code).into_iter().skip(usize::from(code.starts_with("format!(")));
    let mut all = Vec::<String>::from_iter(literals.filter_map(|it| literal::scalar(&it)).map(describe));
    all.dedup_by(|one, other| one == other && one.ends_with("text"));
    match all.len() {
        0 => code.contains("::MAX").then(|| "the_maximum".into()),
        1..=2 if ["(-", "[-", ", -", ": -", "= -"].iter().any(|it| code.contains(it)) => {
            Some("negative_input".into())
        }
        1..=2 => Some(all.join("_and_")),
        3..=4 => Some(all.join("_")).filter(|it| it.len() <= LONGEST_PART).or(Some("several_values".into())),
        _ => Some("several_values".into()),
    }
}

/// A text of a few characters, with its marks by name, since they are what sets it apart.
fn spelt(text: &str) -> Option<String> {
    let word = |letter: char| match MARKS.iter().find(|(mark, _)| *mark == letter) {
        Some((_, name)) => Some(format!(" {name} ")),
        None => letter.is_ascii_alphanumeric().then(|| letter.to_string()),
    };
    slug(&text.chars().map(word).collect::<Option<String>>().filter(|_| text.len() <= 3)?)
}

/// Of a message, or of a value's `Debug`.
fn first_words(text: &str) -> Option<String> {
    let ends = text.match_indices([' ', ',']).map(|(at, _)| at);
    ends.rev().find_map(|end| slug(&text[..end])).filter(|_| text.contains(char::is_alphabetic))
}

/// Lower-case words between underscores, if they are few.
fn slug(text: &str) -> Option<String> {
    let mut spaced =
        String::from(if text.starts_with('-') && text.parse::<f64>().is_ok() { "minus " } else { "" });
    for letter in text.chars() {
        spaced.extend((letter.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(letter);
    }
    let words = spaced.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug = Vec::from_iter(words).join("_").to_lowercase();
    (text.is_ascii() && !text.contains('\\') && (1..=LONGEST_PART).contains(&slug.len())).then_some(slug)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suggest::sketch::Statement;

    #[test]
    fn a_name_tells_the_call_the_input_and_the_result() {
        for (setup, subject, observed, expected) in [
            ("", r#"distance("ab", "")"#, "Ok(2)", "distance_of_ab_and_empty_is_2"),
            (
                "",
                r#"Version::parse("é").unwrap()"#,
                "Err(Empty)",
                "version_parse_of_non_ascii_text_fails_with_empty",
            ),
            (
                "",
                r#"explain("a.")"#,
                r#""an empty segment follows the last dot""#,
                "explain_of_a_dot_is_an_empty_segment_follows",
            ),
            ("cart.add(price(3));", "cart.total()", "-0.125001", "total_after_add_3_is_about_0_13"),
        ] {
            let snippet = Snippet {
                setup: vec![Statement { code: setup.into(), optional: false }],
                subject: subject.into(),
            };
            assert_eq!(format!("{}_{}", of_call(&snippet), of_result(View::Debug, observed)), expected);
        }
    }
}
