//! `init`: says what was set up.

use crate::{
    init::SetUp,
    output::{GOOD, NOTE, say},
};

pub fn print(SetUp { package, changed_files, is_idle }: SetUp) {
    changed_files.iter().for_each(|file| say(GOOD, "Updated", file.display()));
    if changed_files.is_empty() {
        say(GOOD, "Unchanged", format_args!("`{package}` is already set up"));
    } else if is_idle {
        let reason = "the harness has no unit test to run or no function to mutate, so `opt_in` is set";
        say(NOTE, "Note", format_args!("{reason}.\n`cargo mutest` also uses integration tests and doctests"));
    } else {
        say(GOOD, "Ready", "`cargo test` now ends with the mutation run; `-- --skip mutants` leaves it out");
    }
}
