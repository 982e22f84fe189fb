//! Questions that an expression's shape alone can answer.

use syn::{BinOp, Expr, Macro, Stmt, Token, UnOp, punctuated::Punctuated, visit::Visit};

/// Macros whose arguments are ordinary code.
const TRANSPARENT_MACROS: [&str; 7] = ["vec", "format", "write", "writeln", "print", "println", "r#try"];
const DIVERGING_MACROS: [&str; 5] = ["panic", "unreachable", "todo", "unimplemented", "bail"];
const LOGGING_MACROS: [&str; 10] =
    ["eprint", "eprintln", "dbg", "log", "trace", "debug", "info", "warn", "error", "event"];
/// Functions of std whose calls the compiler promotes like constants.
const PROMOTED_CALLS: [&str; 6] = ["size_of", "align_of", "null", "null_mut", "min_value", "max_value"];
/// Methods of std that only read their receiver.
pub const READING_METHODS: [&str; 24] = [
    "len",
    "is_empty",
    "is_some",
    "is_none",
    "is_ok",
    "is_err",
    "contains",
    "contains_key",
    "starts_with",
    "ends_with",
    "as_bytes",
    "as_str",
    "as_slice",
    "as_ref",
    "first",
    "get",
    "capacity",
    "len_utf8",
    "is_ascii_digit",
    "is_whitespace",
    "is_alphanumeric",
    "is_nan",
    "abs",
    "trim",
];

pub fn unparenthesized(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(inner) = expr {
        expr = &inner.expr;
    }
    expr
}

pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// The name of the function or method that a call names.
pub fn callee(expr: &Expr) -> Option<String> {
    match expr {
        Expr::MethodCall(call) => Some(call.method.to_string()),
        Expr::Call(syn::ExprCall { func, .. }) => match &**func {
            Expr::Path(path) => Some(last_name(&path.path)),
            _ => None,
        },
        _ => None,
    }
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
                .is_some_and(|name| name.starts_with(char::is_uppercase) || PROMOTED_CALLS.contains(&&*name))
                && call.args.iter().all(is_element_constant)
        }
        Expr::Block(block) => matches!(&block.block.stmts[..], [Stmt::Expr(tail, None)] if is_constant(tail)),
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
            READING_METHODS.iter().any(|name| call.method == name)
                && is_calm(&call.receiver)
                && call.args.iter().all(is_calm)
        }
        _ => false,
    }
}

pub fn assigns(op: BinOp) -> bool {
    use BinOp::*;
    matches!(op, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(op, BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_) | ShlAssign(_) | ShrAssign(_))
}

pub fn compares(op: BinOp) -> bool {
    use BinOp::*;
    matches!(op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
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
pub fn runs_any(expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    struct Search<F>(F, bool);
    impl<F: Fn(&Expr) -> bool> Visit<'_> for Search<F> {
        fn visit_expr(&mut self, expr: &Expr) {
            self.1 |= self.0(expr);
            if !self.1 && !matches!(expr, Expr::Closure(_) | Expr::Async(_)) {
                syn::visit::visit_expr(self, expr);
            }
        }

        fn visit_stmt_macro(&mut self, statement: &syn::StmtMacro) {
            self.1 |= self.0(&Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: statement.mac.clone() }));
        }

        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut search = Search(test, false);
    search.visit_expr(expr);
    search.1
}

/// Whether what is initialised or moved after it may depend on the path taken through it.
pub fn steers_flow(expr: &Expr) -> bool {
    runs_any(expr, |inner| match inner {
        Expr::Assign(_) | Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => true,
        Expr::Block(block) => block
            .block
            .stmts
            .iter()
            .any(|statement| matches!(statement, Stmt::Macro(call) if !is_repeatable(&call.mac))),
        Expr::Macro(call) => DIVERGING_MACROS.contains(&&*last_name(&call.mac.path)),
        _ => false,
    })
}

pub fn is_transparent(call: &Macro) -> bool {
    let name = last_name(&call.path);
    name == "try" || TRANSPARENT_MACROS.contains(&&*name)
}

/// Whether it is known to declare no item, so that it can stand in two copies of a body.
pub fn is_repeatable(call: &Macro) -> bool {
    let name = last_name(&call.path);
    let others =
        ["matches", "assert", "assert_eq", "assert_ne", "cfg", "concat", "format_args", "anyhow", "ensure"];
    is_transparent(call) || is_noise(call) || DIVERGING_MACROS.contains(&&*name) || others.contains(&&*name)
}

fn is_noise(call: &Macro) -> bool {
    let name = last_name(&call.path);
    LOGGING_MACROS.contains(&&*name) || name.starts_with("debug_assert")
}

/// Whether it does something, and nothing but log or check in debug builds.
pub fn only_logs(block: &syn::Block) -> bool {
    !block.stmts.is_empty()
        && block.stmts.iter().all(|statement| match statement {
            Stmt::Macro(syn::StmtMacro { mac, .. })
            | Stmt::Expr(Expr::Macro(syn::ExprMacro { mac, .. }), _) => is_noise(mac),
            Stmt::Expr(Expr::If(branch), _) => if_only_logs(branch),
            _ => false,
        })
}

pub fn if_only_logs(branch: &syn::ExprIf) -> bool {
    let otherwise = match branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise) {
        Some(Expr::Block(block)) => only_logs(&block.block),
        Some(Expr::If(next)) => if_only_logs(next),
        _ => true,
    };
    otherwise && only_logs(&branch.then_branch) && is_calm(&branch.cond)
}

/// The arguments of a transparent macro. Of `vec![item; count]` these are the item and the count.
pub fn macro_arguments(call: &Macro) -> Vec<Expr> {
    let repeated = |input: syn::parse::ParseStream| {
        let (item, _, count): (Expr, Token![;], Expr) = (input.parse()?, input.parse()?, input.parse()?);
        Ok(vec![item, count])
    };
    let listed = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).map(Vec::from_iter);
    listed.or_else(|_| call.parse_body_with(repeated)).unwrap_or_default()
}
