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
            instrument_with(&source, |options| options.plain_copy = seed % 2 == 0).expect(&source);
        let text = instrumented.text();
        syn::parse_file(&text).expect(&text);
        let line_of_last = |text: &str| text.lines().position(|line| line.contains("let last"));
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
