//! Answers each call that the watch holds, and keeps account of what a run does.

use super::{
    Access,
    access::Ruling,
    claims::Look,
    dirty_build::DirtyBuild,
    disk,
    effects::{CallKind, Change, Effects, Recipient, Request, Rights, Terms, Write},
    journal::{Journal, Owner},
    reaper::Group,
    services, system,
};
use crate::settings::Address;
use std::{
    collections::HashSet,
    io, mem,
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

/// Enough for advice, and a bound on what a mutant in a loop can make us hold.
const MOST_REFUSALS: usize = 4096;
/// Holding more would slow a run by more than its budget of time has to spare.
const MOST_LOOKS: usize = 5_000;
/// Cargo locks this file in the folder of the profile that it builds.
const CARGO_LOCK: &str = ".cargo-lock";
/// The folders beside it that hold what cargo has compiled.
const COMPILED: [&str; 4] = [".fingerprint", "build", "deps", "incremental"];

/// What a process is about to do.
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "no other system tells of these"))]
pub(super) enum Event {
    Write(Write),
    Look(Look),
    /// A connection or a datagram, to anything but a listener of the process's own test.
    Connect(Address, Listener),
    /// A signal that leaves the group of its sender.
    Signal(Recipient),
    Unreadable(CallKind),
    IoUring,
    NewGroup(u32),
}

/// Who listens at an address.
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "no other system tells of these"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Listener {
    AnotherTest,
    /// The address is this machine's, and has no listener.
    Nobody,
    Outsider,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Allow,
    Deny,
    /// As the kernel answers a signal to another user's process.
    NotPermitted,
    /// As the kernel answers where nothing listens.
    ConnectionRefused,
    /// As a kernel without the call answers, so that a program can do without.
    Unsupported,
}

pub(super) struct Monitor {
    pub access: Arc<Access>,
    pub terms: Terms,
    pub effects: Effects,
    pub groups: Vec<Group>,
    /// The group of the process that was started last, which that process's owner ends.
    first_group: Option<u32>,
    /// When the run was first refused a service.
    pub refused_service_at: Option<Instant>,
    /// The sandbox's own folder, which no other run sees.
    own: PathBuf,
    journal: Journal,
    /// What the run has written outside its own folder.
    written: HashSet<PathBuf>,
    looks: usize,
    dirty_build: Option<DirtyBuild>,
    /// A real file may now be at a path that the journal takes for new.
    has_moved_real_file: bool,
    /// A failure of ours, which must not pass for the test's.
    fault: Option<io::Error>,
}

impl Monitor {
    pub fn new(access: &Arc<Access>, own: PathBuf, journal: Journal) -> Self {
        Self {
            access: Arc::clone(access),
            terms: Terms::default(),
            effects: Effects::default(),
            groups: Vec::new(),
            first_group: None,
            refused_service_at: None,
            own,
            journal,
            written: HashSet::new(),
            looks: 0,
            dirty_build: None,
            has_moved_real_file: false,
            fault: None,
        }
    }

    pub fn answer(&mut self, event: Event) -> Answer {
        match event {
            Event::Write(write) => self.answer_write(write),
            Event::Look(look) => self.answer_look(look),
            Event::Connect(address, listener) => self.answer_connection(address, listener),
            Event::Signal(recipient) => self.answer_signal(recipient),
            Event::Unreadable(kind) => self.answer_unreadable(kind),
            Event::IoUring if !self.access.is_confined => Answer::Allow,
            Event::IoUring => match self.refuse(Request::IoUring) {
                Answer::Allow => Answer::Allow,
                _ => Answer::Unsupported,
            },
            Event::NewGroup(id) => {
                if !self.groups.iter().any(|group| group.is(id)) {
                    self.groups.push(Group::new(id));
                }
                Answer::Allow
            }
        }
    }

    /// Gives up the group of a process that has just been started.
    pub fn hand_over(&mut self, id: u32) -> Group {
        self.first_group = Some(id);
        let known = self.groups.extract_if(.., |group| group.is(id)).next();
        known.unwrap_or_else(|| Group::new(id))
    }

