//! Finds the files of a crate by following its `mod` declarations.

use super::{Attributes, Error, ModuleDeclaration, Outline, outline};
use crate::paths::{folder_of, normalize};
use std::path::{Path, PathBuf};

/// A module that has a file of its own.
pub struct Module {
    pub file: PathBuf,
    pub text: String,
    /// From the crate's root, with `::` after each name.
    pub prefix: String,
    /// Of its own declaration and those above it.
    pub attributes: Attributes,
    pub outline: Outline,
    /// One for each of the outline's module declarations.
    pub declared: Vec<Declared>,
    /// Why it could not be read as Rust.
    pub error: Option<Error>,
}

/// Where a `mod name;` leads.
pub struct Declared {
    /// The folder in which the compiler starts to look for its file.
    pub folder: PathBuf,
    /// Indices into the crate's modules. `cfg_attr` can give it several files.
    pub modules: Vec<usize>,
}

/// The root comes first. A file that is missing or is not text is left for the compiler to complain of,
/// if it is built at all. `name` gives a file's name in messages.
pub fn of_crate(root: &Path, name: &dyn Fn(&Path) -> String) -> Vec<Module> {
    read_crate(root, &|file| std::fs::read_to_string(file).ok(), name)
}

pub fn read_crate(
    root: &Path,
    read: &dyn Fn(&Path) -> Option<String>,
    name: &dyn Fn(&Path) -> String,
) -> Vec<Module> {
    let mut walk = Walk { read, name, ancestors: Vec::new(), modules: Vec::new() };
    let root = Candidate { file: root.into(), owns_its_folder: true, condition: None };
    walk.load(root, "", Attributes::default());
    walk.modules
}

struct Walk<'a> {
    read: &'a dyn Fn(&Path) -> Option<String>,
    name: &'a dyn Fn(&Path) -> String,
    ancestors: Vec<PathBuf>,
    modules: Vec<Module>,
}

/// A file that a declaration may mean.
struct Candidate {
    file: PathBuf,
    /// Its children sit beside it.
    owns_its_folder: bool,
    condition: Option<String>,
}

impl Walk<'_> {
    fn load(&mut self, candidate: Candidate, prefix: &str, mut attributes: Attributes) -> Option<usize> {
        let file = normalize(&candidate.file);
        let text = (self.read)(&file).filter(|_| !self.ancestors.contains(&file))?;
        let (outline, error) = match outline(&text, &(self.name)(&file)) {
            Ok(outline) => (outline, None),
            Err(error) => (Outline::default(), Some(error)),
        };
        attributes.conditions.extend(candidate.condition.clone());
        attributes.inherit(&outline.attributes);
        let index = self.modules.len();
        self.ancestors.push(file.clone());
        self.modules.push(Module {
            file: file.clone(),
            text,
            prefix: prefix.into(),
            attributes: attributes.clone(),
            outline: Outline::default(),
            declared: Vec::new(),
            error,
        });
        for declaration in &outline.modules {
            let mut inherited = attributes.clone();
            inherited.inherit(&declaration.attributes);
            let names = declaration.inside.iter().map(|(name, _)| name).chain([&declaration.written_name]);
            let prefix = names.fold(prefix.to_owned(), |prefix, name| prefix + name + "::");
            let (folder, candidates) = candidates(&candidate, declaration);
            let modules = candidates.into_iter().filter_map(|it| self.load(it, &prefix, inherited.clone()));
            let declared = Declared { folder: normalize(&folder), modules: modules.collect() };
            self.modules[index].declared.push(declared);
        }
        self.modules[index].outline = outline;
        self.ancestors.pop();
        Some(index)
    }
}

/// With the folder in which the search starts.
fn candidates(parent: &Candidate, declaration: &ModuleDeclaration) -> (PathBuf, Vec<Candidate>) {
    let file = normalize(&parent.file);
    let beside = folder_of(&file);
    let mut folder = if parent.owns_its_folder { beside.to_owned() } else { file.with_extension("") };
    for (depth, (name, attributes)) in declaration.inside.iter().enumerate() {
        folder = match attributes.paths.first() {
            Some((_, path)) if depth == 0 => beside.join(path),
            Some((_, path)) => folder.join(path),
            None => folder.join(name.trim_start_matches("r#")),
        };
    }
    let base = if declaration.inside.is_empty() { beside } else { &folder };
    let paths = &declaration.attributes.paths;
    let mut found: Vec<_> =
        paths.iter().map(|(condition, path)| (base.join(path), true, condition.clone())).collect();
    if let Some(conditions) =
        paths.iter().map(|(condition, _)| condition.as_deref()).collect::<Option<Vec<_>>>()
    {
        let otherwise = Some(format!("not(any({}))", conditions.join(", ")));
        found.push((folder.join(format!("{}.rs", declaration.name)), false, otherwise.clone()));
        found.push((folder.join(&declaration.name).join("mod.rs"), true, otherwise));
    }
    let candidate = |(file, owns_its_folder, condition)| Candidate { file, owns_its_folder, condition };
    (if paths.is_empty() { &folder } else { base }.into(), found.into_iter().map(candidate).collect())
}
