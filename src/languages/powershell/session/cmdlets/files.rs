//! The cmdlets that read, write, copy and remove files.

use super::listing::{Selection, child_items, is_hidden};
use super::{Call, Session, Value};
use crate::follow::effort::{Effort, gap_in};
use crate::follow::text::split_extension;
use crate::languages::windows::{self, act_like, below, kind_of};
use crate::model::access::Operation;
use crate::model::value::Arg;
use crate::model::{path, pattern};
use crate::workspace::sweep::{Follow, Sweep};
use crate::workspace::{Kind, NewEntry};

impl<'a> Session<'a, '_> {
    /// The paths in `value`, with wildcards expanded.
    pub fn expanded(&mut self, value: Value<'a>) -> Vec<Arg<'a>> {
        self.selected(value, &Selection::default(), false)
    }

    pub fn selected(
        &mut self,
        value: Value<'a>,
        selection: &Selection,
        sees_hidden: bool,
    ) -> Vec<Arg<'a>> {
        let mut files = Vec::new();
        for leaf in self.leaves(value) {
            for path in self.paths(leaf) {
                let is_wildcard =
                    pattern::has_wildcard(path.text, false) && gap_in(path.text).is_none();
                if !is_wildcard || matches!(leaf, Value::Item(_)) {
                    files.push(path);
                    continue;
                }
                let mut found = windows::expand(self.process, path, sees_hidden || self.is_windows);
                // A name with brackets that matches nothing can still be created.
                files.extend((found.is_empty() && !path.text.contains(['*', '?'])).then_some(path));
                found.retain(|file| selection.keeps(path::file_name(file.text)));
                files.extend(found);
            }
        }
        files
    }

    /// The files that a parameter gives, after `-Filter`, `-Include` and `-Exclude`.
    pub fn files(&mut self, call: &Call<'a>, name: &str) -> Vec<Arg<'a>> {
        let Some(given) = call.given(name) else { return Vec::new() };
        let selection = Selection::of(self, call);
        self.located(given.span, |session| match given.name {
            "LiteralPath" | "PSPath" | "LP" => session.paths(given.value),
            _ => session.selected(given.value, &selection, call.has("Force")),
        })
    }

    pub fn touch_files(&mut self, call: &Call<'a>, name: &str, operation: Operation) {
        if operation == Operation::Read && self.read_listing(call.get(name)) {
            return;
        }
        for file in self.files(call, name) {
            self.located(file.span, |session| session.touch(file, operation));
        }
    }

    fn put(&mut self, call: &Call<'a>, append: bool) -> Value<'a> {
        let value = call.value("Value").or(call.input).unwrap_or(Value::NOTHING);
        let end = if call.is_on("NoNewline") { "" } else { "\n" };
        for file in self.files(call, "Path") {
            self.located(file.span, |session| session.write(file, value, end, append));
        }
        value
    }

    /// The paths that `New-Item` is to make.
    fn new_paths(&mut self, call: &Call<'a>) -> Vec<Arg<'a>> {
        let Some(name) = call.value("Name") else { return self.paths(call.get("Path")) };
        let directories = self.expanded(call.value("Path").unwrap_or(Value::text(".")));
        let names = self.paths(name);
        let arena = self.arena;
        let inside = |&parent| names.iter().map(move |name| below(arena, parent, name.text));
        directories.iter().flat_map(inside).collect()
    }

    /// Does to each source what a POSIX command would.
    fn transfer(&mut self, call: &Call<'a>, command: &'static str) -> Value<'a> {
        self.require(self.effort_for_writes);
        let targets = self.expanded(call.value("Destination").unwrap_or(Value::text(".")));
        for source in self.files(call, "Path") {
            for &target in &targets {
                // `cp` would leave a directory alone, but an empty one is made.
                if command == "cp" && kind_of(self.process, source.text) == Some(Kind::Directory) {
                    self.touch(self.landing(source, target), Operation::MakeDirectory);
                } else if self.step() {
                    act_like(self.process, command, &[source, target]);
                }
            }
        }
        Value::NOTHING
    }

    fn landing(&self, source: Arg<'a>, target: Arg<'a>) -> Arg<'a> {
        match kind_of(self.process, target.text) {
            Some(Kind::Directory) => below(self.arena, target, path::file_name(source.text)),
            _ => target,
        }
    }
}

