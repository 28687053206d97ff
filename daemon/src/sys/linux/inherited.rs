//! What this process has inherited from whoever started it.

use std::fs;

use nix::sched::{CpuSet, sched_setaffinity};
use nix::sys::signal::Signal;
use nix::unistd::Pid;
use rustix::process::{Resource, getpriority_process, getrlimit, setpriority_process};

use super::child;
use super::process::stat;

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
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let is_on = |field| status.lines().filter_map(|line| line.strip_prefix(field)).any(|on| on.trim() != "0");
    let filters = [("Seccomp:", "seccomp"), ("NoNewPrivs:", "no_new_privs")]
        .into_iter()
        .filter(|(field, _)| is_on(*field))
        .map(|(_, name)| name.to_owned());
    let limits = HARD_LIMITS.into_iter().filter_map(|(resource, name, ample)| {
        getrlimit(resource).maximum.filter(|limit| *limit < ample).map(|limit| format!("{name}={limit}"))
    });
    let nice = getpriority_process(None).ok().filter(|nice| *nice > 0).map(|nice| format!("nice={nice}"));
    filters.chain(limits).chain(nice).collect()
}

/// Goes back to the usual share of CPUs, disks and memory, as far as the kernel allows.
pub fn shed_priorities() {
    let mut all = CpuSet::new();
    let _ = (0..CpuSet::count()).try_for_each(|cpu| all.set(cpu));
    let _ = sched_setaffinity(Pid::from_raw(0), &all);
    let _ = setpriority_process(None, 0);
    let _ = fs::write("/proc/self/oom_score_adj", "0");
    child::reset_io_priority();
}

pub fn ignores_interrupts() -> bool {
    stat(std::process::id()).is_some_and(|own| own.sigignore >> (Signal::SIGINT as u32 - 1) & 1 == 1)
}
