//! The HTTP server and the page inside the pterm binary.
