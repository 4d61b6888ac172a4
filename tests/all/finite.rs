//! Random problems on bounded integers, and `by` on them, against plain enumeration. Each is asked as it is, and again
//! with idle unknowns that make it large enough for the finite solver.

use std::rc::Rc;

use crate::oracle::choices::Random;
use crate::support::{run_with, within};

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];
const IDLE: &str = "length _idle == 6 && all (between 0 15) _idle";

type Point = [i64; 5];

/// Source text, and its value at a point.
type Formula<T> = (String, Rc<dyn Fn(&Point) -> T>);

fn formula<T>(text: String, value: impl Fn(&Point) -> T + 'static) -> Formula<T> {
    (text, Rc::new(value))
}

fn list<T: 'static>(items: Vec<Formula<T>>) -> Formula<Vec<T>> {
    let text = items.iter().map(|item| item.0.as_str()).collect::<Vec<_>>().join(", ");
    formula(format!("[{text}]"), move |point| items.iter().map(|item| item.1(point)).collect())
}

struct Writer {
    random: Random,
    ranges: [(i64, i64); 5],
    /// Whether one unknown's values are too far apart for a set of bits.
    stride: i64,
}

impl Writer {
    fn new(seed: u64) -> Self {
        let mut random = Random(seed);
        let ranges = [(); 5].map(|()| random.pick(&[(0, 1), (0, 4), (0, 4), (1, 5), (-2, 2), (0, 6)]));
        Self { stride: random.pick(&[1, 1, 1, 50]), random, ranges }
    }

    fn small(&mut self) -> i64 {
        self.random.below(9) as i64 - 2
    }

    fn variable(at: usize) -> Formula<i64> {
        formula(NAMES[at].to_owned(), move |point| point[at])
    }

    fn some_variables(&mut self) -> Vec<Formula<i64>> {
        let (first, count) = (self.random.below(5), 3 + self.random.below(3));
        (0..count).map(|at| Self::variable((first + at) % 5)).collect()
    }

    fn number(&mut self, depth: u32) -> Formula<i64> {
        if depth == 0 {
            let (n, at) = (self.small(), self.random.below(6));
            return if at < 5 { Self::variable(at) } else { formula(format!("({n})"), move |_| n) };
        }
        let [(a, x), (b, y)] = [0, depth - 1].map(|depth| self.number(depth));
        let k = self.small() * self.stride;
        match self.random.below(15) {
            0 => formula(format!("({a} + {b})"), move |p| x(p) + y(p)),
            1 => formula(format!("({a} - {b})"), move |p| x(p) - y(p)),
            2 => formula(format!("(({k}) * {a} + {b})"), move |p| k * x(p) + y(p)),
            3 => formula(format!("({a} * {b})"), move |p| x(p) * y(p)),
            4 => formula(format!("(abs ({a} - {b}))"), move |p| (x(p) - y(p)).abs()),
            5 => formula(format!("(min {a} {b})"), move |p| x(p).min(y(p))),
            6 => formula(format!("(max {a} {b})"), move |p| x(p).max(y(p))),
            7 => formula(format!("({b} / 2 + {a} % 3)"), move |p| y(p) / 2 + x(p) % 3),
            8 => {
                let (test, holds) = self.comparison(0);
                formula(format!("(if {test} then {a} else {b})"), move |p| if holds(p) { x(p) } else { y(p) })
            }
            9 => {
                let (at, depth) = (self.random.below(5), self.random.below(2));
                let (low, high) = self.ranges[at];
                let item = |_| match (depth, self.small() * self.stride) {
                    (0, n) => formula(format!("({n})"), move |_| n),
                    _ => self.number(0),
                };
                let (items, values) = list((low..=high).map(item).collect());
                formula(format!("(nth ({} - ({low})) {items})", NAMES[at]), move |p| values(p)[(p[at] - low) as usize])
            }
            10 => {
                let (items, values) = list(self.some_variables());
                formula(format!("(count {a} {items})"), move |p| {
                    values(p).iter().filter(|&&n| n == x(p)).count() as i64
                })
            }
            11 => {
                let (items, values) = list(self.some_variables());
                formula(format!("(sum {items})"), move |p| values(p).iter().sum())
            }
            12 => {
                let ((test, holds), other) = (self.comparison(0), self.small());
                formula(format!("(if {test} then ({k}) else ({other}))"), move |p| if holds(p) { k } else { other })
            }
            13 => formula(format!("({b} / (2 * {a} - 3) + {a} % (2 * {b} + 1))"), move |p| {
                y(p) / (2 * x(p) - 3) + x(p) % (2 * y(p) + 1)
            }),
            _ => (b, y),
        }
    }

