//! Each test uses rows of its own, and removes them at its end.
use shared_database::*;

fn ask(line: &str) -> String {
    use std::io::{BufRead, BufReader, Write};
    let port: u16 = std::env::var("STORE_PORT").expect("run beside the mock store").parse().unwrap();
    let mut stream = std::net::TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.write_all(format!("{line}\n").as_bytes()).unwrap();
    let mut reply = String::new();
    BufReader::new(stream).read_line(&mut reply).unwrap();
    reply.trim().to_owned()
}

#[test]
fn adds() {
    let _ = quota(1);
    assert!(add(&ask, "ann", 100));
    assert_eq!(ids_of(&ask, "ann"), [100]);
    delete(&ask, "ann", 100);
}

#[test]
fn deletes_by_id() {
    assert!(add(&ask, "bob", 200));
    delete(&ask, "bob", 200);
    assert!(ids_of(&ask, "bob").is_empty());
}
