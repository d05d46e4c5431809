"""What is green in the checkout is green in a sandbox, or vc names the difference."""

from pathlib import Path

import pytest

from tests.support.executing import drain, endings

LANDED = ("landed", None)
BIND_A_SOCKET = """\
import socket
def test_a_server_with_a_long_name_takes_a_client(tmp_path):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(tmp_path / "app.sock"))
"""


@pytest.mark.parametrize("confine", ["auto", "none"])
def test_a_socket_fits_in_pytests_temp_folder_which_goes_with_the_sandbox(repo, confine):
    repo.commit({"test_socket.py": BIND_A_SOCKET})
    repo.create("One")

    gate = "python -Bm pytest -qp no:cacheprovider"
    drain(repo, "echo $TMPDIR > temp", "--confine", confine, gate=gate)

    assert endings(repo) == [LANDED]
    assert not Path(repo.git("show", "vc/landed:temp")).exists()


def test_doctor_shows_a_gates_output_without_colour_codes(repo):
    coloured = r"\033[1;31mFAIL\033(B\033[m \033]8;;file:///a\033\\a.js\033]8;;\007\033[2K"
    repo.commit({"check.sh": f"printf '{coloured}'; exit 1"})

    report = repo.vc("doctor", "--gate", "sh check.sh", "--agent-command", "true", status=1)

    [gates] = (it for it in report["checks"] if it["check"] == "gates")
    assert gates["problem"].endswith(":\nFAIL a.js")
