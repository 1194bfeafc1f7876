//! Which of the files that hosts load a call has a part in, and what they hold before and after it.

use std::collections::BTreeSet;

use super::Loads;
use crate::follow::source;
use crate::model::call::{Action, Edit, LoadedFile, ToolCall};
use crate::model::path;
use crate::model::span::Span;
use crate::model::value::is_known;
use crate::programs::patch::envelope;
use crate::workspace::{Kind, NewEntry, Workspace, glob};

/// The extensions of the files that instructions commonly import.
const PROSE: &[&str] = &["md", "mdx", "markdown", "txt", "rst"];

fn is_prose(file: &str) -> bool {
    file.rsplit('.').next().is_some_and(|extension| PROSE.contains(&extension))
}

fn says(call: &ToolCall, words: &str) -> bool {
    call.edits.iter().any(|edit| edit.new.contains(words) || edit.old.contains(words))
        || call.steps.iter().any(|step| match &step.action {
            Action::Shell { script: text, .. } | Action::Patch(text) => text.contains(words),
            Action::Spawn(argv) => argv.iter().any(|word| word.contains(words)),
            _ => false,
        })
}

impl<'a> Loads<'a, '_> {
    /// The files of `table` that the call writes, and those that may import one that it writes.
    /// An ordinary call has none, and the disk is not asked.
    pub(super) fn affected(&mut self, call: &ToolCall, table: &[LoadedFile]) -> BTreeSet<String> {
        if !self.workspace.has_changes() {
            return BTreeSet::new();
        }
        let (has_mention, has_dotted_mention) = (says(call, "@"), says(call, "@."));
        // A call may change a whole tree. Only a path with the first name of a pattern can match it.
        let mut firsts: Vec<_> =
            table.iter().filter_map(|row| row.pattern.split('/').next()).collect();
        firsts.dedup();
        let is_first = |name: &str| firsts.iter().any(|first| first.eq_ignore_ascii_case(name));
        let has_first = |directory: &str| directory.split('/').any(is_first);
        let mut changed = self.workspace.changed_where(has_first, |name| {
            has_dotted_mention || has_mention && is_prose(name) || is_first(name)
        });
        let mut importers = BTreeSet::new();
        let mut may_be_imported = |file: &str| {
            importers.extend(path::ancestors(file).skip(1).map(str::to_owned));
        };
        (changed.iter())
            .filter(|file| has_dotted_mention || has_mention && is_prose(file))
            .filter(|file| !file.starts_with("/dev/"))
            .for_each(|file| may_be_imported(file));
        if self.workspace.has_new_links() {
            let may_matter = |name: &str, made: &NewEntry| {
                matches!(made, NewEntry::Link(_)) || is_prose(name) || is_first(name)
            };
            for (entry, made) in self.workspace.made_where(has_first, may_matter) {
                if matches!(made, NewEntry::File | NewEntry::Directory) {
                    continue;
                }
                if matches!(made, NewEntry::Link(_)) || is_prose(&entry) {
                    may_be_imported(&entry);
                }
                let is_hosts = |name| {
                    table.iter().any(|row| row.pattern.split_once('/').is_some_and(|p| p.0 == name))
                };
                if entry.split('/').any(is_hosts) {
                    changed.extend(self.files_matching(self.workspace, &entry, "**/*"));
                }
                changed.push(entry);
            }
        }
        changed.retain(|file| table.iter().any(|row| row.matches(file)));
        for directory in &importers {
            for row in table.iter().filter(|row| row.imports()) {
                changed.extend(self.files_matching(self.workspace, directory, row.pattern));
            }
        }
        changed.into_iter().filter(|file| is_known(file)).collect()
    }

    /// The absolute paths of the files that match a glob from `directory`.
    pub(super) fn files_matching(
        &mut self,
        view: &Workspace,
        directory: &str,
        glob: &str,
    ) -> Vec<String> {
        let options = glob::Options { dotglob: true, globstar: true, ..glob::Options::default() };
        let found = glob::expand(view, directory, glob, options)
            .map_err(|limit| self.process.exceed(limit));
        let paths = found.unwrap_or_default().matches.into_iter();
        (paths.map(|found| path::normalize(&path::join(directory, &found)).into_owned()))
            .filter(|file| view.kind(file) == Some(Kind::File))
            .collect()
    }

    /// What a file held before the call, if it may be read.
    pub(super) fn text_before(&mut self, disk: &Workspace, file: &str) -> Option<String> {
        disk.read_text(file, &mut |file| source::may_read(self.process, file)).ok()
    }

    /// Each text that a file may hold after the call.
    pub(super) fn texts_after(&mut self, call: &ToolCall, file: &str) -> Vec<String> {
        let resolved = self.workspace.resolve(file, true).path.into_owned();
        let mut texts = Vec::new();
        let edits = if let Some((source, edits)) = self.patched(call, &resolved) {
            texts.extend(self.text_before(self.workspace, &source));
            edits
        } else {
            // A copy holds what the call wrote to its source, and what it wrote to the copy.
            for source in BTreeSet::from([self.workspace.original(&resolved), resolved.clone()]) {
                let content = self.process.contents(self.word_for(&source));
                let pieces = content.map(|content| content.pieces).unwrap_or_default();
                texts.extend(pieces.iter().map(|&piece| piece.to_owned()));
            }
            if self.workspace.is_changed(&resolved) { call.edits.clone() } else { Vec::new() }
        };
        let mut unplaced = Vec::new();
        for Edit { old, new } in &edits {
            let mut is_placed = false;
            for text in texts.iter_mut().filter(|_| !old.is_empty()) {
                let count = text.matches(old.as_str()).count();
                if self.process.is_finished()
                    || !self.process.can_hold(text.len() + count * new.len())
                {
                    return Vec::new();
                }
                is_placed |= count > 0;
                *text = text.replace(old.as_str(), new);
            }
            // Some hosts match loosely, so an edit that does not fit may still be made.
            if !is_placed {
                unplaced.push(new.clone());
                if old.is_empty() && texts.is_empty() {
                    texts.append(&mut unplaced);
                }
            }
        }
        texts.append(&mut unplaced);
        texts
    }

    /// The call's commands, if they change `file` and `texts` is not all that they leave in it.
    pub(super) fn unfollowed_writers<'c>(
        &self,
        call: &'c ToolCall,
        file: &str,
        texts: &[String],
    ) -> impl Iterator<Item = &'c str> + use<'c> {
        let resolved = self.word_for(&self.workspace.resolve(file, true).path).text;
        let is_followed = !self.workspace.is_changed(resolved)
            || texts.iter().all(|text| is_known(text))
                && (self.process.has_written(resolved) || self.workspace.is_new(resolved));
        call.steps.iter().filter(move |_| !is_followed).filter_map(|step| match &step.action {
            Action::Shell { script, .. } => Some(script.as_str()),
            _ => None,
        })
    }

    /// What a host's patch tool does to the file at `resolved`: the file that it starts from,
    /// which is another if it moves one there, and its edits.
    fn patched(&self, call: &ToolCall, resolved: &str) -> Option<(String, Vec<Edit>)> {
        let mut found = None;
        for step in &call.steps {
            let Action::Patch(patch) = &step.action else { continue };
            let locate = |name| {
                let written = path::join(&step.cwd, &path::from_native(envelope::cline_name(name)));
                self.workspace.resolve(&written, true).path.into_owned()
            };
            for section in envelope::sections(patch) {
                if locate(section.move_to.unwrap_or(section.name)) == resolved {
                    let body = &patch[Span::locate(section.name, patch)?.range().end..];
                    let (_, edits) = found.get_or_insert((locate(section.name), Vec::new()));
                    edits.extend(hunks(body));
                }
            }
        }
        found
    }
}

/// The edits in the section of a patch that `body` starts with, after its header's name.
fn hunks(body: &str) -> Vec<Edit> {
    let mut edits = vec![Edit::default()];
    let lines = body.lines().skip(1).filter(|line| !line.starts_with("*** Move to"));
    for line in lines.take_while(|line| !line.starts_with("*** ")) {
        if line.starts_with("@@") {
            edits.push(Edit::default());
        } else if let Some(Edit { old, new }) = edits.last_mut() {
            let text = [line.strip_prefix([' ', '+', '-']).unwrap_or(line), "\n"];
            old.extend(text.into_iter().filter(|_| !line.starts_with('+')));
            new.extend(text.into_iter().filter(|_| !line.starts_with('-')));
        }
    }
    edits
}
