from corefcli.cli.app import main

main()
