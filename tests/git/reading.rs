//! What shellfence reads from a repository by itself is what git says.

use std::fmt::Write;
use std::fs::File;
use std::path::Path;
use std::time::Duration;

use shellfence::internals::model::limits::Deadline;
use shellfence::internals::workspace::Workspace;
use shellfence::internals::workspace::git::Word::{self, Fixed};
use shellfence::internals::workspace::git::{
    Client, Failure, Files, Magic, Pathspec, Pathspecs, Repository, Selection, Tracked,
};
use shellfence::workspace::path;

use crate::common::Sample;

/// Some are both files and directories, and some sort on either side of a `/`.
const NAMES: &[&str] =
    &["a", "a/b", "a/b/c.rs", "a.b", "a0", "a-b/x", "d/.env", "d/e/f.rs", "d/e/g", "é x", "z.rs"];

const PATHSPECS: &[&[&str]] = &[
    &["a"],
    &["a/b", "d/e/g"],
    &["a/b/c.rs/below"],
    &["*.rs"],
    &["d/*"],
    &["a*b"],
    &["d/**/g"],
    &[":!d/e"],
    &["d", ":!*.rs"],
    &[":!*/e"],
    &["", ":!a"],
    &["module", "module/x"],
];

/// Eight commits on `main`, and three on `side`, which starts at the third. `joined` merges them.
fn repository(seed: u64, options: &[&str]) -> Sample {
    let sample = Sample::empty();
    sample.git(&[&["init", "-q", "-b", "main"], options].concat());
    let digits = if options.contains(&"--object-format=sha256") { 64 } else { 40 };
    let (mut random, mut script) = (fastrand::Rng::with_seed(seed), String::new());
    for n in 1..=12 {
        let (branch, parents) = match n {
            9 => ("side", "from :3\n"),
            10 | 11 => ("side", ""),
            12 => ("joined", "from :8\nmerge :11\n"),
            _ => ("main", ""),
        };
        let head = format!("commit refs/heads/{branch}\nmark :{n}\ncommitter A <a@example.com>");
        // Clocks disagree, and commits share a second.
        let time = 100 + random.u8(..4);
        write!(script, "{head} {time} +0000\ndata 0\n{parents}").unwrap();
        for _ in 0..if n == 1 { 20 } else { 3 } {
            let (name, text) = (random.choice(NAMES).unwrap(), random.u8(..3));
            match *random.choice(&["", "100644", "100644", "100755", "120000", "160000"]).unwrap() {
                "" => writeln!(script, "D {name}"),
                "160000" => writeln!(script, "M 160000 {n:0>digits$} module"),
                mode => writeln!(script, "M {mode} inline {name}\ndata 1\n{text}"),
            }
            .unwrap();
        }
    }
    sample.write("../script", script);
    let input = File::open(sample.root.join("../script")).unwrap();
    let import = sample.command("git").args(["fast-import", "--quiet"]).stdin(input).status();
    assert!(import.unwrap().success());
    sample.write("edited", "1").write("gone", "1").write("assumed", "1").write("d/later", "1");
    for command in [
        "reset -q --hard",
        "add edited gone assumed",
        "commit -qm More",
        "tag -a v1 -m One main~3",
        "tag -a v2 -m Two v1",
        // A tag comes before a branch of its name, and a branch before an id.
        "branch v1 side",
        "branch abcd side~1",
        "branch refs/odd side",
        "remote add origin .",
        "update-ref refs/remotes/origin/main joined",
        "update-ref refs/remotes/origin/x/main side",
        "symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main",
        "branch -q -u origin/main",
        "update-index --assume-unchanged assumed",
        "add -N d/later",
        "rm -q --cached --ignore-unmatch a.b a0",
    ] {
        run(&sample, command);
    }
    sample.write("edited", "22").write("assumed", "22");
    std::fs::remove_file(sample.root.join("gone")).unwrap();
    sample
}

fn run(sample: &Sample, command: &str) -> String {
    sample.git(&Vec::from_iter(command.split(' '))).trim().to_owned()
}

fn history(words: &[Word], revisions: &[&str]) -> Files {
    let revisions = revisions.iter().map(|revision| Word::revision(revision));
    Files::History(words.iter().cloned().chain(revisions).collect())
}

fn shown(revision: &str) -> Files {
    history(&[Fixed("--no-walk"), Fixed("-c")], &[revision])
}

