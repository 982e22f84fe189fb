//! Groups of processes, none of which may outlive us.

use super::system::{self, Keeper};
use parking_lot::Mutex;
use std::sync::LazyLock;

static GROUPS: LazyLock<Mutex<(Vec<u32>, Option<Keeper>)>> =
    LazyLock::new(|| Mutex::new((Vec::new(), Keeper::start().ok())));

/// It is ended when dropped.
pub struct Group(Option<u32>);

impl Group {
    pub fn new(id: u32) -> Self {
        update(|groups| groups.push(id));
        Self(Some(id))
    }

    pub fn is(&self, id: u32) -> bool {
        self.0 == Some(id)
    }

    pub fn end(&mut self) {
        if let Some(id) = self.0.take() {
            system::end_group(id);
            update(|groups| groups.retain(|&other| other != id));
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}

/// Starts the reaper from this thread, which no sandbox has confined.
pub fn prepare() {
    LazyLock::force(&GROUPS);
}

fn update(change: impl FnOnce(&mut Vec<u32>)) {
    let (groups, reaper) = &mut *GROUPS.lock();
    change(groups);
    if let Some(reaper) = reaper {
        reaper.entrust(groups);
    }
}
