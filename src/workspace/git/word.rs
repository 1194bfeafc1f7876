//! The words of a question for git.

/// One argument for git. A command's text can be a value or a revision, but never an option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Word {
    Fixed(&'static str),
    /// An option's name with its `=`, and its value.
    Valued(&'static str, String),
    Revision(String),
}

impl Word {
    pub fn revision(text: &str) -> Self {
        Self::Revision(text.to_owned())
    }
}
