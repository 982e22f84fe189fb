//! A guess at which `const fn`s something calls at compile time. It reads tokens, so it sees macro
//! bodies, and it reads the examples in documentation. The compiler corrects what it misses.

use super::{facts::up_to, syntax::is_name};
use crate::source::Source;
use std::collections::{BTreeSet, HashMap, HashSet};

/// A function's name, and the type that it is called on.
type Call = (String, Option<String>);

#[derive(Default)]
pub struct CompileTime {
    roots: Vec<Call>,
    calls_in_const_fn: HashMap<String, Vec<Call>>,
    types: HashSet<String>,
}

impl CompileTime {
    pub fn learn(&mut self, source: &str) {
        for code in examples(source).iter().map(String::as_str).chain([source]) {
            // A text that is not Rust tells nothing.
            _ = Source::with(code, "", |source, _| {
                let words = Vec::from_iter(source.words(&(0..usize::MAX)));
                (0..words.len()).for_each(|start| self.note(&words[start..]));
                Ok(())
            });
        }
    }

    fn note(&mut self, words: &[&str]) {
        match *words {
            ["struct" | "enum" | "union" | "type" | "as", name, ..] => _ = self.types.insert(name.into()),
            ["const", "{", ref rest @ ..] => self.roots.extend(calls(up_to_end(rest, false))),
            ["const" | "static", _, ":", ref rest @ ..] | ["static", "mut", _, ":", ref rest @ ..]
                if rest.first() != Some(&":") =>
            {
                self.roots.extend(calls(up_to_end(rest, true)))
            }
            ["const", "fn" | "unsafe" | "extern", ..] => {
                if let ["fn", function, ..] = words[up_to(words, "fn ;").len()..] {
                    let body = up_to_end(words.get(up_to(words, "{").len() + 1..).unwrap_or(&[]), false);
                    self.calls_in_const_fn.entry(function.into()).or_default().extend(calls(body));
                }
            }
            _ => {}
        }
    }

    /// Notes that the compiler needs this function to be `const`. False if that is no news.
    pub fn require(&mut self, function: &str) -> bool {
        let is_news = self.calls_in_const_fn.contains_key(function) && !self.needed().contains(function);
        self.roots.push((function.into(), None));
        is_news
    }

    pub fn needed(&self) -> BTreeSet<String> {
        let (mut needed, mut open) = (BTreeSet::new(), Vec::from_iter(&self.roots));
        while let Some((function, owner)) = open.pop() {
            let is_ours = owner.as_ref().is_none_or(|owner| owner == "Self" || self.types.contains(owner));
            if let Some(calls) = self.calls_in_const_fn.get(function).filter(|_| is_ours)
                && needed.insert(function.clone())
            {
                open.extend(calls);
            }
        }
        needed
    }
}

/// The fenced code in doc comments, which doctests compile.
fn examples(source: &str) -> Vec<String> {
    let lines = source.lines().map(str::trim_start);
    let docs = Vec::from_iter(lines.filter_map(|line| line.strip_prefix("///").or(line.strip_prefix("//!"))));
    let docs = docs.join("\n");
    let fenced = docs.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let compiled = fenced
        .filter(|(kind, code)| !kind.contains("text") && (code.contains("const") || code.contains("static")));
    compiled.map(|(_, code)| code.into()).collect()
}

/// Stops at an item's semicolon, or at a bracket that closes what the words are in.
fn up_to_end<'w, 's>(words: &'w [&'s str], is_item: bool) -> &'w [&'s str] {
    let (mut depth, mut in_value) = (0, false);
    let end = words.iter().position(|&word| {
        depth += i32::from(matches!(word, "(" | "[" | "{")) - i32::from(matches!(word, ")" | "]" | "}"));
        in_value |= word == "=";
        // A const generic parameter has no value, and ends where its item's body starts.
        let ends_parameter = !in_value && is_item && word == "{";
        depth < 0 || ends_parameter || (depth == 0 && word == ";" && is_item)
    });
    &words[..end.unwrap_or(words.len())]
}

fn calls(words: &[&str]) -> impl Iterator<Item = Call> {
    (0..words.len()).filter_map(|index| match (&words[..index], &words[index..]) {
        (before, &([function, "(", ..] | [function, ":", ":", "<", ..])) if is_name(function) => {
            let owner = if let [.., owner, ":", ":"] = *before { Some(owner) } else { None };
            let owner = owner.filter(|owner| owner.starts_with(char::is_uppercase));
            Some((function.into(), owner.map(Into::into)))
        }
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_calls_from_constants_and_doctests() {
        let mut compile_time = CompileTime::default();
        compile_time.learn(
            "const A: [u8; 2] = [outer(), 0]; static M: Mutex<u8> = Mutex::new(0);
            const fn outer() -> u8 { inner() } pub const unsafe fn inner() -> u8 { 1 }
            /// ```
            /// const B: u8 = documented();
            /// ```
            /// No const C: u8 = free(); is compiled here.
            // const D: u8 = free();
            const fn documented() {} const fn new() {} const fn free() { inner(); }",
        );
        assert_eq!(Vec::from_iter(compile_time.needed()), ["documented", "inner", "outer"]);
        assert!(compile_time.require("free") && !compile_time.require("free"));
    }
}
