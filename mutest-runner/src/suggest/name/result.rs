//! The part of a name that tells what is pinned.

use super::{
    Subject,
    call::{callee, operation},
    words::{gist, slug},
};
use crate::search::{Check, Fact, HINTED_RANGE, Snippet, Source, code};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Pinned {
    /// Nothing can be said of it in a word.
    #[default]
    Value,
    /// A field, by its name.
    Part(String),
    /// Such as `is_none` or `succeeds`.
    Quality(String),
    /// A field, and such words for it.
    QualityOf(String, String),
    Equality,
    Inequality,
    Order,
    /// That a `size_hint` holds.
    Bounds,
    Display,
    /// A format with flags, such as a width.
    Format,
    /// By its variant.
    Error(Option<String>),
    /// By the first words of an error's text.
    Message(Option<String>),
    Panic,
}

impl Pinned {
    pub fn of(Subject { snippet, facts, killed, source, .. }: &Subject) -> Self {
        let Some(fact) = facts.first() else { return Self::Value };
        let is_of_display = killed.first().is_some_and(|it| it.function.ends_with("::fmt"));
        // The subject may pick a part of the result itself.
        let path = format!("{}{}", snippet.subject, fact.path);
        if runs_program(snippet, fact) {
            return Self::of_program(snippet, facts);
        }
        let is_error = ["_err(", ".err()"].iter().any(|it| path.contains(it))
            || snippet.setup.last().is_some_and(|it| it.code.contains("_err("))
            || fact.value.starts_with("Err(")
            || fact.path == ".is_ok()" && fact.check == Check::Is(false);
        let compares = code::is_binary(&snippet.subject);
        match &fact.check {
            Check::Panics(_) => Self::Panic,
            _ if asks_error(snippet) => Self::Value,
            _ if is_error && is_of_display && !snippet.subject.contains("_err(\"") => Self::Display,
            _ if is_error && fact.value.starts_with('"') => Self::Message(gist(&fact.value)),
            _ if is_error => Self::Error(error(fact, snippet, source)),
            Check::Is(_)
                if compares
                    && [" < ", " > ", " <= ", " >= "].iter().any(|it| snippet.subject.contains(it)) =>
            {
                Self::Order
            }
            Check::Is(holds) if compares && *holds == snippet.subject.contains(" != ") => Self::Inequality,
            Check::Is(_) if compares => Self::Equality,
            Check::Is(true) if snippet.subject.starts_with(HINTED_RANGE) => Self::Bounds,
            Check::Equals(code) if code.contains("Ordering::") => Self::Order,
            _ if snippet.subject.starts_with("format!(\"{:") => Self::Format,
            _ if fact.path == ".unwrap().to_string()" && !is_of_display => Self::Quality("succeeds".into()),
            _ if path.ends_with(".to_string()") => Self::Display,
            // The name tells of the operator, and not of the getter that looks at its result.
            _ if !compares && operation(&snippet.subject).is_some() => Self::Value,
            _ if facts.len() > 2 => Self::Value,
            _ => {
                let field = field(if code::is_place(&snippet.subject) { &path } else { &fact.path });
                let is_after_step = code::words(&snippet.subject).len() == 1
                    && snippet.setup.last().is_some_and(|it| !it.code.starts_with("let "));
                match (field, quality(fact)) {
                    (None, Some(quality)) if quality == "is_empty" && is_after_step => {
                        Self::Quality("leaves_nothing".into())
                    }
                    (Some(field), Some(quality)) if !quality.starts_with("responds") => {
                        Self::QualityOf(field, quality)
                    }
                    (_, Some(quality)) => Self::Quality(quality),
                    (field, None) => field.map_or(Self::Value, Self::Part),
                }
            }
        }
    }

    fn of_program(snippet: &Snippet, facts: &[&Fact]) -> Self {
        let part =
            |end: &str| facts.iter().find(|it| format!("{}{}", snippet.subject, it.path).ends_with(end));
        let fails = part(".success()").is_some_and(|it| it.check == Check::Is(false));
        match (part(".stdout"), part(".stderr")) {
            (_, Some(fact)) if fails || facts.len() == 1 && fact.value != "b\"\"" => {
                Self::Message(fact.value.strip_prefix('b').and_then(gist))
            }
            _ if fails || part(".code()").is_some() => Self::Error(None),
            (None, None) => Self::Quality("succeeds".into()),
            _ => Self::Part("output".into()),
        }
    }

    /// What holds of both.
    pub fn common(self, other: &Self) -> Self {
        match (self, other) {
            (own, other) if own == *other => own,
            (own, other) if own.is_of_equality() && other.is_of_equality() => Self::Equality,
            (own, other)
                if own.field() == other.field()
                    && let Some(field) = other.field() =>
            {
                Self::Part(field.into())
            }
            (Self::Message(_), Self::Message(_)) => Self::Message(None),
            (Self::Error(_) | Self::Message(_), Self::Error(_) | Self::Message(_)) => Self::Error(None),
            _ => Self::Value,
        }
    }

    pub fn is_value(&self) -> bool {
        matches!(self, Self::Value | Self::Part(_) | Self::Quality(_) | Self::QualityOf(..))
    }

    pub fn field(&self) -> Option<&str> {
        match self {
            Self::Part(field) | Self::QualityOf(field, _) => Some(field),
            _ => None,
        }
    }

    /// A condition would only split what is better read as one table.
    pub fn is_tabular(&self) -> bool {
        self.is_of_equality() || matches!(self, Self::Order | Self::Bounds | Self::Format | Self::Display)
    }

    fn is_of_equality(&self) -> bool {
        matches!(self, Self::Equality | Self::Inequality)
    }

