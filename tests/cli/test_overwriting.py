"""No command replaces a person's work, or drops a repeated option."""

import pytest
from click.testing import CliRunner

from opinionmill.cli import main
from opinionmill.errors import InputError
from opinionmill.system.overwriting import SHEET, guarded, is_own_file

SEED = "text,aspect,opinion,polarity\nThe lens is sharp.,lens,sharp,positive\n"
COMMANDS = {
    "out.csv": ["tag", "in.txt"],
    "out.jsonl": ["tag", "in.txt"],
    "seed.xlsx": ["suggest", "in.txt"],
    "m.mill": ["train", "--seed", "seed.csv", "--learner", "lhmm"],
}


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("The lens is sharp.\n")
    (tmp_path / "seed.csv").write_text(SEED)


@pytest.mark.parametrize("name", COMMANDS)
def test_only_an_untouched_output_is_replaced_without_force(tmp_path, name):
    command, file = [*COMMANDS[name], "-o", name], tmp_path / name
    file.touch()
    assert [run(*command).exit_code for _ in range(2)] == [0, 0]
    file.write_bytes(edited := b"mine" + file.read_bytes()[4:])
    refused = run(*command)
    assert (refused.exit_code, file.read_bytes()) == (1, edited)
    assert "--force" in refused.stderr
    assert run(*command, "--force").exit_code == 0
    assert file.read_bytes() != edited


def test_an_untouched_file_of_another_kind_is_kept():
    assert run("tag", "in.txt", "-o", "out.csv").exit_code == 0
    assert [run(*COMMANDS[name], "-o", "out.csv").exit_code for name in ("seed.xlsx", "m.mill")] == [1, 1]


def test_an_edit_made_while_the_new_file_is_written_is_kept(tmp_path):
    with pytest.raises(InputError, match="--force"), guarded("s.csv", SHEET) as stream:
        stream.write(b"ours")
        (tmp_path / "s.csv").write_text("theirs")
    assert (tmp_path / "s.csv").read_text() == "theirs"


def test_every_option_that_takes_one_value_refuses_two():
    for name, command in main.commands.items():
        for option in command.params:
            if option.opts[0].startswith("-") and not (option.multiple or option.is_flag):
                result = run(name, option.opts[0], "1", option.opts[-1], "2")
                assert (result.exit_code, "is given 2 times" in result.stderr) == (2, True), option


@pytest.mark.parametrize("goes_back", [False, True])
def test_a_large_file_is_known_again_however_it_was_written(tmp_path, goes_back):
    with guarded("s.csv", SHEET) as stream:
        stream.writelines([b"a", bytes(5 << 20), b"b", bytes(5 << 20)])
        if goes_back:
            stream.seek(0)
            stream.write(b"c")
    assert (tmp_path / "s.csv").stat().st_size == (10 << 20) + 2
    assert is_own_file("s.csv", SHEET)
