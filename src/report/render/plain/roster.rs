//! The roster for a terminal.

use std::io::{self, Write};

use anstyle::Style;

use super::table::write_table;
use crate::report::model::{Roster, RosterEntry};
use crate::report::render::summary::format_roster_counts;
use crate::report::render::text::{NOT_COMPUTED, describe_recheck, format_passing_entry};

/// The brief form has only the failing entries.
pub fn write_roster(roster: &Roster, is_brief: bool, out: &mut dyn Write) -> io::Result<()> {
    let build_row = |RosterEntry { id, status, footprint, faults, .. }: &RosterEntry| {
        let status = status.map_or("-".to_owned(), |status| format!("{status:?}"));
        let (inaccessibles, axioms) = match footprint {
            Some(footprint) => (footprint.inaccessibles.to_string(), footprint.axioms.join(", ")),
            None => (NOT_COMPUTED.to_owned(), String::new()),
        };
        let agreement = if faults.is_empty() { format_passing_entry(roster) } else { "FAULT" };
        (vec![id.clone(), status, inaccessibles, axioms, agreement.to_owned()], Style::new())
    };
    let entries = roster.entries.iter().filter(|entry| !is_brief || !entry.faults.is_empty());
    let header = ["roster", "status", "inaccessibles", "axioms", "agreement"];
    write_table(&header, entries.map(build_row), out)?;
    if is_brief { Ok(()) } else { writeln!(out, "{}\n", describe_recheck(roster)) }
}

pub fn summarize_roster(roster: &Roster) -> String {
    format!("roster: {}. {}", format_roster_counts(roster), describe_recheck(roster))
}
