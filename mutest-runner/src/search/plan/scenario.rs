//! Takes a whole test as a story: any of its steps may go, other calls may follow, and anything that is then
//! at hand may be looked at. As long as its steps stay, what is found is one more assertion in that test.

use super::{Outline, Subject, api::Api, draft::Draft, inline, operands::Reader, places::Origin, slice};
use crate::search::{
    code,
    sketch::{Extension, Statement},
    source::{self, Function, Scope, Ty, Variables},
};
use std::collections::BTreeSet;
use syn::{Expr, Stmt, spanned::Spanned};

const MOST_STATEMENTS: usize = 16;
const MOST_METHODS: usize = 12;
const MOST_ACTIONS: usize = 8;
/// A method that takes `&self` and starts with one of these is taken to change nothing.
const QUERIES: [&str; 9] = ["get", "find", "list", "count", "is_", "len", "load", "fetch", "has_"];

struct Story<'a> {
    api: &'a Api<'a>,
    scope: Scope,
    variables: Variables,
    mutable: Vec<String>,
    /// For each type parameter, a literal that the test passes as one.
    generics: Vec<(String, String)>,
    /// A collection has been made that nothing has given a type yet.
    lacks_type: bool,
    /// It starts a task or sleeps.
    waits: bool,
    outline: Outline,
    /// What changes nothing, and so can be asserted at the end of the test.
    queries: Vec<String>,
    commands: Vec<Subject>,
}

/// `distance` tells through how many calls a function reaches what is searched for.
pub fn outlines<'a>(
    test: &Origin,
    api: &'a Api<'a>,
    distance: &dyn Fn(&Function) -> Option<u32>,
) -> Vec<Outline> {
    let Some(function) = test.function.filter(|it| !it.has_attribute("should_panic")) else {
        return Vec::new();
    };
    let body = code::without_question_marks(&test.body);
    let Ok(syn::Block { stmts: mut all, .. }) = syn::parse_str(&body) else { return Vec::new() };
    all.pop_if(|last| code::of(last, &body) == "Ok(())");
    let last_check = all.iter().rposition(|it| code::of(it, &body).contains("assert"));
    let (statements, cleanup) = all.split_at(last_check.map_or(all.len(), |at| at + 1));
    let waits = |it: &Stmt| ["spawn(", "sleep("].iter().any(|word| code::of(it, &body).contains(word));
    let tell = |statements: &[Stmt], is_whole: bool| {
        let mut story = Story::new(api, &test.place.scope);
        (story.outline.is_from_test, story.waits) = (true, statements.iter().any(waits));
        // Without what follows, the two ends of a channel have no type.
        let is_told = |it: &&Stmt| is_whole || !code::of(it, &body).contains("channel(");
        statements.iter().filter(is_told).for_each(|statement| story.statement(statement, &body));
        if story.waits {
            story.keep_last_call();
        } else {
            story.add_methods(distance);
        }
        story.outline.cleanup = cleanup.iter().map(|it| code::on_one_line(code::of(it, &body))).collect();
        let Some(last) = statements.last() else { return Vec::new() };
        let takes_more = is_whole
            && function.body == test.body
            && body[last.span().byte_range().end - 1..].starts_with(';')
            && source::ends_line(&body, last.span());
        story.outline.extends = takes_more.then(|| Extension {
            test: function.name.clone(),
            after_line: function.body_line + last.span().end().line as u32 - 1,
            subjects: 0,
            id: test.id,
        });
        story.finish()
    };
    // What comes before a task or a wait is a story of its own, and a much quicker one.
    let first_wait = statements.iter().position(waits);
    let whole = (statements.len() <= MOST_STATEMENTS).then(|| tell(statements, true));
    whole.into_iter().chain(first_wait.map(|end| tell(&statements[..end], false))).flatten().collect()
}

