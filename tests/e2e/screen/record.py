#!/usr/bin/env python3
"""Make the recordings in recordings/ anew: what real programs write to an 80x24 terminal."""

import fcntl
import os
import pty
import select
import shutil
import signal
import struct
import tempfile
import termios
from pathlib import Path

SAMPLE = "".join(f'def step_{n}(x):\n\treturn "漢字 é {n}" * x  # {"long " * (n % 23)}\n' for n in range(60))
DOWN, UP = "\x1bOB", "\x1bOA"
LONG = "echo " + "wrap " * 18
TMUX_CONF = "set -g status-right demo\nset -g default-command 'PS1=\"$ \" bash --norc'\n"
FISH_SETUP = (
    "function fish_prompt; echo (set_color green)'> '; end; function fish_title; end; set fish_greeting"
)

# Each program's command line, and the keys that it gets. It is recorded until it goes quiet.
SCRIPTS: dict[str, tuple[list[str], list[str]]] = {
    "vim": (
        ["vim", "--clean", "-n", "+set number cursorline", "+colorscheme desert", "sample.py"],
        ["\x04", "\x19\x19", "dd", "Onew 行\x1b", ":vsplit\r", "\x05\x05", "/step\r", "Vjj"],
    ),
    "htop": (["htop", "--pid", "{pid}", "--delay", "100"], ["t", "\x1bOQ", DOWN, DOWN, "\x1b[21~"]),
    "less": (["less", "-N", "sample.py"], [" ", "kkk", "/return\r", "G", "b"]),
    "nano": (["nano", "--linenumbers", "sample.py"], ["\x16", "typed", UP, "\x0b", "\x17step_5\r"]),
    "dialog": (
        ["dialog", "--checklist", "Pick", "12", "40", "3", *["a", "one", "on", "b", "two", "off"]],
        [DOWN, " "],
    ),
    "zsh": (
        ["zsh", "-f"],
        [
            "RPROMPT=%F{red}right%f\r",
            "printf abc\r",
            "ls sa\t\r",
            LONG,
            "\x01",
            "\x1bf 漢",
            "\r",
            "\x0c",
            "\x10",
        ],
    ),
    "fish": (
        ["fish", "--no-config", "--private", "-C", FISH_SETUP],
        [LONG, "\r", "printf abc\r", "ech", "\t\t"],
    ),
    "tmux": (
        ["tmux", "-S", "socket", "-f", "tmux.conf", "new", ";", "set", "destroy-unattached"],
        ["seq 30\r", "\x02%", "head -20 sample.py\r", '\x02"', "seq 20\r", "\x02[", UP * 12],
    ),
}


def read_until_quiet(terminal: int) -> bytes:
    output = b""
    while select.select([terminal], [], [], 1.0)[0]:
        piece = os.read(terminal, 65536)
        if b"\x1b[c" in piece or b"\x1b[0c" in piece:
            os.write(terminal, b"\x1b[?62;22c")
        output += piece
    return output


def record(argv: list[str], keys: list[str], home: str) -> bytes:
    pid, terminal = pty.fork()
    if pid == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        os.chdir(home)
        env = {"HOME": home, "TERM": "xterm-256color", "LANG": "C.UTF-8", "PATH": "/usr/bin:/bin"}
        env |= {"PS1": "$ ", "HISTFILE": "", "NCURSES_NO_UTF8_ACS": "1"}
        argv = [word.replace("{pid}", str(os.getpid())) for word in argv]
        os.execve(shutil.which(argv[0]) or argv[0], argv, env)
    output = read_until_quiet(terminal)
    for key in keys:
        os.write(terminal, key.encode())
        output += read_until_quiet(terminal)
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    os.close(terminal)
    return output.replace(home.encode(), b"/demo")


def main() -> None:
    for name, (argv, keys) in SCRIPTS.items():
        with tempfile.TemporaryDirectory() as home:
            Path(home, "sample.py").write_text(SAMPLE)
            Path(home, "tmux.conf").write_text(TMUX_CONF)
            (Path(__file__).parent / "recordings" / f"{name}.bin").write_bytes(record(argv, keys, home))


if __name__ == "__main__":
    main()
