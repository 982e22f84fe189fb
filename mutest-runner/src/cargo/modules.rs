//! Finds the files of a crate by following its `mod` declarations.

use mutest_core::paths::normalize;
use mutest_core::source::{self, Attributes, ModuleDeclaration, TestFunction, outline};
use std::{
    fs,
    path::{Path, PathBuf},
};

pub struct Module {
    pub file: PathBuf,
    pub text: String,
    /// From the crate's root, with `::` after each name.
    pub prefix: String,
    /// Of its own declaration and those above it.
    pub attributes: Attributes,
    pub tests: Vec<TestFunction>,
    /// Why it could not be read as Rust.
    pub error: Option<source::Error>,
}

/// A file that is missing or is not text is left for the compiler to complain of, if it is built at all.
pub fn of_crate(root: &Path, name: &dyn Fn(&Path) -> String) -> Vec<Module> {
    let mut modules = Vec::new();
    load(normalize(root), true, String::new(), Attributes::default(), &mut Vec::new(), name, &mut modules);
    modules
}

fn load(
    file: PathBuf,
    owns_its_folder: bool,
    prefix: String,
    mut attributes: Attributes,
    ancestors: &mut Vec<PathBuf>,
    name: &dyn Fn(&Path) -> String,
    modules: &mut Vec<Module>,
) {
    let (Ok(text), false) = (fs::read_to_string(&file), ancestors.contains(&file)) else { return };
    let (outline, error) = match outline(&text, &name(&file)) {
        Ok(outline) => (outline, None),
        Err(error) => (Default::default(), Some(error)),
    };
    inherit(&mut attributes, &outline.attributes);
    ancestors.push(file.clone());
    for declaration in &outline.modules {
        let mut inherited = attributes.clone();
        let mut prefix = prefix.clone();
        let enclosing = declaration.inside.iter().map(|(name, attributes)| (name, attributes));
        for (name, attributes) in enclosing.chain([(&declaration.name, &declaration.attributes)]) {
            inherit(&mut inherited, attributes);
            prefix += &format!("{name}::");
        }
        for (child, owns_its_folder, condition) in candidates(&file, owns_its_folder, declaration) {
            let mut inherited = inherited.clone();
            inherited.conditions.extend(condition);
            load(normalize(&child), owns_its_folder, prefix.clone(), inherited, ancestors, name, modules);
        }
    }
    ancestors.pop();
    modules.push(Module { file, text, prefix, attributes, tests: outline.tests, error });
}

fn inherit(inner: &mut Attributes, outer: &Attributes) {
    inner.conditions.extend_from_slice(&outer.conditions);
    inner.test_only |= outer.test_only;
    inner.skipped |= outer.skipped;
}

/// Each file that a declaration may mean, whether its children sit beside it, and under what condition.
fn candidates(
    file: &Path,
    owns_its_folder: bool,
    declaration: &ModuleDeclaration,
) -> Vec<(PathBuf, bool, Option<String>)> {
    let beside = file.parent().unwrap_or(file);
    let mut folder = if owns_its_folder { beside.to_owned() } else { file.with_extension("") };
    for (depth, (name, attributes)) in declaration.inside.iter().enumerate() {
        folder = match attributes.paths.first() {
            Some((_, path)) if depth == 0 => beside.join(path),
            Some((_, path)) => folder.join(path),
            None => folder.join(name),
        };
    }
    let base = if declaration.inside.is_empty() { beside } else { &folder };
    let paths = &declaration.attributes.paths;
    let mut candidates: Vec<_> =
        paths.iter().map(|(condition, path)| (base.join(path), true, condition.clone())).collect();
    if let Some(conditions) =
        paths.iter().map(|(condition, _)| condition.as_deref()).collect::<Option<Vec<_>>>()
    {
        let otherwise = Some(format!("not(any({}))", conditions.join(", ")));
        candidates.push((folder.join(format!("{}.rs", declaration.name)), false, otherwise.clone()));
        candidates.push((folder.join(&declaration.name).join("mod.rs"), true, otherwise));
    }
    candidates
}
