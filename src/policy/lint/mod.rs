//! Lines of a policy that do not do what they seem to.

mod draft;
mod nested;
mod packaging;
mod shadow;

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use self::shadow::Shadows;
use super::fold::fold;
use super::line::{self, Line, Mark, Permissions};
use super::pattern::{Pattern, is_plain};
use super::reading::{Place, second_readings};
use super::root::{Role, Root};
use super::{POLICY_NAMES, Policies, bulk, glob};
use crate::model::access::Permission;
use crate::model::path;
use crate::model::value::UNKNOWN;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RemarkKind {
    /// The line cannot match what it seems to name.
    NoEffect,
    /// Only a second reading protects what the line means, and other tools do not make one.
    SecondReading,
    /// Another line undoes it.
    Shadowed,
    /// Another line already does all that it does.
    Redundant,
    /// It will stop builds, installs or clean-ups.
    BlocksToolchain,
    /// The file is `azd`'s list of what not to deploy.
    PackagingList,
}

impl fmt::Display for RemarkKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Something to fix in one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Remark {
    pub file: String,
    pub line: usize,
    /// The line as written.
    pub text: String,
    pub kind: RemarkKind,
    pub message: String,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: `{}`: {}", self.file, self.line, self.text, self.message)
    }
}

type Fault = (RemarkKind, String);

/// At most one remark for each line of each policy in force.
pub fn lint(policies: &Policies) -> Vec<Remark> {
    let home = policies.environment.home();
    let mut remarks = Vec::new();
    for root in &policies.roots.of_site {
        match packaging::remark(root) {
            Some(remark) => remarks.push(remark),
            None => Linter::new(policies, root, home.as_deref()).run(&mut remarks),
        }
        remarks.extend(inactive_policies(root));
        // The tree of an outer root may be a whole home directory.
        let is_inner =
            |other: &str| path::relative_to(other, &root.path).is_some_and(|it| !it.is_empty());
        if root.role == Role::Workspace && !policies.roots().any(is_inner) {
            remarks.extend(nested::unread_policies(root));
        }
    }
    remarks
}

struct Linter<'r> {
    policies: &'r Policies,
    root: &'r Root,
    place: Place<'r>,
    shadows: Shadows<'r>,
    /// The first entry of each line, by source and line number.
    entries: FxHashMap<(usize, usize), usize>,
    /// The patterns of deny lines, as written.
    denied: FxHashSet<&'r str>,
}

impl<'r> Linter<'r> {
    fn new(policies: &'r Policies, root: &'r Root, home: Option<&'r str>) -> Self {
        let rules = &root.rules;
        let mut entries = FxHashMap::default();
        let mut denied = FxHashSet::default();
        for (at, entry) in rules.entries.iter().enumerate() {
            let position = entry.position;
            entries.entry((position.source.into(), position.line as usize)).or_insert(at);
            if let Line::Deny(pattern, _) = Line::parse(rules.line(position)) {
                denied.insert(pattern);
            }
        }
        let place = Place { root: &root.path, home };
        Self { policies, root, place, shadows: Shadows::new(rules), entries, denied }
    }

    fn run(&self, remarks: &mut Vec<Remark>) {
        let mut done = FxHashSet::default();
        let sources = self.root.rules.sources.iter().enumerate();
        for (index, source) in sources.filter(|(_, source)| done.insert(&source.path)) {
            for (text, line) in line::lines(&source.text).zip(1..) {
                let entry = self.entries.get(&(index, line)).copied();
                // An included file is another tool's too, where a spare line does no harm.
                let matters = |(kind, _): &Fault| index == 0 || *kind != RemarkKind::Redundant;
                if let Some((kind, message)) = self.fault(Line::parse(text), entry).filter(matters)
                {
                    let (file, text) = (source.name.clone(), text.to_owned());
                    remarks.push(Remark { file, line, text, kind, message });
                }
            }
        }
    }

    fn fault(&self, line: Line<'_>, entry: Option<usize>) -> Option<Fault> {
        let no_effect = |message: String| (RemarkKind::NoEffect, message);
        match line {
            Line::Mark(Mark::Usable, pattern) => (self.why_unusable(pattern))
                .map(|cause| no_effect(format!("makes nothing usable: {cause}"))),
            Line::Blank | Line::Include(_) | Line::Mark(..) => None,
            Line::Lift("usable", _) if !self.denied.contains("usable") => {
                Some(no_effect("makes nothing usable: a pattern must follow".into()))
            }
            Line::Relax(pattern) => (!self.denied.contains(pattern))
                .then(|| no_effect("relaxes nothing: no deny line has just this pattern".into())),
            Line::Deny(pattern, permissions) => (self.slip(pattern, permissions))
                .map(|(slip, meant)| {
                    let message = format!(
                        "{slip}; shellfence also reads it as {meant}, but other tools do not"
                    );
                    (RemarkKind::SecondReading, message)
                })
                .or_else(|| Some(no_effect(format!("protects nothing: {}", self.flaw(pattern)?))))
                .or_else(|| self.toolchain(entry?))
                .or_else(|| self.shadows.fault(entry?)),
            Line::Lift(pattern, permissions) => (self.slip(pattern, permissions))
                .map(|(slip, _)| slip)
                .or_else(|| self.flaw(pattern))
                .or_else(|| built_in(pattern, permissions))
                .map(|cause| no_effect(format!("lifts nothing: {cause}")))
                .or_else(|| self.shadows.fault(entry?)),
        }
    }

