//! A name for some text, from which the text cannot be read, and which no other text can be given.

use sha2::{Digest, Sha256};

/// 32 hexadecimal digits.
pub fn of(text: &str) -> String {
    Sha256::digest(text)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
