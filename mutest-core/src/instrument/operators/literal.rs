//! Numbers one off, booleans flipped and strings emptied.

use super::wrapped;
use crate::{
    instrument::{
        expressions::Role,
        types::Class,
        walker::{Draft, Evidence, Walker},
    },
    mutant::{Operator, Turn, Watch},
    switch::{Code, variant::*},
};
use syn::{Expr, Lit};

impl Walker<'_> {
    pub(super) fn mutate_literal(&mut self, whole: &Expr, literal: &Lit, role: &Role) {
        let (function, becomes) = match literal {
            Lit::Bool(flag) => ("flag", (!flag.value).to_string()),
            Lit::Str(text) if !text.value().is_empty() => ("text", "\"\"".into()),
            _ => return self.mutate_number(whole, literal, false, role),
        };
        let site = self.site(Code::Other);
        self.add(self.changed_value(site, ONLY, whole, becomes));
        self.pass_through(site, function, self.bytes(whole));
    }

    pub(super) fn mutate_number(&mut self, whole: &Expr, literal: &Lit, negative: bool, role: &Role) {
        let written = self.text(whole);
        let may_be_negative = negative
            || [role.peer, self.type_of(whole).class]
                .iter()
                .any(|class| matches!(class, Class::Signed | Class::Float));
        let neighbours = match literal {
            Lit::Int(number) => [true, false].map(|up| integer_neighbour(number, negative, up)),
            Lit::Float(number) => [1.0, -1.0].map(|step| float_neighbour(written, number, negative, step)),
            _ => return,
        };
        // `-1` would not compile as an unsigned number, and nothing can tell that where no test reaches it.
        let neighbours = neighbours.map(|text| text.filter(|text| may_be_negative || !text.starts_with('-')));
        let site = self.site(Code::Literal);
        self.add_neighbours(site, whole, neighbours, role);
        if let (true, Expr::Unary(unary)) = (negative, whole)
            && self.text(&unary.expr).contains(|digit| matches!(digit, '1'..='9'))
        {
            let draft = self.changed_value(site, NEGATED, whole, self.text(&unary.expr).into());
            self.add(Draft { operator: Operator::Arithmetic, ..draft });
        }
        self.pass_through(site, "number", self.bytes(whole));
    }

    pub(super) fn mutate_constant(&mut self, whole: &Expr, path: &syn::Path, role: &Role) {
        let one = match self.numeric_constant(path) {
            Some(Class::Float) => "1.0",
            Some(Class::Signed | Class::Unsigned) => "1",
            _ => return,
        };
        let site = self.site(Code::Constant);
        let neighbours = ["+", "-"].map(|sign| Some(format!("({} {sign} {one})", self.text(whole))));
        self.add_neighbours(site, whole, neighbours, role);
        self.pass_through(site, "number", self.bytes(whole));
    }

    fn add_neighbours(&mut self, site: u64, whole: &Expr, neighbours: [Option<String>; 2], role: &Role) {
        for (index, (variant, becomes)) in [UP, DOWN].into_iter().zip(neighbours).enumerate() {
            let Some(becomes) = becomes else { continue };
            let mut draft = self.changed_value(site, variant, whole, becomes.clone());
            let follows_angle = self.source.text[..draft.edit.0.start].ends_with('<');
            draft.edit.1 = wrapped(&becomes, becomes.starts_with('-') && (role.is_receiver || follows_angle));
            draft.subject.1 = ["up", "down"][index].into();
            if let Some(observed) = &role.observed_at {
                draft.description += &format!(" in `{}`", self.source.quote(&observed.subject));
                draft.subject.0 = observed.subject.clone();
                draft.evidence = Evidence {
                    observed_at: Some((observed.site, observed.variants[index])),
                    ..Evidence::VALUE
                };
                draft.watch = observed.watch.clone();
                if let (Watch::Comparison { turns_at, .. }, Some((test, left))) =
                    (&mut draft.watch, observed.threshold)
                {
                    // `x >= 3` and `x >= 4` differ at 3, but `x > 3` and `x > 2` do as well.
                    let boundary = matches!(test, Code::Eq | Code::Ne)
                        || matches!(test, Code::Ge | Code::Lt) == (variant == UP);
                    *turns_at = Some(Turn {
                        left,
                        value: if boundary { self.quote(whole) } else { becomes },
                        boundary,
                    });
                }
            }
            self.add(draft);
        }
    }

    fn changed_value(&self, site: u64, variant: u8, whole: &Expr, becomes: String) -> Draft {
        let code = self.quote(whole);
        Draft {
            site,
            variant,
            operator: Operator::Literal,
            subject: (self.bytes(whole), becomes.clone()),
            edit: (self.bytes(whole), becomes.clone()),
            description: format!("replace `{code}` with `{becomes}`"),
            watch: Watch::Value { code, becomes },
            evidence: Evidence::default(),
        }
    }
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

/// Writes a plain literal where that is exactly the sum at either width, and the sum otherwise.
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
