//! The mutation operators, a file for each family.

mod arithmetic;
mod body;
mod comparison;
mod literal;
mod logic;
mod method;
mod statement;
mod values;

use super::{
    expressions::Role,
    render::Part,
    syntax::{callee, unparenthesized, variable},
    walker::Walker,
};
use crate::{mutant::Watch, switch::Code};
use std::ops::Range;
use syn::{BinOp, Expr, ExprBinary, spanned::Spanned};

/// The operator at which a literal's mutants are observed.
#[derive(Clone)]
pub struct ObservedAt {
    site: u64,
    /// The variants that record a greater and a lesser literal.
    variants: [u8; 2],
    subject: Range<usize>,
    watch: Watch,
    /// For a comparison: the operator, as seen with the literal on its right, and whether the
    /// record's left values are those of the other side.
    threshold: Option<(Code, bool)>,
}

impl Walker<'_> {
    pub fn mutate(&mut self, expr: &Expr, role: &Role) {
        self.delete_statement(expr, role);
        let known = self.rewrites.len();
        match expr {
            Expr::Binary(binary) => self.mutate_binary(expr, binary, role),
            Expr::Unary(unary) => self.mutate_unary(expr, unary, role),
            Expr::Lit(literal) => self.mutate_literal(expr, &literal.lit, role),
            Expr::Path(path) if path.qself.is_none() => self.mutate_constant(expr, &path.path, role),
            Expr::Range(range) if role.takes_any_range => self.mutate_range(expr, range, role),
            Expr::MethodCall(call) => self.mutate_method(expr, call, role),
            Expr::Call(call) => self.mutate_function_call(expr, call),
            Expr::Break(_) | Expr::Continue(_) => self.mutate_loop_exit(expr),
            Expr::Struct(literal) => self.delete_fields(expr, literal),
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) if self.function.records_returns => {
                self.pass_through(self.function.site, "returned", self.bytes(value));
            }
            _ => {}
        }
        // `&a.min(b)` may be meant to deref, but a `match` would take the target's type for its own.
        let may_deref = matches!(expr, Expr::Binary(_))
            || callee(expr).is_some_and(|name| name == "min" || name == "max");
        if role.is_borrowed
            && may_deref
            && self.rewrites.get(known).is_some_and(|new| new.bytes == self.bytes(expr))
        {
            let parts = &mut self.rewrites[known].parts;
            parts.insert(0, Part::Code("(".into()));
            parts.push(Part::Code(",).0".into()));
        }
    }

    fn mutate_binary(&mut self, whole: &Expr, binary: &ExprBinary, role: &Role) {
        let code = code_of(binary.op);
        let assigns = super::syntax::assigns(binary.op);
        let (left, right) = (self.type_of(&binary.left).class, self.type_of(&binary.right).class);
        let shifts = matches!(code, Code::Shl | Code::Shr);
        for (operand, peer, tighter) in [(&binary.left, right, 0), (&binary.right, left, 1)] {
            let role = self.role(operand);
            role.precedence = if assigns { 0 } else { precedence(code) + tighter };
            role.peer = if shifts { Default::default() } else { peer };
            role.is_borrowed_briefly = code.compares();
        }
        match code {
            Code::Other => {}
            Code::And | Code::Or => self.mutate_logic(whole, binary, code, role),
            _ if code.compares() => self.mutate_comparison(whole, binary, code),
            _ if assigns => self.mutate_assignment(whole, binary, code),
            _ => self.mutate_arithmetic(whole, binary, code, role),
        }
    }

    /// Has the mutants of literal operands observed at `site`.
    fn observe_operands(&mut self, site: u64, whole: &Expr, operands: [&Expr; 2], watch: &Watch) {
        use crate::switch::variant::*;
        let code = Code::of(site);
        for (operand, variants, on_left) in
            [(operands[0], [LEFT_UP, LEFT_DOWN], true), (operands[1], [RIGHT_UP, RIGHT_DOWN], false)]
        {
            let threshold =
                code.compares().then_some(if on_left { (mirrored(code), false) } else { (code, true) });
            let subject = self.bytes(whole);
            self.role(operand).observed_at =
                Some(ObservedAt { site, variants, subject, watch: watch.clone(), threshold });
        }
    }

    /// The edit that swaps a binary operator and keeps the expression's grouping.
    fn swap_operator(
        &self,
        whole: &Expr,
        binary: &ExprBinary,
        to: Code,
        loosest: u8,
    ) -> (Range<usize>, String) {
        let text = self.source.text;
        let operator = binary.op.span().byte_range();
        let assigns = super::syntax::assigns(binary.op);
        let runs_together = text[operator.end..].starts_with(['*', '&', '|', '-', '<', '/']);
        let new = [symbol(to), if assigns { "=" } else { "" }, if runs_together { " " } else { "" }].concat();
        let binding = |operand: &Expr| match operand {
            Expr::Binary(inner) => precedence(code_of(inner.op)),
            _ => u8::MAX,
        };
        let opens_generics = matches!(to, Code::Lt | Code::Shl) && ends_with_cast(&binary.left);
        let wrap_left = !assigns && (binding(&binary.left) < precedence(to) || opens_generics);
        let wrap_right = !assigns && binding(&binary.right) <= precedence(to);
        let wrap_whole = precedence(to) < loosest;
        if !(wrap_left || wrap_right || wrap_whole) {
            return (operator, new);
        }
        let (left, right) = (self.bytes(&binary.left), self.bytes(&binary.right));
        let (before, after) = (&text[left.end..operator.start], &text[operator.end..right.start]);
        let swapped =
            [&*wrapped(&text[left], wrap_left), before, &new, after, &wrapped(&text[right], wrap_right)]
                .concat();
        (self.bytes(whole), wrapped(&swapped, wrap_whole))
    }

    fn describe_swap(&self, whole: &Expr, from: &str, to: &str) -> String {
        format!("replace `{from}` with `{to}` in `{}`", self.quote(whole))
    }
}

