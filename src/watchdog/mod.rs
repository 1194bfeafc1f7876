//! Holds the process to its time and memory, whatever its code is doing.
//!
//! A host runs the call if its hook hangs or crashes. So once [`watch`] has been called, running
//! out of either, or a crash, interrupts the work for good: the process says its last words, ends
//! its children and exits. The polled [`crate::model::limits`] come first and give better reasons.

mod system;

use std::cell::Cell;
use std::process::Child;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU8, AtomicUsize};
use std::time::Duration;

pub use system::Allocator;

use crate::model::limits::{PROCESS_BYTES, STACK_COUNTER};

/// How long a reply that has been begun, and the log after it, may still take.
const GRACE: Duration = Duration::from_secs(1);

/// Why the work was interrupted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Overrun {
    #[error("{}", crate::model::limits::Limit::Time)]
    Time,
    #[error("checking the call takes more than the memory limit of {} MiB", PROCESS_BYTES >> 20)]
    Memory,
    #[error("shellfence had an internal error (it reached the stack limit, or crashed)")]
    Crash,
}

type LastWords = Box<dyn Fn(Overrun) + Send + Sync>;

static LAST_WORDS: OnceLock<LastWords> = OnceLock::new();
static IS_WATCHING: AtomicBool = AtomicBool::new(false);
/// Whether someone has the right to reply. It is given once.
static IS_CLAIMED: AtomicBool = AtomicBool::new(false);
static IS_LATE: AtomicBool = AtomicBool::new(false);
/// Until there is a reply, the status that most hosts take for a refusal.
static EXIT_CODE: AtomicU8 = AtomicU8::new(2);
/// Signed, since what was allocated before the watch began may be freed during it.
static BYTES_HELD: AtomicIsize = AtomicIsize::new(0);
/// Zero is a free place. Children overlap only while one's answer leads to another question.
static CHILDREN: [AtomicUsize; 16] = [const { AtomicUsize::new(0) }; 16];

thread_local! {
    /// Set on the thread that says the last words.
    static IS_STOPPING: Cell<bool> = const { Cell::new(false) };
}

/// Starts the watch, which costs a few system calls. Memory is watched only in a program whose
/// global allocator is [`Allocator`].
///
/// `last_words` may run in a signal handler, in the middle of any other code. It may allocate,
/// which then draws on a reserve, and use files and the standard streams. It must take no other
/// lock, and must call [`claim_reply`] before it prints, as all other code must.
pub fn watch(time: Duration, last_words: impl Fn(Overrun) + Send + Sync + 'static) {
    if LAST_WORDS.set(Box::new(last_words)).is_ok() {
        STACK_COUNTER.get_or_init(|| count);
        IS_WATCHING.store(true, SeqCst);
        system::catch_crashes();
        system::set_alarm(time);
    }
}

/// Takes the right to reply, so that no reply is written twice. If the watchdog already has it,
/// this never returns. An overrun from here on ends the process in silence, with `exit_code`.
pub fn claim_reply(exit_code: u8) {
    if !IS_STOPPING.get() && IS_CLAIMED.swap(true, SeqCst) {
        give_way();
    }
    EXIT_CODE.store(exit_code, SeqCst);
}

/// Lifts the limits after [`claim_reply`], for output that a person may take their time over.
pub fn stand_down() {
    IS_WATCHING.store(false, SeqCst);
}

/// While this lives, a child does not outlive an overrun.
#[derive(Debug)]
pub struct Leash(Option<&'static AtomicUsize>);

impl Leash {
    pub fn on(child: &Child) -> Self {
        let id = system::identify(child);
        Self(CHILDREN.iter().find(|place| place.compare_exchange(0, id, SeqCst, SeqCst).is_ok()))
    }
}

impl Drop for Leash {
    fn drop(&mut self) {
        self.0.inspect(|place| place.store(0, SeqCst));
    }
}

/// Counts memory that has been taken or, if negative, given back.
#[inline]
pub(crate) fn count(bytes: isize) {
    if IS_WATCHING.load(Relaxed)
        && BYTES_HELD.fetch_add(bytes, Relaxed).saturating_add(bytes) > PROCESS_BYTES as isize
    {
        stop(Overrun::Memory);
    }
}

/// Returns if a reply is under way, which then has until the next alarm.
fn on_alarm() {
    if !IS_WATCHING.load(SeqCst) {
        return;
    }
    system::set_alarm(GRACE);
    if IS_LATE.swap(true, SeqCst) {
        exit();
    }
    stop_unless_claimed(Overrun::Time);
}

#[cold]
fn stop(overrun: Overrun) -> ! {
    stop_unless_claimed(overrun);
    give_way()
}

fn stop_unless_claimed(overrun: Overrun) {
    if !IS_CLAIMED.swap(true, SeqCst) {
        IS_STOPPING.set(true);
        if let Some(last_words) = LAST_WORDS.get() {
            // Neither a signal handler nor an allocator may unwind.
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| last_words(overrun)));
        }
        exit();
    }
}

/// Leaves another thread the time to finish its reply.
fn give_way() -> ! {
    std::thread::sleep(GRACE);
    exit()
}

fn exit() -> ! {
    let children = CHILDREN.each_ref().map(|place| place.swap(0, SeqCst));
    system::exit(children.iter().copied().filter(|&id| id != 0), EXIT_CODE.load(SeqCst))
}
