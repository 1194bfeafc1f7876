//! `shellfence init` and `shellfence uninstall`.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::ensure;
use similar::{ChangeTag, TextDiff};

use super::style::{DIM, FAILED, HEADING, PASSED, WARNING};
use crate::guard::printable;
use crate::hosts::install::change::read;
use crate::hosts::install::{Change, Installation};
use crate::hosts::{HOOK_FILES, Host};
use crate::policy::{self, POLICY_NAMES, Policies, PolicyError, Site, rgignore};
use crate::workspace::{git, path};

pub(super) const RGIGNORE: &str = ".rgignore";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A host to act on; may be repeated [default: each one that is found]
    #[arg(long = "host", value_name = "NAME", value_delimiter = ',')]
    hosts: Vec<Host>,
    /// Act on the user's own settings, which apply in every project
    #[arg(long)]
    global: bool,
    /// Make every change without asking
    #[arg(short, long)]
    yes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Consent {
    Given,
    Ask,
    /// There is no terminal to ask on, so changes are only shown.
    Lacking,
}

/// Shows changes, and makes those that the user accepts.
struct Planner<'i> {
    installation: &'i Installation,
    consent: Consent,
    /// Whether anything has been shown.
    had_changes: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let installation = Installation::here(args.global)?;
    let hosts = chosen(&args, |host| installation.detects(host));
    let names = Host::ALL.map(Host::name).join(", ");
    ensure!(!hosts.is_empty(), "found no coding agent here; name one with --host: {names}");
    // Whatever cannot be read is refused before anything changes.
    let hooks =
        hosts.iter().map(|&host| installation.register(host)).collect::<Result<Vec<_>, _>>()?;
    let policy = if args.global { None } else { policy_change(&installation)? };

    let mut planner = Planner::new(&installation, args.yes, Consent::Lacking);
    let question = format!("Register the hook with {}?", list(&hosts));
    let registered = planner.offer(&question, &hooks.concat())?;
    if !registered && planner.consent == Consent::Ask {
        return Ok(ExitCode::FAILURE);
    }
    if let Some((question, change)) = policy {
        planner.offer(question, &[change])?;
    }
    if !args.global {
        let question = "Have searches that are built on ripgrep skip protected files?";
        planner.offer(question, mirror_change(&installation)?.as_slice())?;
    }
    if planner.consent == Consent::Lacking && planner.had_changes {
        say("Nothing was changed. Run again with --yes to accept.")?;
        return Ok(ExitCode::FAILURE);
    }
    report(&installation, &hosts, planner.had_changes)
}

