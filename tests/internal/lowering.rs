//! How text is read: each program beside its core form, written with every group in parentheses.

use crate::core::*;
use crate::syntax::{DiagnosticKind, TokenKind, is_unfinished, tokens};

fn loaded(text: &str) -> (Program, Loaded) {
    let (mut program, scope) = prelude();
    let loaded = load(&crate::System, &mut program, &scope, Input::Text { name: "test.rel", text });
    (program, loaded.unwrap_or_else(|error| panic!("{text}\n{error}")))
}

struct Printer<'a>(&'a Program);

impl Printer<'_> {
    fn names(&self, locals: impl IntoIterator<Item = LocalId>) -> String {
        locals.into_iter().map(|local| self.0[local].name.as_str()).collect::<Vec<_>>().join(" ")
    }

    fn construct(&self, ctor: CtorId, fields: Vec<String>) -> String {
        let name = &self.0.ctors[ctor].name;
        if fields.is_empty() && !name.is_empty() { name.to_string() } else { format!("{name}({})", fields.join(", ")) }
    }

    fn literal(&self, literal: &Literal) -> String {
        match literal {
            Literal::Int(value) => value.to_string(),
            Literal::Str(text) => format!("{text:?}"),
        }
    }

    fn pattern(&self, id: PatternId) -> String {
        match &self.0[id].kind {
            PatternKind::Any => "_".into(),
            PatternKind::Bind(local) => self.names([*local]),
            PatternKind::Literal(literal) => self.literal(literal),
            PatternKind::Construct(ctor, parts) => {
                self.construct(*ctor, parts.iter().map(|&part| self.pattern(part)).collect())
            }
        }
    }

    fn expr(&self, id: ExprId) -> String {
        let parts: Vec<_> = self.0.parts(id).into_iter().map(|part| self.expr(part)).collect();
        let unknowns = |unknowns: &[Unknown]| self.names(unknowns.iter().map(|unknown| unknown.local));
        let arms = |arms: &[Arm]| arms.iter().map(|arm| self.pattern(arm.pattern)).collect::<Vec<_>>().join(" | ");
        let head = match &self.0[id].kind {
            ExprKind::Literal(literal) => return self.literal(literal),
            ExprKind::Local(local) => return self.names([*local]),
            ExprKind::Constant(constant) => return self.0[*constant].name.clone(),
            ExprKind::Function(function) => match &self.0[*function] {
                Function { name: Some(name), .. } => return name.clone(),
                Function { params, body, .. } => format!("fun[{}] {}", self.names(params.clone()), self.expr(*body)),
            },
            ExprKind::Fresh => return "_".into(),
            ExprKind::Wildcard => return "*".into(),
            ExprKind::Construct(ctor, _) => return self.construct(*ctor, parts),
            ExprKind::Apply(..) => return format!("({})", parts.join(" ")),
            ExprKind::Primitive(Primitive::Arithmetic(operator), _) => format!("{operator:?}"),
            ExprKind::Primitive(Primitive::Order(operator), _) => format!("{operator:?}"),
            ExprKind::Primitive(primitive, _) => format!("{primitive:?}"),
            ExprKind::Let { local, .. } => format!("let[{}]", self.names([*local])),
            ExprKind::If { written, .. } => format!("{written:?}"),
            ExprKind::Match { arms: all, .. } => format!("match[{}]", arms(all)),
            ExprKind::Try { arms: all, .. } => format!("try[{}]", arms(all)),
            ExprKind::Free { unknowns: all, .. } => format!("free[{}]", unknowns(all)),
            ExprKind::Exists { unknowns: all, .. } => format!("exists[{}]", unknowns(all)),
            ExprKind::Either(_) => "either".into(),
            ExprKind::Grab { query, .. } => format!("grab {}", self.form(query)),
        };
        format!("({})", [vec![head], parts].concat().join(" "))
    }

    fn form(&self, query: &Query) -> String {
        format!("{:?}[{}]", query.form, self.names(query.reported.clone()))
    }

    fn item(&self, item: &Item) -> String {
        match &item.kind {
            ItemKind::Define(Definition { constants, value }) => {
                let names: Vec<_> = constants.iter().map(|&id| self.0[id].name.as_str()).collect();
                format!("{} = {}", names.join(" "), self.expr(*value))
            }
            ItemKind::Import(constant, _) => format!("import {}", self.0[*constant].name),
            ItemKind::Assert(goal) => format!("assert {}", self.expr(*goal)),
            ItemKind::Ask { count: Count::Bare, query } => self.expr(query.body),
            ItemKind::Ask { count, query } => {
                let count = if let Count::First(count) = count { self.expr(*count) } else { "all".into() };
                format!("{count} {} {}", self.form(query), self.expr(query.body))
            }
        }
    }
}

/// Checks the items of each program, which are divided by `; `.
#[track_caller]
fn check(table: &[(&str, &str)]) {
    for (text, expected) in table {
        let (program, loaded) = loaded(text);
        let items: Vec<_> = loaded.items.iter().map(|item| Printer(&program).item(item)).collect();
        assert_eq!(items.join("; "), *expected, "{text}");
    }
}

