//! Code given to sed, awk, sqlite3 and the scripting languages.

mod awk;
#[path = "../common/mod.rs"]
mod common;
mod imports;
mod javascript;
mod perl;
mod php;
mod python;
mod robustness;
mod ruby;
mod secrets;
mod sed;
mod sqlite;

use common::Sample;
use shellfence::{Dialect, Verdict};

/// The start of a command whose last word is code.
struct Interpreter(&'static str);

impl Interpreter {
    fn command(&self, code: &str) -> String {
        format!("{} {}", self.0, shell_words::quote(code))
    }

    #[track_caller]
    fn expect(&self, verdict: Verdict, snippets: &[&str]) {
        let commands: Vec<_> = snippets.iter().map(|code| self.command(code)).collect();
        Sample::new().expect(
            Dialect::Bash,
            verdict,
            &commands.iter().map(String::as_str).collect::<Vec<_>>(),
        );
    }

    #[track_caller]
    fn denies(&self, snippets: &[&str]) {
        self.expect(Verdict::Deny, snippets);
    }

    #[track_caller]
    fn allows(&self, snippets: &[&str]) {
        self.expect(Verdict::Allow, snippets);
    }

    #[track_caller]
    fn cannot_resolve(&self, snippets: &[&str]) {
        self.expect(Verdict::Unresolved, snippets);
    }
}
