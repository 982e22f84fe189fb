//! Reads what `Debug` prints as a tree.

/// Such as `7`, `Some(7)`, `Line { quantity: 7 }`, `[7]` or `{"a": 7}`.
#[derive(Debug, Default)]
pub struct Node<'a> {
    /// As it was printed, without its key.
    pub text: &'a str,
    /// All that comes before a bracket.
    pub head: &'a str,
    pub bracket: Option<char>,
    pub children: Vec<Node<'a>>,
    /// The name of its field, or its key.
    pub key: Option<Box<Node<'a>>>,
}

/// Deeper values are of no use to a test, and a hand-written `Debug` may print any brackets.
const DEEPEST: usize = 64;

impl<'a> Node<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut rest = text;
        Self::read(&mut rest, 0).filter(|_| rest.is_empty())
    }

    fn read(rest: &mut &'a str, depth: usize) -> Option<Self> {
        let start = *rest;
        let (head, after) = rest.split_at(head_length(rest)?);
        let mut node = Self { text: head.trim(), head: head.trim(), ..Self::default() };
        *rest = after;
        let Some(opening) = after.chars().next().filter(|it| "([{".contains(*it)) else { return Some(node) };
        (node.bracket, *rest) = (Some(opening), &after[1..]);
        loop {
            *rest = rest.trim_start_matches([' ', ',']);
            if let Some(after) = rest.strip_prefix([')', ']', '}']) {
                *rest = after;
                node.text = start[..start.len() - after.len()].trim();
                return Some(node);
            }
            if rest.is_empty() || depth > DEEPEST {
                return None;
            }
            let mut child = Self::read(rest, depth + 1)?;
            if let Some(after) = rest.strip_prefix(": ") {
                *rest = after;
                child = Self { key: Some(child.into()), ..Self::read(rest, depth + 1)? };
            }
            node.children.push(child);
        }
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        match name.parse::<usize>() {
            Ok(at) => self.children.get(at),
            Err(_) => self
                .children
                .iter()
                .find(|it| it.key.as_ref().is_some_and(|key| key.head == name.trim_start_matches("r#"))),
        }
    }

    /// Without the names of fields and the scale of a decimal, which say nothing of the value.
    pub fn value(&self) -> String {
        let child = |child: &Self| match child
            .key
            .as_ref()
            .filter(|it| self.head.is_empty() || it.head.starts_with('"'))
        {
            Some(key) => format!("{}: {}", key.value(), child.value()),
            None => child.value(),
        };
        let list = Vec::from_iter(self.children.iter().map(child)).join(", ");
        match self.bracket {
            Some('[') => format!("{}[{list}]", self.head),
            Some(_) => format!("{}({list})", self.head),
            None if self.head.contains('.')
                && !self.head.contains('e')
                && self.head.parse::<f64>().is_ok() =>
            {
                self.head.trim_end_matches('0').trim_end_matches('.').into()
            }
            None => self.head.into(),
        }
    }
}

/// Up to a bracket, a comma or a colon that is not in quotes.
fn head_length(text: &str) -> Option<usize> {
    let (mut quote, mut is_escaped) = (None, false);
    for (at, character) in text.char_indices() {
        match (quote, character) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(opening), _) if character == opening => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(character),
            (None, '(' | '[' | '{' | ')' | ']' | '}' | ',') => return Some(at),
            (None, ':') if at > 0 && text[at..].starts_with(": ") => return Some(at),
            (None, _) => {}
        }
    }
    quote.is_none().then_some(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_the_same_whatever_its_fields_are_called_and_its_scale() {
        let value = |text| Node::parse(text).unwrap().value();
        assert_eq!(
            value(r#"A { b: [1.50, ','], c: {"x\")": None}, at: 12:00:00 }"#),
            r#"A([1.5, ','], ("x\")": None), 12:00:00)"#
        );
        assert_eq!(value("Money { cents: 100.00 }"), value("Money(100)"));
    }

    #[test]
    fn any_text_is_read_or_refused() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let text = String::from_iter(
                (0..random.usize(..12))
                    .filter_map(|_| random.choice("([{}]),: a1é\"'\\".chars().collect::<Vec<_>>())),
            );
            if let Some(node) = Node::parse(&text) {
                assert!(node.value().len() <= 3 * text.len(), "{text}");
            }
        }
    }
}
