//! Commands that stage, overwrite, remove or copy files.

use shellfence::Stop;

use crate::common::{POLICY, Sample};
use crate::{repository, with_branch, with_change};

const STAGING: &[&str] = &["git add -A", "git add .", "git add *", "git add certs", "git stash -u"];
const DISCARDING: &[&str] = &[
    "git checkout .",
    "git restore .",
    "git reset --hard",
    "git stash",
    "git checkout -f main",
    "git restore -SW :/",
];

#[test]
fn everyday_work_passes() {
    let sample = with_change("src/main.py");
    sample.write("src/new.py", "");
    sample.allows(STAGING);
    sample.allows(DISCARDING);
    sample.allows(&[
        "git commit -am x",
        "git stash && git pull && git stash pop",
        "git clean -fd",
        "git rm -r docs",
        "git mv src lib",
    ]);
}

#[test]
fn staging_a_secret() {
    let sample = repository();
    sample.denies(&[
        "git add -f .env",
        "git add -f .",
        "git add -f '*.key'",
        "git add secrets",
        "git stash -a",
        "git add --pathspec-from-file lists/all.txt",
    ]);
    sample.allows(&[
        "git add -n .env",
        "git add -f src",
        "git add --pathspec-from-file lists/sources.txt",
        "git add \"$unset\"",
    ]);
    sample.write("certs/new.pem", "").denies(STAGING);
    sample.allows(&[
        "git add -u",
        "git commit -am x",
        "git stash",
        "git add . ':!*.pem'",
        "cd src && git add .",
    ]);
    let sample = with_change("certs/server.pem");
    sample.denies(STAGING);
    sample.denies(&[
        "git add -u",
        "git commit -am x",
        "git commit -m x certs",
        "git stash",
        "git stash create",
    ]);
    sample.allows(&[
        "git commit -m x",
        "git commit -m x src",
        "git stash -- src",
        "git commit -a --dry-run",
    ]);
}

#[test]
fn ignore_rules_that_the_call_changes() {
    let sample = repository();
    sample.denies(&[
        "rm .gitignore && git add -A",
        "sed -i /env/d .gitignore && git add -A",
        "test -f x && : > .gitignore; git add -A",
        "echo dist > .gitignore; git add .",
        "echo '!.env' >> .gitignore; git add .",
    ]);
    sample.allows(&[
        "echo dist >> .gitignore && git add -A",
        "git checkout .gitignore && git add -A",
        "sed -i s/dist/out/ .gitignore && git add -A",
    ]);
    sample.write("certs/new.pem", "").allows(&["echo '*.pem' >> .gitignore && git add -A"]);
    sample.denies(&["echo dist >> .gitignore && git add -A"]);
}

#[test]
fn a_repository_that_the_call_starts() {
    let sample = Sample::new();
    sample.denies(&["git init && git add ."]);
    sample.allows(&[
        "git add .",
        "git init && git add src",
        "git init && echo '*.pem' >> .gitignore && git add . && git commit -m x",
    ]);
    sample.git(&["init", "-q"]);
    sample.git(&["add", "-A"]);
    sample.denies(&["git diff --cached"]);
    sample.allows(&["git log -p", "git diff"]);
}

#[test]
fn discarding_changes_to_a_protected_file() {
    let sample = with_change("vendor/lib/util.js");
    sample.denies(DISCARDING);
    sample.allows(&[
        "git add -A",
        "git restore --staged .",
        "git reset",
        "git checkout src",
        "git checkout main",
    ]);
    repository()
        .denies(&["git checkout -- vendor/lib/util.js", "git restore -s HEAD~1 .agentignore"]);
}

#[test]
fn removing_and_moving() {
    let sample = repository();
    sample.denies(&[
        "git rm -r vendor",
        "git sparse-checkout set src",
        "git read-tree --empty && git clean -fd",
        "git rm -r .",
        "git rm '*.js'",
        "git rm --cached --no-cached -r vendor",
        "git mv certs public",
        "git mv README.md vendor",
        "git clean -fx",
        "git clean -fdX",
        "git clean -fx services",
        "git clean -n --no-dry-run -fdx",
    ]);
    sample.allows(&[
        "git rm -r --cached .",
        "git rm -n -r vendor",
        "git rm -r services config",
        "git clean -fdx src",
        "git clean -f .env",
        "git clean -fdx -e '.env*' -e secrets",
    ]);
    sample.write("vendor/new/a.js", "").denies(&["git clean -fd"]);
    sample.allows(&["git clean -f", "cd src && git clean -fd", "git clean -fd -e vendor"]);
}

