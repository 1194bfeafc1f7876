//! The files that hosts load into the model's context of their own accord.
//!
//! Hosts read one another's files, and a project may be opened with any of them, so every row
//! holds whichever host makes the call.

use super::HOOK_FILES;
use crate::guard::Guard;
use crate::model::call::LoadedFile;
use crate::model::call::Syntax::{
    self, BacktickImport, Command, Import, Injection, Mention, Setting, Substitution,
};
use crate::model::environment::Environment;
use crate::policy::{Policies, PolicyError, Site};
use crate::secrets;

const CODEX_SETTINGS: Syntax = Setting(&[
    "model_instructions_file",
    "experimental_instructions_file",
    "experimental_compact_prompt_file",
    "project_doc_fallback_filenames",
]);

const fn row(pattern: &'static str, syntaxes: &'static [Syntax]) -> LoadedFile {
    LoadedFile { pattern, syntaxes }
}

/// Every host's instruction files, skills, commands, and settings that name such files.
const LOADED_FILES: &[LoadedFile] = &[
    // Several hosts
    row("AGENTS.md", &[Import]),
    row("SKILL.md", &[Mention, Command]),
    // Claude Code
    row("CLAUDE.md", &[Import]),
    row("CLAUDE.local.md", &[Import]),
    row(".claude/CLAUDE.md", &[Import]),
    row(".claude/rules/**/*.md", &[Import]),
    row(".claude/commands/**/*.md", &[Mention, Command]),
    row(".claude/agents/**/*.md", &[]),
    row(".claude/output-styles/**/*.md", &[]),
    row("memory/MEMORY.md", &[]),
    // Cline
    row(".clinerules", &[]),
    row(".clinerules/**/*", &[]),
    row(".cline/rules/**/*", &[]),
    row(".cline/workflows/**/*", &[]),
    row("Cline/Rules/**/*", &[]),
    row("Cline/Workflows/**/*", &[]),
    row(".agents/rules/**/*", &[]),
    row(".agents/workflows/**/*", &[]),
    // Codex
    row("AGENTS.override.md", &[]),
    row(".codex/prompts/**/*.md", &[]),
    row(".codex/**/*.toml", &[CODEX_SETTINGS]),
    // Copilot
    row(".github/copilot-instructions.md", &[Import]),
    row(".copilot/copilot-instructions.md", &[Import]),
    row(".github/instructions/**/*.md", &[]),
    row(".copilot/instructions/**/*.md", &[]),
    row(".github/agents/**/*.md", &[]),
    row(".github/prompts/**/*.md", &[]),
    // Cursor
    row(".cursorrules", &[]),
    row(".cursor/rules/**/*", &[Mention]),
    row(".cursor/commands/**/*.md", &[]),
    // Gemini CLI
    row("GEMINI.md", &[BacktickImport]),
    row(".gemini/GEMINI.md", &[BacktickImport]),
    row(".gemini/system.md", &[]),
    row(".gemini/agents/**/*.md", &[]),
    row(".gemini/commands/**/*.toml", &[Injection]),
    row(".gemini/extensions/**/*.toml", &[Injection]),
    row(".gemini/settings.json", &[Setting(&["fileName", "contextFileName"])]),
    row("gemini-extension.json", &[Setting(&["contextFileName"])]),
    // OpenCode. Its settings may hold commands too.
    row("CONTEXT.md", &[]),
    row("opencode.json", OPENCODE_SETTINGS),
    row("opencode.jsonc", OPENCODE_SETTINGS),
    row(".config/opencode/config.json", OPENCODE_SETTINGS),
    row(".opencode/command/**/*.md", &[Mention, Command]),
    row(".opencode/commands/**/*.md", &[Mention, Command]),
    row(".config/opencode/command/**/*.md", &[Mention, Command]),
    row(".config/opencode/commands/**/*.md", &[Mention, Command]),
    row(".opencode/**/*.md", &[]),
    // Windsurf
    row(".windsurfrules", &[]),
    row(".windsurf/rules/**/*.md", &[]),
    row(".windsurf/workflows/**/*.md", &[]),
];

impl Guard {
    /// Reads the policies that hold at `site`. The guard also protects every host's hook files,
    /// and judges a write to a file that a host loads by what would be loaded.
    pub fn open(site: &Site, environment: Environment) -> Result<Self, PolicyError> {
        Ok(Self::over(Policies::load(site, &environment, HOOK_FILES)?, environment))
    }

    pub(crate) fn over(policies: Policies, environment: Environment) -> Self {
        Self::new(policies, environment, LOADED_FILES, secrets::CHECKS)
    }
}

const OPENCODE_SETTINGS: &[Syntax] = &[Substitution, Setting(&["instructions"]), Mention, Command];
