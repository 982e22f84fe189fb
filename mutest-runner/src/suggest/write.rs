//! Adds proven tests and assertions to the sources, and knows them again.

use crate::{
    error::{Context, Error, Result},
    report::SuggestedTest,
    search::Source,
    user_files,
};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

#[derive(Serialize, Deserialize)]
pub struct Proven {
    pub test: SuggestedTest,
    pub blind_name: String,
    /// The indentation of its lines.
    pub margin: String,
    pub new_module: Option<String>,
    /// Those of its `use` lines that belong at the top of the module, each with what is to stand there.
    pub imports: Vec<(String, String)>,
    /// The line on which the module's imports end, if the module exists.
    pub end_of_imports: Option<u32>,
}

/// Whether its file has it by now, whole or blind, and however it is formatted.
pub fn is_added(test: &SuggestedTest, source: &Source) -> bool {
    let bare = |code: &str| {
        let lines = code.lines().filter(|line| !line.trim_start().starts_with("use "));
        String::from_iter(lines.flat_map(str::chars).filter(|it| !it.is_whitespace()))
    };
    let mut namesakes = source.named(&test.name).filter(|it| it.scope.file == test.file);
    let has_it =
        |text: &str| [&test.code, &test.blind_code].iter().any(|code| bare(text).contains(&bare(code)));
    match test.extends {
        true => namesakes.any(|it| has_it(&it.body)),
        false => namesakes.next().is_some() || source.text_of(&test.file).is_some_and(has_it),
    }
}

/// The new text of each file that gets a test.
pub fn texts(tests: &[&Proven], blind: bool, source: &Source) -> BTreeMap<String, String> {
    let with_own = |file: &String| {
        let own = Vec::from_iter(tests.iter().copied().filter(|it| it.test.file == *file));
        Some((file.clone(), with_tests(source.text_of(file)?, &own, blind)))
    };
    BTreeSet::from_iter(tests.iter().map(|it| &it.test.file)).into_iter().filter_map(with_own).collect()
}

/// Writes nothing if one of the files has changed since the tests were proven in it.
pub fn add(tests: &[Proven], blind: bool, source: &Source, root: &Path) -> Result<()> {
    let mut files = Vec::new();
    for file in BTreeSet::from_iter(tests.iter().map(|it| &it.test.file)) {
        let text = fs::read_to_string(root.join(file)).input_context(format_args!("read {file}"))?;
        if source.text_of(file).map(|it| it.trim_start_matches('\u{feff}'))
            != Some(text.trim_start_matches('\u{feff}'))
        {
            return Err(Error::Usage(format!("{file} changed during the search, so no test was added")));
        }
        let own = Vec::from_iter(tests.iter().filter(|it| it.test.file == *file));
        files.push((root.join(file), with_tests(&text, &own, blind)));
    }
    user_files::replace_all(&files)
}

impl Proven {
    /// Its imports then stay inside it, as they may need the feature too.
    pub fn require(&mut self, feature: &str) {
        for code in [&mut self.test.code, &mut self.test.blind_code] {
            *code = code.replacen('\n', &format!("\n#[cfg(feature = {feature:?})]\n"), 1);
        }
        self.imports.clear();
    }

    fn code(&self, blind: bool) -> &str {
        if blind { &self.test.blind_code } else { &self.test.code }
    }

    /// Indented, and without the imports that go elsewhere.
    fn lines(&self, blind: bool) -> String {
        let lines =
            self.code(blind).lines().filter(|line| self.imports.iter().all(|(own, _)| own != line.trim()));
        lines.map(|line| format!("{}{line}", self.margin).trim_end().to_owned() + "\n").collect()
    }
}

/// In rustfmt's order, with the types of one module together.
fn imports(tests: &[&Proven], blind: bool) -> Vec<String> {
    let mut by_module = BTreeMap::<_, BTreeSet<_>>::new();
    for test in tests {
        for (_, import) in test.imports.iter().filter(|(own, _)| test.code(blind).contains(own)) {
            let (module, name) = import.trim_end_matches(';').rsplit_once("::").unwrap_or_default();
            let apart = if name.starts_with(char::is_uppercase) { "" } else { name };
            by_module.entry((module, apart)).or_default().insert(name);
        }
    }
    let statement =
        |((module, _), names): ((&str, &str), BTreeSet<&str>)| match Vec::from_iter(names).join(", ") {
            names if names.contains(',') => format!("{module}::{{{names}}};"),
            name => format!("{module}::{name};"),
        };
    let mut all = Vec::from_iter(by_module.into_iter().map(statement));
    all.sort_by_cached_key(|it| order(it));
    all
}

