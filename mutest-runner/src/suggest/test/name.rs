//! Names a test for what it calls, what it pins, and the condition under which that holds.

use crate::search::{Change, Check, Fact, Snippet, Source, code, source::Function};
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
const UNITS: [&str; 9] = ["weeks", "days", "hours", "minutes", "seconds", "secs", "millis", "cents", "bytes"];
const LONGEST_PART: usize = 28;
const MARKS: [(char, &str); 16] = [
    ('\0', "nul"),
    ('\n', "newline"),
    ('\t', "tab"),
    (' ', "space"),
    ('"', "quote"),
    ('\'', "apostrophe"),
    ('\\', "backslash"),
    ('/', "slash"),
    ('.', "dot"),
    (',', "comma"),
    (':', "colon"),
    ('-', "dash"),
    ('+', "plus"),
    ('*', "star"),
    ('=', "equals"),
    ('#', "hash"),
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
}

impl Name {
    pub fn given(name: &str) -> Self {
        Self { call: name.into(), result: "value".into(), ..Self::default() }
    }

    /// The first of the mutants is the one that the input was chosen for.
    pub fn of(
        snippet: &Snippet,
        changes: &[Change],
        fact: Option<&Fact>,
        killed: &[&Mutant],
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
        let condition = on_first_line.find_map(|it| boundary(it));
        // A request is named for its method and its path already.
        let is_request = snippet.subject.contains("\"/");
        let changes = Vec::from_iter(changes.iter().filter(|it| !matches!(it, Change::Value(_, text, _) if is_request && (text.starts_with("\"/") || call.starts_with(&text.trim_matches('"').to_lowercase())))));
        let condition = condition.or_else(|| after(&|step| step == own)).or_else(|| circumstances(&changes));
        let condition =
            condition.or_else(|| after(&|step| !source.called_by(&format!("{step}()")).is_empty()));
        let is_vague = condition.is_none();
        let (mut call, mut result) = (call.clone(), fact.and_then(result).unwrap_or_default());
        // The name of an error says more than the arguments that brought it on.
        let given = || arguments(&snippet.subject).or_else(|| variant_in(snippet, source));
        let condition = condition.or_else(|| given().filter(|_| !result.starts_with("fails_with")));
        if call.ends_with("_fails") {
            (call, result) = (call.trim_end_matches("_fails").into(), "fails".into());
        }
        if let Some(quality) =
            call.strip_prefix("is_").filter(|_| ["is_true", "is_false"].contains(&&*result))
        {
            call = if result == "is_true" { call.clone() } else { format!("is_not_{quality}") };
            result.clear();
        }
        let limit =
            killed.first().and_then(|it| Some((it.file.clone(), it.location.start.line, sides(it)?.0)));
        Self { call, result, condition: condition.unwrap_or_default(), is_vague, limit }
    }

    /// Whether they are about the same thing, such as the two sides of one limit.
    pub fn goes_with(&self, other: &Self) -> bool {
        let is_alike = self.result == other.result
            && (self.condition == other.condition
                || self.is_vague && other.is_vague
                || self.result.starts_with("fails"));
        self.call.replace("is_not_", "is_") == other.call.replace("is_not_", "is_")
            && (self.limit.is_some() && self.limit == other.limit || is_alike && self.call == other.call)
    }

