//! Whether code can be skipped or rerouted without upsetting the borrow checker.

use super::{
    facts::is_name_character,
    syntax::*,
    types::{Held, Type},
    walker::Walker,
};
use proc_macro2::{TokenStream, TokenTree};
use std::ops::Range;
use syn::{Expr, spanned::Spanned, visit::Visit};

/// Methods of std that borrow their receiver, beyond those that only read it.
const BORROWING_METHODS: [&str; 22] = [
    "push",
    "push_str",
    "push_back",
    "push_front",
    "pop",
    "insert",
    "remove",
    "extend",
    "extend_from_slice",
    "clear",
    "truncate",
    "iter",
    "iter_mut",
    "next",
    "peek",
    "clone",
    "to_string",
    "to_owned",
    "chars",
    "entry",
    "get_mut",
    "sort",
];
const CONSUMING_METHODS: [&str; 11] = [
    "finish", "commit", "rollback", "close", "unlock", "release", "end", "unwrap", "expect", "for_each",
    "count",
];

pub struct Local {
    pub name: String,
    pub declared_as: Type,
    pub is_parameter: bool,
    /// Declared without a value.
    pub deferred: bool,
    /// The variables that it may borrow from.
    pub lenders: Vec<String>,
    /// How many loops and closures are around its declaration.
    pub repeats: usize,
    pub scope_end: usize,
}

#[derive(Clone, PartialEq)]
pub enum Use {
    Value,
    /// Taken apart by a pattern.
    Matched,
    Receiver(String),
    Read,
    Borrowed,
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
            Expr::Reference(reference) => self.add(&reference.expr, Use::Borrowed),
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

impl Walker<'_> {
    pub fn local(&self, name: &str) -> Option<&Local> {
        self.function.locals.iter().rfind(|local| local.name == name)
    }

    pub fn mentions_in(&self, bytes: Range<usize>) -> &[Mention] {
        let all = &self.function.mentions;
        let rest = &all[all.partition_point(|mention| mention.offset < bytes.start)..];
        &rest[..rest.partition_point(|mention| mention.offset < bytes.end)]
    }

    /// The variables that the value of `expr` may borrow from.
    pub fn lenders_of(&self, expr: &Expr) -> Vec<String> {
        let owning = ["clone", "to_string", "to_owned", "to_vec", "to_path_buf", "len", "parse"];
        if callee(expr).is_some_and(|name| owning.contains(&&*name)) {
            return Vec::new();
        }
        let mut lenders = Vec::new();
        for mention in self.mentions_in(self.bytes(expr)) {
            let Some(local) = self.local(&mention.place[0]) else { continue };
            let is_copied = local.declared_as.is_scalar() || local.declared_as.held == Held::Shared;
            if mention.used_as == Use::Borrowed || !is_copied {
                lenders.push(local.name.clone());
            }
            lenders.extend(local.lenders.iter().cloned());
        }
        lenders.sort();
        lenders.dedup();
        lenders
    }

    fn may_move(&self, mention: &Mention) -> bool {
        match &mention.used_as {
            Use::Read | Use::Borrowed | Use::Assigned => false,
            Use::Receiver(method) => {
                let is_std = READING_METHODS.contains(&&**method) || BORROWING_METHODS.contains(&&**method);
                self.options.facts.has_consuming(method) || !(is_std || self.options.facts.defines(method))
            }
            Use::Value | Use::Matched | Use::Unknown => true,
        }
    }

    /// Code that makes the moves in `bytes` which may end a borrow that later code needs ended.
    /// It is for the path on which those bytes are skipped.
    pub fn discards(&self, bytes: &Range<usize>) -> String {
        let mut names = Vec::new();
        for mention in self.mentions_in(bytes.clone()).iter().filter(|_| !self.function.in_guard) {
            let ([name], Some(local)) = (&mention.place[..], self.local(&mention.place[0])) else { continue };
            let moves = match &mention.used_as {
                Use::Receiver(method) => {
                    method.starts_with("into")
                        || CONSUMING_METHODS.contains(&&**method)
                        || self.options.facts.has_consuming(method)
                }
                other => *other == Use::Value,
            };
            let later = self.mentions_in(bytes.end..local.scope_end.max(bytes.end));
            if moves
                && local.repeats == self.function.repeats
                && !local.declared_as.is_reusable()
                && !names.contains(&name)
                && later.iter().any(|other| local.lenders.contains(&other.place[0]))
                && later.iter().all(|other| other.place[0] != *name)
            {
                names.push(name);
            }
        }
        names.iter().map(|name| format!("$S::discard({name});")).collect()
    }

