//! Snippets that call a public function, written from its signature.

use super::{examples::Draft, habits::Habits};
use crate::search::{
    code, literal,
    sketch::{Snippet, Statement},
    source::{Definition, Function, Scope, Source, Ty, nearest, type_name},
    value::type_arguments,
};
use std::{cell::RefCell, cmp::Reverse, collections::HashMap, rc::Rc};
use syn::{FnArg, GenericParam, Item, ReturnType, Type};

/// Nobody would want to keep a longer test.
const LONGEST: usize = 440;
const MOST_FIELDS: usize = 6;
const MOST_MAKERS: usize = 6;
const MOST_GETTERS: usize = 4;
/// Methods that change a value and take no argument, such as `close`.
const MOST_SWITCHES: usize = 2;
/// Each with what a `Display` that heeds it would call.
const FORMATS: [(&str, &[&str]); 3] =
    [("{:#}", &["alternate("]), ("{:>12}", &["width(", "pad("]), ("{:.1}", &["precision("])];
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

/// No two operators give the same of these.
const OPERANDS: [u8; 2] = [6, 2];
/// The counts that a `size_hint` allows.
pub const HINTED_RANGE: &str = "(lower..=upper.unwrap())";
const HASHING: &str = "fn hash(value: &impl std::hash::Hash) -> u64 { \
    let mut hasher = std::collections::hash_map::DefaultHasher::new(); \
    value.hash(&mut hasher); std::hash::Hasher::finish(&hasher) }";

type Makers<'a> = Rc<[&'a Function]>;

pub struct Api<'a> {
    pub source: &'a Source,
    pub habits: Habits,
    /// What users of a crate can call, with what the tests use most first.
    pub public: Vec<&'a Function>,
    /// Between two versions, what is not promised counts too.
    pub shows_details: bool,
    makers: RefCell<HashMap<(Scope, String), Makers<'a>>>,
}

impl<'a> Api<'a> {
    pub fn new(source: &'a Source, tests: &[&str]) -> Self {
        let mut uses = HashMap::<&str, usize>::new();
        tests
            .iter()
            .flat_map(|test| code::words(test))
            .for_each(|word| *uses.entry(word.name).or_default() += 1);
        let is_public = |function: &&Function| {
            let Function { scope, signature, name, .. } = function;
            let owner = function.owner_name().and_then(|name| nearest(&source.types, &name, scope));
            let is_exported = match owner {
                Some(owner) => owner.is_public,
                None => {
                    function.owner.is_some()
                        || !source.crates[scope.krate].is_library
                        || source.route(scope, name, None).is_some()
                }
            };
            let is_callable = !matches!(signature.safety, syn::Safety::Unsafe(_));
            function.is_public && is_exported && is_callable && !scope.test_only && !function.is_deprecated
        };
        let mut public = Vec::from_iter(source.functions.iter().filter(is_public));
        public.sort_by_key(|function| Reverse(uses.get(&*function.name).copied()));
        Self { source, habits: Habits::of(source), public, shows_details: false, makers: RefCell::default() }
    }

