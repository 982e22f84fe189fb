//! Builds the sketches into the test programs, leaving out those that do not compile.

use super::{
    plan::{Place, Plan},
    test::standard_imports,
};
use crate::{
    build::{
        Build,
        additions::{Addition, AdditionDiagnostic, Additions},
    },
    campaign::Suite,
    output,
    suggest::crates::Crate,
};
use std::collections::BTreeMap;

/// A test for each module, which serves the sketches that stand there.
pub struct Hosts<'a>(Vec<Host<'a>>);

struct Host<'a> {
    place: &'a Place,
    /// The functions, by the sketch's number.
    sketches: BTreeMap<usize, String>,
}

impl<'a> Hosts<'a> {
    pub fn new(plan: &'a Plan, crates: &[Crate]) -> Self {
        let mut hosts = BTreeMap::new();
        for (number, (sketch, place)) in plan.sketches.iter().enumerate() {
            let host = hosts.entry(&place.scope).or_insert(Host { place, sketches: BTreeMap::new() });
            // A macro is in scope only after its definition.
            host.place = std::cmp::max_by_key(host.place, place, |it| it.after_line);
            let imports = standard_imports(&crates[place.scope.krate], &sketch.function("", ""));
            let function = sketch.function(&format!("__mutest_sketch_{number}"), &imports.concat());
            host.sketches.insert(number, function);
        }
        Self(hosts.into_values().collect())
    }

    /// By sketch, the number of its host among the build's tests.
    pub fn tests(&self, build: &Build) -> BTreeMap<usize, usize> {
        let tests = self
            .0
            .iter()
            .enumerate()
            .filter_map(|(number, host)| Some((host, test_named(build, &name(number))?)));
        tests.flat_map(|(host, test)| host.sketches.keys().map(move |&sketch| (sketch, test))).collect()
    }
}

pub fn test_named(build: &Build, name: &str) -> Option<usize> {
    build.suite.tests().iter().position(|test| test.name.rsplit("::").next() == Some(name))
}

fn name(host: usize) -> String {
    format!("__mutest_search_{host}")
}

impl Host<'_> {
    fn opening(&self, number: usize) -> String {
        self.place.new_module.iter().map(|_| format!("mod {} {{\n", name(number))).collect()
    }
}

impl Additions for Hosts<'_> {
    fn list(&self) -> Vec<Addition> {
        let addition = |(number, host): (usize, &Host)| {
            let table =
                String::from_iter(host.sketches.keys().map(|it| format!("({it}, __mutest_sketch_{it}), ")));
            let text = format!(
                "{}{}#[test] fn {}() {{ __mutest::trial::serve(&[{table}]) }}\n{}",
                host.opening(number),
                String::from_iter(host.sketches.values().map(String::as_str)),
                name(number),
                if host.place.new_module.is_some() { "}" } else { "" },
            );
            Addition { number, file: host.place.scope.file.clone(), after_line: host.place.after_line, text }
        };
        self.0.iter().enumerate().filter(|(_, host)| !host.sketches.is_empty()).map(addition).collect()
    }

    fn fix(&mut self, diagnostics: &[AdditionDiagnostic]) -> bool {
        let mut blamed = Vec::new();
        for error in diagnostics.iter().filter(|remark| remark.lint.is_none()) {
            let host = &self.0[error.addition];
            let mut end = host.opening(error.addition).len();
            let sketch = host.sketches.iter().find(|(_, function)| {
                end += function.len();
                error.bytes.start < end
            });
            let code = sketch.map_or("a host\n", |(_, function)| function);
            output::log(format_args!("left out, as {}: {code}", error.message));
            blamed.push((error.addition, sketch.map(|(&number, _)| number)));
        }
        for &(host, sketch) in &blamed {
            // An error in no sketch may only follow from one in a sketch.
            let is_hosts_own = !blamed.iter().any(|(other, sketch)| *other == host && sketch.is_some());
            self.0[host].sketches.retain(|number, _| Some(*number) != sketch && !is_hosts_own);
        }
        !blamed.is_empty()
    }
}
