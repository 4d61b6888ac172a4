//! Finds sets of which every two are linked: by `!=`, or by an `||` that keeps two tasks apart.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

/// Greedy cliques of three or more, which between them cover the links. `are_linked` may know of further links. Also
/// returns the work done; it gives up the rest once that is `most_work`.
pub fn cliques<N: Copy + Ord + Hash>(
    links: &[(N, N)],
    are_linked: impl Fn(N, N) -> bool,
    most_work: usize,
) -> (Vec<Vec<N>>, usize) {
    let (mut neighbours, pair) = (FxHashMap::<N, Vec<N>>::default(), |a: N, b: N| (a.min(b), a.max(b)));
    let mut is_covered: FxHashMap<(N, N), bool> = FxHashMap::default();
    for &(a, b) in links.iter().filter(|&&(a, b)| a != b && is_covered.insert(pair(a, b), false).is_none()) {
        neighbours.entry(a).or_default().push(b);
        neighbours.entry(b).or_default().push(a);
    }
    let (mut found, mut work, mut tried) = (Vec::new(), links.len(), FxHashSet::default());
    for &(a, b) in links {
        if work > most_work || is_covered.get(&pair(a, b)) != Some(&false) {
            continue;
        }
        let mut clique = vec![a, b];
        tried.clear();
        tried.extend([a, b]);
        for &other in neighbours[&a].iter().chain(&neighbours[&b]).filter(|&&other| tried.insert(other)) {
            let mut members = clique.iter().inspect(|_| work += 1);
            if members.all(|&member| is_covered.contains_key(&pair(member, other)) || are_linked(member, other)) {
                clique.push(other);
            }
        }
        for (at, &member) in clique.iter().enumerate() {
            clique[..at].iter().for_each(|&other| _ = is_covered.insert(pair(member, other), true));
        }
        found.extend((clique.len() > 2).then_some(clique));
    }
    (found, work)
}
