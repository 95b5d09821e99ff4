import pytest

from tests.support import invoke, write_toml


def test_the_command_issues_a_key_to_the_only_wearer(bridge):
    key = invoke("saccade-bridge", "owner", "--data", bridge.data).stdout.split()[-1]
    assert bridge.devices.signed_in(bridge.devices.sign_in(key)).wearer == "ada"


@pytest.mark.parametrize(
    ("url", "warning"),
    [
        (None, "only from its own machine"),
        ("https://localhost:8765", "only from its own machine"),
        ("https://[::ffff:127.0.0.1]", "only from its own machine"),
        ("http://0.0.0.0:8765", "only from its own machine"),
        ("https://192.168.1.20:8765", "cannot reach it from cellular"),
        ("https://100.101.102.103", "cannot reach it from cellular"),
        ("https://raspberrypi.local.", "cannot reach it from cellular"),
        ("https://laptop", "cannot reach it from cellular"),
        ("http://bridge.example.org", "will refuse this card"),
        ("https://bridge.example.org", ""),
    ],
)
def test_a_card_with_an_address_out_of_reach_comes_with_a_warning(bridge, tmp_path, url, warning):
    write_toml(bridge.data / "bridge.toml", server={"public_url": url} if url else {})
    result = invoke("saccade-bridge", "pair", "bo", "--data", bridge.data, "--card", tmp_path)
    assert (result.returncode, (tmp_path / "saccade.txt").exists()) == (0, True)
    assert warning in result.stderr
    assert result.stderr.count("Warning: ") == bool(warning)
