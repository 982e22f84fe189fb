//! The tests that calls are cut from, and where a new test can stand.

use super::cases;
use crate::{
    doctest_name::DoctestName,
    index::doctests,
    report::{Report, TestId},
    search::{
        code,
        source::{CrateFile, Function, Scope, Source},
    },
};
use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
};

/// Where a test goes.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub scope: Scope,
    pub after_line: u32,
    /// The file has no tests, so this module is to be made for it.
    pub new_module: Option<String>,
    /// The `cfg` predicates that it needs.
    pub conditions: Vec<String>,
    /// The attribute that runs it, if it is async.
    pub runtime: Option<String>,
    /// Others that it takes over, such as `#[serial]`.
    pub attributes: Vec<String>,
}

/// The code of a test, and the place for the tests that grow from it.
pub struct Origin<'a> {
    pub id: Option<TestId>,
    pub body: String,
    pub place: Place,
    /// Absent for a doctest.
    pub function: Option<&'a Function>,
}

impl Origin<'_> {
    pub fn with_body(&self, body: String) -> Self {
        Self { body, place: self.place.clone(), ..*self }
    }
}

pub struct Places<'a> {
    source: &'a Source,
    /// With one, only the tests that it ran are used.
    report: Option<&'a Report>,
    /// The tests that are ordinary functions.
    functions: Vec<(Option<TestId>, &'a Function)>,
}

