//! The types, signatures and constants that a package declares. Names are not resolved, so a name
//! leads to all of its declarations, and only what holds for each of them is known.

use super::{Class, syntax::*};
use crate::instrument::visit::{self, Visit};
use crate::source::{Attributes, Source, editions};
use std::collections::{BTreeSet, HashMap};
use syn::{Attribute, Expr, Generics, Ident, Item, spanned::Spanned};

/// Any other attribute, unless a derive comes before it, may be a macro that rewrites its item.
const BUILT_IN: &str = "doc allow warn deny expect must_use non_exhaustive repr cfg cfg_attr deprecated";

/// Types and code are kept as their tokens, parted by spaces.
#[derive(Debug, Default)]
pub struct Items {
    types: HashMap<String, BTreeSet<Declared>>,
    functions: HashMap<String, BTreeSet<Signature>>,
    type_parameters: BTreeSet<String>,
    /// The body of each type's own `default`, with the type's name for `Self`.
    defaults: HashMap<String, BTreeSet<String>>,
    /// Whether every module of this name only helps tests.
    modules: HashMap<String, bool>,
    /// Whether every constant of this name is skipped.
    constants: HashMap<String, bool>,
}

#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Declared {
    pub fields: Vec<Member>,
    pub variants: Vec<Member>,
    pub alias_of: Option<String>,
    pub has_lifetime: bool,
    pub has_type_parameter: bool,
    derives: Vec<String>,
}

impl Declared {
    pub fn derives(&self, name: &str) -> bool {
        self.derives.iter().any(|it| it == name)
    }
}

#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Member {
    pub name: String,
    /// Empty for a variant without fields.
    pub written: String,
    pub visibility: String,
    /// It is there in every build, and naming it sets off no lint.
    pub is_usable: bool,
    pub is_default: bool,
}

/// Of a function, or of a struct or variant that is called like one.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Signature {
    pub owner: Option<String>,
    pub has_self: bool,
    pub parameters: Vec<String>,
    pub result: String,
    pub is_generic: bool,
    pub is_async: bool,
    pub only_asserts: bool,
    /// Each parameter whose only use is to be added to the next one, multiplied by it, or the like.
    pub commuting: Vec<usize>,
}

impl Items {
    pub fn learn(&mut self, source: &Source, tokens: proc_macro2::TokenStream) {
        let declares =
            source.words(&(0..usize::MAX)).any(|word| is_among(word, "fn struct enum type mod skip"));
        if declares && let Ok(file) = editions::parse_any(tokens) {
            Reader { items: self, source, owner: None, is_default: false, is_skipped: false }
                .visit_file(&file);
        }
    }

    pub fn types(&self, name: &str) -> impl Iterator<Item = &Declared> + Clone {
        self.types.get(name).into_iter().flatten()
    }

    /// Whether a type of this name is declared, and `test` holds for each.
    pub fn each_type(&self, name: &str, test: impl Fn(&Declared) -> bool) -> bool {
        self.types.get(name).is_some_and(|all| all.iter().all(test))
    }

    pub fn functions(&self, name: &str) -> impl Iterator<Item = &Signature> {
        self.functions.get(name).into_iter().flatten()
    }

    /// Whether a function of this name is declared, and each does nothing but assert.
    pub fn only_asserts(&self, name: &str) -> bool {
        self.functions.get(name).is_some_and(|all| all.iter().all(|it| it.only_asserts))
    }

    pub fn default_bodies(&self, name: &str) -> impl Iterator<Item = &String> {
        self.defaults.get(name).into_iter().flatten()
    }

    /// Whether some item has a type parameter that this type may name.
    pub fn may_be_generic(&self, written: &str) -> bool {
        written.split(' ').any(|word| self.type_parameters.contains(word))
    }

    pub fn has_module(&self, name: &str) -> bool {
        self.modules.contains_key(name)
    }

    pub fn is_helper_module(&self, name: &str) -> bool {
        self.modules.get(name) == Some(&true)
    }

    pub fn is_skipped_constant(&self, name: &str) -> bool {
        self.constants.get(name) == Some(&true)
    }
}

/// Its tokens, parted by spaces.
pub fn spelling(source: &Source, node: &impl Spanned) -> String {
    Vec::from_iter(source.words(&node.span().byte_range())).join(" ")
}

