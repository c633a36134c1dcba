from pfdp.cli.main import main

main(prog_name="pfdp")
