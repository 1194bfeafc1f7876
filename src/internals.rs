//! Not part of the API: any release may change it. The binary uses the first two items. Tests,
//! benchmarks and fuzz targets get the rest with the `internals` feature.

pub use crate::cli::main;
pub use crate::watchdog::Allocator;

macro_rules! expose {
    ($($name:ident = $folder:ident),*) => {$(
        #[cfg(feature = "internals")]
        pub mod $name {
            pub use crate::$folder::*;
        }
    )*};
}

expose! {
    corpus = corpus,
    languages = languages,
    model = model,
    policy = policy_folder,
    programs = programs,
    secrets = secrets,
    setup = setup,
    watchdog = watchdog,
    workspace = workspace_folder
}

#[cfg(feature = "internals")]
pub use crate::hosts::{hook::Progress, journal::Journal};
