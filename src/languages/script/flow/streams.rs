//! What a program is given and what it prints: arguments, the environment and open streams.

use super::Flow;
use super::call::Call;
use super::secrets::with_plain_gaps;
use super::store::{Branch, GLOBALS};
use super::value::{Stream, Text, Value};
use crate::follow::effort::{Effort, gap_in};
use crate::follow::secret;
use crate::languages::script::language::Language::{Awk, JavaScript, Perl, Python, Ruby};
use crate::languages::script::language::awk_assignment;
use crate::languages::script::library::{
    Constant, FileAction, Layout, Output, StreamAction, is_standard_error,
};
use crate::model::access::Operation;
use crate::model::limits;
use crate::model::secret_gap::holds_secret;
use crate::model::value::{Content, Source, UNKNOWN};
use crate::programs::text;

/// The variable that holds the program's arguments, and the one that holds those after its name.
const ARGUMENTS: &str = "<arguments>";
pub const OPERANDS: &str = "<operands>";

#[derive(Default)]
pub struct Printed {
    text: String,
    /// Some of it may not be printed, or not in that order.
    is_vague: bool,
    /// Where the text that was read comes from.
    source: Option<Source>,
    has_listed: bool,
}

impl<'a> Flow<'a, '_> {
    pub(super) fn constant(&mut self, constant: Constant) -> Value<'a> {
        match constant {
            Constant::Literal(text) => Value::text(text),
            Constant::Alias(name) => Value::Symbol(name),
            Constant::Arguments(skipped) => self.arguments(skipped),
            Constant::ArgumentCount => Value::Number(self.job.argv.len() as i64),
            Constant::AnyOperand => {
                let operands = self.operands();
                let files = self.items_of(operands).0;
                self.any_of(&files)
            }
            Constant::Environment => self.environment(),
            Constant::Stdin => Value::Stream(Stream::Stdin),
            Constant::Stdout => Value::Stream(Stream::Stdout),
            Constant::Input => Value::Stream(Stream::Input),
            Constant::Script => {
                Value::text(self.script().unwrap_or_else(|| self.process.absolute("-")))
            }
            Constant::ScriptDirectory => Value::text(self.script_directory()),
            Constant::FieldCount => {
                let fields = self.fields();
                self.length(fields)
            }
        }
    }

    /// One list however often it is asked for, so that `shift` has its effect.
    fn arguments(&mut self, skipped: usize) -> Value<'a> {
        let name = if skipped == 0 { ARGUMENTS } else { OPERANDS };
        self.store.get(GLOBALS, name).unwrap_or_else(|| {
            let words = self.job.argv.iter().skip(skipped);
            let words =
                words.map(|word| Value::Text(Text { listed: word.listed, ..Text::new(word.text) }));
            self.records += self.job.argv.len();
            let branch = std::mem::take(&mut self.store.branch);
            let list = self.store.new_list(words.collect(), true);
            self.store.set(GLOBALS, name, list);
            self.store.branch = branch;
            list
        })
    }

    pub(super) fn has_used_arguments(&self) -> bool {
        [ARGUMENTS, OPERANDS].iter().any(|name| self.store.get(GLOBALS, name).is_some())
    }

    pub(super) fn environment_variable(&mut self, name: &str, default: Value<'a>) -> Value<'a> {
        match self.process.env(name) {
            Some(text) => Value::text(text),
            None if default == Value::Nothing => Value::Unknown,
            None => self.either(Value::Unknown, default),
        }
    }

    /// Python's `expandvars`, which leaves a variable that is not set as it is written.
    pub(super) fn expand_variables(&mut self, value: Value<'a>) -> Value<'a> {
        let Value::Text(text) = value else { return value };
        let mut pieces = text.text.split('$');
        let mut parts = Vec::from_iter(pieces.next().map(Value::text));
        for piece in pieces {
            let end = piece.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(piece.len());
            let braced = piece.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            let (name, rest) = braced.unwrap_or(piece.split_at(end));
            parts.extend(
                self.process.env(name).map_or(["$", piece], |it| [it, rest]).map(Value::text),
            );
        }
        if parts.len() > 1 { self.concatenate(&parts) } else { value }
    }

    pub(super) fn set_environment_variable(&mut self, name: Value<'a>, value: Value<'a>) {
        let text = self.text_of(value).text;
        let text = if gap_in(text).is_some() { self.keep(&with_plain_gaps(text)) } else { text };
        self.loader.sets(self.process, name.known_text().unwrap_or(UNKNOWN), text);
        if let Some(name) = name.known_text() {
            self.process.set_env(name, Some(text));
        }
    }

    pub(super) fn act_on_stream(&mut self, action: StreamAction, call: &Call<'a>) -> Value<'a> {
        let first = call.at(0);
        let (lines, exact) = match action {
            StreamAction::Read => return self.read_all(first),
            StreamAction::ReadLine => {
                let lines = self.lines_of(first).0;
                return self.any_of(&[&lines[..], &[Value::Unknown]].concat());
            }
            StreamAction::Prompt => {
                let source = if self.language == Python { Stream::Stdin } else { Stream::Input };
                let lines = self.lines_of(Value::Stream(source)).0.into_iter().map(without_newline);
                return self.any_of(&Vec::from_iter(lines.chain([Value::Unknown])));
            }
            StreamAction::ReadLines => self.lines_of(first),
            StreamAction::ByLine => self.lines_of(self.argument(call, 0, &["input"])),
            StreamAction::InputLines => {
                let files = self.argument(call, 0, &["files"]);
                if files != Value::Nothing {
                    self.store.set(GLOBALS, OPERANDS, files);
                }
                if self.has_option(call, &["inplace"]) {
                    let files = self.arguments(1);
                    self.touch(files, Operation::Write);
                }
                self.lines_of(Value::Stream(Stream::Input))
            }
            StreamAction::PassThrough => {
                let text = self.act_on_file(FileAction::ReadAll, call);
                return self.print(Value::Stream(Stream::Stdout), Layout::Plain, &[text], call);
            }
            StreamAction::Write(layout) => {
                self.copy_piped_secrets(&call.values);
                self.print(first, layout, call.from(1), call);
                if call.name != "communicate" {
                    return Value::Unknown;
                }
                // Python's `communicate` gives the command's output.
                (vec![first, Value::Unknown], true)
            }
            StreamAction::Print(Layout::Plain)
                if self.language == Ruby && first == Value::Nothing =>
            {
                let line = self.lookup("$_");
                return self.print(Value::Stream(Stream::Stdout), Layout::Plain, &[line], call);
            }
            StreamAction::Print(layout) => {
                let file = call.named.iter().find(|named| named.0 == "file");
                let stream = file.map_or(Value::Stream(Stream::Stdout), |named| named.1);
                return self.print(stream, layout, &call.values, call);
            }
            StreamAction::Listen => return self.listen(first, call.at(1), call.at(2)),
            StreamAction::Getenv if first == Value::Nothing => return self.environment(),
            StreamAction::Getenv => {
                let Some(name) = first.known_text() else { return Value::Unknown };
                return self.environment_variable(name, call.at(1));
            }
            StreamAction::Setenv => {
                self.set_environment_variable(first, call.at(1));
                return Value::Unknown;
            }
            StreamAction::Field => return self.field(first),
        };
        self.store.new_list(lines, exact)
    }

    fn listen(&mut self, source: Value<'a>, event: Value<'a>, listener: Value<'a>) -> Value<'a> {
        match event.known_text() {
            Some("line") => {
                self.each(source, &mut |flow, line| _ = flow.call_with(listener, &[line]))
            }
            Some("data") => {
                let text = self.read_all(source);
                self.call_with(listener, &[text]);
            }
            Some("end") => _ = self.call_with(listener, &[]),
            _ => self.escape_all(listener, Value::Unknown),
        }
        source
    }

    pub(super) fn stream_path(&self, stream: Stream<'a>) -> Value<'a> {
        match stream {
            Stream::Reading(path) => Value::text(path),
            Stream::Writing(position) => Value::text(self.written[position].file.text),
            _ => Value::Unknown,
        }
    }

    /// `None` if it has to wait for more effort.
    fn content_of(&mut self, stream: Stream<'a>) -> Option<Content<'a>> {
        let files = match stream {
            Stream::Reading(path) => [self.job.code.with(path)].into(),
            Stream::Input => {
                let operands = self.operands();
                let mut files = self.paths(operands);
                files.retain(|file| !file.text.is_empty());
                files.retain(|file| self.language != Awk || awk_assignment(file.text).is_none());
                for &file in files.iter().filter(|file| file.text != "-") {
                    self.report(|process| process.touch(file, Operation::Read));
                }
                files
            }
            Stream::Stdin => smallvec::SmallVec::new(),
            _ => return Some(Content::unknown()),
        };
        if self.effort < Effort::Contents {
            // Where a secret goes can be seen only if it is there.
            let is_piped = |file| secret::piped_through(self.process, file).is_some();
            if files.iter().copied().any(is_piped) || self.pipes_secret(stream) {
                self.needed = Effort::Contents;
            }
            return None;
        }
        self.flush_written();
        let mut content = text::input(self.process, &files);
        // awk counts each file's records afresh.
        content.exact &= files.len() < 2;
        Some(content)
    }

    fn operands(&mut self) -> Value<'a> {
        match self.store.get(GLOBALS, ARGUMENTS).filter(|_| self.language == Awk) {
            Some(Value::List(all)) => {
                let operands = self.store.lists[all.0].items.iter().skip(1).copied().collect();
                self.store.new_list(operands, true)
            }
            _ => self.arguments(1),
        }
    }

    /// A stream's text. If that is only a set of records, a final gap marks their order as unknown.
    pub(super) fn value_of_content(&mut self, content: &Content<'a>) -> Value<'a> {
        let text = match content.pieces[..] {
            [only] if content.exact => only,
            _ => self.keep(&[&content.pieces.concat(), UNKNOWN].concat()),
        };
        if let Some(printed) = &mut self.printed {
            printed.source = printed.source.max(Some(content.source));
        }
        self.count_records(text, text.bytes().filter(|&byte| byte == b'\n' || byte == 0).count());
        Value::Text(Text { listed: content.source == Source::Listing, ..Text::new(text) })
    }

    pub(super) fn read_all(&mut self, source: Value<'a>) -> Value<'a> {
        self.for_any(source, |flow, source| match source {
            Value::Stream(stream) => match flow.content_of(stream) {
                Some(content) => flow.value_of_content(&content),
                None => Value::text(Effort::Contents.gap()),
            },
            Value::Text(_) => source,
            _ => Value::Unknown,
        })
    }

    /// The lines of a stream or of text, and whether they are exact.
    pub(super) fn lines_of(&mut self, source: Value<'a>) -> (Vec<Value<'a>>, bool) {
        if let Value::List(_) = source {
            return self.items_of(source);
        }
        let separator =
            if self.language == Awk { self.lookup("RS").known_text() } else { Some("\n") };
        let whole = self.read_all(source);
        let (mut lines, mut exact) = (Vec::new(), matches!(whole, Value::Text(_)));
        for &whole in whole.alternatives() {
            let text = self.text_of(whole);
            let Some(separator) = separator.filter(|separator| separator.len() == 1) else {
                return (vec![self.obscured(&[whole])], false);
            };
            exact &= text.known().is_some();
            lines.extend(text.text.split_inclusive(separator).map(|line| match self.language {
                Awk | JavaScript => text.with(line.strip_suffix(separator).unwrap_or(line)),
                _ => text.with(line),
            }));
        }
        self.spend(lines.len());
        (lines, exact)
    }

    pub(super) fn print_line(&mut self, value: Value<'a>) {
        self.print(Value::Stream(Stream::Stdout), Layout::Line, &[value], &Call::default());
    }

    fn print(
        &mut self,
        stream: Value<'a>,
        layout: Layout,
        values: &[Value<'a>],
        call: &Call<'a>,
    ) -> Value<'a> {
        let shows_secret = stream == Value::Stream(Stream::Stdout)
            && !(self.opened.is_empty() && self.secrets_among(values).is_empty());
        let is_kept = |stream: &Value<'a>| match stream {
            Value::Stream(Stream::Stdout) => self.printed.is_some() || shows_secret,
            other => matches!(other, Value::Stream(_)),
        };
        if !stream.alternatives().iter().any(is_kept) {
            if matches!(stream, Value::Symbol(name) if is_standard_error(name)) {
                self.show(values);
            }
            return Value::Unknown;
        }
        let mut parts = Vec::new();
        match layout {
            Layout::Printf => {
                let format = self.text_of(values.first().copied().unwrap_or(Value::Unknown));
                parts.push(self.printf(format, values.get(1..).unwrap_or_default()));
            }
            Layout::Line => {
                let separator = self.option(call, &["sep"]).unwrap_or(Value::text(" "));
                parts.extend(values.iter().flat_map(|&value| [separator, value]).skip(1));
                parts.push(self.option(call, &["end"]).unwrap_or(Value::text("\n")));
            }
            Layout::Plain | Layout::Lines => {
                for item in values.iter().flat_map(|&value| self.as_items(value).0) {
                    match layout {
                        Layout::Lines => parts.extend([without_newline(item), Value::text("\n")]),
                        _ => parts.push(item),
                    }
                }
                parts.extend(self.store.get(GLOBALS, "$\\").filter(|_| self.language == Perl));
            }
        }
        let has_choices = parts.iter().any(|part| matches!(part, Value::Either(_)));
        if has_choices || parts.len() <= 16 {
            parts = vec![self.concatenate(&parts)];
        }
        if let Some(printed) = &mut self.printed {
            printed.is_vague |= call.is_vague;
        }
        parts.into_iter().for_each(|part| self.write(stream, part));
        Value::Unknown
    }

    pub(super) fn write(&mut self, stream: Value<'a>, value: Value<'a>) {
        self.for_any(stream, |flow, stream| {
            flow.for_any(value, |flow, value| {
                let mut text = flow.text_of(value);
                if matches!(stream, Value::Stream(Stream::Stdout | Stream::Writing(_))) {
                    flow.report_shown_files(text.text);
                    text.text = flow.outgoing(text.text);
                }
                match stream {
                    Value::Stream(Stream::Stdout) if flow.printed.is_some() => {
                        flow.write_output(text)
                    }
                    Value::Stream(Stream::Stdout)
                        if holds_secret(text.text) && !flow.may_be_sifting_input() =>
                    {
                        flow.printed_secrets.push(text.text)
                    }
                    Value::Stream(Stream::Writing(position)) => {
                        flow.append_written(position, text.text)
                    }
                    Value::Stream(Stream::Into(command)) => {
                        let mut call = Call::of(&[Value::text(command)]);
                        call.named.push(("input", value));
                        flow.run_child(Output::Shared, &call);
                    }
                    _ => {}
                }
                Value::Nothing
            })
        });
    }

    fn write_output(&mut self, text: Text<'a>) {
        let (settled, is_sure) = (self.settle(text), self.store.branch == Branch::default());
        let (Some(settled), Some(printed)) = (settled, &mut self.printed) else { return };
        printed.has_listed |= settled.listed;
        printed.is_vague |= !is_sure;
        if printed.text.len() < limits::COMMAND_BYTES {
            printed.text.push_str(settled.text);
            // Text that may not be printed cannot be trusted to join what follows.
            if !is_sure && !settled.text.ends_with(['\n', '\0']) {
                printed.text.push('\n');
            }
        }
    }

    /// `None` if the output is not understood.
    pub(super) fn printed_content(&mut self) -> Option<Content<'a>> {
        let printed =
            self.printed.take().filter(|printed| printed.text.len() < limits::COMMAND_BYTES)?;
        // Code that seems to print nothing has most likely left that to a library.
        let is_unknown = match printed.text.trim() {
            "" => self.language != Awk && self.effort < Effort::Contents,
            text => text.split_whitespace().all(|word| word == UNKNOWN),
        };
        if is_unknown {
            return None;
        }
        let source = printed.has_listed.then_some(Source::Listing).or(printed.source);
        let source = source.unwrap_or(Source::Call);
        let text = self.keep(&printed.text);
        Some(match printed.is_vague {
            true => Content::any_of(text.split_inclusive(['\n', '\0']), source),
            false => Content::exact(text, source),
        })
    }

    /// awk's record, split.
    fn fields(&mut self) -> Value<'a> {
        let (record, separator) = (self.lookup("$0"), self.lookup("FS"));
        self.for_any(record, |flow, record| flow.split_fields(record, separator))
    }

    fn field(&mut self, number: Value<'a>) -> Value<'a> {
        let fields = self.fields();
        match self.number_of(number) {
            Some(0) => self.lookup("$0"),
            Some(number) => self.index(fields, Value::Number(number.saturating_sub(1))),
            None => self.index(fields, Value::Unknown),
        }
    }

    pub(super) fn set_field(&mut self, number: Value<'a>, value: Value<'a>) {
        let (fields, separator) = (self.fields(), self.lookup("OFS"));
        let position = self
            .number_of(number)
            .map_or(Value::Unknown, |number| Value::Number(number.saturating_sub(1)));
        self.put_entry(fields, position, value);
        let record = self.join_items(fields, separator);
        self.store.set(GLOBALS, "$0", record);
    }
}

fn without_newline(line: Value<'_>) -> Value<'_> {
    let Value::Text(text) = line else { return line };
    text.with(text.text.strip_suffix('\n').unwrap_or(text.text))
}