    /// One for each thing that the call can be seen to do.
    pub fn snippets(&'a self, function: &'a Function, home: &Scope, variant: usize) -> Vec<Snippet> {
        let mut draft = Draft::new(self, home, variant);
        let is_operator =
            OPERATORS.iter().any(|(name, _)| *name == function.name.trim_end_matches("_assign"));
        if is_operator && function.trait_name().is_some() {
            draft.number = OPERANDS[0];
        }
        draft.meet_bounds_of(function);
        let Some((call, changed)) = draft.call(function) else { return Vec::new() };
        let snippet = |step: Option<&str>, subject: String| {
            let setup =
                draft.imports.iter().cloned().map(Statement::fixed).chain(draft.setup.iter().cloned());
            let step =
                step.map(|step| Statement { code: format!("{step};"), optional: true, has_effect: false });
            Snippet { setup: setup.chain(step).collect(), subject, cleanup: Vec::new() }
        };
        // Only so much is promised of these two. Their numbers follow the platform and the release.
        if let Some(iterator) = call.strip_suffix(".size_hint()")
            && !self.shows_details
            && !self.has_exact_size(function)
        {
            let mut bounds = snippet(None, format!("{HINTED_RANGE}.contains(&{iterator}.count())"));
            bounds.setup.push(Statement::fixed(format!("let (lower, upper) = {call};")));
            return vec![bounds];
        }
        if function.trait_name().as_deref() == Some("Hash") {
            let mut hashes = snippet(None, call);
            hashes.setup.insert(0, Statement::fixed(HASHING.into()));
            return vec![hashes];
        }
        let mut snippets = Vec::new();
        if let ReturnType::Type(_, result) = &function.signature.output {
            snippets.push(snippet(None, call.clone()));
            let (inner, unwrap) = contents(result, function).into_iter().next().unwrap_or_default();
            let getters = self.getters(&inner, &function.scope).take(if function.name == "fmt" {
                0
            } else {
                MOST_GETTERS
            });
            let parts = getters
                .map(|getter| format!("{getter}()"))
                .chain(self.unshown_fields(&inner, &function.scope));
            snippets
                .extend(parts.map(|part| snippet(None, format!("{}{unwrap}.{part}", code::operand(&call)))));
        }
        if snippets.is_empty() && function.documents_panic() {
            snippets.push(snippet(None, call.clone()));
        }
        if function.trait_name().as_deref() == Some("Display") {
            let heeded =
                FORMATS.iter().filter(|(_, words)| words.iter().any(|it| function.body.contains(it)));
            snippets.extend(heeded.map(|(how, _)| snippet(None, format!("format!({how:?}, {call})"))));
        }
        for (variable, type_name) in changed {
            snippets.extend(
                self.getters(&type_name, &function.scope)
                    .take(MOST_GETTERS)
                    .map(|it| snippet(Some(&call), format!("{variable}.{it}()"))),
            );
            let fields = self.unshown_fields(&type_name, &function.scope);
            snippets.extend(fields.map(|field| snippet(Some(&call), format!("{variable}.{field}"))));
            snippets.push(snippet(Some(&call), variable));
        }
        snippets.retain(|it| {
            it.setup.iter().filter(|it| !it.code.starts_with("use ")).map(|it| it.code.len()).sum::<usize>()
                + it.subject.len()
                <= LONGEST
        });
        snippets
    }

    fn has_exact_size(&self, method: &Function) -> bool {
        let owner = method.owner_name().and_then(|name| self.definition(&name, &method.scope));
        owner.is_some_and(|it| self.source.implements(it, "ExactSizeIterator"))
    }

