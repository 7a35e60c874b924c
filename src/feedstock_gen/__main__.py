from feedstock_gen.cli import main

main()
