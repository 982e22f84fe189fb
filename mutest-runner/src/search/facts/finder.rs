//! Reads the facts out of what a run has shown.

use super::{
    Check, Fact, Recipe,
    debug::Node,
    spelling::{self, Speller},
};
use crate::search::{
    literal,
    source::{Scope, Source, Ty},
};
use mutest_core::switch::trial::{View, wire::Seen};

/// A value that is no longer than this is better asserted whole than by its parts.
const LONGEST_PREFERRED: usize = 72;
/// Of a list or a map, so many are looked at one by one.
const MOST_ITEMS: usize = 4;
const MOST_KEYS: usize = 24;
/// The way from assert_cmd's `Assert` to what the program did.
pub const OUTPUT_OF_ASSERT: &str = ".get_output()";
const EXIT_CODE_OF_PANIC: u32 = 101;

/// A panic that the code raises itself, if the function that was called documents one.
pub fn of_panic(message: &str, subject: &str, source: &Source) -> Option<Fact> {
    const SHORTEST_MESSAGE: usize = 8;
    let start = message
        .split(|it: char| it.is_ascii_digit() || ":(`'\"\n".contains(it))
        .next()?
        .trim_end_matches([' ', '-']);
    let expected = match message.strip_prefix("assertion failed: ") {
        Some(condition) => source.says(&format!(" assert!({condition}")).then_some(""),
        None => (start.len() >= SHORTEST_MESSAGE && source.says(&format!("\"{start}"))).then_some(start),
    }?;
    let fact = Fact {
        path: String::new(),
        value: expected.into(),
        check: Check::Panics(expected.into()),
        imports: Vec::new(),
    };
    source.called_by(subject).iter().any(|it| it.documents_panic()).then_some(fact)
}

/// For a test that would stand in `home`.
pub fn of(seen: &Seen, source: &Source, recipes: &[Recipe], home: &Scope) -> Vec<Fact> {
    let speller = Speller { source, recipes, home, imports: Vec::new() };
    let mut finder = Finder { speller, facts: Vec::new() };
    let ty = source.type_named(&seen.type_name);
    let tree = seen.view(View::Debug).and_then(Node::parse);
    tree.iter().for_each(|node| finder.look(node, &ty, "", true));
    if let Some((items, item_type)) =
        seen.view(View::Items).and_then(Node::parse).zip(seen.view(View::ItemType))
    {
        let take = if items.children.len() < View::MOST_ITEMS {
            String::new()
        } else {
            format!(".take({})", View::MOST_ITEMS)
        };
        let list = Ty::new("Vec", vec![source.type_named(item_type)]);
        finder.whole(&items, &list, &format!("{take}.collect::<Vec<_>>()"));
        if take.is_empty() {
            finder.equals(".count()".into(), items.children.len().to_string());
        }
    }
    let (success, error) = match tree.is_some() || ty.name == "Option" {
        true => (".unwrap()", ".unwrap_err()"),
        false => (".ok().unwrap()", ".err().unwrap()"),
    };
    for (view, ty, path) in [
        (View::Display, &ty, ""),
        (View::Success, &ty.argument(0), success),
        (View::Error, &ty.argument(1), error),
    ] {
        // What another package prints may change with its next release.
        let is_own = source.definition(ty.pointee(), home).is_some() || ty.pointee().name.is_empty();
        let is_worded_here = |text: &str| {
            let words = Vec::from_iter(text.split(' '));
            view == View::Error
                && words.windows(2).any(|pair| pair.concat().len() > 8 && source.says(&pair.join(" ")))
        };
        if let Some(text) = seen.view(view).filter(|text| is_own || is_worded_here(text)) {
            finder.equals(format!("{path}.to_string()"), literal::quoted(text));
        }
    }
    for (view, path) in [(View::IsOk, ".is_ok()"), (View::IsSome, ".is_some()")] {
        seen.view(view).into_iter().for_each(|answer| finder.is(path.into(), answer == "true"));
    }
    // What says least comes last.
    finder.facts.sort_by_key(Fact::is_presence);
    finder.facts
}

struct Finder<'a> {
    speller: Speller<'a>,
    facts: Vec<Fact>,
}