pub fn without_self(code: &str, owner: &str) -> String {
    Vec::from_iter(code.split(' ').map(|word| if word == "Self" { owner } else { word })).join(" ")
}

pub fn type_name(written: &syn::Type) -> Option<String> {
    let syn::Type::Path(path) = written else { return None };
    Some(last_name(&path.path))
}

struct Reader<'r> {
    items: &'r mut Items,
    source: &'r Source<'r>,
    owner: Option<String>,
    is_default: bool,
    is_skipped: bool,
}

impl Reader<'_> {
    fn add_type(&mut self, name: &Ident, attributes: &[Attribute], generics: &Generics, new: Declared) {
        let is_derive = |attribute: &&Attribute| attribute.path().is_ident("derive");
        let is_built_in = |path: &syn::Path| path.segments.len() > 1 || is_among(&last_name(path), BUILT_IN);
        let is_trusted = attributes.iter().take_while(|it| !is_derive(it)).all(|it| is_built_in(it.path()))
            && !self.minds_use(attributes);
        let derives = attributes.iter().filter(is_derive);
        let derives = derives.flat_map(|it| self.source.words(&it.span().byte_range()));
        self.items.types.entry(name.to_string()).or_default().insert(Declared {
            has_lifetime: generics.lifetimes().next().is_some(),
            has_type_parameter: generics.type_params().next().is_some(),
            derives: derives.map(String::from).collect(),
            ..if is_trusted { new } else { Declared::default() }
        });
    }

    /// Whether a new use would set off a lint, or silence one that is expected.
    fn minds_use(&self, attributes: &[Attribute]) -> bool {
        let mut texts = attributes.iter().map(|it| spelling(self.source, it));
        texts.any(|it| it.contains(" deprecated") || (it.contains(" expect (") && it.contains(" dead_code")))
    }

    fn member(&self, name: String, attributes: &[Attribute]) -> Member {
        let has = |wanted: &str| attributes.iter().any(|attribute| attribute.path().is_ident(wanted));
        let is_usable =
            !name.starts_with('_') && !has("cfg") && !has("non_exhaustive") && !self.minds_use(attributes);
        Member { name, is_usable, is_default: has("default"), ..Member::default() }
    }

    fn add_constructor(&mut self, name: &Ident, owner: Option<&Ident>, fields: &syn::Fields) {
        let syn::Fields::Unnamed(_) = fields else { return };
        let new = Signature {
            owner: owner.map(ToString::to_string),
            parameters: fields.iter().map(|field| self.parameter(&field.attrs, &field.ty)).collect(),
            result: owner.unwrap_or(name).to_string(),
            is_generic: true,
            ..Signature::default()
        };
        self.items.functions.entry(name.to_string()).or_default().insert(new);
    }

    /// Empty for one that some builds lack.
    fn parameter(&self, attributes: &[Attribute], written: &syn::Type) -> String {
        let is_always_built = Attributes::of(attributes).conditions.is_empty();
        if is_always_built { spelling(self.source, written) } else { String::new() }
    }

    fn add_function<'s>(&mut self, signature: &'s syn::Signature, body: Option<&syn::Block>) {
        let typed =
            |input: &'s syn::FnArg| if let syn::FnArg::Typed(typed) = input { Some(typed) } else { None };
        let parameters = Vec::from_iter(signature.inputs.iter().filter_map(typed));
        let commutes = |index: &usize| {
            body.is_some_and(|body| commute(self.source, body, [parameters[*index], parameters[index + 1]]))
        };
        let new = Signature {
            owner: self.owner.clone(),
            has_self: signature.receiver().is_some(),
            parameters: parameters.iter().map(|it| self.parameter(&it.attrs, &it.ty)).collect(),
            commuting: (0..parameters.len().saturating_sub(1)).filter(commutes).collect(),
            result: match &signature.output {
                syn::ReturnType::Type(_, written) => spelling(self.source, written),
                syn::ReturnType::Default => String::new(),
            },
            is_generic: signature.generics.type_params().next().is_some(),
            is_async: signature.asyncness.is_some(),
            only_asserts: body.is_some_and(only_asserts),
        };
        self.items.functions.entry(signature.ident.to_string()).or_default().insert(new);
    }

    fn add_constant(&mut self, name: &Ident, attributes: &[Attribute]) {
        let is_skipped = self.is_skipped || Attributes::of(attributes).skipped;
        *self.items.constants.entry(name.to_string()).or_insert(true) &= is_skipped;
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item(&mut self, item: &Item) {
        let outer = (self.owner.take(), self.is_default, self.is_skipped);
        match item {
            Item::Struct(it) => {
                let fields = it.fields.members().zip(&it.fields).map(|(name, field)| Member {
                    written: spelling(self.source, &field.ty),
                    visibility: spelling(self.source, &field.vis),
                    ..self.member(member_name(&name), &field.attrs)
                });
                let new = Declared { fields: fields.collect(), ..Declared::default() };
                self.add_type(&it.ident, &it.attrs, &it.generics, new);
                self.add_constructor(&it.ident, None, &it.fields);
            }
            Item::Enum(it) => {
                let variants = it.variants.iter().map(|variant| Member {
                    written: spelling(self.source, &variant.fields),
                    ..self.member(variant.ident.to_string(), &variant.attrs)
                });
                let new = Declared { variants: variants.collect(), ..Declared::default() };
                self.add_type(&it.ident, &it.attrs, &it.generics, new);
                it.variants
                    .iter()
                    .for_each(|one| self.add_constructor(&one.ident, Some(&it.ident), &one.fields));
            }
            Item::Type(it) => {
                let new = Declared { alias_of: Some(spelling(self.source, &it.ty)), ..Declared::default() };
                self.add_type(&it.ident, &it.attrs, &it.generics, new);
            }
            Item::Union(it) => self.add_type(&it.ident, &it.attrs, &it.generics, Declared::default()),
            Item::Trait(it) => self.owner = Some(it.ident.to_string()),
            Item::Impl(it) => {
                self.owner = Some(type_name(&it.self_ty).unwrap_or_default());
                self.is_default = it.trait_.as_ref().is_some_and(|(path, _)| last_name(path) == "Default");
                self.is_skipped |= Attributes::of(&it.attrs).skipped;
            }
            Item::Mod(it) => {
                let attributes = Attributes::of(&it.attrs);
                *self.items.modules.entry(it.ident.to_string()).or_insert(true) &= attributes.helps_tests();
                self.is_skipped |= attributes.skipped;
            }
            Item::Const(it) => self.add_constant(&it.ident, &it.attrs),
            Item::Fn(it) => self.add_function(&it.sig, Some(&it.block)),
            _ => {}
        }
        visit::visit_item(self, item);
        (self.owner, self.is_default, self.is_skipped) = outer;
    }

    fn visit_impl_item(&mut self, member: &syn::ImplItem) {
        if let syn::ImplItem::Const(it) = member {
            self.add_constant(&it.ident, &it.attrs);
        }
        visit::visit_impl_item(self, member);
    }

    fn visit_type_param(&mut self, parameter: &syn::TypeParam) {
        self.items.type_parameters.insert(parameter.ident.to_string());
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        if self.is_default
            && let Some(owner) = &self.owner
        {
            let body = function.block.stmts.iter().map(|statement| spelling(self.source, statement));
            let body = without_self(&Vec::from_iter(body).join(" "), owner);
            self.items.defaults.entry(owner.clone()).or_default().insert(body);
        }
        self.add_function(&function.sig, Some(&function.block));
        visit::visit_impl_item_fn(self, function);
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        self.add_function(&function.sig, None);
        visit::visit_trait_item_fn(self, function);
    }

    fn visit_foreign_item_fn(&mut self, function: &syn::ForeignItemFn) {
        self.add_function(&function.sig, None);
    }
}

/// Whether the two are named just once each, as the operands of an operator that commutes.
fn commute(source: &Source, body: &syn::Block, pair: [&syn::PatType; 2]) -> bool {
    let names = pair.map(|it| spelling(source, &it.pat));
    let bytes = braces(body);
    let is_used_once = |name: &String| {
        source.words(&bytes).filter(|word| word == name || word.contains(&format!("{{{name}"))).count() == 1
    };
    let joins_them = |expr: &Expr| {
        let Expr::Binary(it) = expr else { return false };
        let is_named = |operand: &Expr| variable(operand).is_some_and(|name| names.contains(&name));
        is_named(&it.left)
            && is_named(&it.right)
            && is_among(&spelling(source, &it.op).replace(' ', ""), "+ * & | ^ == !=")
    };
    Class::of_primitive(&spelling(source, &pair[0].ty)).is_some()
        && names.iter().all(is_used_once)
        && block_runs_any(body, joins_them)
}
