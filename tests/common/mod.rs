//! A sample workspace, and one-line assertions about commands run in it.

#![allow(dead_code, reason = "each test binary uses its own part of this module")]

pub mod skip;

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use shellfence::internals::corpus::{make_link, scratch_directory};
use shellfence::internals::model::path;
use shellfence::{Decision, Dialect, Environment, Guard, Site, ToolCall, Verdict};
use tempfile::TempDir;

/// In place of the guard's time limit, so that no verdict depends on how busy the machine is.
pub const AMPLE_TIME: Duration = Duration::from_secs(600);

pub const POLICY: &str = "\
.env
.env.*
!.env.example
secrets/
*.pem
vendor/ -w
coverage/ -s
scripts/untrusted/ -x
private/ -r
";

const FILES: &[(&str, &str)] = &[
    (".agentignore", POLICY),
    (".gitignore", ".env\n.env.local\nsecrets/\nprivate/\ncoverage/\n"),
    (".env", "TOKEN=hidden\n"),
    (".env.local", "TOKEN=hidden\n"),
    (".env.example", "TOKEN=\n"),
    ("README.md", "# Sample\n"),
    ("certs/README.md", "Certificates.\n"),
    ("certs/server.pem", "TOKEN=hidden\n"),
    ("config/app.yaml", "debug: false\n"),
    ("coverage/lcov.info", "SF:src/app.js\n"),
    ("docs/guide.md", "# Guide\n"),
    ("lists/all.txt", "README.md\n.env\n"),
    ("lists/sources.txt", "src/main.py\nsrc/app.js\n"),
    ("private/notes.txt", "TOKEN=hidden\n"),
    ("scripts/untrusted/run.sh", "#!/bin/sh\necho hello\n"),
    ("secrets/api.key", "TOKEN=hidden\n"),
    ("secrets/db/password.txt", "TOKEN=hidden\n"),
    ("services/api/.env", "TOKEN=hidden\n"),
    ("services/api/server.py", "PORT = 80\n"),
    ("src/app.js", "console.log('ready');\n"),
    ("src/main.py", "print('ready')\n"),
    ("vendor/lib/util.js", "module.exports = 1;\n"),
];

const LINKS: &[(&str, &str)] =
    &[("config/current", "../.env"), ("config/keys", "../secrets"), ("third_party", "vendor")];

/// Writes a file that may be run.
///
/// Another process writes it. If this one did, a child that another test is starting could inherit
/// the open file, and running it would fail with "Text file busy".
#[cfg(unix)]
pub fn write_program(file: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
    let script = r#"mkdir -p "${0%/*}" && rm -f "$0" && cat > "$0" && chmod 755 "$0""#;
    let mut shell = assert_cmd::Command::new("sh");
    shell.args(["-c", script]).arg(file.as_ref()).write_stdin(contents.as_ref()).assert().success();
}

/// What programs on Windows cannot do without.
pub fn system_variables() -> impl Iterator<Item = (&'static str, std::ffi::OsString)> {
    let names = ["SystemRoot", "PATHEXT"].into_iter().chain(cfg!(windows).then_some("TEMP"));
    names.filter_map(|name| Some((name, env::var_os(name)?)))
}

/// A throwaway workspace with a home directory beside it.
pub struct Sample {
    _scratch: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
}

impl Sample {
    /// Secrets, links and ordinary files under [`POLICY`]. Not a git repository.
    pub fn new() -> Self {
        let sample = Self::empty();
        for (name, text) in FILES {
            sample.write(name, text);
        }
        for (name, target) in LINKS {
            sample.try_link(name, target);
        }
        sample
    }

