//! Source text as words, each with the part that it plays.
//!
//! Stored reports and the harness have text but no parser, so this goes by a word's neighbours.

use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Variable,
    /// A function, called or passed by name.
    Call,
    Method,
    Field,
    Constant,
    Macro,
    Type,
    /// An enum's variant, after its `::`.
    Variant,
    /// A module in a path, or the `::` after it. It changes when code moves.
    Path,
    Keyword,
    Literal,
    Operator,
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    /// Its offset in bytes.
    pub start: usize,
    pub kind: Kind,
}

impl Word<'_> {
    /// Whether it does something, as opposed to naming, declaring or arranging.
    pub fn is_logic(&self) -> bool {
        use Kind::*;
        matches!(self.kind, Call | Method | Field | Constant | Macro | Variant | Literal | Operator)
            || matches!(self.text, "if" | "match" | "while" | "for" | "loop" | "break" | "continue")
    }

    /// Whether it computes or chooses, so that a mutant would be made of it.
    pub fn decides(&self) -> bool {
        match self.kind {
            Kind::Operator => self.text != "=",
            Kind::Literal => !self.text.ends_with(['"', '#']),
            _ => matches!(self.text, "if" | "match" | "while"),
        }
    }

    /// Neither rustfmt nor a move adds or removes it.
    pub fn is_stable(&self) -> bool {
        self.kind != Kind::Path && !matches!(self.text, "," | ";" | "{" | "}")
    }

    /// 1 for an opening bracket, and -1 for a closing one.
    pub fn nesting(&self) -> isize {
        isize::from(matches!(self.text, "(" | "[" | "{")) - isize::from(matches!(self.text, ")" | "]" | "}"))
    }
}

const KEYWORDS: &str = "_ as async await break const continue dyn else enum extern fn for if impl in let loop \
    match mod move mut pub ref return self static struct trait type unsafe use where while";
const PRIMITIVES: &str = "bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
const LONG_MARKS: &str = "..= <<= :: -> => == != <= >= && || += -= *= /= %= ^= &= |= .. <<";

fn is_among(list: &str, text: &str) -> bool {
    list.split(' ').any(|word| word == text)
}

pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The runs of letters, digits and underscores, wherever they stand.
pub fn name_parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(|next| !is_name_part(next)).filter(|word| !word.is_empty())
}

/// Without comments. A field that is written `name` for `name: name` is given in full.
pub fn words(source: &str) -> Vec<Word<'_>> {
    let tokens = tokens(source);
    let mut words: Vec<Word> = Vec::with_capacity(tokens.len());
    // The word before each bracket that is open.
    let mut openers: Vec<(Option<Word>, &str)> = Vec::new();
    let (mut variables, mut in_let, mut closed_repetition) = (HashSet::new(), false, false);
    for (index, &(start, text)) in tokens.iter().enumerate() {
        let after = |count: usize| tokens.get(index + count).map_or("", |token| token.1);
        let previous = words.last().copied();
        let before = previous.map_or("", |word| word.text);
        let is_inside = |kinds: &[Kind], bracket: &str| matches!(openers.last(), Some((Some(word), open)) if kinds.contains(&word.kind) && *open == bracket);
        let starts_field = is_inside(&[Kind::Type, Kind::Variant], "{") && matches!(before, "{" | ",");
        let kind = match kind(text, previous, [after(1), after(2)]) {
            Kind::Variable if starts_field && after(1) == ":" => Kind::Field,
            // The type before a function's body, or a lone value, is no list of fields.
            Kind::Variable if starts_field && matches!(after(1), "," | "}") && !is_body(&words) => {
                words.extend([
                    Word { text, start, kind: Kind::Field },
                    Word { text: ":", start, kind: Kind::Mark },
                ]);
                Kind::Variable
            }
            // A variable is bound before it is used.
            Kind::Variable
                if !variables.contains(text)
                    && (before == "="
                        || (is_inside(&[Kind::Call, Kind::Method], "(") && after(1) == ")"))
                    && before != "$" =>
            {
                Kind::Call
            }
            Kind::Call if variables.contains(text) && before != "::" && before != "fn" => Kind::Variable,
            Kind::Operator if (text == "=" && std::mem::take(&mut in_let)) || closed_repetition => Kind::Mark,
            kind => kind,
        };
        closed_repetition &= matches!(text, "," | ";");
        match text {
            "(" | "[" | "{" => openers.push((previous, text)),
            ")" | "]" | "}" => {
                closed_repetition = matches!(openers.pop(), Some((Some(word), _)) if word.text == "$")
            }
            "fn" if openers.iter().all(|(_, open)| *open == "{") && after(1) != "(" => variables.clear(),
            "let" => in_let = true,
            _ if kind == Kind::Variable => _ = variables.insert(text),
            _ => {}
        }
        words.push(Word { text, start, kind });
    }
    words
}

/// Whether the last words are `-> Type {`.
fn is_body(words: &[Word]) -> bool {
    matches!(words, [.., arrow, _, brace] if arrow.text == "->" && brace.text == "{")
}

