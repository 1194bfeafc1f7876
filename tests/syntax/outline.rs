//! A tree as one line that shows its structure.
//!
//! A simple command is in `‹›`, quoted text in `«»`, and an operand of `${…}` in `⟨⟩`.

use bumpalo::Bump;
use shellfence::internals::languages::shell::syntax::ast::*;
use shellfence::internals::languages::shell::syntax::{self, Grammar};
use shellfence::internals::model::span::Span;

#[derive(Default)]
pub struct Outline {
    /// Ends in `✗` after a syntax error.
    pub text: String,
    pub is_valid: bool,
    /// The outlined words of every simple command.
    pub commands: Vec<Vec<String>>,
    /// Of every command, redirection and word, in the order in which they begin.
    pub spans: Vec<Span>,
}

pub fn of(source: &str, grammar: Grammar) -> Outline {
    let arena = Bump::new();
    let script = syntax::parse(&arena, source, grammar);
    let mut outline = Outline { is_valid: script.error.is_none(), ..Outline::default() };
    outline.text = outline.list(script.statements) + if outline.is_valid { "" } else { "✗" };
    for span in &outline.spans {
        assert!(source.get(span.range()).is_some(), "{span:?} is no part of {source:?}");
    }
    outline
}

impl Outline {
    fn join<T: Copy>(
        &mut self,
        items: &[T],
        between: &str,
        show: impl Fn(&mut Self, T) -> String,
    ) -> String {
        items.iter().map(|&item| show(self, item)).collect::<Vec<_>>().join(between)
    }

    fn list(&mut self, list: List) -> String {
        self.join(list, "; ", |this, statement| {
            let first = this.pipeline(statement.first);
            let rest = this.join(statement.rest, "", |this, (connector, pipeline)| {
                format!(" {connector:?} {}", this.pipeline(pipeline))
            });
            first + &rest + if statement.background { " &" } else { "" }
        })
    }

    fn pipeline(&mut self, pipeline: Pipeline) -> String {
        "!".repeat(pipeline.negated.into()) + &self.join(pipeline.commands, " | ", Self::command)
    }

    fn command(&mut self, command: Command) -> String {
        self.spans.push(command.span);
        self.kind(command.kind) + &self.join(command.redirections, "", Self::redirection)
    }

    fn kind(&mut self, kind: CommandKind) -> String {
        match kind {
            CommandKind::Simple { assignments, words } => {
                let assignments = self.join(assignments, "", Self::assignment);
                let words: Vec<_> = words.iter().map(|&word| self.word(word)).collect();
                let text = format!("‹{assignments}{}›", words.join("·"));
                self.commands.push(words);
                text
            }
            CommandKind::Subshell(list) => format!("({})", self.list(list)),
            CommandKind::Group(list) => format!("{{{}}}", self.list(list)),
            CommandKind::If { branches, otherwise } => {
                let branches = self.join(branches, " ", |this, (condition, body)| {
                    format!("if({})({})", this.list(condition), this.list(body))
                });
                format!("{branches} else({})", self.list(otherwise))
            }
            CommandKind::While { until, condition, body } => {
                let keyword = if until { "until" } else { "while" };
                format!("{keyword}({})({})", self.list(condition), self.list(body))
            }
            CommandKind::For { name, words, body } => {
                let words = words.map(|words| format!(" in {}", self.join(words, "·", Self::word)));
                format!("for({name}{})({})", words.unwrap_or_default(), self.list(body))
            }
            CommandKind::ArithmeticFor { header, body } => {
                format!("for(({}))({})", self.join(header, ";", Self::word), self.list(body))
            }
            CommandKind::Case { subject, arms } => {
                let subject = self.word(subject);
                let arms = self.join(arms, "", |this, arm| {
                    let patterns = this.join(arm.patterns, "·", Self::word);
                    format!(
                        "({patterns}: {}){}",
                        this.list(arm.body),
                        "&".repeat(arm.continues.into())
                    )
                });
                format!("case({subject}){arms}")
            }
            CommandKind::Arithmetic(word) => format!("math({})", self.word(word)),
            CommandKind::Conditional(condition) => format!("[[{}]]", self.condition(*condition)),
            CommandKind::Function { name, body } => format!("def({name}){}", self.command(*body)),
            CommandKind::Coprocess(command) => format!("coproc {}", self.command(*command)),
        }
    }

