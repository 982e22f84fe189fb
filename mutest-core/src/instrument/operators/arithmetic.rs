//! Swaps of arithmetic and bit operators, and dropped `-` and `!`.

use super::{is_integer, symbol, while_hot};
use crate::{
    instrument::{
        expressions::Role,
        syntax::{callee, is_calm, runs_any, simple_place, steers_flow, unparenthesized},
        types::Class,
        walker::{Draft, Evidence, Walker},
    },
    mutant::{Operator, Watch},
    switch::Code,
};
use syn::{Expr, ExprBinary, ExprUnary, UnOp, spanned::Spanned};

impl Walker<'_> {
    pub(super) fn mutate_arithmetic(&mut self, whole: &Expr, binary: &ExprBinary, code: Code, role: &Role) {
        if self.joins_text(binary) {
            return;
        }
        let probed = self.can_probe(binary);
        let site =
            self.add_swaps(whole, binary, code, role.precedence, Evidence { probed, ..Evidence::VALUE });
        let original = format!("__left {} __right", symbol(code));
        let decision = "$S::operate($K, &__left, &__right)";
        let choice = if probed {
            let arms = probe_arms(code, "", "__left");
            format!(
                "{{ let __types = $S::probe::types(&__left, &__right); match {decision} {{ 0 => __types.result({original}), {arms} }} }}"
            )
        } else {
            format!("match {decision} {{ 0 => {original}, _ => $S::take() }}")
        };
        let holes = [self.bytes(&binary.left), self.bytes(&binary.right)];
        self.rewrite(
            site,
            self.bytes(whole),
            &format!("(match ($0, $1) {{ (__left, __right) => {choice} }})"),
            &holes,
        );
    }

    pub(super) fn mutate_assignment(&mut self, whole: &Expr, binary: &ExprBinary, code: Code) {
        if self.joins_text(binary) {
            return;
        }
        let (target, value) = (&*binary.left, &*binary.right);
        let operator = symbol(code);
        let is_simple = simple_place(target);
        // Primitives evaluate the right side first and other types the left, which may not show.
        let in_any_order = is_simple.is_some() || (is_calm(target) && is_calm(value));
        let is_packed = self.may_be_packed(target);
        if !in_any_order && (is_packed || self.moves_from_under(value, target)) {
            return;
        }
        let probed = self.can_probe(binary)
            && !is_packed
            && is_simple.is_some_and(|place| place.len() == 1 || place[0] == "self");
        let site = self.add_swaps(
            whole,
            binary,
            code,
            0,
            Evidence { only_changes_value: in_any_order, probed, observed_at: None },
        );
        let mut holes = vec![self.bytes(value), self.bytes(target), self.bytes(whole)];
        let template = if probed {
            let arms = probe_arms(code, "_assign", "&mut ($p1)");
            format!(
                "(match ($0) {{ __right => match {} {{ 0 => $p1 {operator}= __right, __variant => {{ \
                let __types = $S::probe::types::<_, _, ()>(&($p1), &__right); match __variant {{ {arms} }} }} }} }})",
                while_hot("$S::assign($K, &raw mut ($p1), &__right)".into(), true),
            )
        } else if in_any_order {
            format!(
                "(match ($0) {{ __right => if !$S::hot($K) || $S::assign($K, &raw mut ($1), &__right) == 0 {{ $1 {operator}= __right }} }})"
            )
        } else {
            let place = self.place(target, "__left", "&mut", &mut holes);
            let (binding, access) = (place.binding.replace('$', "$p"), place.access);
            format!(
                "(if $S::runs($K) {{ $2 }} else {{ match ($p0) {{ __right => match {binding} {{ __left => \
                if $S::assign($K, &raw mut {access}, &__right) == 0 {{ {access} {operator}= __right }} }} }} }})"
            )
        };
        self.rewrite(site, self.bytes(whole), &template, &holes);
    }

    fn add_swaps(
        &mut self,
        whole: &Expr,
        binary: &ExprBinary,
        code: Code,
        loosest: u8,
        evidence: Evidence,
    ) -> u64 {
        let site = self.site(code) | if evidence.probed { Code::OWN_ARMS } else { 0 };
        let (left, right) = (&*binary.left, &*binary.right);
        let watch =
            Watch::Binary { code: self.quote(whole), left: self.quote(left), right: self.quote(right) };
        let from = &self.source.text[binary.op.span().byte_range()];
        for &to in code.alternatives() {
            let is_equivalent = match (code, to) {
                (Code::Mul, Code::Div) | (Code::Div, Code::Mul) => is_integer(right, "1"),
                (Code::Add, Code::Sub) | (Code::Sub, Code::Add) | (Code::Shl | Code::Shr, _) => {
                    is_integer(right, "0")
                }
                _ => false,
            };
            if !is_equivalent {
                let spelt = from.replacen(symbol(code), symbol(to), 1);
                self.add(Draft {
                    site,
                    variant: to as u8,
                    operator: Operator::Arithmetic,
                    edit: self.swap_operator(whole, binary, to, loosest),
                    description: self.describe_swap(whole, from, &spelt),
                    subject: (self.bytes(whole), spelt),
                    watch: watch.clone(),
                    evidence,
                });
            }
        }
        self.observe_operands(site, whole, [left, right], &watch);
        site
    }

    /// Text has no other operator, so its mutants would all be ill typed.
    fn joins_text(&self, binary: &ExprBinary) -> bool {
        let is_text = |operand: &Expr| self.type_of(operand).class == Class::Text;
        matches!(binary.op, syn::BinOp::Add(_) | syn::BinOp::AddAssign(_))
            && (is_text(&binary.left)
                || is_text(&binary.right)
                || matches!(&*binary.left, Expr::Binary(inner) if is_text(&inner.right)))
    }

    /// A probe guesses wrong while either type is open, and is wasted on primitives.
    fn can_probe(&self, binary: &ExprBinary) -> bool {
        let (left, right) = (self.type_of(&binary.left), self.type_of(&binary.right));
        left.declared && right.declared && !(left.is_primitive() && right.is_primitive())
    }

    pub(super) fn mutate_unary(&mut self, whole: &Expr, unary: &ExprUnary, role: &Role) {
        let (code, operator) = match (unary.op, unparenthesized(&unary.expr)) {
            (UnOp::Neg(_), Expr::Lit(literal)) => {
                // `-128i8` is in range only as a whole.
                self.role(&unary.expr).frozen = Some(None);
                return self.mutate_number(whole, &literal.lit, true, role);
            }
            (_, operand) if needs_expected_type(operand) => return,
            (UnOp::Neg(_), _) => (Code::Neg, "-"),
            (UnOp::Not(_), operand) if !steers_flow(operand) => (Code::Not, "!"),
            _ => return,
        };
        let site = self.site(code) | Code::OWN_ARMS;
        self.add(Draft {
            site,
            variant: Code::Keep as u8,
            operator: Operator::Arithmetic,
            subject: (self.bytes(whole), "drop".into()),
            edit: (unary.op.span().byte_range(), String::new()),
            description: format!("drop `{operator}` from `{}`", self.quote(whole)),
            watch: Watch::Unary { code: self.quote(whole), operand: self.quote(&unary.expr) },
            evidence: Evidence::VALUE,
        });
        let template = format!(
            "(match ($0) {{ __value => match $S::operate($K, &__value, &()) {{ 0 => {operator}__value, _ => $S::same(__value) }} }})"
        );
        self.rewrite(site, self.bytes(whole), &template, &[self.bytes(&unary.expr)]);
    }
}

/// `!` and `-` hand the type that is expected of them to a block, whose value may have no other.
fn needs_expected_type(operand: &Expr) -> bool {
    let open = ["into", "try_into", "parse", "default", "transmute", "sum", "product"];
    matches!(operand, Expr::Block(_) | Expr::Unsafe(_) | Expr::If(_) | Expr::Match(_))
        && runs_any(operand, |inner| callee(inner).is_some_and(|name| open.contains(&&*name)))
}

fn probe_arms(code: Code, suffix: &str, left: &str) -> String {
    let others = code.alternatives();
    let arm = |(index, &to): (usize, &Code)| {
        let pattern = if index + 1 == others.len() { "_".into() } else { (to as u8).to_string() };
        format!(
            "{pattern} => __types.{}{suffix}($K, {}, {left}, __right),",
            format!("{to:?}").to_lowercase(),
            to as u8
        )
    };
    others.iter().enumerate().map(arm).collect()
}
