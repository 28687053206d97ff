//! Key names, and the bytes that they send.
