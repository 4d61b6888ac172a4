//! Tables as plain text.

use unicode_width::UnicodeWidthStr;

use crate::text::{Paint, Style};

/// The lines of a table whose columns are aligned.
pub fn columns(rows: &[Vec<(Style, String)>], paint: Paint) -> Vec<String> {
    let width = |column: usize| rows.iter().map(|row| row[column].1.width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let pad = |((style, cell), width): (&(Style, String), &usize)| {
        paint(*style, cell) + &" ".repeat(width + 2 - cell.width())
    };
    rows.iter().map(|row| row.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned()).collect()
}
