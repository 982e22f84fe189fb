//! Other times near a test's own, which mostly stand on whole days or hours.

use crate::search::{
    code, literal,
    source::{Source, Ty},
};
use syn::Expr;

const UNITS: &[&str] = &["days", "hours", "minutes", "seconds"];

/// A span of time that can be added to a value.
pub struct Shift {
    /// The type that has the constructors, by its whole path or as the test writes it.
    pub span: String,
    pub units: &'static [&'static str],
    /// The call that gives the same moment in another time zone, if the type has one.
    pub elsewhere: Option<&'static str>,
}

/// The day that stands wherever one is needed. Far from the tests' own, all would be long past or far ahead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Day([u32; 3]);

impl Default for Day {
    fn default() -> Self {
        Self([2024, 3, 4])
    }
}

impl Day {
    /// The first that the tests write, with dashes or as the arguments of a call.
    pub fn of_tests(source: &Source) -> Self {
        let bodies = source.functions.iter().filter(|it| it.scope.test_only).map(|it| &it.body);
        let constants = source.constants.iter().filter(|it| it.scope.test_only).map(|it| &it.content);
        constants.chain(bodies).find_map(|code| Self::first_in(code)).unwrap_or_default()
    }

    fn first_in(code: &str) -> Option<Self> {
        code.match_indices("20").find_map(|(at, _)| {
            let is_argument = ["ymd_opt(", "ymd_and_hms("].iter().any(|it| code[..at].ends_with(it));
            let mut numbers = code[at..]
                .split(if is_argument { ", " } else { "-" })
                .map(|part| part.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok());
            let day = [numbers.next()??, numbers.next()??, numbers.next()??];
            let is_spelt = is_argument || code[at..].starts_with(&Self(day).written_in("{y-m-d}"));
            (is_spelt && matches!(day, [2000..2100, 1..=12, 1..=31])).then_some(Self(day))
        })
    }

    pub fn written_in(self, template: &str) -> String {
        let [year, month, day] = self.0;
        let dashed = template.replace("{y-m-d}", &format!("{year}-{month:02}-{day:02}"));
        dashed.replace("{y, m, d}", &format!("{year}, {month}, {day}"))
    }
}

/// Spans that can be varied, in place of a constant such as `Duration::HOUR`.
pub fn spans_for(constant: &str) -> Option<Vec<String>> {
    let (span, name) = constant.rsplit_once("::").filter(|(span, _)| span.ends_with("Duration"))?;
    let is_unit = ["WEEK", "DAY", "HOUR", "MINUTE", "SECOND"].contains(&name);
    is_unit.then(|| UNITS.iter().map(|unit| format!("{span}::{unit}(1)")).collect())
}

/// For an expression of this type. A variable is shifted where it is defined.
pub fn shift_of(expression: &Expr, ty: &Ty, source: &str) -> Option<Shift> {
    let shift = |span: &str, units| Some(Shift { span: span.into(), units, elsewhere: None });
    let name = match expression {
        Expr::Macro(call) => code::name_of(&call.mac.path),
        Expr::Path(it) if code::name_of(&it.path).starts_with(char::is_lowercase) => return None,
        Expr::Call(call) if let Some((span, unit)) = code::of(&call.func, source).rsplit_once("::") => {
            let is_span = span.ends_with("Duration") || span.ends_with("TimeDelta");
            if is_span && ["weeks", "days", "hours"].contains(&unit) {
                return shift(span, &["minutes", "seconds"]);
            }
            ty.name.clone()
        }
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Path(_) => ty.name.clone(),
        _ => return None,
    };
    // Where the test spells out a time of day, another one reads better than a sum.
    let is_spelt =
        |it: &syn::Lit| matches!(it, syn::Lit::Str(text) if literal::is_time_of_day(&text.value()));
    let units =
        if code::literals(code::of(expression, source)).iter().any(is_spelt) { &UNITS[..1] } else { UNITS };
    let zoned = |span: &str, call| Some(Shift { span: span.into(), units, elsewhere: Some(call) });
    match &*name {
        "datetime" | "OffsetDateTime" if ty.name == "OffsetDateTime" => {
            zoned("time::Duration", ".to_offset(time::UtcOffset::from_hms(-10, 0, 0).unwrap())")
        }
        "DateTime" if ty.argument(0).name == "FixedOffset" => {
            zoned("chrono::Duration", ".with_timezone(&chrono::FixedOffset::west_opt(36_000).unwrap())")
        }
        "datetime" | "PrimitiveDateTime" | "UtcDateTime" => shift("time::Duration", units),
        "date" => shift("time::Duration", &["days"]),
        "DateTime" | "NaiveDateTime" => shift("chrono::Duration", units),
        "Timestamp" | "Zoned" => shift("jiff::SignedDuration", &["from_hours", "from_mins", "from_secs"]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_read_from_a_text_a_macro_or_a_call() {
        for code in [
            r#"f(20, "2030-03-05T{time}")"#,
            "date!(2030-03-05)",
            "Utc.with_ymd_and_hms(2030, 3, 5, 0, 0, 0)",
        ] {
            assert_eq!(Day::first_in(code), Some(Day([2030, 3, 5])), "{code}");
        }
        for code in ["f(2030, 3, 5)", "2030 + a-3 + b-5", r#""2030-13-05""#] {
            assert_eq!(Day::first_in(code), None, "{code}");
        }
    }
}
