//! Turning errors that would end the process with a signal or a panic into exit status 2.
//!
//! The handlers are process-wide, so only the binary installs them. They need not clean up: see
//! `cleanup.rs`.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGABRT, SIGCHLD, SIGXFSZ};
use signal_hook::{flag, low_level};

use super::output::Error;
use crate::kernel::driver::{get_panic_message, is_allocation_failure};
use crate::report::model::Status;

const STACK_BYTES: usize = 8 << 20;

/// Runs `command` with the handlers installed. A panic that no kernel driver catches is an error.
pub fn run_guarded(command: impl FnOnce() -> Result<Status, Error>) -> Result<Status, Error> {
    install_handlers()?;
    // The main thread's stack grows on demand, and a failure to grow it is a SIGSEGV. This one is
    // mapped in advance.
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| stacker::grow(STACK_BYTES, command)));
    outcome.map_err(|payload| format!("internal error: {}", get_panic_message(&*payload)))?
}

fn install_handlers() -> io::Result<()> {
    let exit_code = Status::NoVerdict.exit_code().into();
    // When an allocation fails, the runtime prints its size and aborts. Stable Rust has no hook.
    flag::register_conditional_shutdown(SIGABRT, exit_code, Arc::new(AtomicBool::new(true)))?;
    // With a handler for SIGXFSZ, a write past RLIMIT_FSIZE returns an error. One for SIGCHLD
    // replaces an inherited SIG_IGN, under which children have no exit status.
    for signal in [SIGXFSZ, SIGCHLD] {
        flag::register(signal, Arc::new(AtomicBool::new(false)))?;
    }
    let default_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if is_out_of_memory(info) {
            let _ = io::stderr().write_all(b"verum: memory allocation failed: out of memory\n");
            low_level::exit(exit_code);
        }
        default_hook(info);
    }));
    Ok(())
}

fn is_out_of_memory(info: &PanicHookInfo) -> bool {
    let message = get_panic_message(info.payload());
    let file = info.location().map_or("", |location| location.file());
    // `dashu` unwraps the pointer that `realloc` returns, so only the location identifies that.
    let is_in_dashu_buffer = file.contains("dashu-int") && file.ends_with("buffer.rs");
    is_allocation_failure(message) || is_in_dashu_buffer && message.contains("`None` value")
}
