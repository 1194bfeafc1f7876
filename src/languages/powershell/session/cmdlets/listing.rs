//! The cmdlets that list directories, change location and take paths apart.

use std::rc::Rc;

use super::Call;
use crate::follow::effort::{Effort, gap_in};
use crate::follow::listing::Cap;
use crate::languages::powershell::session::paths::LOCATION;
use crate::languages::powershell::session::store::SESSION;
use crate::languages::powershell::session::value::{Item, Value};
use crate::languages::powershell::session::{STEPS_PER_ITEM, Session};
use crate::languages::windows::{below, kind_of, name_pattern};
use crate::model::access::{Operation, Permission};
use crate::model::path;
use crate::model::pattern::{self, Pattern};
use crate::model::value::{Arg, UNKNOWN};
use crate::workspace::Kind;
use crate::workspace::sweep::{Entry, Follow, Sweep, Walk};

/// After this many, a listing gives only the entries that could change the verdict.
const LISTED_ENTRIES: usize = 5_000;
/// Names in [`SESSION`].
const PREVIOUS: &str = "previous";
const STACK: &str = "stack";

pub fn is_hidden(name: &str, is_windows: bool) -> bool {
    if is_windows { name == ".git" } else { name.starts_with('.') }
}

/// `-Filter`, `-Include` and `-Exclude`.
#[derive(Clone, Default)]
pub struct Selection {
    filter: Vec<Pattern>,
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
}

impl Selection {
    pub fn of<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Self {
        let mut wanted = |name| {
            let texts = session.each_text(call.get(name));
            // An empty pattern, or one that may be absent, lets everything through.
            let is_open = texts.iter().any(|text| text.text.is_empty())
                || call.get(name).alternatives().iter().any(Value::is_nothing);
            let patterns = texts
                .into_iter()
                .filter_map(|text| session.settle(text))
                .map(|text| name_pattern(path::file_name(text.text)));
            Vec::from_iter(patterns.filter(|_| !is_open))
        };
        let (filter, include) = (wanted("Filter"), wanted("Include"));
        let exclude = session.items(call.get("Exclude")).into_iter().filter_map(Value::known_text);
        Self { filter, include, exclude: exclude.map(name_pattern).collect() }
    }

    pub fn without_include(self) -> Self {
        Self { include: Vec::new(), ..self }
    }

    pub fn keeps(&self, name: &str) -> bool {
        let matches = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(name));
        [&self.filter, &self.include].iter().all(|wanted| wanted.is_empty() || matches(wanted))
            && !matches(&self.exclude)
    }
}

/// What one directory gives to `Get-ChildItem`.
#[derive(Clone)]
pub struct Listing<'a> {
    /// Absolute.
    root: Arg<'a>,
    depth: usize,
    selection: Selection,
    /// The last name of a path such as `src\*.py`.
    leaf: Option<Pattern>,
    directories: Option<bool>,
    sees_hidden: bool,
    only_hidden: bool,
    follows_links: bool,
    is_windows: bool,
}

impl Listing<'_> {
    fn sees(&self, entry: &Entry<'_>) -> bool {
        self.sees_hidden || !is_hidden(entry.name, self.is_windows)
    }

    fn enters(&self, entry: &Entry<'_>) -> bool {
        self.sees(entry) && (self.follows_links || entry.path == entry.walked)
    }

    fn keeps(&self, entry: &Entry<'_>) -> bool {
        self.sees(entry)
            && (!self.only_hidden || self.is_windows || is_hidden(entry.name, false))
            && self.directories.is_none_or(|wanted| wanted == entry.is_directory())
            && self.leaf.as_ref().is_none_or(|leaf| leaf.matches(entry.name))
            && self.selection.keeps(entry.name)
    }
}

