//! `find`'s tests, held against the real files.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::time::{Duration, SystemTime};

use regex::Regex;

use crate::model::posix_regex::{self, Syntax};
use crate::model::{path, value};
use crate::programs::sweeps::wildcard::{Truth, Wildcard};
use crate::workspace::sweep::{Entry, Metadata};
use crate::workspace::{Kind, Workspace};

const MINUTE: u64 = 60;
const DAY: u64 = 24 * 60 * MINUTE;

/// `+n`, `-n` or `n`.
#[derive(Clone, Copy)]
pub(super) struct Bound(Ordering, u64);

impl Bound {
    fn parse(text: &str) -> Option<Self> {
        let (side, digits) = match text.split_at_checked(1)? {
            ("+", digits) => (Ordering::Greater, digits),
            ("-", digits) => (Ordering::Less, digits),
            _ => (Ordering::Equal, text),
        };
        Some(Self(side, digits.parse().ok()?))
    }

    fn holds(self, number: u64) -> bool {
        number.cmp(&self.1) == self.0
    }
}

type Clock = fn(&Metadata) -> Option<SystemTime>;
type Field = fn(&Metadata) -> Option<u64>;

pub(super) enum Test<'a> {
    Name(Wildcard<'a>),
    Path(Wildcard<'a>),
    LinkTarget(Wildcard<'a>),
    Regex {
        pattern: &'a str,
        syntax: Syntax,
        ignore_case: bool,
        compiled: OnceCell<Option<Regex>>,
    },
    Type {
        letters: &'a str,
        through_links: bool,
    },
    Depth(Bound),
    Empty,
    Size {
        bound: Bound,
        unit: u64,
    },
    Number(Field, Bound),
    Age {
        clock: Clock,
        bound: Bound,
        unit: u64,
        from_day_start: bool,
    },
    NewerThanFile {
        clock: Clock,
        file: &'a str,
        its_clock: Clock,
    },
    NewerThanDate(Clock, &'a str),
    SameFile(&'a str),
    /// `-` wants all of `bits`, `/` any of them and `=` exactly them.
    Mode {
        how: char,
        bits: u64,
    },
    /// `None` asks for an owner that has no name.
    Owner {
        is_group: bool,
        name: Option<&'a str>,
    },
    Unknown,
}

impl<'a> Test<'a> {
    pub(super) fn depth(level: &str) -> Self {
        Bound::parse(level).map_or(Self::Unknown, Self::Depth)
    }

    pub(super) fn without_operand(name: &str) -> Option<Self> {
        Some(match name {
            "-empty" => Self::Empty,
            "-executable" => Self::Mode { how: '/', bits: 0o111 },
            "-readable" | "-writable" => Self::Unknown,
            "-nouser" | "-nogroup" => Self::Owner { is_group: name == "-nogroup", name: None },
            _ => return None,
        })
    }

    /// `None` if `name` is no test that takes an operand.
    pub(super) fn new(
        name: &str,
        operand: &'a str,
        syntax: Option<Syntax>,
        from_day_start: bool,
    ) -> Option<Self> {
        let ignore_case = name.starts_with("-i");
        let wildcard = || Wildcard::new(operand).ignoring_case(ignore_case);
        let number = |field: Field| Some(Self::Number(field, Bound::parse(operand)?));
        let age = |unit| {
            let (clock, bound) = (clock(&name[1..2])?, Bound::parse(operand)?);
            Some(Self::Age { clock, bound, unit, from_day_start })
        };
        let test = match name {
            "-name" | "-iname" => return Some(Self::Name(wildcard())),
            "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                return Some(Self::Path(wildcard()));
            }
            "-lname" | "-ilname" => return Some(Self::LinkTarget(wildcard())),
            "-regex" | "-iregex" => syntax.map(|syntax| Self::Regex {
                pattern: operand,
                syntax,
                ignore_case,
                compiled: OnceCell::new(),
            }),
            "-type" | "-xtype" => {
                Some(Self::Type { letters: operand, through_links: name != "-type" })
            }
            "-size" => size(operand),
            "-links" => number(|found| found.links),
            "-inum" => number(|found| found.inode),
            "-uid" => number(|found| found.user),
            "-gid" => number(|found| found.group),
            "-user" => number(|found| found.user)
                .or(Some(Self::Owner { is_group: false, name: Some(operand) })),
            "-group" => number(|found| found.group)
                .or(Some(Self::Owner { is_group: true, name: Some(operand) })),
            "-atime" | "-ctime" | "-mtime" => age(DAY),
            "-amin" | "-cmin" | "-mmin" => age(MINUTE),
            "-newer" | "-mnewer" => newer("m", "m", operand),
            "-anewer" | "-cnewer" => newer(&name[1..2], "m", operand),
            "-samefile" => Some(Self::SameFile(operand)),
            "-perm" => mode(operand),
            "-fstype" | "-used" | "-context" | "-flags" | "-Btime" | "-Bmin" | "-Bnewer" => None,
            _ => {
                let (own, other) = name.strip_prefix("-newer")?.split_at_checked(1)?;
                newer(own, other, operand)
            }
        };
        Some(test.filter(|_| value::is_known(operand)).unwrap_or(Self::Unknown))
    }
}

fn clock(letter: &str) -> Option<Clock> {
    match letter {
        "a" => Some(|found| found.accessed),
        "c" => Some(|found| found.changed),
        "m" => Some(|found| found.modified),
        _ => None,
    }
}

fn newer<'a>(own: &str, other: &str, operand: &'a str) -> Option<Test<'a>> {
    Some(match other {
        "t" => Test::NewerThanDate(clock(own)?, operand),
        _ => Test::NewerThanFile { clock: clock(own)?, file: operand, its_clock: clock(other)? },
    })
}

fn size(operand: &str) -> Option<Test<'_>> {
    let number = operand.trim_end_matches(char::is_alphabetic);
    let unit = match &operand[number.len()..] {
        "c" => 1,
        "w" => 2,
        "" | "b" => 512,
        "k" => 1 << 10,
        "M" => 1 << 20,
        "G" => 1 << 30,
        _ => return None,
    };
    Some(Test::Size { bound: Bound::parse(number)?, unit })
}

