//! Values in prefix form: a flat list of parts, each before its fields.

/// Makes each value from its part and the values of its fields. It does not recurse, so any depth will do.
pub fn rebuild<P, T>(parts: &[P], arity: impl Fn(&P) -> usize, mut make: impl FnMut(&P, &[T]) -> T) -> Vec<T> {
    let mut built = Vec::new();
    for part in parts.iter().rev() {
        let rest = built.len() - arity(part);
        built[rest..].reverse();
        let value = make(part, &built[rest..]);
        built.truncate(rest);
        built.push(value);
    }
    built.reverse();
    built
}
