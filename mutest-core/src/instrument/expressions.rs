//! The walk over expressions. It offers each to the operators, then tells its children their roles.

use super::{
    operators::ObservedAt,
    syntax::*,
    types::{Class, Type},
    walker::{Context, Walker},
};
use std::ops::Range;
use syn::{Expr, Pat, Token, spanned::Spanned, visit::Visit};

/// Instrumented code nests several times as deep as the original, and the compiler's stack is finite.
const MAX_DEPTH: usize = 100;
/// Calls whose arguments are messages, hints, or constants that only look like values.
const UNMUTATED_ARGUMENTS: [&str; 14] = [
    "expect",
    "expect_err",
    "context",
    "with_context",
    "with_capacity",
    "with_capacity_in",
    "with_capacity_and_hasher",
    "reserve",
    "reserve_exact",
    "try_reserve",
    "try_reserve_exact",
    "shrink_to",
    "panic_any",
    "assert_unchecked",
];
/// Methods whose result does not borrow from their receiver or arguments.
const BORROWS_BRIEFLY: [&str; 11] = [
    "contains",
    "contains_key",
    "map",
    "len",
    "to_vec",
    "concat",
    "join",
    "starts_with",
    "ends_with",
    "extend_from_slice",
    "write_all",
];

/// What an expression's parent does with it.
#[derive(Clone, Default)]
pub struct Role {
    /// The loosest binary operator that can stand here without parentheses.
    pub precedence: u8,
    /// The class of the type that it is compared with, combined with or assigned to.
    pub peer: Class,
    pub observed_at: Option<ObservedAt>,
    /// Nothing needs it to have a value or to diverge.
    pub is_unit: bool,
    /// Where its statement ends, if it is one.
    pub semicolon: Option<usize>,
    pub is_receiver: bool,
    /// Either kind of range would do here.
    pub takes_any_range: bool,
    /// It is an iterator whose type nothing names.
    pub is_consumed: bool,
    pub is_borrowed: bool,
    /// A borrow of it is over before the statement is.
    pub is_borrowed_briefly: bool,
    /// It must stay as it is, for this reason if one is worth showing.
    pub frozen: Option<Option<&'static str>>,
}

