//! The values that stand in for a body, chosen by how its return type is written.

use crate::{
    instrument::{syntax::last_name, types::Class, walker::Walker},
    mutant::Known,
};
use syn::{GenericArgument, PathArguments, Type};

/// Nested types multiply their values, and a reader gains nothing from dozens.
const MOST_VALUES: usize = 16;

#[derive(Clone)]
pub(super) struct Value {
    /// As the edit spells it.
    pub code: String,
    /// The switch's recipe for it, where `@` stands for the recipes' module.
    pub recipe: String,
    /// As the trace would show it.
    pub known: Option<Known>,
}

impl Value {
    fn new(code: &str, recipe: &str, shown: Option<&str>) -> Self {
        let known = shown.map(|shown| Known { shown: shown.into(), whole: true });
        Self { code: code.into(), recipe: format!("@{recipe}"), known }
    }

    fn plain(code: &str, recipe: &str) -> Self {
        Self::new(code, recipe, Some(code))
    }

    /// `code` has a `_` where this value goes.
    fn inside(&self, code: &str, recipe: &str) -> Self {
        let (before, after) = code.split_once("(_").or(code.split_once("[_")).unwrap_or((code, ""));
        let bracket = &code[before.len()..=before.len()];
        Self {
            code: [before, bracket, &self.code, after].concat(),
            recipe: format!("@{recipe}<{}>", self.recipe),
            known: None,
        }
    }
}

