//! Writes out the cases of an `rstest` or `test_case` test, each as the body of a test without parameters.

use crate::search::{
    code,
    source::{Function, Source, Ty},
};

const MOST_CASES: usize = 16;
/// Of fixtures that take fixtures.
const DEEPEST: usize = 4;

struct Parameter<'a> {
    name: String,
    is_mutable: bool,
    ty: Ty,
    attributes: &'a [String],
}

/// A test without parameters has its own body. One with a parameter that only its runner can make has none.
pub fn bodies(test: &Function, source: &Source) -> Vec<String> {
    let parameters = parameters(test);
    let is_row = |it: &&String| ["case", "test_case"].iter().any(|name| is_named(it, name));
    let rows = Vec::from_iter(test.attributes.iter().filter(is_row).map(|it| arguments(it)));
    let listed = parameters.iter().filter_map(|it| it.attribute("values")).map(|it| it.len());
    let count = listed.max().unwrap_or(1).max(rows.len()).min(MOST_CASES);
    let body = |case: usize| {
        let mut row = rows.get(case % rows.len().max(1)).into_iter().flatten().cloned();
        let mut statements = String::new();
        for parameter in &parameters {
            let value = match parameter.attribute("values") {
                Some(values) => values.get(case % values.len().max(1))?.clone(),
                None if !test.has_attribute("rstest") || parameter.attribute("case").is_some() => {
                    row.next()?
                }
                None => parameter.fixture(test, source, DEEPEST)?,
            };
            statements += &parameter.bound_to(&value);
        }
        Some(format!("{{{statements}{}", &test.body[1..]))
    };
    (0..count).filter_map(body).collect()
}

fn parameters(function: &Function) -> Vec<Parameter<'_>> {
    let is_mutable = |input: &syn::FnArg| match input {
        syn::FnArg::Typed(it) => matches!(&*it.pat, syn::Pat::Ident(name) if name.mutability.is_some()),
        syn::FnArg::Receiver(_) => false,
    };
    let written = function.signature.inputs.iter().zip(&function.parameter_attributes);
    let all = function.parameters().into_iter().zip(written);
    all.map(|((name, ty), (input, attributes))| Parameter {
        name,
        is_mutable: is_mutable(input),
        ty,
        attributes,
    })
    .collect()
}

impl Parameter<'_> {
    /// Its arguments.
    fn attribute(&self, name: &str) -> Option<Vec<String>> {
        self.attributes.iter().find(|it| is_named(it, name)).map(|it| arguments(it))
    }

    fn bound_to(&self, value: &str) -> String {
        let Self { name, ty, .. } = self;
        let keyword = if self.is_mutable { "let mut" } else { "let" };
        // rstest parses a text that is given for another type.
        if syn::parse_str::<syn::LitStr>(value).is_ok() && ty.name != "&" {
            format!(" {keyword} {name}: {ty} = {value}.parse().unwrap();")
        } else {
            format!(" {keyword} {name} = {value};")
        }
    }

    /// The call of the fixture that it names, with those of the fixtures that this one takes.
    fn fixture(&self, user: &Function, source: &Source, depth: usize) -> Option<String> {
        let path = self.attribute("from").and_then(|mut it| it.pop());
        let path = path.unwrap_or(self.name.trim_start_matches('_').into());
        let fixtures = source.named(path.rsplit("::").next()?).filter(|it| it.has_attribute("fixture"));
        let fixture = fixtures.min_by_key(|it| it.scope.distance(&user.scope))?;
        let mut given = self.attribute("with").unwrap_or_default().into_iter();
        let argument = |own: &Parameter| {
            let known = given.next().or_else(|| own.attribute("default")?.pop());
            known.or_else(|| own.fixture(fixture, source, depth.checked_sub(1)?))
        };
        let list = parameters(fixture).iter().map(argument).collect::<Option<Vec<_>>>()?.join(", ");
        let is_awaited =
            self.attribute("future").is_some_and(|it| it == ["awt"] || user.has_attribute("awt"));
        Some(format!("{path}({list}){}", if is_awaited { ".await" } else { "" }))
    }
}

/// A case may have a name of its own, as in `#[case::empty(0)]`.
fn is_named(attribute: &str, name: &str) -> bool {
    let path = attribute.trim_start_matches("#[").split(['(', ']']).next().unwrap_or_default();
    path.split("::").next() == Some(name)
}

/// Those before a `=>` or a `;`, after which `test_case` has the expected value and the case's name.
fn arguments(attribute: &str) -> Vec<String> {
    let Some((_, rest)) = attribute.split_once('(') else { return Vec::new() };
    let call = format!("list!({}", rest.trim_end_matches(']'));
    let all = syn::parse_str(&call).map(|it| code::arguments(&it)).unwrap_or_default();
    all.iter().map(|it| code::on_one_line(code::of(it, &call))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written_out(library: &str) -> Vec<String> {
        let source = Source::of_library(library);
        bodies(source.named("it").next().unwrap(), &source)
    }

    #[test]
    fn each_row_and_each_listed_value_is_a_case() {
        let rows = r#"#[rstest] #[case(1, "10.0.0.1")] #[case::named(f(2, 3), "0.0.0.0")]
            fn it(#[case] mut n: u8, #[values(A, B, C)] kind: Kind, #[case] to: Ipv4Addr) { g(n) }"#;
        assert_eq!(
            written_out(rows)[1..],
            [
                r#"{ let mut n = f(2, 3); let kind = B; let to: Ipv4Addr = "0.0.0.0".parse().unwrap(); g(n) }"#,
                r#"{ let mut n = 1; let kind = C; let to: Ipv4Addr = "10.0.0.1".parse().unwrap(); g(n) }"#,
            ]
        );
        let rows = r#"#[test_case("a" => 1; "one")] #[test_case("bc"; "two")] fn it(text: &str) { g(text) }"#;
        assert_eq!(written_out(rows), [r#"{ let text = "a"; g(text) }"#, r#"{ let text = "bc"; g(text) }"#]);
    }

    #[test]
    fn a_fixture_is_called_with_its_own() {
        let fixtures = "#[fixture] fn store(#[default(3)] size: u8) -> Store {}
            #[fixture] async fn shop(store: Store) -> Shop {}";
        let test =
            "#[rstest] async fn it(#[future(awt)] shop: Shop, #[from(store)] #[with(9)] other: Store) {}";
        let expected = "{ let shop = shop(store(3)).await; let other = store(9);}";
        assert_eq!(written_out(&format!("{fixtures} {test}")), [expected]);
    }

    #[test]
    fn what_only_a_runner_can_make_gives_no_case() {
        assert_eq!(written_out("#[test] fn it() { f() }"), ["{ f() }"]);
        for test in ["#[sqlx::test] async fn it(pool: Pool) {}", "#[rstest] fn it(lost: u8) {}"] {
            assert!(written_out(test).is_empty());
        }
    }
}
