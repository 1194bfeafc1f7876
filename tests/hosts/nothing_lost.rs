//! `init` and `uninstall` do all or nothing, and keep what is the user's.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Output;

use serde_json::json;

use crate::common::{Sample, skip, write_program};
use crate::{BINARY, cli, extension, text};

const HOOK: &str = ".clinerules/hooks/PreToolUse";
const PLUGIN: &str = ".opencode/plugins/shellfence.js";
const PASSED: &str = "{\"cancel\":false}\n";
const INIT: &str = "init --yes --host cline";

/// Each entry's mode, and its bytes or target.
type Tree = BTreeMap<PathBuf, (u32, String)>;

fn tree(sample: &Sample) -> Tree {
    let entries = ignore::WalkBuilder::new(&sample.root).standard_filters(false).build();
    let state = |file: PathBuf| {
        let mode = file.symlink_metadata().unwrap().permissions().mode();
        let bytes = match file.read_link() {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) => fs::read(&file).unwrap_or_default(),
        };
        (file.strip_prefix(&sample.root).unwrap().into(), (mode, bytes.escape_ascii().to_string()))
    };
    entries.map(|entry| state(entry.unwrap().into_path())).collect()
}

fn printed(output: &Output) -> String {
    [text(&output.stdout), text(&output.stderr)].concat()
}

#[track_caller]
fn run(sample: &Sample, line: &str, code: i32) -> String {
    let output = sample.shellfence(&line.split(' ').collect::<Vec<_>>(), "");
    assert_eq!(output.status.code(), Some(code), "{line}\n{}", printed(&output));
    printed(&output)
}

fn script(sample: &Sample, name: &str, text: &str) {
    write_program(sample.root.join(name), text);
}

/// What the hook replies to a read, which must be the same for the CLI and the extension.
#[track_caller]
fn reply(sample: &Sample, hook: &str, file: &str) -> String {
    let [by_cli, by_extension] = [cli, extension].map(|envelope| {
        let payload = envelope(&sample.cwd(), "read_file", json!({"path": file}));
        let mut hook = sample.program(sample.root.join(hook));
        printed(&hook.write_stdin(payload.to_string()).output().unwrap())
    });
    assert_eq!(by_cli, by_extension);
    by_cli
}

#[test]
fn the_users_own_hook_keeps_its_name_and_its_surroundings() {
    let shell = "#!/bin/sh\n. \"${0%/*}/word.sh\"\necho \"${0##*/} $word\" \
                 \"$(cat \"${0%/*}/../rule.md\")\" \"$(cat \"${0%/*}/../../top\")\"\n";
    let node = "#!/usr/bin/env node\nimport { word } from './word.js';\n\
                console.log(import.meta.url.split('/').pop(), word, 'rule top');\n";
    let has_node = skip::unless_installed("node").is_some();
    for (host, parent) in [("cline", ".clinerules"), ("dline", ".agents")] {
        for kind in ["shell", "link", "node"].into_iter().filter(|&kind| kind != "node" || has_node)
        {
            let sample = crate::with_settled_policy();
            let hook = format!("{parent}/hooks/PreToolUse");
            sample
                .write("package.json", "{\"type\":\"module\"}")
                .write("top", "top")
                .write(format!("{parent}/rule.md"), "rule")
                .write(format!("{parent}/hooks/word.sh"), "word=mine")
                .write(format!("{parent}/hooks/word.js"), "export const word = 'mine';");
            if kind == "link" {
                script(&sample, &format!("{parent}/every-event"), shell);
                sample.link(&hook, "../every-event");
            } else {
                script(&sample, &hook, if kind == "node" { node } else { shell });
            }
            let original = tree(&sample);
            let own = reply(&sample, &hook, "README.md");
            assert_eq!(own, "PreToolUse mine rule top\n");

            run(&sample, &format!("init --yes --host {host}"), 0);
            assert_eq!(reply(&sample, &hook, "README.md"), own, "{host} {kind}");
            assert!(reply(&sample, &hook, ".env").contains("would read .env"));
            sample.denies(&[&format!("echo > {parent}.before-shellfence/hooks/PreToolUse")]);
            sample.allows(&[&format!("echo > {parent}/rule.md")]);
            run(&sample, "doctor", 0);
            run(&sample, "uninstall", 0);
            assert_eq!(tree(&sample), original);
        }
    }
}

