import pytest

from memorykit.text.mentions import named_commands, named_paths, path_matches


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Settings live in config/app.yaml.", ["config/app.yaml"]),
        ("入口是cmd/sync/main.go，别改", ["cmd/sync/main.go"]),
        ("见 `文档/部署.md`", ["文档/部署.md"]),
        ("Never edit *.pb.go or gen/**", ["*.pb.go", "gen/**"]),
        ("Pinned in .nvmrc (and the Dockerfile)", [".nvmrc", "Dockerfile"]),
        ("Build with -f services/<name>/Dockerfile", ["services/*/Dockerfile"]),
        ("Copy .env.example to .env.local", [".env.example", ".env.local"]),
        ("Mind `app/(shop)/layout.tsx` (or lib/a.ts)", ["app/(shop)/layout.tsx", "lib/a.ts"]),
        ("Keys are in packages/@shop/pay/config.ts", ["packages/@shop/pay/config.ts"]),
        (r"On Windows it is .\tools\build.ps1", ["tools/build.ps1"]),
        ("**src/a.py** and app/[id]/page.tsx", ["src/a.py", "app/[id]/page.tsx"]),
        ("See https://example.com/a/b.md, mail a@example.com, use @acme/money", []),
        ("Node.js 24.2, e.g. on 2026/03/04, and/or in CI/CD", []),
    ],
)
def test_paths_are_found_as_people_write_them(text, paths):
    assert list(named_paths(text)) == paths


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("Run `make db-reset` first", ["make db-reset"]),
        ("先跑pnpm install再说", ["pnpm install"]),
        ("Ask before git push, then run make docs", ["git push", "make docs"]),
        ("Make sure that git is clean, and go on", []),
        ("Set `retries = 3` in `settings.py`", []),
    ],
)
def test_commands_are_told_from_prose(text, commands):
    assert list(named_commands(text)) == commands


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("db/migrations", "db/migrations/1.sql", "db/migrations_old/1.sql"),
        ("turbo.json", "apps/web/turbo.json", "apps/web/my-turbo.json"),
        ("/setup.py", "setup.py", "vendor/setup.py"),
        ("*.sql.go", "store/orders.sql.go", "store/orders.go"),
        ("src/*/gen", "src/api/gen/a.ts", "src/api/v1/gen/a.ts"),
        ("src/**/*.{ts,tsx}", "src/a.tsx", "lib/a.tsx"),
        ("docs/**", "docs/a/b.md", "mydocs/b.md"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("*a" * 30 + "b", "a" * 40 + "b", "a" * 200),
    ],
)
def test_a_pattern_matches_whole_names(pattern, matching, other):
    assert path_matches(pattern, matching)
    assert not path_matches(pattern, other)
