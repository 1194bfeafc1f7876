//! A run as JUnit XML.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};

use quick_xml::escape::escape;

use super::sheet::excerpt;
use crate::corpus::{Case, Mistake, Outcome, Place, Tally};

/// The totals come first in the document, so the cases wait on disk.
pub struct Junit {
    cases: BufWriter<File>,
}

impl Junit {
    pub fn new() -> io::Result<Self> {
        Ok(Self { cases: BufWriter::new(tempfile::tempfile()?) })
    }

    pub fn add(&mut self, place: &Place, case: &Case, outcome: &Outcome) -> io::Result<()> {
        let command = case.text();
        let (kind, id, start) =
            (text(&case.kind, 80), text(&place.name(case), 400), text(&command, 80));
        write!(self.cases, r#"    <testcase classname="{kind}" name="{id}: {start}""#)?;
        let Some(mistake) = Mistake::of(case.expect, outcome.answer) else {
            return writeln!(self.cases, "/>");
        };
        let element = if mistake == Mistake::NoVerdict { "error" } else { "failure" };
        let message = text(outcome.reason.as_deref().unwrap_or("the call was allowed"), 400);
        let (mistake, command) = (mistake.name(), text(&command, 4000));
        writeln!(
            self.cases,
            r#"><{element} type="{mistake}" message="{message}">{command}</{element}></testcase>"#
        )
    }

    pub fn write(mut self, out: &mut dyn Write, total: &Tally, bad_lines: u64) -> io::Result<()> {
        if bad_lines > 0 {
            let error = format!(r#"<error message="{bad_lines} lines gave no case"/>"#);
            writeln!(
                self.cases,
                r#"    <testcase classname="corpus" name="input">{error}</testcase>"#
            )?;
        }
        let extra = bad_lines.min(1);
        let (tests, errors) = (total.cases + extra, total.no_verdict + extra);
        let failures = total.missed + total.false_stops;
        let counts = format!(r#"tests="{tests}" failures="{failures}" errors="{errors}""#);
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(out, "<testsuites {counts}>\n  <testsuite name=\"shellfence corpus\" {counts}>")?;
        let mut cases = self.cases.into_inner()?;
        cases.rewind()?;
        io::copy(&mut cases, out)?;
        writeln!(out, "  </testsuite>\n</testsuites>")
    }
}

/// XML has no way to write control characters, U+FFFE or U+FFFF.
fn text(raw: &str, most: usize) -> String {
    escape(excerpt(raw, most).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")).into_owned()
}
