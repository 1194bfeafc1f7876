//! `%NAME%`, `!NAME!`, a batch file's `%1` and a loop's `%f`.

use crate::model::secret_gap::changed;
use rustc_hash::FxHashMap;

use crate::follow::Process;
use crate::follow::text::{split_extension, split_name, window};
use crate::languages::windows::own_path;
use crate::model::value::{Arg, OBSCURED, UNKNOWN, is_known};

/// How many readings of one command are followed.
const READINGS: usize = 64;

#[derive(Clone, Default)]
pub struct Variables<'a> {
    /// Possible values by upper-case name, as they were when the line began.
    settled: FxHashMap<String, Vec<&'a str>>,
    /// What the line has set, and whether it surely has. Only `!NAME!` and `call` see these.
    pending: FxHashMap<String, (Vec<&'a str>, bool)>,
    /// Arguments and loop variables, innermost last.
    pub letters: Vec<(char, Arg<'a>)>,
}

impl<'a> Variables<'a> {
    pub fn set(&mut self, name: &str, value: &'a str, is_certain: bool) {
        let (values, has_certain) = self.pending.entry(name.to_uppercase()).or_default();
        if values.len() == READINGS {
            values[0] = OBSCURED;
        } else if !values.contains(&value) {
            values.push(value);
        }
        *has_certain |= is_certain;
    }

    pub fn end_line(&mut self) {
        for (name, (mut values, is_certain)) in self.pending.drain() {
            let old = self.settled.entry(name).or_default();
            values.extend(old.iter().filter(|_| !is_certain));
            *old = if values.len() > READINGS { vec![OBSCURED] } else { values };
        }
    }

    fn values(&self, process: &mut dyn Process<'a>, written: &str) -> Vec<&'a str> {
        let name = written.to_uppercase();
        let pending = self.pending.get(&name).map(|(values, _)| values);
        let values =
            Vec::from_iter(self.settled.get(&name).into_iter().chain(pending).flatten().copied());
        match () {
            _ if !values.is_empty() => values,
            _ if name == "CD" => vec![process.cwd()],
            _ => vec![process.env(written).or_else(|| process.env(&name)).unwrap_or(UNKNOWN)],
        }
    }

    /// Each way in which `text` may come out.
    pub fn expand(&self, process: &mut dyn Process<'a>, text: &'a str) -> Vec<Arg<'a>> {
        let (mut readings, mut listed, mut rest) = (vec![String::new()], false, text);
        while let Some(at) = rest.find(['%', '!']) {
            let (before, sign, after) = (&rest[..at], &rest[at..=at], &rest[at + 1..]);
            let name = after.split_once(sign).filter(|(name, _)| {
                !name.is_empty() && !name.contains(['"', '\\', '\n']) && !name.starts_with(' ')
            });
            let is_set =
                |name: String| self.settled.contains_key(&name) || self.pending.contains_key(&name);
            let letter = self.letter(process, after.strip_prefix('%').unwrap_or(after));
            let letter = letter.filter(|_| sign == "%");
            let values: Vec<String>;
            (values, rest) = match (name, letter) {
                (Some((reference, after)), _)
                    if letter.is_none() && sign == "%"
                        || is_set(
                            reference.split(':').next().unwrap_or_default().to_uppercase(),
                        ) =>
                {
                    let (name, edit) = reference.split_once(':').unwrap_or((reference, ""));
                    let values = self.values(process, name).into_iter();
                    (values.map(|value| edited(value, edit)).collect(), after)
                }
                (_, Some((value, after))) => {
                    listed |= value.listed;
                    (vec![value.text.to_owned()], after)
                }
                _ => (vec![sign.to_owned()], after),
            };
            let bytes = readings.iter().chain(&values).map(String::len).max().unwrap_or(0);
            if readings.len() * values.len() > READINGS || bytes > LINE_BYTES {
                return vec![Arg { text: OBSCURED, ..Arg::default() }];
            }
            readings = readings
                .iter()
                .flat_map(|start| values.iter().map(move |value| [start, before, value].concat()))
                .collect();
        }
        let keep = |start: &String| &*process.arena().alloc_str(&[start, rest].concat());
        readings.iter().map(|start| Arg { text: keep(start), listed, ..Arg::default() }).collect()
    }

    /// The value of `f` or `~nxf` at the start of `text`, and what follows.
    fn letter(&self, process: &dyn Process<'a>, text: &'a str) -> Option<(Arg<'a>, &'a str)> {
        let find = |c: char| self.letters.iter().rfind(|(letter, _)| *letter == c).map(|one| one.1);
        let Some(text) = text.strip_prefix('~') else {
            let c = text.chars().next()?;
            return Some((find(c)?, &text[c.len_utf8()..]));
        };
        let modifiers = text.len() - text.trim_start_matches(|c| "fdpnxs".contains(c)).len();
        let (at, value) = (0..=modifiers)
            .rev()
            .find_map(|at| Some((at, find(text[at..].chars().next().filter(char::is_ascii)?)?)))?;
        let bare = value.text.trim_matches('"');
        let whole = process.absolute(own_path(process, bare));
        let (directory, name) = split_name(whole);
        let (stem, extension) = split_extension(name);
        let parts = [('p', directory), ('n', stem), ('x', extension)];
        let chosen = parts.iter().filter(|(c, _)| text[..at].contains(*c)).map(|part| part.1);
        let result = match &text[..at] {
            "" => bare,
            "f" | "s" | "fs" => whole,
            _ => process.arena().alloc_str(&String::from_iter(chosen)),
        };
        Some((value.with(result), &text[at + 1..]))
    }
}

/// `cmd` refuses a line of more than 8,191 characters.
pub const LINE_BYTES: usize = 4 * 8191;

/// `value` after `~start,length` or `old=new`.
fn edited(value: &str, edit: &str) -> String {
    let slice = |range: &str| {
        let chars = Vec::from_iter(value.chars());
        let (start, length) = range.split_once(',').unwrap_or((range, "8191"));
        let start = start.parse::<i64>().ok()?.max(-(chars.len() as i64));
        Some(String::from_iter(&chars[window(chars.len(), start, Some(length.parse().ok()?))]))
    };
    let replace = || {
        let (old, new) = edit.split_once('=').filter(|(old, new)| {
            !old.is_empty() && !old.starts_with('*') && value.len() * new.len() < 64 * LINE_BYTES
        })?;
        let (folded, mut result, mut done) = (value.to_ascii_lowercase(), String::new(), 0);
        for (at, found) in folded.match_indices(&old.to_ascii_lowercase()) {
            result.extend([&value[done..at], new]);
            done = at + found.len();
        }
        Some(result + &value[done..])
    };
    match edit.strip_prefix('~') {
        _ if edit.is_empty() => Some(value.to_owned()),
        _ if !is_known(value) => Some(changed(value).into_owned()),
        Some(range) => slice(range),
        None => replace(),
    }
    .unwrap_or(OBSCURED.to_owned())
}
