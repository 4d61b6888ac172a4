//! What a user reads when a program is refused before it runs. Each snapshot holds programs and their whole messages.

use relish::{Message, Session, Source};

/// The errors of a file, or else its warnings, as they are shown.
pub fn messages(source: Source<'_>) -> String {
    match Session::new().load(source) {
        Ok(script) => script.warnings().iter().map(Message::to_string).collect::<Vec<_>>().join("\n"),
        Err(error) => error.to_string(),
    }
}

pub fn messages_of(text: &str) -> String {
    messages(Source::text("test.rel", text))
}

fn check(name: &str, programs: &[&str]) {
    let report = |text: &&str| {
        let messages = messages_of(text);
        assert!(!messages.is_empty(), "accepted in silence: {text}");
        format!("{}\n{messages}\n", text.lines().map(|line| format!("# {line}")).collect::<Vec<_>>().join("\n"))
    };
    insta::assert_snapshot!(name, programs.iter().map(report).collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn unclosed_constructs() {
    check(
        "unclosed",
        &[
            "let f x =\n  match x with\n  | A -> 1\n\nf A",
            "let f x =\n  match x with\n  | A -> 1\n\nlet g = 2",
            "let f x y =\n  match x with\n  | A ->\n    match y with\n    | B -> 1\n  | C -> 2\n  end",
            "grab all (exists x. either x == 1 | x == 2)",
            "let f x =\n  let y = x\n  y + 1\n\nlet g = 2",
            "let f x =\n  let y = x\n  if y then 1 else 2",
            "let f x =\n\nlet g y = 2",
            "let f x = if x then 1\nlet g = 2",
            "if true 1 else 2",
            "match 1 | _ -> 2 end",
            "let xs = [1, (2, 3]",
            "let x = (1 + 2\ngrab 1 (x)",
            "let x = (1 +\nlet y = 2",
            "1 + 2)",
            "let s = \"abc\nlet t = 1",
        ],
    );
}

#[test]
fn unexpected_tokens() {
    check(
        "unexpected",
        &[
            "1 +",
            "let x = 1 + * 2",
            "let = 1",
            "let f x\nlet g = 1",
            "* 2",
            "(1, 2,)",
            "1 < 2 < 3",
            "let end = 1",
            "let f data = 1",
            "map fun x -> x [1]",
            "let x = 1\n  grab 1 (x)",
            "let x = 1\n  let y = 2 in y",
            "grab (exists x. x == 1)",
            "grab (exists x. x == 1)\n1",
            "grab 1 exists x. x == 1",
            "grab 1 id 2",
            "grab",
            "exists x -> x == 1",
            "exists (x Int). true",
            "exists (x : ). true",
            "x where x",
            "[x where x free]",
            "fun -> 1",
            "match 1 with end",
            "match 1 with | 1 = 2 end",
            "match 1 with\n| 1 -> 2\n  _ -> 3\nend",
            "let a = 1 and b = 2",
            "let f x :: xs = 1",
            "data tree = Leaf",
            "data T =",
            "import lists",
            "import \"a\" as 1",
            "spec length xs",
            "\"a\\qb\"",
            "\"\\u{d800}\"",
        ],
    );
}

#[test]
fn habits_from_other_languages() {
    check(
        "habits",
        &[
            "let size [] = 0\nlet size (_ :: _) = 1",
            "letrec size [] = 0\nsize (_ :: _) = 1",
            "letrec size [] = 0\nand size (_ :: _) = 1",
            "letrec size [] = 0\n  | size (_ :: _) = 1",
            "S Z",
            "S (S Z)",
            "Add (1, 2)",
            "Node Leaf (1 + 2) Leaf",
            "match Z with | S n -> n end",
            "data N = Z | S(N)\nid S (Z)",
            "let Double x = x * 2",
            "abs -2",
            "1 + max 1 -2 * 3",
            "True",
            "match true with | False -> 1 end",
            "if 1 = 2 then 3 else 4",
            "assert 1 = 2",
            "double x = x * 2",
            "parent(X, Y) :- father(X, Y).",
            "parent(ann, bob).",
            "let parent p c = true\nparent(Ann, Bob)",
            "not member(1, 2 :: [])",
            "exists X. X == 1",
            "match [] with | [h | t] -> h end",
            "match 1 with | 1 | 2 -> 3 end",
            "match 1 with | x if x > 0 -> 3 end",
            "[1; 2]",
            "1 <> 2",
            "1 /= 2",
            "map (\\x -> x) []",
            "foldl (+) 0 []",
            "assert true and false",
            "let f (x : Int) = x",
            "let f x = y where y = 1",
            "data T = A of Int",
            "data T = A (Int)",
            "type t = A | B",
            "def f(x): return x",
            "let f = function | A -> 1",
            "(* note *)",
            "// note",
            "'a'",
            "1.5",
            "0x1F",
            "7 mod 2",
            "double :: Int -> Int",
            "Peano.Z",
        ],
    );
}

#[test]
fn names_and_types() {
    check(
        "names",
        &[
            "let total xs = fodl (fun acc x -> acc + x) 0 xs",
            "let f count = conut + zebra",
            "let f n = if n == 0 then 0 else f (n - 1)",
            "let g = let f n = f n in f",
            "let even n = odd n\nlet odd n = even n",
            "import \"std/peano\" as P\nadd P.mull Q.f",
            "let x = 1\nlet x = 2",
            "let same (x, x) = true",
            "let (a, a) = (1, 1)",
            "exists x x. true",
            "letrec xs = 1 :: xs\nxs",
            "built_in_error 1",
            "data Tree = Leaf | Node(Tree, Int, Tree)\nNode(Leaf, 1)",
            "data T = A | A\ndata T = B\ndata Int = C",
            "data Box = Box(a)",
            "data A = A(B)\ndata B = B",
            "data Box(a) = Box(a)\nexists (x : Box) (y : Strng) (z : int) (w : List(Int)). true",
            "spec lenght (xs : [Int])",
            "spec abs (n : Int) where m free",
            "import \"std/paeno\"",
            "import \"no-such-file.rel\"",
        ],
    );
}

#[test]
fn warnings() {
    check(
        "warnings",
        &[
            "let f x = exists x. x == 1",
            "let f (a, b) = a where b free",
            "let f x = match x with | Branch(a) -> Branch(a) | _ -> Brnach(1) end",
            "data Colour = Green | Blue\n[Gren]",
        ],
    );
}

#[test]
fn none_and_some_are_not_taken_for_slips() {
    let beside_node = |text: &str| messages_of(&format!("data Tree = Same | Node(Tree, Tree)\n{text}"));
    assert_eq!(beside_node("[None, Some(1)]"), "");
    assert!(beside_node("None(Same, Same)").contains("did you mean `Node`?"));
}

#[test]
fn characters_from_a_word_processor() {
    check(
        "characters",
        &[
            "let s = “hello”",
            "let s = \"hello”",
            "let f x’ = 1",
            "3 − 1",
            "– a comment",
            "fun x → x",
            "1 ≤ 2",
            "id（1）",
            "let a\u{200B}b = 1",
            "1 \u{1B}[31m",
            "\t(\"日本語\", größe)",
        ],
    );
}

#[test]
fn near_habits_are_accepted_in_silence() {
    for text in [
        "let n = 3\nn -1",
        "length [1] -1",
        "let f pair = pair\nf(1, 2)",
        "let f pair n = n\nf(1, 2) 3",
        "let f a b = a\nf Leaf (1, 2)",
        "data Truth = True | False\nTrue",
        "let f x = let x = 1 in exists x. x == 1",
        "[Room1, Room2, Room2, Cat, Bat, Bat]",
        "data Way = Left | Lift\n[Left, Lift]",
        "let length xs = 0",
        "let rec = 1\nlet all as = rec",
    ] {
        assert_eq!(messages_of(text), "", "{text}");
    }
}

#[test]
fn a_message_is_short_however_long_the_line() {
    let text = format!("[{}nope, {}]", "1, ".repeat(50_000), "2, ".repeat(50_000));
    insta::assert_snapshot!("long_line", messages_of(&text), "");
    assert!(messages_of(&"x".repeat(1_000_000)).len() < 6_000);
    assert_eq!(messages_of(&"nope\n".repeat(1_000)).matches("error:").count(), 20);
}
