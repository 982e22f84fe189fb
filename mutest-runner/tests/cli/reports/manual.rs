//! The guide's tutorial works as it is written, and the manual's links lead somewhere.

use crate::support::{Outcome, Project, repository};
use std::{fs, path::Path};

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

fn page(path: impl AsRef<Path>) -> String {
    fs::read_to_string(repository().join(path)).unwrap().replace("\r\n", "\n")
}

/// What the guide's section on installing leaves the reader with.
fn copy_of_the_example() -> Project {
    let project = Project::empty();
    let example = repository().join("examples/billing");
    let entries = walkdir::WalkDir::new(&example).into_iter().filter_entry(|it| it.file_name() != "target");
    for file in entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
        project.write(file.path().strip_prefix(&example).unwrap(), page(file.path()));
    }
    project.commit();
    project
}

/// Runs one line of a shell block. Its comment names any exit code but 0.
fn run(project: &Project, line: &str) -> Outcome {
    let (command, code) = line.split_once("# exits with ").unwrap_or((line, "0"));
    let mut words = Vec::new();
    for (index, part) in command.split('"').enumerate() {
        let is_quoted = index % 2 == 1;
        words.extend(if is_quoted { vec![part] } else { part.split_whitespace().collect() });
    }
    println!("$ {line}");
    let outcome = match &words[..] {
        ["cargo", "mutest", arguments @ ..] => project.mutest(arguments),
        ["cargo", arguments @ ..] => Outcome::of(project.command(env!("CARGO")).args(arguments)),
        ["git", arguments @ ..] => project.git(arguments),
        _ => panic!("this test cannot run `{line}`"),
    };
    outcome.exits(code.parse().unwrap())
}

/// A quoted line may leave out its end with `…`.
#[track_caller]
fn assert_quoted_from(quote: &str, output: &str) {
    for line in quote.lines() {
        let start = line.split('…').next().unwrap().trim();
        assert!(output.contains(start), "the manual quotes {line:?}, which is not in:\n{output}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "`suggest` needs a system that can confine")]
fn the_tutorial_does_what_it_says() {
    let guide = page("docs/guide.md");
    let (_, rest) = guide.split_once("## Find the gaps").unwrap();
    let (tutorial, _) = rest.split_once("## Gate pull requests").unwrap();
    let project = copy_of_the_example();
    let mut outputs = Vec::new();
    for (language, text) in blocks(tutorial) {
        match language {
            "sh" => outputs.push(String::from_iter(text.lines().map(|line| run(&project, line).text()))),
            "text" => assert_quoted_from(text, outputs.last().unwrap()),
            "rust" => {
                let (path, code) = text.strip_prefix("// Add to ").unwrap().split_once('\n').unwrap();
                project.write(path, format!("{}\n{code}", project.read(path)));
            }
            "diff" => {
                let [path, old, new] = Vec::from_iter(text.lines())[..] else {
                    panic!("not one line's diff")
                };
                project.replace(path.strip_prefix("--- ").unwrap(), &old[1..], &new[1..]);
            }
            _ => panic!("this test cannot follow a block of {language}"),
        }
    }
    let output = outputs.concat();
    assert!(output.contains("the gate has 1 finding "), "the guide tells of one:\n{output}");
    assert!(output.contains("the tests now kill"), "a test was added by hand:\n{output}");
    for (_, quote) in blocks(&page("README.md")).filter(|(language, _)| *language == "text") {
        assert_quoted_from(quote, &output);
    }
}

/// The name by which GitHub links to a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it)).collect()
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let link = regex_lite::Regex::new(r"\]\(([^)#: ]*)(?:#([^) ]+))?\)").unwrap();
    let folders = [repository().to_owned(), repository().join("docs")];
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|it| it.unwrap().path());
    let mut broken = Vec::new();
    for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let prose = String::from_iter(page(&path).split("```").step_by(2));
        for found in link.captures_iter(&prose) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has_heading =
                |name: &str| page(&target).lines().any(|line| line.starts_with('#') && anchor(line) == name);
            if !target.exists() || found.get(2).is_some_and(|name| !has_heading(name.as_str())) {
                broken.push(format!("{}: {}", path.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
