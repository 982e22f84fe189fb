//! What declarations in the same file tell of an expression's type.

use super::{Analysis, syntax::*};
use crate::instrument::visit::{self, Visit};
use std::collections::{HashMap, HashSet};
use syn::{BinOp, Expr, Lit, UnOp};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Class {
    Unsigned,
    Signed,
    Float,
    /// A number of some primitive type.
    Number,
    Bool,
    Char,
    /// `str` or `String`.
    Text,
    /// A slice, an array or a `Vec`.
    Slice,
    #[default]
    Other,
}

impl Class {
    pub fn of_primitive(name: &str) -> Option<Self> {
        Some(match name {
            "u8" | "u16" | "u32" | "u64" | "u128" | "usize" => Self::Unsigned,
            "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => Self::Signed,
            "f32" | "f64" => Self::Float,
            "bool" => Self::Bool,
            "char" => Self::Char,
            _ => return None,
        })
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Unsigned | Self::Signed | Self::Float | Self::Number)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Held {
    /// By value, as far as is known.
    #[default]
    Directly,
    Shared,
    Mutably,
}

impl Held {
    /// By a reference that has this `mut`, or has none.
    pub fn by(mutability: Option<syn::Token![mut]>) -> Self {
        if mutability.is_some() { Self::Mutably } else { Self::Shared }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Type {
    pub class: Class,
    pub held: Held,
    /// The compiler knows all of it at once, with nothing left to infer.
    pub declared: bool,
    /// The name of a primitive, or of a struct that may be in this file.
    pub name: Option<String>,
    /// The names in its path, as it is written.
    pub path: Vec<String>,
}

impl Type {
    pub fn is_scalar(&self) -> bool {
        self.is_primitive() && self.held == Held::Directly
    }

    pub fn is_primitive(&self) -> bool {
        self.class.is_number() || matches!(self.class, Class::Bool | Class::Char)
    }

    /// Whether it is a primitive or a shared reference.
    pub fn is_copied(&self) -> bool {
        self.is_scalar() || self.held == Held::Shared
    }

    /// Whether using it by value leaves it usable.
    pub fn is_reusable(&self) -> bool {
        self.is_scalar() || self.held != Held::Directly
    }

    fn open(class: Class) -> Self {
        Self { class, ..Self::default() }
    }

    fn named(name: &str) -> Self {
        Self { name: Some(name.into()), ..Self::open(Class::of_primitive(name).unwrap_or_default()) }
    }

    /// `owner` is what `Self` stands for.
    pub fn written(written: &syn::Type, owner: Option<&str>) -> Self {
        let is_hole = |part: &syn::Type| matches!(part, syn::Type::Infer(_) | syn::Type::Macro(_));
        let shape = match written {
            syn::Type::Reference(it) => Self::written(&it.elem, owner).behind(Held::by(it.mutability)),
            syn::Type::Slice(_) | syn::Type::Array(_) => Self::open(Class::Slice),
            syn::Type::Path(path) if path.qself.is_none() && path.path.segments.len() == 1 => {
                match &*last_name(&path.path) {
                    "str" | "String" => Self::open(Class::Text),
                    "Vec" => Self::open(Class::Slice),
                    "Self" => Self { name: owner.map(Into::into), ..Self::default() },
                    name => Self::named(name),
                }
            }
            _ => Self::default(),
        };
        let path = if let syn::Type::Path(path) = written { names_in(&path.path) } else { shape.path };
        Self { declared: !visit::types_in(written).into_iter().any(is_hole), path, ..shape }
    }

    fn behind(self, held: Held) -> Self {
        let class = if self.held == Held::Directly { self.class } else { Class::Other };
        Self { class, held, ..self }
    }
}

/// The types that a file's items declare. A name that is declared in two ways tells nothing.
#[derive(Default)]
pub struct Declarations {
    /// By owner and name. A function's name ends in `()`, and a free function's owner is empty.
    members: HashMap<(String, String), Type>,
    /// Names that the file gives to its own types, traits and variants, or imports.
    own_names: HashSet<String>,
    owner: Option<String>,
}

impl Declarations {
    pub fn of(file: &syn::File) -> Self {
        let mut declarations = Self::default();
        declarations.visit_file(file);
        declarations
    }

    /// Whether a name of std's prelude may mean something else here.
    pub fn shadows(&self, name: &str) -> bool {
        self.own_names.contains(name)
    }

    fn add(&mut self, owner: String, member: String, declared: Type) {
        let known = self.members.entry((owner, member)).or_insert_with(|| declared.clone());
        if known.path != declared.path {
            known.path.clear();
        }
        if *known != (Type { path: known.path.clone(), ..declared }) {
            *known = Type::default();
        }
    }

    fn add_function(&mut self, owner: String, signature: &syn::Signature) {
        let result = match &signature.output {
            syn::ReturnType::Type(_, written) if signature.asyncness.is_none() => {
                Type::written(written, Some(&owner))
            }
            _ => Type::default(),
        };
        let declared = result.declared && signature.generics.type_params().next().is_none();
        self.add(owner, format!("{}()", signature.ident), Type { declared, ..result });
    }

    fn member(&self, owner: Option<&str>, member: String) -> Option<Type> {
        self.members.get(&(owner?.into(), member)).cloned()
    }
}

impl Visit<'_> for Declarations {
    fn visit_item(&mut self, item: &syn::Item) {
        let outer = self.owner.take();
        match item {
            syn::Item::Struct(syn::ItemStruct { ident, fields, .. }) => {
                self.own_names.insert(ident.to_string());
                for (member, field) in fields.members().zip(fields) {
                    // Its type parameters are as well known as the value that holds the field.
                    self.add(ident.to_string(), member_name(&member), Type::written(&field.ty, None));
                }
            }
            syn::Item::Enum(syn::ItemEnum { ident, .. }) | syn::Item::Trait(syn::ItemTrait { ident, .. }) => {
                self.own_names.insert(ident.to_string());
            }
            syn::Item::Fn(function) => self.add_function(String::new(), &function.sig),
            syn::Item::Impl(block) => {
                self.owner = Type::written(&block.self_ty, None).name.filter(|_| block.trait_.is_none())
            }
            _ => {}
        }
        visit::visit_item(self, item);
        self.owner = outer;
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        if let Some(owner) = self.owner.clone() {
            self.add_function(owner, &function.sig);
        }
        visit::visit_impl_item_fn(self, function);
    }

    fn visit_use_name(&mut self, name: &syn::UseName) {
        if ["Some", "None", "Ok", "Default"].iter().any(|prelude| name.ident == prelude) {
            self.own_names.insert(name.ident.to_string());
        }
    }
}

impl Analysis<'_> {
    pub fn type_of(&self, expr: &Expr) -> Type {
        match unparenthesized(expr) {
            Expr::Lit(literal) => literal_type(&literal.lit),
            Expr::Path(path) => self.path_type(&path.path),
            Expr::Cast(cast) => Type::written(&cast.ty, self.owner.as_deref()),
            Expr::Reference(it) => self.type_of(&it.expr).behind(Held::by(it.mutability)),
            Expr::Field(field) => {
                let base = self.type_of(&field.base);
                let known = self.declarations.member(base.name.as_deref(), member_name(&field.member));
                Type { declared: base.declared, ..known.unwrap_or_default() }
            }
            Expr::Unary(unary) => match (unary.op, self.type_of(&unary.expr)) {
                (UnOp::Deref(_), inner) if inner.held != Held::Directly => {
                    Type { held: Held::Directly, ..inner }
                }
                (UnOp::Neg(_), inner) if inner.class == Class::Number => Type::open(Class::Signed),
                (UnOp::Not(_) | UnOp::Neg(_), inner) if inner.is_scalar() => inner,
                (_, inner) => Type { declared: inner.declared, ..Type::default() },
            },
            Expr::Binary(binary) => self.binary_type(binary),
            Expr::MethodCall(call) => self.method_type(call),
            Expr::Call(call) => match &*call.func {
                Expr::Path(path) if path.path.segments.len() == 2 && path.path.segments[0].ident == "Vec" => {
                    Type::open(Class::Slice)
                }
                function => {
                    let name = variable(function).filter(|name| self.local(name).is_none());
                    name.and_then(|name| self.declarations.member(Some(""), name + "()")).unwrap_or_default()
                }
            },
            Expr::Macro(call) if call.mac.path.is_ident("vec") => Type::open(Class::Slice),
            Expr::Macro(call) if call.mac.path.is_ident("format") => Type::open(Class::Text),
            Expr::Array(_) | Expr::Repeat(_) => Type::open(Class::Slice),
            _ => Type::default(),
        }
    }

