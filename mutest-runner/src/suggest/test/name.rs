//! Names a test for what it calls, what it pins, and the condition under which that holds.

use super::words::{LONGEST_PART, gist, result, slug, value};
use crate::search::{Change, Fact, Snippet, Source, code, source::Function};
use mutest_core::mutant::{Mutant, Watch};

/// What is called to get at a result, and says nothing of the behaviour.
const PLUMBING: [&str; 21] = [
    "unwrap",
    "expect",
    "unwrap_err",
    "expect_err",
    "err",
    "ok",
    "Some",
    "Ok",
    "to_string",
    "to_owned",
    "collect",
    "into",
    "into_iter",
    "clone",
    "format",
    "vec",
    "as_str",
    "as_ref",
    "as_deref",
    "map",
    "cloned",
];

#[derive(Clone, Default)]
pub struct Name {
    call: String,
    /// Such as `fails` or `total`.
    result: String,
    /// Such as `when_quantity_is_10`.
    condition: String,
    /// The condition says little, so that tests with others may join it.
    is_vague: bool,
    /// The place of the comparison whose mutant it is for, and what that compares.
    limit: Option<(String, u32, String)>,
    /// What its inputs are cases of: the type whose code holds the mutant.
    topic: String,
    /// What it shares with one-line calls that differ only in the function, such as `kb(1)` and `mb(1)`.
    family: Option<String>,
}

impl Name {
    pub fn given(name: &str) -> Self {
        Self { call: name.into(), result: "value".into(), ..Self::default() }
    }

    /// The first of the mutants is the one that the input was chosen for. It may show in an earlier step.
    pub fn of(
        snippet: &Snippet,
        changes: &[Change],
        fact: Option<&Fact>,
        killed: &[&Mutant],
        shows_in_subject: bool,
        source: &Source,
    ) -> Self {
        let lead = killed.first().map_or("", |it| &it.function);
        let (own, call) = (lead.rsplit("::").next().unwrap_or_default(), call(snippet, source, lead));
        let mut on_first_line =
            killed.iter().filter(|it| it.location.start.line == killed[0].location.start.line);
        let steps =
            snippet.setup.iter().filter(|it| !it.code.starts_with("let ") || it.code.contains(".await"));
        let steps = Vec::from_iter(steps.filter_map(|it| {
            callee(
                it.code.split_once("{ ").filter(|_| it.code.starts_with("for ")).map_or(&*it.code, |it| it.1),
            )
        }));
        let after = |is_it: &dyn Fn(&str) -> bool| {
            let step = steps.iter().rfind(|it| it.is_member && !call.ends_with(it.name) && is_it(it.name))?;
            Some(format!("after_{}", slug(step.name)?))
        };
        let line = killed.first().map(|it| lines_at(it, source)).unwrap_or_default();
        let condition = on_first_line.find_map(|it| boundary(it)).filter(|_| shows_in_subject);
        let condition = condition
            .or_else(|| variant_in(snippet, source, |variant| line.contains(&format!("::{variant}"))));
        // A request is named for its method and its path already.
        let is_request = snippet.subject.contains("\"/");
        let changes = Vec::from_iter(changes.iter().filter(|it| !matches!(it, Change::Value(_, text) if is_request && (text.starts_with("\"/") || call.starts_with(&text.trim_matches('"').to_lowercase())))));
        let condition =
            condition.or_else(|| after(&|step| step == own)).or_else(|| circumstances(&changes, &line));
        let condition =
            condition.or_else(|| after(&|step| !source.called_by(&format!("{step}()")).is_empty()));
        let is_vague = condition.is_none();
        // A field is the result, whether the subject or the assertion picks it.
        let field = snippet.subject.rsplit_once('.').filter(|_| code::is_place(&snippet.subject));
        let from_call = |fact: &Fact| match field {
            Some((_, field)) => Fact { path: format!(".{field}{}", fact.path), ..fact.clone() },
            None if snippet.subject.contains(".unwrap_err()") => {
                Fact { path: format!(".unwrap_err(){}", fact.path), ..fact.clone() }
            }
            None => fact.clone(),
        };
        let (mut call, mut result) =
            (call.clone(), fact.and_then(|it| result(&from_call(it))).unwrap_or_default());
        // The name of an error says more than the arguments that brought it on.
        let given = || arguments(snippet, &line).or_else(|| variant_in(snippet, source, |_| true));
        let condition = condition.or_else(|| given().filter(|_| !result.starts_with("fails_with")));
        // A private function that is named for one of the call's cases tells which it is about.
        if own.starts_with(&format!("{call}_"))
            && !own.ends_with("_impl")
            && source.named(own).all(|it| !it.is_public)
        {
            call = own.into();
        }
        if let Ok(syn::Expr::Binary(_)) = syn::parse_str(&snippet.subject)
            && result.starts_with("is_")
            && fact.is_some_and(|it| it.path.is_empty() && ["true", "false"].contains(&&*it.value))
        {
            result = if snippet.subject.contains(['<', '>']) { "ordering" } else { "equality" }.into();
        }
        if result.is_empty() && snippet.subject.starts_with("format!(\"{:") {
            result = "heeds_its_format".into();
        }
        if result == "display" && fact.is_some_and(|it| snippet.on_one_line().contains(&it.value)) {
            result = "round_trips".into();
        }
        if call.ends_with("_fails") {
            call = call.trim_end_matches("_fails").into();
            result =
                fact.and_then(|it| gist(&it.value)).map_or("fails".into(), |it| format!("fails_with_{it}"));
        }
        if let Some(quality) =
            call.strip_prefix("is_").filter(|_| ["is_true", "is_false"].contains(&&*result))
        {
            call = if result == "is_true" { call.clone() } else { format!("is_not_{quality}") };
            result.clear();
        }
        let limit =
            killed.first().and_then(|it| Some((it.file.clone(), it.location.start.line, sides(it)?.0)));
        let owner =
            lead.split(|it: char| !it.is_alphanumeric()).find(|it| it.starts_with(char::is_uppercase));
        let owner = owner.filter(|name| source.types.iter().any(|it| it.name == *name && it.is_enum()));
        let topic = owner.and_then(slug).filter(|it| !call.contains(it)).unwrap_or("input".into());
        let only_call = callee(&snippet.subject).filter(|it| snippet.setup.is_empty() && it.name == own);
        let family = only_call.map(|it| code::edited(&snippet.subject, vec![(it.bytes, String::new())]));
        Self { call, result, condition: condition.unwrap_or_default(), is_vague, limit, topic, family }
    }

