//! The build refuses a table with a mistake in it, and says where.

use crate::{emit, inherit, source};

/// Compiles `lines`, which start at line 3 inside the entry `[a]`.
fn compile(lines: &str) -> Result<String, String> {
    let table = format!("[a]\nexamples = {{ a = \"\" }}\n{lines}");
    emit::tables(&inherit::resolve(&source::parse("t.toml", &table)?)?).map(|(tables, _)| tables)
}

#[test]
fn mistakes_are_named_with_their_line() {
    assert!(compile("flags = '-i'\nwhen = [{ option = '-i', operands = 'edit...' }]").is_ok());
    for (lines, message) in [
        ("wrte = '-o'", "t.toml:3: unknown key or role `wrte`"),
        ("operands = 'read reed'", "t.toml:3: unknown key or role `reed`"),
        ("operands = 'read... write...'", "t.toml:3: only one role"),
        ("operands = 'command read'", "t.toml:3: the command must come last"),
        ("operands = 'read(@)'", "t.toml:3: `(@)` needs a `{}`"),
        ("operands = 'read[x]'", "t.toml:3: unknown list `[x]`"),
        ("operands = 1", "t.toml:3: expected a string"),
        ("style = 'gnu'", "t.toml:3: unknown style `gnu`"),
        ("flags = 'o'", "t.toml:3: `o` is not an option"),
        ("read = '-o'\nwrite = '--out|-o'", "t.toml:4: `-o` is listed twice"),
        ("\nwhen = [{ option = '-i' }]", "t.toml:4: `a` lists no option `-i`"),
        ("when = [{ operands = 'read' }]", "t.toml:3: a condition needs"),
        ("like = 'b'", "t.toml:1: there is no `b` to be like"),
        ("like = 'a'", "t.toml:1: `like` goes round in a circle"),
        ("[b]\noperands = 'read'", "t.toml:3: `b` has no example"),
        (
            "[b]\naliases = 'a'\nexamples = { b = '' }",
            "t.toml:3: `a` is already defined at t.toml:1",
        ),
        ("flags = ", "t.toml:3: "),
    ] {
        let error = compile(lines).unwrap_err();
        assert!(error.starts_with(message), "{lines}: {error}");
    }
}
