//! Random tabled programs over random graphs, against a naive fixed point.

use std::collections::BTreeSet;

use relish::{Session, Source, StopReason, Strategy};

use super::choices::Random;
use super::print::joined;

const MOST_STEPS: u64 = 4_000_000;

type Pairs = BTreeSet<(usize, usize)>;

/// A variable is its position among those in scope. A relation's own two come first.
enum Formula {
    Edge(usize, usize),
    Holds(usize, usize, usize),
    Differ(usize, usize),
    Is(usize, usize),
    /// These two are only of relations that are worked out earlier.
    Not(Box<Formula>),
    /// Whether a node is related to more than one.
    Many(usize, usize),
    /// With a number that picks how it is written.
    And(usize, Box<[Formula; 2]>),
    Or(usize, Box<[Formula; 2]>),
    Some(usize, Box<Formula>),
    All(Box<Formula>),
}

struct Program {
    nodes: usize,
    edges: Pairs,
    /// Each relation with its stratum. It may use those of that one, and deny those of lower ones.
    relations: Vec<(usize, Formula)>,
}

/// `usable` relations may be used, and the first `earlier` of them denied.
fn formula(random: &mut Random, scope: usize, [usable, earlier]: [usize; 2], depth: usize) -> Formula {
    let (a, b) = (random.below(scope), (scope - 1).saturating_sub(random.below(3) / 2));
    let (a, b) = if random.below(3) == 0 { (b, a) } else { (a, b) };
    let part = |random: &mut Random, scope| formula(random, scope, [usable, earlier], depth - 1);
    match if depth == 0 { random.below(8) } else { 6 + random.below(12) } {
        3..=6 if usable > 0 => Formula::Holds(random.below(usable), a, b),
        7 if random.below(2) == 0 => Formula::Differ(a, b),
        7 => Formula::Is(a, random.below(3)),
        8 if earlier > 0 && random.below(3) == 0 => Formula::Many(random.below(earlier), a),
        8 => Formula::Not(formula(random, scope, [earlier, earlier], depth - 1).into()),
        9..=11 => Formula::Or(random.below(3), [part(random, scope), part(random, scope)].into()),
        12 | 13 => Formula::And(random.below(2), [part(random, scope), part(random, scope)].into()),
        14 if scope < 4 => Formula::All(
            Formula::Or(0, [Formula::Not(Formula::Edge(a, scope).into()), part(random, scope + 1)].into()).into(),
        ),
        15..=17 if scope < 4 => {
            let link = |random: &mut Random, a, b| match random.below(2 * usable + 1).checked_sub(usable + 1) {
                Some(relation) => Formula::Holds(relation, a, b),
                None => Formula::Edge(a, b),
            };
            let second = if random.below(2) == 0 { link(random, scope, 1) } else { part(random, scope + 1) };
            let mut links = [link(random, 0, scope), second];
            links.rotate_left(random.below(2));
            Formula::Some(random.below(4), Formula::And(0, links.into()).into())
        }
        _ => Formula::Edge(a, b),
    }
}

impl Program {
    fn new(random: &mut Random) -> Self {
        let nodes = 3 + random.below(5);
        let edges = (0..random.below(4 * nodes)).map(|_| (random.below(nodes), random.below(nodes))).collect();
        let (count, earlier) = (1 + random.below(3), random.below(3));
        let mut relation = |at: usize| {
            let sight = if at < earlier { [earlier.min(count), 0] } else { [count, earlier] };
            let mut ways = [formula(random, 2, sight, 1), formula(random, 2, sight, 2)];
            ways.rotate_left(random.below(2));
            (usize::from(at >= earlier), Formula::Or(random.below(3), ways.into()))
        };
        Self { nodes, edges, relations: (0..count).map(&mut relation).collect() }
    }

