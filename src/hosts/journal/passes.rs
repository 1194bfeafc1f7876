//! The stopped calls that the user has let pass. Only a call that is being stopped looks here.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::Journal;
use crate::guard::{Decision, Stop, Verdict};
use crate::model::call::ToolCall;
use crate::model::digest;

/// How long a pass for one use waits for it.
pub const WAIT: Duration = Duration::from_secs(3600);
/// A host may run two hooks for one call. The second starts within this time of the first's end.
const SECOND_HOOK: Duration = Duration::from_secs(5);

#[derive(Deserialize, Serialize)]
struct Pass {
    until: SystemTime,
    once: bool,
}

/// Names a stopped call, if a pass could lift its stop. The tool's name is left out, since a host
/// may tell each of its two hooks another.
pub fn name_of(call: &ToolCall, decision: &Decision) -> Option<String> {
    let is_liftable = match decision.stop.as_ref()? {
        Stop::Policy { .. } | Stop::Failure { .. } => false,
        Stop::Denied { finding, .. } if decision.verdict == Verdict::Deny => {
            !finding.rule.as_ref()?.protects_guard()
        }
        _ => true,
    };
    is_liftable.then(|| digest::of(&format!("{:?}{:?}", call.steps, call.edits)))
}

impl Journal {
    /// Lets `call` pass for `time`, or else once.
    pub fn grant(&self, call: &str, time: Option<Duration>) -> io::Result<()> {
        let until = SystemTime::now().checked_add(time.unwrap_or(WAIT));
        let pass = Pass { until: until.ok_or(io::ErrorKind::InvalidInput)?, once: time.is_none() };
        self.revoke(call);
        self.open(&self.pass_files(call)[0])?.write_all(&serde_json::to_vec(&pass)?)
    }

    fn revoke(&self, call: &str) {
        self.pass_files(call).iter().for_each(|file| _ = fs::remove_file(file));
    }

    /// Uses the pass for `call`, if there is one. `attempt` is the host's own id for it, or empty.
    pub fn redeem(&self, call: &str, attempt: &str) -> bool {
        let [file, used] = self.pass_files(call);
        let bytes = file.is_file().then(|| fs::read(file).ok()).flatten().unwrap_or_default();
        let Ok(pass) = serde_json::from_slice::<Pass>(&bytes) else { return false };
        if pass.until < SystemTime::now() {
            self.revoke(call);
            return false;
        } else if !pass.once {
            return true;
        }
        // Of hooks that run side by side, only one creates the file.
        if let Ok(mut first) = File::create_new(&used) {
            return first.write_all(attempt.as_bytes()).is_ok();
        }
        let age = |found: fs::Metadata| Some(found.modified().ok()?.elapsed().unwrap_or_default());
        let is_same = |first: String| first == attempt || first.is_empty() || attempt.is_empty();
        used.metadata().ok().and_then(age).is_some_and(|age| age < SECOND_HOOK)
            && fs::read_to_string(used).is_ok_and(is_same)
    }

    fn pass_files(&self, call: &str) -> [PathBuf; 2] {
        ["pass", "used"].map(|kind| self.directory.join(format!("{kind}-{call}")))
    }
}
