//! The statements that pin some facts about a value.

use super::Style;
use crate::search::{Check, DECIMALS_OF_F32, Fact, OUTPUT_OF_ASSERT, code, trusted_decimals};

/// A longer subject gets a variable, and so does a longer chain, which rustfmt would spread over many lines.
const LONGEST_SUBJECT: usize = 64;
const LONGEST_CHAIN: usize = 76;
/// rustfmt gives each call of a wider chain a line.
const WIDEST_CHAIN: usize = 60;

/// With a variable for the value, if it is looked at more than once or takes long to say.
pub fn assertions(subject: &str, facts: &[&Fact], style: &Style) -> Vec<String> {
    if let Some(checks) = facts.iter().map(|fact| check_of_program(fact)).collect::<Option<String>>() {
        return vec![format!("{subject}{checks};")];
    }
    if let Some(line) = of_order(subject, facts) {
        return vec![line];
    }
    if let Some(lines) = by_parts(subject, facts, style) {
        return lines;
    }
    // Where it can, a pattern says that it is an error too.
    let is_pattern = matches!(facts, [Fact { check: Check::Matches(_), .. }]);
    let shared = [".unwrap()", ".unwrap_err()"]
        .into_iter()
        .find(|start| !is_pattern && facts.iter().all(|it| it.path.starts_with(start)));
    let is_variable = code::words(subject).first().is_some_and(|it| it.name == subject);
    let needs_variable = match facts {
        [_] if style.has_no_variable => false,
        [fact] => is_long(subject, fact) && !code::is_place(subject),
        _ => shared.is_some() || !is_variable && !code::is_place(subject),
    };
    if !needs_variable {
        return facts.iter().map(|fact| assertion(subject, &fact.path, fact, style)).collect();
    }
    let is_wrapped = |fact: &&Fact| {
        fact.path.contains("unwrap")
            || fact.is_presence()
            || ["Ok(", "Err(", "Some(", "None"].iter().any(|it| fact.value.starts_with(it))
    };
    let (name, value) = match shared {
        Some(".unwrap_err()") => ("error", code::operand(subject) + ".unwrap_err()"),
        Some(unwrap) => (&*style.variable, code::operand(subject) + unwrap),
        None if facts.iter().any(is_wrapped) => ("result", subject.into()),
        None => (&*style.variable, subject.into()),
    };
    let rest = |fact: &&Fact| assertion(name, &fact.path[shared.map_or(0, str::len)..], fact, style);
    [format!("let {name} = {value};")].into_iter().chain(facts.iter().map(rest)).collect()
}

/// The call by which assert_cmd pins it.
fn check_of_program(fact: &Fact) -> Option<String> {
    Some(match (fact.path.strip_prefix(OUTPUT_OF_ASSERT)?, &fact.check) {
        (_, Check::Is(true)) => ".success()".into(),
        (_, Check::Is(false)) => ".failure()".into(),
        (".status.code()", Check::Equals(code)) => format!(".code{}", code.strip_prefix("Some")?),
        (stream, Check::Equals(bytes)) => format!("{stream}({})", bytes.strip_prefix('b')?),
        _ => return None,
    })
}

/// With `<` or `>` in place of `partial_cmp`.
fn of_order(subject: &str, facts: &[&Fact]) -> Option<String> {
    let [Fact { check: Check::Equals(order), .. }] = facts else { return None };
    let syn::Expr::MethodCall(call) = syn::parse_str(subject).ok()? else { return None };
    let sign = match &**order {
        "Some(Ordering::Less)" if call.method == "partial_cmp" => '<',
        "Some(Ordering::Greater)" if call.method == "partial_cmp" => '>',
        _ => return None,
    };
    let right = code::of(call.args.first()?, subject).strip_prefix('&')?;
    Some(format!("assert!({} {sign} {right});", code::of(&call.receiver, subject)))
}

fn is_long(subject: &str, fact: &Fact) -> bool {
    let is_chain = subject.ends_with(".await") || fact.path.matches('.').count() > 1;
    let whole = format!("{subject}{}", fact.path);
    let is_broken = whole.len() > WIDEST_CHAIN && whole.matches(").").count() > 1 && !fact.path.is_empty();
    match &fact.check {
        Check::Panics(_) => false,
        _ if is_broken => true,
        Check::Equals(code) | Check::Matches(code) if is_chain => {
            subject.len() + fact.path.len() + code.len() > LONGEST_CHAIN
        }
        Check::Is(_) if fact.path.is_empty() => subject.len() > LONGEST_CHAIN && !code::is_binary(subject),
        _ => subject.len() > LONGEST_SUBJECT,
    }
}

/// Takes a tuple apart under the names that the other tests give its parts.
fn by_parts(subject: &str, facts: &[&Fact], style: &Style) -> Option<Vec<String>> {
    let (mut names, mut lines) = (vec!["_"; style.parts.len()], Vec::new());
    for fact in facts {
        let (digit, rest) = fact.path.strip_prefix('.')?.split_at_checked(1)?;
        let at: usize = digit.parse().ok()?;
        let name = style.parts.get(at).filter(|it| !it.is_empty())?;
        names[at] = name;
        lines.push(assertion(names[at], rest, fact, style));
    }
    lines.insert(0, format!("let ({}) = {subject};", names.join(", ")));
    Some(lines)
}

