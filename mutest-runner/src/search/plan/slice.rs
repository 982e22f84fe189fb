//! Cuts a test into snippets: each value that it looks at, with only the statements that lead to it.

use super::{inline, program};
use crate::search::{
    code::{self, defined_by},
    sketch::{Snippet, Statement},
    source::{Scope, Source, imported, nearest},
};
use std::collections::BTreeSet;
use syn::{Block, Expr, Item, Macro, Pat, Stmt, spanned::Spanned, visit::Visit};

const MOST_STATEMENTS: usize = 14;
/// Of helpers and macros within one another.
const DEEPEST: usize = 4;
const MOST_ROWS: usize = 64;
/// What calling these on a variable does not change, unless the workspace says otherwise.
pub const READERS: [&str; 10] =
    ["len", "is_empty", "iter", "get", "contains", "to_string", "clone", "capacity", "as_str", "size_hint"];

/// `body` is a block.
pub fn snippets(body: &str, scope: &Scope, index: &Source) -> Vec<Snippet> {
    let mut slicer = Slicer { index, scope, earlier: Vec::new(), depth: 0, found: Vec::new() };
    slicer.code(&code::without_question_marks(body));
    slicer.found
}

/// All that a test does, for a subject that no variable links to its calls.
pub fn all_steps(body: &str) -> Vec<Statement> {
    let body = code::without_question_marks(body);
    let mut statements = syn::parse_str::<Block>(&body).map(|it| it.stmts).unwrap_or_default();
    statements.pop_if(|last| code::of(last, &body) == "Ok(())");
    statements.iter().filter_map(|statement| step(statement, &body)).collect()
}

/// Of an assertion, only the call that it awaits or makes is left.
fn step(statement: &Stmt, body: &str) -> Option<Statement> {
    let code = match statement {
        Stmt::Macro(call) if pinned_by(&call.mac, body).is_none() => {
            let checked = code::arguments(&call.mac).into_iter().next()?;
            let checked = code::of(&checked, body).trim_start_matches('!');
            let call =
                [".is_ok()", ".is_err()"].iter().find_map(|end| checked.strip_suffix(end)).unwrap_or(checked);
            call.contains('(').then(|| format!("let _ = {call};"))?
        }
        _ => code::of(statement, body).into(),
    };
    let code = code::on_one_line(&code);
    Some(Statement { optional: code.contains(".expect_"), has_effect: code.contains('('), code })
}

struct Slicer<'a> {
    index: &'a Source,
    scope: &'a Scope,
    earlier: Vec<Earlier>,
    depth: usize,
    found: Vec<Snippet>,
}

struct Earlier {
    code: String,
    role: Role,
    defines: Vec<String>,
    names: BTreeSet<String>,
}

#[derive(PartialEq)]
enum Role {
    /// With the code of its value.
    Definition(String),
    /// It may change the variables that it names.
    Step,
    /// A trait or a glob, whose use cannot be seen.
    Import,
}

