//! Moves values into variables and out of them, so that a test shows the one that matters.

use crate::{
    search::{
        Snippet, Source, Statement, code,
        source::{Function, Scope},
    },
    suggest::name::{callee, slug},
};
use syn::{Expr, Pat, Stmt, spanned::Spanned, visit::Visit};

/// rustfmt spreads a longer call over many lines.
const LONGEST_CALL: usize = 72;
const LONGEST_COUNTED: usize = 8;

/// `None` if it reads best as it is.
pub fn improved(snippet: &Snippet, home: &Scope, source: &Source) -> Option<Snippet> {
    let mut best = snippet.clone();
    for code in best.setup.iter_mut().map(|it| &mut it.code).chain([&mut best.subject]) {
        *code = with_helpers(code, home, source);
    }
    let mut best = on_one_line(&best).or_else(|| with_named_argument(&best, source)).unwrap_or(best);
    name_receiver(&mut best, source);
    for code in best.setup.iter_mut().map(|it| &mut it.code).chain([&mut best.subject]) {
        *code = with_lengths_told(code);
    }
    // The search cannot know that the value has the `Debug` which this needs.
    best.subject = best.subject.replace(".err().unwrap()", ".unwrap_err()");
    Some(best).filter(|it| it != snippet)
}

/// A collection that stays empty has no step to give it a type.
pub fn with_type(definition: &str, open_type: &str) -> Option<String> {
    let (variable, value) = definition.split_once(" = ").filter(|(variable, _)| !variable.contains(':'))?;
    let (path, arguments) = open_type.split_once('<')?;
    let name = path.rsplit("::").next()?;
    let arguments = code::substituted(arguments, &[("_".into(), "i32".into())]);
    Some(format!("{variable}: {name}<{arguments} = {value}"))
}

/// Without its variables, if each is used once and the call stays short.
fn on_one_line(snippet: &Snippet) -> Option<Snippet> {
    let (mut short, mut items) = (snippet.clone(), Vec::new());
    while let Some(step) = short.setup.pop() {
        let Ok(Stmt::Local(local)) = syn::parse_str(&step.code) else {
            items.insert(0, Some(step).filter(|it| it.code.starts_with("fn "))?);
            continue;
        };
        let Pat::Ident(variable) = &local.pat else { return None };
        let (name, value) = (variable.ident.to_string(), code::of(&local.init.as_ref()?.expr, &step.code));
        let words = code::words(&short.subject);
        let mut uses = words.iter().filter(|it| it.name == name && !it.is_member && it.qualifier.is_none());
        let only_use = uses.next().filter(|_| uses.next().is_none())?;
        if variable.mutability.is_some() || value.contains(['{', '|']) || value.contains(".await") {
            return None;
        }
        let is_receiver = short.subject[only_use.bytes.end..].starts_with('.');
        short.subject = match variable.by_ref {
            Some(_) if short.subject == format!("*{name}") => value.into(),
            Some(_) if !is_receiver => code::substituted(&short.subject, &[(name, format!("&{value}"))]),
            _ => code::substituted(&short.subject, &[(name, value.into())]),
        };
    }
    let is_short = short.subject.len() <= LONGEST_CALL && !short.subject.contains(".await");
    (is_short && snippet.cleanup.is_empty()).then_some(Snippet { setup: items, ..short })
}

/// With a variable for the argument that spells out a struct, named after its parameter.
fn with_named_argument(snippet: &Snippet, source: &Source) -> Option<Snippet> {
    let mut named = snippet.clone();
    let is_in_subject = callee(&snippet.subject).is_some();
    let position = if is_in_subject { named.setup.len() } else { named.setup.len().checked_sub(1)? };
    let code = if is_in_subject { &mut named.subject } else { &mut named.setup[position].code };
    let statement = format!("{};", code.trim_end_matches(';'));
    let called = callee(&statement).filter(|_| statement.len() > LONGEST_CALL)?.name;
    let mut arguments = Arguments { called, found: Vec::new() };
    arguments.visit_stmt(&syn::parse_str(&statement).ok()?);
    let mut functions = source.named(called).map(|it| it.parameters());
    let parameters = functions.find(|it| it.len() == arguments.found.len())?;
    let (mut edits, mut definitions) = (Vec::new(), Vec::new());
    for ((name, _), argument) in parameters.into_iter().zip(&arguments.found) {
        let value = without_wrapping(argument);
        let text = code::of(value, &statement);
        let others = snippet.on_one_line().replacen(text, "", 1);
        let is_free = !name.is_empty() && !code::free_names(&others).contains(&name);
        if text.contains('{') && is_free {
            definitions.push(Statement::fixed(format!("let {name} = {text};")));
            edits.push((value.span().byte_range(), name));
        }
    }
    *code = code::edited(code, edits);
    named.setup.splice(position..position, definitions);
    Some(named)
}

