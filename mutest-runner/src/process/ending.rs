//! Words for how a process ended.

use std::process::ExitStatus;

/// Where Unix names a signal, Windows gives only an exception's number as the exit code.
pub fn describe(status: ExitStatus) -> String {
    match status.code().and_then(exception) {
        Some(cause) => format!("{status} ({cause})"),
        None => status.to_string(),
    }
}

fn exception(exit_code: i32) -> Option<&'static str> {
    Some(match exit_code as u32 {
        0xC000_0005 => "access violation",
        0xC000_001D => "illegal instruction",
        0xC000_00FD => "stack overflow",
        0xC000_013A => "Ctrl-C",
        0xC000_0409 => "abort",
        _ => return None,
    })
}

#[test]
fn only_exceptions_have_names() {
    let names = [0, 1, 101, 0xC000_00FD_u32 as i32, -1_073_740_791].map(exception);
    assert_eq!(names, [None, None, None, Some("stack overflow"), Some("abort")]);
}
