//! The uses of constants that hold a rate, a fee or a span, such as `dec!(0.19)` or `Duration::days(30)`.
//!
//! A constant cannot be switched, so each of its uses is. Its mutants stay withheld unless all of them can be.

use crate::{
    instrument::{
        analysis::{
            Analysis, Role,
            syntax::{MAX_DEPTH, last_name},
        },
        emit::{Context, Output, Template, on_one_line, template},
        operators::table::{is_named_only_here, mentions},
        withheld::COMPILE_TIME,
    },
    mutant::{Mutant, Operator, WithheldMutant},
    source::Attributes,
    switch::Code,
};
use std::ops::Range;
use syn::{Expr, Item};

/// Each use repeats the value once for each mutant.
const MOST_MUTANTS: usize = 12;

pub struct Constants(Vec<Constant>);

struct Constant {
    name: String,
    value: Range<usize>,
    /// Its site belongs to the first function that uses it.
    key: Option<u64>,
    uses: Vec<Use>,
}

struct Use {
    function: String,
    bytes: Range<usize>,
    has_unsafe: bool,
}

impl Constants {
    /// Only the command can take a site back, should an edited value not compile.
    pub fn of(file: &syn::File, at: &Analysis) -> Self {
        let constant = |item: &Item| {
            let Item::Const(item) = item else { return None };
            let (name, attributes) = (item.ident.to_string(), Attributes::of(&item.attrs));
            // A bare number is changed where it is used.
            let is_made =
                matches!(*item.expr, Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) | Expr::Struct(_));
            let is_switchable = is_made && is_plain(&item.expr) && attributes.conditions.is_empty();
            (is_switchable && !attributes.skipped && is_named_only_here(&name, &item.vis, at))
                .then(|| Constant { name, value: at.bytes(&item.expr), key: None, uses: Vec::new() })
        };
        Self(file.items.iter().filter(|_| at.options.copies).filter_map(constant).collect())
    }

    pub fn one_is_claimed_and_named_in(&self, body: &syn::Block, at: &Analysis) -> bool {
        self.0.iter().any(|constant| constant.key.is_some() && at.has_word(body, &[&constant.name]))
    }

    /// For an expression in code that gets mutants.
    pub fn note(&mut self, expr: &Expr, role: &Role, at: &Analysis, context: &Context, output: &mut Output) {
        let Expr::Path(syn::ExprPath { qself: None, path, .. }) = expr else { return };
        let Some(constant) = self.0.iter_mut().find(|constant| path.is_ident(&constant.name)) else { return };
        let is_shadowed = at.source.words(&constant.value).any(|word| at.local(word).is_some());
        let is_always_built = context.conditions.is_empty() && context.skipped.is_none();
        let is_withdrawn = at.options.withdrawn.contains(&at.function.site);
        if role.frozen.is_some()
            || is_shadowed
            || !is_always_built
            || is_withdrawn
            || at.function.depth > MAX_DEPTH
        {
            return;
        }
        constant.key.get_or_insert_with(|| output.key(at, Code::Other as u8));
        let (function, has_unsafe) = (at.function.name.clone(), at.function.has_unsafe);
        constant.uses.push(Use { function, bytes: at.bytes(expr), has_unsafe });
    }

    /// The mutants keep the ids that they have when they are rebuilt.
    pub fn add_mutants(self, at: &Analysis, output: &mut Output) {
        for Constant { name, value, key, uses } in self.0 {
            let Some(key) = key.filter(|key| !at.options.withdrawn.contains(key)) else { continue };
            if mentions(&name, at) != uses.len() + 1 {
                continue;
            }
            let is_its = |it: &mut WithheldMutant| {
                it.mutant.function == name && it.reason == COMPILE_TIME && surely_fits(&it.mutant)
            };
            let mutants = Vec::from_iter(output.catalog.withheld.extract_if(.., is_its).take(MOST_MUTANTS));
            let mut arms = Vec::new();
            for (WithheldMutant { mut mutant, .. }, variant) in mutants.into_iter().zip(1..) {
                let code = edited(&value, &mutant, at);
                arms.push(template!("$variant => $switch::native::constant(|| $code),", variant, code));
                mutant.function.clone_from(&uses[0].function);
                mutant.description += &format!(" in `{name}`");
                let switching = &mut mutant.switching;
                (switching.site, switching.variant, switching.observed_at) = (key, variant, (key, variant));
                (switching.only_changes_value, switching.probed) = (false, false);
                switching.unsafe_code = uses.iter().any(|it| it.has_unsafe);
                output.catalog.mutants.push(mutant);
            }
            let arms = Template::from_iter(arms);
            output.needed_places.insert(key, uses.len());
            for Use { function, bytes, .. } in uses {
                let text = "(match $switch::pick($key) { $arms _ => $name })";
                let new = template!(text, arms = arms.clone(), name = bytes.clone());
                output.place(at.options, &function, key, (bytes, new));
            }
        }
    }
}

/// Whether it means the same inside a function, and borrows nothing.
fn is_plain(value: &Expr) -> bool {
    match value {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Macro(call) => last_name(&call.mac.path) == "dec",
        Expr::Unary(syn::ExprUnary { expr, .. }) | Expr::Paren(syn::ExprParen { expr, .. }) => is_plain(expr),
        Expr::Binary(sides) => is_plain(&sides.left) && is_plain(&sides.right),
        Expr::Call(call) => is_plain(&call.func) && call.args.iter().all(is_plain),
        Expr::MethodCall(call) => is_plain(&call.receiver) && call.args.iter().all(is_plain),
        Expr::Struct(it) => it.rest.is_none() && it.fields.iter().all(|field| is_plain(&field.expr)),
        _ => false,
    }
}

/// Nothing here knows the literal's type, so it must not step past the end of any.
fn surely_fits(mutant: &Mutant) -> bool {
    let number = syn::parse_str::<syn::LitInt>(&mutant.replacement).and_then(|it| it.base10_parse::<u128>());
    let is_past_an_end =
        number.is_ok_and(|it| [7, 8, 15, 16, 31, 32, 63, 64, 127].iter().any(|bits| it == 1 << bits));
    mutant.operator == Operator::Literal && !mutant.replacement.starts_with(['-', '(']) && !is_past_an_end
}

fn edited(value: &Range<usize>, mutant: &Mutant, at: &Analysis) -> String {
    let (text, edit) = (at.source.text, at.source.lines.bytes(mutant.location).unwrap_or(value.clone()));
    let code = [&text[value.start..edit.start], &mutant.replacement, &text[edit.end..value.end]].concat();
    on_one_line(&code).unwrap_or(code)
}
