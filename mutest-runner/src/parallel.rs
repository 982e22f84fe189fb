//! Shares a list of work among threads.

use parking_lot::Mutex;
use std::{
    ops::Range,
    panic::resume_unwind,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

const TICK_PERIOD: Duration = Duration::from_millis(20);

/// The numbers of the items that no thread has taken yet.
pub struct Queue(Mutex<Range<usize>>);

impl Queue {
    pub fn first(&self) -> Option<usize> {
        self.0.lock().next()
    }

    pub fn last(&self) -> Option<usize> {
        self.0.lock().next_back()
    }
}

/// Gives each worker a thread, on which `serve` takes items from the queue and gives their results.
/// Until all end, `tick` is told now and then how many are done. An error ends all work.
pub fn serve<W: Sync, T: Send, E: Send>(
    workers: &[W],
    items: usize,
    serve: impl Fn(&W, &Queue) -> Result<Vec<(usize, T)>, E> + Sync,
    tick: impl Fn(usize),
) -> Result<Vec<Option<T>>, E> {
    let queue = Queue(Mutex::new(0..items));
    let mut results = Vec::from_iter((0..items).map(|_| None));
    thread::scope(|scope| {
        // Nothing is sent: the channel closes when the last thread ends.
        let (working, finished) = mpsc::channel::<()>();
        let mut threads = Vec::new();
        for worker in workers {
            let (working, serve, queue) = (working.clone(), &serve, &queue);
            threads.push(scope.spawn(move || {
                let _working = working;
                serve(worker, queue).inspect_err(|_| *queue.0.lock() = 0..0)
            }));
        }
        drop(working);
        while finished.recv_timeout(TICK_PERIOD) == Err(RecvTimeoutError::Timeout) {
            let waiting = queue.0.lock().len();
            tick(items.saturating_sub(waiting + workers.len()));
        }
        for thread in threads {
            for (index, result) in thread.join().unwrap_or_else(|panic| resume_unwind(panic))? {
                results[index] = Some(result);
            }
        }
        Ok(results)
    })
}

/// [`serve`] for work that does each item by itself. The results are in the order of the items.
pub fn map<'a, W: Sync, Item: Sync, T: Send>(
    workers: &[W],
    items: &'a [Item],
    work: impl Fn(&W, &'a Item) -> T + Sync,
    tick: impl Fn(),
) -> Vec<T> {
    let drain = |worker: &W, queue: &Queue| {
        let taken = std::iter::from_fn(|| queue.first());
        Ok::<_, std::convert::Infallible>(taken.map(|index| (index, work(worker, &items[index]))).collect())
    };
    let Ok(results) = serve(workers, items.len(), drain, |_| tick());
    results.into_iter().flatten().collect()
}
