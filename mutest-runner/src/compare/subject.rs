//! The functions that a change bears on, each with its two versions and their changed lines.

use super::interface;
use crate::{
    change::{Changed, ChangedFile, Impact},
    index::{Item, ItemId, ItemKind},
    policy::identity::words::{Kind, Word, words},
    search::Source,
};
use diffy::Line;
use mutest_core::mutant::{Catalog, LineIndex, Location, Mutant, Position};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// One of something for the merge base, and one for the working tree.
pub type Sides<T> = [T; 2];
pub const OLD: usize = 0;
pub const NEW: usize = 1;

pub struct Subject {
    /// `None` on the side that does not have the function.
    pub bodies: Sides<Option<Body>>,
    /// Its own text has changed, or a constant or macro in it. Otherwise it only uses a changed item.
    pub is_edited: bool,
    /// The base has it too, but from a derive or as the default of its trait.
    pub was_provided: bool,
    /// It may hand values to what no result shows.
    pub has_effects: bool,
    /// Why no run can show that it is the same.
    pub obstacle: Option<String>,
}

pub struct Body {
    pub file: String,
    /// With its type, if it has one.
    pub name: String,
    pub location: Location,
    pub text: String,
    /// Their offsets in the text.
    pub changed_words: BTreeSet<usize>,
}

/// A changed item that is no function. It is compared through the functions that use it.
pub struct ChangedItem {
    pub file: String,
    pub name: String,
    pub location: Location,
    pub side: usize,
    /// Indices of subjects.
    pub users: Vec<usize>,
    pub obstacle: Option<String>,
}

#[derive(Default)]
pub struct Subjects {
    pub functions: Vec<Subject>,
    pub items: Vec<ChangedItem>,
    /// The changed files that are no code, and that no production code names.
    pub test_data: Vec<String>,
}

impl Subject {
    /// The present version, if there is one.
    pub fn body(&self) -> &Body {
        self.bodies.iter().flatten().next_back().expect("a function is on at least one side")
    }

    /// In the working tree.
    pub fn holds(&self, file: &str, line: u32) -> bool {
        self.bodies[NEW].as_ref().is_some_and(|body| body.file == file && body.location.spans_line(line))
    }

    pub fn is_on_both_sides(&self) -> bool {
        self.was_provided || self.bodies.iter().all(Option::is_some)
    }
}

