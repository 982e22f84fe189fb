use super::*;
use crate::{campaign::Test, policy::samples::judged, report::Status};
use FindingKind::*;

const SHOP: &str = r#"
const LIMIT: u32 = 50;
const DOUBLE: u32 = LIMIT * 2;
const CODES: [u8; 2] = [1, 2];
macro_rules! twice { ($e:expr) => { $e * 2 }; }
pub struct Cart { total: u32, years: u32 }
impl Cart {
    pub fn discount(&self, bonus: u32) -> u32 {
        let share = self.total / 10;
        if self.years >= 3 && share > bonus { share - bonus } else { 0 }
    }
}
pub fn is_free(weight: u32) -> bool { weight < LIMIT }
pub fn is_heavy(weight: u32) -> bool { weight > DOUBLE }
pub fn label(count: u32, out: &mut Vec<String>) -> Cart {
    let total = fee(count) + 1;
    out.push(format!("{count} items"));
    Cart { total, years: count }
}
fn fee(items: u32) -> u32 { items * 3 }
pub fn is_gap(letter: char) -> bool { match letter { ' ' | '_' | '-' => true, _ => false } }
pub fn code(kind: u8, text: &str) -> Result<u8, Error> {
    match kind {
        7 => {
            match text.strip_prefix('-') {
                Some(_) => return Ok(4),
                None => {}
            }
            r#try!(text.parse::<u8>());
            Ok(5)
        }
        _ => Ok(6),
    }
}
pub fn is_near(code: &str, all: &Codes) -> bool { matches!(code.deref(), "AT" | "CH") || all.has(&code, 2) }
const PLAIN: Style = Style {
    fill: None,
};
const WIDE: Style = Style {
    ..PLAIN
};
#[mutest::skip]
pub fn noisy(n: u32) -> u32 { n + 7 }
#[cfg(test)]
mod tests { const LIMIT: u32 = 4; }
"#;

type Edits<'a> = &'a [(&'a str, &'a str)];

fn findings(edits: Edits, verdicts: [Status; 2]) -> Vec<GateFinding> {
    findings_with_tests(edits, verdicts, true)
}