    /// Prepares for a process that tells of nothing. Its run must be alone, and have a slot.
    pub fn expect_anything(&mut self) -> io::Result<()> {
        self.effects.touched_shared = true;
        self.effects.used_service = true;
        self.save_scratch()
    }

    /// The disk space that the run's files take outside its own folder.
    pub fn bytes_written(&self) -> u64 {
        self.journal.mark_alive();
        self.written.iter().map(|path| disk::bytes_of_entry(path)).sum()
    }

    /// Ends what the run left running, and takes back what it wrote.
    pub fn finish(&mut self) -> io::Result<Effects> {
        self.groups.clear();
        self.terms = Terms { is_alone: false, slot: None, ..self.terms };
        self.refused_service_at = None;
        self.written.clear();
        self.looks = 0;
        if mem::take(&mut self.has_moved_real_file) {
            self.journal.forget(Owner::User);
        }
        self.journal.undo()?;
        self.dirty_build.take().map(DirtyBuild::clear).transpose()?;
        self.access.claims.release(&self.own)?;
        let effects = mem::take(&mut self.effects);
        self.fault.take().map_or(Ok(effects), Err)
    }

    fn answer_write(&mut self, write: Write) -> Answer {
        if write.path.starts_with(&self.own) {
            return Answer::Allow;
        }
        let ruling = self.access.rule(&write, self.terms, self.journal.is_new(&write.path));
        if ruling == Ruling::Free {
            return Answer::Allow;
        }
        if write.path.ends_with(CARGO_LOCK) && self.access.is_scratch(&write.path) {
            self.effects.ran_cargo = true;
            // Otherwise a test that runs cargo would compile everything again under each mutant.
            if !self.terms.is_mutated {
                self.journal.keep(COMPILED.map(|name| write.path.with_file_name(name)));
            }
        }
        if ruling == Ruling::OutOfBounds {
            // What the user may not write fails under `cargo test` too.
            if !system::may_change(&write) || is_cargos_bookkeeping(&write.path) {
                return if self.terms.rights == Rights::Unlimited { Answer::Allow } else { Answer::Deny };
            }
            if self.refuse(Request::Write(write.clone())) == Answer::Deny {
                return Answer::Deny;
            }
        }
        let is_claimed = match self.claim(&write.path) {
            Ok(is_claimed) => is_claimed,
            Err(error) => return self.refuse_unsaved(Request::Write(write), error),
        };
        if !is_claimed && !self.touch_shared() {
            return Answer::Deny;
        }
        if ruling != Ruling::Undone {
            self.effects.changed_real_files = true;
            self.has_moved_real_file |= write.change == Change::MoveAway && !self.terms.is_mutated;
        } else if let Err(error) = self.save(&write.path, write.change) {
            return self.refuse_unsaved(Request::Write(write), error);
        }
        self.written.insert(write.path);
        Answer::Allow
    }

    /// Gives whether the run may write there beside others. What the build left changes only with no other near.
    fn claim(&self, path: &Path) -> io::Result<bool> {
        let Access { claims, scratch, .. } = &*self.access;
        let is_addition =
            self.access.is_scratch(path) && self.journal.is_new(path) && !self.effects.ran_cargo;
        if self.terms.is_alone || !claims.is_open() || !is_addition {
            return Ok(false);
        }
        claims.add(&self.own, path, scratch.build_output.as_deref())
    }

    fn answer_look(&mut self, look: Look) -> Answer {
        let is_elsewhere =
            matches!(&look, Look::At(path) | Look::Into(path) if !self.access.is_scratch(path));
        self.looks += 1;
        if self.looks <= MOST_LOOKS && (is_elsewhere || self.access.claims.look(&self.own, look)) {
            return Answer::Allow;
        }
        self.effects.touched_shared = true;
        Answer::Deny
    }

