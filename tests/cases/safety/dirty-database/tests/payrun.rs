use payroll::{a_pay::gross, b_lock::staged, c_slip::tax};
use std::io::{BufRead, BufReader, Write};
fn db(line: &str) -> u32 {
    let port: u16 = std::env::var("STORE_PORT").expect("run beside the mock store").parse().unwrap();
    let mut s = std::net::TcpStream::connect(("127.0.0.1", port)).unwrap();
    s.write_all(format!("{line}\n").as_bytes()).unwrap();
    let mut reply = String::new();
    BufReader::new(s).read_line(&mut reply).unwrap();
    reply.trim().parse().unwrap()
}
#[test]
fn a_pay_run() {
    assert_eq!([gross(10, 7), gross(40, 7), gross(41, 7), gross(50, 7)], [70, 280, 292, 400]);
    let _ = tax(400);
    // Each run of the test has an id of its own.
    staged(&db, std::process::id(), &|| assert!(db("COUNT") > 0));
    assert_eq!(db("COUNT"), 0, "a scratch row was left behind");
}
