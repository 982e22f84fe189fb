//! Ctrl-C and SIGTERM ask the run to stop, so that it can end its workers and write its report.

use once_cell::sync::OnceCell;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

static SIGNAL: OnceCell<Arc<AtomicUsize>> = OnceCell::new();

pub fn catch_interruptions() {
    SIGNAL.get_or_init(|| {
        let received = Arc::default();
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register_usize(signal, Arc::clone(&received), signal as usize)
                .expect("these signals can be caught");
        }
        received
    });
}

/// The signal that has asked the run to stop, if any.
pub fn interruption() -> Option<i32> {
    Some(SIGNAL.get()?.load(Ordering::Relaxed) as i32).filter(|&signal| signal != 0)
}
