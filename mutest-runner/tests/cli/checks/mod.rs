//! `verify`, `red` and `init`.

mod init;
mod red;
mod verify;
