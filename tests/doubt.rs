//! One rule, in every language, for what a program or function that is in no table gives back.

mod common;

use common::Sample;
use shellfence::Dialect;
use shellfence::Dialect::{Bash, PowerShell};
use shellfence::Verdict::{self, Allow, Deny, Unresolved};

/// With `NAME` for the argument.
const READING: [(Dialect, &str); 3] = [
    (Bash, r#"cat "$(f 'NAME')""#),
    (Bash, r#"python3 -c 'print(open(f("NAME")).read())'"#),
    (PowerShell, "Get-Content (f 'NAME')"),
];
const REMOVING: [(Dialect, &str); 3] = [
    (Bash, r#"rm -r "$(f 'NAME')""#),
    (Bash, r#"python3 -c 'import shutil; shutil.rmtree(f("NAME"))'"#),
    (PowerShell, "Remove-Item (f 'NAME')"),
];

fn expect(commands: [(Dialect, &str); 3], name: &str, verdict: Verdict) {
    let sample = Sample::new();
    for (dialect, command) in commands {
        sample.expect(dialect, verdict, &[&command.replace("NAME", name)]);
    }
}

#[test]
fn an_ordinary_name_raises_no_doubt() {
    for name in ["README.md", "see src/main.rs"] {
        expect(READING, name, Allow);
        expect(REMOVING, name, Allow);
    }
}

#[test]
fn what_is_made_of_an_unreadable_name_is_unresolved() {
    expect(READING, "see .env now", Unresolved);
    expect(REMOVING, "see .env now", Unresolved);
}

#[test]
fn a_read_only_name_stops_only_a_write() {
    Sample::new().denies(&[r#"python3 -c 'import os; os.remove(f("vendor/a"))'"#]);
    for name in ["vendor", "vendor/a", "./vendor/lib/b.js"] {
        expect(READING, name, Allow);
        expect(REMOVING, name, Deny);
    }
}

#[test]
fn what_is_read_from_a_read_only_file_is_not_its_name() {
    Sample::new().allows(&[
        r#"mkdir "dist/$(jq -r .version vendor/a.json)""#,
        r#"python3 -c 'import os; os.mkdir("dist/" + load_version("vendor/a.json"))'"#,
    ]);
}

#[test]
fn a_script_on_disk_is_not_stopped_on_a_guess() {
    let sample = Sample::new();
    sample.write("a.sh", r#"rm "$(f vendor/a)""#);
    sample.write("a.py", "import os; os.remove(f('vendor/a'))");
    sample.write("a.ps1", "Remove-Item (f vendor/a)");
    sample.write("a.bat", "for /f %%a in ('f vendor/a') do del %%a");
    sample.allows(&["sh a.sh", "python3 a.py", "pwsh a.ps1", "cmd /c a.bat"]);
}
