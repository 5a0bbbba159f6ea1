"""Quarto runs this before and after it renders: see `_quarto.yml`."""

import sys

if __name__ == "__main__":
    try:
        from calibreport.cli import quarto_hook
    except ImportError:
        sys.exit(f"calibreport is not installed for {sys.executable}. Activate its environment and render again.")
    quarto_hook()
