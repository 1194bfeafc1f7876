//! `declare`, `export`, `local`, `readonly` and `unset`.

use super::Switches;
use crate::follow::secret;
use crate::languages::shell::analysis::interpreter::Interpreter;
use crate::languages::shell::analysis::state::{Function, Outcome};
use crate::languages::shell::analysis::variable::{Attributes, Value, Variable};
use crate::languages::shell::analysis::variables::split_subscript;
use crate::languages::shell::syntax::ast::{Assigned, Part, Word};
use crate::model::value::Arg;

const LETTERS: [(char, Attributes); 7] = [
    ('x', Attributes::EXPORTED),
    ('n', Attributes::REFERENCE),
    ('i', Attributes::INTEGER),
    ('A', Attributes::ASSOCIATIVE),
    ('l', Attributes::LOWERCASE),
    ('u', Attributes::UPPERCASE),
    ('r', Attributes::READONLY),
];

/// Whether this builtin takes assignments as its arguments.
pub fn declares(name: &str) -> bool {
    matches!(name, "declare" | "typeset" | "export" | "local" | "readonly")
}

/// What a declaration does to each name that follows.
struct Declaration {
    added: Attributes,
    removed: Attributes,
    is_local: bool,
    of_functions: bool,
    /// `-n` takes the export away, and makes no reference.
    is_export: bool,
    /// `-p`: the names are printed.
    prints: bool,
    has_names: bool,
}

impl Declaration {
    fn new(builtin: &str) -> Self {
        let added = match builtin {
            "export" => Attributes::EXPORTED,
            "readonly" => Attributes::READONLY,
            _ => Attributes::empty(),
        };
        Self {
            added,
            removed: Attributes::empty(),
            is_local: added.is_empty(),
            of_functions: false,
            is_export: builtin == "export",
            prints: false,
            has_names: false,
        }
    }

    fn read_option(&mut self, option: &str) {
        self.is_local &= !option.contains('g');
        self.prints |= option.contains('p') && !self.is_export;
        self.of_functions |= option.contains(['f', 'F']);
        if self.is_export && option.contains('n') {
            (self.added, self.removed) = (Attributes::empty(), Attributes::EXPORTED);
            return;
        }
        let changed = if option.starts_with('+') { &mut self.removed } else { &mut self.added };
        changed.extend(LETTERS.iter().filter(|row| option.contains(row.0)).map(|row| row.1));
    }
}

impl<'a> Interpreter<'a> {
    pub fn declare_words(&mut self, builtin: &str, words: &'a [Word<'a>]) -> Outcome<'a> {
        let (mut declaration, before) = (Declaration::new(builtin), self.state);
        for word in words {
            declaration.has_names |= matches!(word.parts, [Part::Assignment(_)]);
            match *word.parts {
                [Part::Assignment(assignment)]
                    if let Assigned::Scalar(value) = assignment.value =>
                {
                    let value = self.expand_assigned(value);
                    self.declare(&declaration, assignment.name, |shell| {
                        shell.assign_scalar(assignment, value)
                    });
                }
                [Part::Assignment(assignment)] => {
                    // `local a=("${a[@]}")` reads the variable that it is about to hide.
                    let outer = self.binding(assignment.name);
                    self.declare(&declaration, assignment.name, |shell| {
                        let attributes = shell.binding(assignment.name).attributes;
                        shell.bind(assignment.name, Variable { attributes, ..outer });
                        shell.assign(assignment);
                    });
                }
                _ => {
                    let line = self.expand_line(std::slice::from_ref(word));
                    line.all_words().for_each(|arg| self.declare_text(&mut declaration, arg));
                }
            }
        }
        self.list_if_nameless(builtin, &declaration);
        // Outside a function `local` fails. A subshell does not know whether it is in one.
        let may_fail = builtin == "local" && !self.frame.calls.iter().any(|call| call.is_function);
        self.either(self.ends(None), Outcome { success: None, failure: may_fail.then_some(before) })
    }

    pub(super) fn declare_args(&mut self, builtin: &str, args: &[Arg<'a>]) {
        let mut declaration = Declaration::new(builtin);
        args.iter().for_each(|&arg| self.declare_text(&mut declaration, arg));
        self.list_if_nameless(builtin, &declaration);
    }

    /// With no name, even by an expansion that gives none, every variable is printed.
    fn list_if_nameless(&mut self, builtin: &str, declaration: &Declaration) {
        let is_of_all = Attributes::EXPORTED.contains(declaration.added) && builtin != "local";
        if is_of_all && !declaration.has_names && !declaration.of_functions {
            self.list_variables("declare -x ", &[], !declaration.added.is_empty());
        }
    }

    fn declare_text(&mut self, declaration: &mut Declaration, arg: Arg<'a>) {
        if arg.text.starts_with(['-', '+']) {
            return declaration.read_option(arg.text);
        }
        declaration.has_names = true;
        if declaration.prints && !declaration.of_functions {
            self.list_variables("declare -- ", &[arg.text], false);
        }
        if declaration.of_functions {
            let exports = declaration.added.contains(Attributes::EXPORTED);
            if let Some(function) = self.function(arg.text).filter(|_| exports) {
                let exported = Function { exported: true, ..function };
                self.state.functions.set(self.arena, arg.text, exported);
            }
            return;
        }
        let Some((target, text)) = arg.text.split_once('=') else {
            secret::define_all_behind(self, arg);
            return self.declare(declaration, arg.text, |_| {});
        };
        let name = target.split(['[', '+']).next().unwrap_or(target);
        self.declare(declaration, name, |shell| {
            // The shell parses a quoted list again.
            if text.starts_with('(') && text.ends_with(')')
                || target.ends_with('+') && !text.contains(char::is_whitespace)
            {
                shell.run_code(arg);
            } else {
                shell.assign_value(target, Value::one(shell.arena, text, arg.listed));
            }
        });
    }

    fn declare(
        &mut self,
        declaration: &Declaration,
        name: &'a str,
        assign: impl FnOnce(&mut Self),
    ) {
        let old = self.binding(name);
        if let Some(call) =
            self.frame.calls.last_mut().filter(|call| declaration.is_local && call.is_function)
            && !call.hidden.iter().any(|(hidden, _)| *hidden == name)
        {
            call.hidden.push((name, old));
            self.bind(name, Variable::UNSET.with(old.attributes & Attributes::EXPORTED));
        }
        // These two change what an assignment means, so they come after it.
        let late = declaration.added & (Attributes::REFERENCE | Attributes::READONLY);
        let mut variable = self.binding(name);
        if (declaration.removed | late).intersects(variable.attributes) {
            variable.attributes -= declaration.removed | late & Attributes::REFERENCE;
            self.bind(name, variable);
        }
        self.add_attributes(name, declaration.added - late);
        assign(self);
        if !late.is_empty() {
            self.add_attributes(name, late);
        }
    }

    pub(super) fn unset(&mut self, args: &'a [Arg<'a>]) {
        let switches = Switches::parse(args, "");
        for arg in switches.operands {
            if let Some((name, subscript)) = split_subscript(arg.text) {
                let subscript = self.expand_text(subscript);
                self.unset_element(name, subscript);
                continue;
            }
            let variable = self.binding(arg.text);
            if !switches.has('v')
                && self.function(arg.text).is_some()
                && (switches.has('f') || variable.elements.is_empty())
            {
                self.state.functions.set(self.arena, arg.text, Function::UNDEFINED);
            } else if !switches.has('f') && !variable.has(Attributes::READONLY) {
                self.bind(arg.text, Variable::UNSET);
            }
        }
    }
}
