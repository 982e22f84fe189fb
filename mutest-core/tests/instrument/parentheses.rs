//! An edit keeps the grouping of the program that was judged.

use crate::check;
use mutest_core::mutant::Operator::*;

#[test]
fn a_swapped_operator_keeps_its_operands() {
    check(Arithmetic, "fn f() { «a - b * c» }", &["a + b * c", "a / (b * c)", "a - (b + c)", "a - b / c"]);
    check(Arithmetic, "fn f() { «a + b + c» }", &["a - b + c", "a * b + c", "a + b - c", "(a + b) * c"]);
    check(
        Logic,
        "fn f() { «a && b && c» }",
        &["(a || b) && c", "a && b || c", "a && c", "b && c", "a && b", "c"],
    );
}

#[test]
fn a_cast_does_not_open_generics() {
    check(Comparison, "fn f() { «a as u8 >= b» }", &["a as u8 > b", "(a as u8) < b"]);
    check(Arithmetic, "fn f() { «a as u8 >> b» }", &["(a as u8) << b"]);
}

#[test]
fn a_negative_number_stays_a_receiver() {
    check(Literal, "fn f() { «0i8».pow(a) }", &["1i8", "(-1i8)"]);
}

#[test]
fn tokens_do_not_run_together() {
    check(Arithmetic, "fn f() { «a-*b» }", &["a+ *b", "a/ *b"]);
    check(Arithmetic, "fn f() { «return!a» }", &["return a"]);
    check(Literal, "fn f(a: i8) { «a<0» }", &["a<1", "a<(-1)"]);
}
