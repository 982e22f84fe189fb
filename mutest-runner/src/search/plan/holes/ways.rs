//! Other ways to make a value than the one that is written.

use super::{DEEPEST, Finder};
use crate::search::{
    code,
    plan::{draft::Draft, habits::maker_of, moments::spans_for, operands::Role},
    sketch::{Piece, Template},
    source::{Function, Scope, Source, Ty},
};
use syn::{Expr, Stmt};

const MOST_FIELDS: usize = 8;
const MOST_SETTERS: usize = 8;

impl Finder<'_> {
    /// What a helper makes, with other values in the fields that its arguments do not set.
    pub(super) fn updated(&mut self, call: &Expr, base: Template) -> Template {
        let source = self.api.source;
        let is_fixture =
            |it: &&Function| it.scope.test_only && it.signature.receiver().is_none() || it.name == "default";
        let Some(helper) = source
            .callee(call, &self.variables, &self.home)
            .filter(|it| is_fixture(it) && !it.is_async() && self.has_room(1))
        else {
            return base;
        };
        // What a helper parses is better varied in its text.
        if matches!(&helper.parameters()[..], [(_, ty)] if ty.pointee().name == "str")
            && !helper.body[1..].contains('{')
        {
            return base;
        }
        let ty = helper.result();
        let Some(definition) = source.definition(&ty, &self.home) else { return base };
        let all = definition.fields("", &ty);
        let is_open = all.iter().all(|it| it.is_public && !it.name.starts_with(char::is_numeric))
            && (self.home.module.starts_with(&definition.scope.module) || !definition.has_private_field());
        let Some(import) = source.import(&definition.scope, &definition.name, &self.home).filter(|_| is_open)
        else {
            return base;
        };
        let mut fields = Vec::new();
        for field in all.iter().take(MOST_FIELDS) {
            let value = match field_in(helper, &field.name) {
                Some(value)
                    if helper
                        .parameters()
                        .iter()
                        .any(|(name, _)| code::free_names(&value).contains(name)) =>
                {
                    continue;
                }
                Some(value) if value != field.name => Some(self.as_in(helper, value)),
                _ => self.examples(&field.ty).into_iter().next(),
            };
            let role =
                Role { expected: field.ty.clone(), position: field.name.clone(), label: field.name.clone() };
            fields.extend(
                value.map(|it| (self.switch(false, &role), field.name.clone(), self.other_code(&it, &role))),
            );
        }
        if fields.is_empty() {
            return base;
        }
        self.imports.extend(import);
        let has_more_fields = fields.len() < all.len();
        Template(vec![Piece::Update { name: definition.name.clone(), base, fields, has_more_fields }])
    }

    /// Code from a helper, with the imports that it needs here.
    fn as_in(&mut self, helper: &Function, code: String) -> String {
        let source = self.api.source;
        for name in code::free_names(&code) {
            if source.test_constant(&name, &helper.scope).is_some() {
                self.imports.extend(source.import_test_constant(&name, &self.home).unwrap_or_default());
            }
            let Some(definition) = source.definition(&Ty::new(&name, Vec::new()), &helper.scope) else {
                continue;
            };
            self.imports.extend(source.import(&definition.scope, &name, &self.home).unwrap_or_default());
        }
        code
    }

    /// Other code for a value of the same type.
    pub(super) fn other_ways(&mut self, expression: &Expr, code: &str, role: &Role) -> Vec<String> {
        let (ty, written) = (self.reader().type_of(expression, role), code::of(expression, code));
        let source = self.api.source;
        let callee = source.callee(expression, &self.variables, &self.home);
        let is_enum = source.definition(&ty, &self.home).is_some_and(|it| it.is_enum());
        let is_variant = matches!(expression, Expr::Path(_) | Expr::Call(_) | Expr::Struct(_))
            && callee.is_none()
            && maker_of(written).contains("::");
        let mut ways = match &*ty.name {
            "Option" if written == "None" => {
                self.examples(&ty.argument(0)).iter().take(1).map(|it| format!("Some({it})")).collect()
            }
            _ if ty.is_id() && !role.position.is_empty() && !is_enum => self.other_ids(&ty, written),
            _ if let Some(value) = source.test_constant(written, &self.home) => {
                Vec::from_iter(syn::parse_str::<syn::Lit>(value).is_ok().then(|| value.into()))
            }
            // A mock then fails as often as it takes to use up the retries.
            _ if let Some(expectation) =
                written.strip_suffix(".once()").filter(|it| it.contains(".expect_")) =>
            {
                return vec![format!("{expectation}.times(2)")];
            }
            _ if let Some(spans) = spans_for(written) => spans,
            _ if is_enum && is_variant => self.examples(&ty),
            _ if callee.is_some_and(|it| it.scope.test_only) && self.depth < DEEPEST => {
                let habits = self.api.habits.of_type(&ty, &self.home).filter(|it| it.ends_with("()"));
                habits.take(2).map(String::from).collect()
            }
            _ => Vec::new(),
        };
        ways.retain(|way| written == "None" || maker_of(way) != maker_of(written));
        if self.depth < DEEPEST {
            ways.extend(callee.and_then(|helper| inlined(helper, expression, code, &self.home, source)));
            if matches!(expression, Expr::Call(_)) {
                ways.extend(self.built_further(written, &ty, callee.is_some_and(|it| it.owner.is_some())));
            }
        }
        ways
    }

    /// The others that the test has, and one that names nothing. Where a bare `Uuid` is a constant, the
    /// variables are most likely ids of something else.
    fn other_ids(&mut self, ty: &Ty, written: &str) -> Vec<String> {
        let is_apart = ty.name == "Uuid" && self.api.source.test_constant(written, &self.home).is_some();
        let known = self.variables.iter().filter(|(_, own)| own == ty && !is_apart);
        let known = Vec::from_iter(known.map(|(name, _)| name.clone()));
        let made_up = self.examples(ty).into_iter().map(|it| it.replace("Uuid::from_u128(1)", "Uuid::nil()"));
        known.into_iter().chain(made_up).collect()
    }

    /// A builder with one more of its methods called on it. A value that `is_fresh` from its constructor is one.
    fn built_further(&mut self, builder: &str, ty: &Ty, is_fresh: bool) -> Vec<String> {
        let fields =
            self.api.source.definition(ty, &self.home).map(|it| it.fields("", ty)).unwrap_or_default();
        let is_setter = |it: &&Function| {
            let sets_field =
                is_fresh && fields.iter().any(|field| field.name == it.name.trim_start_matches("with_"));
            let is_meant_for_it = it.scope.test_only && it.scope.krate == self.home.krate
                || it.is_public && (sets_field || ty.name.ends_with("Builder"));
            is_meant_for_it
                && it.consumes_receiver()
                && it.result().name == ty.name
                && it.owner_name().as_ref() == Some(&ty.name)
        };
        let setters = self.api.source.functions.iter().filter(is_setter).take(MOST_SETTERS);
        let mut draft = Draft::in_one_expression(self.api, &self.home);
        let calls = Vec::from_iter(setters.filter_map(|setter| draft.call_on(builder, setter)));
        self.imports.extend(draft.imports);
        calls
    }

    /// One for each variant of an enum, and otherwise one.
    pub(super) fn examples(&mut self, ty: &Ty) -> Vec<String> {
        let mut draft = Draft::in_one_expression(self.api, &self.home);
        let examples = draft.of_each_kind(ty);
        self.imports.extend(draft.imports);
        examples
    }
}

