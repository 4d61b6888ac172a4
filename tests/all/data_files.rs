//! `import "file" as name`: tables, JSON and text, as people and spreadsheets save them.

use std::fs;

use crate::support::{Output, binary, finish, folder};

const STOCK: &str = "(item : String) (count : Int)";
const CLEAN: &str = r#"[("pen", 3), ("ink", -4)]"#;

/// Imports the file `name`, which holds `bytes`, and runs `query` on its value `it`.
fn import(name: &str, bytes: impl AsRef<[u8]>, columns: &str, query: &str) -> Output {
    let room = folder(&[("test.rel", &format!("import \"{name}\" as it {columns}\n{query}"))]);
    fs::write(room.path().join(name), bytes).unwrap();
    finish(binary().current_dir(&room).arg("test.rel"), "")
}

#[track_caller]
fn check(name: &str, bytes: impl AsRef<[u8]>, columns: &str, expected: &str) {
    let output = import(name, &bytes, columns, "it");
    assert_eq!((output.stdout.trim_end(), &*output.stderr), (expected, ""), "{}", bytes.as_ref().escape_ascii());
}

/// The messages for each file and its columns, none of which may load.
fn refusals(name: &str, cases: &[(&str, &str)]) -> String {
    let refusal = |&(text, columns): &(&str, &str)| {
        let output = import(name, text, columns, "\"ran\"");
        assert_eq!((output.status, &*output.stdout), (1, ""), "{text}");
        output.stderr
    };
    cases.iter().map(refusal).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for text in [
        "item,count\npen,3\nink,-4",
        "\u{FEFF}item,count\r\npen,3\r\nink,-4\r\n",
        "item,count\rpen,3\rink,-4\r",
        "sep=;\nitem;count\npen;3\nink;-4\n",
        "sep=|\nitem|count\npen|3\nink|-4\n",
        "item\tcount\npen\t3\nink\t−4\n",
        "\"item\";\"count\"\n\"pen\";\"3\"\n\"ink\";\"-4\"\n",
        "Stock, by item;;\n;;\n\nitem;price;count\npen;1,50;3\nink;2,00;-4\n",
        "Item\n\n ITEM , Count ,,\npen, +3 ,,\n,,,\n \nink,-4\n,,,\n,,,\n",
        ",count,note,item\n0,3,\"two\r\nlines\",pen\n1,-4,,ink,,\n",
    ] {
        check("a.csv", text, STOCK, CLEAN);
    }
    let utf16 = "\u{FEFF}item\tcount\r\npen\t3\r\nink\t-4\r\n".encode_utf16();
    check("a.txt", utf16.clone().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), STOCK, CLEAN);
    check("A.CSV", utf16.flat_map(u16::to_be_bytes).collect::<Vec<_>>(), STOCK, CLEAN);
}

