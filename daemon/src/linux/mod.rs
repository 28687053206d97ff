//! The linux module.
