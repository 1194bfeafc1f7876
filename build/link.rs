//! Links the release binary so that it starts quickly.
//!
//! A hook's time goes mostly to the dynamic loader and to page faults. So on Linux the binary is
//! static and not relocated, and has the code of an ordinary call in one stretch. Cargo can ask for
//! none of this for one binary, and `cargo install` reads no configuration, hence linker arguments.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Written by `scripts/order-code`, and `.ci/run` fails once it is out of date.
const ORDER: &str = "build/order.ld";
/// Aligns addresses with the file's huge pages, so that one fault maps a whole one.
const HUGE_PAGES: &str = "-Wl,-z,max-page-size=0x200000";
/// Maps constants and code as one, which takes fewer page tables.
const ONE_SEGMENT: &str = "-Wl,--no-rosegment";
/// Set it to link as Cargo would, as a distribution's package should.
const OPT_OUT: &str = "SHELLFENCE_PLAIN_LINK";
/// The libraries that the standard library asks for as shared ones.
const SYSTEM_LIBRARIES: [&str; 7] = ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"];

pub fn configure() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={ORDER}");
    println!("cargo::rerun-if-env-changed={OPT_OUT}");
    let is_release = env::var("PROFILE")? == "release";
    if !is_release || env::var("CARGO_CFG_TARGET_OS")? != "linux" || env::var_os(OPT_OUT).is_some()
    {
        return Ok(());
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // Each of these scripts is found before the shared library of its name.
    let stand_ins = out.join("static");
    fs::create_dir_all(&stand_ins)?;
    for name in SYSTEM_LIBRARIES {
        let own = if name == "gcc_s" { String::new() } else { format!("-l:lib{name}.a") };
        let script = format!("GROUP({own} -l:libgcc_eh.a -l:libgcc.a -l:libc.a)");
        fs::write(stand_ins.join(format!("lib{name}.so")), script)?;
    }
    let fixed_address = vec!["-no-pie".to_owned(), "-Wl,--no-pie".to_owned()];
    let mut fully_static = fixed_address.clone();
    fully_static.extend([format!("-L{}", stand_ins.display()), "-static".to_owned()]);

    // Not every system has a static C library, and not every linker takes a script.
    let mut bases = [fully_static, fixed_address].into_iter();
    let mut chosen = bases.find(|arguments| works(arguments, &out)).unwrap_or_default();
    let order = format!("-Wl,-T,{}", fs::canonicalize(ORDER)?.display());
    for layout in [order, HUGE_PAGES.to_owned(), ONE_SEGMENT.to_owned()] {
        chosen.push(layout);
        if !works(&chosen, &out) {
            chosen.pop();
        }
    }
    chosen.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    Ok(())
}

/// Whether a program linked with `arguments` runs, and can catch a panic as the hook must.
fn works(arguments: &[String], out: &Path) -> bool {
    let (source, program) = (out.join("probe.rs"), out.join("probe"));
    let attempt = || -> Result<bool, Box<dyn Error>> {
        fs::write(&source, "fn main() { std::panic::catch_unwind(|| panic!()).unwrap_err(); }")?;
        let mut rustc = Command::new(env::var("RUSTC")?);
        rustc.arg(&source).arg("-o").arg(&program).args(["--target", &env::var("TARGET")?]);
        rustc.args(
            env::var("CARGO_ENCODED_RUSTFLAGS")?.split('\x1f').filter(|flag| !flag.is_empty()),
        );
        rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
        rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
        Ok(rustc.output()?.status.success() && Command::new(&program).output()?.status.success())
    };
    attempt().unwrap_or(false)
}
