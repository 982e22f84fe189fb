//! Collects what the macros declare all over a program, by a constructor for each that runs before `main`.
//!
//! The inventory crate does the same, but its expansion holds `cfg` tests that the compiler warns of
//! in the user's crate, where no `allow` reaches them. Here the platform is settled beforehand.

use super::registry::{Code, Target, Test};
use parking_lot::Mutex;
use std::sync::OnceLock;

pub enum Entry {
    Test(Test),
    Code(Code),
    Target(Target),
}

/// A link in a list of statics, because the allocator may not be ready before `main`.
pub struct Link {
    entry: Entry,
    next: OnceLock<Option<&'static Link>>,
}

static FIRST: Mutex<Option<&'static Link>> = Mutex::new(None);

impl Link {
    pub const fn new(entry: Entry) -> Self {
        Self { entry, next: OnceLock::new() }
    }

    pub fn add(&'static self) {
        self.next.get_or_init(|| FIRST.lock().replace(self));
    }
}

pub fn all() -> impl Iterator<Item = &'static Entry> {
    std::iter::successors(*FIRST.lock(), |link| *link.next.get()?).map(|link| &link.entry)
}

#[doc(hidden)]
#[macro_export]
macro_rules! register {
    ($kind:ident { $($fields:tt)* }) => {
        const _: () = {
            static __MUTEST_LINK: $crate::harness::Link =
                $crate::harness::Link::new($crate::harness::Entry::$kind($crate::harness::$kind { $($fields)* }));
            extern "C" fn __mutest_add() {
                __MUTEST_LINK.add();
            }
            $crate::before_main!(static __MUTEST_ADD: extern "C" fn() = __mutest_add;);
        };
    };
}

#[cfg(not(any(target_vendor = "apple", windows)))]
#[doc(hidden)]
#[macro_export]
macro_rules! before_main {
    ($pointer:item) => {
        #[used]
        #[unsafe(link_section = ".init_array")]
        $pointer
    };
}

#[cfg(target_vendor = "apple")]
#[doc(hidden)]
#[macro_export]
macro_rules! before_main {
    ($pointer:item) => {
        #[used]
        #[unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")]
        $pointer
    };
}

#[cfg(windows)]
#[doc(hidden)]
#[macro_export]
macro_rules! before_main {
    ($pointer:item) => {
        #[used]
        #[unsafe(link_section = ".CRT$XCU")]
        $pointer
    };
}
