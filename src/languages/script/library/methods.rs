//! Methods of strings, lists, maps, paths and streams. The languages seldom give one name two
//! meanings, so they share a table.

use super::Action::{self, *};
use super::{
    CodeAction as C, FileAction as F, Gather, ItemsAction as I, Layout, ListingAction as L, Output,
    PathAction as P, PatternAction as R, StreamAction as S, TextAction as T,
};
use crate::languages::script::language::Language::{self, JavaScript, Python, Ruby};
use crate::model::access::Operation::{MakeDirectory, Remove, Write};

/// A member that is a value, and is not called.
pub fn property(name: &str) -> Option<Action> {
    Some(match name {
        "name" => Path(P::Name),
        "parent" | "parentPath" => Path(P::Parent),
        "parents" => Path(P::Parents),
        "stem" => Path(P::Stem),
        "suffix" => Path(P::Suffix),
        "parts" => Path(P::Parts),
        "isFile" => File(F::IsFile),
        "isDirectory" => File(F::IsDirectory),
        "length" => Items(I::Length),
        "path" | "pathname" | "stdin" | "stdout" | "buffer" | "fd" | "value" => Same,
        _ => return None,
    })
}

/// `is_path` says that the receiver is a path object.
pub fn method(language: Language, name: &str, is_path: bool) -> Option<Action> {
    if is_path && let Some(action) = path_method(language, name) {
        return Some(action);
    }
    Some(match name {
        "read" | "text" => Stream(S::Read),
        "readline" | "gets" | "getline" => Stream(S::ReadLine),
        "readlines" | "lines" | "each_line" | "getlines" => Stream(S::ReadLines),
        "write" | "writelines" | "print" | "end" | "communicate" => Stream(S::Write(Layout::Plain)),
        "puts" | "say" => Stream(S::Write(Layout::Lines)),
        "printf" => Stream(S::Write(Layout::Printf)),
        "on" | "once" => Stream(S::Listen),

        "strip" | "trim" => Text(T::Trim),
        "lstrip" | "trimStart" => Text(T::TrimStart),
        "rstrip" | "trimEnd" | "chomp" => Text(T::TrimEnd),
        "lower" | "casefold" | "toLowerCase" | "downcase" => Text(T::Lower),
        "upper" | "toUpperCase" | "upcase" => Text(T::Upper),
        "removeprefix" | "delete_prefix" => Text(T::RemovePrefix),
        "removesuffix" | "delete_suffix" => Text(T::RemoveSuffix),
        "startswith" | "startsWith" | "start_with?" => Text(T::StartsWith),
        "endswith" | "endsWith" | "end_with?" => Text(T::EndsWith),
        "find" if language == Python => Text(T::Position),
        "indexOf" => Text(T::Position),
        "substr" => Text(T::Substring),
        "format" => Text(T::Format),
        "chr" => Text(T::Characters),
        "ord" | "charCodeAt" => Text(T::CodePoint),
        "to_i" => Text(T::Number),
        "decode" | "pack" | "unpack1" | "to_s" | "toString" => Text(T::Decode),
        "shellescape" => Text(T::Quote),
        "tr" => Text(T::Translate),

        "search" | "test" | "match?" => Pattern(R::Search),
        "match" if language == Python => Pattern(R::MatchStart),
        "match" => Pattern(R::Search),
        "fullmatch" => Pattern(R::MatchWhole),
        "replace" => Pattern(R::Replace { all: language == Python }),
        "replaceAll" | "gsub" => Pattern(R::Replace { all: true }),
        "sub" if language == Python => Reordered(&[2, 0, 1], &Pattern(R::Substitute { all: true })),
        "sub" => Pattern(R::Replace { all: false }),
        "split" => Pattern(R::Split),
        "rsplit" => Pattern(R::SplitFromEnd),
        "partition" => Pattern(R::Partition),
        "rpartition" => Pattern(R::PartitionAtLast),
        "splitlines" => Pattern(R::SplitLines),

        "copy" | "dup" | "to_a" | "chars" | "uniq" | "compact" => Items(I::List),
        "sort" | "toSorted" | "sort_by" => Items(I::Sorted),
        "reverse" | "toReversed" => Items(I::Reversed),
        "flat" | "flatten" => Items(I::Flattened),
        "concat" | "union" => Items(I::Concatenated),
        "slice" | "substring" if language == JavaScript => Items(I::Slice),
        "length" | "size" => Items(I::Length),
        "includes" | "include?" | "has" | "key?" => Items(I::Contains),
        "join" => Items(I::Join),
        "first" => Items(I::First),
        "last" => Items(I::Last),
        "sample" => Items(I::Pick),
        "get" | "fetch" | "at" | "charAt" | "group" => Items(I::Get),
        "set" | "setdefault" | "store" => Items(I::Set),
        "keys" => Items(I::Keys),
        "values" => Items(I::Values),
        "items" | "entries" => Items(I::Entries),
        "append" | "push" | "add" => Items(I::Push),
        "extend" => Items(I::Extend),
        "unshift" | "appendleft" => Items(I::Unshift),
        "pop" => Items(I::Pop),
        "shift" | "popleft" => Items(I::Shift),
        "remove" | "discard" | "delete" => Items(I::Remove),
        "forEach" | "each" | "each_with_index" | "each_pair" => Items(I::Apply(Gather::Nothing)),
        "map" | "collect" if language != Python => Items(I::Apply(Gather::Results)),
        "flatMap" | "flat_map" => Items(I::Apply(Gather::Flattened)),
        "filter" | "select" | "grep" if language != Python => Items(I::Apply(Gather::Accepted)),
        "reject" => Items(I::Apply(Gather::Rejected)),
        "find" | "detect" => Items(I::Apply(Gather::FirstAccepted)),
        "some" | "any?" => Items(I::Apply(Gather::Any)),
        "every" | "all?" => Items(I::Apply(Gather::All)),

        "system" | "popen" | "execSync" => Reordered(&[1], &Run(Output::Shared)),
        "call" if language == Ruby => Code(C::Call),
        "then" | "tap" => Code(C::Then),
        "add_argument" => Code(C::AddOption),
        "parse_args" => Code(C::Options),

        // Rules ignore case, and padding makes no protected name.
        "title" | "capitalize" | "swapcase" | "zfill" | "ljust" | "rjust" | "padStart"
        | "padEnd" => Same,
        "encode" | "to_sym" | "normalize" | "freeze" | "valueOf" | "force_encoding"
        | "setEncoding" | "fileno" | "bind" => Same,
        "count" | "index" | "rindex" | "rfind" | "lastIndexOf" | "close" | "flush" | "seek"
        | "stat" | "writerow" | "isdigit" | "empty?" | "nil?" => Inert,
        _ => return None,
    })
}

