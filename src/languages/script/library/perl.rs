//! Perl's functions, and those of its usual modules.

use super::Action::{self, *};
use super::Constant::*;
use super::{
    CodeAction as C, FileAction as F, Gather, ItemsAction as I, Layout, ListingAction as L, Output,
    PathAction as P, PatternAction as R, StreamAction as S, TextAction as T,
};
use crate::model::access::Operation::{MakeDirectory, Read, Remove, Write};

pub fn function(name: &str) -> Option<Action> {
    // A module's functions are known by their last name, since most are imported.
    Some(match name.rsplit("::").next().unwrap_or(name) {
        "@ARGV" | "@_" => Constant(Arguments(1)),
        "%ENV" => Constant(Environment),
        "STDIN" => Constant(Stdin),
        "STDOUT" => Constant(Stdout),
        "$0" | "__FILE__" => Constant(Script),
        "$Bin" | "$RealBin" | "Bin" | "RealBin" => Constant(ScriptDirectory),
        "$^X" => Constant(Literal("perl")),
        "O_RDONLY" => Constant(Literal("r")),
        "O_WRONLY" | "O_CREAT" | "O_TRUNC" | "O_APPEND" => Constant(Literal("w")),
        "O_RDWR" => Constant(Literal("r+")),

        "open" => File(F::OpenPerl),
        "sysopen" | "File.new" | "FileHandle.new" => File(F::Open),
        "read_file" | "read_text" | "read_binary" | "slurp" => File(F::ReadAll),
        "read_lines" => File(F::ReadLines),
        "write_file" | "write_text" | "write_binary" => File(F::WriteAll),
        "append_file" => File(F::AppendAll),
        "unlink" | "rmdir" => File(F::TouchEach(0, Remove)),
        "mkdir" | "make_path" | "mkpath" => File(F::TouchEach(0, MakeDirectory)),
        "truncate" => File(F::Touch(Write)),
        "chmod" | "chown" | "utime" => File(F::TouchEach(1, Write)),
        "copy" | "cp" => File(F::Like(&["cp"], 2)),
        "dircopy" | "rcopy" => File(F::Like(&["cp", "-R"], 2)),
        "move" | "mv" | "rename" => File(F::Like(&["mv"], 2)),
        "link" => File(F::Like(&["ln", "-T"], 2)),
        "symlink" => File(F::Like(&["ln", "-sT"], 2)),
        "rmtree" | "remove_tree" => File(F::Like(&["rm", "-r"], 1)),
        "chdir" => File(F::Enter),
        "Dotenv.load" => File(F::LoadDotenv),
        "-T" | "-B" => File(F::Touch(Read)),
        "-e" => File(F::Exists),
        "-f" => File(F::IsFile),
        "-d" => File(F::IsDirectory),

        "opendir" | "read_dir" => Listing(L::Names),
        "find" | "finddepth" => Listing(L::Visit),
        "glob" | "bsd_glob" => Listing(L::Glob),

        "catfile" | "catdir" | "Spec.catfile" | "Spec.catdir" => Path(P::Append),
        "path" => Path(P::New),
        "abs_path" | "realpath" | "cwd" | "getcwd" | "Spec.rel2abs" => Path(P::Absolute),
        "tempfile" => Reordered(&[], &File(F::OpenTemporary)),
        "tempdir" => Reordered(&[], &Path(P::Temporary)),
        "dirname" => Path(P::Parent),
        "basename" => Path(P::Name),

        "system" | "exec" => Run(Output::Shared),
        "`" | "readpipe" => Run(Output::Captured),

        "print" => Stream(S::Print(Layout::Plain)),
        "say" => Stream(S::Print(Layout::Lines)),
        "printf" => Stream(S::Print(Layout::Printf)),
        "readline" => Stream(S::ReadLines),
        "<>" => Stream(S::InputLines),

        "chomp" => Text(T::TrimEnd),
        "lc" => Text(T::Lower),
        "uc" => Text(T::Upper),
        "index" => Text(T::Position),
        "substr" => Text(T::Substring),
        "sprintf" => Text(T::Printf),
        "chr" => Text(T::Characters),
        "ord" => Text(T::CodePoint),
        "pack" => Reordered(&[1, 0], &Text(T::Decode)),
        "decode_base64" => Text(T::DecodeAs("base64")),
        "uri_unescape" => Text(T::DecodeAs("percent")),
        "decode_json" => Text(T::Json),
        "tr///" => Text(T::Translate),
        "s///" => Pattern(R::Substitute { all: false }),
        "split" => Reordered(&[1, 0], &Pattern(R::SplitAtPattern)),

        "readdir" => Items(I::List),
        "sort" => Items(I::Sorted),
        "reverse" => Items(I::Reversed),
        "length" => Items(I::Length),
        "join" => Items(I::Join),
        "scalar" => Items(I::Pick),
        "keys" => Items(I::Keys),
        "values" => Items(I::Values),
        ".." => Items(I::Through),
        "push" => Items(I::Push),
        "unshift" => Items(I::Unshift),
        "pop" => Items(I::Pop),
        "shift" => Items(I::Shift),
        "map" => Items(I::Apply(Gather::Flattened)),
        "grep" => Items(I::Apply(Gather::Accepted)),
        "first" => Items(I::Apply(Gather::FirstAccepted)),
        "any" => Items(I::Apply(Gather::Any)),

        "eval" => Code(C::Evaluate),
        "do" | "require" => Code(C::Load),

        "stat" | "lstat" | "readlink" | "defined" | "exists" | "die" | "close" | "closedir"
        | "Dumper" => Inert,
        _ if name.starts_with('-') => Inert,
        _ => return None,
    })
}
