//! Undoing an archive's compression, in bounded memory and time.

use std::io::{self, BufRead, Read};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use crate::model::limits::Deadline;

/// The most history that a decoder may keep. `xz -9` needs 64 MiB.
const WINDOW_BYTES: u32 = 80 << 20;

/// What `input` holds, if it starts as a gzip, bzip2, xz or zstd stream does.
pub(super) fn decoder<'r>(start: &[u8], input: impl BufRead + 'r) -> Option<Box<dyn Read + 'r>> {
    Some(match start {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(input)),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Box::new(MultiBzDecoder::new(input)),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            Box::new(XzReader::new_mem_limit(input, true, WINDOW_BYTES >> 10))
        }
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut frame = FrameDecoder::new();
            frame.set_max_window_size(WINDOW_BYTES.into());
            Box::new(ZstdFrames { input, frame })
        }
        _ => return None,
    })
}

/// The library's own reader ends with the first frame, and `pzstd` writes many.
struct ZstdFrames<R> {
    input: R,
    frame: FrameDecoder,
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            let step = if !self.frame.is_finished() {
                let one = BlockDecodingStrategy::UptoBlocks(1);
                self.frame.decode_blocks(&mut self.input, one).map(drop)
            } else if self.input.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.frame.reset(&mut self.input)
            };
            match step {
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                    length,
                    ..
                })) => drop(io::copy(&mut (&mut self.input).take(length.into()), &mut io::sink())?),
                step => step.map_err(io::Error::other)?,
            }
        }
        self.frame.read(buffer)
    }
}

/// A reader that fails once it has given too much, or time is up.
pub(super) struct Bounded<'d, R> {
    pub(super) inner: R,
    pub(super) bytes_left: u64,
    pub(super) deadline: &'d Deadline,
}

impl<R: Read> Read for Bounded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.bytes_left == 0 || self.deadline.remaining().is_zero() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let count = self.inner.read(buffer)?;
        self.bytes_left = self.bytes_left.saturating_sub(count as u64);
        Ok(count)
    }
}
