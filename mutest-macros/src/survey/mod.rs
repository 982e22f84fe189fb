//! What the crate's files declare. A macro is handed only its own input, so this reads them from disk.
//!
//! It goes by tokens rather than syntax, to see into macro calls such as `cfg_if!` and `proptest!`.

mod attributes;

use crate::compiler::Compiler;
use attributes::Attributes;
use mutest_core::paths;
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::OnceLock,
};

#[derive(Default)]
pub struct Survey {
    pub modules: Vec<FileModule>,
    pub tests: Vec<TestFunction>,
    /// The crate has `#[macro_use] extern crate mutest`.
    pub shadows_test: bool,
    /// The files that have `use mutest::test`.
    pub importing_test: Vec<PathBuf>,
    /// Some macro or attribute, by its name, may generate tests that are not marked with a plain `#[test]`.
    pub generates_tests: bool,
}

/// A `mod name;`.
pub struct FileModule {
    pub place: Place,
    /// The folder in which the compiler starts to look for its file.
    pub folder: PathBuf,
    /// Its file and those of its submodules, less those that only tests build.
    pub files: Vec<ModuleFile>,
}

#[derive(Clone)]
pub struct ModuleFile {
    pub path: PathBuf,
    /// A `skip` attribute outside the file covers it.
    pub skipped: bool,
}

/// A function with an attribute whose name suggests a test.
pub struct TestFunction {
    pub place: Place,
    /// The paths of those attributes, without a leading `::`.
    pub attributes: Vec<String>,
    pub is_async: bool,
    /// The `cfg` predicates around it.
    pub conditions: Vec<String>,
}

pub struct Place {
    pub file: PathBuf,
    pub line: usize,
    pub name: String,
}

impl Survey {
    pub fn of(compiler: &Compiler) -> &'static Self {
        static SURVEY: OnceLock<Survey> = OnceLock::new();
        SURVEY.get_or_init(|| {
            let Some(root) = compiler.crate_root() else { return Self::default() };
            reading_text(|| {
                let mut walk = Walk::default();
                walk.file(&root, paths::folder_of(&root), &Inherited::default());
                walk.survey
            })
        })
    }
}

/// Within `read`, tokens parsed from text know their place in that text. They must not outlive it.
pub fn reading_text<T>(read: impl FnOnce() -> T) -> T {
    proc_macro2::fallback::force();
    let result = read();
    proc_macro2::fallback::unforce();
    result
}

#[derive(Default)]
struct Walk {
    survey: Survey,
    /// A file module is declared twice, plainly and in `mutate_file!`, but is read once.
    tokens: HashMap<PathBuf, TokenStream>,
    open: Vec<PathBuf>,
}

#[derive(Clone)]
struct Scope<'a> {
    file: &'a Path,
    /// Where `mod name;` is looked for.
    children: PathBuf,
    /// Where a `#[path]` starts.
    base: PathBuf,
    inherited: Inherited,
}

/// What the attributes around some code say of it.
#[derive(Clone, Default)]
struct Inherited {
    conditions: Vec<String>,
    skipped: bool,
}

impl Walk {
    /// Returns the production files at and below `file`.
    fn file(&mut self, file: &Path, children: &Path, inherited: &Inherited) -> Vec<ModuleFile> {
        if !file.is_file() || self.open.iter().any(|open| open == file) {
            return Vec::new();
        }
        // The compiler reports a file that cannot be read.
        let read = || fs::read_to_string(file).ok()?.trim_start_matches('\u{feff}').parse().ok();
        let tokens = self.tokens.entry(file.into()).or_insert_with(|| read().unwrap_or_default()).clone();
        let base = paths::folder_of(file).into();
        self.open.push(file.into());
        let scope = Scope { file, children: children.into(), base, inherited: inherited.clone() };
        let below = self.items(tokens, scope);
        self.open.pop();
        std::iter::once(ModuleFile { path: file.into(), skipped: inherited.skipped }).chain(below).collect()
    }

