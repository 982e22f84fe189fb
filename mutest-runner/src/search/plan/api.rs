//! Snippets that call a public function, written from its signature.

use super::{draft::Draft, habits::Habits};
use crate::search::{
    code,
    sketch::{Snippet, Statement},
    source::{Definition, Function, Scope, Source, Ty, nearest, type_name},
    value::type_arguments,
};
use std::{cell::RefCell, cmp::Reverse, collections::HashMap, rc::Rc};
use syn::{FnArg, Item, ReturnType, Type};

/// Nobody would want to keep a longer test.
const LONGEST: usize = 440;
const MOST_FIELDS: usize = 6;
pub const MOST_MAKERS: usize = 6;
const MOST_GETTERS: usize = 4;
/// Each with what a `Display` that heeds it would call.
const FORMATS: [(&str, &[&str]); 3] =
    [("{:#}", &["alternate("]), ("{:>12}", &["width(", "pad("]), ("{:.1}", &["precision("])];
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
    /// A struct with private fields is written out too, in its own file.
    pub sees_private: bool,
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
        Self {
            source,
            habits: Habits::of(source),
            public,
            shows_details: false,
            sees_private: false,
            makers: RefCell::default(),
        }
    }

    /// One for each thing that the call can be seen to do.
    pub fn snippets(&'a self, function: &'a Function, home: &Scope, variant: usize) -> Vec<Snippet> {
        let mut draft = Draft::new(self, home, variant);
        draft.choose_operands(function);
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
pub fn contents(result: &Type, function: &Function) -> Vec<(String, &'static str)> {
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
