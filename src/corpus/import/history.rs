//! The history files of bash and zsh.

use std::io;
use std::time::SystemTime;

use super::{Entry, Found, Lines, from_epoch};
use crate::corpus::{Case, Place};
use crate::model::call::Dialect;
use crate::model::path;

/// zsh writes this byte before one that it uses internally, and flips that byte's bit 5.
const META: u8 = 0x83;

/// An entry whose last line may be still to come.
struct Draft {
    place: Place,
    time: Option<SystemTime>,
    text: Vec<u8>,
}

impl Draft {
    fn finish(self, shell: Dialect, found: Found<'_>) {
        // A crash can leave a run of NUL bytes in the file.
        let text = path::decode_bytes(&self.text).replace('\0', "");
        if text.trim().is_empty() {
            return;
        }
        let mut case = Case::of_command(text.trim_matches('\n'));
        case.id = Some(self.place.to_string().into());
        case.kind = if shell == Dialect::Zsh { "zsh" } else { "bash" }.to_owned();
        case.shell = Some(shell).filter(|&shell| shell != Dialect::Bash);
        found(Ok(Entry { case, time: self.time, call_id: None }));
    }
}

/// As in bash itself, an entry spans lines only if a `#1700000000` line opens it.
pub(super) fn read_bash(lines: impl Lines, found: Found<'_>) -> io::Result<()> {
    let mut open: Option<Draft> = None;
    for line in lines {
        let (place, text) = line?;
        // Fewer digits are a comment, such as `#1` in a here-document.
        let stamp = text.strip_prefix(b"#").filter(|digits| digits.len() >= 9).and_then(number);
        match (stamp, &mut open) {
            (Some(seconds), _) => {
                let next = Draft { place, time: from_epoch(seconds), text: Vec::new() };
                open.replace(next).into_iter().for_each(|done| done.finish(Dialect::Bash, found));
            }
            (None, Some(draft)) => draft.text.extend(text.into_iter().chain(*b"\n")),
            (None, None) => Draft { place, time: None, text }.finish(Dialect::Bash, found),
        }
    }
    open.into_iter().for_each(|last| last.finish(Dialect::Bash, found));
    Ok(())
}

/// zsh writes a backslash before each newline inside an entry.
pub(super) fn read_zsh(lines: impl Lines, found: Found<'_>) -> io::Result<()> {
    let mut open: Option<Draft> = None;
    for line in lines {
        let (place, line) = line?;
        let (mut draft, text) = match (open.take(), zsh_header(&line)) {
            (Some(draft), _) => (draft, &line[..]),
            (None, Some((time, text))) => (Draft { place, time, text: Vec::new() }, text),
            // `\:` keeps a command from looking like a header.
            (None, None) => (
                Draft { place, time: None, text: Vec::new() },
                &line[usize::from(line.starts_with(b"\\:"))..],
            ),
        };
        draft.text.extend(unmetafy(text));
        if draft.text.pop_if(|last| *last == b'\\').is_some() {
            draft.text.push(b'\n');
            open = Some(draft);
            continue;
        }
        // One space is added to an entry that really ends with a backslash.
        if draft.text.trim_ascii_end().ends_with(b"\\") {
            draft.text.pop_if(|last| *last == b' ');
        }
        draft.finish(Dialect::Zsh, found);
    }
    open.into_iter().for_each(|last| last.finish(Dialect::Zsh, found));
    Ok(())
}

/// Splits `: START:SECONDS;COMMAND`, the form that `EXTENDED_HISTORY` gives.
pub(super) fn zsh_header(line: &[u8]) -> Option<(Option<SystemTime>, &[u8])> {
    let mut fields = line.strip_prefix(b": ")?.splitn(2, |&byte| byte == b';');
    let mut times = fields.next()?.split(|&byte| byte == b':').map(number);
    let (start, _elapsed) = (times.next()??, times.next()??);
    Some((from_epoch(start), fields.next()?))
}

fn number(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok()?.trim().parse().ok()
}

fn unmetafy(text: &[u8]) -> impl Iterator<Item = u8> {
    let mut bytes = text.iter().copied();
    std::iter::from_fn(move || match bytes.next()? {
        META => bytes.next().map(|byte| byte ^ 0x20),
        byte => Some(byte),
    })
}
