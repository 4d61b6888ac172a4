//! `std/binary` agrees with Rust's integers in every direction, and ends wherever its comments say that it does.

use relish::Strategy;

use crate::support::{check, check_with, settings};

const IMPORT: &str = "import \"std/binary\"\n";

/// Checks `relation` with each of `given`, a set of arguments that must be enough for it to end. For all values up to
/// `most` of those, the answers must be just the ones that `holds` accepts, and each once. `bound` is above every
/// number in an answer.
fn agrees<const N: usize>(relation: &str, given: &[&[usize]], most: u32, bound: u32, holds: fn([u32; N]) -> bool) {
    for known in given {
        let unknown: Vec<usize> = (0..N).filter(|at| !known.contains(at)).collect();
        let (mut source, mut expected) = (IMPORT.to_owned(), Vec::new());
        for inputs in tuples(known.len(), most + 1) {
            let place = |at: usize| known.iter().position(|each| *each == at);
            let argument = |at| place(at).map_or(format!("x{at}"), |index| format!("(to_bits {})", inputs[index]));
            let goal = format!("{relation} {}", (0..N).map(argument).collect::<Vec<_>>().join(" "));
            let names: Vec<String> = unknown.iter().map(|at| format!("x{at}")).collect();
            let found = format!("grab all (exists xs. (fun [{}] -> {goal}) xs)", names.join(", "));
            // The inner search must end before its numerals are read, so reading them cannot help it to.
            source += &format!("exists n. n == map from_bits (one_of ({found}))\n");
            let before = expected.len();
            for outputs in tuples(unknown.len(), bound) {
                let mut free = outputs.iter();
                if holds(std::array::from_fn(|at| place(at).map_or_else(|| *free.next().unwrap(), |i| inputs[i]))) {
                    expected.push(format!("n = {outputs:?}"));
                }
            }
            expected.push(match expected.len() - before {
                0 => "-- no answers".to_owned(),
                1 => "-- 1 answer, no more".to_owned(),
                count => format!("-- {count} answers, no more"),
            });
        }
        check(&source, &expected.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

/// Every list of `length` numbers below `bound`.
fn tuples(length: usize, bound: u32) -> impl Iterator<Item = Vec<u32>> {
    (0..bound.pow(length as u32)).map(move |code| (0..length as u32).map(|at| code / bound.pow(at) % bound).collect())
}

fn gives(query: &str, expected: &[&str]) {
    check(&format!("{IMPORT}{query}"), expected);
}

#[test]
fn integers_convert_both_ways() {
    gives("map to_bits [0, 1, 6]", &["[[], [1], [0, 1, 1]]"]);
    gives("all (fun n -> from_bits (to_bits n) == n) (18446744073709551617 :: range 0 40)", &["true"]);
    gives("exists n. to_bits n == [0, 1, 1]", &["n = 6", "-- 1 answer, no more"]);
    gives("exists b. from_bits b == 6", &["b = [0, 1, 1]", "-- 1 answer, no more"]);
    gives("exists b. from_bits b == -1", &["-- no answers"]);
    gives("exists n. to_bits n == [1, 0]", &["-- no answers"]);
    gives("outcome (fun _ -> to_bits (-1))", &["Error(Negative)"]);
    gives("nub (map (fun b -> outcome (fun _ -> from_bits b)) [[0], [1, 0], [2, 1], 7])", &["[Error(NotANumeral)]"]);
}

#[test]
fn sums_and_differences() {
    agrees("plus", &[&[0, 1], &[0, 2], &[1, 2], &[2], &[0, 1, 2]], 5, 11, |[a, b, c]| a + b == c);
    agrees("minus", &[&[0, 1], &[0, 2], &[1, 2], &[0]], 5, 11, |[a, b, c]| a == b + c);
}

#[test]
fn products() {
    agrees("times", &[&[0, 1]], 7, 50, |[a, b, c]| a * b == c);
    agrees("(fun a b c -> positive c && times a b c)", &[&[2]], 24, 25, |[a, b, c]| c > 0 && a * b == c);
    agrees("(fun a b c -> positive c && times a b c)", &[&[0, 2], &[1, 2]], 9, 10, |[a, b, c]| c > 0 && a * b == c);
    gives("exists a b. times a b []", &["a = [], b = _0", "a = _0 :: _1, b = []", "-- 2 answers, no more"]);
}

#[test]
fn quotients_and_remainders() {
    let holds = |[n, m, q, r]: [u32; 4]| n == m * q + r && r < m;
    agrees("divide", &[&[0, 1]], 10, 11, holds);
    agrees("divide", &[&[1, 2]], 3, 13, holds);
    agrees("(fun n m q r -> positive q && divide n m q r)", &[&[0]], 9, 10, |all| {
        let [n, m, q, r] = all;
        q > 0 && n == m * q + r && r < m
    });
}

#[test]
fn comparisons() {
    agrees("less", &[&[0, 1], &[1]], 8, 9, |[a, b]| a < b);
    agrees("less_or_equal", &[&[0, 1], &[1]], 8, 9, |[a, b]| a <= b);
    agrees("same_width", &[&[0], &[1]], 8, 16, |[a, b]| a.leading_zeros() == b.leading_zeros());
    agrees("narrower", &[&[0, 1], &[1]], 8, 9, |[a, b]| a.leading_zeros() > b.leading_zeros());
    gives("exists b. less [0, 1] b", &["b = [1, 1]", "b = _0 :: _1 :: _2 :: _3", "-- 2 answers, no more"]);
}

#[test]
fn powers_and_logarithms() {
    agrees("power", &[&[0, 1]], 2, 5, |[b, q, n]| b.pow(q) == n);
    let is_logarithm = |[n, b, q, r]: [u32; 4]| b > 1 && n >= r && b.checked_pow(q) == Some(n - r) && n < (n - r) * b;
    agrees("(fun n b q r -> above_one b && logarithm n b q r)", &[&[0, 1]], 7, 8, is_logarithm);
    let fours = ["b = [0, 1], q = [0, 1]", "b = [0, 0, 1], q = [1]", "-- 2 answers, no more"];
    gives("exists b q. power b q (to_bits 4)", &fours);
    gives("exists n. power [0, 1] (to_bits 5) n", &["n = [0, 0, 0, 0, 0, 1]", "-- 1 answer, no more"]);
    gives("exists n. power [1, 1] [0, 1] n", &["n = [1, 0, 0, 1]", "-- 1 answer, no more"]);
    gives("exists b. power b [0, 1] (to_bits 9)", &["b = [1, 1]", "-- 1 answer, no more"]);
    gives("exists q. power [1, 1] q (to_bits 10)", &["-- no answers"]);
}

#[test]
fn the_most_general_queries_give_only_true_answers() {
    let laws = [
        ("plus a b c", "x + y == z"),
        ("times a b c", "x * y == z"),
        ("divide a b c _", "x / y == z"),
        ("less a b && c == []", "x < y"),
    ];
    for (goal, law) in laws {
        let found = format!("grab 60 (exists ns. (exists a b c. {goal} && ns == map from_bits [a, b, c]) && true)");
        gives(&format!("let found = {found} in (length found, all (fun [x, y, z] -> {law}) found)"), &["(60, true)"]);
    }
}

#[test]
fn the_order_of_goals_suits_a_depth_first_search() {
    let settings = settings(|it| it.strategy = Strategy::DepthFirst);
    let query = "exists a b. times a b [1, 1]\nexists q r. logarithm (to_bits 11) [1, 1] q r";
    let factors = ["a = [1], b = [1, 1]", "a = [1, 1], b = [1]", "-- 2 answers, no more"];
    let expected = [&factors[..], &["q = [0, 1], r = [0, 1]", "-- 1 answer, no more"]].concat();
    check_with(settings, &format!("{IMPORT}{query}"), &expected);
}
