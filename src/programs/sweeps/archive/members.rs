//! The names inside an archive: a zip file, a plain or compressed tar file, or one that the call packs.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};

use tar::EntryType;

use super::inflate::{self, Bounded};
use crate::follow::Process;
use crate::follow::source;
use crate::model::access::Permission;
use crate::model::limits::Deadline;
use crate::model::path;
use crate::model::value::{self, Arg, Content, OBSCURED, Source};
use crate::workspace::sweep::Entry;
use crate::workspace::{Kind, NewEntry};

/// How much is inflated of an archive that is unpacked where no policy holds.
const UNGUARDED_BYTES: u64 = 16 << 20;
/// The longest name, link or extended header that is read.
const HEADER_BYTES: u64 = 64 << 10;

/// What `a.tar` may have been called before the call decompressed it.
const COMPRESSED_NAMES: [&str; 8] =
    ["tar.gz", "tgz", "tar.xz", "txz", "tar.bz2", "tbz2", "tar.zst", "tzst"];

/// How much has been learnt of an archive's members.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Listed {
    /// There is no archive to look at, or not yet.
    Absent,
    Whole,
    /// It is there, but its format, its size or damage hides some members.
    Partly,
}

pub(super) struct Member<'m> {
    pub(super) name: &'m str,
    /// A hard link has the name of another member.
    pub(super) made: NewEntry,
}

/// Stands for `entry` in the contents of an archive that the call packs.
pub(super) fn record(entry: &Entry<'_>) -> String {
    [entry.spelled().as_str(), "\0", if entry.is_directory() { "" } else { entry.path }, "\0"]
        .concat()
}

fn from_record(record: &str) -> Option<Member<'_>> {
    let (name, source) = record.strip_suffix('\0')?.split_once('\0')?;
    let made =
        if source.is_empty() { NewEntry::Directory } else { NewEntry::Copy(source.to_owned()) };
    Some(Member { name, made })
}

/// Marks a member that is an archive by its name, since nothing will list its own members.
pub(super) fn note_if_archive<'a>(process: &mut dyn Process<'a>, member: Arg<'a>) {
    let has_ending = |end| member.text.strip_suffix(end).is_some_and(|stem| stem.ends_with('.'));
    if COMPRESSED_NAMES.into_iter().chain(["tar", "zip"]).any(has_ending) {
        process.write_file(member, Content::exact(OBSCURED, Source::Outside), false);
    }
}

fn is_noted<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) -> bool {
    process.has_written(file.text)
        && process.contents(file).is_some_and(|content| content.pieces.contains(&OBSCURED))
}

/// Calls `take` with each member of an archive that is unpacked `into` a directory.
pub(super) fn each<'a>(
    process: &mut dyn Process<'a>,
    archive: Arg<'a>,
    into: Arg<'a>,
    take: &mut dyn FnMut(&mut dyn Process<'a>, Member<'_>),
) -> Listed {
    let workspace = process.workspace();
    let is_changed =
        |file: &str| workspace.is_changed(&workspace.original(&workspace.resolve(file, true).path));
    let file = process.absolute(archive.text);
    let mut files = process.upstream_files(archive);
    let mut listed = Listed::Absent;
    if archive.text == "-" || is_changed(file) || files != [file] {
        let content =
            if archive.text == "-" { Some(process.stdin()) } else { process.contents(archive) };
        if content.as_ref().is_some_and(|content| {
            content.source == Source::Call && content.known().is_some_and(|text| !text.is_empty())
        }) {
            process.unresolved(archive, "it unpacks an archive that is spelled out in the command");
        }
        // Nothing on disk is behind it: it came out of another archive, or was not followed.
        if content.as_ref().is_some_and(|content| content.pieces.contains(&OBSCURED))
            && files.iter().all(|file| workspace.kind(file) != Some(Kind::File))
        {
            listed = Listed::Partly;
        }
        let pieces = content.filter(|content| content.source == Source::Listing).map(|c| c.pieces);
        let members = pieces.iter().flatten().filter_map(|piece| from_record(piece));
        if members.map(|member| take(process, member)).count() > 0 {
            return Listed::Whole;
        }
    }
    files.retain(|file| value::is_known(file));
    // What is on disk may be what the call unpacks, or a broken download that it replaces.
    let stale: Vec<_> = files.iter().copied().filter(|file| is_changed(file)).collect();
    if let Some(stem) = file.strip_suffix("tar").filter(|_| stale.contains(&file)) {
        files
            .extend(COMPRESSED_NAMES.map(|end| &*process.arena().alloc_str(&[stem, end].concat())));
    }
    if files.iter().any(|&file| is_noted(process, archive.with(file))) {
        listed = Listed::Partly;
    }
    let into = workspace.resolve(process.absolute(into.text), true).path;
    let is_guarded = workspace
        .guarded_directories()
        .iter()
        .any(|top| path::is_within(&into, top) || path::is_within(top, &into));
    let most = if is_guarded { u64::MAX } else { UNGUARDED_BYTES };
    // An archive that is too large must leave time for the rest of the call.
    let deadline = Deadline::after(workspace.deadline().remaining() / 2);
    for file in files {
        if workspace.kind(file) != Some(Kind::File) || process.is_denied(file, Permission::Read) {
            continue;
        }
        let opened = source::open(process, file);
        let mut give = |member: Member<'_>| {
            take(process, member);
            !process.is_finished()
        };
        let outcome = opened.and_then(|file| read(file, most, &deadline, &mut give));
        if !stale.contains(&file) {
            listed = listed.max(outcome.unwrap_or(Listed::Partly));
        }
    }
    listed
}

