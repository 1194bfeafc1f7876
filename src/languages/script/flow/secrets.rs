//! Loading secrets, and following them to where they get out.

use smallvec::SmallVec;

use super::Flow;
use super::call::Call;
use super::value::{ScopeId, Stream, Value};
use crate::follow::effort::{Effort, is_gap};
use crate::follow::secret;
use crate::languages::script::library::{SecretUse, is_standard_error, secret_use};
use crate::model::access::Operation;
use crate::model::secret_gap::{changed, holds_secret, is_secret};
use crate::model::value::{Content, Source, UNKNOWN};

/// How many values inside a list or an object are looked at for secrets.
const SEARCHED: usize = 1024;

/// `text` with every gap but its secrets as unknown text.
pub fn with_plain_gaps(text: &str) -> String {
    text.replace(|c| is_gap(c) && !is_secret(c), UNKNOWN)
}

impl<'a> Flow<'a, '_> {
    /// The variables of the dotenv files in `paths`. With `exports`, they enter the environment.
    pub(super) fn load_dotenv(&mut self, paths: &[Value<'a>], exports: bool) -> Value<'a> {
        let mut variables = Vec::new();
        for file in Vec::from_iter(paths.iter().flat_map(|&path| self.paths(path))) {
            if exports {
                self.report(|process| secret::load(process, file));
            } else {
                self.report(|process| process.touch(file, Operation::Load));
            }
            variables.extend(secret::variables(self.process, file));
        }
        if variables.is_empty() { Value::Unknown } else { Value::Object(self.object_of(variables)) }
    }

    /// The environment, with what the interpreter loads by habit.
    pub(super) fn environment(&mut self) -> Value<'a> {
        for name in std::mem::take(&mut self.habitual_files) {
            secret::define(self.process, self.job.code.with(name));
        }
        self.has_named_environment = true;
        Value::Environment
    }

    /// An object in place of the environment, if that has a secret. Any other value stays.
    pub(super) fn spelled_out(&mut self, value: Value<'a>) -> Value<'a> {
        if value != Value::Environment {
            return value;
        }
        let variables = self.variables();
        let has_secret = variables.iter().any(|(_, value)| holds_secret(value));
        if has_secret { Value::Object(self.object_of(variables)) } else { value }
    }

    fn variables(&mut self) -> Vec<(&'a str, &'a str)> {
        let names = self.process.env_names();
        self.spend(names.len());
        names.into_iter().filter_map(|name| Some((name, self.process.env(name)?))).collect()
    }

    fn object_of(&mut self, variables: Vec<(&'a str, &'a str)>) -> ScopeId {
        let object = self.store.new_vague_object();
        for (name, text) in variables {
            self.store.set(object, name, Value::text(text));
        }
        object
    }

    /// The gaps of the secrets that printing `values` would show.
    pub(super) fn secrets_among(&mut self, values: &[Value<'a>]) -> &'a str {
        let (mut found, mut pending) = (String::new(), SmallVec::<[_; 16]>::from_slice(values));
        let may_be_nested = !self.process.secrets().is_empty() || self.has_named_environment;
        let (mut next, mut has_seen_environment) = (0, false);
        while let Some(&value) = pending.get(next) {
            next += 1;
            let room = SEARCHED.saturating_sub(pending.len());
            match value {
                Value::Text(text) if holds_secret(text.text) => {
                    found.extend(text.text.matches(is_secret))
                }
                Value::Environment if !std::mem::replace(&mut has_seen_environment, true) => {
                    found.extend(self.variables().iter().flat_map(|it| it.1.matches(is_secret)))
                }
                _ if !may_be_nested => {}
                Value::Either(all) => pending.extend_from_slice(all),
                Value::List(list) => {
                    pending.extend(self.store.lists[list.0].items.iter().take(room).copied())
                }
                // An instance of a class decides for itself what it shows.
                Value::Object(object) if self.store.scopes[object.0].prototype.is_none() => {
                    pending.extend(self.store.entries(object).take(room).map(|entry| entry.1))
                }
                _ => {}
            }
        }
        self.spend(next / 16);
        if found.is_empty() { "" } else { self.keep(&found) }
    }

    /// `values` for a function that gives back nothing of their secrets.
    pub(super) fn without_secrets(&mut self, values: &[Value<'a>]) -> SmallVec<[Value<'a>; 4]> {
        if !holds_secret(self.gap_of(values)) {
            return values.into();
        }
        let parts = Vec::from_iter(values.iter().flat_map(|&value| self.parts(value)));
        let blank = |part: Value<'a>| match part {
            Value::Text(text) => text.with(self.keep(&text.text.replace(is_secret, UNKNOWN))),
            other => other,
        };
        parts.into_iter().map(blank).collect()
    }

    /// `text` as it leaves the program, less the secrets that do not count.
    pub(super) fn outgoing(&mut self, text: &'a str) -> &'a str {
        if !holds_secret(text) {
            return text;
        }
        // A loop over items that are there, in an unknown order, adds a doubt of its own.
        let is_definite = self.doubts <= self.uncounted_loops;
        // A pattern that was not compiled may have ruled the secret out.
        let must_wait = !is_definite && self.effort == Effort::Literals;
        if must_wait {
            self.needed = self.needed.max(Effort::Names);
        }
        if must_wait || !(is_definite || self.provenance.counts_possible_accesses()) {
            return self.keep(&text.replace(is_secret, UNKNOWN));
        }
        self.loader.give_up(self.process);
        text
    }

    /// The rest of the output is worked out only if it is used, but secrets are always passed on.
    pub(super) fn finish_with_secrets(&mut self) {
        self.loader.give_up(self.process);
        if !self.printed_secrets.is_empty() {
            let pieces = self.printed_secrets.iter().map(|text| with_plain_gaps(text));
            let pieces = pieces.map(|text| &*self.arena.alloc_str(&text));
            self.process.print(Content::any_of(pieces, Source::Call));
        }
    }

    pub(super) fn show(&mut self, values: &[Value<'a>]) {
        let secrets = self.secrets_among(values);
        let secrets = self.outgoing(secrets);
        self.report(|process| secret::shown(process, secrets));
    }

    pub(super) fn save(&mut self, values: &[Value<'a>]) {
        let secrets = self.secrets_among(values);
        let secrets = self.outgoing(secrets);
        self.report(|process| secret::saved(process, secrets));
    }

    /// Whether `stream` is a pipe or a descriptor that has a secret in it.
    pub(super) fn pipes_secret(&mut self, stream: Stream<'a>) -> bool {
        let file = match stream {
            Stream::Stdin | Stream::Input => "/dev/stdin",
            Stream::Reading(file) => file,
            _ => return false,
        };
        secret::piped_through(self.process, self.job.code.with(file)).is_some()
    }

    /// Whether a condition is open while secrets are piped in. The pass that keeps the output then
    /// runs too, and it tells better which lines are printed.
    pub(super) fn may_be_sifting_input(&mut self) -> bool {
        let mut operands = self.job.argv.iter();
        self.doubts > self.uncounted_loops
            && (self.pipes_secret(Stream::Stdin)
                || operands.any(|word| self.pipes_secret(Stream::Reading(word.text))))
    }

    /// A function that is given an input and an output, as `pipe` is, copies one to the other.
    pub(super) fn copy_piped_secrets(&mut self, given: &[Value<'a>]) {
        if self.process.secrets().is_empty() {
            return;
        }
        let is_piped = |it: &&Value<'a>| matches!(**it, Value::Stream(it) if self.pipes_secret(it));
        let Some(&input) = given.iter().find(is_piped) else { return };
        let text = self.read_all(input);
        for &output in given {
            match output {
                Value::Stream(Stream::Stdout | Stream::Writing(_)) => self.write(output, text),
                Value::Symbol(name) if is_standard_error(name) => self.show(&[text]),
                _ => {}
            }
        }
    }

    /// `text` after an edit of its characters.
    pub(super) fn edited(&mut self, text: &str) -> &'a str {
        self.keep(&changed(text))
    }

    /// What a function that is not followed gives, if that has a secret. `receiver` may be unknown.
    pub(super) fn pass_secrets(
        &mut self,
        receiver: Value<'a>,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let is_own_method = matches!(receiver, Value::Text(text) if holds_secret(text.text));
        let usage = secret_use(call.name).or(is_own_method.then_some(SecretUse::Encode))?;
        let named = call.named.iter().map(|named| named.1);
        let mut given = SmallVec::<[_; 8]>::from_iter(call.values.iter().copied().chain(named));
        match usage {
            SecretUse::Show => self.show(&given),
            SecretUse::Save => self.save(&given),
            SecretUse::Test => {}
            SecretUse::Dump if matches!(call.at(1), Value::Stream(_)) => {
                let secrets = self.secrets_among(&[call.at(0)]);
                if !secrets.is_empty() {
                    self.write(call.at(1), Value::text(secrets));
                }
            }
            SecretUse::Copy => {
                given.push(receiver);
                return given.into_iter().find(|&one| !self.secrets_among(&[one]).is_empty());
            }
            SecretUse::Render | SecretUse::Dump | SecretUse::Encode => {
                given.push(receiver);
                let secrets = Some(self.secrets_among(&given)).filter(|it| !it.is_empty())?;
                let secrets =
                    if usage == SecretUse::Encode { self.edited(secrets) } else { secrets };
                return Some(self.concatenate(&[Value::Unknown, Value::text(secrets)]));
            }
        }
        None
    }
}
