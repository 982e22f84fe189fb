//! The literal of `dec!` moved by one in its last digit.

use super::*;

pub fn nudge(whole: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Macro(syn::ExprMacro { mac: call, .. }) = whole else { return None };
    let arguments = (last_name(&call.path) == "dec").then(|| macro_arguments(call))?;
    let [number] = &arguments[..] else { return None };
    let literal = if let Expr::Unary(negated) = number { &negated.expr } else { number };
    let (bytes, digits) = (at.bytes(whole), at.bytes(literal));
    let (mut edits, mut arms) = (Vec::new(), Vec::new());
    for (variant, step, label) in [(UP, 1, "up"), (DOWN, -1, "down")] {
        let Some(moved) = stepped(at.text(literal), step) else { continue };
        let [before, after] = [bytes.start..digits.start, digits.end..bytes.end];
        let (code, becomes) = (at.quote(whole), at.source.quote(&before) + &moved + &at.source.quote(&after));
        let description = format!("replace `{code}` with `{becomes}`");
        let watch = Watch::Value { code, becomes: format!("`{becomes}`") };
        let edit = Edit::new(Operator::Literal, (digits.clone(), moved.clone()), description, watch);
        edits.push(Edit { variant, series: "decimal", ..edit.named(bytes.clone(), label) });
        let (before, after) = (plain(before), plain(after));
        arms.push(template!("$variant => $before $moved $after,", variant, before, moved, after));
    }

    let is_parenthesized = matches!(call.delimiter, syn::MacroDelimiter::Paren(_));
    (is_parenthesized && !edits.is_empty()).then(|| Site::new(Code::Other, edits, pick(arms, bytes)))
}

/// It keeps the number of places, and never passes zero.
fn stepped(literal: &str, step: i64) -> Option<String> {
    let literal = literal.replace('_', "");
    let (whole, fraction) = literal.split_once('.').unwrap_or((&literal, ""));
    let units = [whole, fraction].concat().parse::<u64>().ok()?.checked_add_signed(step)?;
    let mut digits = format!("{units:0width$}", width = fraction.len() + 1);
    if !fraction.is_empty() {
        digits.insert(digits.len() - fraction.len(), '.');
    }
    Some(digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_is_one_in_the_last_place() {
        let both = |literal| [1, -1].map(|step| stepped(literal, step).unwrap_or_default());
        assert_eq!(both("0.10"), ["0.11", "0.09"]);
        assert_eq!(both("9.99"), ["10.00", "9.98"]);
        assert_eq!(both("1_000"), ["1001", "999"]);
        assert_eq!(both("0"), ["1", ""]);
        assert_eq!(both("1e3"), ["", ""]);
    }
}
