//! The types of expressions, as far as declarations show them.

use super::{Definition, Function, Scope, Source, nearest};
use crate::search::{
    code,
    value::{integer_range, type_arguments},
};
use std::fmt;
use syn::{Expr, FnArg, Item, Pat, ReturnType, Stmt, Type};

/// A reference is named `&` or `&mut`, a slice `[]`, an array `[;]` and a tuple `()`.
/// A type that is not known has no name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ty {
    pub name: String,
    pub arguments: Vec<Ty>,
    /// It is defined outside the workspace, whatever its name.
    pub is_foreign: bool,
}

/// A closure that takes nothing has this name, and its result as its argument.
const CLOSURE: &str = "||";

/// The variables in scope, the latest last.
pub type Variables = Vec<(String, Ty)>;

impl Ty {
    pub fn new(name: &str, arguments: Vec<Ty>) -> Self {
        Self { name: name.into(), arguments, is_foreign: false }
    }

    pub fn of(written: &Type) -> Self {
        Self::read(written, &|_| false)
    }

    fn read(written: &Type, is_foreign: &dyn Fn(&syn::Path) -> bool) -> Self {
        let all = |types: Vec<&Type>| types.into_iter().map(|it| Self::read(it, is_foreign)).collect();
        match written {
            Type::Reference(it) if it.mutability.is_some() => Self::new("&mut", all(vec![&it.elem])),
            Type::Reference(it) => Self::new("&", all(vec![&it.elem])),
            Type::Slice(it) => Self::new("[]", all(vec![&it.elem])),
            Type::Array(it) => Self::new("[;]", all(vec![&it.elem])),
            Type::Tuple(it) => Self::new("()", all(it.elems.iter().collect())),
            Type::Path(it) => Self {
                name: code::name_of(&it.path),
                arguments: all(type_arguments(&it.path)),
                is_foreign: is_foreign(&it.path),
            },
            _ => Self::default(),
        }
    }

    pub fn argument(&self, at: usize) -> Self {
        self.arguments.get(at).cloned().unwrap_or_default()
    }

    /// What its methods and fields are looked up on.
    pub fn pointee(&self) -> &Self {
        match (&*self.name, self.arguments.first()) {
            ("&" | "&mut" | "Box" | "Arc" | "Rc", Some(inner)) => inner.pointee(),
            _ => self,
        }
    }

    /// Whether a literal can have it, or nothing is known of it.
    pub fn is_plain(&self) -> bool {
        let name = &*self.pointee().name;
        ["", "bool", "char", "str", "String", "f32", "f64"].contains(&name) || integer_range(name).is_some()
    }

    /// A made-up value of such a type would name nothing.
    pub fn is_id(&self) -> bool {
        self.name.ends_with("Id") || ["Uuid", "Ulid"].contains(&&*self.name)
    }

    pub fn substituted(&self, name: &str, with: &Self) -> Self {
        if self.name == name {
            return with.clone();
        }
        Self {
            arguments: self.arguments.iter().map(|it| it.substituted(name, with)).collect(),
            ..self.clone()
        }
    }

    pub fn syntax(&self) -> Option<Type> {
        syn::parse_str(&self.to_string()).ok()
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = Vec::from_iter(self.arguments.iter().map(Self::to_string)).join(", ");
        match &*self.name {
            "" => write!(out, "_"),
            "&" | "&mut" => write!(out, "{} {list}", self.name),
            "[]" | "[;]" => write!(out, "[{list}]"),
            "()" => write!(out, "({list})"),
            name if list.is_empty() => write!(out, "{name}"),
            name => write!(out, "{name}<{list}>"),
        }
    }
}

impl Function {
    fn resolved(&self, written: &Type) -> Ty {
        let owner = self.owner.as_ref().map(|it| Ty::of(&it.self_type)).unwrap_or_default();
        Ty::of(written).substituted("Self", &owner)
    }

    pub fn result(&self) -> Ty {
        match &self.signature.output {
            ReturnType::Type(_, result) => self.resolved(result),
            ReturnType::Default => Ty::new("()", Vec::new()),
        }
    }

    /// The field that it gives as it is, if it does nothing else.
    pub fn given_field(&self) -> Option<&str> {
        let value = self.body[1..self.body.len() - 1].trim().trim_start_matches('&').strip_prefix("self.")?;
        let field = value.trim_end_matches(".clone()").trim_end_matches(".as_str()");
        let is_field = field.chars().all(|it| it.is_alphanumeric() || it == '_');
        (is_field && self.signature.inputs.len() == 1 && !self.changes_receiver()).then_some(field)
    }

    /// Without the receiver. One that is a pattern has no name.
    pub fn parameters(&self) -> Variables {
        let describe = |input: &FnArg| {
            let FnArg::Typed(input) = input else { return None };
            let name = if let Pat::Ident(it) = &*input.pat { it.ident.to_string() } else { String::new() };
            Some((name, self.resolved(&input.ty)))
        };
        self.signature.inputs.iter().filter_map(describe).collect()
    }
}

