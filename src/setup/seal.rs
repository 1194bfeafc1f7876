//! Checksums, which show whether what `init` wrote has been edited since.

pub fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

/// The same whatever the lines ended in.
pub fn checksum_of<'a>(lines: impl Iterator<Item = &'a str>) -> u32 {
    checksum(lines.flat_map(|line| [line, "\n"]).collect::<String>().as_bytes())
}
