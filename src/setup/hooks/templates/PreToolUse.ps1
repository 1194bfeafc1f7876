#!powershell -NoProfile -NonInteractive -ExecutionPolicy Bypass -File
# @MARKER@
# Cline CLI starts the program on the first line, which only Windows has.

$ErrorActionPreference = 'Stop'
# `init` notes where the binary is on this machine, in a folder that git ignores.
$note = Join-Path $PSScriptRoot '.shellfence/binary.ps1'
$earlier = Join-Path $PSScriptRoot '@NAME@.before-shellfence.ps1'

# Passes bytes both ways. PowerShell's own pipes would recode them.
function Invoke-Hook([string]$program, [string]$arguments, [byte[]]$payload) {
    $start = New-Object Diagnostics.ProcessStartInfo $program, $arguments
    $start.UseShellExecute = $false
    $start.CreateNoWindow = $true
    $start.RedirectStandardInput = $true
    $start.RedirectStandardOutput = $true
    $start.StandardOutputEncoding = [Text.Encoding]::UTF8
    $process = [Diagnostics.Process]::Start($start)
    $output = $process.StandardOutput.ReadToEndAsync()
    try {
        $process.StandardInput.BaseStream.Write($payload, 0, $payload.Length)
        $process.StandardInput.Close()
    } catch [IO.IOException] {
        # The hook has stopped reading, and may still have answered.
    }
    $process.WaitForExit()
    @{ Reply = $output.Result; Failed = $process.ExitCode -ne 0 }
}

# The host runs the call when its hook fails, so a failure has to become a refusal.
$reply = '{"cancel":true,"errorMessage":"@NO_ANSWER@"}'
try {
    $buffer = New-Object IO.MemoryStream
    [Console]::OpenStandardInput().CopyTo($buffer)
    $guard = $null
    if (Test-Path -LiteralPath $note) { . $note }
    if (-not [IO.File]::Exists($guard)) { $guard = (Get-Command shellfence -CommandType Application)[0].Source }
    $answer = Invoke-Hook $guard '@ARGUMENTS@' $buffer.ToArray()
    if (-not $answer.Failed -and $answer.Reply) { $reply = $answer.Reply }

    # The hook that was here before has its say on each call that passes.
    if ($reply.Trim() -eq '{"cancel":false}' -and -not $env:SHELLFENCE_SELF_TEST -and (Test-Path -LiteralPath $earlier)) {
        $options = '-NoProfile -NonInteractive -ExecutionPolicy Bypass -File'
        $reply = (Invoke-Hook (Get-Process -Id $PID).Path "$options `"$earlier`"" $buffer.ToArray()).Reply
    }
} catch {
    # The reply so far stands.
}
$bytes = [Text.Encoding]::UTF8.GetBytes($reply)
[Console]::OpenStandardOutput().Write($bytes, 0, $bytes.Length)
