//! The items of a Rust file, as far as they can matter to its tests.

use mutest_core::{mutant::Digest, source::Attributes};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::HashSet;
use syn::{Attribute, ImplItem, TraitItem, UseTree};

/// The macros of std by which a test fails.
const CHECKS: [&str; 5] = ["assert", "assert_eq", "assert_ne", "matches", "panic"];

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// A test function, with its path within the file.
    Test(Vec<String>),
    /// A macro call or a `main`, which may make tests under any name.
    Generator,
    Helper,
    /// A definition, or a `#[macro_use] extern crate`. Even outside test code it can gut an assertion.
    Macro,
    Import,
    /// `mod name;`, with the name of its file or folder.
    Module(String),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub role: Role,
    /// Its own attributes, or those of a module around it, keep it out of production.
    pub is_test_only: bool,
    /// Its tokens, and the names and attributes of the modules around it.
    pub digest: Digest,
    pub defines: Vec<String>,
    pub mentions: HashSet<String>,
}

/// Nothing if the file does not parse: then no test is built from it either. It needs a deep stack.
pub fn items(source: &str) -> Vec<Item> {
    // The instrumenter's limits on size and nesting keep the parser from overflowing.
    let file = mutest_core::source::outline(source, "").ok().and_then(|_| syn::parse_file(source).ok());
    let mut items = Vec::new();
    if let Some(file) = file {
        Scope::default().within(None, &file.attrs).collect(&file.items, &mut items);
    }
    items
}

#[derive(Clone, Default)]
struct Scope {
    modules: Vec<String>,
    conditions: String,
    is_test_only: bool,
}

impl Scope {
    fn within(&self, module: Option<String>, attributes: &[Attribute]) -> Self {
        let mut scope = self.clone();
        scope.modules.extend(module);
        scope.conditions.extend(Attributes::of(attributes).conditions);
        scope.is_test_only |= needs_test(attributes);
        scope
    }

    fn collect(&self, items: &[syn::Item], into: &mut Vec<Item>) {
        for item in items {
            let mut add = |role, attributes: &[Attribute], defines| {
                into.push(self.item(role, attributes, defines, item))
            };
            match item {
                syn::Item::Mod(module) => match &module.content {
                    Some((_, items)) => {
                        self.within(Some(module.ident.to_string()), &module.attrs).collect(items, into)
                    }
                    None => add(Role::Module(file_stem(module)), &module.attrs, vec![]),
                },
                syn::Item::Fn(function) => {
                    let name = function.sig.ident.to_string();
                    let role = match () {
                        () if Attributes::of(&function.attrs).is_test => {
                            Role::Test([&self.modules[..], std::slice::from_ref(&name)].concat())
                        }
                        () if name == "main" => Role::Generator,
                        () => Role::Helper,
                    };
                    add(role, &function.attrs, vec![name]);
                }
                syn::Item::Macro(call) => match &call.ident {
                    Some(name) => add(Role::Macro, &call.attrs, vec![name.to_string()]),
                    None => add(Role::Generator, &call.attrs, declared(call.mac.tokens.clone())),
                },
                syn::Item::Impl(block) => {
                    let owner = block.self_ty.to_token_stream().into_iter().filter_map(word);
                    let implemented = block.trait_.iter().filter_map(|it| it.0.segments.last());
                    let names = owner.chain(implemented.map(|segment| segment.ident.to_string()));
                    add(Role::Helper, &block.attrs, names.collect());
                    into.extend(block.items.iter().filter_map(|member| match member {
                        ImplItem::Fn(method) if needs_test(&method.attrs) => Some(self.item(
                            Role::Helper,
                            &method.attrs,
                            vec![method.sig.ident.to_string()],
                            method,
                        )),
                        _ => None,
                    }));
                }
                syn::Item::Trait(definition) => {
                    let methods = definition.items.iter().filter_map(|member| match member {
                        TraitItem::Fn(method) => Some(&method.sig.ident),
                        _ => None,
                    });
                    add(
                        Role::Helper,
                        &definition.attrs,
                        methods.chain([&definition.ident]).map(ToString::to_string).collect(),
                    );
                }
                syn::Item::ExternCrate(it) if it.attrs.iter().any(|it| it.path().is_ident("macro_use")) => {
                    add(Role::Macro, &it.attrs, CHECKS.map(Into::into).into())
                }
                syn::Item::Use(import) => self.imports(&import.tree, "", &import.attrs, into),
                syn::Item::Const(it) => add(Role::Helper, &it.attrs, vec![it.ident.to_string()]),
                syn::Item::Static(it) => add(Role::Helper, &it.attrs, vec![it.ident.to_string()]),
                syn::Item::Struct(it) => add(Role::Helper, &it.attrs, vec![it.ident.to_string()]),
                syn::Item::Enum(it) => add(Role::Helper, &it.attrs, vec![it.ident.to_string()]),
                syn::Item::Type(it) => add(Role::Helper, &it.attrs, vec![it.ident.to_string()]),
                _ => {}
            }
        }
    }

