//! Paths as Windows reads them. Plain text work, so it runs and is tested on every system.
//!
//! In the crate's form a drive is a top directory, as in Git Bash: `C:\a` is `/c/a`, and
//! `\\server\share\a` is `/unc/server/share/a`.

use std::fmt;

const SEPARATORS: [char; 2] = ['\\', '/'];

/// Where a path starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Root<'p> {
    /// `a`, and `C:a`: only a process knows a drive's own working directory.
    Relative,
    /// `\a`.
    CurrentDrive,
    /// A lower-case letter.
    Drive(char),
    Server(&'p str),
}

/// A path with every spelling of the same file reduced to one. It displays in the crate's form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WindowsPath<'p> {
    root: Root<'p>,
    /// The last is empty if the path ends in a separator.
    names: Vec<&'p str>,
}

/// The drive of a name that is one letter and `suffix`.
fn drive(name: &str, suffix: &str) -> Option<char> {
    let letter = name.chars().next().filter(char::is_ascii_alphabetic)?;
    (name[1..] == *suffix).then(|| letter.to_ascii_lowercase())
}

/// The file that a name opens: a stream belongs to its file, and final dots and spaces are dropped.
fn opened(name: &str) -> &str {
    let file = name.split(':').next().unwrap_or(name);
    match (file.trim_end_matches(' '), file.trim_end_matches(['.', ' '])) {
        (dots @ ("." | ".."), _) => dots,
        (_, "") => ".",
        (_, trimmed) => trimmed,
    }
}

/// A path in the crate's form with Windows' own start, if it has a drive or a server.
pub(super) fn spelled(path: &str, separator: &str) -> Option<String> {
    let below_root = path.strip_prefix('/')?;
    let (top, rest) = below_root.split_once('/').unwrap_or((below_root, ""));
    let start = match top {
        "unc" => "/".to_owned(),
        _ => format!("{}:", drive(top, "")?.to_ascii_uppercase()),
    };
    Some(format!("{start}/{rest}").replace('/', separator))
}

impl<'p> WindowsPath<'p> {
    pub fn parse(text: &'p str) -> Self {
        let is = |name: &str, word: &str| name.eq_ignore_ascii_case(word);
        let parts: Vec<_> = text.split(SEPARATORS).collect();
        let (mut root, mut rest) = match parts[..] {
            ["", "", "?" | ".", unc, server, ..] if is(unc, "unc") => {
                (Root::Server(server), &parts[5..])
            }
            ["", "", "?" | ".", first, ..] if let Some(letter) = drive(first, ":") => {
                (Root::Drive(letter), &parts[4..])
            }
            ["", "??", first, ..] if let Some(letter) = drive(first, ":") => {
                (Root::Drive(letter), &parts[3..])
            }
            ["", "", server, ..] if !server.is_empty() => (Root::Server(server), &parts[3..]),
            ["", "unc", server, ..] if text.starts_with('/') => (Root::Server(server), &parts[3..]),
            ["", "cygdrive", first, ..] if let Some(letter) = drive(first, "") => {
                (Root::Drive(letter), &parts[3..])
            }
            // Git Bash's `/c/a`, and the `/c:/a` of a file URL.
            ["", first, ..]
                if text.starts_with('/')
                    && let Some(letter) = drive(first, "").or(drive(first, ":")) =>
            {
                (Root::Drive(letter), &parts[2..])
            }
            ["", _, ..] => (Root::CurrentDrive, &parts[1..]),
            [first, _, ..] if let Some(letter) = drive(first, ":") => {
                (Root::Drive(letter), &parts[1..])
            }
            _ if text.get(..2).and_then(|start| drive(start, ":")).is_some() => {
                return Self::new(Root::Relative, text[2..].split(SEPARATORS).collect());
            }
            _ => (Root::Relative, &parts[..]),
        };
        // Each drive is also a share of the machine itself.
        if let (Root::Server(server), [share, below @ ..]) = (root, rest)
            && (is(server, "localhost") || server == "127.0.0.1")
            && let Some(letter) = drive(share, "$")
        {
            (root, rest) = (Root::Drive(letter), below);
        }
        Self::new(root, rest.to_vec())
    }

    fn new(root: Root<'p>, mut names: Vec<&'p str>) -> Self {
        let is_directory = names.len() > 1 && names.last() == Some(&"");
        names.retain(|name| !name.is_empty());
        names.iter_mut().for_each(|name| *name = opened(name));
        names.extend(is_directory.then_some(""));
        Self { root, names }
    }