impl<'a> Session<'a, '_> {
    /// Reads every file of `value` in one sweep, if it is a listing that has not been walked.
    pub(super) fn read_listing(&mut self, value: Value<'a>) -> bool {
        let Value::Item(&Item { listing: Some(index), .. }) = value else { return false };
        let listing = Rc::clone(&self.listings[index]);
        let root = Arg { span: self.at, ..listing.root };
        let mut sweep = Sweep::everything(Operation::Read).following(Follow::Always);
        sweep.max_depth = listing.depth;
        let admits = move |entry: &Entry<'_>| {
            if entry.is_directory() { listing.enters(entry) } else { listing.keeps(entry) }
        };
        self.process.sweep(root, &sweep.filtered(admits));
        true
    }

    /// The items, or with `as_names` their paths from the root.
    fn walk(&mut self, listing: Listing<'a>, as_names: bool) -> Value<'a> {
        let root = listing.root;
        self.located(root.span, |session| session.touch(root, Operation::List));
        let any =
            |gap| if as_names { root.with(gap) } else { below(self.arena, root, gap) }.as_listed();
        let (unknown, later) = (any(UNKNOWN), any(Effort::Names.gap()));
        if gap_in(root.text).is_some() {
            return self.item(unknown, None);
        }
        if self.effort < Effort::Names {
            self.listings.push(Rc::new(listing));
            let item =
                Item { path: later, is_directory: None, listing: Some(self.listings.len() - 1) };
            return if as_names { Value::Text(later) } else { Value::Item(self.arena.alloc(item)) };
        }
        let mut walk = Walk::new(self.process.workspace(), root.text, root.text, Follow::Always)
            .with_max_depth(listing.depth);
        let (mut found, mut cap) = (Vec::new(), Cap::new(LISTED_ENTRIES, LISTED_ENTRIES));
        while let Some(entry) = walk.advance().unwrap_or_else(|limit| {
            self.exceed(limit);
            None
        }) {
            if entry.depth == 0 {
                continue;
            }
            let denies = |need| self.process.denies_entry(entry.path, need);
            let matters = || {
                entry.path != entry.walked
                    || [Permission::Read, Permission::Write].into_iter().any(denies)
            };
            if listing.keeps(&entry) && cap.keeps(matters) {
                let text =
                    if as_names { self.keep(entry.relative) } else { self.keep(&entry.spelled()) };
                let path = root.with(text).as_listed();
                found.push(if as_names {
                    Value::Text(path)
                } else {
                    self.item(path, Some(entry.is_directory()))
                });
            }
            if !listing.enters(&entry) {
                walk.skip_directory();
            }
        }
        found.extend(cap.gap.map(|gap| match gap {
            UNKNOWN if as_names => Value::Text(unknown),
            UNKNOWN => self.item(unknown, None),
            obscured => Value::text(obscured),
        }));
        self.allowance += found.len() * STEPS_PER_ITEM;
        // PowerShell gives them in an order of its own.
        if found.len() > 1 {
            found.push(Value::UNORDERED);
        }
        Value::output(self.arena, &found)
    }

    fn listing(&self, root: Arg<'a>, depth: usize) -> Listing<'a> {
        Listing {
            root: root.with(self.full_path(root.text)),
            depth,
            selection: Selection::default(),
            leaf: None,
            directories: None,
            sees_hidden: true,
            only_hidden: false,
            follows_links: false,
            is_windows: self.is_windows,
        }
    }

    /// `GetFiles` and its like, whose further arguments are a pattern and a search option.
    pub(in super::super) fn directory_entries(
        &mut self,
        root: Arg<'a>,
        method: &str,
        rest: &[Value<'a>],
    ) -> Value<'a> {
        let is_flat = rest.get(1).is_none_or(|option| {
            option.known_text().is_some_and(|name| name.eq_ignore_ascii_case("TopDirectoryOnly"))
        });
        let listing = Listing {
            leaf: rest.first().and_then(|pattern| pattern.known_text()).map(name_pattern),
            directories: (!method.contains("system")).then_some(method.contains("directories")),
            follows_links: true,
            ..self.listing(root, if is_flat { 1 } else { usize::MAX })
        };
        self.walk(listing, false)
    }

    fn enter(&mut self, call: &Call<'a>, default: Value<'a>) {
        let here = Value::text(self.process.cwd());
        let target = match call.value("Path").map(Value::known_text) {
            None => default,
            Some(Some("-" | "+")) => self.stored((SESSION, PREVIOUS), |_| here),
            _ => {
                let directories = self.files(call, "Path");
                self.list(directories.into_iter().map(Value::Text))
            }
        };
        let mut possible = Vec::new();
        for directory in self.paths(target) {
            self.touch(directory, Operation::Enter);
            possible.push(Value::text(self.full_path(directory.text)));
            possible.extend(
                (kind_of(self.process, directory.text) != Some(Kind::Directory)).then_some(here),
            );
        }
        possible.extend(possible.is_empty().then_some(here));
        self.store.set((SESSION, PREVIOUS), here);
        self.store.set((SESSION, LOCATION), self.any_of(possible));
    }
}

pub fn child_items<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    if let Some(items) = session.environment_items(call.get("Path")) {
        return if call.is_on("Name") { session.property(items, "name") } else { items };
    }
    let depth = match call.value("Depth").map(|depth| usize::try_from(depth.number()?).ok()) {
        Some(Some(depth)) => depth.saturating_add(1),
        None if !call.has("Recurse") => 1,
        _ => usize::MAX,
    };
    let template = Listing {
        selection: Selection::of(session, call),
        directories: call
            .is_on("Directory")
            .then_some(true)
            .or(call.is_on("File").then_some(false)),
        sees_hidden: call.has("Force") || call.has("Hidden") || call.has("Attributes"),
        only_hidden: call.is_on("Hidden"),
        follows_links: call.has("FollowSymlink"),
        ..session.listing(Arg::default(), depth)
    };
    let as_names = call.is_on("Name");
    let mut found = Vec::new();
    for path in session.paths(call.value("Path").unwrap_or(Value::text("."))) {
        let kind = kind_of(session.process, path.text);
        let (parent, name) = (path.with(path::parent(path.text)), path::file_name(path.text));
        let is_wildcard = kind.is_none() && pattern::has_wildcard(path.text, false);
        let mut list = |session: &mut Session<'a, '_>, root: Arg<'a>, leaf| {
            let root = root.with(session.full_path(root.text));
            found.push(session.walk(Listing { root, leaf, ..template.clone() }, as_names));
        };
        if kind == Some(Kind::Directory) || gap_in(path.text).is_some() {
            list(session, path, None);
            continue;
        }
        // With -Recurse, the last name is looked for at every depth.
        if is_wildcard || depth > 1 {
            for directory in
                session.selected(Value::Text(parent), &Selection::default(), template.sees_hidden)
            {
                list(session, directory, Some(name_pattern(name)));
            }
        }
        if is_wildcard && depth > 1 && name != "*" {
            for directory in session.expanded(Value::Text(path)) {
                if kind_of(session.process, directory.text) == Some(Kind::Directory) {
                    list(session, directory, None);
                }
            }
        }
        if !is_wildcard {
            found.push(if as_names { Value::Text(path.with(name)) } else { session.item_at(path) });
        }
    }
    Value::output(session.arena, &found)
}

