//! Bodies that already are their type's default, so that replacing them with it changes nothing.

use crate::instrument::analysis::{Analysis, Member, spelling, syntax::*, without_self};
use syn::{Expr, Lit};

/// How the operator `body` spells defaults.
const SPELLINGS: [&str; 9] =
    ["Default::default()", "Vec::new()", "String::new()", "None", "0", "0.0", "false", "\"\"", "&[]"];
const COLLECTIONS: &str =
    "Vec String VecDeque HashMap HashSet BTreeMap BTreeSet BinaryHeap LinkedList PathBuf OsString";
const WRAPPERS: &str = "Box Rc Arc Cell RefCell Mutex RwLock";

/// The replacements that have the value of this body.
pub fn equal_replacements(at: &Analysis, owner: Option<&str>, body: &Expr) -> Option<Vec<String>> {
    match body {
        Expr::Call(call) if calls(body, "Ok Some") => {
            let (inner, name) = (equal_replacements(at, owner, call.args.first()?)?, callee(body)?);
            Some(inner.iter().map(|inner| format!("{name}({inner})")).collect())
        }
        _ => is_default(at, owner, body).then(|| SPELLINGS.map(String::from).into()),
    }
}

fn is_default(at: &Analysis, owner: Option<&str>, value: &Expr) -> bool {
    let items = at.items();
    let is_default = |part: &Expr| is_default(at, owner, part);
    let resolved = |name: String| if name == "Self" { owner.unwrap_or_default().into() } else { name };
    let is_derived = |name: &str| items.each_type(name, |it| it.derives("Default"));
    // The type's own `default` says just the same.
    let is_written = |name: &str| {
        items.default_bodies(name).any(|body| *body == without_self(&spelling(at.source, value), name))
    };
    match unparenthesized(value) {
        Expr::Lit(it) => match &it.lit {
            Lit::Int(number) => number.base10_digits() == "0",
            Lit::Float(number) => number.base10_parse::<f64>().is_ok_and(|number| number == 0.0),
            Lit::Bool(flag) => !flag.value,
            Lit::Str(text) => text.value().is_empty(),
            _ => false,
        },
        Expr::Path(it) => {
            let name = last_name(&it.path);
            let owner = qualifier(&it.path).map(resolved).unwrap_or_default();
            let is_marked = |variant: &Member| variant.is_default && variant.name == name;
            match (&*owner, &*name) {
                (_, "None" | "PhantomData") | ("Duration", "ZERO") => true,
                ("", _) => {
                    let name = resolved(name);
                    is_written(&name) || (is_derived(&name) && variable(value).is_none())
                }
                _ => is_written(&owner) || items.each_type(&owner, |it| it.variants.iter().any(is_marked)),
            }
        }
        Expr::Call(call) => {
            let Expr::Path(function) = &*call.func else { return false };
            let name = resolved(last_name(&function.path));
            let has_default_parts = call.args.iter().all(is_default);
            match qualifier(&function.path).map(resolved) {
                _ if name == "default" => call.args.is_empty(),
                None => is_written(&name) || (is_derived(&name) && has_default_parts),
                Some(owner) if is_written(&owner) => true,
                Some(owner) if is_among(&owner, COLLECTIONS) => {
                    name == "with_capacity" || (is_among(&name, "new from") && has_default_parts)
                }
                Some(owner) => {
                    (owner == "Duration" || owner.starts_with("Atomic") || is_among(&owner, WRAPPERS))
                        && has_default_parts
                }
            }
        }
        Expr::Struct(it) => {
            let name = resolved(last_name(&it.path));
            let parts = it.fields.iter().map(|field| &field.expr).chain(it.rest.as_deref());
            is_written(&name) || (is_derived(&name) && parts.into_iter().all(is_default))
        }
        Expr::MethodCall(it) => calls(value, "to_string to_owned to_vec into") && is_default(&it.receiver),
        Expr::Macro(it) => it.mac.path.is_ident("vec") && it.mac.tokens.is_empty(),
        Expr::Tuple(it) => it.elems.iter().all(is_default),
        _ => false,
    }
}
