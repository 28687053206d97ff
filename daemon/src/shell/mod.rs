//! The shell module.
