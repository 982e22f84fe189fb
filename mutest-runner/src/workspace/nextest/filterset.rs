//! nextest's language for choosing tests. Its own crate for that needs a graph of all dependencies.

use crate::{index::Kind, workspace::with_dependents};
use cargo_metadata::{Package, Target};
use globset::{Glob, GlobMatcher};
use regex_lite::Regex;
use std::collections::BTreeSet;

/// Deeper filters would overflow the stack.
const MOST_NESTING: usize = 200;

/// One test.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub package: &'a str,
    pub target: &'a Target,
    pub name: &'a str,
}

#[derive(Clone)]
pub enum Filterset {
    Constant(bool),
    Matches(fn(Subject) -> String, Matcher),
    Packages(BTreeSet<String>),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

#[derive(Clone)]
pub enum Matcher {
    Equal(String),
    Contains(String),
    Regex(Regex),
    Glob(GlobMatcher),
}

impl Filterset {
    /// `default` is what `default()` stands for.
    pub fn parse(text: &str, members: &[Package], default: &Self) -> Result<Self, String> {
        let mut parser = Parser { rest: text, members, default, depth: 0 };
        let whole = parser
            .union()
            .and_then(|set| if parser.rest.trim().is_empty() { Ok(set) } else { Err(parser.stuck()) });
        whole.map_err(|problem| format!("cannot read the filter `{}`: {problem}", text.trim()))
    }

    pub fn holds(&self, test: Subject) -> bool {
        match self {
            Self::Constant(holds) => *holds,
            Self::Matches(part, matcher) => matcher.matches(&part(test)),
            Self::Packages(names) => names.contains(test.package),
            Self::Not(set) => !set.holds(test),
            Self::All(sets) => sets.iter().all(|set| set.holds(test)),
            Self::Any(sets) => sets.iter().any(|set| set.holds(test)),
        }
    }
}

impl Matcher {
    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Equal(other) => text == other,
            Self::Contains(part) => text.contains(part),
            Self::Regex(regex) => regex.is_match(text),
            Self::Glob(glob) => glob.is_match(text),
        }
    }
}

fn kind(test: Subject) -> String {
    let kind = Kind::of(test.target).unwrap_or(Kind::Lib).to_string();
    if test.target.is_proc_macro() { "proc-macro" } else { kind.split('/').next().unwrap_or_default() }.into()
}

fn binary_id(test: Subject) -> String {
    match Kind::of(test.target) {
        Some(Kind::Lib) | None => test.package.into(),
        Some(Kind::Test(name)) => format!("{}::{name}", test.package),
        Some(other) => format!("{}::{other}", test.package),
    }
}

fn platform(test: Subject) -> String {
    if test.target.is_proc_macro() { "host" } else { "target" }.into()
}

struct Parser<'a> {
    rest: &'a str,
    members: &'a [Package],
    default: &'a Filterset,
    depth: usize,
}

impl Parser<'_> {
    fn union(&mut self) -> Result<Filterset, String> {
        let mut sets = vec![self.intersection()?];
        while self.takes(&["|", "+", "or"]) {
            sets.push(self.intersection()?);
        }
        Ok(Filterset::Any(sets))
    }

    fn intersection(&mut self) -> Result<Filterset, String> {
        let mut sets = vec![self.operand()?];
        loop {
            if self.takes(&["&", "and"]) {
                sets.push(self.operand()?);
            } else if self.takes(&["-"]) {
                sets.push(Filterset::Not(self.operand()?.into()));
            } else {
                return Ok(Filterset::All(sets));
            }
        }
    }

    fn operand(&mut self) -> Result<Filterset, String> {
        if self.takes(&["!", "not"]) {
            return Ok(Filterset::Not(self.nested(Self::operand)?.into()));
        }
        let set = if self.takes(&["("]) { self.nested(Self::union)? } else { self.predicate()? };
        if self.takes(&[")"]) { Ok(set) } else { Err(self.stuck()) }
    }

    fn nested(&mut self, part: fn(&mut Self) -> Result<Filterset, String>) -> Result<Filterset, String> {
        self.depth += 1;
        let set = if self.depth > MOST_NESTING { Err("it is nested too deeply".into()) } else { part(self) };
        self.depth -= 1;
        set
    }

    /// Reads up to its closing parenthesis.
    fn predicate(&mut self) -> Result<Filterset, String> {
        let (name, rest) = self.rest.split_once('(').ok_or_else(|| self.stuck())?;
        self.rest = rest;
        Ok(match name.trim() {
            "all" => Filterset::Constant(true),
            "none" => Filterset::Constant(false),
            "default" => self.default.clone(),
            "test" => Filterset::Matches(|test| test.name.into(), self.matcher('~')?),
            "package" => Filterset::Matches(|test| test.package.into(), self.matcher('#')?),
            "binary" => Filterset::Matches(|test| test.target.name.clone(), self.matcher('#')?),
            "binary_id" => Filterset::Matches(binary_id, self.matcher('#')?),
            "kind" => Filterset::Matches(kind, self.matcher('=')?),
            "platform" => Filterset::Matches(platform, self.matcher('=')?),
            name @ ("deps" | "rdeps") => self.related_packages(name == "rdeps")?,
            name => return Err(format!("`{name}` is no predicate that mutest knows")),
        })
    }

    fn related_packages(&mut self, are_dependents: bool) -> Result<Filterset, String> {
        let (matcher, members) = (self.matcher('#')?, self.members);
        let named = Vec::from_iter((0..members.len()).filter(|&it| matcher.matches(&members[it].name)));
        let is_dependency =
            |&member: &usize| with_dependents(&[member], members).iter().any(|it| named.contains(it));
        let related = if are_dependents {
            with_dependents(&named, members)
        } else {
            (0..members.len()).filter(is_dependency).collect()
        };
        Ok(Filterset::Packages(related.into_iter().map(|member| members[member].name.to_string()).collect()))
    }

    /// `usual` is the sign of the matcher that a bare text stands for.
    fn matcher(&mut self, usual: char) -> Result<Matcher, String> {
        let sign = ["=", "~", "#", "/"].into_iter().find(|sign| self.takes(&[sign]));
        let sign = sign.and_then(|sign| sign.chars().next()).unwrap_or(usual);
        let end = if sign == '/' { '/' } else { ')' };
        let (mut text, mut characters) = (String::new(), self.rest.chars());
        while !characters.as_str().starts_with(end) {
            match characters.next().ok_or_else(|| format!("a `{end}` is missing"))? {
                '\\' if sign != '/' || characters.as_str().starts_with('/') => text.extend(characters.next()),
                '\\' => text.extend(['\\'].into_iter().chain(characters.next())),
                character => text.push(character),
            }
        }
        self.rest = &characters.as_str()[usize::from(sign == '/')..];
        Ok(match sign {
            '=' => Matcher::Equal(text.trim().into()),
            '~' => Matcher::Contains(text.trim().into()),
            '/' => Matcher::Regex(Regex::new(&text).map_err(|error| error.to_string())?),
            _ => Matcher::Glob(Glob::new(text.trim()).map_err(|error| error.to_string())?.compile_matcher()),
        })
    }

    fn takes(&mut self, tokens: &[&str]) -> bool {
        self.rest = self.rest.trim_start();
        let after = tokens.iter().find_map(|token| self.rest.strip_prefix(token));
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn stuck(&self) -> String {
        match self.rest.trim() {
            "" => "it ends too soon".into(),
            rest => format!("`{rest}` is not expected"),
        }
    }
}
