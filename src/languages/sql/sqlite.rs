//! The sqlite3 shell: its database, its dot commands, and the SQL that names files.

use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::value::{Arg, join};
use crate::workspace::sweep::Sweep;

/// How deep `.read` is followed.
const SCRIPT_DEPTH: usize = 4;
const CHANGING: [&str; 7] = ["insert", "update", "delete", "create", "drop", "alter", "reindex"];

struct Session<'a, 'p> {
    process: &'p mut dyn Process<'a>,
    /// The databases that a changing statement may write.
    writable: Vec<Arg<'a>>,
    is_read_only: bool,
    depth: usize,
}

pub fn sqlite<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has_any(&["-version", "-help"]) {
        return;
    }
    let is_read_only = arguments.has("-readonly");
    let mut session = Session { process, writable: Vec::new(), is_read_only, depth: 0 };
    arguments.operands.iter().take(1).for_each(|&database| session.open(database));

    arguments.values("-init").for_each(|file| session.run_file(file));
    let scripts = arguments.values("-cmd").chain(arguments.operands.iter().skip(1).copied());
    scripts.for_each(|script| session.run(script));
    if arguments.operands.len() > 1 {
        return;
    }
    if !session.process.has_stdin() {
        return session.process.interactive(arguments.program);
    }
    for script in session.process.stdin().pieces {
        session.run(arguments.program.with(script));
    }
}

/// Opens `database` and runs `statements` on it, as a library does.
pub fn run<'a>(process: &mut dyn Process<'a>, database: Arg<'a>, statements: &'a str) {
    let mut session = Session { process, writable: Vec::new(), is_read_only: false, depth: 0 };
    session.open(database);
    session.run(database.with(statements));
}

impl<'a> Session<'a, '_> {
    fn open(&mut self, database: Arg<'a>) {
        let (name, query) = match database.text.strip_prefix("file:") {
            Some(uri) => uri.split_once('?').unwrap_or((uri, "")),
            None => (database.text, ""),
        };
        if name == ":memory:" {
            return;
        }
        let database = database.with(name);
        self.process.touch(database, Operation::Read);
        if !self.is_read_only && !query.contains("mode=ro") {
            self.writable.push(database);
            // Opening a database that is not there creates it.
            if self.process.workspace().kind(self.process.absolute(name)).is_none() {
                self.process.touch(database, Operation::Write);
            }
        }
    }

    fn change(&mut self) {
        for database in self.writable.drain(..) {
            self.process.touch(database, Operation::Write);
        }
    }

    fn run_file(&mut self, file: Arg<'a>) {
        self.process.touch(file, Operation::Read);
        if self.depth < SCRIPT_DEPTH && !self.process.is_finished() {
            self.depth += 1;
            let scripts = self.process.contents(file).map(|content| content.pieces);
            scripts.into_iter().flatten().for_each(|script| self.run(file.with(script)));
            self.depth -= 1;
        }
    }

    fn run(&mut self, script: Arg<'a>) {
        let script = Arg { listed: false, ..script };
        let mut rest = script.text.trim_start();
        // The two words before a string say whether it is a file.
        let mut before = [""; 2];
        while let Some(first) = rest.chars().next() {
            let up_to = |end| rest[1..].split_once(end).unwrap_or((&rest[1..], ""));
            let passed = &script.text[..script.text.len() - rest.len()];
            let starts_line =
                || passed.trim_end_matches(' ').chars().last().is_none_or(|c| c == '\n');
            rest = match first {
                '.' if starts_line() => {
                    let (line, after) = up_to("\n");
                    self.run_dot_command(script.with(line.trim_end()));
                    after
                }
                '-' if rest.starts_with("--") => up_to("\n").1,
                '/' if rest.starts_with("/*") => up_to("*/").1,
                '\'' | '"' => {
                    let (text, after) = self.string(rest);
                    self.use_string(before, script.with(text));
                    before = [""; 2];
                    after
                }
                _ if first.is_alphanumeric() => {
                    let (word, after) = rest.split_at(
                        rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()),
                    );
                    if CHANGING.iter().any(|verb| word.eq_ignore_ascii_case(verb)) {
                        self.change();
                    }
                    before = [before[1], word];
                    after
                }
                _ => &rest[first.len_utf8()..],
            }
            .trim_start();
        }
    }

    /// A string and any that `||` joins to it, and what follows them.
    fn string(&self, mut rest: &'a str) -> (&'a str, &'a str) {
        let mut parts = Vec::new();
        loop {
            let (text, after) = rest[1..].split_once(&rest[..1]).unwrap_or((&rest[1..], ""));
            parts.push(text);
            match after.trim_start().strip_prefix("||").map(str::trim_start) {
                Some(next) if next.starts_with(['\'', '"']) => rest = next,
                _ => return (join(self.process.arena(), &parts), after),
            }
        }
    }

    fn use_string(&mut self, before: [&str; 2], text: Arg<'a>) {
        let [earlier, last] = before.map(str::to_ascii_lowercase);
        match (&*earlier, &*last) {
            (_, "readfile" | "zipfile" | "load_extension") | ("csv", "filename") => {
                self.process.touch(text, Operation::Read)
            }
            (_, "writefile") | ("vacuum", "into") => self.process.touch(text, Operation::Write),
            (_, "fsdir") => self.process.sweep(text, &Sweep::everything(Operation::Read)),
            (_, "attach") | ("attach", "database") => self.open(text),
            _ => {}
        }
    }

    fn run_dot_command(&mut self, line: Arg<'a>) {
        let (name, rest) = line.text.split_once(char::is_whitespace).unwrap_or((line.text, ""));
        // A command may be shortened.
        let is = |commands: &[&str]| {
            name.len() > 1 && commands.iter().any(|command| command.starts_with(name))
        };
        let arena = self.process.arena();
        let words = shell_words::split(rest)
            .unwrap_or_else(|_| rest.split_whitespace().map(str::to_owned).collect());
        let operands: Vec<_> = words
            .iter()
            .filter(|word| !word.starts_with('-') && word.parse::<u32>().is_err())
            .map(|word| line.with(arena.alloc_str(word)))
            .collect();
        let (Some(&first), Some(&last)) = (operands.first(), operands.last()) else { return };
        if is(&["shell", "system"]) {
            let command = if words.len() == 1 { first } else { line.with(rest) };
            self.process.shell(command, Dialect::Bash, &[]);
        } else if let Some(command) =
            first.text.strip_prefix('|').filter(|_| is(&["read", "import", "output", "once"]))
        {
            let command = rest.trim_start().strip_prefix('|').unwrap_or(command);
            self.process.shell(line.with(command), Dialect::Bash, &[]);
        } else if is(&["read"]) {
            self.run_file(first);
        } else if is(&["import", "restore", "load"]) {
            self.process.touch(if is(&["restore"]) { last } else { first }, Operation::Read);
            self.change();
        } else if is(&["output", "once", "backup", "save", "clone", "log", "trace"]) {
            self.process.touch(last, Operation::Write);
        } else if is(&["open"]) {
            self.writable.clear();
            self.open(first);
        } else if is(&["archive"]) {
            operands
                .into_iter()
                .for_each(|tree| self.process.sweep(tree, &Sweep::everything(Operation::Read)));
        } else if is(&["cd"]) {
            self.process.chdir(first);
        }
    }
}
