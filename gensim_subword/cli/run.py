"""`gensim-subword run`: a program that cannot be edited, with gensim patched."""

import builtins
import io
import pkgutil
import runpy
import sys
from pathlib import Path
from types import ModuleType

import click

from ..patch import patch_gensim

_run_as_main = runpy._run_module_as_main  # type: ignore[attr-defined]  # what `python -m` calls


@click.command("run", context_settings={"allow_interspersed_args": False})
@click.option("-m", "is_module", is_flag=True, help="PROGRAM is a module's name, as in python -m.")
@click.argument("program")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(is_module: bool, program: str, arguments: tuple[str, ...]) -> None:
    """Run a Python script or module as python would, with gensim's models replaced by ours.

    All that follows PROGRAM is passed to it, and its exit status is the command's.
    """
    if not is_module and not Path(program).exists():
        raise click.UsageError(f"there is no script {program}; for a module, use -m")
    patch_gensim()
    sys.argv = [program, *arguments]
    sys.path[0] = str(Path.cwd() if is_module else Path(program).resolve().parent)
    # As in python, it stays `__main__` for threads and exit handlers, which may pickle its classes.
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main)["__builtins__"] = builtins
    try:
        if is_module:
            _run_as_main(program)
        elif pkgutil.get_importer(program):  # a folder or a zip file
            sys.path[0] = program
            _run_as_main("__main__", alter_argv=False)
        else:
            main.__file__ = str(Path(program).absolute())
            text = Path(program).read_bytes()
            code = pkgutil.read_code(io.BytesIO(text)) or compile(text, main.__file__, "exec")
            exec(code, vars(main))
    except (Exception, KeyboardInterrupt) as error:  # the program's own, so not cut to one line
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(130 if isinstance(error, KeyboardInterrupt) else 1)
