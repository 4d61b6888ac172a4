//! Finds a table's header, and with it the separator and the place of each column.
//!
//! Nothing is sniffed: the header is the first row that holds all the names. A guess is made only to word an error.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::table::{Row, Rows, is_blank};
use super::{Column, Fault, extension};
use crate::syntax::limits::MOST_ROWS_TO_HEADER;
use crate::syntax::{TokenKind, closest, is_token};

/// The rows that a guess looks at.
const SAMPLE: usize = 100;

pub struct Layout {
    pub separator: u8,
    pub header: Row,
    /// The cells that a row must have: up to the last heading.
    pub width: usize,
    /// In the order named, each with its position in a row.
    pub columns: Vec<(usize, Column)>,
}

/// The separators to try, the likeliest first, and the offset at which the rows start.
fn separators(text: &str, path: &str) -> (Vec<u8>, usize) {
    match *text.as_bytes() {
        // Excel's way to name it.
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', sign @ (b',' | b';' | b'\t' | b'|'), b'\n', ..] => {
            (vec![sign], 5)
        }
        _ if extension(path) == "tsv" => (b"\t,;".to_vec(), 0),
        _ => (b",;\t".to_vec(), 0),
    }
}

/// A heading as a column's name would spell it.
fn as_name(heading: &str) -> String {
    heading.trim().to_lowercase().replace(|c: char| c == '-' || c.is_whitespace(), "_")
}

/// What a column looks for. A heading has one key of each kind.
fn key(name: &str, is_exact: bool) -> (String, bool) {
    (if is_exact { name.trim().to_owned() } else { as_name(name) }, is_exact)
}

fn keys(heading: &str) -> [(String, bool); 2] {
    [false, true].map(|is_exact| key(heading, is_exact))
}

pub fn find(text: &str, path: &str, columns: Vec<Column>) -> Result<Layout, Fault> {
    let wanted: FxHashSet<_> = columns.iter().map(|column| key(&column.name, column.is_exact)).collect();
    let held = |row: &Row| row.cells.iter().flat_map(keys).filter(|key| wanted.contains(key)).collect::<FxHashSet<_>>();
    let (separators, start) = separators(text, path);
    let mut best: Option<(_, u8, Row)> = None;
    for separator in separators {
        for row in Rows::new(text, start, separator).take(MOST_ROWS_TO_HEADER) {
            let rank = (held(&row).len(), Reverse(row.bytes.start), row.cells.len());
            if rank.0 > 0 && best.as_ref().is_none_or(|(best, ..)| rank > *best) {
                best = Some((rank, separator, row));
            }
            if rank.0 == wanted.len() {
                break;
            }
        }
    }
    // Short of a header, the row with most of the names is the one to show.
    let found = best.map(|(_, separator, row)| (separator, row)).or_else(|| guess(text, path));
    let (separator, header) = found.ok_or_else(|| empty(path))?;
    Rows::new(text, start, separator).check_quotes(&header)?;
    let mut positions: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (position, heading) in header.cells.iter().enumerate() {
        keys(heading).into_iter().for_each(|key| positions.entry(key).or_default().push(position));
    }
    let place = |column: Column| {
        let candidates = positions.get(&key(&column.name, column.is_exact)).map_or(&[][..], Vec::as_slice);
        Ok((position(text, &header, &column, candidates)?, column))
    };
    let columns: Vec<_> = columns.into_iter().map(place).collect::<Result<_, Fault>>()?;
    let headed = (0..header.cells.len()).filter(|&position| !is_blank(&header.cells[position]));
    let width = headed.chain(columns.iter().map(|&(position, _)| position)).max().map_or(0, |last| last + 1);
    Ok(Layout { separator, header, width, columns })
}

