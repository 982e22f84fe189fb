//! What the macros and the runner both need, and Windows does otherwise: links, and `exec`.

use std::{
    env,
    ffi::{OsStr, OsString},
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::{self, Command, ExitStatus},
};

/// Windows allows 32,767 characters. The rest is for the program's path.
const LONGEST_COMMAND_LINE: usize = 30_000;

/// Whether to do without `exec`, links to files and long command lines.
/// The variable lets tests take those ways on any system.
pub fn is_like_windows() -> bool {
    cfg!(windows) || env::var_os("__MUTEST_LIKE_WINDOWS").is_some()
}

/// As [`Path::canonicalize`], but without the `\\?\` that cargo and git do not take.
pub fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    #[cfg(windows)]
    return dunce::canonicalize(path);
    #[cfg(not(windows))]
    fs::canonicalize(path)
}

/// On Windows a folder gets a junction. Only those need no privilege, so avoid links to files there.
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    #[cfg(windows)]
    return match crate::paths::normalize(&crate::paths::folder_of(path).join(target)) {
        folder if folder.is_dir() => junction::create(folder, path).inspect_err(|error| {
            // It makes an empty folder first.
            _ = (error.kind() != io::ErrorKind::AlreadyExists).then(|| fs::remove_dir(path));
        }),
        _ => std::os::windows::fs::symlink_file(target, path),
    };
    #[cfg(not(windows))]
    std::os::unix::fs::symlink(target, path)
}

/// Removes a file or a link, and never what a link leads to.
pub fn unlink(path: &Path) -> io::Result<()> {
    // To Windows, a link to a folder is a folder.
    fs::remove_file(path)
        .or_else(|error| if cfg!(windows) && path.is_symlink() { fs::remove_dir(path) } else { Err(error) })
}

/// Runs it in place of this process, and returns only on failure.
pub fn become_program(command: &mut Command) -> io::Error {
    #[cfg(unix)]
    if !is_like_windows() {
        return std::os::unix::process::CommandExt::exec(command);
    }
    exit_likewise(command.status())
}

/// The same for rustc or rustdoc, which can take their arguments from a file if there are too many.
/// The first `of_wrapper` arguments stay as they are.
pub fn become_compiler(command: &mut Command, of_wrapper: usize) -> io::Error {
    if !is_too_long(command.get_args()) {
        return become_program(command);
    }
    let file = env::temp_dir().join(format!("mutest-{}.arguments", process::id()));
    let status = with_argument_file(command, of_wrapper, &file).and_then(|mut short| short.status());
    _ = fs::remove_file(file);
    exit_likewise(status)
}

fn exit_likewise(status: io::Result<ExitStatus>) -> io::Error {
    match status {
        Ok(status) => process::exit(status.code().unwrap_or(101)),
        Err(error) => error,
    }
}

/// Whether this system could not start a program with these arguments.
pub fn is_too_long(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> bool {
    is_like_windows() && !fits_a_line(words)
}

fn fits_a_line(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> bool {
    let quoted =
        |word: &[u8]| word.len() + word.iter().filter(|&&byte| matches!(byte, b'"' | b'\\')).count() + 3;
    words.into_iter().map(|word| quoted(word.as_ref().as_encoded_bytes())).sum::<usize>()
        <= LONGEST_COMMAND_LINE
}

fn with_argument_file(command: &Command, kept: usize, file: &Path) -> io::Result<Command> {
    // One file of arguments cannot name another.
    let arguments = crate::rustc::Arguments::read(command.get_args().skip(kept).map(OsString::from))?;
    _ = fs::remove_file(file);
    fs::File::create_new(file)?.write_all(arguments.0.join("\n").as_bytes())?;
    let mut short = with_same_surroundings(command);
    short.args(command.get_args().take(kept)).arg(OsString::from_iter(["@".as_ref(), file.as_os_str()]));
    Ok(short)
}

/// The same program in the same folder and environment, with no arguments.
pub fn with_same_surroundings(command: &Command) -> Command {
    let mut other = Command::new(command.get_program());
    command.get_current_dir().map(|folder| other.current_dir(folder));
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => other.env(name, value),
            None => other.env_remove(name),
        };
    }
    other
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_compiler_takes_from_a_file_what_no_line_could_hold() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("inner"), "--cfg\ninner").unwrap();
        let mut long = Command::new("rustc");
        long.arg("--print=cfg").arg(format!("@{}", folder.path().join("inner").display()));
        long.args((0..2000).map(|number| format!("--cfg=feature=\"größe {number}\"")));
        let mut short = with_argument_file(&long, 1, &folder.path().join("all")).unwrap();
        assert!(fits_a_line(short.get_args()) && !fits_a_line(long.get_args()));
        let printed = String::from_utf8(short.output().unwrap().stdout).unwrap();
        assert!(printed.contains("feature=\"größe 1999\"") && printed.lines().any(|line| line == "inner"));
    }
}