impl Slicer<'_> {
    fn code(&mut self, block: &str) {
        if let (Ok(parsed), true) = (syn::parse_str(block), self.depth < DEEPEST) {
            self.depth += 1;
            self.block(&parsed, block);
            self.depth -= 1;
        }
    }

    /// Of what a block did, only the steps on outer variables outlast it.
    fn block(&mut self, block: &Block, source: &str) {
        let start = self.earlier.len();
        block.stmts.iter().for_each(|statement| self.statement(statement, source));
        let inner = self.earlier.split_off(start);
        let gone = BTreeSet::from_iter(inner.iter().flat_map(|it| it.defines.clone()));
        self.earlier
            .extend(inner.into_iter().filter(|it| it.role == Role::Step && it.names.is_disjoint(&gone)));
    }

    fn statement(&mut self, statement: &Stmt, source: &str) {
        let text = code::of(statement, source);
        match statement {
            Stmt::Local(local) => {
                let (value, names) = (local.init.as_ref().map(|init| &*init.expr), defined_by(statement));
                let is_typed = matches!(local.pat, Pat::Type(_)) && names.len() == 1;
                value.iter().filter(|_| !is_typed).for_each(|value| self.observe(value, source));
                let role = Role::Definition(value.map_or("", |value| code::of(value, source)).into());
                self.push(text, role, names.clone());
                names.iter().filter(|_| is_typed).for_each(|name| self.emit(name));
            }
            Stmt::Item(Item::Use(import)) => {
                for (name, path) in imported(&import.tree, "") {
                    let is_named = source[import.span().byte_range().end..].contains(&name);
                    let role = if is_named { Role::Definition(String::new()) } else { Role::Import };
                    self.push(&format!("use {path};"), role, vec![name]);
                }
            }
            Stmt::Item(Item::Fn(function)) if function.sig.ident == "main" => {
                self.block(&function.block, source)
            }
            Stmt::Item(Item::ExternCrate(_)) => {}
            Stmt::Item(Item::Impl(_)) => self.push(text, Role::Step, Vec::new()),
            Stmt::Item(item) => {
                let value =
                    if let Item::Const(constant) = item { code::of(&constant.expr, source) } else { "" };
                self.push(text, Role::Definition(value.into()), defined_by(statement));
            }
            Stmt::Macro(call) if let Some(names) = pinned_by(&call.mac, source) => {
                self.push(text, Role::Definition(names.join(", ")), names);
            }
            Stmt::Macro(call) => self.macro_call(&call.mac, source),
            Stmt::Expr(expression, _) => self.expression(expression, source),
        }
    }

    fn expression(&mut self, expression: &Expr, source: &str) {
        match expression {
            Expr::Block(block) => self.block(&block.block, source),
            Expr::Macro(call) => self.macro_call(&call.mac, source),
            Expr::ForLoop(turns) => {
                let (pattern, body) = (code::of(&turns.pat, source), code::of(&turns.body, source));
                let start = self.earlier.len();
                for row in self.rows(&turns.expr, source) {
                    self.code(&format!(
                        "{{ {} {} }}",
                        inline::bindings(pattern, &row),
                        &body[1..body.len() - 1]
                    ));
                    self.earlier.truncate(start);
                }
                let quiet = without_assertions(expression, source);
                if !self.changed_by(&quiet).is_empty() {
                    self.step(&quiet);
                }
            }
            Expr::While(turns) => self.guarded(&turns.cond, &turns.body, source),
            Expr::If(choice) => {
                self.guarded(&choice.cond, &choice.then_branch, source);
                choice.else_branch.iter().for_each(|(_, branch)| self.expression(branch, source));
            }
            Expr::Match(choice) => {
                self.observe(&choice.expr, source);
                for arm in &choice.arms {
                    let binding = inline::unwrapping(&arm.pat, &choice.expr, source);
                    self.code(&format!("{{ {binding} {}; }}", code::of(&arm.body, source)));
                }
            }
            Expr::Unsafe(_) | Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) | Expr::Loop(_) => {}
            _ => {
                if self.observe_helper(expression, source) {
                    return;
                }
                self.observe(expression, source);
                let text = code::of(expression, source);
                self.step(&format!("{text};"));
                self.changed_by(text).iter().for_each(|variable| self.emit(variable));
            }
        }
    }

    fn guarded(&mut self, condition: &Expr, body: &Block, source: &str) {
        let (value, binding) = match condition {
            Expr::Let(test) => (&*test.expr, inline::unwrapping(&test.pat, &test.expr, source)),
            _ => (condition, String::new()),
        };
        self.observe(value, source);
        self.code(&format!("{{ {binding} {} }}", code::of(body, source)));
    }

    /// What a loop's variable holds: each row of a table, or any one item of anything else.
    fn rows(&self, items: &Expr, source: &str) -> Vec<String> {
        let value_of =
            |name: &str| match self.earlier.iter().rfind(|it| it.defines.iter().any(|it| it == name)) {
                Some(Earlier { role: Role::Definition(value), .. }) => Some(value.clone()),
                _ => nearest(&self.index.constants, name, self.scope).map(|it| it.content.clone()),
            };
        let rows = inline::rows(code::of(items, source), &value_of, DEEPEST).filter(|rows| !rows.is_empty());
        let any = || vec![format!("{}.into_iter().nth(0).unwrap()", code::operand(code::of(items, source)))];
        rows.unwrap_or_else(any).into_iter().take(MOST_ROWS).collect()
    }

    fn macro_call(&mut self, call: &Macro, source: &str) {
        let (name, arguments) = (code::name_of(&call.path), code::arguments(call));
        let texts = Vec::from_iter(arguments.iter().map(|argument| code::of(argument, source)));
        let definition = nearest(&self.index.macros, &name, self.scope);
        if let Some(expansion) = definition.and_then(|rules| inline::expansion(&rules.content, &texts)) {
            self.code(&expansion);
        }
        let looked_at = match &*name {
            "assert" | "debug_assert" | "matches" => 1,
            "assert_eq" | "assert_ne" => 2,
            "panic" | "unreachable" => 0,
            _ => usize::MAX,
        };
        for (argument, text) in arguments.iter().zip(texts).take(looked_at) {
            self.observe_helper(argument, source);
            self.observe(argument, source);
            if !self.changed_by(text).is_empty() {
                self.step(&format!("{};", text.trim_start_matches('!')));
            }
        }
    }

    /// Goes through a helper that checks something, as if it were written here.
    fn observe_helper(&mut self, expression: &Expr, source: &str) -> bool {
        let body = inline::helper(expression, source, self.scope, self.index);
        body.inspect(|body| self.code(body)).is_some()
    }

    fn observe(&mut self, value: &Expr, source: &str) {
        let text = code::of(value, source);
        match value {
            Expr::Lit(_) | Expr::Closure(_) | Expr::Assign(_) => {}
            Expr::Call(_) if ["Ok(", "Err(", "Some("].iter().any(|it| text.starts_with(it)) => {}
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Reference(syn::ExprReference { expr, .. }) => {
                self.observe(expr, source)
            }
            Expr::Tuple(tuple) => tuple.elems.iter().for_each(|part| self.observe(part, source)),
            Expr::Unary(negation) if matches!(negation.op, syn::UnOp::Not(_)) => {
                self.observe(&negation.expr, source)
            }
            Expr::Macro(call) if call.mac.path.is_ident("matches") => self.macro_call(&call.mac, source),
            Expr::MethodCall(call) if inline::only_unwraps(&call.method.to_string()) => {
                self.observe(&call.receiver, source)
            }
            Expr::MethodCall(call) if program::is_check(call, self.scope, self.index) => {
                self.observe(&call.receiver, source)
            }
            Expr::MethodCall(call) if call.method == "collect" && call.turbofish.is_none() => {
                self.observe(&call.receiver, source)
            }
            Expr::Binary(sides) => {
                self.observe(&sides.left, source);
                self.observe(&sides.right, source);
                // An operator may be the workspace's own, unless a literal shows that it is not.
                let assigns = matches!(code::of(&sides.op, source).strip_suffix('='), Some(it) if !matches!(it, "=" | "!" | "<" | ">"));
                if ![&sides.left, &sides.right].iter().any(|side| matches!(***side, Expr::Lit(_))) && !assigns
                {
                    self.emit(&ordering(sides, source).unwrap_or(text.into()));
                }
            }
            // A test that checks one field may overlook the others.
            Expr::Field(field) => {
                self.emit(text);
                self.observe(&field.base, source);
            }
            _ => self.emit(text),
        }
    }

    /// The mutable variables that the code may change.
    fn changed_by(&self, text: &str) -> Vec<String> {
        let words = code::words(text);
        let changes = |at: usize| match words
            .get(at + 1)
            .filter(|next| next.is_member && next.bytes.start == words[at].bytes.end + 1)
        {
            Some(member) => {
                let mut methods = self.index.functions.iter().filter(|it| it.name == member.name).peekable();
                let is_call = text[member.bytes.end..].starts_with(['(', ':']);
                let is_known = methods.peek().is_some();
                if is_known && is_call {
                    methods.any(|it| it.changes_receiver())
                } else {
                    is_call && !READERS.contains(&member.name) || text.contains("= ") && !text.contains("== ")
                }
            }
            None => {
                at > 0 && words[at - 1].name == "mut"
                    || at == 0 && text.contains("= ") && !text.contains("== ")
            }
        };
        let is_mutable = |name: &str| {
            let definition = self.earlier.iter().rfind(|it| it.defines.iter().any(|it| it == name));
            let signs = [&format!("mut {name}"), "= &mut ", "pin!(", "pin_mut!("];
            definition.is_some_and(|it| signs.iter().any(|sign| it.code.contains(sign)))
        };
        let variables =
            (0..words.len()).filter(|&at| !words[at].is_member && is_mutable(words[at].name) && changes(at));
        BTreeSet::from_iter(variables.map(|at| words[at].name.to_owned())).into_iter().collect()
    }

    fn step(&mut self, text: &str) {
        self.push(text, Role::Step, Vec::new());
    }

    fn push(&mut self, text: &str, role: Role, defines: Vec<String>) {
        let code = code::on_one_line(text);
        let mut names = code::free_names(&code);
        if let Role::Definition(value) = &role {
            // A variable may shadow one that its value reads.
            names.retain(|name| !defines.contains(name));
            names.extend(code::free_names(value));
        }
        self.earlier.push(Earlier { code, role, defines, names });
    }

    fn emit(&mut self, subject: &str) {
        let subject = code::on_one_line(subject);
        let (mut needed, mut setup) = (code::free_names(&subject), Vec::<(&Earlier, bool)>::new());
        for (at, earlier) in self.earlier.iter().enumerate().rev() {
            let is_variable = |name: &String| {
                self.earlier[..at].iter().any(|it| it.defines.contains(name) && !it.code.starts_with("use "))
            };
            let is_needed = match earlier.role {
                Role::Definition(_) => earlier.defines.iter().any(|name| needed.contains(name)),
                Role::Step => {
                    setup.len() < MOST_STATEMENTS - 4
                        && earlier.names.iter().any(|name| needed.contains(name) && is_variable(name))
                }
                Role::Import => true,
            };
            if is_needed {
                needed.retain(|name| !earlier.defines.contains(name));
                needed.extend(earlier.names.iter().cloned());
                setup.insert(0, (earlier, earlier.role == Role::Step && !earlier.code.starts_with("impl")));
            }
        }
        // The first step on an empty collection may be all that gives it a type.
        for at in 1..setup.len() {
            setup[at].1 &= !matches!(&setup[at - 1].0.role, Role::Definition(value) if inline::may_lack_a_type(value, self.index));
        }
        // The name of a temporary file is no result.
        let is_path =
            !subject.contains('(') && setup.last().is_some_and(|(it, _)| it.code.contains("temp_dir("));
        if setup.len() <= MOST_STATEMENTS && !is_path && !subject.contains("temp_dir(") {
            let setup = setup.into_iter().map(|(it, optional)| Statement {
                code: it.code.clone(),
                optional,
                has_effect: false,
            });
            self.found.push(Snippet { setup: setup.collect(), subject, cleanup: Vec::new() });
        }
    }
}

