//! What the workspace's crates define, as far as syntax shows it.

mod calls;
mod crates;
mod effects;
mod imports;
mod reading;
mod types;

pub use crate::index::type_name;
pub use calls::Calls;
pub use crates::{Crate, CrateFile};
pub use imports::{imported, parent};
pub use reading::ends_line;
pub use types::{Ty, Variables, receiver};

use crate::search::code;
use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap, HashSet},
    ops::RangeInclusive,
};
use syn::{Generics, Item, Signature, Type};

/// Its syntax outlives [`code::forget_parsed`], so what needs a place in a file is taken as it is read.
#[derive(Default)]
pub struct Source {
    pub crates: Vec<Crate>,
    pub functions: Vec<Function>,
    pub types: Vec<Definition<Item>>,
    pub macros: Vec<Definition<String>>,
    /// Constants and statics, with the code of their values.
    pub constants: Vec<Definition<String>>,
    /// The constants again, and those of types, by which a type that has no constructor can be had.
    pub ready_values: Vec<Definition<ReadyValue>>,
    /// With their code from `static` up to the value.
    pub statics: Vec<Definition<String>>,
    /// With the type that each is for, by the trait's name.
    pub implementations: Vec<Definition<Type>>,
    /// By crate and path.
    pub modules: BTreeMap<(usize, String), Module>,
    by_name: HashMap<String, Vec<usize>>,
    named_types: RefCell<HashMap<String, Ty>>,
    memo: RefCell<Memo>,
}

/// By what is looked up, and for which module.
type Memo = HashMap<(String, Scope), Option<Vec<String>>>;

/// Where something is written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scope {
    pub krate: usize,
    pub file: String,
    /// From the crate's root, with `::` after each name.
    pub module: String,
    /// How many inline modules are around it.
    pub depth: usize,
    pub test_only: bool,
}

pub struct Definition<T> {
    pub scope: Scope,
    pub name: String,
    pub is_public: bool,
    pub content: T,
    /// The traits that a type derives.
    derived: Vec<String>,
}

/// Its definition has the name to import, which for an associated constant is that of its type.
pub struct ReadyValue {
    pub code: String,
    pub ty: Ty,
}

#[derive(Default)]
pub struct Module {
    pub is_public: bool,
    pub imports: Vec<Import>,
    /// The line on which its last `use` ends, if another can follow there. Only a module of tests has one.
    pub end_of_imports: Option<u32>,
    /// The types that its tests name without importing them themselves.
    types_in_use: HashSet<String>,
}

pub struct Import {
    /// A glob's is `module::*`.
    pub name: String,
    pub path: String,
    pub is_public: bool,
}

#[derive(Clone)]
pub struct Function {
    pub scope: Scope,
    pub name: String,
    pub is_public: bool,
    pub is_deprecated: bool,
    pub is_test: bool,
    /// As they are written, but for comments, `cfg`s and those that set lints.
    pub attributes: Vec<String>,
    /// Those of each parameter, as they are written.
    pub parameter_attributes: Vec<Vec<String>>,
    pub docs: String,
    pub signature: Signature,
    pub owner: Option<Owner>,
    /// The `cfg` predicates on it and its `impl`.
    pub conditions: Vec<String>,
    /// With its braces.
    pub body: String,
    /// The line of its opening brace.
    pub body_line: u32,
    pub lines: RangeInclusive<u32>,
    /// Nothing but a comment follows it on its last line.
    pub ends_its_line: bool,
}

/// The `impl` around a function.
#[derive(Clone)]
pub struct Owner {
    pub self_type: Type,
    pub generics: Generics,
    pub implements: Option<syn::Path>,
}

impl Function {
    /// It has no parameters and stands on no line.
    pub fn blank(scope: &Scope) -> Self {
        Self {
            scope: scope.clone(),
            name: String::new(),
            is_public: true,
            is_deprecated: false,
            is_test: false,
            attributes: Vec::new(),
            parameter_attributes: Vec::new(),
            docs: String::new(),
            signature: syn::parse_quote!(fn default() -> Self),
            owner: None,
            conditions: Vec::new(),
            body: "{}".into(),
            body_line: 0,
            lines: 0..=0,
            ends_its_line: false,
        }
    }

    pub fn holds(&self, file: &str, line: u32) -> bool {
        self.lines.contains(&line) && self.scope.file == file
    }

    pub fn is_async(&self) -> bool {
        self.signature.asyncness.is_some()
    }

