//! Whether one variable or field can be read where another is, and where a `return` is only a short cut.

use super::{
    Analysis, Class, Held, Type,
    items::spelling,
    mentions::{Mention, Use},
    syntax::*,
};
use crate::instrument::visit::{self, Visit};
use std::{collections::HashSet, ops::Range};
use syn::{Expr, Pat, Stmt, spanned::Spanned};

/// Methods of primitives that give no borrow of their receiver.
const COPYING_METHODS: &str = "min max clamp abs abs_diff pow powi powf sqrt floor ceil round cmp partial_cmp \
    to_string into try_into div_ceil rem_euclid div_euclid mul_add";

const LENDING_METHODS: &str = "get entry iter first last trim split chars lines";

/// What a function's signature and body show at a glance.
#[derive(Default)]
pub struct Written {
    /// The name and the written type of each.
    pub parameters: Vec<(String, String)>,
    pub result: String,
    pub end: usize,
    /// Its closures and async blocks.
    deferred: Vec<Range<usize>>,
    pub has_cfg: bool,
    pub has_ref: bool,
    mutable: HashSet<String>,
}

impl Written {
    pub fn of(at: &Analysis, signature: &syn::Signature, body: &syn::Block) -> Self {
        let mut new = Self { end: braces(body).end, ..Self::default() };
        for input in &signature.inputs {
            if let syn::FnArg::Typed(typed) = input
                && let Pat::Ident(syn::PatIdent { by_ref: None, subpat: None, ident, .. }) = &*typed.pat
            {
                new.parameters.push((ident.to_string(), spelling(at.source, &typed.ty)));
            }
        }
        if let syn::ReturnType::Type(_, result) = &signature.output {
            new.result = spelling(at.source, result);
        }
        let words = Vec::from_iter(at.source.words(&(signature.span().byte_range().start..new.end)));
        new.has_cfg = words.windows(2).any(|pair| pair == ["[", "cfg"]);
        new.has_ref = words.contains(&"ref");
        new.mutable = words.windows(2).filter(|pair| pair[0] == "mut").map(|pair| pair[1].into()).collect();
        new.visit_block(body);
        new
    }

    pub fn is_mutable(&self, variable: &str) -> bool {
        self.mutable.contains(variable)
    }

    pub fn is_deferred(&self, offset: usize) -> bool {
        self.deferred_around(offset).next().is_some()
    }

    pub fn deferred_around(&self, offset: usize) -> impl Iterator<Item = &Range<usize>> {
        self.deferred.iter().filter(move |bytes| bytes.contains(&offset))
    }
}

impl Visit<'_> for Written {
    fn visit_expr(&mut self, expr: &Expr) {
        if matches!(expr, Expr::Closure(_) | Expr::Async(_)) {
            self.deferred.push(expr.span().byte_range());
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let matched = matches_arguments(call).map(|(value, _)| value);
        macro_arguments(call).iter().chain(&matched).for_each(|argument| self.visit_expr(argument));
    }
}

fn copies_receiver(method: &str) -> bool {
    is_among(method, COPYING_METHODS)
        || ["checked_", "saturating_", "wrapping_", "is_", "to_"]
            .iter()
            .any(|start| method.starts_with(start))
}