    fn why_unusable(&self, written: &str) -> Option<String> {
        if line::split_attributes(written).0 != written {
            return Some("the directive takes no attributes".to_owned());
        }
        let slip = self.slip(written, Permissions::all()).map(|(slip, _)| slip);
        if let Some(cause) = slip.or_else(|| self.flaw(written)) {
            return Some(cause.to_owned());
        }
        let Pattern { body, shape } = Pattern::new(written);
        let name = body.replace('*', UNKNOWN) + if shape.directory_only { "/x" } else { "" };
        let example = path::join(&self.root.path, &name);
        let example = fold(&example);
        self.policies.roots.of_site.iter().find_map(|other| {
            let (rules, relative) = (&other.rules, other.relative(&example)?);
            let rule = rules.evidence(rules.denial(relative, Permission::Read, false)?);
            (!std::ptr::eq(other, self.root) && !rules.is_usable(relative, Permission::Read))
                .then(|| format!("another policy denies it ({rule}), and needs the same line"))
        })
    }

    /// What is wrong with a line that has second readings, and those readings as lines.
    fn slip(&self, pattern: &str, permissions: Permissions) -> Option<(&'static str, String)> {
        let readings = second_readings(pattern, permissions, is_plain(pattern), self.place);
        let lines = readings.iter().map(|it| format!("`{}{}`", it.pattern, it.permissions));
        Some((readings.first()?.slip, lines.collect::<Vec<_>>().join(" and ")))
    }

    /// Why a pattern cannot match what it seems to name.
    fn flaw(&self, written: &str) -> Option<&'static str> {
        let Pattern { body, shape } = Pattern::new(written);
        let in_root = |name: &str| path::to_os(&path::join(&self.root.path, name)).into_owned();
        let top = body.split('/').next().unwrap_or_default();
        let is_absolute = written.starts_with('/')
            && body.contains('/')
            && !in_root(top).exists()
            && (path::to_os(written).exists()
                || self.place.home.is_some_and(|home| written.starts_with(home)));
        let braces = body.split_once('{').and_then(|(_, rest)| rest.split_once('}'));
        let is_list = body.contains(' ')
            && !body.contains(r"\ ")
            && !in_root(body).exists()
            && body.split_whitespace().all(|word| word.contains(['.', '/', '*']));
        Some(if body.is_empty() || body == "." {
            "the root itself cannot be matched, but `*` matches all that is in it"
        } else if is_absolute || matches!(top, ".." | "~" | "$HOME") {
            "a pattern cannot leave its root, but your own policy can name files in your home"
        } else if glob::respell(body).is_none() {
            "it has an unclosed `[` or ends in a backslash"
        } else if braces.is_some_and(|(inside, _)| inside.contains(',')) {
            "braces are literal, so each alternative needs a line of its own"
        } else if body.starts_with('^') || (body.ends_with('$') && body.contains(['.', '\\'])) {
            "patterns are globs, not regular expressions"
        } else if is_list {
            "each pattern needs a line of its own"
        } else if shape.directory_only && in_root(body).is_file() {
            "a final `/` matches only a directory, and this is a file"
        } else {
            return None;
        })
    }

    fn toolchain(&self, at: usize) -> Option<Fault> {
        let entry = &self.root.rules.entries[at];
        let pattern = self.root.rules.pattern(entry);
        let harm = if entry.permissions != Permissions::all() {
            return None;
        } else if bulk::named_part(pattern) == ".git" {
            "stops every `grep -r` in the root, and `.git` is read-only anyway"
        } else {
            bulk::of_pattern(pattern, &self.root.path)?;
            "stops the commands that build, run or remove these files"
        };
        let Line::Deny(written, _) = Line::parse(self.root.rules.line(entry.position)) else {
            return None;
        };
        // `init` relaxes a `.clineignore` only while that is the policy.
        let [.., clineignore] = POLICY_NAMES;
        let advice = match &*self.root.rules.sources[0].name {
            name if name == clineignore => "run `shellfence init`".to_owned(),
            name => format!("add `!relax {written}` at the end of {name}"),
        };
        let message = format!("{harm}; to only hide them from searches, {advice}");
        Some((RemarkKind::BlocksToolchain, message))
    }
}

fn built_in(pattern: &str, permissions: Permissions) -> Option<&'static str> {
    let named = bulk::named_part(Pattern::new(pattern));
    let is_built_in = POLICY_NAMES.contains(&named) || named == ".git";
    (is_built_in && permissions.contains(Permissions::WRITE))
        .then_some("a built-in rule cannot be lifted")
}

/// Policy files in the root that an earlier name switches off.
fn inactive_policies(root: &Root) -> impl Iterator<Item = Remark> {
    let active = root.rules.sources.first().filter(|_| root.role == Role::Workspace);
    POLICY_NAMES.into_iter().filter_map(move |name| {
        let (active, file) = (active?, path::join(&root.path, name));
        let text = super::load::read_text(&file).ok()?;
        if root.rules.sources.iter().any(|source| source.path == file || source.text == text) {
            return None;
        }
        let (text, line) =
            line::lines(&text).zip(1..).find(|(text, _)| Line::parse(text) != Line::Blank)?;
        let message = format!(
            "this file is not read, since {} exists; add `!include {name}` there",
            active.name
        );
        let (file, text) = (name.to_owned(), text.to_owned());
        Some(Remark { file, line, text, kind: RemarkKind::NoEffect, message })
    })
}
