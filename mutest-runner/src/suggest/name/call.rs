//! The part of a name that tells what is called.

use super::{
    Subject,
    result::{asks_error, runs_program},
    words::slug,
};
use crate::search::{
    Snippet, Source, Statement, TIME_TAKEN,
    code::{self, Word},
    source::Function,
    watched_method,
};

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
/// At the end of a private function's name, they tell how it is built and not what it does.
const FILLERS: [&str; 7] = ["impl", "inner", "internal", "helper", "slow", "fast", "iter"];
/// They say little without their type.
const VAGUE: [&str; 8] = ["after", "before", "on", "at", "check", "build", "apply", "run"];
const COMPARISONS: [&str; 6] = ["cmp", " eq", " lt", " le", " gt", " ge"];
const METHODS_OF_HTTP: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];
/// A function with more lines is worth a test of its own.
const MOST_LINES_OF_A_SIBLING: u32 = 3;

/// The function that holds the mutant.
struct Mutated<'a> {
    /// Its type, which a free function lacks.
    owner: &'a str,
    name: &'a str,
    is_of_trait: bool,
}

impl<'a> Mutated<'a> {
    fn of(subject: &Subject<'a>) -> Self {
        let path = subject.killed.first().map_or("", |it| &it.function);
        let (owner, name) = path.rsplit_once("::").unwrap_or(("", path));
        // In `<u64 as Add<Unit>>`, the trait's argument is the type that matters.
        let (written, argument) = match owner.split_once(" as ") {
            Some((written, implemented)) => (written, implemented.split_once('<').map_or("", |it| it.1)),
            None => (owner, ""),
        };
        let mut words =
            [written, argument].into_iter().flat_map(|it| it.split(|it: char| !it.is_alphanumeric()));
        let is_of_trait = owner.contains(" as ");
        Self {
            owner: words.find(|it| it.starts_with(char::is_uppercase)).unwrap_or_default(),
            name,
            is_of_trait,
        }
    }

    /// It is private, and named for one of the cases of this call, as `matches_caret` is.
    fn is_case_of(&self, call: &str, source: &Source) -> bool {
        let case = self.name.strip_prefix(&format!("{call}_"));
        case.is_some_and(|it| !it.contains('_') && !FILLERS.contains(&it))
            && source.named(self.name).all(|it| !it.is_public)
    }
}

/// The call that gives the subject, or else the mutant's function.
pub fn name(subject: &Subject) -> String {
    if subject.facts.iter().any(|fact| runs_program(subject.snippet, fact)) {
        return "cli".into();
    }
    if let Some(getter) = callee(&subject.snippet.subject).filter(|_| asks_error(subject.snippet)) {
        return format!("error_{}", getter.name);
    }
    let mutated = Mutated::of(subject);
    if let Some(method) = watched_method(subject.snippet) {
        return format!("{}_calls_{method}", mutated.name.replace("r#", ""));
    }
    if subject.snippet.subject == TIME_TAKEN {
        return format!("{}_waits", mutated.name.replace("r#", ""));
    }
    let own = match mutated.name {
        "fmt" if subject.snippet.subject.contains(".to_string())") => format!("{} round trip", mutated.owner),
        "fmt" => mutated.owner.into(),
        name if mutated.is_of_trait => format!("{} {name}", mutated.owner),
        name if !mutated.owner.is_empty() && subject.source.named(name).all(|it| !it.is_public) => {
            mutated.owner.into()
        }
        name => name.replace("r#", ""),
    };
    // Before a getter, an operator may only prepare a value.
    let is_last = code::is_binary(&subject.snippet.subject);
    let words = match operation(&subject.snippet.subject) {
        Some(operation) if !mutated.owner.is_empty() && (is_last || operation == mutated.name) => {
            format!("{} {operation}", mutated.owner)
        }
        // The last call of a test of these only checks what they gave.
        _ if mutated.is_of_trait && ["hash", "size_hint"].contains(&mutated.name) => own,
        _ => written_call(subject, &mutated).unwrap_or(own),
    };
    let compares = COMPARISONS.iter().any(|it| words.ends_with(it)) && !mutated.owner.is_empty();
    let words = if compares { mutated.owner } else { &words };
    let without_owner = || slug(words.split_once(' ')?.1);
    let last_word = || words.rsplit(' ').next().unwrap_or_default().to_lowercase();
    let call = slug(words).or_else(without_owner).unwrap_or_else(last_word);
    let call = if call.is_empty() { mutated.name.to_lowercase() } else { call };
    if mutated.is_case_of(&call, subject.source) { mutated.name.into() } else { call }
}

/// The method behind the operator that gives a value, or what the value's getters are called on.
pub fn operation(code: &str) -> Option<&'static str> {
    let mut value = syn::parse_str(code).ok()?;
    let sides = loop {
        value = match value {
            syn::Expr::Binary(sides) => break sides,
            syn::Expr::Paren(inner) => *inner.expr,
            syn::Expr::MethodCall(call) if call.args.is_empty() => *call.receiver,
            _ => return None,
        }
    };
    Some(match sides.op {
        syn::BinOp::Add(_) => "add",
        syn::BinOp::Sub(_) => "sub",
        syn::BinOp::Mul(_) => "mul",
        syn::BinOp::Div(_) => "div",
        syn::BinOp::BitAnd(_) => "bitand",
        syn::BinOp::BitOr(_) => "bitor",
        syn::BinOp::BitXor(_) => "bitxor",
        _ => return None,
    })
}

