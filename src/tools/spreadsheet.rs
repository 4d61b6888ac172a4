//! CSV that is safe to open in a spreadsheet.
//!
//! Invariant: no text is read as a formula, whichever separator the spreadsheet expects. Quoting is not enough: one that
//! splits at `;` takes quotes for quotes only where a cell of its own starts.

const SEPARATORS: [char; 5] = [',', ';', '\t', '\n', '\r'];
/// East Asian spreadsheets take the full-width signs too.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub fn csv<'a>(rows: impl Iterator<Item = Vec<&'a str>>) -> String {
    rows.map(|cells| row(cells.into_iter().map(as_text)) + "\n").collect()
}

/// A row without its line break. Each cell is a number, or comes from `as_text` or `as_source`.
pub fn row(cells: impl Iterator<Item = String>) -> String {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    writer.write_record(cells).expect("memory takes every write");
    let mut bytes = writer.into_inner().expect("memory takes every write");
    bytes.pop();
    String::from_utf8(bytes).expect("the cells are text")
}

/// Puts `'` before a cell that would be rewritten as a number, and before each part that could start a formula.
pub fn as_text(cell: &str) -> String {
    // Rust also takes `Nan` and `inf` for numbers.
    if cell.parse::<f64>().is_ok() && cell.contains(|c: char| c.is_ascii_digit()) {
        return format!("'{cell}");
    }
    let needs_mark = |part: &str| is_formula(part) || part.starts_with(['\t', '\r']);
    cell.split_inclusive(SEPARATORS).flat_map(|part| [if needs_mark(part) { "'" } else { "" }, part]).collect()
}

/// Source text, which a `'` inside it would spoil. It holds a `;` only in a string, where that can be an escape, and no
/// tab or line break. If it holds a `,` it is quoted, and a spreadsheet that splits there sees the quote.
pub fn as_source(source: &str) -> String {
    let joint = |(position, part)| match (position, is_formula(part)) {
        (0, true) => ["'", part],
        (0, false) => ["", part],
        (_, true) => ["\\u{3b}", part],
        (_, false) => [";", part],
    };
    source.split(';').enumerate().flat_map(joint).collect()
}

fn is_formula(part: &str) -> bool {
    part.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || c == '"').starts_with(FORMULA_SIGNS)
}
