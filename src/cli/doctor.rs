//! `shellfence doctor`.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use serde::Serialize;
use serde_json::json;

use self::Check::{Fail, Note, Pass};
use super::init::{RGIGNORE, policies_of};
use super::style::{FAILED, HEADING, PASSED, WARNING};
use crate::guard::printable;
use crate::hosts::Host;
use crate::hosts::journal::Journal;
use crate::model::access::Permission;
use crate::model::limits::{self, Deadline};
use crate::model::path;
use crate::policy::{self, Policies, Query, Settings};
use crate::setup::hooks::{Installation, change};
use crate::setup::policy::{gaps, rgignore};
use crate::workspace::{Workspace, git};

/// How many secrets are named.
const NAMED_SECRETS: usize = 10;

#[derive(Debug, clap::Args)]
#[command(after_help = "Exit status: 0 the guard is on, 1 it is off or broken somewhere.")]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase", tag = "status", content = "message")]
enum Check {
    Pass(String),
    Note(String),
    Fail(String),
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let project = Installation::here(false)?;
    let scopes: Vec<_> =
        [Some(project.clone()), project.for_user()].into_iter().flatten().collect();
    let mut sections = Vec::new();
    let mut is_sound = true;
    let mut report = |name: &str, checks: &[Check]| {
        is_sound &= !checks.iter().any(|check| matches!(check, Fail(_)));
        sections.push(json!({"name": name, "checks": checks}));
        if args.json { Ok(()) } else { print(name, checks) }
    };
    report("policy", &check_policy(&project))?;
    let workspace = Workspace::new(&path::from_os(&project.base), Deadline::after(limits::TIME));
    if let Some(advice) = git::too_old(&workspace) {
        report("git", &[Note(advice)])?;
    }
    let mut is_registered = false;
    for host in Host::ALL {
        let has_hook = |scope: &&Installation| !scope.hook_files(host).is_empty();
        let registered: Vec<_> = scopes.iter().filter(has_hook).collect();
        is_registered |= !registered.is_empty();
        let checks = if !registered.is_empty() {
            check_host(host, &project, &registered)
        } else if project.is_registered(host) {
            let advice = "the hook is not where the host now looks for it; run `shellfence init`";
            vec![Fail(advice.to_owned())]
        } else if project.detects(host) {
            let advice = format!("run `shellfence init --host {}`", host.name());
            vec![Note(format!("seems to be in use, but has no hook from `init`; {advice}"))]
        } else {
            continue;
        };
        report(host.name(), &checks)?;
    }
    if !is_registered {
        let advice = "the hook is not registered with any host; run `shellfence init`";
        report("hosts", &[Fail(advice.to_owned())])?;
    }
    if args.json {
        writeln!(io::stdout(), "{}", json!({"ok": is_sound, "sections": sections}))?;
    }
    Ok(ExitCode::from(u8::from(!is_sound)))
}

fn print(heading: &str, checks: &[Check]) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    writeln!(out, "{HEADING}{heading}{HEADING:#}")?;
    for check in checks {
        let (style, label, text) = match check {
            Pass(text) => (PASSED, "ok  ", text),
            Note(text) => (WARNING, "note", text),
            Fail(text) => (FAILED, "FAIL", text),
        };
        writeln!(out, "  {style}{label}{style:#} {}", printable(text))?;
    }
    Ok(())
}

fn check_policy(project: &Installation) -> Vec<Check> {
    let policies = match policies_of(project) {
        Ok(policies) if !policies.is_empty() => policies,
        Ok(_) => {
            let advice = "there is no policy, so nothing is stopped; `shellfence init` writes one";
            return vec![Fail(advice.to_owned())];
        }
        Err(error) => {
            return vec![Fail(format!("every call is stopped until this is fixed: {error}"))];
        }
    };
    let mut checks: Vec<Check> =
        policies.files().map(|file| Pass(format!("{} is in force", path::shown(file)))).collect();
    if policies.roots().any(|root| policies.is_on_copy(root)) {
        let state = "this commit is from before the policy, so its last copy holds";
        checks.push(Note(format!("{state}; to end that, delete {}", policy::kept::FOLDER)));
    }
    let broken_settings = policies.roots().filter_map(|root| Settings::load(root).err());
    checks.extend(broken_settings.map(|error| Fail(error.to_string())));
    checks.extend(policy::lint(&policies).iter().map(|remark| Note(remark.to_string())));

    let root = path::from_os(&project.base);
    let mirror =
        change::read_bytes(&project.base.join(RGIGNORE)).ok().flatten().unwrap_or_default();
    let (mirror, _) = rgignore::as_ripgrep_reads(&mirror);
    let advice = "so searches may be stopped; run `shellfence init`";
    checks.push(if rgignore::is_stale(&mirror, &policies, &root) {
        Note(format!("the block in {RGIGNORE} is stale, {advice}"))
    } else if rgignore::has_block(&mirror) {
        Pass(format!("{RGIGNORE} mirrors the policy"))
    } else {
        Note(format!("{RGIGNORE} does not mirror the policy, {advice}"))
    });

    let secrets = tracked_secrets(&project.base, &policies);
    if !secrets.is_empty() {
        let warning = "tracked by git, so in every clone, though they may not be read";
        checks.push(Note(format!("{warning}: {}", first_few(&secrets))));
    }
    checks.extend(check_gaps(&root));
    checks
}

