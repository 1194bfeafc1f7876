//! Compiles `grammar/programs/*.toml` into the static tables of `src/programs/table`, and chooses
//! how the binary is linked.

#[path = "build/emit.rs"]
mod emit;
#[path = "build/inherit.rs"]
mod inherit;
#[path = "build/link.rs"]
mod link;
#[allow(dead_code, reason = "not every operation is a role")]
#[path = "src/model/access/operation.rs"]
mod operation;
#[path = "build/role.rs"]
mod role;
#[allow(dead_code, reason = "most fields are only written out")]
#[path = "src/programs/table/schema.rs"]
mod schema;
#[path = "build/source.rs"]
mod source;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use operation::Operation;

const TABLES: &str = "grammar/programs";

fn main() {
    println!("cargo::rerun-if-changed={TABLES}");
    if let Err(error) = compile().and_then(|()| link::configure()) {
        for line in error.to_string().lines() {
            println!("cargo::error={line}");
        }
    }
}

fn compile() -> Result<(), Box<dyn Error>> {
    let mut files = fs::read_dir(TABLES)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "toml"));
    files.sort();
    let mut programs = Vec::new();
    for file in files {
        programs.extend(source::parse(&file.display().to_string(), &fs::read_to_string(&file)?)?);
    }
    let (tables, handlers) = emit::tables(&inherit::resolve(&programs)?)?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("programs.rs"), tables)?;
    Ok(fs::write(out.join("handlers.rs"), handlers)?)
}
