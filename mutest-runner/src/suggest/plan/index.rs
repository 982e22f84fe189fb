//! What the workspace's crates define, as far as syntax shows it.

pub use crate::index::type_name;
use crate::{suggest::code, suggest::crates::Crate};
use mutest_core::source::{self, Attributes};
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};
use syn::{Attribute, Generics, ImplItem, Item, Signature, Type, Visibility, spanned::Spanned};

#[derive(Default)]
pub struct Index {
    pub functions: Vec<Function>,
    pub types: Vec<Definition<Item>>,
    pub macros: Vec<Definition<String>>,
    /// Constants and statics, with the code of their values.
    pub constants: Vec<Definition<String>>,
    /// With the type that each is for, by the trait's name.
    pub implementations: Vec<Definition<Type>>,
    /// By crate and path.
    pub modules: BTreeMap<(usize, String), Module>,
}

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
}

#[derive(Default)]
pub struct Module {
    pub is_public: bool,
    /// Each name that a `use` brings in, a glob being `name::*`, and whether it is exported.
    pub imports: BTreeSet<(String, bool)>,
}

pub struct Function {
    pub scope: Scope,
    pub name: String,
    pub is_public: bool,
    pub is_deprecated: bool,
    pub signature: Signature,
    pub owner: Option<Owner>,
    /// The `cfg` predicates on it and its `impl`.
    pub conditions: Vec<String>,
    /// With its braces.
    pub body: String,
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

/// Of one value, how many fields are looked at one by one.
pub const MOST_FIELDS: usize = 6;

/// The name or number of each field of a struct, and whether it is public.
pub fn fields(item: &Item) -> Vec<(String, bool)> {
    let Item::Struct(item) = item else { return Vec::new() };
    let describe = |(at, field): (usize, &syn::Field)| {
        (field.ident.as_ref().map_or(at.to_string(), ToString::to_string), is_public(&field.vis))
    };
    item.fields.iter().enumerate().map(describe).collect()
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

impl Index {
    pub fn of(crates: &[Crate]) -> Self {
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
        index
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
                    module.imports.extend(
                        imported(&import.tree, "").into_iter().map(|name| (name, is_public(&import.vis))),
                    );
                }
                Item::Struct(it) => {
                    self.types.push(define(scope, &it.ident, &it.vis, item.clone()));
                    self.functions.extend(derived_default(it, scope));
                }
                Item::Enum(it) => self.types.push(define(scope, &it.ident, &it.vis, item.clone())),
                Item::Type(it) => self.types.push(define(scope, &it.ident, &it.vis, item.clone())),
                Item::Const(it) => {
                    self.constants.push(define(scope, &it.ident, &it.vis, code::of(&it.expr, text).into()))
                }
                Item::Static(it) => {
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
        let rest = text[end.byte_range().end..].lines().next().unwrap_or_default().trim();
        let Attributes { test_only, conditions, .. } = Attributes::of(attributes);
        self.functions.push_mut(Function {
            scope: Scope { test_only: scope.test_only || test_only, ..scope.clone() },
            name: signature.ident.to_string(),
            is_public: false,
            is_deprecated: attributes.iter().any(|attribute| attribute.path().is_ident("deprecated")),
            signature: signature.clone(),
            owner: None,
            conditions,
            body: text[body.brace_token.span.span().byte_range()].into(),
            lines: start.start().line as u32..=end.end().line as u32,
            ends_its_line: rest.is_empty() || rest.starts_with("//"),
        })
    }

    /// Whether a statement imports one name that the scope has already.
    pub fn is_needless_import(&self, statement: &str, scope: &Scope) -> bool {
        let path = statement.strip_prefix("use crate::").and_then(|rest| rest.strip_suffix(';'));
        let Some(path) = path.filter(|path| !path.contains(['{', '*', ' '])) else { return false };
        let module = path.trim_end_matches(|it| it != ':');
        let imports = self.modules.get(&(scope.krate, scope.module.clone())).map(|module| &module.imports);
        let is_child = scope.module.strip_prefix(module).is_some_and(|rest| rest.matches("::").count() == 1);
        scope.module == module
            || is_child && imports.is_some_and(|all| all.contains(&("super::*".into(), false)))
    }

    /// The module through which code in `from` can name an item. Code in another crate has no `from`.
    pub fn route(&self, item: &Scope, name: &str, from: Option<&str>) -> Option<String> {
        let ancestors = |path: &str| {
            Vec::from_iter([0].into_iter().chain(path.match_indices("::").map(|(at, _)| at + 2)))
        };
        let is_open = |path: &str| {
            ancestors(path).windows(2).all(|ends| {
                let module = self.modules.get(&(item.krate, path[..ends[1]].into()));
                module.is_some_and(|it| it.is_public)
                    || from.is_some_and(|from| from.starts_with(&path[..ends[0]]))
            })
        };
        let globs = Vec::from_iter(item.module.split_terminator("::").map(|module| format!("{module}::*")));
        let exports = |module: &Module| {
            module.imports.iter().any(|(it, public)| *public && (it == name || globs.contains(it)))
        };
        let exporters =
            self.modules.iter().filter(|((krate, _), module)| *krate == item.krate && exports(module));
        let paths = exporters.map(|((_, path), _)| path).chain([&item.module]);
        paths.filter(|path| is_open(path)).min_by_key(|path| path.len()).cloned()
    }
}

/// It is often a type's only constructor. It stands on no line, so it holds no mutant.
fn derived_default(item: &syn::ItemStruct, scope: &Scope) -> Option<Function> {
    let derives = |it: &Attribute| {
        let list = it.meta.require_list().ok().filter(|list| list.path.is_ident("derive"));
        list.is_some_and(|list| list.tokens.clone().into_iter().any(|it| it.to_string() == "Default"))
    };
    let (name, generics) = (&item.ident, item.generics.clone());
    item.attrs.iter().any(derives).then(|| Function {
        scope: scope.clone(),
        name: "default".into(),
        is_public: true,
        is_deprecated: false,
        signature: syn::parse_quote!(fn default() -> Self),
        owner: Some(Owner {
            self_type: syn::parse_quote!(#name),
            generics,
            implements: Some(syn::parse_quote!(Default)),
        }),
        conditions: Vec::new(),
        body: "{}".into(),
        lines: 0..=0,
        ends_its_line: false,
    })
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

pub fn imported(tree: &syn::UseTree, parent: &str) -> Vec<String> {
    match tree {
        syn::UseTree::Path(path) => imported(&path.tree, &path.ident.to_string()),
        syn::UseTree::Name(name) if name.ident == "self" => vec![parent.into()],
        syn::UseTree::Name(name) => vec![name.ident.to_string()],
        syn::UseTree::Rename(name) => vec![name.rename.to_string()],
        syn::UseTree::Glob(_) => vec![format!("{parent}::*")],
        syn::UseTree::Group(group) => group.items.iter().flat_map(|tree| imported(tree, parent)).collect(),
    }
}
