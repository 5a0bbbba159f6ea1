"""Quarto runs this before and after it renders: see `_quarto.yml`."""

import sys

if __name__ == "__main__":
    try:
        from calibreport.cli import quarto_hook
    except ImportError:
        sys.exit(
            f"calibreport is not installed for {sys.executable}.\n"
            "In VS Code or Positron, select the Python interpreter that has it, close the preview's terminal, "
            "and render again.\n"
            "In a terminal, activate its environment, and unset QUARTO_PYTHON if that names another Python."
        )
    quarto_hook()
