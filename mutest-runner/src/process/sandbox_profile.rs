//! The rules for macOS's sandbox. Of two rules that match, the later one decides.

use super::{access::Limits, services::AllowedServices};
use crate::settings::Address;
use std::{collections::BTreeSet, path::Path};

const NAME_SERVICE: &str = "/private/var/run/mDNSResponder";

/// The sandbox cannot tell who listens, so it allows this machine's ports but for those of other programs.
pub fn profile(limits: &Limits, outside_ports: &BTreeSet<u16>) -> String {
    let mut rules = Vec::from(
        ["(version 1)", "(allow default)", "(deny file-write*)", "(deny network-outbound)"].map(String::from),
    );
    rules.push("(deny signal) (allow signal (target same-sandbox))".into());
    rules.push(r#"(allow file-write* (subpath "/dev/fd") (regex #"^/dev/ttys"))"#.into());
    for path in &limits.writable {
        rules.push(format!("(allow file-write* (subpath {}))", quoted(path)));
        rules.push(format!("(allow network-outbound (subpath {}))", quoted(path)));
    }
    rules.push(r#"(allow network-outbound (remote ip "localhost:*"))"#.into());
    for port in outside_ports {
        rules.push(format!(r#"(deny network-outbound (remote ip "localhost:{port}"))"#));
    }
    rules.push(format!(r#"(allow network-outbound (literal "{NAME_SERVICE}") (remote ip "*:53"))"#));
    let AllowedServices::Only(addresses) = limits.services else {
        return rules.join("\n") + "\n(allow network-outbound)";
    };
    for address in addresses {
        let filter = match address {
            // A rule can name no other host than this one.
            Address::Inet(it) if it.ip().is_loopback() => format!(r#"(remote ip "localhost:{}")"#, it.port()),
            Address::Inet(it) => format!(r#"(remote ip "*:{}")"#, it.port()),
            Address::Socket(path) => format!("(subpath {})", quoted(path)),
            Address::Abstract(_) => continue,
        };
        rules.push(format!("(allow network-outbound {filter})"));
    }
    rules.join("\n")
}

fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', r"\\").replace('"', "\\\""))
}

/// From the output of `netstat -an`.
pub fn listening_ports(table: &str) -> BTreeSet<u16> {
    let port = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [protocol, _, _, local, "*.*", ..] if protocol.starts_with("tcp") || protocol.starts_with("udp") => {
            local.rsplit('.').next()?.parse().ok()
        }
        _ => None,
    };
    table.lines().filter_map(port).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_sockets_without_a_peer_listen() {
        let table = "Proto Recv-Q Send-Q  Local Address  Foreign Address  (state)\n\
            tcp4  0  0  127.0.0.1.5432   *.*             LISTEN\n\
            tcp46 0  0  *.8080           *.*             LISTEN\n\
            tcp4  0  0  127.0.0.1.50123  127.0.0.1.5432  ESTABLISHED\n\
            udp6  0  0  ::1.8125         *.*\n\
            udp4  0  0  *.*              *.*";
        assert_eq!(listening_ports(table), [5432, 8080, 8125].into());
    }

    #[test]
    fn an_allowed_service_overrules_the_denial_of_its_port_and_a_path_stays_text() {
        let services = AllowedServices::Only(vec![Address::Inet(([127, 0, 0, 1], 5432).into())]);
        let limits = Limits {
            writable: vec![r#"/a") (allow default) \"#.into()],
            services: &services,
            watches_looks: false,
        };
        let text = profile(&limits, &[5432].into());
        let place = |verb| text.find(&format!(r#"({verb} network-outbound (remote ip "localhost:5432"))"#));
        assert!(place("deny").unwrap() < place("allow").unwrap());
        assert!(text.contains(r#"(allow file-write* (subpath "/a\") (allow default) \\"))"#), "{text}");
    }
}
