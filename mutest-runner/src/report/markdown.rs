//! Puts users' text into Markdown so that it stays text.

use super::words::escape_control;
use regex_lite::Regex;
use std::sync::LazyLock;

/// A span of code.
pub fn code(text: &str) -> String {
    let text = escape_control(text);
    let ticks = "`".repeat(longest_run_of_ticks(&text) + 1);
    let space = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{space}{text}{space}{ticks}")
}

/// A span of code in a table, where even code ends at a `|`.
pub fn cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}

/// A block of code that nothing in it can close.
pub fn block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_run_of_ticks(text).max(2) + 1);
    let lines: String = text.lines().map(|line| escape_control(line) + "\n").collect();
    format!("{fence}{language}\n{lines}{fence}\n")
}

/// A sentence in which only `code in ticks` is markup. It must not start a line.
pub fn prose(text: &str) -> String {
    prose_parts(text)
        .iter()
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { code(part) } else { escaped(part) })
        .collect()
}

/// As [`prose`], for several lines. They stay on one line of Markdown, so none can start a block.
pub fn prose_lines(text: &str) -> String {
    Vec::from_iter(text.lines().map(prose)).join("<br>")
}

/// Splits a sentence at the ticks around its code, so that every second part is code.
/// A tick inside a Rust literal belongs to the literal. If the ticks do not pair up, all is one part.
pub fn prose_parts(text: &str) -> Vec<&str> {
    // A long string is cut short with `…` where its span ends.
    static TICK_OR_LITERAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"`|'(?:[^'\\]|\\.)'|"(?:[^"\\]|\\.)*?(?:"|…`)"#).expect("the pattern is valid")
    });
    let mut parts = Vec::new();
    let mut start = 0;
    for tick in TICK_OR_LITERAL.find_iter(text).filter(|found| found.as_str().ends_with('`')) {
        parts.push(&text[start..tick.end() - 1]);
        start = tick.end();
    }
    let has_adjacent_ticks = parts.iter().skip(1).any(|part| part.is_empty());
    if parts.len() % 2 == 1 || has_adjacent_ticks {
        return vec![text];
    }
    parts.push(&text[start..]);
    parts
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    let text = escape_control(text);
    for (at, character) in text.char_indices() {
        let in_word = || {
            text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric)
        };
        match character {
            '_' if in_word() => escaped.push('_'),
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn longest_run_of_ticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_cannot_be_closed_from_inside() {
        assert_eq!(code("a < b"), "`a < b`");
        assert_eq!(code("`x``\n# y"), r"``` `x``\n# y ```");
        assert_eq!(cell("a || b"), r"`a \|\| b`");
        assert_eq!(block("diff", "- a\r\n````\n"), "`````diff\n- a\n````\n`````\n");
    }

    #[test]
    fn a_tick_in_a_literal_ends_no_code() {
        assert_eq!(prose_parts("replace `'`'` in `c == '`'`"), ["replace ", "'`'", " in ", "c == '`'", ""]);
        assert_eq!(prose_parts(r#"`f("`\"`")` and `'"'`"#), ["", r#"f("`\"`")"#, " and ", "'\"'", ""]);
        assert_eq!(prose_parts(r#"`"a`b…` to `""`"#), ["", "\"a`b…", " to ", "\"\"", ""]);
        assert_eq!(prose_parts("the result's `&'a T`"), ["the result's ", "&'a T", ""]);
        assert_eq!(prose_parts("one ` tick"), ["one ` tick"]);
    }

    #[test]
    fn prose_keeps_its_code_and_no_other_markup() {
        assert_eq!(prose("`a * b` saw \"<b>*[x](y)\""), r#"`a * b` saw "&lt;b>\*\[x\](y)""#);
        assert_eq!(prose("`c` was '`', <i>"), r"`c` was '\`', &lt;i>");
        assert_eq!(prose("_unit_price_"), r"\_unit_price\_");
        assert_eq!(prose("`a``<i>`"), r"\`a\`\`&lt;i>\`");
    }
}
