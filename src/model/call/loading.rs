//! The ways in which a host reads files of its own accord, with no call to its hook.

/// One way in which a text makes a host read a file or run a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `@path` outside Markdown's code spans and fences, from the file's own directory. The
    /// imported file may import others.
    Import,
    /// The same, where only backticks mark code.
    BacktickImport,
    /// `@path` anywhere, from the project.
    Mention,
    /// `` !`command` ``, or a fence that opens with `` ```! ``.
    Command,
    /// `@{path}` and `!{command}` in a TOML file's `prompt`.
    Injection,
    /// `{file:path}`, from the file's own directory.
    Substitution,
    /// The paths and globs under any of these keys, at any depth of a JSON or TOML file.
    Setting(&'static [&'static str]),
}

/// Files that a host loads, and how they make it load more.
#[derive(Clone, Copy, Debug)]
pub struct LoadedFile {
    /// The end of a path. One `**/*` may stand for any text.
    pub pattern: &'static str,
    /// Empty if the text is taken as it is. The file may still be a link.
    pub syntaxes: &'static [Syntax],
}

impl LoadedFile {
    /// Whether the file at an absolute path is one of these. Case is ignored, as some file
    /// systems ignore it.
    pub fn matches(&self, path: &str) -> bool {
        let ends_with = |path: &[u8], end: &str| {
            path.len() > end.len()
                && path[path.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
        };
        let ends_with_names = |path: &[u8], names: &str| {
            ends_with(path, names) && path[path.len() - names.len() - 1] == b'/'
        };
        let bytes = path.as_bytes();
        match self.pattern.find('*').map(|star| self.pattern.split_at(star)) {
            None => ends_with_names(bytes, self.pattern),
            Some((directory, rest)) => {
                ends_with(bytes, &rest["**/*".len()..])
                    && memchr::memchr_iter(b'/', bytes)
                        .any(|slash| ends_with_names(&bytes[..=slash], directory))
            }
        }
    }

    /// Whether its text can import other files.
    pub fn imports(&self) -> bool {
        self.syntaxes.iter().any(|syntax| matches!(syntax, Syntax::Import | Syntax::BacktickImport))
    }
}