    pub fn definition(&self, name: &str, scope: &Scope) -> Option<&'a Definition<Item>> {
        // A crate's own `Result` is as good as the usual one.
        nearest(&self.source.types, name, scope).filter(|it| !it.scope.test_only && name != "Result")
    }

    /// Whether a variable of this name could hide a function that code at `home` calls.
    pub fn is_function(&self, name: &str, home: &Scope) -> bool {
        let is_callable = |it: &Function| !it.is_test && (!it.scope.test_only || it.scope.file == home.file);
        self.source.named(name).any(|it| it.owner.is_none() && is_callable(it))
    }

    /// The functions that give a value of the type, those that need no other such value first.
    pub fn makers(&self, made: &Definition<Item>) -> Makers<'a> {
        let key = (made.scope.clone(), made.name.clone());
        self.makers.borrow_mut().entry(key).or_insert_with(|| self.find_makers(made)).clone()
    }

    fn find_makers(&self, made: &Definition<Item>) -> Makers<'a> {
        let makes = |function: &&Function| match &function.signature.output {
            ReturnType::Type(_, result) => {
                contents(result, function).iter().any(|(name, _)| self.is(name, &function.scope, made))
            }
            ReturnType::Default => false,
        };
        // In an `impl` for a reference, `Self` is one too.
        let lends = |function: &&Function| {
            let own_type = function.owner.as_ref().map(|it| &it.self_type);
            matches!(&function.signature.output, ReturnType::Type(_, it) if matches!(**it, Type::Reference(_)))
                || matches!(own_type, Some(Type::Reference(_))) && function.signature.receiver().is_none()
        };
        let is_constructor = |it: &&Function| it.owner_name().as_ref() == Some(&made.name);
        let is_portable = |it: &&Function| !self.source.shows_pointer_width(it);
        // Its argument would be taken for one of the type itself, and the conversion would do nothing.
        let is_from_namesake =
            |it: &&Function| it.name == "from" && it.parameters().iter().any(|(_, ty)| ty.name == made.name);
        let all =
            self.public.iter().copied().filter(makes).filter(|it| is_portable(it) && !is_from_namesake(it));
        let (lenders, mut makers): (Vec<_>, Vec<_>) = all.partition(lends);
        let is_open = made.is_enum() || made.fields("", &Ty::default()).iter().all(|it| it.is_public);
        // An iterator or a slice that is made from nothing stays empty.
        let is_iterator = self.source.implements(made, "Iterator");
        let starts_empty = |it: &&Function| is_iterator && it.signature.inputs.is_empty();
        let is_enough =
            |it: &&Function| is_constructor(it) && it.signature.receiver().is_none() && !starts_empty(it);
        if is_open || makers.iter().any(is_enough) {
            // Whatever else gives one does more than make it.
            makers.retain(is_constructor);
        } else {
            makers.splice(..0, lenders.into_iter().filter(|it| !it.signature.inputs.is_empty()));
        }
        makers.sort_by_key(|function| {
            let is_own = |input: &&FnArg| match input {
                FnArg::Typed(it) => type_name(&it.ty)
                    .is_some_and(|it| it == "Self" || self.definition(&it, &function.scope).is_some()),
                FnArg::Receiver(_) => true,
            };
            let needs_itself = function.signature.receiver().is_some() && is_constructor(function);
            let own_inputs = function.signature.inputs.iter().filter(is_own).count();
            // `all.iter()` reads better than `(&all).into_iter()`.
            (needs_itself, starts_empty(function), own_inputs, function.name == "into_iter")
        });
        makers.into_iter().take(MOST_MAKERS).collect()
    }

    fn is(&self, name: &str, scope: &Scope, definition: &Definition<Item>) -> bool {
        name == definition.name && self.definition(name, scope).is_some_and(|it| it.scope == definition.scope)
    }

    pub fn methods(&self, type_name: &str, scope: &Scope) -> impl Iterator<Item = &'a Function> {
        let definition = self.definition(type_name, scope);
        let is_its = move |it: &&Function| {
            definition.zip(it.owner_name()).is_some_and(|(own, name)| self.is(&name, &it.scope, own))
        };
        self.public.iter().copied().filter(|it| it.signature.receiver().is_some()).filter(is_its)
    }

    pub fn can_change(&self, definition: &Definition<Item>) -> bool {
        self.methods(&definition.name, &definition.scope).any(Function::changes_receiver)
    }

    /// The public fields that the type's `Debug` cannot be trusted to show.
    pub fn unshown_fields(&self, type_name: &str, scope: &Scope) -> impl Iterator<Item = String> + use<'a> {
        let definition = self.definition(type_name, scope).filter(|it| !it.derives("Debug"));
        let all = definition.into_iter().flat_map(|it| it.fields("", &Ty::default()));
        all.filter(|it| it.is_public).map(|it| it.name).take(MOST_FIELDS)
    }

    fn getters(&self, type_name: &str, scope: &Scope) -> impl Iterator<Item = &'a str> {
        let is_getter = |it: &&Function| {
            let gives = matches!(it.signature.output, ReturnType::Type(..));
            gives
                && !it.is_async()
                && it.signature.inputs.len() == 1
                && !it.changes_receiver()
                && it.trait_name().is_none()
                && !it.name.contains("ptr")
                && it.name != "capacity"
        };
        self.methods(type_name, scope).filter(is_getter).map(|it| &*it.name)
    }
}

/// The names of the types that can be had from a result, each with the code that gets it out.
fn contents(result: &Type, function: &Function) -> Vec<(String, &'static str)> {
    let name = |it: &Type| {
        type_name(it).and_then(|name| if name == "Self" { function.owner_name() } else { Some(name) })
    };
    match result {
        Type::Path(path) if matches!(&*code::name_of(&path.path), "Result" | "Option") => {
            let inner = type_arguments(&path.path).into_iter().zip([".unwrap()", ".err().unwrap()"]);
            inner.filter_map(|(inner, how)| Some((name(inner)?, how))).collect()
        }
        _ => Vec::from_iter(name(result).map(|name| (name, ""))),
    }
}

impl<'a> Draft<'a> {
    /// A call of the function, and the variables that it may change with the names of their types.
    fn call(&mut self, function: &'a Function) -> Option<(String, Vec<(String, String)>)> {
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
            (None, ..) => format!("{}::{name}({list})", self.owner(function)?),
        };
        Some((call + if function.is_async() { ".await" } else { "" }, changed))
    }

    /// If it is another package's. The methods of std's traits are mostly in the prelude.
    fn import_trait_of(&mut self, function: &Function) {
        let Some(name) = function.trait_name() else { return };
        let is_standard = |path: &str| ["std::", "core::"].iter().any(|root| path.starts_with(root));
        if !self.path_in(function, &name).is_some_and(is_standard) {
            self.import_as_in(function, &name);
        }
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
        let argument = |(wanted, (name, ty)): (&Type, (String, Ty))| {
            let known = self.at_hand_for(&ty).or_else(|| {
                self.api.habits.value_for(&name, &ty, &self.home).filter(|_| function.trait_name().is_none())
            });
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
