//! A width or a precision dropped from a format string.

use super::{respelt::*, *};

/// Each mutant repeats the macro call.
const MOST_MUTANTS: usize = 8;

pub fn drop_layout(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Macro(syn::ExprMacro { mac: call, .. }) = whole else { return None };
    let (index, name) = (format_string_index(call)?, last_name(&call.path));
    if at.options.facts.defines_macro(&name) || matches!(call.delimiter, syn::MacroDelimiter::Brace(_)) {
        return None;
    }
    let arguments = macro_arguments(call);
    let literal @ Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. }) = arguments.get(index)? else {
        return None;
    };
    let (bytes, text) = (at.bytes(literal), at.text(literal));
    // An argument that nothing uses any more is an error.
    let is_named =
        |name: &str| arguments.iter().any(|it| matches!(it, Expr::Assign(it) if at.text(&it.left) == name));
    let is_argument = |count: &str| match count.strip_suffix('$') {
        Some(name) => name.starts_with(|first: char| first.is_ascii_digit()) || is_named(name),
        None => count == "*",
    };
    let mut spellings = Vec::new();
    for place in placeholders(text) {
        let old = &text[place.clone()];
        for (what, _, new) in without_layout(old).into_iter().filter(|(_, count, _)| !is_argument(count)) {
            let edited = edited_string(text, &place, &new)?;
            let description = format!("drop the {what} from `{old}` in `{}`", at.quote(whole));
            let change = (bytes.start + place.start..bytes.start + place.end, new.clone());
            let edit =
                Edit::new(Operator::Format, change, description, Watch::Outcome { code: at.quote(whole) });
            spellings.push((edit.named(bytes.clone(), &new), (bytes.clone(), edited.into())));
        }
    }
    spellings.truncate(MOST_MUTANTS);
    let is_for_debugging = at.function.name.ends_with("Debug>::fmt");
    (!spellings.is_empty()).then(|| site(at, whole, role, spellings).unless(is_for_debugging, Noise::Logging))
}

/// The bytes of each `{…}` in a string literal as it is written.
fn placeholders(literal: &str) -> Vec<Range<usize>> {
    let (mut found, mut offset, is_raw) = (Vec::new(), 0, literal.starts_with('r'));
    while let Some(rest) = literal.get(offset..).filter(|rest| !rest.is_empty()) {
        let to_brace = || rest.find('}').map_or(rest.len(), |end| end + 1);
        offset += match rest.as_bytes() {
            [b'\\', b'u', ..] if !is_raw => to_brace(),
            [b'\\', b'\\', ..] if !is_raw => 2,
            [b'{', b'{', ..] => 2,
            [b'{', ..] => {
                found.push(offset..offset + to_brace());
                to_brace()
            }
            _ => rest.chars().next().map_or(1, char::len_utf8),
        };
    }
    found
}

/// What can be dropped from a placeholder, how that was written, and the placeholder without it.
fn without_layout(placeholder: &str) -> Vec<(&'static str, &str, String)> {
    let inside = placeholder.trim_start_matches('{').strip_suffix('}').filter(|it| !it.contains(['\\', '{']));
    let Some((argument, layout)) = inside.and_then(|inside| inside.split_once(':')) else {
        return Vec::new();
    };
    let aligns = layout.char_indices().take(2).filter(|(_, mark)| "<^>".contains(*mark)).last();
    let (alignment, rest) = layout.split_at(aligns.map_or(0, |(offset, _)| offset + 1));
    let (flags, rest) = rest.split_at(rest.len() - rest.trim_start_matches(['+', '-', '#']).len());
    let (width, rest) = split_count(rest);
    let (precision, kind) = rest.strip_prefix('.').map_or(("", rest), split_count);
    let spelt = |parts: &[&str]| match parts.concat() {
        layout if layout.is_empty() => format!("{{{argument}}}"),
        layout => format!("{{{argument}:{layout}}}"),
    };
    let mut edits = Vec::new();
    // A width of one pads nothing but empty text.
    if !matches!(width, "" | "0" | "1" | "01") {
        let count = width.strip_prefix('0').filter(|count| *count != "$").unwrap_or(width);
        edits.push(("width", count, spelt(&[flags, rest])));
    }
    if !precision.is_empty() {
        edits.push(("precision", precision, spelt(&[alignment, flags, width, kind])));
    }
    edits
}

/// Takes `8`, `08`, `width$` or `*` off the start.
fn split_count(layout: &str) -> (&str, &str) {
    let after_name = layout.trim_start_matches(is_name_character);
    let rest = after_name.strip_prefix('$').or(layout.strip_prefix('*'));
    let rest = rest.unwrap_or(layout.trim_start_matches(|digit: char| digit.is_ascii_digit()));
    layout.split_at(layout.len() - rest.len())
}