pub fn uninstall(args: Args) -> anyhow::Result<ExitCode> {
    let installation = Installation::here(args.global)?;
    let mut hosts = chosen(&args, |_| true);
    hosts.retain(|&host| installation.is_registered(host));
    let mut changes = hosts
        .iter()
        .map(|&host| installation.unregister(host))
        .collect::<Result<Vec<_>, _>>()?
        .concat();
    let stays = |host: &Host| !hosts.contains(host) && installation.is_registered(*host);
    let file = installation.base.join(RGIGNORE);
    if !args.global
        && !Host::ALL.iter().any(stays)
        && !file.is_symlink()
        && let Some(before) = read(&file)?.filter(|text| rgignore::has_block(text))
    {
        let after = Some(rgignore::without_block(&before)).filter(|text| !text.is_empty());
        changes.extend(Change::between(file, Some(before), after));
    }
    if changes.is_empty() {
        let hint = if args.global { "" } else { " For the user's own settings, add --global." };
        say(format_args!("Nothing to remove in {}.{hint}", shown(&installation.base)))?;
    } else if Planner::new(&installation, args.yes, Consent::Given)
        .offer("Remove the hook?", &changes)?
    {
        say("Removed. Policy files are yours, and stay.")?;
    } else {
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

pub(super) fn policies_of(installation: &Installation) -> Result<Policies, PolicyError> {
    let site = Site { roots: Vec::new(), directories: vec![path::from_os(&installation.base)] };
    Policies::load(&site, &installation.environment, HOOK_FILES)
}

fn chosen(args: &Args, by_default: impl Fn(Host) -> bool) -> Vec<Host> {
    let is_chosen = |&host: &Host| {
        if args.hosts.is_empty() { by_default(host) } else { args.hosts.contains(&host) }
    };
    Host::ALL.into_iter().filter(is_chosen).collect()
}

/// A starter policy where there is none, or a relaxed one over a `.clineignore`.
fn policy_change(installation: &Installation) -> anyhow::Result<Option<(&'static str, Change)>> {
    let root = path::from_os(&installation.base);
    let [agentignore, _, clineignore] = POLICY_NAMES;
    let is_governed = policies_of(installation)?.roots().next().is_some();
    let (question, text) = match POLICY_NAMES
        .into_iter()
        .find(|name| installation.base.join(name).exists())
    {
        None if !is_governed => ("Write this starter policy?", Some(policy::starter_policy(&root))),
        Some(name) if name == clineignore => (
            "Let builds and installs use what .clineignore lists only to save tokens?",
            policy::relaxed_policy(&root)?,
        ),
        _ => return Ok(None),
    };
    Ok(Change::between(installation.base.join(agentignore), None, text)
        .map(|change| (question, change)))
}

fn mirror_change(installation: &Installation) -> anyhow::Result<Option<Change>> {
    let policies = policies_of(installation)?;
    let file = installation.base.join(RGIGNORE);
    // Through a link, a stranger's project could have its policy lines written into any file.
    if policies.roots().next().is_none() || file.is_symlink() {
        return Ok(None);
    }
    let before = read(&file)?;
    let after = rgignore::mirrored(
        before.as_deref().unwrap_or_default(),
        &policies,
        &path::from_os(&installation.base),
    );
    Ok(Change::between(file, before, Some(after)))
}

fn report(
    installation: &Installation,
    hosts: &[Host],
    had_changes: bool,
) -> anyhow::Result<ExitCode> {
    let state = if had_changes { "now" } else { "already" };
    say(format_args!(
        "The hook is {state} registered with {}. `shellfence doctor` tests it.",
        list(hosts)
    ))?;
    if installation.global {
        say("It guards each project that has a policy.")?;
    } else if had_changes && git::is_top(&installation.base) {
        say(
            "Commit the new files, or have git ignore them. Until then `git clean` and `git stash -u` would remove them, and are stopped.",
        )?;
    }
    let mut is_on = true;
    for &host in hosts {
        let status = installation.status(host);
        is_on &= status.faults.is_empty();
        for (style, label, lines) in
            [(FAILED, "off", status.faults), (WARNING, "note", status.notes)]
        {
            for line in lines {
                say(format_args!("{style}{label}:{style:#} {}", printable(&line)))?;
            }
        }
    }
    Ok(ExitCode::from(u8::from(!is_on)))
}

impl<'i> Planner<'i> {
    fn new(installation: &'i Installation, yes: bool, without_terminal: Consent) -> Self {
        let consent = match yes {
            true => Consent::Given,
            false if io::stdin().is_terminal() && io::stderr().is_terminal() => Consent::Ask,
            false => without_terminal,
        };
        Self { installation, consent, had_changes: false }
    }

    /// Returns whether things now are as `changes` would have them.
    fn offer(&mut self, question: &str, changes: &[Change]) -> anyhow::Result<bool> {
        if changes.is_empty() {
            return Ok(true);
        }
        self.had_changes = true;
        changes.iter().try_for_each(|change| self.show(change))?;
        let accepted = match self.consent {
            Consent::Ask => {
                dialoguer::Confirm::new().with_prompt(question).default(true).interact()?
            }
            consent => consent == Consent::Given,
        };
        if accepted {
            changes.iter().try_for_each(|change| change.apply(&self.installation.base))?;
        }
        Ok(accepted)
    }

    fn show(&self, change: &Change) -> io::Result<()> {
        let verb = match change {
            Change::Write { before: None, .. } => "Create",
            Change::Write { .. } => "Change",
            Change::Remove { .. } => "Remove",
            Change::Rename { .. } => "Move",
        };
        say(format_args!("{HEADING}{verb} {}{HEADING:#}", shown(change.path())))?;
        match change {
            Change::Remove { .. } => Ok(()),
            Change::Rename { to, .. } => say(format_args!("  to {}", shown(to))),
            Change::Write { executable: true, .. } => say(format_args!(
                "  {DIM}a script that runs {}{DIM:#}",
                shown(&self.installation.binary)
            )),
            // Only the lines that change, since settings may hold tokens.
            Change::Write { before, after, .. } => {
                let diff =
                    TextDiff::from_lines(before.as_deref().unwrap_or_default(), after.as_str());
                diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal).try_for_each(
                    |line| {
                        let style = if line.tag() == ChangeTag::Insert { PASSED } else { FAILED };
                        say(format_args!(
                            "  {style}{} {}{style:#}",
                            line.tag(),
                            printable(&line.value().trim_end().replace('\t', "  "))
                        ))
                    },
                )
            }
        }
    }
}

fn list(hosts: &[Host]) -> String {
    hosts.iter().map(|host| host.name()).collect::<Vec<_>>().join(", ")
}

fn shown(file: &Path) -> String {
    printable(&file.to_string_lossy()).into_owned()
}

fn say(line: impl std::fmt::Display) -> io::Result<()> {
    writeln!(anstream::stdout(), "{line}")
}
