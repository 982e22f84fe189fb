//! Swaps of comparison operators, and of `..` with `..=`.

use super::{ObservedAt, Place, symbol, while_hot};
use crate::{
    instrument::{
        expressions::Role,
        syntax::{is_place, simple_place, unparenthesized, variable},
        types::Held,
        walker::{Draft, Evidence, Walker},
    },
    mutant::{Operator, Turn, Watch},
    switch::{Code, variant::*},
};
use syn::{Expr, ExprBinary, ExprRange, RangeLimits, spanned::Spanned};

impl Walker<'_> {
    pub(super) fn mutate_comparison(&mut self, whole: &Expr, binary: &ExprBinary, code: Code) {
        let (left, right) = (&*binary.left, &*binary.right);
        let (left_type, right_type) = (self.type_of(left), self.type_of(right));
        // A primitive is copied before the right side runs, which a borrow cannot imitate.
        let is_disturbed = !left_type.is_scalar() && self.disturbs(right, left);
        let is_packed_element =
            |operand: &Expr| self.may_be_packed(operand) && simple_place(operand).is_none();
        let may_become_pointer = right_type.held == Held::Mutably && variable(right).is_none();
        let is_coerced = may_become_pointer || self.may_coerce_inside(right);
        let is_observable =
            !(is_disturbed || is_coerced || is_packed_element(left) || is_packed_element(right));
        let is_ordering = !matches!(code, Code::Eq | Code::Ne);
        let own_arms = !is_observable
            || !(left_type.is_primitive() && right_type.is_primitive())
                && !(is_ordering && (left_type.is_primitive() || right_type.is_primitive()));
        let site = self.site(code) | if own_arms { Code::OWN_ARMS } else { 0 };
        let watch = |turns_at| match is_observable {
            true => Watch::Comparison {
                code: self.quote(whole),
                left: self.quote(left),
                right: self.quote(right),
                turns_at,
            },
            false => Watch::Outcome { code: self.quote(whole) },
        };
        let drafts: Vec<_> = (code.alternatives().iter().enumerate())
            .map(|(index, &to)| Draft {
                site,
                variant: to as u8,
                operator: Operator::Comparison,
                subject: (self.bytes(whole), symbol(to).into()),
                edit: self.swap_operator(whole, binary, to, 0),
                description: self.describe_swap(whole, symbol(code), symbol(to)),
                watch: watch((is_ordering && index == 0).then(|| self.tie(left, right))),
                evidence: Evidence { only_changes_value: is_observable, ..Evidence::default() },
            })
            .collect();
        let plain_watch = watch(None);
        drafts.into_iter().for_each(|draft| self.add(draft));

        let arms = |left: &str, right: &str| -> String {
            let others = code.alternatives().iter().filter(|_| own_arms);
            others.map(|&to| format!("{} => {left} {} {right},", to as u8, symbol(to))).collect()
        };
        let operator = symbol(code);
        if !is_observable {
            let arms = arms("($p0)", "($p1)");
            let template = format!("$S::seen($K, match $S::pick($K) {{ {arms} _ => ($0) {operator} ($1) }})");
            return self.rewrite(site, self.bytes(whole), &template, &[self.bytes(left), self.bytes(right)]);
        }
        self.observe_operands(site, whole, [left, right], &plain_watch);
        let mut holes = Vec::new();
        let [a, b] =
            [(left, left_type, "__left"), (right, right_type, "__right")].map(|(operand, known, name)| {
                if known.is_scalar() && is_place(operand) {
                    holes.push(self.bytes(operand));
                    return Place {
                        binding: format!("&{{ ${} }}", holes.len() - 1),
                        access: format!("(*{name})"),
                        is_field: false,
                    };
                }
                self.place(operand, name, "&", &mut holes)
            });
        let decision = format!("$S::operate($K, &raw const {}, &raw const {})", a.access, b.access);
        let template = format!(
            "(match ({}, {}) {{ (__left, __right) => match {} {{ 0 => {} {operator} {}, {} _ => $S::take() }} }})",
            a.binding,
            b.binding,
            while_hot(decision, a.is_field || b.is_field),
            a.access,
            b.access,
            arms(&a.access, &b.access),
        );
        self.rewrite(site, self.bytes(whole), &template, &holes);
    }

    /// The input that makes the two sides equal.
    fn tie(&self, left: &Expr, right: &Expr) -> Turn {
        let left_varies = !crate::instrument::syntax::is_constant(left);
        Turn { left: left_varies, value: self.quote(if left_varies { right } else { left }), boundary: true }
    }

    pub(super) fn mutate_range(&mut self, whole: &Expr, range: &ExprRange, role: &Role) {
        let Some(end) = &range.end else { return };
        let inclusive = matches!(range.limits, RangeLimits::Closed(_));
        let (code, from, to) =
            if inclusive { (Code::InclusiveEnd, "..=", "..") } else { (Code::ExclusiveEnd, "..", "..=") };
        let site = self.site(code);
        let becomes = if inclusive { "a range without its end" } else { "a range with its end" };
        let mut draft = Draft {
            site,
            variant: ONLY,
            operator: Operator::Comparison,
            subject: (self.bytes(whole), to.into()),
            edit: (range.limits.span().byte_range(), to.into()),
            description: self.describe_swap(whole, from, to),
            watch: Watch::Value { code: self.quote(whole), becomes: becomes.into() },
            evidence: Evidence::default(),
        };
        if let Some(ObservedAt { site, watch: Watch::Comparison { code, left, right, .. }, .. }) =
            role.observed_at.clone()
            && matches!(Code::of(site), Code::InclusiveEnd | Code::ExclusiveEnd)
        {
            let turns_at = Some(Turn { left: true, value: self.quote(end), boundary: true });
            draft.watch = Watch::Comparison { code, left, right, turns_at };
            draft.evidence = Evidence { observed_at: Some((site, ONLY)), ..Evidence::VALUE };
        }
        self.add(draft);
        if inclusive && range.start.is_some() {
            self.pass_through(site, "inclusive", self.bytes(whole));
        } else {
            self.pass_through(site, "number", self.bytes(end));
        }
    }

    /// Has the mutants of the range in `(start..end).contains(&item)` observed against the item.
    pub(super) fn observe_range_test(&mut self, whole: &Expr, range: &Expr, item: &Expr) {
        let Expr::Range(ExprRange { start: Some(start), end: Some(end), limits, .. }) =
            unparenthesized(range)
        else {
            return;
        };
        let (code, bounds, upper) = match limits {
            RangeLimits::Closed(_) => (Code::InclusiveEnd, "__left.start(), __left.end()", Code::Le),
            RangeLimits::HalfOpen(_) => (Code::ExclusiveEnd, "&__left.start, &__left.end", Code::Lt),
        };
        let site = self.site(code);
        let left = self.quote(item).trim_start_matches('&').to_owned();
        let watch =
            Watch::Comparison { code: self.quote(whole), left, right: self.quote(range), turns_at: None };
        for (operand, variants, test) in [
            (&**start, [LEFT_UP, LEFT_DOWN], Code::Ge),
            (end, [RIGHT_UP, RIGHT_DOWN], upper),
            (range, [0, 0], upper),
        ] {
            let (subject, watch) = (self.bytes(whole), watch.clone());
            self.role(operand).observed_at =
                Some(ObservedAt { site, variants, subject, watch, threshold: Some((test, true)) });
        }
        let template = format!(
            "(match (&$0, $1) {{ (__left, __right) => {{ let __found = __left.contains(__right); $S::within($K, {bounds}, __right); __found }} }})"
        );
        self.rewrite(site, self.bytes(whole), &template, &[self.bytes(range), self.bytes(item)]);
    }
}
