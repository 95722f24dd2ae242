"""Describes what programs depend on in zklock.h, one fact to a line."""

import re
import tempfile

from project import compiler, run

FUNCTION = re.compile(r"^(?!typedef)[\w *]+?\b(zkl_\w+)\([^;]*;", re.MULTILINE)
CALLBACK = re.compile(r"^typedef [\w *]+\([^;]*;", re.MULTILINE)
STRUCTURE = re.compile(r"struct (zkl_\w+) \{(.*?)\}", re.DOTALL)
TYPE_NAME = re.compile(r"\b(zkl_\w+);")
PARAMETER_NAME = re.compile(r"(?<=[\w*]) \w+(?=[,)\[])|(?<=\*)\w+(?=[,)\[])")


def without_comments(header):
    """Also without the attribute, which is only advice to the compiler."""
    return re.sub(r" */\*.*?\*/|\s+ZKL_MUST_USE", "", header, flags=re.DOTALL)


def functions(header):
    return set(FUNCTION.findall(without_comments(header)))


def constants(header):
    return set(re.findall(r"\bZKL_\w+", without_comments(header)))


def values(header):
    """Asks the compiler, since most enumerators have no value written beside them."""
    prints = (f'printf("{name} = %lld\\n", (long long){name});' for name in constants(header))
    program = f"{header}\n#include <stdio.h>\nint main(void) {{ {' '.join(prints)} }}"
    with tempfile.TemporaryDirectory() as directory:
        compiler("-xc", "-", "-o", f"{directory}/values", text=program)
        return run(f"{directory}/values").splitlines()


def facts(header):
    code = without_comments(header)
    found = {f"constant {value}" for value in values(header)}
    found |= {f"type {name}" for name in TYPE_NAME.findall(code)}
    for kind, pattern in (("function", FUNCTION), ("callback", CALLBACK)):
        for match in pattern.finditer(code):
            found.add(f"{kind} {PARAMETER_NAME.sub('', ' '.join(match[0].split()))}")
    for name, body in STRUCTURE.findall(code):
        for place, member in enumerate(body.split(";")[:-1]):
            found.add(f"member {name} {place:02} {' '.join(member.split())}")
    return found
