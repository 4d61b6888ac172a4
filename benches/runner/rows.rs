//! The tab-separated tables of queries in `benches/workloads/`.

use anyhow::{Context, Result};

/// A query, and the number of answers that it must give.
#[derive(Clone)]
pub struct Row {
    pub name: String,
    /// The file to load first, from the top of the repository.
    pub file: String,
    pub answers: usize,
    pub query: String,
    /// The row that this one varies, in the tables that have such a column.
    pub base: Option<String>,
}

impl Row {
    /// A peer has one program for both styles of interpreter.
    pub fn name_for_peer(&self) -> &str {
        self.name.strip_prefix("plain-").unwrap_or(&self.name)
    }
}

/// Reads `benches/workloads/NAME.tsv`, whose columns are name, file, answers, query and, if need be, base.
pub fn read(table: &str) -> Result<Vec<Row>> {
    let path = format!("benches/workloads/{table}.tsv");
    let text = std::fs::read_to_string(crate::root().join(&path)).context(path.clone())?;
    text.lines().skip(1).map(|line| parse(line).with_context(|| format!("{path} has a bad row: {line}"))).collect()
}

/// The row of that name.
pub fn find<'a>(rows: &'a [Row], name: &str) -> Result<&'a Row> {
    rows.iter().find(|row| row.name == name).with_context(|| format!("no workload is named `{name}`"))
}

fn parse(line: &str) -> Option<Row> {
    let mut fields = line.split('\t').map(str::to_owned);
    Some(Row {
        name: fields.next()?,
        file: format!("benches/workloads/{}", fields.next()?),
        answers: fields.next()?.parse().ok()?,
        query: fields.next()?,
        base: fields.next(),
    })
}
