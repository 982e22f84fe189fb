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

/// Reads the comments of a Rust file, or all of a Markdown file.
pub fn examples(source: &str, is_markdown: bool) -> Vec<Example> {
    let mut examples = Vec::new();
    let mut open: Option<(u32, bool, Vec<&str>)> = None;
    let (mut is_in_block_comment, mut is_in_quote) = (false, false);
    for (number, line) in (1..).zip(source.lines().chain([""])) {
        let start = line.trim_start();
        is_in_block_comment |= start.starts_with("/**") || start.starts_with("/*!");
        let text = match ["///", "//!"].iter().find_map(|marker| start.strip_prefix(marker)) {
            _ if is_markdown => Some(line),
            None if is_in_block_comment => Some(start.strip_prefix('*').unwrap_or(start)),
            text => text,
        };
        is_in_block_comment &= !line.contains("*/");
        let mut text = text.unwrap_or_default();
        if open.is_none() {
            is_in_quote = text.trim_start().starts_with('>');
        }
        if is_in_quote {
            text = text.trim_start().trim_start_matches('>');
        }
        let is_fence = is_fence(text);
        let is_indented = text.starts_with("    ");
        match &mut open {
            Some((_, true, code)) if !closes(code[0], text) => code.push(text),
            Some((_, false, code)) if is_indented => code.push(text),
            _ => {
                let closed = open.take();
                let was_fenced = closed.as_ref().is_some_and(|(_, is_fenced, _)| *is_fenced);
                examples.extend(closed.map(|(first, _, code)| Example {
                    lines: first..=number,
                    digest: Digest::of(code.iter().map(|line| line.trim())),
                    code: code.into_iter().map(Into::into).collect(),
                }));
                open = (!was_fenced && (is_fence || is_indented)).then(|| (number, is_fence, vec![text]));
            }
        }
    }
    examples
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
    }
}