impl Subjects {
    /// `is_asked` takes a file of either side.
    pub fn of(impact: &Impact, changes: &[ChangedFile], is_asked: &dyn Fn(&str) -> bool) -> Self {
        let sides = [&impact.before, &impact.after];
        let production = sides.map(production_items);
        let texts = sides.map(|side| side.index.texts());
        let item_of = |side: usize, id: ItemId| &sides[side].graph()[id];
        let is_changed = |side: usize, id: ItemId| {
            sides[side].items.contains(&id) && is_asked(&item_of(side, id).scope.file)
        };
        let others = [OLD, NEW].map(|side| {
            let is_other =
                |id: &ItemId| is_changed(side, *id) && item_of(side, *id).kind != ItemKind::Function;
            BTreeSet::from_iter(production[side].iter().copied().filter(is_other))
        });
        let (for_production, mut test_data): (Vec<_>, Vec<_>) = impact
            .inputs
            .iter()
            .cloned()
            .partition(|file| bears_on_production(file, changes, sides, &production));
        test_data.retain(|file| ![".rs", "Cargo.toml", "Cargo.lock"].iter().any(|end| file.ends_with(end)));
        let bears_on_all = !for_production.is_empty();
        let interfaces = [OLD, NEW].map(|side| interface::of(sides[side], &production[side]));

        let renamed = renamed_fields(sides, &others, &texts);

        let mut subjects = Self { test_data, ..Self::default() };
        let mut positions: Sides<HashMap<ItemId, usize>> = Default::default();
        for pair in pairs(sides, &production) {
            let present = || [OLD, NEW].into_iter().filter_map(|side| Some((side, pair[side]?)));
            let is_edited = present().any(|(side, id)| is_changed(side, id));
            let uses_other = |(side, id): (usize, ItemId)| {
                (bears_on_all && is_asked(&item_of(side, id).scope.file))
                    || sides[side].graph().used_by(id).any(|used| others[side].contains(&used))
            };
            if !is_edited && !present().any(uses_other) {
                continue;
            }
            let mut bodies = [OLD, NEW].map(|side| Some(Body::of(pair[side]?, sides[side], &texts[side])));
            let obstacle = pair[OLD].and_then(|id| interface::broken(id, &interfaces));
            // A trait's method without a body has nothing to run.
            if obstacle.is_none() && bodies.iter().flatten().all(|body| !body.text.ends_with('}')) {
                continue;
            }
            mark_changed_words(&mut bodies, pair, sides, &renamed);
            for (side, id) in present() {
                positions[side].insert(id, subjects.functions.len());
            }
            let is_edited = is_edited || bears_on_all;
            subjects.functions.push(Subject {
                bodies,
                is_edited,
                was_provided: false,
                has_effects: false,
                obstacle,
            });
        }
        for side in [NEW, OLD] {
            for &id in &others[side] {
                let (graph, item) = (sides[side].graph(), item_of(side, id));
                let uses_it = |user: &ItemId| graph.used_by(*user).any(|used| used == id);
                let users = positions[side].iter().filter(|(user, _)| uses_it(user)).map(|(_, &at)| at);
                let users = Vec::from_iter(BTreeSet::from_iter(users));
                let body = Body::of(id, sides[side], &texts[side]);
                let is_public = side == OLD && interfaces[OLD].has(id);
                let obstacle = match item.kind {
                    // Like an import, it does nothing until code names it.
                    ItemKind::Unknown if body.text.starts_with("extern crate") => None,
                    ItemKind::MacroCall | ItemKind::Unknown => {
                        Some("no input can be aimed at this code".into())
                    }
                    ItemKind::Constant | ItemKind::Macro if is_public && users.is_empty() => {
                        Some("it is public, and no function uses it".into())
                    }
                    _ if is_public => interface::broken(id, &interfaces),
                    _ => None,
                };
                let Body { file, name, location, .. } = body;
                subjects.items.push(ChangedItem { file, name, location, side, users, obstacle });
            }
        }
        subjects
    }

    /// The file and a line of each function that the base has, which gets the methods that it was provided with.
    pub fn places_in_base(&mut self, [old, new]: &mut Sides<Source>) -> Vec<(String, u32)> {
        let place = |subject: &mut Subject| {
            let Body { file, location, .. } = subject.bodies[OLD].as_ref().unwrap_or(subject.body());
            if subject.bodies[OLD].is_some() {
                return Some((file.clone(), location.end.line));
            }
            let adopted = old.adopt_method(new, file, location.end.line);
            subject.was_provided = adopted.is_some();
            adopted
        };
        self.functions.iter_mut().filter_map(place).collect()
    }
}

impl Body {
    fn of(id: ItemId, side: &Changed, texts: &HashMap<String, &str>) -> Self {
        let item = &side.graph()[id];
        let file = texts.get(&*item.scope.file).map_or("", |text| text.trim_start_matches('\u{feff}'));
        let text = LineIndex::new(file).bytes(item.location).map_or("", |bytes| &file[bytes]);
        let called = || words(text).into_iter().find(|word| word.kind == Kind::Macro);
        let name = match (item.kind == ItemKind::MacroCall).then(called).flatten() {
            Some(called) => format!("{}!", called.text),
            None => name_of(item),
        };
        Self {
            file: item.scope.file.to_string(),
            name,
            location: item.location,
            text: text.into(),
            changed_words: BTreeSet::new(),
        }
    }

    pub fn bare_name(&self) -> &str {
        crate::policy::bare_name(&self.name)
    }

    pub fn holds(&self, place: Location) -> bool {
        self.location.start <= place.start && place.end <= self.location.end
    }

