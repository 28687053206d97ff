//! What this process has inherited from whoever started it.

use nix::libc;
use rustix::process::{Resource, getpriority_process, getrlimit};

/// The hard limits that no program can raise again, each with the value from which it is no restriction.
const HARD_LIMITS: [(Resource, &str, u64); 6] = [
    (Resource::As, "as", u64::MAX),
    (Resource::Cpu, "cpu", u64::MAX),
    (Resource::Data, "data", u64::MAX),
    (Resource::Fsize, "fsize", u64::MAX),
    (Resource::Nofile, "nofile", 4096),
    (Resource::Nproc, "nproc", 1024),
];

/// The restrictions on this process that every program inherits from it.
pub fn sandbox() -> Vec<String> {
    let limits = HARD_LIMITS.into_iter().filter_map(|(resource, name, ample)| {
        getrlimit(resource).maximum.filter(|limit| *limit < ample).map(|limit| format!("{name}={limit}"))
    });
    let nice = getpriority_process(None).ok().filter(|nice| *nice > 0).map(|nice| format!("nice={nice}"));
    super::security_filters().into_iter().chain(limits).chain(nice).collect()
}

#[allow(unsafe_code)]
pub fn ignores_interrupts() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGINT, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}
