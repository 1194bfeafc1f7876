// Rust's own entry point reads /proc/self/maps and maps a second stack, only to name a stack
// overflow, and it would page the program in before huge pages are asked for. With glibc, the
// standard library needs none of it.
#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: shellfence::internals::Allocator = shellfence::internals::Allocator;

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> ExitCode {
    shellfence::internals::main()
}

#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[allow(unsafe_code, reason = "this stands in for the runtime's entry point")]
#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    unsafe extern "C" {
        static __executable_start: u8;
        static etext: u8;
    }
    let (start, end) = (&raw const __executable_start, &raw const etext);
    // Paged in from disk a small page at a time, the program would be slower to map on every call.
    // SAFETY: this advice changes no contents, and a kernel that cannot follow it only fails.
    unsafe {
        libc::madvise(start.cast_mut().cast(), end.addr() - start.addr(), libc::MADV_HUGEPAGE)
    };
    // SAFETY: there is no other thread yet, and ignoring a signal installs no handler.
    // Without this, a git that exits early would kill the hook, and the call would run.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let code = shellfence::internals::main();
    let number = (0..=u8::MAX).find(|&number| ExitCode::from(number) == code);
    std::process::exit(number.map_or(1, i32::from))
}

/// Takes the place of the C library's function, and knows no user.
///
/// Without `HOME`, `std::env::home_dir` asks this, and dependencies call that. glibc's own loads
/// NSS modules, which crashes a static program.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "this stands in for a function of the C library")]
#[unsafe(no_mangle)]
unsafe extern "C" fn getpwuid_r(
    _user: libc::uid_t,
    _entry: *mut libc::passwd,
    _buffer: *mut libc::c_char,
    _length: libc::size_t,
    found: *mut *mut libc::passwd,
) -> libc::c_int {
    // SAFETY: the function's contract has the caller give a place for the result.
    unsafe { found.write(std::ptr::null_mut()) };
    0
}
