//! Claude Code's shell prefix, which masks what its after-tool hook cannot: the output of a
//! failing command.
//!
//! Claude Code starts MCP servers with the whole prefix as a file name, so it has no option and is
//! a full path. That keeps it out of committed settings.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::status::settings_in;
use super::{Installation, config};
use crate::hosts::Host;
use crate::hosts::setup::SHELL_PREFIX;

const PREFIX: &str = "CLAUDE_CODE_SHELL_PREFIX";
/// The prefix that would be in force without ours, which ours goes on to.
pub(super) const NEXT: &str = "SHELLFENCE_NEXT_PREFIX";
/// The prefix that was in the same file, for `uninstall` to put back.
const DISPLACED: &str = "SHELLFENCE_DISPLACED_PREFIX";

impl Installation {
    /// The script, where Claude Code can start it. It takes all from a last ` -` for options.
    pub(super) fn prefix_script(&self) -> Option<String> {
        let script = self.user()?.base.join(SHELL_PREFIX).into_os_string().into_string().ok()?;
        (cfg!(unix) && !self.windows && !script.contains(" -")).then_some(script)
    }

    /// The user's own settings for this scope, with our prefix in them.
    pub(super) fn with_prefix(&self, text: &str) -> anyhow::Result<String> {
        let Some(script) = self.prefix_script() else { return Ok(text.to_owned()) };
        let settings = config::parse(text)?;
        let displaced = users_prefix(&settings, DISPLACED);
        let next = displaced.clone().or_else(|| self.prefix_below());
        with_variables(text, [(PREFIX, Some(script)), (NEXT, next), (DISPLACED, displaced)])
    }

    /// The user's prefix from the places that this scope's own settings override.
    fn prefix_below(&self) -> Option<String> {
        let shared = self.shared_settings().filter(|_| !self.global);
        let in_files = shared.filter_map(|file| users_prefix(&settings_in(&file)?, DISPLACED));
        let [prefix, next] = [PREFIX, NEXT].map(|name| self.environment.get(name));
        let inherited = json!({"env": {PREFIX: prefix, NEXT: next}});
        in_files.chain(users_prefix(&inherited, NEXT)).next()
    }

    /// The project's committed settings, and then the user's.
    fn shared_settings(&self) -> impl Iterator<Item = PathBuf> {
        let of_user = self.for_user().map(|user| user.hook_file(Host::Claude));
        [self.hook_file(Host::Claude)].into_iter().chain(of_user)
    }

    /// The prefix that settings give Claude Code here, and the file that does.
    fn prefix_in_force(&self) -> Option<(String, PathBuf)> {
        let local = (!self.global).then(|| self.below(".claude/settings.local.json"));
        let mut files = local.into_iter().chain(self.shared_settings());
        files.find_map(|file| Some((variable(&settings_in(&file)?, PREFIX)?, file)))
    }

    /// Our prefix, if Claude Code would start commands through it here.
    pub(super) fn own_prefix_in_force(&self) -> Option<String> {
        self.prefix_in_force().map(|(prefix, _)| prefix).filter(|prefix| is_ours(prefix))
    }

    /// What is exposed for want of our prefix, and why.
    pub(super) fn exposed_without_prefix(&self) -> Option<String> {
        let cause = match self.prefix_in_force() {
            Some((prefix, _)) if is_ours(&prefix) => return None,
            _ if self.prefix_script().is_none() => {
                "the shell prefix needs Unix, and a home directory with no ` -` in its path".into()
            }
            Some((_, file)) => format!("{} sets another {PREFIX}", file.display()),
            None => "`shellfence init` sets the shell prefix that masks it".to_owned(),
        };
        Some(format!("a failing command's output, where a secret ends the turn; {cause}"))
    }
}

/// Settings without our prefix, and with the one that it displaced.
pub(super) fn without_prefix(text: &str) -> anyhow::Result<String> {
    let settings = config::parse(text)?;
    if !variable(&settings, PREFIX).is_some_and(|prefix| is_ours(&prefix)) {
        return Ok(text.to_owned());
    }
    with_variables(
        text,
        [(PREFIX, variable(&settings, DISPLACED)), (NEXT, None), (DISPLACED, None)],
    )
}

/// The prefix in `settings` that is not ours. If ours is there, the other is under `kept`.
fn users_prefix(settings: &Value, kept: &str) -> Option<String> {
    let prefix = variable(settings, PREFIX)?;
    if is_ours(&prefix) { variable(settings, kept) } else { Some(prefix) }
}

fn is_ours(prefix: &str) -> bool {
    prefix.ends_with(SHELL_PREFIX)
}

fn variable(settings: &Value, name: &str) -> Option<String> {
    settings["env"][name].as_str().map(str::to_owned)
}

fn with_variables(text: &str, variables: [(&str, Option<String>); 3]) -> anyhow::Result<String> {
    let settings = config::parse(text)?;
    let mut changed = variables.into_iter().filter(|(name, to)| variable(&settings, name) != *to);
    changed.try_fold(text.to_owned(), |text, (name, value)| {
        config::with_setting(&text, ("env", name), value.map(Value::from).as_ref())
    })
}
