//! Code in other languages, followed into its file and process calls.
