//! The uses of constants: tables, and values such as `dec!(0.19)` or `Duration::days(30)`.
//!
//! A constant cannot be switched, so each of its uses is. Its mutants are made only if all of them can be.

use crate::{
    instrument::{
        analysis::{Analysis, Role, Scope, syntax::*},
        emit::{Context, Output, on_one_line, template},
        operators::table::{Table, is_named_only_here, tables},
        site::pick,
        withheld::COMPILE_TIME,
    },
    mutant::{Mutant, Operator, WithheldMutant},
    source::Attributes,
    switch::Code,
};
use std::ops::Range;
use syn::{Expr, Item};

/// Each use repeats a value once for each mutant.
const MOST_MUTANTS: usize = 12;

pub struct Constants(Vec<Constant>);

struct Constant {
    name: String,
    kind: Kind,
    /// The key of its site, and the context of its first use. The site belongs to that use's function.
    claim: Option<(u64, Context)>,
    uses: Vec<Use>,
    /// Where the name stands in the latest index expression.
    indexed_at: usize,
}

enum Kind {
    Table(Table),
    Value(Range<usize>),
}

struct Use {
    function: String,
    function_site: u64,
    bytes: Range<usize>,
    has_unsafe: bool,
}

impl Constants {
    pub fn of(file: &syn::File, at: &Analysis) -> Self {
        let tables = tables(file, at).into_iter().map(|table| (table.name.clone(), Kind::Table(table)));
        let values = file.items.iter().filter_map(|item| switchable_value(item, at));
        let unused = |(name, kind)| Constant { name, kind, claim: None, uses: Vec::new(), indexed_at: 0 };
        Self(tables.chain(values).map(unused).collect())
    }

    pub fn one_is_claimed_and_named_in(&self, body: &syn::Block, at: &Analysis) -> bool {
        self.0.iter().any(|constant| constant.claim.is_some() && at.has_word(body, &[&constant.name]))
    }

    /// For an expression in code that gets mutants.
    pub fn note(&mut self, expr: &Expr, role: &Role, at: &Analysis, context: &Context, output: &mut Output) {
        let (name, index) =
            if let Expr::Index(it) = expr { (&*it.expr, Some(&*it.index)) } else { (expr, None) };
        let Expr::Path(syn::ExprPath { qself: None, path, .. }) = name else { return };
        let Some(constant) = self.0.iter_mut().find(|constant| path.is_ident(&constant.name)) else { return };
        let (bytes, function) = (at.bytes(name), &at.function);
        let can_switch = match &constant.kind {
            // A borrow of the name alone freezes it, yet lives as long through the switch.
            Kind::Table(table) => {
                table.scope.contains(&bytes.start) && (index.is_none() || role.frozen.is_none())
            }
            Kind::Value(value) => {
                let is_shadowed = at.source.words(value).any(|word| at.local(word).is_some());
                index.is_none() && role.frozen.is_none() && context.conditions.is_empty() && !is_shadowed
            }
        };
        let is_withdrawn = at.options.withdrawn.contains(&function.site);
        if !can_switch || is_withdrawn || context.skipped.is_some() || function.depth > MAX_DEPTH {
            return;
        }
        let (key, _) =
            constant.claim.get_or_insert_with(|| (output.key(at, Code::Other as u8), context.clone()));
        if let Kind::Table(table) = &constant.kind {
            if let Some(index) = index {
                // The walk meets the name itself next.
                constant.indexed_at = bytes.start;
                return output.rewrite(at, context, *key, table.indexed(at.bytes(index)));
            }
            let is_indexed = constant.indexed_at == bytes.start;
            output.rewrite(at, context, *key, table.chosen(at, bytes.clone(), is_indexed));
        }
        let Scope { name, site, has_unsafe, .. } = function;
        constant.uses.push(Use {
            function: name.clone(),
            function_site: *site,
            bytes,
            has_unsafe: *has_unsafe,
        });
    }

    pub fn add_mutants(self, at: &mut Analysis, output: &mut Output) {
        for constant in self.0 {
            let (Some((key, context)), Some(first)) = (&constant.claim, constant.uses.first()) else {
                continue;
            };
            // An annotation may cover some of the functions only, and each chooses its body by its own sites.
            let is_shared = constant.uses.iter().any(|it| it.function_site != first.function_site);
            let is_split = at.options.in_macro && is_shared && matches!(constant.kind, Kind::Table(_));
            if is_split || mentions(&constant.name, at) != constant.uses.len() + 1 {
                continue;
            }
            at.function = Scope {
                name: first.function.clone(),
                site: first.function_site,
                has_unsafe: constant.uses.iter().any(|it| it.has_unsafe),
                ..Scope::default()
            };
            match &constant.kind {
                Kind::Table(table) => add_table(table, *key, context, at, output),
                Kind::Value(_) if at.options.withdrawn.contains(key) => continue,
                Kind::Value(value) => add_value(&constant, value, *key, at, output),
            }
            output.needed_places.insert(*key, constant.uses.len());
        }
    }
}

fn add_table(table: &Table, key: u64, context: &Context, at: &Analysis, output: &mut Output) {
    for edit in table.edits(at) {
        let change = (at.source.lines.location(edit.bytes.clone()), &edit.replacement);
        output.catalog.withheld.retain(|it| (it.mutant.location, &it.mutant.replacement) != change);
        output.add(at, context, key, edit);
    }
}

/// The mutants keep the ids that they have when they are rebuilt.
fn add_value(constant: &Constant, value: &Range<usize>, key: u64, at: &Analysis, output: &mut Output) {
    let is_its = |it: &mut WithheldMutant| {
        it.mutant.function == constant.name && it.reason == COMPILE_TIME && surely_fits(&it.mutant)
    };
    let mutants = Vec::from_iter(output.catalog.withheld.extract_if(.., is_its).take(MOST_MUTANTS));
    let mut arms = Vec::new();
    for (WithheldMutant { mut mutant, .. }, variant) in mutants.into_iter().zip(1..) {
        let code = edited(value, &mutant, at);
        arms.push(template!("$variant => $switch::native::constant(|| $code),", variant, code));
        mutant.function.clone_from(&at.function.name);
        mutant.description += &format!(" in `{}`", constant.name);
        mutant.switching.move_to(key, variant);
        mutant.switching.unsafe_code = at.function.has_unsafe;
        output.catalog.mutants.push(mutant);
    }
    for Use { function, bytes, .. } in &constant.uses {
        output.place(at.options, function, key, pick(arms.clone(), bytes.clone()));
    }
}

/// How often the file names a constant, with its declaration and with format strings.
fn mentions(name: &str, at: &Analysis) -> usize {
    let captured = format!("{{{name}");
    at.source.words(&(0..usize::MAX)).filter(|word| *word == name || word.contains(&captured)).count()
}

/// Only the command can take a site back, should an edited value not compile.
fn switchable_value(item: &Item, at: &Analysis) -> Option<(String, Kind)> {
    let Item::Const(item) = item else { return None };
    let (name, attributes) = (item.ident.to_string(), Attributes::of(&item.attrs));
    // A bare number is changed where it is used.
    let is_made =
        matches!(*item.expr, Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) | Expr::Struct(_));
    let is_always_built = attributes.conditions.is_empty() && !attributes.skipped;
    let is_switchable = at.options.copies && is_made && is_plain(&item.expr) && is_always_built;
    (is_switchable && is_named_only_here(&name, &item.vis, at))
        .then(|| (name, Kind::Value(at.bytes(&item.expr))))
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
