//! The one small form that every language is read into.
//!
//! Statements are expressions. Syntax that does something to files or processes, such as a
//! backquote or awk's `getline`, becomes a call of a [`Node::Library`] name.

/// The variable that holds an [`Node::Update`]'s target's value until it is replaced.
pub const OLD: &str = "<old>";
/// The variable that holds the block given to a Ruby method.
pub const BLOCK: &str = "<block>";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node<'a> {
    /// Something that was not read, or that cannot be told.
    Unknown,
    Nothing,
    Bool(bool),
    Number(i64),
    Text(&'a str),
    /// Its parts' texts, joined.
    Template(&'a [Node<'a>]),
    /// A pattern and its flags.
    Regex(&'a [Node<'a>; 2]),
    /// A variable, or failing that a library name.
    Name(&'a str),
    /// A library name, whatever variables there are.
    Library(&'a str),
    /// A target whose variables are new ones.
    Local(&'a Node<'a>),
    /// Makes assignments to a name reach outside the function.
    Global(&'a str),
    List(&'a [Node<'a>]),
    /// Pairs and spreads.
    Map(&'a [Node<'a>]),
    /// A key and its value; among arguments, a named one.
    Pair(&'a [Node<'a>; 2]),
    Spread(&'a Node<'a>),
    Member(&'a Node<'a>, &'a str),
    Index(&'a [Node<'a>; 2]),
    /// The callee, then the arguments.
    Call(&'a Node<'a>, &'a [Node<'a>]),
    Binary(Operator, &'a [Node<'a>; 2]),
    Not(&'a Node<'a>),
    /// Target and value. As a parameter, a default.
    Assign(&'a [Node<'a>; 2]),
    /// Target and value, which may use [`OLD`].
    Update(&'a [Node<'a>; 2]),
    Block(&'a [Node<'a>]),
    /// Pairs of a condition and a body. The first that holds is taken.
    If(&'a [Node<'a>]),
    /// Target, collection and body.
    For(&'a [Node<'a>; 3]),
    /// Condition, body and step.
    While(&'a [Node<'a>; 3]),
    Function(&'a Function<'a>),
    /// Base and body.
    Class(&'a [Node<'a>; 2]),
    Return(&'a Node<'a>),
    Break,
    Continue,
    Yield(&'a Node<'a>),
    /// The list of what its body yields.
    Collect(&'a Node<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Function<'a> {
    pub parameters: &'a [Node<'a>],
    pub body: Node<'a>,
    /// In Ruby, naming it calls it.
    pub is_method: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Concatenate,
    Equal,
    Less,
    Greater,
    In,
    Match,
    And,
    Or,
    /// `??`: the right side if the left is nothing.
    Otherwise,
    /// `<<`.
    Append,
    /// `|`.
    Union,
    /// `&`.
    Intersection,
    /// `^`.
    Toggle,
    Other,
}
