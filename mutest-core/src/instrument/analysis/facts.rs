//! What a quick look at all of a package's tokens tells about the names in it.

use super::{Capitals, Class, items::Items, origins::Origins, syntax::*};
use crate::source::Source;
use std::collections::{BTreeSet, HashMap, HashSet};

#[derive(Debug, Default)]
pub struct Facts {
    pub(super) origins: Origins,
    pub(super) items: Items,
    pub(crate) capitals: Capitals,
    /// Whether it names a way for a mere read to run code, such as `Deref`.
    pub(super) has_hidden_calls: bool,
    /// Whether one of its own `deref`s or `index`es has a statement that may have effects.
    pub(super) has_busy_places: bool,
    forbidden: HashSet<String>,
    /// Methods that give a borrow.
    lending: HashSet<String>,
    generic: HashSet<String>,
    functions: HashSet<String>,
    diverging: HashSet<String>,
    /// Methods that take `self` by value.
    consuming: HashSet<String>,
    macros: HashSet<String>,
    /// The words in the declarations of packed structs.
    packed: HashSet<String>,
    /// Types that have a default only for the lifetime `'static`.
    static_defaults: HashSet<String>,
    /// Types that implement `Drop`.
    pub(super) with_drop: HashSet<String>,
    /// The constants and variants without fields that are named after each type, as in `Type::Member`.
    members: HashMap<String, BTreeSet<String>>,
    /// `None` where some constant or static of that name is not a number.
    constants: HashMap<String, Option<Class>>,
}

impl Facts {
    /// The order in which files are learnt makes no difference.
    pub fn learn(&mut self, source: &str) {
        self.capitals.learn(source);
        _ = Source::with(source, "", |source, tokens| {
            let words = Vec::from_iter(source.words(&(0..usize::MAX)));
            self.origins.learn(&words);
            (0..words.len()).for_each(|start| self.note(&words[start..]));
            self.items.learn(&source, tokens);
            Ok(())
        });
    }

    /// The lints that its `forbid` attributes name.
    pub fn forbidden_lints(&self) -> impl Iterator<Item = &str> {
        self.forbidden.iter().map(String::as_str)
    }

    fn note(&mut self, words: &[&str]) {
        match *words {
            ["fn", name, ref rest @ ..] if is_name(name) => {
                let signature = up_to(rest, "{ ;");
                if signature.windows(3).any(|it| matches!(it, ["(", "self", _] | ["(", "mut", "self"])) {
                    self.consuming.insert(name.into());
                }
                if signature.windows(3).any(|three| three == ["-", ">", "!"]) {
                    self.diverging.insert(name.into());
                }
                if signature.iter().skip_while(|word| **word != "-").any(|word| is_among(word, "& '")) {
                    self.lending.insert(name.into());
                }
                if is_among(name, "deref deref_mut index index_mut") {
                    let body = up_to(rest.get(signature.len() + 1..).unwrap_or(&[]), "}");
                    let mut statements =
                        body.split(|word| *word == ";").rev().skip(1).flat_map(|it| it.first());
                    self.has_busy_places |=
                        statements.any(|first| *first != "let" && !first.contains("assert"));
                }
                if rest.starts_with(&["<"]) {
                    self.generic.insert(name.into());
                }
                self.functions.insert(name.into());
            }
            ["forbid", "(", ref rest @ ..] => {
                let lints = up_to(rest, ") reason").split(|word| *word == ",");
                self.forbidden.extend(lints.filter(|path| !path.is_empty()).map(<[_]>::concat));
            }
            ["Deref" | "DerefMut" | "Index" | "IndexMut" | "AsRef" | "LazyCell" | "LazyLock", ..] => {
                self.has_hidden_calls = true
            }
            ["macro_rules", "!", name, ..] => _ = self.macros.insert(name.into()),
            ["repr", "(", ..] if up_to(words, "]").contains(&"packed") => self
                .packed
                .extend(up_to(words, "}").iter().chain(&["0", "1", "2"]).map(|word| word.to_string())),
            [owner, ":", ":", member, next, ..]
                if [owner, member].iter().all(|it| it.starts_with(char::is_uppercase))
                    && !is_among(next, "( { : <") =>
            {
                self.members.entry(owner.into()).or_default().insert(member.into());
            }
            ["Drop", "for", name, ..] => _ = self.with_drop.insert(name.into()),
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

    pub fn members_named(&self, owner: &str) -> impl Iterator<Item = &str> {
        self.members.get(owner).into_iter().flatten().map(String::as_str)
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

    pub(super) fn is_generic(&self, function: &str) -> bool {
        self.generic.contains(function)
    }

    pub(super) fn has_lending(&self, method: &str) -> bool {
        self.lending.contains(method)
    }

    pub(super) fn has_consuming(&self, method: &str) -> bool {
        self.consuming.contains(method)
    }

    pub(super) fn numeric_constant(&self, name: &str) -> Option<Class> {
        *self.constants.get(name)?
    }
}

/// The words before the first of `ends`.
pub(super) fn up_to<'w, 's>(words: &'w [&'s str], ends: &str) -> &'w [&'s str] {
    &words[..words.iter().position(|word| is_among(word, ends)).unwrap_or(words.len())]
}
