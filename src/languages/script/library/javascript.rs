//! The globals and modules of Node, Deno and Bun, and the packages that stand in for them.

use super::Action::{self, *};
use super::Constant::*;
use super::{
    CodeAction as C, FileAction as F, ItemsAction as I, Layout, ListingAction as L, Output,
    PathAction as P, PatternAction as R, StreamAction as S, TextAction as T,
};
use crate::model::access::Operation::{MakeDirectory, Read, Remove, Write};

pub fn function(name: &str) -> Option<Action> {
    let name = name.strip_prefix("globalThis.").or(name.strip_prefix("global.")).unwrap_or(name);
    Some(match name.strip_suffix("Sync").unwrap_or(name) {
        "fs/promises" | "fs.promises" | "fs.default" | "fs-extra" | "graceful-fs" => {
            Constant(Alias("fs"))
        }
        "path/posix" | "path.posix" | "path.default" => Constant(Alias("path")),
        "fast-glob" | "globby" | "tinyglobby" | "glob.glob" | "glob.sync" | "glob.globby" => {
            Constant(Alias("glob"))
        }
        "@dotenvx/dotenvx" | "dotenv-flow" | "dotenv-safe" | "dotenv.default" => {
            Constant(Alias("dotenv"))
        }
        "readline/promises" => Constant(Alias("readline")),
        "bun" => Constant(Alias("Bun")),
        "__filename" | "import.meta.url" | "import.meta.filename" | "import.meta.path" => {
            Constant(Script)
        }
        "__dirname" | "import.meta.dirname" | "import.meta.dir" => Constant(ScriptDirectory),
        "process.argv" | "Bun.argv" => Constant(Arguments(0)),
        "Deno.args" => Constant(Arguments(2)),
        "process.env" | "Bun.env" | "Deno.env" | "import.meta.env" => Constant(Environment),
        "process.stdin" | "Bun.stdin" | "Deno.stdin" => Constant(Stdin),
        "process.stdout" | "Bun.stdout" | "Deno.stdout" => Constant(Stdout),
        "process.execPath" => Constant(Literal("node")),
        "path.sep" => Constant(Literal("/")),
        "os.EOL" => Constant(Literal("\n")),

        "fs.open" | "fs.createReadStream" | "Deno.open" => File(F::Open),
        "fs.createWriteStream" | "Deno.create" => File(F::OpenToWrite),
        "fs.readFile" | "Deno.readFile" | "Deno.readTextFile" => File(F::ReadAll),
        "fs.writeFile" | "fs.outputFile" | "Deno.writeFile" | "Deno.writeTextFile"
        | "Bun.write" => File(F::WriteAll),
        "fs.appendFile" => File(F::AppendAll),
        "fs.readJson" | "fs.readJSON" => File(F::ReadSettings),
        "fs.openAsBlob" => File(F::Touch(Read)),
        "better-sqlite3" | "sqlite.Database" | "sqlite3.Database" | "bun:sqlite.Database" => {
            File(F::OpenDatabase)
        }
        "fs.chmod" | "fs.chown" | "fs.utimes" | "fs.truncate" | "fs.writeJson" | "fs.writeJSON"
        | "fs.outputJson" | "fs.ensureFile" | "Deno.chmod" | "Deno.truncate" => {
            File(F::Touch(Write))
        }
        "fs.unlink" => File(F::Touch(Remove)),
        "fs.mkdir" | "fs.mkdirp" | "fs.mkdirs" | "fs.ensureDir" | "Deno.mkdir" | "mkdirp" => {
            File(F::Touch(MakeDirectory))
        }
        "fs.rm" | "fs.rmdir" | "fs.remove" | "fs.emptyDir" | "Deno.remove" | "rimraf"
        | "rimraf.sync" | "rimraf.rimraf" => File(F::Like(&["rm", "-r"], 1)),
        "fs.copyFile" | "Deno.copyFile" => File(F::Like(&["cp", "-T"], 2)),
        "fs.cp" | "fs.copy" => File(F::Like(&["cp", "-RT"], 2)),
        "fs.rename" | "fs.move" | "Deno.rename" => File(F::Like(&["mv", "-T"], 2)),
        "fs.link" | "Deno.link" => File(F::Like(&["ln", "-T"], 2)),
        "fs.symlink" | "Deno.symlink" => File(F::Like(&["ln", "-sT"], 2)),
        "process.chdir" | "Deno.chdir" => File(F::Enter),
        "dotenv.config" | "dotenv.configDotenv" | "dotenv/config" | "process.loadEnvFile" => {
            File(F::LoadDotenv)
        }
        "fs.exists" | "fs.pathExists" => File(F::Exists),

        "fs.readdir" => Listing(L::Names),
        "fs.opendir" | "Deno.readDir" => Listing(L::Paths),
        "glob" | "fs.glob" => Listing(L::Glob),

        "path.join" => Path(P::Append),
        // A file's metadata is asked the same questions as its path.
        "Bun.file" | "fs.stat" | "fs.lstat" | "Deno.stat" => Reordered(&[0], &Path(P::New)),
        "path.resolve" | "fs.realpath" | "process.cwd" | "Deno.cwd" => Path(P::Absolute),
        "URL" | "url.URL" => Path(P::Url),
        "os.homedir" => Path(P::Home),
        "os.tmpdir" | "Deno.makeTempDir" => Path(P::Temporary),
        "fs.mkdtemp" => Path(P::TemporaryFrom),
        "path.relative" => Reordered(&[1, 0], &Path(P::Relative)),
        "path.dirname" => Path(P::Parent),
        "path.basename" => Path(P::Name),
        "path.extname" => Path(P::Suffix),

        "child_process.exec"
        | "child_process.execFile"
        | "child_process.spawn"
        | "Bun.spawn"
        | "Bun.$"
        | "$"
        | "zx.$"
        | "execa"
        | "execa.execa"
        | "execa.execaCommand"
        | "execa.$"
        | "shelljs.exec"
        | "Deno.Command"
        | "Deno.run" => Run(Output::Captured),

        "console.log" | "console.info" => Stream(S::Print(Layout::Line)),
        "fs.write" => Stream(S::Write(Layout::Plain)),
        "readline.createInterface" => Stream(S::ByLine),

        "String.fromCharCode" | "String.fromCodePoint" => Text(T::Characters),
        "Number" | "parseInt" => Text(T::Number),
        "Buffer" | "Buffer.from" | "String" => Text(T::Decode),
        "atob" => Text(T::DecodeAs("base64")),
        "decodeURIComponent" | "decodeURI" | "unescape" => Text(T::DecodeAs("percent")),
        "JSON.parse" => Text(T::Json),
        "util.format" => Text(T::Printf),
        "RegExp" => Pattern(R::Compile),

        "Set" | "Array.from" => Items(I::List),
        "Array.of" => Items(I::Of),
        "Map" | "Object.fromEntries" => Items(I::Map),
        "Object.keys" | "for in" => Items(I::Keys),
        "Object.values" => Items(I::Values),
        "Object.entries" => Items(I::Entries),

        "setTimeout" | "setInterval" => Reordered(&[0, 2, 3], &Code(C::Call)),
        "Function" => Code(C::EvaluateLast),
        "eval" | "vm.runInThisContext" | "vm.runInNewContext" | "vm.Script" => Code(C::Evaluate),
        "child_process.fork" | "worker_threads.Worker" => Code(C::Load),
        "require"
        | "import"
        | "module.require"
        | "process.mainModule.require"
        | "process.getBuiltinModule" => Code(C::Import),
        "<export>" => Code(C::Export),
        "<default>" => Code(C::DefaultExport),
        "module.createRequire" => Reordered(&[], &Constant(Alias("require"))),

        "util.promisify" | "path.normalize" | "url.fileURLToPath" | "url.pathToFileURL"
        | "require.resolve" | "Promise.all" | "Promise.resolve" | "Object.freeze"
        | "String.raw" | "Boolean" => Same,

        "fs.access" | "fs.statfs" | "fs.readlink" | "fs.watch" | "JSON.stringify"
        | "Array.isArray" | "path.parse" | "process.exit" => Inert,
        _ if name.starts_with("console.") => Inert,
        _ => return None,
    })
}
