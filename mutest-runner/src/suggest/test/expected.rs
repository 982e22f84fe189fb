//! The assertion that pins an observed result.

use crate::suggest::{
    code, literal,
    value::{integer_range, type_arguments},
};
use mutest_core::switch::trial::View;
use syn::{Expr, Type};

/// The expression whose value the view shows.
pub fn viewed(subject: &str, view: View, observed: &str) -> String {
    let value = code::operand(subject);
    match view {
        View::Debug => subject.into(),
        View::Display => format!("{value}.to_string()"),
        View::Items if observed.matches(", ").count() + 1 < View::MOST_ITEMS => {
            format!("{value}.collect::<Vec<_>>()")
        }
        View::Items => format!("{value}.take({}).collect::<Vec<_>>()", View::MOST_ITEMS),
        View::Error => format!("{value}.err().unwrap().to_string()"),
        View::Success => format!("{value}.ok().unwrap().to_string()"),
        View::IsOk => format!("{value}.is_ok()"),
        View::IsSome => format!("{value}.is_some()"),
    }
}

/// The ways of writing it, the most readable first. The last needs no trait but the view's.
pub fn assertions(subject: &str, view: View, observed: &str, type_name: &str) -> Vec<String> {
    let actual = viewed(subject, view, observed);
    if matches!(view, View::Display | View::Error | View::Success) {
        return vec![format!("assert_eq!({actual}, {});", quoted(observed))];
    }
    // The search borrowed a place, which the test need not.
    let type_name =
        if code::is_place(subject) { type_name.strip_prefix('&').unwrap_or(type_name) } else { type_name };
    let parsed = syn::parse_str(observed).ok().zip(syn::parse_str(type_name).ok());
    let literal = parsed.and_then(|(value, of_type)| by_value(&actual, &value, &of_type, observed));
    literal
        .into_iter()
        .chain([format!("assert_eq!(format!(\"{{:?}}\", {actual}), {});", quoted(observed))])
        .collect()
}

fn quoted(text: &str) -> String {
    let escaped = format!("{text:?}");
    let is_better_raw = text.contains('"')
        && !text.contains("\"#")
        && escaped.len() == text.len() + 2 + text.matches(['"', '\\']).count();
    if is_better_raw { format!("r#\"{text}\"#") } else { escaped }
}

fn by_value(actual: &str, value: &Expr, of_type: &Type, source: &str) -> Option<String> {
    let (text, operand) = (code::of(value, source), code::operand(actual));
    let (name, inner) = parts(of_type);
    Some(match (&*name, value) {
        ("bool", _) if text == "true" && !matches!(of_type, Type::Reference(_)) => {
            format!("assert!({actual});")
        }
        ("bool", _) if !matches!(of_type, Type::Reference(_)) => format!("assert!(!{operand});"),
        ("f64", _) if text.len() > 8 && text.parse::<f64>().is_ok_and(|it| it.abs() < 1e6) => {
            let expected = text.parse::<f64>().ok()?;
            format!(
                "assert!(({operand} {} {:.10}).abs() < 1e-9);",
                if expected < 0.0 { '+' } else { '-' },
                expected.abs()
            )
        }
        ("Option", _) if text == "None" => format!("assert!({operand}.is_none());"),
        ("Result", _) if text == "Ok(())" => format!("assert!({operand}.is_ok());"),
        ("Result", Expr::Call(call)) if text.starts_with("Ok(") => {
            by_value(&format!("{operand}.unwrap()"), call.args.first()?, inner.first()?, source)?
        }
        ("Result", Expr::Call(call)) => {
            by_value(&format!("{operand}.unwrap_err()"), call.args.first()?, inner.get(1)?, source)?
        }
        ("Vec" | "[]", Expr::Array(items)) if items.elems.is_empty() => {
            format!("assert!({operand}.is_empty());")
        }
        _ => format!("assert_eq!({actual}, {});", comparable(value, of_type, source)?),
    })
}

/// A type's name and arguments, less its references.
fn parts(of_type: &Type) -> (String, Vec<&Type>) {
    match of_type {
        Type::Reference(reference) => parts(&reference.elem),
        Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
            ("[]".into(), vec![elem])
        }
        Type::Path(path)
            if path.path.segments.len() == 1
                || ["core", "alloc"].iter().any(|it| path.path.segments[0].ident == it) =>
        {
            (code::name_of(&path.path), type_arguments(&path.path))
        }
        _ => Default::default(),
    }
}

