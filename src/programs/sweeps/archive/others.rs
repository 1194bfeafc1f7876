//! `7z`, `cpio`, and the unpacking that other archivers do.

use super::members::Member;
use super::{Packed, Unpacking, manifest, named_archive, pack, touch_archive};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::Arg;
use crate::programs::sweeps::copy::Transfer;
use crate::programs::sweeps::wildcard::{Truth, Wildcard, may_select, wildcards};
use crate::programs::sweeps::{below, kind_of, list_file, names_directory};
use crate::workspace::Kind;
use crate::workspace::sweep::{Follow, Sweep};

pub fn seven_zip<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let (switches, words): (Vec<Arg<'a>>, Vec<_>) =
        arguments.raw.iter().partition(|w| w.text.starts_with('-'));
    let Some((command, rest)) = words.split_first() else { return };
    let attached = |prefix: &'static str| {
        switches
            .iter()
            .filter_map(move |switch| Some(switch.with(switch.text.strip_prefix(prefix)?)))
    };
    let has = |switch| attached(switch).next().is_some();
    let (archive, named) = match rest.split_first() {
        Some((&archive, named)) if command.text != "h" => (archive, named),
        _ => (command.with("-"), rest),
    };
    let included = attached("-i").filter_map(|list| Some(list.with(list.text.split_once('!')?.1)));
    let mut names = Vec::new();
    for name in named.iter().copied().chain(included) {
        match name.text.strip_prefix('@').map(|file| name.with(file)) {
            Some(file) => {
                process.touch(file, Operation::Read);
                names.extend(list_file(process, file, '\n'));
            }
            None => names.push(name),
        }
    }
    match command.text {
        "a" | "u" | "h" => {
            if names.is_empty() && !has("-si") {
                names.push(command.with("."));
            }
            // Builds differ in whether they store links by default.
            let follows = !switches.iter().any(|switch| switch.text == "-snl");
            let exclusions: Vec<_> =
                attached("-x").filter_map(|x| x.text.split_once('!')).collect();
            let packed: Vec<_> =
                names.iter().map(|&name| select(process, name, &exclusions, follows)).collect();
            pack(process, &packed, has("-sdel"));
            if archive.text != "-" && !has("-so") {
                let content = manifest(process, &packed);
                process.write_file(archive, content, false);
            }
        }
        _ if archive.text == "-" => {}
        "d" | "rn" => process.touch(archive, Operation::Edit),
        "x" | "e" if !has("-so") => {
            process.touch(archive, Operation::Read);
            let wanted = wildcards(names.iter().copied());
            let place = |member: &Member<'_>| {
                let mut parts = member.name.split('/').chain([member.name]);
                let is_wanted = parts.any(|part| may_select(&wanted, part));
                let name =
                    if command.text == "e" { path::file_name(member.name) } else { member.name };
                is_wanted.then(|| name.to_owned())
            };
            let into = attached("-o").next_back().unwrap_or(archive.with("."));
            Unpacking { archive, into, named: &names, trusts_names: has("-spf"), place: &place }
                .apply(process);
        }
        _ => process.touch(archive, Operation::Read),
    }
}

/// What `7z` packs for one name, whose last part it expands itself. Each exclusion is the
/// modifier of an `-x` with its pattern.
fn select<'a>(
    process: &dyn Process<'a>,
    name: Arg<'a>,
    exclusions: &[(&'a str, &'a str)],
    follows: bool,
) -> Packed<'a> {
    let exclusions: Vec<_> = (exclusions.iter())
        .map(|&(how, text)| {
            let pattern = Wildcard::new(text.trim_end_matches('/')).stopping_at_slash(true);
            (how != "r", text.ends_with('/'), pattern)
        })
        .collect();
    let mut root = name;
    let mut sweep =
        Sweep::everything(Operation::Read).following(Follow::Never).following_all(follows);
    if path::file_name(name.text).contains(['*', '?']) && kind_of(process, name, false).is_none() {
        let wanted = Wildcard::new(path::file_name(name.text));
        sweep =
            sweep.filtered(move |entry| entry.depth > 1 || wanted.matches(entry.name) != Truth::No);
        root = name.with(path::parent(name.text));
    }
    // The archive keeps only the last name of a path that is absolute or has dots in it.
    let is_plain =
        !root.text.trim_end_matches('/').split('/').any(|part| matches!(part, "" | "." | ".."));
    let top = if is_plain { root.text } else { path::file_name(root.text) };
    let is_excluded = move |stored: &str, is_directory: bool| {
        exclusions.iter().any(|(is_anchored, directories_only, pattern)| {
            pattern.matches_path(stored, *is_anchored) == Truth::Yes
                && (is_directory || !directories_only)
        })
    };
    let is_directory = kind_of(process, root, true) == Some(Kind::Directory);
    if top != "." && is_excluded(top.trim_end_matches('/'), is_directory) {
        root = root.with("");
    }
    let sweep = sweep.filtered(move |entry| {
        !is_excluded(path::join(top, entry.relative).trim_start_matches("./"), entry.is_directory())
    });
    Packed { cwd: process.cwd(), root, sweep }
}

pub fn cpio<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let standard = arguments.program.with("-");
    let archive = arguments.value("-F").unwrap_or(standard);
    if !arguments.has_any(&["-o", "-p"]) {
        touch_archive(process, archive, Operation::Read);
        if !arguments.has_any(&["-t", "--to-stdout"]) {
            let place = |member: &Member<'_>| Some(member.name.to_owned());
            let (into, named) = (standard.with("."), &arguments.operands[..]);
            Unpacking { archive, into, named, trusts_names: true, place: &place }.apply(process);
        }
        return;
    }
    let follow = if arguments.has("-L") { Follow::Root } else { Follow::Never };
    let mut sweep = Sweep::everything(Operation::Read).following(follow);
    sweep.max_depth = 0;
    let transfer = Transfer::new(sweep);
    for name in list_file(process, standard, if arguments.has("-0") { '\0' } else { '\n' }) {
        match arguments.operands.first().filter(|_| arguments.has("-p")) {
            Some(&directory) => {
                let landing = below(process, directory, name.text);
                transfer.apply(process, name, landing);
            }
            None => process.sweep(name, &transfer.sweep),
        }
    }
    touch_archive(process, archive, Operation::Write);
}

/// Unpacks every member under its own name, or just those `named`.
fn unpack<'a>(
    process: &mut dyn Process<'a>,
    archive: Arg<'a>,
    into: Option<Arg<'a>>,
    named: &[Arg<'a>],
) {
    let place = |member: &Member<'_>| {
        let is_named = named.iter().any(|name| member.name.starts_with(name.text));
        (named.is_empty() || is_named).then(|| member.name.to_owned())
    };
    let into = into.unwrap_or(archive.with("."));
    Unpacking { archive, into, named, trusts_names: false, place: &place }.apply(process);
}

pub fn jar<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has("-x") {
        unpack(process, named_archive(arguments), arguments.value("-C"), &arguments.operands);
    }
}

pub fn pax<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has("-r") && !arguments.has("-w") {
        unpack(process, named_archive(arguments), None, &[]);
    }
}

pub fn unrar<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if let Some((&archive, rest)) = arguments.operands.split_first() {
        let into = rest.last().copied().filter(|&last| names_directory(process, last));
        unpack(process, archive, into, &[]);
    }
}
