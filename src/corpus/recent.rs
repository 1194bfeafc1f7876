//! A quick trial of a project's policy on what its agents did in the last month.

use std::cmp::Reverse;
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use super::import::{self, Counts, Entry, Selection};
use super::{Answer, Examiner, Testbed};
use crate::model::environment::Environment;
use crate::model::path;

const MONTH: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// The time for reading transcripts, and again for judging their calls.
const STAGE_TIME: Duration = Duration::from_millis(1500);

/// Where each host keeps its transcripts. The first place that the environment gives holds.
const STORES: [&[&str]; 6] = [
    &["$CLAUDE_CONFIG_DIR/projects", ".claude/projects"],
    &["$CODEX_HOME/sessions", ".codex/sessions"],
    &["$GEMINI_CLI_HOME/.gemini/tmp", ".gemini/tmp"],
    &["$COPILOT_HOME/session-state", ".copilot/session-state"],
    &["$XDG_DATA_HOME/opencode/opencode.db", ".local/share/opencode/opencode.db"],
    &[".cline/data/sessions"],
];

#[derive(Debug, Default)]
pub struct Trial {
    pub calls: u64,
    pub stopped: u64,
    pub by_rule: Counts,
    /// False if time ran out, so that `calls` are only some of the month's.
    pub is_whole: bool,
}

/// The hosts' stores of transcripts that exist on this machine.
pub fn stores(environment: &Environment) -> Vec<PathBuf> {
    let places = STORES.iter().filter_map(|all| all.iter().find_map(|it| environment.expand(it)));
    places.map(|place| path::to_os(&place).into_owned()).filter(|place| place.exists()).collect()
}

/// `None` if no call is known to have been made in `root`, or if it has no usable policy.
pub fn trial(root: &Path, stores: Vec<PathBuf>) -> Option<Trial> {
    let testbed = Testbed::at(root).ok().filter(|_| !stores.is_empty())?;
    Examiner::new(&testbed).has_policy().ok().filter(|&has_policy| has_policy)?;
    let since = SystemTime::now().checked_sub(MONTH)?;
    let name = path::file_name(testbed.root()).to_owned();
    let (entries, read_all) = in_time(move |to| read(&stores, &name, since, to));

    let (root, since) = (Some(path::from_os(root)), Some(since));
    let (outcomes, judged_all) = in_time(move |to| {
        let (mut entries, _) = Selection { root, since, ..Selection::default() }.apply(entries);
        entries.sort_by_key(|entry| Reverse(entry.time));
        let mut examiner = Examiner::new(&testbed);
        let mut outcomes = entries.iter().flat_map(|entry| examiner.examine(&entry.case));
        let _ = outcomes.try_for_each(|outcome| to.send(outcome));
    });
    let mut trial = Trial { is_whole: read_all && judged_all, ..Trial::default() };
    for outcome in outcomes {
        trial.calls += 1;
        trial.stopped += u64::from(outcome.answer != Answer::Allow);
        if let Some(rule) = outcome.rule {
            *trial.by_rule.entry(rule).or_default() += 1;
        }
    }
    (trial.calls > 0).then_some(trial)
}

/// Files with the project's name in their path come first, and then the newest.
fn read(stores: &[PathBuf], name: &str, since: SystemTime, to: &Sender<Entry>) {
    let mut files = Vec::from_iter(
        (stores.iter().flat_map(|store| import::files(store)).flatten())
            .filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file)))
            .filter(|(changed, _)| *changed >= since),
    );
    files.sort_by_cached_key(|(changed, file)| {
        Reverse((file.to_string_lossy().contains(name), *changed))
    });
    let mut is_late = false;
    for (_, file) in files {
        // `corpus import` is the place to learn what cannot be read.
        let _ = import::read(&file, None, &mut |entry| {
            let placed = entry.ok().filter(|entry| entry.directory().is_some());
            is_late |= placed.is_some_and(|entry| to.send(entry).is_err());
        });
        if is_late {
            break;
        }
    }
}

/// What `work` sends in [`STAGE_TIME`], and whether it finished. Its sends fail after that.
fn in_time<T: Send + 'static>(work: impl FnOnce(&Sender<T>) + Send + 'static) -> (Vec<T>, bool) {
    let (sender, receiver) = mpsc::channel();
    let end = Instant::now() + STAGE_TIME;
    // Never joined: one large file or slow call must not keep the user waiting.
    let _ = thread::Builder::new().spawn(move || work(&sender));
    let next = || receiver.recv_timeout(end.checked_duration_since(Instant::now())?).ok();
    (iter::from_fn(next).collect(), Instant::now() < end)
}
