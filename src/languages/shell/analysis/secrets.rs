//! Noticing the secrets that reach the terminal or a file.
//!
//! Output is computed for this only once the call has met a secret, and only where one may be in it.

use super::interpreter::Interpreter;
use super::state::Options;
use super::stream::{Rewrite, Stream};
use super::variable::Variable;
use crate::follow::source::{PIPES, is_stream};
use crate::follow::text::is_among;
use crate::follow::{Process, secret};
use crate::model::access::Operation;
use crate::model::secret_gap::{changed, holds_secret, secrets_in};
use crate::model::value::{Arg, Content, Source, join};

/// Programs that pass lines or words on as they are, so that a masker still finds a secret.
const VERBATIM: &str = "echo printf print cat tee grep egrep fgrep rg sort uniq head tail tac \
                        less more nl column paste most pv ts sponge";
/// Programs whose output is made from their input. Any other is only handed a secret.
const FILTERS: &str = "sed awk gawk mawk perl jq yq cut tr rev fold fmt pr expand unexpand shuf \
                       base64 base32 basenc xxd od hexdump hd strings iconv dd diff comm join bat \
                       gzip bzip2 xz zstd uuencode uudecode gunzip zcat lz4 brotli lzma compress \
                       batcat pygmentize highlight lolcat cowsay figlet toilet qrencode rot13 caesar \
                       morse col colrm tsort ptx recode uconv dos2unix unix2dos m4 pandoc sd choose \
                       gojq jaq jless fx gron mlr dasel xmllint sdiff colordiff delta hexyl base58 jwt";
/// Programs that are filters only with one of these words. `openssl dgst`, say, is none.
const FILTERING_WORDS: [(&str, &str); 5] = [
    ("openssl", "base64 enc asn1parse pkey rsa ec pkcs8"),
    ("gpg", "--enarmor --dearmor --store"),
    ("git", "stripspace column"),
    ("cmp", "-l -b --verbose --print-bytes"),
    ("logger", "-s --stderr"),
];
/// Programs whose output is made from their arguments.
const REPEATERS: &str = "echo printf print expr yes basename dirname stat figlet cowsay";
/// Programs that write their input to files which they name themselves.
const SPLITTERS: &str = "split csplit zip";
/// Programs, besides the filters, whose paths can only be local. Others may take a URL there.
const FILE_TOOLS: &str = "ls cp mv rm ln install mkdir rmdir touch chmod chown chgrp file wc \
                          du df find tree readlink realpath truncate unlink shred cmp tar unzip \
                          md5sum sha1sum sha256sum sha512sum shasum Get-Content Set-Content Out-File \
                          Get-Item Get-ChildItem New-Item Copy-Item Move-Item Remove-Item";

/// Where output goes when nothing in the call consumes it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sink {
    Terminal,
    /// As after `exec > file`.
    File,
    Nowhere,
}