/// Code that compares equal to the value. It may have another type, as `"a"` has beside a `String`.
fn comparable(value: &Expr, of_type: &Type, source: &str) -> Option<String> {
    let (name, inner) = parts(of_type);
    match (&*name, value) {
        ("String" | "Cow", Expr::Lit(_)) => Some(code::of(value, source).into()),
        ("Vec" | "[]", Expr::Array(items)) => {
            let borrow = if matches!(of_type, Type::Reference(_)) { "&" } else { "" };
            Some(format!(
                "{borrow}[{}]",
                list(items.elems.iter().map(|it| comparable(it, inner.first()?, source)))?
            ))
        }
        _ => exact(value, of_type, source),
    }
}

fn exact(value: &Expr, of_type: &Type, source: &str) -> Option<String> {
    let (text, (name, inner)) = (code::of(value, source), parts(of_type));
    Some(match (of_type, &*name, value) {
        (Type::Reference(_), "str", _) => text.into(),
        (Type::Reference(reference), "[]", _) if matches!(*reference.elem, Type::Slice(_)) => {
            format!("&{}[..]", exact(value, &reference.elem, source)?)
        }
        (Type::Reference(reference), ..) => {
            format!(
                "&{}{}",
                if reference.mutability.is_some() { "mut " } else { "" },
                exact(value, &reference.elem, source)?
            )
        }
        (Type::Tuple(types), _, Expr::Tuple(parts)) if parts.elems.len() > 1 => {
            format!(
                "({})",
                list(parts.elems.iter().zip(&types.elems).map(|(part, it)| exact(part, it, source)))?
            )
        }
        (_, "String", _) => format!("{text}.to_string()"),
        (_, "Cow", Expr::Lit(_)) => format!("{text}.into()"),
        (_, "Option", Expr::Call(call)) => {
            format!("Some({})", exact(call.args.first()?, inner.first()?, source)?)
        }
        (_, "Vec" | "[]", Expr::Array(items)) => {
            let items = list(items.elems.iter().map(|item| exact(item, inner.first()?, source)))?;
            format!("{}[{items}]", if name == "Vec" { "vec!" } else { "" })
        }
        (_, "Ordering", _) => format!("core::cmp::Ordering::{text}"),
        (_, "f32" | "f64", _) if text.parse::<f64>().is_ok_and(f64::is_finite) => text.into(),
        (_, "bool" | "char" | "Option", _) => text.into(),
        _ => integer_range(&name).map(|_| literal::grouped(text))?,
    })
}

fn list(items: impl Iterator<Item = Option<String>>) -> Option<String> {
    Some(items.collect::<Option<Vec<_>>>()?.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_written_as_a_literal_where_it_can_be() {
        const STRING: &str = "alloc::string::String";
        for (observed, type_name, expected) in [
            ("1234567", "u64", "assert_eq!(f(), 1_234_567);"),
            ("false", "bool", "assert!(!f());"),
            ("-0.3333333333333333", "f64", "assert!((f() + 0.3333333333).abs() < 1e-9);"),
            ("NaN", "f64", r#"assert_eq!(format!("{:?}", f()), "NaN");"#),
            (r#"["a"]"#, &format!("alloc::vec::Vec<{STRING}>"), r#"assert_eq!(f(), ["a"]);"#),
            (
                r#"Some((1, "a"))"#,
                &format!("core::option::Option<(&u8, {STRING})>"),
                r#"assert_eq!(f(), Some((&1, "a".to_string())));"#,
            ),
            ("Ok(3)", "core::result::Result<u8, shop::Error>", "assert_eq!(f().unwrap(), 3);"),
            (
                r#"Err(Bad("a"))"#,
                "core::result::Result<u8, shop::Error>",
                r###"assert_eq!(format!("{:?}", f()), r#"Err(Bad("a"))"#);"###,
            ),
            (r#"Err("a")"#, "core::result::Result<u8, &str>", r#"assert_eq!(f().unwrap_err(), "a");"#),
            ("[1]", "shop::Vec<u8>", r#"assert_eq!(format!("{:?}", f()), "[1]");"#),
        ] {
            assert_eq!(assertions("f()", View::Debug, observed, type_name)[0], expected);
        }
    }
}
