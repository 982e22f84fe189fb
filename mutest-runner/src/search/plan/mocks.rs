//! Varies a test's mockall mocks. A test seldom checks all their arguments, or has each of their calls fail.

use super::{Outline, api::Api, draft::Draft, places::Origin, slice};
use crate::search::{
    code,
    sketch::{Snippet, Statement},
    source::{Scope, Source, Ty, Variables, nearest},
};
use quote::ToTokens;
use syn::{Block, Expr, FnArg, Item, Pat, ReturnType, Signature, Stmt, TraitItem, spanned::Spanned};

/// Of a test's mocks, for each way of varying them.
const MOST_METHODS: usize = 6;
const CHANNEL: &str = "let (sent, calls) = std::sync::mpsc::channel();";
const CALLS: &str = "calls.try_iter().collect::<Vec<_>>()";

/// One method of a mock that a variable of the test holds.
struct Method<'a> {
    variable: String,
    signature: &'a Signature,
    /// The position of the statement that makes the mock.
    made_at: usize,
}

impl Method<'_> {
    fn expectation(&self) -> String {
        format!("{}.expect_{}()", self.variable, self.signature.ident)
    }

    /// Each with whether it is a reference.
    fn parameters(&self) -> Vec<(String, bool)> {
        let describe = |(at, input): (usize, &FnArg)| {
            let FnArg::Typed(input) = input else { return None };
            let name =
                if let Pat::Ident(it) = &*input.pat { it.ident.to_string() } else { format!("value_{at}") };
            Some((name, matches!(*input.ty, syn::Type::Reference(_))))
        };
        self.signature.inputs.iter().enumerate().filter_map(describe).collect()
    }

    fn answering(&self, answer: &str) -> String {
        let ignored = vec!["_"; self.parameters().len()].join(", ");
        format!("{}.returning(|{ignored}| {answer});", self.expectation())
    }

    /// An error that it can give. The draft gets the imports for that.
    fn error(&self, draft: &mut Draft) -> Option<String> {
        let ReturnType::Type(_, written) = &self.signature.output else { return None };
        let (result, source) = (Ty::of(written), draft.api.source);
        if result.name != "Result" {
            return None;
        }
        let path = written.to_token_stream().to_string();
        if path.contains("io ::") {
            return Some(r#"std::io::Error::other("failed")"#.into());
        }
        let alias = match nearest(&source.types, "Result", &draft.home).map(|it| &it.content) {
            Some(Item::Type(alias)) if !path.contains("anyhow") => Ty::of(&alias.ty),
            _ => Ty::default(),
        };
        let error = result.arguments.get(1).or(alias.arguments.get(1));
        if let Some(own) = error.filter(|it| source.definition(it, &draft.home).is_some()) {
            return draft.of_each_kind(own).into_iter().min_by_key(String::len);
        }
        let is_anyhow = error.is_none_or(|it| it.name == "Error") && source.says("anyhow");
        Some(if is_anyhow { r#"anyhow::anyhow!("failed")"# } else { r#""failed".into()"# }.into())
    }

    /// `None` if it has to give a value.
    fn plain_success(&self) -> Option<&'static str> {
        let ReturnType::Type(_, written) = &self.signature.output else { return Some("()") };
        let result = Ty::of(written);
        let is_unit = result.argument(0) == Ty::new("()", Vec::new());
        (result.name == "Result" && is_unit).then_some("Ok(())")
    }
}

/// The test with an answer for each call that its mocks would refuse, where that needs no value.
pub fn with_all_calls_allowed<'a>(test: &Origin<'a>, source: &Source) -> Option<Origin<'a>> {
    let block: Block = syn::parse_str(&test.body).ok()?;
    let allowance = |method: &Method| {
        let is_expected = code::on_one_line(&test.body).contains(&method.expectation());
        let answer = method.plain_success().filter(|_| !is_expected)?;
        let end = block.stmts[method.made_at].span().byte_range().end;
        Some((end..end, format!(" {}", method.answering(answer))))
    };
    let methods = methods(&block, &test.body, &test.place.scope, source);
    let added = Vec::from_iter(methods.iter().filter_map(allowance));
    (!added.is_empty()).then(|| test.with_body(code::edited(&test.body, added)))
}

/// The test with one expected call failing, for each that can.
pub fn with_a_call_failing<'a>(test: &Origin<'a>, api: &'a Api<'a>) -> Vec<Origin<'a>> {
    let Ok(block) = syn::parse_str::<Block>(&test.body) else { return Vec::new() };
    let statements = Vec::from_iter(block.stmts.iter().map(|it| code::on_one_line(code::of(it, &test.body))));
    let failing = |method: &Method| {
        let at = statements.iter().position(|it| it.starts_with(&method.expectation()))?;
        let mut draft = Draft::in_one_expression(api, &test.place.scope);
        let error = method.error(&mut draft)?;
        let imports = String::from_iter(draft.imports);
        // The calls after a failure do not come.
        let mut statements =
            Vec::from_iter(statements.iter().map(|it| it.replace(".times(1)", "").replace(".once()", "")));
        statements[at] = method.answering(&format!("Err({error})"));
        Some(test.with_body(format!("{{ {imports} {} }}", statements.join(" "))))
    };
    let methods = methods(&block, &test.body, &test.place.scope, api.source);
    methods.iter().filter_map(failing).take(MOST_METHODS).collect()
}

