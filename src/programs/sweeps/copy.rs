//! Programs that put a source at a destination: `cp`, `mv`, `ln` and `install`.

use super::tree_walk::{Next, each_entry};
use super::{below, kind_of, last_of};
use crate::follow::{Arguments, Process, secret};
use crate::model::access::{Operation, Permission};
use crate::model::environment::Platform;
use crate::model::path;
use crate::model::value::{self, Arg};
use crate::workspace::sweep::{Follow, Sweep};
use crate::workspace::{Kind, NewEntry, Resolved};

/// How many entries of one copy are noted singly. After that, whole directories are.
const NOTED_ENTRIES: usize = 2_000;

/// How a source gets to its destination.
#[derive(Clone)]
pub(super) struct Transfer<'a> {
    /// What is done to the source. Its depth is 0 for a program that leaves directories alone.
    pub(super) sweep: Sweep<'a>,
    /// A link at the destination is replaced, not written through.
    pub(super) replaces_links: bool,
    /// A file at the destination is opened for reading before it is replaced.
    pub(super) reads_old: bool,
    /// So is one that has just been created there.
    pub(super) reads_new: bool,
    /// What stands at the destination afterwards, given the source's absolute path.
    pub(super) leaves: fn(String) -> NewEntry,
}

impl<'a> Transfer<'a> {
    pub(super) fn new(sweep: Sweep<'a>) -> Self {
        Self {
            sweep,
            replaces_links: false,
            reads_old: false,
            reads_new: false,
            leaves: NewEntry::Copy,
        }
    }

    /// Whether a file's destination is opened for reading, given what is there.
    pub(super) fn reads(&self, there: Option<Kind>) -> bool {
        there.map_or(self.reads_new, |kind| self.reads_old && kind == Kind::File)
    }

    /// Reports what putting `source` at exactly `landing` needs, and notes the result.
    pub(super) fn apply(&self, process: &mut dyn Process<'a>, source: Arg<'a>, landing: Arg<'a>) {
        let kind = kind_of(process, source, self.sweep.follow != Follow::Never);
        let is_tree = kind == Some(Kind::Directory);
        // Behind a link that is in doubt, the source may be of another kind.
        let is_sure =
            process.workspace().other_resolutions(process.absolute(source.text)).is_empty();
        if source.text.is_empty() || (is_tree && is_sure && self.sweep.max_depth == 0) {
            return;
        }
        let lands_at = Some(process.absolute(landing.text)).filter(|path| value::is_known(path));
        // Whether a protected file may be copied depends on where to, which only a sweep tells.
        let is_protected = process.is_denied(source.text, Permission::Read);
        match kind {
            Some(Kind::File) if is_sure && !is_protected => {
                process.touch(source, self.sweep.operation)
            }
            _ => process.sweep(source, &self.sweep.clone().landing_at(lands_at)),
        }
        match is_tree {
            true => process.touch(landing, Operation::MakeDirectory),
            false => overwrite(process, landing, self.replaces_links),
        }
        if let Some(content) = secret::piped_through(process, source) {
            return process.write_file(landing, content, false);
        }
        match kind {
            Some(_) if lands_at.is_some() => self.note(process, source, landing),
            _ => process.leave(landing, NewEntry::File),
        }
    }

    /// Notes the copy, entry by entry where it is partial or merges with what is there.
    fn note(&self, process: &mut dyn Process<'a>, source: Arg<'a>, landing: Arg<'a>) {
        let mut made = Vec::new();
        each_entry(process, source, source.text, &self.sweep, |process, entry| {
            let at =
                if entry.depth == 0 { landing } else { below(process, landing, entry.relative) };
            let there = kind_of(process, at, entry.is_directory() || !self.replaces_links);
            if self.reads(there) {
                process.touch(at, Operation::Read);
            }
            let is_partial = self.sweep.is_filtered() && made.len() < NOTED_ENTRIES;
            if entry.is_directory() && (is_partial || there == Some(Kind::Directory)) {
                made.push((at, NewEntry::Directory));
                return Next::Enter;
            }
            let at = if self.replaces_links { at } else { through_links(process, at) };
            made.push((at, self.left_by(process, entry.path)));
            Next::Skip
        });
        made.into_iter().for_each(|(at, made)| process.leave(at, made));
    }