    fn condition(&mut self, condition: Condition) -> String {
        match condition {
            Condition::Word(word) => self.word(word),
            Condition::Unary(operator, word) => format!("{operator}·{}", self.word(word)),
            Condition::Binary(left, operator, right) => {
                format!("{}·{operator}·{}", self.word(left), self.word(right))
            }
            Condition::Not(inner) => format!("not({})", self.condition(*inner)),
            Condition::All(all) => format!("all({})", self.join(all, ", ", Self::condition)),
            Condition::Any(any) => format!("any({})", self.join(any, ", ", Self::condition)),
        }
    }

    fn assignment(&mut self, assignment: Assignment) -> String {
        let index = self.index(assignment.index);
        let value = match assignment.value {
            Assigned::Scalar(word) => self.word(word),
            Assigned::Array(elements) => {
                format!(
                    "({})",
                    self.join(elements, "·", |this, (key, value)| this.index(key)
                        + &this.word(value))
                )
            }
        };
        format!("{}{index}{}←{value};", assignment.name, "+".repeat(assignment.append.into()))
    }

    fn index(&mut self, index: Option<Word>) -> String {
        index.map(|index| format!("⟦{}⟧", self.word(index))).unwrap_or_default()
    }

    fn redirection(&mut self, redirection: Redirection) -> String {
        self.spans.push(redirection.span);
        let descriptor = match redirection.descriptor {
            Descriptor::Default => String::new(),
            Descriptor::Number(number) => number.to_string(),
            Descriptor::Variable(name) => name.to_owned(),
        };
        let (operator, word) = match redirection.kind {
            RedirectionKind::Input(word) => ("<", word),
            RedirectionKind::Output(word) => (">", word),
            RedirectionKind::Append(word) => (">>", word),
            RedirectionKind::ReadWrite(word) => ("<>", word),
            RedirectionKind::DuplicateInput(word) => ("<&", word),
            RedirectionKind::DuplicateOutput(word) => (">&", word),
            RedirectionKind::HereString(word) => ("<<<", word),
            RedirectionKind::HereDocument(body) => ("<<", body.get()),
        };
        format!(" {descriptor}{operator}{}", self.word(word))
    }

    fn word(&mut self, word: Word) -> String {
        self.spans.push(word.span);
        self.join(word.parts, "", Self::part)
    }

    fn part(&mut self, part: Part) -> String {
        match part {
            Part::Literal(text) => text.to_owned(),
            Part::Quoted(text) => format!("«{text}»"),
            Part::DoubleQuoted(parts) => format!("\"{}\"", self.join(parts, "", Self::part)),
            Part::Parameter(parameter) => self.parameter(parameter),
            Part::CommandSubstitution(list) => format!("$({})", self.list(list)),
            Part::ProcessInput(list) => format!("<({})", self.list(list)),
            Part::ProcessOutput(list) => format!(">({})", self.list(list)),
            Part::Arithmetic(parts) => format!("$math({})", self.join(parts, "", Self::part)),
            Part::Assignment(assignment) => self.assignment(*assignment),
            Part::GlobQualifiers(text) => format!("⟨{text}⟩"),
        }
    }

    fn parameter(&mut self, parameter: &Parameter) -> String {
        let Parameter { name, index, indirect, operator, flags, inner } = *parameter;
        let flags = if flags.is_empty() { String::new() } else { format!("({flags})") };
        let inner = inner.map(|inner| self.word(inner)).unwrap_or_default();
        let index = self.index(index);
        let (operator, operands) = match operator {
            Operator::None => (String::new(), vec![]),
            Operator::Fallback { kind, colon, word } => {
                (format!(" {}{kind:?}", ":".repeat(colon.into())), vec![word])
            }
            Operator::Remove { suffix, longest, pattern } => {
                let sign = if suffix { "%" } else { "#" };
                (format!(" {}", sign.repeat(1 + usize::from(longest))), vec![pattern])
            }
            Operator::Replace { scope, pattern, replacement } => {
                (format!(" {scope:?}"), vec![pattern, replacement])
            }
            Operator::Substring { offset, length } => {
                (" Substring".into(), std::iter::once(offset).chain(length).collect())
            }
            Operator::ChangeCase { sign, all, pattern } => {
                (format!(" {}", sign.to_string().repeat(1 + usize::from(all))), vec![pattern])
            }
            Operator::Invalid(word) => (" Invalid".into(), vec![word]),
            other => (format!(" {other:?}"), vec![]),
        };
        let operands = self.join(&operands, "", |this, word| format!("⟨{}⟩", this.word(word)));
        format!(
            "${{{flags}{}{name}{inner}{index}{operator}{operands}}}",
            "!".repeat(indirect.into())
        )
    }
}
