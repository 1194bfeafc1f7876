//! Starting a program: by its table entry, as a script, or by the rule for unknown programs.

use super::interpreter::Interpreter;
use crate::follow::Process;
use crate::follow::source;
use crate::languages::windows;
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::path;
use crate::model::value::{Arg, OBSCURED, is_known};
use crate::programs::{shellfence, table};
use crate::workspace::Kind;

/// Whether a program in this directory can be taken to be what its name says.
fn is_install_directory(directory: &str) -> bool {
    matches!(path::file_name(directory), "bin" | ".bin" | "sbin" | "Scripts" | "shims")
}

impl<'a> Interpreter<'a> {
    /// Models one process, in the directory [`Interpreter::cwd`].
    pub fn run_program(&mut self, argv: &'a [Arg<'a>]) {
        let argv = windows::with_own_drives(self, argv);
        let Some(&program) = argv.first() else { return };
        let saved = (self.state, self.cwd, self.program);
        let open = self.descriptors.len();
        self.has_printed = false;
        self.nest(|shell| {
            let program = shell.find_in_added_path(program).unwrap_or(program);
            shell.program = path::file_name(program.text);
            if program.text.contains('/') {
                shell.run_file(program, argv);
            } else if !shell.run_known(program.text, argv) {
                shell.run_unknown(argv);
            }
        });
        (self.state, self.cwd, self.program) = saved;
        self.descriptors.truncate(open);
        if !std::mem::replace(&mut self.has_printed, true) {
            self.emit_later(None, path::file_name(argv[0].text), &argv[1..]);
        }
    }

    /// Models a program that the table has, also as `CAT` or `cat.exe`, which run on macOS and Windows.
    fn run_known(&mut self, name: &'a str, argv: &'a [Arg<'a>]) -> bool {
        if table::run(self, name, argv) {
            return true;
        }
        let lowercase = name.to_ascii_lowercase();
        let bare = lowercase.strip_suffix(".exe").unwrap_or(&lowercase);
        bare != name && table::run(self, bare, argv)
    }

    fn run_unknown(&mut self, argv: &'a [Arg<'a>]) {
        // No program has an empty name.
        if argv[0].text.is_empty() {
            return;
        }
        if argv[0].text.contains(OBSCURED) {
            self.unresolved(argv[0], "it runs a program whose name the guard cannot follow");
        }
        if shellfence::may_be_allow(argv) {
            let words = self.arena.alloc_slice_copy(&[argv[0], argv[0].with("allow")]);
            table::run(self, shellfence::NAME, words);
        }
        // An alias has been followed already. Its name counts as a program only if it is one too.
        let is_only_alias = self.state.aliases.get(argv[0].text).is_some()
            && which::which_in(argv[0].text, self.environment.get("PATH"), self.cwd).is_err();
        if !is_only_alias || self.active.contains(&argv[0].text) {
            table::mention_all(self, &argv[1..]);
        }
    }

    fn run_file(&mut self, file: Arg<'a>, argv: &'a [Arg<'a>]) {
        self.touch(file, Operation::Run);
        let written = self.absolute(file.text);
        let resolved = self.workspace.resolve(written, true).path;
        let real = &*self.arena.alloc_str(&self.workspace.original(&resolved));
        let is_new = self.has_written(written) || self.workspace.is_new(written);
        let is_installed = is_install_directory(path::parent(written)) && !is_new;
        if is_installed && self.run_known(path::file_name(written), argv) {
            return;
        }

        // A compiled program has no text, and its real name is all there is to go by.
        let script = self.contents(file).and_then(|_| source::load(self, file));
        let texts = script.map_or(&[][..], |script| script.texts);
        let goes_by_name = texts.is_empty()
            || is_install_directory(path::parent(real)) && !self.has_written(written);
        let is_known_name = goes_by_name && self.run_known(path::file_name(real), argv);
        if !is_known_name {
            self.run_unknown(argv);
        }
        for text in texts.iter().filter(|_| !is_known_name) {
            match text.strip_prefix("#!").and_then(|rest| rest.lines().next()) {
                Some(line) => self.run_by_shebang(file, line, &argv[1..]),
                None if text.contains('\0') => {}
                None => self.in_script(script, |shell| {
                    shell.shell(file.with(text), Dialect::Bash, &[&[file], &argv[1..]].concat());
                }),
            }
        }
    }

    fn run_by_shebang(&mut self, file: Arg<'a>, line: &'a str, args: &[Arg<'a>]) {
        let words = shell_words::split(line).unwrap_or_default();
        let mut argv: Vec<_> =
            words.iter().map(|word| file.with(self.arena.alloc_str(word))).collect();
        let Some(interpreter) = argv.first_mut() else { return };
        interpreter.text = path::file_name(interpreter.text);
        argv.push(file);
        argv.extend(args);
        // The interpreter's own model loads the script.
        self.spawn(&argv);
    }

    /// Looks a bare name up in the directories that the call itself has put on `PATH`.
    pub fn find_in_added_path(&mut self, name: Arg<'a>) -> Option<Arg<'a>> {
        let search_path = self.state.variables.get("PATH").filter(|_| !name.text.contains('/'))?;
        let inherited = self.environment.get("PATH").unwrap_or_default();
        let directories =
            search_path.elements.first()?.texts.iter().flat_map(|text| text.split(':'));
        for directory in directories {
            if is_known(directory) && !inherited.split(':').any(|old| old == directory) {
                let directory = if directory.is_empty() { "." } else { directory };
                let file = self.concat(&[directory, "/", name.text]);
                if self.workspace.kind(self.absolute(file)) == Some(Kind::File) {
                    return Some(name.with(file));
                }
            }
        }
        None
    }
}
