//! What a run shows: the things about its result that a test could assert.
//!
//! `Debug` only carries a value out of the test's process. No suggested test pins its text or a private field.

mod debug;
mod finder;
mod recipe;
mod spelling;
#[cfg(test)]
mod tests;

pub use finder::{OUTPUT_OF_ASSERT, of, of_panic};
pub use recipe::{Call, Recipe};

use super::{literal, source::Source};

/// A longer expected value would not be read.
const LONGEST_READABLE: usize = 120;
/// Of a text that is written line by line.
const MOST_READABLE_LINES: usize = 10;
/// In characters, as `-1.2345678e-10` has.
const LONGEST_F32: usize = 14;
pub const DECIMALS_OF_F32: u8 = 6;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The facts that read best come first.
    Value(Vec<Fact>),
    Panic(Panic),
    Hang,
    /// It shows nothing: it reached outside its sandbox, asked about the machine, or differs from itself.
    Void,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Panic {
    pub message: String,
    /// The innermost place in the workspace, if one is known.
    pub file: String,
    pub line: u32,
    /// That it panics, if that is documented and so can be tested.
    pub facts: Vec<Fact>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    /// The code that leads there from the result, such as `.unwrap().total`.
    pub path: String,
    pub value: String,
    pub check: Check,
    pub imports: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Check {
    Equals(String),
    Matches(String),
    Is(bool),
    Near(f64),
    /// With these words, which may be none.
    Panics(String),
    /// What `Debug` prints of a public value that code cannot spell. It only tells two versions apart.
    Prints(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub path: String,
    pub before: String,
    pub after: String,
}

impl Fact {
    pub fn is_readable(&self) -> bool {
        match &self.check {
            _ if self.in_lines().is_some() => true,
            Check::Equals(code) | Check::Matches(code) => code.len() <= LONGEST_READABLE,
            Check::Prints(_) => false,
            _ => true,
        }
    }

    /// A literal for each line of a printed text that is too long for one.
    pub fn in_lines(&self) -> Option<Vec<String>> {
        let Check::Equals(code) = &self.check else { return None };
        if code.len() <= LONGEST_READABLE || !self.is_text() {
            return None;
        }
        let text = syn::parse_str::<syn::LitStr>(code).ok()?.value();
        let lines = Vec::from_iter(text.split_inclusive('\n').map(literal::quoted));
        (lines.len() <= MOST_READABLE_LINES && lines.iter().all(|it| it.len() <= LONGEST_READABLE))
            .then_some(lines)
    }

    /// It is what a value prints.
    pub fn is_text(&self) -> bool {
        self.path.ends_with(".to_string()")
    }

    /// It is an error's message that ends in words of another package's, which may change with its next release.
    pub fn quotes_foreign_words(&self, source: &Source) -> bool {
        const LEAST_WORDS: usize = 4;
        let Ok(message) = syn::parse_str::<syn::LitStr>(&self.value).map(|it| it.value()) else {
            return false;
        };
        let cause = message.rsplit([':', ',', '\n']).next().unwrap_or_default();
        let words = Vec::from_iter(cause.split_whitespace());
        self.path.contains("err()")
            && words.len() >= LEAST_WORDS
            && words.iter().all(|it| it.chars().all(char::is_alphanumeric))
            && !words.windows(LEAST_WORDS - 1).any(|it| source.says(&it.join(" ")))
    }

    /// It only tells whether there is a value.
    pub fn is_presence(&self) -> bool {
        self.path.ends_with(".is_ok()") || self.path.ends_with(".is_some()")
    }

    /// It only tells how many items there are.
    pub fn is_size(&self) -> bool {
        self.path.ends_with(".len()") || self.path.ends_with(".count()")
    }

    /// It tells how a request or a program ended.
    pub fn is_status(&self) -> bool {
        [".status.success()", ".status.code()"].iter().any(|end| self.path.ends_with(end))
            || matches!(&self.check, Check::Equals(code) if code.starts_with("StatusCode::"))
    }

    /// It is of the result, or of all that is in its `Ok` or `Some`.
    pub fn is_whole(&self) -> bool {
        ["", ".unwrap()"].contains(&&*self.path)
    }

    fn asks_the_same(&self, other: &Self) -> bool {
        self.path == other.path
            && matches!(self.check, Check::Matches(_)) == matches!(other.check, Check::Matches(_))
    }

    /// Rounding is no difference, as a test should not pin it. Any more fails the test that asserts it.
    fn agrees_with(&self, other: &Self) -> bool {
        let decimals = [self, other].into_iter().filter_map(|it| match it.check {
            Check::Near(number) => Some(trusted_decimals(number)),
            _ => None,
        });
        match (self.value.parse::<f64>(), other.value.parse::<f64>(), decimals.min()) {
            (Ok(one), Ok(other), Some(decimals)) => {
                (one - other).abs() <= 10.0 * one.abs().max(1e-3) / 10_f64.powi(decimals.into())
            }
            _ => self.value == other.value,
        }
    }

    pub fn holds_among(&self, others: &[Self]) -> bool {
        let is_still_true = |other: &Self| self.agrees_with(other) && !self.is_exact_and_unlike(other);
        others.iter().any(|other| self.asks_the_same(other) && is_still_true(other))
    }

    /// A round number is asserted with `==`, which fails on far less than a tolerance does. The last digits
    /// of an `f64`, and all that an `f32` could have there, still do not count.
    fn is_exact_and_unlike(&self, other: &Self) -> bool {
        let (Check::Equals(_), Check::Near(near), Ok(exact)) =
            (&self.check, &other.check, self.value.parse::<f64>())
        else {
            return false;
        };
        other.value.len() > LONGEST_F32 && (exact - near).abs() > 1e-13 * exact.abs().max(1.0)
    }
}

/// After the first digit, so many that no platform's rounding disturbs them.
pub fn trusted_decimals(number: f64) -> u8 {
    const DIGITS_OF_F32: usize = 9;
    let digits = format!("{:e}", number.abs()).split('e').next().unwrap_or_default().replace('.', "");
    if digits.len() <= DIGITS_OF_F32 { DECIMALS_OF_F32 } else { 10 }
}

impl Outcome {
    pub fn facts(&self) -> &[Fact] {
        match self {
            Self::Value(facts) | Self::Panic(Panic { facts, .. }) => facts,
            Self::Hang | Self::Void => &[],
        }
    }

    /// Of the facts that both have, the innermost that differs. The wording of a panic is no difference.
    pub fn difference(&self, after: &Self) -> Option<Difference> {
        let whole =
            || Some(Difference { path: String::new(), before: self.summary(), after: after.summary() });
        match (self, after) {
            (Self::Value(own), Self::Value(others)) => {
                let pairs = own
                    .iter()
                    .filter_map(|it| Some((it, others.iter().find(|other| it.asks_the_same(other))?)));
                let differing = pairs.filter(|(one, other)| !one.agrees_with(other));
                let rank =
                    |fact: &Fact| (fact.is_text(), std::cmp::Reverse(fact.path.matches(['.', '[']).count()));
                let (one, other) = differing.min_by_key(|(it, _)| rank(it))?;
                let path = one.path.trim_end_matches(".is_ok()").trim_end_matches(".is_some()");
                let (before, after) = match path == one.path {
                    true => (one.value.clone(), other.value.clone()),
                    false => (summary(own, path), summary(others, path)),
                };
                Some(Difference { path: path.into(), before, after })
            }
            (Self::Value(_), Self::Panic(_) | Self::Hang) | (Self::Panic(_) | Self::Hang, Self::Value(_)) => {
                whole()
            }
            _ => None,
        }
    }

    fn summary(&self) -> String {
        match self {
            Self::Value(facts) => summary(facts, ""),
            Self::Panic(panic) => format!("a panic: {}", panic.message),
            Self::Hang => "no end".into(),
            Self::Void => "nothing".into(),
        }
    }
}

/// As much as the facts tell of the value at a path.
fn summary(facts: &[Fact], path: &str) -> String {
    let at =
        |rest: &str| facts.iter().find(|it| it.path.strip_prefix(path) == Some(rest)).map(|it| &*it.value);
    let inner = |rest: &str| at(rest).or(at(&format!("{rest}.to_string()"))).unwrap_or("..");
    match (at(""), at(".is_ok()"), at(".is_some()")) {
        (Some(whole), ..) => whole.into(),
        (_, Some("true"), _) => format!("Ok({})", inner(".unwrap()")),
        (_, Some(_), _) => format!("Err({})", inner(".unwrap_err()")),
        (.., Some("true")) => format!("Some({})", inner(".unwrap()")),
        (.., Some(_)) => "None".into(),
        _ => at(".to_string()").unwrap_or("a value").into(),
    }
}
