//! What the relay needs of Unix.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, IntoRawFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitCode, ExitStatus};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32};
use std::time::Duration;
use std::{mem, ptr};

use libc::c_int;

const FORWARDED: [c_int; 7] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGALRM,
];

/// Zero while there is no child.
static CHILD: AtomicI32 = AtomicI32::new(0);
/// A signal that came while the child was being started.
static EARLY_SIGNAL: AtomicI32 = AtomicI32::new(0);
static WAKER: AtomicI32 = AtomicI32::new(-1);
/// Keeps the waker's pipe to one byte, so that writing to it cannot block or set `errno`.
static IS_WOKEN: AtomicBool = AtomicBool::new(false);

/// Passes signals on to the child. It is readable when the child has changed state.
pub struct Signals(PipeReader);

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        WAKER.store(writer.into_raw_fd(), SeqCst);
        // SAFETY: all zeros is a valid `sigaction`, and the handler is async-signal-safe.
        unsafe {
            let (mut action, mut old): (libc::sigaction, libc::sigaction) = mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            libc::sigaction(libc::SIGCHLD, &action, ptr::null_mut());
            for signal in FORWARDED {
                libc::sigaction(signal, &action, &mut old);
                // As under `nohup`. The child inherits that only if there is no handler.
                if old.sa_sigaction == libc::SIG_IGN {
                    libc::sigaction(signal, &old, ptr::null_mut());
                }
            }
        }
        Ok(Self(reader))
    }

    pub fn forward_to(&self, child: &Child) {
        CHILD.store(child.id().cast_signed(), SeqCst);
        match EARLY_SIGNAL.load(SeqCst) {
            0 => {}
            signal => forward(signal),
        }
    }

    /// The child's process id is free for another once it has been waited for.
    pub fn stop_forwarding(&self) {
        CHILD.store(0, SeqCst);
    }

    pub fn acknowledge(&mut self) -> io::Result<()> {
        self.0.read_exact(&mut [0])?;
        IS_WOKEN.store(false, SeqCst);
        Ok(())
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    if signal == libc::SIGCHLD {
        if !IS_WOKEN.swap(true, SeqCst) {
            // SAFETY: the pipe is never closed, and the byte outlives the call.
            unsafe { libc::write(WAKER.load(SeqCst), b"!".as_ptr().cast(), 1) };
        }
        return;
    }
    // SAFETY: with `SA_SIGINFO` the kernel gives a valid record.
    let is_from_terminal = unsafe { (*info).si_pid() } == 0;
    // The child has had that key press too, and many programs take a second for "quit at once".
    if !(is_from_terminal && matches!(signal, libc::SIGINT | libc::SIGQUIT)) {
        forward(signal);
    }
}

fn forward(signal: c_int) {
    match CHILD.load(SeqCst) {
        0 => EARLY_SIGNAL.store(signal, SeqCst),
        // SAFETY: this touches no memory.
        child => _ = unsafe { libc::kill(child, signal) },
    }
}

/// The child's exit code. If a signal ended it, the same signal ends this process.
pub fn end_as(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else { return (status.code().unwrap_or(1) as u8).into() };
    // SAFETY: the limit outlives the call, and no handler is installed.
    unsafe {
        // A core file would hold the secrets.
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    (128 + signal as u8).into()
}

/// Makes a copy of this process that nobody waits for, and returns true in the copy.
pub fn fork_to_background() -> io::Result<bool> {
    // SAFETY: the process has one thread, so the copy inherits no held lock.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => let_go(libc::STDIN_FILENO).map(|()| true),
        _ => Ok(false),
    }
}

fn let_go(descriptor: c_int) -> io::Result<()> {
    let null = File::options().read(true).write(true).open("/dev/null")?;
    // SAFETY: a standard stream stays open, and no Rust value owns it.
    unsafe { libc::dup2(null.as_raw_fd(), descriptor) };
    Ok(())
}

/// Waits until any source can be read, and says which. A signal ends the wait too.
pub fn poll<const N: usize>(
    sources: [Option<BorrowedFd<'_>>; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    poll_for(libc::POLLIN, sources.map(|source| source.map_or(-1, |it| it.as_raw_fd())), timeout)
}

fn poll_for<const N: usize>(
    events: libc::c_short,
    descriptors: [c_int; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    let mut entries = descriptors.map(|fd| libc::pollfd { fd, events, revents: 0 });
    let milliseconds = timeout.map_or(-1, |time| time.as_micros().div_ceil(1000) as c_int);
    // SAFETY: the array has `N` entries.
    if unsafe { libc::poll(entries.as_mut_ptr(), N as libc::nfds_t, milliseconds) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(entries.map(|entry| entry.revents != 0))
}

pub fn falls_silent(source: &impl AsFd, time: Duration) -> bool {
    poll([Some(source.as_fd())], Some(time)).is_ok_and(|[is_ready]| !is_ready)
}

pub fn outputs_share_a_file() -> bool {
    let identity = |output| rustix::fs::fstat(output).ok().map(|it| (it.st_dev, it.st_ino));
    identity(io::stdout().as_fd()) == identity(io::stderr().as_fd())
}

/// A standard stream, without the library's line buffer.
#[derive(Clone, Copy)]
pub enum Output {
    Stdout = 1,
    Stderr = 2,
}

impl Output {
    /// Lets whoever reads the stream see its end.
    pub fn let_go(self) -> io::Result<()> {
        let_go(self as c_int)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            let written = match self {
                Self::Stdout => rustix::io::write(io::stdout(), bytes),
                Self::Stderr => rustix::io::write(io::stderr(), bytes),
            };
            if written != Err(rustix::io::Errno::AGAIN) {
                return Ok(written?);
            }
            // Node leaves the streams that it shares non-blocking.
            poll_for(libc::POLLOUT, [*self as c_int], None)?;
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
