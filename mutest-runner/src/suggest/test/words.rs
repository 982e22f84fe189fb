//! Puts values and results into the words of a name.

use crate::search::{Check, Fact, code};

const UNITS: [&str; 9] = ["weeks", "days", "hours", "minutes", "seconds", "secs", "millis", "cents", "bytes"];
const MOST_WORDS: usize = 4;
pub const LONGEST_PART: usize = 28;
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
    ('=', "equals"),
    ('#', "hash"),
];

pub fn result(fact: &Fact) -> Option<String> {
    let is_error = fact.path.contains("err()")
        || fact.value.starts_with("Err(")
        || fact.path == ".is_ok()" && fact.value == "false";
    let is_field = |part: &&str| {
        !part.contains(['(', ')']) && part.starts_with(|it: char| it.is_alphabetic() || it == '"')
    };
    let field = fact.path.split(['.', '[', ']']).rfind(is_field).and_then(slug);
    let variant = || {
        let is_nested = !fact.value.contains('"');
        let innermost =
            fact.value.rsplit("::").next().filter(|_| is_error && is_nested).unwrap_or(&fact.value);
        slug(
            innermost
                .trim_start_matches("Err(")
                .split(['(', ')', '{'])
                .next()
                .filter(|it| it.starts_with(char::is_uppercase))?,
        )
    };
    match (&fact.check, &*fact.value) {
        (Check::Panics(_), _) => Some("panics".into()),
        _ if is_error => Some(
            variant().or_else(|| gist(&fact.value)).map_or("fails".into(), |it| format!("fails_with_{it}")),
        ),
        (Check::Equals(code), _) if code.starts_with("StatusCode::") => {
            Some(format!("is_{}", slug(&code["StatusCode::".len()..])?))
        }
        (Check::Equals(_), value)
            if value == "0" || value.ends_with("(0)") && !value.starts_with(['O', 'S']) =>
        {
            Some(field.map_or("is_zero".into(), |field| format!("{field}_is_zero")))
        }
        _ if field.is_some() => field,
        (Check::Equals(code), _) if code.contains("Ordering::") => {
            Some(format!("is_{}", slug(code.rsplit("::").next()?)?))
        }
        (_, "None") => Some("is_none".into()),
        (Check::Is(false), _) if fact.path == ".is_some()" => Some("is_none".into()),
        (Check::Is(true), _) if fact.path == ".is_ok()" => Some("succeeds".into()),
        (Check::Is(answer), _) if fact.path.is_empty() => Some(format!("is_{answer}")),
        (Check::Matches(_), _) => Some(format!("is_{}", variant()?)),
        _ => fact.path.ends_with(".to_string()").then(|| "display".into()),
    }
}

/// The first words of a quoted message, without the details that it quotes or counts.
pub fn gist(message: &str) -> Option<String> {
    let words =
        message.strip_prefix('"')?.split([' ', '"']).map(|word| word.trim_end_matches([',', ':', '.']));
    let mut kept = Vec::new();
    for word in
        words.filter(|word| !word.is_empty() && word.chars().all(|it| it.is_ascii_alphabetic() || it == '-'))
    {
        if kept.len() >= 2 && ["while", "at", "in", "into", "for", "found"].contains(&word)
            || kept.len() == MOST_WORDS
        {
            break;
        }
        kept.push(word);
    }
    while kept.pop_if(|word| word.len() <= 2 || *word == "the").is_some() {}
    (1..=kept.len()).rev().find_map(|count| slug(&kept[..count].join(" ")))
}

