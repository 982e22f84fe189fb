//! What a quick look at all of a package's text tells about the names in it.

use super::types::Class;
use std::collections::{HashMap, HashSet};

#[derive(Debug, Default)]
pub struct Facts {
    functions: HashSet<String>,
    diverging: HashSet<String>,
    /// Methods that take `self` by value.
    consuming: HashSet<String>,
    macros: HashSet<String>,
    /// The words in the declarations of packed structs.
    packed: HashSet<String>,
    /// Types that have a default only for the lifetime `'static`.
    static_defaults: HashSet<String>,
    /// `None` where some constant or static of that name is not a number.
    constants: HashMap<String, Option<Class>>,
}

impl Facts {
    /// The order in which files are learnt makes no difference.
    pub fn learn(&mut self, source: &str) {
        for (name, rest) in named_after(source, "fn") {
            let signature = rest.split(['{', ';']).next().unwrap_or(rest);
            let parameters = signature.split_once('(').map_or("", |(_, after)| after.trim_start());
            if parameters.trim_start_matches("mut ").starts_with("self") {
                self.consuming.insert(name.into());
            }
            if signature.split("->").skip(1).any(|result| result.trim_start().starts_with('!')) {
                self.diverging.insert(name.into());
            }
            self.functions.insert(name.into());
        }
        self.macros.extend(named_after(source, "macro_rules!").map(|(name, _)| name.into()));
        for (at, _) in source.match_indices("#[repr(") {
            if source[at..].split(']').next().is_some_and(|attribute| attribute.contains("packed")) {
                let declaration = source[at..].split('}').next().unwrap_or_default();
                let words = declaration.split(|character| !is_name_character(character));
                self.packed.extend(words.chain(["0", "1", "2"]).map(Into::into));
            }
        }
        let defaults = named_after(source, "Default for").filter(|(_, rest)| rest.starts_with("<'static"));
        self.static_defaults.extend(defaults.map(|(name, _)| name.into()));
        for keyword in ["const", "static", "static mut", "static ref"] {
            for (name, rest) in named_after(source, keyword) {
                let Some(declared) = rest.trim_start().strip_prefix(':') else { continue };
                let class = Class::of_primitive(leading_name(declared.trim_start()));
                let number = class.filter(|class| keyword == "const" && class.is_number());
                let known = self.constants.entry(name.into()).or_insert(number);
                if *known != number {
                    *known = known.and(number).and(Some(Class::Number));
                }
            }
        }
    }

    pub fn defines(&self, function: &str) -> bool {
        self.functions.contains(function)
    }

    pub fn defines_macro(&self, name: &str) -> bool {
        self.macros.contains(name)
    }

    pub(super) fn may_diverge(&self, function: &str) -> bool {
        let well_known =
            ["exit", "abort", "panic", "unreachable", "fatal", "resume_unwind", "handle_alloc_error"];
        self.diverging.contains(function)
            || well_known.contains(&function)
            || function.split('_').any(|word| well_known.contains(&word))
    }

    pub(super) fn may_be_packed(&self, field: &str) -> bool {
        self.packed.contains(field)
    }

    pub fn has_static_default(&self, type_name: &str) -> bool {
        self.static_defaults.contains(type_name)
    }

    pub(super) fn has_consuming(&self, method: &str) -> bool {
        self.consuming.contains(method)
    }

    pub(super) fn numeric_constant(&self, name: &str) -> Option<Class> {
        *self.constants.get(name)?
    }
}

pub(super) fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn leading_name(text: &str) -> &str {
    text.split(|character| !is_name_character(character)).next().unwrap_or(text)
}

/// Each name that follows the keyword, with the text after it.
pub(super) fn named_after<'a>(source: &'a str, keyword: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    source.match_indices(keyword).filter_map(move |(at, _)| {
        let rest = source[at + keyword.len()..].strip_prefix(char::is_whitespace)?.trim_start();
        let name = leading_name(rest);
        let inside_word = source[..at].ends_with(|before| is_name_character(before) || before == '\'');
        (!inside_word && !name.is_empty()).then(|| (name, &rest[name.len()..]))
    })
}
