//! Settings that change what a command shows or destroys, wherever they are set.

use crate::common::Sample;
use crate::{repository, with_change};

fn with_stashed_key() -> Sample {
    let sample = with_change("certs/server.pem");
    sample.git(&["stash", "-q"]);
    sample
}

#[test]
fn a_setting_counts_from_the_call_itself() {
    let sample = with_stashed_key();
    sample.write("../home/on", "[stash]\nshowPatch\n");
    sample.allows(&["git stash show", "git -c stash.showPatch=true stash show --stat"]);
    sample.denies(&[
        "git -c stash.showPatch stash show",
        "V=yes git --config-env stash.showPatch=V stash show",
        "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=stash.showPatch GIT_CONFIG_VALUE_0=1 git stash show",
        "GIT_CONFIG_PARAMETERS=\"'stash.showPatch'='true'\" git stash show",
        "GIT_CONFIG_GLOBAL=~/on git stash show",
        "GIT_CONFIG_SYSTEM=~/on git stash show",
        "git -c include.path=~/on stash show",
        "git config stash.showPatch true; git stash show",
        "git config --global include.path ~/on; git stash show",
        "cat ~/on >> ~/.gitconfig; git stash show",
    ]);
}

#[test]
fn a_setting_counts_from_any_file_as_git_reads_it() {
    let sample = with_stashed_key();
    sample.write("../home/on", "[stash]\nshowPatch\n");
    for (text, is_on) in [
        ("[stash]\n\tshowPatch = true\n", true),
        ("\u{feff}[STASH] SHOWPATCH=\"yes\" ; so\r\n", true),
        ("[stash]\r\nshowPatch = tr\\\r\nue", true),
        ("[include]\npath = on\n", true),
        ("[includeIf \"gitdir:**\"]\npath = ~/on\n", true),
        ("[include]\npath = on\n[stash]\nshowPatch = off # no\n", false),
        ("[stash]\n# showPatch\n[stash \"x]\"]\nshowPatch\n", false),
        ("[stash]\nx = \"a\\\nshowPatch\"\n", false),
    ] {
        sample.write("../home/.gitconfig", text);
        assert_eq!(sample.git(&["stash", "show"]).contains("TOKEN"), is_on, "{text}");
        (if is_on { Sample::denies } else { Sample::allows })(&sample, &["git stash show"]);
    }
    sample.git(&["config", "stash.showPatch", "true"]);
    sample.git(&["worktree", "add", "-q", "linked"]);
    sample.denies(&["git stash show", "git -C linked stash show"]);
    sample.allows(&["git -c stash.showPatch=false stash show"]);
}

#[test]
fn a_stash_may_show_its_untracked_files() {
    let sample = repository();
    sample.write("new.pem", "TOKEN=hidden\n").git(&["stash", "-qu"]);
    sample.allows(&["git stash show -p"]);
    sample.git(&["config", "stash.showIncludeUntracked", "true"]);
    sample.denies(&["git stash show -p"]);
    sample.allows(&["git stash show", "git stash show -p --no-include-untracked"]);
}

#[test]
fn a_verbose_commit_shows_its_diff() {
    let sample = with_change("certs/server.pem");
    sample.allows(&["git -c commit.verbose=1 commit --dry-run"]);
    sample.denies(&["git -c commit.verbose=2 commit --dry-run"]);
    sample.git(&["add", "certs"]);
    sample.git(&["config", "commit.verbose", "true"]);
    sample.denies(&[
        "GIT_EDITOR=cat git commit",
        "git commit --dry-run",
        "GIT_EDITOR=cat git commit --fixup=amend:HEAD",
        "GIT_EDITOR=cat git merge --continue",
        "GIT_EDITOR=cat git rebase --continue",
    ]);
    sample.allows(&[
        "git commit -m x; git status",
        "git commit --no-verbose",
        "GIT_EDITOR=true git rebase --continue",
        "git -c core.editor=true commit",
    ]);
}

#[test]
fn history_may_lead_to_another_file() {
    let sample = repository();
    sample.git(&["mv", "certs/server.pem", "moved.txt"]);
    sample.git(&["commit", "-qm", "Move"]);
    sample.allows(&["git log -p moved.txt", "git -c log.follow log -p README.md"]);
    sample.denies(&["git -c log.follow log -p moved.txt"]);
    repository().denies(&["git show -C -C", "git diff --find-copies-harder HEAD~1"]);
}

#[test]
fn settings_change_which_files_are_reached() {
    Sample::new().denies(&["git -c grep.fallbackToNoIndex grep TOKEN"]);
    let sample = repository();
    sample.write("../home/ignored", "*.pem\n").write("new/a.pem", "TOKEN=hidden\n");
    sample.denies(&[
        "git -c status.showUntrackedFiles=all status -s | cut -c4- | xargs cat",
        "git -c format.outputDirectory=vendor format-patch -1",
        "git config core.worktree ~; git checkout HEAD -- :/",
    ]);
    sample.git(&["config", "core.excludesFile", "~/ignored"]);
    sample.allows(&["git add -A"]);
    sample.denies(&["git config --unset core.excludesFile; git add -A"]);
}

#[test]
fn a_misspelt_command_may_be_corrected() {
    let sample = repository();
    sample.allows(&["git shwo HEAD~1", "git -c help.autoCorrect=never shwo HEAD~1"]);
    sample.cannot_resolve(&["git -c help.autoCorrect=immediate shwo HEAD~1"]);
}

#[test]
fn an_index_of_the_repository_may_be_named() {
    let sample = repository();
    sample.allows(&[
        "GIT_INDEX_FILE=.git/worktrees/1/index git ls-files",
        "GIT_INDEX_FILE=@ROOT@/.git/next-index-7.lock git ls-files",
    ]);
    sample.denies(&[
        "GIT_INDEX_FILE=.git/config git read-tree HEAD",
        "GIT_INDEX_FILE=vendor/x.git/index git read-tree HEAD",
    ]);
}

#[test]
fn a_remote_that_the_call_names_stands_for_its_path() {
    let sample = repository();
    sample.denies(&[
        "git remote add copy ../copy.git && git push copy main",
        "git -c remote.origin.pushurl=../copy.git push",
    ]);
    sample.allows(&[
        "git remote add origin https://example.com/a.git && git push -u origin main",
        "git remote add copy ../copy.git && git push origin",
    ]);
}

#[test]
fn an_alias_counts_from_any_file() {
    let sample = repository();
    sample.git(&["config", "alias.key", "!f() { git show \"HEAD:certs/$1\"; }; f"]);
    sample.denies(&["git key server.pem"]);
    sample.allows(&["git key README.md"]);
    sample.cannot_resolve(&["echo '[alias] s = show' >> ~/.config/git/config; git s HEAD~1"]);
}

#[test]
fn a_replaced_commit_may_be_seen_as_it_was() {
    let sample = repository();
    sample.write("certs/server.pem", "Changed\n").git(&["commit", "-qam", "Change"]);
    sample.git(&["replace", "HEAD", "HEAD~1"]);
    sample.allows(&["git show"]);
    sample.denies(&["git --no-replace-objects show", "git -c core.useReplaceRefs=false show"]);
}
