//! PHP's functions, and phpdotenv.

use super::Action::{self, *};
use super::Constant::*;
use super::{
    CodeAction as C, FileAction as F, Gather, ItemsAction as I, Layout, ListingAction as L, Output,
    PathAction as P, PatternAction as R, StreamAction as S, TextAction as T,
};
use crate::model::access::Operation::{MakeDirectory, Read, Remove, Write};

pub fn function(name: &str) -> Option<Action> {
    Some(match &*name.to_ascii_lowercase() {
        "$argv" => Constant(Arguments(0)),
        "$argc" => Constant(ArgumentCount),
        "$_env" | "$_server" => Constant(Environment),
        "stdin" => Constant(Stdin),
        "stdout" => Constant(Stdout),
        "__file__" => Constant(Script),
        "__dir__" => Constant(ScriptDirectory),
        "directory_separator" => Constant(Literal("/")),
        "php_eol" => Constant(Literal("\n")),
        "php_binary" => Constant(Literal("php")),

        "fopen" | "gzopen" | "splfileobject" => File(F::Open),
        "file_get_contents" => File(F::ReadAll),
        "readfile" | "fpassthru" => Stream(S::PassThrough),
        "file" | "gzfile" => File(F::ReadLines),
        "sqlite3" => File(F::OpenDatabase),
        "file_put_contents" => File(F::WriteAll),
        "parse_ini_file"
        | "highlight_file"
        | "show_source"
        | "php_strip_whitespace"
        | "md5_file"
        | "sha1_file"
        | "simplexml_load_file"
        | "yaml_parse_file"
        | "include"
        | "include_once"
        | "require"
        | "require_once" => File(F::Touch(Read)),
        "hash_file" => Reordered(&[1], &File(F::Touch(Read))),
        "unlink" | "rmdir" => File(F::Touch(Remove)),
        "mkdir" => File(F::Touch(MakeDirectory)),
        "touch" | "chmod" | "chown" | "chgrp" => File(F::Touch(Write)),
        "copy" => File(F::Like(&["cp", "-T"], 2)),
        "rename" => File(F::Like(&["mv", "-T"], 2)),
        "link" => File(F::Like(&["ln", "-T"], 2)),
        "symlink" => File(F::Like(&["ln", "-sT"], 2)),
        "chdir" => File(F::Enter),
        "dotenv.createimmutable"
        | "dotenv.createmutable"
        | "dotenv.createunsafeimmutable"
        | "dotenv.createunsafemutable" => File(F::LoadDotenvIn),
        "file_exists" => File(F::Exists),
        "is_file" => File(F::IsFile),
        "is_dir" => File(F::IsDirectory),

        "scandir" | "opendir" => Listing(L::Names),
        "directoryiterator" | "filesystemiterator" => Listing(L::Paths),
        "recursivedirectoryiterator" => Listing(L::Tree),
        "glob" => Listing(L::Glob),

        "realpath" | "getcwd" => Path(P::Absolute),
        "sys_get_temp_dir" | "tempnam" => Path(P::Temporary),
        "dirname" => Path(P::Parent),
        "basename" => Path(P::Name),

        "system" | "passthru" | "proc_open" => Reordered(&[0], &Run(Output::Shared)),
        "pcntl_exec" => Run(Output::Shared),
        "`" | "shell_exec" | "exec" | "popen" => Reordered(&[0], &Run(Output::Captured)),

        "echo" | "print" => Stream(S::Print(Layout::Plain)),
        "printf" => Stream(S::Print(Layout::Printf)),
        "fwrite" | "fputs" => Stream(S::Write(Layout::Plain)),
        "fprintf" => Stream(S::Write(Layout::Printf)),
        "fread" | "stream_get_contents" => Stream(S::Read),
        "fgets" => Stream(S::ReadLine),
        "readline" => Stream(S::Prompt),
        "getenv" => Stream(S::Getenv),

        "trim" => Text(T::Trim),
        "ltrim" => Text(T::TrimStart),
        "rtrim" | "chop" => Text(T::TrimEnd),
        "strtolower" => Text(T::Lower),
        "strtoupper" => Text(T::Upper),
        "str_starts_with" => Text(T::StartsWith),
        "str_ends_with" => Text(T::EndsWith),
        "substr" => Text(T::Substring),
        "sprintf" => Text(T::Printf),
        "chr" => Text(T::Characters),
        "ord" => Text(T::CodePoint),
        "pack" => Reordered(&[1, 0], &Text(T::Decode)),
        "base64_decode" => Text(T::DecodeAs("base64")),
        "hex2bin" => Text(T::DecodeAs("hex")),
        "str_rot13" => Text(T::DecodeAs("rot13")),
        "urldecode" | "rawurldecode" => Text(T::DecodeAs("percent")),
        "json_decode" => Text(T::Json),
        "escapeshellarg" => Text(T::Quote),
        "strtr" => Text(T::Translate),

        "preg_match" => Reordered(&[1, 0], &Pattern(R::Search)),
        "preg_replace" => Reordered(&[2, 0, 1], &Pattern(R::Substitute { all: true })),
        "preg_split" => Reordered(&[1, 0], &Pattern(R::SplitAtPattern)),
        "str_replace" => Reordered(&[2, 0, 1], &Pattern(R::Replace { all: true })),
        "explode" => Reordered(&[1, 0], &Pattern(R::Split)),
        "fnmatch" => Reordered(&[1, 0], &Pattern(R::Wildcard)),

        "strrev" | "array_reverse" => Items(I::Reversed),
        "array_merge" => Items(I::Concatenated),
        "array_slice" => Reordered(&[0, 1], &Items(I::Slice)),
        "count" | "strlen" => Items(I::Length),
        "str_contains" => Items(I::Contains),
        "in_array" => Reordered(&[1, 0], &Items(I::Contains)),
        "implode" | "join" => Items(I::Join),
        "readdir" | "current" | "end" | "reset" => Items(I::Pick),
        "array_keys" => Items(I::Keys),
        "array_values" => Items(I::Values),
        "foreach =>" => Items(I::Entries),
        "range" => Items(I::Through),
        "array_push" => Items(I::Push),
        "array_pop" => Items(I::Pop),
        "array_shift" => Items(I::Shift),
        "array_map" => Reordered(&[1, 0], &Items(I::Apply(Gather::Results))),
        "array_filter" => Items(I::Apply(Gather::Accepted)),

        "eval" => Code(C::Evaluate),
        "call_user_func" => Code(C::Call),
        "define" => Code(C::Define),

        "recursiveiteratoriterator"
        | "iterator_to_array"
        | "array_unique"
        | "strval"
        | "escapeshellcmd" => Same,
        "var_dump" | "var_export" | "json_encode" | "stat" | "filesize" | "filemtime"
        | "fileperms" | "pathinfo" | "readlink" | "strpos" | "strcmp" | "die" | "exit"
        | "isset" | "empty" | "fclose" => Inert,
        _ => return None,
    })
}
