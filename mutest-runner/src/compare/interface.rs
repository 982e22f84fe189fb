//! What a library shows its users. Where that changes, no call is the same on both sides.

use super::subject::{NEW, OLD, Sides};
use crate::{
    change::Changed,
    index::{Item, ItemId, ItemKind, Kind, Visibility},
};
use mutest_core::mutant::LineIndex;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::{HashMap, HashSet};
use syn::{Attribute, Fields, FnArg};

/// Attributes that no caller can notice.
const WITHOUT_EFFECT: [&str; 7] = ["doc", "allow", "expect", "warn", "deny", "must_use", "deprecated"];

/// The items that other crates can name.
pub struct Interface {
    /// Those that have changed.
    items: HashMap<ItemId, Export>,
    /// Of all that is defined in a module.
    definitions: HashSet<PathEnd>,
}

/// The last two names of a path.
type PathEnd = (String, String);

struct Export {
    /// With its crate and its type.
    name: String,
    shape: Vec<String>,
    /// The fields that a derived order goes by, the weightiest first.
    ordered_by: Vec<String>,
    /// What a `pub use` names.
    targets: HashSet<PathEnd>,
}

impl Interface {
    pub fn has(&self, id: ItemId) -> bool {
        self.items.contains_key(&id)
    }
}

pub fn of(side: &Changed, production: &[ItemId]) -> Interface {
    let (graph, texts) = (side.graph(), side.index.texts());
    let libraries = side.index.crates.iter().filter(|krate| Kind::of(&krate.target) == Some(Kind::Lib));
    let libraries: HashSet<_> = libraries.map(|krate| krate.label()).collect();
    let public = production.iter().copied().filter(|&id| {
        graph[id].visibility == Visibility::Public && libraries.contains(&*graph[id].scope.target)
    });
    let public = Vec::from_iter(public);
    let imports = public.iter().map(|&id| &graph[id]).filter(|item| is_import(item));
    let exported_names: HashSet<_> = imports.flat_map(named_by).collect();
    let globs = public.iter().map(|&id| &graph[id]).filter(|item| item.kind == ItemKind::Glob);
    let exported_modules: HashSet<_> = globs.flat_map(named_by).collect();
    let public_modules: HashSet<_> = texts.values().flat_map(|text| declared_public(text)).collect();
    let is_exported = |item: &Item| {
        let mut modules = item.scope.module.rsplit_terminator("::");
        let first_hidden = modules.find(|name| !public_modules.contains(name));
        exported_names.contains(&*item.name)
            || first_hidden.is_none_or(|name| exported_modules.contains(name))
    };
    let owners =
        public.iter().map(|&id| &graph[id]).filter(|it| matches!(it.kind, ItemKind::Type | ItemKind::Trait));
    let owners: HashSet<_> = owners.filter(|item| is_exported(item)).map(|item| &item.name).collect();

    let mut lines = HashMap::new();
    let mut code_of = |item: &Item| {
        let text = texts.get(&*item.scope.file).map_or("", |text| text.trim_start_matches('\u{feff}'));
        let lines = lines.entry(item.scope.file.clone()).or_insert_with(|| LineIndex::new(text));
        lines.bytes(item.location).map_or("", |bytes| &text[bytes])
    };
    let mut items = HashMap::new();
    for id in public.iter().copied().filter(|id| side.items.contains(id)) {
        let item = &graph[id];
        let is_visible = match &item.owner {
            Some(owner) => owners.contains(owner),
            None if item.kind == ItemKind::TraitImpl => false,
            None => !item.name.is_empty() && is_exported(item),
        };
        let code = code_of(item);
        if !is_visible || (item.kind == ItemKind::Macro && !code.contains("macro_export")) {
            continue;
        }
        let mut parts = shape(item, code).unwrap_or_default();
        // A trait that is written by hand serves as well as a derived one.
        let is_for_it = |other: &&Item| other.kind == ItemKind::TraitImpl && other.name == item.name;
        let implementations = production.iter().map(|&id| &graph[id]).filter(is_for_it);
        parts.extend(implementations.filter_map(|it| implemented_trait(code_of(it))));
        let name =
            format!("{} {} {}", item.scope.target, item.owner.as_deref().unwrap_or_default(), item.name);
        let paths = item.paths().filter(|_| is_import(item));
        let targets = paths.map(|(module, name)| (module.into(), name.into())).collect();
        items.insert(id, Export { name, shape: parts, ordered_by: ordering_fields(code), targets });
    }
    let path_end = |item: &Item| {
        let module = item.scope.module.rsplit_terminator("::").next().unwrap_or("crate");
        (module.into(), item.name.clone())
    };
    let defined = production.iter().map(|&id| &graph[id]).filter(|it| it.owner.is_none() && !is_import(it));
    Interface { items, definitions: defined.map(path_end).collect() }
}

/// How the change breaks this item of the base, if it does. An item that has only gained is whole.
pub fn broken(old: ItemId, interfaces: &Sides<Interface>) -> Option<String> {
    let Interface { items, definitions } = &interfaces[OLD];
    let old = items.get(&old)?;
    let successors = Vec::from_iter(interfaces[NEW].items.values().filter(|it| it.name == old.name));
    let Some(new) = successors.iter().find(|it| old.shape.iter().all(|part| it.shape.contains(part))) else {
        let reason = if successors.is_empty() {
            "it was public, and is gone"
        } else {
            "its public signature has changed"
        };
        return Some(reason.into());
    };
    // What has only moved was not there before.
    let names_other_code = |new: &&Export| {
        !old.targets.is_disjoint(definitions)
            && new.targets.difference(&old.targets).any(|it| definitions.contains(it))
    };
    if successors.iter().all(names_other_code) {
        return Some("it now names other code".into());
    }
    let ranks = old.ordered_by.iter().filter_map(|field| new.ordered_by.iter().position(|it| it == field));
    (!ranks.is_sorted()).then(|| "its fields are in another order, which its derived order follows".into())
}