/// Such as `with_sqlite_repo`, if the test itself makes the mutant's type, and reaches it through a trait.
pub fn backend(subject: &Subject, call: &str) -> Option<String> {
    let (mutated, Subject { snippet, source, .. }) = (Mutated::of(subject), subject);
    let is_made = snippet.setup.iter().any(|it| it.code.contains(&format!("{}::", mutated.owner)));
    let methods = source.functions.iter().filter(|it| it.owner_name().as_deref() == Some(mutated.owner));
    let has_rival = |name: &String| source.implementations.iter().filter(|it| it.name == *name).count() > 1;
    let mut traits = methods.filter_map(Function::trait_name).filter(has_rival);
    let has_own_trait = traits.any(|name| source.types.iter().any(|it| it.name == name));
    let is_called = callee(&snippet.subject).is_some_and(|it| it.name == mutated.name);
    let is_backend = mutated.is_of_trait && is_made && has_own_trait && !is_called;
    let owner = slug(mutated.owner).filter(|it| is_backend && !call.contains(it))?;
    Some(format!("with_{owner}"))
}

/// The method that gave the variable on which `word` is called.
fn origin_of_receiver<'a>(snippet: &'a Snippet, text: &str, word: &Word) -> Option<&'a str> {
    let receiver = text[..word.bytes.start].strip_suffix('.')?;
    let defines = |it: &&Statement| {
        ["let ", "let mut "].iter().any(|start| it.code.starts_with(&format!("{start}{receiver} =")))
    };
    let maker = snippet.setup.iter().rfind(defines).and_then(|it| callee(&it.code))?;
    (maker.is_member && !maker.name.ends_with("iter")).then_some(maker.name)
}

fn written_call(Subject { snippet, source, .. }: &Subject, mutated: &Mutated) -> Option<String> {
    let names = code::free_names(&snippet.subject);
    let steps = snippet.setup.iter().rev().map(|it| &it.code);
    let steps = steps.filter(|it| !code::free_names(it).is_disjoint(&names));
    // A getter of a newtype, or of a call's result, says no more than `unwrap` does.
    let is_getter = |name: &str| {
        let mut fields = source.named(name).filter_map(Function::given_field);
        name != mutated.name && fields.any(|it| it == "0" || snippet.subject.contains(&format!(").{name}(")))
    };
    let mut texts = [&snippet.subject].into_iter().chain(steps);
    let (text, word) = texts.find_map(|text| Some((text, last_call(text, |name| !is_getter(name))?)))?;
    // A constructor only gives the value that an operator or a trait then works on.
    let is_aside = *text != snippet.subject || code::is_binary(text);
    let made = word.qualifier.filter(|it| it.starts_with(char::is_uppercase));
    if let Some(made) = made.filter(|_| is_aside && word.name != mutated.name && !mutated.is_of_trait) {
        return Some(made.into());
    }
    let only_prints =
        mutated.name == "fmt" && !word.name.starts_with("format_") && !word.name.ends_with("_err");
    let only_collects = mutated.name == "from_iter" && snippet.subject.contains(".collect");
    if only_prints || only_collects || is_aside && word.qualifier.is_some() && mutated.is_of_trait {
        return None;
    }
    let (rest, namesakes) = (&text[word.bytes.end..], Vec::from_iter(source.named(word.name)));
    if !namesakes.is_empty() && namesakes.iter().all(|it| it.scope.test_only) {
        return request(rest, snippet).or_else(|| helper_call(word.name, rest, &namesakes, mutated));
    }
    let is_ambiguous = namesakes.iter().filter(|it| !it.scope.test_only && !it.is_async()).count() > 1;
    let is_foreign = namesakes.is_empty() && !["", "main"].contains(&mutated.name);
    match (word.name, rest.strip_prefix("::<")) {
        ("parse", Some(made)) => Some(format!("{} from_str", made.split('>').next()?.rsplit("::").next()?)),
        ("default", _) if word.qualifier == Some("Default") => None,
        ("new" | "from" | "default" | "parse", _) => {
            Some(format!("{} {}", word.qualifier.unwrap_or_default(), word.name))
        }
        (name @ ("next" | "next_back"), _) if let Some(origin) = origin_of_receiver(snippet, text, &word) => {
            Some(format!("{origin} {name}"))
        }
        // The last of a builder's calls is no more the subject than the others.
        _ if namesakes.iter().any(|it| it.consumes_receiver() && it.result().name == mutated.owner)
            && text.contains(&format!(".{}(", mutated.name)) =>
        {
            Some(mutated.name.into())
        }
        (name, _) if name == mutated.name && (is_ambiguous || VAGUE.contains(&name)) => {
            Some(format!("{} {name}", origin_of_receiver(snippet, text, &word).unwrap_or(mutated.owner)))
        }
        (name, _) if name.starts_with(char::is_uppercase) || is_foreign => None,
        (name, _)
            if name != mutated.name
                && let Some(fake) = fake_behind(text, &word) =>
        {
            Some(format!("{fake} {name}"))
        }
        (name, _) => Some(name.into()),
    }
}

