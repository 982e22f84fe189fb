//! Questions that an expression's shape alone can answer.

pub use super::{binary::*, macros::*};
use crate::instrument::visit::{self, Visit};
use std::ops::Range;
use syn::{BinOp, Expr, Lit, Pat, Stmt, UnOp, spanned::Spanned};

/// Instrumented code nests several times as deep as the original, and the compiler's stack is finite.
pub const MAX_DEPTH: usize = 100;
/// Functions of std whose calls the compiler promotes like constants.
const PROMOTED_CALLS: &str = "size_of align_of null null_mut min_value max_value";
/// Methods of std that only read their receiver.
pub const READING_METHODS: &str = "len is_empty is_some is_none is_ok is_err contains contains_key starts_with \
    ends_with as_bytes as_str as_slice as_ref first get capacity len_utf8 is_ascii_digit is_whitespace \
    is_alphanumeric is_nan abs trim";
pub const ADAPTERS: &str = "map filter filter_map flat_map flatten copied cloned enumerate zip chain rev skip \
    take skip_while take_while map_while step_by inspect scan peekable";
pub const CONSUMERS: &str = "collect sum product count fold try_fold for_each try_for_each find find_map \
    position any all next nth last min max";

#[derive(Clone, Copy)]
pub struct FunctionSyntax<'s> {
    pub attributes: &'s [syn::Attribute],
    pub signature: &'s syn::Signature,
    pub body: &'s syn::Block,
    /// Whether it implements `Default`.
    pub is_default: bool,
}

impl<'s> FunctionSyntax<'s> {
    pub fn new(
        attributes: &'s [syn::Attribute],
        signature: &'s syn::Signature,
        body: &'s syn::Block,
    ) -> Self {
        Self { attributes, signature, body, is_default: false }
    }

    /// Of its signature and body.
    pub fn bytes(&self) -> Range<usize> {
        self.signature.span().byte_range().start..braces(self.body).end
    }
}

/// `names` are parted by spaces.
pub fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

pub fn unparenthesized(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(inner) = expr {
        expr = &inner.expr;
    }
    expr
}

pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

pub fn names_in(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

/// The name before the last one.
pub fn qualifier(path: &syn::Path) -> Option<String> {
    path.segments.iter().nth_back(1).map(|segment| segment.ident.to_string())
}

pub fn literal(expr: &Expr) -> Option<&Lit> {
    if let Expr::Lit(literal) = expr { Some(&literal.lit) } else { None }
}

pub fn else_branch(branch: &syn::ExprIf) -> Option<&Expr> {
    branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise)
}

/// The expression that gives a block its value.
pub fn tail(block: &syn::Block) -> Option<&Expr> {
    if let Stmt::Expr(tail, None) = block.stmts.last()? { Some(tail) } else { None }
}

/// The bytes of a block, with its braces.
pub fn braces(block: &syn::Block) -> Range<usize> {
    block.brace_token.span.join().byte_range()
}

/// The path of the function that a call names.
pub fn function_path(call: &Expr) -> Option<&syn::Path> {
    let Expr::Call(call) = call else { return None };
    if let Expr::Path(function) = &*call.func { Some(&function.path) } else { None }
}

/// The name of the function or method that a call names.
pub fn callee(expr: &Expr) -> Option<String> {
    match expr {
        Expr::MethodCall(call) => Some(call.method.to_string()),
        _ => function_path(expr).map(last_name),
    }
}

/// Empty for anything but a call of a function or a method.
pub fn arguments(call: &Expr) -> Vec<&Expr> {
    match call {
        Expr::Call(call) => call.args.iter().collect(),
        Expr::MethodCall(call) => call.args.iter().collect(),
        _ => Vec::new(),
    }
}

pub fn bindings_in(pattern: &Pat) -> impl Iterator<Item = &syn::PatIdent> {
    let parts = visit::patterns_in(pattern).into_iter();
    parts.filter_map(|part| if let Pat::Ident(binding) = part { Some(binding) } else { None })
}

/// Whether it is a call of one of these functions or methods.
pub fn calls(expr: &Expr, names: &str) -> bool {
    callee(expr).is_some_and(|name| is_among(&name, names))
}

pub fn variable(expr: &Expr) -> Option<String> {
    let Expr::Path(path) = expr else { return None };
    Some(path.path.get_ident()?.to_string()).filter(|name| !name.starts_with(char::is_uppercase))
}

/// A variable and the fields and derefs that lead from it, such as `["self", "items", "*"]`.
pub fn simple_place(expr: &Expr) -> Option<Vec<String>> {
    let (base, step) = match unparenthesized(expr) {
        Expr::Field(field) => (&field.base, member_name(&field.member)),
        Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => (expr, "*".into()),
        other => return Some(vec![variable(other)?]),
    };
    let mut place = simple_place(base)?;
    place.push(step);
    Some(place)
}

/// Whether the place `part` is `whole`, or a part of it. `pair.a` is one of `*pair`, but `pair` is not.
pub fn lies_in(part: &[String], whole: &[String]) -> bool {
    let [mut inner, mut outer] = [part, whole].map(|place| place.iter().filter(|step| *step != "*"));
    let leads_to_whole = part.len() < whole.len() && whole.starts_with(part);
    outer.all(|step| inner.next() == Some(step)) && !leads_to_whole
}