    fn holds(&self, formula: &Formula, known: &[Pairs], scope: &[usize]) -> bool {
        let with = |inner: &Formula, node| self.holds(inner, known, &[scope, &[node]].concat());
        match formula {
            &Formula::Edge(a, b) => self.edges.contains(&(scope[a], scope[b])),
            &Formula::Holds(relation, a, b) => known[relation].contains(&(scope[a], scope[b])),
            &Formula::Differ(a, b) => scope[a] != scope[b],
            &Formula::Is(a, node) => scope[a] == node,
            &Formula::Many(relation, a) => known[relation].iter().filter(|pair| pair.0 == scope[a]).count() > 1,
            Formula::Not(inner) => !self.holds(inner, known, scope),
            Formula::And(_, parts) => parts.iter().all(|part| self.holds(part, known, scope)),
            Formula::Or(_, parts) => parts.iter().any(|part| self.holds(part, known, scope)),
            Formula::Some(_, inner) => (0..self.nodes).any(|node| with(inner, node)),
            Formula::All(inner) => (0..self.nodes).all(|node| with(inner, node)),
        }
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let nodes = self.nodes;
        (0..nodes).flat_map(move |a| (0..nodes).map(move |b| (a, b)))
    }

    fn least_sets(&self) -> Vec<Pairs> {
        let mut known = vec![Pairs::new(); self.relations.len()];
        for stratum in 0..2 {
            let next = |known: &[Pairs]| -> Vec<Pairs> {
                let grown = |((own, formula), old): (&(usize, Formula), &Pairs)| match *own == stratum {
                    true => self.pairs().filter(|&(a, b)| self.holds(formula, known, &[a, b])).collect(),
                    false => old.clone(),
                };
                self.relations.iter().zip(known).map(grown).collect()
            };
            while next(&known) != known {
                known = next(&known);
            }
        }
        known
    }

    /// Whether it says with `between` that a value is a node.
    fn has_bounds(&self) -> bool {
        self.edges.len().is_multiple_of(3)
    }

    /// If it `is_guarded`, each relation says that it is of nodes. Otherwise its results can hold unknowns.
    fn source(&self, is_guarded: bool, random: &mut Random) -> String {
        let bounds = format!("between 0 {0} v0 && between 0 {0} v1", self.nodes - 1);
        let edges = self.edges.iter().map(|(a, b)| format!("({a}, {b})"));
        let facts = self.edges.iter().map(|(a, b)| format!("a == {a} && b == {b}")).chain(["false".to_owned()]);
        let edge = match random.below(3) {
            0 => format!("either {} end", joined(facts, " | ")),
            _ => format!("member (a, b) [{}]", joined(edges, ", ")),
        };
        let relation = |(at, (_, formula)): (usize, &(usize, Formula))| {
            let (body, guard) =
                (text(formula, 2), if self.has_bounds() { &bounds } else { "member v0 nodes && member v1 nodes" });
            match (is_guarded, random.below(2)) {
                (false, _) => format!("r{at} v0 v1 = {body}"),
                (true, 0) => format!("r{at} v0 v1 = {guard} && {body}"),
                (true, _) => format!("r{at} v0 v1 = {body} && {guard}"),
            }
        };
        let relations = joined(self.relations.iter().enumerate().map(relation), "\nand ");
        format!("let nodes = range 0 {}\nlet edge a b = {edge}\ntabled letrec {relations}\n", self.nodes - 1)
    }
}

