import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from cipherrig.errors import UsageError
from cipherrig.store import database
from cipherrig.store.results import Store


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    def add(script):
        shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
        (tmp_path / "migrations" / "999_test.sql").write_text(script)
        monkeypatch.setattr(database, "MIGRATIONS", tmp_path / "migrations")

    return add


def test_migrations_are_numbered_without_gaps():
    numbers = [int(path.name[:3]) for path in sorted(database.MIGRATIONS.glob("*.sql"))]
    assert numbers == list(range(1, len(numbers) + 1))


def test_an_older_file_is_migrated_and_keeps_its_rows(add_migration):
    with Store() as store:
        run_id = store.start_run()
    add_migration("ALTER TABLE runs ADD COLUMN remark TEXT DEFAULT 'a;\nb';\n")
    with Store() as store:
        assert tuple(store.connection.execute("SELECT id, remark FROM runs").fetchone()) == (run_id, "a;\nb")


def test_a_migration_that_fails_changes_nothing(add_migration):
    with Store() as store:
        store.start_run()
    before = store.path.read_bytes()
    add_migration("DELETE FROM runs;\nSELECT * FROM absent;\n")
    with pytest.raises(UsageError, match="no such table"):
        Store()
    assert store.path.read_bytes() == before


def test_a_newer_file_is_refused():
    with Store() as store:
        store.connection.execute("PRAGMA user_version = 999")
    with pytest.raises(UsageError, match="newer cipherrig"):
        Store()


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "results.sqlite").write_bytes(b"notes " * 100)
    with pytest.raises(UsageError, match=r"results\.sqlite: file is not a database"):
        Store(tmp_path / "results.sqlite")
    assert (tmp_path / "results.sqlite").read_bytes() == b"notes " * 100


def test_several_writers_can_make_the_file_at_once():
    def start(_):
        with Store() as store:
            return store.start_run()

    with ThreadPoolExecutor(6) as pool:
        started = set(pool.map(start, range(6)))
    with Store() as store:
        assert {run.id for run in store.runs(10)} == started


def test_a_run_is_found_by_an_unambiguous_part_of_its_id():
    with Store() as store:
        for name in "night-1", "night-12", "day-3":
            store.start_run(name)
        assert [store.find_run(name).id for name in ("night-1", "-12", "d", "last")] == [
            "night-1",
            "night-12",
            "day-3",
            "day-3",
        ]
        with pytest.raises(UsageError, match="more than one"):
            store.find_run("night")
        with pytest.raises(sqlite3.IntegrityError):
            store.start_run("day-3")
