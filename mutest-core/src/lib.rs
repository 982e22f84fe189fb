//! The parts of mutest that know Rust code. Use them through the `mutest` crate or `cargo mutest`:
//! nothing here is a stable interface.

#[cfg(feature = "instrument")]
#[doc(hidden)]
pub mod instrument;
#[doc(hidden)]
pub mod mutant;
#[doc(hidden)]
pub mod paths;
#[doc(hidden)]
pub mod rustc;
#[cfg(feature = "instrument")]
#[doc(hidden)]
pub mod source;
#[doc(hidden)]
// The compiler of the project under test builds it.
#[clippy::msrv = "1.88"]
pub mod switch;
#[doc(hidden)]
pub mod system;

/// The switch as files, `mod.rs` being its crate root, for `cargo mutest` to compile.
#[doc(hidden)]
pub const SWITCH_SOURCES: &[(&str, &str)] = {
    macro_rules! files {
        ($($name:literal)*) => { &[$(($name, include_str!(concat!("switch/", $name)))),*] };
    }
    files!("mod.rs" "apart.rs" "shared_memory.rs" "branches.rs" "call_log.rs" "key.rs" "show.rs" "code.rs" "compute.rs" "iterators.rs" "operators.rs" "probe.rs"
        "trusted.rs" "make.rs" "methods.rs" "record.rs" "replaced.rs" "scalar.rs" "state.rs" "unix.rs" "values.rs" "windows.rs"
        "choices.rs" "portion.rs" "progress.rs" "native.rs" "tried.rs" "trial/mod.rs" "trial/input.rs" "trial/view.rs" "trial/waits.rs"
        "trial/wire.rs" "trial/world.rs")
};
