//! Tells a test's own listeners from all others. The watch sees which sockets a test binds, and the
//! kernel's tables say which socket listens at an address.

use super::{attributes, caller::Caller};
use crate::{
    process::monitor::{Event, Listener},
    settings::Address,
};
use parking_lot::Mutex;
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs::{self, File},
    io::{BufRead, BufReader},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    os::unix::fs::{FileTypeExt, MetadataExt},
    path::{Path, PathBuf},
};

/// How the kernel's table of TCP sockets writes the state of a listener.
const LISTENING: &str = "0A";

/// A socket's number in the kernel's tables.
type Inode = u64;

static OF_ALL_TESTS: Mutex<BTreeSet<Inode>> = Mutex::new(BTreeSet::new());

/// The sockets that the processes of one sandbox have bound.
#[derive(Default)]
pub struct OwnSockets {
    /// Each with the entry of `/proc` at which it was seen.
    descriptors: HashMap<Inode, PathBuf>,
    paths: HashSet<PathBuf>,
    /// Reading the tables for each connection would slow a test that makes thousands.
    listeners: HashMap<(Protocol, SocketAddr), Inode>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Protocol {
    Tcp,
    Udp,
}

impl OwnSockets {
    /// Takes note of the socket in the call's first argument.
    pub fn adopt(&mut self, caller: &Caller) {
        let descriptor = socket_of(caller);
        if let Some(inode) = inode_at(&descriptor) {
            OF_ALL_TESTS.lock().insert(inode);
            self.descriptors.insert(inode, descriptor);
        }
    }

    pub fn adopt_path(&mut self, path: PathBuf) {
        self.paths.insert(path);
    }

    /// `None` if what the caller sends there reaches its own test, or goes nowhere.
    pub fn reach(&mut self, caller: &Caller, address: Address) -> Option<Event> {
        let listener = match &address {
            Address::Inet(target) => self.at_port(caller, *target)?,
            Address::Socket(path) if self.paths.contains(path) => return None,
            Address::Socket(path) => match path.symlink_metadata() {
                Ok(found) if found.file_type().is_socket() => Listener::Outsider,
                _ => return None,
            },
            Address::Abstract(name) => self.owner(&abstract_listeners(caller, name))?,
        };
        Some(Event::Connect(address, listener))
    }

    fn at_port(&mut self, caller: &Caller, target: SocketAddr) -> Option<Listener> {
        let protocol = match attributes::get(&socket_of(caller), c"system.sockprotoname").as_deref() {
            Some([b'T', b'C', b'P', ..] | [b'M', b'P', b'T', b'C', b'P', ..]) => Protocol::Tcp,
            Some([b'U', b'D', b'P', ..]) => Protocol::Udp,
            _ => return Some(Listener::Outsider),
        };
        if protocol == Protocol::Udp {
            // Sending binds the socket, and an answer may come to it.
            self.adopt(caller);
            // The C library connects like this to sort a name's addresses, and sends nothing.
            if target.port() == 0 {
                return None;
            }
        }
        let is_open = |inode: &Inode| inode_at(&self.descriptors[inode]) == Some(*inode);
        if self.listeners.get(&(protocol, target)).is_some_and(is_open) {
            return None;
        }
        if !is_this_machine(target.ip()) {
            return Some(Listener::Outsider);
        }
        let mut inodes = listeners(caller, protocol, target);
        if inodes.is_empty() {
            // A table that changes while it is read may skip a row.
            inodes = listeners(caller, protocol, target);
        }
        match self.owner(&inodes) {
            None => {
                self.listeners.insert((protocol, target), inodes[0]);
                None
            }
            Some(Listener::Nobody) if protocol == Protocol::Udp && target.ip().is_loopback() => None,
            listener => listener,
        }
    }

