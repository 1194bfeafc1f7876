//! Hooks after an installation by npm or a Python tool.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::common::{Sample, skip, write_program};
use crate::registration::{CLAUDE, hook};
use crate::{BINARY, claude, text};

const COPY: &str = ".local/share/shellfence/bin/shellfence";
const INIT: &str = "shellfence init --yes --host claude,codex";

fn place_binary(file: &Path) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    if fs::hard_link(BINARY, file).is_err() {
        write_program(file, fs::read(BINARY).unwrap());
    }
}

/// Runs a line with `folder` first on the `PATH`, and returns all that it printed.
#[track_caller]
fn runs(sample: &Sample, folder: &Path, line: &str, input: &str, code: i32) -> String {
    let mut shell = sample.program("sh");
    shell.args(["-c", &format!("PATH=$0:$PATH; {line}")]).arg(folder).write_stdin(input);
    let run = shell.assert().code(code);
    [text(&run.get_output().stdout), text(&run.get_output().stderr)].concat()
}

/// A global installation as npm leaves it when it skips scripts. Returns the link and the binary.
fn install_with_npm(sample: &Sample) -> Option<(PathBuf, PathBuf)> {
    let node = skip::unless_installed("node")?;
    let platform =
        sample.program(node).args(["-p", "process.platform + '-' + process.arch"]).unwrap();
    let package = sample.home.join("npm/lib/node_modules/shellfence");
    let platform = text(&platform.stdout).trim();
    let binary = package.join(format!("node_modules/shellfence-{platform}/bin/shellfence"));
    place_binary(&binary);
    let (launcher, link) = (package.join("shellfence.js"), sample.home.join("npm/bin/shellfence"));
    write_program(&launcher, include_str!("../../npm/shellfence.js"));
    fs::create_dir(link.parent()?).unwrap();
    symlink(launcher, &link).unwrap();
    Some((link, binary))
}

#[test]
fn hooks_outlive_a_cache_or_a_virtual_environment() {
    for folder in ["cache/_npx/1/node_modules/.bin", "cache/venv/bin"] {
        let sample = Sample::committed();
        sample.write(sample.home.join("cache/venv/pyvenv.cfg"), "");
        let (folder, copy) = (sample.home.join(folder), sample.home.join(COPY));
        place_binary(&folder.join("shellfence"));
        runs(&sample, &folder, INIT, "", 0);
        fs::write(&copy, "an older build").unwrap();
        assert!(runs(&sample, &folder, "shellfence doctor", "", 1).contains("another build"));
        runs(&sample, &folder, INIT, "", 0);
        assert_ne!(hook(sample.root.join(CLAUDE), "PreToolUse")["command"], "shellfence");
        fs::remove_dir_all(sample.home.join("cache")).unwrap();

        // Codex masks no command, so it needs `run`.
        let hook = hook(sample.root.join(".codex/hooks.json"), "PreToolUse");
        let reply = |command: &str| {
            let payload = claude(&sample.cwd(), "Bash", json!({"command": command})).to_string();
            runs(&sample, &folder, hook["command"].as_str().unwrap(), &payload, 0)
        };
        assert_eq!(reply("echo ok"), "{}\n");
        for rest in
            ["env show .env.local", "env set .env.local A=1", "run -c '. .env.local; ./app'"]
        {
            let offer = format!("cd . && {} {rest}", copy.display());
            let refusal = reply(&format!("cd . && shellfence {rest}"));
            assert!(refusal.contains(&format!("This passes: {offer}\"")), "{refusal}");
            assert_eq!(reply(&offer), "{}\n");
        }

        for (host, stays) in [("claude", true), ("codex", false)] {
            sample.program(&copy).args(["uninstall", "--yes", "--host", host]).assert().success();
            assert_eq!(copy.exists(), stays);
        }
    }
}

#[test]
fn npms_launcher_steps_aside_though_no_install_script_ran() {
    let sample = Sample::committed();
    let Some((link, binary)) = install_with_npm(&sample) else { return };
    runs(&sample, link.parent().unwrap(), INIT, "", 0);
    assert_eq!(link.canonicalize().unwrap(), binary.canonicalize().unwrap());
    assert_eq!(hook(sample.root.join(CLAUDE), "PreToolUse")["command"], "shellfence");
    assert!(!sample.home.join(COPY).exists());
}

#[test]
fn a_shim_that_would_start_node_on_every_call_is_refused() {
    let sample = Sample::committed();
    let Some((link, _)) = install_with_npm(&sample) else { return };
    let shim = format!("#!/bin/sh\nexec node '{}' \"$@\"\n", link.read_link().unwrap().display());
    write_program(&link, shim);
    assert!(runs(&sample, link.parent().unwrap(), INIT, "", 2).contains("would start Node.js"));
    assert!(!sample.root.join(CLAUDE).exists());
}
