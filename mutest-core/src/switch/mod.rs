//! What instrumented code calls. It uses only std and builds alone, as its own crate root.
//!
//! Every call names its site by a key, whose low byte is a [`Code`]. A site is *hot* while it is
//! traced or one of its mutants is on; otherwise each call only compares the key and returns.
//! Generic and `#[inline]` functions stay tiny, because they are compiled into the user's crate, often unoptimised.

mod apart;
mod branches;
pub mod call_log;
mod choices;
mod code;
mod compute;
mod iterators;
mod key;
pub mod make;
mod methods;
pub mod native;
mod operators;
mod portion;
pub mod probe;
pub mod progress;
pub mod record;
mod replaced;
mod scalar;
pub mod shared_memory;
pub mod show;
mod state;
pub mod trial;
pub mod tried;
mod trusted;
#[cfg(not(windows))]
mod unix;
mod values;
#[cfg(windows)]
mod windows;

#[cfg(not(windows))]
use unix as system;
#[cfg(windows)]
use windows as system;

pub use apart::{apart, beside};
pub use branches::*;
pub use call_log::{async_call, call};
pub use choices::*;
pub use code::{Code, variant};
pub use iterators::*;
pub use key::{function_of, site_key};
pub use methods::*;
pub use operators::*;
pub use replaced::Replaced;
pub use state::{SHARED_MEMORY_VARIABLE, awake, begin_loop, hot, reload, select, shared, step, turn, wakes};
pub use trusted::{Trusted, trusted};
pub use values::*;
