//! Which imports a test needs, and where they stand.

use super::Draft;
use crate::search::{
    Place, Source, code,
    source::{Function, Scope, parent},
};
use std::collections::BTreeSet;

/// The traits of std that are imported for their methods.
const STANDARD_TRAITS: [&str; 11] = [
    "Write",
    "Read",
    "FromStr",
    "Hash",
    "Hasher",
    "Error",
    "Borrow",
    "Deref",
    "TryFrom",
    "TryInto",
    "FromIterator",
];

pub fn imported_name(import: &str) -> &str {
    import.trim_end_matches(';').rsplit([':', ' ']).next().unwrap_or_default()
}

/// Whether a module may not have what an import brings.
pub fn is_lacking(import: &str, home: &Scope, source: &Source) -> bool {
    let name = imported_name(import);
    if source.shortest_path(import.trim_start_matches("use ").trim_end_matches(';'), home) == name {
        return false;
    }
    let namesakes = source.types.iter().filter(|it| it.name == name).count()
        + source.named(name).filter(|it| it.owner.is_none()).count();
    let mut imports = source.imports_of(home.krate, &home.module);
    let is_foreign_here = imports.any(|it| it.name == name && it.path.starts_with("std::"));
    namesakes != 1 || is_foreign_here || !source.has_in_scope(home.krate, &home.module, name)
}

/// A trait is used through its methods, and a glob through anything.
pub fn is_needed(import: &str, code: &str, source: &Source) -> bool {
    let (name, words) = (imported_name(import), code::words(code));
    let is_used = |name: &str| words.iter().any(|word| word.name == name);
    let is_foreign_trait =
        STANDARD_TRAITS.contains(&name) && import.contains("std::") || name.ends_with("Ext");
    ["*", "_"].contains(&name)
        || is_foreign_trait
        || is_used(name)
        || name == "TimeZone" && is_used("with_ymd_and_hms")
        || source.functions.iter().any(|it| it.trait_name().as_deref() == Some(name) && is_used(&it.name))
}

impl Draft<'_> {
    /// The imports that can stand at the top of the module, each with the form that it takes there.
    pub(super) fn module_imports(
        &self,
        lines: &[String],
        all: &BTreeSet<(&Scope, String)>,
    ) -> Vec<(String, String)> {
        let Place { scope, new_module, conditions, .. } = &self.place;
        let is_bare = lines.iter().any(|it| it.starts_with("extern crate"));
        let is_free = |import: &&String| {
            let name = imported_name(import);
            let has_rival =
                all.iter().any(|(other, it)| *other == scope && imported_name(it) == name && it != *import);
            let is_named = |it: &Function| {
                code::words(&it.body).iter().any(|word| word.name == name && word.qualifier.is_none())
            };
            let is_taken = self.source.has_in_scope(scope.krate, &scope.module, name)
                || self.source.functions.iter().any(|it| it.scope == *scope && is_named(it));
            name != "*" && !has_rival && !is_taken
        };
        let from_parent = format!("use crate::{}", parent(&scope.module).unwrap_or_default());
        let at_top = |import: &String| match import.strip_prefix(&from_parent) {
            Some(name) if new_module.is_some() && !name.contains("::") => {
                (import.clone(), "use super::*;".into())
            }
            Some(name) if !name.contains("::") && !scope.module.is_empty() => {
                (import.clone(), format!("use super::{name}"))
            }
            _ => (import.clone(), import.clone()),
        };
        let has_top = new_module.is_some() || self.end_of_imports().is_some();
        let can_move =
            |line: &&String| line.starts_with("use ") && !(is_bare && line.starts_with("use std::"));
        let imports = lines.iter().filter(can_move).filter(|_| has_top && conditions.is_empty());
        imports.filter(is_free).map(at_top).collect()
    }

    pub(super) fn end_of_imports(&self) -> Option<u32> {
        self.source.modules.get(&(self.place.scope.krate, self.place.scope.module.clone()))?.end_of_imports
    }
}
