//! What an expression may do that its syntax does not show: run other code, or be coerced.

use super::{Analysis, Class, Held, syntax::*};
use syn::{BinOp, Expr, Lit, UnOp};

impl Analysis<'_> {
    /// Whether it is proven that leaving it out, or running it once more, shows only through its value.
    pub fn is_pure(&self, expr: &Expr) -> bool {
        let facts = self.options.facts;
        // Whether a value of unknown type runs only std's code for this trait method.
        let is_inert =
            |method| !(self.may_meet_other_crates() || facts.has_hidden_calls || facts.defines(method));
        let is_simple = |value: &Expr| {
            let known = self.type_of(value);
            self.has_std_type(value) && (known.is_primitive() || known.class == Class::Text)
        };
        let may_act = |inner: &Expr| match inner {
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => false,
            Expr::Binary(binary) => !is_simple(&binary.left) || !(is_simple(&binary.right) || is_inert("eq")),
            Expr::Field(field) => !self.is_declared_field(field) && !is_inert("deref"),
            Expr::Index(index) => {
                !(is_inert("index")
                    || (self.has_std_type(&index.expr) && !matches!(*index.index, Expr::Reference(_))))
            }
            Expr::Unary(unary) => match unary.op {
                UnOp::Deref(_) => self.type_of(&unary.expr).held == Held::Directly && !is_inert("deref"),
                _ => !(is_simple(&unary.expr) || (is_inert("not") && is_inert("neg"))),
            },
            Expr::MethodCall(call) => {
                // A lookup compares or hashes its argument, and a bare name may be a predicate.
                let is_run = |argument: &Expr| {
                    !is_simple(argument)
                        && (matches!(argument, Expr::Path(_)) && call.method != "get"
                            || !["eq", "hash", "cmp"].into_iter().all(is_inert))
                };
                let name = call.method.to_string();
                !(self.has_std_type(&call.receiver) || (is_inert("deref") && !facts.defines(&name)))
                    || call.args.iter().any(is_run)
            }
            _ => false,
        };
        is_calm(expr) && !runs_any(expr, may_act)
    }

    /// Whether there is a sign that reaching this place a second time would be noticed.
    pub fn may_notice_another_visit(&self, place: &Expr) -> bool {
        let is_sign = |inner: &Expr| match inner {
            Expr::Field(syn::ExprField { base: expr, .. })
            | Expr::Index(syn::ExprIndex { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. }) => {
                self.options.facts.has_busy_places || self.has_foreign_type(expr)
            }
            Expr::MethodCall(call) => call.method != "len" && !self.is_pure(inner),
            _ => false,
        };
        !is_calm(place) || (!self.is_pure(place) && runs_any(place, is_sign))
    }

    /// Whether it may need to be told its type, as `Some(&string)` does to be an `Option<&str>`.
    pub fn may_coerce_inside(&self, expr: &Expr) -> bool {
        let may_coerce = |part: &Expr| match part {
            Expr::Lit(literal) => matches!(literal.lit, Lit::ByteStr(_)),
            Expr::Path(path) if is_variant(&last_name(&path.path)) => false,
            Expr::Tuple(_) | Expr::Array(_) => self.may_coerce_inside(part),
            Expr::Reference(reference) => !self.type_of(&reference.expr).is_scalar(),
            _ => !self.type_of(part).is_scalar(),
        };
        match unparenthesized(expr) {
            Expr::Reference(reference) => self.may_coerce_inside(&reference.expr),
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().any(may_coerce)
            }
            Expr::Repeat(repeat) => may_coerce(&repeat.expr),
            Expr::Struct(literal) => literal.fields.iter().any(|field| may_coerce(&field.expr)),
            Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                tail(block).is_some_and(may_coerce)
            }
            Expr::If(branch) => {
                tail(&branch.then_branch).is_some_and(may_coerce)
                    || else_branch(branch).is_some_and(|it| self.may_coerce_inside(it))
            }
            Expr::Match(choice) => choice.arms.iter().any(|arm| may_coerce(&arm.body)),
            Expr::Macro(call) => call.mac.path.is_ident("vec"),
            Expr::Closure(_) => true,
            Expr::Call(call) => {
                // A boxed array may become a boxed slice.
                let may_unsize =
                    |it: &Expr| calls(expr, "new") && matches!(it, Expr::Array(_) | Expr::Repeat(_));
                self.may_be_generic(expr) && call.args.iter().any(|it| may_coerce(it) || may_unsize(it))
            }
            Expr::MethodCall(call) => {
                calls(expr, "then_some ok_or or and zip") && call.args.iter().any(may_coerce)
            }
            _ => false,
        }
    }

    /// Whether what is expected of a call's result may tell the types of its arguments.
    fn may_be_generic(&self, call: &Expr) -> bool {
        let Some(path) = function_path(call) else { return false };
        let gives_number =
            qualifier(path).is_some_and(|it| it == "Duration" || Class::of_primitive(&it).is_some());
        let name = last_name(path);
        let is_generic = name.starts_with(char::is_uppercase)
            || is_among(&name, "new from identity black_box")
            || self.options.facts.is_generic(&name)
            || !self.is_known_function(path);
        is_generic && !gives_number && !self.type_of(call).declared
    }
}

fn is_variant(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}