    pub fn of_all<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        let all = Vec::from_iter(all);
        let first = all.first().map(|it| (*it).clone()).unwrap_or_default();
        match &first.limit {
            _ if all.iter().all(|it| it.whole() == first.whole()) => first,
            Some((.., compared)) if all.iter().all(|it| it.limit == first.limit) => Self {
                call: first.call.replace("is_not_", "is_"),
                condition: format!("around_the_{compared}_limit"),
                ..Self::default()
            },
            _ if all.iter().all(|it| it.result == first.result) => Self { condition: String::new(), ..first },
            _ => Self { call: first.call.replace("is_not_", "is_"), ..Self::default() },
        }
    }

    pub fn whole(&self) -> String {
        self.candidates(false).next().unwrap_or_default()
    }

    /// A blind name says nothing of the result.
    pub fn candidates(&self, blind: bool) -> impl Iterator<Item = String> + use<> {
        let result = match &*self.result {
            "" if self.condition.is_empty() => "examples",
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
    let is_named_for_mutant = own == "fmt" || only_passes_on && !PLUMBING.contains(&own) && own != "new";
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

fn result(fact: &Fact) -> Option<String> {
    let is_error = fact.path.contains("err()")
        || fact.value.starts_with("Err(")
        || fact.path == ".is_ok()" && fact.value == "false";
    let is_field = |part: &&str| {
        !part.contains(['(', ')']) && part.starts_with(|it: char| it.is_alphabetic() || it == '"')
    };
    let field = fact.path.split(['.', '[', ']']).rfind(is_field).and_then(slug);
    let variant = || {
        let is_nested = !fact.value.contains('"');
        let innermost =
            fact.value.rsplit("::").next().filter(|_| is_error && is_nested).unwrap_or(&fact.value);
        slug(
            innermost
                .trim_start_matches("Err(")
                .split(['(', ')', '{'])
                .next()
                .filter(|it| it.starts_with(char::is_uppercase))?,
        )
    };
    match (&fact.check, &*fact.value) {
        (Check::Panics(_), _) => Some("panics".into()),
        _ if is_error => Some(variant().map_or("fails".into(), |it| format!("fails_with_{it}"))),
        (Check::Equals(code), _) if code.starts_with("StatusCode::") => {
            Some(format!("is_{}", slug(&code["StatusCode::".len()..])?))
        }
        (Check::Equals(_), value)
            if value == "0" || value.ends_with("(0)") && !value.starts_with(['O', 'S']) =>
        {
            Some(field.map_or("is_zero".into(), |field| format!("{field}_is_zero")))
        }
        _ if field.is_some() => field,
        (Check::Equals(code), _) if code.contains("Ordering::") => {
            Some(format!("is_{}", slug(code.rsplit("::").next()?)?))
        }
        (_, "None") => Some("is_none".into()),
        (Check::Is(false), _) if fact.path == ".is_some()" => Some("is_none".into()),
        (Check::Is(true), _) if fact.path == ".is_ok()" => Some("succeeds".into()),
        (Check::Is(answer), _) if fact.path.is_empty() => Some(format!("is_{answer}")),
        (Check::Matches(_), _) => Some(format!("is_{}", variant()?)),
        _ => fact.path.ends_with(".to_string()").then(|| "display".into()),
    }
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

/// The last variant of one of the workspace's enums that it is given.
fn variant_in(snippet: &Snippet, source: &Source) -> Option<String> {
    let code = snippet.on_one_line();
    let is_variant = |word: &code::Word| {
        word.name.starts_with(char::is_uppercase)
            && source.types.iter().any(|it| it.is_enum() && word.qualifier == Some(&it.name))
    };
    let word = code::words(&code).into_iter().rfind(is_variant)?;
    Some(format!("for_{}_{}", slug(word.name)?, slug(word.qualifier?)?))
}

/// Of a call with few.
fn arguments(subject: &str) -> Option<String> {
    let call = &subject[callee(subject)?.bytes.end..];
    let literals =
        code::literals(call).into_iter().map(|it| quote::ToTokens::to_token_stream(&it).to_string());
    let words = literals
        .map(|it| value("", &it, ""))
        .collect::<Option<Vec<_>>>()
        .filter(|all| (1..=2).contains(&all.len()))?;
    Some(format!("for_{}", words.join("_and_")))
}

fn circumstances(changes: &[&Change]) -> Option<String> {
    let (mut values, mut calls) = (Vec::new(), Vec::<String>::new());
    for change in changes {
        match change {
            Change::Value(label, code, old) => {
                values.extend(value(label, code, old).filter(|it| it.contains(char::is_alphabetic)))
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

/// Such as `quantity_10`, `empty_name` or `silver_tier`.
fn value(label: &str, text: &str, old: &str) -> Option<String> {
    let label = slug(label)
        .filter(|it| it.len() > 1 && !["value", "other", "input", "given", "rhs"].contains(&&**it));
    let before = |word: &str, or: &str| {
        Some(format!("{word}_{}", label.as_deref().unwrap_or(or)).trim_end_matches('_').to_owned())
    };
    let after = |word: &str| Some(label.iter().map(|it| format!("{it}_")).collect::<String>() + word);
    let inner = text.trim_start_matches("Some(").trim_start_matches('&');
    let variant = inner
        .split(['(', ')', ' '])
        .next()?
        .rsplit("::")
        .next()
        .filter(|it| it.starts_with(char::is_uppercase));
    let literals = code::literals(inner);
    match (variant, &literals[..]) {
        (Some("None"), _) => before("no", "value"),
        (Some("MAX"), _) => before("largest", "number"),
        (Some("MIN"), _) => before("smallest", "number"),
        (Some(variant), _) => before(&slug(variant)?, ""),
        _ if inner.ends_with("[]") || inner.ends_with("; 0]") || inner.ends_with("::new()") => {
            before("empty", "list")
        }
        _ if inner == "true" => label,
        _ if inner == "false" => label.map(|it| format!("not_{it}")),
        (_, [syn::Lit::Int(_) | syn::Lit::Float(_)]) if inner.contains('-') => before("negative", "number"),
        (_, [syn::Lit::Int(number)]) if number.base10_digits().len() > 6 => before("large", "number"),
        (_, [syn::Lit::Int(_)]) if label.is_none() && text.contains('(') => None,
        (_, [syn::Lit::Int(number)]) if label.as_deref().is_some_and(|it| UNITS.contains(&it)) => {
            before(number.base10_digits(), "")
        }
        (_, [syn::Lit::Int(number)]) => after(number.base10_digits()),
        (_, [syn::Lit::Float(number)]) => after(&slug(number.base10_digits().trim_end_matches(".0"))?),
        (_, [syn::Lit::Char(letter)]) => after(MARKS.iter().find(|(mark, _)| *mark == letter.value())?.1),
        (_, [syn::Lit::Str(text)]) if text.value().is_empty() => before("empty", "text"),
        (_, [syn::Lit::Str(text)]) if !text.value().is_ascii() => before("non_ascii", "text"),
        (_, [syn::Lit::Str(text)]) => {
            let (text, is_new) = (text.value(), |mark: char| !old.trim_matches('"').contains(mark));
            match Vec::from_iter(MARKS.iter().filter(|(mark, _)| text.contains(*mark) && is_new(*mark)))[..] {
                [(_, mark)] => Some(format!("{}_with_{mark}", label.unwrap_or("text".into()))),
                [] if text.chars().all(char::is_alphabetic) && text.len() > 1 => {
                    after(&slug(&text).filter(|it| it.len() <= 12)?)
                }
                _ => None,
            }
        }
        (_, []) => after(&slug(inner.strip_suffix("()")?)?),
        _ => None,
    }
}

/// Lower-case words between underscores, if they are few.
fn slug(text: &str) -> Option<String> {
    let mut spaced = String::new();
    for letter in text.chars() {
        spaced.extend(
            (letter.is_uppercase() && spaced.ends_with(|it: char| it.is_lowercase() || it.is_numeric()))
                .then_some(' '),
        );
        spaced.push(letter);
    }
    let words = spaced.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug = Vec::from_iter(words).join("_").to_lowercase();
    (text.is_ascii() && !text.contains('\\') && (1..=LONGEST_PART).contains(&slug.len())).then_some(slug)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_what_sets_the_input_apart() {
        let value = |label: &str, code: &str| Change::Value(label.into(), code.into(), String::new());
        let call = |code: &str| Change::AddedCall(code.into());
        for (changes, expected) in [
            (vec![value("tier", "Tier::Silver")], "for_silver_tier"),
            (vec![value("country", "\"FR\""), value("quantity", "10")], "for_country_fr_and_quantity_10"),
            (vec![value("coupon", "Some(&Coupon::Fixed { cents: 1 })")], "for_fixed_coupon"),
            (vec![value("name", "\"\"")], "for_empty_name"),
            (vec![call("shop.place(a()).await.unwrap();"), call("shop.place(b());")], "after_repeated_place"),
        ] {
            assert_eq!(circumstances(&Vec::from_iter(&changes)).unwrap(), expected);
        }
    }
}