    /// Whether it is a field of a struct in this file, so that no `Deref` leads to it.
    pub fn is_declared_field(&self, field: &syn::ExprField) -> bool {
        let owner = self.type_of(&field.base).name;
        self.declarations.member(owner.as_deref(), member_name(&field.member)).is_some()
    }

    /// Streams and parallel iterators have the same method names, so the chain must start in a known way.
    pub fn is_iterator(&self, expr: &Expr) -> bool {
        let call = match unparenthesized(expr) {
            Expr::MethodCall(call) => call,
            other => return matches!(other, Expr::Range(_)),
        };
        match &*call.method.to_string() {
            "iter" | "iter_mut" | "into_iter" | "chars" | "char_indices" | "split_whitespace" => true,
            "bytes" | "lines" | "split" => self.type_of(&call.receiver).class == Class::Text,
            name @ ("values" | "keys" | "into_values" | "windows" | "chunks_exact" | "drain") => {
                !self.options.facts.defines(name)
            }
            "chunks" => self.type_of(&call.receiver).class == Class::Slice,
            name => is_among(name, ADAPTERS) && self.is_iterator(&call.receiver),
        }
    }

    fn path_type(&self, path: &syn::Path) -> Type {
        let (name, first) = (last_name(path), path.segments[0].ident.to_string());
        if let Some(local) = self.local(&name).filter(|_| path.segments.len() == 1) {
            return local.declared_as.clone();
        }
        let is_limit = ["MAX", "MIN", "EPSILON", "INFINITY", "NEG_INFINITY"].contains(&&*name);
        let class = Class::of_primitive(&first).filter(|_| is_limit).or_else(|| self.numeric_constant(path));
        class.map(|class| Type { declared: true, ..Type::open(class) }).unwrap_or_default()
    }