/// A field of a struct or of a variant.
pub struct Field {
    /// Or its number.
    pub name: String,
    pub ty: Ty,
    pub is_public: bool,
}

impl Definition<Item> {
    /// Those of a struct, or of the enum's variant of this name. `of` gives the type's own arguments.
    pub fn fields(&self, variant: &str, of: &Ty) -> Vec<Field> {
        let (fields, generics) = match &self.content {
            Item::Struct(item) => (Some(&item.fields), &item.generics),
            Item::Enum(item) => {
                (item.variants.iter().find(|it| it.ident == variant).map(|it| &it.fields), &item.generics)
            }
            _ => return Vec::new(),
        };
        let describe = |(at, field): (usize, &syn::Field)| Field {
            name: field.ident.as_ref().map_or(at.to_string(), ToString::to_string),
            ty: generics.type_params().zip(0..).fold(Ty::of(&field.ty), |ty, (parameter, at)| {
                ty.substituted(&parameter.ident.to_string(), &of.argument(at))
            }),
            is_public: self.is_enum() || self.scope.test_only || super::reading::is_public(&field.vis),
        };
        fields.into_iter().flatten().enumerate().map(describe).collect()
    }

    pub fn has_private_field(&self) -> bool {
        matches!(&self.content, Item::Struct(it) if it.fields.iter().any(|it| matches!(it.vis, syn::Visibility::Inherited)))
    }

    pub fn is_enum(&self) -> bool {
        matches!(self.content, Item::Enum(_))
    }

    pub fn derives(&self, name: &str) -> bool {
        self.derived.iter().any(|it| it == name)
    }
}

impl Source {
    /// From what `std::any::type_name` gives.
    pub fn type_named(&self, name: &str) -> Ty {
        let is_foreign = |path: &syn::Path| !self.crates.iter().any(|it| path.segments[0].ident == it.name);
        let mut known = self.named_types.borrow_mut();
        let read = || syn::parse_str(name).map(|it| Ty::read(&it, &is_foreign)).unwrap_or_default();
        known.entry(name.into()).or_insert_with(read).clone()
    }

    pub fn definition(&self, ty: &Ty, near: &Scope) -> Option<&Definition<Item>> {
        // A crate's own `Result` is as good as the usual one.
        let definition =
            nearest(&self.types, &ty.name, near).filter(|_| !ty.is_foreign && ty.name != "Result");
        definition.filter(|it| !it.scope.test_only || it.scope.krate == near.krate)
    }

    /// Whether it takes or gives an alias of `usize` whose width the code asks for. What is kept in such
    /// blocks lies elsewhere with 32 bits.
    pub fn shows_pointer_width(&self, function: &Function) -> bool {
        let is_usize = |item: &Item| matches!(item, Item::Type(alias) if Ty::of(&alias.ty).name == "usize");
        let is_measured =
            |name: &str| self.says(&format!("size_of::<{name}>")) || self.says(&format!("{name}::BITS"));
        let signature = || quote::ToTokens::to_token_stream(&function.signature).to_string();
        let mut aliases = self.types.iter().filter(|it| it.is_public && is_usize(&it.content));
        aliases.any(|it| code::free_names(&signature()).contains(&it.name) && is_measured(&it.name))
    }

    pub fn implements(&self, definition: &Definition<Item>, name: &str) -> bool {
        let is_for_it = |ty: &Type| super::type_name(ty).as_ref() == Some(&definition.name);
        definition.derives(name)
            || self.implementations.iter().any(|it| it.name == name && is_for_it(&it.content))
    }

    /// An id that a macro or another package defines mostly is. If not, the compiler refuses the sketch.
    pub fn is_copy(&self, ty: &Ty, near: &Scope) -> bool {
        match self.definition(ty, near) {
            Some(definition) => self.implements(definition, "Copy"),
            None => ty.is_id() || ty.is_plain() && !["", "String"].contains(&&*ty.name),
        }
    }

    /// The public method that gives a private field, and leaves the value whole.
    pub fn getter(&self, definition: &Definition<Item>, field: &str) -> Option<&Function> {
        let is_it = |it: &&Function| {
            it.given_field() == Some(field)
                && it.scope.krate == definition.scope.krate
                && it.owner_name().as_ref() == Some(&definition.name)
                && it.trait_name().is_none()
                && it.is_public
                && !it.is_async()
                && !it.is_deprecated
                && (!it.consumes_receiver() || self.implements(definition, "Copy"))
        };
        let find = || Some(vec![self.functions.iter().find(is_it)?.name.clone()]);
        let names = self.remembered(format!("get {}.{field}", definition.name), &definition.scope, find)?;
        self.named(&names[0]).find(is_it)
    }

