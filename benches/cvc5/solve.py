"""Runs an SMT-LIB script from standard input with PyPI's cvc5, which has no command."""

import sys

import cvc5  # type: ignore[import-not-found, import-untyped, unused-ignore]


def main() -> None:
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("produce-proofs", "true")
    solver.setOption("proof-format-mode", "alethe")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, sys.stdin.read(), "problem")
    while not (command := parser.nextCommand()).isNull():
        sys.stdout.write(command.invoke(solver, parser.getSymbolManager()))


if __name__ == "__main__":
    main()
