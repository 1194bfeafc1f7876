//! What a shell variable may hold, and how two possibilities are joined.

use bumpalo::Bump;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::model::value::UNKNOWN;

/// A string that is one of `texts`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value<'a> {
    pub texts: &'a [&'a str],
    /// It came from a glob, a listing or a file, and not from the call's own text.
    pub listed: bool,
}

/// `ours`, then what only `theirs` has. It is `ours` itself if that is nothing.
pub fn union<'a>(arena: &'a Bump, ours: &'a [&'a str], theirs: &[&'a str]) -> &'a [&'a str] {
    if std::ptr::eq(ours, theirs)
        || ours == theirs
        || theirs.len() < 4 && theirs.iter().all(|t| ours.contains(t))
    {
        return ours;
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(ours.len() + theirs.len(), FxBuildHasher);
    seen.extend(ours.iter().copied());
    let added: Vec<&str> = theirs.iter().copied().filter(|text| seen.insert(text)).collect();
    if added.is_empty() { ours } else { arena.alloc_slice_copy(&[ours, &added].concat()) }
}

impl<'a> Value<'a> {
    pub const EMPTY: Self = Self::spelled(&[""]);
    pub const UNKNOWN: Self = Self::spelled(&[UNKNOWN]);

    pub const fn spelled(texts: &'a [&'a str]) -> Self {
        Self { texts, listed: false }
    }

    pub fn one(arena: &'a Bump, text: &'a str, listed: bool) -> Self {
        Self { texts: arena.alloc_slice_copy(&[text]), listed }
    }

    /// One of `texts`, or the empty string if there are none.
    pub fn any_of(arena: &'a Bump, texts: &[&'a str], listed: bool) -> Self {
        match texts {
            [] => Self::EMPTY,
            [text] => Self::one(arena, text, listed),
            _ => Self { texts: union(arena, &[], texts), listed },
        }
    }

    /// The text, if there is no doubt about it.
    pub fn known(self) -> Option<&'a str> {
        match self.texts {
            [text] if crate::model::value::is_known(text) => Some(text),
            _ => None,
        }
    }

    pub fn map(self, arena: &'a Bump, change: impl FnMut(&'a str) -> &'a str) -> Self {
        let texts: smallvec::SmallVec<[_; 2]> = self.texts.iter().copied().map(change).collect();
        Self::any_of(arena, &texts, self.listed)
    }

    pub fn join(self, other: Self, arena: &'a Bump) -> Self {
        let is_spelled = |value: Self| {
            !value.listed && value.texts.iter().any(|&text| !matches!(text, "" | UNKNOWN))
        };
        let listed = (self.listed || other.listed) && !is_spelled(self) && !is_spelled(other);
        Self { texts: union(arena, self.texts, other.texts), listed }
    }

    /// Any one of `values`.
    pub fn join_all(values: &[Self], arena: &'a Bump) -> Self {
        let texts: Vec<_> = values.iter().flat_map(|value| value.texts).copied().collect();
        Self::any_of(arena, &texts, values.iter().all(|value| value.listed))
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Attributes: u16 {
        const EXPORTED = 1;
        /// `declare -n`: the value is another variable's name.
        const REFERENCE = 1 << 1;
        const INTEGER = 1 << 2;
        const ASSOCIATIVE = 1 << 3;
        const LOWERCASE = 1 << 4;
        const UPPERCASE = 1 << 5;
        const READONLY = 1 << 6;
        const MAYBE_UNSET = 1 << 7;
        /// The elements' order and number are in doubt, so any index may give any of them.
        const UNORDERED = 1 << 8;
        /// On some path the call has not set it, so it may still have its inherited value.
        const MAYBE_INHERITED = 1 << 9;
        /// An element has been unset, so an index may give none although the others are all there.
        const SPARSE = 1 << 10;
    }
}

impl Attributes {
    /// Those that describe the value, and that an assignment therefore clears.
    pub const DOUBTS: Self =
        Self::MAYBE_UNSET.union(Self::UNORDERED).union(Self::MAYBE_INHERITED).union(Self::SPARSE);
}

