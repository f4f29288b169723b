from rhlint.cli import main

main()