    fn items(&mut self, tokens: TokenStream, mut scope: Scope) -> Vec<ModuleFile> {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let (mut files, mut attributes, mut start) = (Vec::new(), Attributes::default(), 0);
        for (index, token) in tokens.iter().enumerate() {
            let before = &tokens[start..index];
            let found = match (before, token) {
                ([.., hash], TokenTree::Group(group)) if is(hash, "#") => {
                    attributes.add(group.stream());
                    self.survey.generates_tests |=
                        attributes.names.iter().any(|name| may_generate_tests(name));
                    continue;
                }
                ([hash, bang], TokenTree::Group(group)) if is(hash, "#") && is(bang, "!") => {
                    let mut inner = Attributes::default();
                    inner.add(group.stream());
                    scope = scope.under(&inner);
                    Vec::new()
                }
                ([.., word], TokenTree::Ident(name)) if is(word, "fn") => {
                    self.function(name, before, &attributes, &scope);
                    continue;
                }
                ([.., word, dollar], TokenTree::Ident(name)) if is(word, "fn") && is(dollar, "$") => {
                    self.function(name, before, &attributes, &scope);
                    continue;
                }
                ([.., word, TokenTree::Ident(name)], end) if is(word, "mod") && is(end, ";") => {
                    self.file_module(name, &attributes, &scope)
                }
                (_, end) if is(end, ";") => {
                    self.import(before, &attributes, &scope);
                    Vec::new()
                }
                ([.., word, TokenTree::Ident(name)], TokenTree::Group(group)) if is(word, "mod") => {
                    let folder = match attributes.paths.first() {
                        Some(path) => scope.base.join(path),
                        None => scope.children.join(unraw(name)),
                    };
                    let inside = Scope { children: folder.clone(), base: folder, ..scope.under(&attributes) };
                    self.items(group.stream(), inside)
                }
                ([.., TokenTree::Ident(name), bang], TokenTree::Group(group)) if is(bang, "!") => {
                    self.survey.generates_tests |= may_generate_tests(&name.to_string());
                    self.items(group.stream(), scope.under(&attributes))
                }
                ([.., colon], TokenTree::Group(_)) if is(colon, ":") => continue,
                (_, TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
                    self.items(group.stream(), scope.under(&attributes))
                }
                (_, TokenTree::Group(group)) => {
                    files.extend(self.items(group.stream(), scope.clone()));
                    continue;
                }
                _ => continue,
            };
            if !attributes.test_only {
                files.extend(found);
            }
            (attributes, start) = (Attributes::default(), index + 1);
        }
        files
    }

    fn file_module(&mut self, name: &Ident, attributes: &Attributes, scope: &Scope) -> Vec<ModuleFile> {
        let inherited = scope.under(attributes).inherited;
        let mut files = Vec::new();
        for path in &attributes.paths {
            let file = paths::normalize(&scope.base.join(path));
            files.extend(self.file(&file, paths::folder_of(&file), &inherited));
        }
        if files.is_empty() {
            let children = paths::normalize(&scope.children.join(unraw(name)));
            for file in [children.with_extension("rs"), children.join("mod.rs")] {
                files.extend(self.file(&file, &children, &inherited));
            }
        }
        let folder =
            paths::normalize(if attributes.paths.is_empty() { &scope.children } else { &scope.base });
        self.survey.modules.push(FileModule { place: scope.place(name), folder, files: files.clone() });
        files
    }

    fn function(&mut self, name: &Ident, before: &[TokenTree], attributes: &Attributes, scope: &Scope) {
        let names = attributes.names.iter().filter(|name| suggests_test(name));
        let test = TestFunction {
            place: scope.place(name),
            attributes: names.cloned().collect(),
            is_async: before.iter().any(|token| is(token, "async")),
            conditions: scope.under(attributes).inherited.conditions,
        };
        self.survey.tests.extend(Some(test).filter(|test| !test.attributes.is_empty()));
    }

    fn import(&mut self, item: &[TokenTree], attributes: &Attributes, scope: &Scope) {
        let has = |word| item.iter().any(|token| is(token, word));
        if !has("mutest") {
            return;
        }
        self.survey.shadows_test |= has("extern") && attributes.names.iter().any(|name| name == "macro_use");
        let names_test = |token: &TokenTree| match token {
            TokenTree::Group(list) => list.stream().into_iter().any(|token| is(&token, "test")),
            token => is(token, "test"),
        };
        if has("use") && item.last().is_some_and(names_test) {
            self.survey.importing_test.push(scope.file.into());
        }
    }
}

impl Scope<'_> {
    fn under(&self, attributes: &Attributes) -> Self {
        let mut scope = self.clone();
        scope.inherited.conditions.extend_from_slice(&attributes.conditions);
        scope.inherited.skipped |= attributes.skipped;
        scope
    }

    fn place(&self, name: &Ident) -> Place {
        Place { file: self.file.into(), line: name.span().start().line, name: name.to_string() }
    }
}

impl TestFunction {
    /// Whether it ends up with a plain `#[test]`, which `#[macro_use]` can claim.
    pub fn is_plain(&self) -> bool {
        !self.is_async && !self.attributes.iter().any(|name| may_generate_tests(name))
    }
}

fn may_generate_tests(path: &str) -> bool {
    let known = [
        "test",
        "mutest::test",
        "proptest",
        "rstest",
        "rstest::rstest",
        "quickcheck",
        "quickcheck_macros::quickcheck",
    ];
    suggests_test(path) && !known.contains(&path)
}

fn suggests_test(attribute: &str) -> bool {
    let name = attribute.rsplit("::").next().unwrap_or(attribute);
    name.contains("test") || name == "quickcheck"
}

pub fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        _ => false,
    }
}

fn unraw(name: &Ident) -> String {
    syn::ext::IdentExt::unraw(name).to_string()
}
