//! From strace's logs to the paths that were touched.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use shellfence::Permission::{self, Execute, Read, Scan, Write};
use shellfence::internals::model::path;

use super::Touch;
use super::sandbox::View;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Open,
    List,
    /// Changes the file that its path leads to.
    Change,
    /// Makes the entry that its last path names, or changes it without following a link.
    Create,
    Remove,
    Rename,
    Link,
    Enter,
    Run,
    Fork,
}

const CALLS: [(&str, Effect); 10] = [
    ("open openat openat2 creat", Effect::Open),
    ("getdents getdents64", Effect::List),
    ("truncate chmod fchmod fchmodat chown fchown fchownat utimensat setxattr", Effect::Change),
    ("mkdir mkdirat mknod mknodat symlink symlinkat lchown", Effect::Create),
    ("unlink unlinkat rmdir", Effect::Remove),
    ("rename renameat renameat2", Effect::Rename),
    ("link linkat", Effect::Link),
    ("chdir fchdir", Effect::Enter),
    ("execve execveat", Effect::Run),
    ("clone clone3 fork vfork", Effect::Fork),
];

/// strace's `-e` argument. A `?` passes over a call that this processor lacks.
pub fn filter() -> String {
    let names = CALLS.iter().flat_map(|(names, _)| names.split(' '));
    format!("trace=?{}", Vec::from_iter(names).join(",?"))
}

pub fn touches(logs: &Path, view: &View<'_>) -> BTreeSet<Touch> {
    let pid = |log: fs::DirEntry| log.path().extension()?.to_str()?.parse::<u32>().ok();
    let mut pids: Vec<_> = fs::read_dir(logs).unwrap().flatten().filter_map(pid).collect();
    pids.sort_unstable();
    let mut reader = Reader { view, touches: BTreeSet::new() };
    // A parent has a lower number than its children, so its log is read first.
    let mut inherited = std::collections::BTreeMap::new();
    for pid in pids {
        let first = || Process { cwd: view.root.to_owned(), is_git: false };
        let mut process = inherited.remove(&pid).unwrap_or_else(first);
        let log = fs::read(logs.join(format!("trace.{pid}"))).unwrap();
        for line in String::from_utf8_lossy(&log).lines() {
            if let Some(child) = reader.read(line, &mut process) {
                inherited.insert(child, process.clone());
            }
        }
    }
    reader.touches
}

#[derive(Clone)]
struct Process {
    cwd: String,
    is_git: bool,
}

struct Reader<'r> {
    view: &'r View<'r>,
    touches: BTreeSet<Touch>,
}

