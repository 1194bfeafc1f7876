//! `tar`, whose directories and exclusions apply only to the operands that follow them.

use std::rc::Rc;

use super::members::{self, Listed, Member};
use super::{Packed, Unpacking, doubt_members, manifest, named_archive, pack, touch_archive};
use crate::follow::{Arguments, Given, Process};
use crate::model::access::Operation;
use crate::model::value::{Arg, Content};
use crate::model::{path, pattern};
use crate::programs::sweeps::tree_walk::Listing;
use crate::programs::sweeps::wildcard::{Truth, Wildcard, wildcards};
use crate::programs::sweeps::{ignoring, last_of, list_file, narrowing, number, quote};
use crate::workspace::sweep::{Exclusion, Follow, IgnoreSources, Narrowing, Sweep};

static EXCLUSION: Exclusion = Exclusion {
    lead: "",
    option: |unwanted| format!("--exclude={}", quote(&unwanted.path(""))),
    root: Some(|root, _| root),
};

const VERSION_CONTROL: [&str; 7] =
    [".git", ".gitignore", ".gitattributes", ".gitmodules", ".hg", ".svn", "CVS"];

pub fn tar<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let archive = named_archive(arguments);
    let names = Names::read(process, arguments);
    if arguments.has_any(&["-c", "-r", "-u"]) {
        let packed = names.packed(process, arguments);
        pack(process, &packed, arguments.has("--remove-files"));
        if archive.text == "-" {
            return process.print_later(print_archive, arguments);
        }
        let content = manifest(process, &packed);
        process.write_file(archive, content, !arguments.has("-c"));
    } else if arguments.has("-A") {
        touch_archive(process, archive, Operation::Edit);
        arguments.operands.iter().for_each(|&other| process.touch(other, Operation::Read));
    } else if arguments.has("--delete") {
        touch_archive(process, archive, Operation::Edit);
    } else {
        touch_archive(process, archive, Operation::Read);
        if arguments.has("-d") {
            let packed = names.packed(process, arguments);
            pack(process, &packed, false);
        } else if arguments.has("-x") && !arguments.has_any(&["-O", "--to-command"]) {
            names.extract(process, arguments, archive);
        } else if arguments.has("-t") {
            process.print_later(print_members, arguments);
        }
    }
}

fn print_archive<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
) -> Option<Content<'a>> {
    let packed = Names::read(process, arguments).packed(process, arguments);
    Some(manifest(process, &packed))
}

fn print_members<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
) -> Option<Content<'a>> {
    let archive = named_archive(arguments);
    let mut listing = Listing::default();
    let listed = members::each(process, archive, archive.with("."), &mut |process, member| {
        listing.add(process, &[member.name, "\n"])
    });
    (listed == Listed::Whole).then(|| listing.into_content())
}

struct Excluded<'a> {
    pattern: Wildcard<'a>,
    is_anchored: bool,
}

fn is_excluded(exclusions: &[Excluded<'_>], name: &str) -> bool {
    exclusions.iter().any(|Excluded { pattern, is_anchored }| {
        Truth::Yes == pattern.matches_path(name, *is_anchored)
    })
}

/// Whether an operand or a member is excluded, itself or by a directory above it.
fn is_below_excluded(exclusions: &[Excluded<'_>], name: &str) -> bool {
    leading_parts(name).any(|part| is_excluded(exclusions, part))
}

fn leading_parts(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('/').map(|(slash, _)| &name[..slash]).chain([name])
}

/// An operand, with the options that are in force where it stands.
#[derive(Clone, Copy)]
struct Name<'a> {
    word: Arg<'a>,
    cwd: &'a str,
    /// How many of the exclusions come before it.
    exclusions: usize,
    recursive: bool,
}

struct Names<'a> {
    names: Vec<Name<'a>>,
    exclusions: Rc<Vec<Excluded<'a>>>,
    /// What `-C` has led to by the end.
    last_directory: Arg<'a>,
}

