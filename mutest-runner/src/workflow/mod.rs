//! What is done with a report before and after a run.
