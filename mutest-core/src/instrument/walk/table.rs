//! The uses of constant tables. A table's mutants are made only if each of its uses is switched.

use super::Walker;
use crate::{
    instrument::{
        analysis::{Analysis, Role, Scope, syntax::MAX_DEPTH},
        emit::Context,
        operators::table::Table,
    },
    switch::Code,
};
use syn::Expr;

pub(super) struct Uses {
    table: Table,
    /// The table's key, with the function and context of its first use.
    first: Option<(u64, Scope, Context)>,
    switched: usize,
    is_in_one_function: bool,
    /// Where the name stands in the latest index expression.
    indexed_at: usize,
}

impl From<Table> for Uses {
    fn from(table: Table) -> Self {
        Self { table, first: None, switched: 0, is_in_one_function: true, indexed_at: 0 }
    }
}

impl Uses {
    /// A table's site belongs to the first function that uses it.
    pub(super) fn is_claimed_and_named_in(&self, body: &syn::Block, at: &Analysis) -> bool {
        self.first.is_some() && at.has_word(body, &[&self.table.name])
    }
}

impl Walker<'_> {
    pub(super) fn switch_table(&mut self, expr: &Expr, role: &Role) {
        let (name, index) =
            if let Expr::Index(it) = expr { (&*it.expr, Some(&*it.index)) } else { (expr, None) };
        let Expr::Path(syn::ExprPath { qself: None, path, .. }) = name else { return };
        // A borrow of the name alone freezes it, yet lives as long through the switch.
        let is_frozen = index.is_some() && role.frozen.is_some();
        let is_switched = !is_frozen
            && self.is_mutable()
            && self.context.skipped.is_none()
            && self.at.function.depth <= MAX_DEPTH;
        let Some(uses) = self.tables.iter_mut().find(|uses| path.is_ident(&uses.table.name)) else { return };
        let (at, name) = (&self.at, self.at.bytes(name));
        if !is_switched
            || !uses.table.scope.contains(&name.start)
            || at.options.withdrawn.contains(&at.function.site)
        {
            return;
        }
        let (key, first, _) = uses.first.get_or_insert_with(|| {
            let function =
                Scope { name: at.function.name.clone(), site: at.function.site, ..Scope::default() };
            (self.output.key(at, Code::Other as u8), function, self.context.clone())
        });
        first.has_unsafe |= at.function.has_unsafe;
        uses.is_in_one_function &= first.site == at.function.site;
        let new = match index {
            Some(index) => {
                uses.indexed_at = name.start;
                uses.table.indexed(at.bytes(index))
            }
            None => {
                uses.switched += 1;
                uses.table.chosen(at, name.clone(), uses.indexed_at == name.start)
            }
        };
        self.output.rewrite(at, &self.context, *key, new);
    }

    pub(super) fn add_table_mutants(&mut self) {
        for Uses { table, first, switched, is_in_one_function, .. } in std::mem::take(&mut self.tables) {
            let Some((key, function, context)) = first else { continue };
            let captured = format!("{{{}", table.name);
            let mentions = self
                .at
                .source
                .words(&(0..usize::MAX))
                .filter(|word| *word == table.name || word.contains(&captured));
            // An annotation may cover some of the functions only, and each chooses its body by its own sites.
            if mentions.count() != switched + 1 || (self.at.options.in_macro && !is_in_one_function) {
                continue;
            }
            self.at.function = function;
            for edit in table.edits(&self.at) {
                let location = self.at.source.lines.location(edit.bytes.clone());
                let withheld = &mut self.output.catalog.withheld;
                withheld.retain(|it| {
                    (it.mutant.location, &it.mutant.replacement) != (location, &edit.replacement)
                });
                self.output.add(&self.at, &context, key, edit);
            }
        }
    }
}
