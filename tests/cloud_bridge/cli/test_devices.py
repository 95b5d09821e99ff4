from tests.support import invoke


def test_the_command_issues_a_key_to_the_only_wearer(bridge):
    key = invoke("saccade-bridge", "owner", "--data", bridge.data).stdout.split()[-1]
    assert bridge.devices.signed_in(bridge.devices.sign_in(key)).wearer == "ada"
