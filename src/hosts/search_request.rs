//! What the model asked of a host's search, besides its pattern and paths.

use super::json::Object;

/// Hosts' names for a switch, with the option that `rg`, `grep` and `git grep` all have for it.
const SWITCHES: [(&str, &str); 4] =
    [("-i", "-i"), ("-o", "-o"), ("names_only", "-l"), ("fixed_strings", "-F")];
/// The same, for numbers of lines round a match.
const CONTEXTS: [(&str, &str); 6] = [
    ("-A", "-A"),
    ("after", "-A"),
    ("-B", "-B"),
    ("before", "-B"),
    ("-C", "-C"),
    ("context", "-C"),
];

/// It has no part in the verdict, and only shapes the command that is offered instead.
#[derive(Debug, Default)]
pub struct SearchRequest {
    pub options: Vec<String>,
    pub globs: Vec<String>,
    pub file_type: Option<String>,
    pub is_multiline: bool,
}

impl SearchRequest {
    /// `habits` are the options that the tool has when its input does not say otherwise.
    pub fn new(input: &Object<'_>, globs: &[impl AsRef<str>], habits: &[&str]) -> Self {
        let mode = input.text("output_mode");
        let is_kept = |habit: &&str| match *habit {
            "-l" => mode.is_none(),
            "-i" => !input.is_set("case_sensitive"),
            "-F" => !input.is_set("isRegexp"),
            _ => true,
        };
        let by_mode = match mode.as_deref() {
            Some("files_with_matches") => Some("-l"),
            Some("count") => Some("-c"),
            _ => None,
        };
        let switches = SWITCHES.iter().filter(|(key, _)| input.is_set(key)).map(|it| it.1);
        let plain = habits.iter().copied().filter(is_kept).chain(by_mode).chain(switches);
        let contexts = CONTEXTS
            .iter()
            .filter_map(|(key, option)| Some(format!("{option}{}", input.count(key)?)));
        Self {
            options: plain.map(str::to_owned).chain(contexts).collect(),
            globs: globs.iter().map(|glob| glob.as_ref().to_owned()).collect(),
            file_type: input.text("type").map(Into::into),
            is_multiline: input.is_set("multiline"),
        }
    }
}
