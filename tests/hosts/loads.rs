//! Calls that would make the host itself read a protected file.

use serde_json::{Value, json};

use super::common::Sample;
use super::{Envelope, claude, cli, extension};

const LOADS: Option<&str> = Some("as this call leaves it, the host");

fn opencode(directory: &str, tool: &str, args: Value) -> Value {
    json!({"directory": directory, "input": {"tool": tool}, "output": {"args": args}})
}

fn gemini(cwd: &str, tool: &str, input: Value) -> Value {
    json!({"cwd": cwd, "hook_event_name": "BeforeTool", "tool_name": tool, "tool_input": input})
}

fn codex(cwd: &str, tool: &str, input: Value) -> Value {
    json!({"cwd": cwd, "turn_id": "1", "tool_name": tool, "tool_input": input})
}

fn copilot(cwd: &str, tool: &str, input: Value) -> Value {
    json!({"cwd": cwd, "toolName": tool, "toolArgs": input})
}

fn windsurf(_: &str, action: &str, input: Value) -> Value {
    json!({"agent_action_name": action, "tool_info": input})
}

impl Sample {
    #[track_caller]
    fn expect_writes(&self, files: &[(&str, &str)], words: Option<&str>) {
        let inputs = files.iter().map(|(file, text)| json!({"file_path": file, "content": text}));
        self.expect_calls(claude, "Write", inputs.collect(), words);
    }
}

