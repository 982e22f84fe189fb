//! Shares the reading of a workspace's files between two threads.

use parking_lot::Mutex;
use std::{panic::resume_unwind, thread};

/// Each keeps the memory of the largest syntax tree that it held, which is 25 MB on regex-syntax.
const MOST_THREADS: usize = 2;

/// The results are in the order of the items.
pub fn map<Item: Send, T: Send>(jobs: usize, items: Vec<Item>, work: impl Fn(Item) -> T + Sync) -> Vec<T> {
    let open = Mutex::new(items.into_iter().enumerate());
    let take = || open.lock().next();
    let serve = || Vec::from_iter(std::iter::from_fn(take).map(|(index, item)| (index, work(item))));
    let mut done: Vec<_> = thread::scope(|scope| {
        let threads = Vec::from_iter((0..jobs.min(MOST_THREADS)).map(|_| scope.spawn(serve)));
        threads.into_iter().flat_map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
