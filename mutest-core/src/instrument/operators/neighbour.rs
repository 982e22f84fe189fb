//! A variable replaced by a neighbour that the compiler finds to have its type.

use super::*;
use crate::instrument::analysis::Local;

pub fn replace(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let name = variable(whole).filter(|_| at.function.can_be_copied)?;
    let locals = &at.function.locals;
    let index = locals.position(&name)?;
    let is_fixed =
        |it: &&Local| !it.deferred && !it.name.starts_with('_') && !at.function.written.is_mutable(&it.name);
    let own = Some(&locals[index]).filter(|it| it.value_end > 0).filter(is_fixed)?;
    let is_candidate = |other: &&Local| {
        let is_copy_of = |one: &Local, other: &Local| one.origin == Some((other.name.clone(), true));
        let is_counterpart = role.counterpart.as_ref().is_some_and(|place| *place == [&*other.name]);
        is_fixed(other)
            && ![&*name, "self"].contains(&&*other.name)
            && locals.is_visible(other)
            && may_be_alike(own, other)
            && !(is_copy_of(own, other) || is_copy_of(other, own) || is_counterpart)
    };
    let declared_at =
        |index: Option<usize>| locals.get(index?).filter(|it| it.value_end > 0).filter(is_candidate);
    // The likeliest slip is to use what a value was computed from.
    let origin = own.origin.as_ref().and_then(|(origin, _)| at.local(origin)).filter(is_candidate);
    let earlier = origin.or_else(|| declared_at(index.checked_sub(1)));
    let edit = |other: &Local| {
        let description = format!("replace `{name}` with `{}`", other.name);
        let watch = Watch::Binary { code: name.clone(), left: name.clone(), right: other.name.clone() };
        let offset = own.value_end.max(other.value_end) + 1;
        let probe = Probe::SameType { offset, variables: [name.clone(), other.name.clone()] };
        let edit = Edit::new(Operator::Variable, (at.bytes(whole), other.name.clone()), description, watch);
        Edit { doubt: Some(Doubt::Guess(Some(probe))), ..edit }
    };
    let edits = earlier.into_iter().chain(declared_at(Some(index + 1))).map(edit).collect();
    Some(Site { edits, ..Site::copied([], None) })
}

/// False where syntax already shows two types.
fn may_be_alike(one: &Local, other: &Local) -> bool {
    let (one, other) = (&one.declared_as, &other.declared_as);
    let is_open = |class| matches!(class, Class::Other | Class::Number);
    let names_differ = one.name.as_ref().zip(other.name.as_ref()).is_some_and(|(one, other)| one != other);
    !names_differ && (one.class == other.class || is_open(one.class) || is_open(other.class))
}
