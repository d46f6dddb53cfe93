from arpad.cli import main

main()