/// pathlib, Pathname, Path::Tiny, `Bun.file` and directory entries.
fn path_method(language: Language, name: &str) -> Option<Action> {
    Some(match name {
        "open" => File(F::Open),
        "writer" => File(F::OpenToWrite),
        "read_text" | "read_bytes" | "read" | "binread" | "slurp" | "slurp_utf8" | "text"
        | "json" | "bytes" | "arrayBuffer" | "stream" | "openFile" => File(F::ReadAll),
        "readlines" | "each_line" | "lines" => File(F::ReadLines),
        "write_text" | "write_bytes" | "write" | "spew" | "spew_utf8" => File(F::WriteAll),
        "unlink" | "rmdir" | "delete" | "remove" => File(F::Touch(Remove)),
        "mkdir" | "mkpath" => File(F::Touch(MakeDirectory)),
        "touch" | "chmod" => File(F::Touch(Write)),
        "copy" | "copy_into" => File(F::Like(&["cp", "-R"], 2)),
        "rename" | "move" | "move_into" => File(F::Like(&["mv"], 2)),
        "replace" if language == Python => File(F::Like(&["mv", "-T"], 2)),
        "symlink_to" => Reordered(&[1, 0], &File(F::Like(&["ln", "-sT"], 2))),
        "hardlink_to" => Reordered(&[1, 0], &File(F::Like(&["ln", "-T"], 2))),
        "rmtree" | "remove_tree" => File(F::Like(&["rm", "-r"], 1)),
        "exists" | "exist?" => File(F::Exists),
        "is_file" | "isFile" | "file?" => File(F::IsFile),
        "is_symlink" | "isSymbolicLink" | "symlink?" => File(F::IsLink),
        "is_dir" | "isDir" | "isDirectory" | "directory?" => File(F::IsDirectory),

        "iterdir" | "children" | "each_child" => Listing(L::Paths),
        "walk" => Listing(L::Walk),
        "glob" => Listing(L::GlobIn),
        "rglob" => Listing(L::GlobAnywhereIn),

        "joinpath" | "join" | "child" => Path(P::New),
        "resolve" | "absolute" | "realpath" | "expand_path" | "getRealPath" => {
            Reordered(&[0], &Path(P::Absolute))
        }
        "expanduser" => Path(P::ExpandHome),
        "relative_to" | "relative_path_from" => Path(P::Relative),
        "parent" | "dirname" => Path(P::Parent),
        "basename" | "getFilename" => Path(P::Name),
        "extname" => Path(P::Suffix),
        "with_name" => Path(P::WithName),
        "with_suffix" | "sub_ext" => Path(P::WithSuffix),
        "match" | "full_match" if language == Python => Pattern(R::Wildcard),
        "as_posix" | "getPathname" => Text(T::Decode),
        _ => return None,
    })
}
