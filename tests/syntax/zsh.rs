//! The trees for zsh. `shells` has zsh itself confirm which of these are errors.

use shellfence::internals::languages::shell::syntax::Grammar;

use crate::assert_outlines;

pub const TABLES: [&str; 3] = [WORDS, PARAMETERS, COMMANDS];

const WORDS: &str = r#"
    a *(D.) b/**/*(#qN) "c"(e:'d e':) ⇒ ‹a·*⟨D.⟩·b/**/*⟨N⟩·"«c»"⟨e:d e:⟩›
    a (b|c d) *.(e|f) (g)h (i|j)(D)   ⇒ ‹a·(b|c d)·*.(e|f)·(g)h·(i|j)⟨D⟩›
    a b<1-9> <-> <c                   ⇒ ‹a·b<1-9>·<->› <c
    a <<(b) >>(c)                     ⇒ ‹a› <<(‹b›) >>(‹c›)
    a =(b) c=d                        ⇒ ‹a·<(‹b›)·c=d›
    a=(*(D)) b=c(d)                   ⇒ ‹a←(*⟨D⟩);b←c(d);›
    a >!b >>!c >>|d >&|e >>&f &>!g    ⇒ ‹a› >b >>c >>d >e >>f >g
    a 12>b <*(D)                      ⇒ ‹a·12› >b <*⟨D⟩
    a b}                              ⇒ ✗
"#;

const PARAMETERS: &str = r#"
    a $=b $~c ${=d} ${(s:):)~e} $=    ⇒ ‹a·${(=)b}·${(~)c}·${(=)d}·${(~s:):)e}·$=›
    a $b[1] "$c[$d,-1]" $#e $12       ⇒ ‹a·${b⟦1⟧}·"${c⟦${d},-1⟧}"·${e Length}·${12}›
    a $b:h:t/c ${d:r} $e:x            ⇒ ‹a·${b Modifiers(":h:t")}/c·${d Modifiers(":r")}·${e}:x›
    a ${${b#c}%d} ${(f)"$(e)"}        ⇒ ‹a·${${b #⟨c⟩} %⟨d⟩}·${(f)"$(‹e›)"}›
    a ${b[1][2]} ${:-c} ${d:1:2}      ⇒ ‹a·${${b⟦1⟧}⟦2⟧}·${ :UseDefault⟨c⟩}·${d Substring⟨1⟩⟨2⟩}›
    a ${b:#$(c)} ${d:s/e/f/}          ⇒ ‹a·${b Invalid⟨:#$(‹c›)⟩}·${d Modifiers(":s/e/f/")}›
    a "${b#'}"; c "'}"                ⇒ ‹a·"${b Invalid⟨«#'»⟩}"›; ‹c·"«'}»"›
    a ${b:-{c}d} "${b:-'}"; e         ⇒ ‹a·${b :UseDefault⟨{c}d⟩}·"${b :UseDefault⟨«'»⟩}"›; ‹e›
"#;

const COMMANDS: &str = r#"
    a &| b &! c; ; d                  ⇒ ‹a› &; ‹b› &; ‹c›; ‹d›
    { a }; {b {c,d}}; { }             ⇒ {‹a›}; {‹b·{c,d}›}; {}
    a |; b &&                         ⇒ ‹a› | ‹b›
    { a } always { b }                ⇒ {‹a›; ‹b›}
    <a { b } >c                       ⇒ {‹b›} <a >c
    for f (a⏎b) c && d; e             ⇒ for(f in a·b)(‹c› And ‹d›); ‹e›
    for f in a; b                     ⇒ for(f in a)(‹b›)
    for f g (a b) { c }               ⇒ for(f in a·b)(for(g in a·b)(‹c›))
    for f; do a; done                 ⇒ for(f)(‹a›)
    foreach f (a)⏎b⏎end               ⇒ for(f in a)(‹b›)
    repeat 3 a                        ⇒ for((3;RANDOM;))(‹a›)
    while [[ a ]] { b }               ⇒ while([[a]])(‹b›)
    if [[ a ]] b                      ⇒ if([[a]])(‹b›) else()
    if (a) { b } elif (c) { d } else { e } ⇒ if((‹a›))(‹b›) if((‹c›))(‹d›) else(‹e›)
    case a { (b|c) d;| (e|f)g) h }    ⇒ case(a)(b·c: ‹d›)&((e|f)g: ‹h›)
    f() a && b                        ⇒ def(f)‹a› And ‹b›
    function f g { a }                ⇒ {def(f){‹a›}; def(g){‹a›}}
    () { a } b                        ⇒ {def((anon)){‹a›}; ‹«(anon)»·b›}
    function { a }                    ⇒ {def((anon)){‹a›}; ‹«(anon)»›}
    [[ a = (b|c) ]]                   ⇒ [[a·=·(b|c)]]
"#;

#[test]
fn trees_have_the_shape_that_zsh_gives_them() {
    assert_outlines(Grammar::Zsh, &TABLES.concat());
}
