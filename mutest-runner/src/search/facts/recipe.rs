//! Writes a value with a call that the tests use themselves, such as `usd(1999)` or `date("2026-04-01")`.
//!
//! The call is run once. Where its literal shows in the `Debug` text tells which other values it can make.

use crate::search::{
    literal::Form,
    source::Scope,
    value::{Shape, Value},
};

/// Its digits differ, so that they show in one place only, and a rounding would change them.
const NUMBER: i128 = 73_519;

/// A call with one literal in it.
pub struct Call {
    pub home: Scope,
    pub code: String,
    pub literal: Value,
    pub form: Form,
    pub shape: Shape,
    /// It is the tests' own, and so says it better than any constructor.
    pub is_helper: bool,
}

pub struct Recipe {
    pub call: Call,
    pub type_name: String,
    /// What `Debug` prints around the literal.
    before: String,
    after: String,
    /// How many of an integer's digits it prints after a point.
    scale: usize,
}

impl Recipe {
    /// The literal to run a call with. A text stays, as few others might make sense.
    pub fn probe(written: &Value, shape: &Shape) -> Option<Value> {
        match written {
            Value::Integer(_) => Some(Value::Integer(NUMBER)).filter(|it| shape.holds(it)),
            Value::Float(_) => Some(Value::Float(NUMBER as f64 / 100.0)),
            Value::Text(text) if !text.is_empty() => Some(written.clone()),
            _ => None,
        }
    }

    /// `None` unless the literal shows exactly once in what the call gave.
    pub fn learn(call: Call, type_name: &str, debug: &str) -> Option<Self> {
        let with_point = |digits: &str, scale: usize| match digits.split_at(digits.len() - scale) {
            (_, "") => digits.to_owned(),
            (whole, fraction) => format!("{whole}.{fraction}"),
        };
        let spellings = match &call.literal {
            Value::Integer(number) => {
                let digits = number.to_string();
                Vec::from_iter((0..digits.len()).map(|scale| with_point(&digits, scale)))
            }
            Value::Float(number) => vec![number.to_string()],
            Value::Text(text) => vec![text.clone()],
            _ => Vec::new(),
        };
        let (scale, shown) = spellings.iter().enumerate().find(|(_, it)| debug.matches(*it).count() == 1)?;
        let (before, after) = debug.split_once(shown)?;
        Some(Self { call, type_name: type_name.into(), before: before.into(), after: after.into(), scale })
    }

    /// The call that gives the value which prints so.
    pub fn spell(&self, debug: &str) -> Option<String> {
        let Call { code, literal, form, shape, .. } = &self.call;
        let shown = debug.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        let value = match literal {
            Value::Integer(_) => Value::Integer(without_point(shown, self.scale)?),
            Value::Float(_) => Value::Float(shown.parse().ok().filter(|_| super::spelling::is_exact(shown))?),
            // A quote would end the text, and a backslash starts an escape.
            _ if shown.contains(['"', '\\']) => return None,
            _ => Value::Text(shown.into()),
        };
        shape.holds(&value).then(|| code.replacen(&form.write(literal, shape), &form.write(&value, shape), 1))
    }
}

/// In units of its last place, as `12.5` is 1250 at a scale of 2.
fn without_point(number: &str, scale: usize) -> Option<i128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = Some(fraction.trim_end_matches('0')).filter(|it| it.len() <= scale)?;
    format!("{whole}{fraction:0<scale$}").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::{Source, code, literal};

    fn recipe(code: &str, type_name: &str, debug: &str) -> Option<Recipe> {
        let home = Source::of_library("struct A;").types[0].scope.clone();
        let (form, literal) = literal::scalar(&code::literals(code)[0]).unwrap();
        let shape = Shape::named(type_name).unwrap();
        Recipe::learn(Call { home, code: code.into(), literal, form, shape, is_helper: true }, "T", debug)
    }

    #[test]
    fn a_helper_spells_the_values_that_differ_only_where_its_literal_shows() {
        let money = |amount: &str, currency: &str| format!("M {{ amount: {amount}, of: {currency} }}");
        let usd = recipe("usd(73_519)", "u32", &money("735.19", "Usd")).unwrap();
        for (amount, expected) in
            [("2.00", Some("usd(200)")), ("0.5", Some("usd(50)")), ("0.125", None), ("-1.00", None)]
        {
            assert_eq!(usd.spell(&money(amount, "Usd")).as_deref(), expected, "{amount}");
        }
        assert_eq!(usd.spell(&money("2.00", "Eur")), None);

        let date = recipe(r#"date("2026-04-01")"#, "&str", "2026-04-01").unwrap();
        assert_eq!(date.spell("2027-01-31").unwrap(), r#"date("2027-01-31")"#);
    }

    #[test]
    fn a_call_that_computes_with_its_literal_or_repeats_it_is_no_recipe() {
        assert!(recipe("doubled(73_519)", "u32", "M(147038)").is_none());
        assert!(recipe("square(73_519)", "u32", "S { width: 73519, height: 73519 }").is_none());
    }

    #[test]
    fn every_amount_reads_back() {
        let usd = recipe("usd(73_519)", "i64", "M(735.19)").unwrap();
        let mut random = fastrand::Rng::with_seed(3);
        for cents in std::iter::repeat_with(|| random.i64(-9999..=9999)).take(200) {
            let sign = if cents < 0 { "-" } else { "" };
            let debug = format!("M({sign}{}.{:02})", cents.abs() / 100, cents.abs() % 100);
            assert_eq!(usd.spell(&debug).unwrap(), format!("usd({cents})"));
        }
    }
}
