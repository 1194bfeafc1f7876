//! The settings of JSON, YAML and TOML. Each reader returns whether the whole text was well formed.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use saphyr_parser::{Event, Parser};

use super::Settings;
use crate::model::credential::{is_listed, names_a_secret};

/// Turns a stream of brackets and scalars into settings, without recursion.
struct Nesting<'s> {
    open: Vec<Collection>,
    settings: &'s mut Settings,
}

#[derive(Default)]
struct Collection {
    is_map: bool,
    /// The key that it is itself under.
    label: String,
    /// In a map, the key whose value comes next.
    key: Option<String>,
    /// As in `{name: API_TOKEN, value: …}`.
    name: Option<String>,
}

impl<'s> Nesting<'s> {
    fn new(settings: &'s mut Settings) -> Self {
        Self { open: Vec::new(), settings }
    }

    fn take_key(&mut self) -> String {
        let Some(parent) = self.open.last_mut() else { return String::new() };
        match parent.key.take() {
            Some(key) if !is_listed("value default", &key) => key,
            _ => parent.name.take().unwrap_or_else(|| parent.label.clone()),
        }
    }

    fn open(&mut self, is_map: bool) {
        let label = self.take_key();
        self.open.push(Collection { is_map, label, ..Collection::default() });
    }

    fn close(&mut self) {
        self.open.pop();
    }

    fn scalar(&mut self, text: &str) {
        // A key is copied for each item of its list, so a long one would cost quadratic time.
        let as_key = || Some(text[..text.floor_char_boundary(128)].to_owned());
        if let Some(map) = self.open.last_mut().filter(|it| it.is_map && it.key.is_none()) {
            map.key = as_key().map(|key| key.trim().to_owned());
            return;
        }
        let mut key = self.take_key();
        if let Some(map) = self.open.last_mut().filter(|it| it.is_map) {
            if is_listed("name key", &key) {
                map.name = as_key();
            } else if is_listed("secrets passwords tokens api_keys apikeys", &map.label)
                && !names_a_secret(&key)
                && text.contains(|c: char| c.is_ascii_digit())
            {
                key = format!("{}.{key}", if map.label == "tokens" { "token" } else { &map.label });
            }
        }
        self.settings.add(&key, text);
    }
}

pub fn json(text: &str, settings: &mut Settings) -> bool {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut nesting = Nesting::new(settings);
    // The scanner knows no grammar, so a colon shows whether keys and values are still in step.
    let mut is_in_step = true;
    loop {
        match scanner.scan() {
            Ok(Some(Token::OpenBrace)) => nesting.open(true),
            Ok(Some(Token::OpenBracket)) => nesting.open(false),
            Ok(Some(Token::CloseBrace | Token::CloseBracket)) => nesting.close(),
            Ok(Some(Token::String(text))) => nesting.scalar(&text),
            Ok(Some(Token::Word(text) | Token::Number(text))) => nesting.scalar(text),
            Ok(Some(Token::Boolean(_) | Token::Null)) => nesting.scalar(""),
            Ok(Some(Token::Colon)) => {
                is_in_step &= nesting.open.last().is_some_and(|map| map.key.is_some());
            }
            Ok(Some(_)) => {}
            Ok(None) => return is_in_step && nesting.open.is_empty(),
            Err(_) => return false,
        }
    }
}

pub fn yaml(text: &str, settings: &mut Settings) -> bool {
    let mut nesting = Nesting::new(settings);
    let mut anchored = rustc_hash::FxHashMap::default();
    for event in Parser::new_from_str(text) {
        match event {
            Ok((Event::MappingStart(..), _)) => nesting.open(true),
            Ok((Event::SequenceStart(..), _)) => nesting.open(false),
            Ok((Event::MappingEnd | Event::SequenceEnd, _)) => nesting.close(),
            // Text that is no YAML at all parses as one long scalar.
            Ok((Event::Scalar(..), _)) if nesting.open.is_empty() => return false,
            Ok((Event::Scalar(text, _, anchor, _), _)) => {
                nesting.scalar(&text);
                if anchor != 0 && text.len() <= 256 {
                    anchored.insert(anchor, text);
                }
            }
            Ok((Event::Alias(anchor), _)) => {
                nesting.scalar(anchored.get(&anchor).map_or("", |text| text));
            }
            Ok(_) => {}
            Err(_) => return false,
        }
    }
    true
}

pub fn toml(text: &str, settings: &mut Settings) -> bool {
    /// The parser bounds the depth.
    fn visit(value: &toml::Value, nesting: &mut Nesting<'_>) {
        match value {
            toml::Value::Table(table) => {
                nesting.open(true);
                for (key, value) in table {
                    nesting.scalar(key);
                    visit(value, nesting);
                }
                nesting.close();
            }
            toml::Value::Array(items) => {
                nesting.open(false);
                items.iter().for_each(|item| visit(item, nesting));
                nesting.close();
            }
            toml::Value::String(text) => nesting.scalar(text),
            other => nesting.scalar(&other.to_string()),
        }
    }
    let table = text.parse().map(toml::Value::Table);
    table.map(|table| visit(&table, &mut Nesting::new(settings))).is_ok()
}
