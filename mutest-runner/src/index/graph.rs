//! Which items may rest on which. Names are not resolved, so each stands for all that it could mean.

use super::{
    Crate, Kind,
    code::Code,
    item::{Effect, Item, ItemKind, Scope},
    names::{Names, Uses, widen_effects},
    scan,
};
use crate::{
    campaign::{Test, combined},
    doctest_name::DoctestName,
};
use mutest_core::{
    mutant::{Digest, Location},
    source::on_deep_stack,
};
use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops,
    path::Path,
    sync::Arc,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemId(pub(super) usize);

/// How much of an item counts for the code that names it.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Nothing,
    Header,
    Whole,
}

impl Part {
    /// A trace shows which runs enter a function, so for all others only its header counts.
    pub fn unless_traced(item: &Item, is_traced: bool) -> Self {
        if is_traced && item.keeps_to_itself { Self::Header } else { Self::Whole }
    }
}

pub struct Graph {
    items: Vec<Item>,
    /// By item.
    uses: Vec<Uses>,
    by_file: HashMap<Arc<str>, Vec<ItemId>>,
}

impl ops::Index<ItemId> for Graph {
    type Output = Item;

    fn index(&self, id: ItemId) -> &Item {
        &self.items[id.0]
    }
}

impl Graph {
    pub(super) fn of_crates(crates: &[Crate]) -> Self {
        let of_crate = |krate: &Crate| {
            let target: Arc<str> = krate.label().into();
            let is_test_crate = matches!(Kind::of(&krate.target), Some(Kind::Test(_) | Kind::Bench(_)));
            let mut items = Vec::new();
            for module in krate.modules() {
                let scope = Scope {
                    target: Arc::clone(&target),
                    file: krate.name_of(&module.file).into(),
                    module: module.prefix.as_str().into(),
                    is_test_code: is_test_crate || module.attributes.test_only,
                    conditions: krate.conditions_of(module).into(),
                    is_skipped: module.attributes.skipped,
                };
                let read = |path: &str| krate.read_included(module, path);
                items.extend(on_deep_stack(|| {
                    scan::items(&module.text, &scope, &module.attributes.conditions, &read)
                }));
            }
            for item in items.iter_mut().filter(|item| krate.runs_in_compiler && !item.scope.is_test_code) {
                (item.effect, item.keeps_to_itself) = (Effect::Everywhere, false);
            }
            items
        };
        let mut items = Vec::from_iter(crates.iter().flat_map(of_crate));
        items.iter_mut().filter(|item| item.scope.is_test_code).for_each(|it| note_source_read(it, crates));
        Self::link(items)
    }