/// With `version("1.0")` for `"1.0".parse::<Version>().unwrap()`, if the tests nearby have such a helper.
fn with_helpers(code: &str, home: &Scope, source: &Source) -> String {
    let is_used_nearby = |helper: &&Function| {
        let mut tests = source.functions.iter().filter(|it| it.is_test && it.scope == *home);
        tests.any(|test| code::calls(&test.body, &helper.name))
    };
    let helpers = source.functions.iter().filter(|it| it.scope.test_only && it.scope.krate == home.krate);
    let mut code = code.to_owned();
    for helper in helpers.filter(|it| only_parses(it)).filter(is_used_nearby) {
        for literal in code::literals(&code) {
            let text = quote::ToTokens::to_token_stream(&literal).to_string();
            for spelling in ways_to_parse(&text, &helper.result().name) {
                code = code.replace(&spelling, &format!("{}({text})", helper.name));
            }
        }
    }
    code
}

fn only_parses(helper: &Function) -> bool {
    let [(text, _)] = &helper.parameters()[..] else { return false };
    let body = helper.body.trim_matches(['{', '}']).trim();
    body == format!("{text}.parse().unwrap()")
        || ways_to_parse(text, &helper.result().name).contains(&body.into())
}

fn ways_to_parse(text: &str, type_name: &str) -> [String; 2] {
    [format!("{text}.parse::<{type_name}>().unwrap()"), format!("{type_name}::parse({text}).unwrap()")]
}

/// With `"a".repeat(65)` for a text whose letters nobody would count.
fn with_lengths_told(code: &str) -> String {
    let mut code = code.to_owned();
    for literal in code::literals(&code) {
        let syn::Lit::Str(text) = literal else { continue };
        let text = text.value();
        if text.len() > LONGEST_COUNTED && text.bytes().all(|it| it == b'a') {
            let repeated = format!("\"a\".repeat({})", text.len());
            for owning in [".to_string()", ".to_owned()", ".into()"] {
                code = code.replace(&format!("{text:?}{owning}"), &repeated);
            }
            code = code.replace(&format!("{text:?}."), &format!("{repeated}."));
            code = code.replace(&format!("{text:?}"), &format!("&{repeated}"));
        }
    }
    code
}

/// Gives a variable to a struct that the subject spells out before it calls a method on it.
fn name_receiver(snippet: &mut Snippet, source: &Source) -> Option<()> {
    let (mut value, mut method) = (syn::parse_str(&snippet.subject).ok()?, None);
    let literal = loop {
        value = match value {
            Expr::MethodCall(call) => {
                method = Some(call.method.to_string());
                *call.receiver
            }
            Expr::Await(it) => *it.base,
            Expr::Field(it) => *it.base,
            Expr::Struct(it) => break it,
            _ => return None,
        }
    };
    let rest = snippet.subject[literal.span().byte_range().end..].to_owned();
    let name = slug(&code::owner_in(&literal.path).unwrap_or(code::name_of(&literal.path)))?;
    if code::free_names(&rest).contains(&name) || syn::parse_str::<syn::Ident>(&name).is_err() {
        return None;
    }
    let keyword = if source.named(&method?).any(|it| it.changes_receiver()) { "let mut" } else { "let" };
    let definition = format!("{keyword} {name} = {};", code::of(&literal, &snippet.subject));
    snippet.setup.push(Statement::fixed(definition));
    snippet.subject = name + &rest;
    Some(())
}

