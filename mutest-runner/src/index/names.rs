//! Finds the items that a name may stand for.

use super::{
    code::Code,
    graph::ItemId,
    item::{Effect, Item, ItemKind, Visibility},
};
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
        for (id, item) in (0..).map(ItemId).zip(items) {
            let mut own =
                Vec::from_iter([&item.name].into_iter().chain(&item.other_names).map(String::as_str));
            if item.kind == ItemKind::TraitImpl && !names.types.contains(&*item.name) {
                own =
                    item.names().filter(|name| names.types.contains(name) || traits.contains(name)).collect();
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

/// Notes what only the whole source shows of an item.
pub fn widen_effects(items: &mut [Item]) {
    let mentioned: HashSet<_> = (items.iter().filter(|item| item.kind != ItemKind::Import))
        .flat_map(|item| item.names().map(|name| (Arc::clone(&item.scope.file), name.to_owned())))
        .collect();
    let asks_for_caller = mentioned.iter().any(|(_, name)| name == "caller");
    let is_tracked = |item: &&Item| asks_for_caller && item.header.names().any(|name| name == "track_caller");
    let tracked = items.iter().filter(is_tracked).map(|item| item.name.clone());
    let place_tellers =
        with_macros_that_name(items, tracked.chain(["line".into(), "column".into()]).collect());
    let implementing =
        items.iter().filter(|item| item.kind == ItemKind::Macro && item.header.words.contains("impl"));
    let implementers = with_macros_that_name(items, implementing.map(|item| item.name.clone()).collect());
    let macros = items.iter().filter(|item| item.kind == ItemKind::Macro);
    let macros = Vec::from_iter(macros.map(|it| (Arc::clone(&it.scope.file), it.name.clone(), it.location)));
    for item in items {
        // Code above a macro's definition still calls the macro that it hides, such as one of std's.
        let below = macros.iter().filter(|(file, name, place)| {
            *file == item.scope.file && item.location.end <= place.start && item.names().any(|it| it == name)
        });
        let unseen = Vec::from_iter(below.map(|(_, name, _)| name));
        if item.kind != ItemKind::Macro && !unseen.is_empty() {
            item.header.digest = Digest::of([format!("{} {unseen:?}", item.header.digest)]);
        }
        // An import that nothing names is of a trait, for its methods.
        let is_unnamed = !mentioned.contains(&(Arc::clone(&item.scope.file), item.name.clone()));
        let is_private = item.visibility == Visibility::Private;
        if item.kind == ItemKind::Import
            && is_private
            && item.name.starts_with(char::is_uppercase)
            && is_unnamed
        {
            item.effect = Effect::Module;
        }
        if item.kind != ItemKind::Macro && item.names().any(|name| place_tellers.contains(name)) {
            item.body.digest = Digest::of([format!("{} {:?}", item.body.digest, item.location)]);
        }
        if item.body.names().any(|name| implementers.contains(name)) {
            item.effect = Effect::Everywhere;
        }
    }
}

/// A macro takes after those that it calls.
fn with_macros_that_name(items: &[Item], mut names: HashSet<String>) -> HashSet<String> {
    let macros = Vec::from_iter(items.iter().filter(|item| item.kind == ItemKind::Macro));
    while let Some(found) =
        macros.iter().find(|it| !names.contains(&it.name) && it.names().any(|name| names.contains(name)))
    {
        names.insert(found.name.clone());
    }
    names
}
