//! The trees for bash. `shells` has bash itself confirm which of these are errors.

use bumpalo::Bump;
use shellfence::internals::languages::shell::syntax::ast::Part;
use shellfence::internals::languages::shell::syntax::{self, Grammar};

use crate::{assert_outlines, outline};

pub const TABLES: [&str; 8] =
    [LISTS, COMPOUNDS, WORDS, ASSIGNMENTS, PARAMETERS, SUBSTITUTIONS, REDIRECTIONS, HERE_DOCUMENTS];

const LISTS: &str = r#"
    a b; c & d⏎⏎e            ⇒ ‹a·b›; ‹c› &; ‹d›; ‹e›
    a &&⏎ b || ! c |& d      ⇒ ‹a› And ‹b› Or !‹c› | ‹d›
    a &\⏎& b                 ⇒ ‹a› And ‹b›
    a#b c # d; e\⏎f          ⇒ ‹a#b·c›; ‹f›
    time -p ! a | time b     ⇒ !‹a› | ‹time·b›
    time -o f a              ⇒ ‹time·-o·f·a›
    ! ! a; !                 ⇒ ‹a›; !
    a if then } done         ⇒ ‹a·if·then·}·done›
    a {b; c; d}              ⇒ ‹a·{b›; ‹c›; ‹d}›
    a⏎b; fi⏎c                ⇒ ‹a›✗
    a;; b                    ⇒ ✗
    a |                      ⇒ ✗
    ; a                      ⇒ ✗
"#;

const COMPOUNDS: &str = r#"
    { a; (b) } >f                          ⇒ {‹a›; (‹b›)} >f
    { a }                                  ⇒ ✗
    ( )                                    ⇒ ✗
    ((a > (1)))                            ⇒ math(a > (1))
    ((a); (b))                             ⇒ ((‹a›); (‹b›))
    ((a) )                                 ⇒ ((‹a›))
    ((a ${u:-)}; b))                       ⇒ ((‹a·${u :UseDefault⟨)⟩}›; ‹b›))
    if a; then b; elif c⏎then d; else e; fi ⇒ if(‹a›)(‹b›) if(‹c›)(‹d›) else(‹e›)
    i\⏎f a; then b; f\⏎i                   ⇒ if(‹a›)(‹b›) else()
    'if' a                                 ⇒ ‹«if»·a›
    until a; do b; done                    ⇒ until(‹a›)(‹b›)
    for x in a do; do b; done              ⇒ for(x in a·do)(‹b›)
    for x do a; done                       ⇒ for(x)(‹a›)
    select x in; { a; }                    ⇒ for(x in )(‹a›)
    for ((i=$(a);;i++)) do b; done         ⇒ for((i=$(‹a›);;i++))(‹b›)
    case a in (b|c) d;& e) ;;& *) f⏎esac   ⇒ case(a)(b·c: ‹d›)&(e: )&(*: ‹f›)
    case a in esac                         ⇒ case(a)
    f-g ( )⏎{ a; } >b                      ⇒ def(f-g){‹a›} >b
    function f (a)                         ⇒ def(f)(‹a›)
    f() a                                  ⇒ ✗
    coproc a b; coproc n { c; }            ⇒ coproc ‹a·b›; coproc {‹c›}
    coproc $(a) { b; }                     ⇒ coproc case($(‹a›))(*: {‹b›})
    [[ a<b || ! -f c && (d) ]]             ⇒ [[any(a·<·b, all(not(-f·c), d))]]
    [[ $(a) =~ ^(b c|d)|e$ ]]              ⇒ [[$(‹a›)·=~·^(b c|d)|e$]]
    [[ a == @(b|c) ]]                      ⇒ [[a·==·@(b|c)]]
    [[ a b ]]                              ⇒ ✗
"#;

const WORDS: &str = r#"
    a '' "" b'c'"d"\e\é          ⇒ ‹a·«»·""·b«c»"«d»"«e»«é»›
    c\⏎at .e\⏎nv "a\⏎b" 'a\⏎b'   ⇒ ‹cat·.env·"«ab»"·«a\⏎b»›
    a "\a\$\"'" $ b$ "$"         ⇒ ‹a·"«\a»«$»«"»«'»"·$·b$·"«$»"›
    a $'\x2e\145\u006e\'\q\cA' $"b" ⇒ ‹a·«.en'\q␁»·"«b»"›
    a $'b\0c'd $'\x{2e}\303\251' ⇒ ‹a·«b»d·«.é»›
    a "$'b'"                     ⇒ ‹a·"«$'b'»"›
    a !(b c|$d)e @(f;(g))        ⇒ ‹a·!(b c|${d})e·@(f;(g))›
    a @(${b:-c); d; (e })       ⇒ ‹a·@(«${b:-c)»›; ‹d›; (‹e·}›)
    a b(c)                       ⇒ ✗
    a 'b                         ⇒ ✗
    a "b                         ⇒ ✗
    a b\                         ⇒ ‹a·b\›
"#;

