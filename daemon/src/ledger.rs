//! Stored state.
