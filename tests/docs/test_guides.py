import pytest

from tests.support.guides import GUIDES, Reader
from tests.support.reference import RENEW


@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.stem)
def test_a_guide_shows_what_its_commands_print(guide, tmp_path):
    reader = Reader(tmp_path)
    reader.follow(guide.read_text(encoding="utf-8"))
    assert not reader.differences, "\n\n".join(
        [f"If this is right, run `{RENEW} {guide.stem}`.", *reader.differences]
    )


def block(*lines):
    return "\n".join(["```console", *lines, "```"])


def test_a_wrong_output_is_noticed_and_renewed_with_its_gaps(tmp_path):
    command = r"$ printf 'made 2031-05-06\none\ntwo: 7 cases\nthree\nlast of all\n'"
    right = block(command, "made 2027-01-02", "...", "two: 7 cases", "...", "last ...")
    reader = Reader(tmp_path)
    assert (reader.follow(right), reader.differences) == (right, [])
    assert reader.follow(right.replace("7 cases\n.", "8 cases\n.")) == right.replace(
        "2027-01-02", "2031-05-06"
    )
    assert reader.follow(block("$ echo one")) == block("$ echo one", "one")
    assert len(reader.differences) == 2


def test_a_command_may_fail_only_where_the_guide_says_so(tmp_path):
    assert Reader(tmp_path).follow(block("$ exit 3", "$ echo $?", "4")) == block("$ exit 3", "$ echo $?", "3")
    with pytest.raises(AssertionError, match="is not a workspace"):
        Reader(tmp_path).follow(block("$ failtrail run", "..."))