/// The one among the `candidates` that `column` means.
fn position(text: &str, header: &Row, column: &Column, candidates: &[usize]) -> Result<usize, Fault> {
    // Spaces around a heading count only if they alone tell it from another.
    let is_exactly = |position: &usize| column.is_exact && header.cells[*position] == column.name;
    let exact: Vec<usize> = candidates.iter().copied().filter(is_exactly).collect();
    let fault = match *if exact.is_empty() { candidates } else { &exact } {
        [only] => return Ok(only),
        [first, second, ..] => {
            let hint = match &header.cells[second] {
                same if *same == header.cells[first] => "rename one of them in the file".to_owned(),
                heading => format!("write the one that is meant in quotes, as in {heading:?}"),
            };
            let (first_number, second_number) = (first + 1, second + 1);
            let message = format!("`{}` fits the headings of columns {first_number} and {second_number}", column.name);
            Fault::at(text, header.place(text, second), message, hint)
        }
        [] => {
            let names = spellings(header);
            let near = closest(&as_name(&column.name), names.iter().map(|name| name.trim_matches('"')));
            let same = names.iter().find(|name| as_name(name.trim_matches('"')) == as_name(&column.name));
            let hint = match same.or_else(|| names.iter().find(|name| Some(name.trim_matches('"')) == near)) {
                Some(name) => format!("did you mean `{name}`?"),
                None => format!("its columns are {}", names.join(", ")),
            };
            let quote = if column.is_exact { "\"" } else { "" };
            let message = format!("this header has no column `{quote}{}{quote}`", column.name);
            Fault::at(text, header.bytes.clone(), message, hint)
        }
    };
    Err(fault.related(column.span, "it is named here"))
}

/// How an import names each heading: plainly where that is a name which fits no other, and else in quotes.
fn spellings(header: &Row) -> Vec<String> {
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    header.cells.iter().for_each(|heading| *uses.entry(as_name(heading)).or_default() += 1);
    let spell = |heading: &str| match as_name(heading) {
        name if uses[&name] == 1 && is_token(&name, TokenKind::Name) => name,
        _ => format!("{:?}", heading.trim()).replace("\\'", "'"),
    };
    header.cells.iter().filter(|heading| !is_blank(heading)).map(spell).collect()
}

/// The row that looks most like a header: the first that is as long as most are, and is mostly filled. A title is not.
fn guess(text: &str, path: &str) -> Option<(u8, Row)> {
    let (separators, start) = separators(text, path);
    let filled = |row: &Row| row.cells.iter().filter(|cell| !is_blank(cell)).count();
    let has_text = |row: &Row| !is_blank(&text[row.bytes.clone()].replace([',', ';'], ""));
    let under = |separator| {
        let rows: Vec<Row> = Rows::new(text, start, separator).take(SAMPLE).filter(has_text).collect();
        let lengths = || rows.iter().map(|row| row.cells.len());
        let usual = lengths().max_by_key(|&length| (lengths().filter(|&other| other == length).count(), length))?;
        let most_filled = rows.iter().map(filled).max()?;
        let at = rows.iter().position(|row| row.cells.len() >= usual && 2 * filled(row) > most_filled).unwrap_or(0);
        let (header, length) = (rows[at].clone(), rows[at].cells.len());
        // Decimal commas divide a row too, but not as they do the header.
        let misfits = lengths().skip(at).filter(|&other| other != length).count();
        Some(((length == 1, misfits, header.bytes.start, Reverse(length)), separator, header))
    };
    separators.into_iter().filter_map(under).min_by_key(|(rank, ..)| *rank).map(|(_, separator, row)| (separator, row))
}

/// The fault of an import that names no columns.
pub fn suggest(text: &str, path: &str, name: &str) -> Fault {
    let Some((_, header)) = guess(text, path) else { return empty(path) };
    let columns: String = spellings(&header).iter().map(|name| format!(" ({name} : String)")).collect();
    Fault::of_import("this import names no columns", "name those that you need, each with its type").note(format!(
        "this reads them all, and `Int` or `Bool` may replace `String`:\nimport {path:?} as {name}{columns}"
    ))
}

fn empty(path: &str) -> Fault {
    Fault::of_import(format!("`{path}` has no header, since it is empty"), "its first row should name its columns")
}
