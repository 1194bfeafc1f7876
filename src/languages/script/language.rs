//! The languages whose code is followed.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    /// And TypeScript.
    JavaScript,
    Perl,
    Ruby,
    Php,
    Awk,
}

impl Language {
    /// Whether `"1" + 1` is 2.
    pub fn converts_text_to_numbers(self) -> bool {
        matches!(self, Self::Perl | Self::Php | Self::Awk)
    }

    /// The variable that holds the current record, which a bare pattern is matched against.
    pub fn topic(self) -> &'static str {
        if self == Self::Awk { "$0" } else { "$_" }
    }
}

/// The name and the value, if one of awk's operands sets a variable and so is no file.
pub fn awk_assignment(word: &str) -> Option<(&str, &str)> {
    let (name, value) = word.split_once('=')?;
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then_some((name, value))
}
