//! The walk over one function's blocks and loops.

use super::Walker;
use crate::{
    instrument::{
        analysis::{Scope, Step, Type, syntax::*},
        copies::{self, Copyable},
        emit::{Template, body, call},
        operators,
        visit::Visit,
    },
    mutant::Function,
    source::documentation,
    switch::Code,
};
use std::mem::{replace, take};
use syn::{Expr, Pat, Stmt, spanned::Spanned};

impl Walker<'_> {
    pub(super) fn function(&mut self, function: &FunctionSyntax) {
        self.under(function.attributes, |walker| {
            walker.in_scope_of(&function.signature.ident, |walker| {
                walker.path.push(function.signature.ident.to_string());
                let namesakes = walker.output.number(&["function", &walker.at.function.name]);
                if namesakes > 0 {
                    walker.at.function.name += &format!("#{}", namesakes + 1);
                }
                walker.function_body(function);
                walker.path.pop();
            });
        });
    }

    /// Walks the code of a function or a constant, which sees no variable from outside.
    pub(super) fn in_scope_of(&mut self, name: &syn::Ident, walk: impl FnOnce(&mut Self)) {
        let name = [&self.path[..], &[name.to_string()]].concat().join("::");
        let outer = replace(&mut self.at.function, Scope { name, ..Scope::default() });
        walk(self);
        self.at.function = outer;
    }

    fn function_body(&mut self, function: &FunctionSyntax) {
        const CONST_FN: &str = "it is a `const fn`";
        let FunctionSyntax { attributes, signature, body: block, .. } = *function;
        let (whole, source, options) = (function.bytes(), self.at.source, self.at.options);
        self.at.function.site = self.output.key(&self.at, Code::Other as u8);
        self.at.enter_function(signature, block, &whole);
        self.at.function.can_be_checked = copies::can_be_checked(&self.at, function);
        self.at.function.can_be_copied = copies::can_be_copied(&self.at, function);
        self.at.function.is_const = signature.constness.is_some();
        self.context.withheld.clear();
        let must_stay_const =
            options.keep_const.is_none_or(|needed| needed.contains(&signature.ident.to_string()));
        if signature.constness.is_some() && must_stay_const {
            self.output.leave(&self.at, whole, CONST_FN);
            self.context.withheld.push(CONST_FN.into());
        } else {
            self.output.catalog.functions.push(Function {
                name: self.at.function.name.clone(),
                location: source.lines.location(whole.clone()),
                tokens: source.digest(&whole),
                signature: Vec::from_iter(source.text[signature.span().byte_range()].split_whitespace())
                    .join(" "),
                docs: documentation(attributes),
            });
        }
        if let Some(keyword) = signature.constness {
            self.emit_for_function((keyword.span.byte_range(), Template::default()));
        }
        let replaced = operators::body::replace(function, &self.at);
        let (edits, replacements) = replaced.unwrap_or((Vec::new(), body::Replacements::None));
        for edit in edits {
            if matches!(replacements, body::Replacements::Unit) {
                // Deleting the only statement is this same mutant.
                self.output.forestall(edit.bytes.clone(), "");
            }
            self.output.add(&self.at, &self.context, self.at.function.site, edit);
        }
        operators::body::replace_with_error(function, &self.at).into_iter().for_each(|site| self.emit(site));
        self.at.function.returns = call::returns(&self.at, function);
        let has_foreign_site = self.constants.one_is_claimed_and_named_in(block, &self.at);
        self.emit_for_function(body::function(&self.at, function, replacements, has_foreign_site));
        if let Some(tail) = tail(block) {
            self.at.role(tail).peer = self.at.function.result.class;
        }
        self.at.mark_last_of_block(block);
        self.block(block, matches!(signature.output, syn::ReturnType::Default));
        if self.at.function.can_be_checked {
            self.output.doubts.functions.push(Copyable::of(&mut self.at, function));
        }
    }

    /// Notes code before which the trace can be told that it is reached.
    pub(super) fn note_step(&mut self, code: &impl Spanned, is_expression: bool) {
        if self.at.function.can_be_copied && self.is_mutable() && self.at.function.depth < MAX_DEPTH {
            self.at.function.steps.push(Step { bytes: code.span().byte_range(), is_expression });
        }
    }

    pub(super) fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let (locals, cannot_follow) = (self.at.function.locals.len(), self.at.function.cannot_follow.len());
        walk(self);
        self.at.function.locals.truncate(locals);
        self.at.function.cannot_follow.truncate(cannot_follow);
    }

    /// `is_unit` tells that nothing needs the block to have a value or to diverge.
    pub(super) fn block(&mut self, block: &syn::Block, is_unit: bool) {
        let braces = braces(block);
        let always_returns = matches!(block.stmts.last(), Some(Stmt::Expr(Expr::Return(_), _)))
            && !self.at.source.words(&braces).any(|word| matches!(word, "break" | "continue"));
        self.scoped(|walker| {
            if always_returns {
                walker.at.function.cannot_follow.push(braces.end..usize::MAX);
            }
            for (index, statement) in block.stmts.iter().enumerate() {
                walker.statement(statement, is_unit || index + 1 < block.stmts.len(), braces.end);
            }
        });
    }

    fn statement(&mut self, statement: &Stmt, may_fall_through: bool, scope_end: usize) {
        self.note_step(statement, false);
        let mut expression = |expr: &Expr, semicolon: &Option<syn::Token![;]>| {
            let role = self.at.role(expr);
            role.is_unit = may_fall_through;
            role.semicolon = semicolon.map(|mark| mark.span.byte_range().end);
            self.visit_expr(expr);
        };
        match statement {
            Stmt::Expr(expr, semicolon) => expression(expr, semicolon),
            Stmt::Macro(call) => {
                expression(&as_expression(call), &call.semi_token);
                self.under(&call.attrs, |walker| {
                    walker.at.forget_what_a_macro_may_rebind(&call.mac, scope_end)
                });
            }
            // The macro may only quote it.
            Stmt::Item(_) if self.context.in_macro_call => {}
            Stmt::Item(item) => self.visit_item(item),
            Stmt::Local(local) => self.under(&local.attrs, |walker| {
                if let Some(init) = &local.init {
                    if let Pat::Type(typed) = &local.pat {
                        walker.at.role(&*init.expr).peer = Type::written(&typed.ty, None).class;
                    }
                    walker.at.role(&*init.expr).is_last = true;
                    walker.at.keep_matched_promotable(&init.expr, &local.pat);
                    walker.visit_local_init(init);
                }
                walker.at.declare_let(local, scope_end);
            }),
        }
    }

    /// `head` walks what runs before each turn, and declares the loop's variables.
    pub(super) fn loop_body(&mut self, whole: &Expr, block: &syn::Block, head: impl FnOnce(&mut Self)) {
        self.emit_for_function(body::turn(&self.at, whole, block));
        if self.is_mutable() && !body::has_inner_attributes(&self.at, block) {
            self.at.function.loop_starts.push(block.brace_token.span.open().byte_range().end);
        }
        self.at.function.loops.push(self.at.loop_around(whole, block));
        self.at.function.repeats += 1;
        self.scoped(|walker| {
            head(walker);
            walker.block(block, true);
        });
        self.at.function.repeats -= 1;
        self.at.function.loops.pop();
    }

    /// Walks a closure or an async block, which `return` and `break` cannot leave.
    pub(super) fn deferred_code(&mut self, walk: impl FnOnce(&mut Self)) {
        let scope = &mut self.at.function;
        let outer = (take(&mut scope.loops), take(&mut scope.returns), take(&mut scope.result));
        scope.repeats += 1;
        self.scoped(walk);
        let scope = &mut self.at.function;
        scope.repeats -= 1;
        (scope.loops, scope.returns, scope.result) = outer;
    }
}
