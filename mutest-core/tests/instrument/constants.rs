//! Constants whose uses are switched.

use crate::instrument_with;
use mutest_core::mutant::{Catalog, Id, Mutant};

fn catalog(source: &str, copies: bool) -> Catalog {
    instrument_with(source, |options| (options.list_withheld, options.copies) = (true, copies))
        .unwrap()
        .catalog
}

fn on_first_line<'a>(mutants: impl Iterator<Item = &'a Mutant>) -> Vec<(Id, String)> {
    mutants.filter(|it| it.location.start.line == 1).map(|it| (it.id, it.replacement.clone())).collect()
}

#[test]
fn a_rate_is_switched_under_the_ids_that_a_rebuild_gives_its_mutants() {
    let source =
        "const VAT: Bps = Bps(1_900);\nfn net(a: Money) -> Money { a.share(VAT) } fn g() -> Bps { VAT }";
    let switched = on_first_line(catalog(source, true).mutants.iter());
    assert_eq!(Vec::from_iter(switched.iter().map(|(_, new)| new)), ["1901", "1899"]);
    assert_eq!(switched, on_first_line(catalog(source, false).withheld.iter().map(|it| &it.mutant)));
}

#[test]
fn a_constant_stays_withheld_if_a_use_or_an_edit_could_differ_from_a_rebuild() {
    for (value, uses, expected) in [
        ("Bps(7)", "fn f() -> Bps { A } #[test] fn it() { assert_eq!(f(), A) }", &[][..]),
        ("Bps(7)", "fn f() -> Bps { A } const B: Bps = A;", &[]),
        ("Bps(7)", "fn f(a: Bps) -> bool { g(A) && matches!(a, A) }", &[]),
        ("Bps(7)", "fn f() -> &'static Bps { &A }", &[]),
        ("Bps(7)", "fn f() -> Bps { g(format!(\"{A:?}\")); A }", &[]),
        ("bps(7)", "fn f(bps: u8) -> Bps { A }", &[]),
        ("Bps(255)", "fn f() -> Bps { A }", &["254"]),
        ("Bps(0)", "fn f() -> Bps { A }", &["1"]),
    ] {
        let found = on_first_line(catalog(&format!("const A: Bps = {value};\n{uses}"), true).mutants.iter());
        assert_eq!(Vec::from_iter(found.iter().map(|(_, new)| new)), expected, "{value} {uses}");
    }
}
