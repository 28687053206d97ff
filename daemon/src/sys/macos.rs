//! The process table of macOS, read through libproc. It has the same functions as `linux/table.rs`.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};

use nix::libc;

use super::process::{MAX_DESCRIPTORS, SchedulerState, TableEntry};

/// No system has more pids than this.
const MAX_PIDS: usize = 100_000;
/// The kernel's limit on a process's arguments and environment together.
const MAX_ARGUMENT_BYTES: usize = 1 << 20;

/// Asks the kernel for the record of type `T`, which `flavor` must name.
fn pid_info<T>(pid: u32, flavor: c_int) -> Option<T> {
    let (mut info, size) = (std::mem::MaybeUninit::<T>::zeroed(), size_of::<T>() as c_int);
    // SAFETY: the kernel writes at most `size` bytes, and each `T` here is plain data that may be all zeros.
    unsafe {
        (libc::proc_pidinfo(pid.cast_signed(), flavor, 0, info.as_mut_ptr().cast(), size) == size)
            .then(|| info.assume_init())
    }
}

/// The kernel counts CPU time in ticks, whose length differs between processors.
#[allow(deprecated)]
fn ticks_to_ms(ticks: u64) -> u64 {
    static TICK: LazyLock<(u128, u128)> = LazyLock::new(|| {
        let mut tick = libc::mach_timebase_info { numer: 1, denom: 1 };
        // SAFETY: the pointer is valid for the call.
        unsafe { libc::mach_timebase_info(&raw mut tick) };
        (tick.numer.into(), tick.denom.max(1).into())
    });
    (u128::from(ticks) * TICK.0 / TICK.1 / 1_000_000) as u64
}

fn until_nul(text: &[c_char]) -> Vec<u8> {
    text.iter().map(|byte| *byte as u8).take_while(|byte| *byte != 0).collect()
}

pub fn entry(pid: u32) -> Option<TableEntry> {
    let process: libc::proc_bsdinfo = pid_info(pid, libc::PROC_PIDTBSDINFO)?;
    let task: Option<libc::proc_taskinfo> = pid_info(pid, libc::PROC_PIDTASKINFO);
    Some(TableEntry {
        pid,
        parent: process.pbi_ppid,
        group: process.pbi_pgid,
        terminal: if process.e_tdev == u32::MAX { 0 } else { process.e_tdev.into() },
        terminal_group: process.e_tpgid,
        state: match process.pbi_status {
            libc::SZOMB => SchedulerState::Zombie,
            libc::SSTOP => SchedulerState::Stopped,
            _ if task.is_some_and(|task| task.pti_numrunning == 0) => SchedulerState::Sleeping,
            _ => SchedulerState::Running,
        },
        threads: task.map_or(1, |task| task.pti_threadnum as usize),
        started: process.pbi_start_tvsec * 1_000_000 + process.pbi_start_tvusec,
        name: String::from_utf8_lossy(&until_nul(&process.pbi_comm)).into(),
        cpu_ms: task.map_or(0, |task| ticks_to_ms(task.pti_total_user + task.pti_total_system)),
        memory_bytes: task.map_or(0, |task| task.pti_resident_size),
    })
}

/// The state in an entry covers all of the process's threads.
pub fn is_asleep(process: &TableEntry) -> bool {
    process.state == SchedulerState::Sleeping
}

/// `list` fills a buffer of the given size in bytes, and returns how many pids it wrote.
fn list_pids(capacity: usize, list: impl FnOnce(*mut c_void, c_int) -> c_int) -> Vec<u32> {
    let mut pids = vec![0_u32; capacity];
    let count = list(pids.as_mut_ptr().cast(), size_of_val(&*pids) as c_int);
    pids.truncate(count.try_into().unwrap_or(0));
    pids
}

pub fn pids() -> impl Iterator<Item = u32> {
    // SAFETY: the buffer has the given size.
    list_pids(MAX_PIDS, |buffer, size| unsafe { libc::proc_listallpids(buffer, size) }).into_iter()
}

pub fn children(parent: &TableEntry) -> Vec<u32> {
    // SAFETY: the buffer has the given size.
    list_pids(4096, |buffer, size| unsafe {
        libc::proc_listchildpids(parent.pid.cast_signed(), buffer, size)
    })
}

