//! Ruby's kernel and standard library, and the dotenv gem.

use super::Action::{self, *};
use super::Constant::*;
use super::{
    CodeAction as C, FileAction as F, ItemsAction as I, Layout, ListingAction as L, Output,
    PathAction as P, PatternAction as R, StreamAction as S, TextAction as T,
};
use crate::model::access::Operation::{MakeDirectory, Read, Remove, Write};

pub fn function(name: &str) -> Option<Action> {
    Some(match name.strip_prefix("Kernel.").unwrap_or(name) {
        "IO" => Constant(Alias("File")),
        "ARGV" | "$*" => Constant(Arguments(1)),
        "ARGF" | "$<" => Constant(Input),
        "ENV" => Constant(Environment),
        "STDIN" | "$stdin" => Constant(Stdin),
        "STDOUT" | "$stdout" => Constant(Stdout),
        "__FILE__" | "$0" | "$PROGRAM_NAME" => Constant(Script),
        "__dir__" => Constant(ScriptDirectory),
        "File.SEPARATOR" => Constant(Literal("/")),

        "open"
        | "File.open"
        | "File.new"
        | "File.sysopen"
        | "CSV.open"
        | "Zlib.GzipReader.open" => File(F::Open),
        "Tempfile.new" | "Tempfile.create" | "Tempfile.open" => {
            Reordered(&[1], &File(F::OpenTemporary))
        }
        "SQLite3.Database.new" | "SQLite3.Database.open" => File(F::OpenDatabase),
        "File.read" | "File.binread" => File(F::ReadAll),
        "File.readlines" | "File.foreach" => File(F::ReadLines),
        "File.write" | "File.binwrite" => File(F::WriteAll),
        "YAML.load_file"
        | "YAML.safe_load_file"
        | "JSON.load_file"
        | "CSV.read"
        | "CSV.foreach" => File(F::Touch(Read)),
        "File.delete"
        | "File.unlink"
        | "Dir.rmdir"
        | "Dir.delete"
        | "FileUtils.rm"
        | "FileUtils.rm_f"
        | "FileUtils.remove"
        | "FileUtils.rmdir"
        | "FileUtils.remove_file" => File(F::TouchEach(0, Remove)),
        "Dir.mkdir" | "FileUtils.mkdir" | "FileUtils.mkdir_p" | "FileUtils.makedirs"
        | "FileUtils.mkpath" => File(F::Touch(MakeDirectory)),
        "FileUtils.touch" | "File.truncate" => File(F::Touch(Write)),
        "File.chmod" | "File.chown" | "File.utime" | "FileUtils.chmod" => {
            File(F::TouchEach(1, Write))
        }
        "FileUtils.cp"
        | "FileUtils.copy"
        | "FileUtils.copy_file"
        | "FileUtils.install"
        | "File.copy_stream" => File(F::Like(&["cp"], 2)),
        "FileUtils.cp_r" | "FileUtils.copy_entry" => File(F::Like(&["cp", "-R"], 2)),
        "File.rename" | "FileUtils.mv" | "FileUtils.move" => File(F::Like(&["mv"], 2)),
        "File.link" | "FileUtils.ln" => File(F::Like(&["ln"], 2)),
        "File.symlink" | "FileUtils.ln_s" | "FileUtils.ln_sf" => File(F::Like(&["ln", "-s"], 2)),
        "FileUtils.rm_r"
        | "FileUtils.rm_rf"
        | "FileUtils.rmtree"
        | "FileUtils.remove_dir"
        | "FileUtils.remove_entry" => File(F::Like(&["rm", "-r"], 1)),
        "Dir.chdir" | "FileUtils.cd" | "FileUtils.chdir" => File(F::Enter),
        "Dotenv.load" | "Dotenv.load!" | "Dotenv.overload" | "dotenv/load" => File(F::LoadDotenv),
        "Dotenv.parse" => File(F::ParseDotenv),
        "File.exist?" => File(F::Exists),
        "File.file?" => File(F::IsFile),
        "File.directory?" | "Dir.exist?" => File(F::IsDirectory),

        "Dir.entries" | "Dir.children" | "Dir.each_child" | "Dir.foreach" => Listing(L::Names),
        "Find.find" => Listing(L::Tree),
        "Dir.glob" | "Dir[]" | "Pathname.glob" => Listing(L::Glob),

        "File.join" => Path(P::Append),
        "Pathname" | "Pathname.new" => Path(P::New),
        "File.expand_path" | "File.absolute_path" | "File.realpath" => {
            Reordered(&[1, 0], &Path(P::Absolute))
        }
        "Dir.pwd" | "Dir.getwd" | "Pathname.pwd" => Path(P::Absolute),
        "Dir.home" => Path(P::Home),
        "Dir.mktmpdir" | "Dir.tmpdir" => Reordered(&[1], &Path(P::Temporary)),
        "File.dirname" => Path(P::Parent),
        "File.basename" => Path(P::Name),
        "File.extname" => Path(P::Suffix),

        "system" | "exec" | "spawn" | "Process.spawn" | "sh" => Run(Output::Shared),
        "`" | "Open3.capture2" | "Open3.capture2e" | "Open3.capture3" | "Open3.popen2"
        | "Open3.popen3" => Run(Output::Captured),
        "File.popen" => Reordered(&[0], &Run(Output::Captured)),

        "print" => Stream(S::Print(Layout::Plain)),
        "puts" => Stream(S::Print(Layout::Lines)),
        "printf" => Stream(S::Print(Layout::Printf)),
        "gets" | "readline" => Stream(S::Prompt),
        "readlines" => Stream(S::InputLines),

        "format" | "sprintf" => Text(T::Printf),
        "Base64.decode64" | "Base64.strict_decode64" | "Base64.urlsafe_decode64" => {
            Text(T::DecodeAs("base64"))
        }
        "CGI.unescape" => Text(T::DecodeAs("percent")),
        "JSON.parse" => Text(T::Json),
        "Shellwords.escape" => Text(T::Quote),
        "Regexp.new" => Pattern(R::Compile),
        "File.fnmatch" | "File.fnmatch?" => Reordered(&[1, 0], &Pattern(R::Wildcard)),

        "Set.new" | "Array" => Items(I::List),
        ".." => Items(I::Through),
        "..." => Items(I::Range),

        "eval" | "instance_eval" => Code(C::Evaluate),
        "load" => Code(C::Load),
        "require" | "require_relative" => Code(C::Import),

        "lambda" | "proc" | "Proc.new" => Same,
        "p" | "pp" | "abort" | "raise" | "exit" | "YAML.load" | "YAML.safe_load"
        | "JSON.generate" => Inert,
        _ if name.starts_with("File.") => Inert,
        _ => return None,
    })
}
