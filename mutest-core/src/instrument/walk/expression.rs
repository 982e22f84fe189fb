//! The walk over expressions. It offers each to the operators, then walks its parts in their scopes.

use super::Walker;
use crate::instrument::{
    analysis::{Role, Test, Type, syntax::*},
    emit::body,
    operators,
    visit::{self, Visit},
    withheld::{COMPILE_TIME, Withheld, noise_in},
};
use std::ops::Range;
use syn::{Expr, Pat, spanned::Spanned};

impl Walker<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) {
        let role = self.at.take_role(expr);
        let is_too_deep = self.at.function.depth >= MAX_DEPTH;
        let attributes = if is_too_deep { Vec::new() } else { self.at.attributes_of(expr) };
        self.at.function.depth += 1;
        self.under(&attributes, |walker| {
            if walker.is_mutable() {
                walker.constants.note(expr, &role, &walker.at, &walker.context, &mut walker.output);
            }
            let depth = (walker.at.function.depth == MAX_DEPTH + 1)
                .then_some(Withheld::OutOfReach("it is nested too deeply"));
            let constant = matches!(expr, Expr::Const(_)).then_some(Withheld::OutOfReach(COMPILE_TIME));
            for why in [depth, role.frozen, constant, noise_in(&role)].into_iter().flatten() {
                walker.freeze(expr, why);
            }
            if let Some(name) =
                role.argument_of.as_ref().filter(|name| walker.at.options.skip_calls.contains(name))
            {
                walker.context.skipped.get_or_insert(format!("`skip_calls` names `{name}`"));
            }
            if walker.asks_operators() && !is_too_deep {
                operators::sites(expr, &role, &walker.at).into_iter().for_each(|site| walker.emit(site));
                let exit =
                    body::early_return(&walker.at, expr).or_else(|| body::early_exit(&walker.at, expr));
                exit.into_iter().for_each(|new| walker.emit_for_function(new));
            }
            walker.at.pass_roles_down(expr, &role);
            walker.parts(expr, &role);
        });
        self.at.function.depth -= 1;
    }

    fn parts(&mut self, expr: &Expr, role: &Role) {
        match expr {
            Expr::MethodCall(call) => {
                visit::visit_expr_method_call(self, call);
                call.args.iter().for_each(|argument| self.at.note_stored_borrows(&call.receiver, argument));
            }
            Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                self.block(block, role.is_unit);
            }
            Expr::Async(block) => self.deferred_code(|walker| walker.block(&block.block, true)),
            Expr::Closure(closure) => self.deferred_code(|walker| {
                let scope_end = walker.at.bytes(&closure.body).end;
                for input in &closure.inputs {
                    walker.at.declare(input, Type::default(), &[], scope_end);
                }
                walker.body_of_arm_or_closure(&closure.body);
            }),
            Expr::If(branch) => self.branch(branch, role),
            Expr::Match(choice) => self.choice(choice),
            Expr::Let(binding) => {
                self.visit_expr(&binding.expr);
                // The scope's end is not known here. The function's is a safe bound.
                let lenders = self.at.lenders_of(&binding.expr);
                self.at.declare(&binding.pat, Type::default(), &lenders, usize::MAX);
            }
            Expr::Loop(endless) => self.loop_body(expr, &endless.body, |_| {}),
            Expr::While(it) => self.loop_body(expr, &it.body, |walker| walker.visit_expr(&it.cond)),
            Expr::ForLoop(each) => self.for_loop(expr, each),
            Expr::Struct(literal) => {
                for field in &literal.fields {
                    self.under(&field.attrs, |walker| match field.colon_token {
                        Some(_) => walker.visit_expr(&field.expr),
                        None => walker.shorthand(&field.expr),
                    });
                }
                literal.rest.iter().for_each(|base| self.visit_expr(base));
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn body_of_arm_or_closure(&mut self, body: &Expr) {
        if !matches!(body, Expr::Block(_)) {
            self.note_step(body, true);
        }
        self.visit_expr(body);
    }

    fn shorthand(&mut self, field: &Expr) {
        let role = self.at.take_role(field);
        if self.asks_operators() {
            for site in operators::sites_of_shorthand(field, &role, &self.at) {
                self.emit(site);
            }
        }
    }

    fn branch(&mut self, branch: &syn::ExprIf, role: &Role) {
        let otherwise = else_branch(branch);
        let outer = self.context.conditions.len();
        // A branch that a feature rules out is as good as not built.
        let feature = feature_condition(&branch.cond);
        self.scoped(|walker| {
            walker.visit_expr(&branch.cond);
            walker.at.function.cannot_follow.extend(otherwise.map(bytes_of_branches));
            walker.context.conditions.extend(feature.clone());
            walker.block(&branch.then_branch, role.is_unit || otherwise.is_none());
        });
        self.context.conditions.truncate(outer);
        self.context.conditions.extend(feature.map(|holds| format!("not({holds})")));
        otherwise.into_iter().for_each(|otherwise| self.visit_expr(otherwise));
        self.context.conditions.truncate(outer);
    }

    fn choice(&mut self, choice: &syn::ExprMatch) {
        self.visit_expr(&choice.expr);
        let lenders = self.at.lenders_of(&choice.expr);
        let end_of_match = choice.brace_token.span.close().byte_range().end;
        for (index, arm) in choice.arms.iter().enumerate() {
            self.under(&arm.attrs, |walker| {
                if walker.asks_operators() {
                    for site in operators::sites_of_arm(choice, index, &walker.at) {
                        walker.emit(site);
                    }
                }
                walker.scoped(|walker| {
                    let end = walker.at.bytes(&arm.body).end;
                    walker.guarded_pattern(&arm.pat, &lenders, end);
                    walker.at.function.cannot_follow.push(end..end_of_match);
                    walker.body_of_arm_or_closure(&arm.body);
                });
            });
            // An arm for tests was not walked.
            self.at.take_role(&*arm.body);
        }
    }

    pub(super) fn guarded_pattern(&mut self, pattern: &Pat, lenders: &[String], scope_end: usize) {
        self.at.declare(pattern, Type::default(), lenders, scope_end);
        if let Pat::Guard(guarded) = pattern {
            let outer = std::mem::replace(&mut self.at.function.in_guard, true);
            self.at.role(&*guarded.guard).test = Some(Test::Branch);
            self.visit_expr(&guarded.guard);
            self.at.function.in_guard = outer;
        }
    }

    fn for_loop(&mut self, whole: &Expr, each: &syn::ExprForLoop) {
        self.emit_for_function(body::loop_items(&self.at, each));
        self.visit_expr(&each.expr);
        let counter = match unparenthesized(&each.expr) {
            Expr::Range(syn::ExprRange { start: Some(start), .. }) => {
                Some(self.at.type_of(start)).filter(Type::is_scalar)
            }
            _ => None,
        };
        let scope_end = braces(&each.body).end;
        self.loop_body(whole, &each.body, |walker| {
            walker.at.declare(&each.pat, counter.unwrap_or_default(), &[], scope_end);
        });
    }
}

/// Unlike `Spanned`, it does not print a long `else if` chain once for each link.
fn bytes_of_branches(mut branch: &Expr) -> Range<usize> {
    let first_block = |branch: &Expr| match branch {
        Expr::If(it) => braces(&it.then_branch),
        Expr::Block(it) => braces(&it.block),
        other => other.span().byte_range(),
    };
    let start =
        if let Expr::If(next) = branch { next.if_token.span.byte_range() } else { first_block(branch) }.start;
    while let Expr::If(syn::ExprIf { else_branch: Some((_, next)), .. }) = branch {
        branch = next;
    }
    start..first_block(branch).end
}
