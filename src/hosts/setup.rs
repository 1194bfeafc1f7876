//! The description of a host: who calls the hook, what `init` writes, and so what is protected.

use serde_json::Value;

use super::sender::Sender;
use super::{Event, Host};
use crate::policy::GuardFiles;

/// How a hook is registered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A script in a directory, named after each event.
    Script,
    /// A JavaScript module in a directory.
    Plugin,
    /// An entry under each event in a JSON file, inside a group. This matcher takes every tool.
    Grouped { matcher: &'static str },
    /// An entry directly under each event in a JSON file.
    Listed { versioned: bool },
}

/// One of a host's events that the hook is registered for.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// What the host calls it.
    pub name: &'static str,
    pub event: Event,
    /// What a launcher prints when the binary does not answer, if exit code 2 would hold nothing
    /// back. `@` stands for the reason.
    pub refusal: Option<&'static str>,
}

impl Slot {
    pub const fn before_tool(name: &'static str) -> Self {
        Self { name, event: Event::BeforeTool, refusal: None }
    }

    pub const fn after_tool(name: &'static str) -> Self {
        Self { name, event: Event::AfterTool, refusal: None }
    }

    pub const fn prompt(name: &'static str) -> Self {
        Self { name, event: Event::Prompt, refusal: None }
    }

    pub const fn session_start(name: &'static str) -> Self {
        Self { name, event: Event::SessionStart, refusal: None }
    }

    pub const fn refusing_with(self, reply: &'static str) -> Self {
        Self { refusal: Some(reply), ..self }
    }
}

/// How far a host lets secrets be masked in what its tools return.
#[derive(Clone, Copy, Debug)]
pub struct Masking {
    /// What is registered masks every command, a failing or background one too.
    pub covers_commands: bool,
    /// The payload with which it would hand over a command's output, for `doctor` to send.
    pub sample: Option<fn(output: &str, cwd: &str) -> Value>,
    /// What still reaches the model, for `doctor` to say.
    pub exposed: &'static [&'static str],
}

/// The command lines that reach the guard, of which a host's entry takes what it can run.
pub struct Lines {
    pub event: Event,
    /// The program by its name, with its arguments and no fallback.
    pub bare: String,
    pub posix: String,
    pub powershell: String,
    /// Both at once: a POSIX shell and PowerShell each skip the other's part.
    pub either: String,
    /// For a host that may use the user's own shell, which may be fish.
    pub any_unix_shell: String,
    pub any_windows_shell: String,
}

impl Lines {
    /// `hook` in Claude Code's format, made to block if it cannot start. A session that starts
    /// has nothing to hold back.
    pub fn blocking(&self, mut hook: Value) -> Value {
        if self.event != Event::SessionStart {
            hook["onFailure"] = "block".into();
        }
        hook
    }
}

/// All that the rest of the program knows of a host.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub name: &'static str,
    /// Other names that `--host` takes.
    pub aliases: &'static [&'static str],
    /// The programs that call the hook, the usual one first.
    pub senders: &'static [Sender],
    /// The payload with which it would run a command line, for `doctor` to send.
    pub sample: fn(line: &str, cwd: &str) -> Value,
    pub form: Form,
    pub slots: &'static [Slot],
    pub masking: Masking,
    /// The hooks for its JSON settings, which between them serve every system.
    pub entries: fn(&Lines) -> Vec<Value>,
    /// The hook goes in the first of each list that does not start with an unset variable. The
    /// rest hold hooks too, or can switch them off.
    pub files: GuardFiles,
    /// Any of these in a project or the home directory shows that the host is in use.
    pub signs: &'static [&'static str],
    /// The JSON pointers in `files` that switch hooks off, each with the value that does.
    pub off_switches: &'static [(&'static str, bool)],
    /// A variable that switches hooks off.
    pub off_variable: Option<&'static str>,
    /// Its JSON settings may have comments.
    pub reads_comments: bool,
    /// What the user must still do before the hook runs.
    pub needs: Option<&'static str>,
}

/// The name of the binary, and of the hook where a host gives hooks names.
pub const PROGRAM: &str = "shellfence";

/// Marks a file as ours to replace or remove.
pub const MARKER: &str = "Written by `shellfence init`, and removed by `shellfence uninstall`.";

/// Seconds that a host is told to wait. It lets the call run after that, so this is well over
/// [`crate::model::limits::TIME`].
pub const TIMEOUT: u32 = 30;

/// Below the home directory: for each host, where the binary is and which projects use it. No
/// variable moves it, since committed launchers name it.
pub const OWN_FOLDER: &str = ".local/share/shellfence";

/// Below the home directory: the script through which Claude Code starts each command.
pub const SHELL_PREFIX: &str = ".local/share/shellfence/claude/shell-prefix";

/// Every host's hook files and hook settings.
pub const HOOK_FILES: GuardFiles = GuardFiles {
    in_root: &gather::<{ count(false) }>(false),
    in_home: &gather::<{ count(true) }>(true),
};

/// Our own files come after the last host's.
const fn files_of(host: usize, in_home: bool) -> &'static [&'static str] {
    let own = GuardFiles { in_root: &[], in_home: &[OWN_FOLDER] };
    let files = if host < Host::ALL.len() { Host::ALL[host].setup().files } else { own };
    if in_home { files.in_home } else { files.in_root }
}

const fn count(in_home: bool) -> usize {
    let (mut host, mut total) = (0, 0);
    while host <= Host::ALL.len() {
        total += files_of(host, in_home).len();
        host += 1;
    }
    total
}

const fn gather<const N: usize>(in_home: bool) -> [&'static str; N] {
    let mut all = [""; N];
    let (mut host, mut filled) = (0, 0);
    while host <= Host::ALL.len() {
        let files = files_of(host, in_home);
        all.split_at_mut(filled).1.split_at_mut(files.len()).0.copy_from_slice(files);
        filled += files.len();
        host += 1;
    }
    all
}
