//! What this system can keep a mutant from, as trials at the start found.

use super::confinement;
use crate::{
    events::{Exposed, Frontend, Warning},
    settings::Settings,
};
use std::sync::Once;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Protection {
    /// The kernel refuses writes outside the allowed paths.
    pub files: bool,
    /// Connections to services that are not allowed are refused.
    pub connections: bool,
    /// Each write and connection is shown to us before it happens.
    pub watch: bool,
}

impl Protection {
    pub fn of_system() -> Self {
        confinement::protection()
    }

    /// What is in force under these settings.
    pub fn under(settings: &Settings) -> Self {
        let system = Self::of_system();
        let tells_services_apart = system.watch || confinement::FILTERS_ADDRESSES;
        Self {
            files: settings.confine && system.files,
            connections: settings.confine
                && system.connections
                && (tells_services_apart || settings.connect.is_empty()),
            watch: system.watch,
        }
    }

    pub fn is_complete(self) -> bool {
        self.files && self.connections
    }

    /// Says once what mutants are not kept from, if anything.
    pub fn announce(settings: &Settings, frontend: &Frontend) {
        static ONCE: Once = Once::new();
        let protection = Self::under(settings);
        let exposed = match (protection.files, protection.connections) {
            (true, true) => return,
            (true, false) => Exposed::Services,
            (false, true) => Exposed::Files,
            (false, false) => Exposed::Both,
        };
        let warning = if settings.confine { Warning::CannotConfine } else { Warning::ConfinementOff };
        ONCE.call_once(|| frontend.tell(warning(exposed)));
    }
}
