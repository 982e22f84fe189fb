//! Puts values into the words of a name.

use crate::search::code;

const MOST_WORDS: usize = 4;
const LONGEST_PART: usize = 32;
/// A longer number is not read.
const MOST_DIGITS: usize = 4;
/// In a message, each starts the words that name the fault.
const FAULTS: [&str; 8] =
    ["invalid", "unexpected", "unknown", "unsupported", "unclosed", "missing", "empty", "duplicate"];
/// What follows one is a detail.
const LINKS: [&str; 13] =
    ["while", "at", "in", "into", "for", "found", "after", "before", "with", "from", "between", "of", "to"];

/// What a quoted message is about, without the details that it quotes or counts. `None` unless that is a few
/// words which can stand alone.
pub fn gist(message: &str) -> Option<String> {
    // A report of several lines gives its cause last.
    let cause = message.strip_prefix('"')?.rsplit("\\n").find(|line| line.contains(char::is_alphabetic))?;
    let cause = cause.rsplit("error: ").next()?.to_lowercase();
    // Such a message goes on with what was given, and the name says already that it fails.
    if ["could", "failed", "unable"].iter().any(|it| cause.starts_with(it)) {
        return None;
    }
    let is_word =
        |word: &&str| !word.is_empty() && word.chars().all(|it| it.is_ascii_alphabetic() || it == '-');
    let words = cause.split([',', ':', ';']).next()?.split([' ', '"']).map(|it| it.trim_end_matches('.'));
    let words = Vec::from_iter(words.filter(is_word).filter(|it| !["the", "a", "an"].contains(it)));
    let until_link = |words: &[&str]| words.iter().take_while(|it| !LINKS.contains(it)).count();
    let phrase = match words.iter().position(|it| FAULTS.contains(it)) {
        Some(at) if until_link(&words[at..]) > 1 => {
            let noun = words[at..].iter().take(until_link(&words[at..]));
            Vec::from_iter(noun.take_while(|it| !["is", "was"].contains(it)).copied())
        }
        _ => words[..until_link(&words)].into(),
    };
    slug(&phrase.join(" ")).filter(|_| phrase.len() <= MOST_WORDS)
}

/// What catches the eye in a text.
pub fn oddity(text: &str) -> Option<&'static str> {
    let is_zero_then_digit = text.strip_prefix('0').is_some_and(|it| it.starts_with(char::is_numeric));
    let all = [
        (text.is_empty(), "empty_input"),
        (text.trim().is_empty(), "only_whitespace"),
        (text.contains('\u{1b}'), "escape_sequence"),
        (text.contains("\r\n"), "crlf"),
        (text.contains('\t'), "tab"),
        (text.starts_with(' '), "leading_space"),
        (text.ends_with(' '), "trailing_space"),
        (text.ends_with('\n'), "trailing_newline"),
        (is_zero_then_digit, "leading_zero"),
    ];
    all.into_iter().find(|(has_it, _)| *has_it).map(|(_, words)| words)
}

/// The name of a parameter or field, unless it says nothing.
pub fn noun(label: &str) -> Option<String> {
    slug(label.split("_or_").next()?).filter(|it| {
        it.len() > 2 && !["value", "other", "input", "given", "rhs", "err", "error"].contains(&&**it)
    })
}

/// Such as `customer_id`, if the first `id` in this code opens a struct or an object of that name.
pub fn owner_of_id(code: &str) -> Option<String> {
    let (before, _) = code.split_once("{ id:").or_else(|| code.split_once("{ \"id\":"))?;
    let owner = before.rsplit(|it: char| !it.is_alphanumeric()).find(|it| !it.is_empty())?;
    slug(&format!("{owner} id")).filter(|_| owner != "json")
}

/// Whether the code names something like `Status::Pending`.
pub fn has_variant(code: &str) -> bool {
    let is_camel_case =
        |name: &str| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    code::words(code).iter().any(|it| is_camel_case(it.name) && it.qualifier.is_some_and(is_camel_case))
}

/// The type of a variant such as `Unit::Byte`.
pub fn enum_of(text: &str) -> Option<String> {
    let syn::Expr::Path(variant) = syn::parse_str(text).ok()? else { return None };
    slug(&code::owner_in(&variant.path)?)
}

/// The kind of a value, such as `empty_name` or `silver_tier`. A text is named only if `body` looks for it.
pub fn kind(label: &str, text: &str, body: &str) -> Option<String> {
    let noun = noun(label);
    let of_noun = |quality: &str, or: &str| {
        Some(format!("{quality}_{}", noun.as_deref().unwrap_or(or)).trim_end_matches('_').to_owned())
    };
    let inner = text.trim_start_matches("Some(").trim_start_matches('&');
    let path = inner.split(['(', ')', ' ']).next()?;
    let variant =
        path.rsplit_once("::").map(|(_, name)| name).filter(|it| it.starts_with(char::is_uppercase));
    match (variant, &code::literals(inner)[..]) {
        _ if inner == "None" => of_noun("no", "value"),
        (Some("MAX"), _) => of_noun("largest", "number"),
        (Some("MIN"), _) => of_noun("smallest", "number"),
        (Some(variant), _) => of_noun(&slug(variant)?, ""),
        _ if ["[]", "; 0]", ">::new()"].iter().any(|end| inner.ends_with(end)) => of_noun("empty", "list"),
        _ if inner == "true" => noun,
        _ if inner == "Uuid::nil()" => of_noun("unknown", "id"),
        (_, [_]) if label == "id" || label.ends_with("_id") => Some(format!("other_{}", slug(label)?)),
        (_, [syn::Lit::Int(_) | syn::Lit::Float(_)]) if inner.contains('-') && noun.is_some() => {
            of_noun("negative", "")
        }
        (_, [syn::Lit::Str(text)]) => match text.value() {
            text if text.is_empty() => of_noun("empty", "input"),
            text if text.starts_with("--") && (label.is_empty() || label.starts_with("arg")) => {
                Some(format!("{}_flag", slug(text.split('=').next()?)?))
            }
            text if !text.is_ascii() => of_noun("non_ascii", "input"),
            text if body.contains(&format!("{text:?}")) && text.chars().all(char::is_alphabetic) => {
                Some(format!("{}_{}", noun?, slug(&text.to_lowercase())?))
            }
            text if is_among_others(&text, body) => Some(format!("other_{}", noun?)),
            _ => None,
        },
        _ => None,
    }
}

/// Whether `body` looks for codes or words of this length, but not for this one.
fn is_among_others(text: &str, body: &str) -> bool {
    let texts = code::literals(body).into_iter().filter_map(|it| match it {
        syn::Lit::Str(text) => Some(text.value()),
        _ => None,
    });
    let alike =
        Vec::from_iter(texts.filter(|it| it.len() == text.len() && it.chars().all(char::is_alphabetic)));
    text.chars().all(char::is_alphabetic) && !alike.is_empty() && !alike.iter().any(|it| it == text)
}

/// Such as `quantity_9` or `47_hours`.
pub fn amount(label: &str, digits: &str) -> Option<String> {
    let noun = noun(label).filter(|_| digits.len() <= MOST_DIGITS)?;
    let is_unit = noun.ends_with('s') && !noun.contains('_');
    Some(match (is_unit, digits) {
        (true, "1") => format!("one_{}", noun.trim_end_matches('s')),
        (true, _) => format!("{digits}_{noun}"),
        (false, _) => format!("{noun}_{digits}"),
    })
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
