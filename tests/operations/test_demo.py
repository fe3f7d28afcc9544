import re

from tests.support.demo import demo as made_demo


def test_the_demo_tells_its_story_in_numbers_that_can_be_recounted(tmp_path_factory):
    demo = made_demo(tmp_path_factory)
    demo.cli("status", "--strict")
    assert demo.json("gate", code=3)["verdict"] == "ITERATE"

    patterns = demo.json("patterns", "list")
    statuses = {"new", "ongoing", "escalating", "resolved", "regressed", "ignored"}
    assert {row["status"] for row in patterns} == statuses
    assert len({row["hypothesis"] for row in patterns} - {None}) == 4
    assert sorted(demo.column("SELECT kind FROM alerts")) == ["new", "new", "regressed", "spike"]
    assert {"failing", "verified"} <= set(demo.column("SELECT state FROM pattern_guards"))
    assert demo.column("SELECT DISTINCT role FROM turns WHERE is_cascade") == ["assistant"]

    for row in patterns:
        own = f"WHERE pattern_id = '{row['pattern_id']}'"
        units = f"SELECT count(DISTINCT coalesce(conversation_id, signal_id)) FROM signals {own}"
        cases = f"SELECT count(DISTINCT (eval_set, case_id)) FROM eval_trials {own}"
        assert demo.column(f"SELECT [({units}), ({cases})]") == [[row["conversations"], row["cases"]]]

    (fixed,) = [row for row in patterns if row["status"] == "resolved" and not row["conversations"]]
    assert fixed["detected"] > 20 and fixed["fixed_in"] == "2.4"
    assert demo.column(f"SELECT state FROM pattern_guards WHERE pattern_id = '{fixed['pattern_id']}'") == [
        "verified"
    ]
    told = (demo.root.parent / "demo-output.txt").read_text(encoding="utf-8")
    assert re.search(
        rf"{fixed['pattern_id']} .*\n +Nobody reported this.* {fixed['detected']} chats.\n.*fixed in 2.4",
        told,
    )

    (unreported,) = [row for row in patterns if row["cause"] == "blank"]
    found = f"SELECT count(DISTINCT source_id) FROM findings WHERE pattern_id = '{unreported['pattern_id']}'"
    assert (unreported["conversations"], [unreported["detected"]]) == (0, demo.column(found))

    # Other subjects' hand-offs are not borrowed once the suite has one.
    assert demo.column("SELECT input FROM candidates WHERE behaviour = 'hand_off'") == ["Talk to a person"]
    assert "_part" not in demo.column("SELECT column_name FROM duckdb_columns() WHERE schema_name = 'main'")
