//! `shellfence init` and `shellfence uninstall`.

mod policy;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;

use self::policy::{PolicyFile, offer_personal};
use super::planner::{Consent, Planner, say, shown};
use super::style::{FAILED, WARNING};
use crate::guard::printable;
use crate::hosts::journal::upkeep;
use crate::hosts::{HOOK_FILES, Host};
use crate::model::path;
use crate::policy::kept::Kept;
use crate::policy::{Policies, PolicyError, Site};
use crate::setup::hooks::change::{Transaction, lossy_text, read_bytes};
use crate::setup::hooks::{Change, Installation};
use crate::setup::policy::rgignore;
use crate::workspace::git;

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

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let installation = Installation::here(args.global)?;
    let transaction = begin(&installation)?;
    let hosts = chosen(&args, |host| installation.detects(host));
    let names = Host::ALL.map(Host::name).join(", ");
    ensure!(!hosts.is_empty(), "found no coding agent here; name one with --host: {names}");
    // Whatever cannot be read is refused before anything changes.
    let mut hooks =
        hosts.iter().map(|&host| installation.register(host)).collect::<Result<Vec<_>, _>>()?;
    hooks.insert(0, Vec::from_iter(installation.write_copy()?));
    let policy = match args.global {
        true => None,
        false => {
            PolicyFile::open(&installation, policies_of(&installation)?.roots().next().is_some())?
        }
    };

    let mut planner = Planner::new(args.yes, Consent::Lacking);
    if planner.consent == Consent::Ask && hooks.iter().any(|changes| !changes.is_empty()) {
        say(
            "The hook checks each tool call against your policy. Nothing is written before the last answer.",
        )?;
    }
    let question = format!("Register the hook with {}?", list(&hosts));
    let registered = planner.offer_briefly(&question, &hooks.concat())?;
    if !registered && planner.consent == Consent::Ask {
        return Ok(ExitCode::FAILURE);
    }
    let draft = policy.map(|file| file.complete(&mut planner)).transpose()?.flatten();
    if !args.global {
        let question = "Have searches that are built on ripgrep skip protected files?";
        planner.offer_briefly(question, &write_mirror(&installation, draft.as_deref())?)?;
    }
    offer_personal(&mut planner, &installation)?;
    if planner.consent == Consent::Lacking && planner.had_changes {
        say("Nothing was changed. Run again with --yes to accept.")?;
        return Ok(ExitCode::FAILURE);
    }
    transaction.commit(&planner.accepted)?;
    if let (false, Ok(policies)) = (args.global, policies_of(&installation)) {
        let (root, environment) = (path::from_os(&installation.base), &installation.environment);
        hosts.iter().for_each(|&host| upkeep::refresh(&policies, &root, host, environment));
    }
    if !args.global {
        super::corpus::report_history(&installation.base, &installation.environment)?;
    }
    report(&installation, &hosts, planner.had_changes)
}

pub fn uninstall(args: Args) -> anyhow::Result<ExitCode> {
    let installation = Installation::here(args.global)?;
    let transaction = begin(&installation)?;
    let mut hosts = chosen(&args, |_| true);
    hosts.retain(|&host| installation.is_registered(host));
    let mut changes = hosts
        .iter()
        .map(|&host| installation.unregister(host))
        .collect::<Result<Vec<_>, _>>()?
        .concat();
    changes.extend(installation.remove_copy(&changes));
    let stays = |host: &Host| !hosts.contains(host) && installation.is_registered(*host);
    let is_last = !args.global && !Host::ALL.iter().any(stays);
    if is_last {
        changes.extend(remove_mirror(&installation)?);
    }
    for &host in &hosts {
        let others = installation.other_users(host);
        let others = Vec::from_iter(others.iter().map(|root| path::shown(root))).join(", ");
        if !others.is_empty() {
            say(format_args!(
                "Your own hook for {} stays, and guards any project with a policy. It is needed by {}.",
                host.name(),
                printable(&others)
            ))?;
        }
    }
    if changes.is_empty() {
        let hint = if args.global { "" } else { " For the user's own settings, add --global." };
        say(format_args!("Nothing to remove in {}.{hint}", shown(&installation.base)))?;
    } else if Planner::new(args.yes, Consent::Given).offer_briefly("Remove the hook?", &changes)? {
        transaction.commit(&changes)?;
        if is_last {
            Kept::at(&path::from_os(&installation.base)).forget();
        }
        say("Removed. Policy files are yours, and stay.")?;
    } else {
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

fn begin(installation: &Installation) -> anyhow::Result<Transaction> {
    let state = installation.environment.state_directory();
    let transaction =
        Transaction::begin(&installation.base, state.as_deref().map(path::to_os).as_deref())?;
    if let Some(backups) = &transaction.recovered {
        say("An earlier run was interrupted. What it had changed is put back.")?;
        for backup in backups {
            say(format_args!("A file has changed since, so its older form is {}", shown(backup)))?;
        }
    }
    Ok(transaction.with_home(&installation.environment))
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

/// `draft` is the policy that is about to be written, if any.
fn write_mirror(installation: &Installation, draft: Option<&str>) -> anyhow::Result<Vec<Change>> {
    let policies = policies_of(installation)?;
    let file = installation.base.join(RGIGNORE);
    // Through a link, a stranger's project could have its policy lines written into any file.
    if (draft.is_none() && policies.roots().next().is_none()) || file.is_symlink() {
        return Ok(Vec::new());
    }
    let before = read_bytes(&file)?;
    let after = rgignore::mirrored_bytes(
        before.as_deref().unwrap_or_default(),
        &policies,
        &path::from_os(&installation.base),
        installation.environment.home().as_deref(),
        draft,
    )?;
    Ok(mirror_changes(file, before, &lossy_text(&after), after))
}

fn remove_mirror(installation: &Installation) -> anyhow::Result<Vec<Change>> {
    let file = installation.base.join(RGIGNORE);
    let before = if file.is_symlink() { None } else { read_bytes(&file)? };
    let after = rgignore::bytes_without_block(before.as_deref().unwrap_or_default());
    let root = path::from_os(&installation.base);
    let fresh = policies_of(installation).map(|policies| rgignore::mirrored("", &policies, &root));
    Ok(mirror_changes(file, before, &fresh.unwrap_or_default(), after))
}

/// Lines that the user put in the block go to a backup. A file that is left empty is removed.
fn mirror_changes(
    path: PathBuf,
    before: Option<Vec<u8>>,
    fresh: &str,
    after: Vec<u8>,
) -> Vec<Change> {
    if before.as_deref().unwrap_or_default() == after {
        return Vec::new();
    }
    let before = before.as_deref().map(lossy_text);
    let is_edited = before.as_ref().is_some_and(|text| rgignore::is_edited(text, fresh));
    let backup = is_edited.then(|| Change::back_up(&path));
    let change =
        if after.is_empty() { Change::Remove { path } } else { Change::write(path, before, after) };
    backup.into_iter().chain([change]).collect()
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

fn list(hosts: &[Host]) -> String {
    hosts.iter().map(|host| host.name()).collect::<Vec<_>>().join(", ")
}
