//! Reads one table file, keeping the line of everything that could be wrong.

use std::fmt::{self, Display};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::role::{self, Role};
use crate::schema::{Style, Takes};

type Value<'s> = Spanned<DeValue<'s>>;

/// `file:line`.
#[derive(Clone, Debug, Default)]
pub struct Place(String);

impl Place {
    pub fn mistake(&self, message: impl Display) -> String {
        format!("{self}: {message}")
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A program or subcommand as it is written.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub place: Place,
    pub name: String,
    pub aliases: Vec<String>,
    pub like: Vec<String>,
    pub styles: u16,
    pub ends_options: Vec<String>,
    pub options_end: Option<u16>,
    pub only: Option<String>,
    pub skips: Option<String>,
    pub options_from: Option<String>,
    pub handler: Option<String>,
    pub base: Case,
    pub when: Vec<Case>,
    pub commands: Vec<Entry>,
    pub has_examples: bool,
}

/// The keys that an entry and its `when` items share, and the conditions of the latter.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub place: Place,
    pub option: Vec<String>,
    pub value: Vec<String>,
    pub without: Vec<String>,
    pub operand: Vec<String>,
    pub count: Option<u16>,
    pub spellings: Vec<Spelling>,
    pub operands: Option<Vec<Role>>,
    pub default: Option<String>,
    pub also: Option<Vec<(String, Role)>>,
    pub interactive: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Spelling {
    pub text: String,
    pub name: String,
    pub roles: Vec<Role>,
    pub takes: Takes,
}

pub fn parse(name: &str, text: &str) -> Result<Vec<Entry>, String> {
    let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let file = File { name, line_ends };
    let document = DeTable::parse(text).map_err(|error| {
        file.place(error.span().map_or(0, |span| span.start)).mistake(error.message())
    })?;
    file.entries(document.get_ref())
}

struct File<'f> {
    name: &'f str,
    line_ends: Vec<usize>,
}

impl File<'_> {
    fn place(&self, offset: usize) -> Place {
        Place(format!("{}:{}", self.name, self.line_ends.partition_point(|&end| end < offset) + 1))
    }

    fn mistake(&self, value: &Value, message: impl Display) -> String {
        self.place(value.span().start).mistake(message)
    }

    fn table<'v, 's>(&self, value: &'v Value<'s>) -> Result<&'v DeTable<'s>, String> {
        value.get_ref().as_table().ok_or_else(|| self.mistake(value, "expected a table"))
    }

    fn text<'v>(&self, value: &'v Value) -> Result<&'v str, String> {
        value.get_ref().as_str().ok_or_else(|| self.mistake(value, "expected a string"))
    }

    fn count(&self, value: &Value) -> Result<u16, String> {
        let count = value.get_ref().as_integer().and_then(|count| count.as_str().parse().ok());
        count.ok_or_else(|| self.mistake(value, "expected a count"))
    }

    fn words(&self, value: &Value) -> Result<Vec<String>, String> {
        Ok(self.text(value)?.split_whitespace().map(str::to_owned).collect())
    }

    fn entries(&self, table: &DeTable) -> Result<Vec<Entry>, String> {
        let entry = |(name, value): (&Spanned<_>, _)| {
            self.entry(format!("{}", name.get_ref()), self.place(name.span().start), value)
        };
        table.iter().map(entry).collect()
    }

    fn entry(&self, name: String, place: Place, value: &Value) -> Result<Entry, String> {
        let mut entry = Entry { name, place, ..Entry::default() };
        for (key, value) in self.table(value)? {
            match key.get_ref().as_ref() {
                "aliases" => entry.aliases = self.words(value)?,
                "like" => entry.like = self.words(value)?,
                "ends-options" => entry.ends_options = self.words(value)?,
                "options-end" => entry.options_end = Some(self.count(value)?),
                "only" => entry.only = Some(self.text(value)?.to_owned()),
                "skips" => entry.skips = Some(self.text(value)?.to_owned()),
                "options-from" => entry.options_from = Some(self.text(value)?.to_owned()),
                "handler" => entry.handler = Some(self.text(value)?.to_owned()),
                "printer" => {
                    let printer = self.text(value)?;
                    entry.handler = Some(format!("|p, a| p.print_later({printer}, a)"));
                }
                "git" => {
                    let handler = self.text(value)?;
                    entry.handler =
                        Some(format!("|p, a| git::{handler}(&mut git::Invocation::new(p, a), a)"));
                }
                "commands" => entry.commands = self.entries(self.table(value)?)?,
                "style" => {
                    for word in self.words(value)? {
                        entry.styles |= style(&word).map_err(|e| self.mistake(value, e))?.bit();
                    }
                }
                "when" => {
                    let cases = value.get_ref().as_array();
                    for case in cases.ok_or_else(|| self.mistake(value, "expected an array"))? {
                        entry.when.push(self.case(case)?);
                    }
                }
                "examples" => {
                    for (_, pairs) in self.table(value)? {
                        self.text(pairs)?;
                        entry.has_examples = true;
                    }
                }
                // Only the examples use it.
                "files" => {}
                key => self.behaviour(&mut entry.base, key, value)?,
            }
        }
        entry.has_examples |= entry.commands.iter().any(|command| command.has_examples);
        Ok(entry)
    }

    fn case(&self, value: &Value) -> Result<Case, String> {
        let mut case = Case { place: self.place(value.span().start), ..Case::default() };
        for (key, value) in self.table(value)? {
            match key.get_ref().as_ref() {
                "option" => case.option = self.words(value)?,
                "value" => case.value = self.words(value)?,
                "without" => case.without = self.words(value)?,
                "operand" => case.operand = self.words(value)?,
                "count" => case.count = Some(self.count(value)?),
                key => self.behaviour(&mut case, key, value)?,
            }
        }
        let lists = [&case.option, &case.without, &case.operand];
        if lists.iter().all(|list| list.is_empty()) && case.count.is_none() {
            return Err(case
                .place
                .mistake("a condition needs `option`, `without`, `operand` or `count`"));
        }
        Ok(case)
    }

    fn behaviour(&self, case: &mut Case, key: &str, value: &Value) -> Result<(), String> {
        let at = |message: String| self.mistake(value, message);
        match key {
            "operands" => case.operands = Some(role::sequence(self.text(value)?).map_err(at)?),
            "default" => case.default = Some(self.text(value)?.to_owned()),
            "interactive" => {
                let flag = value.get_ref().as_bool();
                case.interactive = Some(flag.ok_or_else(|| at("expected true or false".into()))?);
            }
            "also" => {
                let also = self.text(value)?.split_whitespace().map(binding);
                let also = also.collect::<Result<Vec<_>, _>>().map_err(at)?;
                case.also.get_or_insert_default().extend(also);
            }
            "shows" | "changes" | "yields" | "keeps" => {
                let role = match key {
                    "shows" => "read[existing]",
                    "changes" => "write[existing]",
                    "yields" => "yield[existing]",
                    _ => "keep[existing]",
                };
                let role = role::role(role).map_err(at)?;
                let places = self.text(value)?.split_whitespace();
                let also = places.map(|place| (place.to_owned(), role.clone()));
                case.also.get_or_insert_default().extend(also);
            }
            _ => {
                let roles = if key == "flags" { Ok(Vec::new()) } else { role::sequence(key) };
                let roles = roles.map_err(at)?;
                for option in self.text(value)?.split_whitespace() {
                    add_option(&mut case.spellings, option, &roles).map_err(at)?;
                }
            }
        }
        Ok(())
    }
}