    fn comparison(&mut self, depth: u32) -> Formula<bool> {
        let [(a, x), (b, y)] = [depth, depth / 2].map(|depth| self.number(depth));
        type Test = fn(&i64, &i64) -> bool;
        let tests: [(&str, Test); 4] = [("==", i64::eq), ("!=", i64::ne), ("<", i64::lt), ("<=", i64::le)];
        let (sign, test) = self.random.pick(&tests);
        formula(format!("{a} {sign} {b}"), move |p| test(&x(p), &y(p)))
    }

    fn constraint(&mut self) -> Formula<bool> {
        match self.random.below(11) {
            0 => {
                let mut items = self.some_variables();
                if self.random.below(2) == 0 {
                    items[0] = self.number(1);
                }
                let (items, values) = list(items);
                formula(format!("distinct {items}"), move |p| {
                    let values = values(p);
                    (0..values.len()).all(|at| !values[..at].contains(&values[at]))
                })
            }
            1 => {
                let [(a, x), (b, y)] = [(); 2].map(|()| self.number(0));
                let rows: Vec<(i64, i64)> = (0..24).map(|_| (self.small(), self.small())).collect();
                let rows = Vec::from_iter(std::collections::BTreeSet::from_iter(rows));
                formula(format!("member ({a}, {b}) {rows:?}"), move |p| rows.contains(&(x(p), y(p))))
            }
            2 => {
                let (starts, values) = list(self.some_variables());
                let lengths = [(); 5].map(|()| 1 + self.random.below(2) as i64);
                formula(format!("apart (zip {starts} {lengths:?})"), move |p| {
                    let s = values(p);
                    (0..s.len()).all(|i| (0..i).all(|j| s[i] + lengths[i] <= s[j] || s[j] + lengths[j] <= s[i]))
                })
            }
            3..=5 => {
                let [(a, x), (b, y)] = [0, 1].map(|depth| self.comparison(depth));
                formula(format!("({a} || {b})"), move |p| x(p) || y(p))
            }
            6 => {
                let [(a, x), (b, y)] = [(); 2].map(|()| self.comparison(0));
                formula(format!("not ({a} && {b})"), move |p| !(x(p) && y(p)))
            }
            7 => {
                let [(a, x), (b, y)] = [(); 2].map(|()| list(self.some_variables()));
                formula(format!("{a} <= {b}"), move |p| x(p) <= y(p))
            }
            _ => self.comparison(2),
        }
    }

    /// A goal and its solutions. Most constraints are chosen to leave some.
    fn problem(&mut self) -> (String, Vec<Point>) {
        let mut points = vec![[0; 5]];
        let mut goals = Vec::new();
        for (at, (low, high)) in self.ranges.into_iter().enumerate() {
            let with = |mut point: Point, value: i64| {
                point[at] = value;
                point
            };
            points = points.iter().flat_map(|&point| (low..=high).map(move |value| with(point, value))).collect();
            goals.push(format!("between ({low}) {high} {}", NAMES[at]));
        }
        for _ in 0..2 + self.random.below(14) {
            let (text, holds) = self.constraint();
            let left: Vec<Point> = points.iter().copied().filter(|point| holds(point)).collect();
            if left.len() * 12 > points.len() || self.random.below(24) == 0 {
                points = left;
                goals.push(text);
            }
        }
        (goals.join(" && "), points)
    }
}

