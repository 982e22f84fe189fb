//! CI services obey commands that they find in a job's log. Quoted text must not become one.

/// Escapes the `[` of `##[error]`, `##vso[…]` and their like, and the first `:` of a line that starts as
/// `::error::` does. The escape is JSON's, so a JSON text keeps its value.
pub fn escape_ci_commands(text: &str) -> String {
    // A stream may keep the styles or drop them.
    let escape_line = |line| {
        let line = escaped(line, [line].into_iter());
        escaped(&line, anstream::adapter::strip_str(&line))
    };
    text.split_inclusive(['\n', '\r']).map(escape_line).collect()
}

/// `shown` are the slices of the line that reach the log.
fn escaped<'a>(line: &'a str, shown: impl Iterator<Item = &'a str>) -> String {
    let mut offsets = Vec::new();
    for text in shown {
        let text = if offsets.is_empty() { text.trim_start() } else { text };
        let start = text.as_ptr().addr() - line.as_ptr().addr();
        offsets.extend(start..start + text.len());
    }
    let bytes: Vec<_> = offsets.iter().map(|&at| line.as_bytes()[at]).collect();
    let (mut safe, mut copied) = (String::new(), 0);
    for at in openings(&bytes).into_iter().map(|index| offsets[index]) {
        safe += &format!("{}\\u{:04x}", &line[copied..at], line.as_bytes()[at]);
        copied = at + 1;
    }
    safe + &line[copied..]
}

/// Where the byte stands that makes each command one.
fn openings(line: &[u8]) -> Vec<usize> {
    let is_command = |rest: &[u8]| {
        let is_path = [&b"std::"[..], b"core::", b"alloc::"].iter().any(|root| rest.starts_with(root));
        rest.first().is_some_and(u8::is_ascii_alphabetic) && !is_path
    };
    let brackets = (0..line.len()).filter(|&at| line[at] == b'[').filter(|&at| {
        let name = line[..at].iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count();
        line[..at - name].ends_with(b"##")
    });
    line.strip_prefix(b"::").is_some_and(is_command).then_some(0).into_iter().chain(brackets).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_escaped_wherever_a_runner_would_obey_them() {
        for (text, expected) in [
            ("::error::a", r"\u003a:error::a"),
            (
                "a\n \u{3000}::add-mask::b\r::set-env x::",
                "a\n \u{3000}\\u003a:add-mask::b\r\\u003a:set-env x::",
            ),
            ("é ##[error] ###vso[task]", r"é ##\u005berror] ###vso\u005btask]"),
            (
                "\x1b[1m :\x1b[0m:error::#\x1b[4m#\x1b[0m[",
                "\x1b[1m \\u003a\x1b[0m:error::#\x1b[4m#\x1b[0m\\u005b",
            ),
        ] {
            assert_eq!(escape_ci_commands(text), expected);
        }
    }

    #[test]
    fn ordinary_code_and_compiler_output_stay_as_they_are() {
        let text = "#[test] a::error::b\n  ::std::mem::drop(x[0])\n ::: src/a.rs\n## [x]\x1b[0m";
        assert_eq!(escape_ci_commands(text), text);
    }

    #[test]
    fn no_command_is_left_and_json_keeps_its_value() {
        let pieces = ["#", "##", "[", ":", "::", "error", " ", "\n", "\r", "\x1b[1m", "é", "\"", "\\"];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let text: String = (0..8).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let shown = anstream::adapter::strip_str(&escape_ci_commands(&text)).to_string();
            let obeyed = |line: &str| line.trim_start().starts_with("::error") || line.contains("##[");
            assert!(!shown.split(['\n', '\r']).any(obeyed), "{text:?}");
            let json = escape_ci_commands(&serde_json::to_string(&text).unwrap());
            assert!(!obeyed(&json) && serde_json::from_str::<String>(&json).unwrap() == text, "{text:?}");
        }
    }
}
