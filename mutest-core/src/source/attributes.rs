//! What attributes say about the code under them. This is the one rule for what is test code.

use super::is;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Attribute, Meta};

/// The compiler accepts any name below these, and does nothing with it.
const TOOLS: [&str; 5] = ["rustfmt", "clippy", "diagnostic", "miri", "rust_analyzer"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    /// `cfg` predicates, all of which must hold.
    pub conditions: Vec<String>,
    /// It is a test, or is compiled only for tests.
    pub test_only: bool,
    /// It is compiled for tests, and perhaps under other conditions too, as with `any(test, …)`.
    pub serves_tests: bool,
    /// In some build it is a test.
    pub is_test: bool,
    /// The predicates of the `cfg_attr`s that make it a test. Where none holds, it is production code.
    test_if: Vec<String>,
    pub skipped: bool,
    pub serial: bool,
    /// It is under `no_implicit_prelude`.
    pub lacks_prelude: bool,
    /// Each `#[path]`, with the predicate of any `cfg_attr` around it.
    pub paths: Vec<(Option<String>, String)>,
    /// Its body cannot take other code.
    pub opaque: bool,
    /// The path of each attribute, without a leading `::`.
    pub names: Vec<String>,
}

impl Attributes {
    /// Those of one item, whose conditions then tell when it is built as production code.
    pub fn of<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> Self {
        let mut all = Self::default();
        attributes.into_iter().for_each(|attribute| all.add(&attribute.meta, None));
        all.conditions.extend(all.test_if.iter().map(|predicate| format!("not({predicate})")));
        all
    }

    /// Whether it is built only for tests, proofs, fuzzing, or a feature that offers help with them.
    /// Under `any(test, feature = "std")`, it is production code.
    pub fn helps_tests(&self) -> bool {
        const HINTS: &str =
            "test mock fake stub fixture sample fuzz kani proptest arbitrary helper support util bench";
        let is_hint = |word: &str| HINTS.split(' ').any(|hint| word.starts_with(hint));
        let is_for_tests = |way: &str| way.split(['-', '_', '"', ' ']).any(is_hint) || way.trim() == "doc";
        self.conditions.iter().any(|condition| match condition.strip_prefix("any") {
            Some(ways) => {
                self.serves_tests && ways.trim_matches([' ', '(', ')', ',']).split(',').all(is_for_tests)
            }
            None => matches!(&**condition, "kani" | "fuzzing"),
        })
    }

    /// Takes on what the attributes of the code around it say.
    pub fn inherit(&mut self, outer: &Self) {
        self.conditions.extend_from_slice(&outer.conditions);
        self.test_only |= outer.test_only;
        self.serves_tests |= outer.serves_tests;
        self.skipped |= outer.skipped;
        self.lacks_prelude |= outer.lacks_prelude;
    }

    pub(super) fn add(&mut self, meta: &Meta, condition: Option<String>) {
        let path: Vec<_> = meta.path().segments.iter().map(|segment| segment.ident.to_string()).collect();
        let path: Vec<_> = path.iter().map(String::as_str).collect();
        self.names.push(path.join("::"));
        match (&path[..], meta) {
            (["cfg"], Meta::List(list)) if condition.is_none() => {
                if let Some(predicate) = arguments(&list.tokens).first() {
                    self.test_only |= follows_test(predicate, true);
                    self.serves_tests |= follows_test(predicate, false);
                    self.conditions.push(predicate.to_string());
                }
            }
            (["cfg_attr"], Meta::List(list)) => {
                let mut arguments = arguments(&list.tokens).into_iter();
                let condition = arguments.next().map(|predicate| match condition {
                    Some(outer) => format!("all({outer}, {predicate})"),
                    None => predicate.to_string(),
                });
                arguments.flat_map(syn::parse2).for_each(|inner: Meta| self.add(&inner, condition.clone()));
            }
            (["path"], Meta::NameValue(pair)) => {
                let path = syn::parse2::<syn::LitStr>(pair.value.to_token_stream());
                self.paths.extend(path.map(|path| (condition, path.value())));
            }
            (["no_implicit_prelude"], _) => self.lacks_prelude = true,
            (["unsafe"], Meta::List(list)) => self.opaque |= list.tokens.to_string() == "naked",
            ([.., "mutest" | "mutants", "skip"], _) => self.skipped = true,
            ([tool, _, ..], _) if TOOLS.contains(tool) => {}
            // These make a function `const` on some compilers.
            ([.., "const_fn"], _) => self.opaque = true,
            (["rustversion", "attr"], Meta::List(list)) => {
                self.opaque |= list.tokens.to_string().ends_with("const")
            }
            ([.., "serial" | "file_serial"], _) => self.serial = true,
            ([.., name], _) if marks_test(name) => {
                self.is_test = true;
                self.test_only |= condition.is_none();
                self.test_if.extend(condition);
            }
            _ => {}
        }
    }
}

fn marks_test(name: &str) -> bool {
    ["test", "bench", "rstest", "test_case", "test_matrix", "quickcheck", "proptest"].contains(&name)
        || name.ends_with("_test")
}

fn arguments(tokens: &TokenStream) -> Vec<TokenStream> {
    let trees: Vec<_> = tokens.clone().into_iter().collect();
    let parts = trees.split(|tree| is(tree, ","));
    parts.filter(|part| !part.is_empty()).map(|part| part.iter().cloned().collect()).collect()
}

/// Whether a predicate turns on `test`: in every way that it can hold, or in some way.
fn follows_test(predicate: &TokenStream, in_every_way: bool) -> bool {
    match syn::parse2(predicate.clone()) {
        Ok(Meta::Path(path)) => path.is_ident("test") || path.is_ident("doctest"),
        Ok(Meta::List(list)) if !list.path.is_ident("not") => {
            let parts: Vec<_> =
                arguments(&list.tokens).iter().map(|it| follows_test(it, in_every_way)).collect();
            parts.contains(&true) && !(in_every_way && list.path.is_ident("any") && parts.contains(&false))
        }
        _ => false,
    }
}

pub fn documentation(attributes: &[Attribute]) -> String {
    let texts = attributes.iter().filter_map(|attribute| {
        let pair = attribute.meta.require_name_value().ok().filter(|pair| pair.path.is_ident("doc"))?;
        Some(syn::parse2::<syn::LitStr>(pair.value.to_token_stream()).ok()?.value())
    });
    texts.map(|text| text.strip_prefix(' ').unwrap_or(&text).replace('\r', "")).collect::<Vec<_>>().join("\n")
}
