//! What an expression's parent does with it.

use super::{Analysis, Class, syntax::*};
use crate::{
    instrument::withheld::{COMPILE_TIME, Withheld},
    mutant::Watch,
    switch::Code,
};
use std::ops::Range;
use syn::{Expr, Pat, UnOp, spanned::Spanned};

/// Methods whose result does not borrow from their receiver or arguments.
const BORROWS_BRIEFLY: &str =
    "contains contains_key map len to_vec concat join starts_with ends_with extend_from_slice write_all";
const TAKES_ANY_RANGE: &str = "drain get get_mut range gen_range random_range";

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
    /// What it decides, if it is a condition.
    pub test: Option<Test>,
    /// The name of the function or method that it is passed to.
    pub argument_of: Option<String>,
    pub reserves_a_thing: bool,
    /// It is passed to a function of the package's own, and has no string in it.
    pub is_own_data: bool,
    /// The branch whose last statement it is, if any.
    pub ends: Option<Branch>,
    pub is_receiver: bool,
    pub is_negated: bool,
    /// Either kind of range would do here.
    pub takes_any_range: bool,
    /// It goes to a method of std that takes any pair of bounds.
    pub takes_bounds: bool,
    /// It is an iterator whose type nothing names.
    pub is_consumed: bool,
    /// It is an iterator with effects, of which a later link takes only so many items.
    pub is_cut_short: bool,
    /// No other code runs between its end and the end of its temporaries.
    pub is_last: bool,
    pub is_borrowed: bool,
    /// A borrow of it is over before the statement is.
    pub is_borrowed_briefly: bool,
    /// It is assigned to or borrowed, so a copy would not do.
    pub is_place: bool,
    /// The variable or field that it is compared with or assigned to.
    pub counterpart: Option<Vec<String>>,
    /// For a `return`: the `if` or `match` after which the function could go on without it.
    pub short_cut_in: Option<Range<usize>>,
    /// Why it must stay as it is, with all that is in it.
    pub frozen: Option<Withheld>,
}

impl Role {
    pub fn ends_temporaries(&self) -> bool {
        self.is_last || self.semicolon.is_some() || self.test.is_some()
    }
}

#[derive(Clone, Copy)]
pub struct Branch {
    /// Of the outermost `if` or `match` that it ends.
    pub start: usize,
    pub block_start: usize,
    /// Whether the other branches may give a value, which only a semicolon or a caller receives.
    pub may_have_value: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    /// Of an `if` or a guard.
    Branch,
    /// Of an `if` that does nothing but log.
    Logging,
    /// Of a `while`, which may have another way out.
    Loop { has_exit: bool },
    /// One link of a chain with a `let`.
    Link,
}

/// The operator at which a literal's mutants are observed.
#[derive(Clone)]
pub struct ObservedAt {
    /// Zero if that site is withheld, and only lends the literal its subject.
    pub site: u64,
    /// The variants that record a greater and a lesser literal.
    pub variants: [u8; 2],
    pub subject: Range<usize>,
    pub watch: Watch,
    /// For a comparison: the operator, as seen with the literal on its right, and whether the
    /// record's left values are those of the other side.
    pub threshold: Option<(Code, bool)>,
}

