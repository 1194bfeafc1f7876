//! `shellfence lint`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{anyhow, ensure};

use super::check::{Location, json_line};
use super::output::printable_path;
use super::{output, style};
use crate::guard::printable;
use crate::hosts::HOOK_FILES;
use crate::model::environment::Environment;
use crate::policy::{self, Policies, PolicyError, Remark, Settings};

#[derive(Debug, clap::Args)]
#[command(after_help = "Exit status: 0 sound, 1 something to fix, 2 no usable policy.")]
pub struct Args {
    #[command(flatten)]
    location: Location,
    /// Print the remarks as a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let site = args.location.site()?;
    let unusable = |error: PolicyError| anyhow!("{}", printable(&error.to_string()));
    let policies = Policies::load(&site, &Environment::Inherited, HOOK_FILES).map_err(unusable)?;
    let cwd = printable_path(&site.directories[0]);
    ensure!(!policies.is_empty(), "no policy governs {cwd}; `shellfence init` writes one");
    for root in policies.roots() {
        Settings::load(root).map_err(unusable)?;
    }
    let remarks = policy::lint(&policies);
    let mut out = output::buffer();
    if args.json {
        writeln!(out, "{}", json_line(&remarks)?)?;
    } else {
        let style = style::WARNING.bold();
        for Remark { file, line, text, kind, message } in &remarks {
            let (file, text, message) = (printable(file), printable(text), printable(message));
            writeln!(out, "{file}:{line}: {style}{kind}{style:#}: {text}\n    {message}")?;
        }
        let files = policies.files().map(printable_path).collect::<Vec<_>>().join(", ");
        match remarks.len() {
            0 => writeln!(out, "Nothing to fix in {files}")?,
            count => writeln!(out, "{count} to fix in {files}")?,
        }
    }
    output::print(|stdout| stdout.write_all(&out.into_inner()))?;
    Ok(ExitCode::from(u8::from(!remarks.is_empty())))
}