    /// Whether they are about the same thing, such as the two sides of one limit.
    pub fn goes_with(&self, other: &Self) -> bool {
        let is_alike = self.result == other.result
            && (self.condition == other.condition
                || self.is_vague && other.is_vague
                || self.result.starts_with("fails"));
        let is_same_call = self.call.replace("is_not_", "is_") == other.call.replace("is_not_", "is_");
        let is_same_limit = is_same_call && self.limit.is_some() && self.limit == other.limit;
        let is_sibling = self.family.is_some() && self.family == other.family && self.result == other.result;
        is_same_limit || is_alike && self.call == other.call || is_sibling
    }

    pub fn of_all<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        let all = Vec::from_iter(all);
        let first = all.first().map(|it| (*it).clone()).unwrap_or_default();
        match &first.limit {
            _ if all.iter().all(|it| it.whole() == first.whole()) => first,
            _ if let Some(last) = all.iter().rfind(|it| it.call != first.call && it.family.is_some()) => {
                let own = last.call.rsplit('_').next().unwrap_or_default();
                Self { call: format!("{}_to_{own}", first.call), ..first }
            }
            Some((.., compared)) if all.iter().all(|it| it.limit == first.limit) => Self {
                call: first.call.replace("is_not_", "is_"),
                condition: format!("around_the_{compared}_limit"),
                ..Self::default()
            },
            _ if all.iter().all(|it| it.result == first.result) => Self { condition: String::new(), ..first },
            _ => Self { call: first.call.replace("is_not_", "is_"), topic: first.topic, ..Self::default() },
        }
    }

    pub fn whole(&self) -> String {
        self.candidates(false).next().unwrap_or_default()
    }

    /// A blind name says nothing of the result.
    pub fn candidates(&self, blind: bool) -> impl Iterator<Item = String> + use<> {
        let result = match &*self.result {
            "" if self.condition.is_empty() => &format!("with_other_{}s", self.topic.trim_end_matches('s')),
            _ if blind && self.condition.is_empty() => "is_as_specified",
            _ if blind => "",
            result => result,
        };
        let call = if blind { self.call.replacen("is_not_", "is_", 1) } else { self.call.clone() };
        let name = Vec::from_iter([&call, result, &self.condition].into_iter().filter(|it| !it.is_empty()))
            .join("_");
        [name.clone()].into_iter().chain((2..).map(move |number| format!("{name}_case_{number}")))
    }
}