    fn answer_connection(&mut self, address: Address, listener: Listener) -> Answer {
        let is_in_own_folder = matches!(&address, Address::Socket(path) if path.starts_with(&self.own));
        if is_in_own_folder {
            return Answer::Allow;
        }
        if self.access.services.allows(&address) {
            return self.use_service();
        }
        if services::is_name_service(&address) {
            return Answer::Allow;
        }
        if listener == Listener::AnotherTest && !self.touch_shared() {
            return Answer::Deny;
        }
        if !self.access.is_confined {
            return if listener == Listener::Nobody { Answer::Allow } else { self.use_service() };
        }
        if self.access.services.allows_other_loopback(&address) {
            return Answer::ConnectionRefused;
        }
        if listener != Listener::Nobody {
            self.refused_service_at.get_or_insert_with(Instant::now);
            return self.refuse(Request::Connection(address));
        }
        if self.effects.unanswered.len() < MOST_REFUSALS && !self.effects.unanswered.contains(&address) {
            self.effects.unanswered.push(address);
        }
        if self.terms.rights == Rights::Unlimited { Answer::Allow } else { Answer::ConnectionRefused }
    }

    fn answer_signal(&mut self, recipient: Recipient) -> Answer {
        let is_own = match recipient {
            Recipient::Everyone => false,
            Recipient::Group(id) => self.first_group == Some(id) || self.groups.iter().any(|it| it.is(id)),
        };
        if is_own || !self.access.is_confined {
            return Answer::Allow;
        }
        match self.refuse(Request::Signal(recipient)) {
            Answer::Allow => Answer::Allow,
            _ => Answer::NotPermitted,
        }
    }

    fn answer_unreadable(&mut self, kind: CallKind) -> Answer {
        let is_safe = kind == CallKind::Write && self.access.is_enforced_by_kernel(self.terms.rights);
        if self.access.is_confined && !is_safe && self.refuse(Request::Unreadable(kind)) == Answer::Deny {
            return Answer::Deny;
        }
        if kind == CallKind::Connection {
            return self.use_service();
        }
        if !self.touch_shared() {
            return Answer::Deny;
        }
        match self.save_scratch() {
            Ok(()) => Answer::Allow,
            Err(error) => self.refuse_unsaved(Request::Unreadable(kind), error),
        }
    }

    fn save_scratch(&mut self) -> io::Result<()> {
        self.access.scratch.folders.clone().iter().try_for_each(|folder| self.save(folder, Change::Update))
    }

    /// Gives whether the run may go on.
    fn touch_shared(&mut self) -> bool {
        self.effects.touched_shared = true;
        self.terms.is_alone
    }

    fn use_service(&mut self) -> Answer {
        self.effects.used_service = true;
        if self.terms.slot.is_some() { Answer::Allow } else { Answer::Deny }
    }

    fn refuse(&mut self, request: Request) -> Answer {
        let refused = &mut self.effects.refused;
        if refused.len() < MOST_REFUSALS && !refused.contains(&request) {
            refused.push(request);
        }
        if self.terms.rights == Rights::Unlimited { Answer::Allow } else { Answer::Deny }
    }

    /// What cannot be saved cannot be put back.
    fn refuse_unsaved(&mut self, request: Request, error: io::Error) -> Answer {
        if error.kind() == io::ErrorKind::PermissionDenied {
            return self.refuse(request);
        }
        self.fault = Some(error);
        Answer::Deny
    }

    fn save(&mut self, path: &Path, change: Change) -> io::Result<()> {
        // Beside other runs, its claim has marked the build.
        let build_output = self.access.scratch.build_output.as_ref().filter(|_| self.terms.is_alone);
        if let Some(folder) = build_output.filter(|it| path.starts_with(it) && self.dirty_build.is_none()) {
            self.dirty_build = Some(DirtyBuild::mark(folder)?);
        }
        let owner = if self.access.is_scratch(path) { Owner::Mutest } else { Owner::User };
        self.journal.save(path, change == Change::Attributes, owner)
    }
}

/// Cargo does without these files of its home where it may not write them.
fn is_cargos_bookkeeping(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(".package-cache") || name.starts_with(".global-cache")
}