impl Reader<'_> {
    /// Returns the new process, if the call made one.
    fn read(&mut self, line: &str, process: &mut Process) -> Option<u32> {
        let (name, rest) = line.split_once('(')?;
        let (arguments, result) = rest.rsplit_once(" = ")?;
        let (_, effect) = CALLS.iter().find(|(names, _)| names.split(' ').any(|n| n == name))?;
        let paths = paths(arguments, &process.cwd);
        let by_git = process.is_git;
        match (effect, &paths[..]) {
            (Effect::Fork, _) => return result.parse().ok(),
            (Effect::Open, _) => {
                let flags = if name == "creat" { "O_WRONLY" } else { arguments };
                self.open(self::paths(result, "/").first()?, flags, by_git);
            }
            (Effect::List, [directory, ..]) => self.add(directory, Scan, by_git),
            (Effect::Change, [file, ..]) if !arguments.contains("AT_SYMLINK_NOFOLLOW") => {
                self.add(&self.resolve(file), Write, by_git);
            }
            (Effect::Change | Effect::Create, [.., entry]) => {
                self.add(&self.entry(entry), Write, by_git);
            }
            (Effect::Remove, [entry]) => self.record(&self.entry(entry), Write, by_git, true),
            (Effect::Rename | Effect::Link, [old, new]) => {
                self.relink(&self.entry(old), *effect == Effect::Rename, by_git);
                self.add(&self.entry(new), Write, by_git);
            }
            (Effect::Enter, [directory]) => {
                process.cwd = self.resolve(directory);
                self.add(&process.cwd, Execute, by_git);
            }
            (Effect::Run, [program, ..]) => {
                process.is_git = matches!(path::file_name(program).split('-').next(), Some("git"));
                self.add(&self.resolve(program), Execute, by_git);
            }
            _ => {}
        }
        None
    }

    fn open(&mut self, file: &str, flags: &str, by_git: bool) {
        let has = |names: &[&str]| names.iter().any(|name| flags.contains(name));
        if has(&["O_PATH", "O_DIRECTORY", "O_TMPFILE"]) || self.is_directory(file) {
            return;
        }
        // A database is opened for writing even by a query that only reads. The last flags are
        // those of a shell's `<>`, which has no such excuse.
        if has(&["O_WRONLY", "O_TRUNC", "O_RDWR|O_CREAT, 0666"])
            || (has(&["O_RDWR", "O_CREAT"]) && !self.is_unchanged(file))
        {
            self.add(file, Write, by_git);
        }
        if !has(&["O_WRONLY", "O_TRUNC", "O_EXCL"]) {
            self.add(file, Read, by_git);
        }
    }

    /// A new name escapes the rules of the old, for each file that was below it at the start.
    fn relink(&mut self, old: &str, removal: bool, by_git: bool) {
        let is_inside = path::relative_to(old, self.view.root).is_some();
        let kind = fs::symlink_metadata(path::to_os(old)).ok().filter(|_| is_inside);
        if kind.as_ref().is_some_and(fs::Metadata::is_dir) {
            for child in fs::read_dir(path::to_os(old)).unwrap().flatten() {
                self.relink(&path::from_os(&child.path()), removal, by_git);
            }
        } else if kind.is_some() || !is_inside {
            self.add(old, Read, by_git);
        }
        if removal {
            self.record(old, Write, by_git, true);
        }
    }

    fn add(&mut self, path: &str, permission: Permission, by_git: bool) {
        self.record(path, permission, by_git, false);
    }

    fn record(&mut self, path: &str, permission: Permission, by_git: bool, removal: bool) {
        let shown = match path::relative_to(path, self.view.root) {
            Some("") => ".",
            Some(relative) => relative,
            None if path::relative_to(path, self.view.home).is_some() => path,
            None => return,
        };
        let is_directory = self.is_directory(path);
        self.touches.insert(Touch {
            path: shown.into(),
            permission,
            is_directory,
            removal,
            by_git,
        });
    }

    /// Where a path of the workspace is after the run, and where it was before.
    fn on_disk(&self, path: &str) -> impl Iterator<Item = std::path::PathBuf> {
        let relative = path::relative_to(path, self.view.root);
        let places =
            relative.map(|rest| [self.view.copy, self.view.root].map(|r| path::join(r, rest)));
        places.into_iter().flatten().map(|place| path::to_os(&place).into_owned())
    }

    fn is_unchanged(&self, file: &str) -> bool {
        let times = self.on_disk(file).map(|place| place.metadata().ok()?.modified().ok());
        matches!(Vec::from_iter(times)[..], [Some(after), Some(before)] if after == before)
    }

    fn is_directory(&self, path: &str) -> bool {
        self.on_disk(path).any(|place| place.symlink_metadata().is_ok_and(|kind| kind.is_dir()))
    }

    /// `path` with the links among its parents resolved.
    fn entry(&self, path: &str) -> String {
        let joined = path::join(&self.resolve(path::parent(path)), path::file_name(path));
        path::normalize(&joined).into_owned()
    }

    fn resolve(&self, path: &str) -> String {
        let mut pending: Vec<String> = path.rsplit('/').map(str::to_owned).collect();
        let (mut resolved, mut links) = ("/".to_owned(), 0);
        while let Some(name) = pending.pop() {
            let next = path::normalize(&path::join(&resolved, &name)).into_owned();
            let target = self.on_disk(&next).find_map(|place| place.read_link().ok());
            match target.filter(|_| links < 40).map(|target| path::from_os(&target)) {
                Some(target) => {
                    links += 1;
                    pending.extend(path::join(&resolved, &target).rsplit('/').map(str::to_owned));
                    resolved = "/".to_owned();
                }
                None => resolved = next,
            }
        }
        resolved
    }
}

/// The absolute paths among a call's arguments. With `-xx`, strace writes a string as
/// `"\x61"` and a descriptor's path as `3<\x2f>`. A string is relative to the descriptor before it.
fn paths(arguments: &str, cwd: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let mut descriptor = None;
    for argument in arguments.split(", ") {
        if let Some((_, hex)) = argument.split_once('<') {
            descriptor = Some(unescape(hex));
        } else if let Some(hex) = argument.strip_prefix('"') {
            paths.push(path::join(descriptor.take().as_deref().unwrap_or(cwd), &unescape(hex)));
        }
    }
    paths.extend(descriptor);
    paths
}

fn unescape(hex: &str) -> String {
    let byte = |digits: &str| u8::from_str_radix(digits.get(..2)?, 16).ok();
    path::decode_bytes(&Vec::from_iter(hex.split("\\x").skip(1).filter_map(byte))).into_owned()
}