/// A story that starts from a fresh value of a type that changes behind `&self`, as a repository does.
pub fn about<'a>(
    ty: &Ty,
    home: &Scope,
    api: &'a Api<'a>,
    distance: &dyn Fn(&Function) -> Option<u32>,
) -> Vec<Outline> {
    let (mut story, mut draft) = (Story::new(api, home), Draft::in_one_expression(api, home));
    let Some(value) = draft.of_each_kind(ty).pop().filter(|_| story.is_shared(ty)) else { return Vec::new() };
    draft.is_one_expression = false;
    story.variables.push((draft.variable(value, &ty.name, false), ty.clone()));
    (story.outline.imports, story.outline.setup) = (draft.imports, draft.setup);
    story.add_methods(distance);
    story.finish()
}

impl<'a> Story<'a> {
    fn new(api: &'a Api<'a>, scope: &Scope) -> Self {
        let (variables, mutable, generics, outline, queries, commands) = Default::default();
        Self {
            api,
            scope: scope.clone(),
            variables,
            mutable,
            generics,
            lacks_type: false,
            waits: false,
            outline,
            queries,
            commands,
        }
    }

    fn statement(&mut self, statement: &Stmt, body: &str) {
        let text = code::on_one_line(code::of(statement, body));
        self.note_generics(statement, body);
        match statement {
            Stmt::Macro(call) if code::name_of(&call.mac.path).contains("assert") => {
                self.assertion(&call.mac, body)
            }
            Stmt::Macro(call) if code::name_of(&call.mac.path).contains("print") => {}
            Stmt::Local(local) => {
                let value = local.init.as_ref().map(|it| &*it.expr);
                let has_effect = value.is_some_and(|it| self.has_effect(it, body));
                value.iter().filter(|_| has_effect).for_each(|value| self.command(value, body));
                self.api.source.bind(statement, &mut self.variables, &self.scope);
                let is_untyped = !matches!(local.pat, syn::Pat::Type(_)) && text.starts_with("let mut ");
                let may_lack = |it: &Expr| inline::may_lack_a_type(code::of(it, body), self.api.source);
                self.lacks_type = self.lacks_type && !has_effect || is_untyped && value.is_some_and(may_lack);
                let names = code::defined_by(statement);
                self.mutable.extend(names.iter().filter(|it| text.contains(&format!("mut {it}"))).cloned());
                if !text.contains("temp_dir(")
                    && value.is_some_and(|it| {
                        matches!(it, Expr::Call(_) | Expr::MethodCall(_) | Expr::Await(_) | Expr::Binary(_))
                    })
                {
                    self.queries.extend(names.into_iter().filter(|it| !it.starts_with('_')));
                }
                self.outline.setup.push(Statement { code: text, optional: false, has_effect });
            }
            Stmt::Expr(expression, _) => {
                if self.has_effect(expression, body) {
                    self.command(expression, body);
                }
                let quiet = code::on_one_line(&slice::without_assertions(expression, body));
                self.step(if quiet.ends_with('}') { quiet } else { quiet + ";" });
            }
            _ => self.outline.setup.push(Statement::fixed(text)),
        }
    }

    fn note_generics(&mut self, statement: &Stmt, body: &str) {
        let reader = Reader { source: self.api.source, scope: &self.scope, variables: &self.variables };
        let mut open = reader.of_statement(statement);
        while let Some((expression, role)) = open.pop() {
            open.extend(reader.of(&expression, &role));
            let text = code::of(&expression, body);
            if role.expected.name.len() == 1
                && !code::free_names(text).iter().any(|it| it.starts_with(char::is_lowercase))
                && !code::literals(text).is_empty()
            {
                self.generics.push((role.expected.name, code::on_one_line(text)));
            }
        }
    }

    fn step(&mut self, code: String) {
        // The first step on an empty collection may be all that gives it a type.
        let gives_type = code.contains('(') && !code.ends_with("();") && std::mem::take(&mut self.lacks_type);
        // Without it, a task that has been started may never end.
        let follows_task = self.outline.setup.iter().any(|it| it.code.contains("spawn("));
        self.outline.setup.push(Statement {
            code,
            optional: !gives_type && !follows_task,
            has_effect: false,
        });
    }

