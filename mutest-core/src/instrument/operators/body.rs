//! A function's whole body replaced by a value.

use super::{values::*, *};
use crate::instrument::emit::body::Replacements;
use syn::{ReturnType, Type};

pub struct Replaced {
    pub edits: Vec<Edit>,
    pub replacements: Replacements,
    /// Whether the trace can tell a replacement from what the function returns.
    pub compares_returns: bool,
}

pub fn replace(function: &FunctionSyntax, at: &Analysis) -> Replaced {
    let FunctionSyntax { signature, body, .. } = function;
    let mut replaced =
        Replaced { edits: Vec::new(), replacements: Replacements::None, compares_returns: false };
    let (Some(first), Some(last)) = (body.stmts.first(), body.stmts.last()) else { return replaced };
    let (bytes, name) = (first.span().byte_range().start..last.span().byte_range().end, &signature.ident);
    // Says whether the mutant is made.
    let mut add = |variant, value: &Value, has_effects, adjust: &dyn Fn(Edit) -> Edit| {
        let watch = match has_effects {
            true => Watch::Effect { code: format!("the body of `{name}`") },
            false => Watch::Body { code: name.to_string(), becomes: value.known.clone() },
        };
        let description = format!("replace the body of `{name}` with `{}`", value.code);
        let edit = Edit::new(Operator::Body, (bytes.clone(), value.code.clone()), description, watch);
        let may_recurse = function.is_default || (*name == "new" && value.code.ends_with("default()"));
        let edit = adjust(Edit { variant, ..edit }).unless(may_recurse, "it may call the function itself");
        let edit = edit.unless(only_logs(body), Noise::Logging);
        let is_made = !edit.withheld.iter().any(|reason| reason.applies(at.options));
        replaced.edits.push(edit);
        is_made
    };
    let mut values = Vec::new();
    let replacements = match &signature.output {
        ReturnType::Default => {
            add(ONLY, &Value::spelt("()"), true, &|edit| edit).then_some(Replacements::Unit)
        }
        ReturnType::Type(_, result) if at.has_word(result, &["impl"]) => {
            iterator_item(at, result).and_then(|item| {
                let leaves_early = block_runs_any(body, |inner| {
                    matches!(inner, Expr::Return(_) | Expr::Try(_) | Expr::Macro(_))
                });
                let adjust = |edit: Edit| {
                    Edit { probed: edit.variant > 1, ..edit }
                        .unless(leaves_early, "the body may return another type early")
                };
                let is_made = add(1, &Value::spelt(&in_core(at, "iter::empty()")), false, &adjust);
                for (value, variant) in values_of(at, item).iter().zip(2..) {
                    add(
                        variant,
                        &Value::spelt(&in_core(at, &format!("iter::once({})", value.code))),
                        false,
                        &adjust,
                    );
                    values.push((variant, made(value, variant, item)));
                }
                is_made.then_some(Replacements::Items(values))
            })
        }
        ReturnType::Type(_, result) => {
            let has_effects =
                at.function.locals.iter().any(|parameter| parameter.declared_as.held == Held::Mutably);
            for (value, variant) in values_of(at, result).iter().zip(1..) {
                let is_literal = at.function.result.is_scalar() && value.known.is_some();
                let adjust = |edit| {
                    Edit { probed: !is_literal, ..edit }
                        .unless(is_spelt(at, &bytes, value), Noise::Equivalent)
                };
                if add(variant, value, has_effects, &adjust) {
                    values.push((
                        variant,
                        if is_literal { value.code.clone().into() } else { made(value, variant, result) },
                    ));
                    replaced.compares_returns |= !has_effects && value.known.is_some();
                }
            }
            (!values.is_empty()).then_some(Replacements::Values(values))
        }
    };
    Replaced { replacements: replacements.unwrap_or(Replacements::None), ..replaced }
}

/// The `T` of `impl Iterator<Item = T>`.
fn iterator_item<'t>(at: &Analysis, result: &'t Type) -> Option<&'t Type> {
    let Type::ImplTrait(opaque) = result else { return None };
    let traits = opaque.bounds.iter().filter_map(|bound| match bound {
        syn::TypeParamBound::Trait(bound) => Some(&bound.path),
        _ => None,
    });
    let [path] = Vec::from_iter(traits)[..] else { return None };
    let [item] = type_arguments(path)[..] else { return None };
    (last_name(path) == "Iterator" && !at.has_word(item, &["impl"])).then_some(item)
}

/// Whether the body already is this value.
fn is_spelt(at: &Analysis, body: &Range<usize>, value: &Value) -> bool {
    let original: String = at.source.words(body).take(12).collect();
    let is_blank = ["Self::default()", "Self::new()", "vec![]"].contains(&&*original);
    original == value.code.replace(' ', "") || (is_blank && value.maker == "@Blank")
}

/// Code that makes the value, if it can be made for this type.
fn made(value: &Value, variant: u8, written: &Type) -> Template {
    let (maker, written) =
        (template!(&value.maker.replace('@', "$switch::make::")), plain(written.span().byte_range()));
    template!("$switch::make::Of::<$maker, $written>::PROBE.make($key, $variant)", maker, written, variant)
}
