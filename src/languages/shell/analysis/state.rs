//! The shell's state at one point of a script, and the join of two.

use bumpalo::Bump;

use super::head::Cut;
use super::map::Map;
use super::nested::Location;
use super::variable::{Value, Variable, union};
use crate::languages::shell::syntax::ast::Command;

bitflags::bitflags! {
    /// Each is set if it may be on, except as [`Options::NARROWING`] says.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Options: u32 {
        const DOTGLOB = 1;
        const GLOBSTAR = 1 << 1;
        const NOCASEGLOB = 1 << 2;
        const NULLGLOB = 1 << 3;
        const ALLEXPORT = 1 << 4;
        const LASTPIPE = 1 << 5;
        const NOCASEMATCH = 1 << 6;
        const PHYSICAL = 1 << 7;
        const CDABLE_VARS = 1 << 8;
        const AUTOCD = 1 << 9;
        /// An unquoted parameter is split into fields, which zsh does not do by default.
        const SPLIT_PARAMETERS = 1 << 10;
        /// Wildcards in an unquoted expansion are active, which in zsh they are not by default.
        const GLOB_EXPANSIONS = 1 << 11;
        const ZSH = 1 << 12;
        const NOGLOB = 1 << 13;
        const ERREXIT = 1 << 14;
        /// zsh's `^`, `~` and `#` in patterns.
        const EXTENDED_GLOB = 1 << 15;
        /// `set -k`: an assignment counts anywhere in a command.
        const KEYWORD = 1 << 16;
        const XTRACE = 1 << 17;
    }
}

impl Options {
    pub const BASH: Self = Self::SPLIT_PARAMETERS.union(Self::GLOB_EXPANSIONS);
    pub const ZSH_DEFAULTS: Self = Self::ZSH.union(Self::GLOBSTAR).union(Self::LASTPIPE);
    /// These make a command reach less, so each is set only if it is surely on.
    const NARROWING: Self = Self::NOGLOB.union(Self::ERREXIT);
}

#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    pub command: &'a Command<'a>,
    pub location: Location,
}

impl PartialEq for Body<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.command, other.command)
    }
}

/// The definitions that a function's name may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Function<'a> {
    pub bodies: &'a [Body<'a>],
    pub maybe_undefined: bool,
    pub exported: bool,
    /// How many shells deep it was defined.
    pub shell: u16,
}

impl<'a> Function<'a> {
    pub const UNDEFINED: Self =
        Self { bodies: &[], maybe_undefined: true, exported: false, shell: 0 };

    fn join(self, other: Self, arena: &'a Bump) -> Self {
        let added = other.bodies.iter().filter(|body| !self.bodies.contains(body));
        let bodies: Vec<_> = self.bodies.iter().chain(added).copied().collect();
        Self {
            bodies: arena.alloc_slice_copy(&bodies),
            maybe_undefined: self.maybe_undefined
                || other.maybe_undefined
                || self.exported != other.exported,
            exported: self.exported || other.exported,
            shell: self.shell.max(other.shell),
        }
    }
}

/// The directories that the shell may be in. Each is absolute and normal.
pub type Directories<'a> = &'a [&'a str];

#[derive(Clone, Copy, Debug)]
pub struct State<'a> {
    pub directories: Directories<'a>,
    /// Where `cd -` may go. Empty before the first `cd`.
    pub previous: Directories<'a>,
    /// What `pushd` has saved, oldest first.
    pub stack: &'a [Directories<'a>],
    /// The positional parameters are the array named `@`.
    pub variables: Map<'a, Variable<'a>>,
    pub functions: Map<'a, Function<'a>>,
    pub aliases: Map<'a, Value<'a>>,
    pub options: Options,
    /// Set only for the program of a stage that `head` comes after, and not for what that starts.
    pub cut: Option<&'a Cut<'a>>,
}

impl<'a> State<'a> {
    pub fn new(directories: Directories<'a>) -> Self {
        Self {
            directories,
            previous: &[],
            stack: &[],
            variables: Map::EMPTY,
            functions: Map::EMPTY,
            aliases: Map::EMPTY,
            options: Options::BASH,
            cut: None,
        }
    }

    /// True only if nothing differs. A join that adds nothing to a state is that state.
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.directories, other.directories)
            && self.variables.is(other.variables)
            && self.functions.is(other.functions)
            && self.aliases.is(other.aliases)
            && self.options == other.options
            && self.previous == other.previous
            && self.stack == other.stack
    }

    /// The state after either. `adjust` sees each variable that the join changes.
    pub fn join(
        self,
        other: Self,
        arena: &'a Bump,
        adjust: impl Fn(Variable<'a>) -> Variable<'a>,
    ) -> Self {
        if self.is(&other) {
            return self;
        }
        let variables = self.variables.join(other.variables, arena, &|ours, theirs| {
            let [ours, theirs] = [ours, theirs].map(|side| side.unwrap_or(Variable::INHERITED));
            let joined = ours.join(theirs, arena);
            if joined == ours { ours } else { adjust(joined) }
        });
        let functions = self.functions.join(other.functions, arena, &|ours, theirs| {
            ours.unwrap_or(Function::UNDEFINED).join(theirs.unwrap_or(Function::UNDEFINED), arena)
        });
        let aliases = self.aliases.join(other.aliases, arena, &|ours, theirs| {
            Value::join_all(&ours.into_iter().chain(theirs).collect::<Vec<_>>(), arena)
        });
        let either = (self.options | other.options) - Options::NARROWING;
        Self {
            directories: union(arena, self.directories, other.directories),
            previous: union(arena, self.previous, other.previous),
            stack: join_stacks(self.stack, other.stack, arena),
            variables,
            functions,
            aliases,
            options: either | (self.options & other.options),
            cut: None,
        }
    }
}

/// Lines the stacks up at their tops, where `popd` takes from.
fn join_stacks<'a>(
    ours: &'a [Directories<'a>],
    theirs: &'a [Directories<'a>],
    arena: &'a Bump,
) -> &'a [Directories<'a>] {
    if ours == theirs {
        return ours;
    }
    let (longer, shorter) = if theirs.len() > ours.len() { (theirs, ours) } else { (ours, theirs) };
    let joined = arena.alloc_slice_copy(longer);
    for (entry, other) in joined.iter_mut().rev().zip(shorter.iter().rev()) {
        *entry = union(arena, entry, other);
    }
    joined
}

/// The states in which a command may end. `None` means that it cannot end that way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome<'a> {
    pub success: Option<State<'a>>,
    pub failure: Option<State<'a>>,
}

impl<'a> Outcome<'a> {
    /// Control does not come back, as after `exit` or `break`.
    pub const NEVER: Self = Self { success: None, failure: None };

    /// Success if `succeeds` is true, failure if it is false, and either if it is not known.
    pub fn of(state: State<'a>, succeeds: Option<bool>) -> Self {
        Self {
            success: (succeeds != Some(false)).then_some(state),
            failure: (succeeds != Some(true)).then_some(state),
        }
    }

    pub fn negated(self) -> Self {
        Self { success: self.failure, failure: self.success }
    }

    pub fn map(self, mut change: impl FnMut(State<'a>) -> State<'a>) -> Self {
        Self { success: self.success.map(&mut change), failure: self.failure.map(change) }
    }
}
