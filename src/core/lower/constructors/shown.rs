//! The constructors in a string that looks like the text of a value. A search cannot add to the program, so `show` can
//! run backwards to them only if they are added here.

use crate::core::lower::Lowering;
use crate::syntax::limits::MOST_WIDTH;
use crate::syntax::tree::Literal;
use crate::syntax::{TokenKind, is_token};

impl Lowering<'_> {
    pub(in crate::core::lower) fn note_shown_constructors(&mut self, literal: &Literal) {
        let Literal::Str(text) = literal else { return };
        let ctors = &mut self.program.ctors;
        for (name, arity) in constructors_in(text).unwrap_or_default() {
            let is_valid = || if name.is_empty() { arity > 1 } else { is_token(name, TokenKind::Constructor) };
            if arity <= MOST_WIDTH && ctors.find(name, arity).is_none() && is_valid() {
                ctors.intern(name, arity);
            }
        }
    }
}

/// Each word that may be a constructor, with its arity. A tuple has no name. None if the text is plainly prose.
fn constructors_in(mut rest: &str) -> Option<Vec<(&str, usize)>> {
    // Each open bracket has its number of parts so far, and a name unless it is a list's.
    let (mut found, mut open) = (Vec::new(), Vec::<(Option<&str>, usize)>::new());
    while !rest.is_empty() {
        let (word, after) = rest.split_at(rest.find([' ', ',', '(', ')', '[', ']', '"']).unwrap_or(rest.len()));
        let mut signs = after.chars();
        let sign = signs.next();
        if sign != Some('(') && word.starts_with(char::is_alphabetic) {
            found.push((word, 0));
        }
        match sign {
            Some('(') => open.push((Some(word), 1)),
            Some('[') => open.push((None, 1)),
            Some(',') => open.last_mut()?.1 += 1,
            Some(')' | ']') => {
                let (name, arity) = open.pop()?;
                found.extend(name.map(|name| (name, arity)));
            }
            Some('"') => {
                while signs.find(|&sign| sign == '"' || sign == '\\')? == '\\' {
                    signs.next();
                }
            }
            Some(' ') if word.is_empty() || word == "::" || after.starts_with(" :: ") => {}
            Some(_) => return None,
            None => {}
        }
        rest = signs.as_str();
    }
    open.is_empty().then_some(found)
}
