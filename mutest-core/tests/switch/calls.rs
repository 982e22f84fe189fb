//! The log of calls, from which a diagnosis tells how far a difference got.

use crate::rig::{FUNCTION, Setup, key, mutant, shown, tracing, trusted};
use mutest_core::switch::{
    self, Code,
    call_log::{self, Call, Logged},
    shared_memory::Ending,
    show::{self, Show},
};
use std::{fmt, thread};

const OUTER: u64 = FUNCTION + 1;

fn logging() -> Setup {
    mutant(key(Code::Other), 1).with(|header| header.logs_calls.set(1))
}

/// In a process of its own, as a thread keeps its counts and its claim to the log.
fn log_of<T>(code: impl FnOnce() -> T) -> (Vec<Logged>, bool) {
    Logged::read(&logging().apart(code).log)
}

fn entry_of(function: u64) -> u64 {
    switch::site_key(function, 2, 0)
}

fn named<T>(call: Call<T>, name: &str) -> Call<T> {
    if call.entry.is_logged {
        call.entry.name(name, true);
    }
    call
}

/// A function as the instrumenter writes it.
fn function<T>(function: u64, name: &str, show: Show<T>, body: impl FnOnce(&Call<T>) -> T) -> T {
    let call = named(switch::call(trusted(entry_of(function))), name);
    if call.entry.is_logged {
        call.result(show);
    }
    let value = body(&call);
    call.returned(entry_of(function), value)
}

fn debug<T: fmt::Debug>() -> Show<T> {
    show::Of::<T>::PROBE.show()
}

fn result_of<T>(value: T, show: Show<T>) -> (String, bool) {
    let call = log_of(|| function(OUTER, "f", show, |_| value)).0.remove(0);
    (call.result, call.is_whole)
}

#[test]
fn only_the_tests_own_calls_and_those_of_the_mutants_function_are_logged() {
    let inner = || function(FUNCTION, "inner", debug(), |_| 1);
    let middle = || function(OUTER + 1, "middle", debug(), |_| inner() + 1);
    let outer = |call: &Call<i32>| {
        call.entry.argument(&4);
        call.entry.argument(&vec![5]);
        middle() + 1
    };
    let (calls, is_complete) = log_of(|| (function(OUTER, "outer", debug(), outer), inner()));
    let call = |function: &str, arguments: &str, result: &str| Logged {
        function: function.into(),
        arguments: arguments.into(),
        result: result.into(),
        is_whole: true,
        ..Logged::default()
    };
    let expected = [
        Logged { is_mutants_function: true, ..call("inner", "", "1") },
        Logged { is_outermost: true, ..call("outer", "4, _", "3") },
        Logged { is_outermost: true, is_mutants_function: true, ..call("inner", "", "1") },
    ];
    assert_eq!((calls, is_complete), (expected.into(), true));
    assert_eq!(tracing().run(inner).log, "");
}

#[test]
fn a_result_is_whole_only_if_all_of_it_is_shown() {
    struct Opaque;
    let whole = |text: &str| (text.to_owned(), true);
    let part = |text: &str| (text.to_owned(), false);
    assert_eq!(result_of([1, 2], debug()), whole("[1, 2]"));
    assert_eq!(result_of(Opaque, show::of(&Opaque).show()), part("_"));
    let [success, failure] = [Ok(1), Err(Opaque)];
    let in_part = show::of(&success).show();
    assert_eq!([result_of(success, in_part), result_of(failure, in_part)], [whole("Ok(1)"), part("Err(..)")]);
    assert!(result_of("a".repeat(1998), debug()).1);
    assert_eq!(result_of("a".repeat(1999), debug()), part(&format!("\"{}", "a".repeat(1999))));
    assert_eq!(result_of(0, |_, text| text.put("a\x1eb")), whole("a\u{fffd}b"));
    assert_eq!(result_of(0, |value, text| text.field("n: ", value, debug())), part("n: 0"));
    assert_eq!(result_of(0, |_, _| std::panic::resume_unwind(Box::new(()))), part(""));
}

#[test]
fn a_value_is_shown_with_the_mutant_off_and_its_calls_unlogged() {
    let show: Show<u8> = |_, text| {
        let variant = function(FUNCTION, "fmt", debug(), |_| switch::pick(key(Code::Other)));
        text.put(&variant.to_string());
    };
    let twice = || {
        [(); 2].map(|()| {
            function(FUNCTION, "f", show, |call| {
                call.entry.argument(&switch::pick(key(Code::Other)));
                0
            })
        })
    };
    let calls = log_of(twice).0;
    assert_eq!(Vec::from_iter(calls.iter().map(|it| [&*it.arguments, &it.result])), [["1", "0"]; 2]);
}

