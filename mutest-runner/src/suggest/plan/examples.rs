//! Writes code that makes a value of a type, from literals and the workspace's public constructors.

use super::{
    api::Api,
    index::{Definition, Function, Scope, type_name},
};
use crate::suggest::{
    code, literal,
    sketch::Statement,
    value::{integer_range, type_arguments},
};
use std::collections::BTreeSet;
use syn::{Fields, GenericParam, Item, PathArguments, Type, TypeParamBound, WherePredicate};

/// Of constructors that need other constructed values.
const DEEPEST: usize = 3;

/// The statements so far of one snippet.
#[derive(Clone)]
pub struct Draft<'a> {
    pub api: &'a Api<'a>,
    /// Where the snippet will stand.
    pub home: Scope,
    /// Chooses among the ways of making a value.
    pub variant: usize,
    pub imports: BTreeSet<String>,
    pub setup: Vec<Statement>,
    pub variables: Vec<String>,
    pub depth: usize,
}

impl<'a> Draft<'a> {
    /// An expression of a type that is written in `function`'s signature. If it must be `exact`,
    /// nothing else tells the compiler what type a number has.
    pub fn example(&mut self, wanted: &Type, function: &'a Function, exact: bool) -> Option<String> {
        let path = match wanted {
            Type::Paren(inner) => return self.example(&inner.elem, function, exact),
            Type::Reference(reference) => return self.borrowed(reference, function, exact),
            Type::Slice(slice) => return Some(format!("[{}]", self.items(&slice.elem, function, exact)?)),
            Type::Array(array) => {
                let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(length), .. }) = &array.len else {
                    return None;
                };
                let length = length.base10_parse().ok().filter(|length| *length <= 16)?;
                return Some(format!(
                    "[{}]",
                    vec![self.example(&array.elem, function, exact)?; length].join(", ")
                ));
            }
            Type::Tuple(tuple) => {
                let parts = tuple.elems.iter().map(|part| self.example(part, function, exact));
                return Some(format!("({})", parts.collect::<Option<Vec<_>>>()?.join(", ")));
            }
            Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
            | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => {
                return self.bounded(bounds.iter().collect(), function);
            }
            Type::Path(path) if path.qself.is_none() => &path.path,
            _ => return None,
        };
        let name = code::name_of(path);
        if let Some(bounds) = bounds_of(&name, function) {
            return self.deeper(|draft| draft.bounded(bounds, function));
        }
        if let Some(definition) = self.api.definition(&name, &function.scope) {
            return self.deeper(|draft| draft.own(definition, function, exact));
        }
        if name == "Vec" {
            return Some(format!("vec![{}]", self.items(type_arguments(path).first()?, function, exact)?));
        }
        let mut argument = |at: usize| self.example(type_arguments(path).get(at)?, function, exact);
        if matches!(&*name, "HashMap" | "BTreeMap") {
            return Some(format!("vec![({}, {})].into_iter().collect()", argument(0)?, argument(1)?));
        }
        let mut item = || argument(0);
        let suffix = if exact { &name } else { "" };
        Some(match &*name {
            "Self" => return self.example(&function.owner.as_ref()?.self_type, function, true),
            "bool" => "true".into(),
            "char" => "'a'".into(),
            "str" => "\"a\"".into(),
            "String" => "\"a\".to_string()".into(),
            "f32" | "f64" => format!("1.0{suffix}"),
            "Option" => format!("Some({})", item()?),
            "Box" => format!("Box::new({})", item()?),
            "Cow" => format!("{}.into()", item()?),
            "VecDeque" | "HashSet" | "BTreeSet" => format!("vec![{}].into_iter().collect()", item()?),
            "Range" => format!("{0}..{0}", item()?),
            "RangeInclusive" => format!("{0}..={0}", item()?),
            "Duration" => "std::time::Duration::new(1, 0)".into(),
            "SystemTime" => "std::time::UNIX_EPOCH + std::time::Duration::new(1, 0)".into(),
            _ if name.starts_with("NonZero") && name.len() > 7 => {
                format!("std::num::{name}::new(1).unwrap()")
            }
            _ => integer_range(&name).map(|_| format!("1{suffix}"))?,
        })
    }

    /// The search changes the length of a list of literals. Other lists get theirs from the variant.
    fn items(&mut self, item: &Type, function: &'a Function, exact: bool) -> Option<String> {
        let mut items = vec![self.example(item, function, exact)?];
        if literal::read(&syn::parse_str(&items[0]).ok()?, true).is_none() {
            items.extend(
                (0..self.variant % 3).map_while(|_| self.attempt(|it| it.example(item, function, exact))),
            );
        }
        Some(items.join(", "))
    }

    fn borrowed(
        &mut self,
        reference: &syn::TypeReference,
        function: &'a Function,
        exact: bool,
    ) -> Option<String> {
        let value = self.example(&reference.elem, function, exact)?;
        Some(match (&*reference.elem, reference.mutability) {
            (_, Some(_)) => format!("&mut {}", self.variable(value, "value", true)),
            (Type::Slice(slice), _) if type_name(&slice.elem).as_deref() == Some("u8") => "b\"a\"".into(),
            (inner, _) if type_name(inner).as_deref() == Some("str") => value,
            _ => format!("&{}", code::operand(&value)),
        })
    }

    /// A value that is likely to have these traits.
    fn bounded(&mut self, bounds: Vec<&TypeParamBound>, function: &'a Function) -> Option<String> {
        for bound in bounds {
            let TypeParamBound::Trait(syn::TraitBound { path, .. }) = bound else { continue };
            let (name, argument) = (code::name_of(path), type_arguments(path).first().copied());
            if let PathArguments::Parenthesized(call) = &path.segments.last()?.arguments {
                let result = match &call.output {
                    syn::ReturnType::Type(_, result) => self.example(result, function, false)?,
                    syn::ReturnType::Default => "{}".into(),
                };
                return Some(format!("|{}| {result}", vec!["_"; call.inputs.len()].join(", ")));
            }
            let mut item = || argument.map_or(Some("1".into()), |it| self.example(it, function, true));
            return Some(match &*name {
                "IntoIterator" => format!("vec![{}]", item()?),
                "Iterator" | "ExactSizeIterator" | "DoubleEndedIterator" => {
                    format!("vec![{}].into_iter()", item()?)
                }
                "Into" | "AsRef" | "Borrow" | "Equivalent" | "TryInto" => item()?,
                "RangeBounds" => ["1..1", "1..=1", "1..", "..1"][self.variant % 4].into(),
                "Display" | "ToString" => "\"a\"".into(),
                "BuildHasher" => "std::collections::hash_map::RandomState::new()".into(),
                "Read" | "BufRead" => "&b\"a\"[..]".into(),
                "Write" => ["Vec::<u8>::new()", "String::new()"][self.variant % 2].into(),
                _ if self.api.definition(&name, &function.scope).is_some() => {
                    let all =
                        Vec::from_iter(self.api.index.implementations.iter().filter(|it| it.name == name));
                    let mut types = all.iter().cycle().skip(self.variant).take(all.len());
                    types.find_map(|it| {
                        self.attempt(|draft| draft.deeper(|draft| draft.example(&it.content, function, true)))
                    })?
                }
                _ => continue,
            });
        }
        Some("1".into())
    }

    /// A value of one of the workspace's own types.
    fn own(
        &mut self,
        definition: &'a Definition<Item>,
        function: &'a Function,
        exact: bool,
    ) -> Option<String> {
        let shapes: Vec<(Option<&syn::Ident>, &Fields)> = match &definition.content {
            Item::Type(alias) => return self.example(&alias.ty, function, exact),
            Item::Struct(item)
                if item.fields.iter().all(|it| matches!(it.vis, syn::Visibility::Public(_))) =>
            {
                vec![(None, &item.fields)]
            }
            Item::Enum(item) => {
                // The search goes from one variant without fields to the others.
                let (units, others): (Vec<_>, Vec<_>) =
                    item.variants.iter().partition(|it| it.fields.is_empty());
                units.into_iter().take(1).chain(others).map(|it| (Some(&it.ident), &it.fields)).collect()
            }
            _ => Vec::new(),
        };
        let makers = self.api.makers(definition);
        let ways = shapes.len() + makers.len();
        // A value that is made from another of its type is made in a different way.
        let first = self.variant + self.depth.saturating_sub(1);
        let value = (0..ways).map(|way| (way + first) % ways).find_map(|way| {
            self.attempt(|draft| match shapes.get(way) {
                Some((variant, fields)) => draft.literal(definition, *variant, fields, function),
                None => draft.made(makers[way - shapes.len()], definition),
            })
        })?;
        if matches!(definition.content, Item::Enum(_)) && !self.variables.contains(&value) {
            return Some(value);
        }
        let variable = self.variable(value, &definition.name, false);
        self.build_up(&variable, definition);
        Some(variable)
    }

    fn literal(
        &mut self,
        definition: &Definition<Item>,
        variant: Option<&syn::Ident>,
        fields: &Fields,
        function: &'a Function,
    ) -> Option<String> {
        let name = self.import(&definition.scope, &definition.name)?
            + &variant.map(|it| format!("::{it}")).unwrap_or_default();
        let field = |field: &syn::Field| {
            let label = field.ident.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
            Some(label + &self.example(&field.ty, function, false)?)
        };
        let values = fields.iter().map(field).collect::<Option<Vec<_>>>()?.join(", ");
        Some(match fields {
            Fields::Named(_) => format!("{name} {{ {values} }}"),
            Fields::Unnamed(_) => format!("{name}({values})"),
            Fields::Unit => name,
        })
    }

    /// Leaves no trace if it fails.
    pub fn attempt<T>(&mut self, write: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut draft = self.clone();
        write(&mut draft).inspect(|_| *self = draft)
    }

    fn deeper(&mut self, write: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        self.depth += 1;
        let written = (self.depth <= DEEPEST + 1).then(|| write(self)).flatten();
        self.depth -= 1;
        written
    }

    /// The variable that holds the value, named after the last word of its type.
    pub fn variable(&mut self, value: String, type_name: &str, mutable: bool) -> String {
        let name = if self.variables.contains(&value) {
            value
        } else {
            let word = type_name[type_name.rfind(char::is_uppercase).unwrap_or(0)..].to_lowercase();
            let word = if word.len() > 1 && syn::parse_str::<syn::Ident>(&word).is_ok() {
                word
            } else {
                "value".into()
            };
            let names =
                [word.clone(), "other".into()].into_iter().chain((2..).map(|it| format!("{word}{it}")));
            let is_free = |name: &String| !self.variables.contains(name) && !self.api.is_function(name);
            let name = names.into_iter().find(is_free).unwrap_or_default();
            self.setup.push(Statement { code: format!("let {name} = {value};"), optional: false });
            self.variables.push(name.clone());
            name
        };
        let definition = format!("let {name} ");
        for statement in self.setup.iter_mut().filter(|it| mutable && it.code.starts_with(&definition)) {
            statement.code.insert_str(4, "mut ");
        }
        name
    }

    /// The code of a variable that has only just been defined, in its place, so that calls form a chain.
    pub fn taken_back(&mut self, variable: String) -> String {
        let definition = self.setup.last().and_then(|it| it.code.strip_prefix(&format!("let {variable} = ")));
        let Some(value) = definition.map(|it| it.trim_end_matches(';').to_owned()) else { return variable };
        self.setup.pop();
        self.variables.retain(|it| *it != variable);
        value
    }

    /// Brings an item into scope, and gives its name.
    pub fn import(&mut self, item: &Scope, name: &str) -> Option<String> {
        let (home, index) = (&self.home, self.api.index);
        let is_inside = home.krate == item.krate;
        if !(is_inside && index.is_needless_import(&format!("use crate::{}{name};", item.module), home)) {
            let route = index.route(item, name, is_inside.then_some(&home.module))?;
            let root = if is_inside { "crate" } else { &self.api.crates[item.krate].name };
            self.imports.insert(format!("use {root}::{route}{name};"));
        }
        Some(name.into())
    }
}

/// The bounds on a type parameter of the function or its `impl`, if there is one of this name.
fn bounds_of<'a>(name: &str, function: &'a Function) -> Option<Vec<&'a TypeParamBound>> {
    let all =
        || [&function.signature.generics].into_iter().chain(function.owner.iter().map(|it| &it.generics));
    let declared = all().flat_map(|it| &it.params).find_map(|parameter| match parameter {
        GenericParam::Type(parameter) if parameter.ident == name => Some(&parameter.bounds),
        _ => None,
    })?;
    let clauses =
        all().flat_map(|it| &it.where_clause).flat_map(|it| &it.predicates).filter_map(|it| match it {
            WherePredicate::Type(it) if type_name(&it.bounded_ty).as_deref() == Some(name) => {
                Some(&it.bounds)
            }
            _ => None,
        });
    Some([declared].into_iter().chain(clauses).flatten().collect())
}
