//! The `.agentignore` that Azure's `azd` writes, which lists what not to deploy.

use super::super::line::{self, Line};
use super::super::root::Root;
use super::{Remark, RemarkKind};

const HEADING: &str = "# Files excluded from agent code deployment packaging";

pub(super) fn is_from_azd(text: &str) -> bool {
    line::lines(text).any(|line| line.starts_with(HEADING))
}

/// The line that gives such a list away, and its number. A `!relax` line shows that the list has
/// been made fit to be a policy too.
pub(super) fn heading(text: &str) -> Option<(&str, usize)> {
    let found = line::lines(text).zip(1..).find(|(line, _)| line.starts_with(HEADING))?;
    line::lines(text).all(|line| !matches!(Line::parse(line), Line::Relax(_))).then_some(found)
}

pub(super) fn remark(root: &Root) -> Option<Remark> {
    let source = root.rules.sources.first()?;
    let (text, line) = heading(&source.text)?;
    let message = "azd wrote this file to list what it does not deploy, so as a policy it stops \
        ordinary work; `shellfence init` adds `!relax` lines for all but the secrets, and azd \
        packages the same files as before";
    let (file, text) = (source.name.clone(), text.to_owned());
    Some(Remark { file, line, text, kind: RemarkKind::PackagingList, message: message.to_owned() })
}
