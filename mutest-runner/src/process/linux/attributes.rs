//! Extended attributes. The crate for them would add three packages to every user's test build.

use crate::process::unix::c_path;
use std::{
    ffi::{CStr, CString},
    path::Path,
};

/// Makes those of `to` equal to those of `from`, as far as its file system takes them.
pub fn copy_extended_attributes(from: &Path, to: &Path) {
    let Some(target) = c_path(to) else { return };
    let wanted = names(from);
    for added in names(to).iter().filter(|name| !wanted.contains(name)) {
        // SAFETY: both pointers are to live strings.
        unsafe { libc::removexattr(target.as_ptr(), added.as_ptr()) };
    }
    for name in &wanted {
        if let Some(value) = get(from, name) {
            // SAFETY: the pointers are to live strings, and to a buffer of that length.
            unsafe { libc::setxattr(target.as_ptr(), name.as_ptr(), value.as_ptr().cast(), value.len(), 0) };
        }
    }
}

pub fn get(path: &Path, name: &CStr) -> Option<Vec<u8>> {
    let path = c_path(path)?;
    // SAFETY: the pointers are to live strings, and to a buffer of that length.
    read(|buffer| unsafe {
        libc::getxattr(path.as_ptr(), name.as_ptr(), buffer.as_mut_ptr().cast(), buffer.len())
    })
}

fn names(path: &Path) -> Vec<CString> {
    let Some(path) = c_path(path) else { return Vec::new() };
    // SAFETY: the pointers are to a live string, and to a buffer of that length.
    let list =
        read(|buffer| unsafe { libc::listxattr(path.as_ptr(), buffer.as_mut_ptr().cast(), buffer.len()) });
    let names = list.iter().flat_map(|list| list.split(|&byte| byte == 0)).filter(|name| !name.is_empty());
    names.flat_map(CString::new).collect()
}

/// Given an empty buffer, these calls say how long it must be.
fn read(call: impl Fn(&mut [u8]) -> isize) -> Option<Vec<u8>> {
    let mut buffer = vec![0; call(&mut []).try_into().ok()?];
    if !buffer.is_empty() {
        let length = call(&mut buffer).try_into().ok()?;
        buffer.truncate(length);
    }
    Some(buffer)
}
