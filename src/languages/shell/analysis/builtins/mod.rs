//! The builtins that change the shell's own state. Those that only print are table entries.

mod declare;
mod directory;
mod options;
mod read;

pub use declare::declares;

use super::interpreter::Interpreter;
use super::state::Outcome;
use super::stream::Stream;
use super::variable::{Attributes, Value, Variable};
use crate::follow::Process;
use crate::model::span::Span;
use crate::model::value::{Arg, Source, UNKNOWN};
use crate::programs::text::{self, format};

/// A builtin's option letters, and the words after them.
struct Switches<'a> {
    given: smallvec::SmallVec<[(char, &'a str); 2]>,
    operands: &'a [Arg<'a>],
}

impl<'a> Switches<'a> {
    /// `with_value` lists the letters that take a value.
    fn parse(mut args: &'a [Arg<'a>], with_value: &str) -> Self {
        let mut given = smallvec::SmallVec::new();
        while let [first, rest @ ..] = args
            && let Some(letters) =
                first.text.strip_prefix('-').filter(|letters| !letters.is_empty())
        {
            args = rest;
            if letters == "-" {
                break;
            }
            for (index, letter) in letters.char_indices() {
                if !with_value.contains(letter) {
                    given.push((letter, ""));
                    continue;
                }
                let attached = Some(&letters[index + 1..]).filter(|value| !value.is_empty());
                let value = attached.or_else(|| Some(args.split_off_first()?.text));
                given.push((letter, value.unwrap_or("")));
                break;
            }
        }
        Self { given, operands: args }
    }

    fn value(&self, letter: char) -> Option<&'a str> {
        self.given.iter().rfind(|given| given.0 == letter).map(|given| given.1)
    }

    fn has(&self, letter: char) -> bool {
        self.value(letter).is_some()
    }
}