    /// Whether an assignment to `target`, which stands at `statement`, only ever overwrites a live value.
    pub fn only_overwrites(&self, target: &Expr, statement: &Range<usize>) -> bool {
        let place = match unparenthesized(target) {
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                return elems.iter().all(|part| self.only_overwrites(part, statement));
            }
            Expr::Struct(_) | Expr::Call(_) | Expr::Macro(_) => return false,
            other => simple_place(other),
        };
        // Nothing can move out of an indexed element, or out of what a call lends.
        let Some(place) = place else { return true };
        let Some(local) = self.local(&place[0]) else { return false };
        let held = local.declared_as.held;
        if local.deferred {
            return false;
        }
        if self.type_of(target).is_scalar() || (place.len() > 1 && held != Held::Directly) {
            return true;
        }
        if place.len() == 1 && held != Held::Directly {
            return held == Held::Shared && local.is_parameter;
        }
        let takes_from_it = |mention: &Mention| {
            let takes_apart = mention.used_as == Use::Matched && place.starts_with(&mention.place);
            let in_macro = mention.used_as == Use::Unknown && mention.place[0] == place[0];
            !statement.contains(&mention.offset)
                && (takes_apart || in_macro || (mention.place.starts_with(&place) && self.may_move(mention)))
        };
        let rebinds_borrow = place.len() == 1 && self.source.words(statement).any(|word| word == "&");
        !rebinds_borrow && !self.function.mentions.iter().any(takes_from_it)
    }

    /// Whether the code in `bytes`, in a loop that `repeats` others enclose, can run on into another
    /// turn or out of the loop alike.
    pub fn can_repeat(&self, bytes: Range<usize>, repeats: usize) -> bool {
        let borrows_mutably = self.source.words(&bytes).any(|word| word == "mut" || word.ends_with("_mut"));
        let is_obstacle = |mention: &Mention| {
            self.local(&mention.place[0]).filter(|local| local.repeats <= repeats).is_some_and(|local| {
                let keeps_borrow = mention.used_as == Use::Assigned && borrows_mutably;
                (self.may_move(mention) || keeps_borrow) && !local.declared_as.is_reusable()
            })
        };
        self.function.locals.iter().all(|local| !local.deferred || local.repeats > repeats)
            && !self.mentions_in(bytes).iter().any(is_obstacle)
    }

    /// Whether evaluating `later` may change the place `earlier`, or clash with a borrow of it.
    pub fn disturbs(&self, later: &Expr, earlier: &Expr) -> bool {
        if is_calm(later) || !is_place(earlier) {
            return false;
        }
        let exposed = self.mentions_in(self.bytes(earlier)).iter().map(|mention| &mention.place[0]);
        let exposed: Vec<_> = exposed
            .filter(|name| self.local(name).is_none_or(|local| local.declared_as.held != Held::Shared))
            .collect();
        self.function.has_unsafe
            || runs_any(later, |inner| matches!(inner, Expr::Await(_)))
            || self.mentions_in(self.bytes(later)).iter().any(|mention| exposed.contains(&&mention.place[0]))
    }

    /// Whether leaving it out, or running it once more, could show only through its value.
    pub fn is_pure(&self, expr: &Expr) -> bool {
        let on_std_types = |operand: &Expr| {
            let known = self.type_of(operand);
            known.is_primitive() || known.class == super::types::Class::Text
        };
        is_calm(expr)
            && !runs_any(expr, |inner| match inner {
                Expr::Binary(binary) if matches!(binary.op, syn::BinOp::And(_) | syn::BinOp::Or(_)) => false,
                Expr::Binary(binary) => !on_std_types(&binary.left),
                Expr::Index(_) => self.options.facts.defines("index"),
                Expr::Unary(_) => ["deref", "not", "neg"].iter().any(|name| self.options.facts.defines(name)),
                Expr::MethodCall(call) => {
                    self.options.facts.defines(&call.method.to_string()) && !on_std_types(&call.receiver)
                }
                _ => false,
            })
    }
}
