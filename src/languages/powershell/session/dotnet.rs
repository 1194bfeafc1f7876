//! The .NET methods that reach files, programs or code.

use super::Session;
use super::secrets::without_secret;
use super::value::{Item, Value};
use crate::follow::text::is_among;
use crate::languages::windows::act_like;
use crate::model::access::Operation::{
    self, Edit, List, MakeDirectory, Mention, Read, Remove, Write,
};
use crate::model::value::{Arg, UNKNOWN};
use crate::workspace::NewEntry;
use crate::workspace::sweep::Sweep;

/// What a method does with its arguments.
#[derive(Clone, Copy)]
enum Effect {
    /// An operation on each argument that has one.
    Touch(&'static [Option<Operation>]),
    /// Opens the first, and gives a stream.
    Stream(Operation),
    /// As `Stream`, by the mode and access that follow.
    Open,
    Text,
    Lines,
    Put {
        append: bool,
    },
    /// Does to the first two what this POSIX command does.
    Like(&'static str),
    Link,
    RemoveTree,
    Pack,
    Names,
    Item,
    Nothing,
}

/// The last part of a type's name, its methods, and their effect. An item has those of `file` or
/// `directory` with itself as first argument, and `*` is any object.
const METHODS: &[(&str, &str, Effect)] = &[
    ("file", "readalltext", Effect::Text),
    ("file", "readalllines readlines", Effect::Lines),
    ("file", "readallbytes", Effect::Touch(&[Some(Read)])),
    ("file zipfile", "openread opentext", Effect::Stream(Read)),
    ("file", "openwrite create createtext appendtext", Effect::Stream(Write)),
    ("file zipfile", "open openhandle", Effect::Open),
    ("file", "writealltext writealllines writeallbytes", Effect::Put { append: false }),
    ("file", "appendalltext appendalllines appendallbytes", Effect::Put { append: true }),
    ("file", "copy copyto", Effect::Like("cp")),
    ("file directory", "move moveto", Effect::Like("mv -T")),
    ("file", "replace", Effect::Like("mv -T")),
    ("file", "delete", Effect::Touch(&[Some(Remove)])),
    ("file", "encrypt decrypt", Effect::Touch(&[Some(Edit)])),
    ("file directory", "createsymboliclink createassymboliclink", Effect::Link),
    (
        "file directory",
        "setattributes setunixfilemode setaccesscontrol setcreationtime setlastwritetime setlastaccesstime",
        Effect::Touch(&[Some(Write)]),
    ),
    (
        "file directory",
        "exists refresh gettype getattributes getunixfilemode getaccesscontrol getcreationtime getlastwritetime getlastaccesstime",
        Effect::Nothing,
    ),
    ("directory", "delete", Effect::RemoveTree),
    ("directory", "create createdirectory", Effect::Touch(&[Some(MakeDirectory)])),
    (
        "directory",
        "getfiles enumeratefiles getdirectories enumeratedirectories getfilesystementries enumeratefilesystementries getfilesysteminfos enumeratefilesysteminfos",
        Effect::Names,
    ),
    ("fileinfo directoryinfo", "new", Effect::Item),
    ("streamreader", "new", Effect::Stream(Read)),
    ("streamwriter", "new", Effect::Stream(Write)),
    ("filestream", "new", Effect::Open),
    ("filesystemwatcher", "new", Effect::Touch(&[Some(List)])),
    ("zipfile", "createfromdirectory", Effect::Pack),
    ("zipfile", "extracttodirectory", Effect::Like("unzip")),
    (
        "*",
        "load loadfile loadfrom downloadstring downloaddata openread opentextfile getreader",
        Effect::Touch(&[Some(Read)]),
    ),
    (
        "*",
        "save saveas savetofile createtextfile deletefile getwriter",
        Effect::Touch(&[Some(Write)]),
    ),
    ("*", "downloadfile copyfile", Effect::Touch(&[Some(Read), Some(Write)])),
    ("*", "uploadfile", Effect::Touch(&[None, Some(Mention), Some(Mention)])),
    ("*", "invoke invokemember addargument addparameter", Effect::Touch(&[Some(Mention); 5])),
];

/// Types whose methods compute from their arguments, and open nothing.
const CONVERTERS: &str = "string char regex convert bitconverter encoding utf8 ascii default unicode \
    bigendianunicode utf32 utf8encoding uri httputility webutility path array enumerable marshal";
/// Types that are given text for other reasons than to open it.
const HARMLESS: &str = "console math datetime guid environment version timespan wildcardpattern";
const COLLECTIONS: &str = "list arraylist queue stack hashset stringbuilder";

fn effect(owner: &str, method: &str) -> Option<Effect> {
    let method = method.trim_end_matches("async").trim_end_matches("utc");
    let is_it =
        |entry: &&(&str, &str, Effect)| is_among(owner, entry.0) && is_among(method, entry.1);
    METHODS.iter().find(is_it).map(|entry| entry.2)
}

/// `list` for `collections.generic.list[string]`.
fn short_name(owner: &str) -> &str {
    owner.split('[').next().and_then(|name| name.rsplit('.').next()).unwrap_or(owner)
}

impl<'a> Session<'a, '_> {
    pub fn type_property(&mut self, owner: &'a str, name: &'a str) -> Value<'a> {
        match (short_name(owner), name) {
            ("console", "out" | "error") => Value::Type(owner),
            ("encoding", _) | ("executioncontext", "invokecommand") => Value::Type(name),
            ("executioncontext", "sessionstate") => Value::Type(owner),
            ("path", "directoryseparatorchar" | "altdirectoryseparatorchar") => Value::text("/"),
            ("environment", "newline") => Value::text("\n"),
            ("environment", "currentdirectory") => Value::text(self.start),
            ("string", "empty") => Value::text(""),
            ("filemode" | "fileaccess" | "searchoption" | "ziparchivemode", _) => Value::text(name),
            _ => Value::unknown(),
        }
    }

