//! Tables as plain text.

use colored::ColoredString;
use unicode_width::UnicodeWidthStr;

/// The lines of a table whose columns are aligned.
pub fn columns(rows: &[Vec<ColoredString>]) -> Vec<String> {
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let pad = |(cell, width): (&ColoredString, &usize)| format!("{cell}{}", " ".repeat(width + 2 - cell.width()));
    rows.iter().map(|row| row.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned()).collect()
}
