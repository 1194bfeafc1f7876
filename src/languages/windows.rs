//! What PowerShell and `cmd` share: Windows' paths, wildcards and command lines.

use bumpalo::Bump;

use crate::follow::Process;
use crate::follow::doubt;
use crate::follow::source::Provenance;
use crate::follow::source::{self, Script};
use crate::follow::text::split_name;
use crate::model::access::Operation;
use crate::model::path::{self, WindowsPath};
use crate::model::pattern::{self, Pattern};
use crate::model::span::Span;
use crate::model::value::{Arg, Content, Partial, Source, is_known};
use crate::programs::{shellfence, table};
use crate::workspace::{Kind, glob};

pub fn kind_of<'a>(process: &dyn Process<'a>, path: &'a str) -> Option<Kind> {
    process.workspace().kind(process.absolute(path))
}

/// The crate's form of a path that may be written for Windows.
pub fn own_path<'a>(process: &dyn Process<'a>, text: &'a str) -> &'a str {
    let has_odd_end = |name: &str| name.ends_with([' ', '.']) && !matches!(name, "." | "..");
    if !cfg!(windows) && !text.contains(['\\', ':']) && !text.split('/').any(has_odd_end) {
        return text;
    }
    // Elsewhere a name can really hold a colon or end in a dot.
    let slashed = process.arena().alloc_str(&text.replace('\\', "/"));
    if !cfg!(windows) && kind_of(process, slashed).is_some() {
        return slashed;
    }
    process.arena().alloc_str(&WindowsPath::parse(text).seen_from(process.cwd()))
}

/// A program's argument, in the crate's form if it is a path. A pattern keeps its backslashes.
pub fn own_argument<'a>(process: &dyn Process<'a>, text: &'a str) -> &'a str {
    let value = text.find('=').filter(|_| text.starts_with('-')).map_or(0, |equals| equals + 1);
    let (option, written) = text.split_at(value);
    let own = own_path(process, written);
    if own == written || written.contains(['\n', '"', '|', '^']) || is_pair(written) {
        return text;
    }
    let is_path = match written.split_once('\\') {
        Some((first, _)) => {
            WindowsPath::parse(written).is_qualified()
                || !is_known(first)
                || !first.is_empty() && kind_of(process, own_path(process, first)).is_some()
        }
        // `HEAD:file` and `host:file` are not streams.
        None if written.contains(':') && !written.contains("::$") => {
            WindowsPath::parse(written).is_qualified()
        }
        None => kind_of(process, own) == Some(Kind::File),
    };
    if is_path { process.arena().alloc_str(&[option, own].concat()) } else { text }
}

/// Whether a colon joins two things, as in a URL or a container's mount, and starts no stream.
fn is_pair(text: &str) -> bool {
    text.contains("://") || text.get(2..).is_some_and(|rest| rest.contains(":/"))
}

/// `argv` with each leading drive in the crate's form, or else `scp` would take it for a host.
pub fn with_own_drives<'a>(process: &dyn Process<'a>, argv: &'a [Arg<'a>]) -> &'a [Arg<'a>] {
    let own = |arg: &Arg<'a>| {
        let (drive, rest) = arg.text.split_once(':')?;
        let is_letter = matches!(drive.as_bytes(), [letter] if letter.is_ascii_alphabetic());
        if !is_letter || !rest.starts_with(['/', '\\']) {
            return None;
        }
        let own = ["/", &drive.to_ascii_lowercase(), &rest.replace('\\', "/")].concat();
        // `s:/a:/b:` is for sed, unless there is an `S:\a`.
        let top = Vec::from_iter(own.split(['/', ':']).take(3)).join("/");
        process
            .workspace()
            .kind(&top)
            .map(|_| Arg { text: process.arena().alloc_str(&own), ..*arg })
    };
    if !cfg!(windows) || !argv.iter().any(|arg| own(arg).is_some()) {
        return argv;
    }
    process.arena().alloc_slice_fill_iter(argv.iter().map(|arg| own(arg).unwrap_or(*arg)))
}

/// A pattern for names, which ignores case. An unknown part of it matches anything.
pub fn name_pattern(wildcard: &str) -> Pattern {
    let options = pattern::Options { ignore_case: true, ..pattern::Options::default() };
    Pattern::new(&Partial(&as_pattern(wildcard)).to_glob(), options)
}

/// A wildcard in the syntax of [`pattern`].
pub fn as_pattern(wildcard: &str) -> String {
    if wildcard == "*.*" {
        return "*".to_owned();
    }
    wildcard.replace('\\', r"\\").replace('`', "\\").replace("[!", r"[\!").replace("[^", r"[\^")
}

/// What a wildcard in the crate's form matches. The directory that it names is listed.
pub fn expand<'a>(process: &mut dyn Process<'a>, wildcard: Arg<'a>, dotglob: bool) -> Vec<Arg<'a>> {
    let (directory, name) = split_name(wildcard.text);
    let pattern = as_pattern(directory) + &as_pattern(name);
    let options = glob::Options { dotglob, nocaseglob: true, ..glob::Options::default() };
    let arena = process.arena();
    match glob::expand(process.workspace(), process.cwd(), &pattern, options) {
        Ok(found) => {
            process.touch(wildcard.with(arena.alloc_str(&found.named_directory)), Operation::List);
            let keep = |name: &String| wildcard.with(arena.alloc_str(name)).as_listed();
            found.matches.iter().map(keep).collect()
        }
        Err(limit) => {
            process.exceed(limit);
            Vec::new()
        }
    }
}

