// Rust's own entry point reads /proc/self/maps and maps a second stack, only to name a stack
// overflow. That is a tenth of a hook call. With glibc, the standard library needs none of it.
#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

use std::process::ExitCode;

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> ExitCode {
    shellfence::cli::main()
}

#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[allow(unsafe_code, reason = "this stands in for the runtime's entry point")]
#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    // SAFETY: there is no other thread yet, and ignoring a signal installs no handler.
    // Without this, a git that exits early would kill the hook, and the call would run.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let code = shellfence::cli::main();
    let number = (0..=u8::MAX).find(|&number| ExitCode::from(number) == code);
    std::process::exit(number.map_or(1, i32::from))
}