pub fn get_content<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    if session.read_listing(call.get("Path")) {
        return Value::text(Effort::Contents.gap());
    }
    if let Some(value) = session.drive_value(call.get("Path")) {
        return value;
    }
    let is_whole = call.is_on("Raw");
    let files = session.files(call, "Path");
    let read = |file: Arg<'a>| session.located(file.span, |session| session.read(file, is_whole));
    let parts = Vec::from_iter(files.into_iter().map(read));
    let output = Value::output(session.arena, &parts);
    match () {
        _ if call.has("Delimiter") || call.has("AsByteStream") => session.unfollowed(output, &[]),
        _ if call.has("Tail") || call.has("TotalCount") || !call.get("Path").is_single() => {
            session.some_of(output)
        }
        _ => output,
    }
}

pub fn set_content<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    session.set_drive_value(call.get("Path"), call.value("Value").unwrap_or(call.input()));
    session.put(call, call.has("Append"));
    Value::NOTHING
}

pub fn add_content<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    session.put(call, true);
    Value::NOTHING
}

pub fn tee<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let value = session.put(call, call.has("Append"));
    if let Some(name) = call.get("Variable").known_text() {
        session.set_variable(name, value);
    }
    value
}

/// Each field of a row may be any field of the file.
pub fn import_csv<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let mut call = call.clone();
    call.given.retain(|(names, _)| *names != "Delimiter");
    let lines = get_content(session, &call);
    session.map_items(lines, |session, line| {
        let fields = session.text_of(line).text.split([',', ';', '\t']);
        let fields =
            session.any_of(fields.map(|field| Value::text(field.trim_matches(['"', ' ']))));
        session.table([(crate::model::value::UNKNOWN, fields)]).optional(session.arena)
    })
}

/// Reads the files among the input. Text there is data.
pub fn read_piped<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    if !session.read_listing(call.input()) {
        for leaf in session.leaves(call.input()) {
            if let Value::Item(item) = leaf {
                session.touch(item.path, Operation::Read);
            }
        }
    }
    session.unfollowed(call.input(), &[])
}

/// A match in a file stands as that file, and a match in text as that text.
pub fn select_string<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let is_plain = !call.has("Include") && !call.has("Exclude");
    if is_plain && (session.read_listing(call.input()) || session.read_listing(call.get("Path"))) {
        return session.item(Arg { text: Effort::Names.gap(), ..Arg::default() }, Some(false));
    }
    let selection = Selection::of(session, call);
    let search = |session: &mut Session<'a, '_>, file: Arg<'a>| {
        if !selection.keeps(path::file_name(file.text)) && gap_in(file.text).is_none() {
            return Value::NOTHING;
        }
        session.touch(file, Operation::Read);
        session.item(file.with(session.full_path(file.text)), Some(false)).optional(session.arena)
    };
    let files = session.files(call, "Path");
    let search_named = |file: Arg<'a>| session.located(file.span, |session| search(session, file));
    let mut found = Vec::from_iter(files.into_iter().map(search_named));
    let is_simple = !call.has("SimpleMatch") && !call.has("Context") && !call.has("Quiet");
    let pattern = call.get("Pattern").known_text().filter(|_| is_simple);
    found.push(session.map_items(call.input(), |session, one| {
        match (one, pattern.zip(one.known_text())) {
            (Value::Item(item), _) => search(session, item.path),
            (_, Some((pattern, text)))
                if let Some(regex) = session.regex(pattern, !call.has("CaseSensitive")) =>
            {
                if regex.is_match(text) == call.has("NotMatch") { Value::NOTHING } else { one }
            }
            _ => one.optional(session.arena),
        }
    }));
    if call.has("Quiet") {
        return Value::unknown();
    }
    session.output(found)
}

