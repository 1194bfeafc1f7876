//! What the runners of recipes share: reading their files, and handing lines to a shell.

use super::source::{self, Provenance};
use super::text::is_among;
use super::words::{derived, own_text};
use super::{Process, secret};
use crate::model::call::Dialect;
use crate::model::path;
use crate::model::value::{Arg, UNKNOWN, gap_for, is_known};

/// How much text one run may build. Each variable may double the one before it.
const TEXT_BYTES: usize = 8 << 20;
/// How deep expressions, included files and dependencies may nest, taken together.
pub const DEPTH: usize = 64;
/// Programs whose output takes a walk or a process to work out.
const SLOW_LISTERS: &str = "find fd git rg";

/// A makefile or a justfile.
pub struct File<'a> {
    /// Each text that it may have. One that may not be read has gaps for its secrets.
    pub texts: Vec<&'a str>,
    /// Its absolute path, unless the call itself supplies the text.
    pub in_project: Option<&'a str>,
}

impl<'a> File<'a> {
    /// Reports no access.
    pub fn read(process: &mut dyn Process<'a>, file: Arg<'a>) -> Option<Self> {
        let own = own_text(process, file);
        if !own.is_empty() {
            return Some(Self { texts: own.iter().map(|it| it.text).collect(), in_project: None });
        }
        let texts = match process.contents(file) {
            Some(content) => content.pieces.to_vec(),
            None => vec![secret::open(process, file)?],
        };
        let path = process.arena().alloc_str(&path::normalize(process.absolute(file.text)));
        Some(Self { texts, in_project: Some(path) })
    }
}

/// Follows `body` as the `part` of a project's file, or as the call's own if there is no file.
/// `part` is for denials, such as "the recipe `build`".
pub fn within<'a>(
    process: &mut dyn Process<'a>,
    in_project: Option<&str>,
    part: &str,
    mut body: impl FnMut(&mut dyn Process<'a>),
) {
    let Some(file) = in_project else { return body(process) };
    let key = process.arena().alloc_str(&format!("{file}#{part}"));
    let label = process.arena().alloc_str(&format!("{part} of {}", path::file_name(file)));
    source::behind(process, key, label, body);
}

/// Bounds the work on one file. Once it is spent, nothing more is run.
#[derive(Default)]
pub struct Allowance {
    bytes: usize,
    depth: usize,
    is_spent: bool,
}

impl Allowance {
    pub fn is_spent(&self) -> bool {
        self.is_spent
    }

    /// Returns whether `bytes` more are allowed.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.bytes = self.bytes.saturating_add(bytes).saturating_add(8);
        self.is_spent |= self.bytes > TEXT_BYTES || self.depth > DEPTH;
        !self.is_spent
    }

    /// Returns whether one more level is allowed. If so, [`Self::ascend`] must follow.
    pub fn descend(&mut self) -> bool {
        self.spend(0) && {
            self.depth += 1;
            true
        }
    }

    pub fn renew(&mut self) {
        (self.bytes, self.is_spent) = (0, false);
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }
}

/// The language of the program that `words` start, if it is a Bourne shell or is not known.
pub fn shell_dialect(words: &[&str]) -> Option<Dialect> {
    words.iter().find_map(|word| match path::file_name(word) {
        "zsh" => Some(Dialect::Zsh),
        name => {
            (is_among(name, "sh bash dash ash ksh") || !is_known(name)).then_some(Dialect::Bash)
        }
    })
}

/// Runs `line` with `shell`, a program and its options. `args` are `$0`, `$1` and so on.
pub fn run_line<'a>(
    process: &mut dyn Process<'a>,
    shell: &[&'a str],
    line: Arg<'a>,
    args: &[Arg<'a>],
) {
    match shell_dialect(shell) {
        Some(dialect) => process.shell(line, dialect, args),
        None => process.spawn(&Vec::from_iter(shell.iter().map(|it| line.with(it)).chain([line]))),
    }
}

/// What `command` prints, without its last newlines. That goes to a variable, so the command may
/// load a file as it could in the shell's own substitution.
pub fn output_of<'a>(
    process: &mut dyn Process<'a>,
    shell: &[&'a str],
    command: Arg<'a>,
) -> &'a str {
    let is_slow = process.provenance() == Provenance::Project
        && command.text.split_whitespace().any(|word| is_among(word, SLOW_LISTERS));
    let print = if is_slow { "" } else { "printf %s \"$output\"" };
    let script = match shell_dialect(shell) {
        Some(_) => {
            derived(process, command, &["declare output=\"$(\n", command.text, "\n)\"\n", print])
        }
        None => command,
    };
    let output = process.capture(&mut |process| run_line(process, shell, script, &[]));
    match output.pieces[..] {
        _ if is_slow => UNKNOWN,
        [text] if output.exact => text,
        _ => gap_for(&output.pieces.concat()),
    }
}
