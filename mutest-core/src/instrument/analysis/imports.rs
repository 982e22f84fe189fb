//! Whether a name in one file means an item of the package's own, and what that item is.

use super::{
    Analysis, Class,
    items::{Items, Signature},
    syntax::*,
};
use crate::instrument::visit::{self, Visit};
use std::collections::{HashMap, HashSet};
use syn::{Expr, Item, UseTree};

/// Types of std that hide no lifetime.
const OWNING: &str = "str String Vec Option Box Path PathBuf HashMap HashSet BTreeMap BTreeSet VecDeque";
const COPIED: &str = "Duration Instant SystemTime";

#[derive(Default)]
pub struct Imports {
    /// Each imported name with the paths that lead to it, and `*` for all globs.
    paths: HashMap<String, Vec<Vec<String>>>,
    declared: HashSet<String>,
    type_parameters: HashSet<String>,
}

impl Imports {
    pub fn of(file: &syn::File) -> Self {
        let mut imports = Self::default();
        imports.visit_file(file);
        imports
    }

    fn import(&mut self, tree: &UseTree, mut path: Vec<String>) {
        let name = match tree {
            UseTree::Path(it) => {
                path.push(it.ident.to_string());
                return self.import(&it.tree, path);
            }
            UseTree::Group(group) => return group.items.iter().for_each(|it| self.import(it, path.clone())),
            UseTree::Name(it) if it.ident == "self" => path.last().cloned().unwrap_or_default(),
            UseTree::Name(it) => it.ident.to_string(),
            // Under its new name, it is not what the package declares by that name.
            UseTree::Rename(it) => {
                path.clear();
                it.rename.to_string()
            }
            UseTree::Glob(_) => "*".into(),
        };
        self.paths.entry(name).or_default().push(path);
    }
}

impl Visit<'_> for Imports {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Use(it) => self.import(&it.tree, Vec::new()),
            Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Enum(syn::ItemEnum { ident, .. })
            | Item::Type(syn::ItemType { ident, .. })
            | Item::Mod(syn::ItemMod { ident, .. }) => _ = self.declared.insert(ident.to_string()),
            Item::Fn(it) => _ = self.declared.insert(it.sig.ident.to_string()),
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_type_param(&mut self, parameter: &syn::TypeParam) {
        self.type_parameters.insert(parameter.ident.to_string());
    }
}

impl Analysis<'_> {
    pub fn items(&self) -> &Items {
        &self.options.facts.items
    }

    /// Whether a path that starts with this name leads into the package.
    pub fn is_own(&self, name: &str) -> bool {
        let Imports { paths, declared, type_parameters } = &self.imports;
        let is_relative = |root: &str| is_among(root, "crate self super");
        let starts_here = |path: &Vec<String>| {
            path.first().is_some_and(|root| {
                let is_module =
                    declared.contains(root) || (self.options.edition_2015 && self.items().has_module(root));
                is_relative(root) || (is_module && !is_among(root, "std core alloc"))
            })
        };
        let all_start_here = |name| paths.get(name).map(|paths| paths.iter().all(starts_here));
        let is_in_scope = || declared.contains(name) || all_start_here("*") == Some(true);
        is_relative(name)
            || (!type_parameters.contains(name) && all_start_here(name).unwrap_or_else(is_in_scope))
    }

    /// Whether the last name but one is that item of that module of std.
    pub fn is_in_std(&self, path: &syn::Path, module: &str, item: &str) -> bool {
        let mut names = names_in(path);
        names.pop();
        let imports = names.first().and_then(|first| self.imports.paths.get(first));
        if let Some([import]) = imports.map(Vec::as_slice) {
            names.splice(..0, import.iter().cloned());
            names.dedup();
        }
        matches!(&names[..], [root, second, third] if is_among(root, "std core") && second == module && third == item)
    }

    /// The package's own type that the last name but one stands for.
    pub fn own_qualifier(&self, path: &syn::Path) -> Option<String> {
        let (first, name) = (path.segments.first()?.ident.to_string(), qualifier(path)?);
        match &*name {
            "Self" => self.owner.clone().filter(|owner| self.is_own(owner)),
            _ => (path.leading_colon.is_none() && self.is_own(&first)).then_some(name),
        }
    }

    /// Each declaration that a call may name. Empty where it may name one from elsewhere.
    pub fn signatures(&self, call: &Expr) -> Vec<&Signature> {
        let mut name = callee(call).unwrap_or_default();
        let (owner, has_self) = match call {
            Expr::MethodCall(it) => match self.type_of(&it.receiver).name.filter(|name| self.is_own(name)) {
                None => return Vec::new(),
                owner => (owner, true),
            },
            Expr::Call(it) => {
                let Expr::Path(syn::ExprPath { qself: None, path, .. }) = &*it.func else {
                    return Vec::new();
                };
                if name == "Self" {
                    name = self.owner.clone().unwrap_or_default();
                }
                let outer = self.own_qualifier(path);
                let is_in_scope =
                    path.segments.len() == 1 && self.is_own(&name) && self.local(&name).is_none();
                if outer.is_none() && !is_in_scope {
                    return Vec::new();
                }
                (outer.filter(|it| it.starts_with(char::is_uppercase)), false)
            }
            _ => return Vec::new(),
        };
        let count = arguments(call).len();
        let fits =
            |it: &&Signature| it.owner == owner && it.has_self == has_self && it.parameters.len() == count;
        self.items().functions(&name).filter(fits).collect()
    }

    /// Whether it is a field that one of the package's structs declares, so that no `Deref` leads to it.
    pub fn is_own_field(&self, place: &Expr) -> bool {
        let Expr::Field(field) = place else { return false };
        let (owner, name) = (self.type_of(&field.base).name.unwrap_or_default(), member_name(&field.member));
        self.is_pure(&field.base)
            && self.is_own(&owner)
            && self.items().each_type(&owner, |it| it.fields.iter().any(|it| it.name == name))
    }

    /// Whether a type names no lifetime, and is known to hide none.
    pub fn borrows_nothing(&self, written: &str) -> bool {
        written.split(' ').all(|word| match word {
            "&" | "'" | "*" | ":" | "!" => false,
            _ if !is_name(word) => true,
            _ if self.items().types(word).next().is_some() => {
                self.is_own(word) && self.items().each_type(word, |it| !it.has_lifetime)
            }
            _ => {
                Class::of_primitive(word).is_some()
                    || self.imports.type_parameters.contains(word)
                    || [OWNING, COPIED, "Self Result"].iter().any(|names| is_among(word, names))
            }
        })
    }

    pub fn is_copy(&self, written: &str) -> bool {
        let is_simple = |written: &str| {
            written.split(' ').all(|word| match word {
                _ if !word.starts_with(char::is_alphabetic) => !is_among(word, "& *"),
                _ if self.items().types(word).next().is_some() => false,
                _ => Class::of_primitive(word).is_some() || is_among(word, COPIED) || word == "Option",
            })
        };
        let is_declared_so = self
            .items()
            .each_type(written, |it| it.derives("Copy") || it.alias_of.as_deref().is_some_and(is_simple));
        is_simple(written) || (is_declared_so && self.is_own(written))
    }
}