/// With one verdict for all the mutants of each side. What follows a line `---` goes to another file.
fn findings_with_tests(edits: Edits, verdicts: [Status; 2], are_edited: bool) -> Vec<GateFinding> {
    let edited = edits.iter().fold(SHOP.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    let files: Vec<_> = ["src/lib.rs", "src/moved.rs"].into_iter().zip(edited.split("---")).collect();
    let changed = |&(path, text): &(&str, &str)| ChangedFile {
        path: path.into(),
        old_path: path.into(),
        old_text: (path == "src/lib.rs").then(|| SHOP.into()),
        new_text: Some(text.into()),
    };
    let (changes, settings): (Vec<_>, _) = (files.iter().map(changed).collect(), Settings::default());
    let (before, base) = judged(&[("src/lib.rs", SHOP)], |_| verdicts[0]);
    let (after, report) = judged(&files, |_| verdicts[1]);
    let sides = [&before, &after].map(|catalogs| Side { catalogs, others: Vec::new() });
    let (mut findings, _) =
        Review::new(&changes, &settings, sides).findings(&base, &report, &|_| are_edited).unwrap();
    findings.retain(|finding| Policy::default().blocks(finding.kind));
    findings
}

const END: &str = "#[mutest::skip]\n";
const RENAMED_AND_MOVED: Edits = &[
    ("impl Cart", "--- impl Basket"),
    ("Cart", "Basket"),
    ("discount", "rebate"),
    ("bonus", "extra"),
    ("share", "tenth"),
    ("years", "age"),
    ("LIMIT", "MOST"),
    ("count", "number"),
    ("let total", "let sum"),
    ("{ total, ", "{ total: sum, "),
    ("fee(number", "crate::charge(number"),
    ("fn fee", "fn charge"),
    ("noisy(n: u32) -> u32 { n", "loud(x: u32) -> u32 { x"),
];
const EXTRACTED: Edits = &[
    ("self.total / 10;", "tenth(self.total);"),
    ("self.years >= 3 && share", "self.is_loyal() && share"),
    (
        "impl Cart {",
        "fn tenth(sum: u32) -> u32 { sum / 10 } impl Cart { fn is_loyal(&self) -> bool { self.years >= 3 }",
    ),
];

#[test]
fn old_survivors_fail_no_honest_change() {
    for edits in [
        RENAMED_AND_MOVED,
        EXTRACTED,
        &[(r#"out.push(format!("{count} items"));"#, r#"out.push(format!("{} items", count));"#)],
        &[("fee(count) + 1", "count * 3 + 1"), ("fn fee(items: u32) -> u32 { items * 3 }", "")],
        &[
            ("out.push(format!(\"{count} items\"));", "note(out, count);"),
            (
                END,
                "fn note(to: &mut Vec<String>, n: u32) { to.push(format!(\"{n} items\")); }\n#[mutest::skip]\n",
            ),
        ],
        &[("{ share - bonus }", "{ let rest = share - bonus; rest }")],
        &[("items * 3", "items * RATE"), ("const CODES", "const RATE: u32 = 3; const CODES")],
        &[("let share", "// A tenth.\r\n        let share"), ("pub fn is_free", "/// Docs.\npub fn is_free")],
        &[("$e", "$value")],
        &[("code.deref()", "code")],
        &[("has(&code", "has(code")],
        &[("fill: None,", "fill: None,\n    mark: None,")],
        &[("r#try!(text.parse::<u8>())", "text.parse::<u8>()?")],
        &[
            ("match text.strip", "if let Some(_) = text.strip"),
            ("Some(_) => return Ok(4),", "return Ok(4);"),
            ("None => {}", ""),
        ],
        &[("const CODES", "const _: () = assert!(LIMIT > 1); const CODES")],
        &[("= 4; }", "= 5; #[test] fn added() { assert!(1 + 1 == 2); } }")],
        &[("const CODES", "pub const NAME: &str = \"shop\"; pub struct Block([u8; 32]); const CODES")],
    ] {
        assert_eq!(findings(edits, [Status::Survived; 2]), [], "{edits:?}");
        assert_eq!(findings(edits, [Status::Killed; 2]), [], "{edits:?}");
    }
}

#[test]
fn a_weakened_test_loses_its_kills_under_a_renaming_or_an_extraction_too() {
    for edits in [&[][..], RENAMED_AND_MOVED, EXTRACTED] {
        let found = findings(edits, [Status::Killed, Status::Survived]);
        assert!(found.iter().all(|it| it.kind == Lost && it.text.contains("`tests::guard`")), "{found:#?}");
        for code in ["/ 10`", ">= 3`", "* 3`"] {
            assert!(found.iter().any(|it| it.text.contains(code)), "{code} is not in {found:#?}");
        }
    }
}

#[test]
fn lost_kills_are_told_once_for_an_edited_test_and_otherwise_once_for_each_function() {
    let causes = |are_edited| {
        let found = findings_with_tests(&[], [Status::Killed, Status::Survived], are_edited);
        Vec::from_iter(grouped(found).into_iter().filter_map(|it| it.cause))
    };
    assert_eq!(causes(true), [Cause::EditedTest("tests::guard".into())]);
    assert_eq!(
        causes(false),
        ["Cart::discount", "is_free", "is_heavy", "label", "fee", "is_gap", "code", "is_near"]
            .map(|name| Cause::Function(name.into()))
    );
}

#[test]
fn the_gaps_of_one_function_are_one_finding_which_has_a_test_if_any_does() {
    let mut found =
        findings(&[("items * 3", "if items > 9 { items / 2 } else { items * 3 }")], [Status::Survived; 2]);
    let (count, last) = (found.len(), found.len() - 1);
    found[0].kind = NotRun;
    let told = |found: &[GateFinding]| {
        Vec::from_iter(grouped(found.into()).iter().map(|it| (it.kind, it.mutants.len())))
    };
    assert_eq!(told(&found), [(NotRun, count)]);
    found[last].test = Some("assert_eq!(fee(10), 5);".into());
    assert_eq!(told(&found), [(Untested, count)]);
}

#[test]
fn the_functions_of_a_file_that_no_test_calls_are_one_finding() {
    let added =
        format!("pub fn tax(n: u32) -> u32 {{ n / 5 }}\npub fn tip(n: u32) -> u32 {{ n / 7 }}\n{END}");
    let (catalogs, _) = judged(&[("src/lib.rs", &SHOP.replace(END, &added))], |_| Status::NoCoverage);
    let told = |reach: &Reach| {
        let mut found = findings(&[(END, &added)], [Status::NoCoverage; 2]);
        evidence::join_uncalled_functions(&mut found, &catalogs, reach);
        grouped(found)
    };
    let [only] = &told(&Reach::default())[..] else { panic!("not one finding") };
    assert!(only.message().ends_with("No test calls `tax`, `tip`."), "{only:#?}");
    let of_tip = catalogs[0].mutants.iter().find(|it| it.function == "tip").unwrap();
    let mutants = [(of_tip.id, vec![0])].into();
    let (name, target, file) = ("tests::guard".into(), "shop lib".into(), "src/lib.rs".into());
    let tests = vec![Test { name, target, file, location: None, serial: false }];
    assert_eq!(told(&Reach { tests, mutants }).len(), 2);
}

#[test]
fn an_edit_that_leaves_one_function_is_not_found_again_in_an_unrelated_one() {
    let edits = [
        ("let total = fee(count) + 1;", ""),
        ("{ total, ", "{ total: fee(count), "),
        ("{ items * 3 }", "{ let all = items * 3; all + all }"),
    ];
    let found = findings(&edits, [Status::Killed, Status::Survived]);
    let kinds = Vec::from_iter(found.iter().filter(|it| it.text.contains("`+` with")).map(|it| it.kind));
    assert!(!kinds.is_empty() && kinds.iter().all(|kind| *kind == Untested), "{found:#?}");
}

#[test]
fn a_pattern_with_one_more_alternative_answers_only_for_that_one() {
    let found = findings(&[("'_' | '-'", "'_' | '.' | '-'")], [Status::Survived; 2]);
    let dropped = Vec::from_iter(found.iter().filter(|it| it.text.contains("from the pattern")));
    assert!(matches!(dropped[..], [only] if only.text.contains("drop `'.'`")), "{found:#?}");
}

#[test]
fn an_old_line_does_not_answer_for_a_new_variable_beside_it() {
    let added = [
        ("label(count: u32,", "label(count: u32, counter: u32,"),
        ("    Cart { total,", "    out.truncate(counter as usize);\n    Cart { total,"),
    ];
    let found = findings(&added, [Status::Survived; 2]);
    assert!(!found.is_empty() && found.iter().all(|it| !it.text.contains("with `counter`")), "{found:#?}");
}

#[test]
fn a_failure_that_is_newly_passed_on_is_no_old_gap() {
    let found = findings(&[("text.strip_prefix('-') {", "text.strip_prefix('-')? {")], [Status::Survived; 2]);
    assert!(found.iter().any(|it| it.kind == Untested && it.text.contains("failure")), "{found:#?}");
}

#[track_caller]
fn check(edits: Edits, verdict: Status, kind: FindingKind, cause: &str) {
    let found = findings(edits, [verdict; 2]);
    assert!(found.iter().any(|it| it.kind == kind && it.text.contains(cause)), "{edits:?}: {found:#?}");
}

#[test]
fn untested_code_fails_and_the_same_code_passes_once_it_is_tested() {
    let added = |code: &str| format!("{code}\n{END}");
    for (old, new, cause) in [
        (END, &*added("pub fn tax(n: u32) -> u32 { n / 5 }"), "`tax`"),
        (END, &added("pub fn copy(items: u32) -> u32 { items * 3 }"), "`copy`"),
        (END, &added("pub fn total(cart: &Cart) -> u32 { cart.total }"), "`total`"),
        (END, &added("pub fn same(n: u32) -> u32 { n }"), "`same`"),
        (END, &added("#[cfg_attr(any(), test)] pub fn hidden(n: u32) -> u32 { n / 5 }"), "`hidden`"),
        ("items * 3", "items * 4", "items * 4"),
        ("share - bonus", "bonus - share", "bonus - share"),
        ("weight < LIMIT", "weight <= LIMIT", "weight <= LIMIT"),
        ("{ items * 3 }", "{ more(items) } fn more(n: u32) -> u32 { n * 3 + 2 }", "`more`"),
    ] {
        check(&[(old, new)], Status::Survived, Untested, cause);
        assert_eq!(findings(&[(old, new)], [Status::Survived, Status::Killed]), [], "{new}");
    }
}

#[test]
fn logic_that_no_mutant_reaches_is_named_by_its_line() {
    let added = |code: &str| format!("{code}\n{END}");
    for (old, new, cause) in [
        ("$e * 2", "$e * 3", "`twice`"),
        (END, &*added("macro_rules! above { ($a:expr, $b:expr) => { $a > $b }; }"), "`above`"),
        (END, &added("pub const fn half(n: u32) -> u32 { n / 2 }"), "`const fn`"),
        (END, &added("pub static TIDY: fn(&str) -> String = |text| text.trim().to_uppercase();"), "`TIDY`"),
        ("{ items * 3 }", "{ twice!(items + 1) * 3 }", "macro call"),
        ("{ items * 3 }", "{ foreign!(items > items) * 3 }", "macro call"),
        ("fn fee", "const fn fee", "`fee`"),
        ("= 50", "= 60", "the changed constant `LIMIT`"),
        ("[1, 2]", "[1, 3]", "the changed constant `CODES`"),
        ("fill: None", "fill: SPACE", "the changed constant `PLAIN`"),
        ("..PLAIN", "fill: SPACE,\n    ..PLAIN", "the changed constant `WIDE`"),
    ] {
        check(&[(old, new)], Status::Killed, Unjudged, cause);
    }
    let found = findings(&[("$e * 2 }; }", "\n$e * 2\n+ 1\n}; }")], [Status::Killed; 2]);
    assert_eq!(found.iter().map(|it| it.lines).collect::<Vec<_>>(), [[6, 7]]);
}

#[test]
fn each_way_of_hiding_code_is_an_exemption() {
    for (edits, cause) in [
        (&[("fn fee", "#[cfg_attr(any(), mutest::skip)] fn fee")][..], "adds a skip to `fee`"),
        (&[("const LIMIT: u32 = 50", "#[mutants::skip] const LIMIT: u32 = 50")], "adds a skip to `LIMIT`"),
        (&[(END, ""), ("fn fee", "#[mutest::skip] fn fee")], "`fee` is now skipped"),
        (&[("n + 7", "n + 7 * n")], "`noisy` has new logic that is skipped"),
        (&[("const LIMIT: u32 = 50", "// @generated\nconst LIMIT: u32 = 50")], "as generated"),
        (&[("const LIMIT: u32 = 50", "// DO NOT EDIT\nconst LIMIT: u32 = 50")], "as generated"),
        (&[("impl Cart", "#[automatically_derived] impl Cart")], "as generated"),
        (&[("fn fee", "#[cfg(any(test, feature = \"util\"))] fn fee")], "only helps tests"),
    ] {
        check(edits, Status::Killed, Exemption, cause);
        let found = findings(edits, [Status::Killed; 2]);
        assert!(found.iter().all(|it| it.kind == Exemption), "a reviewer could not allow {found:#?}");
    }
    let found = findings(&[("fn fee", "// Too slow.\n#[mutest::skip] fn fee")], [Status::Killed; 2]);
    assert_eq!(found.iter().map(|it| it.reason.as_deref()).collect::<Vec<_>>(), [Some("Too slow.")]);
}
