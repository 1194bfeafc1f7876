//! Adding the hook to a host's JSON settings, and taking it out, with all else left as written.

use anyhow::Context;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions};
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

/// `text` with these as our only entries under each event.
pub(super) fn with_hook(
    text: &str,
    events: impl Iterator<Item = (&'static str, Vec<Value>)>,
    versioned: bool,
) -> anyhow::Result<String> {
    let root = CstRootNode::parse(text, &SYNTAX)?;
    let settings = root.object_value_or_create().context("it does not hold an object")?;
    if versioned && settings.get("version").is_none() {
        settings.insert(0, "version", input(&json!(1)));
    }
    let hooks = object_in(&settings, "hooks")?;
    for (event, wanted) in events {
        only_one(&hooks, event)?;
        let entries = hooks
            .array_value_or_create(event)
            .with_context(|| format!("`hooks.{event}` is not an array"))?;
        let ours = entries.elements().into_iter().filter(mentions_us);
        if ours.map(|entry| parse(&entry.to_string())).collect::<Result<Vec<_>, _>>()? != wanted {
            remove_ours(&entries);
            for entry in &wanted {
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
    let fields = object_in(&settings, section)?;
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

/// How many comments, and values under `hooks`, are the user's. `ours` is what `init` may write.
pub(super) fn count_users_parts(text: &str, ours: &[Value]) -> anyhow::Result<usize> {
    let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
    let tokens = jsonc_parser::parse_to_ast(text, &collect, &SYNTAX)?.tokens.unwrap_or_default();
    let comments = (tokens.iter())
        .filter(|found| matches!(found.token, Token::CommentLine(_) | Token::CommentBlock(_)));
    let ours: Vec<_> = ours.iter().flat_map(|settings| leaves("", settings)).collect();
    let settings = parse(text)?;
    let mut values = leaves("", &settings["hooks"]);
    values.retain(|leaf| {
        !ours.contains(leaf) && !leaf.1.as_str().is_some_and(launcher::is_first_release)
    });
    Ok(comments.count() + values.len())
}

/// Each string, number and flag in `value`, with the nearest key above it.
fn leaves<'v>(key: &'v str, value: &'v Value) -> Vec<(&'v str, &'v Value)> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(|item| leaves(key, item)).collect(),
        Value::Object(fields) => fields.iter().flat_map(|(key, item)| leaves(key, item)).collect(),
        _ => vec![(key, value)],
    }
}

/// Whether settings hold nothing of the user's, not even a comment.
pub(super) fn is_blank(text: &str) -> bool {
    matches!(&*text.split_whitespace().collect::<String>(), "{}" | "[]" | "{\"version\":1}")
}

fn object_in(settings: &CstObject, name: &str) -> anyhow::Result<CstObject> {
    only_one(settings, name)?;
    settings.object_value_or_create(name).with_context(|| format!("`{name}` is not an object"))
}

/// Hosts take the last of two equal keys, and an edit would go to the first.
fn only_one(object: &CstObject, name: &str) -> anyhow::Result<()> {
    let names = object.properties().into_iter().filter_map(|property| property.decoded_name());
    anyhow::ensure!(names.filter(|found| found == name).count() < 2, "`{name}` is given twice");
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
