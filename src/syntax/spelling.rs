//! Words for messages: near misses, counts, and short quotations.

use std::borrow::Cow;

/// Longer names are not compared, since comparing takes quadratic time.
const LONGEST_COMPARED: usize = 64;
const LONGEST_EXCERPT: usize = 60;

/// The candidate that `name` is most likely a slip for, if any is close. The first wins a tie.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = name.chars().count();
    if length > LONGEST_COMPARED {
        return None;
    }
    let allowed = if length < 3 { 0 } else { (length / 3).min(3) };
    let plain = |name: &str| name.to_lowercase().replace('_', "");
    let wanted = plain(name);
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len() <= 4 * LONGEST_COMPARED)
        .map(|candidate| (strsim::osa_distance(&wanted, &plain(candidate)), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// A question that offers the closest candidate, or else `otherwise`.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    closest(name, candidates).map_or_else(|| otherwise.to_owned(), |near| format!("did you mean `{near}`?"))
}

/// Whether two names are one slip apart. Those that differ only in a tag, as `Room1` and `Room2` or `Imp` and `ImpI`, are meant to.
pub fn is_near_miss(a: &str, b: &str) -> bool {
    let stem = |name| str::char_indices(name).filter(|&(at, c)| at == 0 || c.is_lowercase()).map(|(_, c)| c);
    a.len() <= LONGEST_COMPARED
        && a.len().abs_diff(b.len()) <= 4
        && a != b
        && (a.eq_ignore_ascii_case(b) || (!stem(a).eq(stem(b)) && strsim::osa_distance(a, b) == 1))
}

/// "no arguments", "1 argument", "2 arguments".
pub fn counted(count: usize, noun: &str) -> String {
    if count == 0 { format!("no {noun}s") } else { in_figures(count as u64, noun) }
}

/// "0 answers", "1 answer", "2 answers". For a closing line, where "no answers" is kept for a proof.
pub fn in_figures(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A piece of source, short enough and on one line, to quote in a message.
pub fn excerpt(source: &str) -> String {
    shorten(source, LONGEST_EXCERPT).lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

/// The first so many characters of `text`, and `...` if it has more.
pub fn shorten(text: &str, chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(chars) {
        Some((cut, _)) => format!("{}...", &text[..cut]).into(),
        None => text.into(),
    }
}
