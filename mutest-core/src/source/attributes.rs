//! What attributes say about the code under them.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, Meta};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    /// `cfg` predicates, all of which must hold.
    pub conditions: Vec<String>,
    /// It is a test, or is compiled only for tests.
    pub test_only: bool,
    pub is_test: bool,
    pub skipped: bool,
    pub serial: bool,
    /// Each `#[path]`, with the predicate of any `cfg_attr` around it.
    pub paths: Vec<(Option<String>, String)>,
    /// Its body cannot take other code.
    pub opaque: bool,
}

impl Attributes {
    pub fn of<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> Self {
        let mut all = Self::default();
        attributes.into_iter().for_each(|attribute| all.add(&attribute.meta, None));
        all
    }

    pub(super) fn add(&mut self, meta: &Meta, condition: Option<String>) {
        let path: Vec<_> = meta.path().segments.iter().map(|segment| segment.ident.to_string()).collect();
        let path: Vec<_> = path.iter().map(String::as_str).collect();
        match (&path[..], meta) {
            (["cfg"], Meta::List(list)) if condition.is_none() => {
                self.test_only |= arguments(&list.tokens).iter().any(needs_test);
                self.conditions.extend(arguments(&list.tokens).first().map(TokenStream::to_string));
            }
            (["cfg_attr"], Meta::List(list)) => {
                let mut arguments = arguments(&list.tokens).into_iter();
                let condition = arguments.next().map(|predicate| predicate.to_string());
                arguments.flat_map(syn::parse2).for_each(|inner: Meta| self.add(&inner, condition.clone()));
            }
            (["path"], Meta::NameValue(pair)) => {
                let path = syn::parse2::<syn::LitStr>(pair.value.to_token_stream());
                self.paths.extend(path.map(|path| (condition, path.value())));
            }
            (["unsafe"], Meta::List(list)) => self.opaque |= list.tokens.to_string() == "naked",
            // These make a function `const` on some compilers.
            ([.., "const_fn"], _) => self.opaque = true,
            (["rustversion", "attr"], Meta::List(list)) => {
                self.opaque |= list.tokens.to_string().ends_with("const")
            }
            ([.., "mutest" | "mutants", "skip"], _) => self.skipped = true,
            ([.., "serial" | "file_serial"], _) => self.serial = true,
            (
                [.., "test" | "bench" | "rstest" | "test_case" | "test_matrix" | "quickcheck" | "proptest"],
                _,
            ) => {
                (self.is_test, self.test_only) = (true, true);
            }
            ([.., name], _) if name.ends_with("_test") => (self.is_test, self.test_only) = (true, true),
            _ => {}
        }
    }
}

fn arguments(tokens: &TokenStream) -> Vec<TokenStream> {
    let trees: Vec<_> = tokens.clone().into_iter().collect();
    let parts = trees.split(|tree| matches!(tree, TokenTree::Punct(mark) if mark.as_char() == ','));
    parts.filter(|part| !part.is_empty()).map(|part| part.iter().cloned().collect()).collect()
}

fn needs_test(predicate: &TokenStream) -> bool {
    match syn::parse2(predicate.clone()) {
        Ok(Meta::Path(path)) => path.is_ident("test") || path.is_ident("doctest"),
        Ok(Meta::List(list)) if list.path.is_ident("all") => arguments(&list.tokens).iter().any(needs_test),
        _ => false,
    }
}

pub fn documentation(attributes: &[Attribute]) -> String {
    let texts = attributes.iter().filter_map(|attribute| {
        let pair = attribute.meta.require_name_value().ok().filter(|pair| pair.path.is_ident("doc"))?;
        Some(syn::parse2::<syn::LitStr>(pair.value.to_token_stream()).ok()?.value())
    });
    texts.map(|text| text.strip_prefix(' ').unwrap_or(&text).replace('\r', "")).collect::<Vec<_>>().join("\n")
}
