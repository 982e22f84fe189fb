fn main() {
    for request in std::env::args().skip(1) {
        println!("{}", service::server::answer(&request));
    }
}
