//! The progress bar, which draws only when standard error is a terminal.

use std::sync::LazyLock;

use indicatif::{ProgressBar, ProgressStyle};

use crate::report::escape::escape_line;
use crate::runner::Progress;

static BAR: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("{msg:18} {wide_bar} {pos}/{len}");
    ProgressBar::new(0).with_style(style.expect("a valid template"))
});

/// Counting costs time even if nothing is drawn.
static IS_VISIBLE: LazyLock<bool> = LazyLock::new(|| !BAR.is_hidden());

pub struct TerminalProgress;

impl Progress for TerminalProgress {
    fn start_column(&self, name: &str, declaration_count: usize) {
        BAR.reset();
        BAR.set_length(declaration_count as u64);
        BAR.set_message(escape_line(name).into_owned());
    }

    fn finish_declaration(&self) {
        if *IS_VISIBLE {
            BAR.inc(1);
        }
    }

    fn finish_columns(&self) {
        BAR.finish_and_clear();
    }
}
