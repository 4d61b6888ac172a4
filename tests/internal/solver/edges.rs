//! The parts that the random goals reach too seldom, each tried at all its edges.

use num_bigint::BigInt;
use num_integer::Integer;

use super::*;

fn solver_for(goal: &str) -> (Solver, [Operand; 3]) {
    let (mut solver, vars) = with_vars(3);
    assume(&mut solver, &parse(goal)).unwrap();
    (solver, [0, 1, 2].map(|var| Operand::Var(vars[var])))
}

#[test]
fn integers_agree_with_long_ones_at_the_ends_of_a_word() {
    let ends = [0, 6, i128::from(i64::MIN), i128::from(i64::MAX), 1 << 100];
    let numbers: Vec<BigInt> = ends.iter().flat_map(|end| [end - 1, *end, end + 1, -end]).map(BigInt::from).collect();
    for (a, b) in numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a, b))) {
        let (x, y) = (&Int::from(a.clone()), &Int::from(b.clone()));
        assert_eq!([x + y, x - y, x * y, x.gcd(y)], [a + b, a - b, a * b, a.gcd(b)].map(Int::from), "{a}, {b}");
        assert_eq!(x.cmp(y), a.cmp(b), "{a}, {b}");
        if !y.is_zero() {
            let expected = [a / b, a % b, a.div_floor(b), a.div_ceil(b)].map(Int::from);
            assert_eq!([x / y, x % y, x.div_floor(y), x.div_ceil(y)], expected, "{a}, {b}");
        }
    }
}

#[test]
fn entailment_between_two_ranges_is_exact() {
    for low in -3..=3 {
        let (solver, [x, y, _]) = solver_for(&format!("0 <= x && x <= 1 && {low} <= y && y <= {low} + 1"));
        for sign in ["==", "!=", "<", "<="] {
            let question = parse(&format!("x {sign} y"));
            let truths =
                [[0, low], [0, low + 1], [1, low], [1, low + 1]].map(|at| holds(&question, &at.map(Int::Small)));
            let expected = truths.iter().all(|&truth| truth == truths[0]).then_some(truths[0]);
            assert_eq!(solver.entailed(question[0].0, &x, &y), expected, "x {sign} y, with y from {low}");
        }
    }
}

#[test]
fn a_size_leaves_out_the_gaps() {
    for (goal, size) in [
        ("0 <= x && x <= 9 && x != 4 && x != 5", 8),
        ("0 <= x && x <= 999 && x != 400 && x != 401 && x != 402 && x != 700", 996),
    ] {
        assert_eq!(solver_for(goal).0.size(IntVar(0)), Some(size), "{goal}");
    }
}

#[test]
fn a_product_of_bounded_factors_is_bounded() {
    let (solver, _) = solver_for("2 <= x && x <= 30 && -5 <= y && y <= 7 && z == x * y");
    assert_eq!(solver.bounds(IntVar(2)), (Some(Int::Small(-150)), Some(Int::Small(210))));
}

/// Branch and bound runs off along the line where two thin slabs cross, and the dark shadow is empty. So only the
/// splinters of the Omega test find these.
#[test]
fn thin_slabs_around_a_point_have_a_solution() {
    let point = [-1900, 1662, -2484];
    for slabs in [
        [[266, -512, -488], [504, -919, 448]],
        [[-787, -966, 571], [698, -784, -980]],
        [[-195, -128, -922], [-295, -871, 608]],
    ] {
        let slab = |[a, b, c]: [i64; 3]| {
            let (sum, middle) = (format!("{a} * x + {b} * y + {c} * z"), a * point[0] + b * point[1] + c * point[2]);
            format!("{middle} - 2 <= {sum} && {sum} <= {middle} + 1")
        };
        let goal = slabs.map(slab).join(" && ");
        let values: Vec<Int> = solver_for(&goal).0.solution(EFFORT).unwrap().into_iter().map(|value| value.1).collect();
        assert!(holds(&parse(&goal), &values), "{goal}");
    }
}
