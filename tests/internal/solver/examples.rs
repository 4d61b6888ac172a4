//! Goals with known answers.

use std::rc::Rc;

use super::*;

fn posted(count: usize, goal: &str) -> Option<(Solver, Vec<IntVar>)> {
    let (mut solver, vars) = with_vars(count);
    assume(&mut solver, &parse(goal)).ok().map(|()| (solver, vars))
}

/// The first `limit` solutions, in order.
fn solutions(count: usize, goal: &str, limit: usize) -> String {
    let mut found = Vec::new();
    if let Some((mut solver, vars)) = posted(count, goal) {
        label(&mut solver, &vars, limit, &mut found);
    }
    let row = |values: &Vec<Int>| values.iter().map(Int::to_string).collect::<Vec<_>>().join(" ");
    found.iter().map(row).collect::<Vec<_>>().join(", ")
}

#[test]
fn contradictions_are_seen_without_labelling() {
    for goal in [
        "x < y && y < x",
        "x > 0 && x < y && y < x",
        "0 < x && x < 1000000000000 && 0 < y && y < 1000000000000 && x < y && y < x",
        "2 * x == 2 * y + 1",
        "x <= y && y <= x && x != y",
        "x < y && y < z && z < x + 2",
        "x + y == 2 * z && x - y == 2 * w + 1",
        "x % 2 == 1 && x % 4 == 2",
        "x / 2 * 2 + x % 2 != x",
        "x % 3 != 0 && x % 3 != 1 && x % 3 != 2 && x >= 0",
        "w <= x && x <= w + 1 && w <= y && y <= w + 1 && w <= z && z <= w + 1 && x != y && y != z && x != z",
        // Pugh's example: it has rational solutions, and needs the splinters.
        "27 <= 11 * x + 13 * y && 11 * x + 13 * y <= 45 && -10 <= 7 * x - 9 * y && 7 * x - 9 * y <= 4",
        "x * x < 0",
        "x * x == 2",
        "x * x < x",
        "x * (x + 1) < 0",
        "x == x * x + 1",
        "x * y != y * x",
        "(x + y) * (x + y) < 0",
        "x > 0 && y > 0 && x * y < x",
        "x > 1 && y == x * x && z == y * y && x > z",
        "y > 0 && x % y >= y",
        "x / 0 == y",
    ] {
        assert!(posted(4, goal).is_none(), "{goal}");
    }
}

#[test]
fn finite_solution_sets_end() {
    for (count, goal, expected) in [
        (2, "x + y == 10 && x - y == 4", "7 3"),
        (3, "x + y + z == 6 && x - y + z == 2 && x + y - z == 0", "1 2 3"),
        (1, "x * x == 49", "7, -7"),
        (1, "x * x - 5 * x + 6 == 0", "2, 3"),
        (1, "2 * x * x + 3 * x == 5", "1"),
        (1, "x * (x - 1) == 90", "-9, 10"),
        (1, "x * x < 3 * x", "1, 2"),
        (2, "x * y == 91 && 1 < x && x <= y", "7 13"),
        (2, "x * y == 3", "1 3, -1 -3, 3 1, -3 -1"),
        (2, "x * y == y + 6 && 2 <= x && x <= 4", "2 6, 3 3, 4 2"),
        (2, "x * y == 1000036000099 && 1 < x && x <= y", "1000003 1000033"),
        (1, "x / 3 == -1", "-3, -4, -5"),
        (1, "7 / x == 2", "3"),
        (1, "7 % x == 3", "4, -4"),
        (1, "0 <= x && x <= 104 && x % 3 == 2 && x % 5 == 3 && x % 7 == 2", "23"),
        (
            1,
            "x * x == 100000000000000000000000000000000000000000000",
            "10000000000000000000000, -10000000000000000000000",
        ),
        (
            1,
            "x >= 9223372036854775806 && x < 9223372036854775809 && x != 9223372036854775807",
            "9223372036854775806, 9223372036854775808",
        ),
        (1, "x / -1 == 9223372036854775808", "-9223372036854775808"),
    ] {
        assert_eq!(solutions(count, goal, usize::MAX), expected, "{goal}");
    }
}

#[test]
fn infinite_solution_sets_stream_from_zero() {
    for (count, goal, limit, expected) in [
        (1, "", 7, "0, 1, -1, 2, -2, 3, -3"),
        (1, "x > 3", 5, "4, 5, 6, 7, 8"),
        (1, "x != 0 && x != 2 && x < 1000000000000 && x > -1000000000000", 4, "1, -1, -2, 3"),
        (1, "x == 1000 - y && y > 0", 3, "0, 1, -1"),
        (1, "x % 5 == -2", 3, "-2, -7, -12"),
        (2, "x > 0 && y > 0", 6, "1 1, 1 2, 2 1, 2 2, 1 3, 2 3"),
        (3, "0 < x && x < y && 0 < z && x * x + y * y == z * z", 3, "3 4 5, 6 8 10, 5 12 13"),
    ] {
        let mut found = Vec::new();
        let (mut solver, vars) = posted(3, goal).unwrap();
        label(&mut solver, &vars[..count], limit, &mut found);
        let rows: Vec<String> =
            found.iter().map(|row| row.iter().map(Int::to_string).collect::<Vec<_>>().join(" ")).collect();
        assert_eq!(rows.join(", "), expected, "{goal}");
    }
}

