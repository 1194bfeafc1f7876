//! Tilde expansion.

use super::{Interpreter, Piece, Quoting, Readings};
use crate::languages::shell::analysis::simple::is_name;
use crate::languages::shell::analysis::variable::Value;
use crate::model::path;

impl<'a> Interpreter<'a> {
    /// Appends unquoted text, expanding each tilde that is in a place where one counts.
    pub(super) fn read_literal(
        &mut self,
        readings: &mut Readings<'a>,
        text: &'a str,
        quoting: Quoting,
        (is_first, is_last): (bool, bool),
    ) {
        let piece =
            |text| Piece { splits: quoting == Quoting::Nested, globs: true, ..Piece::quoted(text) };

        let name_end = text.find('=').filter(|&end| is_first && is_name(&text[..end]));
        let is_assignment = quoting == Quoting::Assignment || name_end.is_some();
        let mut done = 0;
        for (tilde, _) in text.match_indices('~') {
            let counts = match tilde.checked_sub(1) {
                None => is_first,
                Some(before) => {
                    is_assignment && text.as_bytes()[before] == b':' || Some(before) == name_end
                }
            };
            if !counts || tilde < done {
                continue;
            }
            let end = text[tilde..]
                .find(|c| c == '/' || c == ':' && is_assignment)
                .map(|length| tilde + length);
            let Some(end) = end.or(is_last.then_some(text.len())) else { break };
            if let Some(directory) = self.tilde(&text[tilde + 1..end]) {
                readings.push(piece(&text[done..tilde]));
                self.append_value(readings, directory, Piece::quoted(""));
                done = end;
            }
        }
        readings.push(piece(&text[done..]));
    }

    fn tilde(&mut self, name: &'a str) -> Option<Value<'a>> {
        let home = self.value_of("HOME");
        match name {
            "" => Some(home),
            "+" | "0" | "+0" => Some(self.value_of("PWD")),
            "-" => Some(self.value_of("OLDPWD")),
            _ if name.parse::<i32>().is_ok() => {
                Some(Value::any_of(self.arena, &self.state.stack.concat(), false))
            }
            _ if !name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) => None,
            _ if self.value_of("USER").known() == Some(name) => Some(home),
            "root" => Some(self.one("/root")),
            // Another user's home is taken to lie beside this one's.
            _ => Some(home.map(self.arena, |home| {
                let parent =
                    Some(path::parent(home)).filter(|parent| parent.len() > 1).unwrap_or("/home");
                self.concat(&[parent, "/", name])
            })),
        }
    }
}
