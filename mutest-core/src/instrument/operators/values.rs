//! The values that stand in for a body, chosen by how its return type is written.

use super::{Analysis, Class, last_name, names_in};
use crate::mutant::Known;
use syn::{GenericArgument, PathArguments, Type};

/// Nested types multiply their values, and a reader gains nothing from dozens.
const MOST_VALUES: usize = 16;

#[derive(Clone)]
pub struct Value {
    /// As the edit spells it.
    pub code: String,
    /// The type in the switch that makes it, where `@` stands for the module of such types.
    pub maker: String,
    /// As the trace would show it.
    pub known: Option<Known>,
}

impl Value {
    fn new(code: &str, maker: &str, shown: Option<&str>) -> Self {
        let known = shown.map(|shown| Known { shown: shown.into(), whole: true });
        Self { code: code.into(), maker: format!("@{maker}"), known }
    }

    /// One that generated code can spell too, so that it needs no maker.
    pub fn spelt(code: &str) -> Self {
        Self { code: code.into(), maker: String::new(), known: None }
    }

    /// The trace shows it as it is spelt.
    fn readable(code: &str, maker: &str) -> Self {
        Self::new(code, maker, Some(code))
    }

    /// `code` has a `_` where this value goes.
    fn inside(&self, code: &str, maker: &str) -> Self {
        let (before, after) = code.split_once("(_").or(code.split_once("[_")).unwrap_or((code, ""));
        let bracket = &code[before.len()..=before.len()];
        Self {
            code: [before, bracket, &self.code, after].concat(),
            maker: format!("@{maker}<{}>", self.maker),
            known: None,
        }
    }
}

pub fn values_of(at: &Analysis, written: &Type) -> Vec<Value> {
    let mut values = match written {
        Type::Paren(inner) => values_of(at, &inner.elem),
        Type::Never(_) | Type::ImplTrait(_) | Type::Ptr(_) | Type::FnPtr(_) | Type::TraitObject(_) => {
            Vec::new()
        }
        Type::Tuple(tuple) if tuple.elems.is_empty() => vec![Value::new("()", "Blank", None)],
        Type::Tuple(tuple) if tuple.elems.len() <= 4 => combinations(at, tuple.elems.iter()),
        Type::Array(array) => {
            let length = at.text(&array.len);
            each_inside(at, &array.elem, &format!("[_; {length}]"), "Repeated")
        }
        Type::Reference(reference) => borrowed_values(at, &reference.elem, reference.mutability.is_some()),
        Type::Path(path) if path.qself.is_none() => named_values(at, &path.path),
        _ => vec![default_value(at)],
    };
    values.truncate(MOST_VALUES);
    values
}

fn default_value(at: &Analysis) -> Value {
    let module = if at.declarations.shadows("Default") { in_core(at, "default::") } else { String::new() };
    Value::new(&format!("{module}Default::default()"), "Blank", None)
}

pub fn in_core(at: &Analysis, path: &str) -> String {
    format!("::{}::{path}", if at.options.edition_2015 { "std" } else { "core" })
}

fn each_inside(at: &Analysis, inner: &Type, code: &str, maker: &str) -> Vec<Value> {
    values_of(at, inner).iter().map(|value| value.inside(code, maker)).collect()
}

fn combinations<'t>(at: &Analysis, parts: impl ExactSizeIterator<Item = &'t Type>) -> Vec<Value> {
    let close = if parts.len() == 1 { ",)" } else { ")" };
    let mut rows: Vec<Vec<Value>> = vec![Vec::new()];
    for part in parts {
        let values = values_of(at, part);
        let longer = rows
            .iter()
            .flat_map(|row| values.iter().map(|value| [&row[..], std::slice::from_ref(value)].concat()));
        rows = longer.take(MOST_VALUES).collect();
    }
    let tuple = |parts: Vec<&str>| format!("({}{close}", parts.join(", "));
    let value = |row: &Vec<Value>| Value {
        code: tuple(row.iter().map(|value| &*value.code).collect()),
        maker: tuple(row.iter().map(|value| &*value.maker).collect()),
        known: None,
    };
    rows.iter().map(value).collect()
}

fn borrowed_values(at: &Analysis, target: &Type, mutable: bool) -> Vec<Value> {
    match target {
        Type::Path(path) if path.path.is_ident("str") && !mutable => {
            vec![Value::readable("\"\"", "Blank"), Value::readable("\"xyzzy\"", "Word")]
        }
        Type::Slice(slice) => {
            let empty = Value::new(if mutable { "&mut []" } else { "&[]" }, "Blank", None);
            [vec![empty], each_inside(at, &slice.elem, "Vec::leak(Vec::from([_]))", "Leaked")].concat()
        }
        _ => each_inside(at, target, "Box::leak(Box::new(_))", "Leaked"),
    }
}