#[test]
fn a_solution_is_as_near_zero_as_it_can_be() {
    for (goal, expected) in [
        ("x < y && y < z", [0, 1, 2]),
        ("x == y + 1000 && z > x", [0, -1000, 1]),
        ("x + y > 1000000 && y < 10", [999992, 9, 0]),
        ("x > 0 && y > 0 && x * x + y * y == z * z", [3, 4, 5]),
    ] {
        let values = posted(3, goal).unwrap().0.solution(EFFORT).unwrap();
        assert_eq!(values[..3], [0, 1, 2].map(|tag| (tag, Int::Small(expected[tag as usize]))), "{goal}");
    }
}

#[test]
fn what_cannot_be_decided_is_unknown() {
    let (mut solver, _) = posted(2, "x > 0 && x * x == 2 * y * y").unwrap();
    assert_eq!(solver.witness(50_000), Verdict::Unknown);
    solver.set_interrupt(Rc::new(|_| true));
    assert_eq!(solver.witness(u64::MAX), Verdict::Unknown);
}

#[test]
fn a_tower_of_squares_is_not_worked_out() {
    let (mut solver, vars) = with_vars(1);
    let base = Operand::Var(vars[0]);
    (1..60).fold(base.clone(), |x, tag| solver.apply(Arithmetic::Multiply, &x, &x, tag).unwrap());
    solver.post(Relation::Equal, &base, &Operand::Known(Int::Small(2))).unwrap();
    assert_eq!(solver.witness(10_000), Verdict::Unknown);
}

#[test]
fn long_chains_take_linear_work() {
    const LINKS: u32 = 100_000;
    let [zero, one] = [Int::ZERO, Int::ONE].map(Operand::Known);
    for is_counting in [true, false] {
        let (mut solver, vars) = with_vars(1);
        let mut last = Operand::Var(vars[0]);
        for tag in 1..LINKS {
            let next = Operand::Var(solver.new_var(tag));
            solver.post(Relation::AtMost, &zero, &next).unwrap();
            if is_counting {
                let successor = solver.apply(Arithmetic::Add, &one, &next, tag).unwrap();
                solver.post(Relation::Equal, &last, &successor).unwrap();
            } else {
                solver.post(Relation::Less, &last, &next).unwrap();
            }
            assert_eq!(solver.check(), Verdict::Satisfiable);
            last = next;
        }
        let closing = if is_counting { Relation::Equal } else { Relation::Less };
        let is_open = solver.post(closing, &last, &Operand::Var(vars[0])).is_ok();
        assert!(!is_open || solver.check() == Verdict::Unsatisfiable);
        assert!(solver.take_work() < 200 * u64::from(LINKS));
    }
}

#[test]
fn a_variable_is_alone_until_something_ties_it() {
    for (goal, expected) in
        [("x > 3", true), ("x != y && y == 2", true), ("x < y", false), ("x + 1 > 3", false), ("x == y", false)]
    {
        assert_eq!(posted(2, goal).unwrap().0.is_alone(IntVar(0)), expected, "{goal}");
    }
}

#[test]
fn residual_constraints_read_as_they_were_written() {
    for (shown, goal, expected) in [
        (1, "", ""),
        (1, "x > 3", "3 < x"),
        (1, "x <= 0", "x <= 0"),
        (1, "x >= -2 && x != 5", "-2 <= x, x != 5"),
        (1, "x > 0 && x - 1 > 0 && x - 1 - 1 > 0 && x != 0", "2 < x"),
        (2, "x + y == 10", "x + y == 10"),
        (2, "y != x", "x != y"),
        (2, "y == x + 1", "x == y - 1"),
        (2, "x * y == 12", "x * y == 12"),
        (2, "(x + 1) * (y - 2) < 3 * x", "(x + 1) * (y - 2) < 3 * x"),
        (3, "x < y && y < z && x < z", "x < y, y < z"),
        (2, "x < z && z < y", "x + 1 < y"),
        (1, "x < y && y != 7", ""),
        (1, "x != y && 0 <= y && y <= 1", ""),
        (1, "x % 2 == 0", "x % 2 == 0"),
        (1, "x == 2 * y + 1 && y > 0", "2 < x, (x - 1) % 2 == 0"),
        (1, "x == y * y", "x == y * y"),
        (1, "y == 10 / x", "x != 0"),
        (1, "x > 0 && y < z", "0 < x"),
        (1, "6 / (3 / x - 4) != 9", "x != 0"),
    ] {
        let (mut solver, vars) = posted(3, goal).unwrap();
        assert_eq!(residual(&mut solver, &vars[..shown]).join(", "), expected, "{goal}");
    }
}

#[test]
fn long_square_roots_are_exact() {
    let mut root = Int::power_of_two(500);
    for exponent in 500..2200 {
        root = (&root + &root).plus(i64::from(exponent % 3));
        for root in [&root, &Int::power_of_two(exponent)] {
            let square = root * root;
            assert_eq!([square.plus(-1).sqrt_floor(), square.sqrt_floor()], [root.plus(-1), root.clone()]);
        }
    }
}

#[test]
fn an_interrupt_stops_the_printing_of_long_numbers() {
    let (mut solver, vars) = posted(1, "x > 100000000000000000000").unwrap();
    solver.set_interrupt(Rc::new(|_| true));
    assert_eq!(solver.residual(&vars, true, &mut |_| "x".to_owned()).lines, ["… < x"]);
}

#[test]
fn a_long_coefficient_counts_as_work() {
    let (mut solver, vars) = with_vars(1);
    let (x, factor) = (Operand::Var(vars[0]), Operand::Known(Int::power_of_two(1 << 20)));
    assert!(solver.apply(Arithmetic::Multiply, &x, &factor, 0).is_ok());
    assert!(solver.take_work() > 4000);
}