impl Analysis<'_> {
    /// Tells the parts of an expression which of them a copy would not do for, and which are short cuts.
    pub fn mark_places(&mut self, expr: &Expr, is_unit: bool) {
        match expr {
            Expr::Assign(it) => {
                self.mark_target(&it.left);
                self.role(&*it.right).counterpart = simple_place(&it.left);
            }
            Expr::Binary(it) if assigns(it.op) => self.mark_target(&it.left),
            Expr::Binary(it) if compares(it.op) => {
                self.role(&*it.left).counterpart = simple_place(&it.right);
                self.role(&*it.right).counterpart = simple_place(&it.left);
            }
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr, .. }) => self.mark_target(expr),
            Expr::MethodCall(it) if !copies_receiver(&it.method.to_string()) => {
                self.mark_target(&it.receiver)
            }
            // With nothing before it, dropping the `return` is forcing the condition.
            Expr::If(it) if may_skip_all(it) && (binds(&it.cond) || it.then_branch.stmts.len() > 1) => {
                self.mark_short_cut(&it.then_branch, expr)
            }
            Expr::Match(choice) if is_unit && choice.arms.iter().any(|arm| ends_quietly(&arm.body)) => {
                for arm in &choice.arms {
                    match &*arm.body {
                        Expr::Block(it) => self.mark_short_cut(&it.block, expr),
                        Expr::Return(_) => self.role(&*arm.body).short_cut_in = Some(self.bytes(expr)),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }

    fn mark_target(&mut self, target: &Expr) {
        self.role(target).is_place = true;
        let parts: Vec<&Expr> = match target {
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().collect()
            }
            Expr::Call(it) if callee(target).is_some_and(|name| name.starts_with(char::is_uppercase)) => {
                it.args.iter().collect()
            }
            Expr::Struct(it) => it.fields.iter().map(|field| &field.expr).collect(),
            _ => Vec::new(),
        };
        parts.into_iter().for_each(|part| self.mark_target(part));
    }

    fn mark_short_cut(&mut self, block: &syn::Block, choice: &Expr) {
        if let Some(Stmt::Expr(exit @ Expr::Return(_), _)) = block.stmts.last() {
            self.role(exit).short_cut_in = Some(self.bytes(choice));
        }
    }

    /// Whether no mutable borrow of this primitive, and of it alone, can be alive anywhere in the function.
    pub fn is_always_readable(&self, place: &[String]) -> bool {
        let written = &self.function.written;
        let holds_it = |mention: &&Mention| lies_in(place, &mention.place);
        !self.function.has_unsafe
            && self.mentions_of(&place[0], 0).filter(holds_it).all(|mention| {
                let is_itself = lies_in(&mention.place, place);
                let is_captured = written.is_deferred(mention.offset);
                match &mention.used_as {
                    _ if is_captured && (is_itself || mention.used_as == Use::Read) => false,
                    Use::Unknown => false,
                    Use::Matched => is_itself && !written.has_ref,
                    // A borrow of the whole keeps the original from reading its field too.
                    Use::Borrowed { mutably } => !(is_itself && *mutably),
                    Use::Receiver(method) => !is_itself || copies_receiver(method),
                    Use::Value | Use::Moved | Use::Read | Use::Assigned => true,
                }
            })
    }

    /// Whether the function only ever looks at this variable.
    pub fn is_only_read(&self, variable: &str) -> bool {
        self.mentions_of(variable, 0).all(|mention| {
            !self.function.written.is_deferred(mention.offset)
                && match &mention.used_as {
                    Use::Read | Use::Borrowed { mutably: false } => true,
                    Use::Receiver(method) => {
                        (is_among(method, READING_METHODS) || is_among(method, "clone iter chars"))
                            && !self.options.facts.has_consuming(method)
                    }
                    _ => false,
                }
        })
    }

    /// Whether the code after `choice` can also follow the path through it that leads to this `return`.
    pub fn can_go_on(&self, choice: &Range<usize>, returning: &Range<usize>) -> bool {
        let (function, exit) = (&self.function, returning.start);
        let start = self.mentions_in(choice.start..exit);
        let later = self.mentions_in(choice.end..function.written.end);
        let is_spent = |name: &String| {
            self.local(name).is_none_or(|local| {
                !local.deferred
                    && (local.declared_as.is_copied()
                        || (local.repeats == function.repeats && later.iter().all(|it| it.place[0] != *name)))
            })
        };
        // A borrow that one path returns is held on every path that can follow the borrowing.
        let is_copied = |it: &Mention| self.local(&it.place[0]).is_some_and(|it| it.declared_as.is_scalar());
        let may_lend = !self
            .borrows_nothing(&function.written.result.replace("Self", self.owner.as_deref().unwrap_or("&")))
            && !self.mentions_in(returning.clone()).iter().all(is_copied)
            && !self.mentions_in(choice.clone()).iter().all(|it| is_spent(&it.place[0]));
        !may_lend
            && !self.may_keep_a_borrow(choice.start..exit, choice.end)
            && (self.can_repeat(choice.start..exit, function.repeats)
                || (function.locals.iter().all(|local| !local.deferred)
                    && start.iter().all(|it| is_spent(&it.place[0]))))
    }

    /// Whether there is a sign that a borrow of its variable comes of it.
    pub(super) fn may_lend(&self, mention: &Mention) -> bool {
        match &mention.used_as {
            Use::Borrowed { .. } | Use::Unknown => true,
            Use::Receiver(method) => {
                method.starts_with("as_")
                    || method.ends_with("_mut")
                    || is_among(method, LENDING_METHODS)
                    || self.options.facts.has_lending(method)
            }
            _ => false,
        }
    }

    /// Whether the code in `bytes` may store a borrow of a variable that code after `end` may change.
    pub fn may_keep_a_borrow(&self, bytes: Range<usize>, end: usize) -> bool {
        let (own, start) = (self.mentions_in(bytes), if self.function.repeats > 0 { 0 } else { end });
        let may_store = |it: &Mention| {
            let is_open = |known: &Type| match known.held {
                Held::Shared => it.used_as == Use::Assigned,
                _ => !known.is_primitive() && known.class != Class::Text,
            };
            self.may_change(it) && self.local(&it.place[0]).is_some_and(|local| is_open(&local.declared_as))
        };
        own.iter().filter(|it| self.may_lend(it)).any(|lent| {
            let later = self.mentions_in(start..usize::MAX);
            self.local(&lent.place[0]).is_some_and(|it| it.declared_as.held != Held::Shared)
                && own.iter().any(|it| it.place[0] != lent.place[0] && may_store(it))
                && later.iter().any(|it| it.place[0] == lent.place[0] && self.may_change(it))
        })
    }
}

/// Whether the chain has no final `else`.
fn may_skip_all(branch: &syn::ExprIf) -> bool {
    match else_branch(branch) {
        Some(Expr::If(next)) => may_skip_all(next),
        otherwise => otherwise.is_none(),
    }
}

/// Whether it plainly has the value `()`, and so does not diverge.
fn ends_quietly(body: &Expr) -> bool {
    match body {
        Expr::Tuple(tuple) => tuple.elems.is_empty(),
        Expr::Block(it) => it.block.stmts.is_empty(),
        Expr::Binary(it) => assigns(it.op),
        Expr::MethodCall(it) => is_among(&it.method.to_string(), "push push_str extend"),
        _ => false,
    }
}
