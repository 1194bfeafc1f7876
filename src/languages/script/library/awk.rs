//! awk's functions, and the names under which its redirections are read.

use super::Action::{self, *};
use super::{
    CodeAction as C, Constant::*, FileAction as F, ItemsAction as I, Layout, Output,
    PatternAction as R, StreamAction as S, TextAction as T,
};

pub fn function(name: &str) -> Option<Action> {
    Some(match name {
        "ARGV" => Constant(Arguments(0)),
        "ARGC" => Constant(ArgumentCount),
        "ENVIRON" => Constant(Environment),
        "NF" => Constant(FieldCount),
        "FS" | "OFS" => Constant(Literal(" ")),
        "RS" | "ORS" => Constant(Literal("\n")),
        "FILENAME" => Constant(AnyOperand),
        "RSTART" | "RLENGTH" | "RT" | "PROCINFO" => Constant(Literal(crate::model::value::UNKNOWN)),

        "getline <" => File(F::ReadLines),
        ">" => File(F::AppendAll),
        "system" | "|" => Run(Output::Shared),
        "| getline" => Run(Output::Captured),

        "$[]" => Stream(S::Field),
        "<>" => Stream(S::InputLines),
        "getline" => Stream(S::ReadLine),
        "print" => Stream(S::Print(Layout::Plain)),

        "tolower" => Text(T::Lower),
        "toupper" => Text(T::Upper),
        "index" => Text(T::Position),
        "substr" => Text(T::Substring),
        "sprintf" => Text(T::Printf),
        "int" => Text(T::Number),
        "match" => Pattern(R::Search),
        "sub" => Pattern(R::Substitute { all: false }),
        "gsub" => Pattern(R::Substitute { all: true }),
        "split" => Pattern(R::SplitAtPattern),
        "length" => Items(I::Length),
        "for in" => Items(I::Keys),

        "eval" => Code(C::Evaluate),
        "@include" => Code(C::Load),
        "close" | "fflush" => Inert,
        _ => return None,
    })
}
