//! `shellfence check` and `shellfence explain`.

mod underline;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstyle::Style;
use anyhow::{Context, ensure};
use serde::Serialize;

use super::output;
use super::style::{FAILED, PASSED, WARNING};
use crate::guard::{Decision, Finding, Guard, Stop, Verdict, printable};
use crate::model::bytes;
use crate::model::call::{Dialect, ToolCall};
use crate::model::environment::Environment;
use crate::model::limits::{self, Limit};
use crate::model::path;
use crate::policy::Site;
use crate::watchdog;

#[derive(Debug, clap::Args)]
#[command(after_help = "Exit status: 0 allow, 1 deny, 3 unresolved, 2 usage or policy error.")]
pub struct Args {
    #[command(flatten)]
    location: Location,
    /// The shell that would run the command
    #[arg(long, value_enum, default_value = "bash")]
    shell: Dialect,
    /// Print the decision as JSON
    #[arg(long)]
    json: bool,
    /// The command line, quoted as one argument, or `-` to read it from standard input
    command: String,
}

/// Where a command would run.
#[derive(Debug, clap::Args)]
pub(super) struct Location {
    /// A workspace root; may be repeated [default: every directory with a policy at or above the
    /// working directory]
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    /// The working directory [default: the first root, or else the current directory]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
}

impl Location {
    /// The site, which has one working directory.
    pub(super) fn site(&self) -> anyhow::Result<Site> {
        let cwd = self.cwd.as_ref().or(self.root.first()).map_or(Path::new("."), PathBuf::as_path);
        let roots = self.root.iter().map(|root| directory(root)).collect::<Result<_, _>>()?;
        Ok(Site { roots, directories: vec![directory(cwd)?] })
    }
}

fn directory(given: &Path) -> anyhow::Result<String> {
    let shown = output::printable_path(&path::from_os(given));
    let real = given.canonicalize().with_context(|| format!("cannot use the directory {shown}"))?;
    ensure!(real.is_dir(), "{shown} is not a directory");
    Ok(path::from_os(&real))
}

#[derive(Serialize)]
struct Report<'d> {
    verdict: Verdict,
    /// What the model would be told.
    message: Option<&'d str>,
    stop: &'d Option<Stop>,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<&'d [Finding]>,
}

/// `explains` adds every path that the command touches.
pub fn run(args: &Args, explains: bool) -> anyhow::Result<ExitCode> {
    let site = args.location.site()?;
    let script = if args.command == "-" { read_script()? } else { Some(args.command.clone()) };
    let (is_too_long, script) = (script.is_none(), script.unwrap_or_default());
    let call = ToolCall::shell(script.as_str(), args.shell, site.directories[0].as_str());
    let (tool, json) = (call.tool.clone(), args.json);
    watchdog::watch(limits::PROCESS_TIME, move |overrun| {
        let decision = Decision::failure(overrun);
        let mut out = anstream::StripStream::new(Vec::new());
        let _ = report(&mut out, &decision, &tool, json, explains);
        watchdog::claim_reply(exit_code(&decision));
        let _ = output::print(|stdout| stdout.write_all(&out.into_inner()));
    });
    let guard = Guard::open(&site, Environment::Inherited);
    let decision = match &guard {
        Err(error) => error.clone().into(),
        Ok(_) if is_too_long => Decision::failure(Limit::Command),
        Ok(guard) if explains => guard.explain(&call),
        Ok(guard) => guard.decide(&call),
    };
    if guard.is_ok_and(|guard| guard.policies().is_empty()) {
        let cwd = output::printable_path(&site.directories[0]);
        eprintln!("note: no policy governs {cwd}, so nothing is stopped; see `shellfence init`");
    }
    let mut out = output::buffer();
    let drawn = match &decision.stop {
        _ if json => Ok(()),
        Some(Stop::Policy { reason }) => Err(anyhow::anyhow!("{}", printable(reason))),
        _ if explains => {
            underline::write(&mut out, &bytes::escape(&script), &decision).map_err(Into::into)
        }
        _ => Ok(()),
    };
    let written = drawn.and_then(|()| report(&mut out, &decision, &call.tool, json, explains));
    watchdog::claim_reply(exit_code(&decision));
    watchdog::stand_down();
    written?;
    output::print(|stdout| stdout.write_all(&out.into_inner()))?;
    Ok(exit_code(&decision).into())
}

fn report(
    out: &mut impl Write,
    decision: &Decision,
    tool: &str,
    json: bool,
    explains: bool,
) -> anyhow::Result<()> {
    let message = decision.message(tool);
    if json {
        let Decision { verdict, stop, findings } = decision;
        let findings = explains.then_some(findings.as_slice());
        let report = Report { verdict: *verdict, message: message.as_deref(), stop, findings };
        writeln!(out, "{}", json_line(&report)?)?;
    } else {
        let style = style(decision.verdict);
        writeln!(out, "{style}{}{style:#}", decision.verdict)?;
        message.iter().try_for_each(|message| writeln!(out, "{message}"))?;
    }
    Ok(())
}

fn exit_code(decision: &Decision) -> u8 {
    match decision {
        Decision { stop: Some(Stop::Policy { .. }), .. } => 2,
        Decision { verdict: Verdict::Allow, .. } => 0,
        Decision { verdict: Verdict::Deny, .. } => 1,
        Decision { verdict: Verdict::Unresolved, .. } => 3,
    }
}

/// `None` if standard input is over the limit on one command.
fn read_script() -> anyhow::Result<Option<String>> {
    let mut bytes = Vec::new();
    let mut input = io::stdin().take(limits::COMMAND_BYTES as u64 + 1);
    input.read_to_end(&mut bytes).context("cannot read standard input")?;
    let text = bytes::restore(&bytes::decode(&bytes)).into_owned();
    // Where every line ends in CRLF, an editor put the CRs there and they are not part of a word.
    let is_crlf = text.matches('\n').count() == text.matches("\r\n").count();
    let script = if is_crlf { text.replace("\r\n", "\n") } else { text };
    Ok((bytes.len() <= limits::COMMAND_BYTES).then_some(script))
}

/// JSON that is safe to show: it also escapes the control characters that JSON lets through.
pub(super) fn json_line(value: &impl Serialize) -> serde_json::Result<String> {
    let json = bytes::restore(&serde_json::to_string(value)?).into_owned();
    let mut line = String::with_capacity(json.len());
    for c in json.chars() {
        match printable(c.encode_utf8(&mut [0; 4])).len() == c.len_utf8() {
            true => line.push(c),
            false => line.push_str(&format!("\\u{:04x}", u32::from(c))),
        }
    }
    Ok(line)
}

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Allow => PASSED.bold(),
        Verdict::Unresolved => WARNING.bold(),
        Verdict::Deny => FAILED.bold(),
    }
}
