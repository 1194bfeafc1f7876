use shellfence::Permission::Write;
use shellfence::internals::policy::{PolicyError, lint};
use shellfence::internals::setup::policy::{self, Survey, rgignore};

use crate::common::{POLICY, Sample};
use crate::{Loaded, load, try_load, with_policy};

const CERTIFI: &str = ".venv/lib/site-packages/certifi/cacert.pem";

fn relaxed_policy(root: &str) -> Result<Option<String>, PolicyError> {
    policy::relaxed_policy(root, &Survey::of(root))
}

fn relaxed(sample: &Sample, clineignore: &str) -> Loaded {
    let text = relaxed_policy(&sample.write(".clineignore", clineignore).cwd()).unwrap().unwrap();
    load(sample.write(".agentignore", text))
}

#[test]
fn relaxing_frees_the_toolchain() {
    let lines = "node_modules/\ndist/**\n.venv/\n*.log # noise\npackage-lock.json\n.env\n*.pem";
    let loaded = relaxed(&Sample::empty(), lines);
    let freed =
        [".venv/bin/activate", "a/node_modules/x", "dist/a.js", "a.log", "package-lock.json"];
    loaded.expect(&freed.map(|name| (name, "")));
    assert!(loaded.may_sweep_away(CERTIFI) && loaded.may_sweep_away("node_modules/a/test.pem"));
    assert_eq!(lint(&loaded.policies).len(), 1, "only the comment after *.log");
}

#[test]
fn relaxing_costs_no_secret_its_protection() {
    let sample = Sample::empty();
    sample.write("dist/credentials.json", "").write("env/prod.yml", "");
    let lines = "dist/**\n.venv/\n*.log\n.env.*\n*.pem\nenv/\naudit.log\nprivate/**\n/.venv/mine\n";
    relaxed(&sample, lines);
    let loaded = load(sample.write(".clineignore", format!("{lines}later.log\ndist/later")));
    let kept = ["dist/a.pem", ".env.log", "env/prod.yml", "audit.log", "private/a.log", CERTIFI];
    loaded.expect(&kept.map(|name| (name, "rwxs")));
    loaded.expect(&["later.log", "dist/later", "dist/credentials.json"].map(|name| (name, "rwxs")));
    assert!(!loaded.may_sweep_away("dist/a.pem") && !loaded.may_sweep_away(".venv/mine"));
    assert!(!loaded.may_remove(CERTIFI));
    assert!(loaded.denies(CERTIFI, Write, |query| query.named = false));
}

#[test]
fn only_bulk_is_worth_relaxing() {
    let sample = Sample::empty();
    assert_eq!(
        relaxed_policy(&sample.write(".clineignore", "env/\nlog*\nvendor/ -w").cwd()),
        Ok(None)
    );
    relaxed(sample.write("env/pyvenv.cfg", ""), "env/").expect(&[("env/bin/python", "")]);
}

#[test]
fn a_relaxed_line_stops_nothing() {
    let sample = Sample::empty();
    for name in ["dist/a.js", "logs/a.log", "node_modules/a/index.js", ".git/HEAD", "a.png", "b/c"]
    {
        sample.write(name, "");
    }
    relaxed(&sample, "dist/\nlogs/**\n*.log\nnode_modules/\n.git/\n*.png\n.idea/\ntmp/");
    sample.allows(&[
        "ls dist",
        "rm -rf dist/*",
        "grep ERROR logs/*.log",
        "rg x node_modules/a",
        "grep -r x .",
        "cp a.png tmp/b.png",
        "cat .idea/workspace.xml",
    ]);
    sample.denies(&["echo x > .git/config"]);
    sample.write(".agentignore", "dist/\n!relax dist/\ndist/ -s").denies(&["ls dist"]);
}

#[test]
fn what_may_be_private_is_not_relaxed() {
    let lines =
        "*.csv\ndata/\n*.sqlite\n*.pdf\nuploads/*.jpg\npatients/images/\n*.zip\n.env.example";
    assert_eq!(relaxed_policy(&Sample::empty().write(".clineignore", lines).cwd()), Ok(None));
}

#[test]
fn env_templates_are_lifted_from_a_wildcard() {
    let loaded = relaxed(&Sample::empty(), ".env*\nsecrets/");
    loaded.expect(&[("api/.env.example", ""), (".env.test.sample", ""), (".env.local", "rwxs")]);
    loaded.expect(&[("secrets/.env.example", "rwxs")]);
    assert_eq!(lint(&loaded.policies), []);
}

fn mirrored_lines(loaded: &Loaded, root: &str) -> Vec<String> {
    let text = rgignore::mirrored("", &loaded.policies, root);
    text.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect()
}

#[test]
fn the_rgignore_block_holds_what_may_not_be_read_or_scanned() {
    for (policy, expected) in [
        (POLICY, "coverage/ .env .env.* !.env.example secrets/ *.pem private/"),
        ("*.md\n!a.md -s", "!a.md *.md"),
        ("*.log\ndist/**\na -w\n!relax *.log\n!relax dist/**\n!relax a", "*.log /dist/"),
        ("dist/*\n!dist/a\n!relax dist/*", "/dist/* !/dist/a"),
        ("./Keys/\n{a,b}\n**/#x\nÜber", r"/./Keys/ /Keys/ \{a,b\} \#x Über"),
    ] {
        let loaded = load(&with_policy(policy));
        assert_eq!(mirrored_lines(&loaded, &loaded.root).join(" "), expected);
    }
    let sample = with_policy("*.pem\n/api/keys/\n/web/keys/");
    let loaded = try_load(sample.write("api/a", ""), &["api"], &[]).unwrap();
    assert_eq!(mirrored_lines(&loaded, &format!("{}/api", loaded.root)), ["*.pem", "/keys/"]);
}

#[test]
fn the_rgignore_block_leaves_the_users_lines_alone() {
    let sample = with_policy("a");
    let (root, old) = (sample.cwd(), load(&sample).policies);
    let text = rgignore::mirrored("mine\r\n", &old, &root) + "more\r\n";
    assert_eq!(rgignore::mirrored(&text, &old, &root), text);
    assert!(!rgignore::is_stale(&text, &old, &root));

    let new = load(sample.write(".agentignore", "b")).policies;
    assert!(rgignore::is_stale(&text, &new, &root) && !rgignore::is_stale("mine", &new, &root));
    let fresh = rgignore::mirrored(&text, &new, &root);
    assert_eq!(fresh, rgignore::mirrored("mine\r\n", &new, &root) + "more\r\n");
    assert!(fresh.contains("\nb\r") && !rgignore::is_edited(&text, &fresh));
    let unsealed: String =
        text.split_inclusive('\n').filter(|it| !it.contains("Checksum")).collect();
    assert!(!rgignore::is_stale(&unsealed, &old, &root) && !rgignore::is_edited(&unsealed, &text));
    assert!(rgignore::is_edited(&unsealed, &fresh));
    assert_eq!(rgignore::without_block(&text), "mine\r\nmore\r\n");
    let unterminated = text.replace("# END shellfence\r\n", "");
    assert!(rgignore::without_block(&unterminated).ends_with("more\r\n"));
}
