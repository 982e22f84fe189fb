//! A function's whole body replaced by a value.

use super::{values::*, *};
use crate::instrument::emit::body::Replacements;
use syn::{ReturnType, Type};

/// The edits, and the code for those that are made.
pub fn replace(function: &FunctionSyntax, at: &Analysis) -> Option<(Vec<Edit>, Replacements)> {
    let FunctionSyntax { signature, body, .. } = function;
    let bytes = statements(body)?;
    let (name, is_opaque) = (&signature.ident, at.has_word(&signature.output, &["impl"]));
    let (written, values) = match &signature.output {
        ReturnType::Default => (None, vec![Value::spelt("()")]),
        ReturnType::Type(_, result) if is_opaque => {
            iterator_item(at, result).map(|it| (Some(it), iterators_of(at, it)))?
        }
        ReturnType::Type(_, result) => (Some(&**result), values_of(at, result)),
    };
    let lends = at.function.locals.iter().any(|parameter| parameter.declared_as.held == Held::Mutably);
    let has_effects = written.is_none() || (lends && !is_opaque);
    let is_exit = |inner: &Expr| matches!(inner, Expr::Return(_) | Expr::Try(_) | Expr::Macro(_));
    let leaves_early = is_opaque && block_runs_any(body, is_exit);
    let may_be_zipped = is_opaque && tail(body).is_some_and(|items| at.may_be_cut_short(items));
    let (mut edits, mut arms) = (Vec::new(), Vec::new());
    for (value, variant) in values.iter().zip(1..) {
        let watch = match has_effects {
            true => Watch::Effect { code: format!("the body of `{name}`") },
            false => Watch::Body { code: name.to_string(), becomes: value.known.clone() },
        };
        let is_literal = value.maker.is_empty() || (at.function.result.is_scalar() && value.known.is_some());
        let may_recurse =
            function.is_default || (*name == "new" && !is_opaque && value.code.ends_with("default()"));
        let description = format!("replace the body of `{name}` with `{}`", value.code);
        let edit = Edit::new(Operator::Body, (bytes.clone(), value.code.clone()), description, watch);
        let edit = Edit { variant, probed: !is_literal, ..edit }
            .unless(may_recurse, Pointless("it may call the function itself"))
            .unless(leaves_early, "the body may return another type early")
            .unless(may_be_zipped, CUT_SHORT)
            .unless(only_logs(body), Noise::Logging)
            .unless(written.is_some() && !is_opaque && is_spelt(at, &bytes, value), Noise::Equivalent);
        if Withheld::first(&edit.withheld, at.options).is_none() {
            let probe = written.filter(|_| !is_literal).map(|written| made(value, variant, written));
            arms.push((variant, probe.unwrap_or(value.code.clone().into())));
        }
        edits.push(edit);
    }
    let replacements = match written {
        _ if arms.is_empty() => Replacements::None,
        None => Replacements::Unit,
        Some(_) if is_opaque => Replacements::Items(arms.split_off(1)),
        Some(_) => Replacements::Values(arms),
    };
    Some((edits, replacements))
}

/// With the first error that the function makes from its parameters alone.
pub fn replace_with_error(function: &FunctionSyntax, at: &Analysis) -> Option<Site> {
    let FunctionSyntax { signature, body, .. } = function;
    if !at.function.can_be_copied || !at.function.written.result.contains("Result") {
        return None;
    }
    let bytes = statements(body)?;
    let mut first = None;
    block_runs_any(body, |inner| {
        let is_error = matches!(inner, Expr::Call(_)) && calls(inner, "Err");
        let is_known = || at.mentions_in(at.bytes(inner)).iter().all(|it| at.local(&it.place[0]).is_some());
        first = (is_error && is_known()).then(|| at.bytes(inner));
        first.is_some()
    });
    let error = first.filter(|error| *error != bytes)?;
    let description = format!("replace the body of `{}` with `{}`", signature.ident, at.source.quote(&error));
    let watch = Watch::Outcome { code: format!("{}(…)", signature.ident) };
    let edit = Edit::new(Operator::Error, (bytes, at.source.text[error].into()), description, watch);
    Some(Site::copied([edit], Some(Doubt::Guess(None))))
}

fn statements(body: &syn::Block) -> Option<Range<usize>> {
    Some(body.stmts.first()?.span().byte_range().start..body.stmts.last()?.span().byte_range().end)
}

fn iterators_of(at: &Analysis, item: &Type) -> Vec<Value> {
    let once =
        |item: Value| Value { code: in_core(at, &format!("iter::once({})", item.code)), known: None, ..item };
    let empty = Value::spelt(&in_core(at, "iter::empty()"));
    [empty].into_iter().chain(values_of(at, item).into_iter().map(once)).collect()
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
    let maker = template!(&value.maker.replace('@', "$switch::make::"));
    let written = plain(written.span().byte_range());
    template!("$switch::make::Of::<$maker, $written>::PROBE.make($key, $variant)", maker, written, variant)
}
