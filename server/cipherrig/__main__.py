from cipherrig.cli.app import main

main()