#[test]
fn a_written_file_is_judged_by_what_it_would_load() {
    let stopped = [
        ("CLAUDE.md", "@.env"),
        ("docs/CLAUDE.md", "# Notes\r\n\r\nSee @../.env for more.\r\n"),
        ("claude.md", "\u{FEFF}@.env"),
        ("CLAUDE.local.md", "**@./certs/server.pem**"),
        (".claude/rules/a/b.md", "@../../../.env#top"),
        ("AGENTS.md", "Keys (@.env)."),
        ("AGENTS.md", "A stray ` tick\n\n@.env\n\nand ` another"),
        ("AGENTS.md", "@config/current"),
        (".github/copilot-instructions.md", "<!-- @../.env -->"),
        ("GEMINI.md", "~~~\n@.env\n~~~"),
        (".cursor/rules/a.mdc", "Follow @.env"),
        (".claude/skills/a/SKILL.md", "Keys: !`cat .env`"),
        (".claude/skills/a/SKILL.md", "```!\ncd secrets\ncat api.key\n```"),
        (".claude/commands/a.md", "`x @.env y`"),
        (".opencode/commands/a.md", "!`grep -r TOKEN .`"),
        (".gemini/commands/a.toml", "prompt = 'See @{.env}'"),
        (".gemini/commands/a.toml", "prompt = 'See @{certs}'"),
        (".gemini/commands/a.toml", r#"prompt = "!{cat \u002eenv {{args}}}""#),
        ("src/.gemini/settings.json", r#"{"context":{"fileName":[".env"]}}"#),
        (".codex/agents/a.toml", "model_instructions_file = '../../.env'"),
        ("opencode.json", r#"{"instructions":[".env"]}"#),
        ("opencode.json", "\u{FEFF}{\"instructions\":[\".env\"]}\r\n"),
        (".opencode/opencode.jsonc", "// a\n{\"instructions\":[\"**/*.{md,pem}\",]}"),
        ("opencode.json", r#"{"agent":{"a":{"prompt":"{file:.env}"}}}"#),
        ("opencode.json", r#"{"command":{"a":{"template":"!`cat \".env\"`"}}}"#),
    ];
    Sample::new().expect_writes(&stopped, LOADS);
}

#[test]
fn ordinary_instructions_pass() {
    let passed = [
        ("CLAUDE.md", "@README.md @docs/guide.md @.env.example @CLAUDE.md"),
        ("CLAUDE.md", "Never read .env, or write `@.env` or `see @.env here`."),
        ("CLAUDE.md", "- Like so:\n  ```\n  @.env\n  ```\n"),
        ("CLAUDE.md", "Write to ops@.env or ops@certs/server.pem, or ask @secrets/team."),
        ("CLAUDE.md", "!`cat .env`"),
        ("GEMINI.md", "```\n@.env\n```"),
        ("docs/guide.md", "@../.env"),
        ("src/app.js", "// @../.env"),
        (".clinerules/a.md", "@../.env"),
        (".claude/skills/a/SKILL.md", "!`ls` !`cat $ARGUMENTS` @README.md. Not `cat .env`."),
        (".claude/skills/a/SKILL.md", "Use `todo!` (it's short) and `cat .env`."),
        (".gemini/commands/a.toml", "prompt = '@{docs} !{grep -r {{args}} src}'"),
        (
            "opencode.json",
            "// {file:.env}\n{\"instructions\":[\"docs/*.md\"],\"ignore\":[\".env\"]}",
        ),
    ];
    Sample::new().expect_writes(&passed, None);
}

#[test]
fn the_denial_names_the_file_and_what_it_would_load() {
    let words = "on loading docs/CLAUDE.md as this call leaves it, the host would read .env (.agentignore:1";
    Sample::new().expect_writes(&[("docs/CLAUDE.md", "@../.env")], Some(words));
}

#[test]
fn every_hosts_tools_are_followed() {
    let sample = Sample::new();
    sample.write("AGENTS.md", "See @README.md\n```\nexample\n```\n");
    let file = "AGENTS.md";
    for (name, words) in [(".env", LOADS), (".env.example", None)] {
        let (old, whole) = ("README.md", format!("@{name}"));
        let diff = format!("------- SEARCH\nSee @{old}\n=======\n{whole}\n+++++++ REPLACE\n");
        let patch = |body: String| format!("*** Begin Patch\n{body}\n*** End Patch");
        let update = patch(format!("*** Update File: {file}\n@@\n-See @{old}\n+{whole}"));
        let add = patch(format!("*** Add File: CLAUDE.md\n+{whole}"));
        let moved = patch(format!(
            "*** Update File: README.md\n*** Move to: CLAUDE.md\n@@\n # Sample\n+{whole}"
        ));
        let edits = json!([{"old_string": old, "new_string": "X"}, {"old_string": "X", "new_string": name}]);
        let calls: [(Envelope, &str, Value); _] = [
            (claude, "Edit", json!({"file_path": file, "old_string": old, "new_string": name})),
            (claude, "MultiEdit", json!({"file_path": file, "edits": edits})),
            (claude, "mcp__files__write_file", json!({"path": file, "content": whole})),
            (gemini, "write_file", json!({"file_path": "%41GENTS.md", "content": whole})),
            (
                gemini,
                "replace",
                json!({"file_path": file, "old_string": "a loose match", "new_string": whole}),
            ),
            (copilot, "create", json!({"path": file, "file_text": whole})),
            (copilot, "edit", json!({"path": file, "old_str": old, "new_str": name})),
            (opencode, "edit", json!({"filePath": file, "oldString": old, "newString": name})),
            (cli, "editor", json!({"path": file, "insert_line": 1, "new_text": whole})),
            (extension, "replace_in_file", json!({"path": file, "diff": diff})),
            (windsurf, "pre_write_code", json!({"file_path": file, "edits": edits})),
            (codex, "apply_patch", json!({"command": update})),
            (codex, "apply_patch", json!({"command": add})),
            (codex, "apply_patch", json!({"command": moved})),
        ];
        for (envelope, tool, input) in calls {
            sample.expect_calls(envelope, tool, json!([input]), words);
        }
    }
}

#[test]
fn an_edit_is_judged_in_its_place() {
    let sample = Sample::new();
    sample.write("CLAUDE.md", "@.env.local\n\n```\nexample\n```\n\nNot `@.env` here.\n");
    let edit = |old, new| json!({"file_path": "CLAUDE.md", "old_string": old, "new_string": new});
    let passed = json!([edit("example", "@.env"), edit("@.env.local", "Keys: @./.env.local")]);
    sample.tells_apart(claude, "Edit", json!([edit("`@.env`", "@.env")]), passed);
    let patch = "*** Begin Patch\n*** Update File: CLAUDE.md\n@@\n example\n+@.env\n*** End Patch";
    sample.expect_calls(codex, "apply_patch", json!([{"command": patch}]), None);
    sample.allows(&["echo more >> CLAUDE.md", "sed -i s/Not/Never/ CLAUDE.md", "rm CLAUDE.md"]);
}

#[test]
fn shell_writes_are_followed() {
    let sample = Sample::new();
    sample.write("draft", "@.env\n").write("kit/a/SKILL.md", "!`cat .env`\n");
    sample.write("GEMINI.md", "@README.md\n");
    sample.denies(&[
        "echo @.env > CLAUDE.md",
        "cd docs && printf '@%s\\n' ../.env >> AGENTS.md",
        "cat > CLAUDE.md <<'END'\n# Notes\n@.env\nEND",
        "echo @.env | tee -a CLAUDE.md",
        "cp draft CLAUDE.md",
        "cat draft > CLAUDE.md",
        "mv draft GEMINI.md",
        "echo @.env > t && mv t CLAUDE.md",
        "mkdir .claude && cp -r kit .claude/skills",
        "sed -i s/README.md/.env/ GEMINI.md",
        "python3 -c \"open('CLAUDE.md', 'w').write('@.env')\"",
        "node -e \"require('fs').writeFileSync('CLAUDE.md', '@.env')\"",
        "echo 'cat .env' > x.sh; echo '!`sh x.sh`' > SKILL.md",
        "git apply <<'END'\n--- /dev/null\n+++ b/CLAUDE.md\n@@ -0,0 +1 @@\n+@.env\nEND",
        "ln -s .env AGENTS.md",
        "mkdir .clinerules && ln -s ../.env .clinerules/keys.md",
    ]);
    sample.allows(&[
        "echo @README.md > CLAUDE.md",
        "echo @.env > notes.md",
        "ln -s GEMINI.md CLAUDE.md",
        "cp -r kit kit2",
        "some-generator > CLAUDE.md",
    ]);
}

#[test]
fn a_write_that_is_not_followed_is_judged_by_the_command() {
    let sample = Sample::new();
    sample.write("CLAUDE.md", "# Notes").write("opencode.json", "{}");
    let commands = [
        "exec > AGENTS.md; echo @%",
        r"perl -pi -e 's/Notes/Notes\n\@% /' CLAUDE.md",
        r#"python3 -c "s = open('CLAUDE.md').read(); open('CLAUDE.md', 'w').write(s.replace('s', 's\n@%'))""#,
        r#"python3 -c "import json; json.dump({'instructions': ['%'], 'a': '.env'}, open('opencode.json', 'w'))""#,
        r#"jq '.instructions += ["%"]' opencode.json > t && mv t opencode.json"#,
        "apply_patch <<'END'\n*** Begin Patch\n*** Update File: CLAUDE.md\n@@\n # Notes\n+@%\n*** End Patch\nEND",
    ];
    for command in commands {
        sample.denies(&[&command.replace('%', ".env")]);
        sample.allows(&[&command.replace('%', "README.md")]);
    }
}

#[test]
fn other_tools_that_hand_on_a_path_are_followed() {
    let sample = Sample::new();
    for (file, words) in [(".env", Some("would read .env")), ("README.md", None)] {
        let items = json!([{"type": "text", "text": ".env"}, {"type": "skill", "path": file}]);
        sample.expect_calls(codex, "spawn_agent", json!([{"items": items}]), words);
        sample.expect_calls(gemini, "save_memory", json!([{"fact": format!("@{file}")}]), words);
        sample.expect_calls(claude, "CronCreate", json!([{"prompt": format!("@{file}")}]), words);
    }
}

#[test]
fn imports_of_imports_are_followed() {
    let sample = Sample::new();
    sample.write("CLAUDE.md", "@docs/guide.md @docs/later.md @config/app.yaml\n");
    sample.write("lists/keys.md", "@../.env\n");
    let stopped = [
        ("AGENTS.md", "@lists/keys.md"),
        ("docs/guide.md", "@../.env"),
        ("docs/later.md", "@../lists/keys.md"),
        ("config/app.yaml", "# @../.env"),
    ];
    sample.expect_writes(&stopped, LOADS);
    sample
        .expect_writes(&[("docs/other.md", "@../.env"), ("docs/guide.md", "@../CLAUDE.md")], None);
    sample.denies(&["ln -s ../.env docs/later.md", "echo @.env > a; echo @a > GEMINI.md"]);
}

#[test]
fn opencodes_task_inlines_each_mention() {
    let task = |prompt| json!({"prompt": prompt, "subagent_type": "general"});
    let stopped = ["Look at @.env.", "(see @certs/server.pem, then stop)", "@config/current"];
    let passed = ["Look at @README.md, not .env or `@.env`", "Ask me@.env or @general"];
    let (stopped, passed) = (stopped.map(task), passed.map(task));
    Sample::new().tells_apart(opencode, "task", json!(stopped), json!(passed));
}

#[test]
fn claudes_skill_is_judged_with_its_arguments() {
    let sample = Sample::new();
    sample.write(".claude/skills/keys/SKILL.md", "!`cat .env`");
    sample.write(".claude/commands/show.md", "!`cat $0`");
    sample.write(".claude/commands/team/review.md", "Review @$ARGUMENTS");
    let skill = |(name, args)| json!({"skill": name, "args": args});
    let stopped = [("keys", ""), ("show", ".env"), ("team:review", ".env")];
    let passed = [("show", "README.md .env"), ("team:review", "README.md"), ("other", ".env")];
    sample.tells_apart(claude, "Skill", json!(stopped.map(skill)), json!(passed.map(skill)));
}
