use serde::{Deserialize, Serialize};

/// How to switch a mutant on and how to read what the trace saw of it. Never stored in a report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Switching {
    /// The key that the instrumented code passes to the switch.
    pub site: u64,
    /// Which of the site's mutants this is.
    pub variant: u8,
    pub means: Means,
    /// The site and variant whose record tells whether the mutant computes something else.
    /// It is another site for a literal, which is observed at the operator that uses it.
    pub observed_at: (u64, u8),
    /// Apart from its value the mutant does just what the original does, so a test
    /// under which the value never differs cannot kill it.
    pub only_changes_value: bool,
    /// Only running it shows whether it is well typed.
    pub probed: bool,
    /// The compiler has shown that it is ill typed.
    pub ill_typed: bool,
    /// Its crate was compiled without overflow checks.
    pub overflow_wraps: bool,
    /// Its instrumented code did not compile, and was taken out.
    pub withdrawn: bool,
    /// Its function holds `unsafe` code, so it never shares a process.
    pub unsafe_code: bool,
    pub function: FunctionTraits,
    /// An index into the catalog's `cfg` conditions.
    pub condition: usize,
    pub watch: Watch,
}

impl Switching {
    /// Hands the mutant to a site that records no values for it.
    pub fn move_to(&mut self, site: u64, variant: u8) {
        self.site = site;
        self.variant = variant;
        self.observed_at = (site, variant);
        self.only_changes_value = false;
        self.probed = false;
    }
}

/// What brings a mutant into the build.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Means {
    /// The code at its site, unless a copy of its function takes over.
    #[default]
    Switch,
    /// Only a copy of its function.
    Copy,
    /// The same, but it is a mutant only if the compiler accepts it.
    Guess,
}

/// What the code of a mutant's function names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FunctionTraits {
    /// It has a `loop` or a `while`.
    pub loops: bool,
    /// It removes, renames or writes files, or starts programs.
    pub destroys: bool,
    pub connects: bool,
    pub has_paths: bool,
    pub has_text: bool,
    pub returns_text: bool,
    /// A build script or a procedural macro may call it, which no trace sees.
    pub may_run_in_build: bool,
}

impl FunctionTraits {
    pub fn names_connection(word: &str) -> bool {
        const CONNECTING: [&str; 8] = [
            "TcpStream",
            "UdpSocket",
            "UnixStream",
            "UnixDatagram",
            "reqwest",
            "ureq",
            "establish",
            "send_to",
        ];
        word.starts_with("connect") || CONNECTING.contains(&word)
    }
}

/// What the values recorded at a site stand for. The texts are shortened source code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Watch {
    /// A comparison, or a test of whether a range contains `left`.
    Comparison { code: String, left: String, right: String, turns_at: Option<Turn> },
    /// An operator or method with two operands.
    Binary { code: String, left: String, right: String },
    /// An operator or method with one operand.
    Unary { code: String, operand: String },
    /// A condition that the mutant forces.
    Condition { code: String, forced: bool },
    /// `&&` or `||`.
    Logic { code: String, left: String, right: String },
    /// A call that folds the items of an iterator or picks among them.
    Items { code: String },
    /// A value that the mutant always changes, to `becomes`.
    Value { code: String, becomes: String },
    /// A body, and the value that the mutant returns where it can be compared with the trace.
    Body { code: String, becomes: Option<Known> },
    /// A phrase for the code that the mutant leaves out whenever it is reached.
    Effect { code: String },
    /// An expression of which only the result is recorded, if that.
    Outcome { code: String },
}

/// A replacement value, written as the trace shows values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Known {
    pub shown: String,
    /// False where `shown` hides a payload, as `Some(..)` does.
    pub whole: bool,
}

/// The one input on which a mutant of a comparison differs from the original.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// Whether the left side, and not the right, is to have the value.
    pub left: bool,
    pub value: String,
    /// Whether the two sides are then equal.
    pub boundary: bool,
    /// That side is a parameter of a public function, so a test can pass the value itself.
    pub is_argument: bool,
}
