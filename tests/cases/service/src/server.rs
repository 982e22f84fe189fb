use crate::pricing;
use std::io;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

pub fn answer(request: &str) -> String {
    match request.parse() {
        Ok(items) => pricing::receipt(pricing::quote(items)),
        Err(_) => String::from("refused"),
    }
}

fn is_large(bytes: usize) -> bool {
    bytes > 64
}

/// Answers one request, and tells whether it was a large one.
pub async fn serve_one(listener: TcpListener) -> io::Result<bool> {
    let (mut stream, _) = listener.accept().await?;
    let mut request = String::new();
    stream.read_to_string(&mut request).await?;
    stream.write_all(answer(&request).as_bytes()).await?;
    Ok(is_large(request.len()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serial_test::serial;
    use tokio::net::TcpStream;

    // Holds the one port long enough for a second test to find it taken.
    async fn ask(request: &str) -> String {
        let address = format!("127.0.0.1:{}", std::env::var("SERVICE_PORT").unwrap_or("47613".into()));
        let server = tokio::spawn(serve_one(TcpListener::bind(&address).await.unwrap()));
        std::thread::sleep(std::time::Duration::from_millis(20));
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.write_all(request.as_bytes()).await.unwrap();
        stream.shutdown().await.unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).await.unwrap();
        server.await.unwrap().unwrap();
        reply
    }

    #[tokio::test]
    #[serial]
    async fn quotes_over_tcp() {
        assert_eq!(ask("2").await, "Total: 5.00");
    }

    #[serial]
    #[tokio::test]
    async fn refuses_over_tcp() {
        assert_eq!(ask("many").await, "refused");
    }
}