pub fn new_item<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let value = call.value("Value").or(call.input).unwrap_or(Value::NOTHING);
    session.set_drive_value(call.get("Path"), value);
    let kind =
        call.get("ItemType").known_text().and_then(|kind| kind.to_lowercase().chars().next());
    let link = match kind {
        Some('d' | 'c') => return make_directory(session, call),
        Some('s' | 'j') => Some("ln -sfn"),
        Some('h') => Some("ln -f"),
        _ => None,
    };
    let mut made = Vec::new();
    for file in session.new_paths(call) {
        match link {
            Some(command) => {
                for target in session.paths(value) {
                    act_like(session.process, command, &[target, file]);
                }
            }
            None => session.write(file, value, "", false),
        }
        made.push(session.item_at(file));
    }
    Value::output(session.arena, &made)
}

pub fn make_directory<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let mut made = Vec::new();
    for directory in session.new_paths(call) {
        session.touch(directory, Operation::MakeDirectory);
        session.process.leave(directory, NewEntry::Directory);
        made.push(session.item_at(directory));
    }
    Value::output(session.arena, &made)
}

/// Without `-Recurse` a terminal asks, and then removes the tree all the same.
pub fn remove<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let files = match call.has("Recurse") && (call.has("Include") || call.has("Filter")) {
        true => {
            let found = child_items(session, call);
            session.paths(found)
        }
        false => session.files(call, "Path"),
    };
    for file in files {
        if session.step() {
            session.process.sweep(file, &Sweep::everything(Operation::Remove));
        }
    }
    Value::NOTHING
}

pub fn copy<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    if !call.has("Recurse") || !call.has("Filter") && !call.has("Exclude") {
        return session.transfer(call, if call.has("Recurse") { "cp -rL" } else { "cp" });
    }
    // Below a directory, -Filter and -Exclude choose among the files, and -Include does not.
    let selection = Selection::of(session, call).without_include();
    let sweep = Sweep::everything(Operation::Read).following(Follow::Always);
    let sweep = sweep.filtered(move |entry| entry.is_directory() || selection.keeps(entry.name));
    let targets = session.expanded(call.value("Destination").unwrap_or(Value::text(".")));
    for source in session.files(call, "Path") {
        for &target in &targets {
            let landing = session.landing(source, target);
            let path = session.process.absolute(landing.text);
            session.process.sweep(source, &sweep.clone().landing_at(Some(path)));
            session.touch(landing, Operation::Write);
        }
    }
    Value::NOTHING
}

pub fn move_item<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    session.transfer(call, "mv")
}

pub fn rename<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let names = session.paths(call.get("NewName"));
    for source in session.files(call, "Path") {
        for name in &names {
            windows::rename(session.process, source, name.with(path::file_name(name.text)));
        }
    }
    Value::NOTHING
}

pub fn compress<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let is_windows = session.is_windows;
    let sweep = Sweep::everything(Operation::Read).following(Follow::Always);
    let sweep = sweep.filtered(move |entry| !is_hidden(entry.name, is_windows));
    for source in session.files(call, "Path") {
        session.process.sweep(source, &sweep);
    }
    Value::NOTHING
}

pub fn expand<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    for archive in session.files(call, "Path") {
        let default = Value::text(split_extension(path::file_name(archive.text)).0);
        for directory in session.paths(call.value("DestinationPath").unwrap_or(default)) {
            session.unpack(archive, directory);
        }
    }
    Value::NOTHING
}

/// A `file:` address is read, and so is each item in a form or a body.
pub fn request<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let mut sent = vec![call.get("Body")];
    for leaf in session.leaves(call.get("Form")) {
        if let Value::Table(form) = leaf {
            sent.extend(session.store.entries(form).into_iter().map(|(_, value)| value));
        }
    }
    read_piped(session, &Call { input: Some(session.list(sent)), ..call.clone() });
    for address in session.each_text(call.get("Uri")) {
        if session.lower(address.text).starts_with("file:") {
            session.touch_paths(Value::Text(address), Operation::Read);
        }
    }
    Value::unknown()
}

pub fn temporary<'a>(session: &mut Session<'a, '_>, _: &Call<'a>) -> Value<'a> {
    session.item(session.text_of(session.temporary()), Some(false))
}
