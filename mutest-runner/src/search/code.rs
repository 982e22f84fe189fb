//! Small pieces of Rust as text, which keeps the spelling and spacing that their author chose.

use proc_macro2::{Literal, TokenStream, TokenTree};
use std::{collections::BTreeSet, ops::Range};
use syn::{Expr, Macro, Stmt, Token, punctuated::Punctuated, spanned::Spanned, visit::Visit};

/// The text of a node that was parsed from `source`.
pub fn of<'a>(node: &impl Spanned, source: &'a str) -> &'a str {
    source.get(node.span().byte_range()).unwrap_or_default()
}

/// Frees the copy that the lexer keeps of all that this thread has parsed. Nodes from before stay whole,
/// but may no longer be asked for their place.
pub fn forget_parsed() {
    proc_macro2::extra::invalidate_current_thread_spans();
}

/// Every token and bracket, without comments. Text that is not Rust has none.
fn tokens(code: &str) -> Vec<Range<usize>> {
    fn collect(stream: TokenStream, found: &mut Vec<Range<usize>>) {
        for tree in stream {
            let TokenTree::Group(group) = tree else {
                found.push(tree.span().byte_range());
                continue;
            };
            found.push(group.span_open().byte_range());
            collect(group.stream(), found);
            found.push(group.span_close().byte_range());
        }
    }
    let mut found = Vec::new();
    collect(code.parse().unwrap_or_default(), &mut found);
    // A doc comment is lexed as an attribute, whose tokens all lie within it.
    let mut comment_end = 0;
    found.retain(|bytes| {
        if code.get(bytes.clone()).is_some_and(|text| text.starts_with("//") || text.starts_with("/*")) {
            comment_end = bytes.end;
        }
        bytes.start >= comment_end && code.get(bytes.clone()).is_some()
    });
    found
}

/// An identifier, with what stands before it.
pub struct Word<'a> {
    pub name: &'a str,
    pub bytes: Range<usize>,
    pub is_member: bool,
    /// The `Cart` of `Cart::new`.
    pub qualifier: Option<&'a str>,
}

pub fn words(code: &str) -> Vec<Word<'_>> {
    let is_identifier = |text: &str| {
        text.starts_with(|it: char| it.is_alphabetic() || it == '_') && !text.ends_with(['"', '\'', '#'])
    };
    let tokens = tokens(code);
    let word = |(index, bytes): (usize, &Range<usize>)| {
        let before = |steps: usize| index.checked_sub(steps).map_or("", |at| &code[tokens[at].clone()]);
        is_identifier(&code[bytes.clone()]).then(|| Word {
            name: &code[bytes.clone()],
            bytes: bytes.clone(),
            is_member: before(1) == "." && before(2) != ".",
            qualifier: (before(1) == ":" && before(2) == ":").then(|| before(3)),
        })
    };
    tokens.iter().enumerate().filter_map(word).collect()
}

/// The names that the code takes from its scope, including those inside format strings.
pub fn free_names(code: &str) -> BTreeSet<String> {
    let words = words(code).into_iter().filter(|word| !word.is_member && word.qualifier.is_none());
    let formatted = code.split('{').skip(1).filter_map(|rest| Some(rest.split_once(['}', ':'])?.0));
    words.map(|word| word.name).chain(formatted).map(Into::into).collect()
}

/// Whether the code calls a free function or a closure of this name.
pub fn calls(code: &str, name: &str) -> bool {
    let is_bare = |word: &Word| word.name == name && !word.is_member && word.qualifier.is_none();
    words(code).iter().any(|word| is_bare(word) && code[word.bytes.end..].starts_with('('))
}

pub fn literals(code: &str) -> Vec<syn::Lit> {
    let is_literal = |text: &&str| {
        text.starts_with(|it: char| it.is_ascii_digit()) || text.len() > 1 && text.ends_with(['"', '\'', '#'])
    };
    tokens(code).into_iter().map(|bytes| &code[bytes]).filter(is_literal).flat_map(syn::parse_str).collect()
}

pub fn length_of_literals(code: &str) -> usize {
    literals(code).iter().map(|it| quote::ToTokens::to_token_stream(it).to_string().len()).sum()
}

pub fn numbers(code: &str) -> Vec<f64> {
    let number = |literal| match literal {
        syn::Lit::Int(number) => number.base10_parse().ok(),
        syn::Lit::Float(number) => number.base10_parse().ok(),
        _ => None,
    };
    literals(code).into_iter().filter_map(number).collect()
}

/// Whether an expression names a place, which may not be moved out of.
pub fn is_place(code: &str) -> bool {
    matches!(
        syn::parse_str(code),
        Ok(Expr::Field(_) | Expr::Index(_) | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), .. }))
    )
}

pub fn is_binary(code: &str) -> bool {
    matches!(syn::parse_str(code), Ok(Expr::Binary(_)))
}

pub fn on_one_line(code: &str) -> String {
    let (mut line, mut passed) = (String::new(), 0);
    for bytes in tokens(code) {
        let (gap, token) = (&code[passed.min(bytes.start)..bytes.start], &code[bytes.clone()]);
        if gap.contains('\n') && matches!(token, ")" | "]") && line.ends_with(',') {
            line.pop();
        }
        let hugs = line.is_empty() || line.ends_with(['(', '[']) || matches!(token, ")" | "]" | ".");
        line.extend((!gap.is_empty() && !hugs).then_some(' '));
        match token.contains('\n').then(|| syn::parse_str(token)) {
            Some(Ok(syn::Lit::Str(text))) => line += &Literal::string(&text.value()).to_string(),
            _ => line += token,
        }
        passed = bytes.end;
    }
    line
}