fn text(formula: &Formula, scope: usize) -> String {
    let both = |parts: &[Formula; 2]| parts.each_ref().map(|part| text(part, scope));
    let (inside, guard) = (|inner| text(inner, scope + 1), format!("member v{scope} nodes"));
    match formula {
        Formula::Edge(a, b) => format!("edge v{a} v{b}"),
        Formula::Holds(relation, a, b) => format!("r{relation} v{a} v{b}"),
        Formula::Differ(a, b) => format!("v{a} != v{b}"),
        Formula::Is(a, node) => format!("v{a} == {node}"),
        Formula::Many(relation, a) => format!("length (grab all (exists z. member z nodes && r{relation} v{a} z)) > 1"),
        Formula::Not(inner) => format!("not ({})", text(inner, scope)),
        Formula::And(0, parts) => format!("({})", both(parts).join(" && ")),
        Formula::And(_, parts) => format!("(if {} else false)", both(parts).join(" then ")),
        Formula::Or(0, parts) => format!("({})", both(parts).join(" || ")),
        Formula::Or(1, parts) => format!("(if {})", both(parts).join(" then true else ")),
        Formula::Or(_, parts) => format!("either {} end", both(parts).join(" | ")),
        Formula::Some(0, inner) => format!("any (fun v{scope} -> {}) nodes", inside(inner)),
        Formula::Some(1, inner) => format!("(exists v{scope}. {guard} && {})", inside(inner)),
        Formula::Some(_, inner) => format!("(exists v{scope}. {} && {guard})", inside(inner)),
        Formula::All(inner) => format!("all (fun v{scope} -> {}) nodes", inside(inner)),
    }
}

/// A query, and the lines that it must give.
fn question(program: &Program, known: &[Pairs], random: &mut Random) -> (String, Vec<String>) {
    let (at, node) = (random.below(known.len()), random.below(program.nodes));
    let (set, nodes) = (&known[at], "member a nodes && member b nodes");
    let lines = |keep: &dyn Fn(&(usize, usize)) -> bool| {
        program.pairs().filter(keep).map(|(a, b)| format!("a = {a}, b = {b}")).collect()
    };
    let row = || format!("[{}]", joined((0..program.nodes).map(|b| set.contains(&(node, b))), ", "));
    match random.below(8) {
        0 => (format!("exists a b. r{at} a b && {nodes}"), lines(&|pair| set.contains(pair))),
        1 => (
            format!("exists a b. a == {node} && r{at} a b && {nodes}"),
            lines(&|pair| pair.0 == node && set.contains(pair)),
        ),
        2 => (
            format!("exists a b. r{at} a b && b == {node} && {nodes}"),
            lines(&|pair| pair.1 == node && set.contains(pair)),
        ),
        3 => (format!("exists a b. not (r{at} a b) && {nodes}"), lines(&|pair| !set.contains(pair))),
        4 => (
            format!("exists a b. a != {node} && r{at} b a && r0 a b && {nodes}"),
            lines(&|&(a, b)| a != node && set.contains(&(b, a)) && known[0].contains(&(a, b))),
        ),
        5 => (format!("map (r{at} {node}) nodes"), vec![row()]),
        6 => (format!("try map (r{at} {node}) nodes with | _ -> [] end"), vec![row()]),
        _ => {
            let pairs = joined(set.iter().map(|(a, b)| format!("({a}, {b})")), ", ");
            (
                format!("grab all (id (grab all distinct (exists a b. r{at} a b && {nodes})))"),
                vec![format!("[{pairs}]")],
            )
        }
    }
}

/// Denies a relation of an unknown that nothing decides. Returns whether the search has ended.
fn deny(session: &mut Session, program: &Program, known: &[Pairs], random: &mut Random) -> Result<bool, String> {
    let (at, node) = (random.below(known.len()), random.below(program.nodes));
    let query = format!("exists b. not (r{at} {node} b)");
    let mut search = session.query(&query).map_err(|error| error.to_string())?;
    let found: Vec<String> = search.by_ref().map(|answer| answer.to_string()).collect();
    let has_ended = search.stop_reason() == Some(&StopReason::Exhausted);
    for b in 0..program.nodes {
        let allows = |line: &String| match line.strip_prefix("b = _0") {
            Some(rest) => !rest.trim_start_matches(" where ").split(", ").any(|each| each == format!("_0 != {b}")),
            None => *line == format!("b = {b}"),
        };
        let (is_found, is_false) = (found.iter().any(allows), !known[at].contains(&(node, b)));
        if is_found != is_false && (is_found || has_ended) {
            return Err(format!("{query}\n-- gives {found:?}, which is wrong for {b}"));
        }
    }
    Ok(has_ended)
}

