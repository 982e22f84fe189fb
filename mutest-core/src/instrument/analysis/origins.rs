//! Whether a type or a function may come from another crate, where a familiar name can mean anything.

use super::{Analysis, Class, facts::up_to, syntax::*};
use std::collections::{HashMap, HashSet};
use syn::Expr;

const BUILT_IN: &str = "std core alloc crate self super str mutest mutants clippy rustfmt rustdoc diagnostic";
/// Types whose methods are all their own, or those of a slice, a string or a path.
const STD_TYPES: &str =
    "str String Vec VecDeque Option Result HashMap HashSet BTreeMap BTreeSet Path PathBuf Cow";

/// The names with which a package's paths start.
#[derive(Debug, Default)]
pub struct Origins {
    roots: HashSet<String>,
    modules: HashSet<String>,
    /// Each name in a `use`, with the roots of the paths that it is in.
    imports: HashMap<String, HashSet<String>>,
    /// The names that a `use` gives with `as`.
    aliases: HashSet<String>,
    names_other_crates: bool,
}

impl Origins {
    pub fn learn(&mut self, mut words: &[&str]) {
        while !words.is_empty() {
            let mut length = 1;
            match *words {
                ["use", ":", ":", root, ref rest @ ..] | ["use", root, ref rest @ ..] if root != "<" => {
                    let names = up_to(rest, ";");
                    for name in names.iter().filter(|word| is_name(word)) {
                        self.imports.entry(name.to_string()).or_default().insert(root.into());
                    }
                    self.aliases
                        .extend(names.windows(2).filter(|two| two[0] == "as").map(|two| two[1].into()));
                    self.roots.insert(root.into());
                    length = words.len() - rest.len() + names.len();
                }
                ["extern", "crate", root, ..] => _ = self.roots.insert(root.into()),
                ["mod", name, ..] => _ = self.modules.insert(name.into()),
                [root, ":", ":", next, ..] if is_name(next) => {
                    if is_name(root) {
                        self.roots.insert(root.into());
                    }
                    // Past the other names of this path.
                    length +=
                        3 * words[1..].chunks(3).take_while(|three| three.starts_with(&[":", ":"])).count();
                }
                _ => {}
            }
            words = &words[length.min(words.len())..];
        }
        self.names_other_crates = self.roots.iter().any(|root| self.is_crate(root));
    }

    fn is_local(&self, root: &str) -> bool {
        is_among(root, BUILT_IN) || self.modules.contains(root) || root.starts_with(char::is_uppercase)
    }

    fn is_crate(&self, root: &str) -> bool {
        let is_imported =
            self.imports.get(root).is_some_and(|roots| roots.iter().any(|it| self.is_local(it)));
        !self.is_local(root) && !is_imported && Class::of_primitive(root).is_none()
    }

    /// Whether a path, given by its names, is seen to lead into another crate.
    fn is_foreign(&self, path: &[String]) -> bool {
        let Some(first) = path.first() else { return false };
        (path.len() > 1 && self.is_crate(first))
            || self.imports.get(first).is_some_and(|roots| roots.iter().any(|root| self.is_crate(root)))
    }
}

impl Analysis<'_> {
    fn origins(&self) -> &Origins {
        &self.options.facts.origins
    }

    /// False if every type and function in sight is std's or the package's own.
    pub fn may_meet_other_crates(&self) -> bool {
        // Facts come from `src` alone.
        self.origins().names_other_crates || !self.options.file.split('/').any(|folder| folder == "src")
    }

    /// Whether it is seen to be a primitive, a text, a slice or a common type of std.
    pub fn has_std_type(&self, expr: &Expr) -> bool {
        let known = self.type_of(expr);
        match (unparenthesized(expr), known.path.last()) {
            (Expr::Index(index), _) => {
                matches!(*index.index, Expr::Range(_)) && self.has_std_type(&index.expr)
            }
            (_, Some(name)) if !known.is_primitive() => {
                is_among(name, STD_TYPES)
                    && !self.origins().is_foreign(&known.path)
                    && !self.declarations.shadows(name)
            }
            _ => known.class != Class::Other,
        }
    }

    /// Whether it is seen to have another crate's type. A name of std's is likely an alias.
    pub fn has_foreign_type(&self, expr: &Expr) -> bool {
        let path = self.type_of(expr).path;
        self.origins().is_foreign(&path)
            && !path.last().is_some_and(|name| name.ends_with("Result") || name == "Option")
    }

    /// Whether a method of this name on this receiver can only be std's.
    pub fn has_std_method(&self, receiver: &Expr, method: &str) -> bool {
        self.has_std_type(receiver) || !(self.may_meet_other_crates() || self.options.facts.defines(method))
    }

    /// Whether a function's path is seen to lead to std or to the package itself.
    pub fn is_known_function(&self, path: &syn::Path) -> bool {
        let (names, origins) = (names_in(path), self.origins());
        let is_explained = names.len() > 1
            || origins.imports.contains_key(&names[0])
            || self.options.facts.defines(&names[0])
            || names[0] == "drop"
            || !self.may_meet_other_crates();
        let is_hidden = origins.aliases.contains(&last_name(path))
            || (names.len() == 1 && self.local(&names[0]).is_some());
        is_explained && !is_hidden && !origins.is_foreign(&names)
    }
}