fn kind(text: &str, previous: Option<Word>, [next, second]: [&str; 2]) -> Kind {
    use Kind::*;
    let before = previous.map_or("", |word| word.text);
    let follows_value = previous.is_some_and(|word| {
        matches!(word.kind, Variable | Field | Constant | Literal | Variant)
            || matches!(word.text, ")" | "]" | "?" | "self")
    });
    let is_called = next == "(" || (next == "::" && second == "<");
    match text {
        _ if text.starts_with(|first: char| first.is_ascii_digit()) => {
            if before == "." {
                Field
            } else {
                Literal
            }
        }
        "true" | "false" => Literal,
        _ if text.len() > 1 && text.contains(['"', '\'']) => Literal,
        "::" if previous.is_some_and(|word| word.kind == Path) => Path,
        "!" if previous.is_some_and(|word| word.kind == Macro) || before == "#" => Mark,
        "<" | ">" | "*" | "&" | "&&" | "||" if !follows_value => Mark,
        // The end of a closure's parameters looks just like a bitwise or.
        "|" | "::" | "->" | "=>" | ".." | "..=" => Mark,
        _ if text.starts_with(|first| "+-*/%^&|<>=!".contains(first)) => Operator,
        _ if !text.starts_with(is_name_part) => Mark,
        _ if before == "'" || (is_among(KEYWORDS, text) && next != "::") => Keyword,
        _ if before == "." => {
            if is_called {
                Method
            } else {
                Field
            }
        }
        _ if next == "!" => Macro,
        _ if is_among(PRIMITIVES, text) => Type,
        _ if text.starts_with(char::is_uppercase) => {
            match text.len() > 1 && !text.contains(char::is_lowercase) {
                true => Constant,
                false if before == "::" && previous.is_some_and(|word| word.kind == Mark) => Variant,
                false => Type,
            }
        }
        _ if is_called || before == "fn" => Call,
        _ if next == "::" => Path,
        _ if before == "::" => Call,
        _ => Variable,
    }
}

fn tokens(source: &str) -> Vec<(usize, &str)> {
    let (mut tokens, mut at) = (Vec::<(usize, &str)>::new(), 0);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let comment = comment_length(rest);
        let length = comment.or_else(|| quoted_length(rest)).unwrap_or_else(|| {
            if is_name_part(first) {
                name_length(rest, tokens.last().is_some_and(|last| last.1 == "."))
            } else {
                LONG_MARKS.split(' ').find(|mark| rest.starts_with(mark)).map_or(first.len_utf8(), str::len)
            }
        });
        if comment.is_none() && !first.is_whitespace() && first != '\u{feff}' {
            tokens.push((at, &rest[..length]));
        }
        at += length;
    }
    tokens
}

/// Of a name or a number.
fn name_length(text: &str, follows_dot: bool) -> usize {
    let end = |from: usize| text[from..].find(|next| !is_name_part(next)).map_or(text.len(), |at| from + at);
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let length = end(if text.starts_with("r#") { 2 } else { 0 });
    let has_fraction = is_digit(0) && !follows_dot && text[length..].starts_with('.') && is_digit(length + 1);
    if has_fraction { end(length + 1) } else { length }
}

fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return text.find('\n').or(Some(text.len()));
    }
    let (mut depth, mut at) = (1, text.starts_with("/*").then_some(2)?);
    while depth > 0 && at < text.len() {
        let change = match &text.as_bytes()[at..] {
            [b'/', b'*', ..] => 1,
            [b'*', b'/', ..] => -1,
            _ => 0,
        };
        (depth, at) = (depth + change, at + if change == 0 { 1 } else { 2 });
    }
    Some(at)
}

/// Of a string or a character, with any prefix.
fn quoted_length(text: &str) -> Option<usize> {
    let unprefixed = text.strip_prefix(['b', 'c']).unwrap_or(text);
    if let Some(raw) = unprefixed.strip_prefix('r') {
        let inside = raw.trim_start_matches('#').strip_prefix('"')?;
        let end = format!("\"{}", &raw[..raw.len() - inside.len() - 1]);
        return Some(text.len() - inside.len() + inside.find(&end)? + end.len());
    }
    let quote = unprefixed.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    let inside = &unprefixed[1..];
    let is_lifetime = quote == '\'' && !inside.starts_with('\\') && inside.chars().nth(1) != Some('\'');
    let mut is_escaped = false;
    let closes = |next: char| {
        let closes = next == quote && !is_escaped;
        is_escaped = next == '\\' && !is_escaped;
        closes
    };
    Some(text.len() - inside.len() + (!is_lifetime).then(|| inside.find(closes))?? + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_kind(source: &str, kind: Kind) -> String {
        words(source)
            .iter()
            .filter(|word| word.kind == kind)
            .map(|word| word.text)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn comments_and_quotes_hide_what_is_in_them() {
        let source =
            "\u{feff}/* a /* é */ + */ r#\"\" - \"#; '\\''; b'\"'; // *\r\n&'a \"\\\" / é\"; t.0.1; 1.5..2";
        assert_eq!(of_kind(source, Kind::Literal), "r#\"\" - \"# '\\'' b'\"' \"\\\" / é\" 1.5 2");
        assert_eq!(of_kind(source, Kind::Operator), "");
    }

    #[test]
    fn words_are_told_apart_by_their_neighbours() {
        let source = "fn f(a: &Vec<u8>, g: G) -> Sum { let b = *a.x * g(MAX); \
                      v.map(help); Sum { b, c: m::h(a) < 2 } } macro_rules! m { ($($e:expr),*) => {} }";
        assert_eq!(of_kind(source, Kind::Call), "f help h");
        assert_eq!(of_kind(source, Kind::Field), "x b c");
        assert_eq!(of_kind(source, Kind::Operator), "* <");
    }

    #[test]
    fn any_text_has_words() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces =
            ["/*", "*/", "//", "\n", "\"", "'", "\\", "r", "#", "b", "é", "1", ".", "{", ")", "fn ", "$"];
        for _ in 0..2000 {
            let text: String = (0..random.u8(..12)).map(|_| random.choice(pieces).unwrap()).collect();
            assert!(
                words(&text).iter().all(|word| word.text == ":" || text[word.start..].starts_with(word.text))
            );
        }
    }
}
