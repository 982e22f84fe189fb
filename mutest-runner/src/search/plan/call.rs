//! Writes a call of a function from its signature.

use super::{
    api::{MOST_MAKERS, contents},
    draft::Draft,
};
use crate::search::{
    code, literal,
    sketch::Statement,
    source::{Definition, Function, Scope, Ty},
};
use syn::{FnArg, GenericParam, Item, ReturnType, Type};

/// Methods that change a value and take no argument, such as `close`.
const MOST_SWITCHES: usize = 2;
const OPERATORS: [(&str, &str); 16] = [
    ("add", "+"),
    ("sub", "-"),
    ("mul", "*"),
    ("div", "/"),
    ("rem", "%"),
    ("bitand", "&"),
    ("bitor", "|"),
    ("bitxor", "^"),
    ("shl", "<<"),
    ("shr", ">>"),
    ("eq", "=="),
    ("ne", "!="),
    ("lt", "<"),
    ("le", "<="),
    ("gt", ">"),
    ("ge", ">="),
];

/// The traits with methods that need no import.
const PRELUDE: &str = "AsMut AsRef Clone Default DoubleEndedIterator ExactSizeIterator Extend From Into \
    IntoIterator Iterator Ord PartialEq PartialOrd ToOwned ToString";
const PRELUDE_OF_2021: [&str; 3] = ["FromIterator", "TryFrom", "TryInto"];

/// No two operators give the same of these.
const OPERANDS: [u8; 2] = [6, 2];
impl<'a> Draft<'a> {
    pub fn choose_operands(&mut self, function: &Function) {
        let is_operator =
            OPERATORS.iter().any(|(name, _)| *name == function.name.trim_end_matches("_assign"));
        if is_operator && function.trait_name().is_some() {
            self.number = OPERANDS[0];
        }
    }

    /// A call of the function, and the variables that it may change with the names of their types.
    pub fn call(&mut self, function: &'a Function) -> Option<(String, Vec<(String, String)>)> {
        let (name, implemented) = (&*function.name, function.trait_name());
        let (mut receiver, mut changed) = (None, Vec::new());
        if function.signature.receiver().is_some() {
            let mut value = self.example(&function.owner.as_ref()?.self_type, function, true)?;
            if function.changes_receiver() {
                let type_name = function.owner_name().unwrap_or_default();
                value = self.variable(value, &type_name, true);
                changed.push((value.clone(), type_name));
            }
            if function.consumes_receiver() {
                value = self.taken_back(value);
            }
            if name == "fmt" && implemented.is_some() {
                return Some((value, changed));
            }
            if implemented.as_deref() == Some("Hash") {
                let other = self.example(&function.owner.as_ref()?.self_type, function, true)?;
                return Some((format!("hash(&{value}) == hash(&{other})"), changed));
            }
            receiver = Some(code::operand(&value));
        }
        if self.number == OPERANDS[0] && self.makers.is_empty() {
            self.number = OPERANDS[1];
        }
        let arguments = self.arguments(function)?;
        let borrowed = arguments.iter().filter_map(|argument| argument.strip_prefix("&mut "));
        changed.extend(borrowed.map(|variable| (variable.into(), String::new())));
        let list = arguments.join(", ");
        let own_trait = implemented.as_ref().and_then(|name| self.api.definition(name, &function.scope));
        if let Some(definition) = own_trait {
            self.import(&definition.scope, &definition.name).filter(|_| definition.is_public)?;
        }
        let is_standard = implemented.is_some() && own_trait.is_none();
        let operator =
            OPERATORS.iter().find(|(method, _)| is_standard && *method == name.trim_end_matches("_assign"));
        let call = match (receiver, operator, name) {
            (Some(left), Some((_, sign)), "eq" | "ne" | "lt" | "le" | "gt" | "ge") => {
                // The method borrows its sides, and a text is a reference already.
                let side = |code: &str| match code.starts_with('"') && !code.ends_with(')') {
                    true => format!("*{code}"),
                    false => code.trim_start_matches('&').into(),
                };
                format!("{} {sign} {}", side(&left), side(&list))
            }
            (Some(left), Some((_, sign)), _) => {
                // A borrow binds more tightly than any operator.
                let left = left
                    .strip_prefix("(&")
                    .and_then(|it| it.strip_suffix(')'))
                    .map_or(left.clone(), |it| format!("&{it}"));
                format!("{left} {sign}{} {list}", if name.ends_with("_assign") { "=" } else { "" })
            }
            (Some(_), _, "drop") if is_standard => return None,
            (Some(value), _, "neg") if is_standard => format!("-{value}"),
            (Some(value), _, "not") if is_standard => format!("!{value}"),
            (Some(value), _, "deref") if is_standard => format!("&*{value}"),
            (Some(value), _, "index") if is_standard => format!("{value}[{list}]"),
            (Some(value), _, "source") if is_standard => {
                format!("std::error::Error::source(&{value}).is_some()")
            }
            (Some(value), ..) => {
                self.import_trait_of(function);
                format!("{value}.{name}({list})")
            }
            (None, ..) if function.owner.is_none() => {
                format!("{}({list})", self.import(&function.scope, name)?)
            }
            (None, _, "from_str") if is_standard => format!("{list}.parse::<{}>()", self.owner(function)?),
            (None, _, "from_iter") if is_standard => {
                format!("{list}.into_iter().collect::<{}>()", self.owner(function)?)
            }
            (None, _, "sum" | "product") if is_standard => {
                format!("{list}.{name}::<{}>()", self.owner(function)?)
            }
            (None, ..) => {
                self.import_trait_of(function);
                format!("{}::{name}({list})", self.owner(function)?)
            }
        };
        Some((call + if function.is_async() { ".await" } else { "" }, changed))
    }

