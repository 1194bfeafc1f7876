//! Lays resolved entries out as arrays, and writes those as Rust.

use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::Hash;

use crate::schema::{self, Action, Binding, Case, Entry, NONE, Name, Role, Run, Spelling, Style};
use crate::source::Place;
use crate::{role, source};

/// An array in which equal runs are stored once.
struct Pool<T> {
    items: Vec<T>,
    runs: HashMap<Vec<T>, Run>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), runs: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> Pool<T> {
    fn add(&mut self, items: Vec<T>) -> Run {
        *self.runs.entry(items).or_insert_with_key(|items| {
            let run = Run(self.items.len() as u32, items.len() as u32);
            self.items.extend_from_slice(items);
            run
        })
    }
}

#[derive(Default)]
struct Tables {
    text: Pool<u8>,
    spellings: Pool<Spelling>,
    cases: Pool<Case>,
    bindings: Pool<Binding>,
    roles: Pool<Role>,
    actions: Pool<Action>,
    handlers: Pool<String>,
    entries: Vec<Entry>,
    names: Vec<(String, Name)>,
    places: HashMap<(u16, String), Place>,
}

pub fn tables(programs: &[source::Entry]) -> Result<(String, String), String> {
    let mut tables = Tables::default();
    for program in programs {
        tables.entry(program, NONE)?;
    }
    Ok((tables.code(), tables.handlers()))
}

impl Tables {
    fn text(&mut self, text: &str) -> Run {
        self.text.add(text.into())
    }

    fn entry(&mut self, entry: &source::Entry, parent: u16) -> Result<(), String> {
        let index = self.entries.len() as u16;
        for name in std::iter::once(&entry.name).chain(&entry.aliases) {
            if let Some(first) = self.places.insert((parent, name.clone()), entry.place.clone()) {
                return Err(entry.place.mistake(format!("`{name}` is already defined at {first}")));
            }
            let text = self.text(name);
            self.names.push((name.clone(), Name { text, parent, entry: index }));
        }

        let last_options = option_names(entry, &entry.ends_options, &entry.place)?;
        let mut sorted: Vec<_> = entry.base.spellings.iter().collect();
        sorted.sort_by_key(|spelling| &spelling.text);
        let spelling = |spelling: &source::Spelling| Spelling {
            text: self.text(&spelling.text),
            name: self.text(&spelling.name),
            roles: self.roles(&spelling.roles),
            takes: spelling.takes,
            ends_options: last_options.contains(&spelling.name.as_str()),
        };
        let spellings = sorted.into_iter().map(spelling).collect();

        let cases =
            entry.when.iter().chain([&source::Case::default()]).cloned().collect::<Vec<_>>();
        let cases = cases.into_iter().map(|case| self.case(entry, case));
        let cases = cases.collect::<Result<_, _>>()?;
        let command_position = std::iter::once(&entry.base)
            .chain(&entry.when)
            .find_map(|case| case.operands.as_ref()?.iter().position(role::Role::takes_rest));
        let is_posix = entry.styles & Style::Posix.bit() != 0;
        let options_end = if is_posix { Some(0) } else { command_position.map(|at| at as u16) };
        let only = self.text(entry.only.as_deref().unwrap_or(""));
        let skips = self.text(entry.skips.as_deref().unwrap_or(""));
        let options_from = self.text(entry.options_from.as_deref().unwrap_or(""));
        self.entries.push(Entry {
            spellings: self.spellings.add(spellings),
            cases: self.cases.add(cases),
            styles: entry.styles,
            options_end: entry.options_end.or(options_end).unwrap_or(NONE),
            only,
            skips,
            options_from,
            handler: entry.handler.clone().map_or(NONE, |to| self.handlers.add(vec![to]).0 as u16),
            has_commands: !entry.commands.is_empty(),
        });
        entry.commands.iter().try_for_each(|command| self.entry(command, index))
    }

