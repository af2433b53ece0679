from wymowa.cli import main

main()
