from arpad.cli import script

script()