    fn assertion(&mut self, call: &syn::Macro, body: &str) {
        let is_pair = ["eq", "ne"].iter().any(|it| code::name_of(&call.path).ends_with(it));
        let mut sides = code::arguments(call)
            .into_iter()
            .take(1 + usize::from(is_pair))
            .filter(|it| !matches!(it, Expr::Lit(_)));
        let Some(side) = sides.next() else { return };
        let whole = self.peeled(&side);
        let text = code::on_one_line(code::of(&whole, body));
        if self.has_effect(&whole, body) {
            self.command(&whole, body);
            let succeeds = [".is_ok()", ".unwrap()"]
                .iter()
                .any(|it| body[whole.span().byte_range().end..].starts_with(it));
            self.step(text + if succeeds { ".unwrap();" } else { ";" });
        } else if !is_pair || text.contains('(') || whole.span().byte_range() != side.span().byte_range() {
            self.queries.push(text);
        }
    }

    /// The whole value of which an assertion looks at a part.
    fn peeled(&self, expression: &Expr) -> Expr {
        let inner = match expression {
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Index(syn::ExprIndex { expr, .. })
            | Expr::Binary(syn::ExprBinary { left: expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. }) => (**expr).clone(),
            Expr::Macro(call) if call.mac.path.is_ident("matches") => {
                match code::arguments(&call.mac).first() {
                    Some(value) => value.clone(),
                    None => return expression.clone(),
                }
            }
            Expr::MethodCall(call) if call.method == "collect" && call.turbofish.is_none() => {
                (*call.receiver).clone()
            }
            Expr::MethodCall(call)
                if self.api.source.callee(expression, &self.variables, &self.scope).is_none() =>
            {
                let name = call.method.to_string();
                let only_looks = inline::only_unwraps(&name)
                    || name.starts_with("is_")
                    || ["len", "contains", "starts_with", "ends_with"].contains(&&*name);
                if !only_looks {
                    return expression.clone();
                }
                (*call.receiver).clone()
            }
            _ => return expression.clone(),
        };
        self.peeled(&inner)
    }

    /// Whether it may change what a variable holds or leads to.
    fn has_effect(&self, expression: &Expr, body: &str) -> bool {
        let (text, source) = (code::of(expression, body), self.api.source);
        let names = code::free_names(text);
        let is_call = |word: &code::Word| word.is_member && text[word.bytes.end..].starts_with(['(', ':']);
        let first_call = code::words(text).into_iter().find(is_call).map(|word| word.name);
        let may_change = |name: &str| {
            let methods = Vec::from_iter(source.named(name).filter(|it| it.signature.receiver().is_some()));
            methods.iter().any(|it| it.changes_receiver())
                || methods.is_empty() && !slice::READERS.contains(&name)
        };
        self.variables.iter().filter(|(name, _)| names.contains(name)).any(|variable| {
            let is_changed = self.mutable.contains(&variable.0)
                && (text.contains("&mut ")
                    || first_call.is_some_and(may_change)
                    || matches!(expression, Expr::Assign(_) | Expr::Binary(_)));
            is_changed
                || text.contains(".await")
                || self.is_shared(&source::receiver(variable).1) && text.contains('(')
        })
    }

    /// Whether a value of the type can change behind a shared reference.
    fn is_shared(&self, ty: &Ty) -> bool {
        let fields = self.api.source.definition(ty.pointee(), &self.scope).map(|it| it.fields("", ty));
        let types = String::from_iter(fields.into_iter().flatten().map(|it| it.ty.to_string()));
        ["Mutex", "RwLock", "Cell", "Atomic", "Arc<", "Rc<", "Connection", "Pool", "PathBuf"]
            .iter()
            .any(|it| types.contains(it))
    }