#[test]
fn what_the_users_hook_writes_beside_itself_comes_back_with_it() {
    let sample = Sample::new();
    script(
        &sample,
        HOOK,
        "#!/bin/sh\nmkdir -p \"${0%/*}/logs\"; echo a >> \"${0%/*}/logs/audit\"\n",
    );
    run(&sample, INIT, 0);
    reply(&sample, HOOK, "README.md");
    run(&sample, "uninstall", 0);
    assert_eq!(fs::read(sample.root.join(".clinerules/hooks/logs/audit")).unwrap(), b"a\na\n");
    assert!(!sample.root.join(".clinerules.before-shellfence").exists());
}

#[test]
fn an_installation_by_the_first_release_is_upgraded_or_restored() {
    for upgrades in [true, false] {
        let sample = crate::with_settled_policy();
        script(&sample, HOOK, "#!/bin/sh\necho \"${0##*/}\"\n");
        let original = tree(&sample);
        let [hook, aside] = ["", ".before-shellfence"].map(|end| format!("{HOOK}{end}"));
        fs::rename(sample.root.join(&hook), sample.root.join(aside)).unwrap();
        script(&sample, HOOK, include_str!("data/PreToolUse-0.1.0"));
        if upgrades {
            run(&sample, INIT, 0);
            assert_eq!(reply(&sample, HOOK, "README.md"), "PreToolUse\n");
        }
        run(&sample, "uninstall", 0);
        assert_eq!(tree(&sample), original);
    }
}

#[test]
fn lines_added_to_our_files_go_to_a_backup_that_is_named() {
    let sample = Sample::new();
    let init = "init --yes --host cline,opencode";
    run(&sample, init, 0);
    for (count, line) in [(1, init), (2, "uninstall")] {
        let edited = [HOOK, &format!("{HOOK}.ps1"), PLUGIN].map(|name| {
            let bytes = [&fs::read(sample.root.join(name)).unwrap()[..], b"caf\xe9\n"].concat();
            sample.write(name, &bytes);
            (format!("{name}.backup-{count}"), bytes)
        });
        let said = run(&sample, line, 0);
        for (backup, bytes) in edited {
            assert!(said.contains(&backup), "{said}");
            assert_eq!(fs::read(sample.root.join(backup)).unwrap(), bytes);
        }
    }
    assert!(!sample.root.join(HOOK).exists() && !sample.root.join(PLUGIN).exists());
}

#[test]
fn text_added_to_our_entry_or_block_goes_to_a_backup_that_is_named() {
    let (init, settings) = ("init --yes --host gemini", ".gemini/settings.json");
    for line in [init, "uninstall"] {
        for (name, ours, edited) in [
            (settings, "\"timeout\"", "\"description\": \"mine\", \"timeout\""),
            (settings, "exit 2\"", "exit 2; mine\""),
            (settings, "\"timeout\": 30000", "/* mine */ \"timeout\": 1"),
            (".rgignore", "# END", "mine\n# END"),
        ] {
            let sample = Sample::new();
            sample
                .write("linked.json", "{}")
                .write(".gemini/a", "")
                .link(settings, "../linked.json");
            run(&sample, init, 0);
            let read = |name: &str| fs::read_to_string(sample.root.join(name)).unwrap();
            let (text, backup) = (read(name).replace(ours, edited), format!("{name}.backup-1"));
            assert!(run(sample.write(name, &text), line, 0).contains(&backup), "{line} {edited}");
            assert_eq!(read(&backup), text);
            assert!(sample.root.join(settings).is_symlink() && !read(settings).contains("mine"));
        }
    }
}

#[test]
fn a_stale_block_needs_no_backup() {
    let sample = Sample::new();
    run(&sample, INIT, 0);
    for line in [INIT, "uninstall"] {
        assert!(!run(sample.write(".agentignore", line), line, 0).contains("backup"));
    }
}

