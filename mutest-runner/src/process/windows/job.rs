//! Job objects, which are to Windows what process groups are to Unix. Each goes by its first process's id.

use super::checked;
use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    io, mem,
    os::windows::{
        io::{AsRawHandle, HandleOrNull, OwnedHandle},
        process::CommandExt,
    },
    process::{Child, Command},
    ptr, thread,
    time::Duration,
};
use windows_sys::Win32::{
    Foundation::HANDLE,
    System::{JobObjects::*, ProcessStatus::*, Threading::*},
};

/// What a process that we end exits with. It is neither a pass nor a test's own failure.
const ENDED: u32 = 137;
const MOST_PROCESSES: usize = 4096;

static JOBS: Mutex<BTreeMap<u32, Job>> = Mutex::new(BTreeMap::new());

#[link(name = "ntdll")]
unsafe extern "system" {
    /// Stable Rust does not hand out a child's first thread, which the documented call would need.
    fn NtResumeProcess(process: HANDLE) -> i32;
}

/// The process waits for [`enclose`], so that it starts nothing outside its job. Ctrl-C passes it by.
pub fn lead_group(command: &mut Command) -> &mut Command {
    command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP)
}

/// Puts a process that [`lead_group`] has prepared in a job of its own, and lets it run.
pub fn enclose(child: &Child, memory_cap: Option<u64>) -> io::Result<()> {
    let job = Job::new(memory_cap)?;
    // SAFETY: both handles are open.
    unsafe {
        checked(AssignProcessToJobObject(job.0.as_raw_handle(), child.as_raw_handle()))?;
        if NtResumeProcess(child.as_raw_handle()) < 0 {
            return Err(io::Error::other("the new process cannot be resumed"));
        }
    }
    JOBS.lock().insert(child.id(), job);
    Ok(())
}

/// Returns when its processes are gone, since until then their files cannot be removed.
pub fn end_group(group: u32) {
    let Some(job) = JOBS.lock().remove(&group) else { return };
    let processes = job.processes();
    // SAFETY: the handles are open.
    unsafe {
        TerminateJobObject(job.0.as_raw_handle(), ENDED);
        processes.iter().for_each(|process| _ = WaitForSingleObject(process.as_raw_handle(), 5000));
    }
    // Any that started meanwhile.
    (0..5000)
        .take_while(|_| !job.processes().is_empty())
        .for_each(|_| thread::sleep(Duration::from_millis(1)));
}

/// The private memory of each of the group's processes.
pub fn resident_bytes(group: u32) -> Vec<u64> {
    let private_bytes = |process: &OwnedHandle| {
        let mut counters = PROCESS_MEMORY_COUNTERS::default();
        // SAFETY: the size is that of `counters`, which stay zero on failure.
        unsafe {
            K32GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size_of_val(&counters) as u32)
        };
        counters.PagefileUsage as u64
    };
    let processes = JOBS.lock().get(&group).map(Job::processes).unwrap_or_default();
    processes.iter().map(private_bytes).collect()
}

/// The system ends a job when its last handle closes, as all of ours do when we die.
/// This one holds our own process, and so also a child that [`enclose`] has not reached yet.
pub struct Keeper {
    _job: Job,
}

impl Keeper {
    /// Dropping it ends this process.
    pub fn start() -> io::Result<Self> {
        let job = Job::new(None)?;
        // SAFETY: both handles are open.
        checked(unsafe { AssignProcessToJobObject(job.0.as_raw_handle(), GetCurrentProcess()) })?;
        Ok(Self { _job: job })
    }

    pub fn entrust(&mut self, _groups: &[u32]) {}
}

struct Job(OwnedHandle);

impl Job {
    fn new(memory_cap: Option<u64>) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
            | memory_cap.map_or(0, |_| JOB_OBJECT_LIMIT_PROCESS_MEMORY);
        limits.ProcessMemoryLimit = memory_cap.unwrap_or(0).try_into().unwrap_or(usize::MAX);
        let (class, bytes) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the new handle is ours alone, and the size is that of `limits`.
        unsafe {
            let job =
                owned(CreateJobObjectW(ptr::null(), ptr::null())).ok_or_else(io::Error::last_os_error)?;
            checked(SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), bytes))?;
            Ok(Self(job))
        }
    }

    fn processes(&self) -> Vec<OwnedHandle> {
        /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room.
        #[repr(C)]
        struct List {
            assigned: u32,
            listed: u32,
            ids: [usize; MOST_PROCESSES],
        }
        const RIGHTS: u32 = PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE;
        // SAFETY: zeroes are an empty list, the size is the list's, and each new handle is ours alone.
        unsafe {
            let mut list: List = mem::zeroed();
            let (class, bytes) = (JobObjectBasicProcessIdList, size_of::<List>() as u32);
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                class,
                (&raw mut list).cast(),
                bytes,
                ptr::null_mut(),
            );
            let ids = list.ids.iter().take(list.listed as usize);
            ids.filter_map(|&id| owned(OpenProcess(RIGHTS, 0, id as u32))).collect()
        }
    }
}

/// # Safety
/// Nothing else closes the handle.
unsafe fn owned(handle: HANDLE) -> Option<OwnedHandle> {
    // SAFETY: by the contract.
    unsafe { HandleOrNull::from_raw_handle(handle) }.try_into().ok()
}
