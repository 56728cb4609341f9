"""What kind of solver a source file is, and which site it was written for."""

import re
from dataclasses import replace

from bench.formatting import one_line
from bench.solvers import pyfile
from bench.solvers.solver import Snapshot, Solver
from bench.submissions import syntax, typescript
from bench.submissions.code import bare
from bench.submissions.languages import BY_SUFFIX, Language, tree_of
from generators.sites import BAEKJOON, SITES, Site, forms_of

COMPILED_FUNCTION = "fewest"
_READS_INPUT = re.compile(
    r"\b(?:cin|scanf|getchar|fgets|fread|[sS]tdin|System\s*\.\s*`?in|fmt\.Scan\w*|readln|readLine"
    r"|Console\s*\.\s*(?:Read\w*|In|OpenStandardInput))\b"
)
_JS_READS_INPUT = re.compile(r"\b(?:stdin|readFileSync|readline)\b")


def solver_of(snapshot: Snapshot, word: str, function: str | None, site: str | None) -> Solver:
    """`site` is the user's choice, if they made one."""
    path, text = snapshot.path, snapshot.text
    solver = Solver(
        one_line(f"{path.stem}:{function}" if function else path.stem),
        "file",
        str(path),
        "module",
        "a module solver",
        words=(f"./{word}" if word.startswith("-") else word,),
        source=word,
        function=function,
        snapshot=snapshot,
    )
    language = BY_SUFFIX.get(snapshot.suffix)
    if language is None:
        why = f"its language is unknown: it is none of {' '.join(BY_SUFFIX)}"
        unsupported = f"{why}. Build it yourself and use --command."
        return replace(solver, form="file", taken_as="a file", unsupported=unsupported)
    if "\0" in text:
        return replace(solver, form="file", taken_as="a file", unsupported="it is not a text file")
    if why := _unsupported_dialect(text, language):
        return replace(solver, form=language.name, taken_as=language.name, unsupported=why)
    home = _form_of(site, text, language) if site else _recognised(text, language)
    has_sites_function = bool(home.function) and defines(text, language, home.function)
    if language.name == "Python":
        if function:
            return replace(
                solver, form="function", taken_as=f"the function {one_line(function)}(board)"
            )
        # A module's `solve` may call a site's function, and a site's function a helper `solve`.
        for_a_site = has_sites_function and (
            site or pyfile.is_helper_of(text, "solve", home.function)
        )
        if pyfile.why_a_program(text) is None and not for_a_site:
            return solver
    elif language.library and (function or (_has_only_a_function(text) and not has_sites_function)):
        function = function or COMPILED_FUNCTION
        taken_as = f"the {language.name} function {one_line(function)}, called in process"
        return replace(
            solver, kind="compiled", form=language.name, taken_as=taken_as, function=function
        )
    return for_site(replace(solver, kind="program"), home)


def for_site(solver: Solver, site: Site, *, driven: bool | None = None) -> Solver:
    """The program as a solution for this site. Unless told, it is driven if it reads no input."""
    assert solver.snapshot
    text, language = solver.snapshot.text, BY_SUFFIX[solver.snapshot.suffix]
    if not site.function:
        taken_as = f"a {language.name} program"
        if language.name == "Python":
            taken_as += f" ({pyfile.why_a_program(text)})"
        return replace(solver, form=language.name, taken_as=taken_as, site=site.name, driven=False)

    has_function = defines(text, language, site.function)
    if driven is None:
        driven = not (site.whole_programs and reads_input(text, language))
    unsupported = ""
    if driven and not has_function:
        unsupported = f"a solution for {site.title} defines {site.function}, and this one does not"
    elif driven and language.only_for not in ("", site.name):
        unsupported = (
            f"it is a function for {site.title}. In {language.name}, only whole programs and "
            "functions for LeetCode are supported."
        )
    what = f"function {site.function}" if driven else "program"
    return replace(
        solver,
        form=site.title,
        taken_as=f"a solution for {site.title} (a {language.name} {what})",
        site=site.name,
        driven=driven,
        unsupported=unsupported,
        chosen_line=_chosen_line(solver.snapshot, site) if driven else None,
    )


def defines(text: str, language: Language, function: str) -> bool:
    if language.name == "Python":
        return re.search(rf"(?m)^\s*(?:def\s+{function}\s*\(|{function}\s*=)", text) is not None
    return re.search(rf"\b{language.function_name(function)}\s*[(:=]", bare(text)) is not None


def reads_input(text: str, language: Language) -> bool:
    if language.name == "Python":
        return pyfile.reads_input(text)
    if language.name in ("JavaScript", "TypeScript"):
        return _JS_READS_INPUT.search(bare(text)) is not None
    has_main = re.search(r"\b[mM]ain\s*\(", bare(text)) is not None
    return has_main and _READS_INPUT.search(bare(text)) is not None


def _unsupported_dialect(text: str, language: Language) -> str:
    if language.name == "Python" and pyfile.is_python_2(text):
        return (
            "it is written in Python 2, and ladderbench runs Python 3. If you have Python 2, "
            'check it with --command "python2 FILE".'
        )
    if language.name == "TypeScript" and typescript.needs_a_compiler(text):
        return (
            "it has an enum, a namespace or a parameter that declares a field, which need "
            "TypeScript's own compiler. Compile it with tsc, and check the JavaScript."
        )
    return ""


def _form_of(site: str, text: str, language: Language) -> Site:
    forms = (form for form in forms_of(site) if form.function)
    return next((form for form in forms if defines(text, language, form.function)), SITES[site])


def _chosen_line(snapshot: Snapshot, site: Site) -> int | None:
    """The drivers prefer the class Solution. Python and JavaScript keep the last definition."""
    tree = tree_of(snapshot)
    found = {
        syntax.enclosing(node, syntax.CLASSES) or node: syntax.line(node)
        for node in (tree.of_type(syntax.FUNCTIONS) if tree else [])
        if syntax.function_name(node) == site.function
    }
    if tree is None or len(found) < 2:
        return None
    named = [line for owner, line in found.items() if syntax.function_name(owner) == "Solution"]
    return (named or list(found.values()))[-1 if tree.language in ("Python", "JavaScript") else 0]


def _recognised(text: str, language: Language) -> Site:
    """A program that reads input is for a site that takes programs, whatever its names are."""
    is_program = reads_input(text, language)
    for site in SITES.values():
        names = [site.function] if is_program else [site.function, *site.other_functions]
        possible = site.function and (site.whole_programs or not is_program)
        if possible and any(defines(text, language, name) for name in names):
            return site
    return SITES[BAEKJOON]


def _has_only_a_function(text: str) -> bool:
    code = bare(text)
    return bool(
        re.search(rf"\b{COMPILED_FUNCTION}\s*\(", code) and not re.search(r"\bmain\b", code)
    )
