//! The only place where a case's command is run.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use shellfence::Dialect;
use tempfile::TempDir;

use super::syscalls;

/// Only to end a command that would never end, so far longer than a busy machine needs.
const SECONDS: &str = "120";
const FILE_BYTES: u64 = 64 << 20;
const SYSTEM: [&str; 6] = [
    "/usr",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/passwd",
    "/etc/group",
    "/etc/ssl/openssl.cnf",
];
/// The usual names of programs that Debian installs under others.
const ALIASES: [(&str, &str); 2] = [("python", "python3"), ("fd", "fdfind")];
/// A program that older Debians lack. It is one file, taken from wherever the `PATH` has it.
const BORROWED: &str = "just";

/// What the traced and the generated cases run, beyond a base system.
const PROGRAMS: &str = "ag bzip2 column cpio curl dash ed envsubst fd file gawk gcc gpg jq \
    just less make node npm openssl parallel patch perl php python python3 rg rsync ruby sqlite3 \
    strings tree unzip vim xxd xz zip";

pub static MISSING: LazyLock<Vec<&str>> =
    LazyLock::new(|| PROGRAMS.split(' ').filter(|name| !has_program(name)).collect());

static BORROWED_FROM: LazyLock<Option<PathBuf>> = LazyLock::new(|| which::which(BORROWED).ok());

pub fn has_program(name: &str) -> bool {
    let installed = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, real)| real);
    Path::new("/usr/bin").join(installed).is_file() || name == BORROWED && BORROWED_FROM.is_some()
}

/// Where things are, inside the sandbox and out.
pub struct View<'v> {
    /// The workspace, as the command sees it.
    pub root: &'v str,
    /// The throwaway directory that is mounted there.
    pub copy: &'v str,
    pub home: &'v str,
}

pub struct Run {
    pub status: Option<i32>,
    pub output: String,
    /// A `trace.PID` file for each process.
    pub logs: TempDir,
}

pub struct Sandbox {
    shell: PathBuf,
    options: &'static [&'static str],
}

impl Sandbox {
    pub fn new(shell: Dialect) -> Result<Self, String> {
        let (name, options): (_, &[_]) = match shell {
            Dialect::Bash => ("bash", &["-c"]),
            Dialect::Zsh => ("zsh", &["-f", "-c"]),
            Dialect::PowerShell => ("pwsh", &["-NoProfile", "-NonInteractive", "-Command"]),
            Dialect::Cmd => return Err("cmd runs only on Windows".to_owned()),
        };
        let find = |name| which::which(name).map_err(|_| format!("{name} is not installed"));
        find("bwrap")?;
        find("strace")?;
        find("git")?;
        Ok(Self { shell: find(name)?.canonicalize().unwrap(), options })
    }

    /// A container may forbid namespaces or tracing.
    pub fn probe(&self) -> Result<(), String> {
        let empty = TempDir::new().unwrap();
        let view = View { root: "/work", copy: empty.path().to_str().unwrap(), home: "/home/user" };
        let run = self.run(&view, "exit 7");
        if run.status == Some(7) { Ok(()) } else { Err(run.output.trim().to_owned()) }
    }

    pub fn run(&self, view: &View<'_>, script: &str) -> Run {
        let logs = TempDir::new().unwrap();
        let output = tempfile::NamedTempFile::new().unwrap();
        let sink = File::options().append(true).open(output.path()).unwrap();
        let status = self
            .bubblewrap(view, logs.path())
            .args(["prlimit", &format!("--fsize={FILE_BYTES}"), "timeout", "-s", "KILL", SECONDS])
            .args(["strace", "-ff", "-y", "-xx", "-z", "-qq", "--seccomp-bpf"])
            .args(["-o", "/var/log/trace", "-e", "signal=none", "-e", &syscalls::filter()])
            .arg(&self.shell)
            .args(self.options)
            .arg(script)
            .stdin(Stdio::null())
            .stdout(sink.try_clone().unwrap())
            .stderr(sink)
            .status()
            .unwrap();
        let output = String::from_utf8_lossy(&fs::read(output.path()).unwrap()).into_owned();
        Run { status: status.code().filter(|&code| code != 128 + 9), output, logs }
    }

    /// A read-only system, and nothing else of this machine but the copy and the logs.
    fn bubblewrap(&self, view: &View<'_>, logs: &Path) -> Command {
        let mut bwrap = Command::new("bwrap");
        bwrap.args(["--unshare-all", "--die-with-parent", "--new-session", "--clearenv"]);
        bwrap.args(["--uid", "1000", "--gid", "1000", "--cap-drop", "ALL"]);
        for path in SYSTEM {
            bwrap.args(["--ro-bind-try", path, path]);
        }
        for name in ["bin", "sbin", "lib", "lib64"] {
            bwrap.args(["--symlink", &format!("usr/{name}"), &format!("/{name}")]);
        }
        for (alias, real) in ALIASES {
            bwrap.args(["--symlink", &format!("/usr/bin/{real}"), &format!("/aliases/{alias}")]);
        }
        if let Some(program) = &*BORROWED_FROM {
            bwrap.arg("--ro-bind").arg(program).arg(format!("/aliases/{BORROWED}"));
        }
        bwrap.args(["--dev", "/dev", "--proc", "/proc"]);
        for scratch in ["/tmp", view.home] {
            bwrap.args(["--size", &FILE_BYTES.to_string(), "--tmpfs", scratch]);
        }
        if let Some(installation) = self.shell.parent().filter(|own| !own.starts_with("/usr")) {
            bwrap.arg("--ro-bind").args([installation, installation]);
        }
        bwrap.args(["--bind", view.copy, view.root]).arg("--bind").arg(logs).arg("/var/log");
        bwrap.args(["--setenv", "PATH", "/usr/bin:/aliases", "--setenv", "HOME", view.home]);
        bwrap.args(["--chdir", view.root]);
        bwrap
    }
}