fn mode(operand: &str) -> Option<Test<'_>> {
    let (how, mode) = match operand.split_at_checked(1)? {
        ("-", mode) => ('-', mode),
        ("/" | "+", mode) => ('/', mode),
        _ => ('=', operand),
    };
    let mask = |letters: &str, table: &[(char, u64)]| {
        letters.chars().try_fold(0, |bits, c| Some(bits | table.iter().find(|row| row.0 == c)?.1))
    };
    let add_clause = |bits: u64, clause: &str| {
        let (who, what) = clause.split_once(['=', '+'])?;
        let who = mask(who, &[('u', 0o4700), ('g', 0o2070), ('o', 0o1007), ('a', 0o7777)])?;
        let rights = [('r', 0o444), ('w', 0o222), ('x', 0o111), ('s', 0o6000), ('t', 0o1000)];
        Some(bits | (mask(what, &rights)? & if who == 0 { 0o7777 } else { who }))
    };
    let bits =
        u64::from_str_radix(mode, 8).ok().or_else(|| mode.split(',').try_fold(0, add_clause))?;
    Some(Test::Mode { how, bits })
}

/// What the tests of one command share.
pub(super) struct Context<'c> {
    workspace: &'c Workspace,
    cwd: &'c str,
    now: SystemTime,
    /// The lists of users and of groups.
    accounts: [OnceCell<String>; 2],
}

impl<'c> Context<'c> {
    pub(super) fn new(workspace: &'c Workspace, cwd: &'c str) -> Self {
        Self { workspace, cwd, now: SystemTime::now(), accounts: Default::default() }
    }

    fn metadata(&self, file: &str) -> Option<Metadata> {
        self.workspace.metadata(&self.workspace.resolve(&path::join(self.cwd, file), false).path)
    }

    fn account_name(&self, is_group: bool, id: u64) -> Option<&str> {
        let accounts = self.accounts[usize::from(is_group)]
            .get_or_init(|| self.workspace.accounts(is_group).unwrap_or_default());
        let has_id = |line: &&str| line.split(':').nth(2).is_some_and(|own| own.parse() == Ok(id));
        accounts.lines().find(has_id)?.split(':').next()
    }

    /// The moment that a date stands for, and by how much a time zone could move it.
    fn moment(&self, date: &str) -> Option<(SystemTime, Duration)> {
        if let Some(span) = date.strip_suffix(" ago").or(date.strip_prefix('-')) {
            let span = humantime::parse_duration(&span.replace(' ', "")).ok()?;
            return Some((self.now.checked_sub(span)?, span / 20));
        }
        let complete = [date, "0000-00-00 00:00:00".get(date.len()..).unwrap_or("")].concat();
        Some((humantime::parse_rfc3339_weak(&complete).ok()?, Duration::from_secs(DAY)))
    }
}

