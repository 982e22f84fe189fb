//! The outside services that tests may reach, and the user's command that puts them back.

use super::{Cancellation, system};
use crate::{
    error::{Context, Error, Result},
    output, reading,
    settings::{Address, SLOT_VARIABLE, Service, Settings},
};
use mutest_core::system::canonical;
use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

const NAME_SERVER_PORT: u16 = 53;
/// The C library asks these daemons for the names of hosts and users.
const NAME_SERVICE_SOCKETS: [&str; 7] = [
    "/run/nscd",
    "/var/run/nscd",
    "/run/systemd/resolve",
    "/run/systemd/userdb",
    "/run/systemd/machine",
    "/run/avahi-daemon",
    "/var/lib/sss/pipes/nss",
];
const LONGEST_SCRIPT: Duration = Duration::from_secs(900);
const LINES_SHOWN: usize = 8;

/// One of the user's copies of the services, counting from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub usize);

impl Slot {
    /// What tells a test or `reset` which copy to use.
    pub fn variables(self) -> [(&'static str, String); 2] {
        [SLOT_VARIABLE, "NEXTEST_TEST_GLOBAL_SLOT"].map(|name| (name, self.0.to_string()))
    }
}

pub(super) enum AllowedServices {
    Only(Vec<Address>),
    /// For a build.
    Any,
}

impl Default for AllowedServices {
    fn default() -> Self {
        Self::Only(Vec::new())
    }
}

impl AllowedServices {
    pub fn resolve(settings: &Settings) -> Result<Self> {
        let mut addresses = Vec::new();
        for service in &settings.connect {
            match service {
                Service::Host(host) => {
                    let found = host.to_socket_addrs();
                    let found =
                        found.input_context(format_args!("look up `{host}`, which `connect` names"))?;
                    addresses.extend(found.map(Address::inet));
                }
                Service::Socket(path) => {
                    let path = settings.workspace.join(path);
                    addresses.push(Address::Socket(canonical(&path).unwrap_or(path)));
                }
                Service::Abstract(name) => addresses.push(Address::Abstract(name.clone())),
            }
        }
        Ok(Self::Only(addresses))
    }

    pub fn allows(&self, address: &Address) -> bool {
        let Self::Only(addresses) = self else { return true };
        addresses.iter().any(|allowed| match (allowed, address) {
            // PostgreSQL's clients name only the folder of its socket.
            (Address::Socket(allowed), Address::Socket(path)) => path.starts_with(allowed),
            _ => allowed == address,
        })
    }

    /// A client of `localhost` tries one loopback address after the other, and the user may name just one.
    pub fn allows_other_loopback(&self, address: &Address) -> bool {
        let Address::Inet(address) = address else { return false };
        let other = match address.ip() {
            IpAddr::V4(Ipv4Addr::LOCALHOST) => Ipv6Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::LOCALHOST) => Ipv4Addr::LOCALHOST.into(),
            _ => return false,
        };
        self.allows(&Address::Inet(SocketAddr::new(other, address.port())))
    }
}

/// Looking a name up changes nothing, so it is always allowed.
pub(super) fn is_name_service(address: &Address) -> bool {
    match address {
        Address::Inet(address) => address.port() == NAME_SERVER_PORT,
        Address::Socket(path) => NAME_SERVICE_SOCKETS.iter().any(|folder| path.starts_with(folder)),
        Address::Abstract(_) => false,
    }
}

/// Runs the `reset` setting, if there is one.
pub fn reset_services(settings: &Settings, slot: Slot, cancellation: &Cancellation) -> Result<()> {
    let Some(script) = &settings.reset else { return Ok(()) };
    // The command itself may hold a password.
    output::log(format_args!("to run `reset` for slot {}", slot.0));
    let mut shell = system::shell(script);
    shell.current_dir(&settings.workspace).envs(slot.variables());
    run_script(shell, &format!("the `reset` command for slot {}", slot.0), cancellation)
}

/// Runs a command of the user's that prepares for tests. It gets no process group, so a server that it starts lives on.
pub fn run_script(mut script: Command, name: &str, cancellation: &Cancellation) -> Result<()> {
    let log = system::temporary_file().context(format_args!("create a file for the output of {name}"))?;
    let mut start = || script.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).spawn();
    let mut child = start().input_context(format_args!("start {name}"))?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait().context(format_args!("wait for {name}"))? {
            break status;
        }
        if cancellation.is_cancelled() || started.elapsed() > LONGEST_SCRIPT {
            _ = child.kill();
        }
        thread::sleep(Duration::from_millis(1));
    };
    cancellation.check()?;
    if status.success() {
        return Ok(());
    }
    let printed = reading::printed(log, u64::MAX).context(format_args!("read the output of {name}"))?;
    let mut message = format!("{name} failed, with {status}");
    for line in printed.lines().skip(printed.lines().count().saturating_sub(LINES_SHOWN)) {
        message += &format!("\n      {line}");
    }
    Err(Error::Unmutated(message))
}