impl Walker<'_> {
    pub fn role(&mut self, expr: &Expr) -> &mut Role {
        self.roles.entry(expr).or_default()
    }

    pub fn expression(&mut self, expr: &Expr) {
        let mut role = self.roles.remove(&(expr as *const Expr)).unwrap_or_default();
        if self.function.depth == MAX_DEPTH {
            role.frozen = Some(Some("it is nested too deeply"));
        }
        self.function.depth += 1;
        if let Some(reason) = role.frozen {
            if let Some(reason) = reason.filter(|_| self.context.mutable) {
                self.leave(self.bytes(expr), reason);
            }
            self.frozen(|walker| walker.children(expr, &role));
        } else if !self.context.mutable {
            self.children(expr, &role);
        } else {
            let attributes = if self.has_attributes() {
                self.attributes_before(self.bytes(expr).start)
            } else {
                Vec::new()
            };
            self.under(&attributes, |walker| {
                walker.mutate(expr, &role);
                walker.children(expr, &role);
            });
        }
        self.function.depth -= 1;
    }

    fn children(&mut self, expr: &Expr, role: &Role) {
        match expr {
            Expr::Paren(inner) => {
                *self.role(&inner.expr) = Role {
                    precedence: 0,
                    semicolon: None,
                    frozen: self.role(&inner.expr).frozen,
                    ..role.clone()
                };
            }
            Expr::Reference(reference) => {
                self.role(&reference.expr).is_borrowed = true;
                if !role.is_borrowed_briefly {
                    self.keep_promotable(&reference.expr);
                }
            }
            Expr::Cast(cast) if gives_type_to_literal(&cast.expr) => {
                self.role(&cast.expr).frozen = Some(None)
            }
            Expr::Index(index) => self.role(&index.index).takes_any_range = true,
            Expr::Assign(assignment) => {
                self.role(&assignment.right).peer = self.type_of(&assignment.left).class;
                self.note_stored_borrows(&assignment.left, &assignment.right);
            }
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => {
                self.role(value).peer = self.function.result.class
            }
            Expr::Repeat(repeat) => self.role(&repeat.len).frozen = Some(None),
            Expr::Call(call) => {
                self.visit_expr(&call.func);
                return self.arguments(expr, call.args.iter());
            }
            Expr::MethodCall(call) => return self.method_call(expr, call, role),
            Expr::Const(block) => {
                self.leave(self.bytes(expr), "it is evaluated at compile time");
                return self.frozen(|walker| walker.block(&block.block, false));
            }
            Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                return self.block(block, role.is_unit);
            }
            Expr::Async(block) => return self.deferred_code(|walker| walker.block(&block.block, true)),
            Expr::Closure(closure) => return self.closure(closure, role),
            Expr::If(branch) => return self.branch(branch, role),
            Expr::Match(choice) => return self.choice(choice, role),
            Expr::Let(binding) => {
                self.keep_matched_promotable(&binding.expr, &binding.pat);
                self.visit_expr(&binding.expr);
                // The scope's end is not known here. The function's is a safe bound.
                return self.declare(
                    &binding.pat,
                    Type::default(),
                    &self.lenders_of(&binding.expr),
                    usize::MAX,
                );
            }
            Expr::Loop(endless) => {
                return self.loop_body(expr, endless.label.as_ref(), &endless.body, |_| {});
            }
            Expr::While(repeated) => {
                return self.loop_body(expr, repeated.label.as_ref(), &repeated.body, |walker| {
                    walker.mutate_loop_condition(repeated);
                    walker.visit_expr(&repeated.cond);
                });
            }
            Expr::ForLoop(each) => return self.for_loop(expr, each),
            Expr::Struct(literal) => {
                for field in literal.fields.iter().filter(|field| field.colon_token.is_some()) {
                    self.under(&field.attrs, |walker| walker.visit_expr(&field.expr));
                }
                return literal.rest.iter().for_each(|base| self.visit_expr(base));
            }
            _ => {}
        }
        syn::visit::visit_expr(self, expr);
    }

    /// A borrowed constant lives for ever only while it stays a constant.
    fn keep_promotable(&mut self, borrowed: &Expr) {
        let value = borrowed_value(borrowed);
        let names_local = |inner: &Expr| variable(inner).is_some_and(|name| self.local(&name).is_some());
        if is_constant(value)
            && !matches!(value, Expr::Closure(_) | Expr::Macro(_))
            && !runs_any(value, names_local)
        {
            self.role(value).frozen = Some(Some("it is a borrowed constant"));
        }
    }

    pub fn keep_matched_promotable(&mut self, matched: &Expr, pattern: &Pat) {
        if is_constant(matched) && self.source.words(&pattern.span().byte_range()).any(|word| word == "ref") {
            self.keep_promotable(matched);
        }
    }

    fn method_call(&mut self, whole: &Expr, call: &syn::ExprMethodCall, role: &Role) {
        let is_aggregate = !matches!(
            borrowed_value(&call.receiver),
            Expr::Lit(_) | Expr::Path(_) | Expr::Range(_) | Expr::Unary(_) | Expr::Binary(_) | Expr::Cast(_)
        );
        let lends =
            ["borrow", "start", "end", "start_bound", "end_bound"].iter().any(|name| call.method == name);
        // Before 2021, an array's `into_iter` borrows it.
        let is_brief = BORROWS_BRIEFLY.iter().any(|name| call.method == name)
            || (call.method == "into_iter" && role.is_consumed);
        if lends || (is_aggregate && !is_brief) {
            self.keep_promotable(&call.receiver);
        }
        self.role(&call.receiver).is_receiver = true;
        self.visit_expr(&call.receiver);
        self.arguments(whole, call.args.iter());
        call.args.iter().for_each(|argument| self.note_stored_borrows(&call.receiver, argument));
    }

    fn arguments<'e>(&mut self, call: &Expr, arguments: impl Iterator<Item = &'e Expr>) {
        let name = callee(call).unwrap_or_default();
        let mut context = Context::clone(&self.context);
        // The arguments of vendor intrinsics may have to be constants.
        context.mutable &=
            !UNMUTATED_ARGUMENTS.contains(&&*name) && !name.starts_with("_mm") && !name.contains("_n_");
        if self.options.skip_calls.contains(&name) {
            context.skipped = context.skipped.or(Some(format!("`skip_calls` names `{name}`")));
        }
        self.within(context, |walker| {
            for argument in arguments {
                let role = walker.role(argument);
                role.is_borrowed_briefly = BORROWS_BRIEFLY.contains(&&*name);
                role.takes_any_range =
                    ["drain", "get", "get_mut", "range", "gen_range", "random_range"].contains(&&*name);
                role.is_unit = matches!(argument, Expr::Closure(_)) && !name.ends_with("_else");
                walker.visit_expr(argument);
            }
        });
    }

    fn closure(&mut self, closure: &syn::ExprClosure, role: &Role) {
        let scope_end = self.bytes(&closure.body).end;
        self.deferred_code(|walker| {
            closure.inputs.iter().for_each(|input| walker.declare(input, Type::default(), &[], scope_end));
            walker.role(&closure.body).is_unit =
                role.is_unit && matches!(closure.output, syn::ReturnType::Default);
            walker.visit_expr(&closure.body);
        });
    }

    fn branch(&mut self, branch: &syn::ExprIf, role: &Role) {
        self.scoped(|walker| {
            if if_only_logs(branch) {
                walker.role(&branch.cond).frozen = Some(None);
            } else {
                walker.mutate_condition(&branch.cond, &[true, false]);
            }
            walker.visit_expr(&branch.cond);
            let otherwise =
                branch.else_branch.as_ref().map(|(_, otherwise)| walker.bytes_of_branches(otherwise));
            walker.function.cannot_follow.extend(otherwise);
            walker.block(&branch.then_branch, role.is_unit || branch.else_branch.is_none());
        });
        if let Some((_, otherwise)) = &branch.else_branch {
            *self.role(otherwise) = Role { is_unit: role.is_unit, ..Role::default() };
            self.visit_expr(otherwise);
        }
    }

    /// Unlike `bytes`, it does not print a long `else if` chain once for each link.
    fn bytes_of_branches(&self, mut branch: &Expr) -> Range<usize> {
        let braces = |branch: &Expr| match branch {
            Expr::If(syn::ExprIf { then_branch: block, .. }) | Expr::Block(syn::ExprBlock { block, .. }) => {
                block.brace_token.span.join().byte_range()
            }
            other => self.bytes(other),
        };
        let start = if let Expr::If(next) = branch {
            next.if_token.span.byte_range().start
        } else {
            braces(branch).start
        };
        while let Expr::If(syn::ExprIf { else_branch: Some((_, next)), .. }) = branch {
            branch = next;
        }
        start..braces(branch).end
    }

    fn choice(&mut self, choice: &syn::ExprMatch, role: &Role) {
        choice.arms.iter().for_each(|arm| self.keep_matched_promotable(&choice.expr, &arm.pat));
        self.visit_expr(&choice.expr);
        let lenders = self.lenders_of(&choice.expr);
        for (index, arm) in choice.arms.iter().enumerate() {
            self.under(&arm.attrs, |walker| {
                walker.delete_arm(arm, &choice.arms[index + 1..]);
                walker.scoped(|walker| {
                    let end = walker.bytes(&arm.body).end;
                    walker.guarded_pattern(&arm.pat, &lenders, end);
                    walker.function.cannot_follow.push(end..choice.brace_token.span.close().byte_range().end);
                    *walker.role(&arm.body) =
                        Role { is_unit: role.is_unit, peer: role.peer, ..Role::default() };
                    walker.visit_expr(&arm.body);
                });
            });
        }
    }

    fn guarded_pattern(&mut self, pattern: &Pat, lenders: &[String], scope_end: usize) {
        self.declare(pattern, Type::default(), lenders, scope_end);
        if let Pat::Guard(guarded) = pattern {
            let outer = std::mem::replace(&mut self.function.in_guard, true);
            self.mutate_condition(&guarded.guard, &[true, false]);
            self.visit_expr(&guarded.guard);
            self.function.in_guard = outer;
        }
    }

    fn for_loop(&mut self, whole: &Expr, each: &syn::ExprForLoop) {
        let role = self.role(&each.expr);
        (role.takes_any_range, role.is_consumed) = (true, true);
        self.visit_expr(&each.expr);
        let counter = match unparenthesized(&each.expr) {
            Expr::Range(syn::ExprRange { start: Some(start), .. }) => {
                Some(self.type_of(start)).filter(Type::is_scalar)
            }
            _ => None,
        };
        let scope_end = each.body.brace_token.span.close().byte_range().end;
        self.loop_body(whole, each.label.as_ref(), &each.body, |walker| {
            walker.declare(&each.pat, counter.unwrap_or_default(), &[], scope_end);
        });
    }

    pub fn macro_call(&mut self, call: &syn::Macro) {
        let name = last_name(&call.path);
        if !self.context.mutable || self.options.facts.defines_macro(&name) {
            return;
        }
        if name == "matches" {
            return self.matches_call(call);
        }
        if !is_transparent(call) {
            if !is_repeatable(call) {
                self.leave(call.span().byte_range(), "it is inside a macro call");
            }
            return;
        }
        let format_string = match &*name {
            "write" | "writeln" => Some(1),
            "format" | "print" | "println" => Some(0),
            _ => None,
        };
        for (index, argument) in macro_arguments(call).iter().enumerate() {
            match argument {
                _ if Some(index) == format_string => {}
                Expr::Assign(named) if format_string.is_some() => self.visit_expr(&named.right),
                _ => self.visit_expr(argument),
            }
        }
    }

    fn matches_call(&mut self, call: &syn::Macro) {
        let parse = |input: syn::parse::ParseStream| {
            let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
            let mut pattern = Pat::parse_multi_with_leading_vert(input)?;
            if let Some(if_token) = input.parse()? {
                let guard = Box::new(input.parse()?);
                pattern =
                    Pat::Guard(syn::PatGuard { attrs: Vec::new(), pat: Box::new(pattern), if_token, guard });
            }
            input.parse::<Option<Token![,]>>()?;
            Ok((value, pattern))
        };
        if let Ok((value, pattern)) = call.parse_body_with(parse) {
            self.visit_expr(&value);
            self.scoped(|walker| walker.guarded_pattern(&pattern, &[], 0));
        }
    }
}

/// A cast gives its type to a bare literal, and would not through a call.
fn gives_type_to_literal(operand: &Expr) -> bool {
    match unparenthesized(operand) {
        Expr::Lit(literal) => literal.lit.suffix().is_empty(),
        Expr::Unary(unary) => gives_type_to_literal(&unary.expr),
        Expr::Block(block) => {
            matches!(block.block.stmts.last(), Some(syn::Stmt::Expr(tail, None)) if gives_type_to_literal(tail))
        }
        _ => false,
    }
}
