//! Commands that print contents. Real git confirms each verdict.

use crate::common::Sample;
use crate::{repository, with_branch, with_change};

/// Asserts that the commands in `leaks` print a secret and are denied, and the others neither.
#[track_caller]
fn confirm(sample: &Sample, leaks: &[&str], harmless: &[&str]) {
    sample.denies(leaks);
    sample.allows(harmless);
    for command in leaks.iter().chain(harmless) {
        let mut bash = sample.command("bash");
        bash.args(["-c", &command.replace("@ROOT@", &sample.cwd())]);
        let output = bash.output().unwrap();
        let has_secret = String::from_utf8_lossy(&output.stdout).contains("TOKEN=hidden");
        assert_eq!(has_secret, leaks.contains(command), "real git disagrees: {command}");
    }
}

#[test]
fn a_file_in_a_commit_or_the_index() {
    confirm(
        &repository(),
        &[
            "git show HEAD:certs/server.pem",
            "git show :certs/server.pem",
            "git show :0:certs/server.pem",
            "git show --stat 'HEAD@{0}:certs/server.pem'",
            "git show 'HEAD^{/Start|a:b}:certs/server.pem'",
            "git -C src show HEAD:../certs/server.pem",
            "cd certs && git cat-file blob HEAD:./server.pem",
            "cd .. && git --git-dir=workspace/.git show HEAD:certs/server.pem",
            "cd .. && GIT_DIR=@ROOT@/.git git log -p",
            "cd .git && git log -p",
            "echo HEAD:certs/server.pem | git cat-file --batch",
            "git cat-file --batch --batch-all-objects",
            "git blame HEAD -- certs/server.pem",
            "git blame certs/server.pem HEAD",
            "git log -L1,1:certs/server.pem",
        ],
        &[
            "git show HEAD:README.md",
            "git show HEAD:certs",
            "git show HEAD:config/current",
            "git -C certs show HEAD:README.md",
            "git cat-file -s HEAD:certs/server.pem",
            "git cat-file --batch-check --batch-all-objects",
            "git blame -L 1,1 README.md",
            "git log -L1,1:README.md",
        ],
    );
}

#[test]
fn a_blob_by_its_id() {
    let sample = repository();
    let id = |name| sample.git(&["rev-parse", "--short", name]).trim().to_owned();
    let (secret, plain, commit) = (id("HEAD:certs/server.pem"), id("HEAD:README.md"), id("HEAD"));
    let check = || {
        confirm(
            &sample,
            &[
                &format!("git show {secret}"),
                &format!("git show --stat {secret}"),
                &format!("git show {commit} {secret}"),
                &format!("git cat-file -p {secret}"),
                &format!("git diff {secret} {plain}"),
                &format!("git grep TOKEN {secret}"),
                "git show $(git rev-parse main~1:certs/server.pem)",
            ],
            &[
                &format!("git show {plain} {commit}"),
                &format!("git cat-file -t {secret}"),
                "git show abcdef1",
            ],
        )
    };
    check();
    sample.git(&["rm", "-q", "certs/server.pem"]);
    sample.git(&["commit", "-qm", "Remove"]);
    check();
}

#[test]
fn history() {
    confirm(
        &repository(),
        &[
            "git log -p",
            "git log -u --all",
            "git log -s -p",
            "git log -p --inter-hunk-context 2 --stat-width 80",
            "git log -U1 -- certs",
            "git log --cc -- '*.pem'",
            "git log -p --skip 1 -n1",
            "git log -p -1 -- certs",
            "git log -p -1 -S hidden",
            "git log -p --grep Start",
            "git log -p --full-diff -- src/main.py",
            "git -C src log -p",
            "git show HEAD~1",
            "git show -2",
            "git show :/Start",
            "git reflog -p",
            "git diff-tree -p --root HEAD~1",
            "git format-patch --stdout --root HEAD",
            "git fast-export --all",
            "git show $(git rev-list --max-parents=0 HEAD)",
            "git show $(git rev-list --reverse HEAD | head -1)",
            "for c in $(git log --format=%h); do git show $c; done",
        ],
        &[
            "git log",
            "git log --stat --oneline -- certs/server.pem",
            "git log -p -s",
            "git log -p --name-only",
            "git log -p -1",
            "git log -p HEAD~1..",
            "git log -p HEAD --not HEAD~1",
            "git log -p --grep more",
            "git log -p --author nobody",
            "git log -p -- src README.md",
            "git log -p -- ':!*.pem'",
            "git log -p -- . ':(exclude)certs'",
            "git log -p --follow README.md",
            "git log -S hidden --oneline",
            "git log -p secrets/rotate",
            "git show",
            "git show --stat HEAD~1",
            "git show HEAD~1 -- src",
            "git show HEAD~5",
            "git format-patch --stdout HEAD~1",
            "git format-patch --stdout -1",
            "git show $(git rev-parse HEAD)",
            "git show $(git log --format=%H | head -1)",
        ],
    );
}

