//! The policy that `init` writes or adds to.

use std::fs;

use crate::common::Sample;
use crate::load;

const TOKEN: &str = "q7Zr2LkX9vTb4NwY8cHd3JmP6sFg1AeU";
const PRIVATE: &str = "-----BEGIN PRIVATE KEY-----\n@\n-----END PRIVATE KEY-----\n";
const PUBLIC: &str = "-----BEGIN CERTIFICATE-----\n@\n-----END CERTIFICATE-----\n";

type Files<'f> = &'f [(&'f str, &'f str)];

/// A repository. Each `@` in a file becomes a token.
fn project(tracked: Files<'_>, ignored: Files<'_>) -> Sample {
    let sample = Sample::empty();
    sample.git(&["init", "-q"]);
    for (name, text) in tracked.iter().chain(ignored) {
        sample.write(name, text.replace('@', TOKEN));
    }
    let lines = ignored.iter().map(|(name, _)| format!("/{name}\n"));
    sample.write(".gitignore", String::from_iter(lines)).git(&["add", "-A"]);
    sample
}

#[track_caller]
fn run(sample: &Sample, line: &str, code: i32) -> String {
    let output = sample.command(env!("CARGO_BIN_EXE_shellfence")).args(line.split(' ')).output();
    let output = output.unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{line}\n{printed}");
    assert!(!printed.contains(TOKEN), "{printed}");
    printed
}

/// Also checks that the policy passes `lint`, and that a second run has nothing to add.
#[track_caller]
fn init(sample: &Sample) -> String {
    let printed = run(sample, "init --yes --host cline", 0);
    run(sample, "lint", 0);
    assert!(run(sample, "init --yes --host cline", 0).contains("already"));
    printed
}

#[track_caller]
fn expect_readable(sample: &Sample, files: Files<'_>, is_readable: bool) {
    let loaded = load(sample);
    let wrong = files.iter().filter(|(name, _)| loaded.denied(name).contains('r') == is_readable);
    assert_eq!(Vec::from_iter(wrong.map(|file| file.0)), [""; 0]);
}

