//! A false proof is the worst bug, so proofs are tried on every mutant of some programs.

use std::sync::Arc;

use super::{are_twins, by_induction};
use crate::System;
use crate::analysis::bodies::bodies;
use crate::analysis::grading::diff::defined;
use crate::analysis::grading::harness::Harness;
use crate::analysis::grading::judge::glance;
use crate::analysis::grading::mutants::mutants;
use crate::analysis::grading::{Options, Reference, samples};
use crate::core::Input;

const WORK: u64 = 30_000;

/// The reference, and the same function written in another way.
const PAIRS: [[&str; 2]; 11] = [
    [
        "letrec f x ys = match ys with | y :: r when y < x -> y :: f x r | _ -> x :: ys end\nspec f (x : String) (ys : [String])",
        "letrec f x ys = match ys with | y :: r -> if x <= y then x :: ys else y :: f x r | [] -> [x] end",
    ],
    [
        "letrec f xs = match xs with | [] -> 0 | _ :: r -> 1 + f r end\nspec f (xs : [a])",
        "let f = foldr (fun _ n -> n + 1) 0",
    ],
    [
        "letrec f xs = match xs with | [] -> 0 | x :: r -> x + f r end\nspec f (xs : [Int])",
        "letrec fold g z l = match l with | y :: t -> g (fold g z t) y | _ -> z end\nlet f xs = fold (fun a b -> a + b) 0 xs",
    ],
    [
        "letrec f n xs = if n <= 0 then [] else match xs with | [] -> [] | x :: r -> x :: f (n - 1) r end\nspec f (n : Int) (xs : [Int])",
        "letrec go xs n = match xs with | x :: r when 0 < n -> x :: go r (n - 1) | _ -> [] end\nlet f n xs = go xs n",
    ],
    [
        "letrec f n = if n == 0 then 1 else n * f (n - 1)\nspec f (n : Int) when n >= 0",
        "letrec f n = if n < 1 then 1 else f (n - 1) * n",
    ],
    [
        "data T = L | N(T, Int, T)\nletrec f t = match t with | L -> L | N(l, x, r) -> N(f r, x, f l) end\nspec f (t : T)",
        "letrec f t = match t with | N(l, x, r) -> let a = f l in N(f r, x, a) | _ -> t end",
    ],
    [
        "letrec f k ps = match ps with | [] -> error Absent | (a, v) :: r -> if a == k then 12 / v else f k r end\nspec f (k : String) (ps : [(String, Int)])",
        "letrec f k ps = match ps with | (a, _) :: r when k != a -> f k r | (_, v) :: _ -> 12 / v end",
    ],
    [
        "letrec f p xs = match xs with | [] -> [] | x :: r -> if p x then x :: f p r else f p r end\nspec f (p : Int -> Bool) (xs : [Int])",
        "letrec f p xs = match xs with | [] -> [] | x :: r -> let rest = f p r in if not (p x) then rest else x :: rest end",
    ],
    [
        "letrec put x ys = match ys with | y :: r when y < x -> y :: put x r | _ -> x :: ys end
         letrec f xs = match xs with | [] -> [] | x :: r -> put x (f r) end\nspec f (xs : [Int])",
        "letrec add ys x = match ys with | y :: r -> if y < x then y :: add r x else x :: ys | _ -> x :: ys end
         letrec f xs = match xs with | x :: r -> add (f r) x | [] -> [] end",
    ],
    [
        "letrec g xs = match xs with | [] -> 0 | x :: r -> if x < 0 then error Low else x + g r end
         let f xs = try g xs with | _ -> -1 end\nspec f (xs : [Int])",
        "letrec g xs = match xs with | x :: r when x >= 0 -> g r + x | [] -> 0 end\nlet f xs = try g xs with | _ -> 0 - 1 end",
    ],
    [
        "letrec g cs = match cs with | [] -> \"\" | \"a\" :: r -> g r | c :: r -> cat c (g r) end\nlet f s = g (chars s)\nspec f (s : String)",
        "letrec g cs = match cs with | c :: r -> if c == \"a\" then g r else cat c (g r) | _ -> \"\" end\nlet f s = g (chars s)",
    ],
];

#[test]
fn right_programs_are_proved_and_no_wrong_mutant_of_them_is() {
    let (mut proved, mut wrong, mut unproved) = (0, 0, Vec::new());
    for [ours, theirs] in PAIRS {
        let (input, options) =
            (|text| Input::Text { name: "test", text }, Options { work: WORK, ..Options::default() });
        let reference = Reference::load(Arc::new(System), input(ours), &[], options).unwrap();
        let spec = &reference.specs[0];
        for text in [ours, theirs] {
            let (mut program, loaded) = reference.beside(input(text)).unwrap();
            let targets = [spec.target, defined(&loaded, "f").unwrap()];
            let code = bodies(&program, &loaded.items, targets[1]);
            let mutants = mutants(&mut program, &code).0;
            for mutant in [None].into_iter().chain(mutants.iter().map(Some)) {
                let mut program = program.clone();
                mutant.inspect(|mutant| mutant.apply(&mut program));
                let mut engine = reference.engine(program, &loaded.items).unwrap();
                let harness = Harness::new(&mut engine, spec, &targets, 2000);
                let is_proved = by_induction(&harness, reference.known(spec), WORK);
                unproved.extend((!is_proved && mutant.is_none()).then_some(text));
                if !is_proved && !are_twins(harness.engine, targets[0], targets[1]) {
                    wrong += 1;
                    continue;
                }
                proved += usize::from(mutant.is_some());
                let place = mutant.map(|mutant| harness.program().sources.text(mutant.span(harness.program())));
                for inputs in samples::smallest(&harness, false).0 {
                    let expected = harness.run(0, &inputs);
                    assert!(
                        !expected.is_expectable() || harness.agree(&expected, &harness.run(1, &inputs)),
                        "{text} at {place:?}"
                    );
                }
                let found =
                    reference.drawn(spec).find(&harness, 0.., &mut Vec::new(), |inputs| glance(&harness, inputs));
                assert_eq!(found.map(|found| found.call), None, "{text} at {place:?}");
            }
        }
    }
    assert_eq!(unproved, [""; 0]);
    assert!(proved > 0 && wrong >= 500, "{proved} proved, {wrong} not");
}
