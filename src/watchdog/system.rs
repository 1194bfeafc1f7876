//! What the watchdog needs from the allocator and the operating system.

#![allow(unsafe_code, reason = "an allocator and signal handlers cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub(super) use self::os::{catch_crashes, exit, identify, set_alarm};
use super::{IS_STOPPING, IS_WATCHING, Overrun, count, stop};

/// What the system's allocator adds to a block, at most.
const BLOCK_OVERHEAD: usize = 32;
const RESERVE_BYTES: usize = 1 << 20;

/// The last words allocate here, since they may have interrupted the system's allocator. Its pages
/// cost nothing until then.
static mut RESERVE: [u8; RESERVE_BYTES] = [0; RESERVE_BYTES];
static RESERVE_USED: AtomicUsize = AtomicUsize::new(0);

/// The system's allocator, with its use counted.
#[derive(Debug)]
pub struct Allocator;

// SAFETY: each block is the system's, or a stretch of the reserve that is handed out once. The
// thread that draws on the reserve frees nothing and shares nothing, so the system is given back
// only its own blocks. Nothing here unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if IS_STOPPING.get() {
            return from_reserve(layout);
        }
        // SAFETY: the caller's promises are passed on.
        counted(layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if IS_STOPPING.get() {
            return from_reserve(layout);
        }
        // SAFETY: the caller's promises are passed on.
        counted(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !IS_STOPPING.get() {
            // SAFETY: the caller's promises are passed on.
            unsafe { System.dealloc(block, layout) };
            count(-cost(layout.size()));
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if IS_STOPPING.get() {
            // SAFETY: the caller promises that `size` suits this alignment.
            let new =
                from_reserve(unsafe { Layout::from_size_align_unchecked(size, layout.align()) });
            if !new.is_null() {
                // SAFETY: the blocks are distinct, and each holds at least this much.
                unsafe { new.copy_from_nonoverlapping(block, size.min(layout.size())) };
            }
            return new;
        }
        // SAFETY: the caller's promises are passed on.
        let new = counted(size, || unsafe { System.realloc(block, layout, size) });
        // Not before now: a block that moves is held twice.
        count(-cost(layout.size()));
        new
    }
}

fn cost(size: usize) -> isize {
    size.saturating_add(BLOCK_OVERHEAD).min(isize::MAX as usize) as isize
}

#[inline]
fn counted(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    count(cost(size));
    let block = allocate();
    if block.is_null() && IS_WATCHING.load(Relaxed) {
        stop(Overrun::Memory);
    }
    block
}

/// A block of zeroes, or null if the reserve is spent.
#[cold]
fn from_reserve(layout: Layout) -> *mut u8 {
    let length = layout.size().saturating_add(layout.align()).min(RESERVE_BYTES + 1);
    let start = RESERVE_USED.fetch_add(length, Relaxed);
    if start + length > RESERVE_BYTES {
        return std::ptr::null_mut();
    }
    (&raw mut RESERVE)
        .cast::<u8>()
        .wrapping_add(start)
        .map_addr(|at| at.next_multiple_of(layout.align()))
}

#[cfg(unix)]
mod os {
    use std::process::Child;
    use std::ptr::null_mut;
    use std::time::Duration;

    use libc::{SIGABRT, SIGALRM, SIGBUS, SIGILL, SIGSEGV, SIGTRAP, c_int};

    use crate::watchdog::{Overrun, on_alarm, stop};

    const STACK_BYTES: usize = 256 << 10;
    /// Where a handler runs, since the thread's own stack may be what ran out.
    static mut STACK: [u8; STACK_BYTES] = [0; STACK_BYTES];

    extern "C" fn on_signal(signal: c_int) {
        if signal == SIGALRM { on_alarm() } else { stop(Overrun::Crash) }
    }

    /// To be called once.
    pub fn catch_crashes() {
        let stack =
            libc::stack_t { ss_sp: (&raw mut STACK).cast(), ss_flags: 0, ss_size: STACK_BYTES };
        // SAFETY: only this thread is given the stack, zeroes are a valid `sigaction`, and every
        // pointer is to a live value. `watch` states what keeps the handler safe.
        unsafe {
            libc::sigaltstack(&stack, null_mut());
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_signal as extern "C" fn(c_int) as libc::sighandler_t;
            // The next alarm must be able to interrupt last words that hang.
            action.sa_flags = libc::SA_ONSTACK | libc::SA_RESTART | libc::SA_NODEFER;
            let mut caught = action.sa_mask;
            for signal in [SIGALRM, SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGTRAP] {
                libc::sigaction(signal, &action, null_mut());
                libc::sigaddset(&mut caught, signal);
            }
            // A process inherits the signals that its parent had blocked.
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &caught, null_mut());
        }
    }

    /// Counts in whole seconds.
    pub fn set_alarm(time: Duration) {
        // SAFETY: this takes no pointer, and may be called in a handler.
        unsafe { libc::alarm(time.as_secs().clamp(1, u32::MAX.into()) as u32) };
    }

    pub fn identify(child: &Child) -> usize {
        child.id() as usize
    }

    /// Ends `children`, and then the process, without running any more of its code.
    pub fn exit(children: impl Iterator<Item = usize>, code: u8) -> ! {
        // SAFETY: these may be called in a handler, and `waitpid` accepts a null status.
        unsafe {
            for child in children.map(|id| id as libc::pid_t) {
                // The number of a child that has been waited for may now be another process's.
                if libc::waitpid(child, null_mut(), libc::WNOHANG) == 0 {
                    // Its own children too, if it leads a group.
                    libc::kill(-child, libc::SIGKILL);
                    libc::kill(child, libc::SIGKILL);
                    libc::waitpid(child, null_mut(), 0);
                }
            }
            libc::_exit(code.into())
        }
    }
}