/// One question of each kind.
fn usual() -> Vec<Files> {
    vec![
        Files::INDEX,
        Files::MODIFIED,
        Files::WorkTree(Tracked::Modified, None),
        Files::staged(),
        Files::Staged("side".to_owned()),
        Files::between("main~7", "side"),
        Files::since_merge_base("side", "main"),
        Files::Tree("main~2".to_owned()),
        shown("main~8"),
        shown("main~1"),
    ]
}

struct Comparison {
    workspace: Workspace,
    repository: Repository,
}

impl Comparison {
    fn at(top: &Path) -> Self {
        let workspace = Workspace::new("/", Deadline::after(Duration::from_secs(3600)));
        let repository = Repository::discover(&workspace, &path::from_os(top)).unwrap();
        Self { workspace, repository }
    }

    /// Whether `question` is answered without git, in which case the answer must be git's.
    fn is_read(&self, what: &str, question: impl Fn(&Client) -> Result<String, Failure>) -> bool {
        let client = || Client::new(&self.workspace, Some(self.repository.clone()));
        let (mut without_git, mut only_git) = (client(), client());
        // git refuses to start with this.
        without_git.settings.push(("core.ignorecase", "broken".to_owned()));
        let (own, _) = self.repository.directories(&self.workspace).unwrap();
        only_git.variables.push(("GIT_INDEX_FILE", format!("{own}/index")));
        let answer = question(&without_git);
        let is_read = !matches!(answer, Err(Failure::Other(_)));
        if is_read {
            assert_eq!(answer, question(&only_git), "{what}");
        }
        is_read
    }

    fn lists(&self, files: &Files, words: &[&str]) -> bool {
        let mut pathspecs = Pathspecs::default();
        for word in words {
            let mut magic = Magic::default();
            let text = magic.take(word);
            pathspecs.push(Pathspec::new(magic, "", text));
        }
        self.is_read(&format!("{files:?} {words:?}"), |client| {
            let (wanted, may_read) = (&mut |_: &str| true, &mut |_: &str| true);
            let mut selection = Selection::new(&pathspecs, wanted, may_read);
            let found = client.list(files, &mut selection)?;
            // git lists a tree whole, with submodules that no pathspec selects.
            selection.submodules.retain(|one| pathspecs.lead_to(&one.path));
            Ok(format!("{found:?} {:?}", selection.submodules))
        })
    }

    /// A letter for each usual question: `r` if it is read, and `g` if it is left to git.
    fn usual(&self) -> String {
        usual().iter().map(|files| if self.lists(files, &[]) { 'r' } else { 'g' }).collect()
    }
}

#[test]
fn sets_of_files_are_as_git_lists_them() {
    for seed in 0..3 {
        let sample = repository(seed, &[]);
        let comparison = Comparison::at(&sample.root);
        for files in usual() {
            for words in PATHSPECS.iter().chain(&[&[][..]]) {
                assert!(comparison.lists(&files, words), "{files:?} {words:?}");
            }
        }
        for count in 0..=13 {
            let last = history(&[Word::Valued("--max-count=", count.to_string())], &["joined"]);
            assert!(comparison.lists(&last, &[]), "{count}");
        }
        for words in [[":(glob)**/g"], [":(icase)A"], ["[ad]*"], ["é x"]] {
            assert!(!comparison.lists(&Files::INDEX, &words), "{words:?}");
        }
    }
}

#[test]
fn revisions_name_what_git_takes_them_for() {
    let sample = repository(3, &[]);
    let id = run(&sample, "rev-parse side");
    let (upper, described) = (id[..9].to_uppercase(), format!("v1-1-g{}", &id[..9]));
    let (blob, absent) = (run(&sample, "rev-parse HEAD:gone"), "1".repeat(40));
    let empty_tree = run(&sample, "hash-object -t tree --stdin");
    let read = "@ HEAD~ HEAD^ HEAD^^~2 HEAD~99 HEAD^2 joined^2 joined^2~1 joined^3 v1 v2 v2~1 \
                heads/v1 tags/v1 refs/heads/side abcd abcde refs/odd refs/none origin origin/main \
                origin/x/main origin/x none main/none MAIN2 @{u} @{upstream}^2 refs/stash@{0}^1";
    let left = "ORIG_HEAD HEAD@{1} @{-1} main@{u} HEAD^{tree} HEAD^0 HEAD:d :/More main..side";
    for is_packed in [false, true] {
        if is_packed {
            run(&sample, "gc -q");
        }
        let comparison = Comparison::at(&sample.root);
        let compares = |name| comparison.lists(&Files::between("main~8", name), &[]);
        for name in read.split(' ').chain([&id, &id[..9], &upper, &absent]) {
            assert!(compares(name), "{name}");
        }
        for name in left.split(' ').chain([&*described, &blob, &empty_tree]) {
            assert!(!compares(name), "{name}");
        }
        assert!(!comparison.lists(&shown("joined"), &[]));
        for name in [&id, &id[..9], &absent, "abcde"] {
            assert!(comparison.is_read(name, |client| Ok(client.paths_of(name)?.join(" "))));
        }
        // A blob's paths take git, but it must not pass for another kind of object.
        assert!(!comparison.is_read(&blob, |client| Ok(client.paths_of(&blob[..9])?.join(" "))));
        for name in ["main", "x/main", "x", "none"] {
            assert!(comparison.is_read(name, |client| Ok(client.remote_branches(name)?.join(" "))));
        }
    }
    run(&sample, "add d/later");
    sample.write("edited", "333").git(&["stash", "-q"]);
    let stashed = Files::between("refs/stash@{0}^1", "refs/stash@{0}");
    assert!(Comparison::at(&sample.root).lists(&stashed, &[]));
}

