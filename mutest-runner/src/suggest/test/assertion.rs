//! The statements that pin some facts about a value.

use crate::search::{Check, Fact, code};

/// With `name` for the value, if it is looked at more than once or takes long to say.
pub fn assertions(subject: &str, facts: &[&Fact], name: &str) -> Vec<String> {
    const LONGEST_INLINE: usize = 76;
    let is_variable = code::words(subject).first().is_some_and(|it| it.name == subject);
    let length = |fact: &&Fact| match &fact.check {
        Check::Equals(code) | Check::Matches(code) => subject.len() + fact.path.len() + code.len(),
        Check::Panics(_) => 0,
        _ => subject.len(),
    };
    // A chain that does not fit on a line would be spread over many.
    let is_chain = |fact: &&Fact| subject.ends_with(".await") || fact.path.matches('.').count() > 1;
    let is_long = (subject.len() > LONGEST_INLINE
        || facts.iter().any(|it| is_chain(it) && length(it) > LONGEST_INLINE))
        && !code::is_place(subject);
    // Where it can, a pattern says that it is an error too.
    let is_pattern = matches!(facts, [Fact { check: Check::Matches(_), .. }]);
    let shared = [".unwrap()", ".unwrap_err()"]
        .into_iter()
        .find(|start| !is_pattern && facts.iter().all(|it| it.path.starts_with(start)));
    let needs_variable =
        if facts.len() > 1 { shared.is_some() || !is_variable && !code::is_place(subject) } else { is_long };
    if !needs_variable {
        return facts.iter().map(|fact| assertion(subject, &fact.path, &fact.check)).collect();
    }
    let shared = shared.unwrap_or_default();
    let is_wrapped = |fact: &&Fact| {
        fact.path.contains("unwrap")
            || fact.path.ends_with("is_ok()")
            || ["Ok(", "Err(", "Some(", "None"].iter().any(|it| fact.value.starts_with(it))
    };
    let name = match shared {
        ".unwrap_err()" => "error",
        "" if facts.iter().any(is_wrapped) => "result",
        _ => name,
    };
    let binding = format!(
        "let {name} = {}{shared};",
        if shared.is_empty() { subject.into() } else { code::operand(subject) }
    );
    [binding]
        .into_iter()
        .chain(facts.iter().map(|it| assertion(name, &it.path[shared.len()..], &it.check)))
        .collect()
}

fn assertion(subject: &str, path: &str, check: &Check) -> String {
    let at = |path: &str| if path.is_empty() { subject.to_owned() } else { code::operand(subject) + path };
    let without = |end: &str| path.strip_suffix(end).map(|rest| code::operand(subject) + rest);
    match check {
        Check::Is(answer)
            if path.is_empty()
                && let Some(assertion) = of_comparison(subject, *answer) =>
        {
            assertion
        }
        Check::Is(true) => format!("assert!({});", at(path)),
        Check::Is(false) if let Some(value) = without(".is_ok()") => format!("assert!({value}.is_err());"),
        Check::Is(false) if let Some(value) = without(".is_some()") => format!("assert!({value}.is_none());"),
        Check::Is(false) => format!("assert!(!{}{path});", code::operand(subject)),
        Check::Equals(zero)
            if zero == "0"
                && let Some(value) = without(".len()") =>
        {
            format!("assert!({value}.is_empty());")
        }
        Check::Equals(expected) => format!("assert_eq!({}, {expected});", at(path)),
        Check::Matches(pattern) if let Some(value) = without(".unwrap_err()") => {
            format!("assert!(matches!({value}, Err({pattern})));")
        }
        Check::Matches(pattern) => format!("assert!(matches!({}, {pattern}));", at(path)),
        Check::Panics(_) => format!("{subject};"),
        Check::Prints(text) => format!("assert_eq!(format!(\"{{:?}}\", {}), {text:?});", at(path)),
        Check::Near(number) => {
            // Seven digits are more than any platform's rounding disturbs, and what an `f32` has.
            let expected: f64 = format!("{:.6e}", number.abs()).parse().unwrap_or_default();
            let tolerance = expected.max(1e-3).log10().floor() as i32 - 5;
            let sign = if *number < 0.0 { '+' } else { '-' };
            format!("assert!(({}{path} {sign} {expected:?}).abs() < 1e{tolerance});", code::operand(subject))
        }
    }
}

fn of_comparison(subject: &str, holds: bool) -> Option<String> {
    const OPPOSITES: [(&str, &str); 6] =
        [("==", "!="), ("!=", "=="), ("<", ">="), (">=", "<"), (">", "<="), ("<=", ">")];
    let Ok(syn::Expr::Binary(sides)) = syn::parse_str(subject) else { return None };
    let (left, right) = (code::of(&sides.left, subject), code::of(&sides.right, subject));
    let (written, opposite) = OPPOSITES.iter().find(|(it, _)| *it == code::of(&sides.op, subject))?;
    Some(format!("assert!({left} {} {right});", if holds { written } else { opposite }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn facts_are_asserted_as_a_person_would() {
        let equals = |code: &str| Check::Equals(code.into());
        for (facts, expected) in [
            (vec![(".is_ok()", Check::Is(false))], "assert!(f().is_err());"),
            (vec![(".unwrap_err()", Check::Matches("E::A".into()))], "assert!(matches!(f(), Err(E::A)));"),
            (vec![("", Check::Near(-1.0 / 3.0))], "assert!((f() + 0.3333333).abs() < 1e-6);"),
            (
                vec![(".unwrap().a", equals("1")), (".unwrap().b.len()", equals("0"))],
                "let it = f().unwrap(); assert_eq!(it.a, 1); assert!(it.b.is_empty());",
            ),
        ] {
            let fact = |(path, check): (&str, Check)| Fact {
                path: path.into(),
                value: String::new(),
                check,
                imports: Vec::new(),
            };
            let facts = Vec::from_iter(facts.into_iter().map(fact));
            assert_eq!(assertions("f()", &Vec::from_iter(&facts), "it").join(" "), expected);
        }
    }
}
