//! Pathname expansion.

use std::rc::Rc;

use super::listing::Listing;
use super::{Kind, Workspace};
use crate::model::limits::{self, Limit};
use crate::model::path;
use crate::model::pattern::{self, Pattern};

/// The kernel opens no longer path.
const PATH_MAX: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub dotglob: bool,
    pub globstar: bool,
    pub extglob: bool,
    pub nocaseglob: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expansion {
    /// Sorted, and spelled as the shell would: relative if the pattern is.
    pub matches: Vec<String>,
    /// The directory that the pattern names before its first wildcard, unescaped: `secrets/` for
    /// `secrets/*`. Empty if that is the working directory.
    pub named_directory: String,
}

/// Expands a pattern in the syntax of [`crate::model::pattern`] from the absolute directory `cwd`.
pub fn expand(
    workspace: &Workspace,
    cwd: &str,
    pattern: &str,
    options: Options,
) -> Result<Expansion, Limit> {
    let (named_directory, components) = components(pattern, options)?;
    let mut walk =
        Walk { workspace, cwd, options, path: named_directory.clone(), matches: vec![], bytes: 0 };
    let mut result = walk.visit(&components, 0);
    let found = walk.matches.len();
    workspace.with_replaced_links(|| {
        result = result.and_then(|()| walk.visit(&components, 0));
        result.is_ok()
    });
    result?;
    let mut matches = walk.matches;
    matches.sort_unstable();
    if matches.len() > found {
        matches.dedup();
    }
    Ok(Expansion { matches, named_directory })
}

/// What stands between two slashes. A trailing slash leaves an empty `Name` after it.
enum Component {
    Name(String),
    Wildcard(Pattern),
    /// `**`, with `globstar`.
    Recursive,
}

/// The directory before the first wildcard, and the components after it.
fn components(pattern: &str, options: Options) -> Result<(String, Vec<Component>), Limit> {
    let Options { extglob, nocaseglob: ignore_case, .. } = options;
    let mut directory = String::new();
    let mut components = Vec::new();
    let mut rest = Some(pattern);
    // Each component after this many would make the path too long.
    while let Some(text) = rest.filter(|_| components.len() < PATH_MAX) {
        let name;
        (name, rest) = split_first(text, extglob);
        if name == "**" && options.globstar {
            if !matches!(components.last(), Some(Component::Recursive)) {
                components.push(Component::Recursive);
            }
        } else if pattern::has_wildcard(name, extglob) {
            let options = pattern::Options { ignore_case, extglob, stop_at_slash: false };
            components.push(Component::Wildcard(Pattern::for_names(name, options)?));
        } else if components.is_empty() && rest.is_some() {
            directory.extend([&pattern::unescape(name), "/"]);
        } else if !name.is_empty() || rest.is_none() {
            components.push(Component::Name(pattern::unescape(name)));
        }
    }
    Ok((directory, components))
}

/// Splits at the first slash that is not within an extglob group.
fn split_first(pattern: &str, extglob: bool) -> (&str, Option<&str>) {
    let bytes = pattern.as_bytes();
    let mut open_groups = 0;
    let mut index = 0;
    while index < bytes.len() {
        match bytes[index..] {
            [b'/', ..] if open_groups == 0 => {
                return (&pattern[..index], Some(&pattern[index + 1..]));
            }
            [b'\\', b'/', ..] if open_groups == 0 => {
                return (&pattern[..index], Some(&pattern[index + 2..]));
            }
            [b'\\', ..] => index += 1,
            [b'?' | b'*' | b'+' | b'@' | b'!', b'(', ..] if extglob && open_groups == 0 => {
                open_groups = 1;
                index += 1;
            }
            [b'(', ..] if open_groups > 0 => open_groups += 1,
            [b')', ..] if open_groups > 0 => open_groups -= 1,
            _ => {}
        }
        index += 1;
    }
    (pattern, None)
}

/// A depth-first search, so that a pattern with too many matches is refused at the first excess.
struct Walk<'w> {
    workspace: &'w Workspace,
    cwd: &'w str,
    options: Options,
    /// The directory being searched, as the shell would spell it: empty, or ending in a slash.
    path: String,
    matches: Vec<String>,
    bytes: usize,
}

