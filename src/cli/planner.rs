//! Showing the changes that `init` and `uninstall` plan, and asking for consent.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use dialoguer::console::{Key, Term};
use similar::{ChangeTag, TextDiff};

use super::style::{DIM, FAILED, HEADING, PASSED};
use crate::guard::printable;
use crate::setup::hooks::Change;
use crate::setup::hooks::change::lossy_text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    Given,
    Ask,
    /// There is no terminal to ask on, so changes are only shown.
    Lacking,
}

/// Shows changes, and gathers those that the user accepts.
pub struct Planner {
    pub consent: Consent,
    /// Whether anything has been shown.
    pub had_changes: bool,
    pub accepted: Vec<Change>,
}

impl Planner {
    pub fn new(yes: bool, without_terminal: Consent) -> Self {
        let consent = match yes {
            true => Consent::Given,
            false if io::stdin().is_terminal() && io::stderr().is_terminal() => Consent::Ask,
            false => without_terminal,
        };
        Self { consent, had_changes: false, accepted: Vec::new() }
    }

    /// Returns whether things will be as `changes` would have them.
    pub fn offer(&mut self, question: &str, changes: &[Change]) -> anyhow::Result<bool> {
        if changes.is_empty() {
            return Ok(true);
        }
        self.had_changes = true;
        changes.iter().try_for_each(Self::show)?;
        let accepted = match self.consent {
            Consent::Ask => {
                dialoguer::Confirm::new().with_prompt(question).default(true).interact()?
            }
            consent => consent == Consent::Given,
        };
        if accepted {
            changes.iter().for_each(|change| self.accept(change.clone()));
        }
        Ok(accepted)
    }

    /// As [`Self::offer`], for changes whose text is of little interest. Someone who is being asked
    /// sees only the files' names, until they ask for more.
    pub fn offer_briefly(&mut self, question: &str, changes: &[Change]) -> anyhow::Result<bool> {
        if self.consent != Consent::Ask || changes.is_empty() {
            return self.offer(question, changes);
        }
        self.had_changes = true;
        for change in changes {
            say(format_args!("  {} {}", verb(change), shown(change.path())))?;
        }
        let terminal = Term::stderr();
        terminal.write_str(&format!("{question} [Y/n, or d for the diff] "))?;
        let answer = loop {
            match terminal.read_key()? {
                Key::Enter | Key::Char('y' | 'Y') => break "yes",
                Key::Char('n' | 'N') => break "no",
                Key::Char('d' | 'D') => {
                    terminal.write_line("")?;
                    return self.offer(question, changes);
                }
                _ => {}
            }
        };
        terminal.write_line(answer)?;
        let accepted = answer == "yes";
        changes.iter().filter(|_| accepted).for_each(|change| self.accept(change.clone()));
        Ok(accepted)
    }

    /// Has the user tick items, each of which starts as given. `None` if there is no one to ask.
    pub fn select(
        &self,
        question: &str,
        items: Vec<(String, bool)>,
    ) -> anyhow::Result<Option<Vec<bool>>> {
        if self.consent != Consent::Ask || items.is_empty() {
            return Ok(None);
        }
        say(format_args!(
            "{HEADING}{question}{HEADING:#}\n{DIM}Arrows move, Space ticks, Enter goes on{DIM:#}"
        ))?;
        let shown = items.iter().map(|(label, is_ticked)| (printable(label), *is_ticked));
        let ticked = dialoguer::MultiSelect::new().items_checked(shown).clear(false).interact()?;
        Ok(Some((0..items.len()).map(|at| ticked.contains(&at)).collect()))
    }

    /// A second write to a file takes the place of the first.
    fn accept(&mut self, change: Change) {
        let earlier = self.accepted.last_mut().filter(|earlier| earlier.path() == change.path());
        match (earlier, change) {
            (Some(Change::Write { after, .. }), Change::Write { after: last, .. }) => {
                *after = last;
            }
            (_, change) => self.accepted.push(change),
        }
    }

    fn show(change: &Change) -> io::Result<()> {
        say(format_args!("{HEADING}{} {}{HEADING:#}", verb(change), shown(change.path())))?;
        match change {
            Change::Remove { .. } => Ok(()),
            Change::Rename { to, .. }
            | Change::Copy { to, .. }
            | Change::Link { target: to, .. } => say(format_args!("  to {}", shown(to))),
            Change::Write { after, executable: true, .. } if !after.starts_with(b"#!") => say(
                format_args!("  {DIM}a copy of this binary, whose own folder may not last{DIM:#}"),
            ),
            Change::Write { path, executable, .. }
                if *executable || path.extension().is_some_and(|it| it == "ps1" || it == "js") =>
            {
                say(format_args!("  {DIM}a script that runs shellfence{DIM:#}"))
            }
            Change::Write { before, after, .. } => {
                show_lines(before.as_deref().unwrap_or_default(), &lossy_text(after))
            }
        }
    }
}

fn verb(change: &Change) -> &'static str {
    match change {
        Change::Write { before: None, .. } => "Create",
        Change::Write { .. } => "Change",
        Change::Link { .. } => "Link",
        Change::Remove { .. } => "Remove",
        Change::Rename { .. } => "Move",
        Change::Copy { .. } => "Copy",
    }
}

/// Only the lines that change, since settings may hold tokens.
fn show_lines(before: &str, after: &str) -> io::Result<()> {
    let diff = TextDiff::from_lines(before, after);
    diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal).try_for_each(|line| {
        let style = if line.tag() == ChangeTag::Insert { PASSED } else { FAILED };
        let text = line.value().trim_end().replace('\t', "  ");
        say(format_args!("  {style}{} {}{style:#}", line.tag(), printable(&text)))
    })
}

pub fn shown(file: &Path) -> String {
    printable(&file.to_string_lossy()).into_owned()
}

pub fn say(line: impl std::fmt::Display) -> io::Result<()> {
    writeln!(anstream::stdout(), "{line}")
}
