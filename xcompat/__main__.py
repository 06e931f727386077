from xcompat.cli import main

main()