/// The `coupon` of `Some(&coupon)`.
fn without_wrapping(argument: &Expr) -> &Expr {
    match argument {
        Expr::Reference(it) if it.mutability.is_none() => without_wrapping(&it.expr),
        Expr::Call(call) if matches!(&*call.func, Expr::Path(it) if it.path.is_ident("Some")) => {
            call.args.first().map_or(argument, without_wrapping)
        }
        _ => argument,
    }
}

/// Those of the outermost call of a name.
struct Arguments<'a> {
    called: &'a str,
    found: Vec<Expr>,
}

impl Visit<'_> for Arguments<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::MethodCall(call) if call.method == self.called => self.found.extend(call.args.clone()),
            Expr::Call(call) if matches!(&*call.func, Expr::Path(it) if code::name_of(&it.path) == self.called) =>
            {
                self.found.extend(call.args.clone());
            }
            Expr::Closure(_) | Expr::Async(_) => {}
            _ => syn::visit::visit_expr(self, expression),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn laid_out(steps: &[&str], subject: &str) -> Option<String> {
        let source = Source::of_library(
            r#"pub fn quote(customer: &C, lines: &[Line], coupon: Option<&K>) {}
            #[cfg(test)] fn sku(text: &str) -> Sku { text.parse().unwrap() }
            #[test] fn it() { sku("MUG"); }"#,
        );
        let home = &source.named("it").next().unwrap().scope;
        let setup = steps.iter().map(|it| Statement::fixed(it.to_string())).collect();
        improved(&Snippet { setup, subject: subject.into(), cleanup: vec![] }, home, &source)
            .map(|it| it.on_one_line())
    }

    #[test]
    fn an_empty_collection_holds_numbers() {
        let typed = with_type("let mut map = Map::new();", "map::Map<std::string::String, _>").unwrap();
        assert_eq!(typed, "let mut map: Map<std::string::String, i32> = Map::new();");
        assert_eq!(with_type(&typed, "Map<_, _>"), None);
    }

    #[test]
    fn a_short_call_needs_no_variables() {
        let steps = ["let ref r = req(\"1\");", "let parsed = version(\"2\");"];
        assert_eq!(laid_out(&steps, "r.matches(&parsed)").unwrap(), "req(\"1\").matches(&version(\"2\"))");
        assert_eq!(laid_out(&steps, "r.matches(&parsed, &parsed)"), None);
        assert_eq!(laid_out(&["let mut s = S::new();"], "s.pop()"), None);
    }

    #[test]
    fn a_text_is_parsed_by_the_tests_own_helper() {
        let call = r#"swap("A".parse::<Sku>().unwrap(), Sku::parse("B").unwrap(), "C".parse::<Sku>())"#;
        assert_eq!(laid_out(&[], call).unwrap(), r#"swap(sku("A"), sku("B"), "C".parse::<Sku>())"#);
    }

    #[test]
    fn a_long_text_tells_its_length() {
        let call = format!("f({0:?}, {0:?}.to_string())", "a".repeat(65));
        assert_eq!(laid_out(&[], &call).unwrap(), r#"f(&"a".repeat(65), "a".repeat(65))"#);
    }

    #[test]
    fn a_struct_that_is_called_on_gets_the_name_of_its_type() {
        let laid_out = laid_out(&[], "PricePlan { seats: 1, ..team() }.charge(4).unwrap()").unwrap();
        assert_eq!(
            laid_out,
            "let price_plan = PricePlan { seats: 1, ..team() }; price_plan.charge(4).unwrap()"
        );
    }

    #[test]
    fn a_struct_in_a_long_call_gets_the_name_of_its_parameter() {
        let call = "quote(&customer(Tier::Standard), &[Line { quantity: 9, ..line(100) }], None).unwrap()";
        let expected = "let lines = [Line { quantity: 9, ..line(100) }]; \
                        let q = quote(&customer(Tier::Standard), &lines, None).unwrap(); q.total";
        assert_eq!(laid_out(&[&format!("let q = {call};")], "q.total").unwrap(), expected);
    }
}
