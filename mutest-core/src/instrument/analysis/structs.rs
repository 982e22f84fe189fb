//! The public fields of the structs that a name is sure to mean.

use super::syntax::last_name;
use syn::{Attribute, Item};

/// Other attributes may be macros that change the fields, or may make reading one a lint.
const HARMLESS: [&str; 6] = ["derive", "doc", "allow", "must_use", "non_exhaustive", "serde"];

/// Those without a derived `Debug`, by module.
#[derive(Default)]
pub struct Structs(Vec<Module>);

struct Module {
    functions: Vec<usize>,
    structs: Vec<(String, Vec<String>)>,
}

impl Structs {
    pub fn of(file: &syn::File) -> Self {
        let mut all = Self::default();
        all.add(&file.items);
        all
    }

    /// For a name in the signature of the function whose name is at this offset.
    pub fn public_fields(&self, name: &str, function: usize) -> Option<&[String]> {
        let module = self.0.iter().find(|module| module.functions.contains(&function))?;
        module.structs.iter().find(|(own, _)| own == name).map(|(_, fields)| &fields[..])
    }

    fn add(&mut self, items: &[Item]) {
        let mut module = Module { functions: Vec::new(), structs: Vec::new() };
        let is_harmless =
            |attributes: &[Attribute]| attributes.iter().all(|it| HARMLESS.contains(&&*last_name(it.path())));
        let is_concrete = |generics: &syn::Generics| generics.type_params().next().is_none();
        for item in items {
            match item {
                Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => self.add(items),
                Item::Struct(it) if is_harmless(&it.attrs) && !it.attrs.iter().any(derives_debug) => {
                    let public = it
                        .fields
                        .iter()
                        .filter(|it| matches!(it.vis, syn::Visibility::Public(_)) && is_harmless(&it.attrs));
                    module.structs.push((
                        it.ident.to_string(),
                        public.filter_map(|it| Some(it.ident.as_ref()?.to_string())).collect(),
                    ));
                }
                // A type parameter could have a struct's name.
                Item::Fn(it) if is_concrete(&it.sig.generics) => {
                    module.functions.push(it.sig.ident.span().byte_range().start)
                }
                Item::Impl(block) if is_concrete(&block.generics) && is_bare_name(&block.self_ty) => {
                    module.functions.extend(block.items.iter().filter_map(|member| match member {
                        syn::ImplItem::Fn(it) if is_concrete(&it.sig.generics) => {
                            Some(it.sig.ident.span().byte_range().start)
                        }
                        _ => None,
                    }));
                }
                _ => {}
            }
        }
        self.0.push(module);
    }
}

pub fn is_bare_name(written: &syn::Type) -> bool {
    let syn::Type::Path(it) = written else { return false };
    it.qself.is_none() && it.path.leading_colon.is_none() && it.path.segments.len() == 1
}

fn derives_debug(attribute: &Attribute) -> bool {
    let syn::Meta::List(list) = &attribute.meta else { return false };
    list.path.is_ident("derive") && list.tokens.to_string().contains("Debug")
}
