//! The mutants whose verdicts a change can affect.

use super::Review;
use crate::{
    campaign::Test,
    change::{ChangedTests, git::ChangedFile},
    output,
    policy::{
        bare_name,
        identity::{
            file::{File, Item, ItemKind},
            version::{Place, Version, same_code},
            words::{Kind, Word, words},
        },
    },
    report::{Report, count},
};
use mutest_core::mutant::{Catalog, Digest, Id, Mutant};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap, HashSet};

/// Mutants that only share a test with the change are judged again up to this many.
const MOST_DISTANT: usize = 100;

/// Which tests reach which mutants.
#[derive(Default, Serialize, Deserialize)]
pub struct Reach {
    pub tests: Vec<Test>,
    /// Indices into `tests`.
    pub mutants: HashMap<Id, Vec<usize>>,
}

impl Reach {
    fn of(&self, mutant: Id) -> impl Iterator<Item = &Test> {
        self.mutants.get(&mutant).into_iter().flatten().map(|&index| &self.tests[index])
    }
}

pub struct Affected<'r, 'a> {
    review: &'r Review<'a>,
    tests: &'r ChangedTests,
    /// The functions of either side that changed, or that name an item which did.
    changed: HashSet<Place<'a>>,
    /// Those that they call, however indirectly, and their callers with all that these call directly.
    near: HashSet<Place<'a>>,
    /// A changed file that can bear on any test.
    wide: Option<&'a str>,
}

impl<'r, 'a> Affected<'r, 'a> {
    /// `sources` are the texts of the working tree's Rust files.
    pub fn new(review: &'r Review<'a>, tests: &'r ChangedTests, sources: &BTreeMap<String, String>) -> Self {
        let versions = [&review.before, &review.after];
        let all = || versions.into_iter().flat_map(|it| it.functions.keys().map(move |&place| (place, it)));
        let mut names = changed_items(review);
        names.extend(review.after.changed_constants.iter().map(|constant| constant.1));
        let naming = |names: &HashSet<&str>| -> HashSet<_> {
            let is_named = |version: &Version<'a>, place| {
                version
                    .words(place)
                    .iter()
                    .skip(2)
                    .any(|it| it.kind != Kind::Variable && names.contains(it.text))
            };
            all().filter(|(place, version)| is_named(version, *place)).map(|it| it.0).collect()
        };
        let called_by = |places: &HashSet<Place<'a>>| -> HashSet<_> {
            let bodies =
                all().filter(|(place, _)| places.contains(place)).flat_map(|(it, version)| version.words(it));
            let calls: HashSet<_> =
                bodies.filter(|it| matches!(it.kind, Kind::Call | Kind::Method)).map(|it| it.text).collect();
            all().map(|it| it.0).filter(|place| calls.contains(bare_name(place.1))).collect()
        };
        let mut changed = naming(&names);
        changed
            .extend(all().filter(|(place, version)| !version.functions[place].is_unchanged).map(|it| it.0));
        let mut near = changed.clone();
        while let more = called_by(&near)
            && !more.is_subset(&near)
        {
            near.extend(more);
        }
        let callers = naming(&changed.iter().map(|place| bare_name(place.1)).collect());
        near.extend(called_by(&callers).into_iter().chain(callers));
        let wide =
            review.changes.iter().find(|file| bears_on_all(file, review, sources)).map(|file| &*file.path);
        output::log(format_args!("that the change touches {}", count(changed.len(), "function")));
        wide.inspect(|path| output::log(format_args!("that {path} can bear on any test")));
        Self { review, tests, changed, near, wide }
    }

    /// Whether no test can end differently.
    pub fn is_nothing(&self) -> bool {
        self.changed.is_empty() && self.wide.is_none() && self.tests.is_empty()
    }

    pub fn is_in_changed_code(&self, mutant: &Mutant) -> bool {
        self.changed.contains(&(&*mutant.file, &*mutant.function))
    }

    fn mutants(catalogs: &[Catalog]) -> impl Iterator<Item = &Mutant> {
        catalogs.iter().flat_map(|catalog| &catalog.mutants)
    }

    /// False for a change that only adds code and the tests that reach it.
    pub fn needs_base(&self, now: &Reach) -> bool {
        let mut changed = Self::mutants(self.review.catalogs[1]).filter(|it| self.is_in_changed_code(it));
        self.wide.is_some()
            || self.tests.need_base()
            || self.changed.iter().any(|place| self.review.before.functions.contains_key(place))
            || changed.any(|mutant| now.of(mutant.id).any(|test| !self.tests.now.contains(test)))
    }

    /// The base's mutants outside the changed code that may have lost their kill, and how many more only share a
    /// test with the change. With `verdicts`, only a mutant's killer counts.
    pub fn at_risk(&self, base: &Reach, now: &Reach, verdicts: Option<&Report>) -> (HashSet<Id>, usize) {
        let [before, after] = self.review.catalogs;
        let mut touched = HashSet::new();
        for (catalogs, reach) in [(before, base), (after, now)] {
            let changed = Self::mutants(catalogs).filter(|mutant| self.is_in_changed_code(mutant));
            touched.extend(changed.flat_map(|mutant| reach.of(mutant.id)).map(Test::identity));
        }
        // Skipped code is not traced, so any test may run it.
        let traced: HashSet<_> = Self::mutants(after)
            .filter(|it| it.skipped.is_none())
            .map(|it| (&*it.file, &*it.function))
            .collect();
        let is_untraced = self
            .changed
            .iter()
            .any(|it| self.review.after.functions.contains_key(it) && !traced.contains(it));
        let edited: HashSet<_> =
            base.tests.iter().filter(|test| self.tests.before.contains(test)).map(Test::id).collect();
        let results: HashMap<_, _> =
            verdicts.into_iter().flat_map(Report::results).map(|(_, it)| (it.id, it)).collect();
        let (mut at_risk, mut distant) = (HashSet::new(), Vec::new());
        for mutant in Self::mutants(before).filter(|mutant| !self.is_in_changed_code(mutant)) {
            let still: HashSet<_> = now.of(mutant.id).map(Test::identity).collect();
            let is_near = self.near.contains(&(&*mutant.file, &*mutant.function));
            let is_lost = |test: &Test| {
                self.wide.is_some() || edited.contains(&test.id()) || !still.contains(&test.identity())
            };
            let is_touched = |test: &Test| is_untraced || touched.contains(&test.identity());
            let may_kill =
                |test: &&Test| results.get(&mutant.id).is_none_or(|it| it.killed_by.contains(&test.id()));
            if base.of(mutant.id).filter(may_kill).any(|test| is_lost(test) || (is_near && is_touched(test)))
            {
                at_risk.insert(mutant.id);
            } else if !is_near && base.of(mutant.id).any(is_touched) {
                distant.push((mutant.id, base.of(mutant.id).filter(may_kill).any(is_touched)));
            }
        }
        if distant.len() > MOST_DISTANT {
            return (at_risk, distant.len());
        }
        at_risk.extend(distant.into_iter().filter_map(|(id, is_at_risk)| is_at_risk.then_some(id)));
        (at_risk, 0)
    }
}