pub fn items<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    if let Some(items) = session.environment_items(call.get("Path")) {
        return items;
    }
    if let Some(value) = session.drive_value(call.get("Path")) {
        return session.table([("value", value)]);
    }
    let items =
        Vec::from_iter(session.files(call, "Path").into_iter().map(|file| session.item_at(file)));
    let output = Value::output(session.arena, &items);
    if call.get("Path").is_single() { output } else { session.some_of(output) }
}

pub fn set_location<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    session.enter(call, Value::text("~"));
    Value::NOTHING
}

/// The stack is a list of its top and the rest.
pub fn push_location<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let stack = [Value::text(session.process.cwd()), session.store.get((SESSION, STACK))];
    session.store.set((SESSION, STACK), session.list(stack));
    session.enter(call, Value::NOTHING);
    Value::NOTHING
}

pub fn pop_location<'a>(session: &mut Session<'a, '_>, _: &Call<'a>) -> Value<'a> {
    let stacks = session.store.get((SESSION, STACK));
    let stacks = stacks.alternatives();
    session.branch(stacks.len(), |session, index| {
        match stacks[index] {
            Value::List(&[top, rest]) => {
                session.store.set((SESSION, LOCATION), top);
                session.store.set((SESSION, STACK), rest);
            }
            // Too many stacks have been joined to tell their order.
            merged @ Value::List(_) => {
                let places =
                    session.leaves(merged).into_iter().filter(|one| matches!(one, Value::Text(_)));
                session.store.admit(
                    session.arena,
                    places.map(|place| ((SESSION, LOCATION), place)).collect(),
                );
            }
            _ => {}
        }
        Value::NOTHING
    })
}

pub fn location<'a>(session: &mut Session<'a, '_>, _: &Call<'a>) -> Value<'a> {
    session.variable("pwd")
}

pub fn new_drive<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let root = session
        .each_file(call.get("Root"), |session, root| Value::text(session.full_path(root.text)));
    for name in session.texts(call.get("Name")) {
        session.store.set(session.definition("drive", name.text), root);
    }
    Value::unknown()
}

pub fn join_path<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let children =
        [call.get("ChildPath"), call.get("AdditionalChildPath"), session.list(call.rest.clone())];
    let children = session.items(session.list(children));
    session.map_items(call.get("Path"), |session, parent| {
        session.join_path(&[&[parent], &*children].concat(), false)
    })
}

pub fn split_path<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let parts = ["Leaf", "LeafBase", "Extension", "Qualifier", "NoQualifier", "IsAbsolute"];
    let part = parts.into_iter().find(|part| call.has(part)).unwrap_or("Parent").to_lowercase();
    session.map_items(call.get("Path"), |session, whole| {
        session
            .path_part(session.text_of(whole), &part)
            .unwrap_or_else(|| session.any_of([whole, Value::unknown()]))
    })
}