impl Finder<'_> {
    fn add(&mut self, path: String, value: String, check: Check) {
        let fact = Fact { path, value, check, imports: std::mem::take(&mut self.speller.imports) };
        if !self.facts.iter().any(|it| it.asks_the_same(&fact)) {
            self.facts.push(fact);
        }
    }

    fn equals(&mut self, path: String, code: String) {
        self.speller.imports.clear();
        self.add(path, code.clone(), Check::Equals(code));
    }

    fn is(&mut self, path: String, answer: bool) {
        self.speller.imports.clear();
        self.add(path, answer.to_string(), Check::Is(answer));
    }

    fn whole(&mut self, node: &Node, ty: &Ty, path: &str) {
        self.speller.imports.clear();
        let check = match (&*ty.name, node.head.parse::<f64>()) {
            ("bool", _) => Some(Check::Is(node.head == "true")),
            ("f32" | "f64", Ok(number)) if number.is_finite() && !spelling::is_exact(node.head) => {
                Some(Check::Near(number))
            }
            ("Value", _) if node.head == "Null" => return self.is(format!("{path}.is_null()"), true),
            ("Vec" | "[]" | "[;]", _) if node.children.is_empty() => None,
            ("()", _) if node.children.is_empty() => None,
            ("Vec", _) if let Some(text) = self.speller.bytes_as_text(node, ty) => Some(Check::Equals(text)),
            _ => self.speller.comparable(node, ty).map(Check::Equals),
        };
        let value = node.children.first().filter(|_| ty.name == "Value").unwrap_or(node).value();
        check.into_iter().for_each(|check| self.add(path.into(), value.clone(), check));
    }

    /// A value that `is_owned` may be used up.
    fn look(&mut self, node: &Node, ty: &Ty, path: &str, is_owned: bool) {
        let (ty, start) = (self.speller.resolved(ty), self.facts.len());
        self.whole(node, &ty, path);
        if self.facts.len() == start && self.speller.has_no_other_facts(node, ty.pointee()) {
            self.add(path.into(), node.value(), Check::Prints(node.text.into()));
        }
        let is_long = matches!(self.facts.get(start), Some(Fact { check: Check::Equals(code), .. }) if is_better_in_parts(code));
        self.parts(node, ty.pointee(), path, is_owned && ty.pointee() == &ty);
        if is_long {
            self.facts[start..].rotate_left(1);
        }
    }

    fn parts(&mut self, node: &Node, ty: &Ty, path: &str, is_owned: bool) {
        if self.speller.source.definition(ty, self.speller.home).is_some() {
            return self.own_parts(node, ty, path);
        }
        match &*ty.name {
            "Option" | "Result" => {
                let (is_error, question) =
                    (node.head == "Err", if ty.name == "Option" { "is_some" } else { "is_ok" });
                if let Some(inner) = node.children.first() {
                    let (content, method) =
                        (ty.argument(is_error.into()), if is_error { "unwrap_err" } else { "unwrap" });
                    match is_owned {
                        true => self.look(inner, &content, &format!("{path}.{method}()"), true),
                        false => self.look(
                            inner,
                            &Ty::new("&", vec![content]),
                            &format!("{path}.as_ref().{method}()"),
                            false,
                        ),
                    }
                }
                self.is(format!("{path}.{question}()"), ["Some", "Ok"].contains(&node.head));
            }
            "()" => {
                for (at, (part, ty)) in node.children.iter().zip(&ty.arguments).enumerate() {
                    self.look(part, ty, &format!("{path}.{at}"), false);
                }
            }
            "Vec" | "[]" | "[;]" | "VecDeque" => self.items(node, &ty.argument(0), path),
            "BTreeMap" | "HashMap" | "BTreeSet" | "HashSet" => {
                self.entries(node, ty, path);
                self.equals(format!("{path}.len()"), node.children.len().to_string());
            }
            "Value" if node.head == "Object" => {
                for child in node.children.iter().take(MOST_KEYS) {
                    child
                        .key
                        .iter()
                        .for_each(|key| self.look(child, ty, &format!("{path}[{}]", key.head), false));
                }
            }
            "Value" if node.head == "Array" => {
                (0..)
                    .zip(node.children.iter().take(MOST_ITEMS))
                    .for_each(|(at, it)| self.look(it, ty, &format!("{path}[{at}]"), false));
                self.equals(format!("{path}.as_array().unwrap().len()"), node.children.len().to_string());
            }
            "Response" => node.field("status").into_iter().for_each(|status| {
                self.whole(
                    status,
                    &Ty { is_foreign: true, ..Ty::new("StatusCode", Vec::new()) },
                    &format!("{path}.status()"),
                );
            }),
            "Error" if let Some(kind) = io_error_kind(node) => {
                self.speller.imports.clear();
                self.add(
                    format!("{path}.kind()"),
                    kind.into(),
                    Check::Equals(format!("std::io::ErrorKind::{kind}")),
                );
            }
            "Output" => self.output(node, path),
            "Assert" if let Some(output) = node.field("output") => {
                self.output(output, &format!("{path}{OUTPUT_OF_ASSERT}"))
            }
            _ => {}
        }
    }

    fn own_parts(&mut self, node: &Node, ty: &Ty, path: &str) {
        self.speller.imports.clear();
        if let Some(pattern) = self.speller.pattern(node, ty) {
            let value = pattern.split_once("::").map_or(&*pattern, |(_, variant)| variant).to_owned();
            return self.add(path.into(), value, Check::Matches(pattern));
        }
        let Some(definition) = self.speller.definition(ty).filter(|it| !it.is_enum()) else { return };
        for field in definition.fields("", ty) {
            let Some(inner) = node.field(&field.name) else { continue };
            if field.is_public {
                self.look(inner, &field.ty, &format!("{path}.{}", field.name), false);
            } else if let Some(getter) = self.speller.source.getter(definition, &field.name) {
                self.look(inner, &getter.result(), &format!("{path}.{}()", getter.name), true);
            }
        }
    }

    fn items(&mut self, node: &Node, item: &Ty, path: &str) {
        self.equals(format!("{path}.len()"), node.children.len().to_string());
        for (at, child) in node.children.iter().take(MOST_ITEMS).enumerate() {
            self.look(child, item, &format!("{path}[{at}]"), false);
        }
    }

    fn entries(&mut self, node: &Node, map: &Ty, path: &str) {
        for child in node.children.iter().take(MOST_KEYS).filter(|_| map.argument(0).is_plain()) {
            let key = child.key.as_deref().unwrap_or(child).head;
            let key = if map.argument(0).name == "String" { key.into() } else { format!("&{key}") };
            match child.key {
                Some(_) => self.look(child, &map.argument(1), &format!("{path}[{key}]"), false),
                None => self.is(format!("{path}.contains({key})"), true),
            }
        }
    }

    /// Of a program that has run. That it panics or is ended by a signal is nothing to pin.
    fn output(&mut self, node: &Node, path: &str) {
        let success = format!("{path}.status.success()");
        let Some(code) = node.field("status").and_then(exit_code).filter(|it| *it != EXIT_CODE_OF_PANIC)
        else {
            return self.add(success, "false".into(), Check::Prints("false".into()));
        };
        self.is(success, code == 0);
        if code != 0 {
            self.equals(format!("{path}.status.code()"), format!("Some({code})"));
        }
        for stream in ["stdout", "stderr"] {
            let text = node
                .field(stream)
                .and_then(spelling::text)
                .filter(|it| it.is_ascii() && !it.contains("\\u{"));
            text.into_iter().for_each(|text| self.equals(format!("{path}.{stream}"), format!("b{text}")));
        }
    }
}

/// Unwrapping alone makes no assertion shorter, so a wrapper does not count.
fn is_better_in_parts(code: &str) -> bool {
    let inner = ["Ok(", "Err(", "Some("].iter().find_map(|it| code.strip_prefix(it)?.strip_suffix(')'));
    inner.unwrap_or(code).len() > LONGEST_PREFERRED
}

fn io_error_kind<'a>(error: &Node<'a>) -> Option<&'a str> {
    let kind = match error.head {
        "Kind" => error.children.first(),
        "Custom" => error.field("kind"),
        "Error" => error.field("message").and(error.field("kind")),
        _ => None,
    };
    Some(kind?.head)
}

/// `Debug` shows the number that `wait` gives, whose low byte tells of a signal.
fn exit_code(status: &Node) -> Option<u32> {
    let number: u32 = status.children.first()?.children.first()?.head.parse().ok()?;
    number.is_multiple_of(256).then_some(number / 256)
}
