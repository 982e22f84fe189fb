//! A variable or a field replaced by a neighbour of the same declared type.

use super::*;
use crate::instrument::analysis::{Local, Member};

const MAY_BE_BORROWED: &str = "its neighbour may be borrowed or moved here";

/// How generated code reaches the two.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    /// Through shared borrows, which suits whatever is done with something that cannot change.
    Borrowed,
    Copied,
}

/// `NEXT` chooses the neighbour that is declared after it, and not the one before.
pub fn replace_variable<const NEXT: bool>(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let name = variable(whole)?;
    let (local, written, bytes) = (at.local(&name)?, &at.function.written, at.bytes(whole));
    let type_of = |name: &str| {
        let other = at.local(name).filter(|it| it.is_parameter == local.is_parameter && !it.deferred)?;
        if other.is_parameter {
            let (_, declared) = written.parameters.iter().find(|(parameter, _)| parameter == name)?;
            return Some(declared.clone());
        }
        let is_alike = other.declared_as.is_scalar() && other.repeats == local.repeats;
        other.declared_as.name.clone().filter(|_| is_alike)
    };
    let declared = type_of(&name)?;
    let (locals, position) = (&at.function.locals, at.function.locals.position(&name)?);
    let is_alike = |it: &&Local| {
        locals.is_visible(it) && !it.name.starts_with('_') && type_of(&it.name).as_ref() == Some(&declared)
    };
    let end = if local.is_parameter { locals.partition_point(|it| it.is_parameter) } else { locals.len() };
    let other = if NEXT {
        locals[position + 1..end].iter().find(is_alike)
    } else {
        locals[..position].iter().rfind(is_alike)
    };
    let other = &*other.filter(|_| is_alike(&local))?.name;
    let (both, is_scalar) = ([&*name, other], local.declared_as.is_scalar());
    let is_fixed = !both.iter().any(|name| written.is_mutable(name));
    let in_closure = written.is_deferred(bytes.start);
    let (access, is_safe) = match declared.strip_prefix("& ") {
        _ if is_scalar && local.is_parameter && is_fixed => (Access::Borrowed, true),
        _ if is_scalar => {
            let is_readable = !written.is_mutable(other) || at.is_always_readable(&[other.into()]);
            let is_captured = local.repeats < at.function.repeats - at.function.loops.len();
            (Access::Copied, is_readable && !is_captured)
        }
        Some(_) if !is_one_type(at, &declared) => return None,
        // An `impl Trait` can capture the lifetime of either, but not what the two have in common.
        Some(_) if written.result.contains("impl ") && !declared.contains('\'') => (Access::Borrowed, false),
        Some(_) => (Access::Borrowed, is_fixed && !in_closure),
        None if !at.borrows_nothing(&declared) => return None,
        None if at.is_copy(&declared) => (Access::Borrowed, is_fixed),
        None => (Access::Borrowed, is_fixed && both.iter().all(|name| at.is_only_read(name))),
    };
    let site = site(at, whole, role, (bytes, other), access, is_scalar)?.unless(!is_safe, MAY_BE_BORROWED);
    let is_unused = at.mentions_of(other, 0).next().is_none();
    let site = site.unless(is_unused, "its neighbour is unused, which a lint may expect");
    Some(site.unless(written.has_cfg, "some builds may lack its neighbour"))
}

pub fn replace_field<const NEXT: bool>(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Field(field) = whole else { return None };
    let (mut place, name) = (simple_place(whole)?, member_name(&field.member));
    let (root, owner) = (at.local(&place[0])?, at.type_of(&field.base).name.filter(|name| at.is_own(name))?);
    // Structs of one name must agree, since nothing tells which of them this is.
    let mut choices = at.items().types(&owner).filter_map(|declared| {
        let own = declared.fields.iter().find(|it| it.name == name)?;
        let is_visible = |it: &Member| {
            own.visibility.is_empty() || it.visibility == own.visibility || it.visibility == "pub"
        };
        let alike =
            declared.fields.iter().filter(|it| it.written == own.written && it.is_usable && is_visible(it));
        let other = neighbour(&Vec::from_iter(alike.map(|it| &*it.name)), &name, NEXT);
        Some(other.map(|other| (other, &own.written)))
    });
    let (other, declared) = choices.next()?.filter(|first| choices.all(|it| it == Some(*first)))?;
    let is_scalar = Class::of_primitive(declared).is_some();
    let (access, is_safe) = match root.declared_as.held {
        _ if declared.contains("PhantomData") => return None,
        Held::Shared if !at.may_be_packed(whole) => (Access::Borrowed, true),
        _ if !is_scalar => return None,
        held => {
            *place.last_mut()? = other.into();
            let is_free =
                at.is_always_readable(&place) && !at.function.written.is_deferred(at.bytes(whole).start);
            (Access::Copied, held == Held::Shared || is_free)
        }
    };
    let change = (field.member.span().byte_range(), other);
    Some(site(at, whole, role, change, access, is_scalar)?.unless(!is_safe, MAY_BE_BORROWED))
}

fn neighbour<'n>(alike: &[&'n str], name: &str, next: bool) -> Option<&'n str> {
    let index = alike.iter().position(|it| *it == name)?;
    alike.get(index.checked_add_signed(if next { 1 } else { -1 })?).copied()
}

/// Whether two shared references that are written so differ at most in lifetimes that can shrink.
fn is_one_type(at: &Analysis, written: &str) -> bool {
    let mut words = written.split(' ').filter(|word| !is_among(word, "& [")).peekable();
    if words.next_if_eq(&"'").is_some() {
        words.next();
    }
    let outer = written.trim_start_matches(['&', '[', ' ']);
    !outer.contains('&') && at.borrows_nothing(&Vec::from_iter(words).join(" "))
}

fn site(
    at: &Analysis,
    whole: &Expr,
    role: &Role,
    (changed, name): (Range<usize>, &str),
    access: Access,
    is_scalar: bool,
) -> Option<Site> {
    let (bytes, mut place) = (at.bytes(whole), simple_place(whole)?);
    *place.last_mut()? = name.into();
    // `b == b` is a forced condition, and `b = b` a deleted statement.
    if role.counterpart.as_ref() == Some(&place) || (access == Access::Copied && role.is_place) {
        return None;
    }
    let (code, before) = (at.quote(whole), bytes.start..changed.start);
    let other = at.source.quote(&before) + name;
    let description = format!("replace `{code}` with `{other}`");
    let watch = Watch::Binary { code: code.clone(), left: code, right: other };
    let edit =
        Edit::new(Operator::Variable, (changed, name.into()), description, watch).named(bytes.clone(), name);
    let text = match access {
        Access::Borrowed => "(*$switch::either($key, &$bytes, &$before $name))",
        Access::Copied => "$switch::either($key, $bytes, $before $name)",
    };
    let new = template!(text, bytes, before = plain(before), name = name);
    let site = Site::new(Code::Other, [edit.of_value(is_scalar && !role.is_place)], (bytes, new));
    Some(site.unless(access == Access::Copied && at.function.written.has_ref, "a pattern may borrow it"))
}
