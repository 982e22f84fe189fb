//! The ways in which a module's tests make their values, which are the first to be used for new ones.

use super::{
    cases,
    moments::Day,
    operands::{Reader, Role},
};
use crate::search::{
    code, literal,
    source::{Function, Scope, Source, Ty},
};
use std::collections::HashMap;
use syn::{Expr, Stmt};

const LONGEST: usize = 90;
const MOST_OF_A_TYPE: usize = 8;

/// Expressions that need no variable.
#[derive(Default)]
pub struct Habits {
    pub day: Day,
    by_module: HashMap<(usize, String), Vec<(Ty, String)>>,
    /// The same by the name of the parameter or field too.
    labelled: HashMap<(usize, String, String, Ty), String>,
    /// By the name and type of a parameter or field, the first literal that a test gives it.
    literals: HashMap<(String, Ty), String>,
    /// By crate, and the name and type of a parameter or field, the constant that the tests give it.
    constants: HashMap<(usize, String, Ty), String>,
    /// By the name of a type.
    parsed: HashMap<String, String>,
    /// By position, the first text that a test has there.
    texts: HashMap<String, String>,
}

impl Habits {
    pub fn of(source: &Source) -> Self {
        let mut habits = Self { day: Day::of_tests(source), ..Self::default() };
        let (tests, helpers): (Vec<_>, Vec<_>) =
            source.functions.iter().filter(|it| it.scope.test_only).partition(|it| it.is_test);
        for function in tests.into_iter().chain(helpers) {
            let case = function.is_test.then(|| cases::bodies(function, source).into_iter().next()).flatten();
            habits.learn(
                function,
                &code::without_question_marks(case.as_ref().unwrap_or(&function.body)),
                source,
            );
        }
        // What the code under test makes is the last resort, and best from a single literal.
        let is_computed = |code: &str| source.named(maker_of(code)).any(|it| !it.scope.test_only);
        for known in habits.by_module.values_mut() {
            known.sort_by_key(|(_, code)| is_computed(code).then(|| code::literals(code).len().abs_diff(1)));
        }
        habits
    }

    pub fn text_at(&self, position: &str) -> Option<&str> {
        self.texts.get(position).filter(|_| !position.is_empty()).map(|it| &**it)
    }

    pub fn of_type(&self, ty: &Ty, home: &Scope) -> impl Iterator<Item = &str> {
        self.in_module(home).iter().filter(move |(other, _)| other == ty).map(|(_, code)| &**code)
    }

    pub fn all_in(&self, home: &Scope) -> impl Iterator<Item = &str> {
        self.in_module(home).iter().map(|(_, code)| &**code)
    }

    fn in_module(&self, home: &Scope) -> &[(Ty, String)] {
        self.by_module.get(&(home.krate, home.module.clone())).map_or(&[], |known| known)
    }

    /// What the tests give to a parameter or field of this name.
    pub fn value_for(&self, name: &str, ty: &Ty, home: &Scope) -> Option<String> {
        let labelled = self.labelled.get(&(home.krate, home.module.clone(), name.into(), ty.clone()));
        labelled.or_else(|| self.literals.get(&(name.into(), ty.clone()))).cloned()
    }

    /// The text from which any test makes a value of the type, as `"GB".parse()` or `country("GB")` does.
    pub fn text_for(&self, type_name: &str) -> Option<&str> {
        self.parsed.get(type_name).map(|it| &**it)
    }

    pub fn constant_for(&self, name: &str, ty: &Ty, home: &Scope) -> Option<&str> {
        self.constants.get(&(home.krate, name.into(), ty.clone())).map(|it| &**it)
    }

