//! Chooses among the copies of a function that the compiler has accepted.
