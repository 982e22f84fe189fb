//! Other times near a test's own, which mostly stand on whole days or hours.

use crate::search::{code, source::Ty};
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
    let zoned = |span: &str, call| Some(Shift { span: span.into(), units: UNITS, elsewhere: Some(call) });
    match &*name {
        "datetime" | "OffsetDateTime" if ty.name == "OffsetDateTime" => {
            zoned("time::Duration", ".to_offset(time::UtcOffset::from_hms(-10, 0, 0).unwrap())")
        }
        "DateTime" if ty.argument(0).name == "FixedOffset" => {
            zoned("chrono::Duration", ".with_timezone(&chrono::FixedOffset::west_opt(36_000).unwrap())")
        }
        "datetime" | "PrimitiveDateTime" | "UtcDateTime" => shift("time::Duration", UNITS),
        "date" => shift("time::Duration", &["days"]),
        "DateTime" | "NaiveDateTime" => shift("chrono::Duration", UNITS),
        "Timestamp" | "Zoned" => shift("jiff::SignedDuration", &["from_hours", "from_mins", "from_secs"]),
        _ => None,
    }
}
