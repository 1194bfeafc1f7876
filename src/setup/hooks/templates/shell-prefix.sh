#!/bin/sh
# @MARKER@
# Claude Code gives this each command, hook and MCP server to start, as one script.

guard=@BINARY@
script=$1

# Hooks and MCP servers are told the project, and commands note where they end.
shell=/bin/sh
is_command=
case ${CLAUDE_PROJECT_DIR:+told}:$script in
:* | *'pwd -P >|'*)
    is_command=1
    case ${SHELL##*/} in
    *bash* | *zsh*) shell=$SHELL ;;
    *) shell=bash ;;
    esac
    ;;
esac

# The prefix that you had before, split as Claude Code splits it.
next=${SHELLFENCE_NEXT_PREFIX-}
case $next in
'') set -- "$shell" -c "$script" ;;
*' -'*) eval "set -- \"\${next% -*}\" -${next##* -} \"\$script\"" ;;
*) set -- "$next" "$script" ;;
esac

# The others speak a protocol, which a marker could break. A hook masks what MCP tools return.
[ -n "$is_command" ] || exec "$@"
[ -x "$guard" ] || guard=$(command -v shellfence)
[ -z "$guard" ] || exec "$guard" run -- "$@"

# The binary is gone. This succeeds only where no policy applies.
"${0%/*}/launch" >/dev/null && exec "$@"
echo '@NO_ANSWER@' >&2
exit 126
