"""What a Python file is, read from its syntax tree. Nothing here runs it."""

import ast
import re
import warnings

_INPUT_NAMES = {"input", "raw_input", "stdin", "__stdin__", "fileinput"}
_NO_READING = {"isatty", "encoding", "closed", "close"}
_PRINT_STATEMENT = re.compile(r"(?m)(?:^|:)[ \t]*print[ \t]+[\w\"'>-]")
_OLD_CALL = re.compile(r"(?m)^[^#\n]*?(?<![\w.])(raw_input|xrange)\(")
_INPUT_FILES = {0, "/dev/stdin", "input.txt", "./input.txt"}


def description(source: str) -> str:
    tree = _parse(source)
    return ((tree and ast.get_docstring(tree)) or "").partition("\n")[0]


def why_a_program(source: str) -> str | None:
    """None for a module solver: it has a top-level, one-argument `solve`, and reads no input."""
    tree = _parse(source)
    if tree is None:
        return "it does not parse"
    if not tree.body:
        return "it is empty"
    if reads_input(source):
        return "it reads input"
    if not any(map(_defines_solve, tree.body)):
        return "it has no top-level solve(board)"
    return None


def is_helper_of(source: str, helper: str, function: str) -> bool:
    """Whether a function of that name uses the helper."""
    nodes = ast.walk(tree) if (tree := _parse(source)) else []
    return any(
        isinstance(used, ast.Name) and used.id == helper
        for node in nodes
        if isinstance(node, ast.FunctionDef) and node.name == function
        for used in ast.walk(node)
    )


def reads_input(source: str) -> bool:
    nodes = list(ast.walk(tree)) if (tree := _parse(source)) else []
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    members = [node for node in nodes if isinstance(node, ast.Attribute)]
    looked_at = {node.value for node in members if node.attr in _NO_READING}
    return any(_reads_input(node, parameters) for node in nodes if node not in looked_at)


def is_python_2(source: str) -> bool:
    """It has a print statement, or uses a built-in of Python 2 that it has not defined itself."""
    if _parse(source) is None:
        return bool(_PRINT_STATEMENT.search(source))
    used = set(_OLD_CALL.findall(source))
    return any(not re.search(rf"\b{name} *=|(?:def|as|import) {name}\b", source) for name in used)


def definitions(source: str) -> list[int]:
    """The lines of the imports, functions, classes and constants at the top level."""
    kinds = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
    tree = _parse(source)
    return [
        line
        for node in (tree.body if tree else [])
        if isinstance(node, kinds) or (isinstance(node, ast.Assign) and _is_constant(node.value))
        for line in range(node.lineno, (node.end_lineno or node.lineno) + 1)
    ]


def _is_constant(value: ast.expr) -> bool:
    return not any(isinstance(node, ast.Name) for node in ast.walk(value))


def strings(source: str) -> list[str]:
    """Its string literals."""
    nodes = ast.walk(tree) if (tree := _parse(source)) else []
    return [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]


def levels_imported_from(source: str) -> int:
    """The most dots in a relative import."""
    nodes = ast.walk(tree) if (tree := _parse(source)) else []
    return max((node.level for node in nodes if isinstance(node, ast.ImportFrom)), default=0)


def _parse(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _defines_solve(statement: ast.stmt) -> bool:
    match statement:
        case ast.FunctionDef(name="solve", args=arguments):
            positional = len(arguments.posonlyargs) + len(arguments.args)
            return positional >= 1 and positional - len(arguments.defaults) <= 1
        case ast.Assign(targets=[ast.Name(id="solve")]):
            return True
        case ast.ImportFrom(names=names):
            return any((alias.asname or alias.name) == "solve" for alias in names)
    return False


def _reads_input(node: ast.AST, parameters: set[str]) -> bool:
    match node:
        case ast.Name(id=name, ctx=ast.Load()):
            return name in _INPUT_NAMES - parameters
        case ast.alias(name=name):
            return name in _INPUT_NAMES
        case ast.Attribute(value=owner, attr=name):  # but not a child process's stdin
            return name in _INPUT_NAMES and bool(re.search("sys|builtins", ast.unparse(owner)))
        case ast.Call(
            func=ast.Name(id=name) | ast.Attribute(attr=name), args=[ast.Constant() as file, *_]
        ):
            return (
                name in ("open", "read", "fdopen", "FileIO", "Path") and file.value in _INPUT_FILES
            )
    return False
