//! Input built to exhaust the stack, the clock or memory.

use bumpalo::Bump;
use shellfence::internals::languages::shell::syntax::{self, ErrorKind, Grammar};
use shellfence::internals::model::limits::{COMMAND_BYTES, MEMORY_BYTES, NESTING};

fn error(source: &str, grammar: Grammar) -> Option<ErrorKind> {
    syntax::parse(&Bump::new(), source, grammar).error.map(|error| error.kind)
}

fn nest(opener: &str, closer: &str, depth: usize) -> String {
    opener.repeat(depth) + "a" + &closer.repeat(depth)
}

#[test]
fn nesting_is_followed_to_the_limit_and_no_further() {
    for (opener, closer) in [
        ("$(", ")"),
        ("\"$(", ")\""),
        ("( ", " )"),
        ("{ ", "; }"),
        ("${a:-", "}"),
        ("$((", "))"),
        ("<(", ")"),
        ("$[", "]"),
        ("if a; then ", "; fi"),
        ("f() { ", "; }"),
        ("a=($(", "))"),
    ] {
        assert_eq!(error(&nest(opener, closer, NESTING), Grammar::Bash), None, "{opener}");
        for (depth, grammar) in [(NESTING + 1, Grammar::Bash), (50_000, Grammar::Zsh)] {
            let found = error(&nest(opener, closer, depth), grammar);
            assert_eq!(found, Some(ErrorKind::TooDeep), "{opener}");
        }
    }
}

#[test]
fn depth_is_not_forgiven_where_syntax_errors_are() {
    let deep = nest("$(", ")", NESTING + 1);
    for source in [format!("`{deep}`"), format!("a <<E\n{deep}\nE")] {
        assert_eq!(error(&source, Grammar::Bash), Some(ErrorKind::TooDeep));
    }
}

#[test]
fn what_is_read_twice_does_not_multiply() {
    for (opener, closer) in
        [("(", ") "), ("$((a); ", ")"), ("${a[", "].}"), ("\"${a:-'$b'", "}\""), ("coproc $(", ")")]
    {
        assert_eq!(error(&nest(opener, closer, 4), Grammar::Bash), None);
        let found =
            error(&(opener.repeat(90) + &"a".repeat(10_000) + &closer.repeat(90)), Grammar::Bash);
        assert_eq!(found, Some(ErrorKind::TooDeep), "{opener}");
    }
}

#[test]
fn long_flat_input_is_accepted() {
    for (start, unit, end) in [
        ("", "a && ", "a"),
        ("", "a | ", "a"),
        ("", "! ", "a"),
        ("a", "\\\nb", ""),
        ("[[ ", "a || ", "a ]]"),
        ("a <<E\n", "$(fi) ${a.b} `(`\n", "E"),
        ("", "a <<E ", "\n"),
        ("a <<-E\n", "\tb\\\n", "\nE"),
    ] {
        assert_eq!(
            error(&[start, &unit.repeat(30_000), end].concat(), Grammar::Bash),
            None,
            "{unit}"
        );
    }
}

#[test]
fn a_tree_too_large_for_memory_is_refused() {
    let arena = Bump::new();
    let source = "$a".repeat(COMMAND_BYTES / 2);
    let error = syntax::parse(&arena, &source, Grammar::Bash).error;
    assert_eq!(error.map(|error| error.kind), Some(ErrorKind::TooLarge));
    assert!(arena.allocated_bytes() <= MEMORY_BYTES);
    assert_eq!(
        self::error(&"<a".repeat(COMMAND_BYTES / 2), Grammar::Bash),
        Some(ErrorKind::TooLarge)
    );
}
