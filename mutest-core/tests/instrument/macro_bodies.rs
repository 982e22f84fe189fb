//! The bodies of `macro_rules!`.

use super::*;

fn withheld(source: &str) -> Vec<Mutant> {
    let catalog = instrument_with(source, |options| options.list_withheld = true).unwrap().catalog;
    assert_eq!(catalog.mutants, []);
    catalog.withheld.into_iter().map(|withheld| withheld.mutant).collect()
}

#[test]
fn edits_keep_the_metavariables_and_leave_the_matcher_alone() {
    for (rules, old, new) in [
        ("(1 + $x:expr) => { $x * 2 }", "$x * 2", "$x + 2"),
        ("($a:expr) => (0); ($a:expr, $type:expr) => ($a < $type)", "$a < $type", "$a <= $type"),
        ("($($x:expr),*) => {{ let mut n = 0; $(n += $x;)* n }}", "+= $x", "-= $x"),
        (
            "($v:vis $t:ty, $l:lifetime) => { impl<$l> $t { $v fn f(&$l self) -> u8 { $crate::g() + 3 } } }",
            "+ 3",
            "+ 4",
        ),
        ("($b:block, $c:expr) => { if $c && go() $b }", "&&", "||"),
    ] {
        let source = format!("macro_rules! m {{ {rules} }}");
        let edits: Vec<_> = withheld(&source).iter().map(|mutant| edited(&source, mutant)).collect();
        assert!(edits.contains(&source.replace(old, new)), "{edits:#?}");
        let matcher = &source[..source.find("=>").unwrap()];
        assert!(
            edits.iter().all(|edit| edit.starts_with(matcher) && syn::parse_file(edit).is_ok()),
            "{edits:#?}"
        );
    }
}

#[test]
fn a_macro_has_its_modules_name_and_attributes() {
    let with =
        |attribute| withheld(&format!("#[{attribute}] mod a {{ macro_rules! m {{ () => {{ 7 }} }} }}"));
    assert_eq!(with("cfg(test)"), []);
    assert!(with("cfg_attr(any(), mutest::skip)")[0].skipped.is_some());
    assert_eq!(with("cfg(unix)")[0].function, "a::m!");
    assert_ne!(with("cfg(unix)")[0].switching.condition, 0);
}

#[test]
fn a_cfg_with_a_metavariable_is_no_condition() {
    let source = "macro_rules! m { ($w:literal) => { #[cfg(width = $w)] fn f(n: u8) -> u8 { n + 1 } } }";
    let catalog = instrument_with(source, |options| options.list_withheld = true).unwrap().catalog;
    assert!(!catalog.withheld.is_empty());
    assert_eq!(catalog.conditions, ["all()"]);
}
