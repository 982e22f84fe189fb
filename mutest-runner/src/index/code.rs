//! What a stretch of tokens means to the compiler, and which names it mentions.

use mutest_core::{mutant::Digest, source::is};
use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use quote::quote;
use std::collections::BTreeSet;

/// These change nothing that a test can see.
const WITHOUT_EFFECT: [&str; 10] =
    ["allow", "warn", "deny", "forbid", "expect", "must_use", "inline", "cold", "rustfmt", "clippy"];
/// No macro behind these makes code of doc comments, as clap's derive does.
const BLIND_TO_DOCS: &str = "doc cfg repr non_exhaustive deprecated track_caller macro_export macro_use default test \
    no_std no_main no_implicit_prelude feature recursion_limit type_length_limit crate_name crate_type path \
    windows_subsystem no_mangle export_name link target_feature unsafe diagnostic \
    should_panic ignore mutest mutants serde tokio tracing instrument async_trait Clone Copy Debug Default Eq \
    PartialEq Ord PartialOrd Hash Serialize Deserialize";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mention {
    Bare(String),
    Method(String),
    /// The qualifier is empty where it is not one word, as in `<T>::name`.
    Path {
        qualifier: String,
        name: String,
    },
}

impl Mention {
    pub fn name(&self) -> &str {
        let (Self::Bare(name) | Self::Method(name) | Self::Path { name, .. }) = self;
        name
    }
}

#[derive(Clone, Default)]
pub struct Code {
    /// The same whatever the comments and the layout.
    pub digest: Digest,
    pub mentions: BTreeSet<Mention>,
    /// Less a path that is only handed on, as in `sort_by(Version::cmp)`, since the code never sees its result.
    pub words: BTreeSet<String>,
    /// The words of its string literals.
    pub quoted: BTreeSet<String>,
    /// Those of the strings in a doctest that is a `doc = include_str!(…)`.
    pub documentation_files: BTreeSet<String>,
    /// It reads an environment variable that no literal names.
    pub computes_variable_names: bool,
    /// It includes other code, or pastes names together.
    pub names_anything: bool,
    /// It calls `file!`.
    pub names_own_file: bool,
    /// Of its doc comments, which count once it is known to call a macro that reads them.
    pub docs: Digest,
    /// It is the definition of such a macro.
    pub reads_docs: bool,
}

impl Code {
    pub fn of(tokens: TokenStream) -> Self {
        Self::with_variables(tokens, Vec::new())
    }

