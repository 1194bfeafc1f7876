//! The `apply_patch` format, read so that every file that Cline or Codex would touch is found.

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Add,
    Update,
    Delete,
}

/// One file's part of a patch. Names are untrimmed, since the two hosts trim differently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section<'t> {
    pub verb: Verb,
    pub name: &'t str,
    pub move_to: Option<&'t str>,
    /// The lines that it adds, without their `+`.
    pub added: Vec<&'t str>,
}

/// The sections of `patch`, in order.
pub fn sections(patch: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section<'_>> = Vec::new();
    for line in between_markers(patch).lines() {
        let update = sections.last_mut().filter(|section| section.verb == Verb::Update);
        // Codex takes an indented header, except in an update, where a space starts context.
        if update.is_some() && line.starts_with(' ') {
            continue;
        }
        let marker = line.trim_start_matches(is_space_to_either).strip_prefix("*** ");
        match marker.and_then(|marker| marker.split_once(": ")) {
            Some(("Move to", name)) => {
                if let Some(update) = update {
                    update.move_to.get_or_insert(name);
                }
            }
            Some((header, name)) => {
                let verb = match header {
                    "Add File" => Verb::Add,
                    "Update File" => Verb::Update,
                    "Delete File" => Verb::Delete,
                    _ => continue,
                };
                sections.push(Section { verb, name, move_to: None, added: Vec::new() });
            }
            None => {
                if let Some(section) = sections.last_mut() {
                    section.added.extend(line.strip_prefix('+'));
                }
            }
        }
    }
    sections
}

/// A header's name as Cline takes it, by JavaScript's `trim`.
pub fn cline_name(name: &str) -> &str {
    name.trim_matches(|c| is_space_to_either(c) && c != '\u{85}')
}

/// A header's name as Codex takes it.
pub fn codex_name(name: &str) -> &str {
    name.trim_end()
}

fn is_space_to_either(c: char) -> bool {
    c.is_whitespace() || c == '\u{FEFF}'
}

/// Drops a wrapper, such as a here-document's, that both hosts would ignore or refuse.
fn between_markers(patch: &str) -> &str {
    let starts_a_line = |marker| patch.lines().any(|line| line.starts_with(marker));
    if !starts_a_line(BEGIN) || !starts_a_line(END) {
        return patch;
    }
    let inner = patch.find(BEGIN).zip(patch.rfind(END)).and_then(|(begin, end)| {
        let line_start = patch[..begin].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = patch[end..].find('\n').map_or(patch.len(), |newline| end + newline);
        patch.get(line_start..line_end)
    });
    inner.unwrap_or(patch)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(patch: &str) -> Vec<&str> {
        sections(patch).iter().map(|section| section.name).collect()
    }

    #[test]
    fn an_indented_header_counts_except_as_context() {
        assert_eq!(names("  *** Add File: a\n+x\n  *** Delete File: b\n"), ["a", "b"]);
        assert_eq!(names("*** Update File: a\n@@\n *** Delete File: b\n"), ["a"]);
        assert_eq!(names("*** Add File: a\n+*** Delete File: b\n"), ["a"]);
    }

    #[test]
    fn text_outside_the_markers_is_dropped() {
        let patch = "*** Delete File: a\n*** Begin Patch\n*** Delete File: b\n*** End Patch\n";
        assert_eq!(names(&format!("{patch}*** Delete File: c")), ["b"]);
        assert_eq!(names(&format!("{patch}*** Delete File: c\n*** End Patch")), ["b", "c"]);
    }

    #[test]
    fn the_hosts_trim_differently() {
        assert_eq!(cline_name("\u{FEFF} a\u{85}\u{A0}"), "a\u{85}");
        assert_eq!(codex_name(" a\u{FEFF}\u{85}"), " a\u{FEFF}");
    }
}
