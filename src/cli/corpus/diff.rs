//! `shellfence corpus diff`.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::cases::{self, Cases, Jobs};
use super::{Format, sheet};
use crate::corpus::Examiner;
use crate::corpus::diff::{self, Diff};
use crate::model::path;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "With neither --old nor --new, the files are runs saved by `corpus run --save`, \
                        and their verdicts are compared with today's."
)]
pub struct Args {
    #[command(flatten)]
    cases: Cases,
    /// The policy to compare from [default: the workspace's own]
    #[arg(long, value_name = "POLICY")]
    old: Option<PathBuf>,
    /// The policy to compare to [default: the workspace's own]
    #[arg(long, value_name = "POLICY")]
    new: Option<PathBuf>,
    /// How many changes to list
    #[arg(long, value_name = "N", default_value_t = 100)]
    show: usize,
    /// How to write the report
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let testbed = args.cases.testbed()?;
    let (old, new) = (locate(args.old.as_ref())?, locate(args.new.as_ref())?);
    let is_saved = old.is_none() && new.is_none();
    let before = || Examiner::new(&testbed).with_policy(old.as_deref());
    let after = || Examiner::new(&testbed).with_policy(new.as_deref());
    // Starting from no policy at all is a fair question; starting from a broken one is not.
    before().has_policy()?;
    cases::check_policy(after())?;

    let new_worker = || {
        let (mut baseline, mut examiner) = ((!is_saved).then(before), after());
        move |case: &_| Ok((diff::earlier(case, baseline.as_mut())?, examiner.examine(case)?))
    };
    let mut diff = Diff::default();
    let bad_lines = args.cases.each(args.jobs.count(), new_worker, |place, case, (old, new)| {
        diff.add(place, case, old, new, args.show);
        Ok(())
    })?;
    super::print(|out| match args.format {
        Format::Table => write(out, &diff),
        Format::Json => super::write_json(out, &diff),
    })?;
    Ok(super::exit_code(bad_lines, diff.changed > 0))
}

fn locate(policy: Option<&PathBuf>) -> anyhow::Result<Option<String>> {
    let real = policy.map(|file| file.canonicalize().with_context(|| file.display().to_string()));
    Ok(real.transpose()?.map(|file| path::from_os(&file)))
}

fn write(out: &mut dyn Write, diff: &Diff) -> io::Result<()> {
    for change in &diff.changes {
        let (before, after) = (change.before.name(), change.after.name());
        let headline = format!("{} [{}] {before} → {after}", change.id, change.kind);
        sheet::write_case(out, &headline, &change.command, change.reason.as_deref())?;
    }
    sheet::end_list(out, diff.changes.len(), diff.changed)?;
    if !diff.rules.is_empty() {
        let mut rules = Vec::from_iter(&diff.rules);
        rules.sort_by_key(|(_, total)| Reverse(total.newly_stopped + total.newly_allowed));
        let rows = rules.into_iter().map(|(rule, total)| {
            let (stopped, allowed) = (total.newly_stopped, total.newly_allowed);
            vec![sheet::excerpt(rule, 100), stopped.to_string(), allowed.to_string()]
        });
        let header = vec!["rule", "newly stopped", "newly allowed"];
        sheet::Sheet { header, rows: rows.collect(), text_columns: &[0] }.write(out)?;
        writeln!(out)?;
    }
    writeln!(
        out,
        "{} of {} verdicts change: {} newly stopped, {} newly allowed",
        diff.changed, diff.cases, diff.newly_stopped, diff.newly_allowed
    )
}