    /// The parameters hide functions of their names.
    pub fn of_body(signature: &syn::Signature, body: TokenStream) -> Self {
        let name = |parameter: &syn::FnArg| match parameter {
            syn::FnArg::Typed(typed) => match &*typed.pat {
                syn::Pat::Ident(it) => Some(it.ident.to_string()),
                _ => None,
            },
            syn::FnArg::Receiver(_) => None,
        };
        let parameters = &signature.inputs;
        Self::with_variables(quote!((#parameters) #body), parameters.iter().filter_map(name).collect())
    }

    fn with_variables(tokens: TokenStream, variables: Vec<String>) -> Self {
        let mut reader = Reader { variables, ..Reader::default() };
        reader.read(tokens, false);
        let Reader { code, mut parts, docs, may_read_docs, .. } = reader;
        // Rustfmt adds a comma to a `where` clause, which ends a header or stands before the braces.
        parts.pop_if(|last| last == ",");
        let code = Self { docs: Digest::of(&docs), ..code };
        if may_read_docs {
            parts.extend(docs);
        }
        Self { digest: Digest::of(parts), ..code }
    }

    /// Takes on the names and variables that the other uses.
    pub fn absorb(&mut self, other: Self) {
        self.mentions.extend(other.mentions);
        self.quoted.extend(other.quoted);
        self.computes_variable_names |= other.computes_variable_names;
        self.names_anything |= other.names_anything;
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.mentions.iter().map(Mention::name)
    }
}

/// It takes what stands between an attribute's brackets.
fn may_read_docs(attribute: &[TokenTree]) -> bool {
    let is_blind = |name: &str| BLIND_TO_DOCS.split(' ').chain(WITHOUT_EFFECT).any(|it| it == name);
    match attribute {
        [] => false,
        [name, TokenTree::Group(list)] if is(name, "derive") => {
            !Code::of(list.stream()).names().all(is_blind)
        }
        [name, TokenTree::Group(list)] if is(name, "cfg_attr") => {
            Vec::from_iter(list.stream()).split(|tree| is(tree, ",")).skip(1).any(may_read_docs)
        }
        [name, ..] => !is_blind(&name.to_string()) && !name.to_string().ends_with("test"),
    }
}

#[derive(Default)]
struct Reader {
    code: Code,
    parts: Vec<String>,
    docs: Vec<String>,
    may_read_docs: bool,
    /// Those that are surely in scope, and so hide functions of their names.
    variables: Vec<String>,
}

impl Reader {
    fn read(&mut self, tokens: TokenStream, is_in_attribute: bool) {
        let trees = Vec::from_iter(tokens);
        let mut rest = &trees[..];
        let outer_variables = self.variables.len();
        // A variable is not yet in scope in the expression that gives it its value.
        let (mut of_let, mut of_loop) = (None, None);
        while let [tree, after @ ..] = rest {
            let before = &trees[..trees.len() - rest.len()];
            rest = after;
            if is(tree, "let")
                && !before.last().is_some_and(|it| is(it, "if") || is(it, "while") || is(it, "&"))
            {
                of_let = bound_by(after);
            } else if is(tree, "for") {
                of_loop = bound_by(after);
            } else if is(tree, ";") {
                self.variables.extend(of_let.take());
            }
            match (tree, after) {
                (hash, [TokenTree::Group(body), after @ ..]) if is(hash, "#") => {
                    self.attribute(body);
                    rest = after;
                }
                (hash, [bang, TokenTree::Group(body), after @ ..]) if is(hash, "#") && is(bang, "!") => {
                    self.attribute(body);
                    rest = after;
                }
                (TokenTree::Group(group), _) => {
                    let known = self.variables.len();
                    self.variables.extend(of_loop.take_if(|_| group.delimiter() == Delimiter::Brace));
                    self.group(before, group, is_in_attribute);
                    self.variables.truncate(known);
                }
                (TokenTree::Ident(word), _) => self.word(before, &word.to_string(), after),
                (TokenTree::Literal(literal), _) => self.literal(literal.to_string(), is_in_attribute),
                (TokenTree::Punct(mark), _) => {
                    // `&&` is not `& &`.
                    let is_joined = mark.spacing() == Spacing::Joint
                        && after.first().is_some_and(|next| "&|<>=.:".contains(&next.to_string()));
                    self.parts.push(format!("{mark}{}", if is_joined { "\0" } else { "" }));
                }
            }
        }
        self.variables.truncate(outer_variables);
    }

    fn attribute(&mut self, body: &Group) {
        let trees = Vec::from_iter(body.stream());
        let name = trees.first().map(ToString::to_string).unwrap_or_default();
        if name == "doc" {
            self.docs.push(body.to_string());
            // A macro's pattern, as in `#[doc = $text:literal]`.
            self.code.reads_docs |= trees.get(4).is_some_and(|it| is(it, ":")) && is(&trees[2], "$");
        } else if !WITHOUT_EFFECT.contains(&&*name) {
            let reads_docs = may_read_docs(&trees);
            self.may_read_docs |= reads_docs;
            // An attribute that a macro only hands on shows where it is called.
            self.code.reads_docs |= reads_docs && name != "$";
            self.parts.push("#".into());
            self.group(&[], body, true);
        }
    }

    fn group(&mut self, before: &[TokenTree], group: &Group, is_in_attribute: bool) {
        if group.delimiter() == Delimiter::Brace && before.iter().any(|tree| is(tree, "where")) {
            self.parts.pop_if(|last| last == ",");
        }
        self.parts.push(format!("{:?}", group.delimiter()));
        self.code.names_anything |= group.delimiter() == Delimiter::Bracket && is_pasted_name(group);
        self.read(group.stream(), is_in_attribute);
        self.parts.pop_if(|last| last == "," && !may_be_tuple_of_one(before, group));
        self.parts.push("End".into());
    }

    fn word(&mut self, before: &[TokenTree], word: &str, after: &[TokenTree]) {
        self.parts.push(word.into());
        let name = word.trim_start_matches("r#").to_owned();
        let arguments = match after {
            [TokenTree::Group(list), ..] if list.delimiter() == Delimiter::Parenthesis => Some(list),
            _ => None,
        };
        let goes_on = matches!(after, [one, two, ..] if is(one, ":") && is(two, ":"));
        let is_macro = matches!(after, [bang, TokenTree::Group(_), ..] if is(bang, "!"));
        let follows = |words: &[&str]| before.last().is_some_and(|last| words.iter().any(|it| is(last, it)));
        if !(after.is_empty() && follows(&[":"])) {
            self.code.words.insert(name.clone());
        }
        self.code.names_anything |= is_macro && name == "include";
        self.code.names_own_file |= is_macro && name == "file";
        if matches!(word, "var" | "var_os" | "vars" | "vars_os") && !follows(&[".", "fn"]) {
            let first = arguments.and_then(|list| list.stream().into_iter().next());
            let is_used = arguments.is_some() || (after.is_empty() && follows(&[":"]));
            self.code.computes_variable_names |= is_used && !matches!(first, Some(TokenTree::Literal(_)));
        }
        match before {
            [.., last] if is(last, "fn") => {}
            [earlier @ .., one, two] if is(one, ":") && is(two, ":") => {
                let qualifier = match earlier {
                    [.., dollar, _] if is(dollar, "$") => String::new(),
                    [.., TokenTree::Ident(qualifier)] => qualifier.to_string(),
                    _ => String::new(),
                };
                self.code.mentions.insert(Mention::Path { qualifier, name });
            }
            [.., other, dot] if is(dot, ".") && !is(other, ".") => {
                if arguments.is_some() || goes_on {
                    self.code.mentions.insert(Mention::Method(name));
                }
            }
            _ if arguments.is_some() || goes_on || is_macro || !name.starts_with(char::is_lowercase) => {
                self.code.mentions.insert(Mention::Bare(name));
            }
            _ if follows(&["let", "for", "$"]) || after.first().is_some_and(|next| is(next, ":")) => {}
            [.., first, second] if is(first, "let") && is(second, "mut") => {}
            _ => self.value(name),
        }
    }

    fn value(&mut self, name: String) {
        if !self.variables.contains(&name) {
            self.code.mentions.insert(Mention::Bare(name));
        }
    }

    fn literal(&mut self, text: String, is_in_attribute: bool) {
        if text.contains('"') {
            let words = text.split(|it: char| !it.is_alphanumeric() && !"_-.".contains(it));
            self.code.quoted.extend(words.filter(|word| !word.is_empty()).map(Into::into));
            // An attribute may name a function in a string, and a format string a constant.
            let names_at = |text: &str| {
                let names =
                    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty());
                Vec::from_iter(names.map(String::from))
            };
            if is_in_attribute {
                let paths =
                    names_at(&text).into_iter().map(|name| Mention::Path { qualifier: String::new(), name });
                self.code.mentions.extend(paths);
            }
            let holes = text.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
            holes.flat_map(|(hole, _)| names_at(hole)).for_each(|name| self.value(name));
        }
        self.parts.push(text.replace("\r\n", "\n"));
    }
}

/// The variable of a pattern that is only a name.
fn bound_by(pattern: &[TokenTree]) -> Option<String> {
    let mut trees = pattern.iter().skip_while(|tree| is(tree, "mut"));
    let (name, next) = (trees.next()?.to_string(), trees.next()?);
    let is_path = is(next, ":") && trees.next().is_some_and(|it| is(it, ":"));
    ([":", "=", ";", "in"].iter().any(|end| is(next, end)) && !is_path).then_some(name)
}

/// Rustfmt adds and drops a last comma, but `(a,)` is not `(a)`.
fn may_be_tuple_of_one(before: &[TokenTree], group: &Group) -> bool {
    let is_name =
        |tree: &TokenTree| is(tree, "Self") || syn::parse2::<syn::Ident>(tree.clone().into()).is_ok();
    let holds_arguments = match before {
        [.., mark, _] if is(mark, "'") => false,
        [.., name, bang] if is(bang, "!") => is_name(name),
        [earlier @ .., previous, last] if is(last, ">") => {
            !is(previous, "=") && !is(previous, "-") && earlier.iter().any(|tree| is(tree, "<"))
        }
        [.., last] => is_name(last),
        [] => false,
    };
    // The commas of `Map<K, V>` and `|a, b|` part no elements.
    let mut plain = group.stream().into_iter().take_while(|tree| !is(tree, "<") && !is(tree, "|"));
    let first_comma = plain.position(|tree| is(&tree, ","));
    let has_several = first_comma.is_some_and(|at| group.stream().into_iter().nth(at + 1).is_some());
    group.delimiter() == Delimiter::Parenthesis && !holds_arguments && !has_several
}

/// The `[<a b>]` of the paste crate.
fn is_pasted_name(group: &Group) -> bool {
    let trees = Vec::from_iter(group.stream());
    matches!(&trees[..], [first, .., last] if is(first, "<") && is(last, ">"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(code: &str) -> Digest {
        Code::of(code.parse().unwrap()).digest
    }

    #[test]
    fn documentation_counts_only_where_a_macro_may_read_it() {
        for (attribute, counts) in [
            ("#![no_std]", false),
            ("#[cfg_attr(not(test), derive(Serialize), allow(unused))]", false),
            ("#[cfg_attr(unix, derive(Parser))]", true),
            ("#[command]", true),
        ] {
            let [one, other] = ["One", "Other"].map(|text| digest(&format!("/// {text}\n{attribute}")));
            assert_eq!(one != other, counts, "{attribute}");
        }
    }

    #[test]
    fn a_last_comma_counts_where_it_may_make_a_tuple() {
        let counts = |code: &str| digest(code) != digest(&code.replace(",)", ")"));
        for code in
            ["_ => (x,)", "-> (u8,)", "let (x,)", "a > (x,)", "&'a (u8,)", "= !(x,)", ": (Map<K, V>,)"]
        {
            assert!(counts(code), "{code}");
        }
        for code in ["f(x,)", "Self(x,)", "m!(x,)", "f::<u8>(x,)", "= (x, y,)"] {
            assert!(!counts(code), "{code}");
        }
    }

    #[test]
    fn a_variable_hides_a_function_only_where_it_is_in_scope() {
        for (code, is_named) in [
            ("let mut f = 1; g(f);", false),
            ("for f in all { g(f) }", false),
            ("Case { f: 1 }", false),
            ("let f = g(f);", true),
            ("g(f); let f = 1;", true),
            ("{ let f = 1; } g(f);", true),
            ("for f in all {} g(f);", true),
            ("Case { f: f }", true),
        ] {
            assert_eq!(Code::of(code.parse().unwrap()).names().any(|it| it == "f"), is_named, "{code}");
        }
    }

    #[test]
    fn the_last_comma_of_a_where_clause_is_layout() {
        for code in ["fn f<T>() where T: Copy,", "impl<T> A<T> where T: Copy, {}"] {
            assert_eq!(digest(code), digest(&code.replace(',', "")), "{code}");
        }
    }
}
