//! Tells a long computation from an endless one, in a short run that gives no verdict.
//!
//! A loop that will end has a distance that keeps shrinking: the items that a `for` has left, or the gap
//! between the sides of a comparison. A recursion that does not overflow the stack ends too.

use super::{
    scalar::{Kind, Scalar},
    shared_memory::Word,
};

const PLACES: usize = 1024;
/// Among so many places a key finds its own, or goes unrecorded.
const PLACES_TRIED: usize = 8;
/// A function that is called from so many depths of the stack is taken to recurse.
const RECURSION_DEPTHS: u32 = 8;

#[repr(C)]
pub struct Progress {
    /// The steps for which the run is watched, or zero in a run that is not.
    pub(super) length: Word,
    /// The last turn of a loop that states no number of turns.
    last_open_turn: Word,
    series: [Series; PLACES],
}

/// A distance since it last grew. The distances are the bits of an `f64`.
#[repr(C)]
struct Series {
    key: Word,
    first: Word,
    first_step: Word,
    last: Word,
    last_step: Word,
    /// For a function: a bit for each depth of the stack at which it was called.
    depths: Word,
}

/// How a watched run would go on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Forecast {
    /// Nothing was seen to come nearer to an end.
    Endless,
    /// At its present pace, after about so many steps in all.
    EndsAfter(u64),
    /// It recurses, and turns no open-ended loop.
    Ends,
}

impl Progress {
    /// Has the next run watched for so many steps, or with zero not at all.
    pub fn watch_for(&self, steps: u64) {
        if steps != 0 {
            self.last_open_turn.set(0);
            self.series.iter().for_each(|series| series.key.set(0));
        }
        self.length.set(steps);
    }

    pub fn forecast(&self) -> Forecast {
        let length = self.length.get();
        let used = || self.series.iter().filter(|series| series.key.get() != 0);
        if let Some(steps) = used().filter_map(|series| series.predicted_end(length)).min() {
            return Forecast::EndsAfter(steps);
        }
        let recurses = used().any(|series| series.depths.get().count_ones() >= RECURSION_DEPTHS);
        if recurses && self.last_open_turn.get() < length / 2 { Forecast::Ends } else { Forecast::Endless }
    }

    pub(super) fn compare(&self, key: u64, left: Scalar, right: Scalar, step: u64) {
        if let (Some(left), Some(right), Some(series)) = (number(left), number(right), self.series(key)) {
            series.measure((left - right).abs(), step);
        }
    }

    pub(super) fn begin_loop(&self, key: u64, most_turns: Option<usize>, step: u64) {
        if let Some(series) = self.series(key) {
            series.restart(most_turns.map_or(f64::INFINITY, |turns| turns as f64), step);
        }
    }

    /// `key` is that of a `for` loop.
    pub(super) fn turn(&self, key: Option<u64>, step: u64) {
        let series = key.and_then(|key| self.series(key));
        match series.map(|series| (series, f64::from_bits(series.last.get()))) {
            Some((series, left)) if left.is_finite() => series.measure((left - 1.0).max(0.0), step),
            _ => self.last_open_turn.set(step),
        }
    }

    pub(super) fn call(&self, key: u64, stack_address: usize, step: u64) {
        if let Some(series) = self.series(key).filter(|_| step >= self.length.get() / 2) {
            let bit = (stack_address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58;
            series.depths.set(series.depths.get() | 1 << bit);
        }
    }

    fn series(&self, key: u64) -> Option<&Series> {
        let places = (0..PLACES_TRIED).map(|tried| &self.series[((key >> 8) as usize + tried) % PLACES]);
        let series = places.into_iter().find(|series| [key, 0].contains(&series.key.get()))?;
        if series.key.get() == 0 {
            series.key.set(key);
            series.depths.set(0);
            series.restart(f64::INFINITY, 0);
        }
        Some(series)
    }
}

impl Series {
    fn measure(&self, distance: f64, step: u64) {
        let last = f64::from_bits(self.last.get());
        if distance > last || last.is_infinite() {
            self.restart(distance, step);
        } else if distance < last {
            self.last.set(distance.to_bits());
            self.last_step.set(step);
        }
    }

    fn restart(&self, distance: f64, step: u64) {
        self.first.set(distance.to_bits());
        self.first_step.set(step);
        self.last.set(distance.to_bits());
        self.last_step.set(step);
    }

    /// Only a distance that has shrunk for much of the run, and still does, can be what keeps it going.
    fn predicted_end(&self, length: u64) -> Option<u64> {
        let (last_step, last) = (self.last_step.get(), f64::from_bits(self.last.get()));
        let steps = last_step.saturating_sub(self.first_step.get());
        let shrunk_by = f64::from_bits(self.first.get()) - last;
        let is_lasting = steps >= length / 4 && last_step >= length / 2 && shrunk_by > 0.0;
        is_lasting.then(|| last_step.saturating_add((last / shrunk_by * steps as f64) as u64))
    }
}

fn number(value: Scalar) -> Option<f64> {
    match value.kind {
        Kind::Unsigned | Kind::Char | Kind::Duration => Some(value.bits as f64),
        Kind::Signed => Some(value.bits as i128 as f64),
        Kind::F32 | Kind::F64 => Some(value.float()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LENGTH: u64 = 1000;

    fn forecast(each_step: impl Fn(&Progress, u64)) -> Forecast {
        // SAFETY: it is made of integers.
        let progress: Box<Progress> = Box::new(unsafe { std::mem::zeroed() });
        progress.watch_for(LENGTH);
        (1..=LENGTH).for_each(|step| each_step(&progress, step));
        progress.forecast()
    }

    fn while_below(limit: u64, counter: fn(u64) -> u64) -> Forecast {
        let number = |value: u64| Scalar::new(Kind::Unsigned, 64, value.into());
        forecast(|progress, step| {
            progress.compare(1 << 8, number(counter(step)), number(limit), step);
            progress.turn(None, step);
        })
    }

    #[test]
    fn only_a_gap_that_keeps_shrinking_foretells_an_end() {
        assert_eq!(while_below(50_000, |step| step), Forecast::EndsAfter(50_000));
        let endless: [fn(u64) -> u64; 4] =
            [|_| 2, |step| 40_000 - step, |step| step % 7, |step| step.min(400)];
        assert_eq!(endless.map(|counter| while_below(50_000, counter)), [Forecast::Endless; 4]);
    }

    #[test]
    fn a_for_loop_ends_if_it_knows_its_length_and_is_not_started_again() {
        let looping = |most_turns, period| {
            forecast(|progress, step| {
                if step % period == 1 {
                    progress.begin_loop(7, most_turns, step - 1);
                }
                progress.turn(Some(7), step);
            })
        };
        assert_eq!(looping(Some(9000), 9000), Forecast::EndsAfter(9000));
        assert_eq!([looping(None, 9000), looping(Some(20), 20)], [Forecast::Endless; 2]);
    }

    #[test]
    fn recursion_ends_unless_an_open_loop_drives_it() {
        let recursing = |depths: u64, is_in_loop: bool| {
            forecast(|progress, step| {
                progress.call(9, (step % depths * 96) as usize, step);
                if is_in_loop {
                    progress.turn(None, step);
                }
            })
        };
        assert_eq!(recursing(30, false), Forecast::Ends);
        assert_eq!([recursing(30, true), recursing(2, false)], [Forecast::Endless; 2]);
    }
}
