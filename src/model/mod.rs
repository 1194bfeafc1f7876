//! Pure values that every other folder speaks in. Nothing here touches the disk.

pub mod access;
pub mod bytes;
pub mod call;
pub mod credential;
pub mod digest;
pub mod dotenv;
pub mod environment;
pub mod escapes;
pub mod limits;
pub mod path;
pub mod pattern;
pub mod posix_regex;
pub mod redact;
pub mod secret_gap;
pub mod span;
pub mod value;
