//! The real binary in real PTYs.

mod attach;
mod cli;
mod commands;
mod faults;
mod harness;
mod inbox;
mod library;
mod mcp;
mod remote;
mod screen;
mod tmux;
mod web;
mod workspaces;
