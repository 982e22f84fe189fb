//! What syntax shows at one point of a file: types, flow, purity and the names in scope.
//! It reads tokens, never comments, and knows no operator.

mod binary;
mod capitals;
mod compile_time;
mod effects;
mod facts;
mod flow;
mod imports;
mod items;
mod locals;
mod macros;
mod mentions;
mod origins;
mod places;
mod purity;
mod reliance;
mod role;
mod scope;
mod structs;
pub mod syntax;
mod types;

pub use capitals::Capitals;
pub use compile_time::CompileTime;
pub use facts::Facts;
pub use items::{Member, Signature, spelling, type_name, without_self};
pub use role::{Branch, ObservedAt, Role, Test};
pub use scope::{Local, Returns, Scope, Step};
pub use structs::is_bare_name;
pub use types::{Class, Held, Type};

use super::Options;
use crate::instrument::visit::Visit;
use crate::source::Source;
use std::{collections::HashMap, ops::Range};
use syn::{Attribute, Expr, spanned::Spanned};
use types::Declarations;

pub struct Analysis<'a> {
    pub source: &'a Source<'a>,
    pub options: &'a Options<'a>,
    pub declarations: Declarations,
    pub structs: structs::Structs,
    imports: imports::Imports,
    /// What `Self` stands for.
    pub owner: Option<String>,
    pub function: Scope,
    /// What each expression's parent has to tell it.
    roles: HashMap<*const Expr, Role>,
    /// Outer attributes by the offset of the token that follows each, with their own offset.
    attributes: HashMap<usize, (usize, Attribute)>,
    attribute_ends: HashMap<usize, usize>,
}

struct AttributeIndex<'i, 'a>(&'i mut Analysis<'a>);

impl Visit<'_> for AttributeIndex<'_, '_> {
    fn visit_attribute(&mut self, attribute: &Attribute) {
        let bytes = attribute.span().byte_range();
        let next = self.0.source.next_token(bytes.end);
        if matches!(attribute.style, syn::AttrStyle::Outer) {
            self.0.attribute_ends.insert(bytes.start, next);
            if self.0.source.text[bytes.start..].starts_with('#') {
                self.0.attributes.insert(next, (bytes.start, attribute.clone()));
            }
        }
    }
}

impl<'a> Analysis<'a> {
    pub fn of(source: &'a Source, file: &syn::File, options: &'a Options) -> Self {
        let mut new = Self {
            source,
            options,
            declarations: Declarations::of(file),
            structs: structs::Structs::of(file),
            imports: imports::Imports::of(file),
            owner: None,
            function: Scope::default(),
            roles: HashMap::new(),
            attributes: HashMap::new(),
            attribute_ends: HashMap::new(),
        };
        AttributeIndex(&mut new).visit_file(file);
        new
    }

    /// An expression's bytes, without its attributes.
    pub fn bytes(&self, expr: &Expr) -> Range<usize> {
        // `Spanned` prints the whole expression, so chains are followed to their ends first.
        let (mut first, mut last) = (expr, expr);
        loop {
            first = match first {
                Expr::Binary(binary) => &binary.left,
                Expr::MethodCall(call) => &call.receiver,
                Expr::Call(call) => &call.func,
                _ => break,
            };
        }
        while let Expr::Binary(binary) = last {
            last = &binary.right;
        }
        let end = match last {
            Expr::MethodCall(syn::ExprMethodCall { paren_token, .. })
            | Expr::Call(syn::ExprCall { paren_token, .. })
            | Expr::Paren(syn::ExprParen { paren_token, .. }) => paren_token.span.close(),
            other => other.span(),
        };
        let mut start = first.span().byte_range().start;
        while let Some(&next) = self.attribute_ends.get(&start) {
            start = next;
        }
        start..end.byte_range().end
    }

    /// Its outer attributes, which syn may have given to its first part.
    pub fn attributes_of(&self, expr: &Expr) -> Vec<Attribute> {
        let last = (!self.attributes.is_empty()).then(|| self.attributes.get(&self.bytes(expr).start));
        let chain = std::iter::successors(last.flatten(), |(start, _)| self.attributes.get(start));
        chain.map(|(_, attribute)| attribute.clone()).collect()
    }

    pub fn quote(&self, expr: &Expr) -> String {
        self.source.quote(&self.bytes(expr))
    }

    pub fn text(&self, expr: &Expr) -> &str {
        &self.source.text[self.bytes(expr)]
    }

    /// Whether one of these tokens is in it.
    pub fn has_word(&self, node: &impl Spanned, wanted: &[&str]) -> bool {
        self.source.words(&node.span().byte_range()).any(|word| wanted.contains(&word))
    }
}