#[test]
fn a_clinerules_file_becomes_a_directory_and_a_file_again() {
    let sample = crate::with_settled_policy();
    sample.write(".clinerules", b"Be brief, caf\xe9.\n");
    let original = tree(&sample);
    run(&sample, INIT, 0);
    assert!(reply(&sample, HOOK, ".env").contains("would read .env"));
    let rules = fs::read(sample.root.join(".clinerules/rules-before-shellfence.md")).unwrap();
    assert_eq!(rules, b"Be brief, caf\xe9.\n");
    run(&sample, "uninstall", 0);
    assert_eq!(tree(&sample), original);

    fs::rename(sample.root.join(".clinerules"), sample.root.join("AGENTS.md")).unwrap();
    let linked = tree(sample.link(".clinerules", "AGENTS.md"));
    assert!(run(&sample, INIT, 2).contains("is a link to a file"));
    assert_eq!(tree(&sample), linked);
}

#[test]
fn an_rgignore_in_another_encoding_gets_a_block_that_ripgrep_reads() {
    let latin1 = b"first\n# caf\xe9\nlast\n".to_vec();
    let utf16 = "\u{FEFF}café\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (saved, left) in [(latin1.clone(), latin1), (utf16, "café\r\n".into())] {
        let sample = Sample::new();
        sample.write(".rgignore", saved);
        run(&sample, INIT, 0);
        let (rules, _) = ignore::gitignore::Gitignore::new(sample.root.join(".rgignore"));
        assert!(rules.matched(".env", false).is_ignore());
        assert!(run(&sample, "doctor", 0).contains("mirrors the policy"));
        assert!(run(&sample, INIT, 0).contains("already"));
        run(&sample, "uninstall", 0);
        assert_eq!(fs::read(sample.root.join(".rgignore")).unwrap(), left);
    }
}

#[test]
fn the_block_mirrors_a_policy_that_is_written_with_it() {
    for (name, policy) in [("notes", ""), (".clineignore", "dist/\n.env\n")] {
        let sample = Sample::empty();
        sample.write(name, policy).write("dist/a.js", "").write(".env", "A=b");
        assert!(run(&sample, INIT, 0).contains(".agentignore"));
        assert!(run(&sample, INIT, 0).contains("already"));
    }
}

#[test]
fn a_team_mate_is_guarded_by_the_committed_scripts_or_told_how_to_install() {
    let sample = Sample::committed();
    run(&sample, "init --yes --host cline,dline", 0);
    sample.git(&["add", "-A"]);
    sample.git(&["commit", "-qm", "Guard"]);
    assert!(!sample.git(&["show", "HEAD"]).contains(BINARY));
    assert!(sample.git(&["ls-files"]).contains("hooks/PreToolUse.ps1"));
    sample.git(&["clean", "-qfdx", ".clinerules", ".agents"]);
    fs::remove_dir_all(&sample.home).unwrap();
    fs::create_dir(&sample.home).unwrap();
    let refusal = reply(&sample, HOOK, "README.md");
    assert!(refusal.starts_with("{\"cancel\":true,") && refusal.contains("cargo install"));

    let installed = sample.home.join(".cargo/bin/shellfence");
    for crash in ["kill -SEGV $$", "kill -KILL $$", "exit 101"] {
        script(&sample, installed.to_str().unwrap(), &format!("#!/bin/sh\n{crash}\n"));
        assert_eq!(reply(&sample, HOOK, "README.md"), refusal, "{crash}");
    }
    fs::remove_file(&installed).unwrap();
    symlink(BINARY, &installed).unwrap();
    assert_eq!(reply(&sample, HOOK, "README.md"), PASSED);
    let path = format!("{}:/usr/bin:/bin", installed.parent().unwrap().display());
    sample.program(&installed).env("PATH", path).arg("doctor").assert().success();
    run(&sample, "init --yes --host cline,dline", 0);
    assert_eq!(sample.git(&["status", "--porcelain"]), "");
}

/// A project in which `init` and `uninstall` make every kind of change.
fn busy_project() -> Sample {
    let sample = Sample::empty();
    sample.write(".clinerules", "rule").write(".rgignore", "mine\n").write(".agents/hooks/a", "a");
    script(&sample, ".agents/hooks/PreToolUse", "#!/bin/sh\necho mine\n");
    sample
}

