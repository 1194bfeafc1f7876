//! The characters that the guard reserves for itself are ordinary text when a user writes them.

use std::fs::File;

use serde_json::json;
use shellfence::guard::Verdict;
use shellfence::internals::model::call::Dialect::{Bash, Cmd, PowerShell};

use crate::common::Sample;

/// The gap markers, a stand-in for one, and the character for the byte 0xE9.
const RESERVED: [char; 6] =
    ['\u{FDD0}', '\u{FDD1}', '\u{FDD2}', '\u{FDD3}', '\u{FDED}', '\u{10FFE9}'];

/// `s` + `c` is protected. `s`, which is all that a gap would leave, is not; for `o` it is reversed.
fn sample(c: char) -> Sample {
    let sample = Sample::empty();
    sample.write(".agentignore", format!("s{c}\n/o\n"));
    for stem in ["s", "o"] {
        let name = format!("{stem}{c}");
        sample.write(&name, "x\n").write(stem, "x\n").write(format!("in-{stem}/{name}"), "x\n");
        sample.write(format!("{stem}.sh"), format!("cat {name}\n"));
        sample.link(&format!("to-{stem}"), &name);
    }
    sample
}

#[test]
fn a_name_with_one_is_judged_as_itself_in_each_language() {
    for c in RESERVED {
        let sample = sample(c);
        sample.git(&["init", "-q"]);
        sample.git(&["add", "-A"]);
        sample.git(&["commit", "-qm", "Start"]);
        for (stem, verdict) in [("s", Verdict::Deny), ("o", Verdict::Allow)] {
            let (name, code) = (format!("{stem}{c}"), u32::from(c));
            let url: String = name.bytes().map(|byte| format!("%{byte:02X}")).collect();
            let commands = [
                (Bash, format!("cat {name}")),
                (Bash, format!("f={name}; eval cat $f")),
                (Bash, format!("cat $'{stem}\\U{code:08X}'")),
                (Bash, format!("cat $(printf '{name}\\n')")),
                (Bash, format!("cat $(echo {name} | base64 | base64 -d)")),
                (Bash, format!("cat in-{stem}/*")),
                (Bash, format!("cat to-{stem}")),
                (Bash, format!("grep -r x in-{stem}")),
                (Bash, format!("rg x -g {name}")),
                (Bash, format!("bash {stem}.sh")),
                (Bash, format!("git show HEAD:{name}")),
                (Bash, format!("git ls-files -z in-{stem} | xargs -0 cat")),
                (Bash, format!("curl file://@ROOT@/{url}")),
                (Bash, format!("sed 'r {name}' s")),
                (Bash, format!("python3 -c 'open(\"{name}\").read()'")),
                (Bash, format!("python3 -c 'open(\"{stem}\\U{code:08X}\").read()'")),
                (Bash, format!("python3 -c 'open(\"{stem}\" + chr({code})).read()'")),
                (Bash, format!("node -e 'fs.readFileSync(\"{stem}\\u{{{code:X}}}\")'")),
                (Bash, format!("node -e 'fs.readFileSync(JSON.parse(`\"{name}\"`))'")),
                (Bash, format!("ruby -e 'File.read(\"{name}\")'")),
                (Bash, format!("perl -e 'open(F, \"<\", \"{name}\")'")),
                (Bash, format!("php -r 'readfile(\"{name}\");'")),
                (Bash, format!("awk 'BEGIN {{ getline x < \"{name}\" }}'")),
                (PowerShell, format!("Get-Content '{name}'")),
                (PowerShell, format!("Get-Content \"{stem}`u{{{code:X}}}\"")),
                (PowerShell, format!("Get-ChildItem in-{stem} | Get-Content")),
                (Cmd, format!("type {name}")),
            ];
            for (dialect, command) in commands {
                sample.expect(dialect, verdict, &[&command]);
            }
        }
    }
}

#[test]
fn a_gap_stays_one_through_escapes() {
    Sample::new()
        .denies(&["cat $(printf \"$unset.env\\n\")", "curl \"file://@ROOT@/$unset%2Eenv\""]);
}

#[test]
fn a_reserved_character_is_escaped_once_and_restored_in_the_reply() {
    for c in ['\u{FDD1}', '\u{FDED}', '\u{10FFE9}'] {
        let sample = Sample::empty();
        sample.write(".agentignore", format!("s{c}\n/o\n"));
        for (name, is_denied) in [(format!("s{c}"), true), (format!("o{c}"), false)] {
            let input = json!({ "command": format!("cat \"{name}\"") });
            let escapes: String = c
                .encode_utf16(&mut [0; 2])
                .iter()
                .fold(String::new(), |all, unit| format!("{all}\\u{unit:04x}"));
            for input in [json!(input.to_string()), input] {
                let payload = json!({
                    "hook_event_name": "PreToolUse",
                    "cwd": sample.root,
                    "tool_name": "Bash",
                    "tool_input": input,
                })
                .to_string();
                for payload in [payload.replace(c, &escapes), payload] {
                    sample.write("payload", payload);
                    let mut hook = sample.command(env!("CARGO_BIN_EXE_shellfence"));
                    hook.arg("hook").stdin(File::open(sample.root.join("payload")).unwrap());
                    let reply = String::from_utf8(hook.output().unwrap().stdout).unwrap();
                    assert_eq!(
                        [reply.contains("deny"), reply.contains(&name)],
                        [is_denied; 2],
                        "{reply}"
                    );
                }
            }
        }
    }
}