/// Returns how many answers the program has given.
fn examine(session: &mut Session, seed: u64, [unfinished, undenied]: [&mut u64; 2]) -> Result<usize, String> {
    let random = &mut Random(seed);
    let (program, is_guarded) = (Program::new(random), random.below(2) == 0);
    let (source, known, mut answers) = (program.source(is_guarded, random), program.least_sets(), 0);
    session.define(Source::text("tabled.rel", &source)).map_err(|error| format!("{source}{error}"))?;
    for _ in 0..2 {
        let (mut query, mut expected) = question(&program, &known, random);
        // After some idle forks, the backtracker has a share in the query and in its tables.
        if let Some(goal) = query.strip_prefix("exists a b. ").filter(|_| random.below(2) == 0) {
            let busy = "(tabled letrec up n = n == 0 || up (n - 1) in up 700)";
            query = format!("exists a b _i. {busy} && member _i (range 1 700) && show _i == \"700\" && {goal}");
        }
        let settings = session.settings_mut();
        settings.limits.max_steps = Some(MOST_STEPS);
        settings.strategy =
            random.pick(&[Strategy::Interleave, Strategy::Interleave, Strategy::BreadthFirst, Strategy::DepthFirst]);
        let strategy = settings.strategy;
        let mut search = session.query(&query).map_err(|error| format!("{source}{error}"))?;
        let mut found: Vec<String> = search.by_ref().map(|answer| answer.to_string()).collect();
        found.sort();
        expected.sort();
        // Results that hold unknowns may overlap.
        found.dedup_by(|a, b| !is_guarded && a == b);
        let ended = search.stop_reason();
        // Calls on unknowns differ by their constraints, so a few such programs make very many tables.
        if !is_guarded && matches!(ended, Some(StopReason::Limit(_))) && found.iter().all(|it| expected.contains(it)) {
            *unfinished += 1;
        } else if found != expected || ended != Some(&StopReason::Exhausted) {
            return Err(format!(
                "{source}{query}\n-- {strategy:?} gives {found:?}, {ended:?}\n-- and not {expected:?}"
            ));
        }
        answers += found.len();
    }
    session.settings_mut().limits.max_steps = Some(MOST_STEPS / 20);
    // Beyond a bound there are endlessly many integers to list.
    if !(is_guarded && program.has_bounds()) {
        let has_ended = deny(session, &program, &known, random).map_err(|report| format!("{source}{report}"))?;
        *undenied += u64::from(!has_ended);
    }
    Ok(answers)
}

#[test]
fn tabled_programs_give_their_least_sets() {
    let (seeds, mut session) = (super::seeds(), Session::new());
    let (mut answers, mut failures, mut programs, mut unfinished, mut undenied) = (0, 0, 0, 0, 0);
    for seed in seeds.step_by(4) {
        programs += 1;
        if programs % super::PROGRAMS_PER_SESSION == 0 {
            session = Session::new();
        }
        answers += examine(&mut session, seed, [&mut unfinished, &mut undenied]).unwrap_or_else(|report| {
            println!("seed {seed}:\n{report}\n");
            failures += 1;
            0
        });
        assert!(failures < super::MOST_FAILURES, "gave up at seed {seed}");
    }
    println!(
        "{programs} tabled programs: {failures} failures, {unfinished} unfinished, {undenied} not denied, {answers} answers"
    );
    assert!(unfinished <= 1 + programs / 200, "{unfinished} searches met the limit");
    // Some wait on an inner `grab`, or have very many results that overlap.
    assert!(undenied <= 1 + programs / 40, "{undenied} negations of an unknown have stopped");
    assert_eq!(failures, 0);
    assert!(answers as u64 >= programs, "only {answers} answers");
}
