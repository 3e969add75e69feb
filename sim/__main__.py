"""The `sim` command. It listens for Ctrl-C before it loads anything else."""

from sim.interrupts import stoppable


def main() -> None:
    with stoppable():
        from sim import cli
    cli.main()


if __name__ == "__main__":
    main()
