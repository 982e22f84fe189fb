//! Mutation testing inside `cargo test`.
//!
//! An annotation compiles every mutant of your code into the test binary, behind a runtime switch.
//! The harness runs your tests, then switches each mutant on in turn, and shows the ones that no test
//! notices. Add mutest as a dev-dependency, set `harness = false` under `[lib]`, and write:
//!
//! ```text
//! #[cfg(test)]
//! #[allow(unused_imports)]
//! #[macro_use]
//! extern crate mutest; // Every plain #[test] now registers with the harness.
//! #[cfg(test)]
//! mutest::main!();
//!
//! #[cfg_attr(test, mutest::mutate)]
//! pub mod pricing { /* … */ }
//!
//! #[cfg(not(test))]
//! pub mod orders;
//! #[cfg(test)]
//! mutest::mutate_file!(pub mod orders;);
//! ```
//!
//! # Embedding
//!
//! [`mutants`] lists the compiled-in mutants, [`with_mutant`] runs a closure with one of them on, and
//! [`run`] is the harness, for a `main` of your own that wants the [`Report`] as a value.
//!
//! ```no_run
//! # fn is_adult(age: u32) -> bool { age >= 18 }
//! for mutant in mutest::mutants() {
//!     if mutest::with_mutant(&mutant, || is_adult(30) && !is_adult(5)) {
//!         println!("survived: {mutant}");
//!     }
//! }
//! ```

#[doc(inline)]
pub use mutest_macros::{main, mutate, mutate_file, skip, test};
#[doc(inline)]
pub use mutest_runner::harness::{
    library::{Mutant, Operator, Outcome, Report, Status, Verdict, mutants, with_mutant},
    run,
};

/// What generated code calls. Not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use mutest_core::switch;
    pub use mutest_macros::{copied_file, copied_item};
    pub use mutest_runner::register;
    pub use std::process::{ExitCode, Termination};

    // The macros read these. Naming them here makes cargo rebuild their users when one changes.
    const _: [Option<&str>; 2] = [option_env!("__MUTEST_COMMAND"), option_env!("MUTEST_SKIP_CALLS")];
}