impl<'a> Interpreter<'a> {
    /// An inherited variable, with a gap for what is secret in it.
    pub fn inherited_text(&self, name: &str) -> Option<&'a str> {
        Some(self.secrets.inherit(self.arena, name, &self.environment.get(name)?))
    }

    fn file_may_hold_secret(&self, path: &'a str) -> bool {
        is_stream(path) || secret::loaded_text(self, path).is_some()
    }

    /// Whether a program with these arguments and the current input could print a secret.
    pub fn is_given_secret(&self, args: &[Arg<'a>]) -> bool {
        let gives = |arg: &Arg<'a>| {
            holds_secret(arg.text) || self.file_may_hold_secret(self.absolute(arg.text))
        };
        !self.secrets.is_empty()
            && (args.iter().any(gives) || self.may_hold_secret(self.descriptor(0)))
    }

    fn may_hold_secret(&self, stream: Stream<'a>) -> bool {
        let mut pending = vec![stream];
        while let Some(stream) = pending.pop() {
            match stream {
                Stream::Text { pieces, .. } if pieces.iter().any(|it| holds_secret(it)) => {
                    return true;
                }
                Stream::Files { paths, .. }
                    if paths.iter().any(|path| self.file_may_hold_secret(path)) =>
                {
                    return true;
                }
                Stream::Deferred(index) | Stream::Rewritten(&Rewrite { run: index, .. })
                    if self.deferred[index].is_given_secret =>
                {
                    return true;
                }
                Stream::Sequence(parts) | Stream::Either(parts) => pending.extend(parts),
                Stream::Shared(input) => pending.push(*input),
                _ => {}
            }
        }
        false
    }

    /// Reports the secrets in `stream`.
    pub fn let_out(&mut self, stream: Stream<'a>, sink: Sink) {
        if self.secrets.is_empty() || self.muted || sink == Sink::Nowhere {
            return;
        }
        if self.may_hold_secret(stream) {
            let report = if sink == Sink::File { secret::saved } else { secret::shown };
            self.force(stream).pieces.iter().for_each(|piece| report(self, piece));
        }
    }

    /// Reports the secrets in what is written to the absolute `path`.
    pub fn let_out_to(&mut self, stream: Stream<'a>, path: &str) {
        let sink = match path {
            "/dev/null" => Sink::Nowhere,
            "/dev/stdout" | "/dev/stderr" | "/dev/tty" | "/dev/fd/1" | "/dev/fd/2" => {
                Sink::Terminal
            }
            _ if path.starts_with(PIPES) => Sink::Nowhere,
            _ => Sink::File,
        };
        self.let_out(stream, sink);
    }

    /// Reports the secrets that get out by an operation on `path`: those in the name itself, and
    /// those that a filter takes from its input to a file.
    pub fn notice_secrets_at(&mut self, path: Arg<'a>, operation: Operation) {
        if self.secrets.is_empty() || operation == Operation::Mention {
            return;
        }
        let is_any = |lists: &[&str]| lists.iter().any(|list| is_among(self.program, list));
        let is_splitter = is_any(&[SPLITTERS]);
        let passes_input_on = is_splitter || is_any(&[VERBATIM, FILTERS]);
        let is_local = passes_input_on
            || is_any(&[FILE_TOOLS])
            || self.program.is_empty()
            || matches!(operation, Operation::Enter | Operation::Run);
        if is_local && holds_secret(path.text) && !path.text.contains("://") {
            // A new file shows its name in the next listing.
            let creates = matches!(operation, Operation::Write | Operation::MakeDirectory);
            if creates || !matches!(self.descriptor(2), Stream::Null) {
                secret::quoted_in_error(self, path.text);
            }
        }
        let (file, input) = (self.absolute(path.text), self.descriptor(0));
        match operation {
            // Shared input is meant for the loop around the program.
            Operation::Write if passes_input_on && !matches!(input, Stream::Shared(_)) => {
                self.let_out_to(input, file);
            }
            Operation::Read if is_splitter && is_stream(file) => {
                self.let_out(self.file_now(file), Sink::File);
            }
            _ => {}
        }
    }

    /// What a program that was given a secret prints, if its model says that it prints `content`.
    pub fn passed_on(&self, program: &str, content: Content<'a>) -> Content<'a> {
        if is_among(program, VERBATIM) {
            return content;
        }
        content.map(|piece| self.keep(changed(piece)))
    }

    /// Adds the secrets that a program whose output is not understood may print.
    pub fn add_secrets_given(&mut self, program: &str, args: &[Arg<'a>], output: &mut Content<'a>) {
        let mut given = Vec::new();
        let has_word = |words| args.iter().any(|arg| is_among(arg.text, words));
        let is_filter = is_among(program, FILTERS)
            || is_among(program, VERBATIM)
            || FILTERING_WORDS.iter().any(|&(name, words)| name == program && has_word(words));
        if is_among(program, REPEATERS) {
            given.extend(args.iter().map(|arg| arg.text));
        }
        if is_filter {
            given.extend(self.stdin().pieces);
            for &arg in args {
                if self.file_may_hold_secret(self.absolute(arg.text)) {
                    given.extend(self.contents(arg).into_iter().flat_map(|file| file.pieces));
                } else if matches!(program, "sed" | "awk" | "jq") {
                    given.push(arg.text);
                }
            }
        }
        // `grep -o` is the one way in which a search is not understood.
        let is_whole = is_among(program, VERBATIM) && !is_among(program, "grep egrep rg");
        let gaps: String = given.into_iter().flat_map(secrets_in).map(|it| it.to_char()).collect();
        if !gaps.is_empty() {
            let gaps = if is_whole { gaps.as_str().into() } else { changed(&gaps) };
            output.pieces.push(join(self.arena, &[&gaps]));
            output.exact = false;
        }
    }

    /// `set -x` prints the words of each command, and each value that is assigned.
    pub fn trace(&mut self, texts: impl IntoIterator<Item = &'a str>) {
        if self.has_option(Options::XTRACE) && !matches!(self.descriptor(2), Stream::Null) {
            texts.into_iter().for_each(|text| secret::shown(self, text));
        }
    }

    /// Prints variables as `set` and `declare -p` do: `names`, or else all. Nothing is printed
    /// unless a secret is among them.
    pub fn list_variables(&mut self, prefix: &str, names: &[&'a str], only_exported: bool) {
        let mut all = if names.is_empty() { self.env_names() } else { names.to_vec() };
        all.retain(|name| !only_exported || self.env(name).is_some());
        let quote = if prefix.is_empty() { "" } else { "\"" };
        let mut lines = String::new();
        for name in all {
            for text in self.lookup(name).texts() {
                lines.extend([prefix, name, "=", quote, text, quote, "\n"]);
            }
        }
        if holds_secret(&lines) {
            self.emit(Stream::of_text(self.arena.alloc_str(&lines), Source::Outside, self.arena));
        }
    }

    /// Makes `/proc/self/environ` and its like hold the environment, if a secret is in that.
    pub fn notice_environ(&mut self, file: &'a str) {
        if file.starts_with("/proc/") && file.ends_with("/environ") {
            let text = self.arena.alloc_str(&secret::environment(self).replace('\n', "\0"));
            if holds_secret(text) {
                self.secrets.stand_in(self, file, text);
            }
        }
    }
}

impl<'a> Variable<'a> {
    /// Every text that any element may have.
    pub fn texts(self) -> impl Iterator<Item = &'a str> {
        self.elements.iter().flat_map(|value| value.texts).copied()
    }
}
