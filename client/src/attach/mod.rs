//! The attach module.
