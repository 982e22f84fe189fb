//! The code at a function's entry that tells the log of calls how to show its arguments, result and effect.

use super::{Template, plain, template};
use crate::instrument::analysis::{Analysis, Returns, is_bare_name, syntax::*};
use syn::{FnArg, Pat, ReturnType, Type, spanned::Spanned};

pub fn returns(at: &Analysis, function: &FunctionSyntax) -> Returns {
    let ReturnType::Type(_, written) = &function.signature.output else { return Returns::Unseen };
    match &**written {
        written if is_nameable(at, written) => Returns::Named,
        // A probe of a type that is still open may break the build, which only the command can mend.
        Type::ImplTrait(_) if at.function.can_be_copied => Returns::Opaque,
        _ => Returns::Unseen,
    }
}

/// Whether generated code can name the type, and a value of it can exist.
fn is_nameable(at: &Analysis, written: &Type) -> bool {
    !at.has_word(written, &["impl", "!"])
}

/// Declares `__call`, which lives as long as the function runs.
pub fn entry(at: &Analysis, function: &FunctionSyntax) -> Template {
    let signature = function.signature;
    let result = match &signature.output {
        ReturnType::Type(_, written) if is_nameable(at, written) => Some(&**written),
        _ => None,
    };
    let (mut arguments, mut effects) = (Vec::new(), Vec::new());
    for input in &signature.inputs {
        match input {
            FnArg::Receiver(receiver) => {
                if let syn::ReceiverKind::Reference(_, _, Some(_)) = &receiver.kind {
                    effects.push(Some(("self".into(), show(at, function, "Self".into(), at.owner.clone()))));
                }
            }
            FnArg::Typed(typed) => {
                // Reading a parameter that the body ignores would silence a lint that may be expected.
                let name = match &*typed.pat {
                    Pat::Ident(it)
                        if it.by_ref.is_none() && it.subpat.is_none() && typed.attrs.is_empty() =>
                    {
                        Some(it.ident.to_string()).filter(|name| is_used(at, function.body, name))
                    }
                    _ => None,
                };
                if let Type::Reference(syn::TypeReference { mutability: Some(_), elem, .. }) = &*typed.ty {
                    let name = name.clone().filter(|_| is_nameable(at, elem));
                    effects.push(name.map(|name| (name, show_written(at, function, elem))));
                }
                let argument = name.unwrap_or("()".into());
                arguments.push(template!("__call.entry.argument(&$argument);", argument));
            }
        }
    }
    // While it is being dropped, a value need not be fit to look at.
    let effect = effects.first().cloned().flatten().filter(|_| signature.ident != "drop");
    // The log would hold on to a place across an `await`, and a future may be leaked.
    let effect = effect.filter(|_| !at.function.is_async);
    let is_whole = (at.function.returns != Returns::Unseen
        || matches!(signature.output, ReturnType::Default))
        && effects.len() == usize::from(effect.is_some());
    let effect = effect.map(|(name, show)| {
        template!("__call.entry.effect(\"$name\", &raw const *$name, $show);", name, show)
    });
    let shown_result =
        result.map(|it| template!("__call.result($show);", show = show_written(at, function, it)));
    template!(
        "let __call = $switch::$begin::<$written>($trusted); if __call.entry.is_logged { __call.entry.name(\"$name\", $is_whole); $arguments $result $effect }",
        begin = if at.function.is_async { "async_call" } else { "call" },
        written = result.map_or("()".into(), |it| plain(it.span().byte_range())),
        name = signature.ident.to_string(),
        is_whole = is_whole.to_string(),
        arguments = Template::from_iter(arguments),
        result = shown_result.unwrap_or_default(),
        effect = effect.unwrap_or_default(),
    )
}

/// A format string may be the only place that names it.
fn is_used(at: &Analysis, body: &syn::Block, name: &str) -> bool {
    let is_in_braces =
        |text: &str| text.split('{').skip(1).any(|it| it.split(['}', ':']).next() == Some(name));
    at.source.words(&body.span().byte_range()).any(|word| word == name || is_in_braces(word))
}

fn show_written(at: &Analysis, function: &FunctionSyntax, written: &Type) -> Template {
    let name = match written {
        Type::Path(it) if it.path.is_ident("Self") => at.owner.clone(),
        Type::Path(it) if is_bare_name(written) => Some(last_name(&it.path)),
        _ => None,
    };
    show(at, function, plain(written.span().byte_range()), name)
}

fn show(at: &Analysis, function: &FunctionSyntax, written: Template, name: Option<String>) -> Template {
    let offset = function.signature.ident.span().byte_range().start;
    let fields = name.as_ref().and_then(|name| at.structs.public_fields(name, offset)).unwrap_or_default();
    if fields.is_empty() {
        return template!("$switch::show::Of::<$written>::PROBE.show()", written);
    }
    let field = |(index, field): (usize, &String)| {
        let before =
            if index == 0 { format!("{} {{", name.as_deref().unwrap_or_default()) } else { ",".into() };
        let text =
            "__text.field(\"$before $field: \", &__value.$field, $switch::show::of(&__value.$field).show());";
        template!(text, before, field = field.clone())
    };
    template!(
        "$switch::show::Of::<$written>::PROBE.show_or(|__value, __text| { $fields __text.put(\" }\") })",
        written,
        fields = Template::from_iter(fields.iter().enumerate().map(field)),
    )
}
