//! `init`, `uninstall` and `doctor`, and the hooks that they write.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use shellfence::hosts::Host;
use shellfence::internals::model::path;
use shellfence::internals::setup::hooks::Installation;

use crate::common::{Sample, write_program};
use crate::{BINARY, cli, extension, text};

const EVERY_HOST: &str = "--host=cline,dline,claude,codex,gemini,copilot,opencode,cursor,windsurf";
const SHIM: &str = ".clinerules/hooks/PreToolUse";
const PASSED: &str = "{\"cancel\":false}\n";

impl Sample {
    /// Asserts the exit code, and returns all that was printed.
    #[track_caller]
    fn runs(&self, line: &str, code: i32) -> String {
        let output = self.shellfence(&line.split(' ').collect::<Vec<_>>(), "");
        let printed = [text(&output.stdout), text(&output.stderr)].concat();
        assert_eq!(output.status.code(), Some(code), "{line}\n{printed}");
        printed
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    fn through_shim(&self, payload: Value) -> String {
        let run = self.program(self.root.join(SHIM)).write_stdin(payload.to_string()).assert();
        text(&run.success().stderr("").get_output().stdout).to_owned()
    }

    fn shim_reply(&self, command: &str) -> String {
        self.through_shim(cli(&self.cwd(), "run_commands", json!({"commands": [command]})))
    }

    /// Registers a link to the binary, in a directory whose name needs every kind of quoting.
    fn install_from_odd_path(&self, windows: bool) -> Installation {
        let odd = if windows {
            "it’s [a] \"$HOME\" `b` %c%"
        } else {
            "it's \"$HOME\" `b` \\ @GUARD@\n"
        };
        let binary = self.home.join(odd).join("guard");
        fs::create_dir(binary.parent().unwrap()).unwrap();
        symlink(BINARY, &binary).unwrap();
        let installation = Installation {
            base: self.root.clone(),
            global: false,
            binary,
            windows,
            environment: self.environment(),
        };
        for change in Host::ALL.iter().flat_map(|&host| installation.register(host).unwrap()) {
            change.apply(&self.root).unwrap();
            // This process has just written it: see `write_program`.
            if which::which(change.path()).is_ok() {
                write_program(change.path(), fs::read(change.path()).unwrap());
            }
        }
        installation
    }

    fn claude_command(&self) -> String {
        let settings: Value = serde_json::from_str(&self.read(".claude/settings.json")).unwrap();
        settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap().to_owned()
    }
}

/// Every entry below `directory`, with its mode and contents.
fn snapshot(directory: &Path) -> BTreeMap<PathBuf, (u32, String)> {
    let entries = ignore::WalkBuilder::new(directory).standard_filters(false).build();
    let state = |file: PathBuf| {
        let mode = file.symlink_metadata().unwrap().permissions().mode();
        (file.clone(), (mode, fs::read_to_string(file).unwrap_or_default()))
    };
    entries.map(|entry| state(entry.unwrap().into_path())).collect()
}

#[test]
fn a_clineignore_project_keeps_its_secrets_and_its_toolchain() {
    let sample = Sample::empty();
    let listed = "node_modules/\ndist/\n.venv/\n*.log\npackage-lock.json\n.env\n*.pem\n";
    sample
        .write(".clineignore", listed)
        .write(".gitignore", "node_modules/\ndist/\n.venv/\n.env\n");
    for file in [
        "src/app.js",
        "node_modules/.bin/tsc",
        "dist/app.js",
        ".venv/bin/activate",
        "build.log",
        ".venv/lib/python3.12/site-packages/certifi/cacert.pem",
        "package-lock.json",
        ".env",
        "server.pem",
    ] {
        sample.write(file, "\n");
    }
    sample.git(&["init", "-q"]);
    sample.write(".git/index.lock", "");
    sample.runs("init --host cline --yes", 0);

    for command in [
        "source .venv/bin/activate",
        "node_modules/.bin/tsc",
        "npm test > test.log",
        "rm -rf dist .venv",
        "rm .git/index.lock",
        "git add package-lock.json",
    ] {
        assert_eq!(sample.shim_reply(command), PASSED, "{command}");
    }
    assert_eq!(
        sample.through_shim(cli(&sample.cwd(), "search_codebase", json!({"queries": ["a"]}))),
        PASSED
    );
    for command in ["cat .env", "cat server.pem", "git clean -fdx", "shellfence uninstall"] {
        assert!(
            sample.shim_reply(command).starts_with("{\"overrideInput\":{},\"context\":\"Blocked"),
            "{command}"
        );
    }
    assert_eq!(sample.read(".clineignore"), listed);
}

#[test]
fn init_can_be_run_twice_and_undone() {
    for scope in ["", " --global"] {
        let sample = crate::with_settled_policy();
        let settings = "{\r\n\t\"model\": \"a\",\r\n\t\"hooks\": {\r\n\t\t\"PreToolUse\": [\r\n\t\t\t{\"hooks\": [{\"command\": \"shellfence-notes hook\"}]}\r\n\t\t]\r\n\t}\r\n}";
        for base in [&sample.root, &sample.home] {
            sample.write(base.join(".claude/settings.json"), settings);
            sample.write(
                base.join(".gemini/settings.json"),
                "{\n  // Mine.\n  \"z\": 1.0,\n  \"a\": [] /* too */\n}\n",
            );
            fs::set_permissions(base.join(".claude/settings.json"), Permissions::from_mode(0o640))
                .unwrap();
        }
        sample.write(".rgignore", "mine\n");
        sample.write(sample.home.join(".gemini/.env"), "GEMINI_API_KEY=a\n");
        let everything = || snapshot(sample.root.parent().unwrap());
        let original = everything();
        sample.runs(&format!("init --yes {EVERY_HOST}{scope}"), 0);
        let installed = everything();
        assert!(sample.runs(&format!("init --yes {EVERY_HOST}{scope}"), 0).contains("already"));
        assert_eq!(everything(), installed);
        let report = sample.runs("doctor", 0);
        let scopes = if scope.is_empty() { 2 } else { 1 };
        assert_eq!(report.matches("ok   self-test").count(), Host::ALL.len() * scopes);
        assert_eq!(report.matches("tool's output is masked").count(), 6 * scopes);
        assert!(report.contains("ok   masking: the shell prefix"));
        sample.runs(&format!("uninstall{scope}"), 0);
        assert_eq!(everything(), original);
    }
}

#[test]
fn every_file_that_init_writes_is_protected() {
    let sample = Sample::new();
    for (base, global) in [(&sample.root, false), (&sample.home, true)] {
        let installation = Installation {
            base: base.clone(),
            global,
            binary: BINARY.into(),
            windows: false,
            environment: sample.environment(),
        };
        let guard = sample.guard();
        for change in Host::ALL.iter().flat_map(|&host| installation.register(host).unwrap()) {
            let file = change.path();
            assert!(guard.policies().is_guard_file(&path::from_os(file)), "{file:?}");
        }
    }
}

#[test]
fn without_consent_changes_are_only_shown() {
    let sample = Sample::empty();
    sample.write(".cursor/rules/a.mdc", "");
    let before = snapshot(&sample.root);
    let shown = sample.runs("init", 1);
    assert!(
        shown.contains(".cursor/hooks.json") && shown.contains("+ .env") && shown.contains("--yes"),
        "{shown}"
    );
    assert_eq!(snapshot(&sample.root), before);
}

#[test]
fn with_no_policy_init_protects_the_secrets_that_it_finds() {
    let sample = Sample::empty();
    sample.write(".env", "A=b").write("deploy/id_rsa", "").write("src/a.js", "");
    sample.git(&["init", "-q"]);
    sample
        .program(BINARY)
        .current_dir(sample.root.join("src"))
        .args(["init", "-y", "--host", "cline"])
        .assert()
        .success();
    sample.denies(&["cat .env", "cat deploy/id_rsa"]);
    sample.allows(&["cat src/a.js", "rg --hidden -g '!.git' x"]);
}

#[test]
fn settings_that_cannot_be_parsed_are_refused_before_any_change() {
    for broken in [
        "{\"a\": ",
        "[]",
        "{\"hooks\": []}",
        "{\"hooks\": {\"BeforeTool\": {}}}",
        "{a: 1}",
        "{\"hooks\": {}, \"hooks\": {}}",
    ] {
        let sample = Sample::empty();
        sample.write(".gemini/settings.json", broken);
        let before = snapshot(&sample.root);
        assert!(sample.runs("init --yes --host cline,gemini", 2).contains(".gemini/settings.json"));
        assert_eq!(snapshot(&sample.root), before);
    }
}

#[test]
fn settings_as_windows_saves_them_are_read() {
    let utf16: Vec<u8> =
        "\u{FEFF}{\"a\": \"é\"}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [&utf16, "\u{FEFF}{\"a\": \"é\"}".as_bytes(), b""] {
        let sample = Sample::new();
        sample.write(".claude/settings.json", saved).runs("init --yes --host claude", 0);
        assert!(sample.claude_command().contains("hook --host claude"));
        assert_eq!(sample.read(".claude/settings.json").contains('é'), !saved.is_empty());
    }
}

#[test]
fn linked_settings_stay_linked() {
    let sample = Sample::new();
    sample
        .write("dotfiles/claude.json", "{}")
        .write(".claude/a.md", "")
        .link(".claude/settings.json", "../dotfiles/claude.json");
    sample.runs("init --yes --host claude", 0);
    assert!(sample.read("dotfiles/claude.json").contains("PreToolUse"));
    sample.runs("uninstall", 0);
    assert!(
        sample.root.join(".claude/settings.json").is_symlink()
            && !sample.read("dotfiles/claude.json").contains("hooks")
    );
}

#[test]
fn policy_lines_are_not_written_through_a_link() {
    let sample = Sample::new();
    sample.write(sample.home.join(".profile"), "mine\n").link(".rgignore", "../home/.profile");
    sample.runs("init --yes --host cline", 0);
    assert_eq!(sample.read(".rgignore"), "mine\n");
}

#[test]
fn comments_are_kept_and_reported_where_the_host_rejects_them() {
    let sample = Sample::new();
    sample.write(".claude/settings.json", "// Mine.\n{}\n");
    assert!(sample.runs("init --yes --host claude", 1).contains("not plain JSON"));
    assert!(sample.read(".claude/settings.json").starts_with("// Mine."));
}

#[test]
fn a_host_whose_directory_is_moved_is_followed() {
    let sample = Sample::empty();
    let moved = sample.home.join("elsewhere");
    sample
        .program(BINARY)
        .env("CODEX_HOME", &moved)
        .args(["init", "-y", "--global", "--host", "codex"])
        .assert()
        .success();
    assert!(moved.join("hooks.json").exists() && !sample.home.join(".codex").exists());
}

#[test]
fn an_earlier_cline_hook_still_runs_and_comes_back() {
    for (mode, is_on_in_extension) in [(0o755, true), (0o644, false)] {
        let sample = crate::with_settled_policy();
        write_program(sample.root.join(SHIM), "#!/usr/bin/env sh\ngrep -c README\n");
        fs::set_permissions(sample.root.join(SHIM), Permissions::from_mode(mode)).unwrap();
        let original = snapshot(&sample.root);
        sample.runs("init --yes --host cline", 0);
        assert_eq!(sample.shim_reply("cat README.md"), "1\n");
        assert!(sample.shim_reply("cat README.md .env").contains("overrideInput"));
        let reply = sample.through_shim(extension(
            &sample.cwd(),
            "read_file",
            json!({"path": "README.md"}),
        ));
        assert_eq!(reply, if is_on_in_extension { "1\n" } else { PASSED });
        sample.runs("uninstall --host cline", 0);
        assert_eq!(snapshot(&sample.root), original);
    }
}

#[test]
fn every_launcher_takes_an_odd_path_and_denies_once_it_is_gone() {
    let sample = Sample::new();
    let installation = sample.install_from_odd_path(false);
    for host in Host::ALL {
        installation.self_test(host).unwrap();
    }
    fs::remove_file(&installation.binary).unwrap();
    assert!(sample.shim_reply("ls").starts_with("{\"cancel\":true,"));
    let run = sample.program("sh").args(["-c", &sample.claude_command()]).assert().code(2);
    assert!(text(&run.get_output().stderr).contains("missing or failed"));

    write_program(&installation.binary, "#!/bin/sh\nkill -KILL $$\n");
    assert!(sample.shim_reply("ls").starts_with("{\"cancel\":true,"));
}

#[test]
#[ignore = "needs pwsh"]
fn the_windows_launchers_work_in_powershell() {
    let sample = Sample::new();
    sample.write(format!("{SHIM}.ps1"), "'earlier'");
    let installation = sample.install_from_odd_path(true);
    let script = |file: &str| {
        let mut pwsh = sample.program("pwsh");
        pwsh.args(["-NoProfile", "-File", &format!("{SHIM}.ps1")]);
        let payload = extension(&sample.cwd(), "read_file", json!({"path": file}));
        text(&pwsh.write_stdin(payload.to_string()).assert().success().get_output().stdout)
            .to_owned()
    };
    assert!(script("secrets/é").contains("would read secrets/é"));
    assert_eq!(script("README.md"), "earlier\n");
    fs::remove_file(&installation.binary).unwrap();
    assert!(script("README.md").starts_with("{\"cancel\":true,"));
}

#[test]
fn doctor_finds_each_way_of_being_off() {
    let sample = Sample::committed();
    assert!(sample.runs("doctor", 1).contains("not registered with any host"));
    assert!(sample.runs("init --yes --host cline,claude,codex", 0).contains("trust"));
    let healthy = sample.runs("doctor", 0);
    assert!(
        healthy.contains("certs/server.pem")
            && healthy.contains("trust")
            && !healthy.contains("last called")
    );
    sample.shim_reply("ls");
    assert!(sample.runs("doctor", 0).contains("last called"));

    sample.write(".agentignore", "other\n");
    assert!(sample.runs("doctor", 0).contains("stale"));
    fs::set_permissions(sample.root.join(SHIM), Permissions::from_mode(0o644)).unwrap();
    assert!(sample.runs("doctor", 1).contains("FAIL self-test"));
    sample.runs("init --yes --host cline", 0);
    assert!(!sample.runs("doctor", 0).contains("stale"));
    sample.write(sample.home.join(".claude/settings.json"), "{\"disableAllHooks\": true}");
    sample.write(sample.home.join(".codex/config.toml"), "[features]\nhooks = false\n");
    sample.write(".agentignore", "!include missing\n");
    let broken = sample.runs("doctor", 1);
    assert!(
        ["disableAllHooks", "features.hooks", ".agentignore:1"]
            .iter()
            .all(|cause| broken.contains(cause)),
        "{broken}"
    );
}

#[test]
fn doctor_runs_nothing_that_a_project_supplies() {
    let sample = Sample::new();
    sample.runs("init --yes --host cline", 0);
    let marker = sample.root.join("ran");
    sample.write(SHIM, sample.read(SHIM).replace("here=", &format!("touch {marker:?}; here=")));
    sample.runs("doctor", 1);
    assert!(!marker.exists());
}
