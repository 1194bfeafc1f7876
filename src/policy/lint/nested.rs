//! Policies in subdirectories, which are not read.

use rustc_hash::FxHashSet;

use super::super::line::{self, Line};
use super::super::load::read_text;
use super::super::root::Root;
use super::{Remark, RemarkKind};
use crate::model::path;
use crate::policy::{POLICY_NAMES, exact_pattern, walk};

/// A remark for each policy below `root` that denies something which `root`'s does not say.
pub(super) fn unread_policies(root: &Root) -> Vec<Remark> {
    let Some(active) = root.rules.sources.first() else { return Vec::new() };
    let sources = root.rules.sources.iter();
    let in_force: FxHashSet<_> = sources.flat_map(|source| line::lines(&source.text)).collect();
    let remark = |file: String| {
        let text = read_text(&path::join(&root.path, &file)).ok()?;
        if super::packaging::is_from_azd(&text) {
            return None;
        }
        let directory = path::parent(&file);
        // A linked work tree is a workspace of its own, and the policy there is this one.
        let git = path::join(&path::join(&root.path, directory), ".git");
        if text == active.text && path::to_os(&git).is_file() {
            return None;
        }
        let (mut first, mut missing) = (None, Vec::new());
        for (written, number) in line::lines(&text).zip(1..) {
            let (sign, pattern, permissions) = match Line::parse(written) {
                Line::Deny(pattern, permissions) => ("", pattern, permissions),
                Line::Lift(pattern, permissions) => ("!", pattern, permissions),
                _ => continue,
            };
            let is_anchored = pattern.trim_end_matches('/').contains('/');
            let (top, rest) = (exact_pattern(directory), pattern.trim_start_matches('/'));
            let moved =
                format!("{sign}{top}/{}{rest}{permissions}", if is_anchored { "" } else { "**/" });
            if !in_force.contains(&*moved) && (is_anchored || !in_force.contains(written)) {
                first = first.or(sign.is_empty().then_some((written, number)));
                missing.push(format!("`{moved}`"));
            }
        }
        let (written, line) = first?;
        let message = format!(
            "a policy in a subdirectory is not read, unless the agent starts there; to put it in \
             force, add {} to {}",
            missing.join(", "),
            active.name
        );
        Some(Remark { file, line, text: written.to_owned(), kind: RemarkKind::NoEffect, message })
    };
    let mut remarks = Vec::new();
    walk(&root.path, |found| {
        let is_nested = found.path.rsplit_once('/').is_some_and(|it| POLICY_NAMES.contains(&it.1));
        if is_nested && !found.is_in_dependencies {
            remarks.extend(remark(found.path.to_owned()));
        }
        true
    });
    remarks
}
