//! What the workspace's crates define, as far as syntax shows it.

mod calls;
mod crates;
mod imports;
mod types;

pub use crate::index::type_name;
pub use calls::Calls;
pub use crates::{Crate, CrateFile};
pub use imports::{imported, parent};
pub use types::{Ty, Variables, receiver};

use crate::{search::code, workspace::Workspace};
use mutest_core::source::{self, Attributes};
use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap, HashSet},
    ops::RangeInclusive,
};
use syn::{Attribute, Generics, ImplItem, Item, Signature, Type, Visibility, spanned::Spanned};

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
    pub fn of(workspace: &Workspace) -> Self {
        Self::of_crates(crates::of(workspace))
    }

    pub fn of_crates(crates: Vec<Crate>) -> Self {
        let mut index = Self::default();
        for (number, krate) in crates.iter().enumerate() {
            for file in &krate.files {
                let text = file.text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
                let Ok(syntax) = source::parse(&text, &file.name) else { continue };
                let test_only = file.test_only || krate.is_integration_test;
                let scope = Scope {
                    krate: number,
                    file: file.name.clone(),
                    module: file.module.clone(),
                    depth: 0,
                    test_only,
                };
                index.add(&syntax.items, &scope, &text);
            }
        }
        for (number, function) in index.functions.iter().enumerate() {
            index.by_name.entry(function.name.clone()).or_default().push(number);
            let Function { scope, body, is_test, conditions, .. } = function;
            if *is_test
                && conditions.is_empty()
                && !["use ", "struct ", "enum ", "type "].iter().any(|it| body.contains(it))
            {
                let words = code::words(body)
                    .into_iter()
                    .filter(|it| it.qualifier.is_none() && it.name.starts_with(char::is_uppercase));
                let module = index.modules.entry((scope.krate, scope.module.clone())).or_default();
                module.types_in_use.extend(words.map(|it| it.name.to_owned()));
            }
        }
        for definition in &mut index.types {
            definition.derived = derived(crate::index::tree::attributes(&definition.content));
        }
        Self { crates, ..index }
    }

    /// Takes over the method at this line of a later version, if it is a trait's and this version has that trait
    /// for its type too, by a derive or with the method left to the trait. Gives the file and line that it has here.
    pub fn adopt_method(&mut self, later: &Self, file: &str, line: u32) -> Option<(String, u32)> {
        let method = later.functions.iter().find(|it| it.scope.file == file && it.lines.contains(&line))?;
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
        self.functions.iter().find(|it| it.lines.contains(&line) && it.scope.file == file)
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

    fn add(&mut self, items: &[Item], scope: &Scope, text: &str) {
        fn define<T>(
            scope: &Scope,
            name: impl ToString,
            visibility: &Visibility,
            content: T,
        ) -> Definition<T> {
            Definition {
                scope: scope.clone(),
                name: name.to_string(),
                is_public: is_public(visibility),
                content,
                derived: Vec::new(),
            }
        }
        let hidden = &Visibility::Inherited;
        for item in items {
            match item {
                Item::Fn(it) => {
                    self.add_function(scope, &it.attrs, &it.sig, &it.block, text).is_public =
                        is_public(&it.vis)
                }
                Item::Impl(block) => {
                    let implements = block.trait_.as_ref().map(|(path, _)| path.clone());
                    let self_type = (*block.self_ty).clone();
                    self.implementations.extend(
                        implements
                            .iter()
                            .map(|it| define(scope, code::name_of(it), hidden, self_type.clone())),
                    );
                    let owner = Owner { self_type, generics: block.generics.clone(), implements };
                    for member in &block.items {
                        if let (ImplItem::Const(it), Some(name)) = (member, type_name(&block.self_ty)) {
                            let ty = Ty::of(&it.ty).substituted("Self", &Ty::of(&block.self_ty));
                            let value = ReadyValue { code: format!("{name}::{}", it.ident), ty };
                            self.ready_values.push(define(scope, name, &it.vis, value));
                        }
                        let ImplItem::Fn(it) = member else { continue };
                        let function = self.add_function(
                            scope,
                            &[&*block.attrs, &it.attrs].concat(),
                            &it.sig,
                            &it.block,
                            text,
                        );
                        function.is_public = is_public(&it.vis) || owner.implements.is_some();
                        function.owner = Some(owner.clone());
                    }
                }
                Item::Trait(block) => {
                    self.types.push(define(scope, &block.ident, &block.vis, item.clone()));
                    let implements = Some(syn::Path::from(block.ident.clone()));
                    // A provided method is called on whatever implements the trait.
                    let owner = Owner {
                        self_type: syn::parse_quote!(impl #implements),
                        generics: block.generics.clone(),
                        implements,
                    };
                    for member in &block.items {
                        let syn::TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(body), .. }) =
                            member
                        else {
                            continue;
                        };
                        let function = self.add_function(scope, attrs, sig, body, text);
                        (function.is_public, function.owner) = (is_public(&block.vis), Some(owner.clone()));
                    }
                }
                Item::Mod(module) => {
                    let path = format!("{}{}::", scope.module, module.ident);
                    self.modules.entry((scope.krate, path.clone())).or_default().is_public =
                        is_public(&module.vis);
                    let test_only = scope.test_only || Attributes::of(&module.attrs).test_only;
                    let inner = Scope { module: path, depth: scope.depth + 1, test_only, ..scope.clone() };
                    module.content.iter().for_each(|(_, items)| self.add(items, &inner, text));
                }
                Item::Use(import) => {
                    let module = self.modules.entry((scope.krate, scope.module.clone())).or_default();
                    let is_public = is_public(&import.vis);
                    let all = imported(&import.tree, "").into_iter();
                    module.imports.extend(all.map(|(name, path)| Import { name, path, is_public }));
                    let end = import.semi_token.span;
                    if scope.test_only && ends_line(text, end) {
                        module.end_of_imports = Some(end.end().line as u32);
                    }
                }
                Item::Struct(it) => {
                    self.types.push(define(scope, &it.ident, &it.vis, item.clone()));
                    self.functions.extend(derived_default(it, scope));
                }
                Item::Enum(it) => self.types.push(define(scope, &it.ident, &it.vis, item.clone())),
                Item::Type(it) => self.types.push(define(scope, &it.ident, &it.vis, item.clone())),
                Item::Const(it) => {
                    let value = ReadyValue { code: it.ident.to_string(), ty: Ty::of(&it.ty) };
                    self.ready_values.push(define(scope, &it.ident, &it.vis, value));
                    self.constants.push(define(scope, &it.ident, &it.vis, code::of(&it.expr, text).into()))
                }
                Item::Static(it) => {
                    let declaration =
                        &text[it.static_token.span.byte_range().start..it.eq_token.span.byte_range().start];
                    self.statics.push(define(scope, &it.ident, &it.vis, declaration.into()));
                    self.constants.push(define(scope, &it.ident, &it.vis, code::of(&it.expr, text).into()))
                }
                Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. }) => {
                    self.macros.push(define(scope, name, hidden, code::of(&mac.tokens, text).into()));
                }
                _ => {}
            }
        }
    }

    fn add_function(
        &mut self,
        scope: &Scope,
        attributes: &[Attribute],
        signature: &Signature,
        body: &syn::Block,
        text: &str,
    ) -> &mut Function {
        let (start, end) = (signature.ident.span(), body.brace_token.span.close());
        let Attributes { test_only, conditions, is_test, .. } = Attributes::of(attributes);
        let is_one_of = |it: &Attribute, names: &[&str]| names.iter().any(|name| it.path().is_ident(name));
        let others =
            attributes.iter().filter(|it| !is_one_of(it, &["doc", "cfg", "allow", "expect", "deny"]));
        let docs = attributes.iter().filter(|it| is_one_of(it, &["doc"]));
        let of_parameter = |input: &syn::FnArg| match input {
            syn::FnArg::Typed(it) => it.attrs.iter().map(|it| code::of(it, text).into()).collect(),
            syn::FnArg::Receiver(_) => Vec::new(),
        };
        self.functions.push_mut(Function {
            scope: Scope { test_only: scope.test_only || test_only, ..scope.clone() },
            name: signature.ident.to_string(),
            is_public: false,
            is_deprecated: attributes.iter().any(|attribute| attribute.path().is_ident("deprecated")),
            is_test,
            attributes: others.map(|it| code::of(it, text).into()).collect(),
            parameter_attributes: signature.inputs.iter().map(of_parameter).collect(),
            docs: docs.map(|it| quote::ToTokens::to_token_stream(it).to_string()).collect(),
            body_line: body.brace_token.span.open().start().line as u32,
            signature: signature.clone(),
            owner: None,
            conditions,
            body: text[body.brace_token.span.span().byte_range()].into(),
            lines: start.start().line as u32..=end.end().line as u32,
            ends_its_line: ends_line(text, end),
        })
    }
}

/// Whether nothing but a comment follows.
pub fn ends_line(text: &str, last: proc_macro2::Span) -> bool {
    let rest = text[last.byte_range().end..].lines().next().unwrap_or_default().trim();
    rest.is_empty() || rest.starts_with("//")
}

fn derived(attributes: &[Attribute]) -> Vec<String> {
    let lists = attributes
        .iter()
        .filter(|it| it.path().is_ident("derive"))
        .filter_map(|it| it.meta.require_list().ok());
    lists.flat_map(|list| list.tokens.clone()).map(|it| it.to_string()).collect()
}

/// It is often a type's only constructor. It stands on no line, so it holds no mutant.
fn derived_default(item: &syn::ItemStruct, scope: &Scope) -> Option<Function> {
    let (name, generics) = (&item.ident, item.generics.clone());
    derived(&item.attrs).iter().any(|it| it == "Default").then(|| Function {
        name: "default".into(),
        owner: Some(Owner {
            self_type: syn::parse_quote!(#name),
            generics,
            implements: Some(syn::parse_quote!(Default)),
        }),
        ..Function::blank(scope)
    })
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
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
