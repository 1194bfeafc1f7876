//! The part of `init` that writes a project's policy, or adds what it lacks.

use std::path::PathBuf;

use super::super::planner::{Planner, say};
use super::super::style::{DIM, HEADING};
use crate::guard::printable;
use crate::model::{bytes, path};
use crate::policy::{Draft, POLICY_NAMES, user_policy};
use crate::secrets::env_file::append;
use crate::setup::hooks::change::{lossy_text, read_bytes};
use crate::setup::hooks::{Change, Installation};
use crate::setup::policy::{self as text, Certainty, Choice, Secret, Survey};

/// The project's policy file, as the changes that have been accepted would leave it.
pub struct PolicyFile {
    root: String,
    path: PathBuf,
    /// `None` while there is no such file.
    contents: Option<Vec<u8>>,
    /// What the file starts from if it has to be made.
    seed: String,
    is_changed: bool,
}

impl PolicyFile {
    /// `None` if the policy is not this project's to change: a link may lead to one that others
    /// share, and `is_governed` with no file here means that a directory above has it.
    pub fn open(installation: &Installation, is_governed: bool) -> anyhow::Result<Option<Self>> {
        let (base, [agentignore, _, clineignore]) = (&installation.base, POLICY_NAMES);
        let (name, seed) = match POLICY_NAMES.into_iter().find(|name| base.join(name).exists()) {
            None if is_governed => return Ok(None),
            None => (agentignore, String::new()),
            Some(name) if name == clineignore => (agentignore, text::including(name)),
            Some(name) => (name, String::new()),
        };
        let (root, path) = (path::from_os(base), base.join(name));
        if path.is_symlink() {
            return Ok(None);
        }
        let contents = read_bytes(&path)?;
        Ok(Some(Self { root, path, contents, seed, is_changed: false }))
    }

    /// Makes each offer in turn. Returns the policy's text if it is about to change.
    pub fn complete(mut self, planner: &mut Planner) -> anyhow::Result<Option<String>> {
        let survey = Survey::of(&self.root);
        if self.contents.is_none() && self.seed.is_empty() {
            if !self.start(planner, &survey)? {
                return Ok(None);
            }
        } else {
            self.extend(planner, &survey)?;
        }
        let question = "Let programs load dotenv files, while their secrets stay masked?";
        self.add_last(planner, question, &text::usable_section(&self.draft()?, &survey))?;
        Ok(self.is_changed.then(|| bytes::decode(self.bytes()).into_owned()))
    }

    fn start(&mut self, planner: &mut Planner, survey: &Survey) -> anyhow::Result<bool> {
        let borrowed = self.borrowed(planner, survey)?;
        let theirs = Draft::parse(&borrowed, &self.root, None)?;
        let choice = choose(planner, text::unprotected(survey, &theirs))?;
        let policy = text::starter_policy(&self.root, survey, &borrowed, &choice)?;
        self.replace(planner, "Write this starter policy?", policy.into_bytes())
    }

    fn extend(&mut self, planner: &mut Planner, survey: &Survey) -> anyhow::Result<()> {
        if self.contents.is_none()
            && let Some(relaxed) = text::relaxed_policy(&self.root, survey)?
        {
            let question =
                "Let builds and installs use what .clineignore lists only to save tokens?";
            self.replace(planner, question, relaxed.into_bytes())?;
        }
        let policy = self.draft()?;
        if policy.is_packaging_list() {
            say(
                "azd wrote this .agentignore to list what it does not deploy. As a policy it would stop ordinary work.",
            )?;
            let question = "Keep only its secrets protected? azd will package the same files.";
            self.add_last(planner, question, &text::packaging_lines(&policy, survey))?;
        }
        let borrowed = self.borrowed(planner, survey)?;
        self.add_first(planner, "Enforce the rules that you wrote for other tools?", &borrowed)?;
        let choice = choose(planner, text::unprotected(survey, &self.draft()?))?;
        self.add_last(planner, "Add these lines to the policy?", &text::secret_lines(&choice))
    }

    /// The section for other tools' rules that are not yet in force.
    fn borrowed(&self, planner: &Planner, survey: &Survey) -> anyhow::Result<String> {
        let sources = text::unenforced(&self.root, &self.draft()?)?;
        let mut section =
            text::borrowed_section(&self.root, survey, &sources, &bytes::decode(self.bytes()))?;
        let wide = text::over_tracked_files(&Draft::parse(&section, &self.root, None)?, survey);
        let items =
            wide.iter().map(|(line, count)| (format!("{line}  (tracked files: {count})"), true));
        let question =
            "Other tools' rules that will stop `git grep`. Untick those that only save tokens";
        let kept = planner.select(question, items.collect())?.into_iter().flatten();
        let relaxed = wide.keys().zip(kept).filter(|(_, is_kept)| !is_kept);
        let relaxed = relaxed.map(|(pattern, _)| format!("!relax {pattern}"));
        text::add_section(&mut section, "These only save tokens too.", relaxed);
        Ok(section)
    }