/// An entry under test.
pub(super) struct Subject<'s> {
    context: &'s Context<'s>,
    entry: &'s Entry<'s>,
    metadata: OnceCell<Option<Metadata>>,
}

impl<'s> Subject<'s> {
    pub(super) fn new(context: &'s Context<'s>, entry: &'s Entry<'s>) -> Self {
        Self { context, entry, metadata: OnceCell::new() }
    }

    pub(super) fn passes(&self, test: &Test<'_>) -> Truth {
        let Self { context, entry, .. } = self;
        match test {
            Test::Name(pattern) => pattern.matches(entry.name),
            Test::Path(pattern) => pattern.matches(&entry.spelled()),
            Test::LinkTarget(pattern) => (entry.kind == Kind::Link)
                .then(|| context.workspace.link_target(entry.path))
                .flatten()
                .map_or(Truth::No, |target| pattern.matches(&target)),
            Test::Regex { pattern, syntax, ignore_case, compiled } => {
                let compile = || {
                    let whole = format!("^(?:{})$", posix_regex::translate(pattern, *syntax)?);
                    posix_regex::compile_translated(&whole, *ignore_case)
                };
                compiled.get_or_init(compile).as_ref().map(|r| r.is_match(&entry.spelled())).into()
            }
            Test::Type { letters, through_links } => {
                let target = through_links.then(|| context.workspace.kind(entry.path)).flatten();
                match target.unwrap_or(entry.kind) {
                    Kind::File => letters.contains('f').into(),
                    Kind::Directory => letters.contains('d').into(),
                    Kind::Link => letters.contains('l').into(),
                    Kind::Other => Truth::Maybe.min(letters.contains(['b', 'c', 'p', 's']).into()),
                }
            }
            Test::Depth(bound) => bound.holds(entry.depth as u64).into(),
            Test::Empty if entry.is_directory() => {
                context.workspace.children(entry.path).is_empty().into()
            }
            _ => self.passes_by_metadata(test).into(),
        }
    }

    fn passes_by_metadata(&self, test: &Test<'_>) -> Option<bool> {
        let context = self.context;
        let found = self.metadata.get_or_init(|| context.workspace.metadata(self.entry.real));
        let found = found.as_ref()?;
        match *test {
            Test::Empty => Some(self.entry.kind == Kind::File && found.size == 0),
            Test::Size { bound, unit } => Some(bound.holds(found.size.div_ceil(unit))),
            Test::Number(field, bound) => Some(bound.holds(field(found)?)),
            Test::Age { clock, bound, unit, from_day_start } => {
                let age = context.now.duration_since(clock(found)?).map_or(0, |age| age.as_secs());
                // The time zone is not known, so the day may end at any moment.
                let slack = if from_day_start { DAY } else { 0 };
                let is_exact_minute = unit == MINUTE && bound.0 != Ordering::Less;
                let units = |age: u64| age / unit + u64::from(is_exact_minute);
                let (least, most) = (units(age), units(age + slack));
                let spans_it = least < bound.1 && bound.1 < most;
                (bound.holds(least) == bound.holds(most) && !spans_it).then(|| bound.holds(least))
            }
            Test::NewerThanFile { clock, file, its_clock } => {
                Some(clock(found)? > its_clock(&context.metadata(file)?)?)
            }
            Test::NewerThanDate(clock, date) => {
                let (moment, slack) = context.moment(date)?;
                let own = clock(found)?;
                let apart = own.duration_since(moment).unwrap_or_else(|error| error.duration());
                (apart > slack).then_some(own > moment)
            }
            Test::SameFile(file) => Some(found.inode? == context.metadata(file)?.inode?),
            Test::Mode { how: '-', bits } => Some(found.mode? & bits == bits),
            Test::Mode { how: '/', bits } => Some(bits == 0 || found.mode? & bits != 0),
            Test::Mode { bits, .. } => Some(found.mode? == bits),
            Test::Owner { is_group, name } => {
                let id = if is_group { found.group } else { found.user };
                Some(Some(context.account_name(is_group, id?)?) == name)
            }
            _ => None,
        }
    }
}
