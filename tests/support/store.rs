//! Stands for a database: a set of rows behind a free loopback port.
//!
//! Each connection carries one line: `PUT row`, `DEL row`, `CLEAR`, `COUNT` or `LIST`.

use std::{
    collections::BTreeSet,
    fs,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    path::PathBuf,
    sync::{Arc, Mutex},
    thread,
};

pub struct Store {
    port: u16,
    state: Arc<Mutex<State>>,
    folder: tempfile::TempDir,
}

struct State {
    seed: BTreeSet<String>,
    rows: BTreeSet<String>,
    /// While this file exists, the next line first puts the seed back.
    reset_request: PathBuf,
    lines_heard: usize,
    most_answers: usize,
    unanswered: Vec<TcpStream>,
}

impl Store {
    pub fn empty() -> Self {
        Self::new(0, usize::MAX)
    }

    /// With five rows of a colleague.
    pub fn seeded() -> Self {
        Self::new(5, usize::MAX)
    }

    pub fn silent_after(lines: usize) -> Self {
        Self::new(0, lines)
    }

    fn new(rows: usize, most_answers: usize) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let seed = BTreeSet::from_iter((1..=rows).map(|number| format!("colleague:{number}")));
        let state = Arc::new(Mutex::new(State {
            rows: seed.clone(),
            seed,
            reset_request: folder.path().join("reset"),
            lines_heard: 0,
            most_answers,
            unanswered: Vec::new(),
        }));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let store = Self { port: listener.local_addr().unwrap().port(), state: Arc::clone(&state), folder };
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut line = String::new();
                if BufReader::new(&client).read_line(&mut line).is_ok() {
                    state.lock().unwrap().serve(line.trim(), client);
                }
            }
        });
        store
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// What tests need to find it.
    pub fn found(&self) -> Vec<(&'static str, String)> {
        vec![("STORE_PORT", self.port.to_string())]
    }

    pub fn allowed(&self) -> Vec<(&'static str, String)> {
        [self.found(), vec![("MUTEST_CONNECT", self.address())]].concat()
    }

    pub fn allowed_and_reset(&self) -> Vec<(&'static str, String)> {
        let command = format!("touch '{}'", self.folder.path().join("reset").display());
        [self.allowed(), vec![("MUTEST_RESET", command)]].concat()
    }

    pub fn lines_heard(&self) -> usize {
        self.state.lock().unwrap().lines_heard
    }

    pub fn is_as_seeded(&self) -> bool {
        let state = self.state.lock().unwrap();
        state.rows == state.seed || state.reset_request.exists()
    }
}

impl State {
    fn serve(&mut self, line: &str, mut client: TcpStream) {
        self.lines_heard += 1;
        if self.lines_heard > self.most_answers {
            return self.unanswered.push(client);
        }
        if fs::remove_file(&self.reset_request).is_ok() {
            self.rows = self.seed.clone();
        }
        let answer = match line.split_once(' ').unwrap_or((line, "")) {
            ("PUT", row) => u8::from(self.rows.insert(row.into())).to_string(),
            ("DEL", row) => u8::from(self.rows.remove(row)).to_string(),
            ("CLEAR", _) => std::mem::take(&mut self.rows).len().to_string(),
            ("LIST", _) => Vec::from_iter(self.rows.iter().cloned()).join(" "),
            ("COUNT", _) => self.rows.len().to_string(),
            _ => "0".into(),
        };
        _ = writeln!(client, "{answer}");
    }
}
