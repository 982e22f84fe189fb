//! Chooses mutants by regular expressions: for their functions, or for their names in cargo-mutants.

use mutest_core::{
    mutant::{Catalog, Mutant, Operator, without_number},
    paths::modules_of_file,
};
use regex_lite::Regex;
use serde::Deserialize;
use std::str::FromStr;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(Regex);

impl Pattern {
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Regex::new(text).map(Self).map_err(|error| format!("`{text}` is not a regular expression: {error}"))
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// Reads one pattern or a list of them.
pub fn patterns<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Pattern>, D::Error> {
    let list = match toml::Value::deserialize(from)? {
        list @ toml::Value::Array(_) => list,
        one => vec![one].into(),
    };
    list.try_into().map_err(|error: toml::de::Error| serde::de::Error::custom(error.message()))
}

/// Whether an included pattern matches, if there are any, and no excluded one does.
fn admits(included: &[Pattern], excluded: &[Pattern], matches: impl Fn(&Regex) -> bool) -> bool {
    let matches = |pattern: &Pattern| matches(&pattern.0);
    (included.is_empty() || included.iter().any(matches)) && !excluded.iter().any(matches)
}

/// A pattern may match the name in reports, such as `Cart::total`, or its last part. One with `::` may
/// also match the path from the crate's root, while a bare `parse` is not meant for all of `parse.rs`.
pub fn admits_function(included: &[Pattern], excluded: &[Pattern], file: &str, function: &str) -> bool {
    let whole = without_number(function);
    let names = [function, whole, whole.rsplit("::").next().unwrap_or(whole)];
    let path = || Vec::from_iter(modules_of_file(file).chain([whole])).join("::");
    admits(included, excluded, |pattern| {
        names.iter().any(|name| pattern.is_match(name))
            || (pattern.as_str().contains("::") && pattern.is_match(&path()))
    })
}

/// cargo-mutants' keys of these names.
#[derive(Clone, Debug, Default)]
pub struct PeerPatterns {
    pub examine_re: Vec<Pattern>,
    pub exclude_re: Vec<Pattern>,
}

impl PeerPatterns {
    pub fn admit(&self, catalog: &Catalog, mutant: &Mutant) -> bool {
        self.examine_re.is_empty() && self.exclude_re.is_empty()
            || admits(&self.examine_re, &self.exclude_re, |it| it.is_match(&peer_name(catalog, mutant)))
    }
}

/// The line that `cargo mutants --list` prints, or would if it had such a mutant.
fn peer_name(catalog: &Catalog, mutant: &Mutant) -> String {
    let (start, function) = (mutant.location.start, peer_function(without_number(&mutant.function)));
    let edit = if mutant.operator == Operator::Body {
        let signature =
            catalog.functions.iter().find(|it| it.name == mutant.function).map(|it| &it.signature);
        let value =
            mutant.description.rsplit_once("` with `").map_or("()", |(_, it)| it.trim_end_matches('`'));
        format!("replace {function}{} with {value}", signature.map_or("", |it| return_type(it)))
    } else {
        let edit = [" in `", " from `"]
            .iter()
            .fold(&*mutant.description, |it, end| it.split(end).next().unwrap_or(it));
        let edit = edit.replacen("drop ", "delete ", 1).replacen(" the ", " ", 1).replace('`', "");
        format!("{edit} in {function}")
    };
    format!("{}:{}:{}: {edit}", mutant.file, start.line, start.column)
}

/// `<Cart as Display>::fmt` is `<impl Display for Cart>::fmt` there.
fn peer_function(name: &str) -> String {
    let parts = || {
        let ((owner, rest), at) = (name.split_once(" as ")?, name.find('<')?);
        let (implemented, method) = rest.rsplit_once(">::")?;
        Some(format!("{}<impl {implemented} for {}>::{method}", &name[..at], owner.get(at + 1..)?))
    };
    parts().unwrap_or(name.into())
}

/// With its ` -> `, which a closure among the parameters or bounds may have too.
fn return_type(signature: &str) -> &str {
    let signature = signature.split(" where ").next().unwrap_or(signature);
    let is_outermost = |&at: &usize| {
        let before = signature[..at].replace("->", "");
        before.matches(['(', '<']).count() == before.matches([')', '>']).count()
    };
    signature.match_indices(" -> ").map(|(at, _)| at).find(is_outermost).map_or("", |at| &signature[at..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_a_functions_whole_name_or_its_own() {
        let chooses = |pattern: &str| {
            admits_function(&[pattern.parse().unwrap()], &[], "src/shop/mod.rs", "tiers::Cart::total#2")
        };
        assert_eq!(["^total$", "Cart::", "^tiers::.*total$", "ota", "#2"].map(chooses), [true; 5]);
        assert_eq!(["^Cart", "^tot$", "cart"].map(chooses), [false; 3]);
        let all = [".".parse().unwrap()];
        assert!(!admits_function(&all, &all, "a.rs", "total") && admits_function(&[], &[], "a.rs", "total"));
        assert!(chooses("^shop::tiers::Cart::total$") && !chooses("shop"));
    }

    #[test]
    fn functions_are_spelt_as_cargo_mutants_spells_them() {
        assert_eq!(peer_function("a::<Cart<T> as From<u8>>::from"), "a::<impl From<u8> for Cart<T>>::from");
        assert_eq!(peer_function("Cart<T>::total"), "Cart<T>::total");
        assert_eq!(
            return_type("fn f<F: Fn() -> u8>(g: fn() -> i8) -> Vec<u8> where F: Fn() -> u8"),
            " -> Vec<u8>"
        );
        assert_eq!(return_type("fn f(g: impl Fn() -> u8)"), "");
    }
}
