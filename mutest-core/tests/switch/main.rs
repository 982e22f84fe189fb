//! Calls the switch as instrumented code does, and reads what it tells the campaign.

#![cfg(unix)]

mod branches;
mod calls;
mod iterators;
mod operators;
mod rig;
mod samples;
mod steps;
mod table;
mod trials;
mod values;
