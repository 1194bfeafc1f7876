//! What is peculiar to PHP.

use super::operator::level;
use super::{Reader, is_word_byte};
use crate::languages::script::tree::Node;

impl<'a> Reader<'a> {
    /// The statement that `word` has begun, unless it is an expression.
    pub(super) fn php_statement(&mut self, word: &'a str) -> Option<Node<'a>> {
        Some(match word {
            "" if self.eat("?>") => {
                self.skip_past("<?");
                self.eat("php");
                self.eat("=");
                Node::Nothing
            }
            "use" | "namespace" | "declare" => {
                self.take_while(|byte| byte != b';' && byte != b'{');
                Node::Nothing
            }
            "global" if self.peek() == b'$' => Node::Global(self.variable_name()),
            "class" | "trait" | "interface" | "enum" => self.class(),
            "function" if is_word_byte(self.peek()) => self.function_after_keyword(),
            "const" | "static" if !self.sees("::") => Node::Nothing,
            _ => return None,
        })
    }

    pub(super) fn php_primary(&mut self, first: u8) -> Node<'a> {
        match first {
            b'\'' | b'"' | b'`' => return self.shell_like_string(),
            b'<' if self.sees_heredoc() => return self.heredoc(),
            b'$' => return Node::Name(self.variable_name()),
            b'[' => return Self::collection(self.bracketed()),
            b'(' => {
                return match self.group() {
                    Node::Name("string" | "array" | "object" | "int" | "bool" | "float") => {
                        self.binary(level::PREFIX)
                    }
                    inner => inner,
                };
            }
            _ => {}
        }
        let qualified = self.take_while(|byte| is_word_byte(byte) || byte == b'\\');
        let word = qualified.rsplit('\\').next().unwrap_or(qualified);
        match word {
            "" => self.stray(),
            "null" | "NULL" => Node::Nothing,
            "true" | "TRUE" => Node::Bool(true),
            "false" | "FALSE" => Node::Bool(false),
            "array" | "list" if self.peek() == b'(' => Self::collection(self.bracketed()),
            "function" | "fn" => self.function_after_keyword(),
            "new" | "clone" | "throw" => self.nested(Self::primary),
            "self" | "static" if self.sees("::") => Node::Name("$this"),
            "yield" => Node::Yield(self.make.keep(self.item())),
            "echo" | "print" | "include" | "include_once" | "require" | "require_once" => {
                self.make.call(word, self.bare_items())
            }
            // The type before a parameter.
            _ if self.peek() == b'$' => self.nested(Self::primary),
            _ => Node::Name(word),
        }
    }

    pub(super) fn php_suffix(&mut self, node: Node<'a>, first: u8) -> Option<Node<'a>> {
        match first {
            b'(' => Some(self.make.apply(node, self.bracketed())),
            b'[' => Some(self.index_suffix(node)),
            _ if self.eat("->") || self.eat("?->") || self.eat("::") => {
                self.eat("$");
                Some(self.member_suffix(node))
            }
            _ => None,
        }
    }
}