impl<'a> Places<'a> {
    pub fn of(source: &'a Source, report: Option<&'a Report>) -> Self {
        let ran = report.map(|it| {
            HashMap::<_, _>::from_iter(it.tests().map(|(_, it)| ((&*it.target, &*it.name), it.id)))
        });
        let with_id = |function: &'a Function| {
            let krate = &source.crates[function.scope.krate];
            let name = format!("{}{}", function.scope.module, function.name);
            match &ran {
                Some(ran) if let Some(id) = ran.get(&(&*krate.target, &*name)) => Some((Some(*id), function)),
                // Each case of a test with parameters is a test in a module of that name.
                Some(ran) => {
                    let module = name + "::";
                    let mut all = ran.keys().filter(|_| !function.signature.inputs.is_empty());
                    all.any(|(target, case)| *target == krate.target && case.starts_with(&module))
                        .then_some((None, function))
                }
                None => (krate.runs_tests && !function.has_attribute("ignore")).then_some((None, function)),
            }
        };
        // Of namesakes under opposite conditions, a report does not tell which one ran.
        let is_alone =
            |test: &&Function| source.named(&test.name).filter(|it| it.scope == test.scope).count() == 1;
        let tests = source.functions.iter().filter(|it| it.is_test).filter(is_alone);
        Self { source, report, functions: tests.filter_map(with_id).collect() }
    }

    pub fn tests(&self) -> Vec<Origin<'a>> {
        let origin = |id: Option<TestId>, function: &'a Function, body: String| {
            let (place, body) = match beside(function) {
                Some(place) => (place, body),
                None => (self.for_file(&function.scope)?, format!("{{ use super::*; {}", &body[1..])),
            };
            let is_taken_over = |it: &&String| it.contains("serial") || it.contains("traced");
            let attributes = function.attributes.iter().filter(is_taken_over).cloned().collect();
            let place = Place { runtime: runtime_of(function), attributes, ..place };
            Some(Origin { id, body, place, function: Some(function) })
        };
        let mut origins = Vec::new();
        for &(id, function) in &self.functions {
            let bodies = cases::bodies(function, self.source);
            origins.extend(bodies.into_iter().filter_map(|body| origin(id, function, body)));
        }
        for (number, krate) in self.source.crates.iter().enumerate().filter(|(_, it)| it.is_library) {
            origins.extend(krate.files.iter().flat_map(|file| self.doctests(number, file)));
        }
        origins
    }

    /// What grows from a doctest is an ordinary test, as it would be a poor example.
    fn doctests(&self, krate: usize, file: &CrateFile) -> Vec<Origin<'a>> {
        let scope =
            Scope { krate, file: file.name.clone(), module: file.module.clone(), depth: 0, test_only: false };
        let named = self.report.iter().flat_map(|it| it.tests());
        let named = named.filter_map(|(_, it)| Some((it.id, DoctestName::parse(&it.name)?)));
        let ran =
            Vec::from_iter(named.filter(|(_, it)| mutest_core::paths::with_slashes(it.file) == file.name));
        let origin = |example: doctests::Example| {
            let id = ran.iter().find(|(_, name)| example.lines.contains(&name.line)).map(|(id, _)| *id);
            let is_plain = example.fence().is_some_and(|it| matches!(it.trim_matches('`'), "" | "rust"));
            if id.is_none() && (self.report.is_some() || !is_plain) {
                return None;
            }
            let code = example.rust();
            let mut place = self.near(&scope, self.topic_of(&code, &scope))?;
            let lines = Vec::from_iter(code.lines().filter(|line| !line.starts_with("#!")));
            let mut body = format!("{{\n{}\n}}", lines.join("\n"));
            place.runtime = runtime_of_example(&body);
            if place.scope.krate == krate {
                body = from_within(&body, &self.source.crates[krate].name);
            }
            Some(Origin { id, body, place, function: None })
        };
        doctests::examples(&file.text, false).into_iter().filter_map(origin).collect()
    }

    /// The first function of the file that an example calls by its type's name or its own.
    fn topic_of(&self, example: &str, scope: &Scope) -> Option<&'a Function> {
        code::words(example).into_iter().find_map(|word| {
            let is_meant =
                |it: &&Function| it.scope.file == scope.file && it.owner_name().as_deref() == word.qualifier;
            self.source.named(word.name).find(is_meant).filter(|_| !word.is_member)
        })
    }

    /// After the last test for which `is_near` holds.
    pub fn last_of(&self, is_near: impl Fn(&Scope) -> bool) -> Option<Place> {
        let near = self.functions.iter().filter(|(_, it)| is_near(&it.scope) && it.conditions.is_empty());
        near.filter_map(|(_, it)| beside(it)).max_by_key(|it| (Reverse(it.scope.module.len()), it.after_line))
    }

    /// The attribute with which the tests of a package are async.
    pub fn runtime_near(&self, scope: &Scope) -> Option<String> {
        let package = |scope: &Scope| &self.source.crates[scope.krate].package;
        let near = self.functions.iter().filter(|(_, it)| package(&it.scope) == package(scope));
        // One that makes its test's arguments is for more than running it.
        let plain = near.filter(|(_, it)| it.signature.inputs.is_empty() || it.has_attribute("rstest"));
        plain.filter_map(|(_, it)| runtime_of(it)).min_by_key(String::len)
    }

    /// After the tests in a file or in its module `tests`, else in a new module at its end. If the package
    /// keeps all its tests apart, in the one of those files that has most to do with this one.
    pub fn for_file(&self, scope: &Scope) -> Option<Place> {
        self.near(scope, None)
    }

    pub fn for_function(&self, function: &Function) -> Option<Place> {
        self.near(&function.scope, Some(function))
    }

    fn near(&self, scope: &Scope, function: Option<&Function>) -> Option<Place> {
        let krate = &self.source.crates[scope.krate];
        let file = krate.files.iter().find(|file| file.name == scope.file)?;
        let child = format!("{}tests::", file.module);
        let own = self.last_of(|it| it.krate == scope.krate && (it.file == scope.file || it.module == child));
        let has_unit_tests = self.functions.iter().any(|(_, it)| it.scope.krate == scope.krate);
        let outside =
            || self.integration_test(scope, function).filter(|_| krate.is_library && !has_unit_tests);
        own.or_else(outside).or_else(|| self.module_in(scope))
    }

    fn integration_test(&self, scope: &Scope, function: Option<&Function>) -> Option<Place> {
        let Source { crates, functions, .. } = self.source;
        let own = functions
            .iter()
            .filter(|it| it.scope.file == scope.file && it.is_public && it.trait_name().is_none());
        let neighbours = BTreeSet::from_iter(own.map(|it| it.owner_name().unwrap_or(it.name.clone())));
        // A type is also known by its helper and its file, as `BuildMetadata` is by `build_metadata`.
        let bare = |text: &str| text.replace('_', "").to_lowercase();
        let topic = function.map(|it| bare(&it.owner_name().unwrap_or(it.name.clone())));
        let mut scores = HashMap::<&str, (bool, usize, usize)>::new();
        for test in functions.iter().filter(|it| crates[it.scope.krate].is_integration_test) {
            let has_tests = || self.functions.iter().any(|(_, it)| it.scope.file == test.scope.file);
            if crates[test.scope.krate].package == crates[scope.krate].package && has_tests() {
                let (is_named, on_topic, near) = scores.entry(&test.scope.file).or_default();
                *is_named = topic.iter().any(|it| bare(&test.scope.file).ends_with(&format!("{it}.rs")));
                *on_topic +=
                    usize::from(code::words(&test.body).iter().any(|it| Some(bare(it.name)) == topic));
                *near += 1 + neighbours.iter().filter(|name| test.body.contains(*name)).count();
            }
        }
        let (file, _) = scores.into_iter().max_by_key(|&(file, score)| (score, file))?;
        self.last_of(|it| it.file == file)
    }

    /// In a new module at the end of the file, if its crate runs tests.
    pub fn module_in(&self, scope: &Scope) -> Option<Place> {
        let krate = &self.source.crates[scope.krate];
        let runs_tests = self.report.map_or(krate.runs_tests, |it| it.mutest.targets.contains(&krate.target));
        let file = krate.files.iter().find(|file| file.name == scope.file).filter(|_| runs_tests)?;
        let numbered = (2..).map(|it| format!("more_tests_{it}"));
        let path = |name: &String| format!("{}{name}::", file.module);
        let name = ["tests", "more_tests"].map(String::from).into_iter().chain(numbered).find(|it| {
            !self.source.modules.contains_key(&(scope.krate, path(it)))
                && !file.text.contains(&format!("mod {it}"))
        })?;
        Some(Place {
            scope: Scope { module: path(&name), depth: 1, test_only: true, ..scope.clone() },
            after_line: file.text.lines().count() as u32,
            new_module: Some(name),
            conditions: Vec::new(),
            runtime: None,
            attributes: Vec::new(),
        })
    }
}

