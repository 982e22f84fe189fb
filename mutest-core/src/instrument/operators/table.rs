//! Single elements of constant tables changed. A constant cannot be switched, so each of its uses is.

use super::*;
use crate::instrument::visit::{self, Visit};
use crate::{instrument::analysis::spelling, source::Attributes};
use syn::{Item, Lit, Type};

/// Each use repeats the table once for each mutant.
const MOST_TOKENS: usize = 1100;
const MOST_MUTANTS: usize = 4;

pub struct Table {
    pub name: String,
    /// The module or block that declares it.
    pub scope: Range<usize>,
    value: Range<usize>,
    /// Its type, if that is a slice.
    slice: Option<String>,
    /// Each with the index of its row.
    changes: Vec<(Change, usize)>,
}

/// Those that are written as literals, and that no other file names.
pub fn tables(file: &syn::File, at: &Analysis) -> Vec<Table> {
    let mut search = Search { at, scope: 0..usize::MAX, found: Vec::new() };
    search.visit_file(file);
    search.found
}

/// Whether no other file can name this constant.
pub fn is_named_only_here(name: &str, visibility: &syn::Visibility, at: &Analysis) -> bool {
    if !matches!(visibility, syn::Visibility::Public(_)) {
        return at.options.facts.capitals.is_in_one_file(name);
    }
    let uses = at.source.words(&(0..usize::MAX)).filter(|word| *word == name).count();
    // Any other mention may be a doctest's.
    at.options.capitals.is_some_and(|it| it.is_in_one_file(name))
        && at.source.text.matches(name).count() == uses
}

struct Search<'a> {
    at: &'a Analysis<'a>,
    scope: Range<usize>,
    found: Vec<Table>,
}

impl Search<'_> {
    fn within(&mut self, braces: &syn::token::Brace, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope, braces.span.join().byte_range());
        visit(self);
        self.scope = outer;
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_block(&mut self, block: &syn::Block) {
        self.within(&block.brace_token, |search| visit::visit_block(search, block));
    }

    fn visit_item(&mut self, item: &Item) {
        let (attributes, visibility, name, written, value) = match item {
            Item::Const(it) => (&it.attrs, &it.vis, &it.ident, &it.ty, &it.expr),
            Item::Static(it) if matches!(it.mutability, syn::StaticMutability::None) => {
                (&it.attrs, &it.vis, &it.ident, &it.ty, &it.expr)
            }
            Item::Mod(syn::ItemMod { attrs, content: Some((braces, _)), .. }) => {
                if !Attributes::of(attrs).skipped {
                    self.within(braces, |search| visit::visit_item(search, item));
                }
                return;
            }
            _ => return visit::visit_item(self, item),
        };
        let (at, name, attributes) = (self.at, name.to_string(), Attributes::of(attributes));
        let Some(changes) = changes(at, value) else { return };
        let is_linked = attributes.names.iter().any(|it| is_among(it, "unsafe no_mangle export_name"));
        let is_left_out = is_linked || attributes.skipped || attributes.test_only;
        if is_left_out || !is_named_only_here(&name, visibility, at) {
            return;
        }
        let slice = match &**written {
            Type::Array(_) => None,
            Type::Reference(it) if matches!(*it.elem, Type::Array(_)) => None,
            Type::Reference(it) if matches!(*it.elem, Type::Slice(_)) => {
                Some(spelling(at.source, written).replace("' ", "'"))
            }
            _ => return,
        };
        self.found.push(Table { name, scope: self.scope.clone(), value: at.bytes(value), slice, changes });
    }
}

/// Of the first element, the last, and some between.
fn changes(at: &Analysis, value: &Expr) -> Option<Vec<(Change, usize)>> {
    let rows = if let Expr::Reference(it) = value { &*it.expr } else { value };
    let Expr::Array(rows) = rows else { return None };
    let bytes = at.bytes(value);
    if at.source.words(&bytes).nth(MOST_TOKENS).is_some()
        || at.source.words(&bytes).any(|word| word == "#" || word.contains('\n'))
    {
        return None;
    }
    let mut all = Vec::new();
    for (index, row) in rows.elems.iter().enumerate() {
        all.extend(elements(at, row)?.into_iter().map(|change| (change, index)));
    }
    let last = all.len().checked_sub(1)?;
    let chosen = if all.len() <= MOST_MUTANTS { Vec::from_iter(0..=last) } else { vec![0, last / 2, last] };
    Some(chosen.into_iter().map(|index| all[index].clone()).collect())
}

/// A change for each literal in a row, or `None` if it holds anything else.
fn elements(at: &Analysis, row: &Expr) -> Option<Vec<Change>> {
    let changed = match row {
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            let parts: Option<Vec<_>> = elems.iter().map(|part| elements(at, part)).collect();
            return Some(parts?.concat());
        }
        Expr::Unary(it) if matches!((it.op, &*it.expr), (syn::UnOp::Neg(_), Expr::Lit(_))) => {
            return elements(at, &it.expr);
        }
        // Towards zero, a number stays within its type.
        Expr::Lit(it) => match &it.lit {
            Lit::Int(number) => pattern::stepped(row, if number.base10_digits() == "0" { 1 } else { -1 }),
            Lit::Float(number) => {
                let value = number.base10_parse::<f64>().ok().filter(|it| *it < 1e6);
                value.map(|it| format!("{:?}{}", it + 1.0, number.suffix()))
            }
            Lit::Bool(flag) => Some((!flag.value).to_string()),
            Lit::Str(text) => (!text.value().is_empty()).then(|| "\"\"".into()),
            Lit::Char(_) | Lit::Byte(_) => character::moved(&it.lit, 1),
            _ => return None,
        },
        _ => return None,
    };
    Some(Vec::from_iter(changed.map(|changed| (at.bytes(row), changed))))
}

impl Table {
    pub fn edits(&self, at: &Analysis) -> impl Iterator<Item = Edit> {
        self.changes.iter().zip(1..).map(|(((bytes, new), row), variant)| {
            let element = format!("{}[{row}]", self.name);
            let description = format!("replace `{}` with `{new}` in `{element}`", at.source.quote(bytes));
            let watch = Watch::Unary { code: element.clone(), operand: "the index".into() };
            let edit = Edit::new(Operator::Table, (bytes.clone(), new.clone()), description, watch);
            Edit { variant, ..edit.named(bytes.clone(), &format!("{element} {new}")).of_value(true) }
        })
    }

    /// Takes the place of the table's name.
    pub fn chosen(&self, at: &Analysis, name: Range<usize>, is_indexed: bool) -> Rewrite {
        let words = |bytes: Range<usize>| Vec::from_iter(at.source.words(&bytes)).join(" ");
        let copies = self.changes.iter().map(|((bytes, new), _)| {
            let copy = [words(self.value.start..bytes.start), new.clone(), words(bytes.end..self.value.end)]
                .join(" ");
            match &self.slice {
                Some(slice) => template!("&const { let __copy: $slice = $copy; __copy },", copy, slice),
                None => template!("&$copy,", copy),
            }
        });
        let text = "(*$switch::table($key, $is_indexed, &$name, &[$copies]))";
        let copies = Template::from_iter(copies);
        (name.clone(), template!(text, is_indexed = is_indexed.to_string(), name, copies))
    }

    /// Records which row an index picks.
    pub fn indexed(&self, index: Range<usize>) -> Rewrite {
        let rows = format!("{:?}", Vec::from_iter(self.changes.iter().map(|(_, row)| row)));
        (index.clone(), template!("$switch::row($key, $index, &$rows)", index, rows))
    }
}