    /// For the files of a stored report, whose crates are not known. Each path stands for its module.
    pub fn of_files<'a>(files: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let of_file = |(file, text): (&str, &str)| {
            let is_root = ["lib.rs", "main.rs", "mod.rs"].iter().any(|name| Path::new(file).ends_with(name));
            let path = if is_root {
                file.rsplit_once('/').map_or("", |it| it.0)
            } else {
                file.trim_end_matches(".rs")
            };
            let module = format!("{}::", path.replace('/', "::")).into();
            let scope = Scope {
                target: "".into(),
                file: file.into(),
                module,
                is_test_code: false,
                conditions: Arc::default(),
                is_skipped: false,
            };
            on_deep_stack(|| scan::items(text, &scope, &[], &|_| None))
        };
        Self::link(files.flat_map(of_file).collect())
    }

    fn link(mut items: Vec<Item>) -> Self {
        widen_effects(&mut items);
        let names = Names::of(&items);
        let uses = (0..items.len()).map(|item| names.uses(ItemId(item))).collect();
        let mut by_file = HashMap::<_, Vec<_>>::new();
        for (id, item) in items.iter().enumerate() {
            by_file.entry(Arc::clone(&item.scope.file)).or_default().push(ItemId(id));
        }
        Self { items, uses, by_file }
    }

    pub fn ids(&self) -> impl Iterator<Item = ItemId> + use<> {
        (0..self.items.len()).map(ItemId)
    }

    pub fn in_file(&self, file: &str) -> impl Iterator<Item = ItemId> + use<'_> {
        self.by_file.get(file).into_iter().flatten().copied()
    }

    /// The item that holds this code, once for each crate that has the file.
    pub fn at(&self, file: &str, place: Location) -> impl Iterator<Item = ItemId> + use<'_> {
        let is_container = |kind| {
            matches!(kind, ItemKind::Module | ItemKind::Doctest | ItemKind::Trait | ItemKind::TraitImpl)
        };
        self.in_file(file).filter(move |&id| !is_container(self[id].kind) && self[id].holds(place))
    }

    /// The items that make this test. Where that is in doubt, all that could.
    pub fn of_test(&self, test: &Test) -> Vec<ItemId> {
        let is_it = |&id: &ItemId| match DoctestName::parse(&test.name).filter(|_| test.is_doctest()) {
            Some(name) => self[id].kind == ItemKind::Doctest && self[id].location.spans_line(name.line),
            None => {
                *self[id].scope.target == test.target
                    && self[id].kind != ItemKind::Doctest
                    && self[id].may_be_test()
                    && test.location.is_some_and(|place| self[id].holds(place))
            }
        };
        let own = Vec::from_iter(self.in_file(&test.file).filter(is_it));
        let could_make_it = |&id: &ItemId| match self[id].kind {
            ItemKind::Doctest => test.is_doctest(),
            ItemKind::Test => {
                *self[id].scope.target == test.target && test.name.split("::").any(|it| it == self[id].name)
            }
            _ => *self[id].scope.target == test.target && self[id].may_be_test(),
        };
        if own.is_empty() { self.ids().filter(could_make_it).collect() } else { own }
    }

    /// The items that it names, or that bear on it for where it stands.
    pub fn used_by(&self, id: ItemId) -> impl Iterator<Item = ItemId> + use<'_> {
        let Uses { header, body, dispatched } = &self.uses[id.0];
        header.iter().chain(body).chain(dispatched).copied()
    }

    /// The functions that it may call, also through an import or a macro.
    pub fn called_by(&self, id: ItemId) -> BTreeSet<ItemId> {
        let Uses { body, dispatched, .. } = &self.uses[id.0];
        let is_way = |kind| matches!(kind, ItemKind::Import | ItemKind::Alias | ItemKind::Macro);
        let mut named = self.spread(body.iter().chain(dispatched).copied(), |item| is_way(item.kind));
        named.retain(|&it| self[it].kind == ItemKind::Function);
        named
    }

    /// These items, with all that is used by each that is `followed`.
    pub fn spread(
        &self,
        from: impl IntoIterator<Item = ItemId>,
        is_followed: impl Fn(&Item) -> bool,
    ) -> BTreeSet<ItemId> {
        let (mut open, mut found) = (Vec::from_iter(from), BTreeSet::new());
        while let Some(id) = open.pop() {
            if found.insert(id) && is_followed(&self[id]) {
                open.extend(self.used_by(id));
            }
        }
        found
    }

    /// Whether any test may rest on it, although none names it. `part` tells whether a run that enters it shows that.
    pub fn bears_on_all(&self, id: ItemId, part: Part) -> bool {
        let item = &self[id];
        !item.scope.is_test_code
            && (item.effect == Effect::Everywhere || (item.is_main() && part == Part::Whole))
    }

    /// For each item, a digest of it and of these parts of all that it rests on, however indirectly.
    pub fn digests(&self, part_of: impl Fn(ItemId) -> Part) -> impl Fn(ItemId) -> Digest {
        let parts = Vec::from_iter(self.ids().map(part_of));
        let mut graph = DiGraph::<(), (), usize>::default();
        self.ids().for_each(|_| _ = graph.add_node(()));
        for id in self.ids() {
            graph.extend_with_edges(self.rests_on(id, parts[id.0]).map(|used| (id.0, used.0)));
        }
        let mut closures = vec![None; self.items.len()];
        // A component comes after all that it leads to.
        for component in kosaraju_scc(&graph) {
            let members = Vec::from_iter(
                component.iter().map(|it| ItemId(it.index())).filter(|it| parts[it.0] != Part::Nothing),
            );
            let used =
                members.iter().flat_map(|&id| self.rests_on(id, parts[id.0])).filter_map(|it| closures[it.0]);
            let own = members.iter().map(|&id| self.digest(id, parts[id.0]));
            let digest = combined(BTreeSet::from_iter(used.chain(own)));
            members.iter().for_each(|id| closures[id.0] = Some(digest));
        }
        move |id| {
            let used = self.rests_on(id, Part::Whole).filter_map(|used| closures[used.0]);
            combined([self.digest(id, Part::Whole), combined(BTreeSet::from_iter(used))])
        }
    }

    fn rests_on(&self, id: ItemId, part: Part) -> impl Iterator<Item = ItemId> + use<'_> {
        let Uses { header, body, .. } = &self.uses[id.0];
        let header = header.iter().filter(move |_| part != Part::Nothing);
        header.chain(body.iter().filter(move |_| part == Part::Whole)).copied()
    }

    /// Of that part of it alone.
    pub fn digest(&self, id: ItemId, part: Part) -> Digest {
        let Item { scope, header, body, .. } = &self[id];
        let place = Digest::of([&*scope.target, &*scope.file, &*scope.module]);
        combined([place, header.digest].into_iter().chain((part == Part::Whole).then_some(body.digest)))
    }

    fn code(&self) -> impl Iterator<Item = &Code> {
        self.items.iter().flat_map(|item| [&item.header, &item.body])
    }

    /// The words of all string literals.
    pub fn quoted(&self) -> HashSet<&str> {
        self.code().flat_map(|code| &code.quoted).map(String::as_str).collect()
    }

    /// A path that a macro makes may be that of any Markdown file.
    pub fn may_include_as_documentation(&self, file_name: &str) -> bool {
        let is_unknown =
            |words: &BTreeSet<String>| !words.is_empty() && words.iter().all(|it| !it.ends_with(".md"));
        self.code()
            .map(|code| &code.documentation_files)
            .any(|words| words.contains(file_name) || (file_name.ends_with(".md") && is_unknown(words)))
    }

    pub fn computes_variable_names(&self) -> bool {
        self.code().any(|code| code.computes_variable_names)
    }
}

/// A test that reads Rust files as data, its own or those of a folder, rests on their comments and layout too.
fn note_source_read(item: &mut Item, crates: &[Crate]) {
    let names_any = |names: &[&str]| item.names().any(|name| names.contains(&name));
    let code = [&item.header, &item.body];
    let reads_own = code.iter().any(|it| it.names_own_file) && names_any(&["read", "read_to_string", "open"]);
    let lists_folder = names_any(&["read_dir", "WalkDir", "glob"]);
    if !reads_own && !lists_folder {
        return;
    }
    let is_read = |file: &str| {
        let mut folders = file.rsplit('/').skip(1);
        (reads_own && *item.scope.file == *file)
            || (lists_folder && folders.any(|name| code.iter().any(|it| it.quoted.contains(name))))
    };
    let modules = crates.iter().flat_map(|krate| krate.modules().iter().map(move |it| (krate, it)));
    let read = modules.filter(|(krate, module)| is_read(&krate.name_of(&module.file)));
    let texts = Digest::of(read.flat_map(|(_, module)| module.text.lines()));
    item.body.digest = combined([item.body.digest, texts]);
}