impl Walker<'_> {
    pub(super) fn values_of(&self, written: &Type) -> Vec<Value> {
        let mut values = match written {
            Type::Paren(inner) => self.values_of(&inner.elem),
            Type::Never(_) | Type::ImplTrait(_) | Type::Ptr(_) | Type::FnPtr(_) | Type::TraitObject(_) => {
                Vec::new()
            }
            Type::Tuple(tuple) if tuple.elems.is_empty() => vec![Value::new("()", "Blank", None)],
            Type::Tuple(tuple) if tuple.elems.len() <= 4 => self.combinations(tuple.elems.iter()),
            Type::Array(array) => {
                let length = self.text(&array.len);
                self.each_inside(&array.elem, &format!("[_; {length}]"), "Repeated")
            }
            Type::Reference(reference) => {
                self.borrowed_values(&reference.elem, reference.mutability.is_some())
            }
            Type::Path(path) if path.qself.is_none() => self.named_values(&path.path),
            _ => vec![self.default_value()],
        };
        values.truncate(MOST_VALUES);
        values
    }

    fn default_value(&self) -> Value {
        let module =
            if self.declarations.shadows("Default") { self.in_core("default::") } else { String::new() };
        Value::new(&format!("{module}Default::default()"), "Blank", None)
    }

    pub(super) fn in_core(&self, path: &str) -> String {
        format!("::{}::{path}", if self.options.edition_2015 { "std" } else { "core" })
    }

    fn each_inside(&self, inner: &Type, code: &str, recipe: &str) -> Vec<Value> {
        self.values_of(inner).iter().map(|value| value.inside(code, recipe)).collect()
    }

    fn combinations<'t>(&self, parts: impl ExactSizeIterator<Item = &'t Type>) -> Vec<Value> {
        let close = if parts.len() == 1 { ",)" } else { ")" };
        let mut rows: Vec<Vec<Value>> = vec![Vec::new()];
        for part in parts {
            let values = self.values_of(part);
            let longer = rows
                .iter()
                .flat_map(|row| values.iter().map(|value| [&row[..], std::slice::from_ref(value)].concat()));
            rows = longer.take(MOST_VALUES).collect();
        }
        let tuple = |parts: Vec<&str>| format!("({}{close}", parts.join(", "));
        let value = |row: &Vec<Value>| Value {
            code: tuple(row.iter().map(|value| &*value.code).collect()),
            recipe: tuple(row.iter().map(|value| &*value.recipe).collect()),
            known: None,
        };
        rows.iter().map(value).collect()
    }

    fn borrowed_values(&self, target: &Type, mutable: bool) -> Vec<Value> {
        match target {
            Type::Path(path) if path.path.is_ident("str") && !mutable => {
                vec![Value::plain("\"\"", "Blank"), Value::plain("\"xyzzy\"", "Word")]
            }
            Type::Slice(slice) => {
                let empty = Value::new(if mutable { "&mut []" } else { "&[]" }, "Blank", None);
                [vec![empty], self.each_inside(&slice.elem, "Vec::leak(Vec::from([_]))", "Leaked")].concat()
            }
            _ => self.each_inside(target, "Box::leak(Box::new(_))", "Leaked"),
        }
    }

    fn named_values(&self, path: &syn::Path) -> Vec<Value> {
        let name = last_name(path);
        let arguments = type_arguments(path);
        let qualified =
            path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>().join("::");
        let qualified = if path.leading_colon.is_some() { format!("::{qualified}") } else { qualified };
        let one = |code| Value::plain(code, "One");
        let shadowed = [&*name, "Some", "None", "Ok"].iter().any(|name| self.declarations.shadows(name));
        match (Class::of_primitive(&name), &*name, &arguments[..]) {
            (Some(Class::Bool), ..) => vec![one("true"), Value::plain("false", "Blank")],
            (Some(Class::Unsigned), ..) => vec![Value::plain("0", "Blank"), one("1")],
            (Some(Class::Signed), ..) => {
                vec![Value::plain("0", "Blank"), one("1"), Value::plain("-1", "MinusOne")]
            }
            (Some(Class::Float), ..) => {
                vec![Value::plain("0.0", "Blank"), one("1.0"), Value::plain("-1.0", "MinusOne")]
            }
            // A probe cannot see lifetimes, so it would pick an impl that the borrow checker refuses.
            _ if self.has_static_default(&name) => Vec::new(),
            _ if shadowed && (name == "Option" || name == "Result" || self.declarations.shadows(&name)) => {
                vec![self.default_value()]
            }
            (_, "String", []) => vec![
                Value::new(&format!("{qualified}::new()"), "Blank", Some("\"\"")),
                Value::new("\"xyzzy\".into()", "Word", Some("\"xyzzy\"")),
            ],
            (_, "Option", [inner]) => {
                let some = self.values_of(inner).into_iter().map(|value| {
                    let readable = value.known.as_ref().filter(|_| is_read_inside_option(inner));
                    let shown = format!("Some({})", readable.map_or("..", |known| &known.shown));
                    Value {
                        known: Some(Known { shown, whole: readable.is_some() }),
                        ..value.inside("Some(_)", "InSome")
                    }
                });
                [Value::plain("None", "Blank")].into_iter().chain(some).collect()
            }
            (_, "Result", _) => {
                let is_formatting = arguments.is_empty() && qualified.ends_with("fmt::Result");
                let payloads = match arguments.first() {
                    Some(payload) => self.values_of(payload),
                    None if is_formatting => vec![Value::new("()", "Blank", None)],
                    None => vec![self.default_value()],
                };
                let ok = |value: &Value| Value {
                    known: Some(Known { shown: "Ok(..)".into(), whole: value.code == "()" }),
                    ..value.inside("Ok(_)", "InOk")
                };
                payloads.iter().map(ok).collect()
            }
            (_, "Box" | "Rc" | "Arc" | "Cell" | "RefCell" | "Mutex", [inner]) if !is_unsized(inner) => {
                self.each_inside(inner, &format!("{qualified}::new(_)"), "Wrapped")
            }
            (_, "Cow", [inner]) => {
                let borrowed = self.borrowed_values(inner, false);
                let owned =
                    Value::new(&format!("{qualified}::Owned(Default::default())"), "Owned<@Blank>", None);
                let code = format!("{qualified}::Borrowed(_)");
                borrowed.iter().map(|value| value.inside(&code, "Borrowed")).chain([owned]).collect()
            }
            (_, name, _) if name.starts_with("NonZero") => {
                let signed = name.starts_with("NonZeroI")
                    || arguments.iter().any(|inner| self.values_of(inner).len() == 3);
                let values = [("1", "One"), ("-1", "MinusOne")].into_iter().take(1 + usize::from(signed));
                values
                    .map(|(number, recipe)| {
                        Value::new(&format!("{qualified}::new({number}).unwrap()"), recipe, None)
                    })
                    .collect()
            }
            (_, "Vec" | "VecDeque" | "LinkedList" | "BinaryHeap" | "BTreeSet" | "HashSet", [item, ..]) => {
                self.collections(&qualified, self.values_of(item))
            }
            (_, "BTreeMap" | "HashMap", [key, value, ..]) => {
                self.collections(&qualified, self.combinations([*key, *value].into_iter()))
            }
            _ => vec![self.default_value()],
        }
    }

    fn has_static_default(&self, name: &str) -> bool {
        let name = self.owner.as_deref().filter(|_| name == "Self").unwrap_or(name);
        self.options.facts.has_static_default(name)
    }

    fn collections(&self, collection: &str, items: Vec<Value>) -> Vec<Value> {
        let is_vec = collection == "Vec";
        let empty = if is_vec { Value::new("Vec::new()", "Blank", None) } else { self.default_value() };
        let single = if is_vec { "Vec::from([_])" } else { "IntoIterator::into_iter([_]).collect()" };
        [empty].into_iter().chain(items.iter().map(|item| item.inside(single, "Single"))).collect()
    }
}

pub(super) fn type_arguments(path: &syn::Path) -> Vec<&Type> {
    let Some(PathArguments::AngleBracketed(arguments)) =
        path.segments.last().map(|segment| &segment.arguments)
    else {
        return Vec::new();
    };
    let types = arguments.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(written) | GenericArgument::AssocType(syn::AssocType { ty: written, .. }) => {
            Some(written)
        }
        _ => None,
    });
    types.collect()
}

fn is_unsized(written: &Type) -> bool {
    matches!(written, Type::Slice(_) | Type::TraitObject(_))
        || matches!(written, Type::Path(path) if path.path.is_ident("str"))
}

fn is_read_inside_option(payload: &Type) -> bool {
    let known = crate::instrument::types::Type::written(payload, None);
    matches!(known.class, Class::Unsigned | Class::Signed) || matches!(payload, Type::Reference(_))
}