#[test]
fn a_function_that_leaves_early_logs_what_is_known() {
    fn leaving_by<T: fmt::Debug, R>(operand: R) -> (String, bool) {
        let leave = || {
            let call = named(switch::call::<T>(trusted(entry_of(OUTER))), "f");
            call.result(debug());
            call_log::tried(operand, &call.entry);
        };
        let call = log_of(leave).0.remove(0);
        (call.result, call.is_whole)
    }
    assert_eq!(leaving_by::<Option<u8>, _>(None::<()>), ("None".into(), true));
    assert_eq!(leaving_by::<Result<u8, u8>, _>(Err::<(), _>(1)), ("Err(..)".into(), false));
    assert_eq!(leaving_by::<Option<u8>, _>(Some(())), (String::new(), false));
}

#[test]
fn what_a_call_leaves_in_its_parameter_is_logged_unless_it_panics() {
    let effect = |panics: bool| {
        let push = || {
            let mut items = vec![1];
            let call = named(switch::call::<()>(trusted(entry_of(OUTER))), "push");
            call.entry.effect("items", &raw const items, debug());
            items.push(2);
            if panics {
                std::panic::resume_unwind(Box::new(()));
            }
        };
        let call = log_of(push).0.remove(0);
        (call.changed + ": " + &call.effect, call.is_whole)
    };
    assert_eq!([effect(false), effect(true)], [("items: [1, 2]".into(), true), ("items: ".into(), false)]);
}

#[test]
fn a_log_that_lacks_calls_says_so() {
    let calls = |count: u32| log_of(|| (0..count).for_each(|_| function(OUTER, "f", debug(), |_| ())));
    assert_eq!(
        [calls(500), calls(501)].map(|(calls, is_complete)| (calls.len(), is_complete)),
        [(500, true), (500, false)]
    );
    let of_mutant =
        |count: u32| logging().ending(|| (0..count).for_each(|_| function(FUNCTION, "f", debug(), |_| ())));
    assert_eq!([of_mutant(500), of_mutant(501)], [None, Some(Ending::OutOfSteps)]);
    let moved = log_of(|| {
        let call = switch::async_call::<()>(trusted(entry_of(OUTER)));
        thread::spawn(move || drop(call)).join()
    });
    assert_eq!(moved, (Vec::new(), false));
}

#[test]
fn calls_made_while_an_async_one_waits_are_not_the_tests_own() {
    let helper = || function(OUTER + 1, "helper", debug(), |_| 1);
    let (calls, _) = log_of(|| {
        let call = named(switch::async_call::<()>(trusted(entry_of(OUTER))), "serve");
        call.entry.returned_as(entry_of(OUTER), debug(), helper());
        drop(call);
        _ = thread::spawn(helper).join();
        helper()
    });
    let calls = Vec::from_iter(calls.iter().map(|it| (&*it.function, &*it.result, it.is_async)));
    assert_eq!(calls, [("serve", "1", true), ("helper", "1", false)]);
}

#[test]
fn what_a_program_prints_is_its_result() {
    let (calls, _) = log_of(|| call_log::printed(format_args!("total\t{}\n", 3)).to_string());
    let (function, result) = (Logged::PRINTING.into(), r"total\t3\n".into());
    assert_eq!(calls, [Logged { is_outermost: true, is_whole: true, function, result, ..Logged::default() }]);
}

#[test]
fn a_trace_notes_what_a_function_returns() {
    fn returning<T: fmt::Debug>(value: T) -> (String, bool) {
        let record = tracing().record(|| function(FUNCTION, "f", debug(), |_| value));
        (shown(&record.left).concat(), record.saw_all_of(1))
    }
    let seen = [
        returning(3),
        returning(Some([1])),
        returning(None::<()>),
        returning(Ok::<_, ()>(1)),
        returning(Err::<(), _>(1)),
    ];
    assert_eq!(seen, ["3", "Some(..)", "None", "Ok(..)", "Err(..)"].map(|text| (text.into(), true)));
    assert_eq!(returning([1]), (String::new(), false));
}
