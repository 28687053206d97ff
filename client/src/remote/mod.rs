//! The remote module.