    /// One of the test's own calls, which can be looked at where it stands, and be made again.
    fn command(&mut self, expression: &Expr, body: &str) {
        let whole = self.peeled(expression);
        if !matches!(whole, Expr::Call(_) | Expr::MethodCall(_) | Expr::Await(_)) {
            return;
        }
        let code = code::on_one_line(code::of(&whole, body));
        let is_used_up =
            |(name, ty): &(String, Ty)| !self.api.source.is_copy(ty, &self.scope) && is_moved(name, &code);
        if !self.variables.iter().any(is_used_up) {
            let unwraps = body[whole.span().byte_range().end..].starts_with(".unwrap()");
            self.add_action(format!("{code}{};", if unwraps { ".unwrap()" } else { "" }));
        }
        // What another call on a socket or a channel gives, such as a count of bytes, is not the code's result.
        let is_own_or_received =
            |it: &code::Word| it.name.ends_with("recv") || self.api.source.named(it.name).next().is_some();
        if !code.contains('(') || code::words(&code).iter().any(is_own_or_received) || !self.waits {
            self.commands.push(Subject { code, steps_before: self.outline.setup.len() });
        }
    }

    fn add_action(&mut self, action: String) {
        let callee = |code: &str| code.split('(').next().unwrap_or_default().to_owned();
        // One helper may stand for many calls, as one that sends a request does.
        let method = callee(&action).rsplit_once('.').map(|(_, name)| name.to_owned());
        let is_helper = method.is_none_or(|name| self.api.source.named(&name).any(|it| it.scope.test_only));
        let actions = &mut self.outline.actions;
        let is_known = actions.iter().any(|it| *it == action || !is_helper && callee(it) == callee(&action));
        if actions.len() < MOST_ACTIONS && !is_known {
            actions.push(action);
        }
    }

    /// Where tasks hold the values, only what the test looks at last is still at hand.
    fn keep_last_call(&mut self) {
        let last = self.commands.pop().filter(|it| it.steps_before + 1 == self.outline.setup.len());
        self.queries = Vec::from_iter(self.queries.pop().filter(|_| last.is_none()));
        // It is the subject now, and may use up what it is called on.
        self.outline.setup.truncate(last.as_ref().map_or(usize::MAX, |it| it.steps_before));
        self.commands = Vec::from_iter(last);
        self.outline.actions.clear();
    }

    /// By variable, what it holds: itself, the fields of a fixture, and the shared parts that its getters lend.
    fn receivers(&self) -> Vec<(String, (String, Ty))> {
        let mut all = Vec::new();
        for variable in &self.variables {
            let (receiver, ty) = source::receiver(variable);
            let fixture =
                self.api.source.definition(ty.pointee(), &self.scope).filter(|it| it.scope.test_only);
            for field in fixture.into_iter().flat_map(|it| it.fields("", &ty)) {
                all.push((variable.0.clone(), (format!("{receiver}.{}", field.name), field.ty)));
            }
            all.push((variable.0.clone(), (receiver, ty)));
        }
        let mut parts = Vec::new();
        for (variable, (receiver, ty)) in &all {
            let getters =
                self.api.methods(&ty.pointee().name, &self.scope).filter(|it| it.given_field().is_some());
            for getter in getters.filter(|it| it.result().name == "&" && self.is_shared(&it.result())) {
                parts.push((variable.clone(), (format!("{receiver}.{}()", getter.name), getter.result())));
            }
        }
        [all, parts].concat()
    }

    fn add_methods(&mut self, distance: &dyn Fn(&Function) -> Option<u32>) {
        for (variable, (receiver, ty)) in self.receivers() {
            let fields = self.api.unshown_fields(&ty.pointee().name, &self.scope);
            self.queries.extend(fields.map(|field| format!("{receiver}.{field}")));
            let is_mutable = self.mutable.contains(&variable);
            let is_callable = |it: &&Function| {
                let is_standard =
                    it.trait_name().is_some_and(|name| self.api.definition(&name, &it.scope).is_none());
                !is_standard && !it.consumes_receiver() && (is_mutable || !it.changes_receiver())
            };
            let mut methods =
                Vec::from_iter(self.api.methods(&ty.pointee().name, &self.scope).filter(is_callable));
            methods.sort_by_key(|it| distance(it).unwrap_or(2));
            for method in methods.into_iter().take(MOST_METHODS) {
                let mut draft = Draft::in_one_expression(self.api, &self.scope);
                draft.at_hand = self.variables.iter().filter(|it| it.0 != variable).cloned().collect();
                draft.generics.clone_from(&self.generics);
                let Some(call) = draft.call_on(&receiver, method) else { continue };
                self.outline.imports.extend(draft.imports);
                let may_change = (method.is_async() || self.is_shared(&ty))
                    && !QUERIES.iter().any(|it| method.name.starts_with(it));
                if !method.changes_receiver() && !may_change {
                    self.queries.push(call);
                    continue;
                }
                if !method.name.ends_with("_mut") {
                    self.add_action(format!(
                        "{call}{};",
                        if method.result().name == "Result" { ".unwrap()" } else { "" }
                    ));
                }
                if method.result().name != "()" {
                    self.commands.push(Subject { code: call, steps_before: usize::MAX });
                }
            }
        }
    }

