import pytest
import trustme

from device.sync.client import LinkDown
from saccade import wire
from tests.support import ask, question


async def test_tls_is_checked(bridge, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "c")
    url = bridge.url.replace("http", "https")
    async with bridge.up(certificate=tmp_path / "c"):
        async with bridge.link(url=url, ca_file=tmp_path / "ca.pem") as link:
            assert (await ask(link, question("q")))[-1] == wire.Done()
        async with bridge.link(url=url) as link:
            with pytest.raises(LinkDown, match="cannot trust"):
                await link.upload([])
