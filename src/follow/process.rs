//! What a modelled program can see and do.

use bumpalo::Bump;

use crate::follow::secret::Secrets;
use crate::follow::source::{Provenance, Script};
use crate::follow::{Arguments, Observer};
use crate::model::access::{Exposure, Operation, Permission};
use crate::model::call::Dialect;
use crate::model::environment::Platform;
use crate::model::limits::Limit;
use crate::model::span::Span;
use crate::model::value::{Arg, Content};
use crate::workspace::sweep::Sweep;
use crate::workspace::{NewEntry, Workspace};

/// Computes a program's output. `None` means that it is not understood after all.
///
/// It runs only if something consumes the output, with the directory and standard input that the
/// program had. Accesses that it reports are ignored.
pub type Printer = for<'a> fn(&mut dyn Process<'a>, &Arguments<'a>) -> Option<Content<'a>>;

/// One run of one program, as the analysis offers it to that program's model.
///
/// A model sees one argument list and one working directory; where the shell leaves several
/// possible, it is run once for each. Paths may be relative and may have gaps. Changes of
/// directory and environment last until the model returns.
pub trait Process<'a> {
    /// Holds strings until the command is decided.
    fn arena(&self) -> &'a Bump;

    fn workspace(&self) -> &'a Workspace;

    fn platform(&self) -> Platform;

    /// Absolute. It may have gaps.
    fn cwd(&self) -> &'a str;

    /// `path` joined to the working directory.
    fn absolute(&self, path: &'a str) -> &'a str;

    /// A variable in the program's environment, with a gap if it has several possible values.
    /// A secret in it is a gap too.
    fn env(&mut self, name: &str) -> Option<&'a str>;

    /// Every name that [`Self::env`] may have a value for, sorted. This scans the environment.
    fn env_names(&mut self) -> Vec<&'a str>;

    /// Whether `test` holds for the real value of an inherited variable.
    fn tests_inherited(&self, name: &str, test: &dyn Fn(&str) -> bool) -> bool;

    /// The secrets that the call has met so far.
    fn secrets(&self) -> &Secrets<'a>;

    /// Reports that a secret gets out. [`super::secret`] finds them in text.
    fn expose(&mut self, exposure: Exposure<'a>);

    fn set_env(&mut self, name: &'a str, value: Option<&'a str>);

    /// Starts from an empty environment, as `env -i` does.
    fn clear_env(&mut self);

    /// Needs execute on `directory`, and makes it the working directory.
    fn chdir(&mut self, directory: Arg<'a>);

    /// Moves to an absolute directory without needing anything, as when going back to one.
    fn set_cwd(&mut self, directory: &'a str);

    /// Whether standard input is a pipe, a file or a here-document. Costs nothing.
    fn has_stdin(&self) -> bool;

    /// What standard input holds. This runs the printers upstream, so ask only when it matters.
    fn stdin(&mut self) -> Content<'a>;

    /// Replaces the standard input that children get.
    fn set_stdin(&mut self, content: Content<'a>);

    /// Leaves children with no input, as `xargs` does.
    fn close_stdin(&mut self);

    /// Names the command that the next accesses belong to, for a model that is itself a shell.
    /// `command` counts only if its script is the step's own text.
    fn attribute(&mut self, program: &'a str, command: Option<Span>);

    /// Reports an operation on a path. `-` is a file name like any other here.
    fn touch(&mut self, path: Arg<'a>, operation: Operation);

    /// Reports an operation on everything that a walk from `root` reaches.
    fn sweep(&mut self, root: Arg<'a>, sweep: &Sweep<'a>);

    /// Notes what the program leaves at `path`, for the rest of the call. Needs nothing.
    fn leave(&mut self, path: Arg<'a>, made: NewEntry);

    /// Reports a write, and notes the file's contents for the rest of the call.
    fn write_file(&mut self, path: Arg<'a>, content: Content<'a>, append: bool);

    /// As [`Self::write_file`] with standard input, which is computed only if the file is used.
    fn copy_stdin_to(&mut self, path: Arg<'a>, append: bool);

    /// Notes that each operand may now hold what `printer` gives for it alone, as after `sed -i`.
    /// Needs nothing.
    fn rewrite_later(&mut self, printer: Printer, arguments: &Arguments<'a>);

    /// What a file holds, if it is one and may be read. Reports no access. It knows files that
    /// the call has written, `/dev/stdin` and process substitutions.
    fn contents(&mut self, path: Arg<'a>) -> Option<Content<'a>>;

    /// The absolute paths of the files that `path` is, or that the programs which wrote it were
    /// given. `-` is standard input. This is for data that is not text, and reads nothing.
    fn upstream_files(&mut self, path: Arg<'a>) -> Vec<&'a str>;

    /// Whether the call has written the file at this absolute path, or the one that it is a copy of.
    fn has_written(&self, path: &'a str) -> bool;

    /// Where the code that is being followed comes from.
    fn provenance(&self) -> Provenance;

    /// Runs `body` as code from `script`, which [`super::source`] has loaded.
    fn inside(&mut self, script: Script<'a>, body: &mut dyn FnMut(&mut dyn Process<'a>));

    /// Whether this is [`Self::inside`] the script at a resolved path.
    fn is_following(&self, file: &str) -> bool;

    /// Whether the call can afford to follow a module of this size, which is then counted.
    fn admits_import(&mut self, bytes: usize) -> bool;

    /// Whether the policy would refuse this. Reports no access.
    fn is_denied(&mut self, path: &'a str, permission: Permission) -> bool;

    /// As [`Self::is_denied`] for a file's absolute, normal path. It follows no link, and so is
    /// cheap enough for every path of an index.
    fn denies_entry(&mut self, path: &str, permission: Permission) -> bool;

    /// Whether the file may be loaded, although it may not be read.
    fn is_usable(&mut self, path: &'a str) -> bool;

    /// Whether changing `path` could switch the guard off: a policy, a hook or their settings.
    fn is_guard_file(&mut self, path: &str) -> bool;

    /// The code that an entry of the program table names. It may be a language, which the table
    /// cannot see.
    fn handler(&self, number: u16) -> super::Handler;

    /// Says whether the output of what follows is masked, and gives the setting to restore.
    fn set_masked(&mut self, masked: bool) -> bool;

    /// The `shellfence` whose masking the guard relies on, if there is one.
    fn own_binary(&self) -> Option<String>;

    /// Starts a program. Its output is this program's output.
    fn spawn(&mut self, argv: &[Arg<'a>]);

    /// Runs `script` in a new shell; `args` are `$0`, `$1` and so on. Its output is this
    /// program's output.
    fn shell(&mut self, script: Arg<'a>, dialect: Dialect, args: &[Arg<'a>]);

    /// Runs `children` and gives what they print, which is then not this program's output.
    fn capture(&mut self, children: &mut dyn FnMut(&mut dyn Process<'a>)) -> Content<'a>;

    /// Runs `children`, and leaves what they print out of account.
    fn discard_output(&mut self, children: &mut dyn FnMut(&mut dyn Process<'a>));

    /// How many lines of this program's output are read, if it is certain that no more are.
    fn lines_read(&self) -> Option<usize>;

    /// Whether anything could consume this program's output, or a secret could be in it.
    fn output_matters(&self) -> bool;

    /// Adds to the output. If a model prints and starts nothing, its output is unknown, and may
    /// hold any line of its input.
    fn print(&mut self, content: Content<'a>);

    /// Adds what `printer` would give to the output.
    fn print_later(&mut self, printer: Printer, arguments: &Arguments<'a>);

    /// Reports that the program is a shell or interpreter with nothing to run but its terminal.
    fn interactive(&mut self, program: Arg<'a>);

    /// Reports that the call's own text could not be followed. `reason` is a clause, such as
    /// "this checkout would change .agentignore".
    fn unresolved(&mut self, at: Arg<'a>, reason: &str);

    /// If this command has just been denied, offers it with `words` appended as the next step.
    fn suggest(&mut self, words: &str);

    /// Denies the call for passing a limit.
    fn exceed(&mut self, limit: Limit);

    /// True once the verdict is settled or time is up. Long loops should ask, and leave.
    fn is_finished(&mut self) -> bool;
}

/// The process that stands for the host, which starts each step of a call.
pub trait RootProcess<'a>: Process<'a> {
    fn observer(&mut self) -> &mut dyn Observer;

    /// Starts again in `cwd`, and forgets all but the files that have been made. Spans lie in `text`.
    fn restart(&mut self, cwd: &'a str, text: &'a str);

    /// The paths that a host's own glob matches.
    fn expand_glob(&mut self, pattern: &'a str) -> Vec<Arg<'a>>;

    /// Whether `bytes` more fit in the memory limit. If not, the call is denied.
    fn can_hold(&mut self, bytes: usize) -> bool;
}
