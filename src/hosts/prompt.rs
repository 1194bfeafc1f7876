//! The files that a host attaches to the user's prompt, which reach the model without a tool call.

use std::borrow::Cow;
use std::error::Error;
use std::fs::File;
use std::io::Read;

use super::json::Object;
use super::lowering::{Lowered, Lowering, PATH_BYTES};
use super::reply::Outcome;
use super::{Refusal, Reply, output};
use crate::guard::{Finding, Guard, Stop, printable};
use crate::model::access::Operation;
use crate::model::call::Syntax;
use crate::model::{bytes, limits, path};

/// How a host shows the hook a prompt.
#[derive(Debug)]
pub struct Prompt {
    pub attached: Attached,
    /// Keeps the prompt from the model, and tells the user why.
    pub refuse: fn(reason: &str) -> Reply,
}

#[derive(Debug)]
pub enum Attached {
    /// The payload names the files, and the host will read them.
    Named(fn(&Object<'_>, &mut Lowering<'_>) -> Lowered),
    /// The payload's `file` is one, and the plugin that asks will mask its text.
    Masked,
    /// The host has put each file's text in `prompt`, after its path. A mention that it passed over
    /// attaches nothing.
    Inlined {
        /// The field that holds `prompt`, if the payload itself does not.
        within: Option<&'static str>,
        /// What stands on each side of the path.
        before: &'static str,
        after: &'static str,
        /// What follows the typed text if anything is attached, for a host that gives no path
        /// for a picture or a PDF.
        typed_until: Option<&'static str>,
    },
}

impl Prompt {
    /// Adds the steps that read the attached files.
    pub fn lower(&self, payload: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
        match self.attached {
            Attached::Named(lower) => lower(payload, to),
            Attached::Masked => to.files(payload, &["file"], Operation::Read),
            Attached::Inlined { within, before, after, typed_until } => {
                let text = prompt_within(within, payload)?;
                if let Some((typed, _)) = typed_until.and_then(|end| text.split_once(end)) {
                    to.prompt(typed.into(), &[Syntax::Mention])?;
                }
                let files = text.split(before).skip(1).filter_map(|rest| rest.split_once(after));
                (files.map(|(file, _)| file))
                    .filter(|file| file.len() <= PATH_BYTES && !file.contains('\n'))
                    .try_for_each(|file| to.file(file, Operation::Read))
            }
        }
    }

    /// Refuses a prompt that attaches a protected file, or one that holds a copy of a secret.
    pub fn check(
        &self,
        payload: &Object<'_>,
        guard: &Guard,
        to: &Lowering<'_>,
    ) -> Result<Outcome, Box<dyn Error>> {
        let decision = guard.explain(&to.call);
        let cause = match decision.stop {
            Some(Stop::Denied { finding: Finding { path, rule, .. }, .. }) => {
                let rule = rule.as_ref().map(ToString::to_string).unwrap_or_default();
                format!("{} may not be read ({rule})", path::shown(&path))
            }
            Some(
                Stop::Unresolved { reason, .. }
                | Stop::Policy { reason }
                | Stop::Failure { reason },
            ) => return Err(reason.into()),
            Some(Stop::Exposes { .. } | Stop::Marker { .. }) => {
                return Err("it would show a secret".into());
            }
            None if matches!(self.attached, Attached::Masked) => return Ok(Outcome::default()),
            None if decision.findings.is_empty() || guard.policies().is_empty() => {
                return Ok(Outcome::default());
            }
            None => match self.copied_keys(payload, &decision.findings, guard, to)? {
                Some(keys) => format!("an attached file holds the value of {keys}"),
                None => return Ok(Outcome::default()),
            },
        };
        let reason = format!(
            "shellfence kept this from the model: {}.\n\
             To speak of a file without attaching it, write its path without `@`.",
            printable(&cause)
        );
        Ok(Outcome::stop(self.refuse, reason))
    }

    pub fn unchecked(&self, cause: &str) -> Outcome {
        let reason = format!(
            "shellfence kept this from the model, as what it attaches could not be checked: {}. \
             Run `shellfence doctor`.",
            printable(cause)
        );
        Outcome::stop(self.refuse, reason)
    }

    /// A secret that the user typed is the user's choice, so only attached text is searched.
    fn copied_keys(
        &self,
        payload: &Object<'_>,
        files: &[Finding],
        guard: &Guard,
        to: &Lowering<'_>,
    ) -> Result<Option<String>, Box<dyn Error>> {
        let masker = output::masker(guard.policies(), to.environment)?;
        if let Attached::Inlined { within, before, .. } = self.attached {
            let text = prompt_within(within, payload)?;
            let attached = bytes::restore(text.split_once(before).unwrap_or_default().1);
            return Ok(output::listed(masker.keys_in(attached.as_bytes())));
        }
        let root = guard.policies().roots().next().unwrap_or(&to.bases[0]);
        for file in files.iter().map(|file| path::join(root, &file.path)) {
            let (file, mut contents) = (path::to_os(&file), Vec::new());
            // What cannot be opened here, the host cannot attach.
            if let Some(Ok(opened)) = file.is_file().then(|| File::open(&file)) {
                opened.take(limits::PAYLOAD_BYTES as u64).read_to_end(&mut contents)?;
            }
            if let Some(keys) = output::listed(masker.keys_in(bytes::decode(&contents).as_bytes()))
            {
                return Ok(Some(keys));
            }
        }
        Ok(None)
    }
}

fn prompt_within<'a>(within: Option<&str>, payload: &Object<'a>) -> Result<Cow<'a, str>, Refusal> {
    let prompt = match within {
        Some(key) => payload.get(key).object()?.get("prompt"),
        None => payload.get("prompt"),
    };
    Ok(prompt.text().unwrap_or_default())
}

/// For a host that attaches each `@path` in `prompt`.
pub fn mentions(payload: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    mentions_under("prompt", payload, to)
}

pub fn mentions_under(key: &str, fields: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let text = fields.text(key).filter(|text| text.contains('@'));
    text.map_or(Ok(()), |text| to.prompt(text, &[Syntax::Mention]))
}
