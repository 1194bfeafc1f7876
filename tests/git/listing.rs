//! What other commands do with git's output.

use crate::{repository, with_change};

#[test]
fn names_flow_into_other_commands() {
    let sample = repository();
    sample.denies(&[
        "git ls-files -z | xargs -0 cat",
        "cd certs && cat $(git ls-files)",
        "cd src && git ls-files .. | xargs cat",
        "git ls-files -o | xargs cat",
        "git clean -ndx | cut -d' ' -f3 | xargs rm -rf",
        "git diff $(git hash-object -t tree /dev/null) HEAD",
        "git ls-files -s | cut -f2 | xargs cat",
        "git ls-tree -r --name-only HEAD | xargs cat",
        "git ls-tree -r --object-only HEAD | git cat-file --batch",
        "git show --name-only --format= HEAD~1 | xargs cat",
        "git diff-tree -r --root --name-only HEAD~1 | xargs cat",
        "git status --porcelain --ignored | cut -c4- | xargs cat",
        "git grep -l exports -- '*.js' | xargs sed -i s/a/b/",
        "cd src && cat \"$(git rev-parse --show-cdup).env\"",
        "echo x > \"$(git rev-parse --git-dir)/config\"",
    ]);
    sample.cannot_resolve(&[
        "cp README.md \"$(git rev-parse --git-path hooks)\"",
        "git rev-list --objects --all | cut -d' ' -f1 | git cat-file --batch",
    ]);
    sample.allows(&[
        "git rev-list --objects --all | git cat-file --batch-check | sort -k3 -n",
        "git ls-files src docs | xargs cat",
        "git ls-files certs | head -1 | xargs cat",
        "cd src && cat $(git ls-files)",
        "git ls-files -o --exclude-standard | xargs -r cat",
        "git ls-tree --name-only HEAD | xargs cat",
        "git diff --name-only HEAD~1 | xargs cat",
        "git status --porcelain | cut -c4- | xargs -r cat",
        "git grep -l ready -- '*.js' | xargs sed -i s/a/b/",
        "cat \"$(git rev-parse --show-toplevel)/README.md\"",
    ]);
    with_change("certs/server.pem").denies(&[
        "cat $(git diff --name-only)",
        "git ls-files -m | xargs cat",
        "git status -s | cut -c4- | xargs cat",
    ]);
}

#[test]
fn a_denied_directory_is_not_listed_by_name() {
    let sample = repository();
    sample.denies(&["git ls-files -o secrets", "git grep x coverage", "git ls-tree HEAD secrets/"]);
    sample.allows(&["git ls-files -o", "git ls-files secrets/api.key", "git ls-tree -r HEAD"]);
}

#[test]
fn a_diff_flows_into_a_program_that_applies_it() {
    let commands = [
        "git diff | git apply -R",
        "git diff | patch -R -p1",
        "git diff > ../p && git apply -R ../p",
    ];
    with_change("vendor/lib/util.js").denies(&commands);
    with_change("src/app.js").allows(&commands);
    repository().denies(&[
        "git show HEAD~1 -- vendor | git apply -R",
        "git show | git apply --directory=vendor",
    ]);
    repository().allows(&["git show | git apply -R", "git format-patch -1 --stdout | git am"]);
}
