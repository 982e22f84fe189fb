//! Statements, match arms and fields deleted, and `break` swapped with `continue`.

use crate::{
    instrument::{
        expressions::Role,
        syntax::*,
        walker::{Draft, Evidence, Walker},
    },
    mutant::{Operator, Watch},
    switch::{Code, variant::ONLY},
};
use std::ops::Range;
use syn::{Expr, Pat, spanned::Spanned};

const CAPACITY_HINTS: [&str; 4] = ["reserve", "reserve_exact", "shrink_to", "shrink_to_fit"];
/// Each field's mutant repeats the whole literal.
const MOST_FIELDS: usize = 16;

impl Walker<'_> {
    pub(super) fn delete_statement(&mut self, expr: &Expr, role: &Role) {
        let Some(end) = role.semicolon else { return };
        let bytes = self.bytes(expr).start..end;
        let is_deletable = match expr {
            Expr::Assign(assignment) => {
                self.only_overwrites(&assignment.left, &bytes) && !steers_flow(&assignment.right)
            }
            Expr::Binary(binary) => {
                assigns(binary.op) && !runs_any(expr, |inner| matches!(inner, Expr::Assign(_)))
            }
            _ => self.is_deletable_call(expr, role.is_unit),
        };
        // With its move made all the same, a deleted `drop` would be no mutant.
        let only_drops = callee(expr).is_some_and(|name| name == "drop" || name == "forget");
        if is_deletable && (!only_drops || self.discards(&bytes).is_empty()) {
            self.delete(bytes);
        }
    }

    pub fn delete_macro_statement(&mut self, call: &syn::StmtMacro) {
        let prints =
            ["print", "println", "write", "writeln", "try", "r#try"].contains(&&*last_name(&call.mac.path));
        if self.context.mutable && prints && call.semi_token.is_some() {
            self.delete(self.after_attributes(call.span().byte_range()));
        }
    }

    fn is_deletable_call(&self, expr: &Expr, may_fall_through: bool) -> bool {
        match expr {
            Expr::Try(tried) => self.is_deletable_call(&tried.expr, true),
            Expr::Await(awaited) => self.is_deletable_call(&awaited.base, may_fall_through),
            Expr::Macro(call) => is_transparent(&call.mac),
            Expr::Call(_) | Expr::MethodCall(_) => {
                let name = callee(expr).unwrap_or_default();
                let may_diverge = self.options.facts.may_diverge(&name)
                    || (self.function.names_never && self.local(&name).is_some());
                may_fall_through
                    && !may_diverge
                    && !CAPACITY_HINTS.contains(&&*name)
                    && !runs_any(expr, |inner| matches!(inner, Expr::Assign(_)))
            }
            _ => false,
        }
    }

    fn delete(&mut self, bytes: Range<usize>) {
        let site = self.site(Code::Other);
        let code = self.source.quote(&bytes);
        // An attribute left behind would bear on the next statement.
        let replacement = if self.attributes_before(bytes.start).is_empty() { "" } else { "{}" };
        self.add(self.deletion(site, ONLY, (bytes.clone(), replacement.into()), format!("`{code}`")));
        let template = format!("if !$S::on($K) {{ $0 }} else {{ {} }};", self.discards(&bytes));
        self.rewrite(site, bytes.clone(), &template, &[bytes]);
    }

    fn deletion(&self, site: u64, variant: u8, edit: (Range<usize>, String), code: String) -> Draft {
        Draft {
            site,
            variant,
            operator: Operator::Statement,
            subject: (edit.0.clone(), "delete".into()),
            edit,
            description: format!("delete {code}"),
            watch: Watch::Effect { code },
            evidence: Evidence::default(),
        }
    }

    pub(super) fn mutate_loop_exit(&mut self, exit: &Expr) {
        let (label, from, to) = match exit {
            Expr::Break(syn::ExprBreak { label, expr: None, .. }) => (label, "break", "continue"),
            Expr::Continue(syn::ExprContinue { label, .. }) => (label, "continue", "break"),
            _ => return,
        };
        let label = label.as_ref().map(ToString::to_string);
        let bytes = self.bytes(exit);
        let Some(target) =
            self.function.loops.iter().rfind(|target| label.is_none() || target.label == label)
        else {
            return;
        };
        let Some(statement) = target.statements.iter().find(|statement| statement.contains(&bytes.start))
        else {
            return;
        };
        // What only this path runs: the statement around the exit, or all before an exit at the top.
        let start = if statement.start == bytes.start { target.statements[0].start } else { statement.start };
        if !target.may_end || !self.can_repeat(start..bytes.end, target.repeats) {
            return;
        }
        if from == "break"
            && self.is_refilled(target.bytes.start..bytes.start, statement.start..target.bytes.end)
        {
            return;
        }
        let site = self.site(Code::Other);
        let keyword = bytes.start..bytes.start + from.len();
        let mut draft = self.deletion(site, ONLY, (keyword, to.into()), String::new());
        draft.description = format!("replace `{from}` with `{to}`");
        draft.watch = Watch::Value { code: from.into(), becomes: to.into() };
        self.add(draft);
        let template = format!("(if $S::on($K) {{ {to} {} }} else {{ $0 }})", label.unwrap_or_default());
        self.rewrite(site, bytes.clone(), &template, &[bytes]);
    }

    pub fn delete_arm(&mut self, arm: &syn::Arm, later: &[syn::Arm]) {
        let fallback = later.last().filter(|last| matches!(last.pat, Pat::Wild(_)) && last.attrs.is_empty());
        let Some(fallback) = fallback.filter(|_| self.context.mutable && !matches!(arm.pat, Pat::Guard(_)))
        else {
            return;
        };
        let same_result =
            self.source.digest(&self.bytes(&arm.body)) == self.source.digest(&self.bytes(&fallback.body));
        if same_result && later.len() == 1 {
            return;
        }
        let site = self.site(Code::Other);
        let pattern = arm.pat.span().byte_range();
        let code = format!("the match arm `{}`", self.source.quote(&pattern));
        self.add(self.deletion(site, ONLY, (arm.span().byte_range(), String::new()), code));
        self.rewrite(site, pattern.clone(), "$0 if !$S::on($K)", &[pattern]);
    }

    pub(super) fn delete_fields(&mut self, whole: &Expr, literal: &syn::ExprStruct) {
        let Some(base) = &literal.rest else { return };
        let bytes = self.bytes(whole);
        // In a match arm temporaries end sooner, and each copy of a closure has its own type.
        let can_be_copied = |value: &Expr| is_calm(value) || !self.may_borrow_temporary(value);
        if literal.fields.len() > MOST_FIELDS
            || !literal.fields.iter().map(|field| &field.expr).chain([&**base]).all(can_be_copied)
            || self.source.words(&bytes).any(|word| matches!(word, "|" | "async"))
            || steers_flow(whole)
            || !self.discards(&bytes).is_empty()
        {
            return;
        }
        let site = self.site(Code::Other);
        let (mut arms, mut holes) = (String::new(), vec![bytes.clone()]);
        for (pair, variant) in literal.fields.pairs().zip(1..) {
            let (field, deleted) = (*pair.value(), pair.span().byte_range());
            // Taking the field from a base that lives on must copy it.
            if is_place(base) && !self.type_of(&field.expr).is_scalar() {
                continue;
            }
            let code = format!("the field `{}`", member_name(&field.member));
            let mut draft = self.deletion(site, variant, (deleted.clone(), String::new()), code.clone());
            draft.watch = Watch::Outcome { code: self.quote(&field.expr) };
            self.under(&field.attrs, |walker| walker.add(draft));
            arms += &format!("{variant} => $p{} $p{},", holes.len(), holes.len() + 1);
            holes.extend([bytes.start..deleted.start, deleted.end..bytes.end]);
        }
        if !arms.is_empty() {
            self.rewrite(site, bytes, &format!("(match $S::pick($K) {{ {arms} _ => $0 }})"), &holes);
        }
    }

    fn may_borrow_temporary(&self, value: &Expr) -> bool {
        let owning = ["to_string", "to_owned", "to_vec", "clone", "len"];
        let is_temporary =
            |borrowed: &Expr| !matches!(borrowed_value(borrowed), Expr::Path(_) | Expr::Lit(_));
        !callee(value).is_some_and(|name| owning.contains(&&*name))
            && runs_any(value, |inner| match inner {
                Expr::Reference(reference) => is_temporary(&reference.expr),
                Expr::MethodCall(call) => is_temporary(&call.receiver),
                Expr::Macro(call) => !is_transparent(&call.mac),
                _ => false,
            })
    }
}
