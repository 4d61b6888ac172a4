//! The values of integer, string and Boolean literals.

use num_bigint::BigInt;

use super::build::{Builder, Built, inside, take};
use super::limits::MOST_DIGITS;
use super::parse::{Pair, Rule};
use super::tree::Literal;
use super::{Diagnostic, Span};

impl<'a> Builder<'a> {
    pub(super) fn literal(&self, pair: Pair<'a>) -> Built<Literal> {
        Ok(match pair.as_rule() {
            Rule::int => Literal::Int(self.int(&pair)?),
            Rule::negative => Literal::Int(-self.int(&take(&mut inside(pair).skip(1)))?),
            Rule::string => Literal::Str(self.string(&pair)?),
            _ => Literal::Bool(pair.as_str() == "true"),
        })
    }

    fn int(&self, pair: &Pair<'a>) -> Built<BigInt> {
        if let Ok(small) = pair.as_str().parse::<u64>() {
            return Ok(small.into());
        }
        let digits = pair.as_str().replace('_', "");
        (digits.len() <= MOST_DIGITS).then(|| digits.parse().ok()).flatten().ok_or_else(|| {
            let message = format!("this number has {} digits, and the limit is {MOST_DIGITS}", digits.len());
            Diagnostic::error(self.span(pair), message).hint("compute it instead")
        })
    }

    pub(super) fn string(&self, pair: &Pair<'a>) -> Built<String> {
        let closing_quote = self.span(pair).end as usize - 1;
        let mut rest = &pair.as_str()[1..pair.as_str().len() - 1];
        let mut value = String::with_capacity(rest.len());
        while let Some((plain, escape)) = rest.split_once('\\') {
            value.push_str(plain);
            let (character, length) = unescape(escape).map_err(|length| {
                let start = closing_quote - escape.len();
                let span = Span::new(self.file, start - 1..start + length);
                Diagnostic::error(span, format!("`\\{}` is not an escape", &escape[..length]))
                    .hint(r#"the escapes are `\n`, `\t`, `\\`, `\"` and a character's code, as in `\u{e9}`"#)
            })?;
            value.push(character);
            rest = &escape[length..];
        }
        Ok(value + rest)
    }
}

/// The character that the text after a backslash stands for, and the bytes that it takes; or the bytes that are wrong.
fn unescape(text: &str) -> Result<(char, usize), usize> {
    match text.chars().next() {
        Some('n') => Ok(('\n', 1)),
        Some('t') => Ok(('\t', 1)),
        Some(plain @ ('\\' | '"')) => Ok((plain, 1)),
        Some('u') => {
            let (digits, _) = text.strip_prefix("u{").and_then(|rest| rest.split_once('}')).ok_or(1_usize)?;
            let length = digits.len() + "u{}".len();
            let code = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
            code.and_then(char::from_u32).map(|character| (character, length)).ok_or(length)
        }
        other => Err(other.map_or(0, char::len_utf8)),
    }
}
