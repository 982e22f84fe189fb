//! Errors swallowed: a `?` that goes on with a default, and an early `return` that is dropped.

use super::*;

/// Methods that keep the value of a `Result` or an `Option`.
const KEEP_VALUE: &str = "map_err ok ok_or ok_or_else context with_context filter inspect inspect_err";
/// Methods of std whose value is a number, text or nothing.
const GIVE_SIMPLE_VALUE: &str = "to_digit to_str strip_prefix strip_suffix split_once rsplit_once position \
    read_line read_to_string read_to_end read_exact write_all write_str write_char write_fmt flush sync_all";
const FUNCTIONS_WITH_SIMPLE_VALUE: &str = "from_utf8 read_to_string var create_dir create_dir_all remove_file \
    remove_dir remove_dir_all rename";
/// Methods of std whose result's type follows from their receiver's alone.
const INFER_NOTHING: &str = "get first last iter next nth min max copied cloned pop pop_front pop_back remove \
    chars bytes trim as_bytes as_deref as_ref take clone";
const SPLIT_TEXT: &str = "split splitn rsplit rsplitn split_whitespace split_terminator lines chars bytes";

pub fn swallow(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Try(tried) = whole else { return None };
    let (operand, bytes, result) = (&*tried.expr, at.bytes(whole), &at.function.written.result);
    if calls(operand, "Ok Err Some") || is_variant(operand) {
        return None;
    }
    let code = at.quote(operand);
    let watch = match at.function.written.is_deferred(bytes.start) {
        true => Watch::Unary { code: at.quote(whole), operand: format!("the success of {code}") },
        false if result.starts_with("Option ") => {
            Watch::Condition { code: code + ".is_some()", forced: true }
        }
        false => Watch::Condition { code: code + ".is_ok()", forced: true },
    };
    let edit = |change, what| {
        let description = format!("{what} in `{}`", at.quote(whole));
        Edit::new(Operator::Error, change, description, watch.clone())
            .named(bytes.clone(), "swallow")
            .of_value(true)
    };
    let (is_probed, operand) = (can_probe(at, operand, role.peer), at.bytes(operand));
    let site = if !is_probed && role.semicolon.is_some() && role.is_unit && !is_place(&tried.expr) {
        let change = (bytes.clone(), format!("let _ = {}", at.text(&tried.expr)));
        let text =
            "(match ($operand) { __tried => if !$switch::tried::is_ignored($key, &__tried) { __tried?; } })";
        Site::new(Code::Other, [edit(change, "ignore a failure")], (bytes.clone(), template!(text, operand)))
    } else {
        let change = (tried.question_token.span.byte_range(), ".unwrap_or_default()".into());
        let edit = Edit { probed: true, ..edit(change, "go on with a default after a failure") };
        let text =
            "(match ($operand) { __tried => $switch::tried::of(&__tried).swallow($key, 1, __tried) })?";
        let site = Site::new(Code::Other, [edit], (bytes.clone(), template!(text, operand)));
        let observer =
            "(match ($operand) { __tried => { $switch::tried::observe($key, &__tried); __tried } })?";
        Site { observer: Some((bytes.clone(), template!(observer, operand))), ..site }
            .unless(!is_probed, "its value is not known to have a default")
    };
    let is_formatting = result.ends_with("fmt : : Result")
        || result.contains("fmt : : Error")
        || is_among(result, "Result FmtResult");
    Some(site.unless(is_formatting, Noise::FormatterErrors))
}

fn is_variant(operand: &Expr) -> bool {
    matches!(operand, Expr::Path(_)) && variable(operand).is_none()
}

/// A probe guesses wrong while the value's type is open, unless it does turn out to have a default.
fn can_probe(at: &Analysis, operand: &Expr, wanted: Class) -> bool {
    let operand = unparenthesized(operand);
    let (call, is_awaited) = if let Expr::Await(it) = operand { (&*it.base, true) } else { (operand, false) };
    let signatures = at.signatures(call);
    if !signatures.is_empty() {
        let is_closed = !matches!(call, Expr::MethodCall(it) if !at.type_of(&it.receiver).declared);
        return is_closed
            && signatures
                .iter()
                .all(|it| it.is_async == is_awaited && !it.is_generic && has_default(at, &it.result));
    }
    let is_std = !at.options.facts.defines(&callee(operand).unwrap_or_default());
    match operand {
        Expr::Macro(it) => is_among(&last_name(&it.mac.path), "write writeln"),
        Expr::Call(_) => {
            let owner = function_path(operand).and_then(qualifier).unwrap_or_default();
            Class::of_primitive(&owner).is_some()
                || (is_among(&owner, "fs env str String") && calls(operand, FUNCTIONS_WITH_SIMPLE_VALUE))
                || (owner == "fs" && calls(operand, "read write"))
        }
        Expr::MethodCall(it) => match (&*it.method.to_string(), at.type_of(&it.receiver)) {
            (name, _) if is_among(name, KEEP_VALUE) => can_probe(at, &it.receiver, wanted),
            ("parse" | "try_into", _) => match &it.turbofish {
                Some(types) => {
                    at.source.words(&types.args.span().byte_range()).all(|word| has_default_by_name(at, word))
                }
                None => wanted.is_number() || matches!(wanted, Class::Bool | Class::Char),
            },
            ("find" | "rfind", receiver) => receiver.class == Class::Text,
            ("next", _) if splits_text(at, &it.receiver) => true,
            (name, receiver) if name.starts_with("checked_") => is_std || receiver.is_primitive(),
            (name, receiver) if is_among(name, GIVE_SIMPLE_VALUE) => is_std || receiver.class == Class::Text,
            (name, _) => is_among(name, "copied cloned pop pop_front pop_back") && is_closed(at, operand),
        },
        _ => is_closed(at, operand),
    }
}