/// The call that gives the subject. A helper that sends requests goes by the request, and what no call
/// names by the mutant's function.
fn call(snippet: &Snippet, source: &Source, function: &str) -> String {
    let (owner, own) = function.rsplit_once("::").unwrap_or(("", function));
    let owner = owner
        .split(|it: char| !it.is_alphanumeric())
        .find(|it| it.starts_with(char::is_uppercase))
        .unwrap_or_default();
    let names = code::free_names(&snippet.subject);
    let steps =
        snippet.setup.iter().rev().map(|it| &it.code).filter(|it| !code::free_names(it).is_disjoint(&names));
    // A newtype's getter says no more than `unwrap` does.
    let is_getter = |name: &str| {
        name != own && source.named(name).any(|it| it.body.split_whitespace().eq(["{", "self.0", "}"]))
    };
    let mut texts = [&snippet.subject].into_iter().chain(steps);
    let named = texts.find_map(|text| Some((text, last_call(text, |name| !is_getter(name))?)));
    let calls_own = |helper: &Function| code::words(&helper.body).iter().any(|it| it.name == own);
    let only_passes_on = named
        .as_ref()
        .is_some_and(|(_, word)| source.named(word.name).any(|it| it.scope.test_only && calls_own(it)));
    let formats = named.as_ref().is_some_and(|(_, word)| word.name.starts_with("format_"));
    let is_named_for_mutant = own == "fmt" && !formats && !snippet.on_one_line().contains("_err(")
        || only_passes_on && !PLUMBING.contains(&own) && own != "new";
    let words = named.filter(|_| !is_named_for_mutant).and_then(|(text, word)| {
        let (rest, namesakes) = (&text[word.bytes.end..], Vec::from_iter(source.named(word.name)));
        if !namesakes.is_empty() && namesakes.iter().all(|it| it.scope.test_only) {
            let texts = rest.split('{').next()?.split('"').skip(1).step_by(2).take(2);
            let request =
                rest.contains("\"/").then(|| Vec::from_iter(texts).join(" ").replace(char::is_numeric, ""));
            return request.or_else(|| {
                Some(word.name.replace("_err", " fails"))
                    .filter(|_| word.name.len() > 4 || !rest.starts_with("(&"))
            });
        }
        Some(match (word.name, rest.strip_prefix("::<")) {
            ("parse", Some(made)) => format!("{} from_str", made.split('>').next()?.rsplit("::").next()?),
            ("new" | "from" | "default" | "parse", _) => {
                format!("{} {}", word.qualifier.unwrap_or_default(), word.name)
            }
            (name, _) if name == own && namesakes.len() > 1 && !namesakes[0].is_async() => {
                format!("{owner} {name}")
            }
            (name, _)
                if name.starts_with(char::is_uppercase)
                    || namesakes.is_empty() && !own.is_empty() && own != "main" =>
            {
                return None;
            }
            (name, _) => name.into(),
        })
    });
    let words = words.unwrap_or_else(|| if own == "fmt" { owner.into() } else { own.into() });
    slug(&words).or_else(|| slug(words.rsplit(' ').next()?)).unwrap_or(own.to_lowercase().replace("r#", ""))
}

