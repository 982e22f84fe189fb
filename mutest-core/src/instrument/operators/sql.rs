//! Comparisons, `AND` and `OR` swapped in the conditions of a string of SQL.

use super::*;

const STATEMENTS: &str = "SELECT UPDATE DELETE INSERT WITH";
const START_CONDITIONS: &str = "WHERE HAVING ON";
const END_CONDITIONS: &str = "SET SELECT CONFLICT ORDER GROUP LIMIT RETURNING";
const SWAPS: [(&str, &str); 9] = [
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("=", "<>"),
    ("<>", "="),
    ("!=", "="),
    ("AND", "OR"),
    ("OR", "AND"),
];
/// Each mutant repeats the string.
const MOST_MUTANTS: usize = 16;

pub fn swap(whole: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    let syn::Lit::Str(_) = literal(whole)? else { return None };
    let (bytes, text) = (at.bytes(whole), at.text(whole));
    let (mut edits, mut arms) = (Vec::new(), Vec::new());
    for ((place, to), variant) in swaps(text).into_iter().take(MOST_MUTANTS).zip(1..) {
        let edited = edited_string(text, &place, to)?;
        arms.push(template!("$variant => $edited,", variant, edited));
        let before = text[..place.start].split_whitespace().next_back().unwrap_or_default();
        let after =
            text[place.end..].split([' ', '"', '\r', '\n']).find(|it| !it.is_empty()).unwrap_or_default();
        let from = &text[place.clone()];
        let code = format!("{before} {from} {after}");
        let description = format!("replace `{from}` with `{to}` in the query's `{code}`");
        let family =
            if from.starts_with(char::is_alphabetic) { Operator::Logic } else { Operator::Comparison };
        let change = (bytes.start + place.start..bytes.start + place.end, to.into());
        let watch = Watch::Value { becomes: format!("`{before} {to} {after}`"), code: code.clone() };
        let edit = Edit::new(family, change, description, watch).named(bytes.clone(), &code);
        edits.push(Edit { variant, series: "sql", ..edit });
    }

    (!edits.is_empty()).then(|| Site::new(Code::Other, edits, pick(arms, bytes)))
}

/// For a string literal as it is written.
fn swaps(literal: &str) -> Vec<(Range<usize>, &'static str)> {
    let start = literal.find('"').map_or(0, |quote| quote + 1);
    let words = words(literal, start);
    let word = |place: &Range<usize>| literal[place.clone()].to_uppercase();
    let has = |keywords| words.iter().any(|it| is_among(&word(it), keywords));
    // A sentence may start with one of these too.
    if !words.first().is_some_and(|first| is_among(&word(first), STATEMENTS)) || !has("FROM SET INTO") {
        return Vec::new();
    }
    let (mut found, mut in_condition, mut in_between) = (Vec::new(), false, false);
    for place in &words {
        match &*word(place) {
            keyword if is_among(keyword, START_CONDITIONS) => in_condition = true,
            keyword if is_among(keyword, END_CONDITIONS) => in_condition = false,
            "BETWEEN" => in_between = true,
            "AND" if in_between => in_between = false,
            from => {
                let swap = SWAPS.iter().find(|(known, _)| in_condition && *known == from);
                found.extend(swap.map(|(_, to)| (place.clone(), *to)));
            }
        }
    }
    found
}

/// Each name, and each run of the marks that operators are made of, outside quotes and comments.
fn words(literal: &str, mut offset: usize) -> Vec<Range<usize>> {
    let is_mark = |it: char| "<>=!-@~|#".contains(it);
    let mut words = Vec::new();
    while let Some(first) = literal[offset..].chars().next() {
        let rest = &literal[offset + first.len_utf8()..];
        let length = first.len_utf8()
            + match first {
                '\'' => rest.find('\'').map_or(rest.len(), |end| end + 1),
                '-' if rest.starts_with('-') => rest.find('\n').unwrap_or(rest.len()),
                '\\' => rest.chars().next().map_or(0, char::len_utf8),
                _ if is_name_character(first) => {
                    rest.len() - rest.trim_start_matches(is_name_character).len()
                }
                _ if is_mark(first) => rest.len() - rest.trim_start_matches(is_mark).len(),
                _ => 0,
            };
        if is_name_character(first) || (is_mark(first) && !literal[offset..].starts_with("--")) {
            words.push(offset..offset + length);
        }
        offset += length;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_operators_of_conditions_are_swapped() {
        let swapped = |literal: &str| {
            Vec::from_iter(swaps(literal).into_iter().map(|(place, to)| format!("{} {to}", &literal[place])))
        };
        let update = r#""UPDATE t SET a = 1 WHERE b->>'x = é' >= ? and c BETWEEN 1 AND 2 -- or d < 3""#;
        assert_eq!(swapped(update), [">= >", "and OR"]);
        assert_eq!(swapped("r#\"\n  select a < b from t join u on t.id = u.id\"#"), ["= <>"]);
        assert_eq!(swapped(r#""Select where a < b and press enter""#), [""; 0]);
    }
}
