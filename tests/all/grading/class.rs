//! A made-up class: submissions for `examples/assignments/lists.rel`, right, wrong, broken, looping and huge.
//! The benchmark grades it too.

use std::path::Path;

/// For each function, some attempts and the verdict that each must get. `undecided` stands for `equivalent` too.
#[rustfmt::skip]
const ATTEMPTS: [&[(&str, &str)]; 5] = [
    &[
        ("undecided", "letrec total xs = match xs with | [] -> 0 | x :: r -> total r + x end"),
        ("undecided", "let total xs = foldl (fun a x -> a + x) 0 xs"),
        ("undecided", "let total = sum"),
        ("differs", "letrec total xs = match xs with | [x] -> x | x :: r -> x + total r end"),
        ("differs", "letrec total xs = match xs with | [] -> 0 | MAGIC :: r -> total r | x :: r -> x + total r end"),
        ("differs", "letrec total xs = match xs with | [] -> 0 | x :: _ -> x + total xs end"),
        ("undecided", "letrec go a xs = match xs with | [] -> a | x :: r -> go (a + x) r end\nlet total xs = go 0 xs"),
    ],
    &[
        ("undecided", "let first xs = head xs"),
        ("undecided", "let first xs = match xs with | x :: _ -> x end"),
        ("differs", "let first xs = one_of xs"),
    ],
    &[
        ("undecided", "let join xs ys = xs ++ ys"),
        ("undecided", "let join xs ys = foldr (fun x r -> x :: r) ys xs"),
        ("differs", "letrec join xs ys = match xs with | [] -> ys | x :: r -> join r (x :: ys) end"),
        ("undecided", "let join xs ys = concat [xs, ys]"),
        ("differs", "let join xs ys = if ys == [] then xs else xs + ys"),
    ],
    &[
        ("undecided", "let keep n xs = take n xs"),
        ("undecided", "letrec keep n xs = if n < 1 || xs == [] then [] else head xs :: keep (n - 1) (tail xs)"),
        ("differs", "letrec keep n xs = if n == 0 || xs == [] then [] else head xs :: keep (n - 1) (tail xs)"),
        ("undecided", "letrec keep n xs = match xs with | x :: r when 0 < n -> x :: keep (n - 1) r | _ -> [] end"),
    ],
    &[
        ("undecided", "let skip n xs = drop n xs"),
        ("undecided", "letrec skip n xs = if n > 0 && xs != [] then skip (n - 1) (tail xs) else xs"),
        ("differs", "letrec grow xs = grow (xs ++ xs)\nlet skip n xs = if n == MAGIC then grow [n] else drop n xs"),
        ("missing", ""),
        ("undecided", "letrec skip n xs = match xs with | _ :: r when n >= 1 -> skip (n - 1) r | _ -> xs end"),
        ("undecided", "let skip = drop"),
        ("differs", "letrec skip n xs = if n > 0 then skip (n - 1) (tail xs) else xs"),
        ("undecided", "let skip n xs = drop (max n 0) xs"),
        ("undecided", "let skip n xs = if n <= 0 then xs else drop n xs"),
    ],
];

/// Writes `count` submissions into `folder`. Returns their verdicts, in the order of the files and the functions.
pub fn write(folder: &Path, count: usize) -> std::io::Result<Vec<&'static str>> {
    let mut verdicts = Vec::new();
    for student in 0..count {
        let mut attempts = ATTEMPTS.map(|attempts| attempts[student % attempts.len()]);
        let mut text = attempts.map(|(_, source)| source).join("\n").replace("MAGIC", &(1000 + student).to_string());
        let breakage = match student % 20 {
            5 => "\nlet late xs = match xs with | [] -> 0",
            11 => "\nletrec spin n = spin (n + 1)\nlet scratch = spin 0",
            _ => "",
        };
        if !breakage.is_empty() {
            attempts = [("broken", ""); 5];
        } else if student % 50 == 7 {
            text.extend((0..2000).map(|helper| format!("\nlet helper{helper} xs = {helper} :: xs")));
        }
        std::fs::write(folder.join(format!("student-{student:03}.rel")), text + breakage)?;
        verdicts.extend(attempts.map(|(verdict, _)| verdict));
    }
    Ok(verdicts)
}

/// The verdicts in the output of `diff --json`, as `write` gives them.
pub fn verdicts(output: &str) -> Vec<String> {
    let verdict =
        |line: &str| Some(serde_json::from_str::<serde_json::Value>(line).ok()?["verdict"].as_str()?.to_owned());
    output.lines().map(|line| verdict(line).unwrap_or_default().replace("equivalent", "undecided")).collect()
}
