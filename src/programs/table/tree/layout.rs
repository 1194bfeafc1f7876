//! Formatters that change only a file's layout, and so may pass over a hook's files.
//!
//! With another parser, or with trailing commas, they would leave JSON that its host ignores.

use serde_json::Value;

use crate::follow::Arguments;
use crate::model::path;
use crate::model::value::is_known;
use crate::workspace::Workspace;
use crate::workspace::sweep::KeepsMeaning;

/// How the options start that do more than lay out, or take settings from elsewhere.
const RISKY_OPTIONS: &[&str] = &[
    "--parser",
    "--plugin",
    "--config",
    "--unsafe",
    "--apply-unsafe",
    "--json-",
    "--range",
    "--rule",
    "--ext",
];
/// Parsers that leave JSON as JSON, or fail on it.
const HARMLESS_PARSERS: &[&str] = &["json", "astro", "svelte", "babel", "typescript"];

pub fn keeps_meaning(arguments: &Arguments<'_>) -> Option<KeepsMeaning> {
    let check: KeepsMeaning = match path::file_name(arguments.command.text).split('@').next()? {
        "prettier" => |disk, file| settings_hold(disk, file, is_prettiers, names_no_parser),
        "biome" => |disk, file| settings_hold(disk, file, is_biomes, adds_no_commas),
        "dprint" => |disk, file| {
            let is_dprints = |name: &str| name.trim_start_matches('.').starts_with("dprint.json");
            settings_hold(disk, file, is_dprints, |_, text| !text.contains("\"always\""))
        },
        "deno" | "eslint" | "standard" => |_, _| true,
        _ => return None,
    };
    let is_risky = |word: &str| RISKY_OPTIONS.iter().any(|start| word.starts_with(start));
    arguments.raw.iter().all(|word| is_known(word.text) && !is_risky(word.text)).then_some(check)
}

/// Whether each settings file in the directories above `file` is harmless, and is left so.
fn settings_hold(
    disk: &Workspace,
    file: &str,
    is_settings: fn(&str) -> bool,
    is_harmless: fn(name: &str, text: &str) -> bool,
) -> bool {
    path::ancestors(path::parent(file)).all(|directory| {
        let mut names = disk.children(directory).into_iter().map(|child| child.0);
        names.all(|name| {
            let settings = path::join(directory, &name);
            // Only one bit is learnt from the text, so the policy is not asked.
            !is_settings(&name)
                || !disk.is_changed(&settings)
                    && (disk.read_text(&settings, &mut |_| true))
                        .is_ok_and(|text| is_harmless(&name, &text))
        })
    })
}

fn is_prettiers(name: &str) -> bool {
    [".prettierrc", "prettier.config.", "package.json", "package.yaml"]
        .iter()
        .any(|start| name.starts_with(start))
}

fn names_no_parser(name: &str, text: &str) -> bool {
    let own_part = (name == "package.json").then(|| parsed(text)).flatten();
    let text = own_part.map_or(text.to_owned(), |manifest| manifest["prettier"].to_string());
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut pairs = words.clone().zip(words.skip(1));
    pairs.all(|(key, value)| key != "parser" || HARMLESS_PARSERS.contains(&value))
}

fn is_biomes(name: &str) -> bool {
    matches!(name.trim_start_matches('.'), "biome.json" | "biome.jsonc")
}

fn adds_no_commas(_name: &str, text: &str) -> bool {
    parsed(text).is_some_and(|settings| {
        let overrides = settings["overrides"].as_array().into_iter().flatten();
        overrides.chain([&settings]).all(|it| it["json"]["formatter"]["trailingCommas"] != "all")
    })
}

fn parsed(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()
}