impl<'a> Names<'a> {
    fn read(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Self {
        let mut directory = arguments.program.with(process.cwd());
        let (mut names, mut exclusions) = (Vec::new(), Vec::new());
        let (mut recursive, mut is_anchored, mut ignore_case, mut terminator) =
            (true, false, false, '\n');
        let (mut has_wildcards, mut crosses_slash) = (true, true);
        let mut taken = 0;
        let end = Given { name: "", value: None, position: arguments.operands.len() };
        let mut words = Vec::new();
        for given in arguments.options.iter().chain([&end]) {
            words.extend(&arguments.operands[taken..given.position]);
            taken = given.position;
            let name =
                |word| Name { word, cwd: directory.text, exclusions: exclusions.len(), recursive };
            names.extend(words.drain(..).map(name));
            let (mut patterns, is_on) = (Vec::new(), !given.name.starts_with("--no-"));
            match (given.name, given.value) {
                ("-C", Some(to)) => {
                    directory =
                        to.with(process.arena().alloc_str(&path::join(directory.text, to.text)));
                    process.touch(directory, Operation::Enter);
                }
                ("-T", Some(file)) => words = list_file(process, file, terminator),
                ("--add-file", Some(file)) => words.push(file),
                ("--exclude", Some(pattern)) => patterns.push(pattern.text),
                ("-X", Some(file)) => {
                    patterns.extend(list_file(process, file, '\n').iter().map(|line| line.text))
                }
                ("--exclude-vcs", _) => patterns.extend(VERSION_CONTROL),
                ("--recursion" | "--no-recursion", _) => recursive = is_on,
                ("--anchored" | "--no-anchored", _) => is_anchored = is_on,
                ("--ignore-case" | "--no-ignore-case", _) => ignore_case = is_on,
                ("--wildcards" | "--no-wildcards", _) => has_wildcards = is_on,
                ("--wildcards-match-slash", _) => crosses_slash = true,
                ("--no-wildcards-match-slash", _) => crosses_slash = false,
                ("--null", _) => terminator = '\0',
                _ => {}
            }
            let patterns = patterns.into_iter().map(|mut text| {
                if !has_wildcards {
                    text = process.arena().alloc_str(&pattern::escaped(text));
                }
                Wildcard::new(text).ignoring_case(ignore_case).stopping_at_slash(!crosses_slash)
            });
            exclusions.extend(patterns.map(|pattern| Excluded { pattern, is_anchored }));
        }
        Self { names, exclusions: Rc::new(exclusions), last_directory: directory }
    }

    fn packed(&self, process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Vec<Packed<'a>> {
        let follow = match last_of(arguments, &["-h", "-H"]) {
            Some("-h") => Follow::Always,
            // Only bsdtar has a `-H` by that name.
            Some(_) => Follow::Root,
            None => Follow::Never,
        };
        let mut all = Sweep::everything(Operation::Read).following(follow);
        let included = wildcards(arguments.values("--include"));
        if !included.is_empty() {
            all = all.filtered(move |entry| {
                let is_included =
                    |part| included.iter().any(|pattern| pattern.matches_tail(part) != Truth::No);
                entry.is_directory() || leading_parts(&entry.spelled()).any(is_included)
            });
        }
        if arguments.has("--exclude-vcs-ignores") {
            // `tar` reads these as its own patterns, where a line with a slash matches next to nothing.
            let sources = IgnoreSources { names: vec![".gitignore"], ..IgnoreSources::default() };
            let ignore_files = ignoring::open(process, arguments, sources);
            all = all.obeying(ignore_files, |entry, ignored| {
                entry.is_directory() || ignored != Some(true)
            });
        }
        let first = arguments.operands.first().map(|first| first.text.as_ptr());
        let before_operands = arguments.raw.iter().take_while(|word| {
            Some(word.text.as_ptr()) != first && !matches!(word.text, "--" | "-T" | "--files-from")
        });
        let after = before_operands.last().copied().unwrap_or(arguments.program);
        let roots: Vec<_> = self.names.iter().map(|name| name.word).collect();
        let narrowing = Narrowing { after, ..narrowing(process, arguments, &EXCLUSION, &roots) };
        let names = self.names.iter().filter(|name| {
            let earlier = &self.exclusions[..name.exclusions];
            !is_below_excluded(earlier, name.word.text.trim_end_matches('/'))
        });
        let packed = names.map(|&Name { word, cwd, exclusions: count, recursive }| {
            let exclusions = Rc::clone(&self.exclusions);
            let mut sweep = (all.clone()).filtered(move |entry| {
                count == 0 || !is_excluded(&exclusions[..count], &entry.spelled())
            });
            sweep.max_depth = if recursive { usize::MAX } else { 0 };
            sweep.narrowing = Some(Narrowing { cwd, ..narrowing });
            Packed { cwd, root: word, sweep }
        });
        packed.collect()
    }

    fn extract(&self, process: &mut dyn Process<'a>, arguments: &Arguments<'a>, archive: Arg<'a>) {
        let stripped = number(arguments, "--strip-components").unwrap_or(0);
        let renames: Vec<_> = arguments
            .values("--transform")
            .filter_map(|script| Rename::parse(script.text))
            .collect();
        let mut directories: Vec<_> = self.names.iter().map(|name| name.cwd).collect();
        directories.push(self.last_directory.text);
        directories.dedup();
        for directory in directories {
            let here = self.names.iter().filter(|name| name.cwd == directory);
            let named: Vec<_> = here.map(|name| name.word).collect();
            let wanted: Vec<_> =
                named.iter().map(|name| Wildcard::new(name.text.trim_end_matches('/'))).collect();
            let place = |member: &Member<'_>| {
                let is_wanted =
                    |part| wanted.iter().any(|name| name.matches_tail(part) != Truth::No);
                let is_chosen = wanted.is_empty() || leading_parts(member.name).any(is_wanted);
                if !is_chosen || is_below_excluded(&self.exclusions, member.name) {
                    return None;
                }
                let name =
                    renames.iter().fold(member.name.to_owned(), |name, rename| rename.apply(&name));
                Some(name.splitn(stripped.saturating_add(1), '/').nth(stripped)?.to_owned())
            };
            let mut into = self.last_directory.with(directory);
            if let Some(top) = arguments.value("--one-top-level") {
                into = top.with(process.arena().alloc_str(&path::join(directory, top.text)));
            }
            let trusts_names = arguments.has("-P");
            let unpacking = Unpacking { archive, into, named: &named, trusts_names, place: &place };
            // A download keeps to a folder of its own, or holds a program or two. With that folder
            // stripped off, a whole project is laid over the target.
            let is_unseen_overlay = unpacking.apply(process) == Listed::Absent
                && stripped > 0
                && named.is_empty()
                && !arguments.has_any(&["-k", "--skip-old-files"]);
            // With `-i` it reads on past the archive's end, where the listing stops.
            if is_unseen_overlay || arguments.has("-i") {
                doubt_members(process, archive, into);
            }
        }
    }
}

/// The substitution of `--transform`.
struct Rename {
    regex: regex::Regex,
    replacement: String,
    is_global: bool,
}

impl Rename {
    fn parse(script: &str) -> Option<Self> {
        use crate::model::posix_regex::{Syntax, compile};

        let mut chars = script.strip_prefix('s')?.chars();
        let delimiter = chars.next()?;
        let [pattern, replacement, flags] = chars.as_str().split(delimiter).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let syntax = if flags.contains('x') { Syntax::Extended } else { Syntax::Basic };
        let replacement = replacement.replace('$', "$$").replace('&', "${0}");
        let with_group = |text: String, n| text.replace(&format!("\\{n}"), &format!("${{{n}}}"));
        Some(Self {
            regex: compile(pattern, syntax, flags.contains('i'))?,
            replacement: (0..10).fold(replacement, with_group),
            is_global: flags.contains('g'),
        })
    }

    fn apply(&self, name: &str) -> String {
        self.regex.replacen(name, usize::from(!self.is_global), &self.replacement).into_owned()
    }
}
