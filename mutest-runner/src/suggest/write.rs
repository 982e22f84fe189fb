//! Adds proven tests to the sources, and knows them again.

use super::test::KILLS;
use crate::{
    error::{Context, Error, Result},
    report::{Report, SuggestedTest},
    suggest::crates::Crate,
    user_files,
};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fs, path::Path};

#[derive(Serialize, Deserialize)]
pub struct Proven {
    pub test: SuggestedTest,
    pub blind_name: String,
    /// The indentation of the modules around it.
    pub margin: String,
    pub new_module: Option<String>,
}

/// For each suggested test that was added since the run, the ids of the mutants that it kills.
pub fn added_since<'a>(report: &Report, crates: &'a [Crate]) -> Vec<Vec<&'a str>> {
    let files =
        BTreeMap::from_iter(crates.iter().flat_map(|it| &it.files).map(|file| (&file.name, &file.text)));
    let added = |rest: &'a str| {
        let (comment, function) = rest.split_once("#[test]")?;
        let name = function.split_once("fn ")?.1.split_once('(')?.0;
        let is_new = !report.tests().any(|(_, test)| test.name.rsplit("::").next() == Some(name));
        is_new.then(|| comment.split_whitespace().filter(|word| *word != "//").collect())
    };
    files.values().flat_map(|text| text.split(KILLS).skip(1)).filter_map(added).collect()
}

/// Writes nothing if one of the files has changed since the tests were proven in it.
pub fn add(tests: &[Proven], blind: bool, crates: &[Crate], root: &Path) -> Result<()> {
    let mut texts = BTreeMap::new();
    for file in crates.iter().flat_map(|it| &it.files) {
        let own = Vec::from_iter(tests.iter().filter(|it| it.test.file == file.name));
        if own.is_empty() {
            continue;
        }
        let text =
            fs::read_to_string(root.join(&file.name)).input_context(format_args!("read {}", file.name))?;
        if text.trim_start_matches('\u{feff}') != file.text.trim_start_matches('\u{feff}') {
            return Err(Error::Usage(format!(
                "{} changed during the search, so no test was added",
                file.name
            )));
        }
        texts.insert(root.join(&file.name), with_tests(&text, &own, blind));
    }
    user_files::replace_all(&Vec::from_iter(texts))
}

fn with_tests(text: &str, tests: &[&Proven], blind: bool) -> String {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let indented = |proven: &&&Proven| {
        let code = if blind { &proven.test.blind_code } else { &proven.test.code };
        String::from_iter(
            code.lines().map(|line| format!("{}{line}", proven.margin).trim_end().to_owned() + "\n"),
        )
    };
    let mut new = String::new();
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let (inside, beside): (Vec<&&Proven>, Vec<_>) =
            tests.iter().filter(|it| it.test.line == number).partition(|it| it.new_module.is_some());
        let mut added = String::from_iter(beside.iter().map(|it| format!("\n{}", indented(it))));
        if let Some(module) = inside.first().and_then(|it| it.new_module.as_ref()) {
            added += &format!(
                "\n#[cfg(test)]\nmod {module} {{\n{}}}\n",
                Vec::from_iter(inside.iter().map(indented)).join("\n")
            );
        }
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
        let proven = |line, new_module: Option<&str>| Proven {
            test: SuggestedTest {
                name: "t".into(),
                file: "a.rs".into(),
                line,
                input: String::new(),
                code: "#[test]\nfn t() {}\n".into(),
                blind_code: String::new(),
                kills: Vec::new(),
            },
            blind_name: String::new(),
            margin: "\t".into(),
            new_module: new_module.map(Into::into),
        };
        let expected = "\u{feff}é\n\n\t#[test]\n\tfn t() {}\nb\n\n#[cfg(test)]\nmod tests {\n\t#[test]\n\tfn t() {}\n}\n";
        let new = with_tests("\u{feff}é\r\nb", &[&proven(2, Some("tests")), &proven(1, None)], false);
        assert_eq!(new, expected.replace('\n', "\r\n"));
    }
}
