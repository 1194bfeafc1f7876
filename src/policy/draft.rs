//! One policy by itself, for `init` to weigh before it is in force.

use super::bulk::{self, Bulk};
use super::fold::fold;
use super::line::{Line, Mark, Permissions};
use super::reading::Place;
use super::rules::{Entry, Rules, Source};
use super::{POLICY_NAMES, PolicyError};
use crate::model::access::Permission;
use crate::model::dotenv::TEMPLATE_ENDINGS;
use crate::model::path;

pub struct Draft(pub(super) Rules);

impl Draft {
    /// The policy file called `name` in `root`.
    pub fn read(name: &str, root: &str) -> Result<Self, PolicyError> {
        Rules::load(Source::read(name, path::join(root, name))?, Place { root, home: None })
            .map(Self)
    }

    /// `text` as the `.agentignore` of `root`.
    pub fn parse(text: &str, root: &str, home: Option<&str>) -> Result<Self, PolicyError> {
        let name = POLICY_NAMES[0];
        let source = Source { name: name.into(), path: path::join(root, name), text: text.into() };
        Rules::load(source, Place { root, home }).map(Self)
    }

    pub fn denies_reading(&self, relative: &str, is_directory: bool) -> bool {
        self.0.denial(&fold(relative), Permission::Read, is_directory).is_some()
    }

    /// The `!` lines for the env templates that a wildcard such as `.env*` takes in by the way.
    pub fn template_lifts(&self) -> Vec<String> {
        let is_taken_in = |pattern: &String| {
            let denial = self.0.denial(&pattern.replace('*', "local"), Permission::Read, false);
            denial.map(|entry| self.0.pattern(entry).body).is_some_and(|body| {
                body.contains("env") && !TEMPLATE_ENDINGS.iter().any(|end| body.ends_with(end))
            })
        };
        (TEMPLATE_ENDINGS.iter())
            .flat_map(|ending| [format!(".env.{ending}"), format!(".env.*.{ending}")])
            .filter(is_taken_in)
            .map(|pattern| format!("!{pattern}"))
            .collect()
    }

    /// Whether it has a `!usable` line.
    pub fn makes_anything_usable(&self) -> bool {
        self.0.marked.iter().any(|&(mark, _)| mark == Mark::Usable)
    }

    /// The pattern of each line that only saves tokens, with those of the dependency trees it names.
    pub fn bulk_lines(&self, root: &str) -> Vec<(&str, Vec<String>)> {
        let rules = &self.0;
        let of_line = |readings: &[Entry]| {
            let Line::Deny(written, permissions) = Line::parse(rules.line(readings[0].position))
            else {
                return None;
            };
            let mut trees = Vec::new();
            // The line's own reading comes first, and means nothing if there is a second.
            for entry in &readings[usize::from(readings.len() > 1)..] {
                let pattern = rules.pattern(entry);
                if bulk::of_pattern(pattern, root)? == Bulk::Dependencies {
                    let anchor = if pattern.shape.anchored { "/" } else { "" };
                    trees.push(format!("{anchor}{}/", bulk::named_part(pattern)));
                }
            }
            (permissions == Permissions::all()).then_some((written, trees))
        };
        rules
            .entries
            .chunk_by(|one, next| one.position == next.position)
            .filter_map(of_line)
            .collect()
    }
}
