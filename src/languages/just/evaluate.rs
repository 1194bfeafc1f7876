//! The values of a justfile's expressions.

use std::env::consts;

use super::Just;
use super::syntax::{self, Expression};
use crate::follow::recipe::{self, File};
use crate::follow::text::split_extension;
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::{Partial, UNKNOWN, gap_for, is_known};

/// A comparison's value, as just's own tests spell it.
fn truth(holds: bool) -> &'static str {
    if holds { "true" } else { "false" }
}

fn are_equal(left: &str, right: &str) -> Option<bool> {
    match (left, right) {
        _ if is_known(left) && is_known(right) => Some(left == right),
        ("", other) | (other, "") if !Partial(other).may_be_empty() => Some(false),
        _ => None,
    }
}

impl<'a> Just<'a, '_> {
    pub(super) fn variable(&mut self, name: &'a str) -> &'a str {
        let parameter = self.parameters.iter().rfind(|(known, _)| *known == name).map(|it| it.1);
        if let Some(value) = parameter.or(self.justfile.values.get(name).copied()) {
            return value;
        }
        let Some(&expression) = self.justfile.assignments.get(name) else {
            return if matches!(name, "true" | "false") { name } else { UNKNOWN };
        };
        self.justfile.values.insert(name, UNKNOWN);
        let parameters = std::mem::take(&mut self.parameters);
        let value = self.evaluate(expression);
        self.parameters = parameters;
        self.justfile.values.insert(name, value);
        value
    }

    pub(super) fn evaluate_all(&mut self, expressions: &[Expression<'a>]) -> Vec<&'a str> {
        expressions.iter().map(|&expression| self.evaluate(expression)).collect()
    }

    pub(super) fn evaluate(&mut self, expression: Expression<'a>) -> &'a str {
        let value = self.nested(|just| match expression {
            Expression::Text(text) => text,
            Expression::Format(text) => just.interpolate(text),
            Expression::Variable(name) => just.variable(name),
            Expression::Backticks(command) => just.output_of(command),
            Expression::Call("if", &[test, then, otherwise]) => match just.evaluate(test) {
                "true" => just.evaluate(then),
                "false" => just.evaluate(otherwise),
                // In the call's own text, what either branch runs counts.
                _ if just.justfile.in_project.is_none() => {
                    gap_for(&just.evaluate_all(&[then, otherwise]).concat())
                }
                _ => UNKNOWN,
            },
            Expression::Call(name, arguments) => {
                let arguments = just.evaluate_all(arguments);
                just.call(name, &arguments).unwrap_or_else(|| gap_for(&arguments.concat()))
            }
            Expression::Chain(&first, rest) => {
                let first = just.evaluate(first);
                rest.iter()
                    .fold(first, |left, &(operator, right)| just.operate(left, operator, right))
            }
        });
        value.filter(|value| self.allowance.spend(value.len())).unwrap_or(UNKNOWN)
    }

    fn operate(&mut self, left: &'a str, operator: &str, right: Expression<'a>) -> &'a str {
        if let "&&" | "||" = operator {
            return match are_equal(left, "") {
                Some(is_empty) if is_empty == (operator == "&&") => left,
                Some(_) => self.evaluate(right),
                None => UNKNOWN,
            };
        }
        let right = self.evaluate(right);
        match operator {
            _ if !self.allowance.spend(left.len()) => UNKNOWN,
            "+" => self.keep(&[left, right].concat()),
            "/" => self.keep(&[left, right].join("/")),
            "==" | "!=" => {
                are_equal(left, right).map_or(UNKNOWN, |it| truth(it == (operator == "==")))
            }
            _ => UNKNOWN,
        }
    }

    /// `text` with each `{{expression}}` replaced.
    pub(super) fn interpolate(&mut self, mut text: &'a str) -> &'a str {
        let mut result = String::new();
        while let Some((before, rest)) = text.split_once("{{") {
            let value;
            (value, text) = match rest.strip_prefix("{{") {
                Some(after) => ("{{", after),
                None => match syntax::interpolation(self.process.arena(), rest) {
                    Some((expression, after)) => (self.evaluate(expression), after),
                    None => (UNKNOWN, ""),
                },
            };
            result.extend([before, value]);
        }
        self.keep(&(result + text))
    }

    fn output_of(&mut self, command: &'a str) -> &'a str {
        if self.arguments.has("-n") {
            return UNKNOWN;
        }
        let (shell, command) = (self.shell(), self.word(command));
        recipe::output_of(self.process, &shell, command)
    }

    fn call(&mut self, name: &str, arguments: &[&'a str]) -> Option<&'a str> {
        let result = match (name, arguments) {
            ("env" | "env_var" | "env_var_or_default", [key, default @ ..]) if is_known(key) => {
                return self.process.env(key).or(default.first().copied());
            }
            ("shell", [command]) => return Some(self.output_of(command)),
            ("shell", [command, rest @ ..]) => {
                let script = format!("set -- {}\n{command}", shell_words::join(rest));
                return Some(self.output_of(self.keep(&script)));
            }
            ("read", &[file]) => {
                let file = self.word(file);
                self.process.touch(file, Operation::Load);
                return File::read(self.process, file)?.texts.last().copied();
            }
            ("path_exists", &[file]) if is_known(file) => truth(self.exists(file)),
            ("justfile", []) => self.root,
            ("justfile_directory" | "justfile_dir", []) => path::parent(self.root),
            ("source_directory" | "source_dir", []) => path::parent(self.justfile.path),
            ("invocation_directory" | "invocation_dir" | "invocation_directory_native", []) => {
                self.invoked_in
            }
            ("home_directory" | "home_dir", []) => self.process.env("HOME")?,
            ("just_executable", []) => "just",
            ("os", []) => consts::OS,
            ("os_family", []) => consts::FAMILY,
            ("arch", []) => consts::ARCH,
            ("require" | "which", [program]) => program,
            ("trim", [text]) => text.trim(),
            ("clean" | "canonicalize" | "absolute_path", [file]) => self.process.absolute(file),
            ("parent_directory" | "parent_dir", [file]) => path::parent(file),
            ("file_name", [file]) => path::file_name(file),
            ("without_extension", [file]) => split_extension(file).0,
            ("quote", [text]) => self.keep(&format!("'{}'", text.replace('\'', r"'\''"))),
            ("join", _) => {
                let start = arguments.iter().rposition(|it| it.starts_with('/')).unwrap_or(0);
                self.keep(&arguments[start..].join("/"))
            }
            ("replace", [text, from, to])
                if self.allowance.spend(text.len().saturating_mul(to.len())) =>
            {
                self.keep(&text.replace(from, to))
            }
            _ => return None,
        };
        Some(result)
    }
}
