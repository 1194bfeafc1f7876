//! Simple commands and assignments.

use smallvec::SmallVec;

use super::ast::{Assigned, Assignment, Command, CommandKind, Part, Word};
use super::context::Context;
use super::parser::{END, Parsed, Parser};
use super::redirection::Redirections;
use super::word::Parts;

/// How a command's name changes the reading of `name=…` among its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arguments {
    Words,
    Assignments,
    /// Words, but `name=(…)` is one word and no error.
    WordsAndArrays,
}

impl Arguments {
    fn of(command: Word<'_>) -> Self {
        match command.parts {
            [Part::Literal("declare" | "export" | "local" | "readonly" | "typeset")] => {
                Self::Assignments
            }
            [Part::Literal("alias" | "eval" | "let")] => Self::WordsAndArrays,
            _ => Self::Words,
        }
    }
}

enum Element<'a> {
    Assignment(Assignment<'a>),
    Word(Word<'a>),
}

impl<'a> Parser<'a> {
    /// A simple command, or the function definition that it turns out to begin.
    pub(super) fn simple_command(&mut self) -> Parsed<Command<'a>> {
        let mut span = self.span_from(self.position);
        let mut assignments = SmallVec::<[_; 1]>::new();
        let mut words = SmallVec::<[_; 12]>::new();
        let mut redirections = Redirections::new();
        let mut arguments = Arguments::Words;
        let mut subscript =
            if self.is_zsh() { Context::SubscriptInWord } else { Context::Subscript };
        loop {
            match self.skip_blanks() {
                END | b'\n' | b';' | b'|' | b')' => break,
                _ if self.is_zsh()
                    && words.is_empty()
                    && assignments.is_empty()
                    && !redirections.is_empty()
                    && self.at_compound_command() =>
                {
                    return self.redirected_compound(span.start, &redirections);
                }
                b'(' if !self.is_zsh() || self.peek_second() == b')' => {
                    if !assignments.is_empty() || !redirections.is_empty() {
                        break;
                    }
                    return self.function_definition(span.start, &words);
                }
                byte @ (b'<' | b'>' | b'&' | b'{' | b'0'..=b'9') => {
                    if let Some(end) = self.redirection(&mut redirections)? {
                        span.end = end;
                        if !assignments.is_empty() {
                            subscript = Context::SubscriptInWord;
                        }
                        continue;
                    } else if byte == b'&' {
                        break;
                    }
                }
                _ => {}
            }
            let start = self.position;
            if words.is_empty() {
                match self.assignment_or_word(subscript, Context::CommandName)? {
                    Element::Assignment(assignment) => assignments.push(assignment),
                    Element::Word(Word { parts: [], .. }) => break,
                    Element::Word(word) => {
                        arguments = Arguments::of(word);
                        words.push(word);
                    }
                }
            } else {
                let word = match arguments {
                    Arguments::Words => self.argument(Context::Word)?,
                    _ => self.declaration_argument(arguments)?,
                };
                if word.parts.is_empty() {
                    break;
                }
                words.push(word);
            }
            span.end = self.span_from(start).end;
        }
        if words.is_empty() && assignments.is_empty() && redirections.is_empty() {
            return self.expected("a command");
        }
        let kind =
            CommandKind::Simple { assignments: self.keep(&assignments), words: self.keep(&words) };
        Ok(Command { kind, redirections: self.keep(&redirections), span })
    }

    fn function_definition(&mut self, start: u32, names: &[Word<'a>]) -> Parsed<Command<'a>> {
        if !self.eat_empty_parentheses() {
            return self.expected("`()`");
        }
        let kind = match names {
            _ if self.is_zsh() => self.zsh_function_body(names)?,
            [name] => self.function_body(*name)?,
            _ => return self.expected("one name before `()`"),
        };
        Ok(self.command_from(start as usize, kind))
    }

    fn declaration_argument(&mut self, arguments: Arguments) -> Parsed<Word<'a>> {
        let start = self.position;
        let assignment = match self.assignment_or_word(Context::SubscriptInWord, Context::Word)? {
            Element::Assignment(assignment) => assignment,
            Element::Word(word) => return Ok(word),
        };
        let parts = if arguments == Arguments::Assignments {
            self.keep(&[Part::Assignment(self.arena.alloc(assignment))])
        } else {
            self.keep(&as_text(assignment))
        };
        Ok(Word { parts, span: self.span_from(start) })
    }

    #[inline]
    fn assignment_or_word(&mut self, subscript: Context, context: Context) -> Parsed<Element<'a>> {
        let mark = self.mark();
        let name = self.name();
        if !name.is_empty() && matches!(self.peek(), b'=' | b'+' | b'[') {
            let index = self.subscript(subscript)?;
            if let Some(append) = self.assignment_sign() {
                let value = self.assigned()?;
                return Ok(Element::Assignment(Assignment { name, index, append, value }));
            }
            if let (Some(index), Context::Subscript) = (index, subscript) {
                return self.word_with_brackets(mark.position, name, index).map(Element::Word);
            }
            self.rewind(mark)?;
        }
        self.position = mark.position;
        self.argument(context).map(Element::Word)
    }

    /// `[…]`, if it comes next. Within a word it may turn out not to be closed.
    fn subscript(&mut self, context: Context) -> Parsed<Option<Word<'a>>> {
        if !self.eat(b'[') {
            return Ok(None);
        }
        let index = self.word_in(context)?;
        if !self.eat(b']') && context == Context::Subscript {
            return self.expected("`]`");
        }
        Ok(Some(index))
    }

    /// Takes `=` or `+=`, and says whether it appends.
    fn assignment_sign(&mut self) -> Option<bool> {
        if self.eat(b'=') { Some(false) } else { self.eat_token("+=").then_some(true) }
    }

    /// The rest of a word that began like `name[index]=`. Blanks in the brackets do not split it.
    fn word_with_brackets(
        &mut self,
        start: usize,
        name: &'a str,
        index: Word<'a>,
    ) -> Parsed<Word<'a>> {
        let mut parts = Parts::new();
        parts.push(Part::Literal(self.arena.alloc_str(&[name, "["].concat())));
        parts.extend_from_slice(index.parts);
        parts.push(Part::Literal("]"));
        parts.extend_from_slice(self.word_in(Context::Word)?.parts);
        Ok(Word { parts: self.keep(&parts), span: self.span_from(start) })
    }

    fn assigned(&mut self) -> Parsed<Assigned<'a>> {
        let start = self.position;
        if !self.eat(b'(') {
            return self.word_in(Context::Word).map(Assigned::Scalar);
        }
        let elements = self.rest_of_parentheses(Self::array_element)?;
        if self.word_ends_at(self.position) {
            return Ok(Assigned::Array(elements));
        }
        // `name=(a b)c` assigns a string.
        let mut parts = Parts::new();
        push_array_as_text(&mut parts, elements);
        parts.extend_from_slice(self.word_in(Context::Word)?.parts);
        Ok(Assigned::Scalar(Word { parts: self.keep(&parts), span: self.span_from(start) }))
    }

    /// The items after a `(`, and the `)`.
    pub fn rest_of_parentheses<T: Copy>(
        &mut self,
        item: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<&'a [T]> {
        let mut items = SmallVec::<[_; 4]>::new();
        while self.skip_lines()? != b')' {
            items.push(item(self)?);
        }
        self.position += 1;
        Ok(self.keep(&items))
    }

    fn array_element(&mut self) -> Parsed<(Option<Word<'a>>, Word<'a>)> {
        let start = self.position;
        Ok(match self.subscript(Context::Subscript)? {
            None => (None, self.file_word()?),
            key if self.assignment_sign().is_some() => (key, self.word_in(Context::Word)?),
            Some(index) => (None, self.word_with_brackets(start, "", index)?),
        })
    }
}

