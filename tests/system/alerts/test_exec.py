import json
import signal
from pathlib import Path

import pytest
from alert_rig import NOTE, PICTURE
from driver import json_lines, vigil, wait_for


def script(rig, text):
    """A command that runs `text` in the rig's folder, named relative to the config."""
    path = rig.folder / "on alert.sh"
    path.write_text(f'#!/bin/sh\ncd "$(dirname "$0")"\n{text}\n')
    path.chmod(0o755)
    return ["./on alert.sh"]


def test_the_program_gets_the_event_and_no_shell_sees_it(rig):
    text = 'cat >event; printf %s "$1|$VIGIL_PLATE|$VIGIL_NOTE" >words; cp "$VIGIL_PICTURE" picture'
    command = [*script(rig, text + "; echo chatter"), "$HOME; *"]
    result = rig.run(["AB1"], exec={"command": command, "picture": "crop"})
    assert [json.loads((rig.folder / "event").read_text())] == json_lines(result.stdout)
    assert (rig.folder / "words").read_bytes().decode() == f"$HOME; *|AB1|{NOTE}"
    assert (rig.folder / "picture").read_bytes() == PICTURE.read_bytes()


def test_a_failure_is_quoted_and_tried_again_in_order(rig):
    text = 'test -e ran || { touch ran; echo "no relay" >&2; exit 3; }; echo $VIGIL_PLATE >>taken'
    result = rig.run(["AB1", "AB2"], exec={"command": script(rig, text), "linger": 60})
    assert (rig.folder / "taken").read_text() == "AB1\nAB2\n"
    assert "on alert.sh: exited with 3: no relay" in result.stderr


def test_a_success_counts_under_a_parent_that_ignores_its_children(rig):
    config = rig.config(exec={"command": script(rig, "echo $VIGIL_PLATE >>taken")})

    def ignore_children():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    vigil("run", config, input=rig.lines(["AB1"]), preexec_fn=ignore_children)
    assert (rig.folder / "taken").read_text() == "AB1\n"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_the_time_limit_ends_the_program_and_what_it_started(rig):
    command = script(rig, "sleep 600 & echo $! >pid; wait")
    config = rig.config(exec={"command": command, "timeout": "2s"})
    result = vigil("run", config, "--test-alert", status=1)
    assert "killed at its time limit of 2 s" in result.stderr
    wait_for(lambda: not is_running(int((rig.folder / "pid").read_text())))


def test_a_program_may_be_silent_deaf_or_loud(rig):
    command = script(rig, "head -c 5000000 /dev/zero; exec <&- >&- 2>&-; touch done")
    assert "warning" not in rig.run(["AB1"], exec={"command": command, "linger": 60}).stderr
    assert (rig.folder / "done").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [("./missing", "no such program"), ("echo hello", "no shell runs"), ([["a"]], "list of texts")],
)
def test_a_wrong_command_fails_the_check(rig, command, message):
    assert message in vigil("check", rig.config(exec={"command": command}), status=2).stderr
