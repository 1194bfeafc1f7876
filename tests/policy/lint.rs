use shellfence::internals::policy::RemarkKind::{self, *};
use shellfence::internals::policy::lint;

use crate::common::{POLICY, Sample};
use crate::{load, with_policy};

fn remarks(sample: &Sample) -> Vec<(usize, RemarkKind)> {
    lint(&load(sample).policies).iter().map(|remark| (remark.line, remark.kind)).collect()
}

#[test]
fn each_fault_is_reported_on_its_line() {
    let sample = Sample::new();
    for (policy, line, kind) in [
        (".env # keys", 1, SecondReading),
        ("# a\n./secrets", 2, SecondReading),
        ("a/ -q", 1, SecondReading),
        (r"src\data", 1, SecondReading),
        ("*.{pem,key}", 1, NoEffect),
        ("../other/.env", 1, NoEffect),
        ("~/.ssh/", 1, NoEffect),
        #[cfg(unix)]
        ("/etc/passwd", 1, NoEffect),
        (".env/", 1, NoEffect),
        (".env *.pem", 1, NoEffect),
        ("/", 1, NoEffect),
        ("a[b", 1, NoEffect),
        ("!a\nb", 1, NoEffect),
        ("a*\n!ab # sample", 2, NoEffect),
        ("a\n!.git/ -w", 2, NoEffect),
        ("a\n!relax b", 2, NoEffect),
        ("docs/\n!docs/guide.md", 2, Shadowed),
        ("a.md\n!*.md", 1, Shadowed),
        ("x\n!.env.example\n.env.*", 2, Shadowed),
        ("a\nb\na", 3, Redundant),
        ("a.pem\n*.pem", 1, Redundant),
        ("keys/\nkeys/*.txt -r", 2, Redundant),
        ("node_modules/", 1, BlocksToolchain),
        ("web/dist/**", 1, BlocksToolchain),
        ("*.log", 1, BlocksToolchain),
    ] {
        assert_eq!(remarks(sample.write(".agentignore", policy)), [(line, kind)], "{policy}");
    }
}

#[test]
fn sound_policies_draw_no_remark() {
    for policy in [
        POLICY,
        "docs/*\n!docs/guide.md",
        "*\n!*/\n!*.py",
        "*.md\n!a*.md\nab.md",
        "*.md\n!guide.md -r",
        "docs/**\n!docs/**/a.md",
        "a -r\na -w",
        "/a\nb/a/",
        "release notes\n[Bb]ackup/\n\\#a\nmy\\ file",
        "dist/ -s\naudit.log\nsecrets/*.log",
    ] {
        assert_eq!(remarks(&with_policy(policy)), [], "{policy}");
    }
}

#[test]
fn a_policy_that_another_switches_off_is_reported() {
    let sample = with_policy("a");
    let all = lint(&load(sample.write(".clineignore", "# keys\n.env")).policies);
    assert_eq!((all[0].file.as_str(), all[0].line, all.len()), (".clineignore", 2, 1));
    assert_eq!(remarks(sample.write(".agentignore", "!include .clineignore")), []);
}

#[test]
fn a_policy_in_a_subdirectory_is_reported_with_the_lines_that_put_it_in_force() {
    let sample = with_policy(".env");
    sample.write("api/.clineignore", "# keys\n.env\n*.key -r\n!a.key\n/data/\n");
    sample.write("web/.agentignore", ".env").write("node_modules/a/.agentignore", "b");
    let all = lint(&load(&sample).policies);
    assert_eq!((all[0].file.as_str(), all[0].line, all.len()), ("api/.clineignore", 3, 1));
    let lines: Vec<_> = all[0].message.split('`').skip(1).step_by(2).collect();
    assert_eq!(lines, ["/api/**/*.key -r", "!/api/**/a.key", "/api/data/"]);
    sample.write(".agentignore", format!(".env\n{}", lines.join("\n")));
    load(&sample).expect(&[("api/b/c.key", "r"), ("api/a.key", ""), ("api/data/a", "rwxs")]);
    assert_eq!(remarks(&sample), []);
}
