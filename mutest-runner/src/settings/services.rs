//! Outside services, as the `connect` setting names them and as a process addresses them.

use serde::Deserialize;
use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    path::PathBuf,
};

/// mutest sets it for tests and for `reset`. It is no setting, though its name looks like one.
pub const SLOT_VARIABLE: &str = "MUTEST_SLOT";

/// One entry of `connect`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Service {
    /// `host:port`, over TCP and UDP.
    Host(String),
    /// A Unix socket, or the folder that holds it.
    Socket(PathBuf),
    /// Linux's `@name`.
    Abstract(String),
}

impl TryFrom<String> for Service {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // A URL may hold a password, so it is not repeated.
        if text.contains("://") {
            return Err("`connect` takes no URL; give its host and port, as in \"127.0.0.1:5432\"".into());
        }
        if let Some(name) = text.strip_prefix('@') {
            return Ok(Self::Abstract(name.into()));
        }
        if text.contains('/') {
            return Ok(Self::Socket(text.into()));
        }
        match text.rsplit_once(':') {
            Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok_and(|port| port > 0) => {
                Ok(Self::Host(text))
            }
            _ => Err(format!(
                "`{text}` is neither a host and port, such as \"127.0.0.1:5432\", nor a socket's path, such as \"/run/shop.sock\""
            )),
        }
    }
}

/// Where a connection or a datagram goes. It is written as `connect` takes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Inet(SocketAddr),
    /// The path is canonical.
    Socket(PathBuf),
    Abstract(String),
}

impl Address {
    /// Gives each destination one spelling.
    pub fn inet(address: SocketAddr) -> Self {
        let ip = match address.ip().to_canonical() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            ip => ip,
        };
        Self::Inet(SocketAddr::new(ip, address.port()))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Inet(address) => write!(formatter, "{address}"),
            Self::Socket(path) => write!(formatter, "{}", path.display()),
            Self::Abstract(name) => write!(formatter, "@{name}"),
        }
    }
}