    fn learn(&mut self, function: &Function, body: &str, source: &Source) {
        let Ok(block) = syn::parse_str::<syn::Block>(body) else { return };
        let (scope, mut variables) = (&function.scope, function.parameters());
        let items = block.stmts.iter().filter(|it| matches!(it, Stmt::Item(_)));
        let own_items = Vec::from_iter(items.flat_map(code::defined_by));
        for (position, statement) in block.stmts.iter().enumerate() {
            let reader = Reader { source, scope, variables: &variables };
            let mut open = match statement {
                Stmt::Macro(it) => {
                    code::arguments(&it.mac).into_iter().map(|it| (it, Role::default())).collect()
                }
                _ => reader.of_statement(statement),
            };
            while let Some((expression, role)) = open.pop() {
                if let Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) = &expression
                    && !text.value().is_empty()
                {
                    self.texts.entry(role.position.clone()).or_insert(text.value());
                }
                // Only its use tells the type of a value such as `"9:30".parse().unwrap()`.
                if !role.expected.is_plain() && source.type_of(&expression, &variables, scope).name.is_empty()
                {
                    let value = value_of_variable(&expression, &block.stmts[..position]);
                    open.extend(value.map(|it| (it.clone(), role.clone())));
                }
                let operands = reader.of(&expression, &role).into_iter().rev();
                // The variables of a loop or a closure are not followed.
                if !matches!(
                    expression,
                    Expr::ForLoop(_) | Expr::Closure(_) | Expr::Match(_) | Expr::If(_) | Expr::Block(_)
                ) {
                    open.extend(operands);
                }
                let (ty, text) = (reader.type_of(&expression, &role), code::of(&expression, body));
                let makes_value = matches!(
                    expression,
                    Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) | Expr::Struct(_)
                );
                let is_constant = matches!(expression, Expr::Path(_))
                    && !text.contains(char::is_lowercase)
                    && source.test_constant(text, scope).is_some();
                // The field `id` of one struct says nothing of a parameter of that name.
                if is_constant && !ty.name.is_empty() && role.position != "id" {
                    self.constants
                        .entry((scope.krate, role.label.clone(), ty.clone()))
                        .or_insert(text.into());
                }
                let is_literal = matches!(expression, Expr::Lit(_))
                    || text.starts_with('"') && code::free_names(text).is_empty();
                if is_literal
                    && ty.is_plain()
                    && !ty.name.is_empty()
                    && role.label.len() > 2
                    && text.len() <= LONGEST / 3
                    && !matches!(text, "0" | "\"\"" | "false")
                {
                    self.literals.entry((role.label.clone(), ty.clone())).or_insert(code::on_one_line(text));
                }
                // What the code under test computes is no example, nor is what rests on the platform.
                let computes = |it: &Function| {
                    !it.scope.test_only && (it.owner.is_none() || source.shows_pointer_width(it))
                };
                let is_computed = source.callee(&expression, &variables, scope).is_some_and(computes)
                    || text.ends_with(").unwrap()") && source.named(maker_of(text)).any(computes);
                // A name as short as `T` stands for any type.
                if makes_value
                    && !is_computed
                    && !ty.is_plain()
                    && ty.pointee().name.len() > 1
                    && text.len() <= 2 * LONGEST
                    && !text.contains(".await")
                {
                    let names = code::free_names(text);
                    let is_local = |name: &str| {
                        names.contains(name)
                            && !(text.contains(&format!("{name}("))
                                && source.named(name).any(|it| it.owner.is_none()))
                    };
                    let mut locals = variables.iter().map(|(name, _)| &**name).chain(["self", "Self"]);
                    if !locals.any(is_local) && !own_items.iter().any(|it| names.contains(it)) {
                        let key = (scope.krate, scope.module.clone(), role.label.clone(), ty.clone());
                        if role.label.len() > 2 && text.len() <= LONGEST / 2 {
                            self.labelled.entry(key).or_insert(code::on_one_line(text));
                        }
                        self.add(scope, ty, code::on_one_line(text));
                    }
                }
            }
            source.bind(statement, &mut variables, scope);
        }
    }

    fn add(&mut self, scope: &Scope, ty: Ty, code: String) {
        if let [syn::Lit::Str(text)] = &code::literals(&code)[..] {
            self.parsed.entry(ty.name.clone()).or_insert(literal::quoted(&text.value()));
        }
        let known = self.by_module.entry((scope.krate, scope.module.clone())).or_default();
        let same = Vec::from_iter(known.iter().filter(|(other, _)| *other == ty).map(|(_, it)| maker_of(it)));
        if code.len() <= LONGEST && same.len() < MOST_OF_A_TYPE && !same.contains(&maker_of(&code)) {
            known.push((ty, code));
        }
    }
}

/// If the expression is a variable that one of these statements fills with what a method gives.
fn value_of_variable<'a>(expression: &Expr, statements: &'a [Stmt]) -> Option<&'a Expr> {
    let Expr::Path(variable) = expression else { return None };
    let value = statements.iter().rev().find_map(|statement| match statement {
        Stmt::Local(syn::Local { pat: syn::Pat::Ident(name), init, .. })
            if variable.path.is_ident(&name.ident) =>
        {
            Some(&*init.as_ref()?.expr)
        }
        _ => None,
    });
    value.filter(|it| matches!(it, Expr::MethodCall(_)))
}

/// The path that an expression starts with.
pub fn maker_of(code: &str) -> &str {
    code.split(['(', '{', '[', ' ']).next().unwrap_or_default()
}
