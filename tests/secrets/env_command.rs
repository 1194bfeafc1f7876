//! `shellfence env` on real files.

use std::fs;

use fastrand::Rng;
use shellfence::internals::model::dotenv;

use crate::common::{Sample, skip};
use crate::env_file::awkward_value;

const SECRET: &str = "zq7canary4Rk9TmX2vLp8Wd";

fn project() -> Sample {
    let sample = Sample::empty();
    let policy =
        ".env\n.env.*\n!.env.example\nsecrets/\nvendor/ -w\n!usable .env\n!usable .env.local";
    sample.write(".agentignore", policy).write(".env", format!("PORT=3000\nAPI_KEY={SECRET}\n"));
    sample
}

/// What it prints if it succeeds, or else its message.
fn env(sample: &Sample, args: &[&str]) -> Result<String, String> {
    let ran =
        sample.command(env!("CARGO_BIN_EXE_shellfence")).arg("env").args(args).output().unwrap();
    let [out, errors] = [ran.stdout, ran.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!out.contains(SECRET) && !errors.contains(SECRET));
    assert!(ran.status.success() || out.is_empty() && ran.status.code() == Some(2));
    if ran.status.success() { Ok(out) } else { Err(errors) }
}

#[test]
fn keys_are_listed_and_set() {
    let sample = project();
    env(&sample, &["set", ".env", "PORT=80", "DEBUG=true"]).unwrap();
    env(&sample, &["set", ".env", "PORT=81", "API_KEY=x"]).unwrap_err();
    env(&sample, &["show", ".env", ".env.local"]).unwrap_err();
    env(&sample, &["set", ".env.local", "A=1"]).unwrap();
    assert_eq!(
        env(&sample, &["show", ".env", ".env.local"]).unwrap(),
        "# .env\nPORT=80\nAPI_KEY=<masked:API_KEY>\nDEBUG=true\n# .env.local\nA=1\n"
    );
}

#[test]
fn only_a_usable_file_is_touched() {
    let sample = project();
    for name in [".env.production", "secrets/.env", "plain.txt", ".agentignore"] {
        if name != ".agentignore" {
            sample.write(name, "A=1\n");
        }
        assert!(env(&sample, &["show", name]).unwrap_err().contains("not usable"), "{name}");
        assert!(env(&sample, &["set", name, "A=2"]).unwrap_err().contains("not usable"), "{name}");
    }
    env(sample.write("vendor/.env", "A=1"), &["show", "vendor/.env"]).unwrap();
    env(&sample, &["set", "vendor/.env", "A=2"]).unwrap_err();
}

#[cfg(unix)]
#[test]
fn a_link_and_the_mode_are_kept_and_a_link_opens_nothing() {
    use std::os::unix::fs::PermissionsExt;
    let sample = project();
    let mode = |name: &str| sample.root.join(name).metadata().unwrap().permissions().mode() & 0o777;
    fs::set_permissions(sample.root.join(".env"), fs::Permissions::from_mode(0o640)).unwrap();
    env(sample.write("a/x", "").link("a/.env", "../.env"), &["set", "a/.env", "PORT=1"]).unwrap();
    assert!(sample.root.join("a/.env").is_symlink() && mode(".env") == 0o640);
    assert!(env(&sample, &["show", ".env"]).unwrap().starts_with("PORT=1\n"));
    env(&sample, &["set", "a/.env.local", "A=1"]).unwrap();
    assert_eq!(mode("a/.env.local"), 0o600);

    sample.write("secrets/db", "A=1").link(".env.local", "secrets/db");
    env(&sample, &["show", ".env.local"]).unwrap_err();
    sample.write("vendor/a", "A=1").write("b/x", "").link("b/.env", "../vendor/a");
    env(&sample, &["set", "b/.env", "A=2"]).unwrap_err();
}

#[test]
fn a_template_vouches_only_as_committed_and_never_for_a_secret() {
    let sample = project();
    let values = format!("NAME=my-app\nOWNER=acme\nDB_PASSWORD=hunter\nBLOB={SECRET}\n");
    sample.write(".env", &values).write(".env.example", values.replace("acme", "you"));
    let shown = || {
        let all = env(&sample, &["show", ".env"]).unwrap();
        String::from_iter(all.lines().filter(|line| !line.contains("<masked:")))
    };
    sample.git(&["init"]);
    sample.git(&["add", ".env.example"]);
    assert_eq!(shown(), "");
    sample.git(&["commit", "-m", "Add a template"]);
    sample.write(".env.example", &values);
    assert_eq!(shown(), "NAME=my-app");
}

#[test]
fn what_is_set_reads_back_the_same_in_bash_and_node() {
    let (sample, mut rng) = (project(), Rng::with_seed(13));
    let values = (0..400).map(|_| awkward_value(&mut rng)).filter(|it| dotenv::spell(it).is_ok());
    let pairs = Vec::from_iter(values.enumerate().map(|(at, value)| format!("V_{at}={value}")));
    assert!(pairs.len() > 300);
    let args = ["set", ".env.local"].into_iter().chain(pairs.iter().map(String::as_str));
    env(&sample, &Vec::from_iter(args)).unwrap();
    let print = "for (const pair of Object.entries(process.env)) console.log(pair.join('='))";
    for (reader, args) in [
        ("bash", &["-c", "set -a; . ./.env.local; env"][..]),
        ("node", &["--env-file=.env.local", "-e", print]),
    ] {
        if skip::unless_installed(reader).is_some() {
            let read =
                String::from_utf8(sample.command(reader).args(args).output().unwrap().stdout);
            let read = read.unwrap();
            for pair in &pairs {
                assert!(read.lines().any(|line| line == pair), "{reader}: {pair}");
            }
        }
    }
}

#[test]
fn init_makes_dotenv_files_usable_once() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (name, before) in [
        ("README.md", Vec::new()),
        (".agentignore", b".env".to_vec()),
        (".dlineignore", utf16("\u{FEFF}.env*\r\n")),
        (".clineignore", b".env\n".to_vec()),
        (".clineignore", b".env\nnode_modules/\n".to_vec()),
    ] {
        let sample = Sample::empty();
        sample.write(name, &before).write(".env", "A=1");
        let init = || {
            let mut command = sample.command(env!("CARGO_BIN_EXE_shellfence"));
            let out = command.args(["init", "--yes", "--host", "claude"]).output().unwrap().stdout;
            String::from_utf8(out).unwrap().matches("!usable .env\n").count()
        };
        assert_eq!([init(), init()], [1, 0], "{name}");
        assert_eq!(env(&sample, &["show", ".env"]).unwrap(), "A=1\n");
        let after = fs::read(sample.root.join(name)).unwrap();
        assert!(after.starts_with(&before) && (name != ".clineignore" || after == before));
    }
}