#[test]
fn cells_keep_their_text() {
    let text = "a\n007\n x \n\"1,\"\"2\"\"\r\n\r\n3\"\n5\" nail\n=1+1\n";
    check("a.csv", text, "(a : String)", r#"["007", " x ", "1,\"2\"\n\n3", "5\" nail", "=1+1"]"#);
    check("a.tsv", "a\nYork, UK\n", "(a : String)", r#"["York, UK"]"#);
    check("a.csv", "a,b\n", "(a b : Int)", "[]");
}

#[test]
fn each_type_has_its_cells() {
    let (text, columns) = ("s,n,b\n,,TRUE\nx,007, \n ,123456789012345678901,False\n", "(s : Option(String))");
    let expected = r#"[(None, None, Some(true)), (Some("x"), Some(7), None), (Some(" "), Some(123456789012345678901), Some(false))]"#;
    check("a.csv", text, &format!("{columns} (n : Option(Int))\n  (b : Option(Bool))"), expected);
}

#[test]
fn a_heading_is_named_loosely_or_exactly() {
    check("a.csv", "End,\"Unit\nPrice\",Größe,a-b\n1,2,3,4", "(end unit_price GRÖßE a_b : Int)", "[(1, 2, 3, 4)]");
    check("a.csv", "id,ID, id\n1,2,3", "(\"ID\" \" id\" \"id\" : Int)", "[(2, 3, 1)]");
}

#[test]
fn a_bad_table_names_its_place() {
    insta::assert_snapshot!(refusals(
        "a.csv",
        &[
            ("Title\n\nitem,count\n\"a\nb\",1\n\"é,\"\"\",\"1,234\"\n", STOCK),
            ("item;count\npen;\n", STOCK),
            ("ok\nyes\n", "(ok : Bool)"),
            ("item,count,price\npen,3\n", STOCK),
            ("count,item\n3,pen, blue\n", STOCK),
            ("count,item\n3,\"pen\n4,ink\n", STOCK),
            ("count,item\n3,\"pen\n4,\"ink\"\n", STOCK),
            ("Title\nitem;cuont\npen;3\n", STOCK),
            ("Title;\nName;Unit price (€)\npen;3,50\nink;1,00\n", STOCK),
            ("Item,count\n", "(\"item\" : String)"),
            ("item,count,Count\n", STOCK),
            ("item,count,count\n", STOCK),
            ("\n,,\n", STOCK),
            ("Stock, 2024;;\n\nItem Code;Price (€);end\n1;1,50;x\n2;2,50;y\n", ""),
        ]
    ));
}

#[test]
fn a_bad_import_says_what_to_write() {
    let columns = ["(a : int)", "(a : [Int])", "(a : Option Int)", "(a)", "a", "(: Int)"].map(|each| ("a\n", each));
    let mut messages = refusals("a.csv", &columns);
    for name in ["a.json", "a.rel", "a.xlsx"] {
        messages += &format!("\n{}", refusals(name, &[("1", "(a : Int)")]));
    }
    let room = folder(&[("a.csv", "a\n1\n")]);
    for text in [
        "import \"std/list\" as list",
        "import \"a.csv\"",
        "import \"b.csv\" as rows (a : Int)",
        "rows\nimport \"a.csv\" as rows (a : Int)",
        "let rows = 1\nimport \"a.csv\" as rows (a : Int)",
    ] {
        messages += &format!("\n{}", finish(binary().current_dir(&room).args(["-e", text]), "").stderr);
    }
    insta::assert_snapshot!(messages + "\n" + &import("a.csv", b"a\ncaf\xE9\n", "(a : String)", "").stderr);
}

#[test]
fn json_keeps_what_was_written() {
    let text = "\u{FEFF}{\"b\": [1E5, -0.0, 1e999, -7],\r\n\"a\\u00e9\\\"]\":{}, \"b\":[true,null,[]]}\n";
    let expected = r#"Object([("b", [Decimal("1E5"), Decimal("-0.0"), Decimal("1e999"), -7]), ("aé\"]", Object([])), ("b", [true, Null, []])])"#;
    check("a.json", text, "", expected);
    check("a.json", "12", "", "12");
    check(
        "a.json",
        r#"{"$serde_json::private::RawValue": 1}"#,
        "",
        r#"Object([("$serde_json::private::RawValue", 1)])"#,
    );
}

#[test]
fn bad_json_names_its_place() {
    let texts = ["{\"é\": [1,\n  2,]}", "{'a': 1}", "[1, 2\n", "", "{}\n{}", "[0,\n \"\\ud800x\"]", "[01]"];
    insta::assert_snapshot!(refusals("a.json", &texts.map(|text| (text, ""))));
}

#[test]
fn json_nests_as_deep_as_its_limit() {
    let nested = |depth| import("a.json", "[".repeat(depth) + &"]".repeat(depth), "", "length (chars (show it))");
    assert_eq!(nested(10_000).stdout, "20000\n");
    assert!(
        nested(1_000_000).stderr.starts_with("error: this is nested more than 10000 levels deep\n --> a.json:1:10001")
    );
}

#[test]
fn a_number_has_the_limit_of_a_literal() {
    for (name, start, columns) in [("a.json", "", ""), ("a.csv", "n\n", "(n : Int)")] {
        let output = import(name, start.to_owned() + &"9".repeat(100_001), columns, "");
        assert!(output.stderr.starts_with("error: this number has more digits than the limit"), "{}", output.stderr);
    }
}

#[test]
fn data_may_be_larger_than_source_but_has_a_limit() {
    let text = "n,pad\n".to_owned() + &format!("2,{}\n", "x".repeat(400)).repeat(100_000);
    assert!(text.len() > relish::text::MOST_FILE_BYTES);
    assert_eq!(import("a.csv", text, "(n : Int)", "sum it").stdout, "200000\n");

    let room = folder(&[]);
    for (name, mib) in [("a.json", 1024), ("a.txt", 64)] {
        fs::File::create(room.path().join(name)).unwrap().set_len((mib << 20) + 1).unwrap();
        let output = finish(binary().current_dir(&room).args(["-e", &format!("import \"{name}\" as it")]), "");
        let message = format!("error: cannot read `{name}`: it is larger than the limit of {mib} MiB");
        assert!(output.stderr.starts_with(&message), "{}", output.stderr);
    }
}

#[test]
fn only_the_limit_on_memory_stops_an_import() {
    let room = folder(&[("a.csv", &("a,b\n".to_owned() + &"1,2\n".repeat(1_000_000)))]);
    let run =
        |flag| finish(binary().current_dir(&room).args([flag, "-e", "import \"a.csv\" as it (a b : Int)\n1"]), "");
    assert_eq!(run("--max-steps=10").stdout, "1\n");
    let output = run("--max-memory=16");
    assert_eq!((output.status, &*output.stdout), (3, ""));
    assert!(output.stderr.starts_with("error: the import of `it` was stopped: reached the memory limit of 16 MiB"));
}

#[test]
fn an_imported_file_brings_its_data() {
    let room =
        folder(&[("lib/a.rel", "import \"a.csv\" as rows (a : Int)\nlet total = sum rows"), ("lib/a.csv", "a\n1\n2")]);
    let output = finish(binary().current_dir(&room).args(["-e", "import \"lib/a.rel\" as A\n(A.rows, A.total)"]), "");
    assert_eq!(output.stdout, "([1, 2], 3)\n");
}
