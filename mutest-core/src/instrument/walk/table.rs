//! The uses of constant tables. A table's mutants are made only if each of its uses is switched.

use crate::{
    instrument::{
        analysis::{Analysis, Role, Scope, syntax::MAX_DEPTH},
        emit::{Context, Output},
        operators::table::{Table, mentions, tables},
    },
    switch::Code,
};
use syn::Expr;

pub struct Tables(Vec<Uses>);

struct Uses {
    table: Table,
    /// The table's key, with the function and context of its first use.
    first: Option<(u64, Scope, Context)>,
    switched: usize,
    is_in_one_function: bool,
    /// Where the name stands in the latest index expression.
    indexed_at: usize,
}

impl Tables {
    pub fn of(file: &syn::File, at: &Analysis) -> Self {
        let unused =
            |table| Uses { table, first: None, switched: 0, is_in_one_function: true, indexed_at: 0 };
        Self(tables(file, at).into_iter().map(unused).collect())
    }

    /// A table's site belongs to the first function that uses it.
    pub fn one_is_claimed_and_named_in(&self, body: &syn::Block, at: &Analysis) -> bool {
        self.0.iter().any(|uses| uses.first.is_some() && at.has_word(body, &[&uses.table.name]))
    }

    /// For an expression in code that gets mutants.
    pub fn switch(
        &mut self,
        expr: &Expr,
        role: &Role,
        at: &Analysis,
        context: &Context,
        output: &mut Output,
    ) {
        let (name, index) =
            if let Expr::Index(it) = expr { (&*it.expr, Some(&*it.index)) } else { (expr, None) };
        let Expr::Path(syn::ExprPath { qself: None, path, .. }) = name else { return };
        // A borrow of the name alone freezes it, yet lives as long through the switch.
        let is_frozen = index.is_some() && role.frozen.is_some();
        let is_switched = !is_frozen && context.skipped.is_none() && at.function.depth <= MAX_DEPTH;
        let Some(uses) = self.0.iter_mut().find(|uses| path.is_ident(&uses.table.name)) else { return };
        let name = at.bytes(name);
        if !is_switched
            || !uses.table.scope.contains(&name.start)
            || at.options.withdrawn.contains(&at.function.site)
        {
            return;
        }
        let (key, first, _) = uses.first.get_or_insert_with(|| {
            let mut function = Scope::named(at.function.name.clone());
            function.site = at.function.site;
            (output.key(at, Code::Other as u8), function, context.clone())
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
        output.rewrite(at, context, *key, new);
    }

    pub fn add_mutants(self, at: &mut Analysis, output: &mut Output) {
        for Uses { table, first, switched, is_in_one_function, .. } in self.0 {
            let Some((key, function, context)) = first else { continue };
            // An annotation may cover some of the functions only, and each chooses its body by its own sites.
            if mentions(&table.name, at) != switched + 1 || (at.options.in_macro && !is_in_one_function) {
                continue;
            }
            at.function = function;
            for edit in table.edits(at) {
                let location = at.source.lines.location(edit.bytes.clone());
                let withheld = &mut output.catalog.withheld;
                withheld.retain(|it| {
                    (it.mutant.location, &it.mutant.replacement) != (location, &edit.replacement)
                });
                output.add(at, &context, key, edit);
            }
            output.needed_places.insert(key, switched);
        }
    }
}
