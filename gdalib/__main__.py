"""Lets `python -m gdalib` stand for `gdalib`."""

from gdalib.cli import main

main()
