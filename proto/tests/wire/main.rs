//! What goes over the socket: the bytes of every message, and how a stream is cut into frames.

mod framing;
mod golden;
mod samples;
mod tmux;
mod workspaces;
