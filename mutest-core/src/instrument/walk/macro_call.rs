//! The walk over the arguments of macros.

use super::Walker;
use crate::instrument::{
    analysis::{Role, Test, syntax::*},
    emit::body,
    visit::Visit,
    withheld::IN_MACRO_CALL,
};
use syn::{Expr, spanned::Spanned};

/// Their expressions are sure to stay expressions, so the switch can stand in them.
const PLAIN_ARGUMENTS: &str = "json select ensure bail anyhow params named_params join try_join";
/// Their arguments are messages, checks, names or constants.
const NO_LOGIC: &str = "panic unreachable todo unimplemented assert assert_eq assert_ne cfg concat format_args env \
    option_env include include_str include_bytes stringify compile_error asm offset_of dec";
/// Looking for expressions takes the square of a call's length at worst.
const MOST_TOKENS: usize = 4000;

impl Walker<'_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) {
        let is_own = self.at.options.facts.defines_macro(&last_name(&call.path));
        if !self.asks_operators() {
            return;
        }
        if let Some((value, pattern)) = matches_arguments(call).filter(|_| !is_own) {
            self.visit_expr(&value);
            self.scoped(|walker| walker.guarded_pattern(&pattern, &[], 0));
        } else if is_transparent(call) && !is_own {
            body::printing(&self.at, call).into_iter().for_each(|new| self.emit_for_function(new));
            let format_string = format_string_index(call);
            for (index, argument) in macro_arguments(call).iter().enumerate() {
                match argument {
                    _ if Some(index) == format_string => {}
                    Expr::Assign(named) if format_string.is_some() => self.visit_expr(&named.right),
                    _ => self.visit_expr(argument),
                }
            }
        } else if !is_noise(call) && !is_among(&last_name(&call.path), NO_LOGIC) {
            self.other_macro(call, is_own);
        }
    }

    fn other_macro(&mut self, call: &syn::Macro, is_own: bool) {
        let (name, bytes) = (last_name(&call.path), call.span().byte_range());
        let is_short = self.at.source.words(&bytes).nth(MOST_TOKENS).is_none();
        let expressions = if is_short { expressions_in(call.tokens.clone()) } else { Vec::new() };
        // Without a message, `ensure!` quotes its condition.
        let is_plain =
            is_among(&name, PLAIN_ARGUMENTS) && !is_own && (name != "ensure" || expressions.len() > 1);
        // Only the command can take code back that does not compile.
        let is_switched = is_plain && self.at.options.copies;
        if self.is_mutable() && (expressions.is_empty() || !(is_switched || self.at.function.can_be_copied)) {
            self.output.leave(&self.at, bytes, IN_MACRO_CALL);
        }
        let outer = self.context.clone();
        self.context.in_macro_call = true;
        if !is_switched {
            self.context.withheld.push(IN_MACRO_CALL.into());
        }
        self.scoped(|walker| {
            for (index, found) in expressions.iter().enumerate() {
                let is_condition = name == "ensure" && index == 0;
                let is_message = matches!(found, Expr::Lit(it) if matches!(it.lit, syn::Lit::Str(_)))
                    && is_among(&name, "ensure bail anyhow");
                match found {
                    _ if is_message => {}
                    // `pattern = future`, or `name = value`.
                    Expr::Assign(it) if is_plain => {
                        walker.visit_expr(&it.right);
                        walker.at.declare_names_in(&it.left);
                    }
                    _ => {
                        *walker.at.role(found) =
                            Role { test: is_condition.then_some(Test::Branch), ..Role::default() };
                        walker.visit_expr(found);
                    }
                }
            }
        });
        self.context = outer;
    }
}
