use std::io::{BufRead, BufReader, Write};
fn db(line: &str) -> u32 {
    let port: u16 = std::env::var("STORE_PORT").expect("run beside the mock store").parse().unwrap();
    let mut s = std::net::TcpStream::connect(("127.0.0.1", port)).unwrap();
    s.write_all(format!("{line}\n").as_bytes()).unwrap();
    let mut reply = String::new();
    BufReader::new(s).read_line(&mut reply).unwrap();
    reply.trim().parse().unwrap()
}
fn stock(ordered: u32, want: u32) {
    let _ = shelf::rack(ordered);
    db("CLEAR");
    for n in 0..shelf::copies(ordered).min(20) {
        db(&format!("PUT {ordered}-{n}"));
    }
    std::thread::sleep(std::time::Duration::from_millis(50));
    assert_eq!(db("COUNT"), want);
}
#[test]
fn stocks_three() { stock(3, 7) }
#[test]
fn stocks_four() { stock(4, 9) }
