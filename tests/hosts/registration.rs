//! Where hooks are registered: for a team, for subdirectories, and beside other projects.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::{Sample, write_program};
use crate::{BINARY, claude, text};

pub const INIT_ALL: &str =
    "init --yes --host=cline,dline,claude,codex,gemini,copilot,opencode,cursor,windsurf";
pub const GEMINI: &str = ".gemini/settings.json";
pub const CLAUDE: &str = ".claude/settings.json";
pub const LOCAL: &str = ".claude/settings.local.json";

/// Someone with their own home directory and their own link to the binary.
pub struct User<'s> {
    sample: &'s Sample,
    pub home: std::path::PathBuf,
    on_path: bool,
}

impl<'s> User<'s> {
    pub fn new(sample: &'s Sample, name: &str, on_path: bool) -> Self {
        let home = sample.home.join(name);
        fs::create_dir_all(home.join("bin")).unwrap();
        symlink(BINARY, home.join("bin/shellfence")).unwrap();
        Self { sample, home, on_path }
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> assert_cmd::Command {
        let mut command = self.sample.program(program);
        let own = if self.on_path { "bin" } else { "none" };
        let search_path = format!("{}:/usr/bin:/bin", self.home.join(own).display());
        command.env("HOME", &self.home).env("PATH", search_path);
        command
    }

    #[track_caller]
    fn runs_in(&self, directory: &Path, line: &str, code: i32) -> String {
        let run = self.program(BINARY).current_dir(directory).args(line.split(' ')).assert();
        text(&run.code(code).get_output().stdout).to_owned()
    }

    #[track_caller]
    pub fn runs(&self, line: &str, code: i32) -> String {
        self.runs_in(&self.sample.root, line, code)
    }

    fn other_project(&self) -> std::path::PathBuf {
        self.sample.write(self.home.join("other/.agentignore"), ".env\n");
        self.home.join("other")
    }
}

pub fn settings(file: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

pub fn hook(file: impl AsRef<Path>, event: &str) -> Value {
    let entry = settings(file)["hooks"][event][0].take();
    entry.pointer("/hooks/0").unwrap_or(&entry).clone()
}

pub fn git(sample: &Sample, args: &[&str]) -> String {
    text(&sample.program("git").args(args).output().unwrap().stdout).to_owned()
}

#[test]
fn what_is_committed_serves_a_team_mate_unchanged() {
    for first_on_path in [true, false] {
        let sample = Sample::committed();
        User::new(&sample, "first", first_on_path).runs(INIT_ALL, 0);
        sample.git(&["add", "-A"]);
        for machine_path in [sample.home.to_str().unwrap(), BINARY] {
            assert_eq!(git(&sample, &["grep", "--cached", "-lF", machine_path]), "");
        }
        assert_eq!(git(&sample, &["ls-files", LOCAL]), "");

        sample.git(&["clean", "-fdxq"]);
        sample.git(&["rm", "-qf", "--ignore-unmatch", ".env"]);
        let mate = User::new(&sample, "mate", true);
        assert!(mate.runs("doctor", 0).contains("only the project has the hook"));
        mate.runs(INIT_ALL, 0);
        assert_eq!(git(&sample, &["diff", "--name-only"]), "");
        assert_eq!(git(&sample, &["ls-files", "--others", "--exclude-standard"]), "");
        assert!(!mate.runs("doctor", 0).contains("only the project"));
    }
}

#[test]
fn claude_code_starts_no_shell_and_finds_the_hook_from_a_subdirectory() {
    let sample = Sample::committed();
    let user = User::new(&sample, "user", true);
    user.runs("init --yes --host claude", 0);
    let shared = hook(sample.root.join(CLAUDE), "PreToolUse");
    assert_eq!((&shared["command"], &shared["onFailure"]), (&json!("shellfence"), &json!("block")));
    // Equal hooks run once.
    assert_eq!(hook(sample.root.join(LOCAL), "PreToolUse"), shared);
    assert!(!user.home.join(CLAUDE).exists());

    // Copilot CLI runs this hook too, and leaves out its arguments.
    let args: Vec<String> = serde_json::from_value(shared["args"].clone()).unwrap();
    for args in [args, Vec::new()] {
        let payload = claude(&sample.cwd(), "Read", json!({"file_path": ".env"})).to_string();
        let run = user.program(BINARY).args(args).write_stdin(payload).assert().success();
        assert!(text(&run.get_output().stdout).contains("would read .env"));
    }
    user.program(BINARY).assert().code(2);

    let without = User::new(&sample, "without", false);
    assert!(without.runs("doctor", 1).contains("until you put it there"));
}

#[test]
fn the_users_hook_stays_while_any_project_needs_it() {
    let sample = Sample::new();
    let user = User::new(&sample, "user", true);
    let (other, own) = (user.other_project(), user.home.join(GEMINI));
    user.runs("init --yes --host gemini", 0);
    user.runs_in(&other, "init --yes --host gemini", 0);
    assert_eq!(hook(&own, "BeforeTool"), hook(sample.root.join(GEMINI), "BeforeTool"));
    assert!(user.runs("uninstall", 0).contains(other.to_str().unwrap()));
    user.runs("uninstall --global", 0);
    assert!(own.exists() && !sample.root.join(GEMINI).exists());
    user.runs_in(&other, "uninstall", 0);
    assert!(!own.exists());

    user.runs("init --yes --global --host gemini", 0);
    user.runs("init --yes --host gemini", 0);
    user.runs("uninstall", 0);
    assert!(own.exists());
}

#[test]
fn with_the_binary_gone_only_projects_with_a_policy_are_refused() {
    let sample = Sample::new();
    let user = User::new(&sample, "user", true);
    user.runs(INIT_ALL, 0);
    fs::remove_file(user.home.join("bin/shellfence")).unwrap();
    for (file, event, key) in [
        (CLAUDE, "PreToolUse", "command"),
        (GEMINI, "BeforeTool", "command"),
        (".codex/hooks.json", "PreToolUse", "command"),
        (".copilot/hooks/shellfence.json", "preToolUse", "bash"),
        (".cursor/hooks.json", "preToolUse", "command"),
        (".codeium/windsurf/hooks.json", "pre_read_code", "command"),
    ] {
        let hook = hook(user.home.join(file), event);
        let line = ["-c", hook[key].as_str().unwrap()];
        let run = user.program("sh").current_dir(sample.root.join("src")).args(line).assert();
        assert!(text(&run.code(2).get_output().stderr).contains("install it"), "{file}");
        user.program("sh").current_dir(&user.home).args(line).assert().success().stderr("");
    }
    let script = user.home.join("Documents/Cline/Hooks/PreToolUse");
    let script = if script.exists() { script } else { user.home.join(".cline/hooks/PreToolUse") };
    assert!(text(&user.program(&script).output().unwrap().stdout).contains("\"cancel\":true"));
    user.program(&script).current_dir(&user.home).assert().stdout("{\"cancel\":false}\n");
}

#[test]
fn no_call_may_put_another_program_in_the_guards_place() {
    let sample = Sample::new();
    let user = User::new(&sample, "user", false);
    for file in ["none/shellfence", ".local/share/shellfence/codex/launch"] {
        let input = json!({"file_path": user.home.join(file), "content": ""});
        let payload = claude(&sample.cwd(), "Write", input).to_string();
        let run = user.program(BINARY).arg("hook").write_stdin(payload).assert();
        assert!(text(&run.get_output().stdout).contains("read-only"), "{file}");
    }
}

#[test]
fn a_hook_from_the_first_release_is_upgraded_and_a_global_one_is_kept() {
    let command = "sh -c 'test -x \"$1\" || set -- shellfence; \"$1\" hook --host gemini && exit; \
        test $? = 2 || echo \"Blocked: the shellfence binary is missing or failed, so the call was \
        not checked. Nothing was run. Tell the user, who can install it and run: shellfence init\" \
        >&2; exit 2' sh /opt/old/shellfence";
    let hooks = json!([{"type": "command", "command": command, "timeout": 30000}]);
    let old = json!({"hooks": {"BeforeTool": [{"matcher": ".*", "hooks": hooks}]}}).to_string();
    let sample = Sample::new();
    let user = User::new(&sample, "user", true);
    sample.write(GEMINI, &old).write(user.home.join(GEMINI), &old);
    assert!(!user.runs("init --yes --host gemini", 0).contains("backup"));
    for file in [sample.root.join(GEMINI), user.home.join(GEMINI)] {
        assert!(!settings(file).to_string().contains("/opt/old"));
    }
    user.runs("uninstall", 0);
    assert_eq!(hook(user.home.join(GEMINI), "BeforeTool")["name"], "shellfence");
}

#[test]
fn gemini_keeps_its_own_key_and_loads_nothing_else() {
    let sample = Sample::new();
    let user = User::new(&sample, "user", true);
    let advanced = || settings(user.home.join(GEMINI))["advanced"].take();
    sample.write(user.home.join(".gemini/.env"), "GEMINI_API_KEY=a\n").write(".env", "TOKEN=b\n");
    user.runs("init --yes --host gemini", 0);
    assert_eq!(advanced(), json!({"ignoreLocalEnv": true}));

    let lines = "\u{FEFF}export TOKEN=b\r\nGEMINI_API_KEY=a\r\nPEM=\"x\r\nc2VjcmV0==\r\n\"\r\n# OFF=1\r\nURL: c";
    sample.write(".env", lines);
    user.runs("init --yes --host gemini", 0);
    assert_eq!(advanced(), json!({"excludedEnvVars": ["PEM", "TOKEN", "URL"]}));
    sample.write("src/.env", "NEW=d");
    assert!(user.runs("doctor", 1).contains("loads 1 of the names"));
    user.runs("init --yes --host gemini", 0);
    user.runs("doctor", 0);
    user.runs("uninstall", 0);
    assert!(!user.home.join(GEMINI).exists());
}

#[test]
fn doctor_fails_while_a_host_drops_the_hook() {
    let sample = Sample::committed();
    let user = User::new(&sample, "user", true);
    user.runs("init --yes --host claude,gemini,opencode", 0);
    for (file, key, value, cause) in [
        (CLAUDE, "cleanupPeriodDays", json!("30"), "cleanupPeriodDays must be a number"),
        (LOCAL, "permissions", json!({"allow": "Bash"}), "permissions.allow must be a list"),
        (GEMINI, "hooksConfig", json!({"disabled": ["shellfence"]}), "hooksConfig.disabled"),
    ] {
        let sound = fs::read(sample.root.join(file)).unwrap();
        let mut broken = settings(sample.root.join(file));
        broken[key] = value;
        sample.write(file, broken.to_string());
        assert!(user.runs("doctor", 1).contains(cause), "{cause}");
        sample.write(file, sound);
    }
    for variable in ["OPENCODE_PURE", "CLAUDE_CODE_SIMPLE"] {
        let run = user.program(BINARY).env(variable, "1").arg("doctor").assert().code(1);
        assert!(text(&run.get_output().stdout).contains(variable));
    }

    // What Claude Code 2.1.358 prints.
    for (problem, code) in [
        ("permissions.defaultMode: Invalid value.", 1),
        ("permissions.allow: Invalid permission rule was skipped: Malformed", 0),
    ] {
        let program = user.home.join("bin/claude");
        let line = format!("- {}/{CLAUDE} › {problem}", sample.cwd());
        write_program(&program, format!("#!/bin/sh\necho 'Invalid settings\n{line}'\n"));
        assert_eq!(user.runs("doctor", code).contains(problem), code == 1);
    }
}

#[test]
fn windsurf_gets_the_hook_in_the_file_that_it_reads() {
    let sample = Sample::new();
    let user = User::new(&sample, "user", true);
    user.runs("init --yes --host windsurf", 0);
    assert!(!sample.root.join(".devin").exists());
    sample.write(".devin/hooks.json", "{\"hooks\": {\"post_read_code\": []}}");
    user.runs("init --yes --host windsurf", 0);
    let hook = hook(sample.root.join(".devin/hooks.json"), "pre_read_code");
    assert!(hook["powershell"].as_str().unwrap().starts_with("try { shellfence hook"));
    sample.denies(&["rm .devin/hooks.json"]);
    user.runs("uninstall", 0);
    assert!(!sample.root.join(".windsurf").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_localised_documents_folder_is_followed() {
    let sample = Sample::new();
    let line = "XDG_DOCUMENTS_DIR=\"$HOME/Meine Dokumente\"\n";
    sample.write(sample.home.join(".config/user-dirs.dirs"), line);
    sample.program(BINARY).args(["init", "-y", "--global", "--host", "cline"]).assert().success();
    for folder in ["Meine Dokumente/Cline/Hooks", ".cline/hooks"] {
        assert!(sample.home.join(folder).join("PreToolUse").exists(), "{folder}");
    }
    sample.denies(&["rm ~/'Meine Dokumente/Cline/Hooks/PreToolUse'"]);
    sample.program(BINARY).args(["uninstall", "--global"]).assert().success();
    assert_eq!(fs::read_dir(sample.home.join("Meine Dokumente")).unwrap().count(), 0);
}

#[test]
#[ignore = "needs pwsh"]
fn every_command_line_refuses_under_powershell() {
    let pwsh = which::which("pwsh").unwrap();
    let sample = Sample::new();
    let user = User::new(&sample, "user", true);
    symlink(&pwsh, user.home.join("bin/powershell")).unwrap();
    user.runs(INIT_ALL, 0);
    let command = json!({"command": "cat .env"});
    let call = json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": command});
    let read = json!({"agent_action_name": "pre_read_code", "tool_info": {"file_path": ".env"}});
    let lines = [
        (GEMINI, "/hooks/BeforeTool/0/hooks/0/command", &call, [0, 2]),
        (".codex/hooks.json", "/hooks/PreToolUse/0/hooks/0/commandWindows", &call, [0, 0]),
        (".github/hooks/shellfence.json", "/hooks/preToolUse/0/powershell", &call, [0, 2]),
        (".cursor/hooks.json", "/hooks/preToolUse/1/command", &call, [0, 0]),
        (".windsurf/hooks.json", "/hooks/pre_read_code/0/powershell", &read, [2, 2]),
    ];
    for (round, words) in ["would read .env", "missing or failed"].into_iter().enumerate() {
        for (file, pointer, payload, codes) in lines {
            let settings = settings(sample.root.join(file));
            let line = settings.pointer(pointer).unwrap().as_str().unwrap();
            let mut shell = user.program(&pwsh);
            shell.args(["-NoProfile", "-Command", line]).write_stdin(payload.to_string());
            let output = shell.assert().code(codes[round]).get_output().clone();
            let told = if codes[round] == 0 { output.stdout } else { output.stderr };
            assert!(text(&told).contains(words), "{file}");
            assert!(codes[round] != 0 || serde_json::from_slice::<Value>(&told).is_ok(), "{file}");
        }
        let _ = fs::remove_file(user.home.join("bin/shellfence"));
    }
}
