//! Random goals against plain enumeration. `PROPTEST_CASES` runs more of them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const VARS: usize = 3;

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() }
}

fn known(n: i64) -> Term {
    Term::Known(Int::Small(n))
}

fn apply(op: Arithmetic, a: Term, b: Term) -> Term {
    Term::Apply(op, Box::new([a, b]))
}

fn any_term() -> BoxedStrategy<Term> {
    use Arithmetic::*;
    let leaf = prop_oneof![2 => (0..VARS).prop_map(Term::Var), 1 => (-6..=6i64).prop_map(known)];
    let op = || proptest::sample::select(&[Add, Subtract, Multiply, Divide, Remainder][..]);
    leaf.prop_recursive(3, 6, 2, move |t| (op(), t.clone(), t).prop_map(|(op, a, b)| apply(op, a, b))).boxed()
}

fn linear_term() -> BoxedStrategy<Term> {
    let sum = (-20..=20i64, proptest::collection::vec((-7..=7i64, 0..VARS), 0..3)).prop_map(|(constant, terms)| {
        let add = |sum, (k, var)| apply(Arithmetic::Add, sum, apply(Arithmetic::Multiply, known(k), Term::Var(var)));
        terms.into_iter().fold(known(constant), add)
    });
    let wrap = |(sum, form, k)| match form {
        0 => apply(Arithmetic::Divide, sum, known(k)),
        1 => apply(Arithmetic::Remainder, sum, known(k)),
        _ => sum,
    };
    (sum, 0..12, -5..=5i64).prop_map(wrap).boxed()
}

fn goal(term: BoxedStrategy<Term>, longest: usize) -> impl Strategy<Value = Vec<Comparison>> {
    use Relation::*;
    let relation = proptest::sample::select(&[Equal, NotEqual, Less, AtMost, AtMost][..]);
    proptest::collection::vec((relation, term.clone(), term), 1..=longest)
}

fn any_goal() -> impl Strategy<Value = Vec<Comparison>> {
    prop_oneof![goal(any_term(), 3), goal(linear_term(), 5)]
}

/// Keeps each variable within its radius of zero.
fn bounds(radii: [i64; VARS]) -> Vec<Comparison> {
    let both = |(var, r): (usize, i64)| [(known(-r), Term::Var(var)), (Term::Var(var), known(r))];
    radii.into_iter().enumerate().flat_map(both).map(|(a, b)| (Relation::AtMost, a, b)).collect()
}

fn enumerate(goal: &[Comparison], [a, b, c]: [i64; VARS]) -> Vec<Vec<Int>> {
    let points = (-a..=a).flat_map(|x| (-b..=b).flat_map(move |y| (-c..=c).map(move |z| [x, y, z].map(Int::Small))));
    points.filter(|point| holds(goal, point)).map(Vec::from).collect()
}

fn solutions_after(solver: &mut Solver, vars: &[IntVar], goal: &[Comparison]) -> Vec<Vec<Int>> {
    let (mark, mut found) = (solver.mark(), Vec::new());
    if assume(solver, goal).is_ok() {
        label(solver, vars, usize::MAX, &mut found);
    }
    solver.rollback(&mark);
    found.sort();
    found
}

/// Everything that can be seen along one path of decisions.
fn observe(solver: &mut Solver, vars: &[IntVar], goal: &[Comparison], path: &[bool], is_curious: bool) -> Vec<String> {
    let mut seen = Vec::new();
    let mut is_alive = assume(solver, goal).is_ok();
    for &takes_first in path {
        if !is_alive {
            break;
        }
        if is_curious {
            drop((solver.witness(500), solver.check(), solver.split(vars)));
        }
        seen.extend(std::iter::from_fn(|| solver.pop_fixed()).map(|fixed| format!("{fixed:?}")));
        let Some(split) = solver.split(vars) else { break };
        seen.push(format!("{split:?}"));
        is_alive = solver.decide(if takes_first { &split.first } else { &split.second }).is_ok();
    }
    seen
}