    /// If it is another package's, and not in the prelude.
    fn import_trait_of(&mut self, function: &Function) {
        let Some(written) = function.owner.as_ref().and_then(|it| it.implements.as_ref()) else { return };
        let mut names = Vec::from_iter(written.segments.iter().map(|it| it.ident.to_string()));
        let (source, name) = (self.api.source, code::name_of(written));
        let is_recent = source.crates[self.home.krate].edition >= "2021";
        if PRELUDE.split(' ').any(|it| it == name) || (is_recent && PRELUDE_OF_2021.contains(&&*name)) {
            return;
        }
        if let Some(path) = self.path_in(function, &names[0]) {
            names[0] = path.into();
        }
        let path = names.join("::");
        let path = path.strip_prefix("core::").map_or(path.clone(), |rest| format!("std::{rest}"));
        self.imports.extend(source.import_foreign(&path, &self.home).unwrap_or_default());
    }

    /// Imports what the function's own module has under this name.
    fn import_as_in(&mut self, function: &Function, name: &str) {
        let import =
            self.path_in(function, name).and_then(|it| self.api.source.import_foreign(it, &self.home));
        self.imports.extend(import.unwrap_or_default());
    }

    fn path_in(&self, function: &Function, name: &str) -> Option<&'a str> {
        let Scope { krate, module, .. } = &function.scope;
        self.api.source.imports_of(*krate, module).find(|it| it.name == name).map(|it| &*it.path)
    }

    /// A call of a method that is not of one of the standard traits.
    pub fn call_on(&mut self, receiver: &str, method: &'a Function) -> Option<String> {
        if let Some(definition) =
            method.trait_name().and_then(|name| self.api.definition(&name, &method.scope))
        {
            self.import(&definition.scope, &definition.name)?;
        }
        let arguments = self.arguments(method)?.join(", ");
        Some(format!(
            "{receiver}.{}({arguments}){}",
            method.name,
            if method.is_async() { ".await" } else { "" }
        ))
    }

    fn arguments(&mut self, function: &'a Function) -> Option<Vec<String>> {
        let types = function
            .signature
            .inputs
            .iter()
            .filter_map(|it| if let FnArg::Typed(it) = it { Some(&*it.ty) } else { None });
        // A trait with a parameter may be implemented for several types of number.
        let implemented = function.owner.as_ref().and_then(|it| it.implements.as_ref()?.segments.last());
        let is_overloaded = implemented.is_some_and(|it| !it.arguments.is_empty());
        if let [(_, ty)] = &function.parameters()[..]
            && ty.pointee().name == "str"
            && function.signature.receiver().is_none()
            && let Some(text) = function.owner_name().and_then(|it| self.api.habits.text_for(&it))
        {
            return Some(vec![text.into()]);
        }
        let argument = |(wanted, (name, ty)): (&Type, (String, Ty))| {
            let at_hand = self.at_hand_for(&name, &ty);
            let known =
                at_hand.or_else(|| function.trait_name().is_none().then(|| self.usual_for(&name, &ty))?);
            known.or_else(|| self.example(wanted, function, is_overloaded))
        };
        types.zip(function.parameters()).map(argument).collect()
    }

    /// The function's type, with a number for each parameter that its arguments would leave open.
    fn owner(&mut self, function: &Function) -> Option<String> {
        let name = function.owner_name()?;
        let Some(definition) = self.api.definition(&name, &function.scope) else {
            self.import_as_in(function, &name);
            return Some(name);
        };
        let name = self.import(&definition.scope, &name)?;
        let Item::Struct(item) = &definition.content else { return Some(name) };
        let given =
            code::free_names(&quote::ToTokens::to_token_stream(&function.signature.inputs).to_string());
        let argument = |parameter: &GenericParam| {
            let (name, example) = match parameter {
                GenericParam::Type(it) if it.default.is_none() => (&it.ident, "i32"),
                GenericParam::Const(it) if it.default.is_none() => (&it.ident, "4"),
                _ => return None,
            };
            Some(if given.contains(&name.to_string()) { "_" } else { example })
        };
        let filled = Vec::from_iter(item.generics.params.iter().filter_map(argument));
        Some(if filled.iter().all(|it| *it == "_") {
            name
        } else {
            format!("{name}::<{}>", filled.join(", "))
        })
    }

    pub fn made(&mut self, maker: &'a Function, made: &Definition<Item>) -> Option<String> {
        let ReturnType::Type(_, result) = &maker.signature.output else { return None };
        let (_, unwrap) = contents(result, maker).into_iter().find(|(name, _)| *name == made.name)?;
        // What a method makes of a value, it is not given again.
        if maker.signature.receiver().is_some() && self.makers.iter().any(|it| std::ptr::eq(*it, maker)) {
            return None;
        }
        self.makers.push(maker);
        let call = self.call(maker)?.0;
        self.makers.pop();
        Some(call + unwrap)
    }

    /// Adds steps that give a fresh value some state, by the methods that the tests use most for that.
    pub fn build_up(&mut self, variable: &str, definition: &Definition<Item>) {
        let api = self.api;
        let changers = Vec::from_iter(
            api.methods(&definition.name, &definition.scope).filter(|it| it.changes_receiver()),
        );
        let turns = changers.iter().filter(|it| matches!(&*it.name, "next" | "next_back"));
        let mut steps = Vec::from_iter(turns.map(|method| (format!("{variable}.{}();", method.name), true)));
        let filling = changers.iter().filter(|it| it.trait_name().is_none() && it.signature.inputs.len() > 1);
        let wanted = 1 + self.variant % 2;
        steps.extend(
            filling
                .take(MOST_MAKERS)
                .filter_map(|it| self.attempt(|draft| draft.filling(variable, it)))
                .take(wanted),
        );
        let switching = changers.iter().filter(|it| {
            it.trait_name().is_none() && it.signature.inputs.len() == 1 && !it.name.ends_with("_mut")
        });
        let switching = switching.take(if self.variant % 2 == 1 { MOST_SWITCHES } else { 0 });
        steps.extend(switching.map(|method| (format!("{variable}.{}();", method.name), true)));
        for (code, optional) in steps {
            self.variable(variable.into(), "", true);
            self.setup.push(Statement { code, optional, has_effect: false });
        }
    }

    /// A step that calls the method, any number of times if it takes only literals.
    fn filling(&mut self, variable: &str, method: &'a Function) -> Option<(String, bool)> {
        let arguments = self.arguments(method).filter(|all| !all.iter().any(|it| it.contains('|')))?;
        let (list, name) = (arguments.join(", "), &method.name);
        let (pattern, row) = match arguments.len() {
            1 => ("item".to_owned(), list.clone()),
            count => (format!("({})", ["a", "b", "c", "d"].get(..count)?.join(", ")), format!("({list})")),
        };
        Some(match literal::read(&syn::parse_str(&row).ok()?, false) {
            Some(_) => (
                format!(
                    "for {pattern} in [{row}] {{ {variable}.{name}({}); }}",
                    pattern.trim_matches(['(', ')'])
                ),
                false,
            ),
            None => (format!("{variable}.{name}({list});"), true),
        })
    }
}
