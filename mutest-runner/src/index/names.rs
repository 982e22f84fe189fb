//! Finds the items that a name may stand for.

use super::{
    code::{Code, Mention},
    graph::ItemId,
    item::{Effect, Item, ItemKind, Visibility},
};
use crate::campaign::combined;
use mutest_core::mutant::Digest;
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

#[derive(Default)]
pub struct Uses {
    pub header: BTreeSet<ItemId>,
    pub body: BTreeSet<ItemId>,
    /// Members of a type's trait `impl`s. Whoever made the value has named the type, and so rests on them.
    pub dispatched: BTreeSet<ItemId>,
}

pub struct Names<'a> {
    items: &'a [Item],
    definitions: HashMap<&'a str, Vec<ItemId>>,
    types: HashSet<&'a str>,
    aliases: HashSet<&'a str>,
    /// By crate and path: the module's own item, and those that bear on all of it.
    ambient: HashMap<(&'a str, &'a str), Vec<ItemId>>,
    /// By crate: the test code that bears on all of its tests.
    test_set_up: HashMap<&'a str, Vec<ItemId>>,
    /// A test may start its own program to run another test.
    restarts_itself: bool,
}

impl<'a> Names<'a> {
    pub fn of(items: &'a [Item]) -> Self {
        let named = |kind| items.iter().filter(|item| item.kind == kind).map(|item| &*item.name).collect();
        let mut names = Self {
            items,
            definitions: HashMap::new(),
            types: named(ItemKind::Type),
            aliases: named(ItemKind::Alias),
            ambient: HashMap::new(),
            test_set_up: HashMap::new(),
            restarts_itself: items.iter().flat_map(Item::names).any(|name| name == "current_exe"),
        };
        let traits: HashSet<_> = named(ItemKind::Trait);
        let aliases = Vec::from_iter(items.iter().filter(|item| item.kind == ItemKind::Alias));
        for (id, item) in (0..).map(ItemId).zip(items) {
            let mut own =
                Vec::from_iter([&item.name].into_iter().chain(&item.other_names).map(String::as_str));
            if item.kind == ItemKind::TraitImpl && !names.types.contains(&*item.name) {
                own = with_aliased(&aliases, item.names().collect());
                own.retain(|name| names.types.contains(name) || traits.contains(name));
                // A macro may have declared the type.
                if own.is_empty() {
                    own.push(&item.name);
                }
            }
            own.into_iter().for_each(|name| names.definitions.entry(name).or_default().push(id));
            if item.kind == ItemKind::Module || item.effect == Effect::Module {
                names.ambient.entry((&item.scope.target, &item.scope.module)).or_default().push(id);
            }
            if item.effect == Effect::Everywhere && item.scope.is_test_code {
                names.test_set_up.entry(&item.scope.target).or_default().push(id);
            }
        }
        names
    }

    pub fn uses(&self, id: ItemId) -> Uses {
        let item = &self.items[id.0];
        let mut uses = Uses::default();
        for (code, into) in [(&item.header, &mut uses.header), (&item.body, &mut uses.body)] {
            for used in self.meant_by(code, item) {
                if self.is_dispatched(used) {
                    uses.dispatched.insert(used)
                } else {
                    into.insert(used)
                };
            }
        }
        let (target, module) = (&*item.scope.target, &*item.scope.module);
        // A glob also brings in what the modules above have imported.
        let above = module.match_indices("::").map(|(at, _)| &module[..at + 2]).chain([""]);
        let modules = above.filter(|_| item.kind == ItemKind::Glob).chain([module]);
        if !matches!(item.kind, ItemKind::Doctest | ItemKind::Import | ItemKind::Module) {
            uses.header.extend(modules.filter_map(|module| self.ambient.get(&(target, module))).flatten());
        }
        if item.may_be_test() {
            uses.header.extend(self.test_set_up.get(target).into_iter().flatten());
        }
        uses.header.extend(item.block_distance.map(|distance| ItemId(id.0 - distance)));
        if matches!(item.kind, ItemKind::Trait | ItemKind::TraitImpl) {
            let members = self.items[id.0 + 1..].iter().take_while(|it| it.block_distance.is_some());
            uses.header.extend((id.0 + 1..).map(ItemId).take(members.count()));
        }
        uses
    }

    fn meant_by(&self, code: &Code, user: &Item) -> Vec<ItemId> {
        let all = (0..self.items.len()).map(ItemId);
        if code.names_anything {
            let is_nameable = |it: &Item| !it.may_be_test() && it.is_visible_to(user);
            return all.filter(|id| is_nameable(&self.items[id.0])).collect();
        }
        let named = |name: &str| self.definitions.get(name).into_iter().flatten().copied();
        let mut found = Vec::new();
        for mention in &code.mentions {
            found.extend(named(mention.name()).filter(|id| {
                let item = &self.items[id.0];
                item.is_visible_to(user) && item.may_be_meant_by(mention, |name| self.aliases.contains(name))
            }));
        }
        if self.restarts_itself && user.scope.is_test_code {
            let quoted = code.quoted.iter().flat_map(|word| named(word));
            found.extend(quoted.filter(|id| self.items[id.0].kind == ItemKind::Test));
        }
        found
    }

    fn is_dispatched(&self, id: ItemId) -> bool {
        let block = self.items[id.0].block_distance.map(|distance| &self.items[id.0 - distance]);
        block.is_some_and(|block| block.kind == ItemKind::TraitImpl && self.types.contains(&*block.name))
    }
}

