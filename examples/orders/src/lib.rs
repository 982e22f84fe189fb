//! Prices an order. All amounts are in cents.

#[cfg(test)]
#[allow(unused_imports)]
#[macro_use]
extern crate mutest;
#[cfg(test)]
mutest::main!();

#[cfg(not(test))]
pub mod flow;
#[cfg(test)]
mutest::mutate_file!(
    pub mod flow;
);

#[cfg(all(test, feature = "hardened"))]
mod hardened;
#[cfg(test)]
mod weak;