fn check_gaps(root: &str) -> Vec<Check> {
    let gaps = match gaps(root) {
        Ok(gaps) => gaps,
        Err(error) => return vec![Fail(format!("another tool's rules are not in force: {error}"))],
    };
    let advice = "run `shellfence init`";
    let unenforced = |file| Fail(format!("{file} has rules that are not in force; {advice}"));
    let mut checks = Vec::from_iter(gaps.unenforced.iter().map(unenforced));
    if !gaps.secrets.is_empty() {
        let files = first_few(&gaps.secrets);
        checks.push(Note(format!("these look secret, and may be read: {files}; {advice}")));
    }
    checks
}

fn first_few(files: &[String]) -> String {
    let (named, rest) = files.split_at(files.len().min(NAMED_SECRETS));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    named.join(", ") + &more
}

fn tracked_secrets(root: &Path, policies: &Policies) -> Vec<String> {
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false", "ls-files", "-z"])
        .current_dir(root)
        .stdin(Stdio::null());
    let listing = git.output().map(|output| output.stdout).unwrap_or_default();
    let root = path::from_os(root);
    let is_secret = |name: &&str| {
        let path = &path::join(&root, name);
        let query = Query { by_git: true, ..Query::new(path, Permission::Read, false) };
        policies.decide(&query).is_ok_and(|rule| rule.is_some_and(|rule| rule.denies))
    };
    path::decode_bytes(&listing)
        .split_terminator('\0')
        .filter(is_secret)
        .map(str::to_owned)
        .collect()
}

fn check_host(host: Host, project: &Installation, scopes: &[&Installation]) -> Vec<Check> {
    let mut checks = Vec::new();
    for scope in scopes {
        let files = scope.hook_files(host).into_iter();
        checks.extend(files.map(|file| Pass(format!("registered in {}", file.display()))));
        checks.push(match scope.self_test(host) {
            Ok(true) => Pass(
                "self-test: the hook stops a denied command and passes an ordinary one".to_owned(),
            ),
            Ok(false) => {
                Note("self-test: skipped, since nothing on the PATH can run the hook".to_owned())
            }
            Err(error) => Fail(format!("self-test: {error:#}")),
        });
        let masks = "a secret in a tool's output is masked";
        checks.extend(check_masking(scope.test_masking(host), masks));
    }
    if host == Host::Claude {
        let masks = "the shell prefix masks a failing command's output";
        checks.extend(check_masking(project.test_prefix(), masks));
    }
    let status = project.status(host);
    checks.extend(status.faults.into_iter().map(Fail));
    checks.extend(status.notes.into_iter().map(Note));
    checks.extend(status.exposed.iter().map(|what| Note(format!("not masked: {what}"))));
    let root = policies_of(project).ok().and_then(|it| it.roots().next().map(str::to_owned));
    let journal = Journal::of(&project.environment).zip(root);
    let last_call = journal.and_then(|(journal, root)| journal.last_call(host, &root));
    checks.push(match last_call.map(humantime::format_rfc3339_seconds) {
        Some(time) => Pass(format!("last called in this project in the hour from {time}")),
        None => Note(
            "has never called the hook in this project; restart it if it is running".to_owned(),
        ),
    });
    checks
}

fn check_masking(tested: anyhow::Result<bool>, claim: &str) -> Option<Check> {
    match tested {
        Ok(was_run) => was_run.then(|| Pass(format!("masking: {claim}"))),
        Err(error) => Some(Fail(format!("masking: {error:#}"))),
    }
}
