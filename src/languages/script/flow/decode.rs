//! Text that has been written in another form: base64, hexadecimal, code points and JSON.

use super::Flow;
use super::value::{Text, Value};
use crate::follow::source::Provenance;
use crate::follow::text::from_base64;
use crate::model::bytes;
use crate::model::path;
use crate::model::secret_gap::holds_secret;

/// `tr`, with ranges.
pub fn translate(text: &str, from: &str, to: &str) -> String {
    let expand = |set: &str| {
        let (mut all, mut chars) = (Vec::new(), set.chars().take(256).peekable());
        while let Some(c) = chars.next() {
            match (c, all.last().copied(), chars.peek()) {
                ('-', Some(low), Some(&high)) if high.is_ascii() => all.extend((low..high).skip(1)),
                _ => all.push(c),
            }
        }
        all
    };
    let (from, to) = (expand(from), expand(to));
    let changed = |c| match from.iter().position(|&old| old == c) {
        Some(at) => to.get(at).or(to.last()).copied(),
        None => Some(c),
    };
    text.chars().filter_map(changed).collect()
}

fn decode_bytes(text: &str, encoding: &str) -> Option<Vec<u8>> {
    let compact = || text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    match encoding {
        "base64" | "base64url" | "m" | "m0" => {
            let standard = compact().filter(|&byte| byte != b'=').map(|byte| match byte {
                b'-' => b'+',
                b'_' => b'/',
                other => other,
            });
            from_base64(standard)
        }
        "hex" | "H*" => {
            let digits: Vec<_> = compact().collect();
            let byte = |pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
            digits.chunks(2).map(byte).collect()
        }
        "percent" => Some(percent_encoding::percent_decode(&bytes::encode_bytes(text)).collect()),
        "rot13" | "rot_13" | "rot-13" => {
            Some(bytes::encode_bytes(&translate(text, "a-zA-Z", "n-za-mN-ZA-M")).into())
        }
        _ => None,
    }
}

impl<'a> Flow<'a, '_> {
    pub(super) fn characters(&mut self, codes: &[Value<'a>]) -> Value<'a> {
        let character = |code: &Value<'a>| char::from_u32(code.number()?.try_into().ok()?);
        match codes.iter().map(character).collect::<Option<String>>() {
            Some(text) => Value::text(self.keep(&bytes::escape(text))),
            // Code points that are worked out are text in disguise.
            None => Value::text(self.gap_of(codes).max(self.obscured_gap())),
        }
    }

    pub(super) fn decode(&mut self, value: Value<'a>, encoding: &str) -> Value<'a> {
        let text = match value {
            Value::List(_) => match self.items_of(value) {
                (codes, true) if codes.iter().all(|code| code.number().is_some()) => {
                    return self.characters(&codes);
                }
                (items, true) if items.len() == 1 && !encoding.is_empty() => self.text_of(items[0]),
                _ => self.text_of(value),
            },
            _ => self.text_of(value),
        };
        let text = Text { is_path: false, ..text };
        let is_charset = ["utf", "ascii", "latin", "binary"]
            .iter()
            .any(|name| encoding.to_ascii_lowercase().starts_with(name));
        if encoding.is_empty() || is_charset {
            return Value::Text(text);
        }
        match text.known().and_then(|known| decode_bytes(known, encoding)) {
            Some(bytes) => text.with(self.keep(&path::decode_bytes(&bytes))),
            None => self.obscured(&[value]),
        }
    }

    pub(super) fn parse_json(&mut self, source: Value<'a>) -> Value<'a> {
        let source = self.read_all(source);
        match source.known_text().and_then(|text| serde_json::from_str(&bytes::restore(text)).ok())
        {
            Some(json) => self.value_of_json(&json),
            // Which members of a project's settings are secret cannot be told, but the whole is.
            None if self.provenance == Provenance::Project
                && holds_secret(self.gap_of(&[source])) =>
            {
                let settings = self.store.new_vague_object();
                self.store.set(settings, "<whole>", source);
                Value::Object(settings)
            }
            None => Value::gap(self.gap_of(&[source])),
        }
    }

    /// The parser bounds the depth.
    fn value_of_json(&mut self, json: &serde_json::Value) -> Value<'a> {
        use serde_json::Value as Json;
        self.spend(1);
        match json {
            Json::Null => Value::Nothing,
            Json::Bool(truth) => Value::Bool(*truth),
            Json::Number(number) => number.as_i64().map_or(Value::Unknown, Value::Number),
            Json::String(text) => Value::text(self.keep(&bytes::escape(text))),
            Json::Array(items) => {
                let items = items.iter().map(|item| self.value_of_json(item)).collect();
                self.store.new_list(items, true)
            }
            Json::Object(entries) => {
                let object = self.store.new_scope(None);
                for (key, value) in entries {
                    let (key, value) = (self.keep(&bytes::escape(key)), self.value_of_json(value));
                    self.store.set(object, key, value);
                }
                Value::Object(object)
            }
        }
    }
}