fn shifted(term: &Term, shift: &Int) -> Term {
    match term {
        Term::Known(_) => term.clone(),
        Term::Var(_) => apply(Arithmetic::Subtract, term.clone(), Term::Known(shift.clone())),
        Term::Apply(op, operands) => apply(*op, shifted(&operands[0], shift), shifted(&operands[1], shift)),
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn labelling_finds_each_solution_once(
        goal in any_goal(),
        radii in proptest::sample::select(&[[3, 3, 3], [150, 1, 0], [1, 70, 1]][..]),
        bounds_first: bool,
        shift in proptest::sample::select(&[0, 0, i64::MAX as i128, i64::MIN as i128, 1 << 80][..]),
    ) {
        let shift = Int::from(num_bigint::BigInt::from(shift));
        let mut expected = enumerate(&goal, radii);
        expected.iter_mut().flatten().for_each(|value| *value = &*value + &shift);
        let whole = if bounds_first { [bounds(radii), goal] } else { [goal, bounds(radii)] }.concat();
        let whole: Vec<_> = whole.iter().map(|(r, a, b)| (*r, shifted(a, &shift), shifted(b, &shift))).collect();
        let (mut solver, vars) = with_vars(VARS);
        prop_assert_eq!(solutions_after(&mut solver, &vars, &whole), expected);
    }

    #[test]
    fn rollback_forgets_a_sibling(common in any_goal(), first in any_goal(), second in any_goal()) {
        let (mut solver, vars) = with_vars(VARS);
        if assume(&mut solver, &common).is_ok() {
            for branch in [first, second] {
                let expected = enumerate(&[common.clone(), branch.clone()].concat(), [3; VARS]);
                prop_assert_eq!(solutions_after(&mut solver, &vars, &[branch, bounds([3; VARS])].concat()), expected);
            }
        }
    }

    #[test]
    fn linear_goals_are_decided(goal in goal(linear_term(), 7)) {
        let (mut solver, _) = with_vars(VARS);
        match assume(&mut solver, &goal).map_err(|_| Verdict::Unsatisfiable).and_then(|()| solver.solution(EFFORT)) {
            Ok(values) => prop_assert!(holds(&goal, &values.into_iter().map(|value| value.1).collect::<Vec<_>>())),
            Err(verdict) => prop_assert_eq!((verdict, enumerate(&goal, [8; VARS])), (Verdict::Unsatisfiable, vec![])),
        }
    }

    #[test]
    fn dense_systems_are_decided(rows in proptest::collection::vec(proptest::array::uniform7(-9..=9i64), 6..14)) {
        let row = |row: &[i64; 7]| {
            let add = |sum, var| apply(Arithmetic::Add, sum, apply(Arithmetic::Multiply, known(row[var]), Term::Var(var)));
            (Relation::AtMost, (0..6).fold(known(0), add), known(row[6] + 3))
        };
        let goal: Vec<Comparison> = rows.iter().map(row).collect();
        let (mut solver, _) = with_vars(6);
        match assume(&mut solver, &goal).map_err(|_| Verdict::Unsatisfiable).and_then(|()| solver.solution(EFFORT)) {
            Ok(values) => prop_assert!(holds(&goal, &values.into_iter().map(|value| value.1).collect::<Vec<_>>())),
            Err(verdict) => {
                prop_assert_eq!(verdict, Verdict::Unsatisfiable);
                let point = |n: i64| (0..6).map(|digit| Int::Small(n / 3i64.pow(digit) % 3 - 1)).collect::<Vec<_>>();
                prop_assert!(!(0..729).any(|n| holds(&goal, &point(n))));
            }
        }
    }

    #[test]
    fn any_verdict_is_right(goal in goal(any_term(), 4)) {
        let (mut solver, _) = with_vars(VARS);
        match assume(&mut solver, &goal).map_err(|_| Verdict::Unsatisfiable).and_then(|()| solver.solution(100_000)) {
            Ok(values) => prop_assert!(holds(&goal, &values.into_iter().map(|value| value.1).collect::<Vec<_>>())),
            Err(Verdict::Unknown) => prop_assert!(enumerate(&goal, [1; VARS]).is_empty()),
            Err(_) => prop_assert!(enumerate(&goal, [6; VARS]).is_empty()),
        }
    }

    #[test]
    fn splits_of_infinite_domains_lose_and_repeat_nothing(goal in any_goal()) {
        let (mut solver, vars) = with_vars(VARS);
        let (mut found, mut is_alive) = (Vec::new(), assume(&mut solver, &goal).is_ok());
        for _ in 0..3 {
            let Some(split) = is_alive.then(|| solver.split(&vars)).flatten() else { break };
            let mark = solver.mark();
            if solver.decide(&split.first).is_ok() {
                prop_assert_eq!(split.finite, vars.iter().all(|&var| solver.size(var).is_some()));
                found.extend(solutions_after(&mut solver, &vars, &bounds([5; VARS])));
            }
            solver.rollback(&mark);
            is_alive = solver.decide(&split.second).is_ok() && solver.check() != Verdict::Unsatisfiable;
        }
        if is_alive {
            found.extend(solutions_after(&mut solver, &vars, &bounds([5; VARS])));
        }
        found.sort();
        prop_assert_eq!(found, enumerate(&goal, [5; VARS]));
    }

    #[test]
    fn a_replay_sees_the_same(goal in any_goal(), path: [bool; 6]) {
        let (mut solver, vars) = with_vars(VARS);
        let mark = solver.mark();
        let first = observe(&mut solver, &vars, &goal, &path, true);
        solver.rollback(&mark);
        prop_assert_eq!(observe(&mut solver, &vars, &goal, &path, false), first);
    }

    #[test]
    fn each_variable_is_reported_once_with_its_value(goal in any_goal()) {
        let Some(point) = enumerate(&goal, [2; VARS]).pop() else { return Ok(()) };
        let (mut solver, _) = with_vars(VARS);
        let fixing: Vec<_> = (0..VARS).map(|v| (Relation::Equal, Term::Var(v), Term::Known(point[v].clone()))).collect();
        prop_assert!(assume(&mut solver, &[goal, fixing].concat()).is_ok());
        let mut reported: Vec<(u32, Int)> = std::iter::from_fn(|| solver.pop_fixed()).collect();
        reported.sort();
        prop_assert!(reported.iter().map(|fixed| fixed.0).eq(0..solver.variables.len() as u32));
        let values: Vec<Int> = reported.into_iter().map(|fixed| fixed.1).collect();
        prop_assert_eq!(&values[..VARS], point);
        for (variable, value) in solver.variables.iter().zip(&values) {
            let Some((op, a, b)) = &variable.origin else { continue };
            let term = |operand: &Operand| match operand {
                Operand::Known(value) => Term::Known(value.clone()),
                Operand::Var(var) => Term::Var(var.0 as usize),
            };
            prop_assert_eq!(evaluate(&apply(*op, term(a), term(b)), &values), Some(value.clone()));
        }
    }

    #[test]
    fn entailment_is_sound(goal in any_goal(), question in goal(any_term(), 1)) {
        let (mut solver, _) = with_vars(VARS);
        let (relation, a, b) = &question[0];
        let operands = assume(&mut solver, &goal).and_then(|()| Ok((build(&mut solver, a)?, build(&mut solver, b)?)));
        if let Some(truth) = operands.ok().and_then(|(x, y)| solver.entailed(*relation, &x, &y)) {
            let is_defined = |point: &&Vec<Int>| evaluate(a, point).and(evaluate(b, point)).is_some();
            prop_assert!(enumerate(&goal, [4; VARS]).iter().filter(is_defined).all(|p| holds(&question, p) == truth));
        }
    }

    #[test]
    fn a_residual_means_what_the_goal_does(goal in any_goal(), shown in 1..=VARS) {
        let radii = std::array::from_fn(|var| if var < shown { 4 } else { 3 });
        let whole = [goal, bounds(radii)[2 * shown..].to_vec()].concat();
        let (mut solver, vars) = with_vars(VARS);
        if assume(&mut solver, &whole).is_err() || solver.witness(100_000) != Verdict::Satisfiable {
            return Ok(());
        }
        let mut hidden = Vec::new();
        let mut name = |var: IntVar| {
            let place = vars[..shown].iter().chain(&hidden).position(|named| *named == var);
            hidden.extend(place.is_none().then_some(var));
            NAMES.get(place.unwrap_or(shown + hidden.len() - 1)).unwrap_or(&"").to_string()
        };
        let text = solver.residual(&vars[..shown], true, &mut name).lines.join(" && ");
        prop_assume!(shown + hidden.len() <= NAMES.len());
        let (mut pasted, names) = with_vars(NAMES.len());
        let found = solutions_after(&mut pasted, &names[..shown], &[&bounds(radii)[..2 * shown], &parse(&text)].concat());
        let mut expected: Vec<Vec<Int>> = enumerate(&whole, radii).iter().map(|point| point[..shown].to_vec()).collect();
        expected.dedup();
        prop_assert_eq!(found, expected, "{}", text);
    }
}
