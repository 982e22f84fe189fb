//! Where a function's body names its variables, and what it does with them there.

use super::syntax::*;
use crate::instrument::visit::{self, Visit};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::cmp::Ordering::{Equal, Greater, Less};
use syn::{Expr, spanned::Spanned};

#[derive(Clone, PartialEq)]
pub enum Use {
    Value,
    /// Taken by a `move` closure or a `for` loop, which does not borrow a `&mut` anew.
    Moved,
    /// Taken apart by a pattern.
    Matched,
    Receiver(String),
    Read,
    Borrowed {
        mutably: bool,
    },
    Assigned,
    /// Inside a macro that may do anything with it.
    Unknown,
}

/// One appearance of a variable, or of a field path from it.
pub struct Mention {
    pub place: Vec<String>,
    pub offset: usize,
    pub used_as: Use,
    /// Where the last `let` or closure parameter of its name that is in scope ends, or zero.
    pub declared_at: usize,
}

impl Mention {
    pub fn overlaps(&self, other: &Self) -> bool {
        lies_in(&self.place, &other.place) || lies_in(&other.place, &self.place)
    }

    /// Whether it is a collection that something is put into.
    pub fn is_added_to(&self) -> bool {
        matches!(&self.used_as, Use::Receiver(method) if method.starts_with("push") || method == "insert")
    }
}

/// In source order.
pub fn mentions(body: &syn::Block) -> Vec<Mention> {
    let mut found = Mentions::default();
    found.visit_block(body);
    found.all.sort_by_key(|mention| mention.offset);
    found.all
}

#[derive(Default)]
struct Mentions {
    all: Vec<Mention>,
    /// Each name that a `let` or a closure in scope binds, and where that ends.
    lets: Vec<(String, usize)>,
}

impl Mentions {
    fn push(&mut self, place: Vec<String>, offset: usize, used_as: Use) {
        let declared_at = self.lets.iter().rfind(|(name, _)| *name == place[0]).map_or(0, |(_, end)| *end);
        self.all.push(Mention { place, offset, used_as, declared_at });
    }

    fn add(&mut self, expr: &Expr, used_as: Use) {
        match (simple_place(expr), expr) {
            (Some(place), _) => self.push(place, expr.span().byte_range().start, used_as),
            (None, Expr::Index(element)) => {
                let is_borrowed = matches!(used_as, Use::Borrowed { .. });
                self.add(&element.expr, if is_borrowed { used_as } else { Use::Read });
                self.visit_expr(&element.index);
            }
            (None, _) => self.visit_expr(expr),
        }
    }

    /// A closure or an async block with a `move` takes all that it names, whatever it does with it.
    fn add_captures(&mut self, first: usize, keyword: Option<syn::Token![move]>) {
        let Some(offset) = keyword.map(|keyword| keyword.span.byte_range().start) else { return };
        let outer = self.all[first..].iter().filter(|it| it.declared_at < offset);
        let captures =
            outer.map(|it| Mention { place: it.place.clone(), offset, used_as: Use::Moved, ..*it });
        self.all.extend(Vec::from_iter(captures));
    }

    fn add_tokens(&mut self, tokens: TokenStream, used_as: &Use) {
        for tree in tokens {
            let offset = tree.span().byte_range().start;
            match tree {
                // A doc comment reaches a macro as an attribute.
                TokenTree::Group(group) if is_doc_comment(&group) => {}
                TokenTree::Group(group) => self.add_tokens(group.stream(), used_as),
                TokenTree::Ident(name) => self.push(vec![name.to_string()], offset, used_as.clone()),
                TokenTree::Literal(text) => {
                    for captured in text.to_string().split('{').skip(1) {
                        let name = captured.chars().take_while(|&character| is_name_character(character));
                        self.push(vec![name.collect()], offset, Use::Read);
                    }
                }
                TokenTree::Punct(_) => {}
            }
        }
    }
}

