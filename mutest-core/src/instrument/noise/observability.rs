//! Code that serves only logs, metrics and spans.

use crate::instrument::{
    analysis::{Analysis, syntax::*},
    visit::{self, Visit},
};
use std::{collections::HashMap, ops::Range};
use syn::{Expr, Stmt, spanned::Spanned};

const MACROS: &str =
    "counter gauge histogram increment_counter span trace_span debug_span info_span warn_span error_span";
/// A method counts only on a receiver that has one of these words in a name.
const METHODS: &str = "inc inc_by dec increment decrement observe observe_duration start_timer record set add enter \
    entered set_attribute add_event";
const RECEIVERS: &str = "metric metrics histogram telemetry";
/// A package that has the method itself may mean a span of text, or a meter that it bills by.
const FOREIGN_RECEIVERS: &str = "span gauge meter";

/// The stretches of a function's body.
pub fn within(at: &Analysis, function: &FunctionSyntax) -> Vec<Range<usize>> {
    let words = Vec::from_iter(at.source.words(&function.bytes()));
    let mutable =
        words.array_windows().filter_map(|[first, name]| (*first == "mut").then_some(*name)).collect();
    let mut search = Search { at, mutable, found: Vec::new(), writes: HashMap::new() };
    search.visit_block(function.body);
    let Search { mut found, mut writes, .. } = search;
    let mut mentions = HashMap::<&str, Vec<usize>>::new();
    if !found.is_empty() {
        for (offset, word) in at.source.placed_words(&function.body.span().byte_range()) {
            // A format string may name it.
            let names = word.split(|it| !is_name_character(it));
            names
                .filter(|name| writes.contains_key(*name))
                .for_each(|name| mentions.entry(name).or_default().push(offset));
        }
    }
    // One variable may only feed another.
    loop {
        let is_only_logged = |name: &String, own: &mut Vec<Range<usize>>| {
            let is_in = |stretches: &[Range<usize>], offset| stretches.iter().any(|it| it.contains(offset));
            let reads =
                Vec::from_iter(mentions.get(&**name).into_iter().flatten().filter(|it| !is_in(own, it)));
            !reads.is_empty() && reads.into_iter().all(|offset| is_in(&found, offset))
        };
        let more = Vec::from_iter(writes.extract_if(is_only_logged).flat_map(|(_, own)| own));
        if more.is_empty() {
            return found;
        }
        found.extend(more);
    }
}

struct Search<'a> {
    at: &'a Analysis<'a>,
    mutable: Vec<&'a str>,
    found: Vec<Range<usize>>,
    /// By variable, the statements that give it a value and do nothing else.
    writes: HashMap<String, Vec<Range<usize>>>,
}

impl Search<'_> {
    fn only_observes(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Macro(it) => is_noise(&it.mac) || is_among(&last_name(&it.mac.path), MACROS),
            Expr::MethodCall(it) => {
                let receiver = self.at.bytes(&it.receiver);
                let names = self.at.source.words(&receiver).flat_map(|word| word.split('_'));
                let is_foreign = !self.at.options.facts.defines(&it.method.to_string());
                let is_meter = names.map(str::to_lowercase).any(|part| {
                    is_among(&part, RECEIVERS) || is_foreign && is_among(&part, FOREIGN_RECEIVERS)
                });
                let is_made_by_macro =
                    matches!(*it.receiver, Expr::Macro(_)) && self.only_observes(&it.receiver);
                calls(expr, METHODS)
                    && (is_meter || is_made_by_macro)
                    && it.args.iter().all(|it| self.only_reads(it))
            }
            Expr::Block(it) => self.block_only_observes(&it.block),
            Expr::If(it) => {
                self.block_only_observes(&it.then_branch)
                    && else_branch(it).is_none_or(|it| self.only_observes(it))
                    && self.only_reads(&it.cond)
            }
            _ => false,
        }
    }

    fn block_only_observes(&self, block: &syn::Block) -> bool {
        let only_observes = |statement: &Stmt| match statement {
            Stmt::Macro(call) => self.only_observes(&as_expression(call)),
            Stmt::Expr(expr, _) => self.only_observes(expr),
            _ => false,
        };
        !block.stmts.is_empty() && block.stmts.iter().all(only_observes)
    }

    /// A call that is asked whether it failed is made for its effect, and so is one on a value that can change.
    fn only_reads(&self, expr: &Expr) -> bool {
        match unparenthesized(expr) {
            _ if is_calm(expr) => true,
            Expr::MethodCall(it) => {
                let may_change =
                    simple_place(&it.receiver).is_some_and(|place| self.mutable.contains(&&*place[0]));
                let asks_outcome =
                    calls(expr, "is_err is_ok is_some is_none ok err unwrap") && !is_place(&it.receiver);
                it.args.is_empty() && !may_change && !asks_outcome && self.only_reads(&it.receiver)
            }
            Expr::Call(it) => calls(expr, "now current") && it.args.is_empty(),
            Expr::Binary(it) => !assigns(it.op) && self.only_reads(&it.right) && self.only_reads(&it.left),
            Expr::Unary(syn::ExprUnary { expr, .. }) | Expr::Cast(syn::ExprCast { expr, .. }) => {
                self.only_reads(expr)
            }
            Expr::Reference(it) => it.mutability.is_none() && self.only_reads(&it.expr),
            Expr::Let(it) => is_calm(&it.expr),
            Expr::Macro(it) => it.mac.path.is_ident("format") || self.only_observes(expr),
            _ => false,
        }
    }

    fn note_write(&mut self, name: Option<String>, value: &Expr, statement: &Stmt) {
        if let Some(name) = name.filter(|_| self.only_reads(value)) {
            self.writes.entry(name).or_default().push(statement.span().byte_range());
        }
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Local(syn::Local { pat, init: Some(init), .. }) if init.diverge.is_none() => {
                let bare = if let syn::Pat::Type(typed) = pat { &typed.pat } else { pat };
                let name = if let syn::Pat::Ident(it) = bare { Some(it.ident.to_string()) } else { None };
                self.note_write(name, &init.expr, statement);
            }
            Stmt::Expr(Expr::Assign(it), _) => self.note_write(variable(&it.left), &it.right, statement),
            Stmt::Expr(Expr::Binary(it), _) if assigns(it.op) => {
                self.note_write(variable(&it.left), &it.right, statement)
            }
            Stmt::Macro(call) if self.only_observes(&as_expression(call)) => {
                self.found.push(call.span().byte_range())
            }
            // With no semicolon, it may be the function's result.
            Stmt::Expr(expr @ Expr::MethodCall(_), Some(_)) if self.only_observes(expr) => {
                self.found.push(statement.span().byte_range())
            }
            _ => {}
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::If(_) | Expr::Macro(_) if self.only_observes(expr) => self.found.push(self.at.bytes(expr)),
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
