//! Python's built-ins and standard library, and python-dotenv.

use super::Action::{self, *};
use super::Constant::*;
use super::{
    CodeAction as C, FileAction as F, Gather, ItemsAction as I, Layout, ListingAction as L, Output,
    PathAction as P, PatternAction as R, StreamAction as S, TextAction as T,
};
use crate::model::access::Operation::{Edit, MakeDirectory, Read, Remove, Write};

pub fn function(name: &str) -> Option<Action> {
    let name =
        name.strip_prefix("builtins.").or(name.strip_prefix("__builtins__.")).unwrap_or(name);
    Some(match name {
        "__name__" => Constant(Literal("__main__")),
        "__file__" => Constant(Script),
        "sys.argv" => Constant(Arguments(0)),
        "sys.stdin" => Constant(Stdin),
        "sys.stdout" => Constant(Stdout),
        "sys.executable" => Constant(Literal("python3")),
        "os.environ" => Constant(Environment),
        "os.sep" | "os.path.sep" => Constant(Literal("/")),
        "os.curdir" | "os.extsep" => Constant(Literal(".")),
        "os.pathsep" => Constant(Literal(":")),
        "os.pardir" => Constant(Literal("..")),
        "os.linesep" => Constant(Literal("\n")),
        "os.devnull" => Constant(Literal("/dev/null")),
        "os.O_RDONLY" => Constant(Literal("r")),
        "os.O_WRONLY" | "os.O_CREAT" | "os.O_TRUNC" => Constant(Literal("w")),
        "os.O_APPEND" => Constant(Literal("a")),
        "os.O_RDWR" => Constant(Literal("r+")),
        "posixpath" => Constant(Alias("os.path")),
        "posix" => Constant(Alias("os")),
        "pathlib.PurePath" | "pathlib.PosixPath" | "pathlib.PurePosixPath" => {
            Constant(Alias("pathlib.Path"))
        }

        "open" | "io.open" | "io.FileIO" | "os.open" | "codecs.open" | "gzip.open"
        | "gzip.GzipFile" | "bz2.open" | "lzma.open" | "tokenize.open" | "aiofiles.open"
        | "h5py.File" => File(F::Open),
        "zipfile.ZipFile" | "tarfile.open" | "tarfile.TarFile" => File(F::OpenAs("archive")),
        "archive.write" => File(F::Touch(Read)),
        "archive.add" => File(F::Like(&["tar", "-cf", "/dev/null"], 1)),
        "archive.extractall" => File(F::Touch(Write)),
        "xml.etree.ElementTree.parse" | "lxml.etree.parse" => File(F::OpenAs("document")),
        "xml.etree.ElementTree.ElementTree" | "lxml.etree.ElementTree" => {
            Reordered(&[], &Constant(Alias("document")))
        }
        "document.write" => File(F::Touch(Write)),
        "shutil.make_archive" => File(F::MakeArchive),
        "tempfile.NamedTemporaryFile" | "tempfile.TemporaryFile" => {
            Reordered(&[6], &File(F::OpenTemporary))
        }
        "tempfile.mkstemp" => Reordered(&[2], &File(F::OpenTemporary)),
        "linecache.getline" | "linecache.getlines" => File(F::ReadLines),
        "sqlite3.connect" | "aiosqlite.connect" => File(F::OpenDatabase),
        "shelve.open" => File(F::Touch(Edit)),
        "dbm.open" | "py_compile.compile" | "netrc.netrc" => File(F::ReadSettings),
        "logging.FileHandler" | "logging.basicConfig" | "logging.handlers.RotatingFileHandler" => {
            File(F::Touch(Write))
        }
        "filecmp.cmp" => File(F::TouchEach(0, Read)),
        "os.remove" | "os.unlink" | "os.rmdir" | "os.removedirs" => File(F::Touch(Remove)),
        "os.mkdir" | "os.makedirs" | "venv.create" => File(F::Touch(MakeDirectory)),
        "os.chmod" | "os.chown" | "os.utime" | "os.truncate" | "os.mkfifo" | "shutil.chown" => {
            File(F::Touch(Write))
        }
        "urllib.request.urlretrieve" | "shutil.copymode" | "shutil.copystat" => {
            Reordered(&[1], &File(F::Touch(Write)))
        }
        "shutil.copy" | "shutil.copy2" | "shutil.copyfile" => File(F::Like(&["cp"], 2)),
        "shutil.copytree" | "distutils.dir_util.copy_tree" => File(F::CopyTree),
        "shutil.unpack_archive" => File(F::Unpack),
        "shutil.move" => File(F::Like(&["mv"], 2)),
        "os.rename" | "os.renames" | "os.replace" => File(F::Like(&["mv", "-T"], 2)),
        "os.link" => File(F::Like(&["ln", "-T"], 2)),
        "os.symlink" => File(F::Like(&["ln", "-sT"], 2)),
        "shutil.rmtree" => File(F::Like(&["rm", "-r"], 1)),
        "os.chdir" | "contextlib.chdir" => File(F::Enter),
        "dotenv.load_dotenv" => Reordered(&[0], &File(F::LoadDotenv)),
        "dotenv.dotenv_values" => Reordered(&[0], &File(F::ParseDotenv)),
        "dotenv.get_key" => File(F::DotenvValue),
        "dotenv.set_key" | "dotenv.unset_key" => File(F::Touch(Write)),
        "dotenv.find_dotenv" => File(F::FindDotenv),
        "os.path.exists" | "os.path.lexists" => File(F::Exists),
        "os.path.isfile" => File(F::IsFile),
        "os.path.islink" => File(F::IsLink),
        "os.path.isdir" => File(F::IsDirectory),

        "os.listdir" => Listing(L::Names),
        "os.scandir" => Listing(L::Paths),
        "os.walk" | "os.fwalk" => Listing(L::Walk),
        "glob.glob" | "glob.iglob" => Listing(L::Glob),

        "os.path.join" => Path(P::Join),
        "pathlib.Path" => Path(P::New),
        "os.path.abspath" | "os.path.realpath" | "os.getcwd" | "pathlib.Path.cwd" => {
            Path(P::Absolute)
        }
        "os.path.expanduser" => Path(P::ExpandHome),
        "pathlib.Path.home" => Path(P::Home),
        "tempfile.mkdtemp"
        | "tempfile.TemporaryDirectory"
        | "tempfile.gettempdir"
        | "tempfile.mktemp" => Reordered(&[2], &Path(P::Temporary)),
        "os.path.relpath" => Path(P::Relative),
        "os.path.dirname" => Path(P::Parent),
        "os.path.basename" => Path(P::Name),
        "os.path.split" => Path(P::SplitName),
        "os.path.splitext" => Path(P::SplitSuffix),

        "os.system"
        | "os.execl"
        | "os.execlp"
        | "subprocess.run"
        | "subprocess.call"
        | "subprocess.check_call"
        | "subprocess.Popen"
        | "pty.spawn"
        | "asyncio.create_subprocess_shell"
        | "asyncio.create_subprocess_exec" => Run(Output::Shared),
        "os.execv" | "os.execvp" | "os.execve" | "os.execvpe" | "os.posix_spawn"
        | "os.posix_spawnp" => Reordered(&[1], &Run(Output::Shared)),
        "os.spawnv" | "os.spawnvp" => Reordered(&[2], &Run(Output::Shared)),
        "os.popen"
        | "subprocess.check_output"
        | "subprocess.getoutput"
        | "subprocess.getstatusoutput"
        | "pexpect.run"
        | "pexpect.spawn" => Reordered(&[0], &Run(Output::Captured)),

        "print" => Stream(S::Print(Layout::Line)),
        "input" => Stream(S::Prompt),
        "fileinput.input" | "fileinput.FileInput" => Stream(S::InputLines),
        "os.read" => Stream(S::Read),
        "os.write" => Stream(S::Write(Layout::Plain)),
        "os.getenv" => Stream(S::Getenv),
        "os.putenv" => Stream(S::Setenv),

        "chr" => Text(T::Characters),
        "ord" => Text(T::CodePoint),
        "int" => Text(T::Number),
        "str" | "bytes" | "bytearray" | "codecs.decode" | "codecs.encode" => Text(T::Decode),
        "base64.b64decode"
        | "base64.urlsafe_b64decode"
        | "base64.standard_b64decode"
        | "base64.decodebytes"
        | "binascii.a2b_base64" => Text(T::DecodeAs("base64")),
        "bytes.fromhex" | "bytearray.fromhex" | "binascii.unhexlify" | "binascii.a2b_hex"
        | "base64.b16decode" => Text(T::DecodeAs("hex")),
        "urllib.parse.unquote" | "urllib.parse.unquote_plus" => Text(T::DecodeAs("percent")),
        "json.loads" | "json.load" => Text(T::Json),
        "os.path.expandvars" => Text(T::ExpandVariables),
        "shlex.quote" => Text(T::Quote),
        "shlex.split" => Text(T::ShellWords),

        "re.compile" => Pattern(R::Compile),
        "re.search" => Reordered(&[1, 0], &Pattern(R::Search)),
        "re.match" => Reordered(&[1, 0], &Pattern(R::MatchStart)),
        "re.fullmatch" => Reordered(&[1, 0], &Pattern(R::MatchWhole)),
        "re.sub" => Reordered(&[2, 0, 1], &Pattern(R::Substitute { all: true })),
        "re.split" => Reordered(&[1, 0], &Pattern(R::SplitAtPattern)),
        "fnmatch.fnmatch" | "fnmatch.fnmatchcase" | "fnmatch.filter" => Pattern(R::Wildcard),

        "list" | "tuple" | "set" | "frozenset" | "iter" | "collections.deque" => Items(I::List),
        "queue.Queue" | "queue.SimpleQueue" | "queue.LifoQueue" | "asyncio.Queue" => {
            Reordered(&[], &Items(I::Of))
        }
        "shutil.ignore_patterns" => Items(I::Of),
        "collections.namedtuple" | "typing.NamedTuple" => {
            Reordered(&[], &Constant(Alias("collections.record")))
        }
        "sorted" => Items(I::Sorted),
        "reversed" => Items(I::Reversed),
        "itertools.chain" | "operator.add" | "operator.concat" => Items(I::Concatenated),
        "[:]" => Items(I::Slice),
        "len" => Items(I::Length),
        "next" | "min" | "max" | "random.choice" => Items(I::Pick),
        "dict"
        | "{for}"
        | "collections.OrderedDict"
        | "types.SimpleNamespace"
        | "argparse.Namespace" => Items(I::Map),
        "enumerate" => Items(I::Enumerate),
        "zip" => Items(I::Zip),
        "range" => Items(I::Range),
        "map" => Reordered(&[1, 0], &Items(I::Apply(Gather::Results))),
        "filter" => Reordered(&[1, 0], &Items(I::Apply(Gather::Accepted))),
        "any" => Items(I::Apply(Gather::Any)),
        "all" => Items(I::Apply(Gather::All)),

        "exec" | "eval" | "ast.literal_eval" | "timeit.timeit" | "cProfile.run" => {
            Code(C::Evaluate)
        }
        "runpy.run_path" | "execfile" => Code(C::Load),
        "__import__" | "importlib.import_module" | "sys.modules[]" => Code(C::Import),
        "sys.path.append" => Code(C::AddModulePath),
        "sys.path.insert" => Reordered(&[1], &Code(C::AddModulePath)),
        "import *" => Code(C::ImportAll),
        "functools.partial" => Code(C::Bind),
        "getattr" => Code(C::Member),

        "compile" | "os.fspath" | "os.fsdecode" | "os.fsencode" | "os.fdopen"
        | "os.path.normpath" | "os.path.normcase" | "io.TextIOWrapper" | "io.StringIO"
        | "io.BytesIO" | "textwrap.dedent" | "contextlib.closing" | "copy.copy"
        | "copy.deepcopy" | "tqdm.tqdm" | "asyncio.run" => Same,

        "repr"
        | "ascii"
        | "id"
        | "type"
        | "xml.etree.ElementTree.Element"
        | "xml.etree.ElementTree.SubElement"
        | "isinstance"
        | "hasattr"
        | "bool"
        | "hash"
        | "format"
        | "staticmethod"
        | "classmethod"
        | "exit"
        | "SystemExit"
        | "sys.exit"
        | "os.stat"
        | "os.lstat"
        | "os.statvfs"
        | "os.listxattr"
        | "os.pathconf"
        | "shutil.disk_usage"
        | "subprocess.CompletedProcess"
        | "os.access"
        | "os.readlink"
        | "json.dump"
        | "json.dumps"
        | "yaml.dump"
        | "yaml.safe_dump"
        | "yaml.safe_load"
        | "ast.parse"
        | "collections.Counter"
        | "mimetypes.guess_type" => Inert,
        // These take a name inside the archive.
        "archive.writestr"
        | "archive.open"
        | "archive.read"
        | "archive.mkdir"
        | "archive.getinfo"
        | "archive.getmember"
        | "archive.extractfile"
        | "zipfile.ZipInfo"
        | "tarfile.TarInfo" => Inert,
        _ if ["os.path.", "re.", "urllib.parse.", "sys.", "difflib.", "hashlib.", "pathspec."]
            .iter()
            .any(|module| name.starts_with(module)) =>
        {
            Inert
        }
        _ => return None,
    })
}