fn named_values(at: &Analysis, path: &syn::Path) -> Vec<Value> {
    let name = last_name(path);
    let arguments = type_arguments(path);
    let qualified = names_in(path).join("::");
    let qualified = if path.leading_colon.is_some() { format!("::{qualified}") } else { qualified };
    let one = |code| Value::readable(code, "One");
    let shadowed = [&*name, "Some", "None", "Ok"].iter().any(|name| at.declarations.shadows(name));
    match (Class::of_primitive(&name), &*name, &arguments[..]) {
        (Some(Class::Bool), ..) => vec![one("true"), Value::readable("false", "Blank")],
        (Some(Class::Unsigned), ..) => vec![Value::readable("0", "Blank"), one("1")],
        (Some(Class::Signed), ..) => {
            vec![Value::readable("0", "Blank"), one("1"), Value::readable("-1", "MinusOne")]
        }
        (Some(Class::Float), ..) => {
            vec![Value::readable("0.0", "Blank"), one("1.0"), Value::readable("-1.0", "MinusOne")]
        }
        // A probe cannot see lifetimes, so it would pick an impl that the borrow checker refuses.
        _ if has_static_default(at, &name) => Vec::new(),
        _ if shadowed && (name == "Option" || name == "Result" || at.declarations.shadows(&name)) => {
            vec![default_value(at)]
        }
        (_, "String", []) => vec![
            Value::new(&format!("{qualified}::new()"), "Blank", Some("\"\"")),
            Value::new("\"xyzzy\".into()", "Word", Some("\"xyzzy\"")),
        ],
        (_, "Option", [inner]) => {
            let some = values_of(at, inner).into_iter().map(|value| {
                let readable = value.known.as_ref().filter(|_| is_read_inside_option(inner));
                let shown = format!("Some({})", readable.map_or("..", |known| &known.shown));
                Value {
                    known: Some(Known { shown, whole: readable.is_some() }),
                    ..value.inside("Some(_)", "InSome")
                }
            });
            [Value::readable("None", "Blank")].into_iter().chain(some).collect()
        }
        (_, "Result", _) => {
            let is_formatting = arguments.is_empty() && qualified.ends_with("fmt::Result");
            let payloads = match arguments.first() {
                Some(payload) => values_of(at, payload),
                None if is_formatting => vec![Value::new("()", "Blank", None)],
                None => vec![default_value(at)],
            };
            let ok = |value: &Value| Value {
                known: Some(Known { shown: "Ok(..)".into(), whole: value.code == "()" }),
                ..value.inside("Ok(_)", "InOk")
            };
            payloads.iter().map(ok).collect()
        }
        (_, "Box" | "Rc" | "Arc" | "Cell" | "RefCell" | "Mutex", [inner]) if !is_unsized(inner) => {
            each_inside(at, inner, &format!("{qualified}::new(_)"), "Wrapped")
        }
        (_, "Cow", [inner]) => {
            let borrowed = borrowed_values(at, inner, false);
            let owned = Value::new(&format!("{qualified}::Owned(Default::default())"), "Owned<@Blank>", None);
            let code = format!("{qualified}::Borrowed(_)");
            borrowed.iter().map(|value| value.inside(&code, "Borrowed")).chain([owned]).collect()
        }
        (_, name, _) if name.starts_with("NonZero") => {
            let signed =
                name.starts_with("NonZeroI") || arguments.iter().any(|inner| values_of(at, inner).len() == 3);
            let value =
                |number, maker| Value::new(&format!("{qualified}::new({number}).unwrap()"), maker, None);
            if signed { vec![value(1, "One"), value(-1, "MinusOne")] } else { vec![value(1, "One")] }
        }
        (_, "Vec" | "VecDeque" | "LinkedList" | "BinaryHeap" | "BTreeSet" | "HashSet", [item, ..]) => {
            collections(at, &qualified, values_of(at, item))
        }
        (_, "BTreeMap" | "HashMap", [key, value, ..]) => {
            collections(at, &qualified, combinations(at, [*key, *value].into_iter()))
        }
        _ => vec![default_value(at)],
    }
}

fn has_static_default(at: &Analysis, name: &str) -> bool {
    let name = at.owner.as_deref().filter(|_| name == "Self").unwrap_or(name);
    at.options.facts.has_static_default(name)
}

fn collections(at: &Analysis, collection: &str, items: Vec<Value>) -> Vec<Value> {
    let is_vec = collection == "Vec";
    let empty = if is_vec { Value::new("Vec::new()", "Blank", None) } else { default_value(at) };
    let single = if is_vec { "Vec::from([_])" } else { "IntoIterator::into_iter([_]).collect()" };
    [empty].into_iter().chain(items.iter().map(|item| item.inside(single, "Single"))).collect()
}

pub fn type_arguments(path: &syn::Path) -> Vec<&Type> {
    let last = path.segments.last().map(|segment| &segment.arguments);
    let Some(PathArguments::AngleBracketed(arguments)) = last else { return Vec::new() };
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
    let known = crate::instrument::analysis::Type::written(payload, None);
    matches!(known.class, Class::Unsigned | Class::Signed) || matches!(payload, Type::Reference(_))
}
