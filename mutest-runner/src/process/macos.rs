//! What macOS does otherwise than Linux: its sandbox confines, and it does not enforce a limit on memory.

use super::{
    Protection, TemporaryFolder,
    access::Limits,
    monitor::{Answer, Event},
    sandbox_profile::{listening_ports, profile},
    services::AllowedServices,
};
use once_cell::sync::Lazy;
use std::{
    collections::BTreeSet,
    ffi::{CString, c_char},
    io, mem,
    net::{Ipv4Addr, TcpListener},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

pub const FILTERS_ADDRESSES: bool = true;

unsafe extern "C" {
    fn sandbox_init(profile: *const c_char, flags: u64, error: *mut *mut c_char) -> i32;
}

/// The ports on which other programs listened before any test ran.
static OUTSIDE_PORTS: Lazy<BTreeSet<u16>> = Lazy::new(ports_in_use);

/// Apple calls the sandbox's interface deprecated, so it is trusted only for what a trial shows.
pub fn protection() -> Protection {
    static FOUND: Lazy<Protection> = Lazy::new(|| trial().unwrap_or_default());
    Lazy::force(&OUTSIDE_PORTS);
    *FOUND
}

fn trial() -> io::Result<Protection> {
    let (allowed, forbidden) = (TemporaryFolder::new()?, TemporaryFolder::new()?);
    let outside = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let outside_ports = ports_in_use();
    let own = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let limits = Limits {
        writable: vec![allowed.path().into()],
        services: &AllowedServices::default(),
        watches_looks: false,
    };
    let launcher = Launcher(Some(CString::new(profile(&limits, &outside_ports))?));
    let succeeds = |mut command: Command| {
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        io::Result::Ok(launcher.spawn(command)?.wait()?.success())
    };
    let writes = |folder: &TemporaryFolder| {
        let mut touch = Command::new("/usr/bin/touch");
        touch.arg(folder.path().join("trial"));
        succeeds(touch)
    };
    let connects = |listener: &TcpListener| {
        let mut netcat = Command::new("/usr/bin/nc");
        netcat.args(["-z", "127.0.0.1", &listener.local_addr()?.port().to_string()]);
        succeeds(netcat)
    };
    Ok(Protection {
        files: writes(&allowed)? && !writes(&forbidden)?,
        connections: connects(&own)? && !connects(&outside)?,
        watch: false,
    })
}

/// Without them the trial fails, as its own listener is not among them.
fn ports_in_use() -> BTreeSet<u16> {
    let netstat = Command::new("/usr/sbin/netstat").arg("-an").output();
    netstat.map(|it| listening_ports(&String::from_utf8_lossy(&it.stdout))).unwrap_or_default()
}

/// Holds the profile of its processes, if they are confined.
pub struct Launcher(Option<CString>);

impl Launcher {
    pub fn new(limits: Option<Limits>, _answer: impl Fn(Event) -> Answer) -> io::Result<Self> {
        let Protection { files, connections, .. } = protection();
        let text = limits.filter(|_| files || connections).map(|limits| profile(&limits, &OUTSIDE_PORTS));
        Ok(Self(text.map(CString::new).transpose()?))
    }

    pub fn unbound() -> io::Result<Self> {
        Ok(Self(None))
    }

    pub fn spawn(&self, mut command: Command) -> io::Result<Child> {
        if let Some(profile) = self.0.clone() {
            let enter = move || {
                let mut error = std::ptr::null_mut();
                // SAFETY: both pointers are to live values.
                match unsafe { sandbox_init(profile.as_ptr(), 0, &mut error) } {
                    0 => Ok(()),
                    _ => Err(io::Error::from_raw_os_error(libc::EPERM)),
                }
            };
            // SAFETY: the call allocates, which macOS allows after a fork. `sandbox-exec` would do without,
            // but the system takes the `DYLD_` variables from it, and tests need those.
            unsafe { command.pre_exec(enter) };
        }
        command.spawn()
    }
}

const MOST_PROCESSES: usize = 4096;

/// The footprint of each of the group's processes, which counts compressed and swapped memory too.
pub fn resident_bytes(group: u32) -> Vec<u64> {
    let footprint = |&process: &libc::pid_t| {
        // SAFETY: zeroes are a valid record, and the version that is asked for is its own.
        unsafe {
            let mut usage: libc::rusage_info_v2 = mem::zeroed();
            let result = libc::proc_pid_rusage(process, libc::RUSAGE_INFO_V2, (&raw mut usage).cast());
            (result == 0).then_some(usage.ri_phys_footprint)
        }
    };
    let mut processes: [libc::pid_t; MOST_PROCESSES] = [0; _];
    let bytes = size_of_val(&processes) as i32;
    // SAFETY: the size is that of the array.
    unsafe { libc::proc_listpgrppids(group as libc::pid_t, processes.as_mut_ptr().cast(), bytes) };
    processes.iter().take_while(|&&process| process != 0).filter_map(footprint).collect()
}
