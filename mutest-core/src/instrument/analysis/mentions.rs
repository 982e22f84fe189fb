//! Where a function's body names its variables, and what it does with them there.

use super::{facts::is_name_character, syntax::*};
use proc_macro2::{TokenStream, TokenTree};
use syn::{Expr, spanned::Spanned, visit::Visit};

#[derive(Clone, PartialEq)]
pub enum Use {
    Value,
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
}

/// In source order.
pub fn mentions(body: &syn::Block) -> Vec<Mention> {
    let mut found = Mentions(Vec::new());
    found.visit_block(body);
    found.0.sort_by_key(|mention| mention.offset);
    found.0
}

struct Mentions(Vec<Mention>);

impl Mentions {
    fn add(&mut self, expr: &Expr, used_as: Use) {
        match simple_place(expr) {
            Some(place) => self.0.push(Mention { place, offset: expr.span().byte_range().start, used_as }),
            None => self.visit_expr(expr),
        }
    }

    fn add_tokens(&mut self, tokens: TokenStream, used_as: &Use) {
        for tree in tokens {
            let offset = tree.span().byte_range().start;
            match tree {
                // A doc comment reaches a macro as an attribute.
                TokenTree::Group(group) if is_doc_comment(&group) => {}
                TokenTree::Group(group) => self.add_tokens(group.stream(), used_as),
                TokenTree::Ident(name) => {
                    self.0.push(Mention { place: vec![name.to_string()], offset, used_as: used_as.clone() })
                }
                TokenTree::Literal(text) => {
                    self.0.extend(text.to_string().split('{').skip(1).map(|captured| {
                        let name =
                            captured.chars().take_while(|&character| is_name_character(character)).collect();
                        Mention { place: vec![name], offset, used_as: Use::Read }
                    }))
                }
                TokenTree::Punct(_) => {}
            }
        }
    }
}

impl Visit<'_> for Mentions {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            _ if simple_place(expr).is_some() => self.add(expr, Use::Value),
            Expr::Reference(reference) => {
                self.add(&reference.expr, Use::Borrowed { mutably: reference.mutability.is_some() })
            }
            Expr::Let(binding) => self.add(&binding.expr, Use::Matched),
            Expr::Match(choice) => {
                self.add(&choice.expr, Use::Matched);
                choice.arms.iter().for_each(|arm| self.visit_arm(arm));
            }
            Expr::Index(index) => {
                self.add(&index.expr, Use::Read);
                self.visit_expr(&index.index);
            }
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
            _ => syn::visit::visit_expr(self, expr),
        }
    }

    fn visit_local_init(&mut self, init: &syn::LocalInit) {
        self.add(&init.expr, Use::Matched);
        init.diverge.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let passes_on = call.tokens.to_string().contains('(') || call.path.is_ident("vec");
        self.add_tokens(
            call.tokens.clone(),
            &if is_repeatable(call) && !passes_on { Use::Read } else { Use::Unknown },
        );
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
