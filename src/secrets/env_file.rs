//! Showing and editing an env file without revealing its secrets.
