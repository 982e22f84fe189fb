//! A variant without fields replaced by the next of its enum.

use super::*;

/// Module, enum and variants.
const OF_STD: [(&str, &str, &str); 2] = [
    ("cmp", "Ordering", "Less Equal Greater"),
    (
        "io",
        "ErrorKind",
        "NotFound PermissionDenied AlreadyExists WouldBlock InvalidInput InvalidData TimedOut WriteZero \
        Interrupted Unsupported UnexpectedEof BrokenPipe Other",
    ),
];

pub fn replace(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Path(syn::ExprPath { qself: None, path, .. }) = whole else { return None };
    let last = path.segments.last().filter(|last| last.arguments.is_none() && path.segments.len() > 1)?;
    let (name, bytes, changed) = (last.ident.to_string(), at.bytes(whole), last.ident.span().byte_range());
    let other = match OF_STD.iter().find(|(module, item, _)| at.is_in_std(path, module, item)) {
        Some((.., variants)) => following(&Vec::from_iter(variants.split_whitespace()), &name).next()?,
        None => own_neighbour(at, &at.own_qualifier(path)?, &name)?,
    };
    let (code, before) = (at.quote(whole), bytes.start..changed.start);
    let becomes = format!("`{}{other}`", at.source.quote(&before));
    let description = format!("replace `{code}` with {becomes}");
    let edit =
        Edit::new(Operator::Variant, (changed, other.into()), description, Watch::Value { code, becomes });
    let text = "(if !$switch::on($key) { $bytes } else { $before $other })";
    let new = template!(text, bytes, before = plain(before), other = other);
    let site = Site::new(Code::Other, [edit.named(bytes.clone(), other)], (bytes, new));
    Some(site.unless(role.is_receiver && role.is_place, "the method may borrow it for ever, as a constant"))
}

/// Enums of one name must all have it, since nothing tells which of them this is.
fn own_neighbour<'a>(at: &'a Analysis, owner: &str, name: &str) -> Option<&'a str> {
    let all = at.items().types(owner);
    let enums = all.clone().filter(|it| it.variants.iter().any(|variant| variant.name == name));
    let usable = Vec::from_iter(enums.map(|declared| {
        let bare =
            declared.variants.iter().filter(|it| it.written.is_empty() && (it.is_usable || it.name == name));
        Vec::from_iter(bare.map(|it| &*it.name))
    }));
    let is_in_all = |variant: &str| usable.iter().all(|names| names.contains(&variant));
    let may_be_alias = all.clone().any(|it| it.alias_of.is_some());
    following(usable.first()?, name)
        .find(|other| is_in_all(other))
        .filter(|_| is_in_all(name) && !may_be_alias)
}

/// The others, from the one after it round to the one before it.
pub fn following<'n>(names: &[&'n str], name: &str) -> impl Iterator<Item = &'n str> + use<'n> {
    let index = names.iter().position(|it| *it == name);
    index.map(|index| [&names[index + 1..], &names[..index]].concat()).unwrap_or_default().into_iter()
}