/// The variables that `tokio::pin!` or `pin_mut!` binds anew.
fn pinned_by(call: &Macro, source: &str) -> Option<Vec<String>> {
    let names = || code::arguments(call).iter().map(|it| code::of(it, source).to_owned()).collect();
    ["pin", "pin_mut"].contains(&&*code::name_of(&call.path)).then(names)
}

/// That `<` does not hold leaves two cases open, so the order itself is looked at.
fn ordering(sides: &syn::ExprBinary, source: &str) -> Option<String> {
    let [left, right] = [&sides.left, &sides.right].map(|it| code::operand(code::of(it, source)));
    let orders = ["<", "<=", ">", ">="].contains(&code::of(&sides.op, source));
    orders.then(|| format!("{left}.partial_cmp(&{right})"))
}

pub fn without_assertions(turns: &Expr, source: &str) -> String {
    struct Calls(Vec<std::ops::Range<usize>>);
    impl Visit<'_> for Calls {
        fn visit_stmt_macro(&mut self, call: &syn::StmtMacro) {
            self.0.push(call.span().byte_range());
        }
    }
    let mut calls = Calls(Vec::new());
    calls.visit_expr(turns);
    let whole = turns.span().byte_range();
    let edits = calls.0.into_iter().map(|it| (it.start - whole.start..it.end - whole.start, String::new()));
    code::edited(&source[whole.clone()], edits.collect())
}