/// The `mailer` of `world.mailer.sent()`, since what a fake has noted says little without it.
fn fake_behind<'a>(text: &'a str, getter: &Word) -> Option<&'a str> {
    let (fixture, field) = text[..getter.bytes.start].strip_suffix('.')?.split_once('.')?;
    let field = field.trim_end_matches("()");
    let is_name = |code: &str| code.chars().all(|it| it.is_alphanumeric() || it == '_');
    let only_looks = text[getter.bytes.end..].starts_with("()") && !text.contains(".await");
    (is_name(fixture) && is_name(field) && only_looks && !field.contains(getter.name)).then_some(field)
}

/// The method of HTTP that a call names.
pub fn method_of_request(call: &str) -> Option<&'static str> {
    METHODS_OF_HTTP
        .into_iter()
        .find(|it| call.contains(&format!("\"{it}\"")) || call.contains(&format!("Method::{it}")))
}

/// What a helper sends with these arguments. The route may be in a variable.
fn request(arguments: &str, snippet: &Snippet) -> Option<String> {
    if arguments.contains("\"/") {
        let texts = arguments.split('{').next()?.split('"').skip(1).step_by(2).take(2);
        return Some(Vec::from_iter(texts).join(" ").replace(char::is_numeric, ""));
    }
    let mut definitions = snippet.setup.iter().rev().filter(|it| it.code.starts_with("let "));
    let route = definitions.find_map(|it| it.code.split_once("\"/")?.1.split('"').next()?.rsplit('/').next());
    let route = route.filter(|it| it.chars().all(char::is_alphabetic)).unwrap_or("request");
    Some(format!("{} {route}", method_of_request(arguments)?))
}

/// One that passes its arguments on goes by what it calls.
fn helper_call(name: &str, rest: &str, helpers: &[&Function], mutated: &Mutated) -> Option<String> {
    let calls_mutated = |it: &&Function| {
        // What comes before its result only sets the call up.
        let result = it.body.rsplit(';').find(|it| it.contains('(')).unwrap_or_default();
        result.split(|it: char| !it.is_alphanumeric() && it != '_').any(|it| it == mutated.name)
    };
    let only_passes_on =
        helpers.iter().any(calls_mutated) && !PLUMBING.contains(&mutated.name) && mutated.name != "new";
    let says_nothing = name.len() <= 2 || name.len() <= 4 && rest.starts_with("(&");
    (!only_passes_on && !says_nothing).then(|| name.trim_end_matches("_err").into())
}

/// The type and the signature of the function that the test calls, if that is small.
pub fn family(Subject { snippet, source, .. }: &Subject) -> Option<String> {
    let called = callee(&snippet.subject)?;
    let is_it = |it: &&Function| match it.signature.receiver() {
        Some(_) => called.is_member,
        None => !called.is_member && it.owner_name().as_deref() == called.qualifier,
    };
    let function = source.named(called.name).filter(|it| !it.scope.test_only).find(is_it)?;
    let is_small = function.lines.end() - function.lines.start() < MOST_LINES_OF_A_SIBLING;
    // Conversions are alike, whatever each gives.
    let conversion = ["to_", "as_", "into_"].into_iter().find(|it| function.name.starts_with(it));
    let result = conversion.map_or(function.result().to_string(), String::from);
    let signature = (function.owner_name(), function.signature.inputs.len(), result);
    (is_small && function.name != "new").then(|| format!("{signature:?}"))
}

/// Such as `as_kb_through_eb`.
pub fn range(first: &str, last: &str, count: usize) -> String {
    let endings = first.match_indices('_').map(|(at, _)| &first[at..]);
    if let Some(method) = endings.into_iter().find(|it| last.ends_with(it)).filter(|_| count > 2) {
        return format!("{}_of_each_kind", &method[1..]);
    }
    let shared = first.rsplit_once('_').map_or(String::new(), |(start, _)| format!("{start}_"));
    let link = if count == 2 { "and" } else { "through" };
    format!("{first}_{link}_{}", last.strip_prefix(&shared).unwrap_or(last))
}

/// The last function that is called outside any argument.
pub fn callee(code: &str) -> Option<Word<'_>> {
    last_call(code, |_| true)
}

fn last_call(code: &str, counts: impl Fn(&str) -> bool) -> Option<Word<'_>> {
    let is_call = |word: &Word| {
        ["(", "::<"].iter().any(|it| code[word.bytes.end..].starts_with(it)) && !PLUMBING.contains(&word.name)
    };
    let depth = |word: &Word| {
        let before = &code[..word.bytes.start];
        before.matches('(').count().saturating_sub(before.matches(')').count())
    };
    code::words(code).into_iter().rev().filter(|word| is_call(word) && counts(word.name)).min_by_key(depth)
}