#[cfg(windows)]
mod os {
    use std::os::windows::io::{AsRawHandle, RawHandle};
    use std::process::Child;
    use std::sync::{Condvar, Mutex, PoisonError};
    use std::time::Duration;

    use crate::watchdog::{Overrun, on_alarm, stop};

    const STACK_OVERFLOW: u32 = 0xC000_00FD;
    const CONTINUE_SEARCH: i32 = 0;

    /// Its argument leads to the exception's record, which starts with the code.
    type Handler = unsafe extern "system" fn(*const *const u32) -> i32;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn AddVectoredExceptionHandler(is_first: u32, handler: Handler) -> RawHandle;
        fn SetUnhandledExceptionFilter(filter: Handler) -> Option<Handler>;
        fn GetCurrentProcess() -> RawHandle;
        fn TerminateProcess(process: RawHandle, code: u32) -> i32;
    }

    static HAS_CRASHED: Mutex<bool> = Mutex::new(false);
    static CRASH: Condvar = Condvar::new();

    /// Leaves the last words to the alarm's thread, since this one may have no stack for them.
    extern "system" fn on_crash(_exception: *const *const u32) -> i32 {
        *HAS_CRASHED.lock().unwrap_or_else(PoisonError::into_inner) = true;
        CRASH.notify_all();
        loop {
            std::thread::sleep(Duration::MAX);
        }
    }

    /// Sees every exception before Rust's own handler, which would print about an overflow. Others
    /// may yet be handled.
    unsafe extern "system" fn on_exception(exception: *const *const u32) -> i32 {
        // SAFETY: the system passes live pointers.
        if unsafe { **exception } == STACK_OVERFLOW { on_crash(exception) } else { CONTINUE_SEARCH }
    }

    /// An abort cannot be caught: Windows ends the process without calling any handler.
    pub fn catch_crashes() {
        // SAFETY: both handlers have the type that the system calls.
        unsafe {
            AddVectoredExceptionHandler(1, on_exception);
            SetUnhandledExceptionFilter(on_crash);
        }
    }

    pub fn set_alarm(time: Duration) {
        let _ = std::thread::Builder::new().spawn(move || {
            let has_crashed = HAS_CRASHED.lock().unwrap_or_else(PoisonError::into_inner);
            let waited = CRASH.wait_timeout_while(has_crashed, time, |has_crashed| !*has_crashed);
            if waited.is_ok_and(|(has_crashed, _)| *has_crashed) {
                stop(Overrun::Crash);
            }
            on_alarm();
        });
    }

    pub fn identify(child: &Child) -> usize {
        child.as_raw_handle() as usize
    }

    /// Ends `children`, and then the process, without running any more of its code.
    pub fn exit(children: impl Iterator<Item = usize>, code: u8) -> ! {
        // SAFETY: a handle that has just been closed only makes the call fail.
        unsafe {
            for child in children {
                TerminateProcess(child as RawHandle, 1);
            }
            TerminateProcess(GetCurrentProcess(), code.into());
        }
        std::process::exit(code.into())
    }
}
