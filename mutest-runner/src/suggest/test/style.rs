//! How the tests beside a new one are written.

use crate::{
    search::{
        Snippet, Source, code,
        source::{Function, Scope},
    },
    suggest::name::{callee, slug},
};
use syn::{Expr, Pat, Stmt};

/// By so many, the assertions in one order must outnumber those in the other.
const LEAST_HABIT: i32 = 3;

#[derive(Clone, Default)]
pub struct Style {
    /// For a variable that holds what the subject gives, or what it has in its `Ok`.
    pub variable: String,
    /// One did not compile.
    pub has_no_variable: bool,
    /// The names into which they take the subject's tuple apart. One that is never used is empty.
    pub parts: Vec<String>,
    /// They write `assert_eq!(expected, actual)`.
    pub expects_first: bool,
    /// Their macro for comparing floats.
    pub nearly_equal: Option<String>,
    /// All of their code.
    code: String,
}

impl Style {
    pub fn of(snippet: &Snippet, home: &Scope, source: &Source) -> Self {
        let tests = Vec::from_iter(source.functions.iter().filter(|it| it.is_test && it.scope == *home));
        let mut style = Self { code: tests.iter().map(|it| &*it.body).collect(), ..Self::default() };
        let mut variable = None;
        let mut first_by = 0;
        for test in &tests {
            for statement in syn::parse_str::<syn::Block>(&test.body).map(|it| it.stmts).unwrap_or_default() {
                first_by += side_of_expected(&statement);
                match pattern_for(snippet, &statement, test) {
                    Some(Pat::Tuple(names)) => style.learn_parts(names),
                    Some(Pat::Ident(name)) => variable = variable.or(Some(name.ident.to_string())),
                    _ => {}
                }
            }
        }
        let code = snippet.on_one_line();
        let is_free = |name: &String| {
            !code::words(&code).iter().any(|it| it.name == name) && syn::parse_str::<syn::Ident>(name).is_ok()
        };
        let mut names = variable.into_iter().chain(name_of_type(snippet, source));
        style.variable = names.find(is_free).unwrap_or("result".into());
        // A variable that the call uses up may lend its name.
        let is_used_up = |name: &String| snippet.subject.contains(&format!(" {name})"));
        style.parts.iter_mut().filter(|it| !is_free(it) && !is_used_up(it)).for_each(String::clear);
        style.expects_first = first_by >= LEAST_HABIT;
        let mut macros = source.macros.iter().filter(|it| it.scope == *home && it.content.contains(".abs()"));
        style.nearly_equal = macros.next().map(|it| it.name.clone());
        style
    }

    fn learn_parts(&mut self, names: &syn::PatTuple) {
        self.parts.resize(names.elems.len(), String::new());
        for (known, name) in self.parts.iter_mut().zip(&names.elems) {
            if let Pat::Ident(name) = name
                && known.is_empty()
            {
                *known = name.ident.to_string();
            }
        }
    }

    /// How often they look at a field of this name.
    pub fn uses_of(&self, field: &str) -> usize {
        self.code.matches(&format!(".{field}")).count()
    }
}

/// The pattern of a `let` that makes the same call as the subject.
fn pattern_for<'a>(snippet: &Snippet, statement: &'a Stmt, test: &Function) -> Option<&'a Pat> {
    let Stmt::Local(local) = statement else { return None };
    let value = code::of(&local.init.as_ref()?.expr, &test.body);
    let is_same = callee(value)?.name == callee(&snippet.subject)?.name && !value.contains("_err(");
    (is_same && is_whole(snippet)).then_some(&local.pat)
}

/// 1 if it compares with a literal on the left, and -1 if with one on the right.
fn side_of_expected(statement: &Stmt) -> i32 {
    let Stmt::Macro(call) = statement else { return 0 };
    match &code::arguments(&call.mac)[..] {
        _ if !call.mac.path.is_ident("assert_eq") => 0,
        [_, Expr::Lit(_), ..] => -1,
        [Expr::Lit(_), ..] => 1,
        _ => 0,
    }
}

/// The subject is what its last call gives, and not a text or a list that is made of that.
fn is_whole(snippet: &Snippet) -> bool {
    !code::is_binary(&snippet.subject)
        && !snippet.subject.ends_with("to_string()")
        && !["collect", "format!"].iter().any(|it| snippet.subject.contains(it))
}

fn name_of_type(snippet: &Snippet, source: &Source) -> Option<String> {
    let called = callee(&snippet.subject).filter(|_| is_whole(snippet))?;
    let is_meant =
        |it: &&Function| called.qualifier.is_none_or(|owner| it.owner_name().is_none_or(|it| it == owner));
    let result = source
        .named(called.name)
        .filter(|_| called.name != "parse" || !called.is_member)
        .find(is_meant)?
        .result();
    let ty = if ["Result", "Option"].contains(&&*result.name) { result.argument(0) } else { result };
    slug(&ty.name).filter(|_| ty.name == "Response" || source.types.iter().any(|own| own.name == ty.name))
}