fn as_text(assignment: Assignment<'_>) -> Parts<'_> {
    let mut parts = Parts::from_slice(&[Part::Literal(assignment.name)]);
    push_subscript_as_text(&mut parts, assignment.index);
    parts.push(Part::Literal(if assignment.append { "+=" } else { "=" }));
    match assignment.value {
        Assigned::Scalar(value) => parts.extend_from_slice(value.parts),
        Assigned::Array(elements) => push_array_as_text(&mut parts, elements),
    }
    parts
}

fn push_subscript_as_text<'a>(parts: &mut Parts<'a>, subscript: Option<Word<'a>>) {
    if let Some(subscript) = subscript {
        parts.push(Part::Quoted("["));
        parts.extend_from_slice(subscript.parts);
        parts.push(Part::Quoted("]"));
    }
}

fn push_array_as_text<'a>(parts: &mut Parts<'a>, elements: &[(Option<Word<'a>>, Word<'a>)]) {
    parts.push(Part::Quoted("("));
    for (number, (key, value)) in elements.iter().enumerate() {
        if number > 0 {
            parts.push(Part::Quoted(" "));
        }
        push_subscript_as_text(parts, *key);
        parts.extend(key.map(|_| Part::Quoted("=")));
        parts.extend_from_slice(value.parts);
    }
    parts.push(Part::Quoted(")"));
}
