//! A guess at which `const fn`s something calls at compile time. It reads raw text, so it sees
//! doctests and macro bodies too. The compiler corrects what it misses.

use super::facts::{is_name_character, named_after};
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
        for keyword in ["struct", "enum", "union", "type", "as"] {
            self.types.extend(named_after(source, keyword).map(|(name, _)| name.into()));
        }
        for (name, rest) in
            ["const", "static", "static mut"].iter().flat_map(|word| named_after(source, word))
        {
            if rest.starts_with(':') {
                self.roots.extend(calls(up_to_end(rest, true)));
            } else if matches!(name, "fn" | "unsafe" | "extern") {
                let item = &source[source.len() - rest.len() - name.len()..];
                if let Some((function, rest)) = named_after(item, "fn").next() {
                    let body = rest.split_once('{').map_or("", |(_, body)| up_to_end(body, false));
                    self.calls_in_const_fn.entry(function.into()).or_default().extend(calls(body));
                }
            }
        }
        for (at, opening) in source.match_indices("const {") {
            self.roots.extend(calls(up_to_end(&source[at + opening.len()..], false)));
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

/// Stops at an item's semicolon, or at a bracket that closes what the text is in.
fn up_to_end(text: &str, is_item: bool) -> &str {
    let (mut depth, mut in_value) = (0, false);
    let end = text.find(|character| {
        depth +=
            i32::from(matches!(character, '(' | '[' | '{')) - i32::from(matches!(character, ')' | ']' | '}'));
        in_value |= character == '=';
        // A const generic parameter has no value, and ends where its item's body starts.
        let ends_parameter = !in_value && is_item && character == '{';
        depth < 0 || ends_parameter || (depth == 0 && character == ';' && is_item)
    });
    &text[..end.unwrap_or(text.len())]
}

fn calls(code: &str) -> impl Iterator<Item = Call> {
    fn last_name(text: &str) -> (&str, &str) {
        text.split_at(text.trim_end_matches(is_name_character).len())
    }
    code.match_indices('(').chain(code.match_indices("::<")).map(|(at, _)| {
        let (before, function) = last_name(&code[..at]);
        let owner = before.strip_suffix("::").map(|path| last_name(path).1);
        (function.into(), owner.filter(|owner| owner.starts_with(char::is_uppercase)).map(Into::into))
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
            /// const B: u8 = documented();
            const fn documented() {} const fn new() {} const fn free() { inner(); }",
        );
        assert_eq!(Vec::from_iter(compile_time.needed()), ["documented", "inner", "outer"]);
        assert!(compile_time.require("free") && !compile_time.require("free"));
    }
}