fn ordering_fields(code: &str) -> Vec<String> {
    let Ok(item) = syn::parse_str::<syn::ItemStruct>(code) else { return Vec::new() };
    let is_ordered = effects(&item.attrs).iter().any(|it| it.contains("PartialOrd"));
    item.fields.iter().filter(|_| is_ordered).flat_map(|it| &it.ident).map(ToString::to_string).collect()
}

fn implemented_trait(code: &str) -> Option<String> {
    let (path, _) = syn::parse_str::<syn::ItemImpl>(code).ok()?.trait_?;
    Some(path.segments.last()?.ident.to_string())
}

fn is_import(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Import | ItemKind::Alias)
}

fn named_by(import: &Item) -> impl Iterator<Item = &str> {
    import.words().map(String::as_str).chain(import.names()).chain([&*import.name])
}

fn declared_public(text: &str) -> impl Iterator<Item = &str> {
    text.split("pub mod ").skip(1).filter_map(|rest| rest.split([';', ' ', '{', '\n']).next())
}

/// The parts of a function or a type that its users rest on.
fn shape(item: &Item, code: &str) -> Option<Vec<String>> {
    let spell = |tokens: TokenStream| spelled(tokens, item.owner.as_deref().unwrap_or(&item.name));
    if item.kind == ItemKind::Function {
        let parsed = syn::parse_str::<syn::ImplItemFn>(code).map(|function| function.sig);
        let signature = parsed.or_else(|_| syn::parse_str::<syn::Signature>(code)).ok()?;
        let parameters = signature.inputs.iter().map(|input| match input {
            FnArg::Typed(typed) => spell(typed.ty.to_token_stream()),
            FnArg::Receiver(own) => spell(own.to_token_stream()).trim_start_matches("mut").into(),
        });
        let syn::Signature { asyncness, output, .. } = &signature;
        return Some(vec![format!(
            "({}){}",
            Vec::from_iter(parameters).join(","),
            spell(quote!(#asyncness #output))
        )]);
    }
    let (attributes, members) = match syn::parse_str(code).ok()? {
        syn::Item::Struct(it) => (it.attrs, fields(&it.fields, "", true, &spell)),
        syn::Item::Enum(it) => {
            // The order of the variants decides what `PartialOrd` and `as` give.
            let variant = |(position, it): (usize, &syn::Variant)| {
                let (name, value) = (&it.ident, it.discriminant.as_ref().map(|(_, value)| value));
                let head =
                    format!("{position} {}{}", spell(quote!(#name #value)), effects(&it.attrs).concat());
                [fields(&it.fields, &head, false, &spell), vec![head]].concat()
            };
            (it.attrs, it.variants.iter().enumerate().flat_map(variant).collect())
        }
        _ => return None,
    };
    let (derives, others): (Vec<_>, Vec<_>) =
        attributes.into_iter().partition(|it| it.path().is_ident("derive"));
    let derived = derives
        .iter()
        .flat_map(|it| it.meta.require_list())
        .flat_map(|list| Vec::from_iter(spell(list.tokens.clone()).split_terminator(',').map(String::from)));
    Some(derived.chain(members).chain([effects(&others).concat()]).collect())
}

/// A private field counts only for its attributes, which may decide how it is serialised.
fn fields(
    fields: &Fields,
    owner: &str,
    has_private: bool,
    spell: &dyn Fn(TokenStream) -> String,
) -> Vec<String> {
    let field = |(position, field): (usize, &syn::Field)| {
        let is_public = !has_private || matches!(field.vis, syn::Visibility::Public(_));
        let name = field.ident.as_ref().map_or(position.to_string(), ToString::to_string);
        let attributes = effects(&field.attrs).concat();
        (is_public || !attributes.is_empty())
            .then(|| format!("{owner}.{name}: {attributes}{}", spell(field.ty.to_token_stream())))
    };
    fields.iter().enumerate().filter_map(field).collect()
}

fn effects(attributes: &[Attribute]) -> Vec<String> {
    let has_effect = |it: &&Attribute| !WITHOUT_EFFECT.iter().any(|name| it.path().is_ident(name));
    attributes.iter().filter(has_effect).map(|it| it.meta.to_token_stream().to_string()).collect()
}

/// Without lifetimes and modules, which can be spelled in several ways, and with `Self` by its name.
fn spelled(tokens: TokenStream, owner: &str) -> String {
    let trees = Vec::from_iter(tokens);
    let is =
        |at: usize, mark: char| matches!(trees.get(at), Some(TokenTree::Punct(it)) if it.as_char() == mark);
    let (mut text, mut at) = (String::new(), 0);
    while let Some(tree) = trees.get(at) {
        match tree {
            _ if is(at, '\'') => at += 1 + usize::from(is(at + 2, ',')),
            TokenTree::Ident(word) if is(at + 1, ':') && is(at + 2, ':') && word != "Self" => at += 2,
            TokenTree::Ident(word) if word == "Self" => text += owner,
            TokenTree::Group(group) => {
                text += &format!("({})", spelled(group.stream(), owner).trim_end_matches(','))
            }
            other => text += &other.to_string(),
        }
        at += 1;
    }
    text.replace("<>", "")
}