pub fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name.to_string(),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}

pub fn is_place(expr: &Expr) -> bool {
    matches!(
        unparenthesized(expr),
        Expr::Path(_)
            | Expr::Field(_)
            | Expr::Index(_)
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. })
    )
}

/// What a chain of field accesses starts from.
pub fn without_fields(mut expr: &Expr) -> &Expr {
    while let Expr::Field(field) = expr {
        expr = &field.base;
    }
    expr
}

/// What a borrow of this place borrows from.
pub fn borrowed_value(expr: &Expr) -> &Expr {
    match unparenthesized(expr) {
        Expr::Field(field) => borrowed_value(&field.base),
        Expr::Index(index) => borrowed_value(&index.expr),
        other => other,
    }
}

/// Whether a borrow of this place may borrow from a temporary.
pub fn is_temporary(place: &Expr) -> bool {
    match borrowed_value(place) {
        Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => is_temporary(expr),
        value => !matches!(value, Expr::Path(_) | Expr::Lit(_)),
    }
}

/// Whether borrowing it may promote it to `'static`.
pub fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Const(_) | Expr::Closure(_) | Expr::Macro(_) => true,
        Expr::Path(_) => variable(expr).is_none(),
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Repeat(syn::ExprRepeat { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. }) => is_constant(expr),
        Expr::Binary(binary) => is_constant(&binary.right) && is_constant(&binary.left),
        Expr::Index(index) => is_constant(&index.expr) && is_constant(&index.index),
        Expr::Range(range) => range.start.iter().chain(&range.end).all(|end| is_constant(end)),
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().all(is_element_constant)
        }
        Expr::Struct(literal) => literal.fields.iter().all(|field| is_element_constant(&field.expr)),
        Expr::Call(call) => {
            callee(expr)
                .is_some_and(|name| name.starts_with(char::is_uppercase) || is_among(&name, PROMOTED_CALLS))
                && call.args.iter().all(is_element_constant)
        }
        Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
            matches!(&block.stmts[..], [Stmt::Expr(tail, None)] if is_constant(tail))
        }
        _ => false,
    }
}

/// In a table, a bare name may be a function's.
fn is_element_constant(expr: &Expr) -> bool {
    match unparenthesized(expr) {
        Expr::Path(_) => true,
        Expr::Cast(syn::ExprCast { expr, .. }) | Expr::Reference(syn::ExprReference { expr, .. }) => {
            is_element_constant(expr)
        }
        other => is_constant(other),
    }
}

/// Whether it only reads, so that it can change nothing that another operand sees.
pub fn is_calm(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Reference(reference) => reference.mutability.is_none() && is_calm(&reference.expr),
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. }) => is_calm(expr),
        Expr::Binary(binary) => !assigns(binary.op) && is_calm(&binary.right) && is_calm(&binary.left),
        Expr::Index(index) => is_calm(&index.expr) && is_calm(&index.index),
        Expr::Range(range) => range.start.iter().chain(&range.end).all(|end| is_calm(end)),
        Expr::MethodCall(call) => {
            is_among(&call.method.to_string(), READING_METHODS)
                && is_calm(&call.receiver)
                && call.args.iter().all(is_calm)
        }
        _ => false,
    }
}

/// Whether it is a `let`, or an `&&` chain with one.
pub fn binds(expr: &Expr) -> bool {
    match expr {
        Expr::Let(_) => true,
        Expr::Binary(chain) => {
            matches!(chain.op, BinOp::And(_)) && (binds(&chain.right) || binds(&chain.left))
        }
        _ => false,
    }
}

/// Whether `test` holds for it or for anything in it, outside closures and async blocks.
/// It stops at the first for which it holds.
pub fn runs_any(expr: &Expr, mut test: impl FnMut(&Expr) -> bool) -> bool {
    // A generic visitor would have all of syn's walk compiled again for each caller.
    struct Search<'a> {
        test: &'a mut dyn FnMut(&Expr) -> bool,
        found: bool,
    }
    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            self.found = self.found || (self.test)(expr);
            if !self.found && !matches!(expr, Expr::Closure(_) | Expr::Async(_)) {
                visit::visit_expr(self, expr);
            }
        }

        fn visit_stmt_macro(&mut self, statement: &syn::StmtMacro) {
            self.found = self.found || (self.test)(&as_expression(statement));
        }

        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut search = Search { test: &mut test, found: false };
    search.visit_expr(expr);
    search.found
}

pub fn block_runs_any(block: &syn::Block, test: impl FnMut(&Expr) -> bool) -> bool {
    runs_any(&Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: block.clone() }), test)
}

/// Whether what is initialised or moved after it may depend on the path taken through it.
pub fn steers_flow(expr: &Expr) -> bool {
    let is_unknown_macro = |it: &Stmt| matches!(it, Stmt::Macro(call) if !is_repeatable(&call.mac));
    runs_any(expr, |inner| match inner {
        Expr::Assign(_) | Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => true,
        Expr::Block(inner) => inner.block.stmts.iter().any(is_unknown_macro),
        Expr::Macro(call) => is_among(&last_name(&call.mac.path), DIVERGING_MACROS),
        _ => false,
    })
}
