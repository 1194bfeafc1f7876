//! A path whose links are resolved.

use std::borrow::Cow;
use std::ops::Deref;

/// An absolute, normal path with no link in its directories, as far as they exist.
///
/// Only [`super::Workspace::resolve`] and [`Self::set_to_child`] make one, so a function that takes
/// it cannot be given a path as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RealPath<'p>(Cow<'p, str>);

impl<'p> RealPath<'p> {
    /// `found` is where resolving `written` has led.
    pub(super) fn resolved(written: &'p str, found: String) -> Self {
        Self(if found == written { written.into() } else { found.into() })
    }

    /// The entry `name` of a real `directory` that ends in a slash, to which `written` has led.
    pub(super) fn in_directory(written: &'p str, directory: &str, name: &str) -> Self {
        let is_same = written.strip_prefix(directory) == Some(name);
        Self(if is_same { written.into() } else { [directory, name].concat().into() })
    }

    /// Becomes the entry `name` of `directory`, in the memory that it has.
    pub(super) fn set_to_child(&mut self, directory: &RealPath<'_>, name: &str) {
        debug_assert!(!matches!(name, "" | "." | "..") && !name.contains('/'), "{name}");
        let path = self.0.to_mut();
        path.clear();
        path.extend([directory.trim_end_matches('/'), "/", name]);
    }

    pub fn into_static(self) -> RealPath<'static> {
        RealPath(self.into_owned().into())
    }

    pub fn into_owned(self) -> String {
        self.0.into_owned()
    }
}

impl Default for RealPath<'_> {
    fn default() -> Self {
        Self("/".into())
    }
}

impl Deref for RealPath<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'p> From<RealPath<'p>> for Cow<'p, str> {
    fn from(path: RealPath<'p>) -> Self {
        path.0
    }
}

impl From<RealPath<'_>> for String {
    fn from(path: RealPath<'_>) -> Self {
        path.into_owned()
    }
}

/// Lets it be compared with each kind of text, from either side.
macro_rules! compare_with {
    ($($text:ty),*) => {$(
        impl PartialEq<$text> for RealPath<'_> {
            fn eq(&self, other: &$text) -> bool {
                self[..] == other[..]
            }
        }

        impl PartialEq<RealPath<'_>> for $text {
            fn eq(&self, other: &RealPath<'_>) -> bool {
                other == self
            }
        }
    )*};
}

compare_with!(&str, String, Cow<'_, str>);
