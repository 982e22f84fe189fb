//! What the whole of the compiled code says about names, as far as tokens show it.

use super::tokens::Tokens;
use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

/// With these, code inside a function changes what code outside it does.
const GLOBAL_WORDS: [&str; 8] =
    ["impl", "macro_export", "no_mangle", "export_name", "link_section", "used", "ctor", "global_allocator"];
/// Besides the assertions, these are known to declare no such thing.
const ITEMLESS_MACROS: &str = "panic unreachable unimplemented todo print println eprint eprintln write writeln \
    format vec matches dbg cfg concat stringify line column try trace debug info warn error bail ensure anyhow \
    ready pin select join json prop_assume";

#[derive(Default)]
pub struct Vocabulary<'a> {
    /// The workspace's own macros, with whether one may have a global effect.
    macros: HashMap<&'a str, bool>,
    /// Macros and functions that learn from where they are called.
    place_macros: HashSet<&'a str>,
    place_functions: HashSet<&'a str>,
    /// Names that may stand for a function without arguments, each with its places.
    nullary: HashMap<&'a str, Vec<(&'a Tokens, usize)>>,
    /// The words in string literals.
    quoted: HashSet<&'a str>,
    /// A test may start its own program to run another test.
    restarts_itself: bool,
    /// It reads a variable that no string literal in that place names.
    pub computes_variable_names: bool,
}

impl<'a> Vocabulary<'a> {
    pub fn of(files: impl Iterator<Item = &'a Tokens>) -> Self {
        let mut all = Self { place_macros: ["line", "column"].into(), ..Self::default() };
        let (mut definitions, mut asks_for_caller) = (Vec::new(), false);
        for (file, at) in files.flat_map(|file| (0..file.len()).map(move |at| (file, at))) {
            match (file.word(at), file.word(at + 1)) {
                ("macro_rules", "!") => {
                    definitions.push((file.word(at + 2), file, at + 3..file.group_end(at + 3)))
                }
                ("caller", "(") => asks_for_caller = true,
                ("current_exe", _) => all.restarts_itself = true,
                ("var" | "var_os" | "vars" | "vars_os", "(" | ")")
                    if !matches!(file.before(at, 1), "." | "fn" | "(") =>
                {
                    let is_literal = file.word(at + 1) == "(" && file.word(at + 2).ends_with(['"', '#']);
                    all.computes_variable_names |= !is_literal;
                }
                ("track_caller", _) => all
                    .place_functions
                    .extend((at..file.len()).find(|&at| file.word(at) == "fn").map(|at| file.word(at + 1))),
                (literal, _) if literal.ends_with(['"', '#']) => {
                    all.quoted.extend(literal.split(|it: char| !it.is_alphanumeric() && !"_-.".contains(it)))
                }
                (name, _) if is_nullary(file, at) => all.nullary.entry(name).or_default().push((file, at)),
                _ => {}
            }
        }
        all.place_functions.retain(|_| asks_for_caller);
        all.macros.extend(definitions.iter().map(|(name, ..)| (*name, false)));
        // A macro takes after those that it calls.
        let mut grows = true;
        while std::mem::take(&mut grows) {
            for (name, file, rules) in &definitions {
                if all.has_global_effect(file, rules.clone()) {
                    grows |= all.macros.insert(name, true) == Some(false);
                }
                if rules.clone().any(|at| all.tells_its_place(file, at)) {
                    grows |= all.place_macros.insert(name);
                }
            }
        }
        all
    }

    /// Whether code that never runs could still change what other code does, as an `impl` block does.
    pub fn has_global_effect(&self, file: &Tokens, mut tokens: Range<usize>) -> bool {
        tokens.any(|at| match file.word(at) {
            "used" | "ctor" => matches!(file.before(at, 1), "[" | "(") && file.before(at, 2) == "#",
            name if file.word(at + 1) == "!" && matches!(file.word(at + 2), "(" | "[" | "{") => {
                let is_itemless =
                    || name.contains("assert") || ITEMLESS_MACROS.split(' ').any(|it| it == name);
                self.macros.get(name).copied().unwrap_or_else(|| starts_statement(file, at) && !is_itemless())
            }
            word => GLOBAL_WORDS.contains(&word),
        })
    }

    pub fn tells_its_place(&self, file: &Tokens, at: usize) -> bool {
        match file.word(at + 1) {
            "!" => self.place_macros.contains(file.word(at)),
            "(" | ":" => self.place_functions.contains(file.word(at)) && file.before(at, 1) != "fn",
            _ => false,
        }
    }

    /// Whether anything but the test harness may run the test whose name stands at `name`.
    pub fn may_be_called(&self, file: &Tokens, name: usize, is_public: bool) -> bool {
        if self.restarts_itself && self.quoted.contains(file.word(name)) {
            return true;
        }
        let Some(places) = self.nullary.get(file.word(name)) else { return false };
        let module = file.group_around(name);
        let has_other_files = module.clone().any(|at| file.word(at) == "mod" && file.word(at + 2) == ";");
        let is_inside = |(other, at): &(&Tokens, usize)| std::ptr::eq(*other, file) && module.contains(at);
        is_public || has_other_files || places.iter().any(is_inside)
    }

    /// Libraries for settings take the first word of their variables' names as a prefix.
    pub fn quotes_variable(&self, name: &str) -> bool {
        let prefix = name.split('_').next().filter(|prefix| prefix.len() > 1);
        self.quotes(name) || prefix.is_some_and(|prefix| self.quoted.contains(prefix))
    }

    /// Whether a string holds this name of a file or a variable, or its start up to a `_`.
    pub fn quotes(&self, name: &str) -> bool {
        let starts = name.match_indices('_').filter(|(at, _)| *at > 0).map(|(at, _)| &name[..=at]);
        starts.chain([name]).any(|part| self.quoted.contains(part))
    }
}

fn is_nullary(file: &Tokens, at: usize) -> bool {
    let is_used = match file.word(at + 1) {
        "(" => file.word(at + 2) == ")",
        next => matches!(next, ")" | "]" | "}" | "," | ";" | "as"),
    };
    is_used && file.word(at).starts_with(is_name_start) && !matches!(file.before(at, 1), "." | "fn" | "mod")
}

fn is_name_start(first: char) -> bool {
    first.is_alphabetic() || first == '_'
}

/// Only there can a macro call declare items for all to see.
fn starts_statement(file: &Tokens, mut name: usize) -> bool {
    if matches!(file.word(name), "if" | "while" | "return" | "match")
        || !file.word(name).starts_with(is_name_start)
    {
        return false;
    }
    while [file.before(name, 2), file.before(name, 1)] == [":", ":"] {
        name -= if file.before(name, 3).starts_with(is_name_start) { 3 } else { 2 };
    }
    matches!(file.before(name, 1), ";" | "{" | "}" | "]" | "$")
}