fn beside(test: &Function) -> Option<Place> {
    test.ends_its_line.then(|| Place {
        scope: test.scope.clone(),
        after_line: *test.lines.end(),
        new_module: None,
        conditions: test.conditions.clone(),
        runtime: None,
        attributes: Vec::new(),
    })
}

fn runtime_of(test: &Function) -> Option<String> {
    let runs_it = |it: &&String| {
        it.split(['(', ']']).next().is_some_and(|path| path.ends_with("test") && !path.ends_with("rstest"))
    };
    test.attributes.iter().find(runs_it).filter(|_| test.is_async()).map(|it| code::on_one_line(it))
}

/// A runtime's attribute for `main` has a counterpart for tests, which takes the same arguments.
fn runtime_of_example(body: &str) -> Option<String> {
    let example = syn::parse_str::<syn::Block>(body).ok()?;
    let main = example.stmts.iter().find_map(|statement| match statement {
        syn::Stmt::Item(syn::Item::Fn(function)) if function.sig.ident == "main" => Some(function),
        _ => None,
    })?;
    let attribute = main.attrs.iter().find(|it| code::name_of(it.path()) == "main")?;
    Some(code::on_one_line(code::of(attribute, body)).replacen("::main", "::test", 1))
}

/// With `crate` in place of the crate's name.
fn from_within(body: &str, krate: &str) -> String {
    let is_root = |word: &code::Word| {
        word.name == krate && word.qualifier.is_none() && body[word.bytes.end..].starts_with("::")
    };
    let roots = code::words(body).into_iter().filter(is_root).map(|word| (word.bytes, "crate".into()));
    code::edited(body, roots.collect())
}
