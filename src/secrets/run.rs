//! Running a command with its output masked.
