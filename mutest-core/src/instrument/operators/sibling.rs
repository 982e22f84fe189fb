//! An associated constant, or another crate's variant, replaced by a sibling.

use super::*;

/// Those of well-known types that are easily mixed up, which a package may never name itself.
const KINDRED: [(&str, &str); 8] = [
    ("StatusCode", "OK CREATED ACCEPTED NO_CONTENT"),
    ("StatusCode", "MOVED_PERMANENTLY FOUND SEE_OTHER TEMPORARY_REDIRECT PERMANENT_REDIRECT"),
    (
        "StatusCode",
        "UNAUTHORIZED FORBIDDEN CONFLICT TOO_MANY_REQUESTS UNPROCESSABLE_ENTITY GONE NOT_FOUND BAD_REQUEST",
    ),
    ("StatusCode", "INTERNAL_SERVER_ERROR SERVICE_UNAVAILABLE BAD_GATEWAY GATEWAY_TIMEOUT"),
    ("RoundingStrategy", "MidpointAwayFromZero MidpointNearestEven MidpointTowardZero ToZero AwayFromZero"),
    ("RoundingMode", "HalfUp HalfEven HalfDown Down Up"),
    ("Weekday", "Mon Tue Wed Thu Fri Sat Sun"),
    ("Decimal", "ZERO ONE TEN ONE_HUNDRED ONE_THOUSAND"),
];
/// No test can tell one ordering of atomics, or one level of logs, from another.
const UNOBSERVABLE: &str = "Ordering Level LevelFilter Self";

pub fn replace(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Path(syn::ExprPath { qself: None, path, .. }) = whole else { return None };
    let (owner, last, bytes) = (qualifier(path)?, path.segments.last()?, at.bytes(whole));
    let name = last.ident.to_string();
    let is_member = [&owner, &name].iter().all(|it| it.starts_with(char::is_uppercase));
    let is_called = at.source.words(&(bytes.end..usize::MAX)).next() == Some("(");
    let has_mutants = || variant::replace(whole, role, at).is_some() || at.numeric_constant(path).is_some();
    let is_observable = is_member && !is_called && !is_among(&owner, UNOBSERVABLE);
    if !at.function.can_be_copied || !is_observable || has_mutants() {
        return None;
    }
    let kindred = KINDRED.iter().find(|(known, names)| *known == owner && is_among(&name, names));
    let is_constant = |name: &str| !name.contains(char::is_lowercase);
    let is_alike = |other: &&str| is_constant(other) == is_constant(&name);
    let siblings = match kindred {
        Some((_, names)) => Vec::from_iter(names.split(' ')),
        None if at.own_qualifier(path).is_some() && !is_constant(&name) => return None,
        None => at.options.facts.members_named(&owner).filter(is_alike).collect(),
    };
    let other = variant::following(&siblings, &name).next()?;
    let (code, becomes) = (at.quote(whole), format!("`{owner}::{other}`"));
    let description = format!("replace `{code}` with {becomes}");
    let change = (last.ident.span().byte_range(), other.into());
    let edit = Edit::new(Operator::Variant, change, description, Watch::Value { code, becomes });
    Some(Site::copied([edit.named(bytes, other)], Some(Doubt::Guess(None))))
}
