//! From a node to its value.

use super::Session;
use super::value::Value;
use crate::languages::powershell::syntax::Node;
use crate::model::bytes;

impl<'a> Session<'a, '_> {
    pub fn evaluate(&mut self, node: &Node<'a>) -> Value<'a> {
        self.nested(|session| session.evaluate_here(node))
    }

    pub fn evaluate_all(&mut self, nodes: &[Node<'a>]) -> Vec<Value<'a>> {
        nodes.iter().map(|node| self.evaluate(node)).collect()
    }

    fn evaluate_here(&mut self, node: &Node<'a>) -> Value<'a> {
        match *node {
            Node::Text(text) => Value::text(text),
            Node::Number(number) => Value::Number(number),
            Node::Fraction => Value::unknown(),
            Node::Template(parts) => {
                let parts = self.evaluate_all(parts);
                self.concatenate(&parts)
            }
            Node::Variable(name) => self.variable(name),
            Node::Type(name) => Value::Type(name),
            Node::Cast("ref", Node::Variable(name)) => self.reference(name),
            Node::Cast(name, operand) => {
                let operand = self.evaluate(operand);
                self.cast(name, operand)
            }
            Node::Array(items) => {
                let items = self.evaluate_all(items);
                self.list(items)
            }
            Node::Parentheses(inner) => self.evaluate(inner),
            Node::Statements(nodes) => self.statements(nodes),
            Node::Collect(nodes) => {
                let output = self.statements(nodes);
                if let Value::List(_) = output { output } else { self.list([output]) }
            }
            Node::Table(entries) => {
                let table = self.store.new_scope();
                for (key, value) in entries {
                    let (key, value) = (self.evaluate(key), self.evaluate(value));
                    self.set_entry(table, key, value, true);
                }
                Value::Table(table)
            }
            Node::Block(block) => Value::Block(block),
            Node::Member(member) => self.member(member),
            Node::Index(parts) => {
                let parts = self.evaluate_all(parts);
                self.map_all(&parts, |session, parts| session.index(parts[0], parts[1]))
            }
            Node::Unary(operator, operand) => {
                let operand = self.evaluate(operand);
                self.unary(operator, operand)
            }
            Node::Binary(first, rest) => {
                let first = self.evaluate(first);
                rest.iter()
                    .fold(first, |left, (operator, right)| self.combine(operator, left, right))
            }
            Node::Assign(operator, [target, source]) => {
                let value = match operator {
                    "" => self.evaluate(source),
                    _ => {
                        let old = self.evaluate(target);
                        self.combine(operator, old, source)
                    }
                };
                self.assign(target, value);
                value
            }
            Node::Increment { target, by, gives_old } => {
                let old = self.evaluate(target);
                let new = self.binary("-", old, Value::Number(-by));
                self.assign(target, new);
                if gives_old { old } else { new }
            }
            Node::Pipeline(stages) => self.pipeline(stages),
            Node::Chain(links) => self.chain(links),
            Node::If(arms) => self.if_statement(arms),
            Node::ForEach(parts) => self.foreach(parts),
            Node::While { parts, body_first } => self.while_loop(parts, body_first),
            Node::Switch(switch) => self.switch(switch),
            Node::Try(body, handlers, last) => self.try_statement(body, handlers, last),
            Node::Handler(block) => {
                self.handlers.push(block);
                Value::NOTHING
            }
            Node::Jump(jump, value) => {
                let value = self.statement(value);
                self.jump = Some(jump);
                value
            }
        }
    }

    /// A binary operator, whose right side may not run.
    fn combine(&mut self, operator: &'a str, left: Value<'a>, right: &Node<'a>) -> Value<'a> {
        if operator == "??" {
            let is_set = |one: &Value<'a>| !matches!(one, Value::Null | Value::List([]));
            let mut values = Vec::from_iter(left.alternatives().iter().copied().filter(is_set));
            if values.len() < left.alternatives().len() || !left.is_single() {
                values.push(self.maybe(|session| session.evaluate(right)).present(self.arena));
            }
            return self.any_of(values);
        }
        if operator != "and" && operator != "or" {
            let right = self.evaluate(right);
            return self.binary(operator, left, right);
        }
        let (decisive, left) = (Some(operator == "or"), self.truth(left));
        if left == decisive {
            return Value::of_truth(decisive);
        }
        let mut truth = None;
        self.branch(if left.is_some() { 1 } else { 2 }, |session, arm| {
            if arm == 0 {
                let right = session.evaluate(right);
                truth = session.truth(right);
            }
            Value::NOTHING
        });
        Value::of_truth(truth.filter(|_| left.is_some() || truth == decisive))
    }

    fn index(&mut self, owner: Value<'a>, key: Value<'a>) -> Value<'a> {
        let items = match owner {
            Value::Table(table) => {
                return self.map_items(key, |session, key| session.entry(table, key));
            }
            // Unknown output may be a list, or one line.
            Value::Item(_) if owner.gap().is_some() => return owner,
            _ if owner.gap().is_some() => return self.gap_after(&[owner]),
            Value::Text(text) => self.characters(text),
            _ => self.items(owner),
        };
        let is_exact = items.iter().all(Value::is_single);
        self.map_items(key, |session, key| match key.number().filter(|_| is_exact) {
            Some(index) => {
                let start = if index < 0 { items.len() as i64 } else { 0 };
                let index = usize::try_from(index.saturating_add(start)).ok();
                index.and_then(|index| items.get(index).copied()).unwrap_or(Value::NOTHING)
            }
            None if matches!(owner, Value::Text(_)) => session.obscured(&[owner, key]),
            None => session.any_of(items.iter().copied()),
        })
    }

    pub fn cast(&mut self, name: &'a str, value: Value<'a>) -> Value<'a> {
        if let Some(element) = name.strip_suffix("[]").filter(|element| !element.ends_with(']')) {
            let characters = |session: &mut Self, one| match one {
                Value::Text(text) if element == "char" && one.gap().is_none() => {
                    session.list(session.characters(text))
                }
                _ => session.cast(element, one),
            };
            let items = self.map_items(value, characters);
            return self.list([items]);
        }
        match name.rsplit('.').next().unwrap_or(name) {
            "void" => Value::NOTHING,
            "string" => self.string(value),
            "bool" | "boolean" | "switch" => Value::of_truth(self.truth(value)),
            "array" => self.list([value]),
            list if list == "arraylist" || list.starts_with("list[") => self.collection(value),
            "char" => self.map(value, |session, one| match one {
                Value::Number(code) => match u32::try_from(code).ok().and_then(char::from_u32) {
                    Some(c) => Value::text(session.keep(&bytes::escape_char(c))),
                    None => Value::Null,
                },
                _ => one,
            }),
            "int" | "int32" | "int64" | "long" | "byte" => self.map(value, |session, one| {
                let code =
                    one.known_text().and_then(|text| bytes::restore(text).parse::<char>().ok());
                let number = one.number().or(code.map(|c| i64::from(u32::from(c))));
                number.map_or_else(|| session.unfollowed(one, &[]), Value::Number)
            }),
            "type" => self.map(value, |session, one| {
                one.known_text().map_or(one, |name| session.type_named(name))
            }),
            "fileinfo" | "directoryinfo" | "streamreader" | "streamwriter" => {
                self.call_type(name, "new", &[value])
            }
            // Another type compares in its own way, so no condition on it is decided.
            _ if matches!(value, Value::Text(_) | Value::Number(_)) => {
                self.any_of([value, Value::unknown()])
            }
            _ => value,
        }
    }

    pub fn type_named(&self, name: &'a str) -> Value<'a> {
        let name = self.lower(name.trim());
        let name = name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name);
        Value::Type(name.strip_prefix("system.").unwrap_or(name))
    }
}
