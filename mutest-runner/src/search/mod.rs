//! Calls with holes, inputs for them, and two programs to tell apart.