    /// What stands at the destination of the entry at an absolute path. A copy of a link that is
    /// not in doubt is a link of its own, whatever becomes of the first.
    fn left_by(&self, process: &dyn Process<'a>, source: &str) -> NewEntry {
        let (workspace, left) = (process.workspace(), (self.leaves)(source.to_owned()));
        if self.sweep.follow == Follow::Never
            && matches!(left, NewEntry::Copy(_))
            && workspace.is_new(source)
            && workspace.other_resolutions(source).is_empty()
            && let Resolved { path, kind: Some(Kind::Link) } = workspace.resolve(source, false)
            && let Some(target) = workspace.link_target(&path)
        {
            return NewEntry::Link(target);
        }
        left
    }
}

fn through_links<'a>(process: &dyn Process<'a>, path: Arg<'a>) -> Arg<'a> {
    let resolved = process.workspace().resolve(process.absolute(path.text), true);
    path.with(process.arena().alloc_str(&resolved.path))
}

pub(super) fn overwrite<'a>(process: &mut dyn Process<'a>, path: Arg<'a>, replaces_links: bool) {
    let replaces = replaces_links && kind_of(process, path, false) == Some(Kind::Link);
    process.touch(path, if replaces { Operation::Remove } else { Operation::Write });
}

/// Where `source` ends up when it is sent to `target`, which may or may not be a directory.
pub(super) fn landing<'a>(
    process: &dyn Process<'a>,
    source: Arg<'a>,
    target: Arg<'a>,
    is_directory: bool,
) -> Arg<'a> {
    match path::file_name(source.text) {
        "." | ".." | "/" => target,
        name if is_directory => below(process, target, name),
        _ => target,
    }
}

/// Each source with where it ends up, by the options that the coreutils share.
fn pairs<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    follows_target: bool,
) -> Vec<(Arg<'a>, Arg<'a>)> {
    let (target, sources) = match (arguments.value("-t"), arguments.operands.split_last()) {
        (Some(directory), _) => (directory, &arguments.operands[..]),
        (None, Some((&target, sources))) => (target, sources),
        (None, None) => return Vec::new(),
    };
    if target.text.is_empty() {
        return Vec::new();
    }
    let there = kind_of(process, target, follows_target);
    // What the call may have removed is a directory to go inside, or else a name to take.
    let may_be_gone = there.is_some() && may_be_gone(process, target);
    let mut pairs = Vec::new();
    for &source in sources {
        let names_directory =
            target.text.ends_with('/') && kind_of(process, source, true) != Some(Kind::Directory);
        let must_be_directory = arguments.has("-t") || sources.len() > 1 || names_directory;
        let goes_inside =
            must_be_directory || (there == Some(Kind::Directory) && !arguments.has("-T"));
        pairs.push(match arguments.has("--parents") {
            true => (source, below(process, target, source.text)),
            false => (source, landing(process, source, target, goes_inside)),
        });
        if goes_inside && !must_be_directory && may_be_gone {
            pairs.push((source, target));
        }
    }
    // A lone operand with a gap may be several words.
    if sources.is_empty() && !value::is_known(target.text) {
        process.touch(target, Operation::Mention);
    }
    if arguments.has_any(&["-b", "-S"]) {
        pairs.iter().for_each(|&(_, landing)| back_up(process, landing, arguments.value("-S")));
    }
    pairs
}

fn back_up<'a>(process: &mut dyn Process<'a>, path: Arg<'a>, suffix: Option<Arg<'a>>) {
    if kind_of(process, path, false) == Some(Kind::File) {
        let name = [path.text, suffix.map_or("~", |suffix| suffix.text)].concat();
        process.touch(path, Operation::Relink);
        process.touch(path.with(process.arena().alloc_str(&name)), Operation::Write);
    }
}

