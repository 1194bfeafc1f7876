//! What each language's functions and methods do, as data.
//!
//! A method is a function whose first argument is its receiver, so `os.remove(path)` and
//! `path.unlink()` are one [`Action`].

mod awk;
mod javascript;
mod methods;
mod perl;
mod php;
mod python;
mod ruby;
mod secrets;

pub use methods::{method, property};
pub use secrets::{SecretUse, is_standard_error, secret_use};

use super::language::Language;
use crate::model::access::Operation;

/// The meaning of a library name, such as `os.path.join`.
pub fn function(language: Language, name: &str) -> Option<Action> {
    match language {
        Language::Python => python::function(name),
        Language::JavaScript => javascript::function(name),
        Language::Perl => perl::function(name),
        Language::Ruby => ruby::function(name),
        Language::Php => php::function(name),
        Language::Awk => awk::function(name),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// A value, which needs no call.
    Constant(Constant),
    File(FileAction),
    Listing(ListingAction),
    Path(PathAction),
    Stream(StreamAction),
    Text(TextAction),
    Pattern(PatternAction),
    Items(ItemsAction),
    Code(CodeAction),
    /// Runs a command: one string for a shell, or several words.
    Run(Output),
    /// The same as another action with the arguments at these positions.
    Reordered(&'static [usize], &'static Action),
    /// Gives its first argument.
    Same,
    /// Opens nothing, and gives something that is not followed.
    Inert,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Literal(&'static str),
    /// Another library name.
    Alias(&'static str),
    /// The program's arguments, less this many from the start.
    Arguments(usize),
    ArgumentCount,
    /// Any of the arguments after the program's name.
    AnyOperand,
    Environment,
    Stdin,
    Stdout,
    /// The files that the arguments name, or else standard input.
    Input,
    Script,
    ScriptDirectory,
    FieldCount,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileAction {
    /// A path and a mode.
    Open,
    /// Perl's, whose mode may be part of the path.
    OpenPerl,
    /// The same as `Open`, but gives the library object of this name.
    OpenAs(&'static str),
    OpenToWrite,
    /// Perhaps a directory to put it in.
    OpenTemporary,
    OpenDatabase,
    ReadAll,
    /// Reads a file into a value that is not followed.
    ReadSettings,
    ReadLines,
    /// A path and its contents.
    WriteAll,
    AppendAll,
    /// One operation on the first argument.
    Touch(Operation),
    /// One operation on every argument from this position.
    TouchEach(usize, Operation),
    /// Does what this command would with that many arguments.
    Like(&'static [&'static str], usize),
    /// Python's `copytree`, which may have patterns to ignore.
    CopyTree,
    /// Python's `make_archive`.
    MakeArchive,
    /// An archive, and the directory to unpack it in.
    Unpack,
    Enter,
    /// Loads the files named, or else `.env`.
    LoadDotenv,
    /// Gives their variables, and leaves the environment alone.
    ParseDotenv,
    /// A dotenv file, and the key whose value it gives.
    DotenvValue,
    /// Loads `.env` in the directory named.
    LoadDotenvIn,
    FindDotenv,
    Exists,
    IsFile,
    IsDirectory,
    IsLink,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListingAction {
    Names,
    Paths,
    /// The root, and every path below it.
    Tree,
    /// Python's `os.walk`.
    Walk,
    /// Perl's `find`.
    Visit,
    Glob,
    /// A directory and a pattern, in which wildcards match dotfiles.
    GlobIn,
    GlobAnywhereIn,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathAction {
    /// Joins its arguments, starting afresh at an absolute one.
    Join,
    /// The same, and gives a path object.
    New,
    /// Joins its arguments with slashes, whatever they are.
    Append,
    Absolute,
    /// JavaScript's `new URL(path, base)`.
    Url,
    ExpandHome,
    Home,
    /// Perhaps a directory to put it in.
    Temporary,
    /// The start of a new directory's path.
    TemporaryFrom,
    Relative,
    Parent,
    Parents,
    Name,
    Stem,
    Suffix,
    SplitName,
    SplitSuffix,
    WithName,
    WithSuffix,
    Parts,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StreamAction {
    Read,
    ReadLine,
    ReadLines,
    /// The lines of the files that the arguments name, or else of standard input.
    InputLines,
    /// Python's `input`.
    Prompt,
    /// A stream, then what to write in this way.
    Write(Layout),
    Print(Layout),
    /// Prints all of a file or a stream.
    PassThrough,
    /// Node's `on(event, listener)`.
    Listen,
    /// Node's `createInterface({ input })`.
    ByLine,
    Getenv,
    Setenv,
    /// One of awk's fields.
    Field,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Plain,
    /// Spaces between, and a newline after.
    Line,
    /// A line for each.
    Lines,
    Printf,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextAction {
    Trim,
    TrimStart,
    TrimEnd,
    Lower,
    Upper,
    RemovePrefix,
    RemoveSuffix,
    StartsWith,
    EndsWith,
    /// Where the second argument is in the first.
    Position,
    /// Text, a start and a length.
    Substring,
    /// Braces.
    Format,
    Printf,
    /// Code points to text.
    Characters,
    CodePoint,
    Number,
    /// Bytes or text, and perhaps the name of an encoding.
    Decode,
    DecodeAs(&'static str),
    Json,
    Quote,
    /// Replaces `$NAME` and `${NAME}` from the environment.
    ExpandVariables,
    ShellWords,
    Translate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PatternAction {
    /// Makes a regular expression from text.
    Compile,
    /// Text, and a regular expression anywhere in it.
    Search,
    MatchStart,
    MatchWhole,
    /// A name and wildcards.
    Wildcard,
    /// Text, what to find, and its replacement. What to find is literal unless it is a pattern.
    Replace {
        all: bool,
    },
    /// The same, but what to find is always a regular expression.
    Substitute {
        all: bool,
    },
    Split,
    SplitAtPattern,
    SplitFromEnd,
    Partition,
    PartitionAtLast,
    SplitLines,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemsAction {
    List,
    /// A list of its arguments.
    Of,
    Sorted,
    Reversed,
    Flattened,
    Concatenated,
    Slice,
    Length,
    Contains,
    /// A list and a separator, in either order.
    Join,
    First,
    Last,
    /// Any one of them.
    Pick,
    /// A container, a key and a default.
    Get,
    Set,
    Keys,
    Values,
    Entries,
    Map,
    Enumerate,
    Zip,
    Range,
    /// A range that includes its end.
    Through,
    Push,
    Extend,
    Unshift,
    Pop,
    Shift,
    Remove,
    /// A collection and a function, and what is made of the function's results.
    Apply(Gather),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gather {
    Nothing,
    Results,
    Flattened,
    Accepted,
    Rejected,
    FirstAccepted,
    Any,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CodeAction {
    Evaluate,
    /// The same for its last argument.
    EvaluateLast,
    /// Runs the script in a file.
    Load,
    /// Gives a module, which may be a file.
    Import,
    ImportAll,
    /// A name and its value, or a module whose names are passed on.
    Export,
    /// What `import name from` makes of a module.
    DefaultExport,
    /// A directory that Python then looks in for modules.
    AddModulePath,
    /// An object and a member's name.
    Member,
    /// A function, then its arguments.
    Call,
    /// The same, for a call that comes later.
    Bind,
    /// A value, and a function to give it to.
    Then,
    /// A name and its value.
    Define,
    /// Declares a command-line option, which may have a default.
    AddOption,
    Options,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output {
    /// It goes to the program's own, unless an option captures it.
    Shared,
    Captured,
}