/// The names of the types, macros, constants and imports that were changed or removed.
fn changed_items<'a>(review: &Review<'a>) -> HashSet<&'a str> {
    let items = |version: &Version<'a>| -> HashSet<_> {
        let of_item = |file: &File<'a>, item: &Item<'a>| {
            let words = &file.words[item.whole.clone()];
            let digest = |words: &[Word]| {
                Digest::of(words.iter().map(|it| it.text).filter(|it| !matches!(*it, "," | "pub")))
            };
            match item.kind {
                ItemKind::Function if file.functions.iter().any(|it| bare_name(&it.name) == item.name) => {
                    Vec::new()
                }
                // A name that is added to a list leaves the others as they were.
                ItemKind::Import => {
                    let path = digest(words.split(|word| word.text == "{").next().unwrap_or_default());
                    let last = words
                        .windows(2)
                        .filter(|pair| matches!(pair[1].text, "," | ";" | "}") && pair[0].kind != Kind::Mark);
                    last.map(|pair| (pair[0].text, path)).collect()
                }
                _ => vec![(item.name, digest(words))],
            }
        };
        version
            .files
            .values()
            .flat_map(|file| file.items.iter().flat_map(move |item| of_item(file, item)))
            .collect()
    };
    // What is only added changes no function that was there before.
    items(&review.before).difference(&items(&review.after)).map(|(name, _)| *name).collect()
}

fn bears_on_all(file: &ChangedFile, review: &Review, sources: &BTreeMap<String, String>) -> bool {
    let [old, new] = [&file.old_text, &file.new_text].map(|text| text.as_deref().unwrap_or_default());
    let name = file.path.rsplit('/').next().unwrap_or_default();
    let is_edited = || !same_code(words(old).iter().map(|it| it.text), words(new).iter().map(|it| it.text));
    match name {
        "Cargo.toml" => {
            let [old, new] = [old, new].map(|text| text.parse::<toml::Table>().unwrap_or_default());
            file.old_text.is_some() && ["profile", "patch"].iter().any(|key| old.get(*key) != new.get(*key))
        }
        "build.rs" if !review.after.files.contains_key(&*file.path) => is_edited(),
        "config" | "config.toml" if file.path.contains(".cargo/") => true,
        // No trace shows who runs code that is not instrumented.
        _ if name.ends_with(".rs") => {
            let is_listed = review.catalogs[1].iter().any(|catalog| catalog.file == file.path);
            file.old_text.is_some()
                && !is_listed
                && review.after.files.contains_key(&*file.path)
                && is_edited()
        }
        // The changed tests account for documentation and for the data in `tests/`.
        _ if name.ends_with(".md") || format!("/{}", file.path).contains("/tests/") => false,
        _ => {
            let is_named = |text: &String| text.contains(&format!("{name}\""));
            file.old_text.is_some()
                && (name.ends_with(".snap")
                    || sources.iter().any(|it| it.0.ends_with(".rs") && is_named(it.1)))
        }
    }
}
