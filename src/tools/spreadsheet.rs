//! CSV that is safe to open in a spreadsheet.
//!
//! Invariant: no text is read as a formula, whichever separator the spreadsheet expects. Quoting is not enough: one that
//! splits at `;` takes quotes for quotes only where a cell of its own starts.

const SEPARATORS: [char; 5] = [',', ';', '\t', '\n', '\r'];
/// East Asian spreadsheets take the full-width signs too.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub fn csv<'a>(rows: impl Iterator<Item = Vec<&'a str>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.into_iter().map(as_text)).expect("the rows are of one length");
    }
    String::from_utf8(writer.into_inner().expect("memory takes every write")).expect("the cells are text")
}

/// Puts `'` before a cell that would be rewritten as a number, and before each part that could start a formula.
fn as_text(cell: &str) -> String {
    if cell.parse::<f64>().is_ok() {
        return format!("'{cell}");
    }
    let is_skipped = |c: char| c.is_whitespace() || c.is_control() || c == '"';
    let is_formula = |part: &str| part.trim_start_matches(is_skipped).starts_with(FORMULA_SIGNS);
    let needs_mark = |part: &str| is_formula(part) || part.starts_with(['\t', '\r']);
    cell.split_inclusive(SEPARATORS).flat_map(|part| [if needs_mark(part) { "'" } else { "" }, part]).collect()
}
