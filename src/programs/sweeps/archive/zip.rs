//! Info-ZIP's `zip` and `unzip`.

use super::members::Member;
use super::{Packed, Unpacking, manifest, pack};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::{self, Arg};
use crate::programs::sweeps::wildcard::{Truth, Wildcard, excludes, may_select, wildcards};
use crate::programs::sweeps::{kind_of, list_file, narrowing, quote};
use crate::workspace::sweep::{Exclusion, Follow, Sweep};
use crate::workspace::{Kind, NewEntry};

static EXCLUSION: Exclusion = Exclusion {
    lead: "-x ",
    option: |unwanted| {
        let whole = unwanted.path("") + if unwanted.is_directory { "/*" } else { "" };
        match unwanted.parent.is_some() || unwanted.name.starts_with('*') {
            true => quote(&whole),
            false => format!("{} {}", quote(&whole), quote(&format!("*/{whole}"))),
        }
    },
    root: Some(|root, _| root),
};

/// The operands, less the lists of patterns that follow `-x` and `-i` up to the next option.
#[derive(Default)]
struct Lists<'a> {
    operands: Vec<Arg<'a>>,
    excluded: Vec<Wildcard<'a>>,
    included: Vec<Wildcard<'a>>,
}

impl<'a> Lists<'a> {
    fn new(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Self {
        let mut lists = Self::default();
        let mut taken = 0;
        for (index, given) in arguments.options.iter().enumerate() {
            let ("-x" | "-i", Some(first)) = (given.name, given.value) else { continue };
            let is_separate = arguments.raw.iter().any(|word| std::ptr::eq(word.text, first.text));
            let next =
                arguments.options.get(index + 1).map_or(arguments.operands.len(), |g| g.position);
            let end = if is_separate { next } else { given.position };
            lists.operands.extend(&arguments.operands[taken..given.position]);
            taken = end;
            let list = if given.name == "-x" { &mut lists.excluded } else { &mut lists.included };
            for &word in [first].iter().chain(&arguments.operands[given.position..end]) {
                let patterns = match word.text.trim_start_matches('=').strip_prefix('@') {
                    Some(file) => {
                        process.touch(word.with(file), Operation::Read);
                        list_file(process, word.with(file), '\n')
                    }
                    None => vec![word],
                };
                list.extend(
                    patterns.iter().map(|p| Wildcard::new(stored(p.text.trim_start_matches('=')))),
                );
            }
        }
        lists.operands.extend(&arguments.operands[taken..]);
        lists
    }

    fn admits(&self, name: &str) -> bool {
        !excludes(&self.excluded, stored(name)) && may_select(&self.included, stored(name))
    }
}

/// A path as the archive holds it.
fn stored(path: &str) -> &str {
    path.trim_start_matches("./").trim_start_matches('/')
}

fn with_extension<'a>(process: &dyn Process<'a>, archive: Arg<'a>) -> Arg<'a> {
    archive.with(process.arena().alloc_str(&[archive.text, ".zip"].concat()))
}

pub fn zip<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let mut lists = Lists::new(process, arguments);
    let mut operands = std::mem::take(&mut lists.operands);
    if operands.is_empty() {
        return;
    }
    let mut archive = operands.remove(0);
    if archive.text != "-"
        && !path::file_name(archive.text).contains('.')
        && value::is_known(archive.text)
    {
        archive = with_extension(process, archive);
    }
    if archive.text != "-" && kind_of(process, archive, true).is_some() {
        process.touch(archive, Operation::Read);
    }
    if arguments.has("-sf") {
        return;
    }
    if arguments.has("-@") {
        operands.extend(list_file(process, arguments.program.with("-"), '\n'));
    }
    operands.retain(|operand| operand.text != "-" && !arguments.has("-d"));
    let mut sweep = Sweep::everything(Operation::Read)
        .following(Follow::Never)
        .following_all(!arguments.has("-y"));
    if arguments.has("-R") {
        let wanted = wildcards(operands);
        sweep = sweep.filtered(move |entry| {
            entry.is_directory()
                || wanted.iter().any(|name| name.matches_tail(entry.relative) != Truth::No)
        });
        operands = vec![arguments.program.with(".")];
    } else if !arguments.has("-r") {
        sweep.max_depth = 0;
    }
    operands.retain(|&root| {
        kind_of(process, root, true) != Some(Kind::File) || lists.admits(root.text)
    });
    // `zip` enters an excluded directory too, and holds each file against the patterns.
    sweep = sweep.filtered(move |entry| entry.is_directory() || lists.admits(&entry.spelled()));
    sweep.narrowing = Some(narrowing(process, arguments, &EXCLUSION, &operands));
    let cwd = process.cwd();
    let packed: Vec<_> =
        operands.iter().map(|&root| Packed { cwd, root, sweep: sweep.clone() }).collect();
    pack(process, &packed, arguments.has("-m"));
    let output = arguments.value("-O").unwrap_or(archive);
    if output.text != "-" {
        let content = manifest(process, &packed);
        process.write_file(output, content, false);
    }
}

pub fn unzip<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let mut lists = Lists::new(process, arguments);
    let operands = std::mem::take(&mut lists.operands);
    let Some((&(mut archive), named)) = operands.split_first() else { return };
    process.touch(archive, Operation::Read);
    if kind_of(process, archive, true) != Some(Kind::File) && !archive.text.ends_with(".zip") {
        archive = with_extension(process, archive);
    }
    if arguments.has_any(&["-l", "-v", "-t", "-p", "-c", "-z", "-Z"]) {
        return;
    }
    let ignore_case = arguments.has("-C");
    let wanted = named.iter().map(|name| Wildcard::new(name.text).ignoring_case(ignore_case));
    lists.included.extend(wanted);
    let place = |member: &Member<'_>| match arguments.has("-j") {
        _ if !lists.admits(member.name) => None,
        true => {
            (member.made != NewEntry::Directory).then(|| path::file_name(member.name).to_owned())
        }
        false => Some(member.name.to_owned()),
    };
    let into = arguments.value("-d").unwrap_or(archive.with("."));
    Unpacking { archive, into, named, trusts_names: arguments.has("-:"), place: &place }
        .apply(process);
}
