//! Tables for a terminal.

use std::io::{self, Write};

use anstyle::Style;
use comfy_table::{Table, presets};

use crate::report::escape::escape_line;
use crate::report::render::text::truncate_text;

/// In characters. A longer id overflows the first column, so that it does not widen every row.
const MAX_ID_WIDTH: usize = 60;
/// In bytes. A longer cell in another column is truncated, so that each row stays on one line.
const MAX_CELL_BYTES: usize = 1000;
const COLUMN_GAP: u16 = 2;

/// A row's unescaped cells, and the style of the last. No column follows that one, so its ANSI
/// sequences cannot affect the alignment.
pub type TableRow = (Vec<String>, Style);

/// Writes `header`, `rows` and a blank line, or nothing if `rows` is empty.
pub fn write_table(
    header: &[&str],
    rows: impl Iterator<Item = TableRow>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let header = (header.iter().map(ToString::to_string).collect(), Style::new());
    let (mut table, mut overflows) = (Table::new(), Vec::new());
    for (cells, style) in [header].into_iter().chain(rows) {
        let mut cells: Vec<_> = cells.iter().map(|cell| escape_line(cell).into_owned()).collect();
        cells[1..].iter_mut().for_each(|cell| *cell = truncate_text(cell, MAX_CELL_BYTES).into());
        if let [first, .., last] = &mut cells[..] {
            *last = format!("{style}{last}{style:#}");
            let split = first.char_indices().nth(MAX_ID_WIDTH);
            let offset = split.map_or(first.len(), |(offset, _)| offset);
            overflows.push((offset, first.split_off(offset)));
        }
        table.add_row(cells);
    }
    if table.row_count() == 1 {
        return Ok(());
    }
    for column in table.load_style(presets::NOTHING).column_iter_mut() {
        column.set_padding((0, COLUMN_GAP));
    }
    for (mut line, (offset, overflow)) in table.lines().zip(overflows) {
        line.insert_str(offset, &overflow);
        writeln!(out, "{}", line.trim_end())?;
    }
    writeln!(out)
}
