//! What functions and methods do with a secret, by the last part of their names.
//!
//! Any that is not here is just handed the secret, and gives back nothing of it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretUse {
    /// Puts its arguments in a log, on standard error or in an exception.
    Show,
    /// Gives text that has its argument's secrets as they are.
    Render,
    /// The same, or writes that text to a stream which is its second argument.
    Dump,
    /// Gives its argument in another form.
    Encode,
    /// Gives the same entries.
    Copy,
    Save,
    /// Tells something about its argument that does not give it away.
    Test,
}

pub fn secret_use(function: &str) -> Option<SecretUse> {
    use SecretUse::*;
    let mut parts = function.rsplit(['.', ':']);
    let (name, owner) = (parts.next()?, parts.next().unwrap_or(""));
    Some(match name {
        "debug" | "info" | "notice" | "warn" | "warning" | "error" | "exception" | "critical"
        | "fatal" | "trace" | "log" | "table" | "dir" | "echo" | "secho" | "print" | "pprint"
        | "pp" | "p" | "ic" | "print_r" | "var_dump" | "var_export" | "error_log" | "dd"
        | "die" | "croak" | "carp" | "abort" | "raise" | "exit" | "SystemExit" => Show,
        _ if name.ends_with("Error") || name.ends_with("Exception") => Show,

        "repr" | "ascii" | "format" | "pformat" | "dumps" | "stringify" | "inspect" | "to_json"
        | "to_yaml" | "json_encode" | "encode_json" | "pretty_generate" | "Dumper"
        | "serialize" | "tabulate" => Render,
        "generate" if owner == "JSON" => Render,
        "dump" | "safe_dump" => Dump,

        "b64encode" | "urlsafe_b64encode" | "standard_b64encode" | "b32encode" | "b16encode"
        | "b85encode" | "encodebytes" | "hexlify" | "b2a_hex" | "b2a_base64" | "btoa"
        | "encode64" | "strict_encode64" | "urlsafe_encode64" | "encode_base64"
        | "base64_encode" | "bin2hex" | "unpack" | "quote" | "quote_plus" | "urlencode"
        | "encodeURI" | "encodeURIComponent" | "str_split" | "chunk_split" | "wordwrap"
        | "mb_substr" | "wrap" | "shorten" | "findall" => Encode,

        "to_h" | "to_hash" | "toObject" | "structuredClone" | "assign" => Copy,
        "set_key" | "writerow" | "writeJson" | "writeJsonSync" | "outputJson" => Save,

        "Boolean" | "test" | "match?" | "preg_match" | "index" | "indexOf" | "rindex" | "rfind"
        | "lastIndexOf" | "count" | "bytesize" | "localeCompare" | "hash" | "class" | "close" => {
            Test
        }
        "find" | "isdigit" | "isalnum" | "isalpha" | "isascii" | "isspace" | "isprintable" => Test,
        _ if name.ends_with('?') => Test,
        _ => return None,
    })
}

pub fn is_standard_error(name: &str) -> bool {
    let name = name.rsplit(['.', '$']).next().unwrap_or(name);
    name.eq_ignore_ascii_case("stderr")
}
