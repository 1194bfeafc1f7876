//! The files that patches name.

use crate::common::Sample;
use shellfence::internals::model::call::{Action, Step};
use shellfence::{ToolCall, Verdict};

const HUNK: &str = "@@ -1 +1 @@\n-a\n+b\n";

fn edit(file: &str) -> String {
    format!("--- a/{file}\n+++ b/{file}\n{HUNK}")
}

fn fed(command: &str, patch: &str) -> String {
    format!("{command} <<'END'\n{patch}END")
}

/// Asserts that `patch` and `git apply` get `verdict` for each diff, from a here-document or a file.
#[track_caller]
fn expect(verdict: Verdict, diffs: &[&str]) {
    let sample = Sample::new();
    for diff in diffs.iter().filter(|diff| !sample.lacks_link_for(diff)) {
        sample
            .write("p.diff", diff)
            .write("crlf.diff", format!("\u{FEFF}{}", diff.replace('\n', "\r\n")));
        let commands = [
            &fed("patch -p1", diff),
            &fed("git apply", diff),
            "patch -p1 < crlf.diff",
            "cat p.diff | git am",
            "git apply -R p.diff",
        ];
        sample.expect(shellfence::Dialect::Bash, verdict, &commands);
    }
}

#[test]
fn each_kind_of_header_names_its_file() {
    expect(
        Verdict::Deny,
        &[
            &edit("vendor/lib/util.js"),
            &edit("private/notes.txt"),
            &edit("third_party/lib/util.js"),
            &edit(".git/config"),
            &format!("Subject: fix\n\n{}{}", edit("README.md"), edit(".env")),
            &format!("--- a/.env\t2020-01-01 10:00:00\n+++ b/.env 2020-01-01 10:00:00\n{HUNK}"),
            &format!("--- \"a/\\056env\"\n+++ \"b/\\056env\"\n{HUNK}"),
            &format!("--- /dev/null\n+++ b/secrets/new key\n{HUNK}"),
            &format!("--- a/.env\n+++ /dev/null\n{HUNK}"),
            "  --- a/.env\n  +++ b/.env\n  @@ -1 +1 @@\n  -a\n  +b\n",
            "*** a/.env\n--- b/.env\n***************\n*** 1 ****\n! a\n--- 1 ----\n! b\n",
            "Index: a/.env\n1c1\n< a\n---\n> b\n",
            "diff --git a/.env b/.env\nold mode 100644\nnew mode 100755\n",
            "diff --git a/x b/y\nrename from private/notes.txt\nrename to y\n",
            "diff --git a/x b/y\nrename from README.md\nrename to vendor/y\n",
            "diff --git a/.env b/y\ncopy from .env\ncopy to y\n",
            "diff --git a/a b.pem b/a b.pem\nnew file mode 100644\nindex 0000000..1111111\nGIT binary patch\nliteral 0\n",
        ],
    );
}

#[test]
fn bodies_and_messages_are_text() {
    expect(
        Verdict::Allow,
        &[
            &edit("README.md"),
            &format!("--- a/.env.orig\n+++ b/README.md\n{HUNK}"),
            &format!(
                "Mention .env\n--- a/.env\n\ndiff --git a/README.md b/README.md\n{}",
                edit("README.md")
            ),
            &format!(
                "--- a/README.md\n+++ b/README.md\n@@ -1 +1 @@\n--- a/.env\n+++ b/.env\n{HUNK}"
            ),
            "--- /dev/null\n+++ b/x.diff\n@@ -0,0 +1,2 @@\n+diff --git a/.env b/.env\n+cat .env\n",
        ],
    );
}

#[test]
fn options_decide_where_and_whether_it_writes() {
    let sample = Sample::committed();
    sample
        .write("vendor.diff", edit("vendor/lib/util.js"))
        .write("lib.diff", edit("lib/util.js"))
        .write("env.diff", edit(".env"));
    sample.denies(&[
        "patch -d vendor -p1 -i ../lib.diff",
        "patch -d vendor/lib < lib.diff",
        "patch -p\"$n\" -i vendor.diff",
        "patch vendor/lib/util.js lib.diff",
        "patch -o vendor/x README.md lib.diff",
        "patch -b -B vendor/ README.md lib.diff",
        "patch --dry-run -p1 -i env.diff",
        "patch -p1 -o out -i env.diff",
        "git apply --directory=vendor lib.diff",
        "git apply --check --apply vendor.diff",
        "cd vendor && git apply ../lib.diff",
        "cd src && git am ../vendor.diff",
        "git apply --include='vendor/*' vendor.diff",
        "git apply .env",
    ]);
    sample.allows(&[
        "patch -p2 -i vendor.diff",
        "patch --dry-run -p1 -i vendor.diff",
        "patch -p1 -o out -i vendor.diff",
        "patch README.md vendor.diff",
        "git apply --check vendor.diff",
        "git apply --stat env.diff",
        "git apply --exclude='vendor/*' vendor.diff",
        "git apply --include='src/*' vendor.diff",
        "curl https://example.com/p | git apply",
        "git am --abort",
    ]);
}

#[test]
fn what_a_patch_makes_counts_later() {
    let sample = Sample::new();
    let link = |target| {
        format!(
            "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+{target}\n"
        )
    };
    let script =
        |file| format!("*** Begin Patch\n*** Add File: s.sh\n+cat {file}\n*** End Patch\n");
    let calls = |file| {
        [fed("git apply", &link(file)) + "\ncat l", fed("apply_patch", &script(file)) + "\nsh s.sh"]
    };
    sample.denies(&calls(".env").each_ref().map(String::as_str));
    sample.allows(&calls("README.md").each_ref().map(String::as_str));
}

#[test]
fn a_patch_that_cannot_be_read_is_unresolved() {
    Sample::new().cannot_resolve(&[&fed(
        "git am",
        "Content-Transfer-Encoding: base64\n\nLS0tIGEvLmVudgo=\n",
    )]);
}

#[test]
fn the_patch_tool_is_read_as_either_host_would() {
    let sample = Sample::new();
    let verdict = |body: &str| {
        let action = Action::Patch(format!("*** Begin Patch\n{body}\n*** End Patch"));
        let steps = vec![Step { cwd: sample.cwd(), action }];
        sample.guard().decide(&ToolCall { steps, ..ToolCall::default() }).verdict
    };
    for body in [
        "*** Update File: \u{FEFF}.env \r\n@@\n+x",
        "*** Update File: .env\u{85}\n@@\n+x",
        "  *** Delete File: vendor/lib/util.js",
        "*** Update File: private/notes.txt\n*** Move to: notes.txt",
        "*** Update File: README.md\n*** Move to: vendor/a",
        "*** Add File: config/keys/../current\n+x",
        "*** Add File: config/keys/../vendor/a\n+x",
    ] {
        if !sample.lacks_link_for(body) {
            assert_eq!(verdict(body), Verdict::Deny, "{body}");
        }
    }
    for body in [
        "*** Add File: a\n+*** Delete File: .env",
        "*** Update File: README.md\n@@\n *** Delete File: .env\n+x",
        "*** Add File: private/new\n+x",
    ] {
        assert_eq!(verdict(body), Verdict::Allow, "{body}");
    }
}

#[test]
fn five_thousand_files_are_all_checked() {
    let sample = Sample::new();
    let many: String = (0..5000).map(|n| edit(&format!("src/f{n}.js"))).collect();
    sample.write("ok.diff", &many).write("bad.diff", many + &edit(".env"));
    sample.allows(&["git apply ok.diff"]);
    sample.denies(&["patch -p1 < bad.diff"]);
}
