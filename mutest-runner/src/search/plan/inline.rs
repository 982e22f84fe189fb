//! Turns what a test reaches through helpers, macros, tables and patterns into direct statements.

use crate::search::{
    code,
    source::{Scope, Source, type_name},
};
use proc_macro2::{TokenStream, TokenTree};
use syn::{Expr, FnArg, Item, Pat, parse::Parser};

/// The body of a test helper that checks something, with the call's arguments in it.
pub fn helper(expression: &Expr, source: &str, scope: &Scope, index: &Source) -> Option<String> {
    let Expr::Call(call) = expression else { return None };
    let Expr::Path(path) = &*call.func else { return None };
    let name = code::name_of(&path.path);
    let helpers =
        index.functions.iter().filter(|it| it.name == name && it.scope.test_only && it.owner.is_none());
    let helper =
        helpers.filter(|it| it.scope.krate == scope.krate).min_by_key(|it| it.scope.distance(scope))?;
    let gives_verdict = match &helper.signature.output {
        syn::ReturnType::Default => true,
        syn::ReturnType::Type(_, result) => type_name(result).as_deref() == Some("bool"),
    };
    let (mut lets, mut arguments) = (String::new(), Vec::new());
    for (parameter, argument) in helper.signature.inputs.iter().zip(&call.args) {
        let FnArg::Typed(parameter) = parameter else { return None };
        let Pat::Ident(name) = &*parameter.pat else { continue };
        let argument = code::of(argument, source);
        match name.mutability {
            Some(_) => lets += &format!("let mut {} = {argument}; ", name.ident),
            None => arguments.push((name.ident.to_string(), argument.to_owned())),
        }
    }
    let body = code::substituted(&code::without_question_marks(&helper.body), &arguments);
    (gives_verdict || body.contains("assert")).then(|| format!("{{ {lets} {}", &body[1..]))
}

/// The block that a call expands to, by the first rule that is just as many parameters between commas.
pub fn expansion(rules: &str, arguments: &[&str]) -> Option<String> {
    let trees = rules.parse::<TokenStream>().ok()?.into_iter();
    let groups =
        Vec::from_iter(trees.filter_map(|it| if let TokenTree::Group(it) = it { Some(it) } else { None }));
    groups.chunks_exact(2).find_map(|rule| {
        let matcher = rule[0].stream().to_string().replace(' ', "");
        let parameters =
            matcher.trim_end_matches("$(,)?").split_terminator(',').map(|it| Some(it.split_once(':')?.0));
        let parameters = parameters.collect::<Option<Vec<_>>>().filter(|all| all.len() == arguments.len())?;
        let pairs = Vec::from_iter(
            parameters.iter().zip(arguments).map(|(&name, &argument)| (name.into(), argument.into())),
        );
        Some(format!("{{ {} }}", code::substituted(code::of(&rule[1].stream(), rules), &pairs)))
    })
}

/// The items that a loop goes through, where the code spells them out. For a range, its start.
pub fn rows(items: &str, value_of: &dyn Fn(&str) -> Option<String>, depth: usize) -> Option<Vec<String>> {
    let texts = |all: Vec<&Expr>| Some(all.into_iter().map(|item| code::of(item, items).into()).collect());
    let within = |inner: &Expr| rows(code::of(inner, items), value_of, depth);
    match &syn::parse_str(items).ok()? {
        Expr::Array(array) => texts(array.elems.iter().collect()),
        Expr::Macro(call) if call.mac.path.is_ident("vec") => {
            texts(code::arguments(&call.mac).iter().collect())
        }
        Expr::Range(range) => texts(vec![range.start.as_deref()?]),
        Expr::Reference(syn::ExprReference { expr, .. }) | Expr::Paren(syn::ExprParen { expr, .. }) => {
            within(expr)
        }
        Expr::MethodCall(call) => match &*call.method.to_string() {
            "iter" | "into_iter" | "copied" | "cloned" | "rev" | "step_by" => within(&call.receiver),
            "enumerate" => Some(
                within(&call.receiver)?.iter().zip(0..).map(|(row, at)| format!("({at}, {row})")).collect(),
            ),
            _ => None,
        },
        Expr::Path(name) => rows(&value_of(&code::name_of(&name.path))?, value_of, depth.checked_sub(1)?),
        _ => None,
    }
}

/// Statements that bind a pattern to a row, a column at a time so that each is needed on its own.
pub fn bindings(pattern: &str, row: &str) -> String {
    match (Pat::parse_single.parse_str(pattern), syn::parse_str(row)) {
        (Ok(Pat::Reference(inner)), _) if !row.ends_with(".unwrap()") => {
            bindings(code::of(&inner.pat, pattern), row)
        }
        (Ok(Pat::Tuple(names)), Ok(Expr::Tuple(columns))) => {
            let pairs = names.elems.iter().zip(&columns.elems);
            pairs.map(|(name, column)| bindings(code::of(name, pattern), code::of(column, row))).collect()
        }
        _ => format!("let {pattern} = {row}; "),
    }
}

/// A statement that binds what `Ok(name)`, `Some(name)` or `Err(name)` would.
pub fn unwrapping(pattern: &Pat, value: &Expr, source: &str) -> String {
    let Pat::TupleStruct(variant) = pattern else { return String::new() };
    let method = match &*code::name_of(&variant.path) {
        "Ok" | "Some" => "unwrap()",
        "Err" => "err().unwrap()",
        _ => return String::new(),
    };
    format!("let {} = {}.{method};", code::of(&variant.elems, source), code::operand(code::of(value, source)))
}

/// Whether a method tells less of its receiver than the receiver itself does.
pub fn only_unwraps(method: &str) -> bool {
    matches!(
        method,
        "unwrap"
            | "unwrap_err"
            | "expect"
            | "expect_err"
            | "is_ok"
            | "is_err"
            | "is_some"
            | "is_none"
            | "abs"
    )
}

/// Whether this makes a value of a generic type without saying which.
pub fn may_lack_a_type(value: &str, index: &Source) -> bool {
    let Some((owner, _)) = value.split_once("::").filter(|_| !value.contains("::<")) else {
        return value == "vec![]";
    };
    match index.types.iter().find(|it| it.name == owner).map(|it| &it.content) {
        Some(Item::Struct(item)) => item.generics.type_params().next().is_some(),
        Some(_) => false,
        None => owner != "String" && !owner.starts_with("Mock"),
    }
}
