//! How code in one module can name what is defined elsewhere.

use super::{Import, Module, Scope, Source, nearest};
use crate::search::code;

impl Source {
    pub fn imports_of(&self, krate: usize, module: &str) -> impl Iterator<Item = &Import> {
        self.modules.get(&(krate, module.into())).into_iter().flat_map(|it| &it.imports)
    }

    /// Whether a module surely has this name without another `use`.
    pub fn has_in_scope(&self, krate: usize, module: &str, name: &str) -> bool {
        let is_here = |scope: &Scope| scope.krate == krate && scope.module == module;
        let through_glob = |import: &Import| match import.path.strip_suffix("::*") {
            Some("super") => parent(module).is_some_and(|parent| self.has_in_scope(krate, parent, name)),
            Some("crate") => !module.is_empty() && self.has_in_scope(krate, "", name),
            Some(other) => self.library_named(other).is_some_and(|library| self.exports(library, name)),
            None => import.name == name,
        };
        self.types.iter().any(|it| it.name == name && is_here(&it.scope))
            || self.named(name).any(|it| it.owner.is_none() && is_here(&it.scope))
            || self.constants.iter().any(|it| it.name == name && is_here(&it.scope))
            || self.imports_of(krate, module).any(through_glob)
            || self.modules.get(&(krate, module.into())).is_some_and(|it| it.types_in_use.contains(name))
    }

