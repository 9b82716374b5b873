import json
import os
import socket
import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from listener import client
from listener.server import AlreadyServed, Server, is_served

HAS_UNIX_SOCKETS = hasattr(socket, "AF_UNIX")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "listener"


def ask(folder, message="hello", seconds=20):
    return client.request(str(folder), message, greeting_seconds=seconds, seconds=seconds)


def echo(request):
    return {"echo": request}


@pytest.mark.parametrize("over_tcp", [False, True] if HAS_UNIX_SOCKETS else [True])
def test_many_clients_each_get_their_own_answer(folder, over_tcp):
    messages = [f"第 {number} 个\n\udc80" + "x" * 100_000 for number in range(20)]
    with Server(folder, echo, over_tcp=over_tcp), ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda message: ask(folder, message), messages))
    assert answers == [{"echo": message} for message in messages]


def test_a_folder_has_one_server_at_a_time(folder):
    with Server(folder, echo):
        with pytest.raises(AlreadyServed), Server(folder, echo):
            pass
        assert is_served(folder)
        assert ask(folder) == {"echo": "hello"}
    assert not is_served(folder)
    with pytest.raises(client.Absent):
        ask(folder)


def test_a_folder_too_deep_for_a_socket_is_served(tmp_path):
    deep = tmp_path / ("很深" * 20)
    with Server(deep, echo):
        assert ask(deep) == {"echo": "hello"}
        place = client.read_address(str(deep)).get("socket", "")
    assert not os.path.exists(os.path.dirname(place))


@pytest.mark.skipif(not HAS_UNIX_SOCKETS, reason="needs file modes")
def test_only_the_owner_can_reach_the_socket_and_the_token(folder):
    folder.mkdir(mode=0o777)
    with Server(folder, echo):
        place = os.path.dirname(client.read_address(str(folder))["socket"])
        for private in (folder, place, folder / client.ADDRESS_FILE):
            assert stat.S_IMODE(os.stat(private).st_mode) & 0o077 == 0


@pytest.mark.parametrize("over_tcp", [False, True] if HAS_UNIX_SOCKETS else [True])
def test_an_address_with_the_wrong_token_gets_nothing(folder, over_tcp):
    received = []
    with Server(folder, received.append, over_tcp=over_tcp) as server:
        stale = client.read_address(str(folder)) | {"token": "from an earlier run"}
        (folder / client.ADDRESS_FILE).write_text(json.dumps(stale))
        with pytest.raises(client.NoAnswer):
            ask(folder)
        assert not server.reachable
    assert received == []


def test_the_address_of_a_listener_that_died_means_none(folder):
    with Server(folder, echo):
        address = (folder / client.ADDRESS_FILE).read_bytes()
    (folder / client.ADDRESS_FILE).write_bytes(address)
    with pytest.raises(client.Absent):
        ask(folder)


def test_a_wedged_listener_is_given_up_on(folder):
    release = threading.Event()
    with Server(folder, lambda request: release.wait()):
        with pytest.raises(client.NoAnswer, match="timed out"):
            ask(folder, seconds=0.1)
        release.set()


def test_a_request_that_fails_does_not_end_the_server(folder):
    with Server(folder, lambda number: 1 / number):
        with pytest.raises(client.NoAnswer):
            ask(folder, 0)
        assert ask(folder, 4) == 0.25
