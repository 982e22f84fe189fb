//! Numbers one off, booleans flipped and strings emptied.

use super::*;
use syn::{Lit, UnOp};

pub fn flip_or_empty(whole: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    let (function, becomes) = match literal(whole)? {
        Lit::Bool(flag) => ("flag", (!flag.value).to_string()),
        Lit::Str(text) if !text.value().is_empty() => ("text", "\"\"".into()),
        _ => return None,
    };
    Some(Site::new(Code::Other, [changed_value(at, whole, becomes)], pass_through(function, at.bytes(whole))))
}

pub fn nudge_number(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    // `-128i8` is in range only as a whole.
    let (digits, negative) = match whole {
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => (&**expr, true),
        Expr::Lit(_) if !role.is_negated => (whole, false),
        _ => return None,
    };
    let neighbours = match literal(unparenthesized(digits))? {
        Lit::Int(number) => [true, false].map(|up| integer_neighbour(number, negative, up)),
        Lit::Float(number) => [1.0, -1.0].map(|step| float_neighbour(at.text(whole), number, negative, step)),
        _ => return None,
    };
    let is_signed = |class| matches!(class, Class::Signed | Class::Float);
    let may_be_negative = negative || is_signed(role.peer) || is_signed(at.type_of(whole).class);
    // `-1` would not compile as an unsigned number, and nothing can tell that where no test reaches it.
    let mut edits = Vec::from_iter(nudges(at, whole, role, neighbours).map(|edit| {
        let is_negative = edit.replacement.trim_start_matches('(').starts_with('-');
        let may_not_fit = is_negative && !may_be_negative;
        let is_unsigned = [role.peer, at.type_of(whole).class].contains(&Class::Unsigned);
        let doubt = may_not_fit.then_some(if is_unsigned { Doubt::Hopeless } else { Doubt::Guess(None) });
        Edit { doubt, ..edit }.unless(may_not_fit, "its type is not known to be signed")
    }));
    if negative && at.text(unparenthesized(digits)).contains(|digit| matches!(digit, '1'..='9')) {
        let edit = changed_value(at, whole, at.text(digits).into());
        edits.push(Edit { family: Operator::Arithmetic, variant: NEGATED, ..edit });
    }
    Some(Site::new(Code::Literal, edits, pass_through("number", at.bytes(whole))))
}

pub fn nudge_constant(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Path(syn::ExprPath { qself: None, path, .. }) = whole else { return None };
    let one = match at.numeric_constant(path)? {
        Class::Float => "1.0",
        Class::Signed | Class::Unsigned => "1",
        _ => return None,
    };
    let neighbours = ["+", "-"].map(|sign| Some(format!("({} {sign} {one})", at.text(whole))));
    let edits = nudges(at, whole, role, neighbours);
    Some(Site::new(Code::Constant, edits, pass_through("number", at.bytes(whole))))
}

/// `neighbours` are the greater number and the lesser.
fn nudges(
    at: &Analysis,
    whole: &Expr,
    role: &Role,
    neighbours: [Option<String>; 2],
) -> impl Iterator<Item = Edit> {
    neighbours.into_iter().enumerate().filter_map(move |(index, becomes)| {
        let (becomes, (variant, label)) = (becomes?, [(UP, "up"), (DOWN, "down")][index]);
        let mut edit = Edit { variant, label: label.into(), ..changed_value(at, whole, becomes.clone()) };
        let follows_angle = at.source.text[..edit.bytes.start].ends_with('<');
        edit.replacement = wrapped(&becomes, becomes.starts_with('-') && (role.is_receiver || follows_angle));
        let Some(observed) = role.observed_at.clone() else { return Some(edit) };
        edit.description += &format!(" in `{}`", at.source.quote(&observed.subject));
        edit.subject = observed.subject;
        if observed.site == 0 {
            return Some(edit);
        }
        edit.watch = observed.watch;
        (edit.observed_at, edit.only_changes_value) = (Some((observed.site, observed.variants[index])), true);
        if let (Watch::Comparison { turns_at, .. }, Some((test, left))) =
            (&mut edit.watch, observed.threshold)
        {
            // `x >= 3` and `x >= 4` differ at 3, but `x > 3` and `x > 2` do as well.
            let boundary =
                matches!(test, Code::Eq | Code::Ne) || matches!(test, Code::Ge | Code::Lt) == (variant == UP);
            let value = if boundary { at.quote(whole) } else { becomes };
            *turns_at = Some(Turn { is_argument: false, left, value, boundary });
        }
        Some(edit)
    })
}

fn changed_value(at: &Analysis, whole: &Expr, becomes: String) -> Edit {
    let code = at.quote(whole);
    let description = format!("replace `{code}` with `{becomes}`");
    let change = (at.bytes(whole), becomes.clone());
    Edit::new(Operator::Literal, change, description, Watch::Value { code, becomes })
}

fn integer_neighbour(number: &syn::LitInt, negative: bool, up: bool) -> Option<String> {
    let size: u128 = number.base10_parse().ok()?;
    let (negative, size) = match size {
        0 => (!up, 1),
        _ if up == negative => (negative && size > 1, size - 1),
        _ => (negative, size.checked_add(1)?),
    };
    let digits = match number.to_string().get(..2) {
        Some("0x") => format!("{size:#x}"),
        Some("0o") => format!("{size:#o}"),
        Some("0b") => format!("{size:#b}"),
        _ => size.to_string(),
    };
    Some([if negative { "-" } else { "" }, &digits, number.suffix()].concat())
}

/// Writes a bare literal where that is exactly the sum at either width, and the sum otherwise.
fn float_neighbour(written: &str, number: &syn::LitFloat, negative: bool, step: f32) -> Option<String> {
    let digits = [if negative { "-" } else { "" }, number.base10_digits()].concat();
    let (wide, narrow) = (digits.parse::<f64>().ok()?, digits.parse::<f32>().ok()?);
    let sum = wide + f64::from(step);
    if sum == wide {
        return None;
    }
    let short = format!("{:?}", narrow + step);
    Some(if short.parse() == Ok(sum) {
        short + number.suffix()
    } else {
        format!("({written} {} 1.0)", if step > 0.0 { '+' } else { '-' })
    })
}
