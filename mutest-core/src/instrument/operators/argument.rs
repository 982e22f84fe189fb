//! Two arguments of the same type swapped.

use super::{respelt::*, *};
use crate::instrument::analysis::{Signature, Type};

/// Each mutant repeats the call.
const MOST_MUTANTS: usize = 6;
/// The order of their arguments makes no difference.
const SYMMETRIC: &str = "min max swap eq ne gcd lcm add mul hypot abs_diff midpoint";

pub fn swap<'e>(whole: &'e Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let arguments = arguments(whole);
    if arguments.len() < 2 {
        return None;
    }
    let signatures = at.signatures(whole);
    let replaces_text = matches!(whole, Expr::MethodCall(it) if at.type_of(&it.receiver).class == Class::Text)
        && calls(whole, "replace replacen");
    // The type that the arguments at this index and the next share.
    let shared_type = |index: usize| {
        let [left, right] = [index, index + 1].map(|index| at.type_of(arguments[index]));
        let Some(first) = signatures.first() else {
            let is_str = |known: &Type| known.class == Class::Text && known.held == Held::Shared;
            // `&string` is a pattern, and only as a `&str` a replacement.
            let is_borrow = matches!(arguments[index + 1], Expr::Reference(_));
            if replaces_text && is_str(&left) && is_str(&right) && !is_borrow {
                return Some("& str".into());
            }
            let is_alike = (left.class, left.held, &left.name) == (right.class, right.held, &right.name);
            return left.name.clone().filter(|_| is_alike && left.is_scalar());
        };
        let declared = &first.parameters[index];
        let agree =
            signatures.iter().all(|it| it.parameters[index..index + 2].iter().all(|other| other == declared));
        // The first argument settles a type parameter, and the second may be coerced to it.
        let is_settled =
            !at.items().may_be_generic(declared) || (left == right && (left.is_scalar() || left.declared));
        (agree && is_settled && !declared.is_empty()).then(|| declared.clone())
    };
    let pair = |(index, two): (usize, &[&'e Expr])| {
        let differ = || at.source.digest(&at.bytes(two[0])) != at.source.digest(&at.bytes(two[1]));
        let commutes = !signatures.is_empty() && signatures.iter().all(|it| it.commuting.contains(&index));
        Some((two[0], two[1], shared_type(index).filter(|_| differ())?, commutes))
    };
    let pairs = Vec::from_iter(arguments.windows(2).enumerate().filter_map(pair).take(MOST_MUTANTS));
    let (first_left, first_right, declared, _) = pairs.first()?;
    let receiver = if let Expr::MethodCall(it) = whole { Some(&*it.receiver) } else { None };
    // Equal numbers make the same call, which the trace can see.
    let is_observed = pairs.len() == 1
        && Class::of_primitive(declared).is_some()
        && [first_left, first_right].iter().all(|it| at.is_pure(it))
        && arguments.iter().copied().chain(receiver).all(is_calm);
    let spellings = Vec::from_iter(pairs.iter().map(|(left, right, _, commutes)| {
        let (edit, code) = spelling(at, whole, [left, right], is_observed);
        (edit.unless(*commutes, Noise::Equivalent), code)
    }));
    let site = match is_observed {
        true => {
            let text = "if $switch::hot($key) { $switch::either::<$declared>($key, $left, $right); }";
            let [left, right] = [first_left, first_right].map(|it| plain(at.bytes(it)));
            let first = template!(text, declared, left, right);
            observed_site(at, whole, role, spellings, "$choice", first)
        }
        false => site(at, whole, role, spellings),
    };
    let result_borrows =
        !replaces_text && (signatures.is_empty() || signatures.iter().any(|it| may_borrow(at, it)));
    let is_opaque = signatures.iter().any(|it| {
        (it.is_async || it.result.contains("impl "))
            && it.parameters.iter().any(|written| written.contains("impl "))
    });
    let has_own_type = at.source.words(&at.bytes(whole)).any(|word| is_among(word, "| async #"));
    let clashes = pairs.iter().any(|(left, right, ..)| may_clash(at, left, right));
    let site = site
        .unless(is_opaque || has_own_type, "the call may have another type when it is written twice")
        .unless(needs_temporaries(whole, result_borrows), NEEDS_TEMPORARIES)
        .unless(clashes, "one argument may use what the other moves or changes");
    Some(site.unless(calls(whole, SYMMETRIC), Noise::Equivalent))
}

fn spelling(at: &Analysis, whole: &Expr, [left, right]: [&Expr; 2], is_observed: bool) -> Spelling {
    let (first, second) = (at.bytes(left), at.bytes(right));
    let (both, between) = (first.start..second.end, first.end..second.start);
    let swapped = [at.text(right), &at.source.text[between], at.text(left)].concat();
    let description = format!("swap `{}` and `{}` in `{}`", at.quote(left), at.quote(right), at.quote(whole));
    let watch = match is_observed {
        true => operands::binary_watch(at, whole, [left, right]),
        false => Watch::Outcome { code: at.quote(whole) },
    };
    let edit = Edit::new(Operator::Argument, (both.clone(), swapped), description, watch)
        .named(both.clone(), "swap");
    let code = template!("$second, $first", first = plain(first), second = plain(second));
    (edit.of_value(is_observed), (both, code))
}

fn may_borrow(at: &Analysis, signature: &Signature) -> bool {
    let result = signature.result.replace("Self", signature.owner.as_deref().unwrap_or("&"));
    let holds_arguments = signature.is_generic || at.items().each_type(&result, |it| it.has_type_parameter);
    signature.is_async || (holds_arguments && !result.is_empty()) || !at.borrows_nothing(&result)
}

/// Whether the borrow checker may mind the order in which the two are evaluated.
fn may_clash(at: &Analysis, left: &Expr, right: &Expr) -> bool {
    let [first, second] = [left, right].map(|argument| at.mentions_in(at.bytes(argument)));
    let is_fixed = |name: &str| at.local(name).is_none_or(|it| it.declared_as.is_copied());
    let only_reads = |argument: &Expr| is_calm(argument) && variable(argument).is_none();
    let mut changing = first.iter().filter(|one| !is_fixed(&one.place[0]));
    let overlap = changing.any(|one| second.iter().any(|other| one.overlaps(other)));
    // In `f(*peeked, self.advance())`, the borrow has ended by the second argument.
    let mut lenders = first.iter().filter_map(|one| at.local(&one.place[0])).flat_map(|it| &it.lenders);
    let outlives_borrow = variable(left).is_none()
        && !is_calm(right)
        && lenders.any(|lender| second.iter().any(|other| other.place[0] == *lender && at.may_change(other)));
    steers_flow(left)
        || steers_flow(right)
        || outlives_borrow
        || (overlap && !(only_reads(left) && only_reads(right)))
}
