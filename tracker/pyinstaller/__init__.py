"""Tells PyInstaller what it cannot learn from imports. It finds this through an entry point."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]
