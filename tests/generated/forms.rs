//! The forms from which commands are composed, read from `forms/*.txt`.

use std::collections::BTreeMap;

const FILES: [&str; 3] = [
    include_str!("forms/control.txt"),
    include_str!("forms/paths.txt"),
    include_str!("forms/programs.txt"),
];

#[derive(Clone)]
pub struct Form {
    pub template: String,
    pub needs_bash: bool,
}

/// Each section's forms, repeated by their weights. The first is the plainest.
pub struct Forms(BTreeMap<&'static str, Vec<Form>>);

impl Forms {
    pub fn all() -> Self {
        let mut sections = BTreeMap::<_, Vec<_>>::new();
        let (mut section, mut needs_bash) = ("", false);
        let lines = FILES.iter().flat_map(|file| file.lines());
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(heading) = heading(line) {
                section = heading.trim_end_matches(" bash");
                needs_bash = section != heading;
            } else {
                let (weight, template) = line.split_once("× ").unwrap_or(("1", line));
                let form = Form { template: template.replace('⏎', "\n"), needs_bash };
                sections.entry(section).or_default().extend(vec![form; weight.parse().unwrap()]);
            }
        }
        Self(sections)
    }

    /// The section `name.purpose`, or else `name`.
    pub fn section(&self, name: &str, purpose: &str) -> &[Form] {
        let found = self.0.get(&*format!("{name}.{purpose}")).or_else(|| self.0.get(name));
        found.unwrap_or_else(|| panic!("no section or function is named `{name}`"))
    }
}

/// `[name]`, as opposed to the shell's `[ test ]` and `[[ test ]]`.
fn heading(line: &str) -> Option<&str> {
    line.strip_prefix('[')?.strip_suffix(']').filter(|name| name.starts_with(char::is_alphabetic))
}
