//! Telling a UTF-16 file to which a shell has appended UTF-8.
//!
//! Such bytes decode without error, mostly as Chinese, so the rule in them would be lost unseen.

/// The offset at which UTF-8 text starts in a file that has a UTF-16 byte-order mark.
pub fn utf8_in_utf16(bytes: &[u8]) -> Option<usize> {
    let newline: &[u8] = match bytes {
        [0xff, 0xfe, ..] => b"\n\0",
        [0xfe, 0xff, ..] => b"\0\n",
        _ => return None,
    };
    // In UTF-16 each ASCII character has a zero byte, and UTF-8 text has none.
    let units: Vec<_> = bytes[2..].chunks(2).collect();
    let mut start = 2;
    for run in units.chunk_by(|one, next| one.contains(&0) == next.contains(&0)) {
        let run = run.concat();
        let starts_line = start == 2 || bytes[..start].ends_with(newline);
        let ends_file = start + run.len() == bytes.len();
        let is_appended = str::from_utf8(&run).is_ok_and(|text| {
            (starts_line || ends_file) && is_lines(text)
                || starts_line && ends_file && is_name(text)
        });
        if is_appended || run.len() % 2 == 1 {
            return Some(start);
        }
        start += run.len();
    }
    None
}

fn is_lines(text: &str) -> bool {
    // Every second byte of Gurmukhi is a line feed.
    text.contains('\n')
        && text.lines().any(|line| line.len() > 2)
        && !text.contains(|c: char| c.is_control() && !matches!(c, '\t' | '\r' | '\n'))
}

fn is_name(text: &str) -> bool {
    text.len() > 2 && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-*/".contains(c))
}