/// Of edits that overlap, the one that starts first is made.
pub fn edited(code: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(bytes, _)| bytes.start);
    let (mut text, mut passed) = (String::new(), 0);
    for (bytes, new) in edits {
        if bytes.start >= passed {
            text.extend([&code[passed..bytes.start], &new]);
            passed = bytes.end;
        }
    }
    text + &code[passed..]
}

/// Puts arguments in the place of parameters, which in a macro start with `$`.
pub fn substituted(code: &str, arguments: &[(String, String)]) -> String {
    let edit = |word: Word| {
        let start = word.bytes.start - usize::from(code[..word.bytes.start].ends_with('$'));
        let (_, argument) = arguments.iter().find(|(name, _)| *name == code[start..word.bytes.end])?;
        let (before, after) = (code[..start].trim_end(), code[word.bytes.end..].trim_start());
        let is_bare = !word.is_member && word.qualifier.is_none() && !after.starts_with(['(', ':']);
        let stands_alone = before.ends_with(['(', ',', '=', '[']) || before.ends_with(" in");
        let new = match stands_alone && after.starts_with([')', ',', ';', ']', '{']) {
            true => argument.clone(),
            false => operand(argument),
        };
        (is_bare || start < word.bytes.start).then_some((start..word.bytes.end, new))
    };
    edited(code, words(code).into_iter().filter_map(edit).collect())
}

/// In parentheses, unless it binds as tightly as a method call.
pub fn operand(code: &str) -> String {
    use Expr::*;
    match syn::parse_str(code) {
        Ok(
            Array(_) | Await(_) | Struct(_) | Call(_) | Field(_) | Index(_) | Lit(_) | Macro(_)
            | MethodCall(_) | Paren(_) | Path(_) | Tuple(_),
        )
        | Err(_) => code.into(),
        Ok(_) => format!("({code})"),
    }
}

/// With `.unwrap()` for each `?`, since a test returns nothing.
pub fn without_question_marks(code: &str) -> String {
    let marks = tokens(code).into_iter().filter(|bytes| &code[bytes.clone()] == "?");
    edited(code, marks.map(|bytes| (bytes, ".unwrap()".into())).collect())
}

pub fn name_of(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// The `Cart` of `shop::Cart::new`.
pub fn owner_in(path: &syn::Path) -> Option<String> {
    let owner = path.segments.iter().rev().nth(1)?.ident.to_string();
    owner.starts_with(char::is_uppercase).then_some(owner)
}

/// The variables that a `let` binds, or the name of an item.
pub fn defined_by(statement: &Stmt) -> Vec<String> {
    use syn::Item::*;
    struct Names(Vec<String>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            self.0.push(pattern.ident.to_string());
        }
    }
    let name = match statement {
        Stmt::Local(local) => {
            let mut names = Names(Vec::new());
            names.visit_pat(&local.pat);
            return names.0;
        }
        Stmt::Item(Const(item)) => &item.ident,
        Stmt::Item(Static(item)) => &item.ident,
        Stmt::Item(Fn(item)) => &item.sig.ident,
        Stmt::Item(Struct(item)) => &item.ident,
        Stmt::Item(Enum(item)) => &item.ident,
        Stmt::Item(Type(item)) => &item.ident,
        _ => return Vec::new(),
    };
    vec![name.to_string()]
}

/// A macro call's arguments, as far as they are expressions.
pub fn arguments(call: &Macro) -> Vec<Expr> {
    let leading = |input: syn::parse::ParseStream| {
        let mut found = Punctuated::<Expr, Token![,]>::new();
        while let Ok(argument) = input.fork().parse::<Expr>().and_then(|_| input.parse()) {
            found.push(argument);
            if input.parse::<Token![,]>().is_err() && input.parse::<Token![;]>().is_err() {
                break;
            }
        }
        input.parse::<TokenStream>().map(|_| Vec::from_iter(found))
    };
    call.parse_body_with(leading).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_fits_one_line_and_means_the_same() {
        let code = "let a = f( // why\n    \"x\n y\",\n)\n    .g(1,  2);";
        assert_eq!(on_one_line(code), r#"let a = f("x\n y").g(1, 2);"#);
    }

    #[test]
    fn what_is_forgotten_takes_no_room_and_its_nodes_stay_whole() {
        // A span's debug text is its place among all that the lexer keeps.
        let next_place = || format!("{:?}", "x".parse::<TokenStream>().unwrap());
        let at_start = next_place();
        let kept: syn::Path = syn::parse_str("shop::Cart::new").unwrap();
        assert_ne!(next_place(), at_start);
        forget_parsed();
        assert_eq!(next_place(), at_start);
        assert_eq!(owner_in(&kept).as_deref(), Some("Cart"));
    }

    #[test]
    fn an_argument_keeps_its_grouping_and_leaves_members_alone() {
        let arguments = [("a".to_owned(), "1 + 2".to_owned()), ("$b".into(), "x".into())];
        assert_eq!(
            substituted("f(a, a * $b, b, y.a, a())", &arguments),
            "f(1 + 2, (1 + 2) * x, b, y.a, a())"
        );
    }
}
