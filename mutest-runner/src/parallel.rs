//! Shares a list of work among threads.

use std::{
    iter,
    panic::resume_unwind,
    sync::{
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

const TICK_PERIOD: Duration = Duration::from_millis(20);

/// Gives each worker a thread, and calls `tick` now and then until all end. The results are in the order of the items.
pub fn map<'a, Worker: Sync, Item: Sync, T: Send>(
    workers: &[Worker],
    items: &'a [Item],
    work: impl Fn(&Worker, &'a Item) -> T + Sync,
    tick: impl Fn(),
) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let drain = &|worker| {
        let indices = iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&at| at < items.len());
        Vec::from_iter(indices.map(|at| (at, work(worker, &items[at]))))
    };
    let mut done: Vec<_> = thread::scope(|scope| {
        // Nothing is sent: the channel closes when the last thread ends.
        let (working, finished) = mpsc::channel::<()>();
        let spawn = |(worker, working)| scope.spawn(move || (drain(worker), drop(working)).0);
        let threads = Vec::from_iter(workers.iter().zip(iter::repeat(working)).map(spawn));
        while finished.recv_timeout(TICK_PERIOD) == Err(RecvTimeoutError::Timeout) {
            tick();
        }
        threads.into_iter().flat_map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
    });
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}
