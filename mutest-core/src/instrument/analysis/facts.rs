//! What a quick look at all of a package's tokens tells about the names in it.

use super::{Class, syntax::is_among};
use crate::source::Source;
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
        with_words(source, |words| (0..words.len()).for_each(|start| self.note(&words[start..])));
    }

    fn note(&mut self, words: &[&str]) {
        match *words {
            ["fn", name, ref rest @ ..] if is_name(name) => {
                let signature = up_to(rest, "{ ;");
                let parameters = signature.iter().skip_while(|word| **word != "(").skip(1);
                if parameters.copied().find(|word| *word != "mut") == Some("self") {
                    self.consuming.insert(name.into());
                }
                if signature.windows(3).any(|three| three == ["-", ">", "!"]) {
                    self.diverging.insert(name.into());
                }
                self.functions.insert(name.into());
            }
            ["macro_rules", "!", name, ..] => _ = self.macros.insert(name.into()),
            ["repr", "(", ..] if up_to(words, "]").contains(&"packed") => self
                .packed
                .extend(up_to(words, "}").iter().chain(&["0", "1", "2"]).map(|word| word.to_string())),
            ["Default", "for", name, "<", "'", "static", ..] => _ = self.static_defaults.insert(name.into()),
            [keyword @ ("const" | "static"), name, ":", declared, ..]
            | [keyword @ "static", "mut" | "ref", name, ":", declared, ..]
                if declared != ":" =>
            {
                let number =
                    Class::of_primitive(declared).filter(|class| keyword == "const" && class.is_number());
                let known = self.constants.entry(name.into()).or_insert(number);
                if *known != number {
                    *known = known.and(number).and(Some(Class::Number));
                }
            }
            _ => {}
        }
    }

    pub fn defines(&self, function: &str) -> bool {
        self.functions.contains(function)
    }

    pub fn defines_macro(&self, name: &str) -> bool {
        self.macros.contains(name)
    }

    /// A function of the package's own is known by its signature, and another by its verb.
    pub(super) fn may_diverge(&self, function: &str, qualifier: Option<&str>) -> bool {
        let is_ours =
            self.defines(function) && !qualifier.is_some_and(|it| is_among(it, "process panic libc"));
        let ends =
            is_among(function.split('_').next().unwrap_or(function), "exit abort panic unreachable fatal");
        self.diverging.contains(function)
            || (!is_ours && (ends || is_among(function, "resume_unwind handle_alloc_error")))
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

pub(super) fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

/// The words before the first of `ends`.
pub(super) fn up_to<'w, 's>(words: &'w [&'s str], ends: &str) -> &'w [&'s str] {
    &words[..words.iter().position(|word| is_among(word, ends)).unwrap_or(words.len())]
}

/// Reads a text's tokens, without its comments. One that is not Rust tells nothing.
pub(super) fn with_words(text: &str, read: impl FnOnce(&[&str]) + Send) {
    _ = Source::with(text, "", |source, _| {
        read(&Vec::from_iter(source.words(&(0..usize::MAX))));
        Ok(())
    });
}