fn wrapped(code: &str, in_parentheses: bool) -> String {
    if in_parentheses { format!("({code})") } else { code.into() }
}

fn ends_with_cast(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(binary) => ends_with_cast(&binary.right),
        other => matches!(other, Expr::Cast(_)),
    }
}

fn is_integer(expr: &Expr, digits: &str) -> bool {
    matches!(unparenthesized(expr), Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) if number.base10_digits() == digits)
}

fn mirrored(code: Code) -> Code {
    match code {
        Code::Lt => Code::Gt,
        Code::Gt => Code::Lt,
        Code::Le => Code::Ge,
        Code::Ge => Code::Le,
        other => other,
    }
}

fn code_of(operator: BinOp) -> Code {
    use BinOp::*;
    match operator {
        Add(_) | AddAssign(_) => Code::Add,
        Sub(_) | SubAssign(_) => Code::Sub,
        Mul(_) | MulAssign(_) => Code::Mul,
        Div(_) | DivAssign(_) => Code::Div,
        Rem(_) | RemAssign(_) => Code::Rem,
        BitXor(_) | BitXorAssign(_) => Code::BitXor,
        BitAnd(_) | BitAndAssign(_) => Code::BitAnd,
        BitOr(_) | BitOrAssign(_) => Code::BitOr,
        Shl(_) | ShlAssign(_) => Code::Shl,
        Shr(_) | ShrAssign(_) => Code::Shr,
        And(_) => Code::And,
        Or(_) => Code::Or,
        Eq(_) => Code::Eq,
        Ne(_) => Code::Ne,
        Lt(_) => Code::Lt,
        Le(_) => Code::Le,
        Gt(_) => Code::Gt,
        Ge(_) => Code::Ge,
        _ => Code::Other,
    }
}

fn symbol(code: Code) -> &'static str {
    spelling(code).0
}

fn precedence(code: Code) -> u8 {
    spelling(code).1
}

fn spelling(code: Code) -> (&'static str, u8) {
    match code {
        Code::Or => ("||", 1),
        Code::And => ("&&", 2),
        Code::Eq => ("==", 3),
        Code::Ne => ("!=", 3),
        Code::Lt => ("<", 3),
        Code::Le => ("<=", 3),
        Code::Gt => (">", 3),
        Code::Ge => (">=", 3),
        Code::BitOr => ("|", 4),
        Code::BitXor => ("^", 5),
        Code::BitAnd => ("&", 6),
        Code::Shl => ("<<", 7),
        Code::Shr => (">>", 7),
        Code::Add => ("+", 8),
        Code::Sub => ("-", 8),
        Code::Mul => ("*", 9),
        Code::Div => ("/", 9),
        Code::Rem => ("%", 9),
        _ => ("", 0),
    }
}

/// An operand that generated code reads twice, once to observe it, without moving or borrowing a
/// field: that may be packed, or its neighbours may be borrowed.
struct Place {
    /// What to evaluate once, ahead of the operator. It is bound to the operand's name.
    binding: String,
    /// How to reach the operand afterwards.
    access: String,
    /// Whether reaching it may call a `Deref` impl, so that it is observed only while hot.
    is_field: bool,
}

impl Walker<'_> {
    fn place(&self, operand: &Expr, name: &str, borrow: &str, holes: &mut Vec<Range<usize>>) -> Place {
        let operand = unparenthesized(operand);
        let (bytes, base) = (self.bytes(operand), super::syntax::without_fields(operand));
        let (hole, is_field) = (holes.len(), matches!(operand, Expr::Field(_)));
        if self.is_local_place(operand) && (is_field || borrow == "&mut" || variable(operand).is_some()) {
            holes.push(bytes);
            return Place { binding: "()".into(), access: format!("($p{hole})"), is_field };
        }
        let base = self.bytes(base);
        holes.extend([base.clone(), base.end..bytes.end]);
        let fields = if is_field { format!("$p{}", hole + 1) } else { String::new() };
        Place { binding: format!("{borrow} (${hole})"), access: format!("(*{name}){fields}"), is_field }
    }
}

fn while_hot(call: String, is_needed: bool) -> String {
    if is_needed { format!("if $S::hot($K) {{ {call} }} else {{ 0 }}") } else { call }
}
