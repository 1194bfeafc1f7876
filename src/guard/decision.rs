//! The guard's answer, with its evidence.

use std::fmt;

use serde::Serialize;

use crate::model::access::{Exposed, Permission};
use crate::model::span::Span;
use crate::policy::Rule;

/// Ordered, so that the strictest is the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// No objection. The host's own approval still follows.
    Allow,
    /// The call's own text could not be followed, or it changes a host's settings.
    Unresolved,
    /// The call must not run.
    Deny,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One `(path, permission)` pair that a call needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// Relative to the main root if it is inside it. An unknown stretch shows as `…`.
    pub path: String,
    /// What the call needs there.
    pub permission: Permission,
    /// The pair stands for a sweep of the tree at `path`.
    pub tree: bool,
    /// Empty for a redirection or a host's own tool.
    pub program: String,
    /// Which of the call's steps `span` lies in.
    pub step: usize,
    /// The text that gives the path.
    pub span: Span,
    /// The file that the call writes, if it is the host that needs the pair, on loading that file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loaded_by: Option<String>,
    /// The package script, recipe or module that needs the pair, if the call does not name it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub behind: Option<String>,
    /// The rule that decided, if one matched.
    pub rule: Option<Rule>,
    /// The rule gives way: to an `allow` pattern, the user's pass or a formatter.
    pub exempt: bool,
    /// Set if the rule denies the pair, and the file is usable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// Why `shellfence env set` cannot make this change to a usable file either.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

/// What a call does with a usable file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Usage {
    /// It loads the file, and its output is masked.
    MaskedLoad,
    /// It loads the file, and nothing masks its output.
    UnmaskedLoad,
    /// It creates the file where there is none.
    Creation,
    /// It copies the file to a new path that is equally protected.
    Copy,
    /// It runs `shellfence env show` or `shellfence env set`.
    EnvCommand,
    /// It reads the file, and may show it.
    Reading,
    /// It changes the file's contents.
    Change,
    /// Anything else, such as a removal or a copy to an unprotected path.
    Other,
}

impl Usage {
    /// Whether `!usable` lifts the rule for it.
    pub fn is_allowed(self) -> bool {
        matches!(self, Self::MaskedLoad | Self::Creation | Self::Copy | Self::EnvCommand)
    }
}

impl Finding {
    /// Whether this pair stops the call.
    pub fn is_denied(&self) -> bool {
        !self.exempt
            && !self.usage.is_some_and(Usage::is_allowed)
            && self.rule.as_ref().is_some_and(|rule| rule.denies)
    }
}

/// Why a call is stopped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase", tag = "cause")]
pub enum Stop {
    /// A rule forbids something that the call needs.
    Denied {
        /// The first such pair.
        finding: Finding,
        /// A narrower command that does the same job, which the guard has checked.
        suggestion: Option<String>,
    },
    /// The call would let out a secret value that it loads or inherits.
    Exposes {
        /// The variable that holds the value.
        key: String,
        /// The usable file that it is loaded from. `None` if it is inherited.
        file: Option<String>,
        /// How it would get out.
        how: Exposed,
        /// The package script, recipe or module that lets it out, if the call does not name it.
        #[serde(skip_serializing_if = "Option::is_none")]
        behind: Option<String>,
        /// Which of the call's steps `span` lies in.
        step: usize,
        /// The text that lets it out.
        span: Span,
        /// A command that does the job without that, which the guard has checked.
        suggestion: Option<String>,
    },
    /// The call would write `<masked:KEY>` to a file that has the value, and so lose it.
    Marker {
        /// The marker's key.
        key: String,
        /// The file.
        file: String,
    },
    /// The call's own text could not be followed.
    Unresolved {
        /// What could not be followed.
        reason: String,
        /// Which of the call's steps `span` lies in.
        step: usize,
        /// The text in question.
        span: Span,
    },
    /// A policy or settings file cannot be used.
    Policy {
        /// The file and its problem.
        reason: String,
    },
    /// A limit was passed, or the call could not be read.
    Failure {
        /// The limit or the fault.
        reason: String,
    },
}

/// The guard's answer to one call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Decision {
    /// Whether the call may run.
    pub verdict: Verdict,
    /// Set unless the verdict is allow.
    pub stop: Option<Stop>,
    /// Every pair, in order. Filled only by [`super::Guard::explain`].
    pub findings: Vec<Finding>,
}

impl Decision {
    pub(crate) fn allow() -> Self {
        Self { verdict: Verdict::Allow, stop: None, findings: Vec::new() }
    }

    /// A deny for a call that could not be checked.
    pub(crate) fn failure(reason: impl ToString) -> Self {
        Self::deny(Stop::Failure { reason: reason.to_string() })
    }

    pub(crate) fn deny(stop: Stop) -> Self {
        Self { verdict: Verdict::Deny, stop: Some(stop), findings: Vec::new() }
    }
}

impl From<crate::policy::PolicyError> for Decision {
    fn from(error: crate::policy::PolicyError) -> Self {
        Self::deny(Stop::Policy { reason: error.to_string() })
    }
}
