//! The settings that the call itself gives git, in options, variables and earlier commands.

use crate::follow::Process;

/// Where git keeps its `-c` options for the commands that it starts.
pub(super) const PARAMETERS: &str = "GIT_CONFIG_PARAMETERS";
/// The most `GIT_CONFIG_KEY_n` variables that are looked up.
const MAX_NUMBERED: usize = 1000;

/// Takes the `KEY=VALUE` of a `-c` option.
pub(super) fn set_for_command(process: &mut dyn Process<'_>, setting: &str) {
    let earlier = process.env(PARAMETERS).unwrap_or_default();
    let all = process.arena().alloc_str(&format!("{earlier} {}", shell_words::quote(setting)));
    process.set_env(PARAMETERS, Some(all));
}

/// The settings that options and the environment give, weakest first. Keys are in lower case.
pub(super) fn for_command<'a>(process: &mut dyn Process<'a>) -> Vec<(String, &'a str)> {
    let mut settings = Vec::new();
    let count = process.env("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
    for index in 0..MAX_NUMBERED.min(count) {
        let [key, value] =
            ["KEY", "VALUE"].map(|part| process.env(&format!("GIT_CONFIG_{part}_{index}")));
        settings.extend(key.map(str::to_lowercase).zip(value));
    }
    for setting in
        process.env(PARAMETERS).and_then(|all| shell_words::split(all).ok()).unwrap_or_default()
    {
        let (key, value) = setting.split_once('=').unwrap_or((&setting, "true"));
        settings.push((key.to_lowercase(), process.arena().alloc_str(value)));
    }
    settings
}

/// The settings that earlier commands of the call may have made, and then the command's own.
pub(super) fn from_call<'a>(process: &mut dyn Process<'a>) -> Vec<(String, &'a str)> {
    let (arena, pending) = (process.arena(), process.workspace().pending_git.settings());
    let pending = pending.into_iter().map(|(key, value)| (key, &*arena.alloc_str(&value)));
    pending.chain(for_command(process)).collect()
}
