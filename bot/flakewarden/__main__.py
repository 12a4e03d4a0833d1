from flakewarden.cli import main

main()
