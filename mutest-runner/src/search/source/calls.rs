//! Which functions may call which. It goes by names, so it errs towards too many calls.

use super::{Scope, Source};
use crate::search::code::{self, Word};
use std::collections::VecDeque;

/// The sandbox sees files and sockets, but not all that another program or a raw system call may do.
const UNWATCHED: [&str; 4] = ["Command::new", "libc::", "nix::", "duct::"];
/// These start the package's own program.
const OWN_PROGRAM: [&str; 2] = ["CARGO_BIN_EXE_", "cargo_bin"];

pub struct Calls<'a> {
    source: &'a Source,
    /// By function.
    callers: Vec<Vec<usize>>,
    to_unwatched: Vec<Option<u32>>,
}

impl<'a> Calls<'a> {
    pub fn of(source: &'a Source) -> Self {
        let mut calls =
            Self { source, callers: vec![Vec::new(); source.functions.len()], to_unwatched: Vec::new() };
        for (number, function) in source.functions.iter().enumerate() {
            let Scope { krate, test_only, .. } = function.scope;
            for callee in calls.named(&function.body, function.owner_name().as_deref()) {
                if !source.functions[callee].scope.test_only || test_only && calls.is_visible(callee, krate) {
                    calls.callers[callee].push(number);
                }
            }
        }
        let unwatched = (0..source.functions.len()).filter(|&it| names_unwatched(&source.functions[it].body));
        // A value's `Drop` is called where no name shows it.
        let mut unwatched = Vec::from_iter(unwatched);
        let distances = calls.distances(unwatched.clone());
        for (drop, _) in
            source.functions.iter().zip(distances).filter(|(it, far)| it.name == "drop" && far.is_some())
        {
            let is_owners = |it: &usize| source.functions[*it].owner_name() == drop.owner_name();
            unwatched.extend((0..source.functions.len()).filter(is_owners));
        }
        calls.to_unwatched = calls.distances(unwatched);
        calls
    }

    /// For each function, through how many calls it reaches one of these.
    pub fn distances(&self, functions: impl IntoIterator<Item = usize>) -> Vec<Option<u32>> {
        let mut distances = vec![None; self.callers.len()];
        let mut queue = VecDeque::from_iter(functions.into_iter().map(|function| (function, 0)));
        while let Some((function, distance)) = queue.pop_front() {
            if distances[function].is_none() {
                distances[function] = Some(distance);
                queue.extend(self.callers[function].iter().map(|&caller| (caller, distance + 1)));
            }
        }
        distances
    }

    pub fn made_by(&self, code: &str) -> Vec<usize> {
        self.named(code, None)
    }

    /// Test code is seen only in its own crate.
    fn is_visible(&self, function: usize, krate: usize) -> bool {
        let scope = &self.source.functions[function].scope;
        !scope.test_only || scope.krate == krate
    }

    /// For code that stands in this crate. Other inputs could also break what an `unsafe` block relies on.
    pub fn may_act_unwatched(&self, code: &str, krate: usize) -> bool {
        names_unwatched(code)
            || code::free_names(code).contains("unsafe")
            || self
                .made_by(code)
                .into_iter()
                .any(|it| self.to_unwatched[it].is_some() && self.is_visible(it, krate))
    }

    fn named(&self, code: &str, own_type: Option<&str>) -> Vec<usize> {
        let all = |name: &str| self.source.by_name.get(name).into_iter().flatten().copied();
        let mut found = Vec::new();
        if OWN_PROGRAM.iter().any(|it| code.contains(it)) {
            found.extend(all("main").filter(|&it| !self.source.functions[it].scope.test_only));
        }
        for word in code::words(code) {
            found.extend(all(word.name).filter(|&function| self.may_mean(&word, function, own_type)));
            found.extend(all(match word.name {
                "parse" if word.is_member => "from_str",
                "to_string" | "format" => "fmt",
                "into" => "from",
                "collect" => "from_iter",
                "route" => "into_response",
                _ => "",
            }));
        }
        found
    }

    fn may_mean(&self, word: &Word, function: usize, own_type: Option<&str>) -> bool {
        let function = &self.source.functions[function];
        match word.qualifier.map(|it| if it == "Self" { own_type.unwrap_or(it) } else { it }) {
            _ if word.is_member => function.signature.receiver().is_some(),
            // A single capital or a `>` may stand for any type.
            Some(owner) if matches!(owner.as_bytes(), [b'>' | b'A'..=b'Z']) => function.owner.is_some(),
            Some(owner) if owner.starts_with(char::is_uppercase) => {
                let mut types = self.source.types.iter();
                types.any(|it| it.name == owner && matches!(it.content, syn::Item::Type(_)))
                    || [function.owner_name(), function.trait_name()].contains(&Some(owner.into()))
            }
            // A module, or a primitive type.
            qualifier => {
                function.owner.is_none()
                    || qualifier.is_some_and(|it| function.owner_name() == Some(it.into()))
            }
        }
    }
}

fn names_unwatched(code: &str) -> bool {
    UNWATCHED.iter().flat_map(|name| code.match_indices(name)).any(|(at, name)| {
        let starts_word = !code[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_');
        let first_argument = code[at..].split(')').next().unwrap_or_default();
        // The parser of a command line has a `Command` too.
        let is_harmless = name == "Command::new"
            && (code.contains("Arg::new") || OWN_PROGRAM.iter().any(|it| first_argument.contains(it)));
        starts_word && !is_harmless
    })
}
