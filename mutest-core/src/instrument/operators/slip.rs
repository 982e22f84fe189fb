//! Slips with limits and lengths: a lost `min` or `max`, a capacity for a length, and a `zip` that runs on.

use super::{call::Call, *};

pub fn drop_limit(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, "min max", 1).filter(|_| at.function.can_be_copied)?;
    let site = Site::copied([call.dropped(call.outcome())], None);
    role.semicolon.is_none().then_some(site)
}

/// A length becomes a capacity only in a function that speaks of both.
pub fn swap_length_and_capacity(whole: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, "len capacity", 0).filter(|_| at.function.can_be_copied)?;
    let (to, doubt) = match &*call.name {
        "capacity" => ("len", None),
        _ if at.function.names_capacity => ("capacity", Some(Doubt::Guess(None))),
        _ => return None,
    };
    Some(Site::copied([call.renamed(to)], doubt))
}

/// With one side repeated, a `zip` differs only where that side is the shorter.
pub fn cycle_zipped(whole: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, "zip", 1).filter(|_| at.function.can_be_copied)?;
    let sides = [call.receiver, call.argument?];
    let is_endless = |inner: &Expr| {
        matches!(inner, Expr::Range(range) if range.end.is_none())
            || calls(inner, "cycle repeat repeat_with successors")
    };
    // A list beside its own tail is of another length on purpose.
    let names = sides.map(|side| at.mentions_in(at.bytes(side)).first().map(|it| &it.place));
    if sides.iter().any(|side| runs_any(side, is_endless)) || names[0] == names[1] {
        return None;
    }
    let edit = |side: &Expr| {
        let repeated = match side {
            Expr::MethodCall(_) if at.is_iterator(side) => format!("{}.cycle()", at.text(side)),
            _ => format!("IntoIterator::into_iter({}).cycle()", at.text(side)),
        };
        let description = format!("repeat `{}` where it is the shorter side of `zip`", at.quote(side));
        Edit::new(Operator::Call, (at.bytes(side), repeated), description, call.outcome())
            .named(at.bytes(side), "cycle")
    };
    Some(Site::copied(sides.map(edit), Some(Doubt::Guess(None))))
}