impl Walk<'_> {
    fn visit(&mut self, components: &[Component], depth: usize) -> Result<(), Limit> {
        match components {
            [] => Ok(()),
            [Component::Name(name)] => {
                let exists = self.workspace.resolve(&self.absolute(name), false).kind.is_some();
                if exists { self.add(self.spelled(name)) } else { Ok(()) }
            }
            [Component::Name(name), rest @ ..] => self.enter(name, Kind::Link, rest, depth),
            [Component::Wildcard(_), ..] => self.select(&self.children(), components, depth),
            [Component::Recursive, rest @ ..] => {
                if rest.is_empty() && self.workspace.is_directory(&self.absolute("")) {
                    // bash keeps the slash only on the directory that the pattern names.
                    self.add(self.path[..self.path.len() - usize::from(depth > 0)].to_owned())?;
                }
                let enters_links = !self.path.is_empty()
                    || matches!(rest, [Component::Name(name)] if name.is_empty());
                self.descend(rest, enters_links, depth)
            }
        }
    }

    /// Visits `components` in a directory whose `children` have been read.
    fn select(
        &mut self,
        children: &Listing,
        components: &[Component],
        depth: usize,
    ) -> Result<(), Limit> {
        let [Component::Wildcard(pattern), rest @ ..] = components else {
            return self.visit(components, depth);
        };
        let matches =
            if self.options.dotglob { Pattern::matches } else { Pattern::matches_visible };
        for (name, kind) in children.iter() {
            self.workspace.deadline().check()?;
            match rest {
                _ if !matches(pattern, name) => {}
                [] => self.add(self.spelled(name))?,
                _ => self.enter(name, kind, rest, depth)?,
            }
        }
        Ok(())
    }

    /// `**`: visits `rest` here and in every directory below. Links are never descended, and
    /// a leading `**/` does not even look into them.
    fn descend(
        &mut self,
        rest: &[Component],
        enters_links: bool,
        depth: usize,
    ) -> Result<(), Limit> {
        let children = self.children();
        self.select(&children, rest, depth)?;
        for (name, kind) in children.iter() {
            self.workspace.deadline().check()?;
            if name.starts_with('.') && !self.options.dotglob {
                continue;
            }
            if rest.is_empty() {
                self.add(self.spelled(name))?;
            }
            match kind {
                Kind::Directory => {
                    self.below(name, depth, |walk| walk.descend(rest, enters_links, depth + 1))?
                }
                Kind::Link if enters_links => self.enter(name, kind, rest, depth)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Visits `rest` in `name` if that leads to a directory. `Kind::Link` has it looked up.
    fn enter(
        &mut self,
        name: &str,
        kind: Kind,
        rest: &[Component],
        depth: usize,
    ) -> Result<(), Limit> {
        self.workspace.deadline().check()?;
        if kind == Kind::Directory
            || (kind == Kind::Link && self.workspace.is_directory(&self.absolute(name)))
        {
            self.below(name, depth, |walk| walk.visit(rest, depth + 1))?;
        }
        Ok(())
    }

    fn below(
        &mut self,
        name: &str,
        depth: usize,
        search: impl FnOnce(&mut Self) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let length = self.path.len();
        if length + name.len() < PATH_MAX {
            self.path.extend([name, "/"]);
            limits::with_stack(depth, || search(self))?;
            self.path.truncate(length);
        }
        Ok(())
    }

    fn absolute(&self, name: &str) -> String {
        path::join(self.cwd, &self.path) + name
    }

    fn children(&self) -> Rc<Listing> {
        self.workspace.listing(&self.workspace.resolve(&self.absolute(""), true).path)
    }

    fn spelled(&self, name: &str) -> String {
        [&self.path, name].concat()
    }

    fn add(&mut self, found: String) -> Result<(), Limit> {
        self.bytes += found.len();
        if self.matches.len() == limits::WORDS {
            return Err(Limit::Words);
        }
        if self.bytes > limits::MEMORY_BYTES / 4 {
            return Err(Limit::Memory);
        }
        if !found.is_empty() {
            self.matches.push(found);
        }
        Ok(())
    }
}