pub fn cp<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let recursive = arguments.has_any(&["-r", "-R", "-a"]);
    let may_be_bsd =
        process.platform() == Platform::MacOs && path::file_name(arguments.program.text) != "gcp";
    let follow = match last_of(arguments, &["-H", "-L", "-P", "-d", "-a"]) {
        // There `-r` is `-RL`.
        None if may_be_bsd && arguments.has("-r") => Follow::Always,
        Some("-L") => Follow::Always,
        Some("-H") => Follow::Root,
        None if !recursive => Follow::Root,
        None if arguments.has("-l") => Follow::Always,
        _ => Follow::Never,
    };
    let mut transfer = Transfer::new(Sweep::everything(Operation::Read).following(follow));
    transfer.sweep.max_depth = if recursive { usize::MAX } else { 0 };
    transfer.replaces_links = arguments.has_any(&["--remove-destination", "-l", "-s"]);
    if arguments.has("-l") {
        // The new name could be written through.
        transfer.sweep.operation = Operation::Edit;
        transfer.leaves = NewEntry::HardLink;
    } else if arguments.has("-s") {
        transfer.leaves = NewEntry::Link;
    }
    let keeps_old =
        match last_of(arguments, &["-n", "-i", "-f", "-u", "-b", "--remove-destination"]) {
            Some("-u") => arguments.value("-u").is_some_and(|when| when.text.starts_with("none")),
            last => last == Some("-n"),
        };
    let mut pairs = pairs(process, arguments, true);
    if may_be_bsd && recursive && !arguments.has_any(&["-t", "--parents"]) {
        // BSD's copies the contents of `directory/`, where GNU's copies the directory.
        let spills = |&(source, landing): &(Arg<'a>, Arg<'a>)| {
            let target = *arguments.operands.last()?;
            (source.text.ends_with('/') && landing.text != target.text).then_some((source, target))
        };
        pairs.extend(pairs.iter().filter_map(spills).collect::<Vec<_>>());
    }
    for (source, landing) in pairs {
        if keeps_old && is_lasting_file(process, landing) {
            process.touch(source, Operation::Read);
        } else {
            transfer.apply(process, source, landing);
        }
    }
}

/// Whether a file is at `path` whatever the call has done so far.
fn is_lasting_file<'a>(process: &dyn Process<'a>, path: Arg<'a>) -> bool {
    let real = through_links(process, path);
    kind_of(process, path, true) == Some(Kind::File)
        && !process.workspace().is_changed(real.text)
        && !may_be_gone(process, path)
        && !may_be_gone(process, real)
}

pub fn mv<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let relink = Transfer::new(Sweep::everything(Operation::Relink));
    let transfer = Transfer { replaces_links: true, ..relink };
    for (source, landing) in pairs(process, arguments, true) {
        if !source.text.is_empty() {
            process.sweep(source, &Sweep::everything(Operation::Remove));
        }
        transfer.apply(process, source, landing);
    }
}

pub fn install<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has("-d") {
        for &directory in &arguments.operands {
            process.touch(directory, Operation::MakeDirectory);
            process.leave(directory, NewEntry::Directory);
        }
        return;
    }
    let mut transfer = Transfer::new(Sweep::everything(Operation::Read));
    (transfer.sweep.max_depth, transfer.replaces_links) = (0, true);
    for (source, landing) in pairs(process, arguments, true) {
        transfer.apply(process, source, landing);
    }
}

pub fn ln<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let pairs = match arguments.operands[..] {
        [only] if !arguments.has("-t") => vec![(only, only.with(path::file_name(only.text)))],
        _ => pairs(process, arguments, !arguments.has("-n")),
    };
    for (source, link) in pairs {
        if !arguments.has("-s") {
            let source = if arguments.has("-L") { through_links(process, source) } else { source };
            process.touch(source, Operation::Relink);
            overwrite(process, link, true);
            process.leave(link, NewEntry::HardLink(process.absolute(source.text).to_owned()));
            continue;
        }
        // Without force, a name that is taken keeps what it has.
        let succeeds = arguments.has_any(&["-f", "-b", "-i"])
            || kind_of(process, link, false).is_none()
            || may_be_gone(process, link);
        overwrite(process, link, true);
        if succeeds {
            let target =
                if arguments.has("-r") { process.absolute(source.text) } else { source.text };
            process.leave(link, NewEntry::Link(target.to_owned()));
        }
    }
}

fn may_be_gone<'a>(process: &dyn Process<'a>, path: Arg<'a>) -> bool {
    let workspace = process.workspace();
    workspace.may_be_gone(&workspace.resolve(process.absolute(path.text), false).path)
}
