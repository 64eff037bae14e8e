"""The generated part of runtime/csharp/Southpaw.cs."""

from .c_api import Api, Function, Variable, read_api

_TYPES = {
    **{"uint8_t": "byte", "uint16_t": "ushort", "uint32_t": "uint", "uint64_t": "ulong"},
    **{"size_t": "UIntPtr", "unsigned": "uint", "unsigned char": "byte", "char": "byte"},
}
_KEYWORDS = {"base", "default", "event", "fixed", "in", "is", "object", "out", "ref", "string"}


def declarations() -> str:
    """Returns the header's structs, and a class with its constants and functions."""
    api, lines = read_api(), []
    for name, fields in api.structs.items():
        members = [f"    public {_field(api, field)};" for field in fields]
        lines += [f"public unsafe struct {name} {{", *members, "}", ""]
    lines += ["public static unsafe partial class Paw {"]
    lines += [
        f"    public const {'uint' if value < 1 << 32 else 'ulong'} {name} = {value};"
        for name, value in api.constants.items()
    ]
    return "\n".join([*lines, "", *(_function(api, function) for function in api.functions), "}"])


SECTIONS = {"declarations": declarations}


def _type(api: Api, variable: Variable) -> str:
    name = "uint" if variable.type in api.aliases else _TYPES.get(variable.type, variable.type)
    return name + "*" * variable.pointer


def _name(variable: Variable) -> str:
    return "@" * (variable.name in _KEYWORDS) + variable.name


def _field(api: Api, field: Variable) -> str:
    """C# has fixed arrays only of numbers, so an array of structs becomes numbered fields."""
    if not field.length:
        return f"{_type(api, field)} {_name(field)}"
    if field.type in api.structs:
        return f"{field.type} " + ", ".join(f"{field.name}_{n}" for n in range(field.length))
    return f"fixed {_type(api, field)} {_name(field)}[{field.length}]"


def _function(api: Api, function: Function) -> str:
    parameters = [
        f"[MarshalAs(Utf8)] string {_name(parameter)}"
        if parameter.type == "char"
        else f"{_type(api, parameter)} {_name(parameter)}"
        for parameter in function.parameters
    ]
    result = function.result
    return (
        "    [DllImport(Library, CallingConvention = Cdecl)]\n"
        f"    public static extern {_type(api, result)} {result.name}({', '.join(parameters)});"
    )
