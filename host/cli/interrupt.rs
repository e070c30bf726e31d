//! Ctrl-C ends a batch at once, and leaves no temporary file.

use super::console::Console;
use crate::batch::Existing;

/// Watches for signals until the process ends.
#[cfg(unix)]
pub(super) fn watch(console: Console, existing: Existing) {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::{iterator::Signals, low_level::emulate_default_handler};

    // Once it is caught, SIGXFSZ lets a write past `ulimit -f` fail like one to a full disk.
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else {
        return;
    };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            let _halted = crate::batch::halt();
            console.finish(match existing {
                Existing::Overwrite => "Interrupted",
                _ => "Interrupted; run it again with --skip-existing to finish",
            });
            // Dying of the signal, not exiting, is what stops a shell's loop too.
            let _ = emulate_default_handler(signal);
        }
    });
}

/// Leaves Ctrl-C to the system.
#[cfg(not(unix))]
pub(super) fn watch(_: Console, _: Existing) {}
