//! The libraries' functions that the machine works out itself give what their source does.

use relish::{Session, Source};

use crate::oracle::choices::Random;
use crate::support::{check_with, root, within};

/// The prelude as a user's file, which gets no shortcuts.
fn plain_prelude() -> String {
    let text = std::fs::read_to_string(root().join("prelude/prelude.rel")).unwrap();
    text.lines().filter(|line| !line.contains("built_in_")).flat_map(|line| [line, "\n"]).collect()
}

fn list(random: &mut Random, item: impl Fn(&mut Random) -> String) -> String {
    let length = random.pick(&[0, 1, 3, 17, 24, 90]);
    let items: Vec<String> = (0..length).map(|_| item(random)).collect();
    match random.below(12) {
        0 if length > 0 => format!("({} :: End)", items.join(" :: ")),
        _ => format!("[{}]", items.join(", ")),
    }
}

fn atom(random: &mut Random) -> String {
    random.pick(&["0", "1", "2", "3", "4", "\"a\"", "\"a long string\"", "A", "S(1)", "S(A)", "[1, 2]"]).to_owned()
}

fn pair(random: &mut Random) -> String {
    if random.below(200) == 0 { atom(random) } else { format!("({}, {})", atom(random), atom(random)) }
}

fn text(random: &mut Random, pieces: &[&str]) -> String {
    format!("\"{}\"", (0..random.below(7)).map(|_| random.pick(pieces)).collect::<String>())
}

fn query(random: &mut Random) -> String {
    let prose = |random: &mut Random| {
        text(random, &["a", "bé", ",", ", ", " ", "\\n", "\\u{d}\\n", "\\u{a0}", "\\u{2003}", "\\u{200b}"])
    };
    let (facts, number) = (list(random, pair), |random: &mut Random| random.below(9).to_string());
    let pattern = random.pick(&["(a, b)", "(a, a)", "(1, b)", "(a, S(b))", "(S(a), b)", "(a, \"a long string\")"]);
    let values = "member a [0, 1, A, S(1)] && member b [1, 2, A, \"a\"]";
    match random.below(20) {
        0 => format!("exists a b. member {pattern} {facts}"),
        1 => format!("exists a b. not (member {pattern} {facts}) && {values}"),
        2 => format!("exists a b c. member (a, b) {facts} && member (b, c) {facts} && member (c, a) {facts}"),
        3 => format!("exists a b r. r == member {pattern} {facts} && {values}"),
        4 => format!(
            "let facts = {facts} in map (fun x -> outcome (fun u -> member x facts)) [{}]",
            Vec::from_iter((0..40).map(|_| pair(random))).join(", ")
        ),
        5 => format!(
            "let facts = {facts} in map (fun x -> outcome (fun u -> lookup x facts)) [{}]",
            Vec::from_iter((0..40).map(|_| atom(random))).join(", ")
        ),
        6 => format!(
            "exists a b. lookup (a, 2) {} == b",
            list(random, |random| format!("({}, {})", pair(random), atom(random)))
        ),
        7 => format!("outcome (fun u -> (distinct {facts}, nub {facts}))"),
        8 => format!(
            "outcome (fun u -> sort {})",
            list(random, |random| format!("({}, {})", number(random), text(random, &["a", "long enough"])))
        ),
        9 => format!(
            "outcome (fun u -> sort_by fst {})",
            list(random, |random| format!("({}, {})", number(random), atom(random)))
        ),
        10 => format!(
            "outcome (fun u -> to_int {})",
            text(random, &["0", "7", "-", "12345678901234567890", "9", "+", " ", "_"])
        ),
        11 => format!("(words {0}, lines {0})", prose(random)),
        12 => format!("split {} {}", random.pick(&["\"\"", "\",\"", "\", \"", "\"aa\""]), prose(random)),
        13 => format!("outcome (fun u -> join_with {} {})", prose(random), list(random, prose)),
        14 => format!(
            "outcome (fun u -> sort {})",
            list(random, |random| text(random, &["a", "ab", "\\u{0}", "é", "aaa"]))
        ),
        15 => format!(
            "outcome (fun u -> sort {})",
            list(random, |random| random
                .pick(&["-4611686018427387904", "-1", "0", "1", "4611686018427387903"])
                .to_owned())
        ),
        16 => format!("let xs = {facts} in map (fun i -> outcome (fun u -> nth i xs)) (range (-1) 100)"),
        17 => format!("exists a rest. nth {} (1 :: a :: rest) == 2 && length rest == 2 && a == 2", number(random)),
        18 => {
            let items = Vec::from_iter((0..4).map(|_| random.pick(&["a", "b", "c", "1", "(a + 1)", "(b - c)", "A"])));
            format!("exists a b c. all (between 0 2) [a, b, c] && distinct [{}]", items.join(", "))
        }
        _ => format!("exists a b. member (a, b) {facts} && is_int a && a != b"),
    }
}

#[test]
fn each_gives_what_its_source_does() {
    let mut sessions = [Session::new(), Session::new()];
    sessions[1].define(Source::text("plain.rel", &plain_prelude())).unwrap();
    let mut answered = 0;
    for seed in 0..600 {
        let query = query(&mut Random(seed));
        let [quick, plain] = sessions.each_mut().map(|session| {
            session.settings_mut().limits.max_steps = Some(5_000_000);
            let mut search = session.query(&query).unwrap();
            let mut lines: Vec<String> = search.by_ref().map(|answer| answer.to_string()).collect();
            lines.sort();
            (lines, search.stop_reason().cloned())
        });
        assert_eq!(quick, plain, "{query}");
        answered += usize::from(!quick.0.is_empty());
    }
    assert!(answered > 400, "only {answered} have an answer");
}

