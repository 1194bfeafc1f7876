//! `diff`, which reads a directory's files only where the other side has them too.

use super::wildcard::{excludes, wildcards};
use super::{below, kind_of, list_file, narrowing, quote};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::Arg;
use crate::workspace::Kind;
use crate::workspace::sweep::{Exclusion, Follow, Sweep};

static EXCLUSION: Exclusion = Exclusion {
    lead: "",
    option: |unwanted| format!("--exclude={}", quote(&unwanted.name)),
    root: None,
};

pub fn diff<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let fixed = arguments.value("--from-file").or(arguments.value("--to-file"));
    let pairs = match (fixed, &arguments.operands[..]) {
        (Some(fixed), others) => others.iter().map(|&other| (fixed, other)).collect(),
        (None, &[left, right]) => vec![(left, right)],
        (None, others) => others.iter().map(|&other| (other, other)).collect::<Vec<_>>(),
    };
    for (left, right) in pairs {
        read_side(process, arguments, left, right);
        read_side(process, arguments, right, left);
    }
}

fn read_side<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    own: Arg<'a>,
    other: Arg<'a>,
) {
    if own.text == "-" {
        return;
    } else if kind_of(process, own, true) != Some(Kind::Directory) {
        return process.touch(own, Operation::Read);
    }
    let other_kind = kind_of(process, other, true);
    if other_kind == Some(Kind::File) {
        return process.touch(below(process, own, path::file_name(other.text)), Operation::Read);
    }
    let listed = arguments.values("-X").flat_map(|file| list_file(process, file, '\n'));
    let excluded = wildcards(arguments.values("-x").chain(listed));
    // A directory that is not there yet may come to hold anything.
    let reads_all = arguments.has_any(&["-N", "-P"]) || other_kind.is_none();
    let (workspace, other_root) = (process.workspace(), process.absolute(other.text));
    let mut sweep = Sweep::everything(Operation::Read).filtered(move |entry| {
        !excludes(&excluded, entry.name)
            && (reads_all || workspace.kind(&path::join(other_root, entry.relative)).is_some())
    });
    sweep.follow = if arguments.has("--no-dereference") { Follow::Root } else { Follow::Always };
    sweep.max_depth = if arguments.has("-r") { usize::MAX } else { 1 };
    sweep.narrowing = Some(narrowing(process, arguments, &EXCLUSION, &[own, other]));
    process.touch(own, Operation::List);
    process.sweep(own, &sweep);
}
