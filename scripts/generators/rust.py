"""The generated part of runtime/rust/southpaw.rs."""

from .c_api import Function, Variable, read_api

_TYPES = {
    **{f"uint{bits}_t": f"u{bits}" for bits in (8, 16, 32, 64)},
    **{"float": "f32", "double": "f64", "size_t": "usize", "unsigned char": "u8"},
    **{"int": "c_int", "unsigned": "c_uint", "char": "c_char", "void": "c_void"},
}
_KEYWORDS = {"box", "in", "loop", "match", "mod", "move", "ref", "static", "type", "use", "where"}


def declarations() -> str:
    """Returns the header's constants, structs and functions in Rust."""
    api = read_api()
    lines = [
        f"pub const {name}: u{32 if value < 1 << 32 else 64} = {value};"
        for name, value in api.constants.items()
    ]
    lines += ["", *(f"pub type {name} = u32;" for name in api.aliases)]
    for name, fields in api.structs.items():
        members = [f"    pub {_declared(field)}," for field in fields] or ["    _opaque: [u8; 0],"]
        traits = ["#[derive(Clone, Copy, Debug)]"] if fields else []
        lines += ["", "#[repr(C)]", *traits, f"pub struct {name} {{", *members, "}"]
    return "\n".join([*lines, "", 'extern "C" {', *map(_function, api.functions), "}"])


SECTIONS = {"declarations": declarations}


def _type(variable: Variable) -> str:
    name = _TYPES.get(variable.type, variable.type)
    if variable.pointer:
        return f"*{'const' if variable.constant else 'mut'} {name}"
    return f"[{name}; {variable.length}]" if variable.length else name


def _declared(variable: Variable) -> str:
    return f"{'r#' * (variable.name in _KEYWORDS)}{variable.name}: {_type(variable)}"


def _function(function: Function) -> str:
    result, parameters = _type(function.result), ", ".join(map(_declared, function.parameters))
    return (
        f"    pub fn {function.result.name}({parameters}){f' -> {result}' * (result != 'c_void')};"
    )
