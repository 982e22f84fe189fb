//! Lends the user's copies of the services to one test at a time.

use crate::{
    error::Result,
    process::{Cancellation, Slot, reset_services},
    settings::Settings,
};
use parking_lot::{Condvar, Mutex};

pub struct Slots {
    /// By slot.
    states: Mutex<Vec<SlotState>>,
    freed: Condvar,
}

#[derive(Clone, Default)]
struct SlotState {
    /// The test that has it.
    holder: Option<usize>,
    was_used: bool,
}

pub struct Lease<'a> {
    slots: &'a Slots,
    pub slot: Slot,
}

impl Slots {
    pub fn new(settings: &Settings) -> Self {
        let count = settings.slots.get().min(settings.jobs());
        Self { states: Mutex::new(vec![SlotState::default(); count]), freed: Condvar::new() }
    }

    /// Waits for a free slot. It also waits while the test has another, as a test may not expect to meet itself.
    pub fn lease(&self, test: usize) -> Lease<'_> {
        let mut states = self.states.lock();
        loop {
            let is_running = states.iter().any(|state| state.holder == Some(test));
            let free = states.iter().position(|state| state.holder.is_none());
            if let Some(number) = free.filter(|_| !is_running) {
                states[number] = SlotState { holder: Some(test), was_used: true };
                return Lease { slots: self, slot: Slot(number) };
            }
            self.freed.wait(&mut states);
        }
    }

    /// Leaves the services as `reset` makes them, and not as the last mutant did.
    pub fn reset_used(&self, settings: &Settings, cancellation: &Cancellation) -> Result<()> {
        for (number, state) in self.states.lock().iter().enumerate() {
            if state.was_used {
                reset_services(settings, Slot(number), cancellation)?;
            }
        }
        Ok(())
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.slots.states.lock()[self.slot.0].holder = None;
        self.slots.freed.notify_all();
    }
}