fn nearly_equal(actual: &str, number: f64, style: &Style) -> String {
    let decimals =
        usize::from(if style.nearly_equal.is_some() { DECIMALS_OF_F32 } else { trusted_decimals(number) });
    let expected: f64 = format!("{:.decimals$e}", number.abs()).parse().unwrap_or_default();
    if let Some(name) = style.nearly_equal.as_ref().filter(|_| expected < 1.0 && number > 0.0) {
        return format!("{name}!({expected:?}, {actual});");
    }
    let tolerance = expected.max(1e-3).log10().floor() as i32 + 1 - decimals as i32;
    let sign = if number < 0.0 { '+' } else { '-' };
    format!("assert!(({actual} {sign} {expected:?}).abs() < 1e{tolerance});")
}

fn assertion(subject: &str, path: &str, fact: &Fact, style: &Style) -> String {
    let at = |path: &str| if path.is_empty() { subject.to_owned() } else { code::operand(subject) + path };
    let without = |end: &str| path.strip_suffix(end).map(|rest| code::operand(subject) + rest);
    match &fact.check {
        _ if let Some(lines) = fact.in_lines() => {
            format!("assert_eq!({}, concat!({}));", at(path), lines.join(", "))
        }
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
        Check::Equals(expected) if style.expects_first => format!("assert_eq!({expected}, {});", at(path)),
        Check::Equals(expected) => format!("assert_eq!({}, {expected});", at(path)),
        Check::Matches(pattern) if let Some(value) = without(".unwrap_err()") => {
            format!("assert!(matches!({value}, Err({pattern})));")
        }
        Check::Matches(pattern) => format!("assert!(matches!({}, {pattern}));", at(path)),
        Check::Panics(_) => format!("{subject};"),
        Check::Prints(text) => format!("assert_eq!(format!(\"{{:?}}\", {}), {text:?});", at(path)),
        Check::Near(number) => nearly_equal(&(code::operand(subject) + path), *number, style),
    }
}

fn of_comparison(subject: &str, holds: bool) -> Option<String> {
    const OPPOSITES: [(&str, &str); 2] = [("==", "!="), ("!=", "==")];
    let Ok(syn::Expr::Binary(sides)) = syn::parse_str(subject) else { return None };
    let (left, right) = (code::of(&sides.left, subject), code::of(&sides.right, subject));
    let (written, opposite) = OPPOSITES.iter().find(|(it, _)| *it == code::of(&sides.op, subject))?;
    // Other values may have no `Debug`.
    Some(match (*if holds { written } else { opposite }, left.starts_with("hash(")) {
        ("==", true) => format!("assert_eq!({left}, {right});"),
        (_, true) => format!("assert_ne!({left}, {right});"),
        (sign, false) => format!("assert!({left} {sign} {right});"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strict_order_is_asserted_with_its_operator() {
        for (order, expected) in [("Less", Some("assert!(a < b(1));")), ("Equal", None)] {
            let check = Check::Equals(format!("Some(Ordering::{order})"));
            let fact = Fact { path: String::new(), value: String::new(), check, imports: Vec::new() };
            assert_eq!(of_order("a.partial_cmp(&b(1))", &[&fact]).as_deref(), expected);
        }
    }

    #[test]
    fn a_long_text_is_asserted_line_by_line() {
        let line = "~".repeat(70);
        let check = Check::Equals(format!("{:?}", format!("{line}\n{line}")));
        let fact = Fact { path: ".to_string()".into(), value: String::new(), check, imports: Vec::new() };
        let expected = format!(r#"assert_eq!(e.to_string(), concat!("{line}\n", "{line}"));"#);
        assert!(fact.is_readable());
        assert_eq!(assertions("e", &[&fact], &Style::default()), [expected]);
    }

    #[test]
    fn facts_are_asserted_as_a_person_would() {
        let equals = |code: &str| Check::Equals(code.into());
        let mut style = Style::default();
        (style.variable, style.parts) = ("it".into(), vec!["status".into(), "body".into()]);
        for (facts, expected) in [
            (vec![(".is_ok()", Check::Is(false))], "assert!(f().is_err());"),
            (vec![(".unwrap_err()", Check::Matches("E::A".into()))], "assert!(matches!(f(), Err(E::A)));"),
            (
                vec![
                    (".get_output().status.code()", equals("Some(2)")),
                    (".get_output().stderr", equals(r#"b"no""#)),
                ],
                r#"f().code(2).stderr("no");"#,
            ),
            (vec![(".1[0]", equals("2"))], "let (_, body) = f(); assert_eq!(body[0], 2);"),
            (vec![("", Check::Near(-1.0 / 3.0))], "assert!((f() + 0.33333333333).abs() < 1e-10);"),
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
            assert_eq!(assertions("f()", &Vec::from_iter(&facts), &style).join(" "), expected);
        }
    }
}
