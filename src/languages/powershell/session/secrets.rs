//! The environment as a whole, and the secrets in values.

use super::Session;
use super::store::{ENVIRONMENT, Scope};
use super::value::Value;
use crate::follow::secret;
use crate::languages::windows::name_pattern;
use crate::model::secret_gap::{holds_secret, is_secret};
use crate::model::value::UNKNOWN;

impl<'a> Session<'a, '_> {
    /// The variables whose names match `wildcard`, if a secret is among them.
    pub fn secret_environment(&mut self, wildcard: &str) -> Option<Vec<(&'a str, Value<'a>)>> {
        let mut names = self.process.env_names();
        names.extend(self.store.entries(ENVIRONMENT).into_iter().map(|entry| entry.0));
        names.sort_unstable();
        names.dedup();
        let pattern = name_pattern(wildcard);
        names.retain(|name| pattern.matches(name));
        let variable = |name| (name, self.variable(self.keep(&format!("env:{name}"))));
        let variables = Vec::from_iter(names.into_iter().map(variable));
        let values = self.list(variables.iter().map(|variable| variable.1));
        (!self.secrets_among(&[values]).is_empty()).then_some(variables)
    }

    /// The items at a path such as `env:` or `env:API_*`, if a secret is among them.
    pub fn environment_items(&mut self, path: Value<'a>) -> Option<Value<'a>> {
        let (drive, name) = path.known_text()?.split_once(':')?;
        let name = drive.eq_ignore_ascii_case("env").then(|| name.trim_matches(['/', '\\']))?;
        let variables = self.secret_environment(if name.is_empty() { "*" } else { name })?;
        let item = |(name, value)| {
            self.table([("name", Value::text(name)), ("key", Value::text(name)), ("value", value)])
        };
        let mut items = Vec::from_iter(variables.into_iter().map(item));
        // The call's environment may have more than the guard's.
        items.push(Value::unknown().optional(self.arena));
        Some(self.list(items))
    }

    /// The gaps of the secrets that printing `values` would show.
    pub fn secrets_among(&mut self, values: &[Value<'a>]) -> String {
        if self.process.secrets().is_empty() {
            return String::new();
        }
        let texts = self.each_text(Value::list(self.arena, values));
        texts.iter().flat_map(|text| text.text.matches(is_secret)).collect()
    }

    /// Unknown text with the secrets among a table's own values.
    pub fn table_text(&self, table: Scope) -> &'a str {
        if self.process.secrets().is_empty() {
            return UNKNOWN;
        }
        let mut text = UNKNOWN.to_owned();
        for (_, value) in self.store.entries(table) {
            for one in value.alternatives() {
                if let Value::Text(one) = one {
                    text.extend(one.text.matches(is_secret));
                }
            }
        }
        self.keep(&text)
    }

    pub fn show(&mut self, values: &[Value<'a>]) {
        let secrets = self.secrets_among(values);
        if !secrets.is_empty() {
            self.loader.give_up(self.process);
            secret::shown(self.process, &secrets);
        }
    }

    pub fn save(&mut self, values: &[Value<'a>]) {
        let secrets = self.secrets_among(values);
        secret::saved(self.process, &secrets);
    }

    /// Tells the loader that an environment variable is set.
    pub fn note_setting(&mut self, name: &str, value: Value<'a>) {
        let secrets = self.secrets_among(&[value]);
        self.loader.sets(self.process, name, &secrets);
    }
}

/// A result that gives away nothing of the secrets that it was made from.
pub fn without_secret(result: Value<'_>) -> Value<'_> {
    if result.gap().is_some_and(holds_secret) { Value::unknown() } else { result }
}
