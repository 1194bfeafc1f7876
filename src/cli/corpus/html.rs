//! A benchmark as one page, with no script and nothing to fetch. `maud` escapes every value.

use std::path::PathBuf;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::bench;
use super::sheet::{self, Sheet, time};
use crate::corpus::bench::{Benchmark, Comparison};
use crate::corpus::{Bucket, Timing};

const COMMAND_CHARACTERS: usize = 600;

pub fn report(benchmark: &Benchmark, files: &[PathBuf], rival: &str) -> String {
    let timing = &benchmark.decision.time;
    let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    let figures = [
        (benchmark.decision.verdicts.cases.to_string(), "cases"),
        (format!("{:.0}", timing.per_second()), "a second, on one thread"),
        (time(timing.percentile(50.0)), "median decision"),
        (time(timing.percentile(99.0)), "99th percentile"),
    ];
    let means = bench::named_stages(benchmark).map(|(name, timing)| (name, timing.mean()));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "shellfence benchmark" }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { "shellfence benchmark" }
                p.note { "Version " (env!("CARGO_PKG_VERSION")) ", on " (sheet::excerpt(&files.join(", "), 300)) }
                div.figures {
                    @for (figure, meaning) in &figures { div { b { (figure) } (meaning) } }
                }
                h2 { "Time to decide" }
                p.note { "Cases by the time that one decision took, inside the process." }
                (histogram(&[timing]))
                h2 { "By stage" }
                p.note { "The bars show the mean." }
                (bars(&means.map(|(name, mean)| Bar { name, size: mean.as_secs_f64(), figure: time(mean), is_rival: false })))
                (table(&bench::stages(benchmark)))
                h2 { "Slowest commands" }
                (table(&bench::slowest(benchmark, COMMAND_CHARACTERS)))
                @if let Some(against) = &benchmark.against { (comparison(against, rival)) }
            }
        }
    };
    page.into_string()
}

fn comparison(against: &Comparison, rival: &str) -> Markup {
    let (ours, theirs) = (&against.ours.verdicts, &against.theirs.verdicts);
    let count = |name, count: u64, is_rival| Bar {
        name,
        size: count as f64,
        figure: count.to_string(),
        is_rival,
    };
    html! {
        h2 { "Beside another hook" }
        p { (bench::conclusion(against)) }
        (table(&bench::contestants(against, rival)))
        p.legend { span.key {} "shellfence hook" span.key.rival {} (rival) }
        p.note { "Cases by the time that the whole process took." }
        (histogram(&[&against.ours.time, &against.theirs.time]))
        @if ours.expect_stop + ours.expect_allow > 0 {
            (bars(&[
                count("missed", ours.missed, false),
                count("", theirs.missed, true),
                count("false stops", ours.false_stops, false),
                count("", theirs.false_stops, true),
            ]))
        }
        @if !against.first_disagreements.is_empty() {
            h2 { "First disagreements" }
            (table(&bench::disagreements(against, COMMAND_CHARACTERS)))
        }
    }
}

/// Columns for one or two series, on shared buckets.
fn histogram(series: &[&Timing]) -> Markup {
    let series: Vec<Vec<Bucket>> = series.iter().map(|timing| timing.buckets()).collect();
    let used = || series.iter().flatten();
    let most = used().map(|bucket| bucket.count).max().unwrap_or(1);
    let (first, last) = (used().map(|b| b.limit).min(), used().map(|b| b.limit).max());
    let limits = Bucket::limits().filter(|&limit| (first..=last).contains(&Some(limit)));
    html! {
        div.histogram {
            @for limit in limits {
                div.bucket {
                    div.columns {
                        @for (index, buckets) in series.iter().enumerate() {
                            @let count = buckets.iter().find(|b| b.limit == limit).map_or(0, |b| b.count);
                            div.column.rival[index > 0] style={ "height:" ((count * 100).div_ceil(most)) "%" } {
                                @if count > 0 { span { (count) } }
                            }
                        }
                    }
                    (format!("≤ {limit:?}"))
                }
            }
        }
    }
}

struct Bar<'b> {
    name: &'b str,
    size: f64,
    figure: String,
    is_rival: bool,
}

fn bars(bars: &[Bar<'_>]) -> Markup {
    let most = bars.iter().map(|bar| bar.size).fold(f64::MIN_POSITIVE, f64::max);
    html! {
        div.bars {
            @for bar in bars {
                span { (bar.name) }
                div {
                    span.bar.rival[bar.is_rival] style=(format!("width:{:.1}%", 80.0 * bar.size / most)) {}
                    (bar.figure)
                }
            }
        }
    }
}

fn table(sheet: &Sheet) -> Markup {
    let is_figure = |column| !sheet.text_columns.contains(&column);
    html! {
        div.scroll { table {
            tr { @for (column, title) in sheet.header.iter().enumerate() { th.figure[is_figure(column)] { (title) } } }
            @for row in &sheet.rows {
                tr { @for (column, cell) in row.iter().enumerate() {
                    td.figure[is_figure(column)].command[sheet.header[column] == "command"] { (cell) }
                } }
            }
        } }
    }
}
