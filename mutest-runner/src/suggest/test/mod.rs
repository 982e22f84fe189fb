//! The text of a suggested test.

mod expected;
mod name;
mod rustfmt;

pub use expected::viewed;
pub use rustfmt::Formatter;

use super::{code, plan::Place, search::Find, sketch::Snippet};
use crate::suggest::crates::Crate;
use mutest_core::{mutant::Id, switch::trial::View};

/// Starts the comment above a suggested test, by which it is known again.
pub const KILLS: &str = "// Kills ";
const IDS_PER_LINE: usize = 6;

pub struct Draft {
    pub place: Place,
    pub name: String,
    /// Says nothing of the result.
    pub blind_name: String,
    pub snippet: Snippet,
    pub view: View,
    /// Lints that the test cannot help setting off.
    pub allowed: Vec<String>,
    /// The ways of writing the assertion that are still to be tried.
    pub assertions: Vec<String>,
    imports: Vec<String>,
}

impl Draft {
    /// `is_taken` tells the names that the file has already.
    pub fn new(find: &Find, snippet: Snippet, place: &Place, is_taken: impl Fn(&str) -> bool) -> Self {
        let (observed, type_name) = &find.observed;
        let free = |name: String| {
            let names = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}_case_{number}")));
            names.into_iter().find(|name| !is_taken(name)).unwrap_or_default()
        };
        let call = name::of_call(&snippet);
        Self {
            place: place.clone(),
            name: free(format!("{call}_{}", name::of_result(find.view, observed))),
            blind_name: free(format!("{call}_is_as_specified")),
            assertions: expected::assertions(&snippet.subject, find.view, observed, type_name),
            view: find.view,
            snippet,
            allowed: Vec::new(),
            imports: Vec::new(),
        }
    }

    /// The statements before the assertion.
    fn setup(&self) -> impl Iterator<Item = &String> {
        self.imports.iter().chain(self.snippet.setup.iter().map(|statement| &statement.code))
    }

    /// A statement that becomes empty is removed.
    pub fn edit_setup(&mut self, edit: impl Fn(&str) -> String) {
        let steps = self.snippet.setup.iter_mut().map(|statement| &mut statement.code);
        self.imports.iter_mut().chain(steps).for_each(|code| *code = edit(code));
        self.imports.retain(|code| !code.is_empty());
        self.snippet.setup.retain(|statement| !statement.code.is_empty());
    }

    /// Call it whenever the assertion changes.
    pub fn import_for(&mut self, krate: &Crate) {
        self.imports.clear();
        self.imports = standard_imports(krate, &self.code());
    }

    /// The calls, without the imports.
    pub fn input(&self) -> String {
        let steps = self.snippet.setup.iter().filter(|it| !it.code.starts_with("use "));
        String::from_iter(steps.flat_map(|it| [&it.code, " "])) + &self.snippet.subject
    }

    pub fn code(&self) -> String {
        self.function(&self.name, &format!("// Observed, not specified.\n    {}", self.assertions[0]))
    }

    pub fn blind_code(&self) -> String {
        let (subject, borrow) =
            (&self.snippet.subject, if code::is_place(&self.snippet.subject) { "&" } else { "" });
        let what = match self.view {
            View::Display | View::Error | View::Success => "how `_result` reads",
            View::Items => "what `_result` yields",
            _ => "what `_result` is",
        };
        let ending = format!(
            "let _result = {borrow}{subject};\n    todo!(\"assert {what}, from the specification\");"
        );
        self.function(&self.blind_name, &ending)
    }

    fn function(&self, name: &str, ending: &str) -> String {
        let conditions = String::from_iter(self.place.conditions.iter().map(|it| format!("#[cfg({it})]\n")));
        let allowed = String::from_iter(self.allowed.iter().map(|lint| format!("#[allow({lint})]\n")));
        let setup = String::from_iter(self.setup().map(|statement| format!("    {statement}\n")));
        format!("#[test]\n{conditions}{allowed}fn {name}() {{\n{setup}    {ending}\n}}\n")
    }
}

pub fn kills_comment(kills: &[Id]) -> String {
    let lines = kills.chunks(IDS_PER_LINE).map(|ids| Vec::from_iter(ids.iter().map(Id::to_string)).join(" "));
    format!("{KILLS}{}\n", Vec::from_iter(lines).join("\n// "))
}

/// What code in a `no_std` crate must bring into scope to use the usual prelude.
pub fn standard_imports(krate: &Crate, code: &str) -> Vec<String> {
    let root = krate.files.iter().find(|file| file.module.is_empty());
    let is_bare = root
        .is_some_and(|root| root.text.lines().any(|line| line.starts_with("#![") && line.contains("no_std")));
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
    let names =
        Vec::from_iter(code::words(code).into_iter().filter(|it| it.qualifier.is_none()).map(|it| it.name));
    let uses = Vec::from_iter(
        paths.iter().filter(|(name, _)| names.contains(name)).map(|(_, it)| format!("use std::{it};")),
    );
    let is_needed = !uses.is_empty() || names.contains(&"std");
    is_needed.then(|| "extern crate std;".to_owned()).into_iter().chain(uses).collect()
}