    /// The path as code in `home` would write it: only its last name, if the module imports it.
    pub fn shortest_path<'p>(&self, path: &'p str, home: &Scope) -> &'p str {
        let is_imported = self.imports_of(home.krate, &home.module).any(|it| it.path == path);
        path.rsplit("::").next().filter(|_| is_imported).unwrap_or(path)
    }

    fn library_named(&self, name: &str) -> Option<usize> {
        self.crates.iter().position(|it| it.is_library && it.name == name)
    }

    /// From its root.
    fn exports(&self, library: usize, name: &str) -> bool {
        let types = self.types.iter().filter(|it| it.name == name && it.is_public).map(|it| &it.scope);
        let functions = self.named(name).filter(|it| it.is_public && it.owner.is_none()).map(|it| &it.scope);
        let mut scopes = types.chain(functions).filter(|scope| scope.krate == library);
        scopes.any(|scope| self.route(scope, name, None).is_some_and(|route| route.is_empty()))
    }

    /// The statements, at most one, with which code in `home` can name an item. `None` if it cannot.
    pub fn import(&self, item: &Scope, name: &str, home: &Scope) -> Option<Vec<String>> {
        let has_namesake = self.types.iter().any(|it| it.name == name && it.scope != *item);
        let is_beside = home.krate == item.krate
            && (home.module == item.module || parent(&home.module) == Some(&item.module));
        if (is_beside || !has_namesake) && self.has_in_scope(home.krate, &home.module, name) {
            return Some(Vec::new());
        }
        let is_inside = home.krate == item.krate;
        let route = self.route(item, name, is_inside.then_some(&home.module))?;
        let root = if is_inside { "crate" } else { &self.crates[item.krate].name };
        let is_reachable = is_inside || self.crates[home.krate].dependencies.iter().any(|it| it == root);
        is_reachable.then(|| vec![format!("use {root}::{route}{name};")])
    }

    /// The same for a constant of the tests.
    pub fn import_test_constant(&self, name: &str, home: &Scope) -> Option<Vec<String>> {
        let constant = nearest(&self.constants, name, home).filter(|it| it.scope.krate == home.krate)?;
        let is_visible = constant.is_public || home.module.starts_with(&constant.scope.module);
        let is_imported = self.has_in_scope(home.krate, &home.module, name);
        self.import(&constant.scope, name, home).filter(|_| is_visible || is_imported)
    }

    /// The same for an item of another package, such as `chrono::NaiveDate`.
    pub fn import_foreign(&self, path: &str, home: &Scope) -> Option<Vec<String>> {
        let (root, name) = (path.split("::").next()?, path.rsplit("::").next()?);
        let is_in_scope = self.has_in_scope(home.krate, &home.module, name);
        let has_namesake = self.types.iter().any(|it| it.name == name);
        if is_in_scope && !has_namesake || self.shortest_path(path, home) == name {
            return Some(Vec::new());
        }
        // A package often takes it from another that exports it again.
        let is_near = |krate: usize| self.crates[krate].package == self.crates[home.krate].package;
        let near =
            self.modules.iter().filter(|((krate, _), _)| is_near(*krate)).flat_map(|(_, it)| &it.imports);
        // One that takes it from core may be built without std.
        let in_core = path.strip_prefix("std::").map(|rest| format!("core::{rest}"));
        if let Some(path) = in_core.filter(|path| !has_namesake && near.clone().any(|it| it.path == *path)) {
            return Some(vec![format!("use {path};")]);
        }
        let is_dependency = |root: &str| self.crates[home.krate].dependencies.iter().any(|it| it == root);
        let usual = near.map(|it| &*it.path).find(|it| {
            it.rsplit("::").next() == Some(name) && it.split("::").next().is_some_and(is_dependency)
        });
        let own = (root == "std" || is_dependency(root)).then_some(path);
        Some(vec![format!("use {};", own.or(usual).filter(|_| !has_namesake)?)])
    }

    /// The same for an item whose definition is not known, such as one that a macro makes.
    pub fn import_as_others_do(&self, name: &str, home: &Scope) -> Option<Vec<String>> {
        if self.has_in_scope(home.krate, &home.module, name) {
            return Some(Vec::new());
        }
        let modules = self.modules.iter().filter(|((krate, _), _)| *krate == home.krate);
        let is_absolute = |it: &&Import| !it.path.starts_with("super::") && !it.path.starts_with("self::");
        let import =
            modules.flat_map(|(_, it)| &it.imports).filter(is_absolute).find(|it| it.name == name)?;
        Some(vec![format!("use {};", import.path)])
    }

    /// Whether a statement imports one name that the scope has already.
    pub fn is_needless_import(&self, statement: &str, scope: &Scope) -> bool {
        let path = statement.strip_prefix("use crate::").and_then(|rest| rest.strip_suffix(';'));
        let Some(path) = path.filter(|path| !path.contains(['{', '*', ' '])) else { return false };
        let module = path.trim_end_matches(|it| it != ':');
        let has_parents = self.imports_of(scope.krate, &scope.module).any(|it| it.path == "super::*");
        scope.module == module || has_parents && parent(&scope.module) == Some(module)
    }

    /// The module through which code in `from` can name an item. Code in another crate has no `from`.
    pub fn route(&self, item: &Scope, name: &str, from: Option<&str>) -> Option<String> {
        let ancestors = |path: &str| {
            Vec::from_iter([0].into_iter().chain(path.match_indices("::").map(|(at, _)| at + 2)))
        };
        let is_open = |path: &str| {
            ancestors(path).windows(2).all(|ends| {
                let module = self.modules.get(&(item.krate, path[..ends[1]].into()));
                module.is_some_and(|it| it.is_public)
                    || from.is_some_and(|from| from.starts_with(&path[..ends[0]]))
            })
        };
        let globs = Vec::from_iter(item.module.split_terminator("::").map(|module| format!("{module}::*")));
        let exports = |module: &Module| {
            module.imports.iter().any(|it| it.is_public && (it.name == name || globs.contains(&it.name)))
        };
        let exporters =
            self.modules.iter().filter(|((krate, _), module)| *krate == item.krate && exports(module));
        let paths = exporters.map(|((_, path), _)| path).chain([&item.module]);
        paths.filter(|path| is_open(path)).min_by_key(|path| path.len()).cloned()
    }

    /// What code in a `no_std` crate must bring into scope to use the usual prelude.
    pub fn standard_imports(&self, home: &Scope, code: &str) -> Vec<String> {
        let krate = &self.crates[home.krate];
        let root = krate.files.iter().find(|file| file.module.is_empty());
        let is_bare = root.is_some_and(|root| {
            root.text.lines().any(|line| line.starts_with("#![") && line.contains("no_std"))
        });
        if !is_bare || krate.edition == "2015" {
            return Vec::new();
        }
        let paths = [
            ("to_owned", "borrow::ToOwned"),
            ("Box", "boxed::Box"),
            ("format", "format"),
            ("String", "string::String"),
            ("to_string", "string::ToString"),
            ("vec", "vec"),
            ("Vec", "vec::Vec"),
        ];
        let words = code::words(code).into_iter().filter(|it| it.qualifier.is_none());
        let names = Vec::from_iter(words.map(|it| it.name));
        let is_lacking = |path: &str| {
            let name = path.rsplit("::").next().unwrap_or(path);
            let mut imports = self.imports_of(home.krate, &home.module);
            let is_macro = name.starts_with(char::is_lowercase);
            let is_everywhere = is_macro && root.is_some_and(|root| root.text.contains("#[macro_use]"));
            let is_unnamed = imports.any(|it| it.path.ends_with(&format!("::{name} as _")));
            !(is_everywhere || is_unnamed || self.has_in_scope(home.krate, &home.module, name))
        };
        // Under a `cfg` it may be missing, and a test always has std.
        let lines = Vec::from_iter(root.iter().flat_map(|it| it.text.lines()));
        let has_alloc =
            lines.windows(2).any(|it| it[1] == "extern crate alloc;" && !it[0].starts_with("#[cfg"));
        let library = if has_alloc { "alloc" } else { "std" };
        let lacking = paths.iter().filter(|(name, path)| names.contains(name) && is_lacking(path));
        let mut statements = Vec::from_iter(lacking.map(|(_, path)| format!("use {library}::{path};")));
        if names.contains(&"std") || !has_alloc && !statements.is_empty() {
            statements.insert(0, "extern crate std;".into());
        }
        statements
    }
}

pub fn parent(module: &str) -> Option<&str> {
    Some(module.strip_suffix("::")?.trim_end_matches(|it| it != ':'))
}

/// Each name that a `use` brings in, with its path. A glob's name is `module::*`.
pub fn imported(tree: &syn::UseTree, above: &str) -> Vec<(String, String)> {
    let above_path = above.trim_end_matches("::");
    let last = above_path.rsplit("::").next().unwrap_or_default();
    match tree {
        syn::UseTree::Path(it) => imported(&it.tree, &format!("{above}{}::", it.ident)),
        syn::UseTree::Name(it) if it.ident == "self" => vec![(last.into(), above_path.into())],
        syn::UseTree::Name(it) => vec![(it.ident.to_string(), format!("{above}{}", it.ident))],
        syn::UseTree::Rename(it) => {
            vec![(it.rename.to_string(), format!("{above}{} as {}", it.ident, it.rename))]
        }
        syn::UseTree::Glob(_) => vec![(format!("{last}::*"), format!("{above}*"))],
        syn::UseTree::Group(group) => group.items.iter().flat_map(|tree| imported(tree, above)).collect(),
    }
}
