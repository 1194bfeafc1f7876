//! `shellfence env show` and `shellfence env set`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;

use super::output;
use crate::guard::printable;
use crate::hosts::HOOK_FILES;
use crate::model::environment::Environment;
use crate::model::path;
use crate::policy::{Policies, Site};
use crate::secrets::env_file::{Listing, UsableFile};

/// How many of the lines that are left out a note names.
const NAMED_LINES: usize = 10;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List every key, with its value only if that is plainly harmless
    Show {
        /// A dotenv file that the policy makes usable
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
    },
    /// Add keys, or replace values that `show` shows
    Set {
        /// A dotenv file that the policy makes usable; it is created if there is none
        file: PathBuf,
        /// A key and its value, which is quoted as the file needs
        #[arg(value_name = "KEY=VALUE", required = true)]
        pairs: Vec<String>,
    },
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    let cwd = path::from_os(&std::env::current_dir().context("no working directory")?);
    let site = Site { roots: Vec::new(), directories: vec![cwd.clone()] };
    let policies = Policies::load(&site, &Environment::Inherited, HOOK_FILES)?;
    let find = |file: &Path| UsableFile::find(&policies, &path::join(&cwd, &path::from_os(file)));
    let mut lines = Vec::new();
    match command {
        Command::Show { files } => {
            for file in &files {
                let name = shown(file);
                let listing = find(file).and_then(|it| it.show()).context(name.clone())?;
                note_what_is_left_out(&name, &listing);
                lines.extend((files.len() > 1).then(|| format!("# {name}")));
                lines.extend(listing.lines);
            }
        }
        Command::Set { file, pairs } => {
            let name = shown(&file);
            (find(&file).and_then(|it| it.set(&pairs))).context(format!("{name} is unchanged"))?;
            let keys = Vec::from_iter(pairs.iter().filter_map(|pair| pair.split('=').next()));
            lines.push(format!("Set {} in {name}", keys.join(", ")));
        }
    }
    output::print(|out| lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line))))?;
    Ok(ExitCode::SUCCESS)
}

fn note_what_is_left_out(name: &str, Listing { left_out, open_at, .. }: &Listing) {
    if !left_out.is_empty() {
        let numbers = Vec::from_iter(left_out.iter().take(NAMED_LINES).map(usize::to_string));
        let more = if left_out.len() > NAMED_LINES { " and more" } else { "" };
        eprintln!(
            "note: {name}: not plainly KEY=VALUE, so left out: line {}{more}",
            numbers.join(", ")
        );
    }
    if let Some(line) = open_at {
        eprintln!("note: {name}: line {line} leaves a value open, so all after it is left out");
    }
}

fn shown(file: &Path) -> String {
    printable(&path::decode(file.as_os_str())).into_owned()
}
