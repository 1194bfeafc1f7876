//! A tool's output on its way to the model: masked, withheld, or reported as a leak.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::error::Error;

use serde_json::Value;

use super::json::Object;
use super::reply::Outcome;
use super::{Refusal, Reply};
use crate::guard::printable;
use crate::model::environment::Environment;
use crate::policy::Policies;
use crate::secrets::collect;
use crate::secrets::masker::Masker;

/// Fields that a host checks or chooses by, which hold nothing that a tool printed.
const SHAPE_KEYS: &[&str] = &["type", "mode", "filePath", "mimeType"];

/// One way in which a host shows the hook a tool's output.
#[derive(Debug)]
pub struct Output {
    pub applies: fn(&Object<'_>) -> bool,
    /// The payload's field that holds it.
    pub key: &'static str,
    /// Fields in that, or in each of its items, which the model does not get from the tool.
    pub unseen: &'static [&'static str],
    pub means: Means,
}

/// The most that a host lets the hook do about a secret in output.
#[derive(Debug)]
pub enum Means {
    Replace {
        with: fn(masked: Value) -> Reply,
        /// `blanked` is the output with the note in place of each text, if it could be read.
        withhold: fn(note: &str, blanked: Option<Value>) -> Reply,
    },
    /// Ends the run. The output stays in the conversation.
    Stop(fn(reason: &str) -> Reply),
    /// The model gets the output whatever the reply is.
    Warn(fn(warning: &str) -> Reply),
}

impl Output {
    pub const fn under(key: &'static str, means: Means) -> Self {
        Self { applies: |_| true, key, unseen: &[], means }
    }

    /// Output that holds no secret gets no reply of its own.
    pub fn check(
        &self,
        payload: &Object<'_>,
        policies: &Policies,
        environment: &Environment,
    ) -> Outcome {
        let masked = || -> Result<_, Box<dyn Error>> {
            let (mut output, mut keys) = (self.read(payload)?, BTreeSet::new());
            let masker = masker(policies, environment)?;
            mask(&mut output, &masker, &mut keys);
            Ok((output, listed(keys)))
        };
        match (masked(), &self.means) {
            (Err(cause), _) => self.withhold(&cause.to_string(), Some(payload)),
            (Ok((_, None)), _) => Outcome::default(),
            (Ok((output, _)), Means::Replace { with, .. }) => {
                Outcome { reply: Some(with(output)), reason: None }
            }
            (Ok((_, Some(keys))), Means::Stop(stop)) => Outcome::stop(
                stop,
                format!(
                    "shellfence stopped the run: a tool's output holds the value of {keys}, and \
                     this host cannot mask it. Going on with this conversation would send it to \
                     the model. Start a new one, or else rotate {keys}."
                ),
            ),
            (Ok((_, Some(keys))), Means::Warn(warn)) => Outcome::stop(
                warn,
                format!(
                    "shellfence: a tool's output held the value of {keys}, and this host cannot \
                     mask it. The user must be told to rotate {keys}. Do not repeat the value."
                ),
            ),
        }
    }

    /// For output that could not be checked.
    pub fn withhold(&self, cause: &str, payload: Option<&Object<'_>>) -> Outcome {
        let note = |what: &str| {
            format!(
                "shellfence {what}: {}. The call itself ran. The user can run `shellfence doctor`.",
                printable(cause)
            )
        };
        match self.means {
            Means::Replace { withhold, .. } => Outcome::stop(
                |note| {
                    let mut output = payload.and_then(|payload| self.read(payload).ok());
                    output.iter_mut().for_each(|output| blank(output, note));
                    withhold(note, output)
                },
                note("withheld this output, as it could not be checked for secrets"),
            ),
            Means::Stop(stop) => Outcome::stop(
                stop,
                note("stopped the run, as a tool's output could not be checked for secrets"),
            ),
            Means::Warn(warn) => {
                Outcome::stop(warn, note("could not check a tool's output for secrets"))
            }
        }
    }

    fn read(&self, payload: &Object<'_>) -> Result<Value, Refusal> {
        if !payload.has(self.key) {
            return Err(Refusal::Incomplete(self.key));
        }
        let mut output = payload.get(self.key).decoded()?;
        let items = match &mut output {
            Value::Array(items) => items,
            one => std::slice::from_mut(one),
        };
        for fields in items.iter_mut().filter_map(Value::as_object_mut) {
            fields.retain(|key, _| !self.unseen.contains(&key.as_str()));
        }
        Ok(output)
    }
}

pub fn masker(policies: &Policies, environment: &Environment) -> Result<Masker, Box<dyn Error>> {
    Ok(Masker::new(&collect(policies, environment)?))
}

/// The keys of some secrets, for a message. `None` if there are none.
pub fn listed<'k>(keys: impl IntoIterator<Item = &'k str>) -> Option<String> {
    let keys = Vec::from_iter(keys.into_iter().map(printable));
    (!keys.is_empty()).then(|| keys.join(", "))
}

/// For a host that takes only text in place of the output.
pub fn as_text(output: &Value) -> Cow<'_, str> {
    output.as_str().map_or_else(|| output.to_string().into(), Cow::Borrowed)
}

/// Masks each text on its own, so that the shape stays, and notes the keys that were found.
fn mask<'m>(value: &mut Value, masker: &'m Masker, keys: &mut BTreeSet<&'m str>) {
    let masked = |text: &str, keys: &mut BTreeSet<&'m str>| {
        let found = masker.keys_in(text.as_bytes());
        let holds_one = !found.is_empty();
        keys.extend(found);
        holds_one.then(|| String::from_utf8_lossy(&masker.mask(text.as_bytes())).into_owned())
    };
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, masker, keys)),
        Value::Object(fields) => {
            for (key, mut field) in std::mem::take(fields) {
                mask(&mut field, masker, keys);
                fields.insert(masked(&key, keys).unwrap_or(key), field);
            }
        }
        Value::String(_) | Value::Number(_) => {
            if let Some(text) = masked(&as_text(value), keys) {
                *value = text.into();
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

/// Puts `note` in place of each text. A picture stays, since the model's API would reject the note.
fn blank(value: &mut Value, note: &str) {
    match value {
        Value::String(text) if !text.is_empty() => note.clone_into(text),
        Value::Array(items) => {
            items.truncate(1);
            items.iter_mut().for_each(|item| blank(item, note));
        }
        Value::Object(fields) if fields.get("type").is_none_or(|kind| kind != "image") => {
            let printed = fields.iter_mut().filter(|(key, _)| !SHAPE_KEYS.contains(&key.as_str()));
            printed.for_each(|(_, field)| blank(field, note));
        }
        _ => {}
    }
}