impl<'a> Interpreter<'a> {
    /// Follows `argv` if it is such a builtin.
    pub(super) fn builtin(&mut self, argv: &'a [Arg<'a>]) -> Option<Outcome<'a>> {
        let (name, args) = (argv[0].text, &argv[1..]);
        let operands = || Switches::parse(args, "").operands;
        let mut status = None;
        match name {
            "cd" | "chdir" => return Some(self.cd(args)),
            "pushd" => return Some(self.pushd(args)),
            "popd" => return Some(self.popd(args)),
            "exit" | "logout" | "return" | "break" | "continue" => {
                return Some(self.jump(name, args));
            }
            "source" | "." => return Some(self.source(operands())),
            "eval" => return Some(self.eval(operands())),
            "exec" | "command" | "builtin" | "noglob" | "nocorrect" => {
                return self.nest(|shell| shell.precommand(name, args));
            }
            "read" => return Some(self.read_builtin(args)),
            ":" | "true" => status = Some(true),
            "false" => status = Some(false),
            "test" => status = self.test(args),
            "[" => status = args.split_last().and_then(|(_, inside)| self.test(inside)),
            "shift" => status = self.shift(args),
            "let" => args.iter().for_each(|arg| {
                status = self.arithmetic(self.one(arg.text)).map(|number| number != 0)
            }),
            "unset" => self.unset(args),
            "alias" => self.alias(operands()),
            "hash" => self.hash(args),
            "trap" => self.trap(operands()),
            "set" => self.set(args),
            "shopt" => self.shopt(args),
            "setopt" | "unsetopt" => {
                args.iter().for_each(|arg| self.set_option(arg.text, name == "setopt"))
            }
            "mapfile" | "readarray" => self.mapfile(args),
            "compgen" => self.compgen(args),
            "getopts" => self.getopts(args),
            "printf" if args.first()?.text.starts_with("-v") => self.printf_to_variable(args),
            _ if declares(name) => self.declare_args(name, args),
            _ => return None,
        }
        Some(self.ends(status))
    }

    fn eval(&mut self, args: &'a [Arg<'a>]) -> Outcome<'a> {
        let (Some(first), Some(last)) = (args.first(), args.last()) else {
            return self.ends(Some(true));
        };
        let words: Vec<_> = args.iter().flat_map(|arg| [" ", arg.text]).skip(1).collect();
        let span = Span { end: last.span.end.max(first.span.end), ..first.span };
        let code = Arg { text: self.concat(&words), span, listed: false };
        self.run_code(code)
    }

    /// The shell is taken to go on after `exec`, as it does when that fails under `execfail`.
    fn precommand(&mut self, name: &str, args: &'a [Arg<'a>]) -> Outcome<'a> {
        let switches = Switches::parse(args, "a");
        if name == "command" && (switches.has('v') || switches.has('V')) {
            let found = text::installed_paths(switches.operands);
            self.emit(Stream::of_text(self.arena.alloc_str(&found), Source::Outside, self.arena));
            return self.ends(None);
        }
        self.run_command(switches.operands)
    }

    fn jump(&mut self, name: &str, args: &[Arg<'a>]) -> Outcome<'a> {
        let number = args.first().and_then(|arg| arg.text.parse::<usize>().ok());
        let (state, depth) = (self.state, self.frame.loops.len());
        match name {
            // Each of these three is an error that bash carries on from.
            "break" | "continue" if depth == 0 => return self.ends(None),
            "return" if self.frame.calls.is_empty() => return self.ends(None),
            _ if args.len() > 1 => return self.ends(None),
            "break" | "continue" => {
                let jumps = &mut self.frame.loops[depth - number.unwrap_or(1).clamp(1, depth)];
                if name == "break" { &mut jumps.breaks } else { &mut jumps.continues }.push(state);
            }
            "return" => {
                let last = self.frame.calls.len() - 1;
                let returned = Outcome::of(state, number.map(|status| status % 256 == 0));
                self.frame.calls[last].returns =
                    self.either(self.frame.calls[last].returns, returned);
            }
            _ => self.frame.exits.push(state),
        }
        Outcome::NEVER
    }

    fn shift(&mut self, args: &[Arg<'a>]) -> Option<bool> {
        let positional = self.lookup("@");
        let count = args.first().map_or(Some(1), |arg| arg.text.parse::<usize>().ok());
        let Some(count) = count.filter(|_| !positional.has(Attributes::UNORDERED)) else {
            self.bind("@", positional.with(Attributes::UNORDERED | Attributes::MAYBE_UNSET));
            return None;
        };
        let Some(elements) = positional.elements.get(count..) else { return Some(false) };
        self.bind("@", Variable { elements, ..positional });
        (!positional.has(Attributes::DOUBTS)).then_some(true)
    }

    fn alias(&mut self, definitions: &[Arg<'a>]) {
        for (name, text) in definitions.iter().filter_map(|arg| arg.text.split_once('=')) {
            self.state.aliases.set(self.arena, name, self.one(text));
        }
    }

    /// `hash -p FILE NAME` makes the name run that file, as an alias would.
    fn hash(&mut self, args: &'a [Arg<'a>]) {
        let switches = Switches::parse(args, "p");
        let Some(file) = switches.value('p') else { return };
        let value = self.one(self.keep(shell_words::quote(file)));
        for name in switches.operands {
            self.state.aliases.set(self.arena, name.text, value);
        }
    }

    /// Prints the words of `-W` and the matches of `-G` and `-f`, and runs `-C` and `-F`.
    fn compgen(&mut self, args: &'a [Arg<'a>]) {
        let switches = Switches::parse(args, "oAGWFCXPS");
        let prefix = switches.operands.first().map_or("", |prefix| prefix.text);
        if switches.has('e') || switches.has('v') {
            let names = self.env_names().into_iter().filter(|name| name.starts_with(prefix));
            let lines = self.keep(String::from_iter(names.flat_map(|name| [name, "\n"])));
            self.emit(Stream::of_text(lines, Source::Outside, self.arena));
        }
        let files = (switches.has('f') || switches.has('d'))
            .then(|| format!("shopt -s dotglob; printf '%s\\n' {}*", shell_words::quote(prefix)));
        let values = |letters: &'a str| letters.chars().filter_map(|letter| switches.value(letter));
        let words = values("WG").map(|words| format!("printf '%s\\n' {words}"));
        let commands = values("CF").map(str::to_owned);
        for code in words.chain(files).chain(commands) {
            self.subshell(|shell| shell.run_code(args[0].with(shell.arena.alloc_str(&code))));
        }
    }

    /// The option may be any, and its argument any of the words being parsed.
    fn getopts(&mut self, args: &'a [Arg<'a>]) {
        let [_, name, given @ ..] = args else { return };
        let positional = self.lookup("@").elements.iter().flat_map(|value| value.texts).copied();
        let words = given.iter().map(|arg| arg.text).chain(positional.filter(|_| given.is_empty()));
        let values =
            words.filter_map(|text| if text.starts_with('-') { text.get(2..) } else { Some(text) });
        let values: Vec<_> = values.filter(|text| !text.is_empty()).collect();
        let values = if values.is_empty() { &[UNKNOWN] } else { &*values };
        self.assign_value("OPTARG", Value::any_of(self.arena, values, false));
        self.assign_value(name.text, Value::UNKNOWN);
        self.assign_value("OPTIND", Value::UNKNOWN);
    }

    fn printf_to_variable(&mut self, args: &'a [Arg<'a>]) {
        let switches = Switches::parse(args, "v");
        let text = self.arena.alloc_str(&format::printf(switches.operands));
        let listed = switches.operands.iter().any(|arg| arg.listed);
        self.assign_value(switches.value('v').unwrap_or(""), Value::one(self.arena, text, listed));
    }
}
