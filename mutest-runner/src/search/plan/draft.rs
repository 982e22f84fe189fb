//! A snippet while it is being written: its statements, variables and imports.

use super::api::Api;
use crate::search::{
    sketch::Statement,
    source::{Function, Scope, Variables, parent},
};
use std::collections::BTreeSet;

/// Of constructors that need other constructed values.
const DEEPEST: usize = 3;

/// The statements so far of one snippet.
#[derive(Clone)]
pub struct Draft<'a> {
    pub api: &'a Api<'a>,
    /// Where the snippet will stand.
    pub home: Scope,
    /// Chooses among the ways of making a value.
    pub variant: usize,
    pub imports: BTreeSet<String>,
    pub setup: Vec<Statement>,
    pub variables: Vec<String>,
    /// The variables of a test that it goes on from.
    pub at_hand: Variables,
    /// What that test passes for each type parameter.
    pub generics: Vec<(String, String)>,
    /// The functions whose arguments are being written.
    pub makers: Vec<&'a Function>,
    /// What stands wherever a number is needed.
    pub number: u8,
    /// It may add no statement.
    pub is_one_expression: bool,
    pub depth: usize,
}

impl<'a> Draft<'a> {
    pub fn new(api: &'a Api<'a>, home: &Scope, variant: usize) -> Self {
        let (imports, setup, variables, at_hand, generics, makers) = Default::default();
        Self {
            api,
            home: home.clone(),
            variant,
            imports,
            setup,
            variables,
            at_hand,
            generics,
            makers,
            number: 1,
            is_one_expression: false,
            depth: 0,
        }
    }

    pub fn in_one_expression(api: &'a Api<'a>, home: &Scope) -> Self {
        Self { is_one_expression: true, ..Self::new(api, home, 0) }
    }

    /// Leaves no trace if it fails.
    pub fn attempt<T>(&mut self, write: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut draft = self.clone();
        write(&mut draft).inspect(|_| *self = draft)
    }

    pub fn deeper(&mut self, write: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        self.depth += 1;
        let written = (self.depth <= DEEPEST + 1).then(|| write(self)).flatten();
        self.depth -= 1;
        written
    }

    /// The variable that holds the value, named after the last word of its type.
    pub fn variable(&mut self, value: String, type_name: &str, mutable: bool) -> String {
        let name = if self.is_one_expression || self.variables.contains(&value) {
            value
        } else {
            let type_name = type_name.trim_end_matches("Mut");
            let word = type_name[type_name.rfind(char::is_uppercase).unwrap_or(0)..].to_lowercase();
            let word = if word.len() > 1 && syn::parse_str::<syn::Ident>(&word).is_ok() {
                word
            } else {
                "value".into()
            };
            let names = [
                word.clone(),
                if self.api.is_function(&word, &self.home) && !self.variables.contains(&format!("the_{word}"))
                {
                    format!("the_{word}")
                } else {
                    "other".into()
                },
            ]
            .into_iter()
            .chain((2..).map(|it| format!("{word}{it}")));
            let is_free =
                |name: &String| !self.variables.contains(name) && !self.api.is_function(name, &self.home);
            let name = names.into_iter().find(is_free).unwrap_or_default();
            self.setup.push(Statement::fixed(format!("let {name} = {value};")));
            self.variables.push(name.clone());
            name
        };
        let definition = format!("let {name} ");
        for statement in self.setup.iter_mut().filter(|it| mutable && it.code.starts_with(&definition)) {
            statement.code.insert_str(4, "mut ");
        }
        name
    }

    /// The code of a variable that has only just been defined, in its place, so that calls form a chain.
    pub fn taken_back(&mut self, variable: String) -> String {
        let definition = self.setup.last().and_then(|it| it.code.strip_prefix(&format!("let {variable} = ")));
        let Some(value) = definition.map(|it| it.trim_end_matches(';').to_owned()) else { return variable };
        self.setup.pop();
        self.variables.retain(|it| *it != variable);
        value
    }

    /// Brings an item into scope, and gives the path to write.
    pub fn import(&mut self, item: &Scope, name: &str) -> Option<String> {
        let source = self.api.source;
        // A test that is named after a function hides it.
        if source.named(name).any(|it| it.is_test && it.scope == self.home) {
            let above = parent(&self.home.module).filter(|it| source.has_in_scope(self.home.krate, it, name));
            return above.map(|_| format!("super::{name}"));
        }
        self.imports.extend(source.import(item, name, &self.home)?);
        Some(name.into())
    }
}
