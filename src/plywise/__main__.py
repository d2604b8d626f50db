from plywise.cli.main import main

main()
