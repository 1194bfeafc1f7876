//! Archivers: what packing reads, and where unpacking writes.

mod inflate;
mod members;
mod others;
mod tar;
mod zip;

use members::{Listed, Member};
pub use others::{cpio, jar, pax, seven_zip, unrar};
pub use tar::tar;
pub use zip::{unzip, zip};

use super::copy::overwrite;
use super::tree_walk::{Listing, Next, each_entry};
use super::{below, kind_of};
use crate::follow::{Arguments, Process};
use crate::model::access::{Operation, Permission};
use crate::model::path;
use crate::model::value::{Arg, Content};
use crate::workspace::sweep::Sweep;
use crate::workspace::{Kind, NewEntry};

/// The archive that `-f` names, or else `-` for a standard stream.
fn named_archive<'a>(arguments: &Arguments<'a>) -> Arg<'a> {
    arguments.value("-f").unwrap_or(arguments.program.with("-"))
}

fn touch_archive<'a>(process: &mut dyn Process<'a>, archive: Arg<'a>, operation: Operation) {
    if archive.text != "-" {
        process.touch(archive, operation);
    }
}

/// An operand that is packed, from the directory that is current for it.
struct Packed<'a> {
    cwd: &'a str,
    root: Arg<'a>,
    sweep: Sweep<'a>,
}

fn each_packed<'a>(
    process: &mut dyn Process<'a>,
    packed: &[Packed<'a>],
    mut take: impl FnMut(&mut dyn Process<'a>, &Packed<'a>),
) {
    let start = process.cwd();
    for item in packed.iter().filter(|item| !item.root.text.is_empty()) {
        process.set_cwd(item.cwd);
        take(process, item);
    }
    process.set_cwd(start);
}

/// Reports the reads, and the removals if the program `moves` what it packs.
fn pack<'a>(process: &mut dyn Process<'a>, packed: &[Packed<'a>], moves: bool) {
    each_packed(process, packed, |process, Packed { root, sweep, .. }| {
        process.sweep(*root, sweep);
        if moves {
            process.sweep(*root, &sweep.clone().doing(Operation::Remove));
        }
    });
}

/// What the archive will hold, in the form that [`members::each`] reads back.
fn manifest<'a>(process: &mut dyn Process<'a>, packed: &[Packed<'a>]) -> Content<'a> {
    let mut listing = Listing::default();
    each_packed(process, packed, |process, Packed { root, sweep, .. }| {
        each_entry(process, *root, root.text, sweep, |process, entry| {
            listing.add(process, &[&members::record(entry)]);
            Next::Enter
        });
    });
    listing.into_content()
}

/// Where the members of an archive go.
struct Unpacking<'u, 'a> {
    /// `-` is standard input.
    archive: Arg<'a>,
    into: Arg<'a>,
    /// Names that the command gives, which are checked even if the archive cannot be read.
    named: &'u [Arg<'a>],
    /// Names may lead out of `into`.
    trusts_names: bool,
    /// The name under which a member is written, if it is.
    place: &'u dyn Fn(&Member<'_>) -> Option<String>,
}

impl<'a> Unpacking<'_, 'a> {
    fn apply(&self, process: &mut dyn Process<'a>) -> Listed {
        process.touch(self.into, Operation::MakeDirectory);
        process.leave(self.into, NewEntry::Directory);
        let listed = members::each(process, self.archive, self.into, &mut |process, member| {
            self.write(process, member)
        });
        if listed == Listed::Whole {
            return listed;
        }
        for name in self.named {
            self.write(process, Member { name: name.text, made: NewEntry::File });
        }
        if listed == Listed::Partly {
            doubt_members(process, self.archive, self.into);
        }
        listed
    }

    fn write(&self, process: &mut dyn Process<'a>, member: Member<'_>) {
        let Some(name) = (self.place)(&member) else { return };
        let at = match self.trusts_names {
            true if name.starts_with('/') => self.into.with(process.arena().alloc_str(&name)),
            true => below(process, self.into, &name),
            false => {
                let names: Vec<_> = name.split('/').filter(|name| *name != "..").collect();
                below(process, self.into, &names.join("/"))
            }
        };
        let made = match member.made {
            NewEntry::HardLink(other) => {
                let other = below(process, self.into, &other);
                process.touch(other, Operation::Relink);
                NewEntry::HardLink(process.absolute(other.text).to_owned())
            }
            made => made,
        };
        if made != NewEntry::Directory {
            overwrite(process, at, true);
        } else if kind_of(process, at, true) != Some(Kind::Directory) {
            process.touch(at, Operation::MakeDirectory);
        }
        if made == NewEntry::File {
            members::note_if_archive(process, at);
        }
        process.leave(at, made);
    }
}

/// Leaves the call unresolved if members that were not seen could replace a protected file.
fn doubt_members<'a>(process: &mut dyn Process<'a>, archive: Arg<'a>, into: Arg<'a>) {
    let workspace = process.workspace();
    let real = workspace.resolve(process.absolute(into.text), true).path;
    let guarded = workspace.guarded_directories();
    let mut is_at_risk = guarded.iter().any(|top| path::is_within(top, &real));
    let mut sweep = Sweep::everything(Operation::Write);
    if !guarded.iter().any(|top| path::is_within(&real, top)) {
        // This is far enough to tell that it is another project.
        sweep.max_depth = 1;
    }
    each_entry(process, into, into.text, &sweep, |process, entry| {
        is_at_risk = is_at_risk || process.denies_entry(entry.path, Permission::Write);
        if is_at_risk { Next::Skip } else { Next::Enter }
    });
    if is_at_risk {
        let reason = "it unpacks an archive that the guard cannot list over files that may not be \
                      changed (unpack it into a new directory instead)";
        process.unresolved(archive, reason);
    }
}
