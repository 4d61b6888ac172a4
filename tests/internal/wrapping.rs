//! Where the terminal breaks a long answer.

use super::wrap;

#[test]
fn breaks_between_items_and_never_in_a_string() {
    assert_eq!(wrap("x = [10, 20, 30], y = 4", 12), "x = [10, 20,\n  30], y = 4");
    assert_eq!(wrap(r#"["a, \", b", "c"]"#, 6), "[\"a, \\\", b\",\n  \"c\"]");
    assert_eq!(wrap("x = _0 where _0 != 1", 15), "x = _0\n  where _0 != 1");
    assert_eq!(wrap("[\"漢字\", \"漢字\"]", 14), "[\"漢字\",\n  \"漢字\"]");
}
