//! Tables and figures as text, for the terminal and the HTML report alike.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::time::Duration;

use comfy_table::{CellAlignment, Table, presets};

use crate::corpus::import::Counts;
use crate::guard::printable;

/// A table whose cells are already printable.
pub struct Sheet {
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
    /// The columns that hold text. The others hold figures.
    pub text_columns: &'static [usize],
}

impl Sheet {
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_header(&self.header).add_rows(&self.rows);
        for column in table.column_iter_mut() {
            column.set_padding((0, 2));
            if !self.text_columns.contains(&column.index) {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        writeln!(out, "{}", table.trim_fmt())
    }
}

/// The start of a user's text, on one printable line.
pub fn excerpt(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text).into_owned(),
    }
}

pub fn most_first(counts: &Counts) -> Vec<(&String, &u64)> {
    let mut sorted = Vec::from_iter(counts);
    sorted.sort_by_key(|&(_, count)| Reverse(count));
    sorted
}

/// One case in a list: what happened to it, its command, and the guard's reason.
pub fn write_case(
    out: &mut dyn Write,
    headline: &str,
    command: &str,
    reason: Option<&str>,
) -> io::Result<()> {
    writeln!(out, "{}: {}", printable(headline), excerpt(command, 300))?;
    reason.map_or(Ok(()), |reason| writeln!(out, "    {}", excerpt(reason, 300)))
}

/// Ends a list of which `listed` out of `all` were shown.
pub fn end_list(out: &mut dyn Write, listed: usize, all: u64) -> io::Result<()> {
    match all - listed as u64 {
        _ if listed == 0 => Ok(()),
        0 => writeln!(out),
        more => writeln!(out, "… and {more} more; --show lists them\n"),
    }
}

/// Three significant digits.
pub fn time(time: Duration) -> String {
    let nanoseconds = time.as_nanos() as f64;
    let (figure, unit) = match nanoseconds {
        ..999_500.0 => (nanoseconds / 1e3, "µs"),
        ..999_500_000.0 => (nanoseconds / 1e6, "ms"),
        _ => (nanoseconds / 1e9, "s"),
    };
    let decimals = usize::from(figure < 99.95) + usize::from(figure < 9.995);
    format!("{figure:.decimals$} {unit}")
}