/// The method whose calls a snippet gives, if it is one of those that watch them.
pub fn watched_method(snippet: &Snippet) -> Option<&str> {
    let telling = snippet
        .setup
        .iter()
        .find(|it| it.code.contains("sent.send("))
        .filter(|_| snippet.subject == CALLS)?;
    telling.code.split_once(".expect_")?.1.split('(').next()
}

/// For each method that the test answers with a closure, its steps and then the arguments of those calls.
pub fn watching_arguments(test: &Origin, source: &Source) -> Vec<Outline> {
    let Ok(block) = syn::parse_str::<Block>(&test.body) else { return Vec::new() };
    let steps = slice::all_steps(&test.body);
    let watch = |method: &Method| {
        let at = steps.iter().position(|step| step.code.starts_with(&method.expectation()))?;
        let telling = telling(method, &steps[at].code)?;
        let mut setup = steps.clone();
        setup.splice(at..=at, [CHANNEL.into(), telling].map(Statement::fixed));
        Some(Outline::of(Snippet { setup, subject: CALLS.into(), cleanup: Vec::new() }, true))
    };
    let methods = methods(&block, &test.body, &test.place.scope, source);
    methods.iter().filter_map(watch).take(MOST_METHODS).collect()
}

fn methods<'a>(block: &Block, body: &str, scope: &Scope, source: &'a Source) -> Vec<Method<'a>> {
    let (mut variables, mut methods) = (Variables::new(), Vec::new());
    for (made_at, statement) in block.stmts.iter().enumerate() {
        source.bind(statement, &mut variables, scope);
        let Stmt::Local(syn::Local { pat: Pat::Ident(name), init: Some(init), .. }) = statement else {
            continue;
        };
        let by_helper = variables.last().map(|(_, ty)| &*ty.name).filter(|it| !it.is_empty());
        let type_name = by_helper.or(code::of(&init.expr, body).split("::").next());
        let mocked = type_name.and_then(|it| nearest(&source.types, it.strip_prefix("Mock")?, scope));
        let Some(Item::Trait(mocked)) = mocked.map(|it| &it.content).filter(|_| name.mutability.is_some())
        else {
            continue;
        };
        for member in &mocked.items {
            if let TraitItem::Fn(syn::TraitItemFn { sig: signature, .. }) = member
                && signature.receiver().is_some()
                && signature.generics.type_params().next().is_none()
            {
                methods.push(Method { variable: name.ident.to_string(), signature, made_at });
            }
        }
    }
    methods
}

/// An expectation that takes any calls, answers as the written one does, and sends their arguments.
fn telling(method: &Method, written: &str) -> Option<String> {
    let Ok(Stmt::Expr(Expr::MethodCall(call), _)) = syn::parse_str(written) else { return None };
    let Some(Expr::Closure(answer)) = call.args.first().filter(|_| call.method == "returning") else {
        return None;
    };
    let (mut names, mut values) = (Vec::new(), Vec::new());
    for (pattern, (declared, is_reference)) in answer.inputs.iter().zip(method.parameters()) {
        let (name, is_used) = match pattern {
            Pat::Wild(_) => (declared, false),
            Pat::Ident(it) => (it.ident.to_string(), true),
            _ => return None,
        };
        values.push(if is_reference || is_used { format!("{name}.to_owned()") } else { name.clone() });
        names.push(name);
    }
    let sent = match &values[..] {
        [] => return None,
        [only] => only.clone(),
        all => format!("({})", all.join(", ")),
    };
    let (names, answer) = (names.join(", "), code::of(&answer.body, written));
    Some(format!(
        "{}.returning(move |{names}| {{ sent.send({sent}).unwrap(); {answer} }});",
        method.expectation()
    ))
}

#[test]
fn a_mock_takes_every_call_and_tells_its_arguments() {
    let source = Source::of_library(
        "pub enum E { Full }
        trait Store {
            fn find(&self) -> u8;
            fn put(&self, key: &str, cents: u8) -> Result<(), E>;
            fn lock(&self, id: u8);
        }
        #[test] fn pays() {
            let mut store = MockStore::new();
            store.expect_put().times(1).returning(|_, _| Ok(()));
            assert!(pay(&store, 7).is_ok());
        }",
    );
    let test = super::Places::of(&source, None).tests().remove(0);
    let lenient = with_all_calls_allowed(&test, &source).unwrap();
    let codes = Vec::from_iter(watching_arguments(&lenient, &source).iter().map(Outline::code));
    let watching_put = format!(
        "let mut store = MockStore::new(); store.expect_lock().returning(|_| ()); {CHANNEL} \
         store.expect_put().returning(move |key, cents| {{ sent.send((key.to_owned(), cents)).unwrap(); Ok(()) }}); \
         let _ = pay(&store, 7); {CALLS} "
    );
    assert_eq!((codes.len(), &codes[0]), (2, &watching_put));
    assert!(with_all_calls_allowed(&lenient, &source).is_none());
    let api = Api::new(&source, &[]);
    let [failing] = &with_a_call_failing(&lenient, &api)[..] else { panic!("not one") };
    assert!(failing.body.contains("store.expect_put().returning(|_, _| Err(E::Full));"), "{}", failing.body);
}