    /// The class of a constant that the package declares as a number.
    pub fn numeric_constant(&self, path: &syn::Path) -> Option<Class> {
        let is_ours = qualifier(path).is_none_or(|name| {
            let is_module = name.starts_with(char::is_lowercase) && Class::of_primitive(&name).is_none();
            is_module || name == "Self" || self.declarations.shadows(&name)
        });
        let name = last_name(path);
        self.options.facts.numeric_constant(&name).filter(|_| is_ours && name.starts_with(char::is_uppercase))
    }

    fn binary_type(&self, binary: &syn::ExprBinary) -> Type {
        if compares(binary.op) || matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) {
            return Type { declared: true, ..Type::open(Class::Bool) };
        }
        let (left, right) = (self.type_of(&binary.left), self.type_of(&binary.right));
        let declared = left.declared && right.declared;
        match (left.class, right.class) {
            _ if !left.is_primitive() || !right.is_primitive() => Type { declared, ..Type::default() },
            (Class::Number, class) if !matches!(binary.op, BinOp::Shl(_) | BinOp::Shr(_)) => {
                Type { declared, name: right.name, ..Type::open(class) }
            }
            (class, _) => Type { declared, name: left.name, ..Type::open(class) },
        }
    }

    fn method_type(&self, call: &syn::ExprMethodCall) -> Type {
        let (name, receiver) = (call.method.to_string(), self.type_of(&call.receiver));
        let keeps_type = "min max clamp pow powi abs sqrt sin cos floor ceil round";
        let is_arithmetic =
            is_among(&name, keeps_type) || name.starts_with("wrapping_") || name.starts_with("saturating_");
        if let Some(own) = self.declarations.member(receiver.name.as_deref(), format!("{name}()")) {
            return Type { declared: own.declared && receiver.declared, ..own };
        }
        match &*name {
            _ if is_arithmetic && receiver.is_scalar() => receiver,
            "len" if matches!(receiver.class, Class::Text | Class::Slice) => Type::named("usize"),
            "len" if !self.options.facts.defines("len") => Type::open(Class::Unsigned),
            "to_string" | "to_lowercase" | "to_uppercase" if receiver.class != Class::Char => {
                Type::open(Class::Text)
            }
            "trim" | "as_str" if receiver.class == Class::Text => {
                Type::open(Class::Text).behind(Held::Shared)
            }
            "as_bytes" | "as_slice" => Type::open(Class::Slice).behind(Held::Shared),
            _ => Type::default(),
        }
    }
}

fn literal_type(literal: &Lit) -> Type {
    let suffixed = Class::of_primitive(literal.suffix());
    let class = match literal {
        Lit::Int(_) => suffixed.unwrap_or(Class::Number),
        Lit::Float(_) => Class::Float,
        Lit::Byte(_) => Class::Unsigned,
        Lit::Bool(_) => Class::Bool,
        Lit::Char(_) => Class::Char,
        Lit::Str(_) => return Type::open(Class::Text).behind(Held::Shared),
        _ => Class::Other,
    };
    Type { declared: suffixed.is_some(), ..Type::open(class) }
}