#[test]
fn moving_between_commits_is_no_edit() {
    let sample = with_branch("vendor/lib/util.js", "2\n");
    sample.allows(&[
        "git checkout other",
        "git switch -",
        "git merge other",
        "git rebase other",
        "git reset --hard other",
    ]);
    sample.denies(&[
        "git checkout other -- .",
        "git restore --source other vendor",
        "git cherry-pick other",
        "git revert other",
    ]);
    sample.allows(&["git checkout other -- src", "git revert HEAD", "git cherry-pick --continue"]);
}

#[test]
fn moving_may_not_switch_the_guard_off() {
    let sample = with_branch(".agentignore", "");
    sample.git(&["update-ref", "refs/remotes/origin/theirs", "other"]);
    sample.cannot_resolve(&[
        "git checkout other",
        "git checkout -b new other",
        "git switch -d other",
        "git switch -",
        "git switch theirs",
        "git switch --orphan new",
        "git reset --hard other",
        "git merge other",
        "git rebase other",
        "git pull origin theirs",
        "git cherry-pick other",
        "git checkout other -- .",
        "git read-tree -mu other",
        "git branch new other && git switch new",
        "git sparse-checkout set --no-cone certs vendor",
    ]);
    sample.allows(&[
        "git checkout HEAD~1",
        "git checkout -b new",
        "git reset --soft other",
        "git switch missing",
        "git sparse-checkout set certs vendor",
    ]);
    sample.write(".agentignore", format!("{POLICY}more\n")).cannot_resolve(DISCARDING);
    sample.git(&["rm", "-q", "--cached", ".agentignore"]);
    sample.denies(&["git clean -f"]);
}

#[test]
fn git_does_not_write_its_own_directory_on_request() {
    let sample = repository();
    sample.denies(&[
        "git diff --output=.git/config",
        "git archive -o .git/info/pre-commit HEAD src",
        "git config -f .git/info/x a.b c",
        "git merge-file .git/config README.md README.md",
        "git init --template=docs",
        "git mv src/app.js .git/info/pre-commit",
        "git checkout-index --prefix=.git/info/ README.md",
        "git format-patch -1 -o .git/info",
        "git --work-tree=.git/info checkout HEAD -- README.md",
    ]);
    sample.allows(&[
        "git config user.name x",
        "git config -f .git/config a.b c",
        "git commit -F .git/COMMIT_EDITMSG",
        "git init",
        "git format-patch -1",
    ]);
}

#[test]
fn copying_commits_out_of_the_policy_s_reach() {
    let sample = repository();
    sample.denies(&[
        "git clone . ../copy",
        "git subtree split -P certs",
        "git send-email .env",
        "git clone file://@ROOT@/.git ../copy",
        "git bundle create ../b --all",
        "git push ../bare main",
        "git --work-tree=../out checkout HEAD -- .",
        "git checkout-index -a --prefix=../out/",
        "git read-tree --prefix=x/ -u HEAD",
        "git clone https://example.com/a.git vendor/a",
        "git worktree add vendor/tree",
    ]);
    sample.allows(&[
        "git clone https://example.com/a.git",
        "git bundle create ../b HEAD~1..HEAD",
        "git push origin main",
        "git push . main:copy",
        "git fetch . main:copy",
        "git --work-tree=../out checkout HEAD -- src",
        "git worktree add ../tree",
    ]);
}

#[test]
fn clean_removes_an_untracked_directory_whole() {
    let sample = Sample::committed();
    sample.write("new/keys/a.pem", "").write("new/b", "");
    sample.denies(&[
        "git clean -fd ':!new/keys/a.pem'",
        "git clean -fd ':!*.pem'",
        "git clean -fd ':!*.pem' -e '*.pem'",
        "git clean -fdX secrets/none",
        "git clean -fdX '*.log'",
        "git clean -fdX ':!.env*' ':!*/.env' ':!secrets' ':!private'",
    ]);
    sample.allows(&[
        "git clean -fd ':!new'",
        "git clean -fd '*.log'",
        "git clean -fd new/b",
        "git clean -fd -e '*.pem'",
        "git clean -fdX coverage",
    ]);
    let Some(Stop::Denied { suggestion, .. }) = sample.decide("git clean -fd").stop else {
        panic!("it passed")
    };
    assert_eq!(suggestion.as_deref(), Some("git clean -fd -e /new/keys/a.pem"));
}
