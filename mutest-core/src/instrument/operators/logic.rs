//! `&&` and `||`, and conditions forced true or false.

use super::symbol;
use crate::{
    instrument::{
        expressions::Role,
        syntax::{binds, runs_any, steers_flow, unparenthesized},
        walker::{Draft, Evidence, Walker},
    },
    mutant::{Operator, Watch},
    switch::{Code, variant::*},
};
use syn::{Expr, ExprBinary};

impl Walker<'_> {
    pub(super) fn mutate_logic(&mut self, whole: &Expr, binary: &ExprBinary, code: Code, role: &Role) {
        let (left, right) = (&*binary.left, &*binary.right);
        if binds(whole) {
            // A `let` cannot leave its chain, so the other links are dropped where they stand.
            return [left, right].into_iter().for_each(|link| self.mutate_condition(link, &[true]));
        }
        if steers_flow(whole) {
            return;
        }
        let site = self.site(code);
        let other = if code == Code::And { Code::Or } else { Code::And };
        let alone = |kept: &Expr, dropped: &Expr| {
            let description = format!("drop `{}` from `{}`", self.quote(dropped), self.quote(whole));
            ((self.bytes(whole), self.text(kept).to_owned()), description)
        };
        let swap = (
            self.swap_operator(whole, binary, other, role.precedence),
            self.describe_swap(whole, symbol(code), symbol(other)),
        );
        for (variant, label, (edit, description), affected) in [
            (SWAP, symbol(other), swap, right),
            (LEFT_ALONE, "left", alone(left, right), right),
            (RIGHT_ALONE, "right", alone(right, left), left),
        ] {
            self.add(Draft {
                site,
                variant,
                operator: Operator::Logic,
                subject: (self.bytes(whole), label.into()),
                edit,
                description,
                watch: Watch::Logic {
                    code: self.quote(whole),
                    left: self.quote(left),
                    right: self.quote(right),
                },
                evidence: Evidence { only_changes_value: self.is_pure(affected), ..Evidence::default() },
            });
        }
        let template = format!(
            "(match $S::left($K, {}) {{ 0 => false, 1 => true, _ => $S::right($K, $1) }})",
            self.unless_skipped("$S::runs_left($K)", left)
        );
        self.rewrite(site, self.bytes(whole), &template, &[self.bytes(left), self.bytes(right)]);
    }

    pub fn mutate_condition(&mut self, condition: &Expr, forced_to: &[bool]) {
        let is_fixed = match unparenthesized(condition) {
            Expr::Macro(call) => call.mac.path.is_ident("cfg"),
            other => matches!(other, Expr::Lit(_)),
        };
        if !self.context.mutable || is_fixed || binds(condition) || steers_flow(condition) {
            return;
        }
        let site = self.site(Code::Other);
        let (bytes, code) = (self.bytes(condition), self.quote(condition));
        for &forced in forced_to {
            self.add(Draft {
                site,
                variant: if forced { TRUE } else { FALSE },
                operator: Operator::Logic,
                subject: (bytes.clone(), forced.to_string()),
                edit: (bytes.clone(), forced.to_string()),
                description: format!("replace the condition `{code}` with `{forced}`"),
                watch: Watch::Condition { code: code.clone(), forced },
                evidence: Evidence { only_changes_value: self.is_pure(condition), ..Evidence::default() },
            });
        }
        let template = format!("$S::test($K, {})", self.unless_skipped("$S::runs($K)", condition));
        self.rewrite(site, bytes.clone(), &template, &[bytes]);
    }

    /// A loop that has no other way out cannot end once its condition is always true.
    pub fn mutate_loop_condition(&mut self, repeated: &syn::ExprWhile) {
        let body =
            Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: repeated.body.clone() });
        let has_exit =
            runs_any(&body, |inner| matches!(inner, Expr::Break(_) | Expr::Return(_) | Expr::Try(_)));
        self.mutate_condition(&repeated.cond, if has_exit { &[true, false] } else { &[false] });
    }

    /// Evaluates hole 0, which is `condition`, only if `runs` is true.
    fn unless_skipped(&self, runs: &str, condition: &Expr) -> String {
        match &*self.discards(&self.bytes(condition)) {
            "" => format!("{runs} && ($0)"),
            discards => format!("if {runs} {{ $0 }} else {{ {discards} false }}"),
        }
    }
}
