//! From the grammar's pairs to a `spec`.

use super::build::{Builder, Built, parts, take, within_width};
use super::parse::{Pair, Rule};
use super::tree::{ExprKind, Node, Spec, Unknown};

impl<'a> Builder<'a> {
    pub(super) fn spec(&mut self, pair: Pair<'a>) -> Built<Spec<'a>> {
        let mut clauses = parts(pair);
        let name = self.name(take(&mut clauses));
        let mut spec =
            Spec { name, inputs: Vec::new(), signatures: Vec::new(), precondition: None, view: None, free: Vec::new() };
        for clause in clauses {
            let span = self.span(&clause);
            match clause.as_rule() {
                Rule::typed => spec.inputs.extend(self.unknowns([clause].into_iter())?),
                Rule::signature => {
                    let (names, types): (Vec<_>, Vec<_>) = parts(clause).partition(|part| part.as_rule() == Rule::name);
                    let types =
                        within_width(types.into_iter().map(|ty| self.ty(ty)).collect::<Built<_>>()?, span, "types")?;
                    for name in within_width(names, span, "names")? {
                        spec.signatures.push((spec.inputs.len(), types.clone()));
                        spec.inputs.push(Unknown { name: self.name(name), ty: None });
                    }
                }
                Rule::view => {
                    let mut view = parts(clause);
                    let pattern = self.pattern(take(&mut view))?;
                    let body = self.without_direction(take(&mut view), &mut spec)?;
                    spec.view =
                        Some(self.tree.add(pattern.span.to(self.tree[body].span), ExprKind::Fun(vec![pattern], body)));
                }
                Rule::free => spec.free = self.unknowns(parts(clause))?.iter().map(|each| each.name).collect(),
                _ => spec.precondition = Some(self.without_direction(clause, &mut spec)?),
            }
        }
        Ok(spec)
    }

    /// A `where` at the end of a clause is the `spec`'s direction. The grammar takes it for a part of the expression.
    fn without_direction(&mut self, clause: Pair<'a>, spec: &mut Spec<'a>) -> Built<Node> {
        let clause = self.body(clause)?;
        let ExprKind::Where(unknowns, body) = &self.tree[clause].kind else { return Ok(clause) };
        spec.free = unknowns.iter().map(|each| each.name).collect();
        Ok(*body)
    }
}