/// For a variable that holds what the subject gives, or what it has in its `Ok`.
pub fn of_value(snippet: &Snippet, source: &Source) -> String {
    let is_whole = !["to_string()", "collect", "format!"].iter().any(|it| snippet.subject.contains(it));
    let result = callee(&snippet.subject)
        .filter(|_| is_whole)
        .and_then(|it| source.named(it.name).next())
        .map(|it| it.result());
    let inner = result.map(|it| if ["Result", "Option"].contains(&&*it.name) { it.argument(0) } else { it });
    let name =
        inner.filter(|it| source.types.iter().any(|own| own.name == it.name)).and_then(|it| slug(&it.name));
    let code = snippet.on_one_line();
    let is_free = |name: &String| {
        !code::words(&code).iter().any(|it| it.name == name) && syn::parse_str::<syn::Ident>(name).is_ok()
    };
    name.filter(is_free).unwrap_or("result".into())
}

/// The last function that is called outside any argument.
fn callee(code: &str) -> Option<code::Word<'_>> {
    last_call(code, |_| true)
}

fn last_call(code: &str, counts: impl Fn(&str) -> bool) -> Option<code::Word<'_>> {
    let is_call = |word: &code::Word| {
        ["(", "::<"].iter().any(|it| code[word.bytes.end..].starts_with(it)) && !PLUMBING.contains(&word.name)
    };
    let depth = |word: &code::Word| {
        let before = &code[..word.bytes.start];
        before.matches('(').count().saturating_sub(before.matches(')').count())
    };
    code::words(code).into_iter().rev().filter(|word| is_call(word) && counts(word.name)).min_by_key(depth)
}

/// An input can tell `<` from `<=` only where the sides are equal.
fn boundary(mutant: &Mutant) -> Option<String> {
    let pairs = ["`<` with `<=`", "`<=` with `<`", "`>` with `>=`", "`>=` with `>`"];
    let (left, right) = sides(mutant).filter(|_| pairs.iter().any(|it| mutant.description.contains(it)))?;
    Some(format!("when_{left}_{}_{right}", if right.starts_with(char::is_numeric) { "is" } else { "equals" }))
}

/// Of a comparison, in words.
fn sides(mutant: &Mutant) -> Option<(String, String)> {
    let Watch::Comparison { left, right, .. } = &mutant.switching.watch else { return None };
    let side = |side: &str| {
        let words =
            Vec::from_iter(code::words(side).into_iter().map(|it| it.name).filter(|it| *it != "self"));
        let is_number = |it: &str| it.replace('_', "").parse::<f64>().is_ok();
        match (&words[..], side.strip_suffix(')').and_then(|it| it.rsplit_once('('))) {
            ([], _) if is_number(side) => slug(side),
            _ if side.contains(' ') => None,
            ([.., unit], Some((_, amount))) if is_number(amount) => {
                slug(&format!("{amount} {}", if unit.ends_with('s') { unit } else { "" }))
            }
            ([.., owner, last @ ("len" | "count")], _) => slug(&format!("{owner} {last}")),
            ([.., last], _) => slug(last).filter(|it| it.len() > 2),
            _ => None,
        }
    };
    side(left).zip(side(right))
}

/// The mutant's line and the one before it, which often holds its arm or its condition.
fn lines_at(mutant: &Mutant, source: &Source) -> String {
    let lines = source.text_of(&mutant.file).unwrap_or_default().lines();
    let own = Vec::from_iter(lines.take(mutant.location.start.line as usize));
    let is_arm = own.last().is_some_and(|line| line.contains("=>"));
    own[own.len().saturating_sub(if is_arm { 1 } else { 2 })..].concat()
}

/// The last variant of one of the workspace's enums that it is given.
fn variant_in(snippet: &Snippet, source: &Source, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
    let code = snippet.on_one_line();
    let is_variant = |word: &code::Word| {
        word.name.starts_with(char::is_uppercase)
            && is_wanted(word.name)
            && source.types.iter().any(|it| it.is_enum() && word.qualifier == Some(&it.name))
    };
    let word = code::words(&code).into_iter().rfind(is_variant)?;
    let kind = word.qualifier.filter(|it| !it.ends_with("Error")).and_then(slug);
    Some(format!("for_{}", Vec::from_iter([slug(word.name)?].into_iter().chain(kind)).join("_")))
}

