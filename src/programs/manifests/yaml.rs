//! A YAML document as a tree. An alias shares its anchor's node, so the size stays linear.

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser};

/// The most maps that one lookup follows through `<<` keys.
const MERGED_MAPS: usize = 32;

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Text(&'a str),
    List(&'a [Node<'a>]),
    /// Keys and values in turn.
    Map(&'a [Node<'a>]),
}

impl<'a> Node<'a> {
    const NOTHING: Self = Self::List(&[]);

    /// The first document in `text`. It is empty if it is not well formed.
    pub fn parse(arena: &'a Bump, text: &str) -> Self {
        let mut open: Vec<(usize, Vec<Self>)> = Vec::new();
        let mut anchored = FxHashMap::default();
        for (event, _) in Parser::new_from_str(text).map_while(Result::ok) {
            let (anchor, node) = match event {
                Event::MappingStart(anchor, ..) | Event::SequenceStart(anchor, ..) => {
                    open.push((anchor, Vec::new()));
                    continue;
                }
                Event::MappingEnd | Event::SequenceEnd => {
                    let (anchor, items) = open.pop().unwrap_or_default();
                    let items = &*arena.alloc_slice_copy(&items);
                    let is_map = matches!(event, Event::MappingEnd);
                    (anchor, if is_map { Self::Map(items) } else { Self::List(items) })
                }
                Event::Scalar(text, _, anchor, _) => (anchor, Self::Text(arena.alloc_str(&text))),
                Event::Alias(anchor) => (0, *anchored.get(&anchor).unwrap_or(&Self::NOTHING)),
                _ => continue,
            };
            anchored.insert(anchor, node);
            match open.last_mut() {
                Some((_, items)) => items.push(node),
                None => return node,
            }
        }
        Self::NOTHING
    }

    pub fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// A list's items. Any other node stands for a list of itself.
    pub fn items(self) -> Vec<Self> {
        if let Self::List(items) = self { items.to_vec() } else { vec![self] }
    }

    /// A map's own entries, and then those that it merges in.
    pub fn entries(self) -> Vec<(&'a str, Self)> {
        let (mut maps, mut entries) = (vec![self], Vec::new());
        for _ in 0..MERGED_MAPS {
            let Some(Self::Map(items)) = maps.pop() else { break };
            for pair in items.chunks_exact(2) {
                match pair[0].text() {
                    Some("<<") => maps.extend(pair[1].items().into_iter().rev()),
                    key => entries.extend(key.map(|key| (key, pair[1]))),
                }
            }
        }
        entries
    }

    pub fn get(self, key: &str) -> Self {
        self.entries().iter().find(|entry| entry.0 == key).map_or(Self::NOTHING, |entry| entry.1)
    }

    /// The paths under `key`: one or a list, each as text or as a map with a `path`.
    pub fn paths(self, key: &str) -> Vec<&'a str> {
        let items = self.get(key).items().into_iter();
        items.filter_map(|item| item.text().or_else(|| item.get("path").text())).collect()
    }
}
