//! The tests that a change added, edited or deleted, directly or through their helpers.

use super::{
    doctests::examples,
    test_code::{Item, Role, items},
};
use crate::{
    campaign::Test,
    change::git::ChangedFile,
    doctest_name::DoctestName,
    error::{Context, Result},
};
use mutest_core::mutant::Digest;
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    ops::RangeInclusive,
    thread,
};

const PARSER_STACK: usize = 256 << 20;

#[derive(Debug, Default)]
pub struct ChangedTests {
    /// As they are in the working tree.
    pub now: Tests,
    /// As they were at the merge base.
    pub before: Tests,
    /// Tests whose text is unchanged may have dropped out of the build.
    may_have_lost_tests: bool,
}

#[derive(Debug, Default)]
pub struct Tests {
    /// By file: the path of each test function, and whether it changed.
    functions: HashMap<String, Vec<(Vec<String>, bool)>>,
    /// The files whose generated tests changed.
    generated: HashSet<String>,
    examples: Vec<(String, RangeInclusive<u32>)>,
    /// The `tests/` folders whose data changed.
    folders: HashSet<String>,
}

impl Tests {
    pub fn is_empty(&self) -> bool {
        self.functions.is_empty()
            && self.generated.is_empty()
            && self.examples.is_empty()
            && self.folders.is_empty()
    }

    pub fn contains(&self, test: &Test) -> bool {
        if test.is_doctest() {
            let line = DoctestName::parse(&test.name).map(|name| name.line);
            let holds = |lines: &RangeInclusive<u32>| line.is_none_or(|line| lines.contains(&line));
            return self.examples.iter().any(|(file, lines)| *file == test.file && holds(lines));
        }
        let segments: Vec<_> = test.name.split("::").collect();
        let functions = self.functions.get(&test.file).into_iter().flatten();
        let mut own =
            functions.filter(|(path, _)| segments.windows(path.len()).any(|it| it == path)).peekable();
        let is_generated = own.peek().is_none();
        own.any(|(_, has_changed)| *has_changed)
            || (is_generated && self.generated.contains(&test.file))
            || self.folders.iter().any(|folder| test.file.starts_with(folder))
    }
}

impl ChangedTests {
    /// `sources` holds the working tree's files, and `production` the paths of those that have mutants.
    pub fn find(
        changes: &[ChangedFile],
        sources: &BTreeMap<String, String>,
        production: &HashSet<&str>,
    ) -> Result<Self> {
        let mut found = Self::default();
        if changes.iter().any(|file| file.path.ends_with(".rs") || file.old_path.ends_with(".rs")) {
            thread::scope(|scope| {
                let parse = || found.add_code(changes, sources, production);
                thread::Builder::new().stack_size(PARSER_STACK).spawn_scoped(scope, parse).map(drop)
            })
            .to("start a thread")?;
        }
        for file in changes {
            found.add_examples(file, sources);
            found.add_data(file);
        }
        Ok(found)
    }

    /// Whether only the merge base can tell what the change leaves untested.
    pub fn need_base(&self) -> bool {
        self.may_have_lost_tests || !self.before.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.now.is_empty() && !self.need_base()
    }

    fn add_code(
        &mut self,
        changes: &[ChangedFile],
        sources: &BTreeMap<String, String>,
        production: &HashSet<&str>,
    ) {
        let parse =
            |path: &str, text: Option<&String>| text.filter(|_| path.ends_with(".rs")).map(|it| items(it));
        let mut now: Tree =
            sources.iter().filter_map(|(path, text)| Some((&**path, parse(path, Some(text))?))).collect();
        let mut before = now.clone();
        for file in changes {
            before.remove(&*file.path);
            now.extend(parse(&file.path, file.new_text.as_ref()).map(|items| (&*file.path, items)));
        }
        before.extend(
            changes.iter().filter_map(|it| Some((&*it.old_path, parse(&it.old_path, it.old_text.as_ref())?))),
        );
        keep_test_code(&mut now, production);
        keep_test_code(&mut before, production);

        let (mut new_seeds, mut old_seeds) = (Seeds::default(), Seeds::default());
        for file in changes {
            let (old, new) = (before.get(&*file.old_path), now.get(&*file.path));
            let (old, new) = (old.map_or(&[][..], Vec::as_slice), new.map_or(&[][..], Vec::as_slice));
            for item in only_in(old, new).chain(only_in(new, old)) {
                old_seeds.add(&file.old_path, item);
                new_seeds.add(&file.path, item);
            }
            let is_moved = file.path != file.old_path && !old.is_empty();
            self.may_have_lost_tests |=
                is_moved || only_in(old, new).any(|item| matches!(item.role, Role::Module(_)));
        }
        self.now = new_seeds.spread(&now);
        self.before = old_seeds.spread(&before);
    }