#[test]
fn a_map_gets_the_shape_that_its_source_gives() {
    let mut sessions = [Session::new(), Session::new()];
    let plain = std::fs::read_to_string(root().join("prelude/std/map.rel")).unwrap();
    sessions[0].define(Source::text("quick.rel", "import \"std/map\"")).unwrap();
    sessions[1].define(Source::text("plain.rel", &plain)).unwrap();
    let mut built = 0;
    for seed in 0..200 {
        let random = &mut Random(seed);
        let key = |random: &mut Random| match (seed % 4, random.below(60)) {
            (0, 0) => atom(random),
            (1, n) => format!("({}, \"{}\")", n % 4, "long".repeat(n / 4)),
            (_, n) => n.to_string(),
        };
        let pairs = list(random, |random| format!("({}, {})", key(random), atom(random)));
        let tree = random.pick(&[
            "empty",
            "group pairs",
            "from_list pairs",
            "tally (map fst pairs)",
            "MapNode(9, 5, A, MapLeaf, B)",
        ]);
        let added = format!("foldl (fun tree key -> put key 0 tree) ({tree}) {}", list(random, key));
        let query = format!("let pairs = {pairs} in outcome (fun u -> let tree = {added} in (tree, items tree))");
        let [quick, plain] = sessions
            .each_mut()
            .map(|session| Vec::from_iter(session.query(&query).unwrap().map(|answer| answer.to_string())));
        assert_eq!(quick, plain, "{query}");
        built += usize::from(quick.iter().any(|line| line.starts_with("Ok((MapNode")));
    }
    assert!(built > 100, "only {built} maps are built");
}

#[test]
fn none_is_quadratic() {
    let source = r#"
import "std/map" as Map
import "std/set" as Set
import "std/graph" as Graph
let xs = map (fun i -> i * 7919 % 20011) (range 1 20000)
let pairs = zip xs (tail xs)
(length (nub (xs ++ xs)), distinct xs, length (nub (grab all (exists x. member x xs))))
length (grab all (exists a b c. member (a, b) pairs && member (b, c) pairs))
length (filter (fun x -> member (x, x + 7919) pairs) xs) > 10000
sum (map (fun x -> lookup x pairs) (take 19999 xs)) == sum (tail xs)
let piece = "twenty characters.  "
let forwards = foldl cat "" (map (fun _ -> piece) xs)
(length (words forwards), forwards == foldl (fun text _ -> cat piece text) "" xs)
Map.size (foldl (fun tree x -> Map.remove x tree) (foldl (fun tree x -> Map.put x x tree) Map.empty (range 0 5000)) (range 1 4999))
Set.size (Set.union (Set.from_list xs) (Set.from_list (range 0 30)))
length (Graph.reachable (fun n -> [(n + 1) % 3000, 0]) 0)
Graph.shortest (fun n -> [(n + 1, 2), (n + 1000, 2001)]) 0 3
"#;
    let lines = [
        "(20000, true, 20000)",
        "19998",
        "true",
        "true",
        "(40000, true)",
        "2",
        "20001",
        "3000",
        "Some((6, [0, 1, 2, 3]))",
    ];
    check_with(within(2_000_000), source, &lines);
}

#[test]
fn strings_that_share_a_buffer_keep_their_text() {
    let source = r#"
let base = cat (join_with "" (map (fun _ -> "é.") (range 1 200))) "!"
let made = [cat base "a", cat base "b", cat "c" base, cat "d" base, cat (cat base "a") "e", cat base base]
map (fun text -> (head (chars text), head (reverse (chars text)), length (chars text))) (base :: made)
"#;
    let ends = r#"[("é", "!", 401), ("é", "a", 402), ("é", "b", 402), ("c", "!", 402), ("d", "!", 402), ("é", "e", 403), ("é", "!", 802)]"#;
    check_with(within(100_000), source, &[ends]);
}

#[test]
fn a_map_stays_in_order_and_in_balance() {
    let source = r#"
import "std/map" as Map
import "std/list" as List
letrec is_balanced tree =
  match tree with
  | MapLeaf -> true
  | MapNode(n, _, _, l, r) ->
      let (a, b) = (Map.size l, Map.size r) in
      n == a + b + 1 && (a + b <= 1 || (a <= 3 * b && b <= 3 * a)) && is_balanced l && is_balanced r
  end
let change (tree, pairs, fine) i =
  let key = (i * i * 7919 + i) % 1009 % 150 in
  let (next, plain) =
    if i % 5 < 2 then (Map.remove key tree, List.delete key pairs) else (Map.put key i tree, List.put key i pairs)
  in
  (next, plain, fine && is_balanced next && Map.items next == sort plain && Map.get (i % 150) next == List.get (i % 150) plain)
let (tree, pairs, fine) = foldl change (Map.empty, [], true) (range 1 1500)
(fine, Map.size tree > 40, is_balanced (Map.from_list pairs), Map.items (Map.from_list [(1, A), (0, B), (1, C)]))
"#;
    check_with(within(20_000_000), source, &["(true, true, true, [(0, B), (1, C)])"]);
}