    fn case(&mut self, entry: &source::Entry, mut case: source::Case) -> Result<Case, String> {
        case.fall_back_on(&entry.base);
        let operands = match case.operands {
            Some(operands) => operands,
            None => role::sequence(if entry.handler.is_some() { "" } else { "mention..." })?,
        };
        let mut overrides = Vec::new();
        for spelling in &case.spellings {
            let name = option_names(entry, std::slice::from_ref(&spelling.text), &case.place)?;
            let [role] = &spelling.roles[..] else {
                return Err(case.place.mistake("a condition gives an option exactly one role"));
            };
            overrides.push((name.concat(), role.clone()));
        }
        Ok(Case {
            option: self.text(&option_names(entry, &case.option, &case.place)?.join(" ")),
            value: self.text(&case.value.join(" ")),
            without: self.text(&option_names(entry, &case.without, &case.place)?.join(" ")),
            operand: self.text(&case.operand.join(" ")),
            count: case.count.unwrap_or(NONE),
            operands: self.roles(&operands),
            default: self.text(&case.default.unwrap_or_default()),
            overrides: self.bindings(&overrides),
            also: self.bindings(&case.also.unwrap_or_default()),
            interactive: case.interactive.unwrap_or(false),
        })
    }

    fn bindings(&mut self, bindings: &[(String, role::Role)]) -> Run {
        let binding =
            |(text, role): &(String, _)| Binding { text: self.text(text), role: self.role(role) };
        let bindings = bindings.iter().map(binding).collect();
        self.bindings.add(bindings)
    }

    fn roles(&mut self, roles: &[role::Role]) -> Run {
        let roles = roles.iter().map(|role| self.role(role)).collect();
        self.roles.add(roles)
    }

    fn role(&mut self, role: &role::Role) -> Role {
        let action = |&role::Action { verb, tree, list, ref patterns }| Action {
            verb,
            tree,
            list,
            patterns: self.text(patterns),
        };
        let actions = role.actions.iter().map(action).collect();
        Role { actions: self.actions.add(actions), repeats: role.repeats || role.takes_rest() }
    }

    /// An open-addressed hash table of indices into `names`.
    fn slots(&self) -> Vec<u16> {
        let mut slots = vec![NONE; (self.names.len() * 2).next_power_of_two()];
        for (index, (text, name)) in self.names.iter().enumerate() {
            let mut slot = schema::first_slot(name.parent, text, slots.len());
            while slots[slot] != NONE {
                slot = (slot + 1) % slots.len();
            }
            slots[slot] = index as u16;
        }
        slots
    }

    fn handlers(&self) -> String {
        let paths = &self.handlers.items;
        format!("pub static HANDLERS: [Handler; {}] = [{}];\n", paths.len(), paths.join(",\n"))
    }

    fn code(&self) -> String {
        let names: Vec<_> = self.names.iter().map(|&(_, name)| name).collect();
        [
            format!("const TEXT: &str = {:?};\n", String::from_utf8_lossy(&self.text.items)),
            array("SLOTS", "u16", &self.slots()),
            array("NAMES", "Name", &names),
            array("ENTRIES", "Entry", &self.entries),
            array("SPELLINGS", "Spelling", &self.spellings.items)
                .replace("takes: ", "takes: Takes::"),
            array("CASES", "Case", &self.cases.items),
            array("BINDINGS", "Binding", &self.bindings.items),
            array("ROLES", "Role", &self.roles.items),
            array("ACTIONS", "Action", &self.actions.items)
                .replace("verb: ", "verb: Verb::")
                .replace("Do(", "Do(Operation::")
                .replace("list: ", "list: List::"),
        ]
        .concat()
    }
}

fn array(name: &str, item_type: &str, items: &[impl Debug]) -> String {
    let lines: String = items.iter().map(|item| format!("{item:?},\n")).collect();
    format!("static {name}: [{item_type}; {}] = [\n{lines}];\n", items.len())
}

/// The first spelling of each of `texts`.
fn option_names<'e>(
    entry: &'e source::Entry,
    texts: &[String],
    place: &Place,
) -> Result<Vec<&'e str>, String> {
    let name = |text: &String| {
        let spelling = entry.base.spellings.iter().find(|spelling| spelling.text == *text);
        let unlisted = || place.mistake(format!("`{}` lists no option `{text}`", entry.name));
        spelling.map(|spelling| spelling.name.as_str()).ok_or_else(unlisted)
    };
    texts.iter().map(name).collect()
}
