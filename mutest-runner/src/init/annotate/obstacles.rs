//! What would stop a crate from compiling, or change what its tests do, once it is annotated.

use super::{Crate, is_main, words};
use crate::index::tree::{self, Module};
use syn::{Item, ItemMod};

/// Beside the dependencies, an import can start with these.
const BUILT_IN: &str = "core std alloc test proc_macro bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
const USES_OF_MAIN: [&str; 5] = [" main ()", "(main ()", "= main ;", "super :: main ", "crate :: main "];

/// Why the crate with this root cannot take the harness's `main`.
pub fn to_harness(krate: &Crate, root: &syn::File) -> Option<&'static str> {
    if root.attrs.iter().any(|attribute| attribute.path().is_ident("cfg")) {
        return Some("the harness needs a `main` in every build, and `#![cfg]` can remove it");
    }
    let has_main = root.items.iter().any(is_main);
    let imports = imports(&krate.tree.modules[0]);
    let imports_main = imports.iter().any(|it| it.split([' ', '{', '}']).any(|word| word == "main"));
    let may_have_main = has_main || imports.iter().any(|it| it.contains('*'));
    let is_taken = krate.is_binary != has_main || imports_main || may_have_main && tests_use_main(krate);
    is_taken.then_some("the harness brings its own `main`, which cannot take the place of this crate's")
}

fn tests_use_main(krate: &Crate) -> bool {
    let modules = krate.tree.modules.iter();
    let items = modules.flat_map(|module| module.items.iter().map(move |item| (module, item)));
    let mut tests = items.filter(|(module, item)| module.test_only || tree::is_test_only(item));
    tests.any(|(_, item)| USES_OF_MAIN.iter().any(|it| words(item).contains(it)))
}

/// Whether only its items can be annotated. A module that comes from a macro may hide no other name from an
/// import, and no path leads to the macros that it exports.
pub fn to_whole_module(krate: &Crate, parent: &[String], module: &ItemMod) -> bool {
    let (name, modules) = (module.ident.to_string(), &krate.tree.modules);
    let imports = Vec::from_iter(modules.iter().filter(|it| it.path == parent).flat_map(imports));
    let is_imported_from =
        imports.iter().any(|it| it.trim_start_matches('{').starts_with(&format!("{name} ")));
    let hides_crate = krate.dependencies.contains(&name) || BUILT_IN.split(' ').any(|it| it == name);
    let has_namesake =
        modules.iter().any(|it| it.path.last() == Some(&name) && it.path[..it.path.len() - 1] != *parent);
    let may_bring_namesake = |import: &String| {
        let is_foreign = krate.dependencies.iter().any(|it| import.starts_with(&format!("{it} ")));
        import.contains('*') && (has_namesake || is_foreign)
    };
    let exports_macro = module.content.is_some() && words(module).contains("[macro_export");
    hides_crate && is_imported_from || imports.iter().any(may_bring_namesake) || exports_macro
}

/// The words of each, without its `use`.
fn imports(module: &Module) -> Vec<String> {
    let tree = |item: &Item| if let Item::Use(import) = item { Some(words(&import.tree)) } else { None };
    module.items.iter().filter_map(tree).collect()
}