/// The one expression that is a function's body.
fn only_expression(function: &Function) -> Option<Expr> {
    match &syn::parse_str::<syn::Block>(&function.body).ok()?.stmts[..] {
        [Stmt::Expr(expression, None)] => Some(expression.clone()),
        [Stmt::Macro(call)] => Some(Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: call.mac.clone() })),
        _ => None,
    }
}

/// The code that a helper gives to a field of its struct.
fn field_in(helper: &Function, name: &str) -> Option<String> {
    let Expr::Struct(literal) = only_expression(helper)? else { return None };
    let field =
        literal.fields.iter().find(|it| matches!(&it.member, syn::Member::Named(it) if it == name))?;
    Some(code::on_one_line(code::of(&field.expr, &helper.body)))
}

/// A helper's body in place of its call, if that has literals of its own. A struct is updated instead.
fn inlined(helper: &Function, call: &Expr, code: &str, home: &Scope, source: &Source) -> Option<String> {
    let Expr::Call(call) = call else { return None };
    let has = |scope: &Scope, name: &str| source.has_in_scope(scope.krate, &scope.module, name);
    let means_the_same =
        code::free_names(&helper.body).iter().all(|it| has(home, it) || !has(&helper.scope, it));
    let is_usable = helper.scope.test_only && helper.owner.is_none() && means_the_same;
    let body = only_expression(helper)
        .filter(|it| is_usable && !helper.is_async() && !matches!(it, Expr::Struct(_)))?;
    let body = code::on_one_line(code::of(&body, &helper.body));
    let given = call.args.iter().map(|it| code::of(it, code).to_owned());
    let arguments = Vec::from_iter(helper.parameters().into_iter().map(|(name, _)| name).zip(given));
    // Where it only passes its arguments on beside a few constants, those are all that is worth varying.
    let is_worth_it = arguments.is_empty() || body.contains('{');
    // An argument cannot be put where a format string names its parameter.
    let is_formatted = arguments.iter().any(|(name, _)| body.contains(&format!("{{{name}")));
    (is_worth_it && !is_formatted && !code::literals(&body).is_empty())
        .then(|| code::substituted(&body, &arguments))
}
