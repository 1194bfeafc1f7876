//! From a tool call to a verdict: runs the analysis and holds each access against the policy.

mod decision;
mod judge;
mod message;
mod narrow;
mod sweep;

use std::time::Duration;

pub use decision::{Decision, Finding, Stop, Verdict};
pub use message::printable;

use crate::call::ToolCall;
use crate::environment::Environment;
use crate::policy::{Policies, PolicyError, Site};

/// Decides calls against the policies of one workspace, which it reads once.
///
/// It is `Send` but not `Sync`: give each thread its own.
#[derive(Debug)]
pub struct Guard {
    policies: Policies,
    environment: Environment,
    time_limit: Duration,
}

impl Guard {
    pub fn open(site: &Site, environment: Environment) -> Result<Self, PolicyError> {
        let policies = Policies::load(site, &environment, crate::hosts::HOOK_FILES)?;
        Ok(Self::new(policies, environment))
    }

    pub fn new(policies: Policies, environment: Environment) -> Self {
        Self { policies, environment, time_limit: crate::limits::TIME }
    }

    /// For a host that gives up on its hook sooner than [`crate::limits::TIME`].
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    pub fn policies(&self) -> &Policies {
        &self.policies
    }

    /// The verdict, found as soon as one access is denied.
    pub fn decide(&self, _call: &ToolCall) -> Decision {
        todo!()
    }

    /// The same verdict, with every pair that the call needs.
    pub fn explain(&self, _call: &ToolCall) -> Decision {
        todo!()
    }
}
