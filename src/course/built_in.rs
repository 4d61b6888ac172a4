//! The exercises that are built into the binary.
//!
//! Invariant: learners' folders hold these names, so an exercise may be renumbered but never renamed or removed, and what
//! it asks for never changes.

macro_rules! exercises {
    ($($id:literal,)*) => {
        &[$(($id, include_str!(concat!("../../course/", $id, ".rel"))),)*]
    };
}

/// Each file of `course/`: its name and its text.
pub(super) const EXERCISES: &[(&str, &str)] = exercises![
    "01-values",
    "02-functions",
    "03-conditions",
    "04-tuples",
    "05-matching",
    "06-lists",
    "07-recursion",
    "08-guards",
    "09-trees",
    "10-unknowns",
    "11-shapes",
    "12-conjunction",
    "13-backwards",
    "14-prefix",
    "15-neighbours",
    "16-numerals",
    "17-grab",
    "18-either",
    "19-grandparent",
    "20-ancestor",
    "21-overlap",
    "22-pick",
    "23-permutations",
    "24-siblings",
    "25-remove",
    "26-different",
    "27-colouring",
    "28-fairness",
    "29-accumulator",
    "30-factors",
    "31-routes",
    "32-negation",
    "33-waiting",
    "34-for-all",
    "35-game",
    "36-integers",
    "37-triangles",
    "38-cryptarithm",
    "39-queens",
    "40-types",
    "41-enumerate",
    "42-counterexample",
    "43-type-checker",
    "44-inference",
    "45-inhabitants",
    "46-calculator",
    "47-synthesis",
    "48-closures",
    "49-quotation",
    "50-quine",
    "51-twines",
    "52-cycles",
    "53-once",
    "54-left-recursion",
    "55-schedule",
];
