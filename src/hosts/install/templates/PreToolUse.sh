#!/bin/sh
# @MARKER@

guard=@GUARD@
[ -x "$guard" ] || guard=shellfence
earlier=$0.before-shellfence

# The host runs the call when its hook fails, so a failure has to become a refusal.
decide() {
    "$guard" @ARGUMENTS@ 2>/dev/null ||
        echo '{"cancel":true,"errorMessage":"@NO_ANSWER@"}'
}

if [ ! -e "$earlier" ] || [ -n "${SHELLFENCE_SELF_TEST-}" ]; then
    decide
    exit 0
fi

# The hook that was here before has its say on each call that passes.
payload=$(cat)
reply=$(printf '%s\n' "$payload" | decide)
if [ "$reply" != '{"cancel":false}' ]; then
    printf '%s\n' "$reply"
elif [ -x "$earlier" ]; then
    printf '%s\n' "$payload" | "$earlier"
else
    # To the extension that hook is switched off. The CLI runs it all the same.
    case $payload in
    *'"hookName":"tool_call"'*)
        interpreter=$(sed -n '1s/^#!//p' "$earlier")
        printf '%s\n' "$payload" | ${interpreter:-bash} "$earlier"
        ;;
    *) printf '%s\n' "$reply" ;;
    esac
fi
