//! `read` and `mapfile`.

use super::Switches;
use crate::languages::shell::analysis::interpreter::Interpreter;
use crate::languages::shell::analysis::loops::{Feed, SEPARATE_ITEMS};
use crate::languages::shell::analysis::separators::Separators;
use crate::languages::shell::analysis::state::Outcome;
use crate::languages::shell::analysis::variable::{Attributes, Value, Variable};
use crate::model::secret_gap::changed;
use crate::model::value::{Arg, Content, Source, gap_for, is_known, is_laid_out};

/// Splits a record into at most `count` fields, the last of which takes the rest.
fn split<'t>(record: &'t str, separators: &Separators, count: usize) -> Vec<&'t str> {
    let is_space = |c: char| c.is_ascii_whitespace() && separators.contains(c);
    let is_other = |c: char| !c.is_ascii_whitespace() && separators.contains(c);
    let mut fields = Vec::new();
    let mut rest = record.trim_matches(is_space);
    while fields.len() + 1 < count
        && let Some(end) = rest.find(|c| separators.contains(c))
    {
        fields.push(&rest[..end]);
        rest = rest[end..].trim_start_matches(is_space);
        rest = rest.strip_prefix(is_other).unwrap_or(rest).trim_start_matches(is_space);
    }
    // One separator that ends the last field is dropped.
    let last = rest.strip_suffix(is_other).filter(|it| !it.contains(|c| separators.contains(c)));
    fields.extend((!rest.is_empty()).then(|| last.unwrap_or(rest)));
    fields
}

impl<'a> Interpreter<'a> {
    fn input(&mut self, switches: &Switches<'a>) -> (Content<'a>, char) {
        let stream = match switches.value('u').unwrap_or("0").parse() {
            Ok(number) if !switches.has('p') || !self.is_zsh() => self.descriptor(number),
            _ => self.unknown_descriptor(),
        };
        let terminator = switches.value('d').map(|text| text.chars().next().unwrap_or('\0'));
        (self.force(stream), terminator.unwrap_or('\n'))
    }

    /// Where input has been read up to is not tracked, so a `read` may get any record. Only the
    /// first in a loop's condition takes them in turn.
    pub(super) fn read_builtin(&mut self, args: &'a [Arg<'a>]) -> Outcome<'a> {
        let switches = Switches::parse(args, if self.is_zsh() { "adinNtu" } else { "adinNptu" });
        let feed = self.feed.filter(|feed| !feed.has_read);
        let (records, listed) =
            feed.and_then(|feed| feed.rest).unwrap_or_else(|| self.records(&switches));
        let in_turn = feed.is_some()
            && records.len() <= SEPARATE_ITEMS
            && self.budget.can_afford_detail()
            && records.first().is_some_and(|first| is_laid_out(first));
        let (taken, rest) = if in_turn { records.split_at(1) } else { (records, records) };
        if feed.is_some() {
            self.feed =
                Some(Feed { rest: Some((rest, listed)), has_read: true, advanced: in_turn });
        }
        let before = self.state;
        self.assign_fields(&switches, if taken.is_empty() { &[""] } else { taken }, listed);
        // A last record with no terminator is assigned although `read` fails. In a loop it has had
        // its round already.
        let failure = if feed.is_some() && !taken.is_empty() { before } else { self.state };
        Outcome {
            success: (!taken.is_empty()).then_some(self.state),
            failure: Some(failure).filter(|_| !in_turn),
        }
    }

    /// The records that `read` may get, with the known ones first.
    fn records(&mut self, switches: &Switches<'a>) -> (&'a [&'a str], bool) {
        let (content, terminator) = self.input(switches);
        let length =
            switches.value('n').or(switches.value('N')).and_then(|text| text.parse::<usize>().ok());
        let mut records: Vec<_> = content.records(terminator).collect();
        for record in &mut records {
            if !switches.has('r') && record.contains('\\') {
                let pieces: Vec<_> =
                    record.split(r"\\").map(|piece| piece.replace('\\', "")).collect();
                *record = self.arena.alloc_str(&pieces.join(r"\"));
            }
            if length.is_some() {
                *record = self.keep(changed(record));
            }
            if let Some((end, _)) = length.and_then(|length| record.char_indices().nth(length)) {
                *record = &record[..end];
            }
        }
        records.sort_by_key(|record| !is_laid_out(record));
        (self.arena.alloc_slice_copy(&records), content.source != Source::Call)
    }

    fn assign_fields(&mut self, switches: &Switches<'a>, records: &[&'a str], listed: bool) {
        let arena = self.arena;
        let first = switches.operands.first().map(|name| name.text);
        let array = switches.value('a').or(first.filter(|_| switches.has('A')));
        let count = if array.is_some() { usize::MAX } else { switches.operands.len() };
        if count == 0 {
            return self.assign_value("REPLY", Value::any_of(arena, records, listed));
        }
        let separators: Vec<_> =
            self.field_separators().iter().map(|ifs| Separators::new(ifs)).collect();
        let cells = records.len() * separators.len() * switches.operands.len();
        if !self.has_room_for(cells * size_of::<&str>()) {
            return;
        }
        let rows: Vec<_> = (records.iter())
            .flat_map(|&record| {
                separators.iter().map(move |separators| (record, split(record, separators, count)))
            })
            .collect();
        if let Some(name) = array {
            let fields = rows.iter().flat_map(|(_, fields)| fields).copied();
            let variable = Variable::of_texts(arena, fields, listed);
            let is_ordered = matches!(&*rows, [(record, _)] if is_known(record));
            return self.assign_array(name, variable.with_if(Attributes::UNORDERED, !is_ordered));
        }
        for (index, name) in switches.operands.iter().enumerate() {
            // A gap may hold separators, and so fill the later names too.
            let missing = |record| if is_known(record) { "" } else { gap_for(record) };
            let column: Vec<_> = rows
                .iter()
                .map(|(record, fields)| fields.get(index).copied().unwrap_or(missing(record)))
                .collect();
            self.assign_value(name.text, Value::any_of(arena, &column, listed));
        }
    }

    pub(super) fn mapfile(&mut self, args: &'a [Arg<'a>]) {
        let switches = Switches::parse(args, "dnOsuCc");
        let (content, terminator) = self.input(&switches);
        let listed = content.source != Source::Call;
        // Without `-t` each keeps its newline, which splitting would take off again.
        let is_unordered = content.known().is_none() || switches.has('s') || switches.has('O');
        let variable = Variable::of_texts(self.arena, content.records(terminator), listed)
            .with_if(Attributes::UNORDERED, is_unordered);
        self.assign_array(switches.operands.first().map_or("MAPFILE", |name| name.text), variable);
        if let Some(callback) = switches.value('C') {
            for line in content.records(terminator) {
                let code = self.concat(&[callback, " 0 ", self.keep(shell_words::quote(line))]);
                self.run_code(args[0].with(code));
            }
        }
    }
}