    /// The function that a call means, if it is the workspace's.
    pub fn callee(&self, call: &Expr, variables: &Variables, scope: &Scope) -> Option<&Function> {
        let (name, owner) = match call {
            Expr::MethodCall(call) => {
                let receiver = self.type_of(&call.receiver, variables, scope);
                (call.method.to_string(), Some(receiver.pointee().name.clone()))
            }
            Expr::Call(call) => {
                let Expr::Path(path) = &*call.func else { return None };
                (code::name_of(&path.path), code::owner_in(&path.path))
            }
            _ => return None,
        };
        let visible = self.named(&name).filter(|it| !it.scope.test_only || it.scope.krate == scope.krate);
        visible.filter(|it| it.owner_name() == owner).min_by_key(|it| it.scope.distance(scope))
    }

    pub fn type_of(&self, expression: &Expr, variables: &Variables, scope: &Scope) -> Ty {
        let of = |inner: &Expr| self.type_of(inner, variables, scope);
        let named =
            |path: &syn::Path| Ty::new(&code::owner_in(path).unwrap_or(code::name_of(path)), Vec::new());
        if let Some(function) = self.callee(expression, variables, scope) {
            return function.result();
        }
        match expression {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Await(syn::ExprAwait { base: expr, .. }) => {
                of(expr)
            }
            Expr::Reference(it) => Ty::new("&", vec![of(&it.expr)]),
            Expr::Struct(it) => named(&it.path),
            Expr::Closure(it) if it.inputs.is_empty() => Ty::new(CLOSURE, vec![of(&it.body)]),
            Expr::Path(it) => match variables.iter().rfind(|(name, _)| it.path.is_ident(name)) {
                Some((_, ty)) => ty.clone(),
                None => Some(named(&it.path))
                    .filter(|ty| self.definition(ty, scope).is_some_and(Definition::is_enum))
                    .unwrap_or_default(),
            },
            Expr::Field(it) => {
                let (base, member) = (of(&it.base), quote::ToTokens::to_token_stream(&it.member).to_string());
                let fields = self.definition(base.pointee(), scope).map(|it| it.fields("", base.pointee()));
                fields.into_iter().flatten().find(|it| it.name == member).map(|it| it.ty).unwrap_or_default()
            }
            Expr::MethodCall(call) => match &*call.method.to_string() {
                "unwrap" | "expect" => of(&call.receiver).argument(0),
                "unwrap_err" | "expect_err" => of(&call.receiver).argument(1),
                "clone" => of(&call.receiver),
                "parse" => match call.turbofish.as_ref().and_then(|it| it.args.first()) {
                    Some(syn::GenericArgument::Type(ty)) => Ty::new("Result", vec![Ty::of(ty)]),
                    _ => Ty::default(),
                },
                _ => Ty::default(),
            },
            Expr::Call(call) => match &*call.func {
                closure if of(closure).name == CLOSURE => of(closure).argument(0),
                Expr::Path(path) => match (named(&path.path), call.args.first()) {
                    (ty, Some(inner)) if ["Box", "Arc", "Rc"].contains(&&*ty.name) => {
                        Ty::new(&ty.name, vec![of(inner)])
                    }
                    (ty, _) if self.definition(&ty, scope).is_some() => ty,
                    _ => Ty::default(),
                },
                _ => Ty::default(),
            },
            _ => Ty::default(),
        }
    }

    /// Adds the variables that a statement binds.
    pub fn bind(&self, statement: &Stmt, variables: &mut Variables, scope: &Scope) {
        let Stmt::Local(local) = statement else { return };
        let ty = local.init.as_ref().map(|it| self.type_of(&it.expr, variables, scope)).unwrap_or_default();
        let typed = parts_named(&local.pat, ty);
        for name in code::defined_by(statement) {
            let ty = typed.iter().find(|(own, _)| *own == name).map(|(_, ty)| ty.clone());
            variables.retain(|(other, _)| *other != name);
            variables.push((name, ty.unwrap_or_default()));
        }
    }
}

/// The variables of a pattern for a value of this type, as far as their own types follow from that.
fn parts_named(pattern: &Pat, ty: Ty) -> Variables {
    match pattern {
        Pat::Ident(it) => vec![(it.ident.to_string(), ty)],
        Pat::Type(it) => parts_named(&it.pat, Ty::of(&it.ty)),
        Pat::Tuple(it) if ty.name == "()" && it.elems.len() == ty.arguments.len() => {
            it.elems.iter().zip(ty.arguments).flat_map(|(part, ty)| parts_named(part, ty)).collect()
        }
        _ => Vec::new(),
    }
}

/// The code that gives a value to call methods on, for a variable that holds it or makes it.
pub fn receiver((name, ty): &(String, Ty)) -> (String, Ty) {
    if ty.name == CLOSURE { (format!("{name}()"), ty.argument(0)) } else { (name.clone(), ty.clone()) }
}