    /// Whether it names a drive or a server.
    pub fn is_qualified(&self) -> bool {
        matches!(self.root, Root::Drive(_) | Root::Server(_))
    }

    /// The crate's form as seen from `cwd`, which says what `\a` means, and whether drives are
    /// below `/mnt`, as in WSL.
    pub fn seen_from(mut self, cwd: &str) -> String {
        let mut above = cwd.split('/').skip(1);
        match (self.root, above.next(), above.next().and_then(|name| drive(name, ""))) {
            (Root::Drive(_), Some("mnt"), Some(_)) => return format!("/mnt{self}"),
            (Root::CurrentDrive, Some(first), _) if cfg!(windows) => {
                self.root = drive(first, "").map_or(self.root, Root::Drive);
            }
            _ => {}
        }
        self.to_string()
    }

    /// The form that Windows takes.
    #[cfg(any(windows, test))]
    pub fn to_native(&self) -> String {
        let root = match self.root {
            Root::Relative => String::new(),
            Root::CurrentDrive => "\\".to_owned(),
            Root::Drive(letter) => format!("{}:\\", letter.to_ascii_uppercase()),
            Root::Server(server) => format!("\\\\{server}\\"),
        };
        root + &self.names.join("\\")
    }
}

impl fmt::Display for WindowsPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.root {
            Root::Relative => {}
            Root::CurrentDrive => f.write_str("/")?,
            Root::Drive(letter) => write!(f, "/{letter}")?,
            Root::Server(server) => write!(f, "/unc/{server}")?,
        }
        if self.is_qualified() && !self.names.is_empty() {
            f.write_str("/")?;
        }
        f.write_str(&self.names.join("/"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own(text: &str) -> String {
        WindowsPath::parse(text).to_string()
    }

    #[test]
    fn every_spelling_of_a_file_is_one_path() {
        for spelling in [
            r"C:\ws\.env",
            "c:/ws//.env",
            "/c/ws/.env",
            "/C:/ws/.env",
            "/cygdrive/c/ws/.env",
            r"\\?\C:\ws\.env",
            r"\\.\c:\ws\.env",
            r"\??\C:\ws\.env",
            r"\\LOCALHOST\C$\ws\.env",
            r"\\?\UNC\127.0.0.1\c$\ws\.env",
            r"C:\ws.\.env. .",
            r"C:\ws\.env::$DATA",
            r"C:\ws::$INDEX_ALLOCATION\.env:other:$DATA",
        ] {
            assert_eq!(own(spelling), "/c/ws/.env", "{spelling}");
        }
    }

    #[test]
    fn other_roots_stay_apart() {
        assert_eq!([r"D:\", r"\a", r"\c\a", "/"].map(own), ["/d", "/a", "/c/a", "/"]);
        assert_eq!([r"\\box\c$\a", r"\\?\UNC\box\s"].map(own), ["/unc/box/c$/a", "/unc/box/s"]);
        assert_eq!([r"C:a\b", r".\..\a\", r".. \é", ""].map(own), ["a/b", "./../a/", "../é", ""]);
    }

    #[test]
    fn the_native_form_comes_back() {
        for native in [r"C:\", r"C:\a\b", r"\\box\share\a", r"\tmp", r"a\b"] {
            assert_eq!(WindowsPath::parse(&own(native)).to_native(), native);
        }
    }

    #[test]
    fn a_message_has_windows_own_spelling() {
        let shown = |path| spelled(path, "\\").unwrap_or_default();
        assert_eq!(
            ["/c/ws/.env:3", "/d", "/unc/box/s"].map(shown),
            [r"C:\ws\.env:3", r"D:\", r"\\box\s"]
        );
        assert_eq!(["/dev/null", "a/b", "/"].map(shown), [""; 3]);
        assert_eq!(spelled("/c/bin/a.exe", "/").unwrap(), "C:/bin/a.exe");
    }

    #[test]
    fn wsl_has_its_drives_below_mnt() {
        assert_eq!(WindowsPath::parse(r"D:\a").seen_from("/mnt/c/ws"), "/mnt/d/a");
        assert_eq!(WindowsPath::parse(r"D:\a").seen_from("/mnt/data"), "/d/a");
    }
}