#[test]
fn ignored_files_with_credentials_are_found_on_every_stack() {
    let secrets = [
        ("config/master.key", "5f1c9a7e03b84d26c7e9a1b3d5f70824"),
        ("config/database.yml", "production:\n  password: @\n"),
        ("site/local_settings.py", "SECRET_KEY = '@'\n"),
        ("auth.json", r#"{"http-basic":{"repo":{"password":"@"}}}"#),
        ("bootstrap/cache/config.php", "<?php return ['password' => '@'];"),
        ("Api/appsettings.Local.json", r#"{"ConnectionStrings":{"Db":"Server=a;Password=@"}}"#),
        ("Api/bin/Debug/net8.0/appsettings.Local.json", r#"{"ApiKey":"@"}"#),
        ("src/main/resources/application-local.properties", "spring.datasource.password=@\n"),
        ("local.properties", "sdk.dir=/opt/sdk\nMAPS_API_KEY=@\n"),
        ("app/release.jks", "\0\0\0"),
        ("App/Secrets.swift", "enum Secrets { static let maps: String = \"@\" }\n"),
        ("App/Config.plist", "<dict><key>API_KEY</key><string>@</string></dict>\n"),
        ("App/Local.xcconfig", "API_TOKEN = @\n"),
        ("infra/prod.tfvars", "db_password = \"hunter2\"\n"),
        ("infra/.terraform/terraform.tfstate", r#"{"backend":{"config":{"secret_key":"@"}}}"#),
        (".vault_pass", "correct horse"),
        (".cargo/credentials.toml", "[registry]\ntoken = \"@\"\n"),
        ("try.http", "GET /a\nAuthorization: Bearer @\n"),
        (".idea/dataSources.local.xml", "<password>@</password>\n"),
        ("a b/deploy", PRIVATE),
    ];
    let harmless = [
        ("android/local.properties", "sdk.dir=/opt/sdk\n"),
        ("certs/ca.pem", PUBLIC),
        (".envrc", "use flake\n"),
        ("infra/dev.tfvars", "region = \"eu-west-1\"\n"),
        ("db.sqlite3", "\0\0"),
        ("node_modules/a/test/.env", "TOKEN=@\n"),
        ("vendor/a/tests/.env.testing", "TOKEN=@\n"),
        ("vendor/a/key.pem", PRIVATE),
        (".next/prerender-manifest.json", r#"{"previewModeSigningKey":"@"}"#),
        (".env/pyvenv.cfg", ""),
    ];
    let sample = project(&[], &[&secrets[..], &harmless].concat());
    assert!(init(&sample).contains("a b/deploy  (git ignores it, and it holds a credential)"));
    expect_readable(&sample, &secrets, false);
    expect_readable(&sample, &harmless, true);
    sample.allows(&["rm -rf Api/bin node_modules vendor infra/.terraform", "rg -n TODO"]);
}

#[test]
fn a_state_is_protected_with_the_backup_that_it_will_get() {
    let sample = project(&[], &[("terraform.tfstate", r#"{"password":"@"}"#)]);
    init(&sample);
    expect_readable(&sample, &[("terraform.tfstate.backup", "")], false);
    sample.allows(&["terraform apply"]);
}

#[test]
fn a_tracked_file_is_protected_only_for_cause() {
    let harmless = [
        (".env", "TITLE=Shop\n"),
        (".env.test", "SECRET_KEY=test\n"),
        (".env.local.example", "API_KEY=@\n"),
        ("tests/fixtures/jwt.key", PRIVATE),
        (".github/workflows/check/master.key", "@"),
        ("design/tokens.json", r#"{"password":"Enter your password"}"#),
        ("certs/ca.pem", PUBLIC),
        ("app/debug.keystore", "\0\0"),
        ("helm/templates/secrets.yaml", "password: {{ .Values.password }}\n"),
        ("group_vars/secrets.yml", "$ANSIBLE_VAULT;1.1;AES256\n@\n"),
        ("modules/secrets/main.tf", "variable \"name\" {}\n"),
    ];
    let secrets =
        [("api/.env", "API_KEY=\n"), ("deploy/prod.key", PRIVATE), ("secrets/a.yml", "token: @")];
    let sample = project(&[&harmless[..], &secrets].concat(), &[]);
    init(sample.write("site/local_settings.py", format!("PASSWORD = '{TOKEN}'")));
    sample.denies(&["cat site/local_settings.py"]);
    expect_readable(&sample, &harmless, true);
    expect_readable(&sample, &secrets, false);

    sample.write(".env", format!("API_KEY={TOKEN}"));
    assert!(run(&sample, "doctor", 0).contains("may be read: .env"));
    run(&sample, "init --yes --host cline", 0);
    sample.denies(&["cat .env"]);
}

#[test]
fn a_policy_of_the_users_own_gets_what_it_lacks_in_its_own_encoding() {
    let own = "\u{FEFF}mine\r\n# Not secret: /b.json";
    let utf16 = Vec::from_iter(own.encode_utf16().flat_map(u16::to_le_bytes));
    let secret = r#"{"token":"@"}"#;
    for before in [own.as_bytes(), &utf16] {
        let ignored = [("a.json", secret), ("b.json", secret)];
        let sample = project(&[(".aiexclude", "notes/\r\n!mine")], &ignored);
        let report = run(sample.write(".agentignore", before), "doctor", 1);
        assert!(report.contains("FAIL .aiexclude") && report.contains("may be read: a.json;"));
        init(&sample);
        run(&sample, "doctor", 0);
        load(&sample).expect(&[
            ("mine", "rwxs"),
            ("notes/a", "rwxs"),
            ("a.json", "rwxs"),
            ("b.json", ""),
        ]);
    }
}

#[test]
fn other_tools_rules_are_put_in_force() {
    let settings = r#"{"permissions": {"deny": ["Read(./.env)", "Read(./.env.*)", "Edit(./.env)",
        "Read(./data/**)", "Edit(/db/schema.rb)", "Read(node_modules/**)", "Read(~/.ssh/**)",
        "Read(//**/*.p12)", "Read(**)", "Bash(curl:*)"]}}"#;
    let tracked = [
        (".cursorignore", "dist/\n*.log\nnpm-debug.log\n.env*\n!.env.example\nplans/\n"),
        (".rooignore", "dist/\ndrafts/\n"),
        (".claude/settings.json", settings),
        (".env.example", "API_KEY=\n"),
    ];
    let sample = project(&tracked, &[(".geminiignore", "diary.md\n")]);
    init(&sample);
    let denied = ["plans/a", "drafts/a", "data/a", "diary.md", "a/b.p12", ".env.local"];
    load(&sample).expect(&denied.map(|name| (name, "rwxs")));
    load(&sample).expect(&[("db/schema.rb", "w"), (".env.example", ""), ("a.rs", "")]);
    sample.allows(&["cat dist/a.js", "cat node_modules/a/b.js"]);
    // Other clones do not have the ignored one.
    fs::remove_file(sample.root.join(".geminiignore")).unwrap();
    run(&sample, "doctor", 0);
}

#[test]
fn a_rule_in_another_encoding_is_blamed_on_its_own_file() {
    let sample = project(&[], &[]);
    sample.write(".claude/settings.json", b"{\"permissions\": {\"deny\": [\"Read(priv\xe9)\"]}}");
    let printed = run(&sample, "init --yes --host cline", 2);
    assert!(printed.contains(".claude/settings.json: a deny rule is not UTF-8"), "{printed}");
}

#[cfg(target_os = "linux")]
#[test]
fn in_a_terminal_the_hooks_text_is_shown_only_on_request() {
    use std::io::{Read, Write};
    use std::process::{Command, Stdio};

    let Some(script) = crate::common::skip::unless_installed("script") else { return };
    let sample = project(&[], &[]);
    let mut terminal = Command::new(script);
    terminal
        .args(["-qec", "\"$BINARY\" init --host claude", "/dev/null"])
        .current_dir(&sample.root);
    terminal.env_clear().env("HOME", &sample.home).env("BINARY", env!("CARGO_BIN_EXE_shellfence"));
    let mut terminal = terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut keys, mut screen) = (terminal.stdin.take().unwrap(), terminal.stdout.take().unwrap());
    let [summary, diff] = [b"d", b"n"].map(|key| {
        let (mut shown, mut byte) = (Vec::new(), [0]);
        while !shown.ends_with(b"[Y/n") {
            screen.read_exact(&mut byte).unwrap();
            shown.extend(byte);
        }
        keys.write_all(key).unwrap();
        String::from_utf8(shown).unwrap()
    });
    assert!(summary.contains("settings.json") && !summary.contains("PreToolUse"), "{summary}");
    assert!(diff.contains("PreToolUse"), "{diff}");
    assert_eq!(terminal.wait().unwrap().code(), Some(1));
    assert!(!sample.root.join(".claude").exists());
}

#[test]
fn another_tools_file_can_come_after_the_starter_policy() {
    let sample = project(&[], &[]);
    init(&sample);
    sample.write(".cursorignore", ".env*\ndist/\n").git(&["add", ".cursorignore"]);
    init(&sample);
    load(&sample).expect(&[(".envrc", "rwxs"), (".env.example", "")]);
}

#[test]
fn a_packaging_list_keeps_only_its_secrets() {
    let list = "# Files excluded from agent code deployment packaging.\n\
        azure.yaml\n.env\n.env.*\n.azure/\n.git/\nbin/\nDockerfile\n";
    let sample = project(&[(".agentignore", list), ("src/agent/.agentignore", list)], &[]);
    let remarks = run(&sample, "lint", 1);
    assert!(remarks.contains("packaging-list") && remarks.contains("1 to fix"), "{remarks}");
    init(&sample);
    sample.allows(&["cat azure.yaml Dockerfile", "touch bin/a"]);
    sample.denies(&["cat .env", "cat .azure/dev/config.json"]);
    assert!(fs::read_to_string(sample.root.join(".agentignore")).unwrap().starts_with(list));
}

#[test]
fn the_home_directory_gets_a_policy_of_its_own() {
    let sample = project(&[], &[]);
    for name in [".ssh/work", ".ssh/work.pub", ".aws/credentials"] {
        sample.write(sample.home.join(name), "");
    }
    init(&sample);
    sample.denies(&["cat ~/.ssh/work", "cat ~/.aws/credentials", "echo >> ~/.ssh/config"]);
    sample.allows(&["cat ~/.ssh/work.pub", "ssh host", "ls ~/.ssh", "aws s3 ls"]);
}