/// These names, and all that those which are aliases stand for.
fn with_aliased<'a>(aliases: &[&'a Item], mut names: Vec<&'a str>) -> Vec<&'a str> {
    let mut next = 0;
    while let Some(&name) = names.get(next) {
        let named = aliases.iter().filter(|alias| alias.name == name);
        let new = BTreeSet::from_iter(named.flat_map(|alias| alias.names()).filter(|it| !names.contains(it)));
        names.extend(new);
        next += 1;
    }
    names
}

/// Notes what only the whole source shows of an item.
pub fn widen_effects(items: &mut [Item]) {
    note_trait_imports(items);
    note_order_of_macros(items);
    let asks_for_caller = items.iter().flat_map(Item::names).any(|name| name == "caller");
    let is_tracked = |item: &&Item| asks_for_caller && item.header.names().any(|name| name == "track_caller");
    let tracked = items.iter().filter(is_tracked).map(|item| item.name.clone());
    let macros = Vec::from_iter(items.iter().filter(|item| item.kind == ItemKind::Macro));
    let place_tellers =
        with_macros_that_name(&macros, tracked.chain(["line".into(), "column".into()]).collect());
    let macros_where = |holds: fn(&Code) -> bool| {
        let found = macros.iter().filter(|item| holds(&item.header));
        with_macros_that_name(&macros, found.map(|item| item.name.clone()).collect())
    };
    let implementers = macros_where(|code| code.words.contains("impl"));
    let mut doc_readers = macros_where(|code| code.reads_docs);
    let procedural = items.iter().filter(|item| item.header.words.contains("proc_macro"));
    doc_readers.extend(procedural.filter(|it| it.kind == ItemKind::Function).map(|it| it.name.clone()));
    let bears_on_all = |item: &Item| match item.kind {
        ItemKind::MacroCall => item.scope.is_test_code && item.expansion.may_serve_tests(&macros),
        ItemKind::Macro | ItemKind::Doctest => false,
        _ => {
            item.body.names().any(|name| implementers.contains(name))
                || item.words().any(|word| word == "macro_export")
        }
    };
    let wide = Vec::from_iter(items.iter().map(bears_on_all));
    for (item, is_wide) in items.iter_mut().zip(wide) {
        if item.kind != ItemKind::Macro && item.names().any(|name| place_tellers.contains(name)) {
            item.body.digest = Digest::of([format!("{} {:?}", item.body.digest, item.location)]);
        }
        for code in [&mut item.header, &mut item.body] {
            if code.names().any(|name| doc_readers.contains(name)) {
                code.digest = combined([code.digest, code.docs]);
            }
        }
        if is_wide {
            item.effect = Effect::Everywhere;
        }
    }
}

/// Code that calls a trait's method rests on the import of the trait, without naming it.
fn note_trait_imports(items: &mut [Item]) {
    let mut members = HashMap::<String, Vec<String>>::new();
    let mut named = HashSet::new();
    let in_module = |item: &Item, name: &str| {
        (Arc::clone(&item.scope.target), Arc::clone(&item.scope.module), name.to_owned())
    };
    for (at, item) in items.iter().enumerate() {
        let block = item.block_distance.map(|distance| &items[at - distance]);
        if let Some(block) = block.filter(|block| block.kind == ItemKind::Trait) {
            members.entry(block.name.clone()).or_default().push(item.name.clone());
        }
        if !item.is_import() && item.kind != ItemKind::Doctest {
            let mentions = item.header.mentions.iter().chain(&item.body.mentions);
            let bare = mentions.filter(|it| matches!(it, Mention::Bare(_))).map(Mention::name);
            named.extend(bare.filter(|it| it.starts_with(char::is_uppercase)).map(|it| in_module(item, it)));
        }
    }
    for import in items.iter_mut().filter(|item| item.is_import()) {
        import.other_names = import.names().filter_map(|name| members.get(name)).flatten().cloned().collect();
        // The methods of another crate's trait are not known, but an import that nothing names is for them.
        if import.visibility == Visibility::Private
            && import.name.starts_with(char::is_uppercase)
            && !named.contains(&in_module(import, &import.name))
        {
            import.effect = Effect::Module;
        }
    }
}

/// A call takes the last definition above it, or else the macro that those hide, such as one of std's.
fn note_order_of_macros(items: &mut [Item]) {
    let macros = Vec::from_iter(items.iter().filter(|item| item.kind == ItemKind::Macro));
    let mut by_file = HashMap::<_, Vec<_>>::new();
    for definition in &macros {
        let Item { name, scope, location, header, .. } = definition;
        let has_rival = macros
            .iter()
            .any(|it| it.name == *name && it.scope.file == scope.file && it.location != *location);
        let mut callers = HashSet::from([name.clone()]);
        if has_rival {
            callers = with_macros_that_name(&macros, callers);
        }
        let identity = if has_rival { header.digest } else { Digest::of([name]) };
        by_file.entry(Arc::clone(&scope.file)).or_default().push((callers, *location, has_rival, identity));
    }
    for item in items.iter_mut().filter(|item| item.kind != ItemKind::Macro) {
        for (callers, place, has_rival, identity) in by_file.get(&item.scope.file).into_iter().flatten() {
            let is_below = item.location.end <= place.start;
            if (is_below || *has_rival) && item.names().any(|name| callers.contains(name)) {
                item.header.digest = Digest::of([format!("{} {identity} {is_below}", item.header.digest)]);
            }
        }
    }
}

/// A macro takes after those that it calls.
fn with_macros_that_name(macros: &[&Item], mut names: HashSet<String>) -> HashSet<String> {
    while let Some(found) =
        macros.iter().find(|it| !names.contains(&it.name) && it.names().any(|name| names.contains(name)))
    {
        names.insert(found.name.clone());
    }
    names
}
