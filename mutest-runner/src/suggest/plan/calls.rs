//! Which functions may call which. It goes by names, so it errs towards too many calls.

use super::index::{Function, Index, Scope};
use crate::suggest::code::{self, Word};
use quote::ToTokens;
use std::collections::{HashMap, HashSet, VecDeque};

/// Code that names one of these may act on the world, or give something else tomorrow. A suggested test
/// runs unconfined once it is added, so no input is made up for such code.
const SIDE_EFFECT_NAMES: &[&str] = &[
    "fs",
    "File",
    "OpenOptions",
    "remove_file",
    "remove_dir",
    "remove_dir_all",
    "create_dir",
    "create_dir_all",
    "read_dir",
    "tempfile",
    "temp_dir",
    "env",
    "set_var",
    "set_current_dir",
    "stdin",
    "process",
    "exit",
    "libc",
    "nix",
    "TcpStream",
    "TcpListener",
    "UdpSocket",
    "UnixStream",
    "UnixListener",
    "to_socket_addrs",
    "connect",
    "reqwest",
    "ureq",
    "hyper",
    "now",
    "elapsed",
    "sleep",
    "rand",
    "thread_rng",
    "getrandom",
];

/// Its results may change with any release of Rust, so no test should pin one.
const FICKLE_HASHER: &str = "DefaultHasher";

pub struct Calls<'a> {
    index: &'a Index,
    by_name: HashMap<&'a str, Vec<usize>>,
    /// By function.
    callers: Vec<Vec<usize>>,
    with_side_effects: Vec<Option<u32>>,
    /// Dropping one of these types acts on the world, so no value of it is made up.
    worldly_types: HashSet<String>,
}

impl<'a> Calls<'a> {
    pub fn of(index: &'a Index) -> Self {
        let mut calls = Self {
            index,
            by_name: HashMap::new(),
            callers: vec![Vec::new(); index.functions.len()],
            with_side_effects: Vec::new(),
            worldly_types: HashSet::new(),
        };
        for (number, function) in index.functions.iter().enumerate() {
            calls.by_name.entry(&function.name).or_default().push(number);
        }
        let mut with_side_effects = Vec::new();
        for (number, function) in index.functions.iter().enumerate() {
            let words = code::words(&function.body);
            let callees = Vec::from_iter(calls.named(&words, function.owner_name().as_deref()));
            let is_possible = |&callee: &usize| {
                let Scope { krate, test_only, .. } = function.scope;
                !index.functions[callee].scope.test_only || test_only && calls.is_visible(callee, krate)
            };
            for callee in Vec::from_iter(callees.into_iter().filter(is_possible)) {
                calls.callers[callee].push(number);
            }
            let is_fickle = function.scope.test_only && function.body.contains(FICKLE_HASHER);
            with_side_effects
                .extend((is_fickle || calls.names_the_world(&function.body, &words)).then_some(number));
        }
        calls.with_side_effects = calls.distances(with_side_effects.clone());
        while calls.add_worldly_types() {
            let uses_one = |function: &Function| {
                let text = function.signature.to_token_stream().to_string() + &function.body;
                calls.names_a_worldly_type(&code::words(&text))
                    || function.owner_name().is_some_and(|it| calls.worldly_types.contains(&it))
            };
            with_side_effects.extend((0..index.functions.len()).filter(|&it| uses_one(&index.functions[it])));
            calls.with_side_effects = calls.distances(with_side_effects.clone());
        }
        calls
    }

    /// Those whose `Drop` is with_side_effects, and those that hold one. Gives whether there were more.
    fn add_worldly_types(&mut self) -> bool {
        let functions = self.index.functions.iter().zip(&self.with_side_effects);
        let drops = functions
            .filter(|(it, distance)| distance.is_some() && it.trait_name().as_deref() == Some("Drop"));
        let holds_one = |item: &syn::Item| {
            !self.worldly_types.is_empty()
                && self.names_a_worldly_type(&code::words(&item.to_token_stream().to_string()))
        };
        let holders = self.index.types.iter().filter(|it| holds_one(&it.content)).map(|it| it.name.clone());
        let found = Vec::from_iter(drops.filter_map(|(it, _)| it.owner_name()).chain(holders));
        found.into_iter().filter(|name| self.worldly_types.insert(name.clone())).count() > 0
    }

    fn names_a_worldly_type(&self, words: &[Word]) -> bool {
        words.iter().any(|word| self.worldly_types.contains(word.name))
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
        self.named(&code::words(code), None).collect()
    }

    /// Test code is seen only in its own crate.
    fn is_visible(&self, function: usize, krate: usize) -> bool {
        let scope = &self.index.functions[function].scope;
        !scope.test_only || scope.krate == krate
    }

    /// For code that stands in this crate.
    pub fn touches_the_world(&self, code: &str, krate: usize) -> bool {
        let words = code::words(code);
        self.names_the_world(code, &words)
            || self.names_a_worldly_type(&words)
            || code.contains(FICKLE_HASHER)
            || self
                .named(&words, None)
                .any(|it| self.with_side_effects[it].is_some() && self.is_visible(it, krate))
    }

    /// A variable may have such a name too, so it counts only in a path or a call.
    fn names_the_world(&self, code: &str, words: &[Word]) -> bool {
        let is_ours =
            |name| self.index.types.iter().any(|it| it.name == name) || self.by_name.contains_key(name);
        words.iter().any(|word| {
            let is_used = ["::", "("].iter().any(|next| code[word.bytes.end..].starts_with(next));
            let is_listed = SIDE_EFFECT_NAMES.contains(&word.name)
                || word.name == "Command" && code.contains("Command::new");
            is_used && is_listed && (word.qualifier.is_some() || !is_ours(word.name))
        })
    }

    fn named(&self, words: &[Word], own_type: Option<&str>) -> impl Iterator<Item = usize> {
        words.iter().flat_map(move |word| {
            let through_trait = match word.name {
                "parse" if word.is_member => "from_str",
                "to_string" | "format" => "fmt",
                "into" => "from",
                "collect" => "from_iter",
                _ => "",
            };
            let all = |name| self.by_name.get(name).into_iter().flatten().copied();
            let may_mean = move |function: &usize| {
                let function = &self.index.functions[*function];
                match word.qualifier.map(|it| if it == "Self" { own_type.unwrap_or(it) } else { it }) {
                    _ if word.is_member => function.signature.receiver().is_some(),
                    // A single letter or a `>` may stand for any type.
                    Some(owner) if owner.len() == 1 => function.owner.is_some(),
                    Some(owner) if owner.starts_with(char::is_uppercase) => {
                        let aliased = self
                            .index
                            .types
                            .iter()
                            .any(|it| it.name == owner && matches!(it.content, syn::Item::Type(_)));
                        aliased
                            || [function.owner_name(), function.trait_name()].contains(&Some(owner.into()))
                    }
                    _ => function.owner.is_none(),
                }
            };
            all(word.name).filter(may_mean).chain(all(through_trait))
        })
    }
}
