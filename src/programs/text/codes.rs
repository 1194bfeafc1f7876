//! `base64` and `xxd`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::input;
use crate::follow::text::from_base64;
use crate::follow::{Arguments, Process};
use crate::model::path;
use crate::model::value::{Arg, gap_for, is_known};
use crate::programs::common::Output;

/// Applies `code` to the bytes of each piece of input. `None` if it fails on any.
fn recode<'a>(
    process: &mut dyn Process<'a>,
    files: &[Arg<'a>],
    code: impl Fn(&[u8]) -> Option<Vec<u8>>,
) -> Output<'a> {
    let mut content = input(process, files);
    for piece in &mut content.pieces {
        *piece = match is_known(piece) {
            true => {
                process.arena().alloc_str(&path::decode_bytes(&code(&path::encode_bytes(piece))?))
            }
            // What is written beside a gap is changed too, into something that is not followed.
            false if piece.contains(char::is_alphanumeric) => return None,
            false => gap_for(piece),
        };
    }
    Some(content)
}

pub fn base64<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    recode(process, &arguments.operands, |bytes| {
        if !arguments.has("-d") {
            return Some((STANDARD.encode(bytes) + "\n").into_bytes());
        }
        from_base64(bytes.iter().copied())
    })
}

pub fn xxd<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let files =
        arguments.has("-p").then(|| &arguments.operands[..arguments.operands.len().min(1)])?;
    recode(process, files, |bytes| {
        if !arguments.has("-r") {
            let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            return Some((digits + "\n").into_bytes());
        }
        let digits: Vec<_> =
            bytes.iter().filter_map(|&byte| char::from(byte).to_digit(16)).collect();
        Some(digits.chunks_exact(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect())
    })
}