    /// Whether some code needs a variable that a step has used up.
    fn needs_moved(&self, text: &str) -> bool {
        let (source, names) = (self.api.source, code::free_names(text));
        self.variables.iter().filter(|(name, _)| names.contains(name)).any(|(name, ty)| {
            !source.is_copy(ty, &self.scope) && self.outline.setup.iter().any(|it| is_moved(name, &it.code))
        })
    }

    fn finish(mut self) -> Vec<Outline> {
        let mut queries = Vec::<String>::new();
        for query in &self.queries {
            if !self.needs_moved(query) && !queries.contains(query) {
                queries.push(query.clone());
            }
        }
        let commands = Vec::from_iter(self.commands.iter().filter(|it| !self.needs_moved(&it.code)).cloned());
        self.outline.actions =
            self.outline.actions.iter().filter(|it| !self.needs_moved(it)).cloned().collect();
        self.outline.extends.iter_mut().for_each(|it| it.subjects = queries.len());
        let queries = queries.into_iter().map(|code| Subject { code, steps_before: usize::MAX });
        let mut written = Outline { subjects: queries.collect(), ..self.outline };
        let mut all = match loosened(&written, &commands) {
            Some(loose) => vec![Outline { actions: Vec::new(), ..written }, loose],
            None => {
                written.subjects.extend(commands);
                vec![written]
            }
        };
        all.retain(|outline| !outline.subjects.is_empty());
        all
    }
}

/// The story without the variables that only hold a result for an assertion, so that their calls can be left out.
/// `None` if it has none.
fn loosened(written: &Outline, commands: &[Subject]) -> Option<Outline> {
    let (mut outline, mut gone) = (Outline { extends: None, ..written.clone() }, BTreeSet::new());
    let calls = commands.iter().map(|it| &it.code).chain(&written.actions).chain(&written.cleanup);
    let mut needed = BTreeSet::from_iter(calls.flat_map(|code| code::free_names(code)));
    for step in outline.setup.iter_mut().rev() {
        if step.has_effect
            && let Ok(statement) = syn::parse_str(&step.code)
            && let Stmt::Local(syn::Local { pat, init: Some(init), .. }) = &statement
            && matches!(pat, syn::Pat::Ident(_) | syn::Pat::Tuple(_))
            && code::defined_by(&statement)
                .iter()
                .all(|name| !needed.contains(name) && !name.starts_with('_'))
        {
            gone.extend(code::defined_by(&statement));
            *step = Statement {
                code: format!("{};", code::of(&init.expr, &step.code)),
                optional: true,
                has_effect: false,
            };
        }
        needed.extend(code::free_names(&step.code));
    }
    outline.subjects.retain(|it| code::free_names(&it.code).is_disjoint(&gone));
    outline.subjects.extend_from_slice(commands);
    (!gone.is_empty()).then_some(outline)
}

/// Whether some code seems to take a variable by value.
fn is_moved(variable: &str, code: &str) -> bool {
    code::words(code).iter().filter(|word| word.name == variable && !word.is_member).any(|word| {
        let (before, after) = (code[..word.bytes.start].trim_end(), &code[word.bytes.end..]);
        let is_in_pattern = before.starts_with("let ") && !before.contains(" =");
        let is_argument = before.ends_with(['(', ',']) && after.starts_with([')', ',']) && !is_in_pattern;
        is_argument || after.starts_with(".await") || before.contains("async move")
    })
}
