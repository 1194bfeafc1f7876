# The hook that was here before has its say on each call that passes.
earlier=$(CDPATH='' cd -- "$here"@EARLIER@ 2>/dev/null && pwd)/PreToolUse
payload=$(cat)
reply=$(printf '%s\n' "$payload" | decide)
if [ "$reply" != '{"cancel":false}' ] || [ ! -e "$earlier" ] || [ -n "${SHELLFENCE_SELF_TEST-}" ]; then
    printf '%s\n' "$reply"
    exit 0
fi

case $payload in
*'"hookName":"tool_call"'*)
    # The CLI goes by the first line, even of a hook that is not executable.
    interpreter=$(sed -n '1s/^#!//p' "$earlier" | tr -d '\r')
    if [ -n "$interpreter" ] || [ ! -x "$earlier" ] || grep -Iq '' "$earlier"; then
        printf '%s\n' "$payload" | ${interpreter:-bash} "$earlier"
        exit
    fi
    ;;
esac
if [ -x "$earlier" ]; then
    printf '%s\n' "$payload" | "$earlier"
else
    # To the extension that hook is switched off.
    printf '%s\n' "$reply"
fi