/// `give` returns whether to go on.
type Give<'g> = &'g mut dyn FnMut(Member<'_>) -> bool;

fn read(mut file: File, most: u64, deadline: &Deadline, give: Give<'_>) -> io::Result<Listed> {
    let mut start = Vec::new();
    (&file).take(512).read_to_end(&mut start)?;
    file.rewind()?;
    // Text, such as an error page that was downloaded in its place, is no archive of any format.
    if !start.iter().any(|byte| matches!(byte, 0..=8 | 14..=26)) {
        return Ok(Listed::Absent);
    }
    // The input is bounded too, since a decoder can take in any amount and give nothing.
    let input = BufReader::new(Bounded { inner: &file, bytes_left: u64::MAX, deadline });
    if let Some(inner) = inflate::decoder(&start, input) {
        let inflated = Bounded { inner, bytes_left: most, deadline };
        read_tar(tar::Archive::new(inflated).entries()?, give)?;
    } else if start.starts_with(b"PK")
        && !start.get(257..).is_some_and(|it| it.starts_with(b"ustar"))
    {
        read_zip(BufReader::new(&file), give)?;
    } else {
        read_tar(tar::Archive::new(BufReader::new(&file)).entries_with_seek()?, give)?;
    }
    Ok(Listed::Whole)
}

fn read_zip(file: BufReader<&File>, give: Give<'_>) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(file)?;
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index)?;
        let name = path::decode_bytes(member.name_raw()).replace('\\', "/");
        let (is_directory, is_link) = (member.is_dir(), member.is_symlink());
        drop(member);
        let made = match archive.by_index(index).ok().filter(|_| is_link) {
            Some(link) => NewEntry::Link(text_of(link)?),
            None if is_directory => NewEntry::Directory,
            None => NewEntry::File,
        };
        if !give(Member { name: &name, made }) {
            break;
        }
    }
    Ok(())
}

/// Long names are put together here, because the library would hold one of any size in memory.
fn read_tar<R: Read>(entries: tar::Entries<'_, R>, give: Give<'_>) -> io::Result<()> {
    let (mut long_name, mut long_link) = (None, None);
    for entry in entries.raw(true) {
        let entry = entry?;
        let header = entry.header().clone();
        let mut link = || {
            let short = header.link_name_bytes().unwrap_or_default();
            long_link.take().unwrap_or_else(|| path::decode_bytes(&short).into_owned())
        };
        let made = match header.entry_type() {
            EntryType::Directory => NewEntry::Directory,
            EntryType::Symlink => NewEntry::Link(link()),
            EntryType::Link => NewEntry::HardLink(link()),
            EntryType::XGlobalHeader => continue,
            EntryType::GNULongName => {
                long_name = Some(text_of(entry)?);
                continue;
            }
            EntryType::GNULongLink => {
                long_link = Some(text_of(entry)?);
                continue;
            }
            EntryType::XHeader => {
                let fields = text_of(entry)?;
                for field in tar::PaxExtensions::new(&path::encode_bytes(&fields)).flatten() {
                    let value = Some(path::decode_bytes(field.value_bytes()).into_owned());
                    match field.key_bytes() {
                        b"path" => long_name = value,
                        b"linkpath" => long_link = value,
                        _ => {}
                    }
                }
                continue;
            }
            _ => NewEntry::File,
        };
        let name = long_name
            .take()
            .unwrap_or_else(|| path::decode_bytes(&header.path_bytes()).into_owned());
        if !give(Member { name: &name, made }) {
            break;
        }
    }
    Ok(())
}

fn text_of(member: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    member.take(HEADER_BYTES).read_to_end(&mut bytes)?;
    Ok(path::decode_bytes(&bytes).trim_end_matches('\0').to_owned())
}