/// The arguments and the variables of a process, each ended by NUL.
///
/// The kernel gives the number of arguments, the executable's path, NULs as padding, and then the strings.
fn start_strings(pid: u32) -> Option<(Vec<u8>, Vec<u8>)> {
    let (mut name, mut size) =
        ([libc::CTL_KERN, libc::KERN_PROCARGS2, pid.cast_signed()], MAX_ARGUMENT_BYTES);
    let mut bytes = vec![0_u8; size];
    // SAFETY: the name has three parts, and the buffer has `size` bytes.
    let status = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, bytes.as_mut_ptr().cast(), &raw mut size, std::ptr::null_mut(), 0)
    };
    let (count, rest) = bytes.get(..size).filter(|_| status == 0)?.split_first_chunk()?;
    let mut strings = rest.split_inclusive(|byte| *byte == 0).skip(1).skip_while(|text| *text == b"\0");
    let arguments = strings.by_ref().take(u32::from_ne_bytes(*count) as usize).flatten().copied().collect();
    Some((arguments, strings.take_while(|text| *text != b"\0").flatten().copied().collect()))
}

pub fn arguments(pid: u32) -> Vec<u8> {
    start_strings(pid).unwrap_or_default().0
}

pub fn environment(pid: u32) -> Vec<u8> {
    start_strings(pid).unwrap_or_default().1
}

pub fn cwd(pid: u32) -> Option<PathBuf> {
    let paths: libc::proc_vnodepathinfo = pid_info(pid, libc::PROC_PIDVNODEPATHINFO)?;
    let path = until_nul(paths.pvi_cdir.vip_path.as_flattened());
    (!path.is_empty()).then(|| OsStr::from_bytes(&path).into())
}

pub fn executable(pid: u32) -> Option<PathBuf> {
    let mut path = [0_u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: the buffer has the given size.
    let length =
        unsafe { libc::proc_pidpath(pid.cast_signed(), path.as_mut_ptr().cast(), path.len() as u32) };
    let path = CStr::from_bytes_until_nul(&path).ok().filter(|_| length > 0)?;
    Some(OsStr::from_bytes(path.to_bytes()).into())
}

/// The file behind one of a process's descriptors. An unnamed pipe or a socket has none.
fn open_file(pid: u32, descriptor: c_int) -> Option<libc::vnode_info_path> {
    /// `PROC_PIDFDVNODEPATHINFO` and its record, which the `libc` crate lacks.
    const PATH_OF_DESCRIPTOR: c_int = 2;
    #[repr(C)]
    struct DescriptorInfo {
        flags_and_offset: [u64; 3],
        file: libc::vnode_info_path,
    }
    let size = size_of::<DescriptorInfo>() as c_int;
    // SAFETY: the record is plain data that may be all zeros, and the kernel writes at most `size` bytes.
    unsafe {
        let mut info: DescriptorInfo = std::mem::zeroed();
        let written = libc::proc_pidfdinfo(
            pid.cast_signed(),
            descriptor,
            PATH_OF_DESCRIPTOR,
            (&raw mut info).cast(),
            size,
        );
        (written == size).then_some(info.file)
    }
}

pub fn standard_input(pid: u32) -> Option<PathBuf> {
    Some(OsStr::from_bytes(&until_nul(open_file(pid, 0)?.vip_path.as_flattened())).into())
}

pub fn has_pipe_or_socket(pid: u32) -> bool {
    let mut list = [libc::proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; MAX_DESCRIPTORS];
    let (buffer, size) = (list.as_mut_ptr().cast(), size_of_val(&list) as c_int);
    // SAFETY: the buffer has the given size.
    let written = unsafe { libc::proc_pidinfo(pid.cast_signed(), libc::PROC_PIDLISTFDS, 0, buffer, size) };
    let count = usize::try_from(written).unwrap_or(0) / size_of::<libc::proc_fdinfo>();
    list.iter().take(count).any(|open| match open.proc_fdtype.cast_signed() {
        libc::PROX_FDTYPE_PIPE | libc::PROX_FDTYPE_SOCKET => true,
        _ => open_file(pid, open.proc_fd)
            .is_some_and(|file| file.vip_vi.vi_stat.vst_mode & libc::S_IFMT == libc::S_IFIFO),
    })
}

/// Start times count in microseconds here, so no pid is needed to settle a tie.
pub fn present() -> (u64, i32) {
    (SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64, 0)
}
