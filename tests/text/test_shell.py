import pytest

from memorykit.text.shell import parse_commands


def is_named(line, text, **options):
    return any(command.is_named_in(text, **options) for command in parse_commands(line))


@pytest.mark.parametrize(
    ("line", "programs"),
    [
        ("cd web && CI=1 npm test 2>&1 | tail -5; git status", ["npm", "tail", "git"]),
        ("uv run pytest -x", ["uv", "pytest"]),
        ("sudo -E .venv/bin/python -m mypy", ["sudo", "python", "mypy"]),
        ("bash -lc 'make docs\nmake test'", ["make", "make"]),
        (r"C:\Tools\Git.exe push", ["git"]),
        ("git commit -m 'undo; rm -rf x'", ["git"]),
        ("cat > a.sh <<'EOF'\nterraform destroy\nEOF\nls", ["cat", "ls"]),
        ("make docs && echo 'never closed", ["make", "echo"]),
        ("", []),
    ],
)
def test_a_line_gives_the_programs_that_it_runs(line, programs):
    assert [command.program for command in parse_commands(line)] == programs


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("cd api && sed -n '1,80p' src/app.py", ["api/src/app.py"]),
        ("echo x >> .env 2>/dev/null", [".env"]),
        ("python scripts/seed.py data.csv", ["scripts/seed.py"]),
        ("./deploy.sh", ["deploy.sh"]),
        ("ls src/app && go test ./pkg/...", []),
    ],
)
def test_a_line_gives_the_files_that_it_opens(line, files):
    assert [path for command in parse_commands(line) for path in command.files] == files


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("git push --force", "git push origin main --force", "git push origin main"),
        ("terraform", "cd infra; terraform plan", "echo terraform"),
        ("npm run deploy:*", "npm run deploy:prod", "npm run build"),
    ],
)
def test_a_pattern_needs_its_program_and_all_its_words(pattern, matching, other):
    assert any(command.matches(pattern) for command in parse_commands(matching))
    assert not any(command.matches(pattern) for command in parse_commands(other))


@pytest.mark.parametrize(
    ("text", "named", "other"),
    [
        ("Never pass -v to docker compose down.", "docker compose down -v", "docker compose ps"),
        ("Use pnpm --filter <name> add for this", "pnpm add zod", "pnpm --filter web dev"),
        ("先跑alembic upgrade再启动", "uv run alembic upgrade head", "alembic history"),
        ("`make deploy` needs the VPN", "make -j4 deploy", "make -j4 test"),
        ("`make deploy` needs the VPN", "make ENV=prod deploy", "make ENV=deploy test"),
        ("`pnpm build` needs 8 GB", "pnpm run build", "pnpm run lint"),
        ("`pnpm run build` needs 8 GB", "pnpm -r build", "pnpm -r lint"),
        ("`pytest` needs the database up", "pytest -k slow", "mypy -p app"),
        ("git push needs the VPN", "git -C api push", "git status"),
        ("`pytest` needs the database up", "pytest tests/a.py", "mypy tests/a.py"),
        ("rsync --delete wiped the uploads", "rsync -a --delete a/ b/", "rsync -a a/ b/"),
    ],
)
def test_a_text_names_a_command_by_more_than_its_program(text, named, other):
    assert is_named(named, text)
    assert not is_named(other, text)


def test_a_program_alone_counts_only_where_asked_and_never_for_everyday_tools():
    assert is_named("pytest -q", "Run pytest in one process", by_program=True)
    assert not is_named("pytest -q", "Run pytest in one process")
    assert not is_named("git status", "Keep git history linear", by_program=True)
    assert not is_named("find . -name x", "Tell me if you find a bug", by_program=True)
