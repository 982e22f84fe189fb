/// Runs a guest program with a target directory of its own, as builders of eBPF and Wasm guests do.
fn main() {
    let variable = |name| std::env::var(name).unwrap();
    let mut cargo = std::process::Command::new(variable("CARGO"));
    cargo.args(["run", "--manifest-path", "guest/Cargo.toml", "--target-dir", &variable("OUT_DIR")]);
    assert_eq!(cargo.output().unwrap().stdout, b"guest");
    println!("cargo::rustc-env=OPT_LEVEL={}", variable("OPT_LEVEL"));
    println!("cargo::rerun-if-changed=guest/src");
}