    fn bytes(&self) -> &[u8] {
        self.contents.as_deref().unwrap_or(self.seed.as_bytes())
    }

    fn draft(&self) -> anyhow::Result<Draft> {
        Ok(Draft::parse(&bytes::decode(self.bytes()), &self.root, None)?)
    }

    fn with(&self, section: &str) -> anyhow::Result<Vec<u8>> {
        Ok(append(self.bytes(), &Vec::from_iter(section.lines().map(str::to_owned)))?)
    }

    fn add_last(
        &mut self,
        planner: &mut Planner,
        question: &str,
        section: &str,
    ) -> anyhow::Result<()> {
        if !section.is_empty() {
            self.replace(planner, question, self.with(section)?)?;
        }
        Ok(())
    }

    fn add_first(
        &mut self,
        planner: &mut Planner,
        question: &str,
        section: &str,
    ) -> anyhow::Result<()> {
        if !section.is_empty() {
            // Appending gives the lines the file's encoding. They then move up to its byte-order mark.
            let mut after = self.with(&format!("{}\n", section.trim_start()))?;
            let mark = encoding_rs::Encoding::for_bom(&after).map_or(0, |(_, length)| length);
            after[mark..].rotate_left(self.bytes().len() - mark);
            self.replace(planner, question, after)?;
        }
        Ok(())
    }

    fn replace(
        &mut self,
        planner: &mut Planner,
        question: &str,
        after: Vec<u8>,
    ) -> anyhow::Result<bool> {
        let before = self.contents.as_deref().map(lossy_text);
        let change = Change::write(self.path.clone(), before, after.clone());
        let is_accepted = planner.offer(question, &[change])?;
        if is_accepted {
            (self.contents, self.is_changed) = (Some(after), true);
        }
        Ok(is_accepted)
    }
}

/// Shows what was found and why, and asks about what is doubtful.
fn choose<'s>(planner: &Planner, secrets: Vec<&'s Secret>) -> anyhow::Result<Choice<'s>> {
    let (mut protected, doubtful): (Vec<_>, Vec<_>) =
        secrets.into_iter().partition(|secret| secret.certainty == Certainty::Sure);
    show("Secrets found", &protected)?;
    let item =
        |it: &&Secret| (format!("{}  ({})", it.path, it.reason), it.certainty == Certainty::Likely);
    let question = "These may be secret. Tick those to protect";
    let Some(ticks) = planner.select(question, doubtful.iter().map(item).collect())? else {
        let mut choice = Choice::by_default(doubtful);
        show("Probably secret, so protected too", &choice.protected)?;
        show("Left readable; run `shellfence init` in a terminal to choose", &choice.undecided)?;
        choice.protected.extend(protected);
        choice.protected.sort_by_key(|secret| &secret.path);
        return Ok(choice);
    };
    let mut dismissed = Vec::new();
    for (secret, is_ticked) in doubtful.into_iter().zip(ticks) {
        if is_ticked { protected.push(secret) } else { dismissed.push(secret) }
    }
    Ok(Choice { protected, dismissed, undecided: Vec::new() })
}

fn show(heading: &str, secrets: &[&Secret]) -> std::io::Result<()> {
    if !secrets.is_empty() {
        say(format_args!("{HEADING}{heading}{HEADING:#}"))?;
    }
    secrets.iter().try_for_each(|secret| {
        say(format_args!("  {}  {DIM}({}){DIM:#}", printable(&secret.path), secret.reason))
    })
}

/// Offers a policy for the home directory, if the user has none.
pub fn offer_personal(planner: &mut Planner, installation: &Installation) -> anyhow::Result<()> {
    let environment = &installation.environment;
    let file = user_policy(environment).map(|file| path::to_os(&file).into_owned());
    if let Some(file) = file.filter(|file| file.symlink_metadata().is_err())
        && let Some(policy) = environment.home().and_then(|home| text::personal_policy(&home))
    {
        let question = "Protect the credentials in your home directory, in every project?";
        planner.offer(question, &[Change::write(file, None, policy)])?;
    }
    Ok(())
}
