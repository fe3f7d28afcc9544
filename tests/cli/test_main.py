import re

from click.testing import CliRunner

from failtrail.cli.main import failtrail


def test_help_lists_every_command_once_with_a_whole_sentence():
    told = CliRunner().invoke(failtrail, ["--help"]).output.partition("Start here:")[2]
    assert sorted(re.findall(r"(?m)^  (\w+)  ", told)) == sorted(failtrail.list_commands(None))
    assert "..." not in told


def test_a_misspelt_command_gets_a_suggestion():
    result = CliRunner().invoke(failtrail, ["pattern", "list"])
    assert result.exit_code == 2 and "Did you mean 'patterns'?" in result.output


def test_the_workspace_can_be_named_after_the_command(ws):
    assert "No patterns yet" in CliRunner().invoke(failtrail, ["patterns", "list", "-w", str(ws.root)]).output


def test_whose_fault_is_taken_in_plain_words_and_by_its_stored_name(ws):
    failed = {"input": "How long is the warranty?", "expected": "5 years", "outcome": "fail"}
    ws.write("inbox/results.csv", [failed | {"actual": "It is 2 years."}])
    assert "No pattern is open" in ws.cli("run").output
    assert 'aliases = ["default"]' in ws.cli("status").output
    (failure,) = ws.json("failures", "list", "--whose-fault", "agent")
    told = ws.cli("failures", "confirm", failure["trial_id"], "--root-cause", "outdated_expected").output
    assert "the test's fault (outdated expected answer)" in told
    assert ws.json("failures", "list", "--bucket", "agent_quality") == []
    assert len(ws.json("failures", "list", "--whose-fault", "test")) == 1
