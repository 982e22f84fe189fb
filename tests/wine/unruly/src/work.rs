// With a wrong branch it takes memory faster than any count of steps could notice.
pub fn blocks(greedy: bool) -> usize {
    if greedy { tests::hoard() } else { 1 }
}

pub fn port(secure: bool) -> u16 {
    if secure { 443 } else { 80 }
}

// Where nothing confines them, the mutants of a function that removes files are withheld.
pub fn tidy(is_done: bool) {
    if is_done {
        _ = std::fs::remove_file("absent");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{env, fs, process::Command, thread, time::Duration};

    pub fn hoard() -> usize {
        let blocks: Vec<_> = (0..64).map(|_| vec![1_u8; 32 << 20]).collect();
        blocks.len() / 64
    }

    #[test]
    fn one_block() {
        assert_eq!(blocks(false), 1);
        tidy(true);
    }

    #[test]
    #[ignore = "it is the child of another test"]
    fn server() {
        thread::sleep(Duration::from_secs(600));
    }

    // The ordinary run ends no children, as libtest ends none. Only the mutation run sets the shared memory's variable.
    #[test]
    fn leaves_a_child() {
        if env::var_os("__MUTEST_SHARED_MEMORY").is_some() {
            let server = ["--exact", "work::tests::server", "--ignored", "--nocapture"];
            Command::new(env::current_exe().unwrap()).args(server).spawn().unwrap();
        }
        if let Some(path) = env::var_os("STALL_AND_CREATE") {
            fs::write(path, "").unwrap();
            thread::sleep(Duration::from_secs(600));
        }
        assert_eq!(port(true), 443);
    }
}
