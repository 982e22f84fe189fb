//! What holds for any code, tried on random functions.

use crate::{edited, instrument_with};
use fastrand::Rng;
use std::collections::BTreeSet;

/// Each `#` is an expression, and each `~` the space between two tokens.
const ATOMS: [&str; 9] = ["a", "b.c", "*d", "0", "-1", "2.5", "true", "N", "\"é\n🦀\""];
const EXPRESSIONS: [&str; 22] = [
    "#~+~#",
    "#~-~#",
    "#~*~#",
    "#~|~#",
    "#~>>~#",
    "(#~>=~#)",
    "(#~==~#)",
    "#~&&~#",
    "#~||~#",
    "!#",
    "-#",
    "(#~as u8)",
    "g(~#,~#)",
    "v[#..#]",
    "(#)~.min(#)",
    "(#)~.trim()",
    "v.iter()~.rev()~.any(|x|~#)",
    "(if #~{~#~} else {~#~})",
    "vec![#;~#]",
    "(S {~x: #,~..g()~})",
    "&#",
    "(0..=#).contains(&#)",
];
const STATEMENTS: [&str; 8] = [
    "let x =~#;",
    "a~+=~#;",
    "v[g(#)]~-=~#;",
    "g(#);",
    "if #~{ return~#; }",
    "while #~{~if #~{ break } }",
    "match #~{ 1 =>~#,~_ if #~=> #,~_ => #~}",
    "println!(\"{}\",~#);",
];
const SPACES: [&str; 6] = [" ", " ", " ", "\n", "\r\n", " // ß\n"];

fn expand(random: &mut Rng, forms: &[&str], depth: u8) -> String {
    let form = forms[random.usize(..forms.len())];
    let piece = |character| match character {
        '#' if depth == 0 => expand(random, &ATOMS, 0),
        '#' => expand(random, &EXPRESSIONS, depth - 1),
        '~' => SPACES[random.usize(..SPACES.len())].into(),
        other => String::from(other),
    };
    form.chars().map(piece).collect()
}

#[test]
fn every_edit_parses_and_every_line_keeps_its_number() {
    for seed in 0..100 {
        let mut random = Rng::with_seed(seed);
        let body = expand(&mut random, &STATEMENTS, (seed % 3) as u8);
        let source = format!("const N: u8 = 1;\nfn f(a: i8) -> u8 {{\n{body}\nlet last;\na }}\n");
        let instrumented =
            instrument_with(&source, |options| options.in_macro = seed % 2 == 0).expect(&source);
        let text = instrumented.text();
        syn::parse_file(&text).expect(&text);
        let line_of_last =
            |text: &str| text.lines().position(|line| line.trim_start().starts_with("let last"));
        assert_eq!(text.lines().count(), source.lines().count(), "{text}");
        assert_eq!(line_of_last(&text), line_of_last(&source), "{text}");
        let mut ids = BTreeSet::new();
        for mutant in &instrumented.catalog.mutants {
            let edited = edited(&source, mutant);
            syn::parse_file(&edited).expect(&edited);
            assert!(edited != source && ids.insert(mutant.id), "{edited}");
        }
    }
}

#[test]
fn comments_and_strings_change_no_mutant() {
    let code = "fn f(mut s: S, p: P, n: u8) { h(); ~ let x; g(); s.look(); s = h(); a.min(LIMIT); vec![1]; g().n += h(); \
        own! { ~ } n = 1; k(a.first()) } fn look(&self) {} fn v() -> V { k() }";
    let ids = |source: &str| Vec::from_iter(crate::mutants(source).iter().map(|mutant| mutant.id));
    let misleading = "fn g() -> ! {} fn look(self) {} fn first() {} const LIMIT: u8 = 1; macro_rules! vec {} \
        #[repr(packed)] struct P { n: u8 } impl Default for V<'static> {} {n}";
    let expected = ids(&code.replace('~', ""));
    for comment in ["// @\n", "/* @ */", "/// @\n"] {
        assert_eq!(ids(&code.replace('~', &comment.replace('@', misleading))), expected, "{comment}");
    }
    assert_eq!(ids(&format!("{} const TEXT: &str = {misleading:?};", code.replace('~', ""))), expected);
}
