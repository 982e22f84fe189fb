//! A file's module declarations and tests. It reads tokens, so it also finds those in macro calls.

use super::{Attributes, Error, Source};
use crate::mutant::Location;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

#[derive(Debug, Default)]
pub struct Outline {
    /// The file's own inner attributes.
    pub attributes: Attributes,
    pub modules: Vec<ModuleDeclaration>,
    pub tests: Vec<TestFunction>,
}

/// A `mod name;`.
#[derive(Debug)]
pub struct ModuleDeclaration {
    /// The inline modules around it, outermost first.
    pub inside: Vec<(String, Attributes)>,
    pub name: String,
    pub attributes: Attributes,
}

#[derive(Debug)]
pub struct TestFunction {
    /// From the file's module on, such as `tests::adds`.
    pub path: String,
    pub location: Location,
    pub serial: bool,
}

pub fn outline(source: &str, file: &str) -> Result<Outline, Error> {
    Source::with(source, file, |source, tokens| {
        let mut outline = Outline::default();
        outline.attributes = scan(&source, tokens, &mut Vec::new(), &mut outline);
        Ok(outline)
    })
}

/// Gives the inner attributes that it met.
fn scan(
    source: &Source,
    tokens: TokenStream,
    inside: &mut Vec<(String, Attributes)>,
    found: &mut Outline,
) -> Attributes {
    use TokenTree::{Group, Ident, Punct};
    let trees: Vec<_> = tokens.into_iter().collect();
    let is_block = |tree: &TokenTree| matches!(tree, Group(group) if group.delimiter() == Delimiter::Brace);
    let (mut inner, mut outer) = (Attributes::default(), Attributes::default());
    let mut rest = &trees[..];
    while !rest.is_empty() {
        let mut length = 1;
        match rest {
            [Punct(hash), Punct(_), Group(body), ..] if hash.as_char() == '#' => {
                syn::parse2(body.stream()).iter().for_each(|meta| inner.add(meta, None));
                length = 3;
            }
            [Punct(hash), Group(body), ..] if hash.as_char() == '#' => {
                syn::parse2(body.stream()).iter().for_each(|meta| outer.add(meta, None));
                length = 2;
            }
            [Ident(keyword), Ident(name), next, ..] if keyword == "mod" => {
                let name = name.to_string().trim_start_matches("r#").to_owned();
                let attributes = std::mem::take(&mut outer);
                if let Group(body) = next {
                    inside.push((name, attributes));
                    scan(source, body.stream(), inside, found);
                    inside.pop();
                } else {
                    found.modules.push(ModuleDeclaration { inside: inside.clone(), name, attributes });
                }
                length = 3;
            }
            [Ident(keyword), Ident(name), ..] if keyword == "fn" && outer.is_test => {
                let end = rest.iter().find(|tree| is_block(tree)).unwrap_or(&rest[1]).span().byte_range().end;
                let modules = inside.iter().map(|(module, _)| format!("{module}::"));
                found.tests.push(TestFunction {
                    path: modules.chain([name.to_string()]).collect(),
                    location: source.lines.location(keyword.span().byte_range().start..end),
                    serial: outer.serial || inside.iter().any(|(_, attributes)| attributes.serial),
                });
            }
            [Group(group), ..] => {
                let known = found.modules.len();
                scan(source, group.stream(), inside, found);
                // Attributes on a macro call bear on the modules that it declares.
                for module in &mut found.modules[known..] {
                    module.attributes.conditions.extend(outer.conditions.iter().cloned());
                    module.attributes.test_only |= outer.test_only && !is_harness_call(source, group);
                }
                if is_block(&rest[0]) {
                    outer = Attributes::default();
                }
            }
            [Punct(mark), ..] if matches!(mark.as_char(), ';' | ',') => outer = Attributes::default(),
            _ => {}
        }
        rest = &rest[length..];
    }
    inner
}

/// `mutate_file!` stands under `cfg(test)`, yet names production code.
fn is_harness_call(source: &Source, arguments: &proc_macro2::Group) -> bool {
    source.text[..arguments.span().byte_range().start].trim_end().ends_with("mutate_file!")
}