    pub fn call_type(
        &mut self,
        owner: &'a str,
        name: &'a str,
        arguments: &[Value<'a>],
    ) -> Value<'a> {
        let owner = short_name(owner);
        if let Some(effect) = effect(owner, name) {
            return self.apply_effect(effect, name, arguments);
        }
        if owner == "console" || owner.ends_with("exception") {
            self.show(arguments);
        }
        match (owner, name, arguments) {
            ("scriptblock", "create", &[code]) | ("invokecommand", "newscriptblock", &[code]) => {
                self.compile(code)
            }
            ("invokecommand", "expandstring", &[text]) => self.expand_string(text),
            ("process", "start", &[program, ref rest @ ..]) => {
                self.start_process(program, rest.first().copied(), None);
                Value::unknown()
            }
            ("directory", "setcurrentdirectory", &[directory]) => {
                self.move_process(directory);
                Value::NOTHING
            }
            ("directory", "getcurrentdirectory", _) => Value::text(self.start),
            ("path", "gettemppath" | "gettempfilename", _) => self.temporary(),
            ("environment", "getenvironmentvariable", [key, ..])
                if let Some(key) = key.known_text() =>
            {
                self.variable(self.keep(&format!("env:{key}")))
            }
            ("environment", "getenvironmentvariables", _)
                if let Some(variables) = self.secret_environment("*") =>
            {
                self.table(variables.into_iter().chain([(UNKNOWN, Value::unknown())]))
            }
            ("environment", "setenvironmentvariable", [key, value, ..])
                if let Some(key) = key.known_text() =>
            {
                self.set_variable(self.keep(&format!("env:{key}")), *value);
                Value::NOTHING
            }
            ("environment", "setenvironmentvariable", &[_, value, ..]) => {
                self.note_setting("", value);
                Value::NOTHING
            }
            (_, "new", _) if is_among(owner, COLLECTIONS) => self.collection(self.list(
                arguments.iter().copied().filter(|first| !matches!(first, Value::Number(_))),
            )),
            ("hashtable" | "dictionary", "new", _) => self.table([]),
            _ if is_among(owner, CONVERTERS) => self.map_all(arguments, |session, arguments| {
                session.pure_function(owner, name, arguments).unwrap_or_else(|| {
                    let all = Value::list(session.arena, arguments);
                    session.run_blocks(all, Value::unknown());
                    let is_own =
                        session.leaves(all).first().is_some_and(|first| first.gap().is_none());
                    if is_own { session.obscured(arguments) } else { session.gap_after(arguments) }
                })
            }),
            _ => {
                if !is_among(owner, HARMLESS) && !owner.ends_with("exception") {
                    self.apply_effect(Effect::Touch(&[Some(Mention); 3]), name, arguments);
                }
                self.call_object(Value::unknown(), name, arguments)
            }
        }
    }

