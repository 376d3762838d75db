import multiprocessing
import os
import socket


def test_pool_terminal_and_server(tmp_path):
    (tmp_path / "a").write_text("a")
    with multiprocessing.Pool(1) as pool:
        assert pool.map(abs, [-1]) == [1]
    assert os.isatty(os.openpty()[1])
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
