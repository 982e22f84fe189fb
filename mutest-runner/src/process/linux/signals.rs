//! Finds whom a held call is about to signal. Landlock keeps signals in only from Linux 6.12.

use super::caller::Caller;
use crate::process::effects::Recipient;
use std::fs;

/// How a call names the process.
#[derive(Clone, Copy)]
pub enum Naming {
    /// As `kill` does: a process, or with a minus a group.
    Number,
    Descriptor,
}

/// `None` if it is the caller's own group, or nobody.
pub fn recipient(caller: &Caller, naming: Naming) -> Option<Recipient> {
    let first = caller.arguments[0] as i32;
    let number = match naming {
        Naming::Number => first,
        Naming::Descriptor => caller.field(format!("fdinfo/{first}"), "Pid:")? as i32,
    };
    // In a namespace of its own it has other numbers, and reaches only what the test has started.
    let namespace = fs::read_link(caller.proc("ns/pid"));
    if namespace.is_ok_and(|theirs| fs::read_link("/proc/self/ns/pid").is_ok_and(|ours| ours != theirs)) {
        return None;
    }
    let group = match number {
        -1 => return Some(Recipient::Everyone),
        ..0 => number.unsigned_abs(),
        0 => return None,
        1.. => group_of(number)?,
    };
    (Some(group) != group_of(caller.thread as i32)).then_some(Recipient::Group(group))
}

fn group_of(process: i32) -> Option<u32> {
    // SAFETY: it takes a number.
    unsafe { libc::getpgid(process) }.try_into().ok()
}

#[test]
fn minus_one_is_everyone_and_the_callers_group_is_no_outsider() {
    let own = std::process::id();
    let of = |number: i64| recipient(&Caller::new(own, [number as u64, 0, 0, 0, 0, 0]), Naming::Number);
    assert_eq!(of(-1), Some(Recipient::Everyone));
    assert_eq!(of(-i64::from(i32::MAX)), Some(Recipient::Group(i32::MAX as u32)));
    let group = i64::from(group_of(0).unwrap());
    assert_eq!([0, own.into(), i32::MAX.into()].map(of), [None; 3]);
    assert!(group <= 1 || of(-group).is_none());
}
