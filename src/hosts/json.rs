//! JSON that is decoded only as far as it is looked at.
//!
//! A tree of values would take forty times the size of a dense payload, and would copy file
//! contents that no verdict depends on.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer as _;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use super::Refusal;
use crate::model::bytes;
use crate::model::limits;

/// The most entries in one array or object.
pub const ENTRIES: usize = limits::WORDS;

/// The text of one valid JSON value, after [`bytes::escape`].
#[derive(Clone, Copy, Debug)]
pub struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    pub const NULL: Self = Self("null");

    /// The array or object that `text` encodes, if it does.
    pub fn embedded(text: &'a str) -> Option<Self> {
        let text = Some(text.trim_start()).filter(|text| text.starts_with(['[', '{']))?;
        serde_json::from_str::<&RawValue>(text).ok().map(|raw| Self(raw.get()))
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        let inside = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if !inside.contains('\\') {
            return Some(inside.into());
        }
        // Only when asked for as bytes may a string hold the lone surrogates that JavaScript writes.
        let json = bytes::restore(self.0);
        let as_bytes = |_| Deserializer::from_str(&json).deserialize_bytes(Text);
        serde_json::from_str::<String>(&json).or_else(as_bytes).ok().map(bytes::escape)
    }

    /// An array's items. Any other value stands for an array of itself.
    pub fn items(self) -> Result<Vec<Self>, Refusal> {
        if !self.is_array() {
            return Ok(vec![self]);
        }
        Deserializer::from_str(self.0).deserialize_seq(Items).map_err(|_| Refusal::Entries)
    }

    /// An object's fields. Any other value has none.
    pub fn object(self) -> Result<Object<'a>, Refusal> {
        let mut object = Object::default();
        if self.0.starts_with('{') {
            object.read(self.0).map_err(|_| Refusal::Entries)?;
        }
        Ok(object)
    }

    /// All of it as a tree, with the text as the host wrote it.
    pub fn decoded(self) -> Result<Value, Refusal> {
        self.decoded_within(limits::NESTING)
    }

    fn decoded_within(self, depth: usize) -> Result<Value, Refusal> {
        if let Ok(value) = serde_json::from_str(&bytes::restore(self.0)) {
            return Ok(value);
        }
        // A host that cuts output short may leave half a character, which only `text` takes.
        let depth = depth.checked_sub(1).ok_or(Refusal::Depth)?;
        if self.is_array() {
            self.items()?.into_iter().map(|item| item.decoded_within(depth)).collect()
        } else if self.0.starts_with('{') {
            let fields = self.object()?.0.into_iter();
            fields.map(|(key, value)| Ok((key, value.decoded_within(depth)?))).collect()
        } else {
            Ok(self.text().map(|text| bytes::restore(&text).into_owned()).into())
        }
    }

    /// Visits every string value at any depth, with the nearest key above it, in one pass.
    pub fn each_string(
        self,
        mut visit: impl FnMut(&str, &str) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let mut outer_keys = Vec::new();
        let mut key = "";
        let mut rest = self.0;
        while let Some(start) = rest.find(['"', '[', '{', ']', '}']) {
            let token = &rest[start..];
            rest = &token[1..];
            match token.as_bytes()[0] {
                b'[' | b'{' if outer_keys.len() == limits::NESTING => return Err(Refusal::Depth),
                b'[' | b'{' => outer_keys.push(key),
                b']' | b'}' => key = outer_keys.pop().unwrap_or_default(),
                _ => {
                    let mut values = Deserializer::from_str(token).into_iter::<&RawValue>();
                    let Some(Ok(string)) = values.next() else { break };
                    rest = &token[string.get().len()..];
                    if rest.trim_start().starts_with(':') {
                        key = string.get().trim_matches('"');
                    } else if let Some(text) = Json(string.get()).text() {
                        visit(key, &text)?;
                    }
                }
            }
        }
        Ok(())
    }
}