/// The numbers in each answer, which must all be there and proved.
fn answers(query: &str) -> Vec<Vec<i64>> {
    let apart = "letrec apart tasks = match tasks with | [] -> true
        | (s, d) :: rest -> all (fun (t, e) -> s + d <= t || t + e <= s) rest && apart rest end";
    let output = run_with(within(20_000_000), &format!("import \"std/list\"\n{apart}\n{query}"));
    assert!(
        output.stderr.is_empty() && !output.stdout.contains("stopped"),
        "{query}\n{}{}",
        output.stdout,
        output.stderr
    );
    let numbers =
        |line: &str| line.split(", ").map(|binding| binding.split(" = ").last().unwrap().parse().unwrap()).collect();
    output.stdout.lines().filter(|line| !line.starts_with("--")).map(numbers).collect()
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("RELISH_FINITE").map_or(60, |count| count.parse().unwrap())
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

#[test]
fn every_solution_comes_once() {
    for seed in seeds() {
        let (goal, solutions) = Writer::new(seed).problem();
        for idle in ["true", IDLE] {
            let query = format!("grab all (exists a b c d e _idle. {idle} && {goal})");
            assert_eq!(sorted(answers(&query)), sorted(solutions.iter().map(|point| point.to_vec())), "{query}");
        }
        let query =
            format!("grab all distinct (exists x y _idle. {IDLE} && exists a b c d e. (x, y) == (a, b) && {goal})");
        let mut pairs = sorted(solutions.iter().map(|point| point[..2].to_vec()));
        pairs.dedup();
        assert_eq!(sorted(answers(&query).into_iter().map(|all| all[..2].to_vec())), pairs, "{query}");
    }
}

#[test]
fn a_domain_that_is_a_goal_gives_the_same_solutions() {
    for seed in seeds() {
        let mut writer = Writer::new(seed);
        let (mut goal, mut solutions) = writer.problem();
        for (at, (low, high)) in writer.ranges.into_iter().enumerate() {
            let (name, hole) = (NAMES[at], writer.small());
            let values = Vec::from_iter((low..=high).rev().filter(|&value| value != hole));
            let tests = Vec::from_iter(values.iter().map(|value| format!("{name} == {value}")));
            let forms = [
                format!("member {name} {:?}", values.repeat(1 + 15 * writer.random.below(2))),
                format!("({})", tests.join(" || ")),
                format!("either {} end", tests.join(" | ")),
            ];
            // `nth` may meet a value that no goal has ruled out yet, and the note on that is not what is tested.
            if !goal.contains(&format!("nth ({name} ")) {
                goal = goal.replacen(&format!("between ({low}) {high} {name}"), &forms[writer.random.below(3)], 1);
                solutions.retain(|point| point[at] != hole);
            }
        }
        let query = format!("grab all (exists a b c d e _idle. {IDLE} && {goal})");
        assert_eq!(sorted(answers(&query)), sorted(solutions.iter().map(|point| point.to_vec())), "{query}");
    }
}

#[test]
fn the_best_solutions_come_first() {
    for seed in seeds() {
        let mut writer = Writer::new(seed);
        let (goal, solutions) = writer.problem();
        let parts = 1 + writer.random.below(2);
        let (key, value) = list((0..parts).map(|_| writer.number(2)).collect());
        let key = format!("({})", &key[1..key.len() - 1]);
        let (count, best) = (writer.random.pick(&[1, 1, 3, 40]), sorted(solutions.iter().map(|point| value(point))));
        for idle in ["true", IDLE] {
            let query = format!("grab {count} (exists a b c d e _idle. {idle} && {goal}) by {key}");
            let found: Vec<Point> = answers(&query).into_iter().map(|values| values.try_into().unwrap()).collect();
            assert_eq!(
                Vec::from_iter(found.iter().map(|point| value(point))),
                best[..count.min(best.len())],
                "{query}"
            );
            assert!(
                (0..found.len()).all(|at| solutions.contains(&found[at]) && !found[..at].contains(&found[at])),
                "{query}"
            );

            // Only the key is reported.
            let (first, cost) = writer.number(2);
            let query = format!("grab 1 (exists k _idle. {idle} && (exists a b c d e. {goal} && k == {first})) by k");
            let least = solutions.iter().map(|point| vec![cost(point)]).min();
            assert_eq!(answers(&query), Vec::from_iter(least), "{query}");
        }
    }
}

#[test]
fn the_best_load_is_found() {
    for seed in seeds() {
        let mut random = Random(seed);
        let [weights, sizes, worths] = [0, 5, 8].map(|below| [(); 12].map(|()| random.below(40) as i64 - below));
        let dot =
            |factors: &[i64; 12], taken: u32| (0..12).map(|at| factors[at] * i64::from(taken >> at & 1)).sum::<i64>();
        let (sign, fits) = random.pick(&[("<=", i64::le as fn(&i64, &i64) -> bool), (">=", i64::ge), ("==", i64::eq)]);
        let loads = (0..1 << 12).filter(|&taken| dot(&weights, taken) <= 120 && fits(&dot(&sizes, taken), &70));
        let (key, factor) = random.pick(&[("worth", 1), ("-worth", -1)]);
        let best = loads.map(|taken| dot(&worths, taken)).min_by_key(|worth| factor * worth);
        let query = format!(
            "let dot cs xs = sum (map (fun (c, x) -> c * x) (zip cs xs))
grab 1 (exists worth _xs _idle. {IDLE} && length _xs == 12 && all (between 0 1) _xs
  && dot {weights:?} _xs <= 120 && dot {sizes:?} _xs {sign} 70 && dot {worths:?} _xs == worth) by {key}"
        );
        assert_eq!(answers(&query), Vec::from_iter(best.map(|worth| vec![worth])), "{query}");
    }
}

#[test]
fn the_shortest_schedule_is_found() {
    for seed in seeds() {
        let mut random = Random(seed);
        let tasks = [(); 6].map(|()| [120, 40, 120].map(|most| 1 + random.below(most) as i64));
        // Each task has a release, a time on the one machine, and a time after it. Try every order.
        fn least(tasks: &[[i64; 3]], now: i64) -> i64 {
            let first = |at: usize| {
                let end = now.max(tasks[at][0]) + tasks[at][1];
                (end + tasks[at][2]).max(least(&[&tasks[..at], &tasks[at + 1..]].concat(), end))
            };
            (0..tasks.len()).map(first).min().unwrap_or(0)
        }
        let query = format!(
            "let tasks = {tasks:?}
grab 1 (exists span _s. length _s == 6 && between 0 999 span && apart (zip _s (map (nth 1) tasks))
  && all (fun (s, [release, time, after]) -> release <= s && s + time + after <= span) (zip _s tasks)) by span"
        );
        assert_eq!(answers(&query), [[least(&tasks, 0)]], "{query}");
    }
}

#[test]
fn a_long_model_is_stated_in_full_before_it_is_searched() {
    // Orders of lists, and products, in the designs (7, 7, 3, 3, 1) and (8, 14, 7, 4, 3).
    let source = "
let dot xs ys = sum (map (fun (x, y) -> x * y) (zip xs ys))
letrec each_pair test xs = match xs with | [] -> true | x :: rest -> all (test x) rest && each_pair test rest end
let falling lists = all (fun (a, b) -> a >= b) (zip lists (tail lists))
let design v b r k meetings rows =
  length rows == v && all (fun row -> length row == b && all (between 0 1) row && sum row == r) rows
  && let columns = map (fun c -> map (nth c) rows) (range 0 (b - 1)) in
     all (fun column -> sum column == k) columns && each_pair (fun x y -> dot x y == meetings) rows
     && falling rows && falling columns
length (grab all (exists rows. design 7 7 3 3 1 rows))
length (grab all (exists rows. design 8 14 7 4 3 rows))";
    assert_eq!(run_with(within(100_000), source).stdout, "1\n92\n");
}

#[test]
fn a_subtree_that_is_raced_gives_its_solutions_once() {
    let source = "
let queens n qs = let placed = zip qs (range 1 n) in
  length qs == n && all (between 1 n) qs && distinct qs
  && distinct (map (fun (q, i) -> q + i) placed) && distinct (map (fun (q, i) -> q - i) placed)
letrec gaps xs = match xs with | a :: b :: rest -> abs (a - b) :: gaps (b :: rest) | _ -> [] end
let series n xs = length xs == n && all (between 1 n) xs && distinct xs && distinct (gaps xs)
let counted all = (length all, distinct all)
counted (grab all (exists qs. queens 11 qs))
counted (grab all (exists xs. series 11 xs))";
    assert_eq!(run_with(within(5_000_000), source).stdout, "(2680, true)\n(648, true)\n");
}

#[test]
fn an_unreported_input_that_is_also_a_result_keeps_its_cases() {
    let goal = "between 0 1 a && between 0 2 _b && all (fun _ -> _b == (if a == _b then a else _b)) (range 1 6)";
    for idle in ["true", IDLE] {
        assert_eq!(sorted(answers(&format!("grab all (exists a _b _idle. {idle} && {goal})"))), [[0], [0], [1], [1]]);
    }
}

#[test]
fn the_cheapest_assignment_is_found() {
    for seed in seeds() {
        let mut random = Random(seed);
        let (most, (key, factor)) = (random.pick(&[9, 500]), random.pick(&[("cost", 1), ("-cost", -1)]));
        let prices = [(); 6].map(|()| [(); 6].map(|()| random.below(most) as i64));
        let tasks = |code: usize| [0, 1, 2, 3, 4, 5].map(|at| code / 6_usize.pow(at) % 6);
        let whole = (0..6_usize.pow(6)).map(tasks).filter(|tasks| (0..6).all(|task| tasks.contains(&task)));
        let best =
            whole.map(|tasks| (0..6).map(|at| prices[at][tasks[at]]).sum::<i64>()).min_by_key(|cost| factor * cost);
        let query = format!(
            "grab 1 (exists cost _tasks _idle. {IDLE} && length _tasks == 6 && all (between 0 5) _tasks && distinct _tasks
  && cost == sum (map (fun (task, row) -> nth task row) (zip _tasks {prices:?}))) by {key}"
        );
        assert_eq!(answers(&query), [[best.unwrap()]], "{query}");
    }
}