    /// `None` if they are all this sandbox's.
    fn owner(&self, inodes: &[Inode]) -> Option<Listener> {
        if inodes.is_empty() {
            return Some(Listener::Nobody);
        }
        let foreign = inodes.iter().find(|inode| !self.descriptors.contains_key(inode))?;
        Some(if OF_ALL_TESTS.lock().contains(foreign) { Listener::AnotherTest } else { Listener::Outsider })
    }
}

impl Drop for OwnSockets {
    fn drop(&mut self) {
        OF_ALL_TESTS.lock().retain(|inode| !self.descriptors.contains_key(inode));
    }
}

/// Reads a `sockaddr`. `None` for the families that reach no other program's service, such as netlink.
pub fn read_address(caller: &Caller, address: u64, length: u32) -> Option<Address> {
    let bytes = caller.memory(address, size_of::<libc::sockaddr_storage>().min(length as usize));
    let (family, rest) = bytes.split_first_chunk()?;
    let inet =
        |ip: IpAddr| Some(Address::inet(SocketAddr::new(ip, u16::from_be_bytes(*rest.first_chunk()?))));
    match (i32::from(libc::sa_family_t::from_ne_bytes(*family)), rest) {
        (libc::AF_INET, _) => inet(IpAddr::from(*rest.get(2..)?.first_chunk::<4>()?)),
        (libc::AF_INET6, _) => inet(IpAddr::from(*rest.get(6..)?.first_chunk::<16>()?)),
        (libc::AF_UNIX, [0, name @ ..]) => {
            Some(Address::Abstract(String::from_utf8_lossy(name).replace('\0', "@")))
        }
        (libc::AF_UNIX, path) => {
            caller.resolve(libc::AT_FDCWD, path.split(|&byte| byte == 0).next()?, true).map(Address::Socket)
        }
        _ => None,
    }
}

fn socket_of(caller: &Caller) -> PathBuf {
    caller.proc(format!("fd/{}", caller.arguments[0] as i32))
}

fn inode_at(descriptor: &Path) -> Option<Inode> {
    fs::metadata(descriptor).ok().filter(|found| found.file_type().is_socket()).map(|found| found.ino())
}

/// Only such an address can be bound.
fn is_this_machine(ip: IpAddr) -> bool {
    let is_for_many = ip.is_multicast() || ip == Ipv4Addr::BROADCAST;
    ip.is_loopback() || (!is_for_many && UdpSocket::bind((ip, 0)).is_ok())
}

/// The sockets that would get what is sent there. One that is bound to the very address goes first.
fn listeners(caller: &Caller, protocol: Protocol, target: SocketAddr) -> Vec<Inode> {
    let tables = match protocol {
        Protocol::Tcp => ["net/tcp", "net/tcp6"],
        Protocol::Udp => ["net/udp", "net/udp6"],
    };
    let mut on_port = Vec::new();
    for table in tables {
        // Listeners come first, and the rest can be long.
        let rows = rows(caller, table)
            .take_while(|row| protocol == Protocol::Udp || column(row, 3) == Some(LISTENING));
        on_port
            .extend(rows.filter_map(|row| bound_socket(&row)).filter(|(at, _)| at.port() == target.port()));
    }
    let wildcards = [IpAddr::from(Ipv4Addr::UNSPECIFIED), IpAddr::from(Ipv6Addr::UNSPECIFIED)];
    let by_precedence =
        [target.ip()].into_iter().chain(wildcards.into_iter().skip(usize::from(target.is_ipv6())));
    let bound_to =
        |ip| Vec::from_iter(on_port.iter().filter(|(at, _)| at.ip() == ip).map(|(_, inode)| *inode));
    by_precedence.map(bound_to).find(|inodes| !inodes.is_empty()).unwrap_or_default()
}

/// A row writes its address as 32-bit words in the machine's own byte order.
fn bound_socket(row: &str) -> Option<(SocketAddr, Inode)> {
    let (ip, port) = column(row, 1)?.split_once(':')?;
    let mut bytes = Vec::new();
    for start in (0..ip.len()).step_by(8) {
        bytes.extend(u32::from_str_radix(ip.get(start..start + 8)?, 16).ok()?.to_ne_bytes());
    }
    let ip = match <[u8; 4]>::try_from(&bytes[..]) {
        Ok(four) => IpAddr::from(four),
        Err(_) => IpAddr::from(<[u8; 16]>::try_from(&bytes[..]).ok()?).to_canonical(),
    };
    Some((SocketAddr::new(ip, u16::from_str_radix(port, 16).ok()?), column(row, 9)?.parse().ok()?))
}

/// A socket that a listener has accepted has its name too, so only those that are not connected count.
fn abstract_listeners(caller: &Caller, name: &str) -> Vec<Inode> {
    const CONNECTED: &str = "03";
    const DATAGRAMS: &str = "0002";
    let ending = format!(" @{name}");
    let listens = |row: &String| column(row, 5) != Some(CONNECTED) || column(row, 4) == Some(DATAGRAMS);
    let named = rows(caller, "net/unix").filter(|row| row.ends_with(&ending) && listens(row));
    named.filter_map(|row| column(&row, 6)?.parse().ok()).filter(|&inode| inode != 0).collect()
}

fn rows(caller: &Caller, table: &str) -> impl Iterator<Item = String> + use<> {
    let lines = File::open(caller.proc(table)).into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
    lines.skip(1).map_while(Result::ok).map(|line| String::from_utf8_lossy(&line).into_owned())
}

fn column(row: &str, index: usize) -> Option<&str> {
    row.split_whitespace().nth(index)
}