    pub fn call_item(
        &mut self,
        item: Item<'a>,
        name: &'a str,
        arguments: &[Value<'a>],
    ) -> Value<'a> {
        let mut owners = ["file", "directory"];
        if item.is_directory == Some(true) {
            owners.reverse();
        }
        match owners.into_iter().find_map(|owner| effect(owner, name)) {
            Some(effect) if name != "replace" || item.is_directory.is_some() => {
                self.apply_effect(effect, name, &[&[Value::Text(item.path)], arguments].concat())
            }
            _ => self.method(Value::Text(item.path), name, arguments),
        }
    }

    /// A method of an object whose type is not known.
    pub fn call_object(
        &mut self,
        owner: Value<'a>,
        name: &'a str,
        arguments: &[Value<'a>],
    ) -> Value<'a> {
        if let ("invokescript" | "addscript", &[code, ..]) = (name, arguments) {
            return self.run_text(code);
        }
        if let Some(effect) = effect("*", name) {
            self.apply_effect(effect, name, arguments);
        }
        self.run_blocks(Value::list(self.arena, arguments), Value::unknown());
        let result = self.unfollowed(owner, arguments);
        if self.secrets_among(&[owner]).is_empty() { without_secret(result) } else { result }
    }

    /// A path outside every root.
    pub fn temporary(&self) -> Value<'a> {
        Value::text(self.keep(&format!("/tmp/{UNKNOWN}")))
    }

    fn apply_effect(&mut self, effect: Effect, name: &str, arguments: &[Value<'a>]) -> Value<'a> {
        if let Effect::Touch(operations) = effect {
            for (&argument, operation) in arguments.iter().zip(operations) {
                let Some(operation) = *operation else { continue };
                self.each_process_file(argument, |session, file| {
                    session.touch(file, operation);
                    Value::NOTHING
                });
            }
            return Value::unknown();
        }
        let Some((&first, rest)) = arguments.split_first() else { return Value::unknown() };
        if let Value::Stream(_) = first {
            return first;
        }
        self.each_process_file(first, |session, file| {
            session.apply_to_file(effect, name, file, rest)
        })
    }

    fn apply_to_file(
        &mut self,
        effect: Effect,
        name: &str,
        file: Arg<'a>,
        rest: &[Value<'a>],
    ) -> Value<'a> {
        let second = rest.first().copied().unwrap_or(Value::NOTHING);
        let words = self.each_text(Value::list(self.arena, rest));
        let says = |word: &str| words.iter().any(|given| given.text.eq_ignore_ascii_case(word));
        match effect {
            Effect::Text | Effect::Lines => return self.read(file, matches!(effect, Effect::Text)),
            Effect::Stream(operation) => {
                self.touch(file, operation);
                return Value::Stream(self.process.absolute(file.text));
            }
            Effect::Open => {
                let writes =
                    ["create", "createnew", "append", "truncate", "write"].into_iter().any(says);
                // A later `Read` says how the file is shared.
                let reads = words.iter().take(2).any(|word| word.text.eq_ignore_ascii_case("read"));
                let operation = match (writes, reads) {
                    (true, _) => Write,
                    (false, true) => Read,
                    (false, false) => Edit,
                };
                return self.apply_to_file(Effect::Stream(operation), name, file, rest);
            }
            Effect::Put { append } => {
                self.write(file, second, if name.contains("lines") { "\n" } else { "" }, append)
            }
            Effect::Like(command) => {
                for target in self.paths(second) {
                    match command {
                        "unzip" => self.unpack(file, target),
                        _ => act_like(self.process, command, &[file, target]),
                    }
                }
            }
            Effect::Link => {
                self.touch(file, Write);
                for target in self.paths(second) {
                    self.process.leave(file, NewEntry::Link(target.text.to_owned()));
                }
            }
            Effect::RemoveTree => self.process.sweep(file, &Sweep::everything(Remove)),
            Effect::Pack => {
                self.process.sweep(file, &Sweep::everything(Read));
                self.touch_paths(second, Write);
            }
            Effect::Names => return self.directory_entries(file, name, rest),
            Effect::Item => return self.item_at(file),
            Effect::Touch(_) | Effect::Nothing => {}
        }
        Value::unknown()
    }
}