fn binding(text: &str) -> Result<(String, Role), String> {
    let (role, word) = text.rsplit_once(':').ok_or(format!("`{text}` is not `role:word`"))?;
    Ok((word.to_owned(), role::role(role)?))
}

/// Adds the spellings of `-o|--output`.
fn add_option(spellings: &mut Vec<Spelling>, option: &str, roles: &[Role]) -> Result<(), String> {
    let name = option.split('|').next().unwrap_or(option).trim_end_matches("[]");
    for written in option.split('|') {
        let text = written.trim_end_matches("[]");
        if text.len() < 2 || !text.starts_with(['-', '+']) || text.contains(['=', '[']) {
            return Err(format!("`{written}` is not an option"));
        }
        if spellings.iter().any(|other| other.text == text) {
            return Err(format!("`{text}` is listed twice"));
        }
        let takes = match roles {
            [] if text != written => return Err(format!("the flag `{written}` has no value")),
            _ if text != written => Takes::Optional,
            _ if roles.is_empty() || option.contains("[]") => Takes::Nothing,
            [role] if role.takes_rest() => Takes::Rest,
            _ => Takes::Values,
        };
        let (text, name) = (text.to_owned(), name.to_owned());
        spellings.push(Spelling { text, name, roles: roles.to_vec(), takes });
    }
    Ok(())
}

fn style(word: &str) -> Result<Style, String> {
    Ok(match word {
        "posix" => Style::Posix,
        "exact" => Style::Exact,
        "single-dash" => Style::SingleDash,
        "attached" => Style::Attached,
        "numbers" => Style::Numbers,
        "plus" => Style::Plus,
        "dashless" => Style::Dashless,
        "raw" => Style::Raw,
        "global" => Style::Global,
        "complete" => Style::Complete,
        "dash-is-file" => Style::DashIsFile,
        "sequence" => Style::Sequence,
        "versioned" => Style::Versioned,
        _ => return Err(format!("unknown style `{word}`")),
    })
}