/// Such as `quantity_10`, `empty_name` or `silver_tier`.
/// A mark in a text is named only if the mutant's `line` looks for it.
pub fn value(label: &str, text: &str, line: &str) -> Option<String> {
    let label = slug(label)
        .filter(|it| it.len() > 1 && !["value", "other", "input", "given", "rhs"].contains(&&**it));
    let before = |word: &str, or: &str| {
        Some(format!("{word}_{}", label.as_deref().unwrap_or(or)).trim_end_matches('_').to_owned())
    };
    let after = |word: &str| Some(label.iter().map(|it| format!("{it}_")).collect::<String>() + word);
    let inner = text.trim_start_matches("Some(").trim_start_matches('&');
    let variant = inner
        .split(['(', ')', ' '])
        .next()?
        .rsplit("::")
        .next()
        .filter(|it| it.starts_with(char::is_uppercase));
    let literals = code::literals(inner);
    match (variant, &literals[..]) {
        (Some("None"), _) => before("no", "value"),
        (Some("MAX"), _) => before("largest", "number"),
        (Some("MIN"), _) => before("smallest", "number"),
        (Some(variant), _) => before(&slug(variant)?, ""),
        _ if inner.ends_with("[]") || inner.ends_with("; 0]") || inner.ends_with("::new()") => {
            before("empty", "list")
        }
        _ if inner == "true" => label,
        _ if inner == "false" => label.map(|it| format!("not_{it}")),
        (_, [syn::Lit::Int(_) | syn::Lit::Float(_)]) if inner.contains('-') => before("negative", "number"),
        (_, [syn::Lit::Int(number)]) if number.base10_digits().len() > 6 => before("large", "number"),
        (_, [syn::Lit::Int(_)]) if label.is_none() && text.contains('(') => None,
        (_, [syn::Lit::Int(number)]) if label.as_deref().is_some_and(|it| UNITS.contains(&it)) => {
            before(number.base10_digits(), "")
        }
        (_, [syn::Lit::Int(number)]) => after(number.base10_digits()),
        (_, [syn::Lit::Float(number)]) => after(&slug(number.base10_digits().trim_end_matches(".0"))?),
        (_, [syn::Lit::Char(letter)]) => after(MARKS.iter().find(|(mark, _)| *mark == letter.value())?.1),
        (_, [syn::Lit::Str(text)]) if text.value().is_empty() => before("empty", "text"),
        (_, [syn::Lit::Str(text)]) if !text.value().is_ascii() => before("non_ascii", "text"),
        (_, [syn::Lit::Str(text)]) => {
            let (text, is_sought) = (text.value(), |mark: char| line.contains(&format!("{mark:?}")));
            match Vec::from_iter(MARKS.iter().filter(|(mark, _)| text.contains(*mark) && is_sought(*mark)))[..]
            {
                [(_, mark)] => Some(format!("{}_with_{mark}", label.unwrap_or("text".into()))),
                [] if text.chars().all(char::is_alphabetic) && text.len() > 1 => {
                    after(&slug(&text.to_lowercase()).filter(|it| it.len() <= 12)?)
                }
                _ => None,
            }
        }
        (_, []) => after(&slug(inner.strip_suffix("()")?)?),
        _ => None,
    }
}

/// Lower-case words between underscores, if they are few.
pub fn slug(text: &str) -> Option<String> {
    let mut spaced = String::new();
    for letter in text.chars() {
        spaced.extend(
            (letter.is_uppercase() && spaced.ends_with(|it: char| it.is_lowercase() || it.is_numeric()))
                .then_some(' '),
        );
        spaced.push(letter);
    }
    let words = spaced.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug = Vec::from_iter(words).join("_").to_lowercase();
    (text.is_ascii() && !text.contains('\\') && (1..=LONGEST_PART).contains(&slug.len())).then_some(slug)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_known_by_its_first_plain_words() {
        for (message, expected) in [
            ("unexpected character ':' while parsing major version number", "unexpected_character"),
            ("empty identifier segment in build metadata", "empty_identifier_segment"),
            ("port 0 is privileged", "port_is_privileged"),
        ] {
            assert_eq!(gist(&format!("{message:?}")).unwrap(), expected);
        }
    }

    #[test]
    fn a_mark_is_named_only_where_the_code_looks_for_it() {
        assert_eq!(value("name", "\"a.b\"", "if byte == b'.' {").unwrap(), "name_with_dot");
        assert_eq!(value("name", "\"a.b\"", "if a.len() > 3 {"), None);
    }
}
