//! The cmdlets that are modelled. Any other is taken for an unknown program.

use super::{Cmdlet, code, files, listing, objects};

/// The parameters that every cmdlet is taken to have, after its own.
pub const COMMON: &str = "ErrorAction|ea WarningAction|wa InformationAction|infa ProgressAction|proga \
    ErrorVariable|ev WarningVariable|wv InformationVariable|iv OutVariable|ov OutBuffer|ob \
    PipelineVariable|pv Verbose|vb! Debug|db! WhatIf|wi! Confirm|cf! Credential Encoding Force! PassThru!";

/// Stand for the same words in a parameter list.
pub const SHORTHANDS: [(&str, &str); 2] =
    [("PATH", "Path|LiteralPath|PSPath|LP"), ("FILE", "FilePath|Path|LiteralPath|PSPath|LP")];

/// In `names`, `?` marks an alias that exists only on Windows.
///
/// In `parameters`, `|` joins aliases, `!` marks a switch, `@` one that may be positional, `<` one
/// that takes the pipeline's items, and `:` an operation on the paths in its value.
macro_rules! cmdlets {
    ($($names:literal $parameters:literal => $run:expr,)*) => {
        &[$(Cmdlet { names: $names, parameters: $parameters, run: $run }),*]
    };
}

pub const CMDLETS: &[Cmdlet] = cmdlets! {
    "Get-Content gc type cat? more?" "PATH@< ReadCount TotalCount|First|Head Tail|Last Filter Include Exclude Delimiter Wait! Raw! AsByteStream! Stream" => files::get_content,
    "Set-Content sc?" "PATH@< Value@ Filter Include Exclude NoNewline! AsByteStream! Stream" => files::set_content,
    "Add-Content ac?" "PATH@< Value@ Filter Include Exclude NoNewline! AsByteStream! Stream" => files::add_content,
    "Out-File" "FILE@ Encoding@ Append! NoClobber|NoOverwrite! Width NoNewline! Value|InputObject" => files::set_content,
    "Tee-Object tee?" "FILE@ Append! Variable Value|InputObject" => files::tee,
    "Clear-Content clc" "PATH@<:write Filter Include Exclude Stream" => objects::nothing,
    "Set-ItemProperty sp Clear-ItemProperty clp" "PATH@<:write Name|PSProperty@ Value@ InputObject Filter Include Exclude Type" => objects::nothing,
    "Set-Acl Unblock-File" "PATH@<:write AclObject@ Filter Include Exclude" => objects::nothing,
    "Set-AuthenticodeSignature" "FILE@<:edit Certificate@" => objects::nothing,
    "Export-Csv epcsv Export-Clixml Export-Alias epal Start-Transcript" "PATH@:write OutputDirectory:write Delimiter@ InputObject Depth QuoteFields UseQuotes" => objects::save,
    "Export-Certificate Export-PfxCertificate" "FILE@:write Cert Password Type" => objects::nothing,
    "Import-Csv ipcsv" "PATH@< Delimiter@ Header UseCulture!" => files::import_csv,
    "Import-Clixml Import-PowerShellDataFile Import-Alias ipal Get-FileHash Get-PfxCertificate Get-PfxData Get-AuthenticodeSignature Import-Certificate Import-PfxCertificate Invoke-Item ii" "FILE@<:read Algorithm@ InputStream Filter Include Exclude Password CertStoreLocation" => objects::unknown,
    "Format-Hex fhx Test-Json ConvertFrom-Markdown Show-Markdown" "PATH@:read InputObject|Json Count Offset Schema SchemaFile:read" => files::read_piped,
    "Select-Xml" "XPath@ PATH@:read Xml|Node Content Namespace" => files::read_piped,
    "Select-String sls" "Pattern@ PATH@ InputObject Include Exclude Context Culture SimpleMatch! CaseSensitive! NotMatch! Quiet! List! Raw! AllMatches! NoEmphasis!" => files::select_string,
    "New-Item ni" "PATH@ Name ItemType|Type Value|Target" => files::new_item,
    "mkdir? md" "PATH@< Name" => files::make_directory,
    "Remove-Item ri del erase rd rm? rmdir?" "PATH@< Filter Include Exclude Recurse! Stream" => files::remove,
    "Copy-Item cpi copy cp?" "PATH@< Destination@ Container! Filter Include Exclude Recurse! FromSession ToSession" => files::copy,
    "Move-Item mi move mv?" "PATH@< Destination@ Filter Include Exclude" => files::move_item,
    "Rename-Item rni ren" "PATH@< NewName@" => files::rename,
    "Compress-Archive" "PATH@< DestinationPath@:write CompressionLevel Update!" => files::compress,
    "Expand-Archive" "PATH@< DestinationPath@" => files::expand,
    "Invoke-WebRequest iwr Invoke-RestMethod irm curl? wget?" "Uri@ InFile:read OutFile:write Form Body Method Headers ContentType UserAgent TimeoutSec Proxy Token Authentication WebSession SessionVariable UseBasicParsing!" => files::request,
    "Start-BitsTransfer" "Source@:read Destination@:write" => objects::nothing,
    "Send-MailMessage" "Attachments|PSPath<:read To@ Subject@ Body@ SmtpServer@ From Cc Bcc Port" => objects::nothing,
    "New-TemporaryFile" "" => files::temporary,

    "Get-ChildItem gci dir ls?" "PATH@< Filter@ Include Exclude Recurse|s|r! Depth Name! Attributes FollowSymlink! Directory|ad! File|af! Hidden|ah|h! ReadOnly|ar! System|as!" => listing::child_items,
    "Get-Item gi Get-ItemProperty gp Resolve-Path rvpa Convert-Path cvpa" "PATH@< Name@ Filter Include Exclude Relative! RelativeBasePath Stream" => listing::items,
    "Set-Location sl cd chdir" "PATH@< StackName" => listing::set_location,
    "Push-Location pushd" "PATH@< StackName" => listing::push_location,
    "Pop-Location popd" "StackName" => listing::pop_location,
    "Get-Location gl pwd" "" => listing::location,
    "New-PSDrive ndr" "Name@ PSProvider@ Root@ Scope Description" => listing::new_drive,
    "Join-Path" "Path|PSPath@< ChildPath@ AdditionalChildPath Resolve!" => listing::join_path,
    "Split-Path" "PATH@< Parent! Leaf! LeafBase! Extension! Qualifier! NoQualifier! Resolve! IsAbsolute!" => listing::split_path,

    "ForEach-Object % foreach" "Process|MemberName|Parallel@ Begin End RemainingScripts ArgumentList|Args InputObject ThrottleLimit TimeoutSeconds AsJob!" => objects::for_each,
    "Where-Object ? where" "FilterScript|Property@ Value@ InputObject Not! EQ|NE|GT|GE|LT|LE|Like|NotLike|Match|NotMatch|Contains|NotContains|In|NotIn|Is|IsNot|CEQ|CNE|CLike|CNotLike|CMatch|CNotMatch|CIn|CNotIn|IEQ|INE|ILike|INotLike|IMatch|INotMatch!" => objects::where_object,
    "Select-Object select" "Property@ ExpandProperty ExcludeProperty First Last Skip SkipLast Index SkipIndex InputObject Unique!" => objects::select,
    "Sort-Object sort? Get-Unique gu Get-Random Add-Member" "InputObject" => objects::some,
    "Group-Object group" "InputObject" => objects::group,
    "Write-Output echo write" "InputObject NoEnumerate!" => objects::write_output,
    "Out-String" "InputObject Stream! Width NoNewline!" => objects::out_string,
    "Join-String" "Property@ Separator@ InputObject" => objects::join_string,
    "Format-Table ft Format-List fl Format-Wide fw Format-Custom ConvertTo-Json ConvertTo-Csv ConvertTo-Html ConvertTo-Xml Compare-Object compare? diff?" "" => objects::rendered,
    "ConvertFrom-Json" "InputObject@ Depth" => objects::from_json,
    "Write-Host Write-Verbose Write-Warning Write-Error Write-Debug Write-Information Out-Host oh Out-Default" "" => objects::show,
    "Set-Clipboard scb" "" => objects::save,
    "Write-Progress Out-Null Start-Sleep sleep? Clear-Host cls Set-StrictMode" "" => objects::nothing,
    "Test-Path Get-Acl Get-ItemPropertyValue gpv Measure-Object measure Get-Member gm Get-Date Get-Help Read-Host Get-Process gps ps? Wait-Job Receive-Job" "" => objects::unknown,
    "New-Object" "TypeName|ComObject@ ArgumentList|Args@ Property" => objects::new_object,

    "Set-Variable sv set New-Variable nv" "Name@ Value@< Scope Option Description" => code::set_variable,
    "Get-Variable gv" "Name@ ValueOnly! Scope" => code::get_variable,
    "Remove-Variable rv Clear-Variable clv" "Name@ Scope" => code::set_variable,
    "Set-Item si" "PATH@ Value@<" => code::set_item,
    "Set-Alias sal New-Alias nal" "Name@ Value@ Scope Option Description" => code::set_alias,
    "Get-Command gcm Get-Alias gal" "Name@ CommandType Module" => code::get_command,
    "Invoke-Expression iex" "Command@<" => code::invoke_expression,
    "Invoke-Command icm Start-Job sajb Start-ThreadJob" "ScriptBlock|Command@ FilePath ArgumentList|Args InputObject InitializationScript WorkingDirectory ComputerName|Cn Session Name" => code::invoke_command,
    "Measure-Command" "Expression@ InputObject" => code::measure_command,
    "Import-Module ipmo" "Name@< ArgumentList|Args" => code::import_module,
    "Add-Type" "TypeDefinition|MemberDefinition@ PATH:read OutputAssembly|OA:write AssemblyName|AN Name Namespace Language ReferencedAssemblies" => code::add_type,
    "Start-Process saps start" "FilePath|PSPath|Path@ ArgumentList|Args@ WorkingDirectory RedirectStandardInput|RSI:read RedirectStandardOutput|RSO:write RedirectStandardError|RSE:write Verb WindowStyle Environment Wait! NoNewWindow|nnw!" => code::start_process,
};
