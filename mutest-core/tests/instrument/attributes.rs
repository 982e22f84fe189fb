//! What is test code and what is skipped. A mistake here leaves production code out in silence.

use crate::tells_apart;
use mutest_core::source::Attributes;

fn of(attributes: &str) -> Attributes {
    Attributes::of(&syn::parse_str::<syn::ItemFn>(&format!("{attributes} fn f() {{}}")).unwrap().attrs)
}

#[test]
fn the_attributes_of_test_frameworks_make_test_code() {
    tells_apart(
        |attributes| of(attributes).test_only,
        &[
            "#[tokio::test]",
            "#[bench]",
            "#[rstest]",
            "#[test_case(1)] #[test_case(2)]",
            "#[test_matrix([1])]",
            "#[quickcheck]",
            "#[proptest]",
            "#[wasm_bindgen_test]",
            "#[cfg(test)] #[cfg(all(test, unix))]",
        ],
        &["#[cfg(not(test))]", "#[cfg(any(test, unix))]", "#[cfg_attr(unix, test)]", "#[diagnostic::test]"],
    );
}

#[test]
fn a_function_that_is_a_test_in_some_builds_is_production_code_in_the_others() {
    assert_eq!(of("#[cfg_attr(unix, test)]").conditions, ["not(unix)"]);
}

#[test]
fn only_conditions_that_all_hint_at_tests_make_a_helper() {
    tells_apart(
        |attributes| of(attributes).helps_tests(),
        &[
            "#[cfg(fuzzing)]",
            "#[cfg(any(test, doc))]",
            r#"#[cfg(any(test, feature = "db-mocks"))]"#,
            r#"#[cfg(any(test, feature = "with_fixtures",))]"#,
        ],
        &[r#"#[cfg(any(test, feature = "latest"))]"#, r#"#[cfg(any(feature = "mock", feature = "util"))]"#],
    );
}

#[test]
fn each_mark_holds_if_the_item_or_the_code_around_it_has_it() {
    let marks = |it: &Attributes| [it.skipped, it.serves_tests, it.test_only];
    let cases = [
        ("#[mutest::skip]", [true, false, false]),
        ("#[cfg(any(test, unix))]", [false, true, false]),
        ("#[cfg(test)]", [false, true, true]),
    ];
    for (attribute, expected) in cases {
        for (own, outer) in [(attribute, ""), ("", attribute), (attribute, attribute)] {
            let mut attributes = of(own);
            attributes.inherit(&of(outer));
            assert_eq!(marks(&attributes), expected, "`{own}` inside `{outer}`");
        }
    }
}