#[test]
fn searches_and_archives() {
    confirm(
        &repository(),
        &[
            "git grep TOKEN",
            "git grep -e TOKEN --cached certs",
            "git grep TOKEN HEAD -- '*.pem'",
            "git grep TOKEN HEAD:certs",
            "git grep TOKEN -- ':(icase)CERTS'",
            "git grep TOKEN -- ':(glob)**/*.pem'",
            "git --icase-pathspecs grep TOKEN -- CERTS",
            "git grep TOKEN -- *",
            "cd src && git grep TOKEN -- :/",
            "cd src && git grep TOKEN ../certs",
            "git grep --no-index TOKEN services",
            "git grep --untracked --no-exclude-standard TOKEN services",
            "git archive HEAD",
            "git archive HEAD:certs",
            "cd src && git archive --remote=. HEAD",
        ],
        &[
            "git grep .env -- src",
            "git grep TOKEN -- ':!certs'",
            "git grep TOKEN -- ':(glob)*.pem'",
            "git --literal-pathspecs grep TOKEN -- 'cert*'",
            "git grep --max-depth 0 TOKEN",
            "git grep TOKEN services config",
            "git grep --untracked TOKEN services",
            "git grep --no-index TOKEN src",
            "git grep TOKEN missing",
            "cd src && git grep TOKEN",
            "cd src && git grep TOKEN HEAD",
            "git archive HEAD src docs",
            "git archive HEAD:src",
        ],
    );
}

#[test]
fn uncommitted_changes() {
    let everyday = ["git diff", "git diff HEAD", "git diff HEAD~1 -- .", "git status -vv"];
    confirm(repository().write("src/main.py", "changed\n"), &[], &everyday);
    let sample = with_change("certs/server.pem");
    confirm(
        &sample,
        &everyday,
        &[
            "git diff --stat",
            "git diff --quiet",
            "git diff --cached",
            "git diff src",
            "git diff HEAD~1 HEAD",
            "git diff missing",
            "git diff -- ':!certs'",
            "git status -v",
            "git diff-files",
        ],
    );
    confirm(
        &sample,
        &["git diff-files -p", "git diff certs", "git -C src diff", "git add -p </dev/null"],
        &[],
    );
    sample.git(&["add", "-u"]);
    confirm(&sample, &["git diff --staged", "git diff HEAD", "git status -v"], &["git diff"]);
    sample.git(&["stash", "-q"]);
    confirm(
        &sample,
        &["git stash show -p", "git stash list -p"],
        &["git stash show", "git stash list", "git show stash"],
    );
}

#[test]
fn a_file_that_git_takes_as_unchanged_is_not_shown() {
    let sample = with_change("certs/server.pem");
    sample.git(&["update-index", "--skip-worktree", "certs/server.pem"]);
    confirm(&sample, &[], &["git diff"]);
    sample.denies(&["git update-index --no-skip-worktree certs/server.pem && git diff"]);
}

#[test]
fn between_commits_and_files() {
    let sample = with_branch("certs/server.pem", "TOKEN=hidden too\n");
    confirm(
        &sample,
        &[
            "git diff other",
            "git diff main other",
            "git diff ..other",
            "git diff main...other",
            "git diff other^!",
            "git diff main:certs other:certs",
            "git diff $(git merge-base main other) other",
            "git diff --no-index /dev/null .env",
            "git diff /dev/null .env",
            "git diff --no-index src secrets",
            "git merge-tree main main other",
        ],
        &[
            "git diff other...main",
            "git diff other -- src",
            "git diff --no-index src docs",
            "git diff --name-status other",
        ],
    );
}

#[test]
fn what_earlier_commands_change_counts() {
    repository().denies(&[
        "git rm --cached certs/server.pem && git diff --cached",
        "git rm -r --cached certs && git commit -m x && git show",
        "git checkout -q HEAD~1 && git show",
        "git update-ref -d HEAD && git diff --cached",
        "git checkout --orphan new && git diff --cached",
        "git branch old HEAD~1 && git show old",
        "git tag t HEAD:certs/server.pem",
        "git worktree add ../tree && cat ../tree/certs/server.pem",
        "git worktree add ../tree && git -C ../tree log -p",
    ]);
    repository().allows(&[
        "git rm --cached certs/server.pem && git diff --cached --stat && git diff",
        "git add -A && git commit -m x && git show",
        "git reset --soft HEAD~1 && git diff --cached",
        "git worktree add ../tree && cat ../tree/README.md",
    ]);
    let sample = with_branch("certs/server.pem", "TOKEN=hidden too\n");
    sample.denies(&["git reset --soft other && git diff --cached", "git switch other && git show"]);
    sample.allows(&["git switch other && git diff HEAD"]);
}

#[test]
fn the_policy_file_is_staged_and_compared_but_not_printed() {
    let sample = repository();
    sample.allows(&[
        "git add .agentignore",
        "git diff .agentignore",
        "git commit -m x .agentignore",
    ]);
    sample.denies(&[
        "git show HEAD:.agentignore",
        "git blame .agentignore",
        "git grep '' .agentignore",
        "git diff --no-index /dev/null .agentignore",
    ]);
}