/// `name` below `directory`.
pub fn below<'a>(arena: &'a Bump, directory: Arg<'a>, name: &str) -> Arg<'a> {
    directory.with(arena.alloc_str(&path::join(directory.text, name)))
}

/// Gives `file` another `name` in its own directory.
pub fn rename<'a>(process: &mut dyn Process<'a>, file: Arg<'a>, name: Arg<'a>) {
    let target = below(process.arena(), name.with(path::parent(file.text)), name.text);
    act_like(process, "mv -T", &[file, target]);
}

/// `words` with a space between each two, and no quotes.
pub fn spaced<'a>(arena: &'a Bump, words: &[Arg<'a>]) -> &'a str {
    arena.alloc_str(&Vec::from_iter(words.iter().map(|word| word.text)).join(" "))
}

/// Models a POSIX program that does to `paths` what the command at hand does.
pub fn act_like<'a>(process: &mut dyn Process<'a>, command: &'static str, paths: &[Arg<'a>]) {
    let at = Arg { listed: false, ..paths[0] };
    let words = command.split(' ').chain(["--"]).map(|word| at.with(word));
    let argv = process.arena().alloc_slice_copy(&Vec::from_iter(words.chain(paths.to_vec())));
    table::run(process, argv[0].text, argv);
}

/// Starts a program as Windows does: a batch file by `cmd`, and one in any directory by its name.
pub fn start<'a>(process: &mut dyn Process<'a>, argv: &[Arg<'a>]) {
    let name = path::file_name(argv[0].text).to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_there = || kind_of(process, argv[0].text).is_some();
    // The guard's own commands get their leave by which file is started.
    let needs_path = stem == shellfence::NAME && argv[0].text.contains('/');
    if matches!(extension, "exe" | "com" | "cmd" | "bat")
        && table::knows(stem)
        && !needs_path
        && (extension == "exe" || !is_there())
    {
        if argv[0].text.contains('/') {
            process.touch(argv[0], Operation::Run);
        }
        process.spawn(&[&[argv[0].with(process.arena().alloc_str(stem))], &argv[1..]].concat());
    } else if matches!(extension, "cmd" | "bat") && is_there() {
        process.spawn(&[&[argv[0].with("cmd"), argv[0].with("/c")], argv].concat());
    } else {
        process.spawn(argv);
    }
}

/// Loads a script. One that is known only in pieces may also be all of them in a row.
pub fn load_script<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) -> Option<Script<'a>> {
    let (arena, script) = (process.arena(), source::load(process, file)?);
    let mut texts = script.texts.to_vec();
    texts.extend((texts.len() > 1).then(|| &*arena.alloc_str(&script.texts.concat())));
    Some(Script { texts: arena.alloc_slice_copy(&texts), ..script })
}

/// What `children` print. In a script from disk, the guess that a program gives a name back is no
/// definite access, and is left out.
pub fn capture<'a>(
    process: &mut dyn Process<'a>,
    provenance: Provenance,
    children: &mut dyn FnMut(&mut dyn Process<'a>),
) -> Content<'a> {
    let mut output = process.capture(children);
    if !provenance.counts_possible_accesses() && !output.exact && output.source == Source::Outside {
        output.pieces.retain(|piece| !doubt::may_come_back(process, piece.trim_end()));
    }
    output
}

/// The arguments that a Windows program makes of its command line.
pub fn split_command_line<'a>(arena: &'a Bump, line: &str) -> Vec<&'a str> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    let mut backslashes = 0;
    for c in line.chars() {
        if c.is_whitespace() && !is_quoted {
            words.extend(word.take().map(|word| &*arena.alloc_str(&word)));
        } else if c == '"' {
            let word = word.get_or_insert_default();
            word.truncate(word.len() - usize::div_ceil(backslashes, 2));
            if backslashes % 2 == 1 { word.push(c) } else { is_quoted = !is_quoted }
        } else {
            word.get_or_insert_default().push(c);
        }
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
    }
    words.extend(word.map(|word| &*arena.alloc_str(&word)));
    words
}

/// Where `part` of `script` is in the call's text, if the script stands there as it is.
pub fn place(script: Arg<'_>, part: &str) -> Option<Span> {
    let start = script.span.range().start;
    let inside = Span::locate(part, script.text)?.range();
    (script.span.range().len() == script.text.len())
        .then(|| Span::new(start + inside.start, start + inside.end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backslashes_count_only_before_a_quote() {
        let arena = Bump::new();
        let words = split_command_line(&arena, r#" a\b  "c d"e "" f\"g "h\\" i"#);
        assert_eq!(words, [r"a\b", "c de", "", "f\"g", r"h\", "i"]);
    }
}
