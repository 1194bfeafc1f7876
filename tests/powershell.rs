//! What the corpus cannot say of PowerShell and `cmd`: doubt, limits, evidence and Windows' ways.

mod common;

use common::Sample;
use shellfence::Dialect::{Cmd, PowerShell};
use shellfence::Verdict::{Allow, Deny, Unresolved};

#[test]
fn a_denial_names_the_cmdlet_and_the_word() {
    let (sample, command) = (Sample::new(), r"echo a; gc -Tail 1 .\.env");
    let decision = sample.guard().explain(&sample.call(command, PowerShell));
    let denied = decision.findings.iter().find(|finding| finding.is_denied()).unwrap();
    assert_eq!((&*denied.program, &command[denied.span.range()]), ("Get-Content", r".\.env"));
}

#[test]
fn an_allow_pattern_exempts_one_command() {
    let sample = Sample::new();
    sample.write(".shellfence.toml", "allow = ['gc \\.env']\n");
    sample.expect(PowerShell, Allow, &["echo a; gc .env"]);
    sample.expect(PowerShell, Deny, &["gc .env; type .env", "gc .env > vendor/a"]);
}

#[test]
fn doubt_is_judged_by_its_source() {
    let sample = Sample::new();
    sample.expect(
        PowerShell,
        Allow,
        &["gc $unset", "gc (go env GOMOD)", "fnm env | Out-String | iex"],
    );
    sample.expect(PowerShell, Deny, &[r"gc secrets\$unset", r#"gc "$(tool)\.env""#]);
    let obscured = ["gc 'vne.'.Scramble()", "gc ('x' | decode)", "iex ([Convert]::FromHex('00'))"];
    sample.expect(PowerShell, Unresolved, &obscured);
}

#[test]
fn text_that_does_not_parse_is_checked_word_by_word() {
    let sample = Sample::new();
    sample.expect(
        PowerShell,
        Deny,
        &[r"if ( gc .\.env", "cd certs; ) gc server.pem", ") > vendor/a"],
    );
    sample.expect(PowerShell, Allow, &["if ( gc README.md", "echo .env; )"]);
}

#[test]
fn every_spelling_of_a_windows_path_counts() {
    let spellings =
        ["gc .env.", "gc '.env '", "gc '.env::$DATA'", r"gc secrets.\api.key", r"head .\.env"];
    Sample::new().expect(PowerShell, Deny, &spellings);
    Sample::new().expect(PowerShell, Allow, &[r"grep 'a\.env' README.md", "gc .env.example."]);
}

#[cfg(unix)]
#[test]
fn aliases_and_hidden_files_follow_the_system() {
    let sample = Sample::new();
    sample.denies(&["powershell 'gci -File | gc'", "pwsh.exe -c 'cat README.md,.env'"]);
    sample.allows(&["pwsh -c 'gci -File | gc'", "pwsh -c 'cat README.md,.env'"]);
}

#[test]
fn shells_are_followed_from_one_another() {
    let sample = Sample::new();
    sample.denies(&[
        "pwsh -c \"cmd /c 'type .env'\"",
        "cat $(pwsh -c \"'.e' + 'nv'\")",
        "cmd /c del .env",
    ]);
    sample.denies(&[
        "echo .env | pwsh -c '$input | % { gc $_ }'",
        "pwsh -wd secrets -c 'gc api.key'",
    ]);
    sample.allows(&["cat $(pwsh -c \"'READ' + 'ME.md'\")", "cmd /c echo .env"]);
}

#[test]
fn in_a_script_on_disk_only_definite_accesses_count() {
    let sample = Sample::new();
    let utf16 = "\u{FEFF}gc .env\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    sample
        .write("wide.ps1", Vec::from_iter(utf16))
        .write("vague.ps1", "gc \"$(tool)/.env\"; iex 'a'.X()");
    sample.write("show.bat", "@echo off\r\ncd /d %~dp0\r\ntype %1\r\n");
    sample.expect(PowerShell, Deny, &[r".\wide", r".\vague.ps1; gc $x/.env", r".\show.bat .env"]);
    sample.expect(PowerShell, Allow, &[r".\vague.ps1", r".\show.bat README.md"]);
}

#[test]
fn a_long_listing_keeps_what_is_denied() {
    let sample = Sample::new();
    (0..5_100).for_each(|index| _ = sample.write(format!("many/{index}.txt"), ""));
    sample.expect(PowerShell, Allow, &["gci many | ? Name -ne x | gc"]);
    sample.write("many/z.pem", "");
    sample.expect(PowerShell, Deny, &["gci many | ? Name -ne x | gc"]);
}

#[test]
fn hostile_input_is_decided_without_running_out_of_time() {
    let sample = Sample::new();
    let guard = sample.guard();
    let endless = [
        "while ($true) { $s += 'x' }",
        "function f { f; f }; f",
        "sal a a; a",
        "$c = 'iex $c'; iex $c",
    ];
    let repeated = [
        "(",
        "{",
        "\"$(",
        "-not ",
        "[a({",
        "$a.b",
        "if (1) {",
        "$a = ",
        "@{a=",
        "call ",
        "for %a in (a) do ",
    ];
    let long =
        ["$a += ,$a; ", "$s = \"x$s$s\"; ", "if ($x) { $s += 'a' }; ", "1 + ", "echo a | ", "%a% "];
    let scripts = (endless.map(str::to_owned).into_iter())
        .chain(repeated.map(|text| text.repeat(20_000)))
        .chain(long.map(|text| text.repeat(300)));
    for script in scripts {
        for dialect in [PowerShell, Cmd] {
            let decision = guard.decide(&sample.call(&format!("{script}\ntype .env"), dialect));
            let shown = &script[..script.len().min(30)];
            assert!(decision.verdict != Allow, "{dialect:?} {shown}");
            assert!(!decision.message("it").unwrap().contains("time limit"), "{dialect:?} {shown}");
        }
    }
}

#[test]
fn no_mix_of_the_corpus_causes_a_panic() {
    let lines = include_str!("../corpus/powershell.jsonl")
        .lines()
        .chain(include_str!("../corpus/cmd.jsonl").lines());
    let command = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["command"]
            .as_str()
            .unwrap()
            .chars()
            .collect()
    };
    let commands: Vec<Vec<char>> = lines.map(command).collect();
    let (sample, mut random) = (Sample::new(), fastrand::Rng::with_seed(8));
    let guard = sample.guard();
    for _ in 0..3_000 {
        let [start, end] = [(); 2].map(|()| &commands[random.usize(..commands.len())]);
        let between = random.choice(["", "é", "’", "`", "%~", "\n"]).unwrap().chars();
        let (start, end) =
            (&start[..random.usize(..=start.len())], &end[random.usize(..end.len())..]);
        let script =
            String::from_iter(start.iter().copied().chain(between).chain(end.iter().copied()));
        for dialect in [PowerShell, Cmd] {
            let message = guard.decide(&sample.call(&script, dialect)).message("it");
            assert!(!message.unwrap_or_default().contains("internal error"), "{script}");
        }
    }
}
