//! The calls that each back end provides, and the choice between the back ends.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::rc::Rc;

use super::{InputWait, ProcessId, ScreenHints};

/// Setting this variable forces the portable back end on Linux.
pub const PORTABLE_SWITCH: &str = "PTERM_PORTABLE";

/// Whether this process uses only what POSIX systems share.
pub fn is_portable() -> bool {
    static IS_PORTABLE: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        #[cfg(target_os = "linux")]
        if std::env::var_os(PORTABLE_SWITCH).is_none_or(|value| value.is_empty() || value == "0") {
            return !super::linux::is_complete_kernel();
        }
        true
    });
    *IS_PORTABLE
}

/// Declares functions that call the function of the same name in the chosen back end.
macro_rules! by_backend {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        pub fn $name($($argument: $type),*) $(-> $result)? {
            #[cfg(target_os = "linux")]
            if !is_portable() {
                return super::linux::$name($($argument),*);
            }
            super::posix::$name($($argument),*)
        }
    )*};
}

by_backend! {
    /// Finds out whether the foreground job of the terminal behind `master` waits for input.
    fn probe(leader: ProcessId, master: BorrowedFd, hints: ScreenHints) -> InputWait;
    /// Like [`probe`], for a program that reads the pipe whose writing end is `stdin`.
    fn probe_pipe(leader: ProcessId, stdin: BorrowedFd, outputs: &[Rc<OwnedFd>]) -> InputWait;
    /// Whether a process is blocked reading the terminal behind `master`, where that can be known.
    fn is_being_read(master: BorrowedFd) -> Option<bool>;
    /// Opens the program's end of a terminal. That fails if the program has locked others out.
    fn open_slave(master: BorrowedFd) -> io::Result<OwnedFd>;

    /// Moves up to `length` bytes inside the kernel, without blocking. One side must be a pipe. `offset`
    /// is the place to write in a file. Fails with `NOSYS` or `INVAL` where the kernel cannot do it.
    fn splice(from: BorrowedFd, to: BorrowedFd, offset: Option<u64>, length: usize) -> rustix::io::Result<usize>;
    /// An empty file that has no name.
    fn anonymous_file() -> io::Result<OwnedFd>;
    /// Listens on a socket whose name is in no directory, where the kernel has such sockets.
    fn listen_abstract(name: &str) -> Option<OwnedFd>;

    /// A descriptor that becomes readable when the process ends.
    fn exit_watch(pid: u32) -> Option<OwnedFd>;
    /// The CPU time of a process in nanoseconds, where the kernel counts even the shortest run.
    fn exact_cpu_time(pid: u32) -> Option<u128>;
    /// A path to this process's binary that works even after the file was replaced or deleted.
    fn running_binary() -> Option<PathBuf>;
    /// A path by which this process can execute or look into what it has open as `descriptor`.
    fn descriptor_path(descriptor: BorrowedFd) -> Option<PathBuf>;
    /// Makes process lists show this process as `pterm`, whatever path it was started by.
    fn name_this_process();

    /// Gives every signal its default action. Safe between fork and exec, if [`is_portable`] ran before.
    fn reset_signals();
    /// Closes all descriptors from `first` on. Nothing in this process may use them afterwards.
    fn close_from(first: i32);
    /// Marks all but the standard streams close-on-exec, where one system call can do that.
    fn close_others_on_exec();
    /// Makes the orphans of this process's descendants its own children, so that none stays a zombie.
    fn adopt_orphans();

    /// The kernel's filters on this process, which every program inherits.
    fn security_filters() -> Vec<String>;
    /// Goes back to the usual share of CPUs, disks and memory, as far as the kernel allows.
    fn shed_priorities();
    /// The number by which [`lower_thread_priority`] knows the calling thread.
    fn thread_id() -> u32;
    /// Makes one of this process's threads give way to the others.
    fn lower_thread_priority(thread: u32);
    /// Hands freed memory back to the kernel.
    fn release_free_memory();
}
