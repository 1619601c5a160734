"""A private display and a private sound server, for one machine."""

import array
import subprocess

from .machines import Linux, wait_until


class Display:
    """Xvfb with a window manager. The machine's programs open their windows on it from now on."""

    def __init__(self, machine: Linux) -> None:
        self.machine = machine
        # With `-displayfd 1`, Xvfb takes a free display number and prints it.
        server = machine.start_program("Xvfb -displayfd 1 -screen 0 1400x900x24 -nolisten tcp -noreset".split())
        wait_until(lambda: server.printed("stdout").endswith("\n"), "the display")
        machine.environment["DISPLAY"] = f":{server.printed('stdout').strip()}"
        machine.start_program(["openbox"])
        wait_until(lambda: machine.start_program(["wmctrl", "-m"]).finish().status == 0, "the window manager")

    def tool(self, *command: str) -> str:
        return self.machine.start_program(command).finish().succeeds().stdout

    def focus(self) -> str:
        """Waits for the only window, gives it the keyboard, and returns its id."""
        wait_until(lambda: self.machine.start_program(["wmctrl", "-l"]).finish().stdout, "a window")
        window = self.tool("wmctrl", "-l").split()[0]
        self.tool("xdotool", "windowactivate", "--sync", window)
        return window


class Speaker:
    """PulseAudio with a null sink, which the machine's programs play into from now on."""

    def __init__(self, machine: Linux) -> None:
        socket = machine.home / "pulse.socket"
        machine.environment["PULSE_SERVER"] = f"unix:{socket}"
        modules = ["--load=module-null-sink", f"--load=module-native-protocol-unix socket={socket}"]
        machine.start_program(["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", *modules])
        wait_until(
            lambda: subprocess.run(["pactl", "info"], env=machine.environment, capture_output=True).returncode == 0,
            "the sound server",
        )
        self.recorder = machine.start_program(["parec", "--device=null.monitor", "--format=s16le", "--channels=1"])

    def peak(self) -> float:
        """The loudest sample so far, from 0 to 1."""
        heard = (self.recorder.logs / "stdout").read_bytes()
        samples = array.array("h", heard[: len(heard) // 2 * 2])
        return max(samples, default=0) / 32768
