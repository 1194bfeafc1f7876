//! Writing inside a scratch directory, by names that come from a corpus and cannot be trusted.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

/// The path for `name` below `root`, with its parents made and no file or link left at it.
pub(super) fn vacate(root: &Path, name: &str) -> io::Result<PathBuf> {
    let path = inside(root, name)?;
    fs::create_dir_all(path.parent().unwrap_or(root))?;
    match fs::symlink_metadata(&path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(&path)?,
        Ok(_) => fs::remove_file(&path)?,
        Err(_) => {}
    }
    Ok(path)
}

/// The path for `name` below `root`, unless `..` or a link among its parents could lead out.
pub(super) fn inside(root: &Path, name: &str) -> io::Result<PathBuf> {
    let mut path = root.to_owned();
    for component in Path::new(name).components().filter(|&part| part != Component::CurDir) {
        let Component::Normal(part) = component else {
            return Err(io::Error::other("the path must stay inside the workspace"));
        };
        if path.is_symlink() {
            return Err(io::Error::other("the path must not lead through a link"));
        }
        path.push(part);
    }
    if path == root { Err(io::Error::other("the path names no file")) } else { Ok(path) }
}

/// Copies files with their modes and times, directories and links. An absolute link into
/// `from` points into `to` afterwards.
pub(super) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    // The scratch directory may itself lie below `from`.
    let scratch = to.to_owned();
    let mut walk = ignore::WalkBuilder::new(from);
    for entry in walk.standard_filters(false).filter_entry(move |e| e.path() != scratch).build() {
        let entry = entry.map_err(io::Error::other)?;
        let moved = |path: &Path| path.strip_prefix(from).map(|rest| to.join(rest)).ok();
        let (Some(kind), Some(copy)) = (entry.file_type(), moved(entry.path())) else { continue };
        if kind.is_dir() {
            fs::create_dir_all(copy)?;
        } else if kind.is_symlink() {
            let target = fs::read_link(entry.path())?;
            link(&moved(&target).unwrap_or(target), &copy)?;
        } else if kind.is_file() {
            fs::copy(entry.path(), &copy)?;
            // git takes a file with another time for a changed one.
            let modified = fs::metadata(entry.path())?.modified()?;
            File::options().read(true).write(cfg!(windows)).open(copy)?.set_modified(modified)?;
        }
    }
    Ok(())
}

#[cfg(unix)]
pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let is_directory = link.with_file_name(target).is_dir();
    if is_directory { symlink_dir(target, link) } else { symlink_file(target, link) }
}

/// Does nothing where files have no Unix mode.
#[cfg_attr(not(unix), expect(unused_variables))]
pub(super) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))?;
    Ok(())
}