    fn item(&self, role: Role, attributes: &[Attribute], defines: Vec<String>, code: &dyn ToTokens) -> Item {
        let mut parts = vec![self.modules.join("::"), self.conditions.clone()];
        let mut mentions = HashSet::new();
        flatten(code.to_token_stream(), &mut parts, &mut mentions);
        let bears_on_tests = match role {
            Role::Test(_) => true,
            Role::Generator => parts.windows(3).any(|tokens| tokens == ["#", "[", "test"]),
            Role::Macro => true,
            Role::Import => defines.iter().any(|name| CHECKS.contains(&&**name)),
            _ => false,
        };
        let is_test_only = self.is_test_only || bears_on_tests || needs_test(attributes);
        Item { role, is_test_only, digest: Digest::of(parts), defines, mentions }
    }

    /// One item for each name, so that adding a name to a list leaves the others unchanged.
    fn imports(&self, tree: &UseTree, prefix: &str, attributes: &[Attribute], into: &mut Vec<Item>) {
        let name = match tree {
            UseTree::Path(path) => {
                return self.imports(&path.tree, &format!("{prefix}{}::", path.ident), attributes, into);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.imports(it, prefix, attributes, into));
            }
            UseTree::Glob(_) => return,
            UseTree::Name(name) => &name.ident,
            UseTree::Rename(rename) => &rename.rename,
        };
        let item = self.item(Role::Import, attributes, vec![name.to_string()], tree);
        into.push(Item { digest: Digest::of([prefix, &item.digest.to_string()]), ..item });
    }
}

/// Leaves out what a formatter or a comment can change.
fn flatten(tokens: TokenStream, parts: &mut Vec<String>, words: &mut HashSet<String>) {
    for token in tokens {
        match token {
            TokenTree::Group(group) if parts.last().is_some_and(|last| last == "#") && is_doc(&group) => {
                parts.pop();
            }
            TokenTree::Group(group) => {
                parts.push("[".into());
                flatten(group.stream(), parts, words);
                parts.pop_if(|last| last == ",");
                parts.push("]".into());
            }
            token => {
                parts.push(token.to_string());
                words.extend(word(token));
            }
        }
    }
}

fn is_doc(attribute: &proc_macro2::Group) -> bool {
    attribute.stream().into_iter().next().and_then(word).is_some_and(|name| name == "doc")
}

fn word(token: TokenTree) -> Option<String> {
    matches!(token, TokenTree::Ident(_)).then(|| token.to_string())
}

/// The names that a call such as `thread_local!` or `prop_compose!` declares.
fn declared(tokens: TokenStream) -> Vec<String> {
    let words: Vec<_> = tokens.into_iter().filter_map(word).collect();
    let declarations = words.windows(2).filter(|pair| ["fn", "static", "ref", "const"].contains(&&*pair[0]));
    declarations.map(|pair| pair[1].clone()).filter(|name| name != "ref").collect()
}

fn needs_test(attributes: &[Attribute]) -> bool {
    Attributes::of(attributes).serves_tests
}

fn file_stem(module: &syn::ItemMod) -> String {
    let Some((_, path)) = Attributes::of(&module.attrs).paths.pop() else { return module.ident.to_string() };
    path.trim_end_matches("/mod.rs").trim_end_matches(".rs").rsplit('/').next().unwrap_or_default().into()
}