    /// Whether a mutant takes effect in it. One of a constant stands elsewhere, but has its function's name.
    pub fn owns(&self, mutant: &Mutant, listed: &[Catalog]) -> bool {
        let mut functions = listed.iter().filter(|it| it.file == self.file).flat_map(|it| &it.functions);
        mutant.file == self.file
            && (self.location.spans_line(mutant.location.start.line)
                || functions.any(|it| it.name == mutant.function && self.holds(it.location)))
    }

    /// In the file, of an offset in the text.
    pub fn position(&self, offset: usize) -> Position {
        let (start, within) = (self.location.start, LineIndex::new(&self.text).position(offset));
        let margin = if within.line == 1 { start.column - 1 } else { 0 };
        Position { line: start.line + within.line - 1, column: margin + within.column }
    }
}

fn name_of(item: &Item) -> String {
    match (&item.owner, &*item.name) {
        (Some(owner), name) => format!("{owner}::{name}"),
        (None, "") => format!("line {}", item.location.start.line),
        (None, name) => name.into(),
    }
}

/// Each once, although several crates may hold its file.
fn production_items(side: &Changed) -> Vec<ItemId> {
    let crates = side.index.crates.iter().filter(|krate| krate.is_production());
    let targets: HashSet<_> = crates.map(|krate| krate.label()).collect();
    let (graph, mut seen) = (side.graph(), HashSet::new());
    let is_wanted = |&id: &ItemId| {
        let Item { scope, location, kind, .. } = &graph[id];
        !scope.is_test_code
            && *kind != ItemKind::Test
            && targets.contains(&*scope.target)
            && seen.insert((scope.file.clone(), location.start, location.end, *kind == ItemKind::Module))
    };
    graph.ids().filter(is_wanted).collect()
}

/// Finds each function on the other side by its name: in its module if it is still there, or else anywhere.
fn pairs(sides: Sides<&Changed>, production: &Sides<Vec<ItemId>>) -> Vec<Sides<Option<ItemId>>> {
    let mut open = [OLD, NEW].map(|side| {
        let is_function = |id: &ItemId| sides[side].graph()[*id].kind == ItemKind::Function;
        Vec::from_iter(production[side].iter().copied().filter(is_function))
    });
    let keys: [fn(&Item, bool) -> String; 3] = [
        |item, is_changed| {
            format!("{} {} {} {is_changed}", item.scope.file, item.scope.module, name_of(item))
        },
        |item, _| format!("{} {}", item.scope.target, name_of(item)),
        |item, _| name_of(item),
    ];
    let mut pairs = Vec::new();
    for key in keys {
        let mut groups: BTreeMap<String, Sides<Vec<ItemId>>> = BTreeMap::new();
        for side in [OLD, NEW] {
            for id in open[side].drain(..) {
                let key = key(&sides[side].graph()[id], sides[side].items.contains(&id));
                groups.entry(key).or_default()[side].push(id);
            }
        }
        for [mut old, mut new] in groups.into_values() {
            let count = old.len().min(new.len());
            pairs.extend(old.drain(..count).zip(new.drain(..count)).map(|(old, new)| [Some(old), Some(new)]));
            open[OLD].extend(old);
            open[NEW].extend(new);
        }
    }
    pairs.extend(open[OLD].iter().map(|&id| [Some(id), None]));
    pairs.extend(open[NEW].iter().map(|&id| [None, Some(id)]));
    pairs.sort_by_key(|&[old, new]| (new, old));
    pairs
}

