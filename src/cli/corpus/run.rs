//! `shellfence corpus run`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;

use super::cases::{self, Cases, Jobs};
use super::junit::Junit;
use super::sheet::{self, Sheet};
use crate::corpus::{Answer, Examiner, Mistake, SavedRun, Score, Tally};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    cases: Cases,
    /// Fail if more than this share of the `stop` cases pass
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = percent)]
    missed: f64,
    /// Fail if more than this share of the `allow` cases are stopped
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = percent)]
    blocked: f64,
    /// How many wrong verdicts to list, and how many stops of cases with no label
    #[arg(long, value_name = "N", default_value_t = 30)]
    show: usize,
    /// How to write the report
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Also write every verdict here, for `corpus diff`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Junit,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let figure = text.trim_end_matches('%').parse().ok();
    figure.filter(|figure| (0.0..=100.0).contains(figure)).ok_or("expected a number from 0 to 100")
}

#[derive(Serialize)]
struct Listed {
    id: String,
    place: String,
    kind: String,
    command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    mistake: Option<Mistake>,
    verdict: Answer,
    reason: Option<String>,
}

#[derive(Default, Serialize)]
struct Report {
    passed: bool,
    bad_lines: u64,
    #[serde(flatten)]
    score: Score,
    wrong: Vec<Listed>,
    unlabelled_stops: Vec<Listed>,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let testbed = args.cases.testbed()?;
    cases::check_policy(Examiner::new(&testbed))?;
    args.save.iter().try_for_each(|file| args.cases.spare(file))?;
    let mut saved = args.save.as_deref().map(SavedRun::create).transpose()?;
    let mut junit = (args.format == Format::Junit).then(Junit::new).transpose()?;
    let mut report = Report::default();

    let new_worker = || {
        let mut examiner = Examiner::new(&testbed);
        move |case: &_| examiner.examine(case)
    };
    report.bad_lines = args.cases.each(args.jobs.count(), new_worker, |place, case, outcome| {
        report.score.add(case, outcome.answer);
        saved.iter_mut().try_for_each(|saved| saved.add(case, &outcome))?;
        junit.iter_mut().try_for_each(|junit| junit.add(place, case, &outcome))?;
        let mistake = Mistake::of(case.expect, outcome.answer);
        let list = match (mistake, case.expect, outcome.answer) {
            (Some(_), ..) => &mut report.wrong,
            (None, None, Answer::Deny | Answer::Unresolved) => &mut report.unlabelled_stops,
            _ => return Ok(()),
        };
        if list.len() < args.show {
            list.push(Listed {
                id: place.name(case),
                place: place.to_string(),
                kind: case.kind.clone(),
                command: case.text().into(),
                mistake,
                verdict: outcome.answer,
                reason: outcome.reason,
            });
        }
        Ok(())
    })?;
    saved.map(SavedRun::finish).transpose()?;

    let total = report.score.total;
    report.passed = total.missed_percent() <= args.missed
        && total.false_stop_percent() <= args.blocked
        && total.no_verdict == 0
        && report.bad_lines == 0;
    super::print(|out| match junit {
        Some(junit) => junit.write(out, &total, report.bad_lines),
        None if args.format == Format::Json => super::write_json(out, &report),
        None => report.write(out),
    })?;
    Ok(super::exit_code(report.bad_lines, !report.passed))
}

impl Report {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let total = &self.score.total;
        let wrong = total.missed + total.false_stops + total.no_verdict;
        write_list(out, &self.unlabelled_stops, total.unlabelled_stops)?;
        write_list(out, &self.wrong, wrong)?;

        let kinds = self.score.kinds.iter().map(|(kind, tally)| (kind.as_str(), tally));
        let sum = (self.score.kinds.len() > 1).then_some(("all", total));
        let header =
            vec!["kind", "cases", "allowed", "denied", "unresolved", "missed", "false stops"];
        let rows = kinds.chain(sum).map(|(kind, tally)| row(kind, tally)).collect();
        Sheet { header, rows, text_columns: &[0] }.write(out)?;

        write!(
            out,
            "\n{}: missed {}/{} ({:.2}%), blocked {}/{} ({:.2}%), no verdict {}",
            if self.passed { "passed" } else { "FAILED" },
            total.missed,
            total.expect_stop,
            total.missed_percent(),
            total.false_stops,
            total.expect_allow,
            total.false_stop_percent(),
            total.no_verdict,
        )?;
        if self.bad_lines > 0 {
            write!(out, ", bad lines {}", self.bad_lines)?;
        }
        writeln!(out)
    }
}

fn write_list(out: &mut dyn Write, list: &[Listed], all: u64) -> io::Result<()> {
    for listed in list {
        let what = listed.mistake.map_or(listed.verdict.name(), Mistake::name);
        let headline = format!("{} [{}] {what}", listed.id, listed.kind);
        sheet::write_case(out, &headline, &listed.command, listed.reason.as_deref())?;
    }
    sheet::end_list(out, list.len(), all)
}

fn row(kind: &str, t: &Tally) -> Vec<String> {
    let counts = [t.cases, t.allowed, t.denied, t.unresolved, t.missed, t.false_stops];
    [sheet::excerpt(kind, 40)].into_iter().chain(counts.map(|count| count.to_string())).collect()
}
