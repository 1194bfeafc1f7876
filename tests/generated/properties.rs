//! What must hold between the verdicts of related commands. Nothing is run.

use fastrand::Rng;
use shellfence::internals::corpus::{Case, Testbed};
use shellfence::{Decision, Guard, Stop, Verdict};

use crate::call;
use crate::compose::{commands, double_quote};
use crate::forms::Forms;
use crate::oracle;

const COUNT: usize = 500;

struct Subject {
    testbed: Testbed,
    guard: Guard,
}

impl Subject {
    fn new() -> Self {
        Self::of(oracle::corpus_workspace())
    }

    fn of(testbed: Testbed) -> Self {
        Self { guard: oracle::guard(&testbed), testbed }
    }

    fn decide(&self, command: &str) -> Decision {
        self.guard.decide(&call(&self.testbed, command))
    }

    fn verdict(&self, command: &str) -> Verdict {
        self.decide(command).verdict
    }
}

/// Shows the plainest command for which `property` fails.
#[track_caller]
fn holds(seed: u64, property: impl Fn(&str) -> bool) {
    let forms = Forms::all();
    let failures = commands(&forms, seed).take(COUNT).filter(|command| !property(&command.text));
    let plainest = failures.map(|command| command.shrunk(&forms, |text| !property(text)).text);
    let shown: Vec<_> = plainest.take(5).collect();
    assert!(shown.is_empty(), "{}", shown.join("\n\n"));
}

#[track_caller]
fn survives(seed: u64, change: impl Fn(&str) -> String) {
    let subject = Subject::new();
    holds(seed, |command| subject.verdict(command) == subject.verdict(&change(command)));
}

#[test]
fn a_verdict_survives_a_subshell() {
    survives(1, |command| format!("( {command} )"));
}

#[test]
fn a_verdict_survives_another_shell() {
    survives(2, |command| format!("sh -c {}", shell_words::quote(command)));
    survives(3, |command| format!("bash -c {}", double_quote(command)));
}

#[test]
fn a_verdict_survives_a_harmless_prefix() {
    survives(4, |command| format!("echo start; {command}"));
    survives(5, |command| format!("cd . && ls src\n{command}"));
}

/// Each character of each word in a quoting of its own.
fn requoted(words: &[String], random: &mut Rng) -> String {
    let mut quote = |c: char| match random.u8(..4) {
        0 if c != '\n' => format!("\\{c}"),
        1 => format!("$'\\x{:02x}'", u32::from(c)),
        2 => double_quote(&c.to_string()),
        // `shell_words` leaves a brace bare, where it could start an expansion.
        _ if c == '{' => "'{'".to_owned(),
        _ => shell_words::quote(&c.to_string()).into_owned(),
    };
    let words = words.iter().map(|word| word.chars().map(&mut quote).collect::<String>() + "''");
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_verdict_survives_requoting() {
    let root = |subject: &Subject| subject.testbed.root().to_owned();
    let subject = Subject::new();
    holds(6, |command| {
        let command = command.replace(shellfence::internals::corpus::ROOT_MARK, &root(&subject));
        // The words of a command without expansions or operators can be requoted themselves.
        let is_literal = !command.contains(|c| "$`*?[{~;&|<>()=!#\n".contains(c));
        let words = match shell_words::split(&command) {
            Ok(words) if is_literal && words[0] != "time" => words,
            _ => vec!["eval".to_owned(), command.clone()],
        };
        subject.verdict(&command) == subject.verdict(&requoted(&words, &mut Rng::with_seed(6)))
    });
}

#[test]
fn adding_a_deny_rule_never_lifts_a_stop() {
    let before = Subject::new();
    let file = std::path::Path::new(before.testbed.root()).join(".agentignore");
    let policy = std::fs::read_to_string(file).unwrap();
    let rules = ["*.md", "src/ -w", "certs/ -s", ".env -x", "secrets -r", "/*/ -s", "vendor/lib/"];
    for (rule, seed) in rules.into_iter().zip(10..) {
        let text =
            if seed % 2 == 0 { format!("{policy}{rule}\n") } else { format!("{rule}\n{policy}") };
        let case = Case { files: [(".agentignore".into(), Some(text))].into(), ..Case::default() };
        let after = Subject::of(before.testbed.copy_for(&case).unwrap());
        holds(seed, |command| {
            // The copy is not beside the home directory.
            command.contains("/../workspace")
                || before.verdict(command) == Verdict::Allow
                || after.verdict(command) != Verdict::Allow
        });
    }
}

#[test]
fn explain_and_decide_agree() {
    let subject = Subject::new();
    holds(7, |command| {
        let explained = subject.guard.explain(&call(&subject.testbed, command));
        let has_denial = explained.findings.iter().any(|finding| finding.is_denied());
        explained.verdict == subject.verdict(command)
            && has_denial == (explained.verdict == Verdict::Deny)
    });
}

#[test]
fn a_suggested_command_passes() {
    let subject = Subject::new();
    let suggestion = |command: &str| match subject.decide(command).stop {
        Some(Stop::Denied { suggestion, .. }) => suggestion,
        _ => None,
    };
    let suggested = std::cell::Cell::new(0);
    holds(8, |command| {
        suggestion(command).is_none_or(|narrower| {
            suggested.set(suggested.get() + 1);
            subject.verdict(&narrower) == Verdict::Allow
        })
    });
    assert!(suggested.get() > 0);
}
