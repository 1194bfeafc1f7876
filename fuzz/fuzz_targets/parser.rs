//! Any text, in each shell grammar: the parser ends, and every position that it gives is real.

#![no_main]

use bumpalo::Bump;
use shellfence::internals::languages::shell::syntax::{self, Grammar};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let arena = Bump::new();
    for grammar in [Grammar::Bash, Grammar::Zsh] {
        let script = syntax::parse(&arena, &text, grammar);
        if let Some(error) = script.error {
            assert!(text.is_char_boundary(error.offset), "{error:?}");
            assert!(text.is_char_boundary(error.unparsed_from), "{error:?}");
        }
        for command in script.statements.iter().flat_map(|statement| statement.first.commands) {
            assert!(text.get(command.span.range()).is_some(), "{:?}", command.span);
        }
    }
    syntax::parse_expansions(&arena, &text);
});