fn is_closed(at: &Analysis, value: &Expr) -> bool {
    match value {
        Expr::MethodCall(it) => {
            is_among(&it.method.to_string(), INFER_NOTHING) && is_closed(at, &it.receiver)
        }
        _ => at.is_local_place(value) && at.type_of(value).declared,
    }
}

/// Whether it is an iterator over parts of a text, or a variable that starts as one.
fn splits_text(at: &Analysis, items: &Expr) -> bool {
    let Some(local) = variable(items).and_then(|name| at.local(&name)) else {
        return calls(items, SPLIT_TEXT);
    };
    let line_start = at.source.text[..local.value_end].rfind('\n').unwrap_or(0);
    let words = Vec::from_iter(at.source.words(&(line_start..local.value_end)));
    let last_call = words.rsplit(|word| *word == "(").nth(1).and_then(<[_]>::last);
    last_call.is_some_and(|name| is_among(name, SPLIT_TEXT))
}

/// For the written type of a `Result` or an `Option`.
fn has_default(at: &Analysis, tried: &str) -> bool {
    let Some((outer, inner)) = tried.split_once(" < ") else { return tried.ends_with("Result") };
    let mut depth = 0;
    let value = inner.split(' ').take_while(|word| {
        depth += i32::from(is_among(word, "< ( [")) - i32::from(is_among(word, "> ) ]"));
        depth > 0 || (depth == 0 && *word != ",")
    });
    if !outer.ends_with("Result") && !outer.ends_with("Option") {
        return false;
    }
    let words = Vec::from_iter(value);
    let is_borrowed_text = |index: usize| {
        matches!(
            words[index..],
            ["&", "'", _, "str", ..] | ["'", _, "str", ..] | [_, "str", ..] | ["str", ..]
        )
    };
    match words[..] {
        ["Vec" | "Option" | "HashMap" | "BTreeMap" | "HashSet" | "BTreeSet", "<", ..] => true,
        ["&", .., "str" | "]"] => true,
        _ => (0..words.len()).all(|index| is_borrowed_text(index) || has_default_by_name(at, words[index])),
    }
}

fn has_default_by_name(at: &Analysis, word: &str) -> bool {
    let is_derived = at.items().each_type(word, |it| it.derives("Default") && !it.has_type_parameter);
    let is_std = Class::of_primitive(word).is_some() || is_among(word, "( ) , String Duration PathBuf");
    let is_number =
        at.items().each_type(word, |it| it.alias_of.as_deref().and_then(Class::of_primitive).is_some());
    is_std
        || is_number
        || is_derived
        || (at.items().default_bodies(word).next().is_some() && !at.options.facts.has_static_default(word))
}

pub fn drop_return(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let (Expr::Return(exit), Some(choice)) = (whole, &role.short_cut_in) else { return None };
    let (own, function) = (at.bytes(whole), &at.function);
    let bytes = own.start..role.semicolon.unwrap_or(own.end);
    let code = format!("`{}`", at.source.quote(&bytes));
    // An arm needs a value, and an attribute left behind would have nothing to bear on.
    let is_statement = role.semicolon.is_some() && at.attributes_of(whole).is_empty();
    let change = (bytes.clone(), if is_statement { "" } else { "{}" }.into());
    let edit = Edit::new(Operator::Error, change, format!("delete {code}"), Watch::Effect { code })
        .named(own.clone(), "go on");
    let new = template!("if !$switch::on($key) { $bytes }", bytes);
    let gives_type = exit.expr.is_some() && function.written.is_deferred(own.start);
    let is_last = function.repeats == 0
        && at.source.words(&(choice.end..function.written.end)).all(|word| is_among(word, "} ;"));
    let site = Site::new(Code::Other, [edit], (bytes, new))
        .unless(!at.can_go_on(choice, &own), "later code may need what this path moves or borrows")
        .unless(gives_type, "the closure's type may come from it");
    Some(site.unless(is_last, Noise::Equivalent))
}