/// Of a call with few.
fn arguments(snippet: &Snippet, line: &str) -> Option<String> {
    let steps = snippet.setup.iter().map(|it| &it.code).filter(|it| it.starts_with("let "));
    let call = &(String::from_iter(steps.map(String::as_str)) + snippet.subject.trim_end_matches(".0"));
    let literals =
        code::literals(call).into_iter().map(|it| quote::ToTokens::to_token_stream(&it).to_string());
    let words = literals
        .map(|it| value("", &it, line))
        .collect::<Option<Vec<_>>>()
        .filter(|all| (1..=2).contains(&all.len()))?;
    Some(format!("for_{}", words.join("_and_")))
}

fn circumstances(changes: &[&Change], line: &str) -> Option<String> {
    let (mut values, mut calls) = (Vec::new(), Vec::<String>::new());
    for change in changes {
        match change {
            Change::Value(label, code) => {
                values.extend(value(label, code, line).filter(|it| it.contains(char::is_alphabetic)))
            }
            Change::MoreItems => values.push("several_items".into()),
            // A helper that sends any request is told which by a text.
            Change::AddedCall(code) => calls.extend(callee(code).and_then(|it| {
                let method = code.split('"').nth(1).filter(|_| code.contains("\"/"));
                slug(method.unwrap_or(it.name))
            })),
        }
    }
    values.dedup();
    let is_repeated = calls.len() > 1 && calls.iter().all(|it| *it == calls[0]);
    calls.dedup();
    let fitting = if values.iter().take(2).map(String::len).sum::<usize>() <= LONGEST_PART { 2 } else { 1 };
    let values = Some(values[..fitting.min(values.len())].join("_and_")).filter(|it| !it.is_empty());
    let calls = Some(calls[calls.len().saturating_sub(2)..].join("_and_")).filter(|it| !it.is_empty());
    let calls = calls.map(|it| format!("after_{}{it}", if is_repeated { "repeated_" } else { "" }));
    Some(Vec::from_iter(values.map(|it| format!("for_{it}")).into_iter().chain(calls)).join("_"))
        .filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use mutest_core::instrument::{Facts, Options, instrument};

    fn name_for(subject: &str, function: &str) -> Name {
        let (text, facts) = (format!("pub fn {function}(n: u64) -> u64 {{ n }}"), Facts::default());
        let source = Source::of_library(&text);
        let mutant =
            instrument(&text, &Options::new("src/lib.rs", "s", &facts)).unwrap().catalog.mutants.remove(0);
        let snippet = Snippet { subject: subject.into(), ..Snippet::default() };
        Name::of(&snippet, &[], None, &[&mutant], true, &source)
    }

    #[test]
    fn calls_that_differ_only_in_the_function_share_a_test() {
        let [kilo, mega, other] =
            [("kb(1)", "kb"), ("mb(1)", "mb"), ("mb(2)", "mb")].map(|(code, own)| name_for(code, own));
        assert!(kilo.goes_with(&mega) && !kilo.goes_with(&other));
        assert_eq!(Name::of_all([&kilo, &mega].into_iter()).whole(), "kb_to_mb_for_1");
    }

    #[test]
    fn a_name_tells_what_sets_the_input_apart() {
        let value = |label: &str, code: &str| Change::Value(label.into(), code.into());
        let call = |code: &str| Change::AddedCall(code.into());
        for (changes, expected) in [
            (vec![value("tier", "Tier::Silver")], "for_silver_tier"),
            (vec![value("country", "\"FR\""), value("quantity", "10")], "for_country_fr_and_quantity_10"),
            (vec![value("coupon", "Some(&Coupon::Fixed { cents: 1 })")], "for_fixed_coupon"),
            (vec![value("name", "\"\"")], "for_empty_name"),
            (vec![call("shop.place(a()).await.unwrap();"), call("shop.place(b());")], "after_repeated_place"),
        ] {
            assert_eq!(circumstances(&Vec::from_iter(&changes), "").unwrap(), expected);
        }
    }
}
