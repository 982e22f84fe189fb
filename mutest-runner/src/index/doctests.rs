//! The examples in a file's documentation.

use mutest_core::mutant::Digest;
use std::ops::RangeInclusive;

#[derive(Debug)]
pub struct Example {
    pub lines: RangeInclusive<u32>,
    /// Its code and the attributes on its fence.
    pub digest: Digest,
    /// It starts with its fence, if it has one.
    pub code: Vec<String>,
}

impl Example {
    pub fn fence(&self) -> Option<&str> {
        self.code.first().map(|line| line.trim()).filter(|line| is_fence(line))
    }

    /// False if its fence names another language.
    pub fn is_rust(&self) -> bool {
        const TAGS: &str = "rust should_panic no_run ignore compile_fail edition test_harness standalone {";
        let tags = self.fence().unwrap_or_default().trim_start_matches(['`', '~']);
        tags.is_empty() || TAGS.split(' ').any(|tag| tags.contains(tag))
    }

    /// With the lines that rustdoc hides.
    pub fn rust(&self) -> String {
        let lines = self.code.iter().skip(self.fence().is_some().into()).map(|line| line.trim());
        Vec::from_iter(
            lines.map(|line| if line == "#" { "" } else { line.strip_prefix("# ").unwrap_or(line) }),
        )
        .join("\n")
    }
}

fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence))
}

/// Only a fence of the same kind that is as long closes one.
fn closes(opening: &str, line: &str) -> bool {
    let opening = opening.trim_start();
    let marks = opening.len() - opening.trim_start_matches(['`', '~']).len();
    line.trim_start().starts_with(&opening[..marks])
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn dedented(line: &str, margin: usize) -> &str {
    &line[indentation(line).min(margin)..]
}

fn is_indented(text: &str) -> bool {
    text.starts_with("    ") || text[..indentation(text)].contains('\t')
}

/// What follows the marker that starts a list's item.
fn after_list_marker(text: &str) -> Option<&str> {
    let start = text.trim_start();
    let after_number = start.trim_start_matches(|it: char| it.is_ascii_digit());
    let markers: &[char] = if after_number == start { &['-', '*', '+'] } else { &['.', ')'] };
    let rest = after_number.strip_prefix(markers)?.strip_prefix([' ', '\t'])?;
    after_list_marker(rest).or(Some(rest))
}

/// For each line of a Rust file, its text if it is in a doc comment.
fn documentation<'a>(lines: &[&'a str]) -> Vec<Option<&'a str>> {
    let mut texts = Vec::new();
    // The indentation that the lines of the open block comment share.
    let mut margin = None;
    for (at, line) in lines.iter().enumerate() {
        let start = line.trim_start();
        let after = |markers: [&str; 2]| markers.iter().find_map(|marker| start.strip_prefix(marker));
        texts.push(match margin {
            Some(margin) => start.strip_prefix('*').or(Some(dedented(line, margin))),
            None => after(["///", "//!"]).or(after(["/**", "/*!"])),
        });
        if line.contains("*/") {
            margin = None;
        } else if margin.is_none() && after(["/**", "/*!"]).is_some() {
            let block = lines[at + 1..].iter().take_while(|line| !line.contains("*/"));
            margin = block.filter(|it| !it.trim().is_empty()).map(|it| indentation(it)).min().or(Some(0));
        }
    }
    texts
}

/// Reads the comments of a Rust file, or all of a Markdown file.
pub fn examples(source: &str, is_markdown: bool) -> Vec<Example> {
    let lines = Vec::from_iter(source.lines());
    let texts = if is_markdown { lines.iter().copied().map(Some).collect() } else { documentation(&lines) };
    let mut examples = Vec::new();
    let mut open: Option<(u32, bool, Vec<&str>)> = None;
    let mut is_in_quote = false;
    for (number, text) in (1..).zip(texts.into_iter().chain([None])) {
        // Attributes and plain comments may stand within a doc comment, but an item ends it.
        let line = lines.get(number as usize - 1);
        let is_end = text.is_none()
            && line.is_none_or(|it| !it.trim().starts_with("//") && it.trim().ends_with(['{', '}', ';']));
        let mut text = text.unwrap_or_default();
        if open.is_none() {
            text = after_list_marker(text).unwrap_or(text);
            is_in_quote = text.trim_start().starts_with('>');
        }
        if is_in_quote {
            text = text.trim_start().trim_start_matches('>');
        }
        let follows_blank = |code: &[&str]| code.last().is_some_and(|last| last.trim().is_empty());
        match &mut open {
            Some((_, true, code)) if !is_end && !closes(code[0], text) => code.push(text),
            Some((_, false, code)) if !is_end && text.trim().is_empty() => code.push(text),
            Some((_, false, code)) if is_indented(text) && !(is_fence(text) && follows_blank(code)) => {
                code.push(text);
            }
            _ => {
                let closed = open.take();
                let was_fenced = closed.as_ref().is_some_and(|(_, is_fenced, _)| *is_fenced);
                examples.extend(closed.map(|(first, is_fenced, code)| example(first, is_fenced, code)));
                let text = after_list_marker(text).filter(|it| is_fence(it)).unwrap_or(text);
                let is_code = is_fence(text) || (is_indented(text) && !text.trim().is_empty());
                open = (!was_fenced && is_code).then(|| (number, is_fence(text), vec![text]));
            }
        }
    }
    examples
}

fn example(first: u32, is_fenced: bool, mut code: Vec<&str>) -> Example {
    while code.pop_if(|last| !is_fenced && last.trim().is_empty()).is_some() {}
    // Any further indentation may be in a string.
    let margin = if is_fenced { indentation(code[0]) } else { 0 };
    Example {
        lines: first..=first + code.len() as u32,
        digest: Digest::of(code.iter().map(|line| dedented(line, margin))),
        code: code.into_iter().map(Into::into).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_example_is_its_code_whatever_the_prose_and_the_kind_of_comment() {
        let only = |source: &str, is_markdown| {
            let [example] = examples(source, is_markdown).try_into().unwrap();
            (example.lines, example.digest)
        };
        let expected = only("/// Adds.\n/// ```\n/// f();\n/// ```\nfn f() {\n    body();\n}", false);
        assert_eq!(expected.0, 2..=4);
        assert_eq!(only("/**\n * ```\n * f();\n * ```\n */", false), expected);
        assert_eq!(only("Sums.\n```\nf();\n```", true), expected);
        assert_eq!(only("Sums.\n> ```\n> f();\n> ```", true), expected);
        assert_eq!(only("````\n```\nf();\n````", true).0, 1..=4);
        assert_ne!(only("Sums.\n```no_run\nf();\n```", true), expected);
        assert_eq!(only("//! Indented:\n//!\n//!     f();", false).0, 3..=4);
        assert_eq!(only("//!     f();\n//!\n//!     g();\n//!\n//! Prose.", false).0, 1..=4);
        assert_eq!(only("/**\nProse.\n\n    f();\n*/", false).0, 4..=5);
        assert_eq!(only("/// Adds.\n/// ```\n/// f();\nfn f() {}\n/// Prose.", false), expected);
        assert_eq!(only("/// 1. ```\n///    f();\n///    ```", false).0, 1..=3);
        assert_ne!(only("```\nf(\"\n x\");\n```", true), only("```\nf(\"\nx\");\n```", true));
    }
}