    fn add_examples(&mut self, file: &ChangedFile, sources: &BTreeMap<String, String>) {
        let is_markdown = file.path.ends_with(".md");
        let name = file.path.rsplit('/').next().unwrap_or_default();
        let includes =
            |text: &str| text.lines().any(|line| line.contains("include_str!") && line.contains(name));
        let includers: Vec<_> =
            sources.iter().filter(|(_, text)| is_markdown && includes(text)).map(|it| it.0).collect();
        if !file.path.ends_with(".rs") && includers.is_empty() {
            return;
        }
        let [old, new] = [&file.old_text, &file.new_text]
            .map(|it| examples(it.as_deref().unwrap_or_default(), is_markdown));
        for (tests, path, these, others) in
            [(&mut self.before, &file.old_path, &old, &new), (&mut self.now, &file.path, &new, &old)]
        {
            for example in these.iter().filter(|it| others.iter().all(|other| other.digest != it.digest)) {
                tests.examples.push((path.clone(), example.lines.clone()));
                tests.examples.extend(includers.iter().map(|&includer| (includer.clone(), 0..=u32::MAX)));
            }
        }
    }

    fn add_data(&mut self, file: &ChangedFile) {
        if file.path.rsplit('/').next() == Some("Cargo.toml") {
            let about_tests = |text: &Option<String>| {
                let mut manifest: toml::Table =
                    text.as_deref().unwrap_or_default().parse().unwrap_or_default();
                let mut package: toml::Table =
                    manifest.remove("package").and_then(|it| it.try_into().ok()).unwrap_or_default();
                package.retain(|key, _| key.starts_with("auto"));
                manifest.retain(|key, _| {
                    ["lib", "bin", "test", "example", "features", "workspace"].contains(&key)
                });
                (package, manifest)
            };
            self.may_have_lost_tests |=
                file.old_text.is_some() && about_tests(&file.old_text) != about_tests(&file.new_text);
        }
        let folder = |path: &str| {
            let at = format!("/{path}").find("/tests/").filter(|_| !path.ends_with(".rs"))?;
            Some(format!("{}tests/", &path[..at]))
        };
        self.before.folders.extend(file.old_text.as_ref().and_then(|_| folder(&file.old_path)));
        self.now.folders.extend(folder(&file.path));
    }
}

/// The items of each file.
type Tree<'a> = BTreeMap<&'a str, Vec<Item>>;

fn keep_test_code(tree: &mut Tree, production: &HashSet<&str>) {
    let modules =
        tree.values().flatten().filter(|item| item.is_test_only).filter_map(|item| match &item.role {
            Role::Module(name) => Some(name.clone()),
            _ => None,
        });
    let modules: HashSet<_> = modules.chain(["tests".into()]).collect();
    for (path, items) in tree {
        let is_test_file = path.trim_end_matches(".rs").split('/').any(|name| modules.contains(name))
            || items.iter().any(|item| matches!(&item.role, Role::Test(path) if path.len() == 1));
        if production.contains(path) || !is_test_file {
            items.retain(|item| item.is_test_only);
        }
    }
}

fn only_in<'a>(these: &'a [Item], others: &[Item]) -> impl Iterator<Item = &'a Item> {
    let others: HashSet<_> = others.iter().map(|item| item.digest).collect();
    these.iter().filter(move |item| !others.contains(&item.digest))
}

/// The changed items, and the names through which they reach others.
#[derive(Default)]
struct Seeds<'a> {
    items: HashSet<(&'a str, Digest)>,
    names_in_file: HashSet<(&'a str, &'a str)>,
    names_anywhere: HashSet<&'a str>,
}

impl<'a> Seeds<'a> {
    fn add(&mut self, file: &'a str, item: &'a Item) {
        self.items.insert((file, item.digest));
        for name in item.defines.iter().filter(|_| !matches!(item.role, Role::Test(_))) {
            self.names_in_file.insert((file, name));
            self.names_anywhere.extend((item.role != Role::Import).then_some(&**name));
        }
    }

    /// Names are not resolved, so this errs towards more tests.
    fn spread(mut self, tree: &'a Tree) -> Tests {
        let mut known = None;
        while known.replace(self.items.len()) != Some(self.items.len()) {
            for (&file, items) in tree {
                let definitions = items.iter().filter(|item| item.role != Role::Import);
                let own: HashSet<_> = definitions.flat_map(|item| &item.defines).collect();
                for item in items {
                    let has_changed = |name: &String| {
                        self.names_in_file.contains(&(file, &**name))
                            || (self.names_anywhere.contains(&**name) && !own.contains(name))
                    };
                    if item.mentions.iter().any(has_changed) {
                        self.add(file, item);
                    }
                }
            }
        }
        let mut tests = Tests::default();
        for (&file, items) in tree {
            let has_changed = |item: &Item| self.items.contains(&(file, item.digest));
            let functions = items.iter().filter_map(|item| match &item.role {
                Role::Test(path) => Some((path.clone(), has_changed(item))),
                _ => None,
            });
            let functions: Vec<_> = functions.collect();
            let is_generator_changed =
                items.iter().any(|item| item.role == Role::Generator && has_changed(item));
            tests.generated.extend(is_generator_changed.then(|| file.to_owned()));
            if is_generator_changed || functions.iter().any(|(_, has_changed)| *has_changed) {
                tests.functions.insert(file.into(), functions);
            }
        }
        tests
    }
}

#[cfg(test)]
mod tests;
