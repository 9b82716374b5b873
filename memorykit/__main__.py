import sys


def main() -> None:
    from memorykit.surfaces import cli

    sys.exit(cli.main())


if __name__ == "__main__":
    main()