    /// Whether one name could tell of both.
    pub fn is_like(&self, other: &Self) -> bool {
        self.is_value() && other.is_value()
            || self.is_of_equality() && other.is_of_equality()
            || std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// For a test with so many inputs.
    pub fn words(&self, cases: usize) -> Option<String> {
        Some(match self {
            Self::Value => return None,
            Self::Part(words) | Self::Quality(words) => words.clone(),
            Self::QualityOf(field, words) => format!("{field}_{words}"),
            Self::Equality => "equality".into(),
            Self::Inequality => "inequality".into(),
            Self::Order => "ordering".into(),
            Self::Bounds => "bounds_the_count".into(),
            Self::Display => "display".into(),
            Self::Format => "respects_format_flags".into(),
            Self::Message(Some(words)) if words.contains("_is_") || words.contains("_was_") => {
                format!("fails_when_{words}")
            }
            Self::Error(Some(words)) | Self::Message(Some(words)) => format!("fails_with_{words}"),
            Self::Message(None) if cases > 1 => "error_messages".into(),
            Self::Message(None) => "error_message".into(),
            Self::Error(None) if cases > 1 => "rejects_invalid_input".into(),
            Self::Error(None) => "fails".into(),
            Self::Panic => "panics".into(),
        })
    }
}

/// Whether the subject is what a getter of an error gives.
pub fn asks_error(snippet: &Snippet) -> bool {
    callee(&snippet.subject).is_some_and(|it| snippet.subject[..it.bytes.start].ends_with("_err()."))
}

/// Whether the fact is about what a program printed, or how it ended.
pub fn runs_program(snippet: &Snippet, fact: &Fact) -> bool {
    let path = format!("{}{}", snippet.subject, fact.path);
    [".stdout", ".stderr", ".status.success()", ".status.code()"].iter().any(|end| path.ends_with(end))
}

/// The last field or key on a path.
fn field(path: &str) -> Option<String> {
    let is_field = |part: &&str| {
        !part.contains(['(', ')']) && part.starts_with(|it: char| it.is_alphabetic() || it == '"')
    };
    path.split(['.', '[', ']']).skip(1).filter(is_field).last().and_then(slug)
}

/// Its variant, and the one word by which the code says what it is about, as in `NotFound("plan")`.
fn error(fact: &Fact, snippet: &Snippet, source: &Source) -> Option<String> {
    let (Check::Equals(code) | Check::Matches(code)) = &fact.check else { return variant(fact) };
    let is_of_error =
        |it: &code::Word| it.qualifier.is_some_and(|it| it.ends_with("Error") || it.ends_with("Kind"));
    let own = code::words(code).into_iter().rfind(is_of_error).and_then(|it| slug(it.name));
    let name = own.filter(|it| it != "new").or_else(|| variant(fact))?;
    let message = code.split('"').nth(1).unwrap_or_default();
    // A sentence often starts with the name of the parameter or field that it is about.
    let is_topic = |word: &&str| {
        word.len() > 2
            && word.chars().all(|it| it.is_ascii_lowercase())
            && (*word == message || source.says(&format!(" {word}: ")))
            && !snippet.on_one_line().contains(&format!("{word:?}"))
    };
    Some(match message.split(' ').next().filter(is_topic) {
        Some(topic) if name == "not_found" => format!("{topic}_{name}"),
        Some(topic) => format!("{name}_{topic}"),
        None => name,
    })
}

/// The innermost that a value starts with.
fn variant(fact: &Fact) -> Option<String> {
    let start = fact.value.split(['"', '{']).next()?;
    let names = start.split(|it: char| !it.is_alphanumeric()).filter(|it| it.starts_with(char::is_uppercase));
    // The code tells a variant from a struct that it holds.
    let is_variant = |name: &&str| match &fact.check {
        Check::Equals(code) if code.contains("::") => {
            code::words(code).iter().any(|it| it.name == *name && it.qualifier.is_some())
        }
        _ => true,
    };
    slug(names.filter(|it| !["Err", "Ok", "Some"].contains(it)).filter(is_variant).take(3).last()?)
}

fn quality(fact: &Fact) -> Option<String> {
    let is_zero = fact.value == "0" || fact.value.ends_with("(0)") && !fact.value.starts_with(['O', 'S']);
    match &fact.check {
        Check::Equals(code) if let Some(status) = code.strip_prefix("StatusCode::") => {
            Some(format!("responds_{}", slug(status)?))
        }
        Check::Equals(_) if is_zero && fact.path.ends_with("()") && !fact.is_whole() => {
            Some("is_empty".into())
        }
        Check::Equals(_) if is_zero => Some("is_zero".into()),
        _ if fact.value == "None" => Some("is_none".into()),
        Check::Is(false) if fact.path.ends_with(".is_some()") => Some("is_none".into()),
        Check::Is(true) if fact.path == ".is_ok()" => Some("succeeds".into()),
        _ if fact.value == "Ok(())" => Some("succeeds".into()),
        Check::Is(answer) if !fact.path.ends_with(')') => Some(format!("is_{answer}")),
        Check::Matches(_) => Some(format!("is_{}", variant(fact)?)),
        Check::Equals(code) if code.split(['(', ' ']).next()?.rsplit_once("::")?.1 == code_variant(fact)? => {
            Some(format!("is_{}", slug(code_variant(fact)?)?))
        }
        _ => None,
    }
}

/// The name that `Debug` starts with, which for an enum is the variant.
fn code_variant(fact: &Fact) -> Option<&str> {
    fact.value.split('(').next().filter(|it| it.starts_with(char::is_uppercase))
}
