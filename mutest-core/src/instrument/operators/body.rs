//! A function's whole body replaced by a value.

use super::values::{Value, type_arguments};
use crate::{
    instrument::{
        syntax::{last_name, only_logs, runs_any},
        types::Held,
        walker::{Draft, Evidence, Walker},
    },
    mutant::{Operator, Watch},
};
use std::ops::Range;
use syn::{Expr, ReturnType, Signature, Type, spanned::Spanned};

impl Walker<'_> {
    /// Gives the template of the instrumented body, whose original code is hole 1.
    pub fn mutate_body(
        &mut self,
        signature: &Signature,
        body: &syn::Block,
        is_default: bool,
        holes: &mut Vec<Range<usize>>,
    ) -> String {
        const UNCHANGED: &str = "$S::enter($K); { $1 }";
        let (Some(first), Some(last)) = (body.stmts.first(), body.stmts.last()) else {
            return UNCHANGED.into();
        };
        // In `Default::default`, the usual replacement would only recurse.
        if is_default || only_logs(body) {
            return UNCHANGED.into();
        }
        let bytes = first.span().byte_range().start..last.span().byte_range().end;
        let ReturnType::Type(_, result) = &signature.output else {
            self.add_body(
                1,
                &bytes,
                &Value { code: "()".into(), recipe: String::new(), known: None },
                false,
                true,
            );
            // Deleting the only statement is this same mutant.
            self.function.edits.insert((bytes, String::new()));
            return "if $S::enter($K) != 0 { return; } { $1 }".into();
        };
        let has_effects =
            self.function.locals.iter().any(|parameter| parameter.declared_as.held == Held::Mutably);
        if self.is_opaque(result) {
            return self.mutate_opaque_body(result, body, &bytes, holes).unwrap_or(UNCHANGED.into());
        }
        holes.push(result.span().byte_range());
        let mut values = self.values_of(result);
        values.retain(|value| {
            let may_recurse = signature.ident == "new" && value.code.ends_with("default()");
            !may_recurse && !self.is_spelt(&bytes, value)
        });
        let mut arms = String::new();
        for (value, variant) in values.iter().zip(1..) {
            let is_literal = self.function.result.is_scalar() && value.known.is_some();
            self.add_body(variant, &bytes, value, !is_literal, has_effects);
            arms += &format!(
                "{variant} => return {},",
                if is_literal { value.code.clone() } else { made(value, variant, 2) }
            );
        }
        self.function.records_returns = !has_effects && values.iter().any(|value| value.known.is_some());
        let original = if self.function.records_returns { "$S::returned($K, { $1 })" } else { "{ $1 }" };
        format!("match $S::enter($K) {{ {arms} _ => {{}} }} {original}")
    }

    /// Both the original and its replacements must have the one type that `impl Iterator` hides.
    fn mutate_opaque_body(
        &mut self,
        result: &Type,
        body: &syn::Block,
        bytes: &Range<usize>,
        holes: &mut Vec<Range<usize>>,
    ) -> Option<String> {
        let Type::ImplTrait(opaque) = result else { return None };
        let traits: Vec<_> = (opaque.bounds.iter())
            .filter_map(
                |bound| if let syn::TypeParamBound::Trait(bound) = bound { Some(&bound.path) } else { None },
            )
            .collect();
        let [path] = traits[..] else { return None };
        let [item] = type_arguments(path)[..] else { return None };
        let whole = Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: body.clone() });
        let leaves_early =
            runs_any(&whole, |inner| matches!(inner, Expr::Return(_) | Expr::Try(_) | Expr::Macro(_)));
        if last_name(path) != "Iterator" || leaves_early || self.is_opaque(item) {
            return None;
        }
        holes.push(item.span().byte_range());
        let iterator = |code: String| Value { code, recipe: String::new(), known: None };
        self.add_body(1, bytes, &iterator(self.in_core("iter::empty()")), false, false);
        let mut arms = String::from("1 => $S::Replaced::Empty,");
        for (value, variant) in self.values_of(item).iter().zip(2..) {
            self.add_body(
                variant,
                bytes,
                &iterator(self.in_core(&format!("iter::once({})", value.code))),
                true,
                false,
            );
            arms += &format!("{variant} => $S::Replaced::Once(|| {}),", made(value, variant, 2));
        }
        Some(format!(
            "match $S::enter($K) {{ 0 => $S::Replaced::Original({{ $1 }}), {arms} _ => $S::Replaced::Empty }}"
        ))
    }

    /// Whether the body already is this value.
    fn is_spelt(&self, body: &Range<usize>, value: &Value) -> bool {
        let original: String = self.source.words(body).take(12).collect();
        let is_blank = ["Self::default()", "Self::new()", "vec![]"].contains(&&*original);
        original == value.code.replace(' ', "") || (is_blank && value.recipe == "@Blank")
    }

    fn add_body(
        &mut self,
        variant: u8,
        bytes: &Range<usize>,
        value: &Value,
        probed: bool,
        has_effects: bool,
    ) {
        let name = self.path.last().cloned().unwrap_or_default();
        let watch = match has_effects {
            true => Watch::Effect { code: format!("the body of `{name}`") },
            false => Watch::Body { code: name.clone(), becomes: value.known.clone() },
        };
        self.add(Draft {
            site: self.function.site,
            variant,
            operator: Operator::Body,
            subject: (bytes.clone(), value.code.clone()),
            edit: (bytes.clone(), value.code.clone()),
            description: format!("replace the body of `{name}` with `{}`", value.code),
            watch,
            evidence: Evidence { probed, ..Evidence::default() },
        });
    }
}

/// Code that makes the value, of the type in hole `hole`, if it can be made.
fn made(value: &Value, variant: u8, hole: usize) -> String {
    format!(
        "$S::recipe::Of::<{}, $p{hole}>::PROBE.make($K, {variant})",
        value.recipe.replace('@', "$S::recipe::")
    )
}