fn order(import: &str) -> (usize, Vec<(bool, String)>) {
    let path = import.trim().trim_start_matches("use ");
    let rank = ["self::", "super::", "crate::", ""].iter().position(|it| path.starts_with(it));
    (
        rank.unwrap_or_default(),
        path.split("::").map(|it| (!it.starts_with(char::is_lowercase), it.into())).collect(),
    )
}

/// It only adds whole lines.
pub fn with_tests(text: &str, tests: &[&Proven], blind: bool) -> String {
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let those =
        |wanted: &dyn Fn(&Proven) -> bool| Vec::from_iter(tests.iter().copied().filter(|it| wanted(it)));
    let mut added = BTreeMap::<usize, String>::new();
    for end in BTreeSet::from_iter(tests.iter().filter_map(|it| it.end_of_imports)) {
        let last = lines[end as usize - 1];
        let margin = &last[..last.len() - last.trim_start().len()];
        for import in imports(&those(&|it| it.end_of_imports == Some(end)), blind) {
            let goes_before = |number: &usize| {
                let is_plain = *number == 1 || !lines[number - 2].trim_start().starts_with(['#', '/']);
                is_plain
                    && lines[number - 1].trim_start().starts_with("use ")
                    && order(&import) < order(lines[number - 1])
            };
            let passed = (1..=end as usize).rev().take_while(goes_before).count();
            *added.entry(end as usize - passed).or_default() += &format!("{margin}{import}\n");
        }
    }
    for test in those(&|it| it.new_module.is_none()) {
        let own = test.lines(blind);
        let is_paragraph = !test.test.extends || own.trim_start().starts_with("let ");
        *added.entry(test.test.line as usize).or_default() +=
            &format!("{}{own}", if is_paragraph { "\n" } else { "" });
    }
    let inside = those(&|it| it.new_module.is_some());
    if let Some(Proven { new_module: Some(module), margin, test, .. }) = inside.first() {
        let imports = String::from_iter(imports(&inside, blind).iter().map(|it| format!("{margin}{it}\n")));
        let blocks =
            [imports].into_iter().chain(inside.iter().map(|it| it.lines(blind))).filter(|it| !it.is_empty());
        let blocks = Vec::from_iter(blocks).join("\n");
        *added.entry(test.line as usize).or_default() +=
            &format!("\n#[cfg(test)]\nmod {module} {{\n{blocks}}}\n");
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut new = added.get(&0).map(|first| first.replace('\n', line_end)).unwrap_or_default();
    for (number, line) in (1..).zip(lines) {
        let added = added.get(&number).map_or("", |it| it);
        let gap = if added.is_empty() || line.ends_with('\n') { "" } else { line_end };
        new.extend([line, gap, &added.replace('\n', line_end)]);
    }
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_added_as_whole_lines_with_the_files_own_line_ends() {
        let proven = |line, code: &str, new_module: Option<&str>| Proven {
            test: SuggestedTest {
                line,
                code: code.into(),
                extends: !code.contains("fn"),
                ..SuggestedTest::default()
            },
            blind_name: String::new(),
            margin: "\t".into(),
            new_module: new_module.map(Into::into),
            imports: vec![("use b::B;".into(), "use b::B;".into())],
            end_of_imports: new_module.is_none().then_some(2),
        };
        let tests = [proven(4, "fn t() {\nuse b::B;\n}", Some("tests")), proven(3, "use b::B;\nx();", None)];
        let expected = "\u{feff}use a::É;\nuse b::B;\nuse c::C;\nw();\n\tx();\nz\n\n#[cfg(test)]\nmod tests {\n\tuse b::B;\n\n\tfn t() {\n\t}\n}\n";
        let new = with_tests("\u{feff}use a::É;\r\nuse c::C;\r\nw();\r\nz", &tests.each_ref(), false);
        assert_eq!(new, expected.replace('\n', "\r\n"));
    }
}