#[test]
fn an_unusual_repository_is_read_right_or_left_to_git() {
    let conflict = "checkout -qf main; reset -q --hard; read-tree -m main~8 main side";
    for (commands, expected) in [
        ("gc -q; multi-pack-index write; commit-graph write", "rrrrrrrrrr"),
        ("update-index --index-version 4", "rrrrrrrrrr"),
        ("update-index --untracked-cache; status", "rrrrrrrrrr"),
        ("reset -q", "rrrrrrrrrr"),
        ("update-index --split-index", "gggggrrrrr"),
        ("update-index --skip-worktree edited", "rggrrrrrrr"),
        ("reset -q --hard; sparse-checkout set --cone --sparse-index none", "gggggrrrrr"),
        (conflict, "rrrggrrrrr"),
        ("replace main~7 side~1", "rrrggggggg"),
        ("replace main~7 side~1; pack-refs --all", "rrrggggggg"),
        ("config core.repositoryFormatVersion 1; config extensions.noop true", "gggggggggg"),
    ] {
        let sample = repository(4, &[]);
        commands.split("; ").for_each(|command| _ = run(&sample, command));
        assert_eq!(Comparison::at(&sample.root).usual(), expected, "{commands}");
    }
    let sample = repository(5, &["--object-format=sha256"]);
    assert_eq!(Comparison::at(&sample.root).usual(), "rrrrrrrrrr");
    assert!(Comparison::at(&sample.root).lists(&shown(&run(&sample, "rev-parse side")[..40]), &[]));

    let sample = repository(6, &[]);
    run(&sample, "worktree add -q ../linked side~1");
    run(&sample, "clone -q --shared . ../borrowing");
    run(&sample, "-C ../borrowing branch -q side origin/side");
    for name in ["linked", "borrowing"] {
        assert_eq!(Comparison::at(&sample.home.with_file_name(name)).usual(), "rrrrrrrrrr");
    }
    run(&sample, "clone -q --shared ../borrowing ../deep/second");
    sample.write("../borrowing/.git/objects/info/alternates", "../../../workspace/.git/objects\n");
    let borrowed = shown(&run(&sample, "rev-parse side"));
    assert!(
        !Comparison::at(&sample.root.join("../deep/second").canonicalize().unwrap())
            .lists(&borrowed, &[])
    );
    for name in ["shallow", "info/grafts"] {
        let sample = repository(7, &[]);
        sample.write(Path::new(".git").join(name), run(&sample, "rev-parse main~1") + "\n");
        assert_eq!(Comparison::at(&sample.root).usual(), "rrrrrggggg", "{name}");
    }
}

#[test]
fn a_damaged_repository_does_not_pass() {
    let sample = crate::with_change("certs/server.pem");
    let index = std::fs::read(sample.root.join(".git/index")).unwrap();
    for bytes in [&[][..], &index[..11], &index[..index.len() / 2], &[b'x'; 100]] {
        sample.write(".git/index", bytes);
        assert_ne!(sample.decide("git diff").verdict, shellfence::Verdict::Allow);
    }
    let tree = run(&sample, "rev-parse HEAD^{tree}");
    let object = format!(".git/objects/{}/{}", &tree[..2], &tree[2..]);
    std::fs::rename(sample.root.join(&object), sample.home.join("object")).unwrap();
    sample.write(object, "damaged").cannot_resolve(&["git show", "git diff HEAD~1 HEAD"]);
}
