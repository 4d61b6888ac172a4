//! Reads the text that `analyze` gives for a set of values, and tells whether a printed value is in it.

#[derive(Debug)]
enum Set {
    Any,
    Ints(Option<i128>, Option<i128>),
    /// A constructor, a string or a function, by its text.
    Built(String, Vec<Set>),
    Either(Vec<Set>),
    /// A list of one or more of these.
    Many(Box<Set>),
}

pub fn covers(description: &str, value: &str) -> bool {
    includes(&either(&mut { description }), &either(&mut { value }))
}

fn includes(set: &Set, value: &Set) -> bool {
    match (set, value) {
        (Set::Any, _) => true,
        (Set::Either(sets), _) => sets.iter().any(|set| includes(set, value)),
        (Set::Ints(low, high), Set::Ints(Some(n), _)) => {
            low.is_none_or(|low| low <= *n) && high.is_none_or(|high| *n <= high)
        }
        (Set::Built(name, _), Set::Built(text, _)) if name == "String" => text.starts_with('"'),
        (Set::Built(a, sets), Set::Built(b, fields)) => {
            a == b && sets.iter().zip(fields).all(|(set, field)| includes(set, field))
        }
        (Set::Many(item), Set::Built(name, fields)) if name == "::" => {
            includes(item, &fields[0])
                && (matches!(&fields[1], Set::Built(name, _) if name == "[]") || includes(set, &fields[1]))
        }
        _ => false,
    }
}

fn eat(text: &mut &str, token: &str) -> bool {
    text.strip_prefix(token).map(|rest| *text = rest).is_some()
}

fn either(text: &mut &str) -> Set {
    let first = atom(text);
    let first = if eat(text, " :: ") { Set::Built("::".into(), vec![first, tail(text)]) } else { first };
    if eat(text, " | ") { Set::Either(vec![first, either(text)]) } else { first }
}

fn tail(text: &mut &str) -> Set {
    let first = atom(text);
    if eat(text, " :: ") { Set::Built("::".into(), vec![first, tail(text)]) } else { first }
}

fn items(text: &mut &str, close: &str) -> Vec<Set> {
    let mut items = Vec::new();
    while !eat(text, close) && !text.starts_with("...") {
        items.push(either(text));
        eat(text, ", ");
    }
    items
}

fn atom(text: &mut &str) -> Set {
    if eat(text, "(") {
        return Set::Either(items(text, ")"));
    } else if eat(text, "[") {
        let mut items = items(text, "]");
        if eat(text, "...]") {
            return Set::Many(Box::new(items.remove(0)));
        }
        return items
            .into_iter()
            .rfold(Set::Built("[]".into(), vec![]), |rest, item| Set::Built("::".into(), vec![item, rest]));
    }
    let (word, rest) = text.split_at(text.find([' ', ',', '(', ')', ']']).unwrap_or(text.len()));
    *text = rest;
    // An integer too large to read is still beyond every bound that is small enough.
    let number = |text: &str| text.parse::<f64>().ok().map(|large| text.parse().unwrap_or(large as i128));
    match (word, word.split_once(".."), number(word)) {
        ("_", ..) => Set::Any,
        ("Int", ..) => Set::Ints(None, None),
        (_, Some((low, high)), _) => Set::Ints(number(low), number(high)),
        (_, _, Some(n)) => Set::Ints(Some(n), Some(n)),
        _ => Set::Built(word.into(), if eat(text, "(") { items(text, ")") } else { vec![] }),
    }
}

#[test]
fn descriptions_are_read_as_the_manual_says() {
    assert!(covers("Bad(..-1 | 3)", "Bad(-7)") && covers("[0.., ...]", "[0, 4]") && covers("(1 | 2) :: _", "[2]"));
    assert!(!covers("Bad(..-1 | 3)", "Bad(2)") && !covers("[0.., ...]", "[0, -4]") && !covers("[Int, ...]", "[]"));
    assert!(!covers("[1, 2]", "[1]") && !covers("Int", "true"));
}
