//! What follows a stop: asking, `allow`, old commits, and what `log` and `doctor` tell.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use shellfence::Verdict;

use crate::common::{POLICY, Sample};
use crate::{BINARY, claude, cli, reply, text};

impl Sample {
    /// What the hook tells Claude Code about its try `id` of a command.
    fn tries(&self, command: &str, id: &str) -> String {
        let mut payload = claude(&self.cwd(), "Bash", json!({"command": command}));
        payload["tool_use_id"] = id.into();
        let reply: Value =
            serde_json::from_slice(&self.shellfence(&["hook"], payload.to_string()).stdout)
                .unwrap();
        reply["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("pass").to_owned()
    }

    fn prints(&self, line: &str) -> String {
        text(&self.shellfence(&Vec::from_iter(line.split(' ')), "").stdout).to_owned()
    }

    /// Runs `allow` in a terminal, and answers its question.
    #[cfg(target_os = "linux")]
    fn user_allows(&self, options: &str, answer: &str) -> bool {
        let line = format!("{} allow {options}", shell_words::quote(BINARY));
        let mut terminal = self.program("script");
        terminal.args(["-qec", &line, "/dev/null"]).env("TERM", "xterm").write_stdin(answer);
        terminal.output().unwrap().status.success()
    }
}

#[test]
fn a_git_hook_asks_and_the_projects_own_script_may_install_one() {
    let sample = Sample::new();
    sample.git(&["init", "--quiet"]);
    let scripts = json!({"prepare": "cp README.md .git/hooks/pre-commit", "wipe": "rm -rf .git"});
    sample.write("package.json", json!({"scripts": scripts}).to_string());
    sample.cannot_resolve(&["echo x > .git/hooks/pre-commit", "rm .git/hooks/pre-push"]);
    sample.allows(&["npm run prepare"]);
    sample.denies(&["npm run wipe", "echo x > .git/config", "rm -r .git/hooks"]);
    sample.write(".agentignore", ".git/hooks/ -w\n");
    sample.denies(&["npm run prepare", "echo x > .git/hooks/pre-commit"]);
}

#[test]
fn an_edit_of_a_hosts_settings_asks() {
    let sample = Sample::new();
    sample.write(".claude/settings.json", "{}");
    for file in [".claude/settings.json", "~/.claude/settings.json", ".codex/config.toml"] {
        let answer = sample.answer(claude, "Write", json!({"file_path": file}));
        assert_eq!(reply(&answer)["hookSpecificOutput"]["permissionDecision"], "ask", "{file}");
    }
    sample.cannot_resolve(&[
        "sed -i s/a/b/ .claude/settings.json",
        "jq .a=1 .claude/settings.json > new && mv new .claude/settings.json",
    ]);
    let edit = "echo {} > .claude/settings.json";
    assert_eq!(reply(&sample.answer(cli, "run_commands", json!([edit])))["cancel"], true);
    sample.denies(&[
        &format!("{edit}; cat .env"),
        "rm -r .claude",
        "rm .claude/settings.json",
        "echo > .agentignore",
        "echo > .clinerules/hooks/PreToolUse",
        "echo > .github/hooks/shellfence.json",
        "echo > ~/.local/share/shellfence/claude/record.json",
    ]);
    sample
        .write(".shellfence.toml", "unresolved = 'allow'\nallow = ['.*']")
        .cannot_resolve(&[edit]);
    sample.write(".agentignore", ".claude/ -w").denies(&[edit, "touch .claude/settings.json"]);
}

#[test]
fn a_formatter_passes_over_hook_files_unless_it_could_break_them() {
    let sample = Sample::empty();
    sample.write(".agentignore", ".env\n");
    sample.prints("init --yes --host claude,cline,copilot,opencode");
    let (prettier, biome) = ("npx prettier --write .", "biome format --write");
    sample.allows(&[prettier, biome, "prettier -w '**/*.json'", "eslint --fix ."]);
    sample.denies(&[
        "prettier --write --parser json5 .",
        "echo 'parser: yaml' > .prettierrc; prettier -w .",
        "biome format --write --json-formatter-trailing-commas=all",
        "prettier -w . && rm .github/hooks/shellfence.json",
    ]);
    sample.write(".claude/.prettierrc", r#"{"parser": "json5"}"#).denies(&[prettier]);
    sample.write("biome.json", r#"{"json": {"formatter": {"trailingCommas": "all"}}}"#);
    sample.denies(&[biome]);
}

#[test]
fn the_agent_cannot_allow() {
    let sample = Sample::new();
    sample.denies(&[
        "shellfence allow --last",
        "HOME=/tmp env -i /opt/bin/shellfence allow --call 1f --for 9h",
        "script -qc 'shellfence allow --last' /dev/null",
        "echo allow --last | xargs shellfence",
        "shellfence \"$(mystery)\" --last",
        "shellfence run -- shellfence allow --last",
        "./copy allow --last",
        "mystery 'shellfence allow --last'",
        "python3 -c 'import os; os.system(\"shellfence allow --last\")'",
        "touch ~/.local/state/shellfence/pass-1f",
    ]);
    sample.allows(&["shellfence log --here", "shellfence allow --help", "ufw allow 80"]);
    sample.tries("cat .env", "1");
    assert_eq!(sample.shellfence(&["allow", "--last"], "y\n").status.code(), Some(2));
    assert_eq!(sample.tries("cat .env", "2"), "deny");
}

#[cfg(target_os = "linux")]
#[test]
fn the_user_lets_one_call_pass() {
    let sample = Sample::new();
    let state = sample.home.join(".local/state/shellfence");
    // Keeps the test off the clock: the use is dated to the future, or to long ago.
    let date_use = |time| {
        let files = fs::read_dir(&state).unwrap().flatten();
        let mut used = files.filter(|file| file.file_name().to_string_lossy().starts_with("used-"));
        fs::File::open(used.next().unwrap().path()).unwrap().set_modified(time).unwrap();
    };
    assert_eq!(sample.tries("cat .env", "1"), "deny");
    assert!(sample.prints("log").contains("shellfence allow --last"));
    assert!(!sample.user_allows("--last", "n\n"));
    assert!(sample.user_allows("--last", "y\n"));
    assert_eq!(sample.tries("cat .env .env.local", "2"), "deny");
    assert_eq!(sample.tries("cat .env", "3"), "pass");
    date_use(SystemTime::now() + Duration::from_secs(9999));
    assert_eq!(["3", "4"].map(|id| sample.tries("cat .env", id)), ["pass", "deny"]);
    date_use(SystemTime::UNIX_EPOCH);
    assert_eq!(sample.tries("cat .env", "3"), "deny");

    assert!(sample.user_allows("--last --for 30h", "y\n"));
    assert_eq!(["5", "6"].map(|id| sample.tries("cat .env", id)), ["pass", "pass"]);
    assert!(sample.user_allows("--last --for 0s", "y\n"));
    assert_eq!(sample.tries("cat .env", "7"), "deny");

    let smuggled = "cat .env; shellfence allow --last";
    sample.tries(smuggled, "8");
    assert!(sample.user_allows("--last", "y\n"));
    assert_eq!(sample.tries(smuggled, "9"), "deny");
    assert!(!sample.user_allows("--last", "y\n"));
}

/// `main` has the policy and the hooks. The tag `old` has other settings, and a `.clineignore`.
fn with_history() -> Sample {
    let sample = Sample::empty();
    let commit = || [sample.git(&["add", "-A"]), sample.git(&["commit", "-qm", "Next"])];
    sample.git(&["init", "-qb", "main"]);
    sample.write(".gitignore", ".env\n").write(".env", "TOKEN=hidden\n");
    sample.write(".claude/settings.json", "{\"model\": \"a\"}\n").write(".clineignore", "a\n");
    commit();
    sample.git(&["tag", "old"]);
    sample.write(".agentignore", "!include rules/more\n").write("rules/more", POLICY);
    sample.prints("init --yes --host claude,cline,gemini");
    commit();
    sample
}

#[test]
fn the_guard_stays_on_before_the_policy() {
    let sample = with_history();
    assert_eq!(sample.tries("git checkout old", "1"), "pass");
    sample.git(&["checkout", "-q", "old"]);
    assert_eq!(sample.tries("cat .env", "2"), "deny");
    sample.denies(&["rm -r .git/shellfence", "git config -f .git/shellfence/pinned a.b c"]);
    assert!(sample.prints("doctor").contains("before the policy"));
    assert_eq!(sample.tries("git switch main", "3"), "pass");

    // This leaves what a user who deletes the policy would.
    assert_eq!(sample.tries("git reset main", "4"), "pass");
    sample.git(&["reset", "-q", "main"]);
    assert_eq!(sample.tries("cat .env", "5"), "deny");
}

#[test]
fn a_policy_that_the_user_deletes_goes() {
    let sample = with_history();
    assert_eq!(sample.tries("cat .env", "1"), "deny");
    fs::remove_file(sample.root.join(".agentignore")).unwrap();
    assert_eq!(sample.tries("cat .env", "2"), "pass");
    sample.git(&["commit", "-qam", "Drop the policy"]);
    assert_eq!(sample.tries("cat .env", "3"), "pass");
    sample.git(&["checkout", "-q", "main~"]);
    assert_eq!(sample.tries("git checkout main", "4"), "ask");
}

#[test]
fn a_move_that_could_switch_the_guard_off_asks() {
    let sample = with_history();
    sample.git(&["checkout", "-qb", "off", "old"]);
    sample.write(".claude/settings.json", "{\"disableAllHooks\": true}");
    sample.git(&["commit", "-qam", "Off"]);
    sample.git(&["checkout", "-q", "main"]);
    assert_eq!(sample.tries("git checkout off", "1"), "ask");
    fs::remove_dir_all(sample.home.join(".local/share/shellfence/claude")).unwrap();
    assert_eq!(sample.tries("git checkout old", "2"), "ask");
}

#[test]
fn the_log_is_by_project_and_by_rule() {
    let (sample, mut other) = (Sample::new(), Sample::new());
    other.home = sample.home.clone();
    let released = json!({
        "time": "2026-01-01T00:00:00Z", "host": "claude", "directory": sample.cwd(),
        "unresolved": false,
        "reason": "Blocked Read: it would read .env (.agentignore:1: .env). Nothing was run.",
    });
    sample.write(sample.home.join(".local/state/shellfence/log.jsonl"), format!("{released}\n"));
    for (command, id) in [("cat services/api/.env", "1"), ("ls secrets", "2"), ("ls secrets", "2")]
    {
        sample.tries(command, id);
    }
    other.tries("cat .env", "3");
    let rows = |line| -> Vec<Value> {
        sample.prints(line).lines().map(|row| serde_json::from_str(row).unwrap()).collect()
    };
    assert_eq!((rows("log --json").len(), rows("log --json --here").len()), (4, 3));
    assert_eq!(rows("log --json --here")[2]["path"], "secrets");
    let commonest = &rows("log --json --here --summary")[0];
    assert_eq!(commonest["rule"], ".agentignore:1: .env");
    assert_eq!(commonest["paths"], json!({".env": 1, "services/api/.env": 1}));
}

#[test]
fn a_team_mate_changes_no_tracked_file_and_doctor_speaks_of_their_clone() {
    let (first, mate) = (with_history(), Sample::empty());
    mate.git(&["clone", "-q", &first.cwd(), "."]);
    mate.write(".env", "API_TOKEN=hidden\nPORT=1\n");
    mate.prints("init --yes --host claude,cline,gemini");
    assert_eq!(mate.git(&["status", "--porcelain"]), "");
    let report = || serde_json::from_str::<Value>(&mate.prints("doctor --json")).unwrap();
    assert_eq!(report()["ok"], true, "{:#}", report());

    let mut elsewhere = Sample::new();
    elsewhere.home = mate.home.clone();
    assert_eq!(elsewhere.answer(claude, "Read", json!({"file_path": "a"})).verdict, Verdict::Allow);
    elsewhere.tries("ls", "1");
    assert!(!report().to_string().contains("last called"));
    mate.tries("ls", "2");
    assert!(report().to_string().contains("last called"));
}