/// A scalar is an array of one element, and an unset variable has none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variable<'a> {
    pub elements: &'a [Value<'a>],
    /// For an associative array, the key of each element.
    pub keys: &'a [Value<'a>],
    pub attributes: Attributes,
    /// How many shells deep it was set. A deeper shell sees it only if it is exported.
    pub shell: u16,
}

impl<'a> Variable<'a> {
    pub const UNSET: Self = Self::array(&[]);
    /// What the call has not touched.
    pub const INHERITED: Self = Self::UNSET.with(Attributes::MAYBE_INHERITED);

    pub const fn array(elements: &'a [Value<'a>]) -> Self {
        Self { elements, keys: &[], attributes: Attributes::empty(), shell: 0 }
    }

    pub fn scalar(arena: &'a Bump, value: Value<'a>) -> Self {
        Self::array(arena.alloc_slice_copy(&[value]))
    }

    pub fn of_texts(
        arena: &'a Bump,
        texts: impl IntoIterator<Item = &'a str>,
        listed: bool,
    ) -> Self {
        let values = texts.into_iter().map(|text| Value::one(arena, text, listed));
        Self::array(arena.alloc_slice_copy(&Vec::from_iter(values)))
    }

    pub const fn with(self, attributes: Attributes) -> Self {
        Self { attributes: self.attributes.union(attributes), ..self }
    }

    pub fn with_if(self, attributes: Attributes, applies: bool) -> Self {
        if applies { self.with(attributes) } else { self }
    }

    pub fn has(self, attributes: Attributes) -> bool {
        self.attributes.intersects(attributes)
    }

    /// The element at `index`, counted from the end if negative; any element if it is `None`.
    pub fn element(self, index: Option<i64>, arena: &'a Bump) -> Self {
        let count = self.elements.len();
        let may_lack = self.has(Attributes::MAYBE_UNSET | Attributes::SPARSE);
        let doubt = if may_lack { Attributes::MAYBE_UNSET } else { Attributes::empty() };
        match index.filter(|_| !self.has(Attributes::UNORDERED)) {
            Some(index) => {
                let at = usize::try_from(if index < 0 { index + count as i64 } else { index });
                let found = at.ok().and_then(|at| self.elements.get(at..=at));
                Self::array(found.unwrap_or_default()).with(doubt)
            }
            None if count == 0 => Self::UNSET,
            None => Self::scalar(arena, Value::join_all(self.elements, arena)).with(doubt),
        }
    }

    /// The first element as a string, which is empty when it is unset.
    pub fn value(self, arena: &'a Bump) -> Value<'a> {
        let first = self.element(Some(0), arena);
        match first.elements.first() {
            Some(value) if first.has(Attributes::MAYBE_UNSET) => value.join(Value::EMPTY, arena),
            Some(value) => *value,
            None => Value::EMPTY,
        }
    }

    pub fn map(self, arena: &'a Bump, change: impl FnMut(Value<'a>) -> Value<'a>) -> Self {
        let elements: smallvec::SmallVec<[_; 1]> =
            self.elements.iter().copied().map(change).collect();
        Self { elements: arena.alloc_slice_copy(&elements), ..self }
    }

    pub fn join(self, other: Self, arena: &'a Bump) -> Self {
        let (ours, theirs) = (self.elements, other.elements);
        let longer = if theirs.len() > ours.len() { other } else { self };

        let is_unset =
            |side: Self| side.elements.is_empty() && !side.has(Attributes::MAYBE_INHERITED);
        let may_be_unset = !longer.elements.is_empty() && (is_unset(self) || is_unset(other));
        let is_unordered = !ours.is_empty()
            && !theirs.is_empty()
            && (ours.len(), self.keys) != (theirs.len(), other.keys);
        let mut elements = smallvec::SmallVec::<[_; 1]>::from_slice(longer.elements);
        for (joined, (ours, theirs)) in elements.iter_mut().zip(ours.iter().zip(theirs)) {
            *joined = ours.join(*theirs, arena);
        }
        let elements = if *elements == *ours { ours } else { arena.alloc_slice_copy(&elements) };
        Self { elements, shell: self.shell.max(other.shell), ..longer }
            .with(self.attributes | other.attributes)
            .with_if(Attributes::MAYBE_UNSET, may_be_unset)
            .with_if(Attributes::UNORDERED, is_unordered)
    }
}