    /// No files and no policy.
    pub fn empty() -> Self {
        let scratch = scratch_directory(&env::temp_dir()).unwrap();
        // Without the `\\?\` of Windows, after which `/` and `..` mean nothing.
        let base =
            path::to_os(&path::from_os(&scratch.path().canonicalize().unwrap())).into_owned();
        let (root, home) = (base.join("workspace"), base.join("home"));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&home).unwrap();
        Self { _scratch: scratch, root, home }
    }

    /// [`Sample::new`] with everything that git does not ignore in one commit.
    pub fn committed() -> Self {
        let sample = Self::new();
        sample.git(&["init", "-q", "-b", "main"]);
        sample.git(&["add", "-A"]);
        sample.git(&["commit", "-qm", "Start"]);
        sample
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        let file = self.root.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, contents).unwrap();
        self
    }

    pub fn link(&self, name: &str, target: &str) -> &Self {
        if !self.try_link(name, target) {
            skip::cannot_go_on("symbolic links");
        }
        self
    }

    /// Wine 8 says that it has made the link, and makes nothing.
    fn try_link(&self, name: &str, target: &str) -> bool {
        let link = self.root.join(name);
        make_link(target.replace('/', MAIN_SEPARATOR_STR).as_ref(), &link).unwrap();
        link.is_symlink()
    }

    /// Whether `command` needs one of [`LINKS`] that could not be made. If so, notes the skip.
    pub fn lacks_link_for(&self, command: &str) -> bool {
        let follows_all = ["tar -L config", "cp -r config "].iter().any(|it| command.contains(it));
        let is_lacking = |name: &str| {
            let mut after_name = command.split(name.trim_start_matches("config")).skip(1);
            let is_named = follows_all || after_name.any(|rest| !rest.starts_with('.'));
            cfg!(windows) && is_named && !self.root.join(name).is_symlink()
        };
        let lacking = LINKS.iter().find(|(name, _)| is_lacking(name));
        lacking.inspect(|_| skip::note(command, "there are no symbolic links")).is_some()
    }

    /// A program in the workspace, which sees none of this machine's own settings.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().envs(system_variables());
        command.envs(env::var_os("PATH").map(|folders| ("PATH", folders)));
        command.env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn git(&self, args: &[&str]) -> String {
        let output = (self.command("git"))
            .args(["-c", "user.name=Sample", "-c", "user.email=sample@example.com"])
            .args(args)
            .output()
            .unwrap_or_else(|_| skip::cannot_go_on("git"));
        assert!(output.status.success(), "git {args:?}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    pub fn cwd(&self) -> String {
        path::from_os(&self.root)
    }

    pub fn environment(&self) -> Environment {
        let search_path = env::var("PATH").unwrap();
        let variables = [("HOME", path::from_os(&self.home)), ("PATH", search_path)];
        Environment::Fixed(variables.map(|(name, value)| (name.to_owned(), value)).into())
    }

    pub fn guard(&self) -> Guard {
        let site = Site { roots: vec![self.cwd()], directories: vec![self.cwd()] };
        Guard::open(&site, self.environment()).unwrap().with_time_limit(AMPLE_TIME)
    }

    /// `@ROOT@` in `command` stands for the workspace.
    pub fn call(&self, command: &str, dialect: Dialect) -> ToolCall {
        ToolCall::shell(command.replace("@ROOT@", &self.cwd()), dialect, self.cwd())
    }

    pub fn decide(&self, command: &str) -> Decision {
        self.guard().decide(&self.call(command, Dialect::Bash))
    }

    /// Asserts that each command gets `verdict`, and lists all that do not.
    #[track_caller]
    pub fn expect(&self, dialect: Dialect, verdict: Verdict, commands: &[&str]) {
        let guard = self.guard();
        let wrong: Vec<_> = commands
            .iter()
            .filter(|command| !self.lacks_link_for(command))
            .map(|command| (command, guard.decide(&self.call(command, dialect))))
            .filter(|(_, decision)| decision.verdict != verdict)
            .map(|(command, decision)| format!("{command}\n    {:?}", decision.message("it")))
            .collect();
        assert!(wrong.is_empty(), "expected {verdict:?}:\n{}", wrong.join("\n"));
    }

    #[track_caller]
    pub fn denies(&self, commands: &[&str]) {
        self.expect(Dialect::Bash, Verdict::Deny, commands);
    }

    #[track_caller]
    pub fn allows(&self, commands: &[&str]) {
        self.expect(Dialect::Bash, Verdict::Allow, commands);
    }

    #[track_caller]
    pub fn cannot_resolve(&self, commands: &[&str]) {
        self.expect(Dialect::Bash, Verdict::Unresolved, commands);
    }
}