const ASSIGNMENTS: &str = r#"
    a=1 b+= c[1 + $(d)]=2 e f=3  ⇒ ‹a←1;b+←;c⟦1 + $(‹d›)⟧←2;e·f=3›
    a\⏎b\⏎=1                     ⇒ ‹ab←1;›
    a=(b [c d]=e # f⏎ [g]h)      ⇒ ‹a←(b·⟦c d⟧e·[g]h);›
    a=(b c)d                     ⇒ ‹a←«(»b« »c«)»d;›
    a['$(b)']=1                  ⇒ ‹a⟦«'»$(‹b›)«'»⟧←1;›
    a[ #]; b                     ⇒ ‹a[ #]›; ‹b›
    a=1 >f b[; c; ]              ⇒ ‹a←1;b[› >f; ‹c›; ‹]›
    local -a a=(b) c[1]=$d e     ⇒ ‹local·-a·a←(b);·c⟦1⟧←${d};·e›
    declare a[; b; ]=1           ⇒ ‹declare·a[›; ‹b›; ‹]=1›
    eval a=(b c) d=e             ⇒ ‹eval·a=«(»b« »c«)»·d=e›
    echo a=(b)                   ⇒ ✗
"#;

const PARAMETERS: &str = r#"
    $a$12$@${12}$\⏎b\⏎c          ⇒ ‹${a}${1}2${@}${12}${bc}›
    ${#a[@]}${#}${##}${#:-a}     ⇒ ‹${a⟦@⟧ Length}${#}${# Length}${# :UseDefault⟨a⟩}›
    ${!a}${!a[@]}${!a*}${!}${!#} ⇒ ‹${!a}${a⟦@⟧ Keys}${a Names}${!}${!#}›
    ${a=b c}${a:+{b}}            ⇒ ‹${a AssignDefault⟨b c⟩}${a :UseAlternative⟨{b⟩}}›
    "${a##*'/'}${a%b}"           ⇒ ‹"${a ##⟨*«/»⟩}${a %⟨b⟩}"›
    ${a/b}${a////c/}${a/#b\//c}  ⇒ ‹${a First⟨b⟩⟨⟩}${a All⟨/⟩⟨c/⟩}${a Prefix⟨b«/»⟩⟨c⟩}›
    ${a: -1}${a:b?1:2:$(c)}      ⇒ ‹${a Substring⟨ -1⟩}${a Substring⟨b?1:2⟩⟨$(‹c›)⟩}›
    ${a^^}${a,b}${a@Q}           ⇒ ‹${a ^^⟨⟩}${a ,⟨b⟩}${a Transform('Q')}›
    ${a:-'$(b)'}                 ⇒ ‹${a :UseDefault⟨«$(b)»⟩}›
    "${a:-'$(b 'c')'}"           ⇒ ‹"${a :UseDefault⟨«'»$(‹b·«c»›)«'»⟩}"›
    "${a:-'}'}"                  ⇒ ‹"${a :UseDefault⟨«'}'»⟩}"›
    "${a:-$'\x24(b)'}"           ⇒ ‹"${a :UseDefault⟨"$(‹b›)"⟩}"›
    "${a:-"b\c"}"                ⇒ ‹"${a :UseDefault⟨"«b»«c»"⟩}"›
    "${a:-"$"(b)}"               ⇒ ‹"${a :UseDefault⟨$(‹b›)⟩}"›
    ${a:-<(b)}                   ⇒ ‹${a :UseDefault⟨<(‹b›)⟩}›
    "${a:-<(b)}"                 ⇒ ‹"${a :UseDefault⟨«<(b)»⟩}"›
    ${a.$(b)}${}                 ⇒ ‹${ Invalid⟨a.$(‹b›)⟩}${ Invalid⟨⟩}›
    ${ a; }                      ⇒ ‹$(‹a›)›
    ${a                          ⇒ ✗
"#;

const SUBSTITUTIONS: &str = r#"
    a "$(b "$(c)")" $() $(<f)        ⇒ ‹a·"$(‹b·"$(‹c›)"›)"·$()·$(‹› <f)›
    a $(b # )⏎)                      ⇒ ‹a·$(‹b›)›
    a $(case b in c) d;; esac)       ⇒ ‹a·$(case(b)(c: ‹d›))›
    a $((1 << $(b))) $[c[1]]         ⇒ ‹a·$math(1 << $(‹b›))·$math(c[1])›
    a $(('$(b)'))                    ⇒ ‹a·$math(«'»$(‹b›)«'»)›
    a $((b); (c)) $((d) )            ⇒ ‹a·$((‹b›); (‹c›))·$((‹d›))›
    a $[${b:-]; c; d }]              ⇒ ‹a·$math(«${b:-»)›; ‹c›; ‹d·}]›
    a $((b); fi); c                  ⇒ ‹a·$((‹b›))›; ‹c›
    a $(($(case b in c) esac); d))   ⇒ ‹a·$((‹$(case(b)(c: ))›; ‹d›))›
    a `b \`c\` \$d \\e`              ⇒ ‹a·$(‹b·$(‹c›)·${d}·«e»›)›
    a "`b \"c\"`" `b \"`             ⇒ ‹a·"$(‹b·"«c»"›)"·$(‹b·«"»›)›
    a `b⏎fi`; c                      ⇒ ‹a·$(‹b›)›; ‹c›
    a b<(c)d 2>(e) < <((f))          ⇒ ‹a·b<(‹c›)d·2>(‹e›)› <<((‹f›))
    a $(fi)                          ⇒ ✗
"#;

const REDIRECTIONS: &str = r#"
    <a b 2>c d >>e 3<>f >|g      ⇒ ‹b·d› <a 2>c >>e 3<>f >g
    a &>b c &>>d 2&>e            ⇒ ‹a·c·2› >b >>d >e
    a 2>&1>b >&c {d}<&0 <<<e     ⇒ ‹a› 2>&1 >b >&c d<&0 <<<e
    a <&-b                       ⇒ ‹a·b› <&-
    a b2>c 99999999999>d {1}>e   ⇒ ‹a·b2·99999999999·{1}› >c >d >e
    a >                          ⇒ ✗
    a >#b                        ⇒ ✗
"#;

const HERE_DOCUMENTS: &str = r#"
    a <<E; b⏎'$(c)' "\$\"⏎E⏎d        ⇒ ‹a› <<«'»$(‹c›)«' "»«$»«\"⏎»; ‹b›; ‹d›
    a <<E"O"F⏎$(b)\⏎EOF⏎c            ⇒ ‹a› <<«$(b)\⏎»; ‹c›
    a <<"$E" <<$(F)⏎$b⏎$E⏎$c⏎$(F)⏎d  ⇒ ‹a› <<«$b⏎» <<${c}«⏎»; ‹d›
    a <<END⏎b\⏎c\\⏎EN\⏎D⏎d           ⇒ ‹a› <<«bc»«\»«⏎»; ‹d›
    a <<-E⏎⇥b⏎ E⏎⇥E⏎c                ⇒ ‹a› <<«b⏎ E⏎»; ‹c›
    a <<''⏎b⏎⏎c                      ⇒ ‹a› <<«b⏎»; ‹c›
    a <<E⏎b                          ⇒ ‹a› <<«b»
    a <<E $(b⏎c)⏎d⏎E                 ⇒ ‹a·$(‹b›; ‹c›)› <<«d⏎»
    a "$(b <<'E'⏎)"⏎E⏎)"             ⇒ ‹a·"$(‹b› <<«)"⏎»)"›
    a $(b <<E⏎c⏎E); d                ⇒ ‹a·$(‹b› <<«c⏎»)›; ‹d›
    a "$(b <<E)⏎"⏎E⏎"; c            ⇒ ‹a·"$(‹b› <<«"⏎»)«⏎»"›; ‹c›
    a <<E $(b <<F)⏎f⏎F⏎e⏎E⏎c         ⇒ ‹a·$(‹b› <<«f⏎»)› <<«e⏎»; ‹c›
    a <<E⏎$(b) $(fi) $(c) ${⏎E⏎d     ⇒ ‹a› <<$(‹b›)« »«$(»«fi) »$(‹c›)« »«${⏎»; ‹d›
"#;

#[test]
fn trees_have_the_shape_that_bash_gives_them() {
    assert_outlines(Grammar::Bash, &TABLES.concat().replace('␁', "\x01"));
}

#[test]
fn what_extglob_would_hide_is_read_as_commands() {
    assert_outlines(Grammar::Bash, "!(a b) ⇒ !(‹a·b›) \n a+() { b; } ⇒ def(a+){‹b›}");
}

#[test]
fn nul_is_dropped() {
    assert_eq!(outline::of("ca\0t é", Grammar::Bash).text, "‹cat·é›");
}

#[test]
fn spans_cover_their_text() {
    let texts = |source: &'static str| -> Vec<_> {
        outline::of(source, Grammar::Bash).spans.iter().map(|span| &source[span.range()]).collect()
    };
    assert_eq!(texts(" a=1 é 2> f # c"), ["a=1 é 2> f", "1", "é", "2> f", "f"]);
    assert_eq!(texts("a <<E\nb\nE"), ["a <<E", "a", "<<E", "b\n"]);
    assert_eq!(texts("(`a`) >f "), ["(`a`) >f", "`a`", "`a`", "a", "a", ">f", "f"]);
}

#[test]
fn an_error_says_where_the_unparsed_text_begins() {
    let source = "a <<E\nb\nE\nc; d )";
    let error = syntax::parse(&Bump::new(), source, Grammar::Bash).error.unwrap();
    assert_eq!([&source[error.unparsed_from..], &source[error.offset..]], ["c; d )", ")"]);
}

#[test]
fn quotes_hide_no_expansion_in_run_time_text() {
    let arena = Bump::new();
    let word = syntax::parse_expansions(&arena, "'$(a)'").unwrap();
    assert!(matches!(word.parts, [Part::Quoted("'"), Part::CommandSubstitution([_]), _]));
}
