//! Raw output.