#[test]
fn operators_group_by_precedence() {
    check(&[
        ("1 - 2 - 3 * 4 % 5", "(Subtract (Subtract 1 2) (Remainder (Multiply 3 4) 5))"),
        ("1 + 2 :: [] ++ 3 :: 4", "::((Add 1 2), (append [] ::(3, 4)))"),
        ("1 && 2 && 3 || 4 < 5", "(Or (And 1 (And 2 3 false) false) true (Less 4 5))"),
        ("- id 1 * -2", "(Multiply (Subtract 0 (id 1)) -2)"),
        ("1--2\n  <-3", "(Less 1 -3)"),
        ("1 + if 2 then 3 else 4 + 5", "(Add 1 (If 2 3 (Add 4 5)))"),
        ("1 == let x = 2 in x == 3", "(Equal 1 (let[x] 2 (Equal x 3)))"),
        ("true && exists x. x || x", "(And true (exists[x] (Or x true x)) false)"),
        ("grab 1 2 == 3", "(Equal (grab Results[] 1 2) 3)"),
    ]);
}

#[test]
fn where_covers_the_innermost_body() {
    check(&[
        ("let y = 1 in x where x free", "all Where[x] (let[y] 1 x)"),
        ("let y = x where x free in y", "(let[y] (free[x] x) y)"),
        ("fun y -> x where x free", "(fun[y] (free[x] x))"),
        ("match 1 with 1 -> x where x free | _ -> 2 end", "(match[1 | _] 1 (free[x] x) 2)"),
        ("either x where x free | true end", "(either (free[x] x) true)"),
    ]);
}

#[test]
fn column_zero_starts_an_item_only_after_a_whole_one() {
    check(&[
        ("id\n1", "id; 1"),
        ("id\n-- note\n\n 1", "(id 1)"),
        ("1\n- 2", "1; -2"),
        ("1\n+ 2\n== 3", "(Equal (Add 1 2) 3)"),
        ("1 +\n2", "(Add 1 2)"),
        ("(id\n1\n- 2)", "(Subtract (id 1) 2)"),
        ("if id\n1 then id\n2 else id\n3", "(If (id 1) (id 2) id); 3"),
        ("let x = 1\nin x", "(let[x] 1 x)"),
        ("let x = let y = id\n1 in y\nx", "x = (let[y] (id 1) y); x"),
        ("grab\n1\n2\n3", "1 Results[] 2; 3"),
        ("x\nwhere x free\n(1)", "all Where[x] x; 1"),
        ("spec id (x : Int)\n(1, 2)", "(1, 2)"),
        ("let a = 1 let b = 2 assert a", "a = 1; b = 2; assert a"),
        ("#!/usr/bin/env relish\n  1 -- no last line break", "1"),
        ("-- only a comment", ""),
    ]);
}

#[test]
fn queries_take_their_form() {
    check(&[
        ("exists x _y. (exists z. x)", "all Exists[x z] x"),
        ("grab (1 + 1) (x where x, (y z : Int) free)", "(Add 1 1) Where[x y z] x"),
        ("(grab all (exists x y. x))", "(grab Exists[x y] x)"),
        ("id (grab all (x where x free))", "(id (grab Results[] (free[x] x)))"),
    ]);
}

#[test]
fn sugar_becomes_core() {
    check(&[
        ("[_] != S(_ :: (_, id _))", "(NotEqual ::(*, []) S(::(*, (*, (free[_] (id _))))))"),
        ("[_] ++ _ == 1", "(Equal (append ::(_, []) _) 1)"),
        ("not (cat 1 2) || cat 1", "(Or (Not (Cat 1 2) false true) true (cat 1))"),
        ("let not x = x\nlet error v = v\nnot (error 1)", "(not (error 1))"),
        ("fun a (b, -1) _ -> b", "(fun[a _ _] (match[(b, -1)] _ b))"),
        ("let [a, b,] = 1 in a", "(match[::(a, ::(b, []))] 1 a)"),
        ("let a :: b = 1\nlet S(c) = 2", "a b = (match[::(a, b)] 1 (a, b)); c = (match[S(c)] 2 c)"),
        ("let f = fun x -> x\nlet rec g x = g x\nlet h x = x in h f", "(h f)"),
        ("try 1 with | E(e) when e -> 2 end", "(try[E(e)] 1 e 2)"),
        ("(\"\\u{e9}\\t\\\\\\\"--\", 18_446_744_073_709_551_616)", "(\"é\\t\\\\\\\"--\", 18446744073709551616)"),
        (
            "let größe' = Ärger in let 数 = 1 in iffy where iffy free",
            "all Where[iffy] (let[größe'] Ärger (let[数] 1 iffy))",
        ),
    ]);
}

#[test]
fn functions_capture_what_the_functions_they_mention_need() {
    let (program, _) = loaded(
        "let outer a b c =
           letrec even n = odd (fun m -> m + n + a) and odd k = even (b + k) and alone j = j in
           let user z = alone z + c in
           even",
    );
    let captures = |name: Option<&str>| {
        let function = program.functions.iter().rfind(|function| function.name.as_deref() == name).unwrap();
        let mut locals = function.captures.clone();
        locals.sort();
        Printer(&program).names(locals)
    };
    let names = [Some("outer"), Some("even"), Some("odd"), Some("alone"), Some("user"), None];
    assert_eq!(names.map(captures), ["", "a b", "a b", "", "c", "a n"]);
}

