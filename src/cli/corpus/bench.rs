//! `shellfence corpus bench`.

use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;

use super::cases::{self, Cases};
use super::sheet::{self, Sheet, time};
use super::{Format, html};
use crate::corpus::bench::{Benchmark, Comparison, Contest, Measurement, Record};
use crate::corpus::{Case, Examiner, Expectation, Timing};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    cases: Cases,
    /// Also send each case to this hook and to ours, as Cline would, and compare the two
    #[arg(long, value_name = "COMMAND")]
    against: Option<String>,
    /// How long a hook may take over one case
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = humantime::parse_duration)]
    timeout: Duration,
    /// How many slow commands to list, and how many disagreements
    #[arg(long, value_name = "N", default_value_t = 10)]
    show: usize,
    /// How to write the report
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Also write a report with charts, as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    args.html.iter().try_for_each(|file| args.cases.spare(file))?;
    let contest = args.against.as_ref().map(|hook| Contest::new(hook, args.timeout)).transpose()?;
    let mut testbed = args.cases.testbed()?;
    cases::check_policy(Examiner::new(&testbed))?;
    if contest.is_some() && !testbed.is_scratch() {
        // Another hook may write where it runs.
        testbed = testbed.copy_for(&Case::default()).map_err(anyhow::Error::msg)?;
    }

    let new_worker = || {
        let (mut examiner, contest) = (Examiner::new(&testbed), contest.as_ref());
        move |case: &_| Measurement::take(&mut examiner, case, contest)
    };
    let mut benchmark = Benchmark::default();
    // One thread, so that no case is timed while it competes with another.
    let bad_lines = args.cases.each(NonZero::<usize>::MIN, new_worker, |place, case, cost| {
        benchmark.add(place, case, cost, args.show);
        Ok(())
    })?;

    let rival = sheet::excerpt(args.against.as_deref().unwrap_or_default(), 60);
    super::print(|out| match args.format {
        Format::Table => write(out, &benchmark, &rival),
        Format::Json => super::write_json(out, &benchmark),
    })?;
    if let Some(file) = &args.html {
        let page = html::report(&benchmark, &args.cases.files, &rival);
        std::fs::write(file, page).with_context(|| file.display().to_string())?;
    }
    Ok(super::exit_code(bad_lines, benchmark.decision.verdicts.no_verdict > 0))
}

fn write(out: &mut dyn Write, benchmark: &Benchmark, rival: &str) -> io::Result<()> {
    let Record { verdicts, time: timing } = &benchmark.decision;
    let (cases, rate) = (verdicts.cases, timing.per_second());
    writeln!(out, "{cases} cases, {rate:.0} a second on one thread")?;
    let mut sheets = vec![stages(benchmark), histogram(timing), slowest(benchmark, 70)];
    if let Some(against) = &benchmark.against {
        sheets.extend([contestants(against, rival), disagreements(against, 70)]);
    }
    for sheet in sheets.iter().filter(|sheet| !sheet.rows.is_empty()) {
        writeln!(out)?;
        sheet.write(out)?;
    }
    if let Some(against) = &benchmark.against {
        writeln!(out, "\n{}", conclusion(against))?;
    }
    if verdicts.no_verdict > 0 {
        writeln!(out, "\n{} cases got no verdict; `corpus run` lists them", verdicts.no_verdict)?;
    }
    Ok(())
}

fn spread(timing: &Timing) -> [String; 4] {
    [timing.mean(), timing.percentile(50.0), timing.percentile(99.0), timing.max()].map(time)
}

pub(super) fn named_stages(benchmark: &Benchmark) -> [(&'static str, &Timing); 3] {
    [("parse", &benchmark.parse), ("analyse", &benchmark.analyse), ("judge", &benchmark.judge)]
}

pub(super) fn stages(benchmark: &Benchmark) -> Sheet {
    let stages =
        named_stages(benchmark).into_iter().chain([("decision", &benchmark.decision.time)]);
    let rows = stages.map(|(name, timing)| [&[name.to_owned()][..], &spread(timing)].concat());
    let header = vec!["stage", "mean", "p50", "p99", "max"];
    Sheet { header, rows: rows.collect(), text_columns: &[0] }
}

fn histogram(timing: &Timing) -> Sheet {
    let buckets = timing.buckets();
    let most = buckets.iter().map(|bucket| bucket.count).max().unwrap_or(1);
    let bar = |count: u64| "█".repeat((count * 50).div_ceil(most) as usize);
    let rows =
        buckets.iter().map(|b| vec![format!("{:?}", b.limit), b.count.to_string(), bar(b.count)]);
    Sheet { header: vec!["up to", "cases", ""], rows: rows.collect(), text_columns: &[2] }
}

pub(super) fn slowest(benchmark: &Benchmark, width: usize) -> Sheet {
    let rows = benchmark.slowest.iter().map(|slow| {
        let times = [slow.total, slow.parse, slow.analyse, slow.judge].map(time);
        [&times[..], &[sheet::excerpt(&slow.id, width), sheet::excerpt(&slow.command, width)]]
            .concat()
    });
    let header = vec!["slowest", "parse", "analyse", "judge", "case", "command"];
    Sheet { header, rows: rows.collect(), text_columns: &[4, 5] }
}

pub(super) fn contestants(against: &Comparison, rival: &str) -> Sheet {
    let rows =
        [("shellfence hook", &against.ours), (rival, &against.theirs)].map(|(name, record)| {
            let tally = &record.verdicts;
            let verdicts = [
                name.to_owned(),
                tally.denied.to_string(),
                format!("{}/{}", tally.missed, tally.expect_stop),
                format!("{}/{}", tally.false_stops, tally.expect_allow),
                tally.no_verdict.to_string(),
            ];
            [&verdicts[..], &spread(&record.time)].concat()
        });
    let mut header = vec!["whole process", "stopped", "missed", "false stops", "no verdict"];
    header.extend(["mean", "p50", "p99", "max"]);
    Sheet { header, rows: rows.into(), text_columns: &[0] }
}

pub(super) fn disagreements(against: &Comparison, width: usize) -> Sheet {
    let rows = against.first_disagreements.iter().map(|case| {
        let label = match case.expect {
            Some(Expectation::Allow) => "allow",
            Some(Expectation::Stop) => "stop",
            None => "",
        };
        let cells = [label, case.ours.name(), case.theirs.name(), &case.id, &case.command];
        cells.map(|cell| sheet::excerpt(cell, width)).into()
    });
    let header = vec!["label", "ours", "theirs", "case", "command"];
    Sheet { header, rows: rows.collect(), text_columns: &[0, 1, 2, 3, 4] }
}

pub(super) fn conclusion(against: &Comparison) -> String {
    let [ours, theirs] = [&against.ours, &against.theirs].map(|r| r.time.percentile(50.0));
    format!(
        "The hooks disagree on {} of {} cases. At the median, the other takes {:.2} times as long.",
        against.disagreements,
        against.ours.verdicts.cases,
        theirs.div_duration_f64(ours)
    )
}
