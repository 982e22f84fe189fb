//! The tests that the last run used, and where a new test can stand.

use super::index::{Function, Index, Scope};
use crate::{
    doctest_name::DoctestName,
    index::doctests,
    report::{Report, TestId, TestResult},
    suggest::code,
    suggest::crates::Crate,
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
}

/// The code of a test, and the place for the tests that grow from it.
pub struct Origin {
    pub id: TestId,
    pub body: String,
    pub place: Place,
}

pub struct Places<'a> {
    index: &'a Index,
    crates: &'a [Crate],
    report: &'a Report,
    /// The tests that are ordinary functions.
    functions: Vec<(&'a TestResult, &'a Function)>,
}

impl<'a> Places<'a> {
    pub fn of(index: &'a Index, crates: &'a [Crate], report: &'a Report) -> Self {
        let function_of = |(_, test): (_, &'a TestResult)| {
            let is_it = |it: &&Function| {
                test.name.strip_suffix(&it.name) == Some(&it.scope.module)
                    && crates[it.scope.krate].target == test.target
            };
            Some((test, index.functions.iter().find(is_it)?))
        };
        Self { index, crates, report, functions: report.tests().filter_map(function_of).collect() }
    }

    pub fn tests(&self) -> Vec<Origin> {
        let function = |(test, function): &(&TestResult, &Function)| {
            let (place, body) = match beside(function) {
                Some(place) => (place, function.body.clone()),
                None => {
                    (self.for_file(&function.scope)?, format!("{{ use super::*; {}", &function.body[1..]))
                }
            };
            Some(Origin { id: test.id, body, place })
        };
        let mut functions = self.functions.clone();
        functions.sort_by_key(|(_, function)| (&function.scope.file, function.lines.start()));
        let doctests = self.report.tests().filter_map(|(_, test)| self.doctest(test));
        functions.iter().filter_map(function).chain(doctests).collect()
    }

    /// What grows from a doctest is an ordinary test, as it would be a poor example.
    fn doctest(&self, test: &TestResult) -> Option<Origin> {
        let name = DoctestName::parse(&test.name)?;
        let libraries = self.crates.iter().enumerate().filter(|(_, it)| it.is_library);
        let mut files = libraries.flat_map(|(number, it)| it.files.iter().map(move |file| (number, file)));
        let (krate, file) =
            files.find(|(_, file)| file.name == mutest_core::paths::with_slashes(name.file))?;
        let example =
            doctests::examples(&file.text, false).into_iter().find(|it| it.lines.contains(&name.line))?;
        let code = example.rust();
        let lines = Vec::from_iter(code.lines().filter(|line| !line.starts_with("#!")));
        let mut body = format!("{{\n{}\n}}", lines.join("\n"));
        let scope =
            Scope { krate, file: file.name.clone(), module: file.module.clone(), depth: 0, test_only: false };
        let place = self.for_file(&scope)?;
        if place.scope.krate == krate {
            let is_root = |word: &code::Word| {
                word.name == self.crates[krate].name
                    && word.qualifier.is_none()
                    && body[word.bytes.end..].starts_with("::")
            };
            let roots = code::words(&body)
                .into_iter()
                .filter(is_root)
                .map(|word| (word.bytes, "crate".into()))
                .collect();
            body = code::edited(&body, roots);
        }
        Some(Origin { id: test.id, body, place })
    }

    /// After the tests in a file or in its module `tests`, else in a new module at its end. If its
    /// crate's own tests did not run, in one of the package's integration tests.
    pub fn for_file(&self, scope: &Scope) -> Option<Place> {
        let krate = &self.crates[scope.krate];
        let last_of = |is_near: &dyn Fn(&Scope) -> bool| {
            let near = self.functions.iter().filter(|(_, it)| is_near(&it.scope) && it.conditions.is_empty());
            near.filter_map(|(_, it)| beside(it))
                .max_by_key(|it| (std::cmp::Reverse(it.scope.module.len()), it.after_line))
        };
        if !self.report.mutest.targets.contains(&krate.target) {
            let is_outside = |it: &Scope| {
                self.crates[it.krate].is_integration_test && self.crates[it.krate].package == krate.package
            };
            return last_of(&is_outside).filter(|_| krate.is_library);
        }
        let file = krate.files.iter().find(|file| file.name == scope.file)?;
        let child = format!("{}tests::", file.module);
        last_of(&|it| it.krate == scope.krate && (it.file == scope.file || it.module == child)).or_else(
            || {
                let names = ["tests", "suggested_tests"]
                    .map(String::from)
                    .into_iter()
                    .chain((2..).map(|it| format!("suggested_tests_{it}")));
                let path = |name: &String| format!("{}{name}::", file.module);
                let name = names.into_iter().find(|it| {
                    !self.index.modules.contains_key(&(scope.krate, path(it)))
                        && !file.text.contains(&format!("mod {it}"))
                })?;
                Some(Place {
                    scope: Scope { module: path(&name), depth: 1, test_only: true, ..scope.clone() },
                    after_line: file.text.lines().count() as u32,
                    new_module: Some(name),
                    conditions: Vec::new(),
                })
            },
        )
    }
}

fn beside(test: &Function) -> Option<Place> {
    test.ends_its_line.then(|| Place {
        scope: test.scope.clone(),
        after_line: *test.lines.end(),
        new_module: None,
        conditions: test.conditions.clone(),
    })
}