#[test]
fn every_expression_has_one_place_and_every_variable_a_binder() {
    let (program, _) = prelude();
    let mut uses = vec![0; program.exprs.len()];
    for function in &program.functions {
        program.descendants(function.body).for_each(|expr| uses[expr.0 as usize] += 1);
        let is_bound = |local: &LocalId| function.params.contains(local) || function.captures.contains(local);
        assert!(program.free_locals([function.body]).iter().all(is_bound), "{:?}", function.name);
    }
    assert!(uses.iter().all(|&count| count == 1));
}

#[test]
fn the_comment_directly_above_is_the_documentation() {
    let (program, _) =
        loaded("-- Apart.\n\n-- One.\n--  Two.\nletrec f x = 1 -- Beside.\nand g x = 1\n-- H.\nand h x = 1");
    let docs: Vec<_> = program.functions.iter().rev().take(3).map(|function| function.doc.as_deref()).collect();
    assert_eq!(docs, [Some("H."), None, Some("One.\n Two.")]);
}

#[test]
fn unfinished_text_is_told_from_wrong_text() {
    for text in
        ["let x =", "let f x", "[1,\n", "match 1 with | 1 -> 2 -- c", "1 +", "if a then b", "grab 1", "data T ="]
    {
        assert!(is_unfinished(text), "{text}");
    }
    for text in ["", "-- c", "let x = 1", "nope", "1 + )", "\"open", "(1 = ", "data T = A"] {
        assert!(!is_unfinished(text), "{text}");
    }
}

#[test]
fn any_text_has_tokens() {
    use TokenKind::*;
    let text = "let é = S(12) -- c\n→ <= \"open";
    let found: Vec<_> = tokens(text).into_iter().map(|(range, kind)| (&text[range], kind)).collect();
    let first = [("let", Keyword), ("é", Name), ("=", Operator), ("S", Constructor), ("(", Bracket), ("12", Number)];
    let rest = [(")", Bracket), ("-- c", Comment), ("→", Operator), ("<=", Operator), ("\"open", Text)];
    assert_eq!(found, [&first[..], &rest[..]].concat());
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        cases: 3_000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    /// A program with a few words changed either loads, or gets a message with a place and a hint.
    #[test]
    fn damaged_programs_get_a_message(edits in proptest::collection::vec((0..1_000_usize, 0..1_000_usize), 1..4)) {
        static START: std::sync::LazyLock<(Program, Scope)> = std::sync::LazyLock::new(prelude);
        let sound = "data T(a) = A | B( a , [ Int ] ) \nletrec f x ( y , _ ) = match x with | B( p , q :: _ ) \
                     when p > - 1 -> f q y | _ -> \"é\" end and g = fun z -> let w = z in if w then A else u \
                     where u free \nspec f ( x : T(Int) ) when true \
                     \ngrab all ( exists v . either v == [ 1 ] | try v with e -> e end end )";
        static IS_SOUND: std::sync::Once = std::sync::Once::new();
        IS_SOUND.call_once(|| drop(loaded(sound)));
        let mut words: Vec<_> = sound.split(' ').collect();
        let spare = [&words[..], &["", "", "", "\n", "\"", "\\", "→", "import", "assert", "--", "\"\\u{"]].concat();
        for (place, word) in edits {
            let place = place % words.len();
            words[place] = spare[word % spare.len()];
        }
        let (text, mut program) = (words.join(" "), START.0.clone());
        if let Err(LoadError::Invalid(errors)) = load(&crate::System, &mut program, &START.1, Input::Text { name: "t", text: &text }) {
            for error in errors {
                assert!(error.hint.is_some() && error.render(&program.sources, false).contains("--> t:"), "{text}");
            }
        }
    }
}

#[test]
fn a_failed_load_leaves_no_code_and_a_later_one_may_hide_names() {
    let (mut program, scope) = prelude();
    let functions = program.functions.len();
    let failed = load(&crate::System, &mut program, &scope, Input::Text { name: "1", text: "let f x = nope" });
    assert!(matches!(failed, Err(LoadError::Invalid(errors)) if errors[0].kind == DiagnosticKind::Undefined));
    assert_eq!(program.functions.len(), functions);

    let first =
        load(&crate::System, &mut program, &scope, Input::Text { name: "2", text: "data T = A(Int)\nlet f x = 1" })
            .unwrap();
    let text = "data T = B\nlet f x = A\nlet id x = x";
    let mut second = load(&crate::System, &mut program, &first.scope, Input::Text { name: "3", text }).unwrap().scope;
    assert_ne!(second.lookup("f"), first.scope.lookup("f"));
    for name in ["f", "id"] {
        second.revert(name, &first.scope);
        assert_eq!(second.lookup(name), first.scope.lookup(name));
    }
}