impl Analysis<'_> {
    pub fn role(&mut self, expr: *const Expr) -> &mut Role {
        self.roles.entry(expr).or_default()
    }

    pub fn take_role(&mut self, expr: *const Expr) -> Role {
        self.roles.remove(&expr).unwrap_or_default()
    }

    /// Gives their roles to the parts of an expression that has this one.
    pub fn pass_roles_down(&mut self, expr: &Expr, role: &Role) {
        self.pass_role_to_parts(expr, role);
        self.mark_ends_of_branches(expr, role);
        self.mark_last_parts(expr, role);
        if self.function.depth <= MAX_DEPTH {
            self.mark_places(expr, role.is_unit);
        }
    }

    fn mark_last_parts(&mut self, expr: &Expr, role: &Role) {
        let mut mark = |part: &Expr| self.role(part).is_last = true;
        match expr {
            Expr::Match(it) => it.arms.iter().for_each(|arm| mark(&arm.body)),
            Expr::Closure(syn::ExprClosure { body: part, .. })
            | Expr::Return(syn::ExprReturn { expr: Some(part), .. }) => mark(part),
            Expr::Binary(it) if matches!(code_of(it.op), Code::And | Code::Or) => {
                mark(&it.left);
                mark(&it.right);
            }
            Expr::If(it) => {
                else_branch(it).into_iter().for_each(mark);
                self.mark_last_of_block(&it.then_branch);
            }
            Expr::ForLoop(syn::ExprForLoop { body, .. })
            | Expr::While(syn::ExprWhile { body, .. })
            | Expr::Loop(syn::ExprLoop { body, .. }) => self.mark_last_of_block(body),
            _ if !role.ends_temporaries() => {}
            Expr::Block(it) => self.mark_last_of_block(&it.block),
            Expr::Try(syn::ExprTry { expr: part, .. }) | Expr::Paren(syn::ExprParen { expr: part, .. }) => {
                mark(part)
            }
            Expr::MethodCall(it) if calls(expr, "unwrap expect") => mark(&it.receiver),
            Expr::Call(it) if calls(expr, "Ok Err Some") => it.args.iter().for_each(mark),
            _ => {}
        }
    }

    /// Before the edition of 2024, a block drops its variables ahead of the temporaries of its value.
    pub fn mark_last_of_block(&mut self, block: &syn::Block) {
        if let Some(tail) = tail(block) {
            self.role(tail).is_last = !block.stmts.iter().any(|it| matches!(it, syn::Stmt::Local(_)));
        }
    }

    fn mark_ends_of_branches(&mut self, expr: &Expr, role: &Role) {
        let outer = |first: proc_macro2::Span, may_have_value: bool| {
            let start = first.byte_range().start;
            let branch = role.ends.unwrap_or(Branch { start, block_start: start, may_have_value: false });
            let passes_value_on = branch.may_have_value && role.semicolon.is_none();
            Branch { may_have_value: may_have_value || passes_value_on, ..branch }
        };
        match expr {
            Expr::If(it) => {
                let branch = outer(it.if_token.span, role.semicolon.is_some() && it.else_branch.is_some());
                self.mark_end_of_block(&it.then_branch, branch);
                if let Some(otherwise) = else_branch(it) {
                    self.role(otherwise).ends = Some(branch);
                }
            }
            Expr::Match(it) => {
                let branch = outer(it.match_token.span, role.semicolon.is_some());
                it.arms.iter().for_each(|arm| self.role(&*arm.body).ends = Some(branch));
            }
            Expr::Closure(it) => {
                let callee = role.argument_of.as_deref().unwrap_or_default();
                let is_unit = is_among(callee, "for_each inspect spawn scope call_once");
                self.role(&*it.body).ends = Some(outer(it.body.span(), !is_unit));
            }
            Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                if let Some(branch) = role.ends {
                    self.mark_end_of_block(block, branch);
                }
            }
            _ => {}
        }
    }

    fn mark_end_of_block(&mut self, block: &syn::Block, branch: Branch) {
        if let Some(syn::Stmt::Expr(last, _)) = block.stmts.last() {
            self.role(last).ends = Some(Branch { block_start: braces(block).start, ..branch });
        }
    }

    fn pass_role_to_parts(&mut self, expr: &Expr, role: &Role) {
        match expr {
            Expr::Paren(inner) => {
                let inner = self.role(&*inner.expr);
                *inner =
                    Role { precedence: 0, semicolon: None, test: None, frozen: inner.frozen, ..role.clone() };
            }
            Expr::Binary(binary) => self.operand_roles(expr, binary),
            Expr::Unary(unary) => self.role(&*unary.expr).is_negated = matches!(unary.op, UnOp::Neg(_)),
            Expr::Reference(reference) => {
                self.role(&*reference.expr).is_borrowed = true;
                if !role.is_borrowed_briefly {
                    self.keep_promotable(&reference.expr);
                }
            }
            Expr::Cast(cast) if gives_type_to_literal(&cast.expr) => {
                self.role(&*cast.expr).frozen = Some("the cast gives the literal its type".into())
            }
            Expr::Index(index) => {
                let takes_bounds = self.has_std_method(&index.expr, "index");
                let range = self.role(&*index.index);
                (range.takes_any_range, range.takes_bounds) = (true, takes_bounds);
            }
            Expr::Assign(assignment) => {
                self.role(&*assignment.right).peer = self.type_of(&assignment.left).class;
                self.note_stored_borrows(&assignment.left, &assignment.right);
            }
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => {
                self.role(&**value).peer = self.function.result.class
            }
            Expr::Repeat(repeat) => self.role(&*repeat.len).frozen = Some(COMPILE_TIME.into()),
            Expr::Call(_) => self.argument_roles(expr),
            Expr::MethodCall(call) => {
                self.receiver_role(call, role);
                self.argument_roles(expr);
            }
            Expr::Closure(closure) => {
                self.role(&*closure.body).is_unit =
                    role.is_unit && matches!(closure.output, syn::ReturnType::Default)
            }
            Expr::If(branch) => {
                self.role(&*branch.cond).test =
                    Some(if if_only_logs(branch) { Test::Logging } else { Test::Branch });
                if let Some((_, otherwise)) = &branch.else_branch {
                    self.role(&**otherwise).is_unit = role.is_unit;
                }
            }
            Expr::While(repeated) => {
                let is_exit = |inner: &Expr| matches!(inner, Expr::Break(_) | Expr::Return(_) | Expr::Try(_));
                self.role(&*repeated.cond).test =
                    Some(Test::Loop { has_exit: block_runs_any(&repeated.body, is_exit) });
            }
            Expr::ForLoop(each) => {
                let items = self.role(&*each.expr);
                (items.takes_any_range, items.is_consumed) = (true, true);
            }
            Expr::Let(binding) => self.keep_matched_promotable(&binding.expr, &binding.pat),
            Expr::Match(choice) => {
                for arm in &choice.arms {
                    self.keep_matched_promotable(&choice.expr, &arm.pat);
                    *self.role(&*arm.body) =
                        Role { is_unit: role.is_unit, peer: role.peer, ..Role::default() };
                }
            }
            _ => {}
        }
    }

    fn operand_roles(&mut self, whole: &Expr, binary: &syn::ExprBinary) {
        let code = code_of(binary.op);
        // Past this depth there are no mutants, and a long chain would take quadratic time.
        if self.function.depth > MAX_DEPTH {
            return;
        }
        for (operand, other, tighter) in [(&binary.left, &binary.right, 0), (&binary.right, &binary.left, 1)]
        {
            let peer =
                if matches!(code, Code::Shl | Code::Shr) { Class::Other } else { self.type_of(other).class };
            let role = self.role(&**operand);
            role.precedence = if assigns(binary.op) { 0 } else { precedence(code) + tighter };
            (role.peer, role.is_borrowed_briefly) = (peer, code.compares());
            role.test = binds(whole).then_some(Test::Link);
        }
    }

    fn receiver_role(&mut self, call: &syn::ExprMethodCall, role: &Role) {
        let name = call.method.to_string();
        let is_aggregate = !matches!(
            borrowed_value(&call.receiver),
            Expr::Lit(_) | Expr::Path(_) | Expr::Range(_) | Expr::Unary(_) | Expr::Binary(_) | Expr::Cast(_)
        );
        // Before 2021, an array's `into_iter` borrows it.
        let is_brief = is_among(&name, BORROWS_BRIEFLY) || (name == "into_iter" && role.is_consumed);
        let is_lent = self.options.facts.has_lending(&name)
            && self.type_of(&call.receiver).is_scalar()
            && !self.options.facts.has_consuming(&name);
        if is_among(&name, "borrow start end start_bound end_bound") || is_lent || (is_aggregate && !is_brief)
        {
            self.keep_promotable(&call.receiver);
        }
        let cuts_short = is_among(&name, "zip take") && self.may_be_cut_short(&call.receiver);
        let receiver = self.role(&*call.receiver);
        receiver.is_cut_short = cuts_short || (is_among(&name, ADAPTERS) && role.is_cut_short);
        receiver.is_receiver = true;
        receiver.is_consumed = is_among(&name, CONSUMERS) || (is_among(&name, ADAPTERS) && role.is_consumed);
        receiver.takes_any_range = receiver.is_consumed || name == "contains";
    }

    /// Whether this calls a service's own `reserve`, as for a seat, and not a collection's.
    pub fn reserves_a_thing(&self, call: &Expr) -> bool {
        let Expr::MethodCall(call) = call else { return false };
        let defines = |function: &str| self.options.facts.defines(function);
        let is_own =
            || defines(&call.method.to_string()) && !defines("capacity") && !defines("with_capacity");
        (call.method == "reserve" || call.method == "try_reserve") && (call.args.len() != 1 || is_own())
    }

    fn argument_roles(&mut self, call: &Expr) {
        let name = callee(call).unwrap_or_default();
        let takes_bounds = is_among(&name, "drain get get_mut range")
            && matches!(call, Expr::MethodCall(it) if it.turbofish.is_none() && self.has_std_method(&it.receiver, &name));
        let reserves_a_thing = self.reserves_a_thing(call);
        for argument in arguments(call) {
            let is_text = matches!(argument, Expr::Closure(_)) || self.text(argument).contains('"');
            let is_own_data = !is_text && self.options.facts.defines(&name);
            let role = self.role(argument);
            (role.reserves_a_thing, role.is_own_data) = (reserves_a_thing, is_own_data);
            role.takes_bounds = takes_bounds;
            role.argument_of = Some(name.clone());
            role.is_borrowed_briefly = is_among(&name, BORROWS_BRIEFLY);
            role.takes_any_range = is_among(&name, TAKES_ANY_RANGE);
            role.is_unit = matches!(argument, Expr::Closure(_)) && !name.ends_with("_else");
            if name.starts_with("_mm") || name.contains("_n_") || name == "assert_unchecked" {
                role.frozen = Some("the argument of an intrinsic may have to be a constant".into());
            }
        }
    }

    /// A borrowed constant lives for ever only while it stays a constant.
    fn keep_promotable(&mut self, borrowed: &Expr) {
        let value = borrowed_value(borrowed);
        let names_local = |inner: &Expr| variable(inner).is_some_and(|name| self.local(&name).is_some());
        if is_constant(value)
            && !matches!(value, Expr::Closure(_) | Expr::Macro(_))
            && !runs_any(value, names_local)
        {
            self.role(value).frozen = Some(Withheld::OutOfReach("it is a borrowed constant"));
        }
    }

    pub fn keep_matched_promotable(&mut self, matched: &Expr, pattern: &Pat) {
        if is_constant(matched) && self.has_word(pattern, &["ref"]) {
            self.keep_promotable(matched);
        }
    }
}

/// A cast gives its type to a bare literal, and would not through a call.
fn gives_type_to_literal(operand: &Expr) -> bool {
    match unparenthesized(operand) {
        Expr::Lit(literal) => literal.lit.suffix().is_empty(),
        Expr::Unary(unary) => gives_type_to_literal(&unary.expr),
        Expr::Block(it) => tail(&it.block).is_some_and(gives_type_to_literal),
        _ => false,
    }
}
