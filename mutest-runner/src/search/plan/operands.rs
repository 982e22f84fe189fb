//! The expressions directly within another, each with what its place says of it.

use crate::search::{
    code,
    source::{Scope, Source, Ty, Variables},
};
use syn::{Expr, Stmt, visit::Visit};

/// Their arguments say where to go or how long to wait, or are only a message.
const KEEP_ARGUMENTS: [&str; 8] =
    ["expect", "expect_err", "bind", "connect", "sleep", "timeout", "cargo_bin", "var"];

#[derive(Clone, Default)]
pub struct Role {
    /// The type that it must have.
    pub expected: Ty,
    pub position: String,
    pub label: String,
}

pub struct Reader<'a> {
    pub source: &'a Source,
    pub scope: &'a Scope,
    pub variables: &'a Variables,
}

impl Role {
    fn expecting(&self, expected: Ty) -> Self {
        Self { expected, ..self.clone() }
    }
}

impl Reader<'_> {
    pub fn type_of(&self, expression: &Expr, role: &Role) -> Ty {
        let own = self.source.type_of(expression, self.variables, self.scope);
        if own.name.is_empty() { role.expected.clone() } else { own }
    }

    pub fn of_statement(&self, statement: &Stmt) -> Vec<(Expr, Role)> {
        let label = code::defined_by(statement).pop().unwrap_or_default().to_lowercase();
        let mut collector = Collector::default();
        match statement {
            Stmt::Item(syn::Item::Const(constant)) => collector.visit_expr(&constant.expr),
            _ => collector.visit_stmt(statement),
        }
        collector.0.into_iter().map(|it| (it, Role { label: label.clone(), ..Role::default() })).collect()
    }

    pub fn of(&self, expression: &Expr, role: &Role) -> Vec<(Expr, Role)> {
        let item = || role.expecting(role.expected.pointee().argument(0));
        let all = |items: Vec<Expr>, role: Role| items.into_iter().map(|it| (it, role.clone())).collect();
        match expression {
            Expr::Reference(it) => {
                vec![((*it.expr).clone(), role.expecting(role.expected.pointee().clone()))]
            }
            Expr::Array(array) => all(array.elems.iter().cloned().collect(), item()),
            Expr::Macro(call) if call.mac.path.is_ident("vec") => all(code::arguments(&call.mac), item()),
            Expr::Repeat(array) => all(vec![(*array.expr).clone()], item()),
            Expr::Const(_) => Vec::new(),
            // In `i - 1` the literal is part of the test's logic.
            Expr::Binary(sides) => {
                // A time or an amount with something added is still one.
                let keeps_type = matches!(sides.op, syn::BinOp::Add(_) | syn::BinOp::Sub(_));
                let left = if keeps_type { role.clone() } else { role.expecting(Ty::default()) };
                let mut operands = vec![
                    ((*sides.left).clone(), left),
                    ((*sides.right).clone(), role.expecting(Ty::default())),
                ];
                operands.retain(|(operand, _)| !matches!(operand, Expr::Lit(_)));
                operands
            }
            Expr::Struct(literal) => {
                let ty = self.type_of(expression, role);
                let definition = self.source.definition(&ty, self.scope);
                let known =
                    definition.map(|it| it.fields(&code::name_of(&literal.path), &ty)).unwrap_or_default();
                let field = |field: &syn::FieldValue| {
                    let label = quote::ToTokens::to_token_stream(&field.member).to_string();
                    let expected = known.iter().find(|it| it.name == label).map(|it| it.ty.clone());
                    (
                        field.expr.clone(),
                        Role { expected: expected.unwrap_or_default(), position: label.clone(), label },
                    )
                };
                literal.fields.iter().filter(|it| it.colon_token.is_some()).map(field).collect()
            }
            Expr::Call(call) => match &*call.func {
                Expr::Path(name) if name.path.is_ident("Some") => {
                    all(call.args.iter().cloned().collect(), item())
                }
                Expr::Path(name) => self.arguments(expression, &code::name_of(&name.path), &call.args, role),
                _ => self.arguments(expression, "", &call.args, role),
            },
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                let position =
                    if call.args.is_empty() && !role.position.is_empty() { &role.position } else { &name };
                let receiver = Role { position: position.clone(), ..role.expecting(Ty::default()) };
                [
                    vec![((*call.receiver).clone(), receiver)],
                    self.arguments(expression, &name, &call.args, role),
                ]
                .concat()
            }
            _ => {
                let mut collector = Collector::default();
                syn::visit::visit_expr(&mut collector, expression);
                all(collector.0, role.expecting(Ty::default()))
            }
        }
    }

    fn arguments<'e>(
        &self,
        call: &Expr,
        name: &str,
        arguments: impl IntoIterator<Item = &'e Expr>,
        role: &Role,
    ) -> Vec<(Expr, Role)> {
        let arguments = Vec::from_iter(arguments);
        let count = arguments.len();
        let callee = self.source.callee(call, self.variables, self.scope);
        let parameters = callee.map(|it| it.parameters()).unwrap_or_default();
        let owner = callee.and_then(|it| it.owner_name()).unwrap_or_default();
        let is_unit = ["days", "hours", "minutes", "seconds"].contains(&name);
        let only_wraps = parameters.len() <= 1 && count == 1 && (name == "new" || name.starts_with("from"));
        let argument = |(at, argument): (usize, &Expr)| {
            let (label, expected) = parameters.get(at).cloned().unwrap_or_default();
            let label = match label.trim_start_matches('_') {
                _ if is_unit => name.into(),
                _ if only_wraps && !role.label.is_empty() => role.label.clone(),
                "" if name.starts_with(char::is_uppercase) => role.label.clone(),
                short if short.len() == 1 && !role.position.is_empty() => role.label.clone(),
                label => label.into(),
            };
            (argument.clone(), Role { expected, position: format!("{owner}::{name} {at}"), label })
        };
        // A closure that is stored cannot borrow a hole, and one in a variant is a function pointer.
        let is_stored = |it: &Expr| match it {
            Expr::Closure(closure) => {
                name.starts_with(char::is_uppercase) || name == "new" && closure.capture.is_none()
            }
            _ => false,
        };
        let varied = arguments.into_iter().enumerate().filter(|(_, it)| !is_stored(it));
        varied.filter(|_| !KEEP_ARGUMENTS.contains(&name)).map(argument).collect()
    }
}

/// Takes the outermost expressions, but for those that must be known when compiling.
#[derive(Default)]
struct Collector(Vec<Expr>);

impl Visit<'_> for Collector {
    fn visit_expr(&mut self, expression: &Expr) {
        self.0.push(expression.clone());
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let fixed = match &*code::name_of(&call.path) {
            "format" => 1,
            "write" | "writeln" => 2,
            _ => return,
        };
        self.0.extend(code::arguments(call).into_iter().skip(fixed));
    }

    fn visit_item(&mut self, _: &syn::Item) {}
    fn visit_pat(&mut self, _: &syn::Pat) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_path(&mut self, _: &syn::Path) {}
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}