/// The new name of each field of a struct that has only another name.
fn renamed_fields(
    sides: Sides<&Changed>,
    changed: &Sides<BTreeSet<ItemId>>,
    texts: &Sides<HashMap<String, &str>>,
) -> HashMap<String, String> {
    let [old, new] = [OLD, NEW].map(|side| {
        let fields = |&id: &ItemId| {
            let parsed =
                syn::parse_str::<syn::ItemStruct>(&Body::of(id, sides[side], &texts[side]).text).ok()?;
            let names = parsed.fields.iter().flat_map(|field| &field.ident).map(ToString::to_string);
            Some((parsed.ident.to_string(), Vec::from_iter(names)))
        };
        BTreeMap::from_iter(changed[side].iter().filter_map(fields))
    });
    let mut renamed = HashMap::new();
    for (owner, was) in &old {
        let Some(now) = new.get(owner).filter(|now| now.len() == was.len()) else { continue };
        let pairs = was.iter().zip(now).filter(|(old, new)| !now.contains(old) && !was.contains(new));
        renamed.extend(pairs.map(|(old, new)| (old.clone(), new.clone())));
    }
    renamed
}

/// Those that differ between the two, wherever the function has moved, and those that name a changed value.
fn mark_changed_words(
    bodies: &mut Sides<Option<Body>>,
    items: Sides<Option<ItemId>>,
    sides: Sides<&Changed>,
    renamed_fields: &HashMap<String, String>,
) {
    let all = bodies.each_ref().map(|body| words(body.as_ref().map_or("", |body| &body.text)));
    let line = |word: &Word, side: usize| {
        let renamed = renamed_fields.get(word.text).filter(|_| side == OLD && word.kind == Kind::Field);
        renamed.map_or(word.text, String::as_str).replace('\r', "").replace('\n', "\\n") + "\n"
    };
    let [old, new] = [OLD, NEW].map(|side| String::from_iter(all[side].iter().map(|word| line(word, side))));
    let mut changed: Sides<BTreeSet<usize>> = Default::default();
    for hunk in diffy::DiffOptions::new().set_context_len(0).create_patch(&old, &new).hunks() {
        let mut next = [hunk.old_range().start(), hunk.new_range().start()];
        for line in hunk.lines() {
            let side = match line {
                Line::Delete(_) => OLD,
                Line::Insert(_) => NEW,
                Line::Context(_) => {
                    next = next.map(|number| number + 1);
                    continue;
                }
            };
            changed[side].insert(all[side][next[side] - 1].start);
            next[side] += 1;
        }
    }
    for (side, item) in [OLD, NEW].into_iter().filter_map(|side| Some((side, items[side]?))) {
        let graph = sides[side].graph();
        let used = graph.used_by(item).filter(|id| sides[side].items.contains(id)).map(|id| &graph[id]);
        let values = used.filter(|item| matches!(item.kind, ItemKind::Constant | ItemKind::Macro));
        let names: HashSet<_> = values.map(|item| &*item.name).collect();
        changed[side]
            .extend(all[side].iter().filter(|word| names.contains(word.text)).map(|word| word.start));
    }
    for (body, changed) in bodies.iter_mut().zip(changed) {
        body.iter_mut().for_each(|body| body.changed_words.clone_from(&changed));
    }
}

/// Whether this file, which is no module, can change what the production code does.
fn bears_on_production(
    path: &str,
    changes: &[ChangedFile],
    sides: Sides<&Changed>,
    production: &Sides<Vec<ItemId>>,
) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_named = |side: usize| {
        let mut texts = sides[side].index.texts();
        texts.retain(|_, text| text.contains(name));
        let is_code = |id: &&ItemId| sides[side].graph()[**id].kind != ItemKind::Module;
        production[side]
            .iter()
            .filter(is_code)
            .any(|&id| Body::of(id, sides[side], &texts).text.contains(name))
    };
    match name {
        "Cargo.toml" | "Cargo.lock" => {
            changes.iter().any(|file| file.path == path && super::manifest::changes_the_code(file))
        }
        _ if path.contains(".cargo/config") || name.starts_with("rust-toolchain") => true,
        // A module speaks for itself, through its items.
        _ if name.ends_with(".rs") => {
            let holds = |side: &&Changed| side.graph().in_file(path).next().is_some();
            name == "build.rs" || !(sides.iter().any(holds) || format!("/{path}").contains("/tests/"))
        }
        _ => [OLD, NEW].into_iter().any(is_named),
    }
}