impl Visit<'_> for Mentions {
    fn visit_expr(&mut self, expr: &Expr) {
        let (first, outer) = (self.all.len(), self.lets.len());
        match expr {
            _ if simple_place(expr).is_some() => self.add(expr, Use::Value),
            Expr::Reference(reference) => {
                self.add(&reference.expr, Use::Borrowed { mutably: reference.mutability.is_some() })
            }
            Expr::Closure(closure) => {
                let parameters = closure.inputs.iter().flat_map(bindings_in).map(|it| &it.ident);
                self.lets.extend(parameters.map(|name| (name.to_string(), name.span().byte_range().end)));
                self.visit_expr(&closure.body);
                self.lets.truncate(outer);
                self.add_captures(first, closure.capture);
            }
            Expr::Async(deferred) => {
                self.visit_block(&deferred.block);
                self.add_captures(first, deferred.capture);
            }
            Expr::ForLoop(each) => {
                self.add(&each.expr, Use::Moved);
                self.visit_block(&each.body);
            }
            Expr::Let(binding) => self.add(&binding.expr, Use::Matched),
            Expr::Match(choice) => {
                self.add(&choice.expr, Use::Matched);
                choice.arms.iter().for_each(|arm| self.visit_arm(arm));
            }
            Expr::Index(_) => self.add(expr, Use::Read),
            Expr::Assign(assignment) => {
                self.add(&assignment.left, Use::Assigned);
                self.visit_expr(&assignment.right);
            }
            Expr::Binary(binary) if compares(binary.op) || assigns(binary.op) => {
                self.add(&binary.left, Use::Read);
                self.add(&binary.right, if compares(binary.op) { Use::Read } else { Use::Value });
            }
            Expr::MethodCall(call) => {
                self.add(&call.receiver, Use::Receiver(call.method.to_string()));
                call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Expr::Struct(syn::ExprStruct { rest: Some(base), fields, .. }) => {
                fields.iter().for_each(|field| self.visit_expr(&field.expr));
                self.add(base, Use::Matched);
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_block(&mut self, block: &syn::Block) {
        let outer = self.lets.len();
        for statement in &block.stmts {
            self.visit_stmt(statement);
            // Under a `cfg`, it may bind nothing.
            if let syn::Stmt::Local(local) = statement
                && local.attrs.is_empty()
            {
                let end = local.semi_token.span.byte_range().end;
                self.lets.extend(bindings_in(&local.pat).map(|it| (it.ident.to_string(), end)));
            }
        }
        self.lets.truncate(outer);
    }

    fn visit_local_init(&mut self, init: &syn::LocalInit) {
        self.add(&init.expr, Use::Matched);
        init.diverge.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = if is_transparent(call) { macro_arguments(call) } else { Vec::new() };
        if arguments.is_empty() {
            let passes_on = call.tokens.to_string().contains(['(', '+']) || call.path.is_ident("dbg");
            let used_as = if is_repeatable(call) && !passes_on { Use::Read } else { Use::Unknown };
            self.add_tokens(call.tokens.clone(), &used_as);
        }
        for (index, argument) in arguments.iter().enumerate() {
            match (format_string_index(call).map(|string| index.cmp(&string)), argument) {
                (None, _) => self.visit_expr(argument),
                (Some(Less), _) => self.add(argument, Use::Receiver("write_fmt".into())),
                (Some(Equal), _) => self.add_tokens(argument.to_token_stream(), &Use::Read),
                (Some(Greater), Expr::Assign(named)) => self.add(&named.right, Use::Read),
                (Some(Greater), _) => self.add(argument, Use::Read),
            }
        }
    }

    fn visit_item(&mut self, item: &syn::Item) {
        if let syn::Item::Macro(definition) = item {
            self.add_tokens(definition.mac.tokens.clone(), &Use::Unknown);
        }
    }
}

fn is_doc_comment(group: &proc_macro2::Group) -> bool {
    let first = group.stream().into_iter().next();
    first.is_some_and(|name| name.span().byte_range() == group.span().byte_range())
}