#[test]
fn aliases_and_configured_commands_are_followed() {
    let sample = repository();
    for (name, value) in [
        ("lp", "log -p"),
        ("l", "lp -1"),
        ("leak", "!cat .env"),
        ("say", "!echo"),
        ("a", "b"),
        ("b", "a"),
    ] {
        sample.git(&["config", &format!("alias.{name}"), value]);
    }
    confirm(
        &sample,
        &[
            "git lp",
            "git -C src leak",
            "git -c alias.c='!cat' c .env",
            "git -c alias.x=y -c Alias.Y='show :certs/server.pem' x",
            "git -c alias.x='!git y' -c alias.y=lp x",
            "V='!cat .env' git --config-env alias.x=V x",
            "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=alias.x GIT_CONFIG_VALUE_0=lp git x",
            "git config alias.new lp && git new",
            "git -c diff.external='cat .env #' diff HEAD~1",
            "GIT_EXTERNAL_DIFF='cat .env #' git diff HEAD~1",
            "git difftool -y -x 'cat .env' HEAD~1",
        ],
        &[
            "git l",
            "git say .env",
            "git a",
            "git -c core.pager=cat -c user.name=.env log",
            "git config alias.other lp",
        ],
    );
    sample.denies(&[
        "git -c core.pager='cat .env' log",
        "GIT_EDITOR='cp .env' git commit",
        "git config core.fsmonitor 'cat .env'",
        "git config set core.editor 'cat .env'",
        "git rebase -x 'cat .env' HEAD~1",
        "git bisect run cat .env",
        "git submodule foreach 'cat $toplevel/.env'",
        "git -c include.path=@ROOT@/.env status",
        "git config -f .env --list",
        "git config get --file .env a.b",
        "git unknown .env",
    ]);
    sample.allows(&[
        "GIT_PAGER='git diff --stat | less -R' git log",
        "git config core.pager 'less -R'",
        "git rebase -x 'npm test' HEAD~1",
    ]);
}

#[test]
fn text_is_never_a_path() {
    repository().allows(&[
        "git commit -m .env -m secrets/api.key",
        "git commit -am 'Ignore secrets/'",
        "git log --grep=secrets/ --author .env --branches='secrets/*' -S .env",
        "git checkout -b secrets/rotate && git push -u origin secrets/rotate",
        "git switch -c vendor/update; git merge vendor/update; git branch -D vendor/update",
        "git checkout vendor/update",
        "git tag -a secrets/v1 -m .env",
        "git stash push -m .env",
        "git check-ignore -v .env secrets/api.key",
        "git status .env",
    ]);
}

#[test]
fn a_directory_name_with_wildcard_characters_is_plain_text() {
    let sample = repository();
    sample
        .write("app/[id]/key.pem", "TOKEN=hidden\n")
        .write("app/[id]/page.js", "1\n")
        .git(&["add", "app"]);
    confirm(
        &sample,
        &[
            "cd 'app/[id]' && git grep TOKEN",
            "cd 'app/[id]' && git grep TOKEN '*.pem'",
            "git grep TOKEN 'app/[id]'",
        ],
        &["cd 'app/[id]' && git grep TOKEN '*.js'"],
    );
}

#[test]
fn a_denial_offers_the_same_command_without_the_file() {
    let sample = with_change("certs/server.pem");
    for command in [
        "git diff",
        "git log -p",
        "git -C src diff ..",
        "git grep TOKEN",
        "git stash",
        "git add -A",
    ] {
        let message = sample.decide(command).message("it").unwrap();
        let (_, narrower) = message.split_once("This passes: ").expect(&message);
        sample.allows(&[narrower]);
        let mut bash = sample.command("bash");
        let output = bash.args(["-c", narrower]).output();
        let output = output.unwrap();
        assert!(
            output.status.success() && !String::from_utf8_lossy(&output.stdout).contains("hidden"),
            "{narrower}: {output:?}"
        );
    }
}

#[test]
fn a_history_with_many_protected_files_is_offered_with_all_its_commits() {
    let sample = repository();
    for number in 0..30 {
        let names = [format!("a{number}/{number}.pem"), format!("secrets/{number}")];
        sample.write(&names[number % 2], "TOKEN=hidden\n").git(&["add", "-f", &names[number % 2]]);
        sample.git(&["commit", "-qm", "Add a key"]);
    }
    let run = |command: &str| {
        let output = sample.command("bash").args(["-c", command]).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    for command in ["git log -p", "git log -p --all | cat", "git grep ''", "git log -p -3"] {
        let message = sample.decide(command).message("it").unwrap();
        let (_, narrower) = message.split_once("This passes: ").expect(&message);
        let (whole, shown) = (run(command), run(narrower));
        assert!(!shown.contains("TOKEN=hidden"), "{narrower}");
        for kept in ["Add a key", "console.log"] {
            assert_eq!(shown.matches(kept).count(), whole.matches(kept).count(), "{narrower}");
        }
    }
}
