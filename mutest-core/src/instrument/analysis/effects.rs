//! Effects that have no syntax of their own: destructors, captures, and std's short cuts through iterators.

use super::{Analysis, Class, Held, Role, mentions::Use, syntax::*};
use std::{iter::successors, ops::Range};
use syn::{Expr, UnOp};

/// Methods of std whose results own nothing with a destructor.
const ONLY_BORROW: &str =
    "iter iter_mut chars bytes lines split trim_start trim_end entry or_insert or_default";
/// Links after which std no longer trusts the length of a chain.
const HIDE_LENGTH: &str = "filter filter_map flat_map skip_while take_while map_while inspect scan chars";

impl Analysis<'_> {
    /// Whether it would show that, in a match arm or a branch, its temporaries are dropped sooner.
    pub fn drops_early_in_an_arm(&self, code: &Expr, role: &Role) -> bool {
        !role.ends_temporaries() && runs_any(code, |inner| self.leaves_a_destructor(inner))
    }

    /// Whether it uses an operand in place, which then lives on as a temporary.
    fn leaves_a_destructor(&self, expr: &Expr) -> bool {
        let stays = |operand: &Expr| self.may_have_destructor(borrowed_value(operand));
        match expr {
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. })
            | Expr::Index(syn::ExprIndex { expr, .. })
            | Expr::MethodCall(syn::ExprMethodCall { receiver: expr, .. })
            | Expr::Match(syn::ExprMatch { expr, .. })
            | Expr::Let(syn::ExprLet { expr, .. }) => stays(expr),
            // A guard is compared only through `*`.
            Expr::Binary(it) if compares(it.op) => {
                self.has_any_drop() && (stays(&it.left) || stays(&it.right))
            }
            // The base keeps the fields that are written out.
            Expr::Struct(syn::ExprStruct { rest: Some(base), fields, path, .. }) => {
                stays(base) && (self.has_own_drop(path) || !fields.iter().all(|it| self.is_inert(&it.expr)))
            }
            Expr::Macro(it) if !is_among(&last_name(&it.mac.path), "format print println") => {
                let mut arguments = expressions_in(it.mac.tokens.clone()).into_iter();
                arguments.any(|it| stays(&it) || self.drops_early_in_an_arm(&it, &Role::default()))
            }
            _ => false,
        }
    }

    /// A call may give anything, such as a guard. A value that is only built or copied is taken for mere data,
    /// unless the package has a destructor of its own.
    fn may_have_destructor(&self, value: &Expr) -> bool {
        let is_built = |name: String| {
            name.starts_with(char::is_uppercase) || is_among(&name, "clone to_owned to_vec into default")
        };
        match value {
            _ if self.is_inert(value) => false,
            _ if [READING_METHODS, ADAPTERS, ONLY_BORROW].iter().any(|names| calls(value, names)) => false,
            Expr::Call(_) | Expr::MethodCall(_) if !callee(value).is_some_and(is_built) => true,
            Expr::Try(_) | Expr::Await(_) => true,
            _ => !is_calm(value) && !is_place(value) && self.has_any_drop(),
        }
    }

    fn is_inert(&self, value: &Expr) -> bool {
        let known = self.type_of(value);
        known.is_primitive() || known.class == Class::Text || known.held != Held::Directly
    }

    fn has_any_drop(&self) -> bool {
        !self.options.facts.with_drop.is_empty()
    }

    /// `zip` and `take` ask fewer items of std's own adapters than of a wrapper. Whether that would show.
    pub fn may_be_cut_short(&self, items: &Expr) -> bool {
        let links = successors(Some(unparenthesized(items)), |link| match link {
            Expr::MethodCall(call) => Some(unparenthesized(&call.receiver)),
            _ => None,
        });
        let has_effect = |link: &Expr| match arguments(link)[..] {
            [Expr::Closure(closure)] if is_calm(&closure.body) => false,
            _ => calls(link, "map") || (calls(link, "cloned into_iter") && self.has_any_drop()),
        };
        links.clone().any(has_effect) && !links.clone().any(|link| calls(link, HIDE_LENGTH))
    }

    /// Whether a closure or an async block would no longer own a variable without these bytes.
    pub fn is_only_capture(&self, bytes: &Range<usize>) -> bool {
        self.function.written.deferred_around(bytes.start).any(|closure| {
            let all = self.mentions_in(closure.clone());
            self.mentions_in(bytes.clone()).iter().any(|mention| {
                let (moves, uses): (Vec<_>, Vec<_>) =
                    all.iter().filter(|it| it.overlaps(mention)).partition(|it| it.used_as == Use::Moved);
                let is_outer = self.local(&mention.place[0]).is_some_and(|local| {
                    mention.declared_at < closure.start && !local.declared_as.is_reusable()
                });
                is_outer
                    && (!moves.is_empty() || self.moves(mention))
                    && uses.iter().all(|it| bytes.contains(&it.offset))
            })
        })
    }
}
