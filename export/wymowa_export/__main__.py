from wymowa_export.cli import main

main()