    pub fn documents_panic(&self) -> bool {
        let docs = self.docs.to_lowercase();
        ["# panic", "panics", "will panic"].iter().any(|it| docs.contains(it))
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|it| it.trim_start_matches("#[").starts_with(name))
    }

    pub fn consumes_receiver(&self) -> bool {
        self.signature.receiver().is_some_and(|it| !matches!(it.kind, syn::ReceiverKind::Reference(..)))
    }

    pub fn owner_name(&self) -> Option<String> {
        type_name(&self.owner.as_ref()?.self_type)
    }

    pub fn trait_name(&self) -> Option<String> {
        self.owner.as_ref()?.implements.as_ref().map(code::name_of)
    }

    pub fn changes_receiver(&self) -> bool {
        self.signature
            .receiver()
            .is_some_and(|it| matches!(it.kind, syn::ReceiverKind::Reference(_, _, Some(_))))
    }
}

/// The one of that name which is nearest to a scope.
pub fn nearest<'a, T>(all: &'a [Definition<T>], name: &str, to: &Scope) -> Option<&'a Definition<T>> {
    all.iter().filter(|it| it.name == name).min_by_key(|it| it.scope.distance(to))
}

impl Scope {
    pub fn distance(&self, other: &Self) -> [bool; 3] {
        [self.krate != other.krate, self.file != other.file, self.module != other.module]
    }
}

impl Source {
    /// Takes over the method at this line of a later version, if it is a trait's and this version has that trait
    /// for its type too, by a derive or with the method left to the trait. Gives the file and line that it has here.
    pub fn adopt_method(&mut self, later: &Self, file: &str, line: u32) -> Option<(String, u32)> {
        let method = later.functions.iter().find(|it| it.holds(file, line))?;
        let owner = nearest(&self.types, &method.owner_name()?, &method.scope)?;
        if !self.implements(owner, &method.trait_name()?) {
            return None;
        }
        let adopted = Function { scope: owner.scope.clone(), body_line: 0, lines: 0..=0, ..method.clone() };
        self.by_name.entry(adopted.name.clone()).or_default().push(self.functions.len());
        let place = (adopted.scope.file.clone(), 0);
        self.functions.push(adopted);
        Some(place)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Function> + use<'_> {
        self.by_name.get(name).into_iter().flatten().map(|&number| &self.functions[number])
    }

    /// For what is asked again with every value that is written. `key` says what is asked.
    pub fn remembered(
        &self,
        key: String,
        home: &Scope,
        find: impl FnOnce() -> Option<Vec<String>>,
    ) -> Option<Vec<String>> {
        let key = (key, home.clone());
        let known = self.memo.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let found = find();
            self.memo.borrow_mut().insert(key, found.clone());
            found
        })
    }

    /// The code of the value of a constant that the tests of this crate define.
    pub fn test_constant(&self, name: &str, home: &Scope) -> Option<&str> {
        let constant = nearest(&self.constants, name, home)?;
        (constant.scope.test_only && constant.scope.krate == home.krate).then_some(&constant.content)
    }

    pub fn function_at(&self, file: &str, line: u32) -> Option<&Function> {
        self.functions.iter().find(|it| it.holds(file, line))
    }

    pub fn package_of(&self, file: &str) -> Option<&str> {
        self.crates.iter().find(|it| it.files.iter().any(|own| own.name == file)).map(|it| &*it.package)
    }

    pub fn text_of(&self, file: &str) -> Option<&str> {
        self.crates.iter().flat_map(|it| &it.files).find(|it| it.name == file).map(|it| &*it.text)
    }

    /// The workspace's own functions that have the name of one that the code calls.
    pub fn called_by(&self, code: &str) -> Vec<&Function> {
        let words = code::words(code).into_iter().filter(|it| code[it.bytes.end..].starts_with('('));
        words.flat_map(|word| self.named(word.name)).filter(|it| !it.scope.test_only).collect()
    }

    /// Whether these words are written in its files.
    pub fn says(&self, words: &str) -> bool {
        self.crates.iter().flat_map(|it| &it.files).any(|file| !file.test_only && file.text.contains(words))
    }

    /// A function's body, with the values of the constants that it names.
    pub fn words_around(&self, function: &Function) -> String {
        let names = code::words(&function.body);
        let named = self.constants.iter().filter(|it| names.iter().any(|word| word.name == it.name));
        named.fold(function.body.clone(), |code, constant| code + " " + &constant.content)
    }
}

#[cfg(test)]
impl Source {
    /// Of a library named `shop`.
    pub fn of_library(text: &str) -> Self {
        let file = CrateFile {
            name: "src/lib.rs".into(),
            module: String::new(),
            text: text.into(),
            test_only: false,
        };
        Self::of_crates(vec![Crate {
            target: "shop lib".into(),
            package: "shop".into(),
            name: "shop".into(),
            is_library: true,
            is_integration_test: false,
            runs_tests: true,
            dependencies: vec!["assert_cmd".into(), "rust_decimal_macros".into()],
            edition: "2021",
            files: vec![file],
        }])
    }
}