#[derive(Debug, Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

impl<'a> Object<'a> {
    /// Adds the fields of the object in `text`. After an error, the keys before it remain.
    pub fn read(&mut self, text: &'a str) -> serde_json::Result<()> {
        let mut deserializer = Deserializer::from_str(text);
        deserializer.deserialize_map(self)?;
        deserializer.end()
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|(name, _)| name == key)
    }

    /// Null if there is no such field. Of two with one name the last counts, as in JavaScript.
    pub fn get(&self, key: &str) -> Json<'a> {
        self.0.iter().rfind(|(name, _)| name == key).map_or(Json::NULL, |&(_, value)| value)
    }

    /// A field's string, unless it is empty.
    pub fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        self.get(key).text().filter(|text| !text.is_empty())
    }

    pub fn required(&self, key: &'static str) -> Result<Cow<'a, str>, Refusal> {
        self.get(key).text().ok_or(Refusal::Missing(key))
    }

    /// The strings that are not empty under any of `keys`, alone or in an array.
    pub fn texts(&self, keys: &[&str]) -> Result<Vec<Cow<'a, str>>, Refusal> {
        let mut texts = Vec::new();
        for key in keys {
            let strings = self.get(key).items()?.into_iter().filter_map(Json::text);
            texts.extend(strings.filter(|text| !text.is_empty()));
        }
        Ok(texts)
    }

    /// [`Self::texts`], of which there must be one.
    pub fn required_texts(&self, keys: &[&'static str]) -> Result<Vec<Cow<'a, str>>, Refusal> {
        Some(self.texts(keys)?).filter(|texts| !texts.is_empty()).ok_or(Refusal::Missing(keys[0]))
    }

    /// A field's whole number, which may be written as a string.
    pub fn count(&self, key: &str) -> Option<u32> {
        self.get(key).0.trim_matches('"').parse().ok()
    }

    /// Whether a field is `true`, or that word as a string.
    pub fn is_set(&self, key: &str) -> bool {
        matches!(self.get(key).0, "true" | "\"true\"")
    }
}

impl<'a> Visitor<'a> for &mut Object<'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<&RawValue>()? {
            if self.0.len() == ENTRIES {
                return Err(A::Error::custom(Refusal::Entries));
            }
            let value = map.next_value::<&RawValue>();
            let known = value.as_ref().map_or(Json::NULL, |raw| Json(raw.get()));
            self.0.push((Json(key.get()).text().unwrap_or_default(), known));
            value?;
        }
        Ok(())
    }
}

struct Items;

impl<'a> Visitor<'a> for Items {
    type Value = Vec<Json<'a>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut array: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = array.next_element::<&RawValue>()? {
            if items.len() == ENTRIES {
                return Err(A::Error::custom(Refusal::Entries));
            }
            items.push(Json(item.get()));
        }
        Ok(items)
    }
}

struct Text;

impl Visitor<'_> for Text {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_string_comes_with_its_nearest_key() {
        let mut seen = Vec::new();
        let json = Json::embedded(r#"{"a":[{"b":"]\"}","n":1},"c"], "d" : "e"}"#).unwrap();
        let visited = json.each_string(|key, text| {
            seen.push(format!("{key}={text}"));
            Ok(())
        });
        assert!(visited.is_ok());
        assert_eq!(seen, ["b=]\"}", "a=c", "d=e"]);
    }

    #[test]
    fn a_lone_surrogate_is_still_a_string() {
        let object = Json::embedded(r#"{"a":"x\ud800y"}"#).unwrap().object().unwrap();
        assert!(object.text("a").is_some_and(|text| text.starts_with('x') && text.ends_with('y')));
    }

    #[test]
    fn a_truncated_object_keeps_its_first_keys() {
        let mut object = Object::default();
        assert!(object.read(r#"{"a":"b","c":{"d"#).is_err());
        assert!(object.text("a").is_some() && object.has("c") && !object.has("d"));
    }
}
