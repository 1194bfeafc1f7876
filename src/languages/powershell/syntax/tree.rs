//! The tree of a PowerShell script. Names of variables, types and operators are in lower case.

pub type Nodes<'a> = &'a [Node<'a>];

/// A statement or an expression. Long chains are flat, so that depth follows the brackets.
#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    Text(&'a str),
    Number(i64),
    /// A number that is not a plain integer.
    Fraction,
    /// Its parts' texts, joined.
    Template(Nodes<'a>),
    /// As written, since `$env:` names and `${path}` keep their case.
    Variable(&'a str),
    Type(&'a str),
    Cast(&'a str, &'a Node<'a>),
    /// `a, b`.
    Array(Nodes<'a>),
    /// `( )`, in which an assignment has a value.
    Parentheses(&'a Node<'a>),
    /// `$( )`, or a body in braces.
    Statements(Nodes<'a>),
    /// `@( )`.
    Collect(Nodes<'a>),
    Table(&'a [(Node<'a>, Node<'a>)]),
    Block(&'a Block<'a>),
    Member(&'a Member<'a>),
    Index(&'a [Node<'a>; 2]),
    Unary(&'a str, &'a Node<'a>),
    /// Applied from left to right.
    Binary(&'a Node<'a>, &'a [(&'a str, Node<'a>)]),
    /// The operator before `=`, if any; then target and value.
    Assign(&'a str, &'a [Node<'a>; 2]),
    Increment {
        target: &'a Node<'a>,
        by: i64,
        gives_old: bool,
    },
    Pipeline(&'a [Stage<'a>]),
    /// Pipelines, each with whether it follows `||` and not `&&`.
    Chain(&'a [(bool, Node<'a>)]),
    /// Conditions with their bodies. `else` has a true one.
    If(&'a [(Node<'a>, Node<'a>)]),
    /// Variable, collection and body.
    ForEach(&'a [Node<'a>; 3]),
    /// Condition, body and step.
    While {
        parts: &'a [Node<'a>; 3],
        body_first: bool,
    },
    Switch(&'a Switch<'a>),
    /// Body, the `catch` bodies, and `finally`.
    Try(&'a Node<'a>, Nodes<'a>, &'a Node<'a>),
    /// Code that may run at any later point: a `trap`, or a class's member.
    Handler(&'a Block<'a>),
    Jump(Jump, &'a Node<'a>),
}

impl Node<'_> {
    pub const EMPTY: Self = Self::Statements(&[]);
    pub const TRUE: Self = Self::Variable("true");
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    /// Also `exit`.
    Return,
}

impl Jump {
    pub const ALL: [Self; 3] = [Self::Break, Self::Continue, Self::Return];
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Block<'a> {
    pub source: &'a str,
    pub parameters: &'a [Parameter<'a>],
    pub begin: Nodes<'a>,
    /// Runs for each item of the pipeline.
    pub process: Nodes<'a>,
    pub end: Nodes<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub name: &'a str,
    pub default: Option<Node<'a>>,
    pub is_switch: bool,
    pub is_piped: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub target: Node<'a>,
    pub name: Node<'a>,
    /// `None` for a property.
    pub arguments: Option<Nodes<'a>>,
    pub source: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub struct Switch<'a> {
    pub subject: Node<'a>,
    /// The operator that compares the subject with a label.
    pub operator: &'a str,
    /// Labels and bodies. `default` has no label.
    pub clauses: &'a [(Option<Node<'a>>, Node<'a>)],
}

#[derive(Clone, Copy, Debug)]
pub struct Stage<'a> {
    pub kind: StageKind,
    /// The command's name, or the expression.
    pub head: Node<'a>,
    pub words: &'a [Word<'a>],
    pub redirections: &'a [Redirection<'a>],
    pub source: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StageKind {
    Expression,
    Command,
    /// `. command`, which runs in the caller's scope.
    Dotted,
}

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub kind: WordKind<'a>,
    pub value: Option<Node<'a>>,
    pub source: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind<'a> {
    /// Not quoted, so that its wildcards are expanded for a native program.
    Bare,
    Quoted,
    /// `a,b`: a list for a cmdlet, but one word for a native program.
    Joined,
    /// What follows the dash, with the `:` if there is one.
    Parameter(&'a str),
    Splat,
}

#[derive(Clone, Copy, Debug)]
pub struct Redirection<'a> {
    pub target: Node<'a>,
    pub takes_output: bool,
    pub append: bool,
    pub source: &'a str,
}
