//! A command with each access underlined, and then every pair with the rule that decided it.
//!
//! The command is shown in short excerpts, so that the output grows with the number of accesses
//! and not with that number times the length of a line.

use std::io::{self, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::style;
use crate::cli::output::printable_path;
use crate::guard::{Decision, Finding, Stop, Verdict, printable};
use crate::model::span::Span;

/// Bytes of the command from the first mark of an excerpt to the end of its last.
const EXCERPT_BYTES: usize = 100;
/// Bytes shown on each side of those.
const MARGIN_BYTES: usize = 40;
const MARKS_PER_EXCERPT: usize = 8;
/// A glob's mark names only so many paths. The list below has them all.
const PAIRS_PER_MARK: usize = 3;
const PATH_COLUMN: usize = 48;

struct Mark {
    /// On one line, and at most [`EXCERPT_BYTES`] long.
    range: Range<usize>,
    line: usize,
    label: String,
    stops: bool,
}

struct Script<'s> {
    text: &'s str,
    line_starts: Vec<usize>,
}

pub(super) fn write(out: &mut impl Write, text: &str, decision: &Decision) -> io::Result<()> {
    let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let script = Script { text, line_starts: [0].into_iter().chain(after_newlines).collect() };
    let marks = marks(&script, decision);
    let mut rest = marks.as_slice();
    while let Some(first) = rest.first() {
        let is_near = |mark: &&Mark| {
            mark.line == first.line && mark.range.end <= first.range.start + EXCERPT_BYTES
        };
        let (near, later) =
            rest.split_at(rest.iter().take(MARKS_PER_EXCERPT).take_while(is_near).count());
        writeln!(out, "{}", script.excerpt(near))?;
        rest = later;
    }
    if decision.findings.is_empty() && decision.stop.is_none() {
        writeln!(out, "The command touches no path.")?;
    }
    writeln!(out)?;
    list(out, &decision.findings)
}

/// One mark for each stretch of the command that something came from, in order.
fn marks(script: &Script<'_>, decision: &Decision) -> Vec<Mark> {
    let mut findings: Vec<_> = decision.findings.iter().collect();
    findings.retain(|finding| finding.span != Span::default());
    findings.sort_by_key(|finding| (finding.span.start, finding.span.end, !finding.is_denied()));
    let mut marks = Vec::new();
    for group in findings.chunk_by(|one, next| one.span == next.span) {
        let pairs = group.iter().take(PAIRS_PER_MARK).map(|finding| {
            let pair = format!("{} {}", finding.permission, place(finding));
            if finding.rule.is_some() { format!("{pair} ({})", grounds(finding)) } else { pair }
        });
        let mut label = pairs.collect::<Vec<_>>().join(", ");
        if group.len() > PAIRS_PER_MARK {
            label += &format!(", and {} more", group.len() - PAIRS_PER_MARK);
        }
        marks.push(script.mark(group[0].span, label, group[0].is_denied()));
    }
    if let Some(Stop::Unresolved { span, .. }) = &decision.stop {
        marks.push(script.mark(*span, "could not be followed".to_owned(), true));
        marks.sort_by_key(|mark| mark.range.start);
    }
    marks
}

impl Script<'_> {
    fn mark(&self, span: Span, label: String, stops: bool) -> Mark {
        let start = self.text.floor_char_boundary(span.range().start);
        let line = self.line_starts.partition_point(|&line_start| line_start <= start) - 1;
        let limit = self.line(line).end.min(start + EXCERPT_BYTES);
        let end = self.text.floor_char_boundary(span.range().end.clamp(start, limit));
        Mark { range: start..end, line, label, stops }
    }

    /// Without its newline.
    fn line(&self, line: usize) -> Range<usize> {
        let end = self.line_starts.get(line + 1).map_or(self.text.len(), |next| next - 1);
        self.line_starts[line]..end
    }

    /// `marks` are on one line, and there is at least one.
    fn excerpt(&self, marks: &[Mark]) -> String {
        let line = self.line(marks[0].line);
        let last = marks.iter().map(|mark| mark.range.end).max().unwrap_or(line.start);
        let start = marks[0].range.start.saturating_sub(MARGIN_BYTES).max(line.start);
        let start = self.text.floor_char_boundary(start);
        let end = self.text.floor_char_boundary(line.end.min(last + MARGIN_BYTES));
        let ellipsis = |is_cut: bool| if is_cut { "..." } else { "" };
        let (before, after) = (ellipsis(start > line.start), ellipsis(end < line.end));
        let shown = [before, &printable(&self.text[start..end]), after].concat();
        // Escaping a control character moves all that follows it.
        let shown_at = |at: usize| before.len() + printable(&self.text[start..at]).len();
        let annotations = marks.iter().map(|mark| {
            let kind = if mark.stops { AnnotationKind::Primary } else { AnnotationKind::Context };
            kind.span(shown_at(mark.range.start)..shown_at(mark.range.end)).label(&mark.label)
        });
        let snippet =
            Snippet::source(&shown).line_start(marks[0].line + 1).annotations(annotations);
        // The excerpt is already cut to size.
        let renderer = Renderer::styled().term_width(1 << 20);
        renderer.render(&[Group::with_level(Level::ERROR).element(snippet)])
    }
}

fn list(out: &mut impl Write, findings: &[Finding]) -> io::Result<()> {
    let widths = findings.iter().map(|finding| place(finding).chars().count());
    let width = widths.filter(|&width| width <= PATH_COLUMN).max().unwrap_or_default();
    for finding in findings {
        let verdict = if finding.is_denied() { Verdict::Deny } else { Verdict::Allow };
        let (style, permission) = (style(verdict), finding.permission);
        let (place, grounds) = (place(finding), grounds(finding));
        writeln!(out, "  {style}{verdict:5}{style:#}  {permission:7}  {place:width$}  {grounds}")?;
    }
    if findings.is_empty() { Ok(()) } else { writeln!(out) }
}

fn place(finding: &Finding) -> String {
    let path = printable_path(&finding.path);
    if finding.tree { format!("{path} and below") } else { path }
}

fn grounds(finding: &Finding) -> String {
    match &finding.rule {
        None => "no rule".to_owned(),
        Some(rule) => {
            let exemption = if finding.exempt { ", but the command is exempt" } else { "" };
            format!("{}{exemption}", printable(&rule.to_string()))
        }
    }
}
