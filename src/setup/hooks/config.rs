//! Adding the hook to a host's JSON settings, and taking it out, with all else left as written.

use anyhow::Context;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::launcher;

/// JSON with the comments and trailing commas that editors allow in settings.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn parse(text: &str) -> anyhow::Result<Value> {
    Ok(jsonc_parser::parse_to_serde_value(text, &SYNTAX)?)
}

/// `text` with `wanted` as our only entries under each of `events`.
pub(super) fn with_hook(
    text: &str,
    events: &[&str],
    wanted: &[Value],
    versioned: bool,
) -> anyhow::Result<String> {
    let root = CstRootNode::parse(text, &SYNTAX)?;
    let settings = root.object_value_or_create().context("it does not hold an object")?;
    if versioned && settings.get("version").is_none() {
        settings.insert(0, "version", input(&json!(1)));
    }
    only_one(&settings, "hooks")?;
    let hooks = settings.object_value_or_create("hooks").context("`hooks` is not an object")?;
    for event in events {
        only_one(&hooks, event)?;
        let entries = hooks
            .array_value_or_create(event)
            .with_context(|| format!("`hooks.{event}` is not an array"))?;
        let ours = entries.elements().into_iter().filter(mentions_us);
        if ours.map(|entry| parse(&entry.to_string())).collect::<Result<Vec<_>, _>>()? != wanted {
            remove_ours(&entries);
            for entry in wanted {
                entries.append(input(entry));
            }
        }
    }
    Ok(root.to_string())
}

/// `text` without our entries, or the containers that only they were in.
pub(super) fn without_hook(text: &str) -> anyhow::Result<String> {
    let root = CstRootNode::parse(text, &SYNTAX)?;
    if let Some(hooks) = root.object_value().and_then(|settings| settings.object_value("hooks")) {
        for event in hooks.properties() {
            if let Some(entries) = event.array_value().filter(remove_ours)
                && is_blank(&entries.to_string())
            {
                event.remove();
            }
        }
        if let Some(property) = hooks.parent().and_then(|parent| parent.as_object_prop())
            && is_blank(&hooks.to_string())
        {
            property.remove();
        }
    }
    Ok(root.to_string())
}

/// `text` with `section.key` set to `value`, or without it and a section that only it was in.
pub(super) fn with_setting(
    text: &str,
    (section, key): (&str, &str),
    value: Option<&Value>,
) -> anyhow::Result<String> {
    let root = CstRootNode::parse(text, &SYNTAX)?;
    let settings = root.object_value_or_create().context("it does not hold an object")?;
    only_one(&settings, section)?;
    let fields = settings
        .object_value_or_create(section)
        .with_context(|| format!("`{section}` is not an object"))?;
    match (fields.get(key), value) {
        (Some(field), Some(value)) => field.set_value(input(value)),
        (Some(field), None) => field.remove(),
        (None, Some(value)) => drop(fields.append(key, input(value))),
        (None, None) => {}
    }
    if let Some(section) = settings.get(section).filter(|_| is_blank(&fields.to_string())) {
        section.remove();
    }
    Ok(root.to_string())
}

/// Whether settings hold nothing of the user's, not even a comment.
pub(super) fn is_blank(text: &str) -> bool {
    matches!(&*text.split_whitespace().collect::<String>(), "{}" | "[]" | "{\"version\":1}")
}

/// Hosts take the last of two equal keys, and an edit would go to the first.
fn only_one(object: &CstObject, name: &str) -> anyhow::Result<()> {
    let is_named = |property: &&jsonc_parser::cst::CstObjectProp| {
        property.decoded_name().as_deref() == Some(name)
    };
    anyhow::ensure!(
        object.properties().iter().filter(is_named).count() < 2,
        "`{name}` is given twice"
    );
    Ok(())
}

fn mentions_us(node: &CstNode) -> bool {
    launcher::is_in(&node.to_string())
}

/// Returns whether there was any. The user's own hooks in a group of ours stay.
fn remove_ours(entries: &CstArray) -> bool {
    let ours: Vec<_> = entries.elements().into_iter().filter(mentions_us).collect();
    let found = !ours.is_empty();
    for entry in ours {
        match entry.as_object().and_then(|group| group.array_value("hooks")) {
            Some(group) if !group.elements().iter().all(mentions_us) => {
                remove_ours(&group);
            }
            _ => entry.remove(),
        }
    }
    found
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
