//! The attributes before one item.

use proc_macro2::TokenStream;
use syn::{Expr, Lit, Meta, MetaList, Token, punctuated::Punctuated};

#[derive(Default)]
pub struct Attributes {
    /// Their paths, without a leading `::`, whatever the condition of a `cfg_attr` around them.
    pub names: Vec<String>,
    /// The `cfg` predicates.
    pub conditions: Vec<String>,
    /// The values of `#[path]`.
    pub paths: Vec<String>,
    pub skipped: bool,
    /// Only tests build the item.
    pub test_only: bool,
}

impl Attributes {
    /// Takes what stands between one attribute's brackets.
    pub fn add(&mut self, tokens: TokenStream) {
        if let Ok(meta) = syn::parse2(tokens) {
            self.add_meta(&meta);
        }
    }

    fn add_meta(&mut self, meta: &Meta) {
        let segments: Vec<_> = meta.path().segments.iter().map(|segment| segment.ident.to_string()).collect();
        let name = segments.join("::");
        match (name.as_str(), meta) {
            ("cfg_attr", Meta::List(list)) => {
                arguments(list).iter().skip(1).for_each(|meta| self.add_meta(meta))
            }
            ("cfg", Meta::List(list)) => {
                self.test_only |= arguments(list).iter().any(implies_test);
                self.conditions.push(list.tokens.to_string());
            }
            ("path", Meta::NameValue(pair)) => {
                if let Expr::Lit(literal) = &pair.value
                    && let Lit::Str(path) = &literal.lit
                {
                    self.paths.push(path.value());
                }
            }
            ("mutest::skip" | "mutants::skip", _) => self.skipped = true,
            _ => self.names.push(name),
        }
    }
}

fn arguments(list: &MetaList) -> Punctuated<Meta, Token![,]> {
    list.parse_args_with(Punctuated::parse_terminated).unwrap_or_default()
}

fn implies_test(predicate: &Meta) -> bool {
    match predicate {
        Meta::List(list) => list.path.is_ident("all") && arguments(list).iter().any(implies_test),
        other => other.path().is_ident("test"),
    }
}