const BUSY_INIT: &str = "init --yes --host cline,dline";

/// Runs `line` with `fault` at the `count`th system call of one kind. `None` if there are fewer.
fn with_fault(sample: &Sample, line: &str, call: &str, fault: &str, count: u32) -> Option<Output> {
    let log = sample.home.with_file_name("trace");
    let mut strace = sample.program("strace");
    strace.arg("-o").arg(&log).arg(format!("--trace=?{call}"));
    strace.arg(format!("--inject=?{call}:{fault}:when={count}")).arg(BINARY).args(line.split(' '));
    let output = strace.output().unwrap();
    let log = fs::read_to_string(log).unwrap();
    (log.contains("(INJECTED)") || log.contains("killed by SIGKILL")).then_some(output)
}

/// Calls `check` with the project as it was before `line` and as it would be after, once for each
/// point at which `fault` can strike.
fn at_every_step(calls: &str, fault: &str, check: impl Fn(&Sample, &str, Output, [&Tree; 2])) {
    if skip::unless_installed("strace").is_none() {
        return;
    }
    let prepared = |line| {
        let sample = busy_project();
        // These would double the steps, and add no new kind.
        run(&sample, &format!("{BUSY_INIT} --global"), 0);
        if line != BUSY_INIT {
            run(&sample, BUSY_INIT, 0);
        }
        sample
    };
    for line in [BUSY_INIT, "uninstall"] {
        let whole = prepared(line);
        let before = tree(&whole);
        run(&whole, line, 0);
        let after = tree(&whole);
        let mut struck = 0;
        for call in calls.split(' ') {
            for count in 1.. {
                let sample = prepared(line);
                let Some(output) = with_fault(&sample, line, call, fault, count) else { break };
                println!("{line}: {fault} at {call} {count}");
                check(&sample, line, output, [&before, &after]);
                struck += 1;
            }
        }
        assert!(struck > 10, "{line} was struck only {struck} times");
    }
}

const STEPS: &str = "fsync mkdir mkdirat symlink symlinkat linkat rename renameat renameat2";

#[test]
fn after_a_kill_at_any_step_the_next_run_leaves_all_or_nothing() {
    let calls = format!("{STEPS} unlink unlinkat rmdir ftruncate");
    at_every_step(&calls, "signal=KILL", |sample, line, _, [before, after]| {
        // The user's hook is never off, even before the repair.
        assert!(sample.root.join(".agents/hooks/PreToolUse").exists());
        // With no consent, this only repairs.
        sample.shellfence(&["init", "--host", "cline"], "");
        let repaired = tree(sample);
        assert!(repaired == *before || repaired == *after, "{repaired:#?}");
        run(sample, line, 0);
        assert_eq!(tree(sample), *after);
    });
}

#[test]
fn a_full_disk_or_a_read_only_directory_at_any_step_changes_nothing() {
    for (calls, fault) in [(STEPS, "error=ENOSPC"), ("rename renameat renameat2", "error=EACCES")] {
        at_every_step(calls, fault, |sample, _, output, [before, after]| {
            let expected = if output.status.success() { after } else { before };
            assert_eq!(tree(sample), *expected, "{}", printed(&output));
        });
    }
}

#[test]
fn an_edit_made_after_a_kill_is_kept_and_so_is_what_it_replaced() {
    if skip::unless_installed("strace").is_none() {
        return;
    }
    let sample = Sample::new();
    script(&sample, HOOK, "#!/bin/sh\necho mine\n");
    let renames = "rename,?renameat,?renameat2";
    assert!(with_fault(&sample, INIT, renames, "signal=KILL", 4).is_some());
    sample.write(HOOK, "edited");
    assert!(run(&sample, "uninstall", 0).contains("PreToolUse.backup-1"));
    let holds = |name: &str| fs::read_to_string(sample.root.join(name)).unwrap();
    assert_eq!(holds(HOOK), "edited");
    assert_eq!(holds(&format!("{HOOK}.backup-1")), "#!/bin/sh\necho mine\n");
}
